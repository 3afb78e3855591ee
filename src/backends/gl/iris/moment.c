/* SPDX-License-Identifier: MIT */

/* Mesa scales the two halves of a timestamp apart and drops the fraction of the upper one, so at
 * most rates its time jumps whenever that half changes (src/intel/dev/intel_device_info.h,
 * intel_device_info_timebase_scale()). Only a moment on the same side of a jump can be counted
 * from. Neither a jump nor the wrap of GL's time is a whole number of ticks, which gives the others
 * away. Several together may be, but that takes a job of over a minute.
 */

#include "backends/gl/iris/moment.h"

#include "util/clock.h"

/* Mesa rounds down, so a length between two of its times is less than a nanosecond off. */
static bool
to_whole_ticks(uint64_t length_ns, uint64_t timestamp_hz, uint64_t *ticks)
{
   const uint64_t longest = (length_ns + 1) * timestamp_hz - 1;

   *ticks = longest / NS_PER_S;
   return longest % NS_PER_S < 2 * timestamp_hz - 1;
}

static bool
count_from(const struct gp_iris_moment *moment, uint64_t gl_ns, uint64_t timestamp_hz,
           uint64_t *ticks)
{
   const uint64_t after_ns = (gl_ns - moment->gl_ns) & GP_IRIS_TIME_MASK;
   const uint64_t before_ns = (moment->gl_ns - gl_ns) & GP_IRIS_TIME_MASK;
   uint64_t length_ticks;

   const bool fits = to_whole_ticks(MIN2(after_ns, before_ns), timestamp_hz, &length_ticks);
   *ticks =
      (moment->ticks + (after_ns < before_ns ? length_ticks : -length_ticks)) & GP_IRIS_TIME_MASK;
   return fits && moment->is_known;
}

static bool
is_during_job(const struct gp_iris_moments *moments, uint64_t ticks)
{
   const struct gp_iris_moment *first = &moments->at[GP_IRIS_BEFORE_QUERIES];
   const struct gp_iris_moment *last = &moments->at[GP_IRIS_AFTER_RESULTS];

   return first->is_known && last->is_known &&
          ((ticks - first->ticks) & GP_IRIS_TIME_MASK) <=
             ((last->ticks - first->ticks) & GP_IRIS_TIME_MASK);
}

bool
gp_iris_to_ticks(uint64_t gl_ns, const struct gp_iris_moments *moments, uint64_t timestamp_hz,
                 uint64_t *ticks)
{
   bool is_found = false;

   for (unsigned i = 0; i < GP_IRIS_NUM_OCCASIONS; i++) {
      uint64_t counted;

      if (!count_from(&moments->at[i], gl_ns, timestamp_hz, &counted) ||
          !is_during_job(moments, counted))
         continue;
      if (is_found && counted != *ticks)
         return false;
      *ticks = counted;
      is_found = true;
   }
   return is_found;
}

/* SPDX-License-Identifier: MIT */

/* Mesa scales the two halves of a timestamp apart and drops the fraction of the upper one, so its
 * time jumps by seconds whenever that half changes (src/intel/dev/intel_device_info.h,
 * intel_device_info_timebase_scale()). Only a moment on the same side of a jump can be counted
 * from. Neither a jump nor the wrap of GL's time is a whole number of ticks, which gives the others
 * away.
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

bool
gp_iris_to_ticks(uint64_t gl_ns, const struct gp_iris_moments *moments, uint64_t timestamp_hz,
                 uint64_t *ticks)
{
   uint64_t nearest_ns = UINT64_MAX;

   for (unsigned i = 0; i < GP_IRIS_NUM_OCCASIONS; i++) {
      const struct gp_iris_moment *moment = &moments->at[i];
      const uint64_t after_ns = (gl_ns - moment->gl_ns) & GP_IRIS_TIME_MASK;
      const uint64_t before_ns = (moment->gl_ns - gl_ns) & GP_IRIS_TIME_MASK;
      const uint64_t length_ns = MIN2(after_ns, before_ns);
      uint64_t length_ticks;

      if (moment->is_known && length_ns < nearest_ns &&
          to_whole_ticks(length_ns, timestamp_hz, &length_ticks)) {
         nearest_ns = length_ns;
         *ticks = (moment->ticks + (after_ns < before_ns ? length_ticks : -length_ticks)) &
                  GP_IRIS_TIME_MASK;
      }
   }
   return nearest_ns != UINT64_MAX;
}

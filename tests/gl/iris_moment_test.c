/* SPDX-License-Identifier: MIT */

#include <stdlib.h>

#include "backends/gl/iris/moment.h"
#include "unit.h"
#include "util/clock.h"

#define HALF_TICKS (UINT64_C(1) << 32)

/* The usual rates (Linux drivers/gpu/drm/i915/gt/intel_gt_clock_utils.c). */
static const uint64_t rates_hz[] = {12000000, 12500000, 19200000, 24000000, 25000000, 38400000};

/* What GL gives for a timestamp: see moment.c. */
static uint64_t
to_gl_ns(uint64_t ticks, uint64_t hz)
{
   const uint64_t kept = ticks & GP_IRIS_TIME_MASK;

   return (gp_ticks_to_ns(kept / HALF_TICKS, hz) * HALF_TICKS +
           gp_ticks_to_ns(kept % HALF_TICKS, hz)) &
          GP_IRIS_TIME_MASK;
}

static struct gp_iris_moment
moment_at(uint64_t ticks, uint64_t hz)
{
   return (struct gp_iris_moment){ticks & GP_IRIS_TIME_MASK, to_gl_ns(ticks, hz), true};
}

static void
assert_found(uint64_t ticks, const struct gp_iris_moments *moments, uint64_t hz)
{
   uint64_t found;

   assert_true(gp_iris_to_ticks(to_gl_ns(ticks, hz), moments, hz, &found));
   assert_int_equal(found, ticks & GP_IRIS_TIME_MASK);
}

/* From a tick to about ten seconds, with each magnitude as likely as another. */
static uint64_t
random_length(unsigned short seed[3], uint64_t hz)
{
   const uint64_t longest = 10 * hz >> (nrand48(seed) % 24);

   return 1 + nrand48(seed) % longest;
}

static void
a_jump_may_fall_anywhere_in_a_job(void **state)
{
   unsigned short seed[3] = {1, 2, 3};

   for (unsigned i = 0; i < 100000; i++) {
      const uint64_t hz = rates_hz[i % ARRAY_SIZE(rates_hz)];
      const uint64_t jump = (1 + nrand48(seed) % 16) * HALF_TICKS;
      const uint64_t building = random_length(seed, hz);
      const uint64_t length = building + random_length(seed, hz);
      const uint64_t begin = jump - nrand48(seed) % (length + 1);
      const struct gp_iris_moments moments = {
         {moment_at(begin, hz), moment_at(begin + building, hz), moment_at(begin + length, hz)}};

      assert_found(begin + nrand48(seed) % (length + 1), &moments, hz);
      assert_found(jump, &moments, hz);
      if (begin < jump)
         assert_found(jump - 1, &moments, hz);
   }
}

/* GL's time goes round in 69 s, so some times then fit two moments. */
static void
a_pause_of_minutes_misplaces_nothing(void **state)
{
   const unsigned count = 100000;
   unsigned short seed[3] = {4, 5, 6};
   unsigned num_found = 0;

   for (unsigned i = 0; i < count; i++) {
      const uint64_t hz = rates_hz[i % ARRAY_SIZE(rates_hz)];
      const uint64_t begin = (uint64_t)nrand48(seed) << 5;
      const uint64_t end = begin + hz + nrand48(seed) % 600000 * (hz / 1000);
      const uint64_t ticks = (nrand48(seed) % 2 ? begin : end) + nrand48(seed) % hz;
      const struct gp_iris_moments moments = {
         {moment_at(begin, hz), moment_at(end, hz), moment_at(end + hz, hz)}};
      uint64_t found;

      /* Beyond a jump from the first moment, no moment is within reach. */
      if (ticks / HALF_TICKS != begin / HALF_TICKS && ticks < end)
         continue;
      if (gp_iris_to_ticks(to_gl_ns(ticks, hz), &moments, hz, &found)) {
         assert_int_equal(found, ticks & GP_IRIS_TIME_MASK);
         num_found++;
      }
   }
   assert_in_range(num_found, count * 8 / 10, count);
}

static void
a_time_beyond_reach_is_not_guessed(void **state)
{
   const uint64_t hz = 19200000;
   const struct gp_iris_moment first = moment_at(HALF_TICKS, hz);
   struct gp_iris_moments moments = {{first, first, moment_at(HALF_TICKS + 120 * hz, hz)}};
   uint64_t ticks;

   assert_false(gp_iris_to_ticks(to_gl_ns(HALF_TICKS + 60 * hz, hz), &moments, hz, &ticks));

   moments = (struct gp_iris_moments){0};
   assert_false(gp_iris_to_ticks(0, &moments, hz, &ticks));
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_jump_may_fall_anywhere_in_a_job),
      cmocka_unit_test(a_pause_of_minutes_misplaces_nothing),
      cmocka_unit_test(a_time_beyond_reach_is_not_guessed),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}

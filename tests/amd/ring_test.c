/* SPDX-License-Identifier: MIT */

/* Reading a ring that is filled by hand, as PAL's palPerfExperiment.h says the RLC fills it. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "amd/ac_spm_ring.h"
#include "fixtures.h"
#include "unit.h"

#define MAX_SAMPLES 5

static struct ac_spm spm;
static struct ac_spm_ring ring;

/* Run a job whose samples have the timestamps 1, 2, 3 and so on. */
static void
run_job(const char *chip, uint32_t pointer_unit_B, uint32_t num_samples)
{
   assert_int_equal(ac_init_spm(chip_named(chip), EVENTS({"SQ", 4, EVERY}), 4096, &spm), 0);

   const uint32_t sample_size_B = ac_spm_get_sample_size(&spm);
   const uint64_t ring_size_B = AC_SPM_LINE_B + (MAX_SAMPLES + 1) * sample_size_B - 1;
   uint64_t size_B = 0;
   assert_int_equal(ac_spm_get_buffer_size(&spm, ring_size_B, &size_B), 0);

   ring = (struct ac_spm_ring){
      .map = calloc(1, size_B),
      .max_samples = ac_spm_get_max_samples(&spm, ring_size_B),
   };
   assert_int_equal(ring.max_samples, MAX_SAMPLES);

   for (uint64_t timestamp = 1; timestamp <= num_samples; timestamp++) {
      memcpy(ring.map->samples + (timestamp - 1) % MAX_SAMPLES * sample_size_B, &timestamp,
             sizeof(timestamp));
   }
   ring.map->write_pointer = num_samples % MAX_SAMPLES * sample_size_B / pointer_unit_B;
   ring.map->end_ticks = 1000;
}

static int
release(void **state)
{
   free(ring.map);
   ring.map = NULL;
   ac_destroy_spm(&spm);
   return release_chips(state);
}

static void
assert_trace(uint64_t first, uint32_t count, uint32_t flags)
{
   struct gp_segment segment;
   uint64_t next = first;

   ac_spm_get_trace(&spm, &ring, &segment);
   for (unsigned span = 0; span < ARRAY_SIZE(segment.spans); span++) {
      for (uint32_t i = 0; i < segment.spans[span].num_samples; i++) {
         const uint8_t *sample = segment.spans[span].samples + i * spm.layout.sample_size_B;
         assert_int_equal(gp_layout_read_timestamp(&spm.layout, sample), next++);
      }
   }
   assert_int_equal(next - first, count);
   assert_int_equal(ac_spm_get_num_samples(&spm, &ring), count);
   assert_int_equal(segment.flags, flags);
}

static void
the_newest_samples_are_kept_wherever_the_job_ends(void **state)
{
   static const struct {
      const char *name;
      uint32_t pointer_unit_B;
   } chips[] = {{"navi10", 1}, {"navi21", 1}, {"navi31", 32}, {"gfx1151", 32}, {"navi48", 1}};

   for (unsigned i = 0; i < ARRAY_SIZE(chips); i++) {
      for (uint32_t taken = 0; taken <= 3 * MAX_SAMPLES; taken++) {
         const uint32_t kept = MIN2(taken, MAX_SAMPLES);

         run_job(chips[i].name, chips[i].pointer_unit_B, taken);
         assert_trace(taken - kept + 1, kept, taken >= MAX_SAMPLES ? GPUPROF_FLAG_WRAPPED : 0);
         release(state);
      }
   }
}

static void
a_torn_sample_is_left_out(void **state)
{
   run_job("navi21", 1, 2);
   ring.map->write_pointer += AC_SPM_LINE_B;
   assert_trace(1, 2, 0);
   release(state);

   run_job("navi21", 1, 7);
   ring.map->write_pointer += AC_SPM_LINE_B;
   assert_trace(4, 4, GPUPROF_FLAG_WRAPPED);
}

static void
a_job_that_never_ended_is_lost(void **state)
{
   run_job("navi21", 1, 3);
   ac_spm_reset_ring(&ring);
   assert_trace(0, 0, GPUPROF_FLAG_LOST);
}

static void
a_wild_write_pointer_is_not_followed(void **state)
{
   run_job("navi31", 32, 3);
   ring.map->write_pointer = UINT32_MAX;
   assert_trace(0, 0, GPUPROF_FLAG_LOST);
}

static void
the_ring_size_has_bounds(void **state)
{
   uint64_t size_B;

   run_job("navi21", 1, 0);
   const uint32_t least_B = AC_SPM_LINE_B + ac_spm_get_sample_size(&spm);
   assert_int_equal(ac_spm_get_buffer_size(&spm, least_B, &size_B), 0);
   assert_int_equal(ac_spm_get_buffer_size(&spm, least_B - 1, &size_B), -ERANGE);
   assert_message_has("at least 320 bytes");
   assert_int_equal(ac_spm_get_buffer_size(&spm, UINT64_C(1) << 32, &size_B), -ERANGE);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(the_newest_samples_are_kept_wherever_the_job_ends, release),
      cmocka_unit_test_teardown(a_torn_sample_is_left_out, release),
      cmocka_unit_test_teardown(a_job_that_never_ended_is_lost, release),
      cmocka_unit_test_teardown(a_wild_write_pointer_is_not_followed, release),
      cmocka_unit_test_teardown(the_ring_size_has_bounds, release),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}

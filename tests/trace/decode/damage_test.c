/* SPDX-License-Identifier: MIT */

/* Cuts and corrupts traces of real GPUs. */

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "transcript.h"
#include "unit.h"
#include "util/macros.h"

#define MAX_TRACE_B (32 << 10)

static const struct recording {
   const char *file;
   const char *target;
   size_t header_B;
} recordings[] = {
   {"gfx950-wave-gemm/se0.att", "gfx950", 8},
   {"gfx1100-gemm/se0.att", "gfx1100", 0},
   {"gfx1201-gemm/se0.att", "gfx1201", 0},
};

/* The bytes last until the next call. */
static struct bytes
load(const struct recording *recording)
{
   static uint8_t data[MAX_TRACE_B];
   const char *folder = getenv("TEST_REFERENCE_DIR");
   char path[PATH_MAX];

   if (!folder || !*folder)
      skip();
   snprintf(path, sizeof(path), "%s/reference/captures/%s", folder, recording->file);

   FILE *file = fopen(path, "rb");
   assert_non_null(file);
   const size_t size_B = fread(data, 1, sizeof(data), file);
   assert_true(feof(file));
   fclose(file);
   return (struct bytes){data + recording->header_B, size_B - recording->header_B};
}

/* The length of what was found before a warning of damage, or at all. */
static size_t
measure_sound_part(const char *text)
{
   const char *message = strstr(text, "message ");

   return message ? (size_t)(message - text) : strlen(text);
}

static void
test_a_cut_keeps_what_precedes_it(void **state)
{
   for (size_t i = 0; i < ARRAY_SIZE(recordings); i++) {
      const struct bytes whole = load(&recordings[i]);
      struct gpuprof_trace_totals all, totals;
      char *expected = transcribe_bytes(recordings[i].target, whole, &all);
      uint64_t num_waves = 0;

      for (size_t size_B = 1; size_B < whole.size_B; size_B += whole.size_B / 150 | 1) {
         char *text =
            transcribe_bytes(recordings[i].target, (struct bytes){whole.data, size_B}, &totals);
         char offset[64];
         snprintf(offset, sizeof(offset), "cut off at offset %zu:", size_B);

         /* A cut between blocks shows only in the waves that it leaves running. */
         const bool is_visible = size_B % 32 || strstr(text, " -1 ");
         assert_int_equal(totals.num_damaged_pieces, is_visible);
         assert_int_equal(totals.flags, is_visible ? GPUPROF_FLAG_TRUNCATED : 0);
         assert_int_equal(strstr(text, offset) != NULL, is_visible);
         assert_memory_equal(text, expected, measure_sound_part(text));

         assert_in_range(totals.num_waves, num_waves, all.num_waves);
         num_waves = totals.num_waves;
         free(text);
      }
      assert_int_equal(num_waves, all.num_waves);
      free(expected);
   }
}

static void
test_corruption_keeps_what_precedes_it(void **state)
{
   static uint8_t copy[MAX_TRACE_B];
   const char *rounds_text = getenv("TEST_CORRUPTION_ROUNDS");
   const unsigned long rounds = rounds_text ? strtoul(rounds_text, NULL, 10) : 150;
   unsigned seed = 1;

   for (size_t i = 0; i < ARRAY_SIZE(recordings); i++) {
      const struct bytes whole = load(&recordings[i]);
      unsigned long num_reported = 0;

      for (unsigned long round = 0; round < rounds; round++) {
         const size_t first_B = 8 + rand_r(&seed) % (whole.size_B - 8);
         const size_t end_B = MIN2(first_B + (1u << round % 10), whole.size_B);

         memcpy(copy, whole.data, whole.size_B);
         for (size_t at_B = first_B; at_B < end_B; at_B++)
            copy[at_B] ^= 1 + rand_r(&seed) % 255;

         /* A gfx9 token takes its time from a timestamp a few bytes later. */
         const struct bytes before = {copy, first_B - MIN2(first_B, 32)};
         struct gpuprof_trace_totals totals;
         char *expected = transcribe_bytes(recordings[i].target, before, &totals);
         char *text =
            transcribe_bytes(recordings[i].target, (struct bytes){copy, whole.size_B}, &totals);

         assert_memory_equal(text, expected, measure_sound_part(expected));
         assert_int_equal(totals.num_damaged_pieces, strstr(text, " offset ") != NULL);
         num_reported += totals.num_damaged_pieces;
         free(text);
         free(expected);
      }
      /* Tokens have no checksum, so a few changed bytes often make other valid ones. */
      assert_true(num_reported > rounds / 3);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_a_cut_keeps_what_precedes_it),
      cmocka_unit_test(test_corruption_keeps_what_precedes_it),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

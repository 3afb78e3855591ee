/* SPDX-License-Identifier: MIT */

/* Planning a thread trace, and reading back what the hardware reported. */

#include <errno.h>
#include <gpuprof/gpuprof.h>
#include <stdlib.h>
#include <string.h>

#include "amd/ac_family.h"
#include "amd/ac_job.h"
#include "amd/fixtures.h"
#include "unit.h"

#define ENGINE_SIZE_B  8192
#define ENGINE_LINES   (ENGINE_SIZE_B / SQTT_LINE_B)
#define BUFFER_ADDRESS UINT64_C(0xffff8003ffffe000)

#define TRACE(...) (&(struct gpuprof_trace_desc){sizeof(struct gpuprof_trace_desc), __VA_ARGS__})

static struct ac_sqtt
plan_trace(const struct ac_chip *chip, const struct gpuprof_trace_desc *desc)
{
   struct ac_sqtt sqtt;

   assert_int_equal(ac_init_sqtt(chip, desc, &sqtt), 0);
   return sqtt;
}

/* Returns the error, or else the number of traced engines. The packets go to listing, if given. */
static int
try_plan(const char *chip, const char *counters, const struct gpuprof_trace_desc *trace,
         FILE *listing)
{
   const struct gpuprof_plan_desc desc = {sizeof(desc), counters, .trace = trace};
   struct gpuprof_catalog *catalog;
   struct gpuprof_plan *plan = NULL;

   assert_int_equal(gpuprof_catalog_create(&chip_named(chip)->base, &catalog), 0);
   int result = gpuprof_plan_create(catalog, &desc, &plan);
   if (!result)
      result = (int)gpuprof_plan_get_info(plan)->num_traced_engines;
   for (int queue = 0; plan && listing && queue <= GPUPROF_QUEUE_COMPUTE; queue++)
      assert_int_equal(gpuprof_plan_print_packets(plan, queue, listing), 0);

   gpuprof_plan_destroy(plan);
   gpuprof_catalog_destroy(catalog);
   return result;
}

static void
the_traced_unit_is_an_active_one(void **state)
{
   static const struct {
      const char *chip;
      uint32_t cu_masks[GPUPROF_AMD_MAX_SA_PER_SE];
      uint32_t sa, unit;
   } cases[] = {
      {"vega10", {0xffff}, 0, 1},       {"vega10", {0xfffd}, 0, 2},
      {"vega10", {0x8000}, 0, 15},      {"navi21", {0x3f0, 0x3ff}, 0, 2},
      {"navi21", {0x000, 0x3fc}, 1, 1}, {"navi31", {0x3f, 0xff}, 0, 2},
      {"navi48", {0xfc, 0xff}, 0, 1},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      struct gpuprof_amd_chip_desc desc = chip_named(cases[i].chip)->desc;
      memcpy(desc.cu_mask[1], cases[i].cu_masks, sizeof(desc.cu_mask[1]));

      const struct ac_sqtt sqtt = plan_trace(chip_from_desc(&desc), TRACE(.se_mask = 0x2));
      assert_int_equal(sqtt.num_engines, 1);
      assert_int_equal(sqtt.engines[0].se, 1);
      assert_int_equal(sqtt.engines[0].sa, cases[i].sa);
      assert_int_equal(sqtt.engines[0].unit, cases[i].unit);
   }
}

static void
what_the_chip_lacks_is_refused(void **state)
{
   assert_int_equal(try_plan("navi21-harvested", NULL, TRACE(.se_mask = 0x3), NULL), -ERANGE);
   assert_message_has("are 0, 2, 3");
   assert_int_equal(try_plan("navi23-harvested", NULL, TRACE(.has_unit = true), NULL), -ERANGE);
   assert_message_has("WGP 0 cannot be traced: the active ones in engine 0");
   assert_int_equal(try_plan("navi23-harvested", NULL, TRACE(0x2, .has_unit = true), NULL), 1);
   assert_int_equal(try_plan("navi21", NULL, TRACE(.has_unit = true, .unit = 32), NULL), -ERANGE);
   assert_int_equal(try_plan("navi21", NULL, TRACE(.has_unit = true, .simd = 4), NULL), -ERANGE);

   const struct ac_sqtt sqtt = plan_trace(chip_named("navi21"), TRACE());
   assert_int_equal(ac_sqtt_check_engine_size(&sqtt, 0), -ERANGE);
   assert_int_equal(ac_sqtt_check_engine_size(&sqtt, UINT64_C(1) << 31), 0);
   assert_int_equal(ac_sqtt_check_engine_size(&sqtt, (UINT64_C(1) << 31) + 1), -ERANGE);
}

static void
a_trace_needs_no_counters(void **state)
{
   assert_int_equal(try_plan("navi21", " NoNe, ", TRACE(), NULL), 4);
   assert_int_equal(try_plan("navi21", "none,Waves", TRACE(), NULL), -ENOENT);
   assert_int_equal(try_plan("navi21", "none", NULL, NULL), -EINVAL);

   assert_int_equal(try_plan("renoir", NULL, TRACE(), NULL), 1);
   assert_int_equal(try_plan("renoir", "cache", TRACE(), NULL), -ENOTSUP);
   assert_int_equal(try_plan("renoir", NULL, NULL, NULL), -ENOTSUP);
   assert_message_has("--trace");
}

static void
every_chip_has_packets_and_some_never_wait_for_finish_done(void **state)
{
   for (uint32_t i = 0; i < ac_num_families; i++) {
      const struct ac_family *family = &ac_families[i];
      const bool must_not_wait =
         family->gfx_level == AC_GFX9 || strstr("navi23 navi24 rembrandt vangogh", family->name);
      char *text = NULL;
      size_t size_B = 0;

      FILE *listing = open_memstream(&text, &size_B);
      assert_int_equal(try_plan(family->name, NULL, TRACE(), listing), family->num_se);
      fclose(listing);

      assert_non_null(strstr(text, "SQ_THREAD_TRACE_WPTR"));
      assert_null(strchr(text, '?'));
      assert_int_equal(!strstr(text, "is not 0x00000000"), must_not_wait);
      free(text);
   }
}

static int
create_buffer(void *address, uint64_t size_B, struct gpuprof_buffer *out)
{
   *out = (struct gpuprof_buffer){.gpu_address = *(uint64_t *)address, .map = test_malloc(size_B)};
   return 0;
}

static void
destroy_buffer(void *address, const struct gpuprof_buffer *buffer)
{
   test_free(buffer->map);
}

static uint32_t *
reserve_nothing(void *address, void *command_buffer, uint32_t size_dw)
{
   return NULL;
}

static void
a_misaligned_buffer_is_refused(void **state)
{
   const struct gpuprof_driver_ops ops = {
      .struct_size = sizeof(ops),
      .create_buffer = create_buffer,
      .destroy_buffer = destroy_buffer,
      .reserve_commands = reserve_nothing,
   };
   const struct gpuprof_plan_desc desc = {sizeof(desc), "none", .trace = TRACE()};
   const struct ac_chip *chip = chip_from_desc(&chip_named("navi21")->desc);
   uint64_t address = BUFFER_ADDRESS + 256;
   struct gpuprof_catalog *catalog;
   struct gpuprof_stream *stream;
   struct gpuprof_plan *plan;

   assert_int_equal(gpuprof_catalog_create(&chip->base, &catalog), 0);
   assert_int_equal(gpuprof_plan_create(catalog, &desc, &plan), 0);
   assert_int_equal(gpuprof_stream_create(plan, ENGINE_SIZE_B, &ops, &address, &stream), -EINVAL);
   assert_message_has("not aligned to 4096");

   address = BUFFER_ADDRESS;
   assert_int_equal(gpuprof_stream_create(plan, ENGINE_SIZE_B, &ops, &address, &stream), 0);
   gpuprof_stream_destroy(stream);
   gpuprof_plan_destroy(plan);
   gpuprof_catalog_destroy(catalog);
}

static struct gpuprof_trace_piece
read_back(const char *chip, uint64_t end_ticks, uint32_t pointer, uint32_t status, uint32_t counter)
{
   static union {
      struct ac_sqtt_header header;
      uint8_t bytes[SQTT_PAGE_B + 2 * ENGINE_SIZE_B];
   } memory;
   const struct ac_sqtt sqtt = plan_trace(chip_named(chip), TRACE());
   const struct ac_sqtt_buffer buffer = {BUFFER_ADDRESS, &memory.header, ENGINE_SIZE_B};
   struct gpuprof_trace_piece piece;

   memory.header = (struct ac_sqtt_header){1, end_ticks, .results[1] = {pointer, status, counter}};
   assert_ptr_equal(ac_sqtt_get_trace(&sqtt, &buffer, 1, &piece),
                    memory.bytes + SQTT_PAGE_B + ENGINE_SIZE_B);
   return piece;
}

static void
the_results_give_a_size_and_flags(void **state)
{
   const uint32_t last = ENGINE_LINES - 1, last_B = ENGINE_SIZE_B - SQTT_LINE_B;
   const struct {
      const char *chip;
      uint32_t pointer, status, counter;
      uint32_t size_B, flags, needed_size_B;
   } cases[] = {
      /* Dropped bytes, and the number of the buffer in the pointer's top bit, mean nothing. */
      {"navi21", 0x80000003, 0, 500, 96},
      {"navi21", last, 0, 9000, last_B, GPUPROF_FLAG_TRUNCATED, 32768},
      {"navi21", last, 0, 0, last_B, GPUPROF_FLAG_TRUNCATED, 2 * ENGINE_SIZE_B},
      {"navi21", 0x1fffffff, 0, 0, ENGINE_SIZE_B, GPUPROF_FLAG_TRUNCATED, 2 * ENGINE_SIZE_B},
      {"navi21", 3, GFX10_SQTT_WRITE_ERROR, 0, 96, GPUPROF_FLAG_LOST},
      /* The engine's buffer is a page past a multiple of the pointer's range. */
      {"navi31", 0x83, 0, 0, 96},
      {"strix_halo", 3, 0, 0, 96},
      {"navi48", 3, 0, 0, 96},
      {"vega10", 3, 0, 3, 96},
      {"vega10", 200, GFX9_SQTT_FULL, 200, 6400, GPUPROF_FLAG_TRUNCATED, 2 * ENGINE_SIZE_B},
      {"vega10", 200, 0, 512, 6400, GPUPROF_FLAG_TRUNCATED, 32768},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      const struct gpuprof_trace_piece piece =
         read_back(cases[i].chip, 2, cases[i].pointer, cases[i].status, cases[i].counter);

      assert_int_equal(piece.size_B, cases[i].size_B);
      assert_int_equal(piece.flags, cases[i].flags);
      assert_int_equal(piece.needed_size_B, cases[i].needed_size_B);
   }
}

static void
a_job_that_never_stopped_is_lost(void **state)
{
   const struct gpuprof_trace_piece piece = read_back("navi21", 0, 3, 0, 0);

   assert_int_equal(piece.flags, GPUPROF_FLAG_LOST);
   assert_int_equal(piece.size_B, 0);
   assert_int_equal(piece.begin_ticks, 0);
}

static void
the_gfx9_header_is_that_of_real_traces(void **state)
{
   static const struct {
      const char *file;
      uint32_t se, cu;
   } cases[] = {
      {"gfx950-wave-gemm/se0.att", 0, 0},
      {"gfx950-wave-gemm/se3.att", 3, 0},
      {"gfx942-torch-fill/se3.att", 3, 0},
   };
   const struct gpuprof_chip *chip = &chip_named("vega20")->base;
   const char *folder = getenv("TEST_REFERENCE_DIR");

   assert_int_equal(gpuprof_amd_get_att_header(&chip_named("navi10")->base, 0, 0), 0);
   assert_int_equal(gpuprof_amd_get_att_header(chip, 0, 1), 0x1f8011);
   if (!folder || !*folder)
      skip();

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      char path[4096];
      uint64_t header = 0;

      snprintf(path, sizeof(path), "%s/reference/captures/%s", folder, cases[i].file);
      FILE *file = fopen(path, "rb");
      assert_non_null(file);
      assert_int_equal(fread(&header, sizeof(header), 1, file), 1);
      fclose(file);
      assert_int_equal(gpuprof_amd_get_att_header(chip, cases[i].se, cases[i].cu), header);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      CHIP_TEST(the_traced_unit_is_an_active_one),
      CHIP_TEST(what_the_chip_lacks_is_refused),
      CHIP_TEST(a_trace_needs_no_counters),
      CHIP_TEST(every_chip_has_packets_and_some_never_wait_for_finish_done),
      CHIP_TEST(a_misaligned_buffer_is_refused),
      CHIP_TEST(the_results_give_a_size_and_flags),
      CHIP_TEST(a_job_that_never_stopped_is_lost),
      CHIP_TEST(the_gfx9_header_is_that_of_real_traces),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}

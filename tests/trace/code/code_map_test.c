/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "amd/code/ac_code_map.h"
#include "common/capture/filter.h"
#include "objects.h"
#include "unit.h"

#define BASE    UINT64_C(0x7f1234560000)
#define START   (BASE + TEXT_VADDR)
#define SIZE_B  0x2000
#define NOWHERE (-1)
#define SEVERAL (-2)

struct fixture {
   struct gpuprof_capture *capture;
   struct ac_code_map *map;
};

static int
set_up(void **state)
{
   static struct fixture fixture;

   fixture = (struct fixture){make_capture("")};
   *state = &fixture;
   return 0;
}

static int
tear_down(void **state)
{
   struct fixture *fixture = *state;

   ac_code_map_destroy(fixture->map);
   gpuprof_capture_close(fixture->capture);
   return 0;
}

static void
add(struct fixture *fixture, uint64_t load_size_B, uint64_t id, uint64_t load_address)
{
   const struct object object = make_object(load_size_B);

   add_object(fixture->capture, &object, id, load_address);
}

/* Two shaders of 16 bytes, 0x200 apart. */
static void
add_pipeline(struct fixture *fixture, uint64_t load_address, uint32_t first_job)
{
   struct object object = make_object(0);

   object.header.e_type = ET_REL;
   for (int i = 0; i < MAX_SYMBOLS; i++)
      object.symbols[1 + i] = (Elf64_Sym){1, STT_FUNC, 0, 1, TEXT_VADDR + 0x200 * i, 16};

   struct gp_code *code = add_object(fixture->capture, &object, 0xabc, load_address);
   code->is_pipeline = true;
   code->first_job = first_job;
}

static struct ac_code_map *
create_map(struct fixture *fixture)
{
   assert_int_equal(ac_code_map_create(fixture->capture, &fixture->map), 0);
   ac_code_map_begin_job(fixture->map, 0);
   return fixture->map;
}

static int
find(const struct ac_code_map *map, uint64_t time, uint64_t address)
{
   struct ac_place places[AC_MAX_PLACES];
   const uint32_t count = ac_code_map_find(map, time, address, places);

   return count == 1 ? (int)places[0].code : count ? SEVERAL : NOWHERE;
}

static void
load_one_after_the_other(struct ac_code_map *map, uint64_t second_size_B)
{
   assert_int_equal(ac_code_map_load(map, 10, 1, BASE, SIZE_B), 0);
   ac_code_map_unload(map, 20, 1);
   assert_int_equal(ac_code_map_load(map, 30, 2, BASE, second_size_B), 0);
}

static void
test_reused_address_by_id(void **state)
{
   add(*state, SIZE_B, 2, 0);
   add(*state, SIZE_B, 1, 0);

   struct ac_code_map *map = create_map(*state);
   load_one_after_the_other(map, SIZE_B);
   assert_int_equal(find(map, 9, START), NOWHERE);
   assert_int_equal(find(map, 19, START), 1);
   assert_int_equal(find(map, 20, START), NOWHERE);
   assert_int_equal(find(map, 30, START), 0);
   assert_int_equal(find(map, 30, BASE), NOWHERE);
}

static void
test_a_load_may_be_announced_again(void **state)
{
   add(*state, SIZE_B, 1, 0);
   add(*state, SIZE_B, 2, 0);

   struct ac_code_map *map = create_map(*state);
   assert_int_equal(ac_code_map_load(map, 10, 1, BASE, SIZE_B), 0);
   assert_int_equal(ac_code_map_load(map, 20, 1, BASE, SIZE_B), 0);
   assert_int_equal(ac_code_map_load(map, 30, 2, BASE, SIZE_B), 0);
   assert_int_equal(ac_code_map_load(map, 40, 1, BASE, SIZE_B), 0);
   ac_code_map_unload(map, 50, 1);
   assert_int_equal(ac_code_map_load(map, 60, 1, BASE, SIZE_B), 0);

   assert_int_equal(find(map, 15, START), 0);
   assert_int_equal(find(map, 25, START), 0);
   assert_int_equal(find(map, 35, START), 1);
   assert_int_equal(find(map, 45, START), 0);
   assert_int_equal(find(map, 55, START), NOWHERE);
   assert_int_equal(find(map, 65, START), 0);
}

static void
test_reused_address_by_size(void **state)
{
   add(*state, SIZE_B, 0, BASE);
   add(*state, SIZE_B + 1, 0, BASE);

   struct ac_code_map *map = create_map(*state);
   load_one_after_the_other(map, SIZE_B + 1);
   assert_int_equal(find(map, 15, START), 0);
   assert_int_equal(find(map, 35, START), 1);
}

static void
test_code_of_another_id_is_not_taken(void **state)
{
   add(*state, SIZE_B, 1, BASE);

   struct ac_code_map *map = create_map(*state);
   load_one_after_the_other(map, SIZE_B);
   assert_int_equal(find(map, 15, START), 0);
   assert_int_equal(find(map, 35, START), NOWHERE);
}

static void
test_code_that_nothing_tells_apart(void **state)
{
   add(*state, SIZE_B, 0, BASE);
   add(*state, 2 * SIZE_B, 0, BASE);
   assert_int_equal(find(create_map(*state), 0, START), SEVERAL);
}

static void
test_each_engine_starts_again_and_later_jobs_inherit(void **state)
{
   add(*state, SIZE_B, 1, 0);
   add(*state, SIZE_B, 2, 0);

   struct ac_code_map *map = create_map(*state);
   load_one_after_the_other(map, SIZE_B);
   ac_code_map_begin_job(map, 0);
   assert_int_equal(find(map, 35, START), NOWHERE);

   load_one_after_the_other(map, SIZE_B);
   for (int engine = 0; engine < 2; engine++) {
      ac_code_map_begin_job(map, 1);
      assert_int_equal(find(map, 15, START), 1);
      ac_code_map_unload(map, 5, 2);
      assert_int_equal(find(map, 15, START), NOWHERE);
   }
}

static void
test_pipelines_hold_from_their_job(void **state)
{
   add_pipeline(*state, BASE, 0);
   add_pipeline(*state, BASE, 2);

   struct ac_code_map *map = create_map(*state);
   for (uint32_t job = 0; job < 4; job++) {
      ac_code_map_begin_job(map, job);
      assert_int_equal(find(map, 0, START), job >= 2);
   }
}

static void
test_pipelines_interleave(void **state)
{
   add_pipeline(*state, BASE, 0);
   add_pipeline(*state, BASE + 0x100, 0);

   struct ac_code_map *map = create_map(*state);
   for (int i = 0; i < 4; i++) {
      assert_int_equal(find(map, 0, START + 0x100 * i), i % 2);
      assert_int_equal(find(map, 0, START + 0x100 * i + 16), NOWHERE);
   }
}

static void
test_high_bits(void **state)
{
   add_pipeline(*state, UINT64_C(0xffff800000400000), 0);

   struct ac_code_map *map = create_map(*state);
   assert_int_equal(find(map, 0, UINT64_C(0x800000400000) + TEXT_VADDR), 0);
   assert_int_equal(find(map, 0, 0x400000 + TEXT_VADDR), 0);
   assert_int_equal(find(map, 0, UINT64_C(0x7f0000400000) + TEXT_VADDR), NOWHERE);
}

static int
offer_bytes(struct gpuprof_capture *capture, const struct object *object, size_t size_B)
{
   const struct gpuprof_code_desc desc = {sizeof(desc), 0, "k.elf", object, size_B, true, BASE};

   return gpuprof_capture_add_code(capture, &desc);
}

static void
test_a_filtered_capture_counts_added_code(void **state)
{
   struct fixture *fixture = *state;

   fixture->capture->filter = calloc(1, sizeof(struct gp_filter));
   add(fixture, SIZE_B, 0, BASE);
   assert_int_equal(gpuprof_capture_get_info(fixture->capture)->num_codes, 1);
}

static void
test_other_files_are_refused(void **state)
{
   struct fixture *fixture = *state;
   struct object object = make_object(SIZE_B);

   for (size_t size_B = 0; size_B < sizeof(object); size_B += 7)
      assert_int_equal(offer_bytes(fixture->capture, &object, size_B), -ENOEXEC);

   object.header.e_machine = EM_X86_64;
   assert_int_equal(offer_bytes(fixture->capture, &object, sizeof(object)), -ENOEXEC);
   assert_non_null(strstr(last_message, "another processor"));
   assert_int_equal(fixture->capture->info.num_codes, 0);
}

static void
test_damaged_headers_stay_inside_the_file(void **state)
{
   static const uint8_t values[] = {0, 1, 0x7f, 0xff};
   struct object sound = make_object(SIZE_B);
   size_t num_opened = 0;

   sound.symbols[1] = (Elf64_Sym){1, STT_FUNC, 0, 1, TEXT_VADDR, 16};
   for (size_t i = 0; i < offsetof(struct object, text) * sizeof(values); i++) {
      struct object object = sound;
      uint8_t *bytes = (uint8_t *)&object;
      struct gp_elf elf;

      bytes[i / sizeof(values)] = values[i % sizeof(values)];
      num_opened += !gp_elf_open(&elf, bytes, sizeof(object));
      for (int named = 0; named < 2; named++) {
         gp_array_foreach(named ? &elf.functions : &elf.sections, struct gp_elf_part, part) {
            assert_in_range(part->bytes - bytes, 0, sizeof(object));
            assert_in_range(part->size_B, 1, sizeof(object) - (part->bytes - bytes));
         }
      }
      gp_elf_close(&elf);
   }
   assert_true(num_opened > 100);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      TEST(test_reused_address_by_id),
      TEST(test_a_load_may_be_announced_again),
      TEST(test_reused_address_by_size),
      TEST(test_code_of_another_id_is_not_taken),
      TEST(test_code_that_nothing_tells_apart),
      TEST(test_each_engine_starts_again_and_later_jobs_inherit),
      TEST(test_pipelines_hold_from_their_job),
      TEST(test_pipelines_interleave),
      TEST(test_high_bits),
      TEST(test_a_filtered_capture_counts_added_code),
      TEST(test_other_files_are_refused),
      TEST(test_damaged_headers_stay_inside_the_file),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

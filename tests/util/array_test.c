/* SPDX-License-Identifier: MIT */

#include "util/array.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "unit.h"
#include "util/map.h"

static void
growing_keeps_elements_in_order(void **state)
{
   struct gp_array array = {0};

   for (int i = 0; i < 1000; i++)
      assert_int_equal(gp_array_append(&array, &i, sizeof(i)), 0);
   assert_int_equal(gp_array_count(&array, int), 1000);

   int expected = 0;
   gp_array_foreach(&array, int, element)
      assert_int_equal(*element, expected++);
   assert_int_equal(expected, 1000);

   gp_array_finish(&array);
}

static void
an_impossible_size_leaves_the_array_alone(void **state)
{
   struct gp_array array = {0};

   assert_non_null(gp_array_add(&array, int));
   assert_null(gp_array_grow(&array, SIZE_MAX - 1));
   assert_int_equal(gp_array_count(&array, int), 1);

   gp_array_finish(&array);
}

struct numbered {
   uint32_t key;
   uint32_t number;
};

static int
compare_keys(const void *a, const void *b)
{
   return (int)((const struct numbered *)a)->key - (int)((const struct numbered *)b)->key;
}

static void
check_large_sort(bool spills)
{
   const uint32_t count = GP_ARRAY_SPILL_B / 3;
   struct gp_array array = {0};

   for (uint32_t i = 0; i < count; i++) {
      const struct numbered element = {i * 7919 % 1000, i};
      assert_int_equal(gp_array_append_large(&array, &element, sizeof(element)), 0);
   }
   assert_int_equal(array.is_spilled, spills);
   assert_int_equal(gp_sort_large(array.data, count, sizeof(struct numbered), compare_keys), 0);

   const struct numbered *sorted = array.data;
   for (uint32_t i = 1; i < count; i++) {
      const int order = compare_keys(&sorted[i - 1], &sorted[i]);

      assert_int_equal(sorted[i].key, sorted[i].number * 7919 % 1000);
      assert_true(order < 0 || (!order && sorted[i - 1].number < sorted[i].number));
   }
   gp_array_finish(&array);
}

static void
a_large_array_sorts_stably_in_a_file_or_without_one(void **state)
{
   setenv("TMPDIR", "/dev/shm", 1);
   check_large_sort(true);
   setenv("TMPDIR", "/dev/null", 1);
   check_large_sort(false);
   unsetenv("TMPDIR");
}

static void
a_file_that_cannot_grow_goes_back_to_the_heap(void **state)
{
   struct gp_array array = {0};
   struct rlimit usual;
   bool was_spilled = false;
   int result = 0;

   setenv("TMPDIR", "/dev/shm", 1);
   assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
   assert_int_equal(
      setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)2 * GP_ARRAY_SPILL_B, usual.rlim_max}), 0);
   for (uint32_t i = 0; !result && i < GP_ARRAY_SPILL_B; i++) {
      result = gp_array_append_large(&array, &i, sizeof(i));
      was_spilled |= array.is_spilled;
   }
   setrlimit(RLIMIT_FSIZE, &usual);
   unsetenv("TMPDIR");

   assert_true(!result && was_spilled && !array.is_spilled);
   for (uint32_t i = 0; i < GP_ARRAY_SPILL_B; i++)
      assert_int_equal(*gp_array_at(&array, uint32_t, i), i);
   gp_array_finish(&array);
}

static void
a_map_keeps_each_key_its_first_index(void **state)
{
   struct gp_map map = {0}, names = {0};

   for (int i = 0; i < 200000; i++)
      assert_int_equal(gp_map_add_large(&map, &(int){i / 2}, sizeof(int), i), i / 2 * 2);
   for (int i = 0; i <= 100000; i++)
      assert_int_equal(gp_map_find(&map, &i, sizeof(i)), i < 100000 ? 2 * i : -ENOENT);

   assert_int_equal(gp_map_add_name(&names, "", 1), 1);
   assert_int_equal(gp_map_add_name(&names, "Waves", 2), 2);
   assert_int_equal(gp_map_find_name(&names, "wAVES"), 2);
   assert_int_equal(gp_map_find_name(&names, "wAVE"), -ENOENT);
   assert_int_equal(gp_map_find_name(&names, ""), 1);
   gp_map_finish(&map);
   gp_map_finish(&names);
}

static void
inserting_and_removing_move_the_rest(void **state)
{
   struct gp_array array = {0};

   gp_array_remove(&array, 0, 0);
   assert_int_equal(gp_array_insert(&array, 0, "ad", 2), 0);
   assert_int_equal(gp_array_insert(&array, 1, "bc", 2), 0);
   assert_int_equal(gp_array_insert(&array, 4, "e", 2), 0);
   assert_string_equal(array.data, "abcde");

   gp_array_remove(&array, 1, 3);
   assert_string_equal(array.data, "ae");
   assert_non_null(gp_array_get(&array, char, 2));
   assert_null(gp_array_get(&array, char, 3));
   gp_array_finish(&array);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(growing_keeps_elements_in_order),
      cmocka_unit_test(inserting_and_removing_move_the_rest),
      cmocka_unit_test(an_impossible_size_leaves_the_array_alone),
      cmocka_unit_test(a_large_array_sorts_stably_in_a_file_or_without_one),
      cmocka_unit_test(a_file_that_cannot_grow_goes_back_to_the_heap),
      cmocka_unit_test(a_map_keeps_each_key_its_first_index),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: MIT */

#include "util/array.h"

#include "unit.h"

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

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(growing_keeps_elements_in_order),
      cmocka_unit_test(an_impossible_size_leaves_the_array_alone),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}

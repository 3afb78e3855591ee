/* SPDX-License-Identifier: MIT */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backends/trigger.h"
#include "unit.h"

static char root[] = P_tmpdir "/gpuprof-trigger-XXXXXX";
static char folder[sizeof(root) + 4];
static char path[sizeof(folder) + 4];

static void
take_step(struct gp_trigger *trigger, char *step)
{
   struct gp_position position;

   if (*step == 's' && gp_trigger_count_submit(trigger, &position) &&
       gp_trigger_take_submit(trigger, true, false, &position))
      *step = 'S';
   else if (*step == '|' && gp_trigger_count_frame(trigger))
      gp_trigger_end_frame(trigger);
   else if (*step == 'w')
      trigger->has_frames = true;
   else if (*step == 't')
      assert_int_equal(close(creat(path, 0600)), 0);
   else if (*step == 'r')
      assert_int_equal(rmdir(folder), 0);
   else if (*step == 'm')
      assert_int_equal(mkdir(folder, 0700), 0);
   else if (*step == '.' || *step == '!')
      *step = gp_trigger_is_spent(trigger) ? '!' : '.';
}

/* In a script, s is a submit and S a selected one, | a present and w a new swapchain. t creates the
 * trigger file, and r and m remove and make its folder. At ! the trigger is spent, and at . it is
 * not.
 */
static void
expect(struct gp_options options, const char *script, const char *explanation)
{
   struct gp_trigger trigger;
   char steps[64], text[256];

   snprintf(steps, sizeof(steps), "%s", script);
   gp_trigger_init(&trigger, &options);
   for (char *step = steps; *step; step++) {
      if (*step == 'S')
         *step = 's';
      take_step(&trigger, step);
   }
   gp_trigger_explain(&trigger, text, sizeof(text));
   gp_trigger_finish(&trigger);

   assert_string_equal(steps, script);
   assert_non_null(strstr(text, explanation));
   assert_int_equal(access(path, F_OK), -1);
}

static void
test_whole_run(void **state)
{
   expect((struct gp_options){0}, "SS|S|.", "no GPU work (2 frames and 3 submits ran)");
}

static void
test_frames(void **state)
{
   const struct gp_options options = {.frames = {true, 1, 2}};

   expect(options, "ss|SS|S.|!s", "fired");
   expect(options, "s|||!s", "held no GPU work");
   expect(options, "sss.", "use --submits");
   expect((struct gp_options){.frames = {true, 9, 9}}, "s|.", "frame 9 was not reached (1 frame ");
}

static void
test_submits(void **state)
{
   expect((struct gp_options){.submits = {true, 1, 2}}, "s|S.|S!s", "fired");
   expect((struct gp_options){.submits = {true, 2, GP_RANGE_OPEN_END}}, "ssSSS.", "fired");
   expect((struct gp_options){.submits = {true, 2, 2}}, "ss.", "submit 2 was not reached");
}

static void
test_file(void **state)
{
   const struct gp_options options = {.trigger_file = path};

   expect(options, "ss|s.", "was not created");
   expect(options, "stSsstSs.", "fired");
   expect(options, "wts|SS|sts|St|S|s.", "fired");
   expect((struct gp_options){.trigger_file = path, .frames = {true, 1, 1}}, "s|S|.st|S|s", "");
}

static void
test_file_exists_already(void **state)
{
   assert_int_equal(close(creat(path, 0600)), 0);
   expect((struct gp_options){.trigger_file = path}, "Ss", "fired");
}

static void
test_folder_comes_and_goes(void **state)
{
   expect((struct gp_options){.trigger_file = path}, "srsmstSsr", "fired");
   expect((struct gp_options){.trigger_file = path}, "smstSs", "fired");
}

static int
create_folders(void **state)
{
   if (!mkdtemp(root))
      return -1;
   snprintf(folder, sizeof(folder), "%s/sub", root);
   snprintf(path, sizeof(path), "%s/go", folder);
   return mkdir(folder, 0700);
}

static int
remove_folders(void **state)
{
   return rmdir(folder) || rmdir(root);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_whole_run),
      cmocka_unit_test(test_frames),
      cmocka_unit_test(test_submits),
      cmocka_unit_test(test_file),
      cmocka_unit_test(test_file_exists_already),
      cmocka_unit_test(test_folder_comes_and_goes),
   };
   return cmocka_run_group_tests(tests, create_folders, remove_folders);
}

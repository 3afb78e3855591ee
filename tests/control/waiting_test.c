/* SPDX-License-Identifier: MIT */

/* What the hooks do while a trigger waits: count without the session's lock, and follow labels. */

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/session_state.h"
#include "unit.h"
#include "util/macros.h"

/* It holds the lock, so a hook that took it would hang until the alarm. */
static bool
counts_without_lock(void)
{
   struct gp_position position;
   bool is_selected = false;

   alarm(60);
   if (!gp_session_start() || gp_session_begin_submit(true, false, &position))
      return false;

   gp_session_lock();
   for (int frame = 0; frame < 3; frame++) {
      is_selected |= gp_session_begin_submit(true, false, &position);
      gp_session_insert_label("other");
      gp_session_end_frame();
   }
   return !is_selected && gp_session.trigger.num_submits == 4 && gp_session.trigger.frame == 3;
}

static void
test_waiting_takes_no_lock(void **state)
{
   static const char *const triggers[][2] = {
      {"GPUPROF_FRAMES", "3"},
      {"GPUPROF_SUBMITS", "4"},
      {"GPUPROF_LABEL", "a"},
      {"GPUPROF_LABEL", "AmdFrameBegin"},
      {"GPUPROF_TRIGGER", "/dev/gpuprof-absent"},
      {"GPUPROF_TRIGGER", "/gpuprof-absent/go"},
      {"GPUPROF_CONTROL", "1"},
   };

   for (size_t i = 0; i < ARRAY_SIZE(triggers); i++) {
      int status;
      const pid_t child = fork();

      if (!child)
         _exit(setenv(triggers[i][0], triggers[i][1], true) || !counts_without_lock());
      assert_int_equal(waitpid(child, &status, 0), child);
      assert_int_equal(status, 0);
   }
}

/* A digit in base 3 of steps ends a label, or begins the wanted one or another. */
static void
take_steps(struct gp_label_watch *watch, unsigned steps, unsigned count)
{
   for (; count; count--, steps /= 3) {
      if (steps % 3)
         gp_label_watch_begin(watch, steps % 3 == 1 ? "a" : "b");
      else
         gp_label_watch_end(watch);
   }
}

static void
test_a_summary_does_what_its_labels_do(void **state)
{
   enum {
      COUNT = 4,
      NUM_SEQUENCES = 3 * 3 * 3 * 3
   };

   gp_label_watch_set_name("a");
   for (unsigned i = 0; i < NUM_SEQUENCES * NUM_SEQUENCES; i++) {
      struct gp_label_watch direct = {0}, summary = {0};

      take_steps(&direct, i / NUM_SEQUENCES, COUNT);
      struct gp_label_watch applied = direct;

      take_steps(&direct, i, COUNT);
      take_steps(&summary, i, COUNT);
      gp_label_watch_apply(&applied, &summary);

      assert_int_equal(applied.depth, direct.depth);
      assert_int_equal(applied.match_depth, direct.match_depth);
      assert_int_equal(applied.num_outer_ends, direct.num_outer_ends);
      assert_int_equal(applied.has_match, direct.has_match);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_waiting_takes_no_lock),
      cmocka_unit_test(test_a_summary_does_what_its_labels_do),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: MIT */

/* Whose capture it is after a fork(). The virtual GPU does not serve a child, so no program can
 * show this.
 */

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/session.h"
#include "unit.h"

static const char *parent_output;

static bool
has_own_session(void)
{
   const struct gp_options *options = gp_session_start();
   return options && strcmp(options->output, parent_output) != 0 && !gp_session_is_inherited();
}

static bool
is_left_out(void)
{
   struct gp_position position;
   return gp_session_is_inherited() && !gp_session_start() &&
          !gp_session_begin_submit(true, false, &position);
}

/* The child ends by exit(), which must not wait for a worker thread that it does not have. */
static void
expect_in_child(bool (*check)(void))
{
   int status;

   fflush(stdout);
   const pid_t child = fork();
   if (!child)
      exit(!check());
   assert_int_equal(waitpid(child, &status, 0), child);
   assert_int_equal(status, 0);
}

static void
test_fork(void **state)
{
   const struct gp_options *options = gp_session_start();
   assert_non_null(options);
   parent_output = options->output;

   gp_session_add_device();
   expect_in_child(is_left_out);
   gp_session_remove_device();
   expect_in_child(has_own_session);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {cmocka_unit_test(test_fork)};
   return cmocka_run_group_tests(tests, NULL, NULL);
}

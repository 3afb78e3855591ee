/* SPDX-License-Identifier: MIT */

/* Jobs that interleave as those of several queues may, through the session and the ledger. No
 * program can make them do so at will.
 */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gpuprof/capture.h>

#include "backends/ledger.h"
#include "backends/session.h"
#include "unit.h"
#include "util/macros.h"

static struct gp_ledger *ledger;

static int
wait_job(struct gp_sampler *sampler, struct gp_job *job, uint64_t timeout_ns)
{
   return 0;
}

/* A job that is flagged as lost stands for one that was not measured. */
static int
write_job(struct gp_sampler *sampler, struct gp_job *job, struct gp_output *output)
{
   int result = gp_ledger_begin_job(ledger, output, &job->desc, 0);
   if (result)
      return result;

   gp_ledger_get_stretch(ledger);
   if (job->desc.flags & GPUPROF_FLAG_LOST)
      gp_ledger_skip(ledger, NULL);
   else
      result = gp_ledger_add(ledger, NULL);
   gp_ledger_end_job(ledger);
   return result;
}

static void
recycle_job(struct gp_sampler *sampler, struct gp_job *job)
{
   free(job);
}

static int
rest(struct gp_sampler *sampler, struct gp_output *output)
{
   return 0;
}

static void
stop(struct gp_sampler *sampler, struct gp_output *output)
{
   gp_ledger_flush(ledger, output, 0);
}

static void
add_job(const struct gp_position *at, uint32_t flags)
{
   static struct gp_sampler sampler = {wait_job, write_job, recycle_job, rest, .stop = stop};
   struct gp_job *job = calloc(1, sizeof(*job));

   assert_non_null(job);
   job->desc = (struct gpuprof_job_desc){sizeof(job->desc), .frame = at->frame,
                                         .submit = at->submit, .flags = flags};
   assert_true(gp_session_begin_job(&sampler, &job->desc));
   gp_session_add_job(job);
   gp_session_end_job();
}

static void
start(enum gp_per per)
{
   const struct gpuprof_plan_desc desc = {sizeof(desc), "Waves", .for_queries = true};
   struct gpuprof_catalog *catalog;
   struct gpuprof_chip *chip;
   struct gpuprof_plan *plan;

   assert_int_equal(gpuprof_chip_create_from_name("navi21", NULL, &chip), 0);
   assert_int_equal(gpuprof_catalog_create(chip, &catalog), 0);
   assert_int_equal(gpuprof_plan_create(catalog, &desc, &plan), 0);
   ledger = gp_ledger_create(plan, per);
   assert_non_null(gp_session_start());
   gp_session_add_device();
}

/* A step is a letter and a submit's number: it begins, has a job or a gap, ends, or ends a frame.
 */
static void
play(const char *steps)
{
   struct gp_position submits[10];

   for (; *steps; steps += steps[2] ? 3 : 2) {
      struct gp_position *at = &submits[steps[1] - '0'];

      if (*steps == 'b')
         assert_true(gp_session_begin_submit(true, false, at));
      else if (*steps == 'e')
         gp_session_end_submit(at->submit);
      else if (*steps == 'f')
         gp_session_end_frame();
      else
         add_job(at, *steps == 'g' ? GPUPROF_FLAG_LOST : 0);
   }
}

/* The rows are their indices, each with a ! if it lacks something. */
static void
expect_rows(enum gp_per per, const char *steps, const char *rows)
{
   char folder[] = "/tmp/gpuprof-XXXXXX", path[64], text[64] = "", *end = text;
   int status;

   assert_non_null(mkdtemp(folder));
   snprintf(path, sizeof(path), "%s/a.gpuprof", folder);
   setenv("GPUPROF_OUTPUT", path, true);

   /* The file is completed at the exit. */
   fflush(stdout);
   const pid_t child = fork();
   if (!child) {
      start(per);
      play(steps);
      exit(0);
   }
   assert_int_equal(waitpid(child, &status, 0), child);
   assert_int_equal(status, 0);

   const struct gpuprof_reader_desc desc = {
      sizeof(desc), .rows = per == GP_PER_FRAME ? GPUPROF_ROWS_FRAMES : GPUPROF_ROWS_SUBMITS};
   const struct gpuprof_batch *batch;
   struct gpuprof_capture *capture;
   struct gpuprof_reader *reader;

   assert_int_equal(gpuprof_capture_open(path, NULL, &capture), 0);
   assert_int_equal(gpuprof_reader_create(capture, &desc, &reader), 0);
   while (gpuprof_reader_next(reader, &batch) == 0 && batch) {
      for (uint32_t row = 0; row < batch->num_rows; row++) {
         end += sprintf(end, "%" PRIu64 "%s", batch->ranges[row]->index,
                        batch->columns[0].flags[row] & GPUPROF_FLAG_LOST ? "!" : "");
      }
   }
   gpuprof_reader_destroy(reader);
   gpuprof_capture_close(capture);
   unlink(path);
   rmdir(folder);
   assert_string_equal(text, rows);
}

static void
test_interleaved_ranges_have_one_row_each(void **state)
{
   expect_rows(GP_PER_SUBMIT, "b0 b1 j1 j0 j1 e1 b2 j2 e2 j0 e0 b3 j3 e3", "0123");
   expect_rows(GP_PER_FRAME, "b0 j0 f0 b1 j1 e1 j0 e0 b2 j2 e2 f2 b3 j3 e3", "012");
}

static void
test_a_late_gap_flags_its_own_range(void **state)
{
   expect_rows(GP_PER_SUBMIT, "b0 j0 b1 j1 e1 g0 e0", "0!1");
   expect_rows(GP_PER_FRAME, "b0 j0 e0 b1 f1 b2 j2 e2 g1 e1 b3 j3 e3", "0!1");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_interleaved_ranges_have_one_row_each),
      cmocka_unit_test(test_a_late_gap_flags_its_own_range),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: MIT */

/* The records of an i915 stream, here from a pipe, become runs of bare reports. */

#include <errno.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <string.h>
#include <unistd.h>

#include "intel/intel_kernel.h"
#include "unit.h"

#define REPORT_B 256
#define HEADER_B sizeof(struct drm_i915_perf_record_header)

static const struct intel_plan plan = {.format = &intel_oa_formats[INTEL_OA_A32U40_A4U32_B8_C8]};
static uint8_t buffer[16 * REPORT_B];
static struct intel_stream stream;
static int pipe_fds[2];

static int
open_pipe(void **state)
{
   const int result = pipe2(pipe_fds, O_NONBLOCK);

   stream = (struct intel_stream){
      .plan = &plan,
      .fd = pipe_fds[0],
      .buffer = buffer,
      .buffer_size_B = sizeof(buffer),
   };
   return result;
}

static int
close_pipe(void **state)
{
   return close(pipe_fds[0]) | close(pipe_fds[1]);
}

static void
send_header(uint32_t type, uint16_t size_B)
{
   const struct drm_i915_perf_record_header header = {.type = type, .size = size_B};

   assert_int_equal(write(pipe_fds[1], &header, HEADER_B), HEADER_B);
}

/* Each character of a text is one report, filled with it. */
static void
send_reports(const char *fills)
{
   uint8_t report[REPORT_B];

   for (; *fills; fills++) {
      send_header(DRM_I915_PERF_RECORD_SAMPLE, HEADER_B + REPORT_B);
      assert_int_equal(write(pipe_fds[1], memset(report, *fills, REPORT_B), REPORT_B), REPORT_B);
   }
}

static void
expect_reports(const char *fills, bool lost, bool restarted)
{
   stream.has_lost_reports = stream.has_restarted = false;

   assert_int_equal(intel_i915.read_reports(&stream), strlen(fills));
   for (size_t i = 0; i < strlen(fills) * REPORT_B; i++)
      assert_int_equal(buffer[i], fills[i / REPORT_B]);
   assert_int_equal(stream.has_lost_reports, lost);
   assert_int_equal(stream.has_restarted, restarted);
}

static void
a_loss_belongs_to_the_reports_after_it(void **state)
{
   send_reports("abc");
   send_header(DRM_I915_PERF_RECORD_OA_REPORT_LOST, HEADER_B);
   send_reports("de");
   send_header(DRM_I915_PERF_RECORD_OA_BUFFER_LOST, HEADER_B);
   send_reports("f");

   expect_reports("abc", false, false);
   expect_reports("de", true, false);
   expect_reports("f", true, true);
   expect_reports("", false, false);
}

static void
an_unknown_record_is_skipped(void **state)
{
   send_header(99, HEADER_B);
   send_reports("a");
   expect_reports("a", false, false);
}

static void
an_empty_record_is_an_error(void **state)
{
   send_header(DRM_I915_PERF_RECORD_SAMPLE, 0);
   assert_int_equal(intel_i915.read_reports(&stream), -EPROTO);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(a_loss_belongs_to_the_reports_after_it, open_pipe,
                                      close_pipe),
      cmocka_unit_test_setup_teardown(an_unknown_record_is_skipped, open_pipe, close_pipe),
      cmocka_unit_test_setup_teardown(an_empty_record_is_an_error, open_pipe, close_pipe),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: MIT */

#include <signal.h>
#include <string.h>

#include "tools/html/html.h"
#include "tools/inputs.h"
#include "tools/output.h"
#include "tools/perfetto/perfetto.h"
#include "tools/request.h"
#include "tools/spool.h"

static const struct view default_export = {"samples", view_samples, view_pc_rocprof};

static int
export_csv(char **paths, const struct request *request, const char *path, bool force)
{
   struct output output;

   if (output_create(&output, path, force))
      return STATUS_FAILED;

   const struct outcome outcome =
      show_files(paths, request, &(struct table){&csv_format, output.stream});
   return output_close(&output, outcome.num_shown) ? STATUS_FAILED : get_status(outcome);
}

static int
export_capture(char **paths, const struct flag *flags, const struct request *request,
               const char *output, bool force)
{
   const char *extension = strrchr(output, '.');
   struct gpuprof_capture *capture;

   if (has_several_inputs(paths))
      return fail_usage(&export_command, "each %s file holds one capture", extension);
   for (size_t i = 0; i < FLAG_PER; i++) {
      if (flags[i].value && !(i == FLAG_COUNTERS && flags[FLAG_CHIP].value)) {
         return fail_usage(&export_command, "--%s is for .csv; %s files hold every value",
                           flags[i].name, extension);
      }
   }

   for (size_t i = FLAG_FROM; i <= FLAG_COUNTER_FILE; i++) {
      if (flags[i].value) {
         return fail_usage(
            &export_command,
            "--%s is not for %s files, which hold the whole capture as it was recorded",
            flags[i].name, extension);
      }
   }

   const int status = open_input(paths, &request->opening, &code_files, &capture);
   if (status)
      return status;

   if (has_pc_samples(capture)) {
      gpuprof_capture_close(capture);
      return fail(STATUS_FAILED,
                  "%s has only PC samples, which %s files do not hold; export a .csv",
                  get_input_name(*paths), extension);
   }

   const bool failed = export_uninterrupted(capture, output, force) ||
                       gpuprof_capture_get_info(capture)->num_defects;
   gpuprof_capture_close(capture);
   return failed ? STATUS_FAILED : STATUS_DONE;
}

static int
export_timeline(char **paths, const struct flag *flags, const struct request *request,
                const char *output, bool force)
{
   for (size_t i = FLAG_RAW; i < FLAG_PER; i++) {
      if (flags[i].value)
         return fail_usage(&export_command, "--%s is for .csv, not .pftrace", flags[i].name);
   }
   return export_perfetto(paths, request, output, force);
}

static int
export_page(char **paths, const struct flag *flags, const struct request *request,
            const char *output, bool force)
{
   if (flags[FLAG_VIEW].value || flags[FLAG_BY].value)
      return fail_usage(&export_command, "--view and --by are for .csv; a page has every view");
   return export_html(paths, request, output, force);
}

static int
run_export(int argc, char **argv)
{
   enum {
      FLAG_OUTPUT = NUM_INPUT_FLAGS,
      FLAG_FORCE
   };
   struct flag flags[] = {
      INPUT_FLAGS("one of report's views; samples by default"),
      {"output", 'o', "FILE", "an .html, .pftrace, .rgp, .record, .mdapi or .csv file"},
      {"force", 0, NULL, "replace the output if it exists"},
   };
   struct request request = {&default_export};
   char **paths;

   int status = parse_arguments(&export_command, argc, argv, flags, ARRAY_SIZE(flags), &paths);
   if (!paths)
      return status;

   const char *output = flags[FLAG_OUTPUT].value;
   if (!*paths || !output)
      return fail_usage(&export_command, "export needs a file, and -o with the output");

   status = check_paths(paths);
   if (!status)
      status = read_request(flags, &request);
   if (status)
      return status;
   if (!gp_output_is_export(output) && is_input(paths, output))
      return fail(STATUS_FAILED, "cannot write %s: it is the capture itself", output);

   /* Past a limit on file sizes, fail and clean up instead of being killed. */
   signal(SIGXFSZ, SIG_IGN);

   const char *extension = strrchr(output, '.');
   if (extension && strcasecmp(extension, ".csv") == 0)
      return export_csv(paths, &request, output, flags[FLAG_FORCE].value);
   if (extension && strcasecmp(extension, ".html") == 0)
      return export_page(paths, flags, &request, output, flags[FLAG_FORCE].value);
   if (extension && strcasecmp(extension, ".pftrace") == 0)
      return export_timeline(paths, flags, &request, output, flags[FLAG_FORCE].value);
   if (gp_output_is_export(output))
      return export_capture(paths, flags, &request, output, flags[FLAG_FORCE].value);
   return fail_usage(&export_command,
                     "'%s' must end in .html, .pftrace, .rgp, .record, .mdapi or .csv", output);
}

const struct command export_command = {
   .name = "export",
   .operands = "FILE... -o OUTPUT [OPTION...]",
   .purpose = "Convert a capture to .html, Perfetto's .pftrace, .rgp, .record, .mdapi or .csv",
   .details = "--view is for .csv; --raw and --context are for .csv and .html; --counters and\n"
              "several files are for those and .pftrace.\n"
              "Without --view, PC samples are written as rocprofv3 writes them.\n"
              "--from, --to, --range and --counter-file are for .html, .pftrace and .csv.\n"
              "A FILE may be a pipe, or - for standard input.\n\n"
              "Examples:\n"
              "  # One page, for any browser\n"
              "  gpuprof export cube.gpuprof -o report.html\n"
              "  # For Radeon GPU Profiler\n"
              "  gpuprof export cube.gpuprof -o cube.rgp\n"
              "  # A timeline for Perfetto, or only its start\n"
              "  gpuprof export cube.gpuprof -o cube.pftrace\n"
              "  gpuprof export cube.gpuprof -o start.pftrace --to 2ms\n"
              "  # One counter's samples, for a spreadsheet\n"
              "  gpuprof export cube.gpuprof -o l2.csv -c L2CacheHit\n",
   .run = run_export,
};

/* SPDX-License-Identifier: MIT */

/* gpuprof report and gpuprof export. */

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "options/options.h"
#include "tools/command.h"
#include "tools/view.h"
#include "util/new_file.h"

/* Both commands start their flags with these. */
enum {
   FLAG_COUNTERS,
   FLAG_RAW,
   FLAG_VIEW,
   NUM_INPUT_FLAGS,
};

static const struct flag counters_flag = {"counters", 'c', "COUNTERS",
                                          "show these; any that the captured events allow"};
static const struct flag raw_flag = {"raw", 0, NULL,
                                     "show the hardware's values, one for each event and instance"};

static int
find_view(const char *name, view_func **out)
{
   static const struct {
      const char *name;
      view_func *view;
   } views[] = {{"summary", view_summary}, {"counters", view_counters}, {"samples", view_samples}};

   for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
      if (strcasecmp(name, views[i].name) == 0) {
         *out = views[i].view;
         return STATUS_DONE;
      }
   }
   return fail(STATUS_USAGE, "unknown view '%s'; the views are summary, counters and samples",
               name);
}

struct outcome {
   int status;
   /* A damaged file also fails the command, but what was sound in it has been shown. */
   bool damaged;
};

static int
get_status(struct outcome outcome)
{
   return MAX2(outcome.status, outcome.damaged ? STATUS_FAILED : STATUS_DONE);
}

/* One bad file does not keep the others from being shown. */
static struct outcome
show_files(char **paths, const struct flag *flags, view_func *view, struct table *table)
{
   struct outcome outcome = {0};

   for (char **path = paths; *path && !ferror(table->file); path++) {
      struct gpuprof_capture *capture;
      if (gpuprof_capture_open(*path, &stderr_log, &capture)) {
         outcome.status = MAX2(outcome.status, STATUS_FAILED);
         continue;
      }

      const struct view_input input = {
         .path = *path,
         .capture = capture,
         .reading = {sizeof(input.reading), flags[FLAG_COUNTERS].value, flags[FLAG_RAW].value},
      };
      table->source = paths[1] ? *path : NULL;

      const int status = view(&input, table);
      outcome.status = MAX2(outcome.status, status);
      outcome.damaged |= gpuprof_capture_get_info(capture)->num_defects > 0;
      gpuprof_capture_close(capture);
   }
   table_finish(table);
   return outcome;
}

static int
run_report(int argc, char **argv)
{
   enum {
      FLAG_FORMAT = NUM_INPUT_FLAGS
   };
   struct flag flags[] = {
      counters_flag,
      raw_flag,
      {"view", 0, "VIEW", "summary (default), counters or samples"},
      format_flag,
   };
   struct table table = {.file = stdout};
   view_func *view = view_summary;
   char **paths;

   int status = parse_arguments(&report_command, argc, argv, flags, ARRAY_SIZE(flags), &paths);
   if (!paths)
      return status;
   if (!*paths)
      return fail_usage(&report_command, "report needs a file");

   status = find_format(flags[FLAG_FORMAT].value, &table.format);
   if (!status && flags[FLAG_VIEW].value)
      status = find_view(flags[FLAG_VIEW].value, &view);
   return status ? status : get_status(show_files(paths, flags, view, &table));
}

static int
fail_to_write(const char *output, int error)
{
   return fail(STATUS_FAILED, "cannot write %s: %s", output, gp_new_file_describe_error(error));
}

static struct outcome
write_csv(char **paths, const struct flag *flags, view_func *view, struct gp_new_file *file)
{
   const int fd = dup(file->fd);
   struct table table = {.format = &csv_format, .file = fd < 0 ? NULL : fdopen(fd, "w")};
   if (!table.file)
      return (struct outcome){fail_to_write(file->path, -errno)};

   struct outcome outcome = show_files(paths, flags, view, &table);
   const bool failed = ferror(table.file);
   int result = fclose(table.file) || failed ? -errno : 0;

   if (!result && !outcome.status)
      result = gp_new_file_keep(file);
   if (result)
      outcome.status = fail_to_write(file->path, result);
   return outcome;
}

static int
export_csv(char **paths, const struct flag *flags, const char *output, bool force)
{
   view_func *view = view_samples;
   struct gp_new_file file;

   if (flags[FLAG_VIEW].value && find_view(flags[FLAG_VIEW].value, &view))
      return STATUS_USAGE;

   int result = gp_new_file_create(&file, output, force);
   if (result)
      return fail_to_write(output, result);

   const int status = get_status(write_csv(paths, flags, view, &file));
   result = gp_new_file_close(&file);
   return result ? fail_to_write(output, result) : status;
}

static int
export_capture(char **paths, const struct flag *flags, const char *output, bool force)
{
   struct gpuprof_capture *capture;

   if (paths[1])
      return fail_usage(&export_command, "an .rgp file holds one capture");
   for (size_t i = 0; i < NUM_INPUT_FLAGS; i++) {
      if (flags[i].value) {
         return fail_usage(&export_command, "--%s is for .csv; an .rgp file holds every value",
                           flags[i].name);
      }
   }

   if (gpuprof_capture_open(*paths, &stderr_log, &capture))
      return STATUS_FAILED;

   const bool failed = gpuprof_capture_export(capture, output, force) ||
                       gpuprof_capture_get_info(capture)->num_defects;
   gpuprof_capture_close(capture);
   return failed ? STATUS_FAILED : STATUS_DONE;
}

static int
run_export(int argc, char **argv)
{
   enum {
      FLAG_OUTPUT = NUM_INPUT_FLAGS,
      FLAG_FORCE
   };
   struct flag flags[] = {
      counters_flag,
      raw_flag,
      {"view", 0, "VIEW", "samples (default), counters or summary"},
      {"output", 'o', "FILE", "an .rgp or .csv file"},
      {"force", 0, NULL, "replace the output if it exists"},
   };
   char **paths;

   const int status =
      parse_arguments(&export_command, argc, argv, flags, ARRAY_SIZE(flags), &paths);
   if (!paths)
      return status;

   const char *output = flags[FLAG_OUTPUT].value;
   if (!*paths || !output)
      return fail_usage(&export_command, "export needs a file, and -o with the output");

   /* Past a limit on file sizes, fail and clean up instead of being killed. */
   signal(SIGXFSZ, SIG_IGN);

   const char *extension = strrchr(output, '.');
   if (extension && strcasecmp(extension, ".csv") == 0)
      return export_csv(paths, flags, output, flags[FLAG_FORCE].value);
   if (gp_output_is_export(output))
      return export_capture(paths, flags, output, flags[FLAG_FORCE].value);
   return fail_usage(&export_command, "'%s' must end in .rgp or .csv", output);
}

const struct command report_command = {
   .name = "report",
   .operands = "FILE... [OPTION...]",
   .purpose = "Show what .gpuprof and .rgp files hold",
   .details = "Examples:\n"
              "  gpuprof report cube.gpuprof\n"
              "  gpuprof report cube.rgp --view counters -c L2CacheHit,L2CacheMissCount\n"
              "  gpuprof report cube.rgp --view samples --raw --format csv\n",
   .run = run_report,
};

const struct command export_command = {
   .name = "export",
   .operands = "FILE... -o OUTPUT [OPTION...]",
   .purpose = "Convert a capture to .rgp or .csv",
   .details = "--counters, --raw, --view and several files are for .csv.\n\n"
              "Examples:\n"
              "  gpuprof export cube.gpuprof -o cube.rgp\n"
              "  gpuprof export cube.gpuprof -o l2.csv -c L2CacheHit\n",
   .run = run_export,
};

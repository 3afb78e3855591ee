/* SPDX-License-Identifier: MIT */

/* gpuprof report and gpuprof export. */

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "options/options.h"
#include "tools/command.h"
#include "tools/inputs.h"
#include "tools/perfetto.h"
#include "tools/view.h"
#include "util/array.h"
#include "util/ascii.h"
#include "util/list_text.h"
#include "util/new_file.h"

/* Both commands start their flags with these. Those before FLAG_PER choose what a table shows. */
enum {
   FLAG_COUNTERS,
   FLAG_RAW,
   FLAG_VIEW,
   FLAG_BY,
   FLAG_CONTEXT,
   FLAG_PER,
   FLAG_METRICS,
   FLAG_CHIP,
   FLAG_CODE,
   NUM_INPUT_FLAGS,
};

static struct gp_array code_files;

/* clang-format off */
#define INPUT_FLAGS(view_help) \
   {"counters", 'c', "COUNTERS", "show these; any that the captured events allow"}, \
   {"raw", 0, NULL, "show the hardware's values, one for each event and instance"}, \
   {"view", 0, "VIEW", view_help}, \
   {"by", 0, "ROW", "kernel, line or instruction: the rows of --view hotspots"}, \
   {"context", 0, "ID", "count only this context of an OA stream, such as 0x20"}, \
   {"per", 0, "RANGE", "frame, submit, label or draw: the ranges to show, or an .mdapi's"}, \
   {"metrics", 0, "DIR", "Intel's oa-*.xml, for .record and .mdapi (GPUPROF_METRICS)"}, \
   {"chip", 0, "CHIP", "the chip of .att files, or of an .mdapi file, whose set -c names"}, \
   {"code", 0, "ELF[@ADDRESS]", "a code object and its load address; may be repeated", \
    .values = &code_files}
/* clang-format on */

struct view {
   const char *name;
   view_func *show;
   /* For a capture of PC samples; or else what that lacks. */
   view_func *show_pc_samples;
   const char *needs;
};

static const struct view views[] = {
   {"summary", view_summary, view_summary},
   {"counters", view_counters, .needs = "counters"},
   {"samples", view_samples, view_pc_samples},
   {"ranges", view_ranges, view_pc_ranges},
   {"contexts", view_contexts, .needs = "contexts"},
   {"waves", view_waves, .needs = "thread trace"},
   {"hotspots", view_hotspots, view_pc_hotspots},
   {"occupancy", view_occupancy, .needs = "thread trace"},
   {"markers", view_markers, .needs = "thread trace"},
   {"trace-counters", view_trace_counters, .needs = "thread trace"},
};

static const struct view default_export = {"samples", view_samples, view_pc_rocprof};

/* What the input flags ask for. */
struct request {
   const struct view *view;
   struct gpuprof_capture_desc opening;
   struct gpuprof_reader_desc reading;
   enum gp_per per;
   enum by by;
};

static int
find_view(const char *name, const struct view **out)
{
   char names[256] = "";

   for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
      if (strcasecmp(name, views[i].name) == 0) {
         *out = &views[i];
         return STATUS_DONE;
      }
      gp_list_append(names, sizeof(names), views[i].name);
   }
   return fail(STATUS_USAGE, "unknown view '%s'; the views are %s", name, names);
}

static int
parse_context(const char *text, uint32_t *out)
{
   if (strcasecmp(text, "idle") == 0) {
      *out = GPUPROF_NO_CONTEXT;
      return STATUS_DONE;
   }

   char *end;
   const unsigned long long id = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
   if (!gp_ascii_is_digit(*text) || *end || id > UINT32_MAX)
      return fail(STATUS_USAGE, "--context: '%s' is not an id such as 0x20 or 32, or 'idle'", text);

   *out = id;
   return STATUS_DONE;
}

static int
parse_by(const char *text, struct request *request)
{
   static const char *const names[] = {
      [BY_INSTRUCTION] = "instruction",
      [BY_LINE] = "line",
      [BY_KERNEL] = "kernel",
   };

   if (request->view->show != view_hotspots)
      return fail(STATUS_USAGE, "--by is for --view hotspots");

   for (request->by = 0; request->by < ARRAY_SIZE(names); request->by++) {
      if (strcasecmp(text, names[request->by]) == 0)
         return STATUS_DONE;
   }
   return fail(STATUS_USAGE, "--by: '%s' is not kernel, line or instruction", text);
}

/* request->view is the default. Returns a status. */
static int
read_request(const struct flag *flags, struct request *request)
{
   const char *variable = getenv("GPUPROF_METRICS"), *context = flags[FLAG_CONTEXT].value;
   const char *per = flags[FLAG_PER].value, *by = flags[FLAG_BY].value;
   int status = STATUS_DONE;

   request->per = per ? gp_per_from_name(per) : GP_PER_NOTHING;
   if (per && !request->per)
      return fail(STATUS_USAGE, "--per: '%s' is not frame, submit, label or draw", per);

   request->reading = (struct gpuprof_reader_desc){
      .struct_size = sizeof(request->reading),
      .counters = flags[FLAG_COUNTERS].value,
      .raw = flags[FLAG_RAW].value,
      .one_context = context,
   };
   request->opening = (struct gpuprof_capture_desc){
      .struct_size = sizeof(request->opening),
      .metrics = flags[FLAG_METRICS].value,
      .chip = flags[FLAG_CHIP].value,
      .counters = flags[FLAG_COUNTERS].value,
      .per_frame = request->per == GP_PER_FRAME,
   };
   if (!request->opening.metrics && variable && *variable)
      request->opening.metrics = variable;

   if (context)
      status = parse_context(context, &request->reading.context);
   if (!status && (flags[FLAG_VIEW].value || by))
      status =
         find_view(flags[FLAG_VIEW].value ? flags[FLAG_VIEW].value : "hotspots", &request->view);
   if (!status && by)
      status = parse_by(by, request);
   return status;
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

/* A dump uses both flags, and may be among the files, so neither is an error. */
static void
name_unused_flags(const char *path, const struct request *request)
{
   if (request->opening.chip && !is_engine(path))
      say("%s names its own chip, so --chip has no effect on it", path);
   if (request->per && request->view->show != view_ranges)
      say("--per has no effect on this view of %s; add --view ranges", path);
}

/* Returns as a view does. */
static int
show_view(const struct view *view, const struct view_input *input, struct table *table)
{
   const struct gpuprof_reader_desc *reading = &input->reading;

   if (!has_pc_samples(input->capture))
      return view->show(input, table);

   const char *lack = reading->counters || reading->raw ? "counters"
                      : reading->one_context            ? "contexts"
                                                        : view->needs;
   if (lack) {
      return fail(STATUS_FAILED,
                  "%s has no %s, only PC samples; its views are summary, hotspots, ranges and "
                  "samples",
                  input->path, lack);
   }
   if (input->has_given_code)
      say("%s holds PC samples, so --code has no effect on it", input->path);
   return view->show_pc_samples(input, table);
}

/* One bad file does not keep the others from being shown. */
static struct outcome
show_files(char **paths, const struct request *request, struct table *table)
{
   struct outcome outcome = {0};

   for (char **path = paths; *path && !ferror(table->file); path++) {
      if (!starts_input(paths, path))
         continue;

      struct gpuprof_capture *capture;
      int status = open_input(path, &request->opening, &code_files, &capture);
      if (status) {
         outcome.status = MAX2(outcome.status, status);
         continue;
      }

      const struct gpuprof_capture_info *info = gpuprof_capture_get_info(capture);
      struct view_input input = {*path,        capture,           request->reading,
                                 request->per, code_files.size_B, request->by};

      /* A dump cannot be opened without its set's name, which must not narrow its raw values. */
      const bool is_dump = strcmp(info->format, "mdapi") == 0;
      if (is_dump && input.reading.raw)
         input.reading.counters = NULL;
      if (!is_dump)
         name_unused_flags(*path, request);
      table->source = has_several_inputs(paths) ? *path : NULL;

      status = show_view(request->view, &input, table);
      outcome.status = MAX2(outcome.status, status);
      outcome.damaged |= info->num_defects > 0 || status == STATUS_DAMAGED;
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
      INPUT_FLAGS("one of the views below; summary by default"),
      format_flag,
   };
   struct table table = {.file = stdout};
   struct request request = {&views[0]};
   char **paths;

   int status = parse_arguments(&report_command, argc, argv, flags, ARRAY_SIZE(flags), &paths);
   if (!paths)
      return status;
   if (!*paths)
      return fail_usage(&report_command, "report needs a file");

   status = find_format(flags[FLAG_FORMAT].value, &table.format);
   if (!status)
      status = read_request(flags, &request);
   return status ? status : get_status(show_files(paths, &request, &table));
}

static int
fail_to_write(const char *output, int error)
{
   return fail(STATUS_FAILED, "cannot write %s: %s", output, gp_new_file_describe_error(error));
}

static struct outcome
write_csv(char **paths, const struct request *request, struct gp_new_file *file)
{
   const int fd = dup(file->fd);
   struct table table = {.format = &csv_format, .file = fd < 0 ? NULL : fdopen(fd, "w")};
   if (!table.file)
      return (struct outcome){fail_to_write(file->path, -errno)};

   struct outcome outcome = show_files(paths, request, &table);
   const bool failed = ferror(table.file);
   int result = fclose(table.file) || failed ? -errno : 0;

   if (!result && !outcome.status)
      result = gp_new_file_keep(file);
   if (result)
      outcome.status = fail_to_write(file->path, result);
   return outcome;
}

static int
export_csv(char **paths, const struct request *request, const char *output, bool force)
{
   struct gp_new_file file;

   int result = gp_new_file_create(&file, output, force);
   if (result)
      return fail_to_write(output, result);

   const int status = get_status(write_csv(paths, request, &file));
   result = gp_new_file_close(&file);
   return result ? fail_to_write(output, result) : status;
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

   const int status = open_input(paths, &request->opening, &code_files, &capture);
   if (status)
      return status;

   if (has_pc_samples(capture)) {
      gpuprof_capture_close(capture);
      return fail(STATUS_FAILED,
                  "%s has only PC samples, which %s files do not hold; export a .csv", *paths,
                  extension);
   }

   const bool failed = gpuprof_capture_export(capture, output, force) ||
                       gpuprof_capture_get_info(capture)->num_defects;
   gpuprof_capture_close(capture);
   return failed ? STATUS_FAILED : STATUS_DONE;
}

static int
export_timeline(char **paths, const struct flag *flags, const struct request *request,
                const char *output, bool force)
{
   struct gpuprof_capture *capture;

   if (has_several_inputs(paths))
      return fail_usage(&export_command, "each .pftrace file holds one capture");
   for (size_t i = FLAG_RAW; i < FLAG_PER; i++) {
      if (flags[i].value)
         return fail_usage(&export_command, "--%s is for .csv, not .pftrace", flags[i].name);
   }

   int status = open_input(paths, &request->opening, &code_files, &capture);
   if (status)
      return status;

   status = export_perfetto(&(struct view_input){*paths, capture, request->reading}, output, force);
   gpuprof_capture_close(capture);
   return status;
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
      {"output", 'o', "FILE", "a .pftrace, .rgp, .record, .mdapi or .csv file"},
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

   status = read_request(flags, &request);
   if (status)
      return status;

   /* Past a limit on file sizes, fail and clean up instead of being killed. */
   signal(SIGXFSZ, SIG_IGN);

   const char *extension = strrchr(output, '.');
   if (extension && strcasecmp(extension, ".csv") == 0)
      return export_csv(paths, &request, output, flags[FLAG_FORCE].value);
   if (extension && strcasecmp(extension, ".pftrace") == 0)
      return export_timeline(paths, flags, &request, output, flags[FLAG_FORCE].value);
   if (gp_output_is_export(output))
      return export_capture(paths, flags, &request, output, flags[FLAG_FORCE].value);
   return fail_usage(&export_command, "'%s' must end in .pftrace, .rgp, .record, .mdapi or .csv",
                     output);
}

const struct command report_command = {
   .name = "report",
   .operands = "FILE... [OPTION...]",
   .purpose = "Show what .gpuprof, .rgp, .att, .record, .mdapi and PC-sample .csv files hold",
   .details = "Views: summary, counters, samples, ranges and contexts; of a thread trace also\n"
              "waves, hotspots, occupancy, markers and trace-counters.\n"
              "PC samples, also in rocprofv3's CSV, have summary, hotspots, ranges and samples.\n"
              "Several .att files are the shader engines of one trace.\n\n"
              "Examples:\n"
              "  gpuprof report cube.gpuprof\n"
              "  gpuprof report cube.rgp --view counters -c L2CacheHit,L2CacheMissCount\n"
              "  gpuprof report cube.rgp --view samples --raw --format csv\n"
              "  gpuprof report cube.rgp --view ranges --per label\n"
              "  gpuprof report se0.att se1.att --chip gfx942 --view waves\n"
              "  gpuprof report se*.att --code kernel.elf@0x7f0000 --view hotspots\n"
              "  gpuprof report k.gpuprof --view hotspots --by line\n"
              "  gpuprof report igt.record --metrics ~/igt --view contexts\n"
              "  gpuprof report q.mdapi --chip tgl -c Basic --view ranges\n",
   .run = run_report,
};

const struct command export_command = {
   .name = "export",
   .operands = "FILE... -o OUTPUT [OPTION...]",
   .purpose = "Convert a capture to Perfetto's .pftrace, .rgp, .record, .mdapi or .csv",
   .details = "--raw, --view, --context and several files are for .csv; --counters is for\n"
              ".csv and .pftrace.\n"
              "Without --view, PC samples are written as rocprofv3 writes them.\n\n"
              "Examples:\n"
              "  gpuprof export cube.gpuprof -o cube.rgp\n"
              "  gpuprof export cube.gpuprof -o cube.pftrace\n"
              "  gpuprof export cube.gpuprof -o l2.csv -c L2CacheHit\n",
   .run = run_export,
};

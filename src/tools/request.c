/* SPDX-License-Identifier: MIT */

#include "tools/request.h"

#include <string.h>

#include "tools/environment.h"
#include "tools/findings/findings.h"
#include "tools/inputs.h"
#include "tools/progress.h"
#include "tools/spool.h"
#include "util/comma_list.h"
#include "util/list_text.h"

struct gp_array code_files, range_names;

static const struct view views[] = {
   {"summary", view_summary, view_summary},
   {"counters", view_counters, .needs = "counters"},
   {"samples", view_samples, view_pc_samples},
   {"ranges", view_ranges, view_pc_ranges},
   {"contexts", view_contexts, .needs = "contexts"},
   {"findings", view_findings, view_findings},
   {"waves", view_waves, .needs = "thread trace"},
   {"hotspots", view_hotspots, view_pc_hotspots},
   {"occupancy", view_occupancy, .needs = "thread trace"},
   {"markers", view_markers, .needs = "thread trace"},
   {"trace-counters", view_trace_counters, .needs = "thread trace"},
};

const char *
get_view_name(uint32_t index)
{
   return index < ARRAY_SIZE(views) ? views[index].name : NULL;
}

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

   uint64_t id;
   if (!parse_unsigned(text, &id) || id > UINT32_MAX)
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

/* The formats that have a magic number need no naming, but may be named. */
static int
check_input_format(const char *name)
{
   if (!name || gp_comma_list_has("att,mdapi,csv,gpuprof,rgp,record", name))
      return STATUS_DONE;
   return fail(STATUS_USAGE, "--input-format: '%s' is not att, mdapi or csv", name);
}

int
read_request(const struct flag *flags, struct request *request)
{
   const char *context = flags[FLAG_CONTEXT].value;
   const char *per = flags[FLAG_PER].value, *by = flags[FLAG_BY].value;

   if (!request->view)
      request->view = &views[0];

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
      .metrics = get_metrics_path(flags[FLAG_METRICS].value),
      .chip = flags[FLAG_CHIP].value,
      .counters = flags[FLAG_COUNTERS].value,
      .per_frame = request->per == GP_PER_FRAME,
      .format = flags[FLAG_INPUT_FORMAT].value,
      .counter_file = flags[FLAG_COUNTER_FILE].value,
   };

   int status = check_input_format(request->opening.format);
   if (!status) {
      status = read_filter(flags[FLAG_FROM].value, flags[FLAG_TO].value, &range_names,
                           &request->filter, &request->filter_text);
   }
   if (!status && context)
      status = parse_context(context, &request->reading.context);
   if (!status && (flags[FLAG_VIEW].value || by))
      status =
         find_view(flags[FLAG_VIEW].value ? flags[FLAG_VIEW].value : "hotspots", &request->view);
   if (!status && by)
      status = parse_by(by, request);
   return status;
}

/* A dump uses both flags, and may be among the files, so neither is an error. */
static void
name_unused_flags(const struct view_input *input, const struct request *request)
{
   const char *path = input->path, *format = gpuprof_capture_get_info(input->capture)->format;

   if (strcmp(format, "mdapi") == 0)
      return;
   if (request->opening.chip && strcmp(format, "att") != 0)
      say("%s names its own chip, so --chip has no effect on it", path);
   if (request->per && request->view->show != view_ranges)
      say("--per has no effect on this view of %s; add --view ranges", path);
}

/* Counters that all read zero are no result. Returns as a view does. */
static int
show_measured(const struct view *view, const struct view_input *input, struct table *table)
{
   const bool tells_failure = view->show == view_summary || view->show == view_findings;
   const bool shows_counters = tells_failure || view->show == view_counters ||
                               view->show == view_samples || view->show == view_ranges ||
                               view->show == view_contexts;
   struct view_input rest = *input;

   if (!shows_counters || !check_zero_counters(input))
      return view->show(input, table);

   if (view->show == view_ranges && gpuprof_capture_get_info(input->capture)->num_trace_pieces) {
      rest.reading.counters = NULL;
      rest.reading.without_counters = true;
   } else if (!tells_failure && !input->reading.raw) {
      return STATUS_FAILED;
   }

   const int status = view->show(&rest, table);
   return status ? status : STATUS_DAMAGED;
}

/* Returns as a view does. */
static int
show_view(const struct view *view, const struct view_input *input, struct table *table)
{
   const struct gpuprof_reader_desc *reading = &input->reading;

   if (!has_pc_samples(input->capture))
      return show_measured(view, input, table);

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

int
open_view_input(char **paths, const struct request *request, struct view_input *input)
{
   struct gpuprof_capture *capture;

   int status = open_input(paths, &request->opening, &code_files, &capture);
   if (status)
      return status;

   status = apply_filter(capture, &request->filter);
   if (status) {
      gpuprof_capture_close(capture);
      return status;
   }

   *input =
      (struct view_input){get_input_name(*paths), capture,     request->reading,    request->per,
                          code_files.size_B,      request->by, request->filter_text};
   return STATUS_DONE;
}

void
close_view_input(struct view_input *input)
{
   progress_erase();
   gpuprof_capture_close((struct gpuprof_capture *)input->capture);
}

/* Returns as a view does. */
static int
show_file(char **paths, const struct request *request, struct table *table, bool has_several)
{
   struct view_input input;

   int status = open_view_input(paths, request, &input);
   if (status)
      return status;

   /* A dump cannot be opened without its set's name, which must not narrow its raw values. */
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(input.capture);
   if (strcmp(info->format, "mdapi") == 0 && input.reading.raw)
      input.reading.counters = NULL;
   name_unused_flags(&input, request);
   table->source = has_several ? input.path : NULL;

   status = show_view(request->view, &input, table);
   /* What is wrong with an option is said without naming the file. */
   if (status == STATUS_USAGE && has_several)
      say("%s is left out", input.path);
   if (!status && info->num_defects)
      status = STATUS_DAMAGED;
   close_view_input(&input);
   return status;
}

struct outcome
show_files(char **paths, const struct request *request, struct table *table)
{
   const bool has_several = has_several_inputs(paths);
   struct outcome outcome = {0};

   /* A format may have to frame even an output that no file adds to. */
   table->source = has_several ? *paths : NULL;
   for (char **path = paths; *path && !ferror(table->file); path++) {
      if (!starts_input(paths, path))
         continue;

      const int status = show_file(path, request, table, has_several);
      const int own_status = MAX2(status, STATUS_DONE);

      outcome.status = path == paths ? own_status : join_statuses(outcome.status, own_status);
      outcome.damaged |= status == STATUS_DAMAGED;
      outcome.num_shown += !own_status;
   }
   table_finish(table);
   return outcome;
}

/* SPDX-License-Identifier: MIT */

#include "options/options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "options/output_name.h"
#include "options/pc_options.h"
#include "options/refusal.h"
#include "options/value.h"
#include "util/ascii.h"
#include "util/macros.h"

#define DEFAULT_MAX_SIZE_B (UINT64_C(1) << 30)

static int
store_text(const char *text, const char **out, struct gp_option_error *error)
{
   if (!*text)
      return gp_refuse(error, "the value is empty");
   *out = text;
   return 0;
}

static int
store_range(const char *text, struct gp_range *out, struct gp_option_error *error)
{
   struct gp_range range;
   const int result = gp_parse_range(text, &range);
   if (result)
      return gp_refuse_value(error, result, text, "a number or a range, such as 3 or 3-4");
   if (range.last < range.first)
      return gp_refuse(error, "the range '%.200s' ends before it starts", text);
   *out = range;
   return 0;
}

static int
store_size(const char *text, uint64_t *out_B, struct gp_option_error *error)
{
   uint64_t size_B;
   const int result = gp_parse_size(text, &size_B);
   if (result || !size_B)
      return gp_refuse_value(error, result, text, "a size above zero, such as 512K, 64M or 1G");
   *out_B = size_B;
   return 0;
}

static int
store_switch(const char *text, bool *out, struct gp_option_error *error)
{
   const int result = gp_parse_switch(text, out);
   return result ? gp_refuse_value(error, result, text, "1 or 0") : 0;
}

static int
parse_counters(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_text(text, &options->counters, error);
}

static int
parse_counter_file(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_text(text, &options->counter_file, error);
}

static int
parse_metrics(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_text(text, &options->metrics, error);
}

enum gp_per
gp_per_from_name(const char *text)
{
   static const char *const names[] = {
      [GP_PER_FRAME] = "frame",
      [GP_PER_SUBMIT] = "submit",
      [GP_PER_LABEL] = "label",
      [GP_PER_DRAW] = "draw",
   };

   for (enum gp_per per = GP_PER_FRAME; per <= GP_PER_DRAW; per++) {
      if (gp_ascii_equals(text, names[per]))
         return per;
   }
   return GP_PER_NOTHING;
}

static int
parse_per(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   const enum gp_per per = gp_per_from_name(text);

   if (per == GP_PER_NOTHING)
      return gp_refuse_value(error, -EINVAL, text, "frame, submit, label or draw");
   options->per = per;
   return 0;
}

static int
parse_trace(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_switch(text, &options->trace, error);
}

static int
parse_trace_engines(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   const int result = gp_parse_bit_list(text, &options->trace_engines);
   return result ? gp_refuse_value(error, result, text, "a list of engines, such as 0 or 0,2-3")
                 : 0;
}

static int
parse_no_instructions(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_switch(text, &options->no_instructions, error);
}

static int
parse_interval(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   uint64_t clocks = 0, time_ns = 0;
   int result = gp_parse_count(text, &clocks);
   if (result == -EINVAL)
      result = gp_parse_time(text, &time_ns);
   if (result || (!clocks && !time_ns)) {
      return gp_refuse_value(error, result, text,
                             "an interval above zero: give whole clocks (4096) or a time (2.5us, "
                             "0.01ms)");
   }
   options->interval_clocks = clocks;
   options->interval_ns = time_ns;
   return 0;
}

static int
parse_frames(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_range(text, &options->frames, error);
}

static int
parse_submits(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_range(text, &options->submits, error);
}

static int
parse_trigger(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_text(text, &options->trigger_file, error);
}

static int
parse_label(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_text(text, &options->label, error);
}

static int
parse_control(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_switch(text, &options->control, error);
}

static int
parse_slow_frame(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   uint64_t time_ns = 0;
   const int result = gp_parse_milliseconds(text, &time_ns);
   if (result || !time_ns)
      return gp_refuse_value(error, result, text, "a time above zero, such as 20, 16.7 or 20ms");
   options->slow_frame_ns = time_ns;
   return 0;
}

static int
parse_buffer_size(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_size(text, &options->buffer_size_B, error);
}

static int
parse_max_size(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_size(text, &options->max_size_B, error);
}

static int
parse_force(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_switch(text, &options->force, error);
}

static int
parse_ignored_switch(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   return store_switch(text, &(bool){false}, error);
}

static const struct gp_option table[] = {
   {
      .name = "counters",
      .short_name = 'c',
      .variable = "GPUPROF_COUNTERS",
      .argument = "COUNTERS",
      .help = "counters, groups, a metric set or raw events (default: cache, Basic)",
      .parse = parse_counters,
   },
   {
      .name = "counter-file",
      .variable = "GPUPROF_COUNTER_FILE",
      .argument = "FILE",
      .help = "add the counters defined in FILE",
      .is_path = true,
      .parse = parse_counter_file,
   },
   {
      .name = "metrics",
      .variable = "GPUPROF_METRICS",
      .argument = "DIR",
      .help = "where Intel's metric sets, oa-*.xml, are",
      .is_path = true,
      .parse = parse_metrics,
   },
   {
      .name = "per",
      .variable = "GPUPROF_PER",
      .argument = "RANGE",
      .help = "totals for each frame, submit, label or draw, in place of samples",
      .parse = parse_per,
   },
   {
      .name = "trace",
      .variable = "GPUPROF_TRACE",
      .help = "also take a thread trace; with -c none, only that (AMD)",
      .parse = parse_trace,
   },
   {
      .name = "trace-engines",
      .variable = "GPUPROF_TRACE_ENGINES",
      .argument = "LIST",
      .help = "trace only these shader engines, such as 0,2-3",
      .parse = parse_trace_engines,
   },
   {
      .name = "no-instructions",
      .variable = "GPUPROF_NO_INSTRUCTIONS",
      .help = "trace waves and markers, but not instructions",
      .parse = parse_no_instructions,
   },
   {
      .name = "pc-sampling",
      .variable = "GPUPROF_PC_SAMPLING",
      .argument = "METHOD",
      .help = "sample a ROCm program's instructions: host-trap or stochastic",
      .parse = gp_parse_pc_method,
   },
   {
      .name = "interval",
      .variable = "GPUPROF_INTERVAL",
      .argument = "N",
      .help = "time between samples, in clocks or with us or ms",
      .parse = parse_interval,
   },
   {
      .name = "frames",
      .variable = "GPUPROF_FRAMES",
      .argument = "A[-B]",
      .help = "capture these frames, counted from 0",
      .parse = parse_frames,
   },
   {
      .name = "submits",
      .variable = "GPUPROF_SUBMITS",
      .argument = "A[-B]",
      .help = "capture these submits, counted from 0",
      .parse = parse_submits,
   },
   {
      .name = "label",
      .variable = "GPUPROF_LABEL",
      .argument = "NAME",
      .help = "capture the submits inside each label NAME, or after AmdFrameBegin",
      .parse = parse_label,
   },
   {
      .name = "trigger",
      .variable = "GPUPROF_TRIGGER",
      .argument = "FILE",
      .help = "capture the next frame or submit each time FILE is created",
      .is_path = true,
      .parse = parse_trigger,
   },
   {
      .name = "control",
      .variable = "GPUPROF_CONTROL",
      .help = "capture only what the program asks for through gpuprof/control.h",
      .parse = parse_control,
   },
   {
      .name = "slow-frame",
      .variable = "GPUPROF_SLOW_FRAME",
      .argument = "MS",
      .help = "save only frames that take over MS milliseconds, with their neighbours",
      .parse = parse_slow_frame,
   },
   {
      .name = "buffer-size",
      .variable = "GPUPROF_BUFFER_SIZE",
      .argument = "SIZE",
      .help = "room for one GPU job's samples, and each engine's trace (default: 32M)",
      .parse = parse_buffer_size,
   },
   {
      .name = "max-size",
      .variable = "GPUPROF_MAX_SIZE",
      .argument = "SIZE",
      .help = "stop when the capture reaches SIZE (default: 1G)",
      .parse = parse_max_size,
   },
   {
      .name = "output",
      .short_name = 'o',
      .variable = "GPUPROF_OUTPUT",
      .argument = "FILE",
      .help = ".gpuprof, .rgp, .record, .mdapi or .csv (default: PROGRAM-PID.gpuprof)",
      .is_path = true,
      .parse = gp_parse_output,
   },
   {
      .name = "force",
      .variable = "GPUPROF_FORCE",
      .help = "replace the output if it exists",
      .parse = parse_force,
   },
   {
      .name = "pc-sampling-method",
      .variable = "GPUPROF_PC_SAMPLING_METHOD",
      .argument = "METHOD",
      .help = "rocprofv3's name for --pc-sampling",
      .parse = gp_parse_pc_method,
   },
   {
      .name = "pc-sampling-unit",
      .variable = "GPUPROF_PC_SAMPLING_UNIT",
      .argument = "UNIT",
      .help = "time for host-trap, cycles for stochastic",
      .parse = gp_parse_pc_unit,
   },
   {
      .name = "pc-sampling-interval",
      .variable = "GPUPROF_PC_SAMPLING_INTERVAL",
      .argument = "N",
      .help = "--interval in microseconds or cycles",
      .parse = gp_parse_pc_interval,
   },
   {
      .name = "pc-sampling-beta-enabled",
      .variable = "GPUPROF_PC_SAMPLING_BETA_ENABLED",
      .argument = "[BOOL]",
      .help = "ignored, as it is needed only by rocprofv3",
      .parse = parse_ignored_switch,
   },
};

static int
parse_mesa_frame(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   uint64_t frame;
   const int result = gp_parse_count(text, &frame);
   if (result)
      return gp_refuse_value(error, result, text, "a frame number");
   options->frames = (struct gp_range){.is_set = true, .first = frame, .last = frame};
   return 0;
}

static int
parse_mesa_per_submit(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   options->submits.last = GP_RANGE_OPEN_END;
   return store_switch(text, &options->submits.is_set, error);
}

static int
read_variable(const struct gp_option *option, struct gp_options *options,
              struct gp_option_error *error)
{
   const char *text = secure_getenv(option->variable);
   struct gp_option_error cause;

   if (text && *text && option->parse(text, options, &cause))
      return gp_refuse(error, "%s: %s", option->variable, cause.text);
   return 0;
}

/* As in Mesa, a frame and a trigger file work together, and capturing per submit overrides both. */
static int
read_mesa_triggers(struct gp_options *options, struct gp_option_error *error)
{
   static const struct gp_option per_submit = {
      .variable = "MESA_VK_TRACE_PER_SUBMIT",
      .parse = parse_mesa_per_submit,
   };
   static const struct gp_option frame = {
      .variable = "MESA_VK_TRACE_FRAME",
      .parse = parse_mesa_frame,
   };
   static const struct gp_option trigger = {
      .variable = "MESA_VK_TRACE_TRIGGER",
      .parse = parse_trigger,
   };

   int result = read_variable(&per_submit, options, error);
   if (result || options->submits.is_set)
      return result;
   result = read_variable(&frame, options, error);
   return result ? result : read_variable(&trigger, options, error);
}

static int
check_trace(const struct gp_options *options, struct gp_option_error *error)
{
   if (!options->trace && (options->trace_engines || options->no_instructions)) {
      return gp_refuse(error, "--%s needs --trace (GPUPROF_TRACE=1)",
                       options->trace_engines ? "trace-engines" : "no-instructions");
   }
   if (options->trace && options->per)
      return gp_refuse(error, "choose one of --trace and --per (GPUPROF_TRACE, GPUPROF_PER)");
   return 0;
}

static int
count_triggers(const struct gp_options *options)
{
   return options->frames.is_set + options->submits.is_set + !!options->label +
          !!options->trigger_file + options->control + !!options->slow_frame_ns;
}

const struct gp_option *
gp_option_get(size_t index)
{
   return index < ARRAY_SIZE(table) ? &table[index] : NULL;
}

void
gp_options_init(struct gp_options *options)
{
   *options = (struct gp_options){.max_size_B = DEFAULT_MAX_SIZE_B};
}

int
gp_options_read_environment(struct gp_options *options, struct gp_option_error *error)
{
   gp_options_init(options);
   for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
      const int result = read_variable(&table[i], options, error);
      if (result)
         return result;
   }

   /* Mesa's triggers may be combined, so they are read after the check. */
   int result = gp_options_check(options, error);
   if (!result)
      result = gp_check_pc_options(options, error);
   if (!result)
      result = gp_check_export(options, error);
   if (!result)
      result = check_trace(options, error);
   if (result || options->pc_method || !gp_options_is_whole_run(options))
      return result;
   return read_mesa_triggers(options, error);
}

int
gp_options_check(const struct gp_options *options, struct gp_option_error *error)
{
   if (count_triggers(options) > 1) {
      return gp_refuse(error,
                       "choose one of --frames, --submits, --label, --trigger, --control and "
                       "--slow-frame (GPUPROF_FRAMES, GPUPROF_SUBMITS, GPUPROF_LABEL, "
                       "GPUPROF_TRIGGER, GPUPROF_CONTROL, GPUPROF_SLOW_FRAME)");
   }
   if (options->per && (options->interval_clocks || options->interval_ns))
      return gp_refuse(error, "--per takes no samples, so it has no use for --interval");
   if (options->trigger_file && options->output && !strcmp(options->trigger_file, options->output))
      return gp_refuse(error, "the trigger file gets deleted, so it cannot also be the output");
   return 0;
}

bool
gp_options_is_whole_run(const struct gp_options *options)
{
   return !count_triggers(options);
}

bool
gp_options_measures_all(const struct gp_options *options)
{
   return gp_options_is_whole_run(options) || options->slow_frame_ns;
}

int
gp_options_check_passes(const struct gp_options *options, uint32_t num_passes,
                        struct gp_option_error *error)
{
   if (!options->slow_frame_ns || num_passes <= 1)
      return 0;
   return gp_refuse(error,
                    "the counters need %" PRIu32 " passes, and a slow frame runs only once; with "
                    "--slow-frame choose counters that fit in one",
                    num_passes);
}

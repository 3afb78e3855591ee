/* SPDX-License-Identifier: MIT */

#include "options/pc_options.h"

#include <errno.h>
#include <string.h>

#include "options/refusal.h"
#include "options/value.h"
#include "util/ascii.h"

#define NS_PER_US 1000

/* The widest that any GPU takes. The sampler checks against the kernel's own. */
#define TIME_RANGE   "whole microseconds from 1 to 4294967295"
#define CYCLES_RANGE "a power of two from 256 to 2147483648"

int
gp_parse_pc_method(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   enum gp_pc_method method = GP_PC_STOCHASTIC;

   if (gp_ascii_equals(text, "host-trap") || gp_ascii_equals(text, "host_trap"))
      method = GP_PC_HOST_TRAP;
   else if (!gp_ascii_equals(text, "stochastic"))
      return gp_refuse_value(error, -EINVAL, text, "host-trap or stochastic");

   if (options->pc_method && options->pc_method != method)
      return gp_refuse(error, "--pc-sampling names the other method; give only one of the two");
   options->pc_method = method;
   return 0;
}

int
gp_parse_pc_unit(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   if (gp_ascii_equals(text, "time"))
      options->pc_unit = GP_PC_UNIT_TIME;
   else if (gp_ascii_equals(text, "cycles"))
      options->pc_unit = GP_PC_UNIT_CYCLES;
   else
      return gp_refuse_value(error, -EINVAL, text, "time or cycles, the units that GPUs offer");
   return 0;
}

int
gp_parse_pc_interval(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   uint64_t interval;

   if (gp_parse_count(text, &interval) || !interval) {
      return gp_refuse_value(error, -EINVAL, text,
                             "an interval: host-trap takes " TIME_RANGE
                             ", and stochastic " CYCLES_RANGE);
   }
   options->pc_interval = interval;
   return 0;
}

uint64_t
gp_options_get_pc_interval(const struct gp_options *options)
{
   if (options->pc_interval)
      return options->pc_interval;
   return options->interval_clocks ? options->interval_clocks : options->interval_ns / NS_PER_US;
}

static int
check_interval(const struct gp_options *options, struct gp_option_error *error)
{
   if (options->pc_interval && (options->interval_clocks || options->interval_ns))
      return gp_refuse(error, "choose one of --interval and --pc-sampling-interval");

   if (options->pc_method == GP_PC_STOCHASTIC) {
      if (options->interval_ns || options->pc_unit == GP_PC_UNIT_TIME)
         return gp_refuse(error, "stochastic sampling counts cycles, not time: give " CYCLES_RANGE
                                 ", such as --interval 1048576");
   } else if (options->interval_clocks || options->pc_unit == GP_PC_UNIT_CYCLES) {
      return gp_refuse(error, "host-trap sampling counts time, not cycles: give " TIME_RANGE
                              ", such as --interval 100us");
   } else if (options->interval_ns % NS_PER_US) {
      return gp_refuse(error, "host-trap sampling takes " TIME_RANGE ", such as --interval 100us");
   }
   return 0;
}

static const char *
find_useless_option(const struct gp_options *options)
{
   const struct {
      bool is_given;
      const char *name;
   } others[] = {
      {options->counters, "--counters (GPUPROF_COUNTERS)"},
      {options->counter_file, "--counter-file (GPUPROF_COUNTER_FILE)"},
      {options->per, "--per (GPUPROF_PER)"},
      {options->trace, "--trace (GPUPROF_TRACE)"},
      {options->frames.is_set, "--frames (GPUPROF_FRAMES)"},
      {options->submits.is_set, "--submits (GPUPROF_SUBMITS)"},
      {options->label, "--label (GPUPROF_LABEL)"},
      {options->trigger_file, "--trigger (GPUPROF_TRIGGER)"},
      {options->control, "--control (GPUPROF_CONTROL)"},
      {options->slow_frame_ns, "--slow-frame (GPUPROF_SLOW_FRAME)"},
   };

   for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
      if (others[i].is_given)
         return others[i].name;
   }
   return NULL;
}

int
gp_check_pc_options(const struct gp_options *options, struct gp_option_error *error)
{
   if (!options->pc_method) {
      if (options->pc_unit || options->pc_interval) {
         return gp_refuse(error, "--pc-sampling-%s needs --pc-sampling host-trap or stochastic",
                          options->pc_unit ? "unit" : "interval");
      }
      if (gp_output_is_csv(options->output))
         return gp_refuse(error, "only PC samples are recorded to .csv; record to a .gpuprof file, "
                                 "then use 'gpuprof export'");
      return 0;
   }

   const char *useless = find_useless_option(options);
   if (useless) {
      return gp_refuse(error, "--pc-sampling takes only PC samples, of the whole run; leave out %s",
                       useless);
   }
   if (gp_output_is_export(options->output))
      return gp_refuse(error, "PC samples go to a .gpuprof or a .csv file, and no other");
   return check_interval(options, error);
}

/* SPDX-License-Identifier: MIT */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/counters/selection.h"
#include "common/counters/sets.h"
#include "common/log.h"
#include "intel/files/intel_layout.h"
#include "intel/metrics/intel_metrics.h"
#include "util/clock.h"
#include "util/comma_list.h"

/* Source: OA_EXPONENT_MAX and i915_oa_max_sample_rate, in Linux's drivers/gpu/drm/i915/i915_perf.c.
 * A shorter period takes a privilege or a sysctl.
 */
#define MAX_EXPONENT           31
#define UNPRIVILEGED_PERIOD_NS 10000

/* Upper bounds: some 150 reports in a frame at 60 Hz, and about a gigabyte in an hour. */
#define DEFAULT_PERIOD_NS  125000
#define LONG_RUN_PERIOD_NS 1000000

static double
get_period_ns(const struct intel_chip *chip, int exponent)
{
   const int shift = intel_platform_get_time_shift(chip->platform);

   return ldexp(NS_PER_S, exponent + 1 - shift) / chip->desc.timestamp_hz;
}

/* That of the longest period that is no longer than this; -1 if there is none. */
static int
find_exponent(const struct intel_chip *chip, double period_ns)
{
   int exponent = MAX_EXPONENT;

   while (exponent >= 0 && floor(get_period_ns(chip, exponent)) > period_ns)
      exponent--;
   return exponent;
}

/* The time in which a 32-bit counter can come full circle, after which a difference no longer tells
 * one wrap from two. On Haswell each EU adds to one in every clock. Later those counters have 40
 * bits, and the narrow ones take an event from each subslice.
 */
static double
get_wrap_ns(const struct intel_plan *hw)
{
   const struct intel_chip *chip = hw->chip;
   uint32_t per_clock = chip->num_subslices;

   if (hw->format == &intel_oa_formats[INTEL_OA_A45_B8_C8])
      per_clock = chip->num_eus;
   else if (hw->format == &intel_oa_formats[INTEL_OA_PEC64U64])
      per_clock = 1;
   return (double)UINT32_MAX * NS_PER_S / (per_clock * intel_chip_get_max_clock_hz(chip));
}

static int
choose_exponent(struct intel_plan *hw, const struct gpuprof_plan_desc *desc)
{
   const struct intel_chip *chip = hw->chip;
   const double wrap_ns = get_wrap_ns(hw);
   const double asked_ns = desc->interval_ns ? desc->interval_ns
                                             : (double)desc->interval_clocks * NS_PER_S /
                                                  intel_chip_get_max_clock_hz(chip);

   if (!asked_ns) {
      /* A query needs reports only to see the wraps. */
      const double default_ns = desc->for_queries ? wrap_ns
                                : desc->long_run  ? LONG_RUN_PERIOD_NS
                                                  : DEFAULT_PERIOD_NS;
      const int exponent = find_exponent(chip, MIN2(default_ns, wrap_ns));
      hw->exponent = MAX2(exponent, 0);
      return 0;
   }

   if (asked_ns > wrap_ns) {
      return gp_fail(
         &chip->base.log, -ERANGE,
         "the interval is too long: on this %s a 32-bit counter could wrap twice between "
         "two reports; the most is %.0f ms",
         chip->base.info.name, floor(wrap_ns / 1e6));
   }

   const int exponent = find_exponent(chip, asked_ns);
   if (exponent < 0) {
      return gp_fail(&chip->base.log, -ERANGE,
                     "the interval is too short: %s takes a report every %.0f ns at most",
                     chip->base.info.name, ceil(get_period_ns(chip, 0)));
   }

   /* Rounding alone must not call for a privilege. */
   hw->exponent = exponent + (asked_ns >= UNPRIVILEGED_PERIOD_NS && exponent < MAX_EXPONENT &&
                              get_period_ns(chip, exponent) < UNPRIVILEGED_PERIOD_NS);
   return 0;
}

static int
check_raw_counters(const struct intel_plan *hw, const struct intel_set *set,
                   const struct gp_event *events, uint32_t num_events)
{
   const struct gpuprof_log *log = &hw->chip->base.log;
   const bool is_basic = strcmp(hw->set_name, INTEL_BASIC_SET) == 0;
   const bool c2_is_clock = is_basic && set->format == INTEL_OA_A45_B8_C8;
   bool reads_b_or_c = false;

   for (uint32_t i = 0; i < num_events; i++) {
      const char *name = events[i].block;

      if (!intel_has_raw_counter(set->format, true, name)) {
         return gp_fail(log, -ERANGE, "the reports of %s on %s, in the format %s, have no %s",
                        hw->set_name, hw->chip->base.info.name, hw->format->name, name);
      }
      if (!intel_has_raw_counter(set->format, hw->for_queries, name)) {
         return gp_fail(log, -ERANGE,
                        "%s cannot be sampled over time; only queries, as with --per, have it",
                        name);
      }
      if (!intel_has_raw_counter(set->format, false, name) &&
          !intel_platform_has_perfcnt(hw->chip->platform)) {
         return gp_fail(log, -ERANGE, "%s has no %s; Gen11 is the last generation with it",
                        hw->chip->base.info.name, name);
      }
      if (!c2_is_clock || strcmp(name, "C2") != 0)
         reads_b_or_c |= name[0] == 'B' || name[0] == 'C';
   }

   const bool only_flex =
      !hw->config[INTEL_REGISTERS_MUX].count && !hw->config[INTEL_REGISTERS_BOOLEAN].count;
   if (reads_b_or_c && (set->lacks_mux || only_flex || c2_is_clock)) {
      gp_warn(log, "%s has no mux configuration for this %s, so its B and C counters mean nothing",
              hw->set_name, hw->chip->base.info.name);
   }
   return 0;
}

bool
intel_can_query_set(const struct gpuprof_chip *chip, const struct gp_metric_set *set,
                    const struct gp_event *event)
{
   const struct intel_platform *platform = intel_chip(chip)->platform;
   const struct intel_set *hw = set->variants[true].hw;

   return hw->format == platform->format &&
          (!event ||
           intel_has_raw_counter(hw->format, intel_platform_has_perfcnt(platform), event->block));
}

/* Haswell's reports have no clock. Each set makes one of a B or C counter, not always the same. */
static void
point_at_clock(struct gpuprof_plan *plan)
{
   const struct gp_layout *layout = &plan->layout;

   gp_array_foreach(&plan->set->file.definitions, const struct gp_definition, definition) {
      if (!gp_comma_list_has("GpuCoreClocks, GpuClocks", definition->info.name))
         continue;

      for (uint32_t i = 0; i < layout->num_signals; i++) {
         if (strcmp(layout->signals[i].event.block, definition->info.formula) == 0)
            layout->signals[INTEL_SIGNAL_GPU_CLOCK].low = layout->signals[i].low;
      }
   }
}

int
intel_plan_init(struct gpuprof_plan *plan, const struct gpuprof_plan_desc *desc,
                const struct gp_event *events, uint32_t num_events)
{
   const struct intel_set *set = plan->set->variants[desc->for_queries].hw;
   struct intel_plan *hw = plan->hw = calloc(1, sizeof(*hw));
   if (!hw)
      return gp_fail_no_memory(&plan->chip->log);

   hw->chip = intel_chip(plan->chip);
   hw->set_name = plan->set->info.name;
   hw->format = &intel_oa_formats[set->format];
   hw->for_queries = desc->for_queries;
   memcpy(hw->guid, set->guid, sizeof(hw->guid));

   const struct intel_register *registers = (const struct intel_register *)(set + 1);
   for (unsigned kind = 0; kind < INTEL_NUM_REGISTER_KINDS; kind++) {
      hw->config[kind].registers = registers;
      hw->config[kind].count = set->num_registers[kind];
      registers += set->num_registers[kind];
   }

   if (hw->for_queries && intel_oa_is_media(hw->format)) {
      return gp_fail(&plan->chip->log, -ENOTSUP,
                     "%s belongs to the media engines, which take no queries; sample it over time, "
                     "without --per",
                     hw->set_name);
   }

   int result = check_raw_counters(hw, set, events, num_events);
   if (!result)
      result = choose_exponent(hw, desc);
   if (result)
      return result;

   const double period_ns = get_period_ns(hw->chip, hw->exponent);
   const double period_clocks = period_ns * intel_chip_get_max_clock_hz(hw->chip) / NS_PER_S;
   const uint32_t perfcnt_B = desc->for_queries ? INTEL_NUM_PERFCNT * sizeof(uint64_t) : 0;
   plan->layout = (struct gp_layout){
      .sample_size_B = hw->format->size_B + perfcnt_B,
      .timestamp_offset_B = hw->format->time.offset_B,
      .interval_clocks = fmin(ceil(period_clocks), UINT32_MAX),
      .num_signals = intel_get_plan_signals(hw->chip, set->format, desc->for_queries, hw->signals),
      .signals = hw->signals,
      .set = intel_describe_set(hw),
   };
   if (set->format == INTEL_OA_A45_B8_C8)
      point_at_clock(plan);
   plan->info.interval_ns = round(period_ns);
   plan->info.needs_monitor = !desc->for_queries;
   return 0;
}

void
intel_plan_finish(struct gpuprof_plan *plan)
{
   free(plan->hw);
}

void
intel_plan_print(const struct gpuprof_plan *plan, FILE *file)
{
   static const char *const kind_names[INTEL_NUM_REGISTER_KINDS] = {"Mux", "Boolean", "Flex"};
   const struct intel_plan *hw = plan->hw;
   const struct gpuprof_chip_info *chip = &plan->chip->info;

   fprintf(file, "Chip    %s (%s), %s\n", chip->name, chip->target, chip->topology);
   fprintf(file, "Set     %s, %s\n", hw->set_name, hw->guid);
   fprintf(file, "Format  %s, %u bytes\n", hw->format->name, hw->format->size_B);
   fprintf(file, "Period  %" PRIu64 " ns, exponent %u\n", plan->info.interval_ns, hw->exponent);

   const struct gpuprof_counter_info *counter;
   fprintf(file, "\nCounters\n");
   for (uint32_t i = 0; (counter = gp_selection_get_counter(plan->selection, i)); i++)
      fprintf(file, "  %s = %s\n", counter->name, counter->formula);

   for (unsigned kind = 0; kind < INTEL_NUM_REGISTER_KINDS; kind++) {
      const struct intel_register *registers = hw->config[kind].registers;

      fprintf(file, "\n%s registers: %u\n", kind_names[kind], hw->config[kind].count);
      for (uint32_t i = 0; i < hw->config[kind].count; i++)
         fprintf(file, "  0x%05x = 0x%08x\n", registers[i].address, registers[i].value);
   }
}

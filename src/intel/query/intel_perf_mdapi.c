/* SPDX-License-Identifier: MIT */

#include "intel/query/intel_perf_mdapi.h"

#include <inttypes.h>
#include <string.h>

#include "common/log.h"
#include "intel/query/intel_query.h"
#include "intel/query/intel_result.h"
#include "registers/intel_mi.h"
#include "util/clock.h"

/* The timestampValidBits of Mesa's Vulkan drivers. */
#define DRIVER_TIMESTAMP_BITS 36

/* The only bit of a result's driver_faults. */
#define READS_REPORTS_AS_HASWELLS 1u

/* Where a struct has each of its parts; 0 for one that it lacks. The time is always first. */
struct mdapi_layout {
   uint32_t size_B;
   uint32_t clocks_B;
   uint32_t counters_B;
   uint32_t num_counters;
   uint32_t details_B;
   uint32_t perfcnt_B;
   uint32_t status_B;
   uint32_t trailer_B;
};

#define AT(name, member) offsetof(struct intel_mdapi_##name, member)
#define COUNTERS(name, first, next) \
   .counters_B = AT(name, first),   \
   .num_counters = (AT(name, next) - AT(name, first)) / sizeof(uint64_t)
#define COMMON_PARTS(name) \
   .clocks_B = AT(name, clocks), .details_B = AT(name, details), .status_B = AT(name, status)

static const struct mdapi_layout gen7_layout = {
   .size_B = sizeof(struct intel_mdapi_gen7),
   COUNTERS(gen7, a, perfcnt),
   .perfcnt_B = AT(gen7, perfcnt),
   .status_B = AT(gen7, status),
};

static const struct mdapi_layout gen8_layout = {
   .size_B = sizeof(struct intel_mdapi_gen8),
   COMMON_PARTS(gen8),
   COUNTERS(gen8, a, details),
   .perfcnt_B = AT(gen8, perfcnt),
};

static const struct mdapi_layout gen9_layout = {
   .size_B = sizeof(struct intel_mdapi_gen9),
   COMMON_PARTS(gen8),
   COUNTERS(gen8, a, details),
   .perfcnt_B = AT(gen8, perfcnt),
   .trailer_B = AT(gen9, trailer),
};

static const struct mdapi_layout xehp_layout = {
   .size_B = sizeof(struct intel_mdapi_xehp),
   COMMON_PARTS(xehp),
   COUNTERS(xehp, a, details),
   .trailer_B = AT(xehp, trailer),
};

static const struct mdapi_layout xe2_layout = {
   .size_B = sizeof(struct intel_mdapi_xe2),
   COMMON_PARTS(xe2),
   COUNTERS(xe2, pec, visa),
   .trailer_B = AT(xe2, trailer),
};

static const struct {
   uint16_t first_verx10;
   const struct mdapi_layout *intel;
   const struct mdapi_layout *mesa;
} generations[] = {
   {200, &xe2_layout, &xe2_layout},  {125, &xehp_layout, &gen9_layout},
   {90, &gen9_layout, &gen9_layout}, {80, &gen8_layout, &gen8_layout},
   {0, &gen7_layout, &gen7_layout},
};

/* Any generation's struct, taken apart. */
struct mdapi_parts {
   uint64_t time_ns;
   uint64_t clocks;
   uint64_t counters[INTEL_OA_MAX_SIGNALS - INTEL_SIGNAL_COUNTERS];
   struct intel_mdapi_details details;
   uint64_t perfcnt[INTEL_NUM_PERFCNT];
   struct intel_mdapi_status status;
   struct intel_mdapi_trailer trailer;
};

struct mdapi_span {
   size_t offset_B;
   void *part;
   size_t size_B;
};

#define MAX_SPANS 7

/* Returns how many there are. */
static uint32_t
get_spans(const struct mdapi_layout *layout, struct mdapi_parts *parts,
          struct mdapi_span spans[MAX_SPANS])
{
   const struct mdapi_span optional[MAX_SPANS - 1] = {
      {layout->clocks_B, &parts->clocks, sizeof(parts->clocks)},
      {layout->counters_B, parts->counters, layout->num_counters * sizeof(uint64_t)},
      {layout->details_B, &parts->details, sizeof(parts->details)},
      {layout->perfcnt_B, parts->perfcnt, sizeof(parts->perfcnt)},
      {layout->status_B, &parts->status, sizeof(parts->status)},
      {layout->trailer_B, &parts->trailer, sizeof(parts->trailer)},
   };
   uint32_t count = 0;

   spans[count++] = (struct mdapi_span){0, &parts->time_ns, sizeof(parts->time_ns)};
   for (uint32_t i = 0; i < ARRAY_SIZE(optional); i++) {
      if (optional[i].offset_B)
         spans[count++] = optional[i];
   }
   return count;
}

static const struct mdapi_layout *
get_layout(const struct intel_chip *chip, bool mesa)
{
   uint32_t i = 0;

   while (chip->platform->verx10 < generations[i].first_verx10)
      i++;
   return mesa ? generations[i].mesa : generations[i].intel;
}

uint32_t
gpuprof_mdapi_get_size_B(const struct gpuprof_chip *chip)
{
   return chip->vendor == &intel_vendor ? get_layout(intel_chip(chip), false)->size_B : 0;
}

uint32_t
gpuprof_mdapi_get_mesa_size_B(const struct gpuprof_chip *chip)
{
   return chip->vendor == &intel_vendor ? get_layout(intel_chip(chip), true)->size_B : 0;
}

/* Rounding up undoes the rounding down of gp_ticks_to_ns(). */
static uint64_t
ns_to_ticks(const struct intel_chip *chip, uint64_t ns)
{
   const uint64_t hz = chip->desc.timestamp_hz;

   return ns / NS_PER_S * hz + DIV_ROUND_UP(ns % NS_PER_S * hz, NS_PER_S);
}

static struct mdapi_parts
get_parts(const struct intel_chip *chip, const struct gp_totals *totals)
{
   const uint32_t num_signals = intel_result_get_num_oa_signals(chip->platform);
   const uint32_t num_counters = num_signals - INTEL_SIGNAL_COUNTERS;
   const struct intel_query_info info = intel_result_get_info(totals);

   struct mdapi_parts parts = {
      .time_ns = gp_ticks_to_ns(totals->values[INTEL_SIGNAL_GPU_TIME], chip->desc.timestamp_hz),
      .clocks = totals->values[INTEL_SIGNAL_GPU_CLOCK],
      .details.begin_ns = gp_ticks_to_ns(totals->begin_ticks, chip->desc.timestamp_hz),
      .details.events = info.events,
      .details.overrun = info.overrun,
      .details.user_marker = info.user_marker,
      .details.driver_marker = info.driver_marker,
      .details.slice_hz = info.slice_hz,
      .details.unslice_hz = info.unslice_hz,
      .perfcnt = {totals->values[num_signals], totals->values[num_signals + 1]},
      .status.split = info.split,
      .status.frequency_changed = info.frequency_changed,
      .status.core_hz = info.core_hz,
      .status.context = info.context,
      .status.num_intervals = MIN2(info.num_intervals, UINT32_MAX),
      .trailer.errors = info.errors,
   };
   for (uint32_t i = 0; i < num_counters; i++)
      parts.counters[i] = totals->values[INTEL_SIGNAL_COUNTERS + i];
   return parts;
}

int
intel_perf_query_result_write_mdapi(void *data, size_t size_B, const struct intel_chip *chip,
                                    const struct gp_totals *totals)
{
   const struct mdapi_layout *layout = get_layout(chip, false);
   if (size_B < layout->size_B) {
      return gp_fail(&chip->base.log, -ENOSPC,
                     "the MDAPI struct of %s needs %" PRIu32 " bytes, but the buffer has %zu",
                     chip->base.info.name, layout->size_B, size_B);
   }

   struct mdapi_parts parts = get_parts(chip, totals);
   struct mdapi_span spans[MAX_SPANS];
   const uint32_t num_spans = get_spans(layout, &parts, spans);

   memset(data, 0, layout->size_B);
   for (uint32_t i = 0; i < num_spans; i++)
      memcpy((char *)data + spans[i].offset_B, spans[i].part, spans[i].size_B);
   return 0;
}

int
intel_check_mdapi(const struct gpuprof_chip *chip)
{
   return chip->vendor == &intel_vendor
             ? 0
             : gp_fail(&chip->log, -ENOTSUP, "%s has no MDAPI structs", chip->info.name);
}

int
gpuprof_result_write_mdapi(const struct gpuprof_result *result, void *data, size_t size_B)
{
   if (intel_check_mdapi(result->plan->chip))
      return -ENOTSUP;
   return intel_perf_query_result_write_mdapi(data, size_B, intel_chip(result->plan->chip),
                                              &result->totals);
}

/* Mesa subtracts registers in 64 bits, so a wrap makes a negative number. Any other value stays: a
 * sum may well be wider than its counter.
 */
static uint64_t
repair_delta(uint64_t delta, uint64_t max)
{
   return delta > INT64_MAX ? delta & max : delta;
}

static void
read_values(const struct intel_plan *plan, const struct mdapi_parts *parts, uint64_t *values)
{
   const uint32_t num_signals = intel_result_get_num_oa_signals(plan->chip->platform);

   values[INTEL_SIGNAL_GPU_CLOCK] = parts->clocks;
   for (uint32_t i = INTEL_SIGNAL_COUNTERS; i < num_signals; i++) {
      const struct gp_signal *signal = &plan->signals[i];

      values[i] =
         repair_delta(parts->counters[i - INTEL_SIGNAL_COUNTERS], gp_signal_get_max(signal));
      /* Haswell's clock is one of its counters. */
      if (signal->low.offset_B == plan->format->clock.offset_B)
         values[INTEL_SIGNAL_GPU_CLOCK] = values[i];
   }
   for (uint32_t i = 0; i < INTEL_NUM_PERFCNT; i++) {
      values[num_signals + i] =
         repair_delta(parts->perfcnt[i], (UINT64_C(1) << INTEL_PERFCNT_BITS) - 1);
   }
}

static struct intel_query_info
read_info(const struct mdapi_parts *parts)
{
   return (struct intel_query_info){
      .user_marker = parts->details.user_marker,
      .driver_marker = parts->details.driver_marker,
      .core_hz = parts->status.core_hz,
      .slice_hz = parts->details.slice_hz,
      .unslice_hz = parts->details.unslice_hz,
      .context = parts->status.context,
      .num_intervals = parts->status.num_intervals,
      .events = parts->details.events,
      .errors = parts->trailer.errors,
      .split = parts->status.split != 0,
      .frequency_changed = parts->status.frequency_changed != 0,
      .overrun = parts->details.overrun != 0,
   };
}

/* The timestamps may be a report's, a driver's or extended ones: take the narrowest that fits. */
static uint64_t
get_elapsed_ticks(const struct intel_plan *plan, uint64_t begin, uint64_t end)
{
   const uint64_t report_max = gp_signal_get_max(&plan->signals[INTEL_SIGNAL_GPU_TIME]);
   const uint64_t driver_max = (UINT64_C(1) << DRIVER_TIMESTAMP_BITS) - 1;

   if (end >= begin)
      return end - begin;
   return (end - begin) & (begin <= report_max ? MIN2(report_max, driver_max) : driver_max);
}

/* A clock beyond its counter's range shows that the struct's writer followed the wraps. */
static bool
may_have_wrapped(const struct intel_plan *plan, const uint64_t *values, uint64_t num_intervals)
{
   return values[INTEL_SIGNAL_GPU_TIME] / MAX2(num_intervals, 1) >
             intel_result_get_wrap_ticks(plan) &&
          values[INTEL_SIGNAL_GPU_CLOCK] <=
             gp_signal_get_max(&plan->signals[INTEL_SIGNAL_GPU_CLOCK]);
}

/* Mesa's struct has no room for DG2's C6 and C7. */
static bool
lacks_counters(const struct intel_plan *plan, const struct mdapi_layout *layout)
{
   return INTEL_SIGNAL_COUNTERS + layout->num_counters <
          intel_result_get_num_oa_signals(plan->chip->platform);
}

void
gpuprof_result_set_mesa_version(struct gpuprof_result *result, uint32_t major, uint32_t minor)
{
   const struct intel_plan *plan = intel_plan(result->plan);
   const uint16_t verx10 = plan ? plan->chip->platform->verx10 : 0;
   const bool is_after_24_1 = major > 24 || (major == 24 && minor > 1);

   result->driver_faults =
      is_after_24_1 && verx10 >= 80 && verx10 < 120 ? READS_REPORTS_AS_HASWELLS : 0;
}

/* Such a driver subtracts dword from dword: intel_perf_query_result_accumulate() in Mesa's
 * src/intel/perf/intel_perf.c. So A keeps 32 bits, its high bytes take B's place, B takes C's, and
 * C is lost. Returns whether an A counter may have needed more bits.
 */
static bool
move_b_back(const struct intel_plan *plan, uint64_t *values)
{
   uint64_t *b = values + intel_result_get_num_oa_signals(plan->chip->platform) - INTEL_NUM_B_AND_C;
   uint64_t *c = b + INTEL_NUM_B_AND_C / 2;
   bool has_carried = false;

   for (uint32_t i = 0; i < INTEL_NUM_B_AND_C / 2; i++) {
      has_carried |= b[i] != 0;
      b[i] = c[i];
      c[i] = 0;
   }
   return has_carried && values[INTEL_SIGNAL_GPU_CLOCK] > UINT32_MAX / plan->chip->num_eus;
}

static void
add_parts(struct gpuprof_result *result, const struct mdapi_layout *layout,
          const struct mdapi_parts *parts, uint64_t begin_ticks, uint64_t end_ticks)
{
   const struct intel_plan *plan = intel_plan(result->plan);
   const bool from_driver = begin_ticks || end_ticks;
   struct intel_query_info info = read_info(parts);
   struct gp_totals query = {.values = (uint64_t[GP_MAX_TOTALS]){0}};

   read_values(plan, parts, query.values);
   if (from_driver) {
      query.begin_ticks = begin_ticks;
      query.values[INTEL_SIGNAL_GPU_TIME] = get_elapsed_ticks(plan, begin_ticks, end_ticks);
      /* Mesa decodes these from the id that it gave the report. */
      info.slice_hz = info.unslice_hz = 0;
   } else {
      query.begin_ticks = ns_to_ticks(plan->chip, parts->details.begin_ns);
      query.values[INTEL_SIGNAL_GPU_TIME] = ns_to_ticks(plan->chip, parts->time_ns);
   }

   if (may_have_wrapped(plan, query.values, info.num_intervals)) {
      query.flags |= GPUPROF_FLAG_WRAPPED;
      /* A stored struct is to be written again as it was. */
      if (from_driver)
         info.errors |= INTEL_QUERY_INCONSISTENT;
   }

   const bool is_misread = result->driver_faults & READS_REPORTS_AS_HASWELLS;
   if (is_misread && move_b_back(plan, query.values))
      info.errors |= INTEL_QUERY_INCONSISTENT;
   /* Without a mux, the C counters that are lost count nothing anyway. */
   if ((is_misread || lacks_counters(plan, layout)) && plan->config[INTEL_REGISTERS_MUX].count)
      info.errors |= INTEL_QUERY_REPORT_LOST;
   intel_result_add(result, &query, info);
}

int
gpuprof_result_add_mdapi(struct gpuprof_result *result, const void *data, size_t size_B,
                         uint64_t begin_ticks, uint64_t end_ticks)
{
   if (intel_check_mdapi(result->plan->chip))
      return -ENOTSUP;

   const struct intel_chip *chip = intel_chip(result->plan->chip);
   const uint32_t usual_size_B = get_layout(chip, false)->size_B;
   const struct mdapi_layout *layout = get_layout(chip, size_B != usual_size_B);
   if (size_B != layout->size_B) {
      return gp_fail(&chip->base.log, -EINVAL,
                     "the MDAPI struct of %s has %" PRIu32 " bytes, not %zu", chip->base.info.name,
                     usual_size_B, size_B);
   }

   struct mdapi_parts parts = {0};
   struct mdapi_span spans[MAX_SPANS];
   const uint32_t num_spans = get_spans(layout, &parts, spans);

   for (uint32_t i = 0; i < num_spans; i++)
      memcpy(spans[i].part, (const char *)data + spans[i].offset_B, spans[i].size_B);
   add_parts(result, layout, &parts, begin_ticks, end_ticks);
   return 0;
}

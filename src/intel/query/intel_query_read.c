/* SPDX-License-Identifier: MIT */

/* A query's totals, from its memory and the periodic reports.
 *
 * The reports cut the query into intervals. Each belongs to the context that its first report
 * names, and is short enough for one wrap at most. From Gen12 on that gives only the time and the
 * values read from registers: the query's own reports count per context, from another origin, so
 * for those the periodic reports only tell how often they wrapped.
 */

#include <string.h>

#include "common/deltas.h"
#include "common/log.h"
#include "intel/query/intel_batch.h"
#include "intel/query/intel_query.h"
#include "intel/query/intel_result.h"
#include "registers/intel_mi.h"
#include "registers/intel_query_regs.h"

#define HZ_PER_MHZ UINT64_C(1000000)

static const struct gp_field report_header = {0, sizeof(uint32_t)};

enum place {
   BEFORE,
   INSIDE,
   AFTER,
};

struct reader {
   const struct intel_plan *plan;
   struct intel_query_sources sources;
   uint32_t num_signals;
   struct gp_deltas deltas;
   uint64_t wrap_ticks;
   const uint8_t *begin;
   const uint8_t *end;

   /* Where the current interval starts, and whether it is the query's context that runs. */
   const uint8_t *start;
   bool running;
   /* The latest periodic report that is not after the query. */
   const uint8_t *previous;
   /* Reports are missing since that one, and sampling had to start again. */
   bool gap;
   bool restarted;
   /* What the periodic reports counted in the context's intervals that touch the query. */
   uint64_t sampled[INTEL_OA_MAX_SIGNALS];

   struct gp_totals totals;
   struct intel_query_info info;
};

static uint64_t
get_ticks_between(const struct reader *reader, const uint8_t *earlier, const uint8_t *later)
{
   return gp_signal_read_delta(&reader->plan->signals[INTEL_SIGNAL_GPU_TIME], earlier, later);
}

/* A report in the same tick as either end could be on the wrong side of it, and its differences
 * would be negative. So it counts as outside.
 */
static enum place
locate(const struct reader *reader, const uint8_t *report)
{
   const uint64_t since_begin = get_ticks_between(reader, reader->begin, report);

   if (since_begin && since_begin < get_ticks_between(reader, reader->begin, reader->end))
      return INSIDE;
   return get_ticks_between(reader, report, reader->begin) <=
                get_ticks_between(reader, reader->end, report)
             ? BEFORE
             : AFTER;
}

/* Haswell's reports name no context: its counters stop while another one runs. */
static bool
names_own_context(const struct reader *reader, const uint8_t *report)
{
   const uint32_t valid = intel_platform_get_context_valid_bit(reader->plan->chip->platform);

   return (gp_field_read(report_header, report) & valid) == valid &&
          gp_field_read(reader->plan->format->context, report) == reader->info.context;
}

static void
accumulate(const struct reader *reader, uint64_t *sums, const uint8_t *earlier,
           const uint8_t *later)
{
   reader->deltas.add(&reader->deltas, earlier, later, sums);
}

static void
end_interval(struct reader *reader, const uint8_t *report)
{
   if (reader->running) {
      accumulate(reader, reader->totals.values, reader->start, report);
      reader->info.num_intervals++;
      if (get_ticks_between(reader, reader->start, report) > reader->wrap_ticks)
         reader->info.errors |= INTEL_QUERY_INCONSISTENT;
   } else {
      reader->info.split = true;
   }
   reader->start = report;
}

/* The query's own reports have its id in place of these. */
static void
read_clock_ratios(struct reader *reader, const uint8_t *report)
{
   const uint16_t verx10 = reader->plan->chip->platform->verx10;
   const uint32_t header = gp_field_read(report_header, report);
   const uint64_t unslice = REG_FIELD_GET(INTEL_REPORT_UNSLICE_RATIO, header);
   const uint64_t slice_high = REG_FIELD_GET(INTEL_REPORT_SLICE_RATIO_HIGH, header);
   const uint64_t slice = slice_high << INTEL_REPORT_SLICE_RATIO_LOW_BITS |
                          REG_FIELD_GET(INTEL_REPORT_SLICE_RATIO_LOW, header);

   if (verx10 >= 90)
      reader->info.unslice_hz = unslice * INTEL_REPORT_RATIO_HZ;
   if (verx10 >= 90 && verx10 < 125)
      reader->info.slice_hz = slice * INTEL_REPORT_RATIO_HZ;
}

static void
flag_gap(struct reader *reader)
{
   if (reader->gap)
      reader->totals.flags |= GPUPROF_FLAG_LOST;
   reader->info.overrun |= reader->restarted;
}

/* Returns false once no later report can matter. */
static bool
follow_report(struct reader *reader, const uint8_t *report)
{
   const enum place place = locate(reader, report);
   const bool own = names_own_context(reader, report);

   if (place != BEFORE && reader->previous && reader->running)
      accumulate(reader, reader->sampled, reader->previous, report);

   if (place == AFTER) {
      /* The context came back in the query's last tick. */
      if (own && !reader->running && !get_ticks_between(reader, reader->end, report)) {
         end_interval(reader, reader->end);
         reader->running = true;
      }
      /* Reports from over half a wrap before the query look like later ones. */
      return !reader->previous;
   }

   if (place == INSIDE) {
      flag_gap(reader);
      end_interval(reader, report);
      reader->running = own;
   } else if (!get_ticks_between(reader, report, reader->begin) &&
              (gp_field_read(report_header, report) & INTEL_OA_REASON_CONTEXT_SWITCH)) {
      reader->running = own;
   }
   if (own)
      read_clock_ratios(reader, report);

   reader->previous = report;
   reader->gap = reader->restarted = false;
   return true;
}

static void
follow_batches(struct reader *reader, const struct gpuprof_reports *batch, uint32_t num_batches)
{
   const size_t stride_B = num_batches ? batch->struct_size : 0;

   for (uint32_t i = 0; i < num_batches; i++) {
      const uint8_t *report = batch->data;
      const bool lost = batch->flags & GPUPROF_FLAG_LOST;

      reader->restarted |= batch->starts_run && (lost || reader->previous);
      reader->gap |= lost || reader->restarted;
      for (uint32_t j = 0; j < batch->num_reports; j++, report += reader->plan->format->size_B) {
         if (!follow_report(reader, report))
            return;
      }
      batch = (const void *)((const char *)batch + stride_B);
   }
}

static void
end_last_interval(struct reader *reader)
{
   flag_gap(reader);

   /* The context ran the query's end, so the report of its return is missing. */
   if (!reader->running) {
      reader->info.errors |= INTEL_QUERY_CONTEXT_SWITCH_LOST;
      reader->info.split = reader->running = true;
   }
   end_interval(reader, reader->end);
}

/* Of the values that leave this remainder, the nearest to the estimate. */
static uint64_t
unwrap(uint64_t remainder, uint64_t max, double estimate)
{
   const double wraps = (estimate - (double)remainder) / ((double)max + 1) + 0.5;

   return wraps >= 1 && wraps < 0x1p24 ? remainder + (uint64_t)wraps * (max + 1) : remainder;
}

static void
read_per_context_signals(struct reader *reader)
{
   const uint64_t ticks = reader->totals.values[INTEL_SIGNAL_GPU_TIME];
   const uint64_t sampled_ticks = reader->sampled[INTEL_SIGNAL_GPU_TIME];
   const bool can_estimate = sampled_ticks && sampled_ticks >= ticks / 2;
   const double scale = can_estimate ? (double)ticks / (double)sampled_ticks : 0;

   if (!can_estimate && ticks > reader->wrap_ticks)
      reader->info.errors |= INTEL_QUERY_INCONSISTENT;

   const uint32_t end = reader->num_signals - reader->sources.num_oag_registers;
   for (uint32_t i = INTEL_SIGNAL_GPU_CLOCK; i < end; i++) {
      const struct gp_signal *signal = &reader->plan->signals[i];

      reader->totals.values[i] =
         unwrap(gp_signal_read_delta(signal, reader->begin, reader->end), gp_signal_get_max(signal),
                (double)reader->sampled[i] * scale);
   }
   reader->info.num_intervals = 1;
}

/* Put the registers where a periodic report has their counters. */
static void
complete_report(const struct reader *reader, struct intel_snapshot *snapshot)
{
   const uint32_t count = reader->sources.num_oag_registers;
   const struct gp_signal *signals = reader->plan->signals + reader->num_signals - count;

   for (uint32_t i = 0; i < count; i++)
      memcpy(snapshot->report + signals[i].low.offset_B, &snapshot->oag[i], sizeof(uint32_t));
}

static uint64_t
get_core_hz(const struct intel_query_sources *sources, const struct intel_snapshot *snapshot)
{
   if (!sources->frequency_mask)
      return 0;

   const uint32_t steps = REG_FIELD_GET(sources->frequency_mask, snapshot->rpstat);
   return steps * 50 / sources->steps_per_50_mhz * HZ_PER_MHZ;
}

static void
read_registers(struct reader *reader, const struct intel_query_memory *memory)
{
   const struct intel_query_sources *sources = &reader->sources;

   for (uint32_t i = 0; sources->has_perfcnt && i < INTEL_NUM_PERFCNT; i++) {
      reader->totals.values[reader->num_signals + i] =
         (memory->end.perfcnt[i] - memory->begin.perfcnt[i]) &
         ((UINT64_C(1) << INTEL_PERFCNT_BITS) - 1);
   }
   reader->info.core_hz = get_core_hz(sources, &memory->end);
   reader->info.frequency_changed = get_core_hz(sources, &memory->begin) != reader->info.core_hz;
}

int
intel_query_read(struct gpuprof_result *result, const void *query_memory,
                 const struct gpuprof_reports *batches, uint32_t num_batches)
{
   const struct intel_plan *plan = intel_plan(result->plan);
   if (!intel_query_has_ended(query_memory))
      return -ENODATA;

   struct intel_query_memory memory;
   memcpy(&memory, query_memory, sizeof(memory));

   const uint32_t id = gp_field_read(report_header, memory.begin.report);
   if (gp_field_read(report_header, memory.end.report) != (uint32_t)(id + 1)) {
      return gp_fail(&plan->chip->base.log, -EIO,
                     "the GPU did not write both reports of a query; keep an OA stream open for "
                     "its context while it runs");
   }

   struct reader reader = {
      .plan = plan,
      .sources = intel_query_get_sources(plan->chip->platform),
      .num_signals = intel_result_get_num_oa_signals(plan->chip->platform),
      .wrap_ticks = intel_result_get_wrap_ticks(plan),
      .begin = memory.begin.report,
      .end = memory.end.report,
      .start = memory.begin.report,
      .running = true,
      .totals.values = (uint64_t[GP_MAX_TOTALS]){0},
      .totals.begin_ticks =
         gp_signal_read(&plan->signals[INTEL_SIGNAL_GPU_TIME], memory.begin.report),
      .totals.tick_mask = gp_signal_get_max(&plan->signals[INTEL_SIGNAL_GPU_TIME]),
      .info.user_marker = memory.marker,
      .info.context = gp_field_read(plan->format->context, memory.begin.report),
   };
   gp_deltas_init(&reader.deltas, plan->signals, reader.num_signals);
   complete_report(&reader, &memory.begin);
   complete_report(&reader, &memory.end);

   follow_batches(&reader, batches, num_batches);
   end_last_interval(&reader);
   if (reader.sources.per_context)
      read_per_context_signals(&reader);
   read_registers(&reader, &memory);

   intel_result_add(result, &reader.totals, reader.info);
   return 0;
}

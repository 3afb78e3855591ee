/* SPDX-License-Identifier: MIT */

/* When and where PC samples were taken. They come in any order, so a first pass finds their span
 * and a second counts them in equal parts of it.
 */

#include <stdlib.h>

#include "tools/code/pc_clock.h"
#include "tools/code/pc_survey.h"
#include "tools/html/heat.h"
#include "tools/html/series.h"
#include "tools/html/shortlist.h"
#include "tools/lookup.h"

/* Short kernels may be far apart, so the bins are fine. A step of the charts is several of them. */
#define NUM_BINS         (1u << 16)
#define MAX_STEPS        2000
#define SAMPLES_PER_STEP 3

struct bin {
   struct spot total;
   uint64_t num_waves;
};

/* From a dispatch's first sample to its last. */
struct extent {
   uint64_t dispatch, first_ns, last_ns;
};

struct histogram {
   struct pc_clock clock;
   uint64_t num_timed;
   uint64_t first_ns, last_ns;
   uint64_t bin_ns;
   struct bin *bins;
   bool has_states;

   struct pc_losses losses;
   struct unit_counts units;
   struct gp_map dispatches;
   struct gp_array extents;
};

static int
measure_dispatch(void *data, uint32_t gpu, const struct gpuprof_pc_dispatch *dispatch)
{
   struct histogram *self = data;

   pc_clock_read_dispatch(&self->clock, gpu, dispatch, &(uint64_t){0});
   return 0;
}

static int
measure_sample(void *data, const struct gpuprof_pc_sample *sample)
{
   struct histogram *self = data;
   uint64_t time_ns;

   if (pc_clock_read_sample(&self->clock, sample, &time_ns)) {
      self->first_ns = MIN2(self->first_ns, time_ns);
      self->last_ns = MAX2(self->last_ns, time_ns);
      self->num_timed++;
   }
   return 0;
}

static void
extend_dispatch(struct histogram *self, uint64_t id, uint64_t time_ns)
{
   struct extent *extent =
      find_or_add(&self->dispatches, &id, sizeof(id), &self->extents, sizeof(*extent));

   extent->first_ns = extent->dispatch ? MIN2(extent->first_ns, time_ns) : time_ns;
   extent->last_ns = MAX2(extent->last_ns, time_ns);
   extent->dispatch = id;
}

static int
count_sample(void *data, const struct gpuprof_pc_sample *sample)
{
   struct histogram *self = data;
   uint64_t time_ns;

   if (sample->has_place) {
      unit_counts_add(&self->units,
                      (struct unit_place){sample->xcc, sample->se, sample->sa, sample->cu},
                      self->losses.flags);
   }
   if (!pc_clock_read_sample(&self->clock, sample, &time_ns) || time_ns < self->first_ns ||
       time_ns > self->last_ns)
      return 0;

   struct bin *bin = &self->bins[(time_ns - self->first_ns) / self->bin_ns];
   bin->total.hits++;
   if (sample->has_exec_mask) {
      bin->total.num_masks++;
      bin->total.active_lanes += __builtin_popcountll(sample->exec_mask);
   }
   if (sample->is_stochastic) {
      bin->total.states[get_pc_state(sample)]++;
      bin->num_waves += sample->num_waves;
      self->has_states = true;
   }
   if (sample->dispatch)
      extend_dispatch(self, sample->dispatch, time_ns - self->clock.start_ns);
   return 0;
}

/* The number of bins, a power of two, that gives the steps enough samples each. */
static uint32_t
choose_stride(const struct histogram *self)
{
   const uint64_t max_steps = MIN2(self->num_timed / SAMPLES_PER_STEP + 1, MAX_STEPS);

   for (uint32_t stride = 1; stride < NUM_BINS; stride *= 2) {
      uint64_t num_steps = 0;

      for (uint32_t i = 0, next = 0; i < NUM_BINS; i++) {
         if (i >= next && self->bins[i].total.hits) {
            num_steps++;
            next = (i / stride + 1) * stride;
         }
      }
      if (num_steps <= max_steps)
         return stride;
   }
   return NUM_BINS;
}

/* Add up a step, or else a run of steps without samples. Returns the bin after it. */
static uint32_t
sum_step(const struct histogram *self, uint32_t first, uint32_t stride, struct bin *sum)
{
   uint32_t end = first;

   while (end < NUM_BINS && !self->bins[end].total.hits)
      end++;
   if (end >= first + stride)
      return end & ~(stride - 1);

   for (; end < first + stride; end++) {
      spot_add(&sum->total, &self->bins[end].total);
      sum->num_waves += self->bins[end].num_waves;
   }
   return end;
}

static void
add_charts(struct report *report, const struct histogram *self)
{
   static const struct gpuprof_counter_info charts[] = {
      {"Samples"},
      {"Active lanes"},
      /* Only stochastic samples have the rest. */
      {"Waves on the CU"},
      {"Issued", .unit = GPUPROF_UNIT_PERCENT},
      {"Waiting for memory", .unit = GPUPROF_UNIT_PERCENT},
   };
   const uint32_t flag = self->losses.flags;
   const uint32_t flags[ARRAY_SIZE(charts)] = {flag, flag, flag, flag, flag};
   struct series series;

   chart_series_init(&series, get_budget_B(report, SHARE_SAMPLES));
   for (size_t i = 0; i < (self->has_states ? ARRAY_SIZE(charts) : 2); i++)
      chart_series_add_chart(&series, &charts[i]);

   const uint32_t stride = choose_stride(self);
   const uint64_t start_ns = self->first_ns - self->clock.start_ns;

   for (uint32_t i = 0, end; i <= (self->last_ns - self->first_ns) / self->bin_ns; i = end) {
      struct bin sum = {0};

      end = sum_step(self, i, stride, &sum);

      const struct spot *total = &sum.total;
      const uint64_t num_states = count_states(total);
      const double values[ARRAY_SIZE(charts)] = {
         (double)total->hits,
         get_mean_lanes(total),
         num_states ? (double)sum.num_waves / (double)num_states : NAN,
         get_share_percent(total->states[STATE_ISSUED], num_states),
         get_share_percent(total->states[GPUPROF_STALL_WAITCNT], num_states),
      };

      chart_series_add(&series, (double)(start_ns + i * self->bin_ns),
                       (double)(start_ns + end * self->bin_ns), values, flags);
   }
   data_append(report->series, chart_series_finish(&series, "pc_samples", "ns"));
}

static void
add_extents(struct report *report, const struct histogram *self)
{
   struct shortlist list = {get_budget_B(report, SHARE_OCCUPANCY)};
   static const char *const columns[] = {"index", "begin_ns", "end_ns", NULL};

   gp_array_foreach(&self->extents, const struct extent, extent) {
      const struct cell cells[] = {integer_cell(extent->dispatch), integer_cell(extent->first_ns),
                                   integer_cell(extent->last_ns)};

      shortlist_offer(&list, (double)(extent->last_ns - extent->first_ns), cells,
                      ARRAY_SIZE(cells));
   }
   data_set(report->object, "extents", shortlist_finish(&list, data_names(columns)));
}

int
report_add_pc_samples(struct report *report)
{
   static const struct gpuprof_pc_visitor measure = {sizeof(measure), measure_sample,
                                                     measure_dispatch};
   static const struct gpuprof_pc_visitor count = {sizeof(count), count_sample};
   struct histogram self = {make_pc_clock(report->input->capture), .first_ns = UINT64_MAX};
   struct pc_losses losses;

   int status = visit_pc_samples(self.clock.capture, &measure, &self, &self.losses);
   if (status)
      return status;

   self.bin_ns = (self.last_ns - self.first_ns) / NUM_BINS + 1;
   self.bins = must(calloc(NUM_BINS, sizeof(*self.bins)));

   status = visit_pc_samples(self.clock.capture, &count, &self, &losses);
   if (!status && self.num_timed) {
      add_charts(report, &self);
      add_extents(report, &self);
   }
   unit_counts_finish(&self.units, report, "samples");
   gp_array_finish(&self.extents);
   gp_map_finish(&self.dispatches);
   free(self.bins);
   return status;
}

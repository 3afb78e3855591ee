/* SPDX-License-Identifier: MIT */

/* A thread trace's waves: how many each engine had in flight, and where they ran. */

#include <gpuprof/trace.h>

#include "tools/html/heat.h"
#include "tools/html/series.h"
#include "tools/lookup.h"
#include "tools/text.h"
#include "util/clock.h"

struct census {
   /* The axis per shader clock, and per timestamp. */
   double clock_scale, tick_scale;
   uint64_t first_ticks;
   /* Those of the time axis. */
   uint32_t flags;
   /* A filter hides the changes outside it, so the count there is unknown. */
   bool is_narrowed;

   /* Of struct series. */
   struct gp_array engines;
   struct gp_map engine_numbers;
   struct unit_counts units;

   /* The piece that is being decoded, and the count that has held since a time. */
   struct gpuprof_trace_piece piece;
   struct series *engine;
   double origin, since, num_waves;
};

static struct series *
find_engine(struct census *self, uint32_t se)
{
   return find_or_add(&self->engine_numbers, &se, sizeof(se), &self->engines,
                      sizeof(struct series));
}

static int
start_piece(void *data, const struct gpuprof_trace_piece *piece)
{
   struct census *self = data;

   self->piece = *piece;
   self->engine = find_engine(self, piece->se);
   self->origin = fmax((double)(int64_t)(piece->begin_ticks - self->first_ticks), 0);
   self->origin = self->since = round(self->origin * self->tick_scale);
   self->num_waves = self->is_narrowed ? NAN : 0;
   return 0;
}

static int
change_count(void *data, uint64_t clocks, uint32_t num_waves)
{
   struct census *self = data;
   const double now = round(self->origin + (double)clocks * self->clock_scale);
   const uint32_t flags = self->flags | self->piece.flags;

   chart_series_add(self->engine, self->since, now, &self->num_waves, &flags);
   self->since = now;
   self->num_waves = num_waves;
   return 0;
}

static int
finish_piece(void *data, uint64_t clocks, uint32_t flags)
{
   struct census *self = data;

   self->piece.flags |= flags;
   if (self->is_narrowed && !self->num_waves)
      self->num_waves = NAN;
   return change_count(self, clocks, 0);
}

static int
count_wave(void *data, const struct gpuprof_wave *wave)
{
   struct census *self = data;

   unit_counts_add(&self->units, (struct unit_place){0, self->piece.se, wave->sa, wave->cu},
                   wave->flags | self->piece.flags);
   return 0;
}

static void
add_engines(struct census *self, const struct report *report)
{
   const struct gpuprof_capture *capture = report->input->capture;
   const struct gpuprof_trace_piece *piece;
   char name[VALUE_TEXT_B];

   for (uint32_t i = 0; (piece = gpuprof_capture_get_trace_piece(capture, i)); i++)
      find_engine(self, piece->se);

   const size_t count = gp_array_count(&self->engines, struct series);
   for (uint32_t i = 0; (piece = gpuprof_capture_get_trace_piece(capture, i)); i++) {
      struct series *engine = find_engine(self, piece->se);

      if (!engine->charts) {
         snprintf(name, sizeof(name), "SE %u", piece->se);
         chart_series_init(engine, get_budget_B(report, SHARE_OCCUPANCY) / MAX2(count, 1));
         chart_series_add_chart(engine, &(struct gpuprof_counter_info){.name = name});
      }
   }
}

/* Returns the name of the axis. */
static const char *
choose_axis(struct census *self, const struct report *report)
{
   const struct gpuprof_chip *chip = report->info->chip;
   const uint64_t timestamp_hz = chip ? gpuprof_chip_get_info(chip)->timestamp_hz : 0;

   self->clock_scale = shader_clock_get_period_ns(&report->shader_clock, report->info);
   if (!self->clock_scale) {
      self->clock_scale = 1;
      return "clocks";
   }

   if (!report->shader_clock.clocks)
      self->flags |= GPUPROF_FLAG_ESTIMATED;
   if (timestamp_hz)
      self->tick_scale = NS_PER_S / (double)timestamp_hz;
   return "ns";
}

int
report_add_waves(struct report *report)
{
   static const struct gpuprof_trace_visitor visitor = {
      .struct_size = sizeof(visitor),
      .begin_piece = start_piece,
      .end_piece = finish_piece,
      .end_wave = count_wave,
      .occupancy = change_count,
   };
   const struct gpuprof_capture *capture = report->input->capture;
   struct gpuprof_trace_totals totals = {sizeof(totals)};
   struct census self = {
      .first_ticks = gpuprof_capture_get_trace_piece(capture, 0)->begin_ticks,
      .is_narrowed = report->input->filter,
   };
   const char *axis = choose_axis(&self, report);

   add_engines(&self, report);
   const int result = gpuprof_capture_decode_trace(capture, &visitor, &self, &totals);

   gp_array_foreach(&self.engines, struct series, engine)
      data_append(report->series, chart_series_finish(engine, "waves", axis));
   unit_counts_finish(&self.units, report, "waves");
   gp_array_finish(&self.engines);
   gp_map_finish(&self.engine_numbers);
   return result ? STATUS_FAILED : totals.num_damaged_pieces ? STATUS_DAMAGED : STATUS_DONE;
}

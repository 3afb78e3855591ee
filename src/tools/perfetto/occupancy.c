/* SPDX-License-Identifier: MIT */

/* A thread trace as a counter of waves for each engine, and slices for when it was traced. */

#include <gpuprof/trace.h>

#include "tools/lookup.h"
#include "tools/perfetto/perfetto.h"
#include "tools/text.h"

struct engine {
   bool has_counter;
   uint32_t counter;
   uint64_t end_ns;
};

struct occupancy {
   struct perfetto *writer;
   /* Either is 0 if unknown. */
   double ns_per_clock;
   double ns_per_tick;
   uint64_t start_ticks;
   /* Then it may be the window that ends among waves, and not the trace. */
   bool is_filtered;
   struct gp_map numbers;
   struct gp_array engines;

   /* The piece that is being decoded. */
   struct gpuprof_trace_piece piece;
   struct engine *engine;
   uint64_t begin_ns;
   double num_waves;
};

static int
begin_piece(void *data, const struct gpuprof_trace_piece *piece)
{
   struct occupancy *self = data;
   const double time_ns =
      get_time_since_ns(piece->begin_ticks, self->start_ticks, self->ns_per_tick);

   self->piece = *piece;
   self->engine = find_or_add(&self->numbers, &piece->se, sizeof(piece->se), &self->engines,
                              sizeof(*self->engine));
   self->begin_ns = MAX2(round_time(time_ns), self->engine->end_ns);
   self->engine->end_ns = self->begin_ns;
   self->num_waves = 0;
   return 0;
}

static uint64_t
advance(struct occupancy *self, uint64_t clocks)
{
   const double scale = self->ns_per_clock ? self->ns_per_clock : 1;
   const uint64_t time_ns = round_time((double)self->begin_ns + (double)clocks * scale);

   self->engine->end_ns = MAX2(self->engine->end_ns, time_ns);
   return self->engine->end_ns;
}

static int
set_waves(void *data, uint64_t time, uint32_t num_waves)
{
   struct occupancy *self = data;
   char name[VALUE_TEXT_B];

   if (!self->engine->has_counter) {
      const struct gpuprof_counter_info info = {name, "Waves in flight, from the thread trace."};

      snprintf(name, sizeof(name), "SE %u waves", self->piece.se);
      self->engine->counter = perfetto_add_counter(self->writer, &info);
      self->engine->has_counter = true;
   }
   self->num_waves = num_waves;
   perfetto_step(self->writer, advance(self, time), self->engine->counter, 1, &self->num_waves);
   return 0;
}

static int
end_piece(void *data, uint64_t time, uint32_t flags)
{
   struct occupancy *self = data;
   const uint64_t end_ns = advance(self, time);
   char text[VALUE_TEXT_B], track[VALUE_TEXT_B];

   if (self->engine->has_counter)
      perfetto_step(self->writer, end_ns, self->engine->counter, 1, NULL);
   if (self->num_waves) {
      perfetto_add_number(self->writer, "unfinished_waves", self->num_waves);
      flags |= self->is_filtered ? 0 : GPUPROF_FLAG_TRUNCATED;
   }
   flags |= self->piece.flags;
   perfetto_add_text(self->writer, "flags", format_flags(flags, text));

   snprintf(track, sizeof(track), "SE %u trace", self->piece.se);
   snprintf(text, sizeof(text), "traced%s%s", self->ns_per_clock ? "" : ", 1 ns = 1 clock",
            flags & GPUPROF_FLAG_TRUNCATED ? " (truncated)"
            : self->num_waves              ? " (cut)"
                                           : "");
   perfetto_add_slice(self->writer, track, text, self->begin_ns, end_ns);
   return 0;
}

int
perfetto_write_occupancy(struct timeline *timeline)
{
   static const struct gpuprof_trace_visitor visitor = {sizeof(visitor), begin_piece, end_piece,
                                                        .occupancy = set_waves};
   const struct view_input *input = timeline->input;
   struct gpuprof_trace_totals totals = {sizeof(totals)};
   struct occupancy self = {
      .writer = &timeline->writer,
      .ns_per_clock = shader_clock_get_period_ns(&timeline->shader_clock, timeline->info),
      .ns_per_tick = timeline->ns_per_tick,
      .start_ticks = timeline->info->start_ticks,
      .is_filtered = input->filter,
   };

   if (!self.ns_per_clock)
      say("%s does not give the rate of its shader clock, so 1 ns stands for 1 clock", input->path);
   else if (!timeline->shader_clock.clocks)
      say("%s: the times of waves assume the chip's highest clock", input->path);

   const int result = gpuprof_capture_decode_trace(input->capture, &visitor, &self, &totals);
   timeline->is_damaged |= totals.num_damaged_pieces > 0;
   warn_of_overflow(input);
   gp_array_finish(&self.engines);
   gp_map_finish(&self.numbers);
   return result ? STATUS_FAILED : STATUS_DONE;
}

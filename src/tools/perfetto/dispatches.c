/* SPDX-License-Identifier: MIT */

/* PC samples as a render stage for each dispatch, from its first sample to its last. */

#include <inttypes.h>

#include "tools/code/pc_clock.h"
#include "tools/code/pc_survey.h"
#include "tools/lookup.h"
#include "tools/perfetto/perfetto.h"
#include "tools/text.h"
#include "util/clock.h"

struct launch {
   /* 0 for the samples of no known dispatch. */
   uint64_t id;
   uint32_t gpu;
   uint64_t num_samples;
   /* Until it has a timed sample, both are when it was queued. */
   bool is_queued, is_sampled;
   uint64_t begin_ns, end_ns;
   bool has_kernel;
   uint32_t code;
   uint64_t vaddr;
};

struct launches {
   struct symbols symbols;
   struct gp_map keys;
   struct gp_array list;
   struct pc_clock clock;
};

static struct launch *
find_launch(struct launches *self, uint32_t gpu, uint64_t id)
{
   const uint64_t key[] = {gpu, id};
   struct launch *launch = find_or_add(&self->keys, key, sizeof(key), &self->list, sizeof(*launch));

   launch->id = id;
   launch->gpu = gpu;
   return launch;
}

static int
note_sample(void *data, const struct gpuprof_pc_sample *sample)
{
   struct launches *self = data;
   struct launch *launch = find_launch(self, sample->source, sample->dispatch);
   uint64_t time_ns;

   launch->num_samples++;
   if (pc_clock_read_sample(&self->clock, sample, &time_ns)) {
      launch->begin_ns = launch->is_sampled ? MIN2(launch->begin_ns, time_ns) : time_ns;
      launch->end_ns = launch->is_sampled ? MAX2(launch->end_ns, time_ns) : time_ns;
      launch->is_sampled = true;
   }
   return 0;
}

static int
note_dispatch(void *data, uint32_t gpu, const struct gpuprof_pc_dispatch *packet)
{
   struct launches *self = data;
   struct launch *launch = find_launch(self, gpu, packet->id);
   uint64_t time_ns;

   launch->has_kernel = true;
   launch->code = packet->code;
   launch->vaddr = packet->vaddr;
   if (pc_clock_read_dispatch(&self->clock, gpu, packet, &time_ns) && !launch->is_sampled) {
      launch->begin_ns = launch->end_ns = time_ns;
      launch->is_queued = true;
   }
   return 0;
}

static int
compare_begins(const void *left, const void *right)
{
   const struct launch *a = left, *b = right;

   return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

static void
write_launch(struct perfetto *writer, struct launches *self, const struct launch *launch,
             uint32_t flags)
{
   const char *kernel =
      launch->has_kernel ? symbols_get_name(&self->symbols, launch->code, launch->vaddr) : "";
   char text[VALUE_TEXT_B], track[VALUE_TEXT_B];

   if (launch->id) {
      perfetto_add_text(writer, "kind", get_range_kind_name(GPUPROF_RANGE_DISPATCH));
      perfetto_add_number(writer, "index", (double)launch->id);
   }
   perfetto_add_number(writer, "samples", (double)launch->num_samples);
   perfetto_add_text(writer, "flags", format_flags(flags, text));

   snprintf(track, sizeof(track), "GPU %u %s", launch->gpu,
            launch->id ? "dispatches" : "other samples");
   snprintf(text, sizeof(text), "dispatch %" PRIu64, launch->id);
   const char *name = *kernel ? kernel : launch->id ? text : "no known dispatch";
   perfetto_add_slice(writer, track, name, launch->begin_ns - self->clock.start_ns,
                      launch->end_ns - self->clock.start_ns);
}

/* The GPUs of one runtime share its clock. */
static void
write_clocks(struct timeline *timeline, uint64_t start_ns)
{
   const uint64_t hz = gpuprof_capture_get_pc_source(timeline->input->capture, 0)->timestamp_hz;

   if (hz && start_ns != UINT64_MAX) {
      perfetto_write_clocks(timeline,
                            start_ns / NS_PER_S * hz + start_ns % NS_PER_S * hz / NS_PER_S,
                            NS_PER_S / (double)hz);
   }
}

int
perfetto_write_dispatches(struct timeline *timeline)
{
   static const struct gpuprof_pc_visitor visitor = {sizeof(visitor), note_sample, note_dispatch};
   const struct view_input *input = timeline->input;
   struct launches self = {{input->capture}, .clock = make_pc_clock(input->capture)};
   struct pc_losses losses;
   uint64_t num_untimed = 0;

   if (input->reading.counters)
      return fail(STATUS_FAILED, "%s has no counters, only PC samples", input->path);

   const int status = visit_pc_samples(input->capture, &visitor, &self, &losses);
   if (!status && self.list.size_B) {
      write_clocks(timeline, self.clock.start_ns);
      sort_array(&self.list, sizeof(struct launch), compare_begins);
      gp_array_foreach(&self.list, struct launch, launch) {
         if (launch->is_sampled || launch->is_queued)
            write_launch(&timeline->writer, &self, launch, losses.flags);
         else
            num_untimed++;
      }
      warn_of_losses(input, &losses);
   }
   if (num_untimed && timeline->writer.num_slices)
      say("%s: left out %" PRIu64 " of the dispatches, which have no times", input->path,
          num_untimed);

   gp_array_finish(&self.list);
   gp_map_finish(&self.keys);
   symbols_finish(&self.symbols);
   return status;
}

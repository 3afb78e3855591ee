/* SPDX-License-Identifier: MIT */

/* The PC samples and dispatches that pass a filter. */

#include "common/capture/filter.h"
#include "common/log.h"
#include "util/clock.h"

enum dispatch_state {
   /* Its kernel's name matches. */
   IS_CHOSEN = 1 << 0,
   /* It has a sample in the window. */
   IS_SAMPLED = 1 << 1,
};

struct sieve {
   const struct gpuprof_capture *capture;
   struct gp_filter *filter;
   /* For the survey. */
   const struct gpuprof_filter_desc *desc;
   uint64_t start_ns;
   uint64_t end_ns;
   /* For a visit. */
   const struct gpuprof_pc_visitor *visitor;
   void *data;
};

/* Returns false if the time is unknown. */
static bool
get_time_ns(const struct sieve *self, uint32_t source, uint64_t ticks, uint64_t *out)
{
   const uint64_t hz = gpuprof_capture_get_pc_source(self->capture, source)->timestamp_hz;

   *out = gp_ticks_to_ns(ticks, hz);
   return hz;
}

static bool
is_in_window(const struct sieve *self, uint32_t source, uint64_t ticks)
{
   uint64_t time_ns;

   return !gp_filter_has_window(self->filter) ||
          (get_time_ns(self, source, ticks, &time_ns) &&
           gp_filter_has_time(self->filter, time_ns - self->filter->info.pc_start_ns));
}

static uint8_t
get_state(const struct sieve *self, uint64_t id)
{
   const int index = gp_map_find(&self->filter->dispatch_ids, &id, sizeof(id));

   return index < 0 ? 0 : *gp_array_at(&self->filter->dispatch_states, uint8_t, index);
}

static int
add_state(const struct sieve *self, uint64_t id, enum dispatch_state state)
{
   struct gp_array *states = &self->filter->dispatch_states;
   const int count = (int)states->size_B;
   const int index = gp_map_add_large(&self->filter->dispatch_ids, &id, sizeof(id), count);

   if (index < 0 || (index == count && !gp_array_add_large(states, uint8_t)))
      return gp_fail_no_memory(&self->capture->log);

   *gp_array_at(states, uint8_t, index) |= state;
   return 0;
}

static bool
is_chosen(const struct sieve *self, uint64_t id)
{
   return !self->filter->num_patterns || (get_state(self, id) & IS_CHOSEN);
}

static bool
sample_passes(const struct sieve *self, const struct gpuprof_pc_sample *sample)
{
   return is_in_window(self, sample->source, sample->ticks) && is_chosen(self, sample->dispatch);
}

static bool
dispatch_passes(const struct sieve *self, uint32_t source,
                const struct gpuprof_pc_dispatch *dispatch)
{
   const bool is_timed = dispatch->ticks || !gp_filter_has_window(self->filter);

   return is_chosen(self, dispatch->id) &&
          ((is_timed && is_in_window(self, source, dispatch->ticks)) ||
           (get_state(self, dispatch->id) & IS_SAMPLED));
}

static bool
note_time(struct sieve *self, uint32_t source, uint64_t ticks)
{
   uint64_t time_ns;

   if (!get_time_ns(self, source, ticks, &time_ns))
      return false;

   self->start_ns = MIN2(self->start_ns, time_ns);
   self->end_ns = MAX2(self->end_ns, time_ns);
   return true;
}

static int
time_sample(void *data, const struct gpuprof_pc_sample *sample)
{
   struct sieve *self = data;
   const bool is_timed = sample->has_ticks && note_time(self, sample->source, sample->ticks);

   return is_timed || !gp_filter_has_window(self->filter)
             ? 0
             : gp_filter_fail_untimed(self->capture, "not all of its samples have exact times");
}

static int
name_dispatch(void *data, uint32_t source, const struct gpuprof_pc_dispatch *dispatch)
{
   struct sieve *self = data;
   const struct gpuprof_filter_desc *desc = self->desc;

   if (dispatch->ticks)
      note_time(self, source, dispatch->ticks);
   if (!desc->num_names || !desc->get_kernel_name)
      return 0;

   const char *name = desc->get_kernel_name(desc->data, dispatch->code, dispatch->vaddr);
   return gp_filter_matches(self->filter, name) ? add_state(self, dispatch->id, IS_CHOSEN) : 0;
}

static int
try_sample(void *data, const struct gpuprof_pc_sample *sample)
{
   struct sieve *self = data;

   if (!sample_passes(self, sample))
      return 0;

   self->filter->has_passed = true;
   return add_state(self, sample->dispatch, IS_SAMPLED);
}

static int
try_dispatch(void *data, uint32_t source, const struct gpuprof_pc_dispatch *dispatch)
{
   struct sieve *self = data;

   self->filter->has_passed |= dispatch_passes(self, source, dispatch);
   return 0;
}

/* Samples are not in order of time, so a first pass has to find where the capture starts. */
int
gp_filter_survey_pc_samples(const struct gpuprof_capture *capture,
                            const struct gpuprof_filter_desc *desc)
{
   static const struct gpuprof_pc_visitor first = {sizeof(first), time_sample, name_dispatch};
   static const struct gpuprof_pc_visitor second = {sizeof(second), try_sample, try_dispatch};
   struct sieve self = {capture, capture->filter, desc, .start_ns = UINT64_MAX};
   uint64_t num_invalid = 0;

   const int result = capture->format->visit_pc_samples(capture, &first, &self, &num_invalid);
   if (result)
      return result;

   self.filter->info.has_pc_start = self.start_ns <= self.end_ns;
   self.filter->info.pc_start_ns = MIN2(self.start_ns, self.end_ns);
   self.filter->end_ns = (double)(self.end_ns - self.filter->info.pc_start_ns);
   return capture->format->visit_pc_samples(capture, &second, &self, &num_invalid);
}

static int
take_sample(void *data, const struct gpuprof_pc_sample *sample)
{
   struct sieve *self = data;

   return sample_passes(self, sample) ? self->visitor->sample(self->data, sample) : 0;
}

static int
take_dispatch(void *data, uint32_t source, const struct gpuprof_pc_dispatch *dispatch)
{
   struct sieve *self = data;

   return dispatch_passes(self, source, dispatch)
             ? self->visitor->dispatch(self->data, source, dispatch)
             : 0;
}

int
gp_filter_visit_pc_samples(const struct gpuprof_capture *capture,
                           const struct gpuprof_pc_visitor *visitor, void *data,
                           uint64_t *num_invalid)
{
   const struct gpuprof_pc_visitor own_visitor = {sizeof(own_visitor),
                                                  visitor->sample ? take_sample : NULL,
                                                  visitor->dispatch ? take_dispatch : NULL};
   struct sieve self = {capture, capture->filter, .visitor = visitor, .data = data};

   return capture->format->visit_pc_samples(capture, &own_visitor, &self, num_invalid);
}

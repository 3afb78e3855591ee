/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/khr/measurement.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "backends/vulkan/khr/notice.h"
#include "util/clock.h"

#define POLL_NS (NS_PER_MS / 5)

void
gp_khr_choice_put(struct gp_khr_choice *choice)
{
   if (choice && --choice->references == 0) {
      gpuprof_plan_destroy(choice->plan);
      free(choice);
   }
}

int
gp_khr_recording_create(struct gp_khr_front *front, const struct gp_khr_span *span,
                        struct gp_khr_choice *choice, uint32_t query, struct gp_khr_recording **out)
{
   static _Atomic uint32_t last_id;

   struct gp_khr_recording *recording = malloc(sizeof(*recording));
   if (!recording)
      return -ENOMEM;

   *recording =
      (struct gp_khr_recording){.span = *span, .references = 1, .choice = choice, .query = query};
   while (!recording->span.id)
      recording->span.id = ++last_id;

   const int error = front->offer.driver->begin_span(&front->base, &recording->span);
   if (error) {
      free(recording);
      return error;
   }
   choice->references++;
   *out = recording;
   return 0;
}

void
gp_khr_recording_put(struct gp_khr_front *front, struct gp_khr_recording *recording)
{
   if (recording && --recording->references == 0) {
      if (front->offer.driver->release_span)
         front->offer.driver->release_span(&front->base, &recording->span);
      gp_khr_choice_put(recording->choice);
      free(recording);
   }
}

struct gp_khr_measurement *
gp_khr_measurement_create(struct gp_khr_recording *recording, uint32_t pass)
{
   struct gp_khr_measurement *measurement = malloc(sizeof(*measurement));
   if (!measurement)
      return NULL;

   *measurement = (struct gp_khr_measurement){
      .run.span = &recording->span,
      .run.plan = gpuprof_plan_get_pass(recording->choice->plan, pass),
      .references = 1,
      .choice = recording->choice,
      .query = recording->query,
      .status = -EBUSY,
   };
   if (gpuprof_result_create(measurement->run.plan, &measurement->run.result)) {
      free(measurement);
      return NULL;
   }
   measurement->choice->references++;
   return measurement;
}

void
gp_khr_measurement_put(struct gp_khr_measurement *measurement)
{
   if (measurement && --measurement->references == 0) {
      gpuprof_result_destroy(measurement->run.result);
      gp_khr_choice_put(measurement->choice);
      free(measurement);
   }
}

static struct gp_khr_recording *
get_recording(const struct gp_khr_measurement *measurement)
{
   return (struct gp_khr_recording *)measurement->run.span;
}

void
gp_khr_add_pending(struct gp_khr_front *front, const struct gp_vk_queue *queue,
                   struct gp_khr_measurement *measurement)
{
   struct gp_khr_pending *pending = &front->pending[queue - queue->device->queues];

   measurement->references++;
   get_recording(measurement)->references++;
   *(pending->first ? &pending->last->next_pending : &pending->first) = measurement;
   pending->last = measurement;
}

static void
retire_first(struct gp_khr_front *front, struct gp_khr_pending *pending)
{
   struct gp_khr_measurement *measurement = pending->first;

   pending->first = measurement->next_pending;
   front->offer.driver->release_run(&front->base, &measurement->run);
   gp_khr_recording_put(front, get_recording(measurement));
   measurement->run.span = NULL;
   gp_khr_measurement_put(measurement);
}

static void
poll_queue(struct gp_khr_front *front, struct gp_khr_pending *pending)
{
   while (pending->first) {
      const int status = front->offer.driver->poll_run(&front->base, &pending->first->run);
      if (status == -EBUSY)
         return;

      if (status == -ENODEV)
         front->is_lost = true;
      else if (status)
         gp_khr_tell("a query was not measured: %s", gp_get_error());
      pending->first->status = status;
      retire_first(front, pending);
   }
}

bool
gp_khr_poll_pending(struct gp_khr_front *front)
{
   bool has_pending = false;

   for (uint32_t i = 0; i < front->next->num_queues; i++) {
      poll_queue(front, &front->pending[i]);
      has_pending |= front->pending[i].first != NULL;
   }
   return has_pending;
}

void
gp_khr_abandon_pending(struct gp_khr_front *front)
{
   for (uint32_t i = 0; i < front->next->num_queues; i++) {
      while (front->pending[i].first)
         retire_first(front, &front->pending[i]);
   }
}

void
gp_khr_sleep(struct gp_khr_front *front)
{
   pthread_mutex_unlock(&front->mutex);
   gp_sleep(POLL_NS);
   pthread_mutex_lock(&front->mutex);
}

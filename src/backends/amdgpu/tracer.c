/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/tracer.h"

#include <errno.h>

#include "backends/amdgpu/markers.h"
#include "backends/message.h"

struct copying {
   struct gp_amdgpu_copy *copy;
   /* NULL once the IBs are copied. */
   struct gp_amdgpu_copier *copier;
   bool has_unreadable_code;
   bool ending_is_cut;
   struct gp_amdgpu_markers markers;
};

static uint32_t *
reserve(void *data, uint32_t size_dw)
{
   struct copying *copying = data;
   if (copying->copier)
      return gp_amdgpu_copier_emit(copying->copier, size_dw);

   struct gp_array *ending = &copying->copy->ending;
   uint32_t *space = gp_array_count(ending, uint32_t) + size_dw <= GP_AMDGPU_MAX_ENDING_DW
                        ? gp_array_grow(ending, size_dw * sizeof(uint32_t))
                        : NULL;
   copying->ending_is_cut |= !space;
   return space;
}

static int
on_note(void *data, struct gp_amdgpu_copier *copier, const struct gp_note *note)
{
   struct copying *copying = data;

   copying->copier = copier;
   gp_amdgpu_markers_add_note(&copying->markers, note);
   return 0;
}

static int
before_work(void *data, struct gp_amdgpu_copier *copier, const struct gp_amdgpu_work *work)
{
   struct copying *copying = data;

   copying->copier = copier;
   copying->has_unreadable_code |= work->binding->num_unreadable > 0;
   gp_amdgpu_markers_begin_work(&copying->markers, work);
   return 0;
}

static int
after_work(void *data, struct gp_amdgpu_copier *copier, const struct gp_amdgpu_work *work)
{
   gp_amdgpu_markers_end_work(&((struct copying *)data)->markers);
   return 0;
}

static int
copy_job(struct gp_amdgpu_tracer *tracer, amdgpu_device_handle device,
         const struct gp_amdgpu_request *request, struct copying *copying)
{
   if (!tracer->ids.shaders)
      tracer->ids.shaders = gp_amdgpu_shader_cache_create();
   if (!tracer->ids.shaders)
      return gp_set_error(-ENOMEM, "%m");

   const struct gp_amdgpu_copy_hooks hooks = {tracer->ids.shaders, on_note, before_work, after_work,
                                              copying};
   const int result = gp_amdgpu_copy_job(copying->copy, device, request, &hooks);

   copying->copier = NULL;
   return result;
}

static void
tell_once(bool *has_told, const char *text, const char *cause)
{
   if (!*has_told)
      gp_message("%s%s", text, cause);
   *has_told = true;
}

void
gp_amdgpu_tracer_copy(struct gp_amdgpu_tracer *tracer, amdgpu_device_handle device,
                      const struct gp_amdgpu_request *request, struct gp_amdgpu_copy *copy)
{
   /* A file tells only kinds of queue apart, so a reader would join the labels of two. */
   uint64_t *last_queue = &tracer->last_queues[request->desc.queue];
   request->notes->follows_unseen_work |= *last_queue != request->notes->queue;
   *last_queue = request->notes->queue;

   struct copying copying = {.copy = copy};
   copying.markers = (struct gp_amdgpu_markers){
      .chip = tracer->chip,
      .queue = request->desc.queue,
      .notes = request->notes,
      .ids = &tracer->ids,
      .num_buffers = &tracer->num_buffers,
      .reserve = reserve,
      .data = &copying,
   };
   gp_labels_copy(&copying.markers.labels, &request->notes->command_labels);

   int result = copy_job(tracer, device, request, &copying);
   if (!result)
      gp_amdgpu_markers_end_job(&copying.markers);
   if (copying.ending_is_cut)
      result = gp_set_error(-ENOMEM, "%m");
   copy->open_labels = copying.markers.labels;

   if (result) {
      gp_amdgpu_copy_reset(copy);
      tell_once(
         &tracer->has_told_of_failure,
         "tracing a job without markers, since its commands cannot be copied: ", gp_get_error());
      return;
   }
   if (copy->num_unseen_calls)
      tell_once(&tracer->has_told_of_calls,
                "commands that the GPU generates are traced without markers or code", "");
   if (copying.has_unreadable_code)
      tell_once(&tracer->has_told_of_code,
                "some shaders cannot be read, so the trace lacks their code", "");
}

void
gp_amdgpu_tracer_commit(struct gp_amdgpu_tracer *tracer, struct gp_amdgpu_copy *copy)
{
   if (tracer->ids.shaders)
      copy->new_pipelines = gp_amdgpu_pipeline_ids_take_new(&tracer->ids);
}

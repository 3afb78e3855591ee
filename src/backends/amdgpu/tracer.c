/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/tracer.h"

#include <errno.h>
#include <string.h>

#include "backends/amdgpu/buffer.h"
#include "backends/amdgpu/markers.h"
#include "backends/message.h"

/* Each block is twice the last, up to 8 MiB. */
#define FIRST_BLOCK_SIZE_B (256u << 10)
#define MAX_DOUBLINGS      5

struct copying {
   amdgpu_device_handle device;
   const struct gp_amdgpu_request *request;
   struct gp_amdgpu_copy *copy;
   size_t num_blocks;
   /* NULL once the IBs are copied. */
   struct gp_amdgpu_copier *copier;
   uint32_t num_unseen_calls;
   bool has_unreadable_code;
   bool ending_is_cut;
   struct gp_note_reader reader;
   struct gp_amdgpu_markers markers;
};

static void
keep_buffers(struct gp_amdgpu_copy *copy, size_t count)
{
   struct gp_amdgpu_buffer *buffers = copy->buffers.data;

   for (size_t i = gp_array_count(&copy->buffers, struct gp_amdgpu_buffer); i > count; i--) {
      gp_amdgpu_buffer_finish(&buffers[i - 1]);
      copy->buffers.size_B -= sizeof(*buffers);
   }
}

static int
get_block(void *data, uint32_t min_size_dw, struct gp_amdgpu_block *out)
{
   struct copying *copying = data;
   struct gp_array *buffers = &copying->copy->buffers;
   const size_t index = copying->num_blocks++;
   const uint64_t size_B = MAX2(FIRST_BLOCK_SIZE_B << MIN2(index, MAX_DOUBLINGS),
                                (uint64_t)min_size_dw * sizeof(uint32_t));

   if (index == gp_array_count(buffers, struct gp_amdgpu_buffer) &&
       !gp_array_add(buffers, struct gp_amdgpu_buffer))
      return gp_set_error(-ENOMEM, "%m");

   struct gp_amdgpu_buffer *buffer = gp_array_at(buffers, struct gp_amdgpu_buffer, index);
   if (buffer->size_B < size_B) {
      gp_amdgpu_buffer_finish(buffer);

      const int result = gp_amdgpu_buffer_init(buffer, copying->device, size_B);
      if (result)
         return gp_set_error(result, "no GPU memory for the copy: %m");
   }
   *out =
      (struct gp_amdgpu_block){buffer->map, buffer->gpu_address, buffer->size_B / sizeof(uint32_t)};
   return 0;
}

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
on_carrier(void *data, struct gp_amdgpu_copier *copier, uint64_t offset_B, uint32_t value)
{
   struct copying *copying = data;
   struct gp_amdgpu_probe *probe = copying->request->notes->probe;
   struct gp_note note;

   const int result = gp_note_read(&copying->reader, value, &note);
   if (result <= 0)
      return result ? gp_set_error(result, "the driver changed the layer's buffer markers") : 0;

   if (!probe)
      gp_amdgpu_markers_add_note(&copying->markers, &note);
   else if (note.text && !strcmp(note.text, probe->text))
      probe->is_seen = true;
   return 0;
}

static int
before_work(void *data, struct gp_amdgpu_copier *copier, const struct gp_amdgpu_work *work)
{
   struct copying *copying = data;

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

/* A preamble runs before the trace starts, or not at all if the kernel finds it redundant. */
static int
copy_ibs(struct copying *copying)
{
   const struct drm_amdgpu_cs_in *cs = &copying->request->cs->in;
   const struct drm_amdgpu_cs_chunk_ib *chunk;
   uint32_t cursor = 0;
   int result = 0;

   for (bool is_first = true; !result && (chunk = gp_amdgpu_cs_next_ib(cs, &cursor));
        is_first = false) {
      const struct gp_amdgpu_ib ib = {chunk->va_start, chunk->ib_bytes};
      const bool is_preamble = (chunk->flags & AMDGPU_IB_FLAG_PREAMBLE) ||
                               (is_first && copying->request->has_preamble &&
                                gp_amdgpu_cs_next_ib(cs, &(uint32_t){cursor}));

      struct gp_amdgpu_ib *out = gp_array_add(&copying->copy->ibs, struct gp_amdgpu_ib);
      if (!out)
         return gp_set_error(-ENOMEM, "%m");
      result = is_preamble ? gp_amdgpu_copier_scan(copying->copier, &ib)
                           : gp_amdgpu_copier_copy(copying->copier, &ib, out);
   }
   return result;
}

static int
prepare(struct gp_amdgpu_tracer *tracer, amdgpu_device_handle device)
{
   struct drm_amdgpu_info_hw_ip engine;

   if (!tracer->gfx_major) {
      const int result = amdgpu_query_hw_ip_info(device, AMDGPU_HW_IP_COMPUTE, 0, &engine);
      if (result)
         return gp_set_error(result, "the kernel does not describe the GPU's engines: %m");
      tracer->gfx_major = engine.hw_ip_version_major;
   }
   if (!tracer->ids.shaders)
      tracer->ids.shaders = gp_amdgpu_shader_cache_create();
   return tracer->ids.shaders ? 0 : gp_set_error(-ENOMEM, "%m");
}

static int
copy_job(struct gp_amdgpu_tracer *tracer, struct copying *copying)
{
   const struct gp_amdgpu_notes *notes = copying->request->notes;

   int result = prepare(tracer, copying->device);
   if (result)
      return result;

   const struct gp_amdgpu_copier_desc desc = {
      .gfx_major = tracer->gfx_major,
      .ip_type = copying->request->entity.ip_type,
      .memory = gp_amdgpu_address_map_get_memory(amdgpu_device_get_fd(copying->device)),
      .shaders = notes->probe ? NULL : tracer->ids.shaders,
      .carrier_address = notes->carriers->address,
      .carrier_size_B = notes->carriers->size_B,
      .get_block = get_block,
      .on_carrier = on_carrier,
      .before_work = notes->probe ? NULL : before_work,
      .after_work = notes->probe ? NULL : after_work,
      .data = copying,
   };
   copying->copier = gp_amdgpu_copier_create(&desc);
   if (!copying->copier)
      return gp_set_error(-ENOMEM, "%m");

   result = copy_ibs(copying);
   copying->num_unseen_calls = gp_amdgpu_copier_count_unseen_calls(copying->copier);
   gp_amdgpu_copier_destroy(copying->copier);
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
   struct copying copying = {.device = device, .request = request, .copy = copy};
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

   int result = copy_job(tracer, &copying);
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
   if (copying.num_unseen_calls)
      tell_once(&tracer->has_told_of_calls,
                "commands that the GPU generates are traced without markers or code", "");
   if (copying.has_unreadable_code)
      tell_once(&tracer->has_told_of_code,
                "some shaders cannot be read, so the trace lacks their code", "");
}

void
gp_amdgpu_tracer_commit(struct gp_amdgpu_tracer *tracer, const struct gp_amdgpu_request *request,
                        struct gp_amdgpu_copy *copy)
{
   if (tracer->ids.shaders)
      copy->new_code = gp_amdgpu_pipeline_ids_take_new(&tracer->ids);

   gp_labels_copy(&request->notes->command_labels, &copy->open_labels);
   gp_labels_finish(&request->notes->inserted_labels);
   request->notes->queue_labels.num_old = request->notes->queue_labels.count;
   request->notes->follows_unseen_work = false;
}

void
gp_amdgpu_tracer_probe(struct gp_amdgpu_tracer *tracer, amdgpu_device_handle device,
                       const struct gp_amdgpu_request *request)
{
   struct gp_amdgpu_copy copy = {0};
   struct copying copying = {.device = device, .request = request, .copy = &copy};

   if (copy_job(tracer, &copying))
      request->notes->probe->is_seen = false;
   gp_amdgpu_copy_finish(&copy);
}

void
gp_amdgpu_copy_reset(struct gp_amdgpu_copy *copy)
{
   keep_buffers(copy, 1);
   gp_array_finish(&copy->ibs);
   gp_array_finish(&copy->ending);
   gp_labels_finish(&copy->open_labels);
   gp_amdgpu_new_code_finish(&copy->new_code);
}

void
gp_amdgpu_copy_finish(struct gp_amdgpu_copy *copy)
{
   gp_amdgpu_copy_reset(copy);
   keep_buffers(copy, 0);
   gp_array_finish(&copy->buffers);
}

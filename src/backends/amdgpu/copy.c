/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/copy.h"

#include <errno.h>
#include <string.h>

#include "backends/message.h"

#define FIRST_BLOCK_SIZE_B (256u << 10)

struct walk {
   struct gp_amdgpu_copy *copy;
   amdgpu_device_handle device;
   const struct gp_amdgpu_copy_hooks *hooks;
   struct gp_note_reader reader;
};

static int
get_block(void *data, uint32_t min_size_dw, struct gp_amdgpu_block *out)
{
   struct walk *walk = data;
   const struct gp_amdgpu_buffer *buffer;

   const int result = gp_amdgpu_blocks_take(&walk->copy->blocks, walk->device, FIRST_BLOCK_SIZE_B,
                                            (uint64_t)min_size_dw * sizeof(uint32_t), &buffer);
   if (result)
      return gp_set_error(result, "no GPU memory for the copy: %m");

   *out =
      (struct gp_amdgpu_block){buffer->map, buffer->gpu_address, buffer->size_B / sizeof(uint32_t)};
   return 0;
}

static int
on_carrier(void *data, struct gp_amdgpu_copier *copier, uint64_t offset_B, uint32_t value)
{
   struct walk *walk = data;
   struct gp_note note;

   const int result = gp_note_read(&walk->reader, value, &note);
   if (result <= 0)
      return result ? gp_set_error(result, "the driver changed the layer's buffer markers") : 0;
   return walk->hooks->on_note(walk->hooks->data, copier, &note);
}

static int
before_work(void *data, struct gp_amdgpu_copier *copier, const struct gp_amdgpu_work *work)
{
   const struct gp_amdgpu_copy_hooks *hooks = ((struct walk *)data)->hooks;

   return hooks->before_work ? hooks->before_work(hooks->data, copier, work) : 0;
}

static int
after_work(void *data, struct gp_amdgpu_copier *copier, const struct gp_amdgpu_work *work)
{
   const struct gp_amdgpu_copy_hooks *hooks = ((struct walk *)data)->hooks;

   return hooks->after_work ? hooks->after_work(hooks->data, copier, work) : 0;
}

/* A preamble runs before the counters start, or not at all if the kernel finds it redundant. */
static int
copy_ibs(struct gp_amdgpu_copy *copy, struct gp_amdgpu_copier *copier,
         const struct gp_amdgpu_request *request)
{
   const struct drm_amdgpu_cs_in *cs = &request->cs->in;
   const struct drm_amdgpu_cs_chunk_ib *chunk;
   uint32_t cursor = 0;
   int result = 0;

   for (bool is_first = true; !result && (chunk = gp_amdgpu_cs_next_ib(cs, &cursor));
        is_first = false) {
      const struct gp_amdgpu_ib ib = {chunk->va_start, chunk->ib_bytes};
      const bool is_preamble =
         (chunk->flags & AMDGPU_IB_FLAG_PREAMBLE) ||
         (is_first && request->has_preamble && gp_amdgpu_cs_next_ib(cs, &(uint32_t){cursor}));

      struct gp_amdgpu_ib *out = gp_array_add(&copy->ibs, struct gp_amdgpu_ib);
      if (!out)
         return gp_set_error(-ENOMEM, "%m");
      result =
         is_preamble ? gp_amdgpu_copier_scan(copier, &ib) : gp_amdgpu_copier_copy(copier, &ib, out);
   }
   return result;
}

int
gp_amdgpu_copy_job(struct gp_amdgpu_copy *copy, amdgpu_device_handle device,
                   const struct gp_amdgpu_request *request,
                   const struct gp_amdgpu_copy_hooks *hooks)
{
   const struct gp_amdgpu_carriers *carriers = request->notes->carriers;
   struct walk walk = {.copy = copy, .device = device, .hooks = hooks};
   struct drm_amdgpu_info_hw_ip engine;

   int result = amdgpu_query_hw_ip_info(device, AMDGPU_HW_IP_COMPUTE, 0, &engine);
   if (result)
      return gp_set_error(result, "the kernel does not describe the GPU's engines: %m");

   const struct gp_amdgpu_copier_desc desc = {
      .gfx_major = engine.hw_ip_version_major,
      .ip_type = request->entity.ip_type,
      .memory = gp_amdgpu_address_map_get_memory(amdgpu_device_get_fd(device)),
      .shaders = hooks->shaders,
      .carrier_address = carriers ? carriers->address : 0,
      .carrier_size_B = carriers ? carriers->size_B : 0,
      .get_block = get_block,
      .on_carrier = on_carrier,
      .before_work = before_work,
      .after_work = after_work,
      .data = &walk,
   };
   struct gp_amdgpu_copier *copier = gp_amdgpu_copier_create(&desc);
   if (!copier)
      return gp_set_error(-ENOMEM, "%m");

   result = copy_ibs(copy, copier, request);
   copy->num_unseen_calls = gp_amdgpu_copier_count_unseen_calls(copier);
   gp_amdgpu_copier_destroy(copier);
   return result;
}

void
gp_amdgpu_copy_commit(const struct gp_amdgpu_copy *copy, const struct gp_amdgpu_request *request)
{
   struct gp_amdgpu_notes *notes = request->notes;

   gp_labels_copy(&notes->command_labels, &copy->open_labels);
   gp_labels_finish(&notes->inserted_labels);
   notes->queue_labels.num_old = notes->queue_labels.count;
   notes->follows_unseen_work = false;
}

void
gp_amdgpu_copy_reset(struct gp_amdgpu_copy *copy)
{
   gp_amdgpu_blocks_reset(&copy->blocks);
   gp_array_finish(&copy->ibs);
   gp_array_finish(&copy->opening);
   gp_array_finish(&copy->ending);
   copy->num_unseen_calls = 0;
   gp_labels_finish(&copy->open_labels);
   gp_amdgpu_pipelines_free(copy->new_pipelines);
   copy->new_pipelines = NULL;
}

void
gp_amdgpu_copy_finish(struct gp_amdgpu_copy *copy)
{
   gp_amdgpu_copy_reset(copy);
   gp_amdgpu_blocks_finish(&copy->blocks);
}

static int
compare_with_probe(void *data, struct gp_amdgpu_copier *copier, const struct gp_note *note)
{
   struct gp_amdgpu_probe *probe = data;

   if (note->text && !strcmp(note->text, probe->text))
      probe->is_seen = true;
   return 0;
}

void
gp_amdgpu_find_probe(amdgpu_device_handle device, const struct gp_amdgpu_request *request)
{
   struct gp_amdgpu_probe *probe = request->notes->probe;
   const struct gp_amdgpu_copy_hooks hooks = {.on_note = compare_with_probe, .data = probe};
   struct gp_amdgpu_copy copy = {0};

   if (gp_amdgpu_copy_job(&copy, device, request, &hooks))
      probe->is_seen = false;
   gp_amdgpu_copy_finish(&copy);
}

/* SPDX-License-Identifier: MIT */

/* One pass over the PC samples of a .gpuprof file, which gives each its code and its dispatch. */

#include <stdlib.h>
#include <string.h>

#include "common/capture/file_pc.h"
#include "common/capture/pc_dispatches.h"
#include "common/capture/pc_loads.h"
#include "common/capture/pc_totals.h"
#include "common/log.h"

/* Few enough to stay in the first cache. */
#define BATCH_RECORDS 64u

struct gpu {
   /* What the next chunk opens with, if none is missing. */
   struct gp_file_pc_head expected;
   struct gp_pc_loads loads;
   struct gp_pc_dispatches dispatches;
};

static void
unload_id(struct gpu *gpu, uint64_t id)
{
   gp_pc_loads_remove(&gpu->loads, gp_pc_loads_find_id(&gpu->loads, id));
}

/* Forget whatever a missing chunk may have ended: unknown is better than wrong. */
static void
catch_up(struct gp_pc_walk *walk, struct gpu *gpu, const struct gp_file_pc_head *head)
{
   walk->has_missed |= head->num_unloads != gpu->expected.num_unloads ||
                       head->unloaded_ids != gpu->expected.unloaded_ids;
   if (head->num_unloads == gpu->expected.num_unloads + 1)
      unload_id(gpu, head->unloaded_ids ^ gpu->expected.unloaded_ids);
   else if (head->num_unloads != gpu->expected.num_unloads)
      gp_pc_loads_finish(&gpu->loads);

   if (head->num_dispatches != gpu->expected.num_dispatches)
      gp_pc_dispatches_finish(&gpu->dispatches);
   gpu->expected = *head;
}

static int
compare_stored_index(const void *key, const void *element)
{
   const uint32_t wanted = *(const uint32_t *)key;
   const struct gp_code *code = element;

   return (wanted > code->stored_index) - (wanted < code->stored_index);
}

static int
add_load(struct gp_pc_walk *walk, struct gpu *gpu, const struct gp_file_pc_load *stored)
{
   const struct gp_pc_load *other;

   while ((other = gp_pc_loads_find(&gpu->loads, stored->start, stored->size_B)))
      gp_pc_loads_remove(&gpu->loads, other);
   if (!stored->size_B)
      return 0;

   const struct gp_code *code = walk->num_codes
                                   ? bsearch(&stored->code_index, walk->capture->codes.data,
                                             walk->num_codes, sizeof(*code), compare_stored_index)
                                   : NULL;
   walk->has_missed |= !code;
   if (!code)
      return 0;

   const struct gp_pc_load loaded = {stored->start, stored->size_B, stored->load_address,
                                     stored->id, code->info.index};
   return gp_pc_loads_add(&gpu->loads, &loaded) ? gp_fail_no_memory(&walk->capture->log) : 0;
}

static void
unload(struct gpu *gpu, const struct gp_file_pc_unload *stored)
{
   unload_id(gpu, stored->id);
   gpu->expected.num_unloads++;
   gpu->expected.unloaded_ids ^= stored->id;
}

/* The address may be that of the kernel's descriptor, which lies before the instructions. */
static const struct gp_pc_load *
find_kernel(const struct gpu *gpu, uint64_t address)
{
   const struct gp_pc_load *load = gp_pc_loads_find(&gpu->loads, address, UINT64_MAX - address);

   return load && load->load_address <= address ? load : NULL;
}

static int
visit_dispatch(const struct gp_pc_walk *walk, struct gpu *gpu,
               const struct gp_file_pc_dispatch *stored)
{
   const struct gp_pc_load *load = find_kernel(gpu, stored->kernel_address);
   struct gpuprof_pc_dispatch dispatch = {
      .struct_size = sizeof(dispatch),
      .id = stored->id,
      .doorbell = stored->doorbell,
      .slot = stored->slot,
      .ticks = stored->ticks,
      .kernel_address = stored->kernel_address,
      .code = load ? load->code : GPUPROF_NO_CODE,
      .vaddr = stored->kernel_address - (load ? load->load_address : 0),
   };
   memcpy(dispatch.grid, stored->grid, sizeof(dispatch.grid));
   memcpy(dispatch.group, stored->group, sizeof(dispatch.group));

   gpu->expected.num_dispatches++;
   if (!walk->visitor->total && gp_pc_dispatches_add(&gpu->dispatches, &dispatch))
      return gp_fail_no_memory(&walk->capture->log);
   return walk->visitor->dispatch
             ? walk->visitor->dispatch(walk->data, stored->head.source, &dispatch)
             : 0;
}

static int
visit_samples(const struct gp_pc_walk *walk, const struct gpu *gpu,
              struct gpuprof_pc_sample *samples, uint32_t count)
{
   const struct gp_pc_load *last = NULL;

   for (struct gpuprof_pc_sample *sample = samples; sample < samples + count; sample++) {
      if (unlikely(!last || sample->vaddr - last->start >= last->size_B))
         last = gp_pc_loads_find(&gpu->loads, sample->vaddr, 1);
      if (likely(last)) {
         sample->code = last->code;
         sample->vaddr -= last->load_address;
      }
      sample->source = gpu->expected.source;
      sample->dispatch = gp_pc_dispatches_find(&gpu->dispatches, sample);

      const int result = walk->visitor->sample(walk->data, sample);
      if (result)
         return result;
   }
   return 0;
}

static int
visit_records(struct gp_pc_walk *walk, const struct gpu *gpu,
              const struct gp_file_pc_records *stored, uint32_t num_records,
              const struct gp_pc_hits *hits)
{
   const struct gp_pc_decoder *decoder = gp_find_pc_decoder(stored->source.target);
   const uint8_t *records = (const uint8_t *)(stored + 1);
   struct gpuprof_pc_sample samples[BATCH_RECORDS];
   int result = 0;

   if (!decoder && num_records) {
      return gp_fail(&walk->capture->log, -ENODEV,
                     "%s: this build cannot decode the PC samples of the GPU \"%s\"",
                     walk->capture->path, stored->source.target);
   }
   if (hits) {
      walk->num_invalid += num_records - hits->count;
      return gp_pc_totals_add(walk->totals, &gpu->loads, stored->source.method, hits->all,
                              hits->count);
   }

   for (size_t first = 0; !result && first < num_records; first += BATCH_RECORDS) {
      const uint32_t count = MIN2(num_records - first, BATCH_RECORDS);
      const uint32_t num_valid = decoder->decode(
         decoder, stored->source.method, records + first * GPUPROF_PC_RECORD_B, count, samples);

      walk->num_invalid += count - num_valid;
      if (walk->visitor->sample)
         result = visit_samples(walk, gpu, samples, num_valid);
   }
   return result;
}

/* It and those before it are added if they are new. NULL if out of memory. */
static struct gpu *
reach_gpu(struct gp_pc_walk *walk, uint32_t source)
{
   const size_t needed_B = (source + 1) * sizeof(struct gpu);

   if (needed_B > walk->gpus.size_B && !gp_array_grow(&walk->gpus, needed_B - walk->gpus.size_B))
      return NULL;
   return gp_array_at(&walk->gpus, struct gpu, source);
}

int
gp_pc_walk_take(void *data, const struct gp_file_chunk *chunk, const void *payload,
                const struct gp_pc_hits *hits)
{
   struct gp_pc_walk *walk = data;
   const struct gp_file_pc_head *head = payload;

   /* Opening the file has reported these. */
   if (chunk->damage || chunk->skipped || gp_file_check_pc_chunk(chunk, payload) ||
       head->source >= gp_array_count(&walk->capture->pc.sources, struct gpuprof_pc_source))
      return 0;

   struct gpu *gpu = reach_gpu(walk, head->source);
   if (!gpu)
      return gp_fail_no_memory(&walk->capture->log);
   catch_up(walk, gpu, head);

   switch (chunk->type) {
   case GP_CHUNK_PC_LOAD:
      return add_load(walk, gpu, payload);
   case GP_CHUNK_PC_UNLOAD:
      unload(gpu, payload);
      return 0;
   case GP_CHUNK_PC_DISPATCH:
      return visit_dispatch(walk, gpu, payload);
   default:
      return visit_records(walk, gpu, payload, gp_file_count_pc_records(chunk), hits);
   }
}

void
gp_pc_walk_finish(struct gp_pc_walk *walk)
{
   gp_array_foreach(&walk->gpus, struct gpu, gpu) {
      gp_pc_loads_finish(&gpu->loads);
      gp_pc_dispatches_finish(&gpu->dispatches);
   }
   gp_array_finish(&walk->gpus);
   free(walk->totals);
}

static int
visit_chunks(struct gp_pc_walk *walk, uint32_t types)
{
   const struct gpuprof_capture *capture = walk->capture;
   struct gp_read_ahead ahead = {0};
   struct gp_array payload = {0};
   int result = 0;

   for (uint64_t offset_B = sizeof(struct gp_file_header); !result && offset_B < capture->size_B;) {
      struct gp_file_chunk chunk;

      result = gp_file_read_chunk(capture, &offset_B, types, &ahead, &payload, &chunk);
      if (!result)
         result = gp_pc_walk_take(walk, &chunk, payload.data, NULL);
   }
   gp_array_finish(&payload);
   return result;
}

static int
give_counted(struct gp_pc_walk *walk)
{
   const struct gp_pc_samples *pc = &walk->capture->pc;
   int result = walk->visitor->dispatch ? visit_chunks(walk, GP_PC_EVENT_CHUNKS) : 0;

   walk->num_invalid = pc->num_invalid;
   gp_array_foreach(&pc->totals, const struct gpuprof_pc_total, total) {
      if (!result)
         result = walk->visitor->total(walk->data, total);
   }
   return result;
}

static int
count_anew(struct gp_pc_walk *walk)
{
   walk->totals = gp_pc_totals_create(walk->visitor, walk->data);
   if (!walk->totals)
      return gp_fail_no_memory(&walk->capture->log);

   const int result = gp_file_read_pc_hits(walk->capture, gp_pc_walk_take, walk);
   return result ? result : gp_pc_totals_flush(walk->totals);
}

int
gp_file_visit_pc_samples(const struct gpuprof_capture *capture,
                         const struct gpuprof_pc_visitor *visitor, void *data,
                         uint64_t *num_invalid)
{
   const struct gp_file_state *state = capture->data;
   struct gp_pc_walk walk = {capture, visitor, data, state->num_codes};
   int result;

   if (visitor->total)
      result = capture->pc.is_uncounted ? count_anew(&walk) : give_counted(&walk);
   else
      result = visit_chunks(&walk, GP_PC_EVENT_CHUNKS | BITFIELD_BIT(GP_CHUNK_PC_RECORDS));

   *num_invalid += walk.num_invalid;
   gp_pc_walk_finish(&walk);
   return result;
}

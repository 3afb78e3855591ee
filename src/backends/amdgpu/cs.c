/* SPDX-License-Identifier: MIT */

/* The kernel's rules are those of Linux drivers/gpu/drm/amd/amdgpu/amdgpu_cs.c and amdgpu_ib.c. */

#include "backends/amdgpu/cs.h"

#include <stdlib.h>
#include <string.h>

/* Linux amdgpu_ring.c, amdgpu_ring_max_ibs(). It allows 125 on compute, but older kernels fit one
 * fewer (Mesa src/amd/common/ac_gpu_info.c).
 */
#define MAX_GRAPHICS_IBS 192
#define MAX_COMPUTE_IBS  124

/* Linux include/uapi/drm/amdgpu_drm.h, AMDGPU_CHUNK_ID_CP_GFX_SHADOW. */
#define LAST_KNOWN_CHUNK_ID 0x0a

enum {
   OUR_START,
   OUR_STOP,
   OUR_WAIT,
   OUR_SIGNAL,
   NUM_OUR_CHUNKS
};

struct replacement {
   struct drm_amdgpu_cs_chunk chunk;
   struct drm_amdgpu_cs_chunk_ib ib;
};

/* One allocation: this, the signals, a replacement for each chunk, then the chunks' addresses. */
struct spliced {
   struct drm_amdgpu_cs_chunk chunks[NUM_OUR_CHUNKS];
   struct drm_amdgpu_cs_chunk_ib start;
   struct drm_amdgpu_cs_chunk_ib stop;
   struct drm_amdgpu_cs_chunk_syncobj wait;
   struct drm_amdgpu_cs_chunk_syncobj signals[];
};

static const struct drm_amdgpu_cs_chunk *
get_chunk(const struct drm_amdgpu_cs_in *cs, uint32_t index)
{
   const uint64_t *addresses = (const void *)(uintptr_t)cs->chunks;
   return (const void *)(uintptr_t)addresses[index];
}

static const void *
get_data(const struct drm_amdgpu_cs_chunk *chunk)
{
   return (const void *)(uintptr_t)chunk->chunk_data;
}

/* NULL for a chunk of another kind. */
static const struct drm_amdgpu_cs_chunk_ib *
get_ib(const struct drm_amdgpu_cs_in *cs, uint32_t index)
{
   const struct drm_amdgpu_cs_chunk *chunk = get_chunk(cs, index);
   return chunk->chunk_id == AMDGPU_CHUNK_ID_IB ? get_data(chunk) : NULL;
}

/* The index of the first IB chunk from there on, or the number of chunks. */
static uint32_t
find_ib(const struct drm_amdgpu_cs_in *cs, uint32_t index)
{
   while (index < cs->num_chunks && !get_ib(cs, index))
      index++;
   return index;
}

const struct drm_amdgpu_cs_chunk_ib *
gp_amdgpu_cs_next_ib(const struct drm_amdgpu_cs_in *cs, uint32_t *cursor)
{
   *cursor = find_ib(cs, *cursor);
   return *cursor < cs->num_chunks ? get_ib(cs, (*cursor)++) : NULL;
}

static const struct drm_amdgpu_cs_chunk_ib *
get_last_ib(const struct drm_amdgpu_cs_in *cs)
{
   const struct drm_amdgpu_cs_chunk_ib *ib = NULL;
   for (uint32_t i = cs->num_chunks; i > 0 && !ib; i--)
      ib = get_ib(cs, i - 1);
   return ib;
}

/* The size of an entry in a chunk of syncobjs to signal; 0 for a chunk of another kind. */
static size_t
get_signal_size_B(const struct drm_amdgpu_cs_chunk *chunk)
{
   if (chunk->chunk_id == AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL)
      return sizeof(struct drm_amdgpu_cs_chunk_syncobj);
   if (chunk->chunk_id == AMDGPU_CHUNK_ID_SYNCOBJ_OUT)
      return sizeof(struct drm_amdgpu_cs_chunk_sem);
   return 0;
}

static size_t
count_signals(const struct drm_amdgpu_cs_chunk *chunk)
{
   const size_t size_B = get_signal_size_B(chunk);
   return size_B ? chunk->length_dw * sizeof(uint32_t) / size_B : 0;
}

bool
gp_amdgpu_cs_get_entity(const struct drm_amdgpu_cs_in *cs, struct gp_amdgpu_entity *out)
{
   const struct drm_amdgpu_cs_chunk_ib *ib = get_last_ib(cs);
   if (ib)
      *out = (struct gp_amdgpu_entity){cs->ctx_id, ib->ip_type, ib->ring};
   return ib;
}

static bool
refuse(enum gp_gap_reason *out, enum gp_gap_reason reason)
{
   *out = reason;
   return false;
}

bool
gp_amdgpu_cs_can_splice(const struct drm_amdgpu_cs_in *cs, enum gp_gap_reason *reason)
{
   const struct drm_amdgpu_cs_chunk_ib *leader = get_last_ib(cs);
   uint32_t num_ibs = 2;

   if (leader->ip_type != AMDGPU_HW_IP_GFX && leader->ip_type != AMDGPU_HW_IP_COMPUTE)
      return refuse(reason, GP_GAP_OTHER_ENGINE);

   for (uint32_t i = 0; i < cs->num_chunks; i++) {
      const uint32_t id = get_chunk(cs, i)->chunk_id;
      const struct drm_amdgpu_cs_chunk_ib *ib = get_ib(cs, i);

      if (id > LAST_KNOWN_CHUNK_ID)
         return refuse(reason, GP_GAP_UNKNOWN_FORM);
      /* Waiting only for another job to start is how a gang was made before kernels had them. */
      if (id == AMDGPU_CHUNK_ID_SCHEDULED_DEPENDENCIES)
         return refuse(reason, GP_GAP_GANG);
      if (!ib)
         continue;
      if (ib->ip_type != leader->ip_type || ib->ring != leader->ring)
         return refuse(reason, GP_GAP_GANG);
      if (ib->flags & AMDGPU_IB_FLAGS_SECURE)
         return refuse(reason, GP_GAP_SECURE);
      if (ib->flags & AMDGPU_IB_FLAG_CE)
         return refuse(reason, GP_GAP_UNKNOWN_FORM);
      num_ibs++;
   }

   if (num_ibs > (leader->ip_type == AMDGPU_HW_IP_GFX ? MAX_GRAPHICS_IBS : MAX_COMPUTE_IBS))
      return refuse(reason, GP_GAP_IB_LIMIT);
   return true;
}

static struct drm_amdgpu_cs_chunk_ib
make_ib(const struct drm_amdgpu_cs_chunk_ib *neighbour, const struct gp_amdgpu_ib *ib,
        uint32_t inherited_flags)
{
   return (struct drm_amdgpu_cs_chunk_ib){
      .flags = neighbour->flags & inherited_flags,
      .va_start = ib->gpu_address,
      .ib_bytes = ib->size_B,
      .ip_type = neighbour->ip_type,
      .ip_instance = neighbour->ip_instance,
      .ring = neighbour->ring,
   };
}

static uint64_t
make_chunk(struct drm_amdgpu_cs_chunk *chunk, uint32_t id, const void *data, size_t size_B)
{
   *chunk = (struct drm_amdgpu_cs_chunk){id, size_B / sizeof(uint32_t), (uintptr_t)data};
   return (uintptr_t)chunk;
}

static uint64_t
replace_ib(struct replacement *replacement, const struct drm_amdgpu_cs_chunk_ib *original,
           const struct gp_amdgpu_ib *copy)
{
   replacement->ib = make_ib(original, copy, ~AMDGPU_IB_FLAG_PREEMPT);
   return make_chunk(&replacement->chunk, AMDGPU_CHUNK_ID_IB, &replacement->ib,
                     sizeof(replacement->ib));
}

/* A job has at most one chunk of syncobjs to signal, so ours takes the driver's entries in. A
 * binary entry is a timeline entry cut off after the handle, and point 0 means the same.
 */
static void
copy_signals(const struct drm_amdgpu_cs_in *cs, struct drm_amdgpu_cs_chunk_syncobj *signals)
{
   for (uint32_t i = 0; i < cs->num_chunks; i++) {
      const struct drm_amdgpu_cs_chunk *chunk = get_chunk(cs, i);
      const size_t size_B = get_signal_size_B(chunk);

      for (size_t j = 0; j < count_signals(chunk); j++)
         memcpy(signals++, (const char *)get_data(chunk) + j * size_B, size_B);
   }
}

void *
gp_amdgpu_cs_splice(const struct drm_amdgpu_cs_in *cs, const struct gp_amdgpu_splice *splice,
                    struct drm_amdgpu_cs_in *out)
{
   size_t num_signals = 1;
   for (uint32_t i = 0; i < cs->num_chunks; i++)
      num_signals += count_signals(get_chunk(cs, i));

   const size_t signals_size_B = num_signals * sizeof(struct drm_amdgpu_cs_chunk_syncobj);
   struct spliced *ours =
      calloc(1, sizeof(*ours) + signals_size_B + cs->num_chunks * sizeof(struct replacement) +
                   (cs->num_chunks + NUM_OUR_CHUNKS) * sizeof(uint64_t));
   if (!ours)
      return NULL;

   const uint32_t first = find_ib(cs, 0), second = find_ib(cs, first + 1);
   const uint32_t start_index = splice->after_preamble && second < cs->num_chunks ? second : first;

   /* The kernel reads one flag from a job's first IB and another from its last. */
   ours->start = make_ib(get_ib(cs, start_index), &splice->start, AMDGPU_IB_FLAG_EMIT_MEM_SYNC);
   ours->stop = make_ib(get_last_ib(cs), &splice->stop, AMDGPU_IB_FLAG_TC_WB_NOT_INVALIDATE);
   ours->wait.handle = splice->timeline;
   ours->wait.point = splice->wait_point;
   copy_signals(cs, ours->signals);
   ours->signals[num_signals - 1].handle = splice->timeline;
   ours->signals[num_signals - 1].point = splice->signal_point;

   struct replacement *replacements = (struct replacement *)&ours->signals[num_signals];
   const struct gp_amdgpu_ib *next_copy = splice->copies;
   uint64_t *list = (uint64_t *)&replacements[cs->num_chunks];
   uint32_t count = 0;

   for (uint32_t i = 0; i < cs->num_chunks; i++) {
      if (i == start_index && splice->start.size_B) {
         list[count++] = make_chunk(&ours->chunks[OUR_START], AMDGPU_CHUNK_ID_IB, &ours->start,
                                    sizeof(ours->start));
      }

      const struct gp_amdgpu_ib *copy = next_copy && get_ib(cs, i) ? next_copy++ : NULL;
      if (copy && copy->size_B)
         list[count++] = replace_ib(&replacements[i], get_ib(cs, i), copy);
      else if (!get_signal_size_B(get_chunk(cs, i)))
         list[count++] = (uintptr_t)get_chunk(cs, i);
   }
   if (splice->stop.size_B) {
      list[count++] =
         make_chunk(&ours->chunks[OUR_STOP], AMDGPU_CHUNK_ID_IB, &ours->stop, sizeof(ours->stop));
   }
   if (splice->wait_point) {
      list[count++] = make_chunk(&ours->chunks[OUR_WAIT], AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT,
                                 &ours->wait, sizeof(ours->wait));
   }
   list[count++] = make_chunk(&ours->chunks[OUR_SIGNAL], AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL,
                              ours->signals, signals_size_B);

   *out = *cs;
   out->chunks = (uintptr_t)list;
   out->num_chunks = count;
   return ours;
}

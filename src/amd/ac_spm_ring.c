/* SPDX-License-Identifier: MIT */

/* The ring's rules are those of SpmTraceLayout in PAL's inc/core/palPerfExperiment.h. */

#include "amd/ac_spm_ring.h"

#include <assert.h>
#include <inttypes.h>

#include "common/log.h"

/* Before GC 11.0.1 the RLC can write past the ring's end. KFD allows this much for it
 * (drivers/gpu/drm/amd/amdkfd/kfd_spm.c in ROCm/amdgpu).
 */
#define OVERRUN_B 0x400

static_assert(offsetof(struct ac_spm_buffer, write_pointer) % AC_SPM_LINE_B == 0,
              "the ring must start on a line");

uint32_t
ac_spm_get_max_samples(const struct ac_spm *spm, uint64_t ring_size_B)
{
   return (ring_size_B - AC_SPM_LINE_B) / ac_spm_get_sample_size(spm);
}

int
ac_spm_get_buffer_size(const struct ac_spm *spm, uint64_t ring_size_B, uint64_t *size_B)
{
   const uint32_t sample_size_B = ac_spm_get_sample_size(spm);
   const uint32_t min_size_B = AC_SPM_LINE_B + sample_size_B;

   if (ring_size_B < min_size_B || ring_size_B > UINT32_MAX) {
      return gp_fail(&spm->chip->base.log, -ERANGE,
                     "a buffer size of %" PRIu64 " bytes is out of range: these counters take at "
                     "least %u bytes, and the hardware less than 4G",
                     ring_size_B, min_size_B);
   }

   *size_B = sizeof(struct ac_spm_buffer) +
             (uint64_t)ac_spm_get_max_samples(spm, ring_size_B) * sample_size_B + OVERRUN_B;
   return 0;
}

void
ac_spm_reset_ring(const struct ac_spm_ring *ring)
{
   ring->map->end_ticks = 0;
}

void
ac_spm_get_trace(const struct ac_spm *spm, const struct ac_spm_ring *ring, struct gp_segment *out)
{
   const struct ac_spm_buffer *buffer = ring->map;
   const size_t sample_size_B = ac_spm_get_sample_size(spm);
   const uint64_t capacity_B = (uint64_t)ring->max_samples * sample_size_B;
   uint64_t written_B =
      (uint64_t)buffer->write_pointer * spm->chip->generation->write_pointer_unit_B;

   /* The packets zeroed this timestamp, and no real one is zero. */
   const bool is_full =
      gp_layout_read_timestamp(&spm->layout, buffer->samples + capacity_B - sample_size_B);

   if (!buffer->end_ticks || (!is_full && written_B > capacity_B)) {
      *out = (struct gp_segment){.flags = GPUPROF_FLAG_LOST};
      return;
   }

   *out = (struct gp_segment){.begin_ticks = buffer->begin_ticks, .end_ticks = buffer->end_ticks};
   if (!is_full) {
      out->spans[0].samples = buffer->samples;
      out->spans[0].num_samples = written_B / sample_size_B;
      return;
   }

   /* The pointer is at the oldest sample, unless the stop tore that one. */
   written_B %= capacity_B;
   const uint32_t oldest = DIV_ROUND_UP(written_B, sample_size_B);

   out->flags = GPUPROF_FLAG_WRAPPED;
   out->spans[0].samples = buffer->samples + oldest * sample_size_B;
   out->spans[0].num_samples = ring->max_samples - oldest;
   out->spans[1].samples = buffer->samples;
   out->spans[1].num_samples = written_B / sample_size_B;
}

uint32_t
ac_spm_get_num_samples(const struct ac_spm *spm, const struct ac_spm_ring *ring)
{
   struct gp_segment segment;

   ac_spm_get_trace(spm, ring, &segment);
   return segment.spans[0].num_samples + segment.spans[1].num_samples;
}

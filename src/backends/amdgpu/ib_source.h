/* SPDX-License-Identifier: MIT */

/* The driver's IBs in one job. Their memory is slow to read, so each is read whole, and once. */

#ifndef GP_AMDGPU_IB_SOURCE_H
#define GP_AMDGPU_IB_SOURCE_H

#include "backends/amdgpu/ib_copier.h"
#include "util/array.h"
#include "util/map.h"

struct gp_amdgpu_source_ib {
   uint64_t address;
   uint32_t size_dw;
   /* By the GPU. */
   bool is_writable;
   /* For the caller: the last chain that it was a link of. */
   uint32_t chain;
   uint32_t commands[];
};

struct gp_amdgpu_ib_source {
   const struct gp_amdgpu_memory *memory;

   /* The rest starts as zeroes. */
   struct gp_map indices;
   struct gp_array ibs;
   uint32_t num_runs;
   uint64_t run_dw;
   /* The address ranges of the writable IBs, and those that packets write to. */
   struct gp_array writable_ranges;
   struct gp_array written_ranges;
};

void
gp_amdgpu_ib_source_finish(struct gp_amdgpu_ib_source *source);

/* Get an IB that is about to run, and count it against the job's limits. It lasts as long as the
 * source. A failure of any of these functions leaves its cause for gp_get_error().
 */
int
gp_amdgpu_ib_source_get(struct gp_amdgpu_ib_source *source, uint64_t address, uint32_t size_dw,
                        struct gp_amdgpu_source_ib **out);

/* Note the memory that a type-3 packet writes to, if any. */
int
gp_amdgpu_ib_source_note_write(struct gp_amdgpu_ib_source *source, const uint32_t *packet,
                               uint32_t size_dw);

/* Returns -ENOTSUP if a noted packet patches one of the IBs, which a copy would miss. */
int
gp_amdgpu_ib_source_check_writes(struct gp_amdgpu_ib_source *source);

static inline uint64_t
gp_amdgpu_get_packet_address(const uint32_t *low_and_high)
{
   return gp_amdgpu_trim_address(low_and_high[0] | (uint64_t)low_and_high[1] << 32);
}

#endif

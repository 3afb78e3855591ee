/* SPDX-License-Identifier: MIT */

#ifndef AC_SQTT_BUFFER_H
#define AC_SQTT_BUFFER_H

#include <gpuprof/trace.h>

#include "amd/sqtt/ac_sqtt.h"
#include "registers/amd_sqtt.h"

/* What our packets write. It has a page to itself, and the engines' tokens follow in their order.
 */
struct ac_sqtt_header {
   uint64_t begin_ticks;
   /* Zero until the results have been written. */
   uint64_t end_ticks;
   uint32_t idle_fence;
   uint32_t results[GPUPROF_AMD_MAX_SE][AC_SQTT_NUM_RESULTS];
};

struct ac_sqtt_buffer {
   uint64_t gpu_address;
   struct ac_sqtt_header *map;
   /* Whole pages. */
   uint64_t engine_size_B;
};

/* Where an engine's tokens start. For the index past the last, this is the buffer's size. */
static inline uint64_t
ac_sqtt_get_data_offset(uint64_t engine_size_B, uint32_t index)
{
   return SQTT_PAGE_B + index * engine_size_B;
}

/* Logs and returns -ERANGE for a size that the hardware cannot use. */
int
ac_sqtt_check_engine_size(const struct ac_sqtt *sqtt, uint64_t size_B);

/* Read an engine's part of a buffer whose job has ended. Returns its tokens. */
const uint8_t *
ac_sqtt_get_trace(const struct ac_sqtt *sqtt, const struct ac_sqtt_buffer *buffer, uint32_t index,
                  struct gpuprof_trace_piece *out);

#endif

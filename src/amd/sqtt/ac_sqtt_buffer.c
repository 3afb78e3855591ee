/* SPDX-License-Identifier: MIT */

/* How a full buffer shows is from ac_is_sqtt_complete in Mesa's src/amd/common/ac_sqtt.c, and from
 * aqlprofile's src/core/threadtrace.cpp.
 */

#include "amd/sqtt/ac_sqtt_buffer.h"

#include <inttypes.h>

#include "common/log.h"

/* SqttMaximumBufferSize in PAL's gfx9PerfCtrInfo.h and gfx12PerfCtrInfo.h. */
#define MAX_ENGINE_SIZE_B (UINT64_C(2) << 30)

int
ac_sqtt_check_engine_size(const struct ac_sqtt *sqtt, uint64_t size_B)
{
   if (size_B && size_B <= MAX_ENGINE_SIZE_B)
      return 0;

   return gp_fail(&sqtt->chip->base.log, -ERANGE,
                  "a buffer size of %" PRIu64 " bytes is out of range: an engine's thread trace "
                  "takes 4K to 2G",
                  size_B);
}

/* The next run will differ, so this adds a quarter. The counter does not always say. */
static uint64_t
get_needed_size(const struct ac_sqtt_generation *generation, uint64_t size_B, uint64_t written_B,
                uint32_t counter)
{
   const uint64_t produced_B =
      generation->counts_lines ? (uint64_t)counter * SQTT_LINE_B : written_B + counter;
   if (produced_B <= written_B)
      return 2 * size_B;

   return UINT64_C(1) << (64 - __builtin_clzll(produced_B + produced_B / 4));
}

const uint8_t *
ac_sqtt_get_trace(const struct ac_sqtt *sqtt, const struct ac_sqtt_buffer *buffer, uint32_t index,
                  struct gpuprof_trace_piece *out)
{
   const struct ac_sqtt_generation *generation = sqtt->generation;
   const uint32_t *results = buffer->map->results[index];
   const uint64_t offset_B = ac_sqtt_get_data_offset(buffer->engine_size_B, index);
   const uint8_t *tokens = (const uint8_t *)buffer->map + offset_B;

   *out = (struct gpuprof_trace_piece){
      .se = sqtt->engines[index].se,
      .unit = sqtt->engines[index].unit,
      .flags = sqtt->chip->base.info.simulated ? GPUPROF_FLAG_SIMULATED : 0,
   };
   if (!buffer->map->end_ticks) {
      out->flags |= GPUPROF_FLAG_LOST;
      return tokens;
   }

   const uint32_t first_line =
      generation->absolute_write_pointer ? (buffer->gpu_address + offset_B) / SQTT_LINE_B : 0;
   const uint32_t num_lines =
      (results[AC_SQTT_WRITE_POINTER] - first_line) & generation->write_pointer_mask;

   out->begin_ticks = buffer->map->begin_ticks;
   out->end_ticks = buffer->map->end_ticks;
   out->size_B = MIN2((uint64_t)num_lines * SQTT_LINE_B, buffer->engine_size_B);
   if (results[AC_SQTT_STATUS] & generation->write_error)
      out->flags |= GPUPROF_FLAG_LOST;

   /* The pointer stops a line short of the end. A count of dropped bytes is no sign by itself: it
    * can rise while there is room.
    */
   if (out->size_B + SQTT_LINE_B >= buffer->engine_size_B ||
       (results[AC_SQTT_STATUS] & generation->full) ||
       (generation->counts_lines && results[AC_SQTT_COUNTER] > num_lines)) {
      out->flags |= GPUPROF_FLAG_TRUNCATED;
      out->needed_size_B =
         get_needed_size(generation, buffer->engine_size_B, out->size_B, results[AC_SQTT_COUNTER]);
   }
   return tokens;
}

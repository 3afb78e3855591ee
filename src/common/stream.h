/* SPDX-License-Identifier: MIT */

#ifndef GP_STREAM_H
#define GP_STREAM_H

#include <gpuprof/trace.h>

#include "common/layout.h"

struct gpuprof_stream {
   const struct gpuprof_plan *plan;
   struct gpuprof_driver_ops ops;
   void *driver_data;
   struct gpuprof_buffer buffer;
   uint64_t ring_size_B;
};

/* Find the samples of the last job, whose fence has signalled. They stay in the ring. A job that
 * did not reach its STOP packets gives none, and is flagged as lost.
 */
void
gp_stream_read_segment(const struct gpuprof_stream *stream, struct gp_segment *out);

/* The same for the thread trace of one of the plan's num_traced_engines. This returns the bytes,
 * and fills in all of the piece but the job, frame, submit and queue.
 */
const uint8_t *
gp_stream_read_piece(const struct gpuprof_stream *stream, uint32_t index,
                     struct gpuprof_trace_piece *out);

#endif

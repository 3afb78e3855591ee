/* SPDX-License-Identifier: MIT */

#ifndef GP_STREAM_H
#define GP_STREAM_H

#include <gpuprof/stream.h>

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

#endif

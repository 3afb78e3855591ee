/* SPDX-License-Identifier: MIT */

#include "common/capture/trace.h"

#include <unistd.h>

#include "common/capture/filter.h"
#include "common/desc.h"
#include "common/log.h"

struct gp_piece *
gp_capture_add_piece(struct gpuprof_capture *capture, const struct gpuprof_trace_piece *info)
{
   struct gp_piece *piece = gp_array_add_large(&capture->trace.pieces, struct gp_piece);
   if (!piece) {
      (void)gp_fail_no_memory(&capture->log);
      return NULL;
   }

   piece->info = *info;
   piece->info.size_B = 0;
   capture->info.flags |= info->flags;
   capture->info.num_trace_pieces++;
   return piece;
}

int
gp_piece_add_bytes(struct gpuprof_capture *capture, struct gp_piece *piece,
                   const struct gp_extent *extent)
{
   if (gp_extents_append(&piece->bytes, extent))
      return gp_fail_no_memory(&capture->log);

   piece->info.size_B = piece->bytes.size_B;
   return 0;
}

void
gp_trace_finish(struct gp_trace *trace)
{
   gp_array_foreach(&trace->pieces, const struct gp_piece, piece) {
      /* A copy, since a parent or child of this process may still use the pieces. */
      struct gp_extents bytes = piece->bytes;
      gp_extents_finish(&bytes);
   }
   gp_array_finish(&trace->pieces);
   gp_array_foreach(&trace->files, const struct gp_extent, file)
      close(file->fd);
   gp_array_finish(&trace->files);
}

const struct gpuprof_trace_piece *
gpuprof_capture_get_trace_piece(const struct gpuprof_capture *capture, uint32_t index)
{
   if (index >= capture->info.num_trace_pieces)
      return NULL;
   return &gp_array_at(&capture->trace.pieces, struct gp_piece, index)->info;
}

int
gpuprof_capture_decode_trace(const struct gpuprof_capture *capture,
                             const struct gpuprof_trace_visitor *caller_visitor, void *data,
                             struct gpuprof_trace_totals *caller_totals)
{
   if (!capture->info.num_trace_pieces || !capture->trace.decode) {
      return gp_fail(&capture->log, -ENODATA, "%s has no thread trace; record with --trace",
                     capture->path);
   }

   struct gpuprof_trace_visitor visitor;
   gp_copy_desc(&visitor, caller_visitor);

   struct gpuprof_trace_totals totals = {0};
   const int result = capture->filter
                         ? gp_filter_decode_trace(capture, &visitor, data, &totals)
                         : capture->trace.decode(capture, 0, capture->info.num_trace_pieces,
                                                 &visitor, data, &totals);

   if (!result && caller_totals)
      gp_return_desc(caller_totals, &totals);
   return result;
}

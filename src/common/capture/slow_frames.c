/* SPDX-License-Identifier: MIT */

#include "common/capture/slow_frames.h"

#include "common/capture/capture.h"
#include "common/log.h"

struct gp_file_slow_frame
gp_slow_frame_encode(const struct gpuprof_slow_frame *slow)
{
   return (struct gp_file_slow_frame){slow->frame,  slow->first_frame, slow->last_frame,
                                      slow->cpu_ns, slow->gpu_ns,      slow->limit_ns};
}

int
gp_capture_add_slow_frame(struct gpuprof_capture *capture, const struct gp_file_slow_frame *stored)
{
   const struct gpuprof_slow_frame slow = {
      .struct_size = sizeof(slow),
      .frame = stored->frame,
      .first_frame = stored->first_frame,
      .last_frame = stored->last_frame,
      .cpu_ns = stored->cpu_ns,
      .gpu_ns = stored->gpu_ns,
      .limit_ns = stored->limit_ns,
   };

   if (gp_array_append(&capture->slow_frames, &slow, sizeof(slow)))
      return gp_fail_no_memory(&capture->log);
   return 0;
}

const struct gpuprof_slow_frame *
gpuprof_capture_get_slow_frame(const struct gpuprof_capture *capture, uint32_t index)
{
   return gp_array_get(&capture->slow_frames, struct gpuprof_slow_frame, index);
}

/* SPDX-License-Identifier: MIT */

/* A capture's code objects, in the order in which they were loaded. */

#ifndef GP_CODE_H
#define GP_CODE_H

#include <gpuprof/code.h>

#include "common/capture/extents.h"

#define GP_MAX_CODE_B (1u << 30)

struct gp_code {
   struct gpuprof_code_info info;
   struct gp_extents elf;
   /* The first traced job that it holds for. */
   uint32_t first_job;
   /* It is a pipeline, whose hash the id is. */
   bool is_pipeline;
};

/* It starts empty, and lasts until the next is added. The name, which may be NULL, is copied.
 * NULL, logged, if out of memory.
 */
struct gp_code *
gp_capture_add_code(struct gpuprof_capture *capture, const struct gpuprof_code_info *info);

int
gp_code_add_bytes(struct gpuprof_capture *capture, struct gp_code *code,
                  const struct gp_extent *extent);

void
gp_codes_finish(struct gp_array *codes);

#endif

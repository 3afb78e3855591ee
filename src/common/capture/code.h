/* SPDX-License-Identifier: MIT */

/* A capture's code objects, in the order in which they were loaded. */

#ifndef GP_CODE_H
#define GP_CODE_H

#include <gpuprof/code.h>

#include "common/capture/extents.h"
#include "util/elf_file.h"

struct gp_code {
   struct gpuprof_code_info info;
   struct gp_extents elf;
   /* The first traced job that it holds for. */
   uint32_t first_job;
   /* It is a pipeline, whose hash the id is. */
   bool is_pipeline;
   /* Its number in a .gpuprof file, which differs from its index once damage has taken others. */
   uint32_t stored_index;
};

/* It starts empty, and lasts until the next is added. The name, which may be NULL, is copied.
 * NULL, logged, if out of memory.
 */
struct gp_code *
gp_capture_add_code(struct gpuprof_capture *capture, const struct gpuprof_code_info *info);

int
gp_code_add_bytes(struct gpuprof_capture *capture, struct gp_code *code,
                  const struct gp_extent *extent);

/* Read a code object into *bytes. The caller frees those, whatever the result, after closing elf.
 * Errors are logged, apart from -ENOEXEC for one that is damaged.
 */
int
gp_code_open(const struct gpuprof_capture *capture, uint32_t index, void **bytes,
             struct gp_elf *elf);

/* The GPU that the code ran on: the trace's or else its own; "" if neither says. */
const char *
gp_code_get_target(const struct gpuprof_capture *capture, const struct gp_elf *elf);

void
gp_codes_finish(struct gp_array *codes);

#endif

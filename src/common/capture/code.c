/* SPDX-License-Identifier: MIT */

#include "common/capture/code.h"

#include "common/capture/capture.h"
#include "common/log.h"

struct gp_code *
gp_capture_add_code(struct gpuprof_capture *capture, const struct gpuprof_code_info *info)
{
   const char *name = info->name ? gp_capture_copy_text(capture, info->name, GP_MAX_TEXT_B) : "";
   if (!name)
      return NULL;

   struct gp_code *code = gp_array_add(&capture->codes, struct gp_code);
   if (!code) {
      (void)gp_fail_no_memory(&capture->log);
      return NULL;
   }

   code->info = *info;
   code->info.index = capture->info.num_codes++;
   code->info.name = name;
   code->info.elf_size_B = 0;
   return code;
}

int
gp_code_add_bytes(struct gpuprof_capture *capture, struct gp_code *code,
                  const struct gp_extent *extent)
{
   if (gp_extents_append(&code->elf, extent))
      return gp_fail_no_memory(&capture->log);

   code->info.elf_size_B = code->elf.size_B;
   return 0;
}

void
gp_codes_finish(struct gp_array *codes)
{
   gp_array_foreach(codes, struct gp_code, code)
      gp_extents_finish(&code->elf);
   gp_array_finish(codes);
}

const struct gpuprof_code_info *
gpuprof_capture_get_code(const struct gpuprof_capture *capture, uint32_t index)
{
   if (index >= capture->info.num_codes)
      return NULL;
   return &gp_array_at(&capture->codes, struct gp_code, index)->info;
}

int
gpuprof_capture_read_code(const struct gpuprof_capture *capture, uint32_t index, void *elf)
{
   if (index >= capture->info.num_codes)
      return gp_fail(&capture->log, -ENOENT, "%s has no code object %u", capture->path, index);

   const struct gp_code *code = gp_array_at(&capture->codes, struct gp_code, index);
   return gp_extents_read(capture, &code->elf, 0, elf, code->elf.size_B);
}

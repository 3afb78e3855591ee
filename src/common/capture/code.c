/* SPDX-License-Identifier: MIT */

#include "common/capture/code.h"

#include <stdlib.h>

#include "common/capture/filter.h"
#include "common/desc.h"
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
   if (capture->filter)
      capture->filter->info.num_codes++;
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

int
gp_code_open(const struct gpuprof_capture *capture, uint32_t index, void **bytes,
             struct gp_elf *elf)
{
   const uint64_t size_B = gp_array_at(&capture->codes, struct gp_code, index)->elf.size_B;

   *bytes = NULL;
   *elf = (struct gp_elf){0};
   if (!size_B || size_B > GP_MAX_CODE_B)
      return -ENOEXEC;

   *bytes = malloc(size_B);

   int result = *bytes ? gpuprof_capture_read_code(capture, index, *bytes) : -ENOMEM;
   if (!result)
      result = gp_elf_open(elf, *bytes, size_B);
   return result == -ENOMEM ? gp_fail_no_memory(&capture->log) : result;
}

/* NULL if it is no vendor's. */
static const char *
get_own_target(const struct gp_elf *elf)
{
   const char *target = NULL;

   for (const struct gp_vendor *const *vendor = gp_vendors; *vendor && !target; vendor++)
      target = (*vendor)->get_code_target ? (*vendor)->get_code_target(elf) : NULL;
   return target;
}

const char *
gp_code_get_target(const struct gpuprof_capture *capture, const struct gp_elf *elf)
{
   const char *target = *capture->trace.target ? capture->trace.target : get_own_target(elf);

   return target ? target : "";
}

const char *
gpuprof_capture_get_code_target(const struct gpuprof_capture *capture, uint32_t index)
{
   struct gp_elf elf;
   void *bytes;

   if (*capture->trace.target || index >= capture->info.num_codes)
      return capture->trace.target;

   const char *target =
      gp_code_open(capture, index, &bytes, &elf) ? "" : gp_code_get_target(capture, &elf);
   gp_elf_close(&elf);
   free(bytes);
   return target;
}

static int
check_code(const struct gpuprof_capture *capture, const char *name, void *bytes, size_t size_B)
{
   const bool is_elf = size_B >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0;
   struct gp_elf elf;

   const int result = gp_elf_open(&elf, bytes, size_B);
   const bool is_for_gpu = !result && get_own_target(&elf);
   const char *excess = elf.excess;
   gp_elf_close(&elf);

   if (result == -ENOMEM)
      return gp_fail_no_memory(&capture->log);
   if (is_for_gpu)
      return 0;
   if (excess)
      return gp_fail(&capture->log, -ENOEXEC, "cannot use %s: %s", name, excess);
   return gp_fail(&capture->log, -ENOEXEC, "%s is not a GPU's code object: %s", name,
                  !is_elf  ? "it is not an ELF file"
                  : result ? "it is damaged, or has no code"
                           : "it is for another processor");
}

int
gpuprof_capture_add_code(struct gpuprof_capture *capture, const struct gpuprof_code_desc *desc)
{
   struct gpuprof_code_desc given;

   gp_copy_desc(&given, desc);

   const char *name = given.name ? given.name : "the data";
   if (given.elf_size_B > GP_MAX_CODE_B)
      return gp_fail(&capture->log, -EFBIG, GP_CODE_TOO_LARGE, name);

   uint8_t *bytes = gp_capture_allocate(capture, given.elf_size_B);
   if (!bytes)
      return -ENOMEM;
   if (given.elf_size_B)
      memcpy(bytes, given.elf, given.elf_size_B);

   const int result = check_code(capture, name, bytes, given.elf_size_B);
   if (result)
      return result;

   const struct gpuprof_code_info info = {
      .id = given.id,
      .name = given.name,
      .has_load_address = given.has_load_address,
      .load_address = given.load_address,
   };
   const struct gp_extent extent = {.memory = bytes, .size_B = given.elf_size_B};
   struct gp_code *code = gp_capture_add_code(capture, &info);
   return code ? gp_code_add_bytes(capture, code, &extent) : -ENOMEM;
}

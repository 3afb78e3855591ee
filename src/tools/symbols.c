/* SPDX-License-Identifier: MIT */

#include "tools/symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/message.h"

static void
open_object(struct code_object *object, const struct gpuprof_capture *capture, uint32_t index)
{
   const struct gpuprof_code_info *info = gpuprof_capture_get_code(capture, index);

   object->name = *info->name ? must(strdup(info->name)) : format_string("0x%" PRIx64, info->id);
   object->target = gpuprof_capture_get_code_target(capture, index);
   object->bytes = must(malloc(info->elf_size_B + 1));
   if (!gpuprof_capture_read_code(capture, index, object->bytes))
      gp_elf_open(&object->elf, object->bytes, info->elf_size_B);
   source_lines_init(&object->lines, &object->elf);
}

const struct code_object *
symbols_get(struct symbols *symbols, uint32_t index)
{
   const uint32_t count = gpuprof_capture_get_info(symbols->capture)->num_codes;

   if (!symbols->objects)
      symbols->objects = must(calloc(count, sizeof(*symbols->objects)));
   if (!symbols->objects[index].name)
      open_object(&symbols->objects[index], symbols->capture, index);
   return &symbols->objects[index];
}

void
symbols_finish(struct symbols *symbols)
{
   const uint32_t count = gpuprof_capture_get_info(symbols->capture)->num_codes;

   for (uint32_t i = 0; symbols->objects && i < count; i++) {
      struct code_object *object = &symbols->objects[i];

      source_lines_finish(&object->lines);
      gp_elf_close(&object->elf);
      free(object->bytes);
      free(object->name);
   }
   free(symbols->objects);
}

uint32_t
read_instruction(const struct code_object *object, uint64_t vaddr, char text[INSTRUCTION_TEXT_B])
{
   const struct gp_elf_part *section = gp_elf_find(&object->elf.sections, vaddr);
   int size_B = 0;

   if (section) {
      const uint64_t offset_B = vaddr - section->vaddr;

      size_B = disassemble(NULL, object->target, section->bytes + offset_B,
                           section->size_B - offset_B, text, INSTRUCTION_TEXT_B);
   }
   if (size_B <= 0)
      *text = '\0';
   return MAX2(size_B, 0);
}

/* SPDX-License-Identifier: MIT */

#include "tools/code/symbols.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/code/demangle.h"
#include "tools/lookup.h"
#include "tools/message.h"

#define MAX_INSTRUCTION_B 32

static void
open_object(struct code_object *object, const struct gpuprof_capture *capture, uint32_t index)
{
   const struct gpuprof_code_info *info = gpuprof_capture_get_code(capture, index);

   object->name = *info->name ? must(strdup(info->name)) : format_string("0x%" PRIx64, info->id);
   object->target = gpuprof_capture_get_code_target(capture, index);
   object->bytes = must(malloc(info->elf_size_B + 1));
   if (!gpuprof_capture_read_code(capture, index, object->bytes))
      gp_elf_open(&object->elf, object->bytes, info->elf_size_B);
   if (object->elf.excess)
      say("cannot use the code object %s: %s", object->name, object->elf.excess);
   source_lines_init(&object->lines, &object->elf);
   kernels_read(&object->kernels, &object->elf);
   kernels_sort_by_descriptor(&object->descriptors, &object->kernels);
}

const struct code_object *
symbols_get(struct symbols *symbols, uint32_t index)
{
   const uint32_t count = gpuprof_capture_get_info(symbols->capture)->num_codes;

   if (index >= count)
      return index == CODE_TEXT ? &symbols->text : &symbols->unknown;
   if (!symbols->objects)
      symbols->objects = must(calloc(count, sizeof(*symbols->objects)));
   if (!symbols->objects[index].name)
      open_object(&symbols->objects[index], symbols->capture, index);
   return &symbols->objects[index];
}

void
symbols_add_text(struct symbols *symbols, const char *text, const char *path, size_t path_length,
                 uint32_t line_number)
{
   struct code_object *object = &symbols->text;

   *(struct source_line *)must(gp_array_add(&object->lines.lines, struct source_line)) =
      (struct source_line){
         .vaddr = gp_array_count(&object->texts, const char *),
         .path = path_length ? must(strndup(path, path_length)) : NULL,
         .number = line_number,
      };
   *(const char **)must(gp_array_add(&object->texts, const char *)) = text;
}

static char *
find_name(struct symbols *symbols, uint32_t index, uint64_t vaddr)
{
   const struct code_object *object = symbols_get(symbols, index);
   const struct gp_elf_part *function = gp_elf_find(&object->elf.functions, vaddr);
   const struct kernel *kernel =
      function ? NULL : kernels_find_descriptor(&object->descriptors, vaddr);

   if (kernel)
      function = gp_elf_find(&object->elf.functions, kernel->entry_vaddr);
   return demangle(function ? function->name : index == CODE_UNKNOWN ? UNKNOWN_SYMBOL : "");
}

const char *
symbols_get_name(struct symbols *symbols, uint32_t index, uint64_t vaddr)
{
   const uint64_t key[] = {index, vaddr};
   char **name = find_or_add(&symbols->name_keys, key, sizeof(key), &symbols->names, sizeof(*name));

   if (!*name)
      *name = find_name(symbols, index, vaddr);
   return *name;
}

void
symbols_finish(struct symbols *symbols)
{
   const uint32_t count = gpuprof_capture_get_info(symbols->capture)->num_codes;

   for (uint32_t i = 0; symbols->objects && i < count; i++) {
      struct code_object *object = &symbols->objects[i];

      source_lines_finish(&object->lines);
      gp_array_finish(&object->kernels);
      gp_array_finish(&object->descriptors);
      gp_elf_close(&object->elf);
      free(object->bytes);
      free(object->name);
   }
   free(symbols->objects);

   gp_array_foreach(&symbols->text.lines.lines, struct source_line, line)
      free((char *)line->path);
   source_lines_finish(&symbols->text.lines);
   gp_array_finish(&symbols->text.texts);

   gp_array_foreach(&symbols->names, char *, name)
      free(*name);
   gp_array_finish(&symbols->names);
   gp_map_finish(&symbols->name_keys);
}

uint32_t
read_instruction(const struct code_object *object, uint64_t vaddr, uint32_t known_size_B,
                 char text[INSTRUCTION_TEXT_B])
{
   const struct gp_elf_part *section = gp_elf_find(&object->elf.sections, vaddr);

   *text = '\0';
   if (object->texts.size_B)
      snprintf(text, INSTRUCTION_TEXT_B, "%s", *gp_array_at(&object->texts, const char *, vaddr));
   if (!section)
      return 4;

   const uint8_t *bytes = section->bytes + (vaddr - section->vaddr);
   const uint64_t rest_B = section->size_B - (vaddr - section->vaddr);
   const int size_B = disassemble(NULL, object->target, bytes, rest_B, text, INSTRUCTION_TEXT_B);
   if (size_B > 0)
      return size_B;

   known_size_B = MIN2(MAX2(known_size_B, 4), MAX_INSTRUCTION_B);
   for (uint32_t i = 0; i + 4 <= MIN2(known_size_B, rest_B); i += 4) {
      text += sprintf(text, "%s0x%02x%02x%02x%02x", i ? ", " : ".long ", bytes[i + 3], bytes[i + 2],
                      bytes[i + 1], bytes[i]);
   }
   return known_size_B;
}

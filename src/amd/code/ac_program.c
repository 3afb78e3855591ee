/* SPDX-License-Identifier: MIT */

#include "amd/code/ac_program.h"

#include <errno.h>
#include <stdlib.h>

#include "amd/code/ac_encoding.h"

#define MAX_INSTRUCTION_B 32
#define TEXT_B            256

static size_t
count_sections(const struct ac_program *program)
{
   return gp_array_count(&program->elf->sections, struct gp_elf_part);
}

void
ac_program_finish(struct ac_program *program)
{
   for (size_t i = 0; program->ops && i < count_sections(program); i++)
      free(program->ops[i]);
   free(program->ops);
}

int
ac_program_seek(struct ac_program *program, uint64_t vaddr, struct ac_cursor *cursor)
{
   const struct gp_elf_part *section = gp_elf_find(&program->elf->sections, vaddr);

   if (!section || (vaddr - section->vaddr) % 4)
      return -EFAULT;
   if (!program->ops && !(program->ops = calloc(count_sections(program), sizeof(*program->ops))))
      return -ENOMEM;

   struct ac_op **ops = &program->ops[section - (struct gp_elf_part *)program->elf->sections.data];
   if (!*ops && !(*ops = calloc(DIV_ROUND_UP(section->size_B, 4), sizeof(**ops))))
      return -ENOMEM;

   *cursor = (struct ac_cursor){
      .program = program,
      .section = section,
      .ops = *ops,
      .size_dw = section->size_B / 4,
      .offset_dw = (vaddr - section->vaddr) / 4,
   };
   return 0;
}

struct ac_op
ac_cursor_disassemble(const struct ac_cursor *cursor)
{
   struct ac_program *program = cursor->program;
   struct ac_op op = {AC_OP_INVALID};
   char text[TEXT_B] = "";

   if (cursor->offset_dw >= cursor->size_dw || program->is_unreadable)
      return op;

   const int rest_B = MIN2(4 * (cursor->size_dw - cursor->offset_dw), MAX_INSTRUCTION_B);
   const uint8_t *bytes = cursor->section->bytes + 4 * cursor->offset_dw;
   const int size_B = program->visitor->disassemble(program->data, program->target, bytes, rest_B,
                                                    text, sizeof(text));

   program->is_unreadable = size_B < 0;
   if (!size_B)
      op = ac_encoding_identify(program->target, bytes, rest_B);
   else if (size_B > 0 && size_B <= rest_B && size_B % 4 == 0)
      op = (struct ac_op){ac_isa_classify(text), size_B / 4};
   cursor->ops[cursor->offset_dw] = op;
   return op;
}

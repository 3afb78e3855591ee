/* SPDX-License-Identifier: MIT */

#include "common/counters/terms.h"

#include <errno.h>
#include <string.h>

int
gp_terms_add_input(struct gp_terms *terms, const struct gp_input *input)
{
   struct {
      uint32_t kind, id, instance;
      char block[GP_BLOCK_NAME_B];
   } key = {input->kind, input->event.id, input->event.instance};
   memcpy(key.block, input->event.block, sizeof(key.block));

   const int count = gp_array_count(&terms->inputs, struct gp_input);
   const int index = gp_map_add(&terms->input_indices, &key, sizeof(key), count);
   if (index < 0 || (index == count && gp_array_append(&terms->inputs, input, sizeof(*input))))
      return -ENOMEM;

   gp_array_at(&terms->inputs, struct gp_input, index)->event.wide |= input->event.wide;
   return gp_program_add_input(&terms->program, index);
}

void
gp_terms_finish(struct gp_terms *terms)
{
   gp_program_finish(&terms->program);
   gp_array_finish(&terms->inputs);
   gp_map_finish(&terms->input_indices);
}

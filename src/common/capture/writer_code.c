/* SPDX-License-Identifier: MIT */

/* Adds code objects and pipelines to a .gpuprof file. */

#include <stdlib.h>
#include <string.h>

#include "common/capture/writer.h"
#include "common/chip.h"
#include "common/desc.h"
#include "common/log.h"
#include "common/plan.h"

/* A code object keeps the distances between its shaders, so those further apart than this go into
 * separate ones.
 */
#define MAX_GAP_B (16u << 10)

uint64_t
gpuprof_hash_shaders(const struct gpuprof_shader *shaders, uint32_t num_shaders)
{
   uint64_t sum = 0;

   /* A sum, so that the order of the shaders does not matter. */
   for (uint32_t i = 0; i < num_shaders; i++)
      sum += XXH64(shaders[i].code, shaders[i].size_B, shaders[i].stage);
   return XXH64(&sum, sizeof(sum), 0);
}

static int
write_code(struct gpuprof_writer *writer, const struct gpuprof_code_desc *desc, uint32_t flags)
{
   const char *name = desc->name ? desc->name : "";
   const uint32_t name_B = strnlen(name, GP_MAX_CODE_NAME_B);
   struct gp_file_code head = {
      .part.whole_size_B = (uint64_t)name_B + desc->elf_size_B,
      .id = desc->id,
      .load_address = desc->has_load_address ? desc->load_address : 0,
      .index = writer->num_codes++,
      .flags = flags | (desc->has_load_address ? GP_CODE_HAS_ADDRESS : 0),
      .name_size_B = name_B,
   };
   const uint64_t size_B = gp_writer_get_parts_size_B(sizeof(head), name_B) +
                           gp_writer_get_parts_size_B(sizeof(head), desc->elf_size_B);

   if ((int64_t)size_B > gp_writer_get_room_B(writer, 0))
      return gp_writer_fail_full(writer);

   const int result = name_B ? gp_writer_write_parts(writer, GP_CHUNK_CODE, &head.part,
                                                     sizeof(head), (const uint8_t *)name, name_B)
                             : 0;
   return result ? result
                 : gp_writer_write_parts(writer, GP_CHUNK_CODE, &head.part, sizeof(head), desc->elf,
                                         desc->elf_size_B);
}

int
gpuprof_writer_add_code(struct gpuprof_writer *writer, const struct gpuprof_code_desc *caller_desc)
{
   struct gpuprof_code_desc desc;
   gp_copy_desc(&desc, caller_desc);

   if (!desc.elf || !desc.elf_size_B || desc.elf_size_B > GP_MAX_CODE_B) {
      return gp_fail(writer->log, -EINVAL, "a code object must have from 1 byte to %u MiB",
                     GP_MAX_CODE_B >> 20);
   }
   return writer->error ? writer->error : write_code(writer, &desc, 0);
}

static int
check_pipeline(const struct gpuprof_writer *writer, const struct gpuprof_pipeline_desc *desc)
{
   const struct gpuprof_chip *chip = writer->plan->chip;
   uint32_t stages = 0;

   if (!chip->vendor->pack_pipeline)
      return gp_fail(writer->log, -ENOTSUP, "%s has no code objects", chip->info.name);
   if (!desc->num_shaders || !desc->shaders)
      return gp_fail(writer->log, -EINVAL, "a pipeline needs a shader");

   for (uint32_t i = 0; i < desc->num_shaders; i++) {
      const struct gpuprof_shader *shader = &desc->shaders[i];

      if ((uint32_t)shader->stage >= GPUPROF_STAGE_UNKNOWN || stages & BITFIELD_BIT(shader->stage))
         return gp_fail(writer->log, -EINVAL, "shader %u has an unknown or repeated stage", i);
      if (!shader->code || !shader->size_B || shader->size_B > GP_MAX_CODE_B / 8 ||
          shader->address > UINT64_MAX - shader->size_B) {
         return gp_fail(writer->log, -EINVAL, "shader %u must have from 1 byte to %u MiB of code",
                        i, GP_MAX_CODE_B / 8 >> 20);
      }
      stages |= BITFIELD_BIT(shader->stage);
   }
   return writer->error;
}

static int
compare_addresses(const void *a, const void *b)
{
   const struct gpuprof_shader *left = a, *right = b;

   return (left->address > right->address) - (left->address < right->address);
}

/* How many of the sorted shaders lie close to the first. */
static uint32_t
count_neighbours(const struct gpuprof_shader *shaders, uint32_t num_shaders)
{
   uint64_t end = shaders[0].address;
   uint32_t count = 0;

   for (; count < num_shaders; count++) {
      if (shaders[count].address > end && shaders[count].address - end > MAX_GAP_B)
         break;
      end = MAX2(end, shaders[count].address + shaders[count].size_B);
   }
   return count;
}

static int
write_pipeline(struct gpuprof_writer *writer, const struct gpuprof_pipeline_desc *desc)
{
   const struct gpuprof_chip *chip = writer->plan->chip;
   struct gpuprof_code_desc code = {.id = desc->hash, .name = desc->name, .has_load_address = true};
   struct gp_array elf = {0};

   int result = chip->vendor->pack_pipeline(chip, desc, &elf, &code.load_address);
   if (!result) {
      code.elf = elf.data;
      code.elf_size_B = elf.size_B;
      result = write_code(writer, &code, GP_CODE_IS_PIPELINE);
   }
   gp_array_finish(&elf);
   return result;
}

int
gpuprof_writer_add_pipeline(struct gpuprof_writer *writer,
                            const struct gpuprof_pipeline_desc *caller_desc)
{
   struct gpuprof_pipeline_desc desc;
   gp_copy_desc(&desc, caller_desc);

   int result = gp_writer_check_plan(writer) ? -EINVAL : check_pipeline(writer, &desc);
   if (result)
      return result;

   struct gpuprof_shader sorted[GPUPROF_STAGE_UNKNOWN];
   const uint32_t num_shaders = desc.num_shaders;
   memcpy(sorted, desc.shaders, num_shaders * sizeof(*sorted));
   qsort(sorted, num_shaders, sizeof(*sorted), compare_addresses);

   for (uint32_t first = 0; !result && first < num_shaders; first += desc.num_shaders) {
      desc.shaders = &sorted[first];
      desc.num_shaders = count_neighbours(desc.shaders, num_shaders - first);
      result = write_pipeline(writer, &desc);
   }
   return result;
}

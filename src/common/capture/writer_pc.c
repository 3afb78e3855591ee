/* SPDX-License-Identifier: MIT */

/* Adds PC samples to a .gpuprof file, with the code and the dispatches that they fall in. */

#include <inttypes.h>
#include <stdlib.h>

#include "common/capture/file_pc.h"
#include "common/capture/pc_loads.h"
#include "common/capture/writer.h"
#include "common/desc.h"
#include "common/log.h"

struct source {
   struct gp_file_pc_source stored;
   struct gp_pc_loads loads;
};

static int
find_source(const struct gpuprof_writer *writer, uint32_t index, struct source **out)
{
   if (writer->error)
      return writer->error;
   if (index >= gp_array_count(&writer->pc_sources, struct source))
      return gp_fail(writer->log, -EINVAL, "the writer has no source %u of PC samples", index);

   *out = gp_array_at(&writer->pc_sources, struct source, index);
   return 0;
}

int
gpuprof_writer_add_pc_source(struct gpuprof_writer *writer,
                             const struct gpuprof_pc_source *caller_source)
{
   const uint32_t index = gp_array_count(&writer->pc_sources, struct source);
   struct gpuprof_pc_source given;
   gp_copy_desc(&given, caller_source);

   if (writer->plan)
      return gp_fail(writer->log, -EINVAL, "a writer with a plan takes no PC samples");
   if ((uint32_t)given.method > GPUPROF_PC_STOCHASTIC ||
       (uint32_t)given.unit > GPUPROF_PC_INSTRUCTIONS)
      return gp_fail(writer->log, -EINVAL, "the method or the unit of PC sampling is unknown");
   if (index == GP_MAX_PC_SOURCES)
      return gp_fail(writer->log, -ERANGE, "a capture holds at most %u GPUs", GP_MAX_PC_SOURCES);
   if (writer->error)
      return writer->error;

   struct source *source = gp_array_add(&writer->pc_sources, struct source);
   if (!source)
      return gp_writer_fail_no_memory(writer);

   source->stored = (struct gp_file_pc_source){
      .head.source = index,
      .interval = given.interval,
      .timestamp_hz = given.timestamp_hz,
      .method = given.method,
      .unit = given.unit,
      .flags = given.flags,
   };
   snprintf(source->stored.target, GP_TARGET_NAME_B, "%s", given.target ? given.target : "");
   return gp_writer_write_record(writer, GP_CHUNK_PC_SOURCE, &source->stored,
                                 sizeof(source->stored), "");
}

static int
unload(struct gpuprof_writer *writer, struct source *source, const struct gp_pc_load *load)
{
   const struct gp_file_pc_unload stored = {source->stored.head, load->id};

   source->stored.head.num_unloads++;
   source->stored.head.unloaded_ids ^= load->id;
   gp_pc_loads_remove(&source->loads, load);
   return gp_writer_write_record(writer, GP_CHUNK_PC_UNLOAD, &stored, sizeof(stored), "");
}

/* A file with only data, or one that cannot be read, has no addresses. */
static int
find_instructions(const struct gpuprof_code_desc *desc, struct gp_pc_load *load)
{
   struct gp_elf elf;
   void *bytes = malloc(desc->elf_size_B);
   if (!bytes)
      return -ENOMEM;

   const int result =
      gp_elf_open(&elf, memcpy(bytes, desc->elf, desc->elf_size_B), desc->elf_size_B);
   const size_t count = gp_array_count(&elf.sections, struct gp_elf_part);
   if (count) {
      const struct gp_elf_part *first = elf.sections.data, *last = first + count - 1;

      load->start = desc->load_address + first->vaddr;
      load->size_B = MIN2(last->vaddr + last->size_B - first->vaddr, UINT64_MAX - load->start);
   }
   gp_elf_close(&elf);
   free(bytes);
   return result == -ENOMEM ? result : 0;
}

/* A library is loaded once on each GPU, and may take hundreds of megabytes. */
static int
store_code_once(struct gpuprof_writer *writer, const struct gpuprof_code_desc *desc,
                uint32_t *index)
{
   const char *name = desc->name ? desc->name : "";
   const uint64_t key[] = {XXH64(desc->elf, desc->elf_size_B, 0), desc->elf_size_B,
                           XXH64(name, strlen(name), 0)};
   const int found = gp_map_add(&writer->pc_codes, key, sizeof(key), writer->num_codes);

   if (found < 0)
      return gp_writer_fail_no_memory(writer);

   *index = found;
   return *index == writer->num_codes ? gpuprof_writer_add_code(writer, desc) : 0;
}

static int
write_load(struct gpuprof_writer *writer, struct source *source, const struct gp_pc_load *load)
{
   const struct gp_pc_load *other;

   while ((other = gp_pc_loads_find(&source->loads, load->start, load->size_B))) {
      const int result = unload(writer, source, other);
      if (result)
         return result;
   }
   if (gp_pc_loads_add(&source->loads, load))
      return gp_writer_fail_no_memory(writer);

   const struct gp_file_pc_load stored = {
      .head = source->stored.head,
      .id = load->id,
      .load_address = load->load_address,
      .start = load->start,
      .size_B = load->size_B,
      .code_index = load->code,
   };
   return gp_writer_write_record(writer, GP_CHUNK_PC_LOAD, &stored, sizeof(stored), "");
}

int
gpuprof_writer_load_pc_code(struct gpuprof_writer *writer, uint32_t index,
                            const struct gpuprof_code_desc *caller_desc)
{
   struct gpuprof_code_desc desc;
   gp_copy_desc(&desc, caller_desc);

   struct source *source;
   int result = find_source(writer, index, &source);
   if (result)
      return result;

   if (!desc.has_load_address || !desc.elf || !desc.elf_size_B || desc.elf_size_B > GP_MAX_CODE_B) {
      return gp_fail(writer->log, -EINVAL,
                     "sampled code needs a load address, and from 1 byte to %u MiB",
                     GP_MAX_CODE_B >> 20);
   }
   if (gp_pc_loads_find_id(&source->loads, desc.id))
      return gp_fail(writer->log, -EEXIST, "code object %" PRIu64 " is loaded already", desc.id);

   struct gp_pc_load load = {.id = desc.id, .load_address = desc.load_address};
   if (find_instructions(&desc, &load))
      return gp_writer_fail_no_memory(writer);

   result = store_code_once(writer, &desc, &load.code);
   return result ? result : write_load(writer, source, &load);
}

int
gpuprof_writer_unload_pc_code(struct gpuprof_writer *writer, uint32_t index, uint64_t id)
{
   struct source *source;
   const int result = find_source(writer, index, &source);
   if (result)
      return result;

   /* Other code may have taken its addresses already. */
   const struct gp_pc_load *load = gp_pc_loads_find_id(&source->loads, id);
   return load ? unload(writer, source, load) : 0;
}

int
gpuprof_writer_add_pc_dispatch(struct gpuprof_writer *writer, uint32_t index,
                               const struct gpuprof_pc_dispatch *caller_dispatch)
{
   struct gpuprof_pc_dispatch dispatch;
   gp_copy_desc(&dispatch, caller_dispatch);

   struct source *source;
   const int result = find_source(writer, index, &source);
   if (result)
      return result;

   struct gp_file_pc_dispatch stored = {
      .head = source->stored.head,
      .id = dispatch.id,
      .ticks = dispatch.ticks,
      .kernel_address = dispatch.kernel_address,
      .doorbell = dispatch.doorbell,
      .slot = dispatch.slot,
   };
   memcpy(stored.grid, dispatch.grid, sizeof(stored.grid));
   memcpy(stored.group, dispatch.group, sizeof(stored.group));

   source->stored.head.num_dispatches++;
   return gp_writer_write_record(writer, GP_CHUNK_PC_DISPATCH, &stored, sizeof(stored), "");
}

int
gpuprof_writer_add_pc_records(struct gpuprof_writer *writer, uint32_t index, const void *records,
                              size_t num_records, uint64_t num_lost)
{
   struct source *source;
   int result = find_source(writer, index, &source);

   while (!result && (num_records || num_lost)) {
      const struct gp_file_pc_records head = {source->stored, num_lost};
      const int64_t room_B = gp_writer_get_room_B(writer, sizeof(head));
      if (room_B < (num_records ? GPUPROF_PC_RECORD_B : 0))
         return gp_writer_fail_full(writer);

      const size_t max_B = MIN2(room_B, GP_DATA_PER_CHUNK_B);
      const size_t count = MIN2(num_records, max_B / GPUPROF_PC_RECORD_B);
      result = gp_writer_write_chunk(writer, GP_CHUNK_PC_RECORDS, &head, sizeof(head), records,
                                     count * GPUPROF_PC_RECORD_B);

      writer->num_samples += count;
      num_records -= count;
      num_lost = 0;
      if (num_records)
         records = (const uint8_t *)records + count * GPUPROF_PC_RECORD_B;
   }
   return result;
}

void
gp_writer_finish_pc(struct gpuprof_writer *writer)
{
   gp_array_foreach(&writer->pc_sources, struct source, source)
      gp_pc_loads_finish(&source->loads);
   gp_array_finish(&writer->pc_sources);
   gp_map_finish(&writer->pc_codes);
}

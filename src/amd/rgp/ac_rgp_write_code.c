/* SPDX-License-Identifier: MIT */

/* Writes the code objects, when and where they were loaded, and the pipelines that they are of. */

#include <stdlib.h>
#include <string.h>

#include "amd/rgp/ac_rgp_private.h"
#include "common/log.h"
#include "util/new_file.h"

struct object {
   const struct gp_code *code;
   struct ac_code_hash hash;
   /* An earlier one is the same, and was only loaded again. */
   bool repeats;
};

struct code_writer {
   struct ac_rgp_writer *writer;
   struct object *objects;
   uint32_t num_objects;
   /* A table's head and records. */
   struct gp_array table;
};

static int
compare_by_index(const void *a, const void *b)
{
   const struct object *left = a, *right = b;

   return (left->code > right->code) - (left->code < right->code);
}

static int
compare_by_hash(const void *a, const void *b)
{
   const struct object *left = a, *right = b;
   const int order = ac_rgp_compare_hashes(&left->hash, &right->hash);

   return order ? order : compare_by_index(a, b);
}

static int
list_objects(struct code_writer *state)
{
   const struct gpuprof_capture *capture = state->writer->capture;
   struct object *objects = state->objects;

   for (uint32_t i = 0; i < state->num_objects; i++) {
      bool is_stated;

      objects[i].code = gp_array_at(&capture->codes, struct gp_code, i);
      const int result =
         ac_rgp_hash_code(capture, &objects[i].code->elf, &objects[i].hash, &is_stated);
      if (result)
         return result;
   }

   qsort(objects, state->num_objects, sizeof(*objects), compare_by_hash);
   for (uint32_t i = 1; i < state->num_objects; i++)
      objects[i].repeats = ac_rgp_compare_hashes(&objects[i - 1].hash, &objects[i].hash) == 0;
   qsort(objects, state->num_objects, sizeof(*objects), compare_by_index);
   return 0;
}

static uint32_t
get_padded_size_B(const struct object *object)
{
   return ALIGN_UP(object->code->elf.size_B, sizeof(uint32_t));
}

static int
write_objects(struct code_writer *state)
{
   struct ac_rgp_writer *writer = state->writer;
   struct ac_rgp_table table = {.header.type = AC_RGP_CODE_OBJECTS, .offset_B = writer->size_B};
   uint64_t size_B = sizeof(table), offset_B;

   for (uint32_t i = 0; i < state->num_objects; i++) {
      if (!state->objects[i].repeats) {
         size_B += sizeof(uint32_t) + get_padded_size_B(&state->objects[i]);
         table.num_records++;
      }
   }
   table.record_size_B = size_B;

   int result = ac_rgp_reserve_chunk(writer, &table.header, size_B, &offset_B);
   if (result)
      return result;

   result = ac_rgp_write_at(writer, offset_B, &table, sizeof(table));
   offset_B += sizeof(table);

   for (uint32_t i = 0; !result && i < state->num_objects; i++) {
      const struct object *object = &state->objects[i];
      const uint32_t elf_B = get_padded_size_B(object);
      if (object->repeats)
         continue;

      result = ac_rgp_write_at(writer, offset_B, &elf_B, sizeof(elf_B));
      if (!result)
         result = ac_rgp_copy_to(writer, offset_B + sizeof(elf_B), &object->code->elf);
      offset_B += sizeof(elf_B) + elf_B;
   }
   return result;
}

static int
add_record(struct code_writer *state, const void *record, size_t size_B)
{
   if ((!state->table.size_B && !gp_array_add(&state->table, struct ac_rgp_table)) ||
       gp_array_append(&state->table, record, size_B))
      return gp_fail_no_memory(&state->writer->capture->log);
   return 0;
}

/* Write the records that were added, if there are any. */
static int
write_table(struct code_writer *state, struct ac_rgp_chunk_header header, uint32_t record_size_B)
{
   struct ac_rgp_table *table = state->table.data;
   const size_t size_B = state->table.size_B;
   if (!size_B)
      return 0;

   *table = (struct ac_rgp_table){
      .header = header,
      .offset_B = state->writer->size_B,
      .record_size_B = record_size_B,
      .num_records = (size_B - sizeof(*table)) / record_size_B,
   };
   state->table.size_B = 0;
   return ac_rgp_append_chunk(state->writer, table, size_B);
}

/* Just before the first job that the code holds for. *job only moves on, as the code is in order.
 */
static uint64_t
get_load_time_ns(const struct ac_rgp_writer *writer, const struct gp_code *code, size_t *job)
{
   const struct ac_rgp_job *jobs = writer->jobs.data;
   const size_t num_jobs = gp_array_count(&writer->jobs, struct ac_rgp_job);

   while (*job < num_jobs && jobs[*job].info.job < code->first_job)
      ++*job;
   if (*job < num_jobs)
      return jobs[*job].cpu_ns - 1;
   return num_jobs ? jobs[num_jobs - 1].cpu_ns + 1 : 0;
}

static int
add_event(struct code_writer *state, enum ac_rgp_loader_event_type type, uint32_t index,
          uint64_t cpu_ns)
{
   const struct object *object = &state->objects[index];
   const struct ac_rgp_loader_event event = {
      .type = type,
      .address = object->code->info.load_address,
      .hash = object->hash,
      .cpu_ns = cpu_ns,
   };

   return add_record(state, &event, sizeof(event));
}

static int
write_events(struct code_writer *state)
{
   const struct ac_rgp_chunk_header header = {.type = AC_RGP_LOADER_EVENTS, .major_version = 1};
   const struct ac_rgp_writer *writer = state->writer;
   uint32_t *replaced = ac_rgp_find_replaced_code(writer->capture);
   int result = replaced ? 0 : -ENOMEM;
   uint32_t num_unplaced = 0;
   size_t job = 0;

   for (uint32_t i = 0; !result && i < state->num_objects; i++) {
      const struct gp_code *code = state->objects[i].code;
      if (!code->info.has_load_address) {
         num_unplaced++;
         continue;
      }

      const uint64_t cpu_ns = get_load_time_ns(writer, code, &job);
      if (replaced[i] != AC_RGP_NO_CODE)
         result = add_event(state, AC_RGP_UNLOAD, replaced[i], cpu_ns - 1);
      if (!result)
         result = add_event(state, AC_RGP_LOAD, i, cpu_ns);
   }
   free(replaced);

   if (num_unplaced) {
      gp_warn(&writer->capture->log,
              "%s: other tools will not know where %u of its code objects were loaded; give each "
              "as --code ELF@LOAD_ADDRESS",
              writer->file->path, num_unplaced);
   }
   return result ? result : write_table(state, header, sizeof(struct ac_rgp_loader_event));
}

/* A name that is too long is cut between two UTF-8 characters. */
static void
set_name(struct ac_rgp_pso *pso, const char *name)
{
   size_t length = strnlen(name, sizeof(pso->name) - 1);

   while (length && (name[length] & 0xc0) == 0x80)
      length--;
   memcpy(pso->name, name, length);
}

static int
write_psos(struct code_writer *state)
{
   const struct ac_rgp_chunk_header header = {.type = AC_RGP_PSO_CORRELATION};

   for (uint32_t i = 0; i < state->num_objects; i++) {
      const struct object *object = &state->objects[i];
      const struct gpuprof_code_info *info = &object->code->info;
      struct ac_rgp_pso pso = {info->id ? info->id : object->hash.stable, object->hash};
      if (object->repeats)
         continue;

      set_name(&pso, info->name);
      if (add_record(state, &pso, sizeof(pso)))
         return -ENOMEM;
   }
   return write_table(state, header, sizeof(struct ac_rgp_pso));
}

int
ac_rgp_write_code(struct ac_rgp_writer *writer)
{
   struct code_writer state = {.writer = writer, .num_objects = writer->capture->info.num_codes};
   if (!state.num_objects)
      return 0;

   state.objects = calloc(state.num_objects, sizeof(*state.objects));
   int result = state.objects ? list_objects(&state) : gp_fail_no_memory(&writer->capture->log);
   if (!result)
      result = write_objects(&state);
   if (!result)
      result = write_events(&state);
   if (!result)
      result = write_psos(&state);

   free(state.objects);
   gp_array_finish(&state.table);
   return result;
}

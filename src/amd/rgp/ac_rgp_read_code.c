/* SPDX-License-Identifier: MIT */

/* Loads the code objects. Their hashes lead to their addresses and to their pipelines' names. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "amd/rgp/ac_rgp_private.h"
#include "common/log.h"

/* The header of a 64-bit ELF file. */
#define MIN_ELF_B 64

/* Readers hold a copy of the code for each load, which takes the file only a few bytes. */
#define MAX_RELOADED_B (256u << 20)

struct object {
   struct ac_code_hash hash;
   struct gp_extent elf;
   bool is_pipeline;
   bool has_pso;
   bool was_loaded;
   uint64_t id;
   char name[sizeof(((struct ac_rgp_pso *)0)->name) + 1];
};

static int
add_object(struct ac_rgp_chunk *chunk, uint64_t offset_B, uint32_t size_B)
{
   struct object object = {
      .elf = {.fd = chunk->capture->fd, .offset_B = chunk->offset_B + offset_B, .size_B = size_B},
   };
   struct gp_extents elf = {0};

   int result = gp_extents_append(&elf, &object.elf)
                   ? gp_fail_no_memory(&chunk->capture->log)
                   : ac_rgp_hash_code(chunk->capture, &elf, &object.hash, &object.is_pipeline);
   gp_extents_finish(&elf);

   object.id = object.is_pipeline ? object.hash.stable : 0;
   if (!result && gp_array_append(&chunk->rgp->trace.objects, &object, sizeof(object)))
      result = gp_fail_no_memory(&chunk->capture->log);
   return result;
}

/* The records before any damage are kept. */
int
ac_rgp_load_code_objects(struct ac_rgp_chunk *chunk)
{
   struct ac_rgp_table table = {0};
   uint64_t offset_B = sizeof(table);
   int result = ac_rgp_chunk_read(chunk, "its preamble", 0, &table, sizeof(table));

   for (uint32_t i = 0; !result && i < table.num_records; i++) {
      uint32_t size_B = 0;

      result = ac_rgp_chunk_read(chunk, "its records", offset_B, &size_B, sizeof(size_B));
      if (result)
         return result;

      offset_B += sizeof(size_B);
      if (size_B > GP_MAX_CODE_B)
         return ac_rgp_chunk_refuse(chunk, "record %u is larger than the limit of 1 GiB", i);
      if (size_B < MIN_ELF_B || size_B > chunk->size_B - offset_B)
         return ac_rgp_chunk_refuse(chunk, "record %u cannot have %u bytes", i, size_B);

      result = add_object(chunk, offset_B, size_B);
      offset_B += size_B;
      chunk->used = true;
   }
   return result;
}

static int
load_table(struct ac_rgp_chunk *chunk, uint32_t min_record_B, struct ac_rgp_records *records)
{
   struct ac_rgp_table table;

   if (records->offset_B)
      return 0;

   const int result = ac_rgp_chunk_read(chunk, "its preamble", 0, &table, sizeof(table));
   if (result)
      return result;
   if (table.record_size_B < min_record_B)
      return ac_rgp_chunk_refuse(chunk, "records of %u bytes are too small", table.record_size_B);

   *records = (struct ac_rgp_records){
      .offset_B = chunk->offset_B + sizeof(table),
      .size_B = table.record_size_B,
      .count = MIN2(table.num_records, (chunk->size_B - sizeof(table)) / table.record_size_B),
   };
   chunk->used = true;
   return ac_rgp_chunk_require(chunk, "its records", sizeof(table),
                               (uint64_t)table.num_records * table.record_size_B);
}

int
ac_rgp_load_loader_events(struct ac_rgp_chunk *chunk)
{
   return load_table(chunk, sizeof(struct ac_rgp_loader_event), &chunk->rgp->trace.loader_events);
}

int
ac_rgp_load_psos(struct ac_rgp_chunk *chunk)
{
   return load_table(chunk, sizeof(struct ac_rgp_pso), &chunk->rgp->trace.psos);
}

static uint64_t
get_record_offset_B(const struct ac_rgp_records *records, uint32_t index)
{
   return records->offset_B + (uint64_t)index * records->size_B;
}

/* An object starts with its hash. */
static int
compare_objects(const void *a, const void *b)
{
   return ac_rgp_compare_hashes(a, b);
}

static struct object *
find_object(const struct ac_rgp_trace *trace, const struct ac_code_hash *hash)
{
   return bsearch(hash, trace->objects.data, gp_array_count(&trace->objects, struct object),
                  sizeof(struct object), compare_objects);
}

static int
name_objects(const struct gpuprof_capture *capture, const struct ac_rgp_trace *trace)
{
   for (uint32_t i = 0; i < trace->psos.count; i++) {
      struct ac_rgp_pso pso;
      const int result =
         gp_capture_read(capture, get_record_offset_B(&trace->psos, i), &pso, sizeof(pso));
      if (result)
         return result;

      struct object *object = find_object(trace, &pso.hash);
      if (!object || object->has_pso)
         continue;

      object->has_pso = true;
      if (pso.api_hash != pso.hash.stable)
         object->id = pso.api_hash;
      memcpy(object->name, pso.name, sizeof(pso.name));
   }
   return 0;
}

/* The event is NULL for an object that has none. */
static int
add_code(struct gpuprof_capture *capture, const struct object *object,
         const struct ac_rgp_loader_event *event, uint32_t first_job)
{
   const struct gpuprof_code_info info = {
      .id = object->id,
      .name = object->name,
      .has_load_address = event,
      .load_address = event ? event->address : 0,
   };

   struct gp_code *code = gp_capture_add_code(capture, &info);
   if (!code)
      return -ENOMEM;

   code->first_job = first_job;
   code->is_pipeline = object->is_pipeline;
   return gp_code_add_bytes(capture, code, &object->elf);
}

static int
add_loaded(struct gpuprof_capture *capture, const struct ac_rgp_trace *trace)
{
   const struct ac_rgp_job *jobs = trace->jobs.data;
   const size_t num_jobs = gp_array_count(&trace->jobs, struct ac_rgp_job);
   uint32_t job = 0, num_missing = 0;
   uint64_t missing_B = 0, reloaded_B = 0;

   for (uint32_t i = 0; i < trace->loader_events.count; i++) {
      const uint64_t offset_B = get_record_offset_B(&trace->loader_events, i);
      struct ac_rgp_loader_event event;

      int result = gp_capture_read(capture, offset_B, &event, sizeof(event));
      if (result)
         return result;
      if (event.type != AC_RGP_LOAD)
         continue;

      struct object *object = find_object(trace, &event.hash);
      if (!object) {
         missing_B = num_missing++ ? missing_B : offset_B;
         continue;
      }

      reloaded_B += object->was_loaded ? object->elf.size_B : 0;
      if (reloaded_B > MAX_RELOADED_B) {
         return gp_fail(&capture->log, -E2BIG,
                        "%s loads the same code again for more than the limit of %u MiB",
                        capture->path, MAX_RELOADED_B >> 20);
      }

      while (job < num_jobs && jobs[job].cpu_ns <= event.cpu_ns)
         job++;
      object->was_loaded = true;
      result = add_code(capture, object, &event, job);
      if (result)
         return result;
   }

   if (num_missing) {
      gp_warn(&capture->log,
              "%s lacks the code objects of %u loader events, the first at offset %" PRIu64,
              capture->path, num_missing, missing_B);
   }
   return 0;
}

/* Another writer's trace is one job, so nothing says which waves ran before such a change. */
static int
warn_of_reuse(const struct gpuprof_capture *capture)
{
   uint32_t *replaced = ac_rgp_find_replaced_code(capture);
   if (!replaced)
      return -ENOMEM;

   gp_array_foreach(&capture->codes, const struct gp_code, code) {
      const uint32_t earlier = replaced[code->info.index];

      if (earlier != AC_RGP_NO_CODE &&
          gpuprof_capture_get_code(capture, earlier)->id != code->info.id) {
         gp_warn(&capture->log,
                 "%s loads several code objects at address %#" PRIx64
                 ", and does not say which of them a wave ran",
                 capture->path, code->info.load_address);
         break;
      }
   }
   free(replaced);
   return 0;
}

int
ac_rgp_index_code(struct gpuprof_capture *capture, struct ac_rgp_trace *trace)
{
   if (!trace->objects.size_B)
      return 0;

   qsort(trace->objects.data, gp_array_count(&trace->objects, struct object), sizeof(struct object),
         compare_objects);

   int result = name_objects(capture, trace);
   if (!result)
      result = add_loaded(capture, trace);

   gp_array_foreach(&trace->objects, const struct object, object) {
      if (!result && !object->was_loaded && find_object(trace, &object->hash) == object)
         result = add_code(capture, object, NULL, 0);
   }
   return result || trace->jobs.size_B ? result : warn_of_reuse(capture);
}

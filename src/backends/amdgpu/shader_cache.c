/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/shader_cache.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "util/macros.h"
#include "util/map.h"

/* Mesa follows the code with at least five s_code_end, also on gfx9, which has no such instruction
 * (src/amd/compiler/aco_assembler.cpp for ACO, src/amd/common/ac_rtld.c for LLVM). A literal may
 * have the same bits, but never five in a row.
 */
#define END_MARKER      0xbf9f0000u
#define NUM_END_MARKERS 5
#define END_SIZE_B      (NUM_END_MARKERS * sizeof(uint32_t))

/* Most shaders are small, and reading past one is as slow as reading it. */
#define MIN_READ_B 512
#define MAX_READ_B 16384

/* Once a job has read this much, its other shaders count as unreadable. */
#define MAX_JOB_READ_B (256u << 20)
/* Past either, the cache starts afresh, and pipelines are found a second time. */
#define MAX_CACHE_B   (256u << 20)
#define MAX_PIPELINES (1u << 18)

struct cached_shader {
   uint64_t address;
   /* 0 if it could not be read. */
   uint32_t size_B;
   /* No other shader has had this number. */
   uint64_t serial;
   /* The last job in which memory was seen to hold it. */
   uint64_t job;
   struct cached_shader *next_retired;
   /* With the end markers. */
   uint32_t code[];
};

struct cached_pipeline {
   uint64_t hash;
   struct gp_amdgpu_pipeline *pending;
};

struct gp_amdgpu_shader_cache {
   /* A tree by address. Shaders that were pushed out of it last until the next job. */
   void *shaders;
   struct cached_shader *retired;
   uint64_t size_B;
   uint64_t last_serial;

   /* From the serial of each stage to the index of a struct cached_pipeline. */
   struct gp_map pipeline_indices;
   struct gp_array pipelines;
   size_t num_taken;

   uint64_t job;
   uint64_t job_read_B;
   struct gp_array scratch;
};

/* Shaders that overlap are equal; those in the tree never do. */
static int
compare_shaders(const void *left, const void *right)
{
   const struct cached_shader *a = left, *b = right;
   return (a->address >= b->address + MAX2(b->size_B, 1)) -
          (b->address >= a->address + MAX2(a->size_B, 1));
}

static struct cached_shader *
find_overlap(const struct gp_amdgpu_shader_cache *cache, uint64_t address, uint32_t size_B)
{
   const struct cached_shader wanted = {address, size_B};
   struct cached_shader **found = tfind(&wanted, &cache->shaders, compare_shaders);
   return found ? *found : NULL;
}

/* Append to the scratch array. Returns how many bytes it read, or -ENOMEM. */
static int
read_more(struct gp_amdgpu_shader_cache *cache, const struct gp_amdgpu_memory *memory,
          uint64_t address, size_t size_B)
{
   const size_t offset_B = cache->scratch.size_B;

   if (cache->job_read_B >= MAX_JOB_READ_B)
      return 0;

   void *out = gp_array_grow(&cache->scratch, size_B);
   if (!out)
      return -ENOMEM;

   const size_t read_B = memory->read(memory->data, address + offset_B, out, size_B);
   cache->scratch.size_B = offset_B + read_B;
   cache->job_read_B += read_B;
   return read_B;
}

/* Read on until the scratch array has the end markers. Returns the code's size, 0 or -ENOMEM. */
static int
read_to_end(struct gp_amdgpu_shader_cache *cache, const struct gp_amdgpu_memory *memory,
            uint64_t address)
{
   unsigned num_markers = 0;

   for (size_t i = 0; i < (GP_AMDGPU_MAX_SHADER_B + END_SIZE_B) / sizeof(uint32_t); i++) {
      if (i == gp_array_count(&cache->scratch, uint32_t)) {
         const size_t wanted_B = MIN2(MAX2(cache->scratch.size_B, MIN_READ_B), MAX_READ_B);
         const int read_B = read_more(cache, memory, address, wanted_B);
         if (read_B < (int)sizeof(uint32_t))
            return MIN2(read_B, 0);
      }

      num_markers = *gp_array_at(&cache->scratch, uint32_t, i) == END_MARKER ? num_markers + 1 : 0;
      if (num_markers == NUM_END_MARKERS)
         return (i + 1) * sizeof(uint32_t) - END_SIZE_B;
   }
   return 0;
}

/* Add what the scratch array holds, in place of the shaders that had its addresses. */
static struct cached_shader *
add_shader(struct gp_amdgpu_shader_cache *cache, uint64_t address, uint32_t size_B)
{
   struct cached_shader *shader = malloc(sizeof(*shader) + size_B + END_SIZE_B);
   if (!shader)
      return NULL;

   *shader = (struct cached_shader){address, size_B, ++cache->last_serial, cache->job};
   if (size_B)
      memcpy(shader->code, cache->scratch.data, size_B + END_SIZE_B);

   for (struct cached_shader *old; (old = find_overlap(cache, address, size_B));) {
      tdelete(old, &cache->shaders, compare_shaders);
      cache->size_B -= sizeof(*old) + old->size_B;
      old->next_retired = cache->retired;
      cache->retired = old;
   }

   if (!tsearch(shader, &cache->shaders, compare_shaders)) {
      free(shader);
      return NULL;
   }
   cache->size_B += sizeof(*shader) + size_B;
   return shader;
}

/* NULL if there is no memory. */
static const struct cached_shader *
get_shader(struct gp_amdgpu_shader_cache *cache, const struct gp_amdgpu_memory *memory,
           uint64_t address)
{
   struct cached_shader *known = find_overlap(cache, address, 0);
   cache->scratch.size_B = 0;

   if (known && known->address == address) {
      if (known->job == cache->job)
         return known;

      const int size_B = known->size_B + END_SIZE_B;
      if (known->size_B && read_more(cache, memory, address, size_B) == size_B &&
          !memcmp(cache->scratch.data, known->code, size_B)) {
         known->job = cache->job;
         return known;
      }
   }

   const int size_B = read_to_end(cache, memory, address);
   return size_B < 0 ? NULL : add_shader(cache, address, size_B);
}

uint32_t
gp_amdgpu_shader_cache_get_last_dword(struct gp_amdgpu_shader_cache *cache,
                                      const struct gp_amdgpu_memory *memory, uint64_t address)
{
   const struct cached_shader *shader = get_shader(cache, memory, address);
   return shader && shader->size_B ? shader->code[shader->size_B / sizeof(uint32_t) - 1] : 0;
}

struct gp_amdgpu_pipeline *
gp_amdgpu_pipeline_create(const struct gp_amdgpu_binding *binding)
{
   size_t size_B = sizeof(struct gp_amdgpu_pipeline);
   for (uint32_t i = 0; i < binding->num_shaders; i++)
      size_B += binding->shaders[i].size_B;

   struct gp_amdgpu_pipeline *pipeline = malloc(size_B);
   if (!pipeline)
      return NULL;

   *pipeline = (struct gp_amdgpu_pipeline){
      .desc.struct_size = sizeof(pipeline->desc),
      .desc.hash = gpuprof_hash_shaders(binding->shaders, binding->num_shaders),
      .desc.shaders = pipeline->shaders,
      .desc.num_shaders = binding->num_shaders,
   };

   char *code = (char *)(pipeline + 1);
   for (uint32_t i = 0; i < binding->num_shaders; i++) {
      const struct gpuprof_shader *shader = &binding->shaders[i];
      pipeline->shaders[i] = *shader;
      pipeline->shaders[i].code = memcpy(code, shader->code, shader->size_B);
      code += shader->size_B;
   }
   return pipeline;
}

/* Returns the pipeline's index, or -ENOMEM. */
static int
add_pipeline(struct gp_amdgpu_shader_cache *cache, const struct gp_amdgpu_binding *binding,
             const uint64_t *key, size_t key_size_B)
{
   const int index = gp_array_count(&cache->pipelines, struct cached_pipeline);
   struct gp_amdgpu_pipeline *pipeline = gp_amdgpu_pipeline_create(binding);
   if (!pipeline)
      return -ENOMEM;

   const struct cached_pipeline entry = {pipeline->desc.hash, pipeline};
   if (gp_array_append(&cache->pipelines, &entry, sizeof(entry)) ||
       gp_map_add(&cache->pipeline_indices, key, key_size_B, index) < 0) {
      cache->pipelines.size_B = index * sizeof(entry);
      free(pipeline);
      return -ENOMEM;
   }

   /* Shaders may be combined in many ways, so the copies count too. */
   for (uint32_t i = 0; i < binding->num_shaders; i++)
      cache->job_read_B += binding->shaders[i].size_B;
   return index; /* NOLINT(clang-analyzer-unix.Malloc): the array holds the pipeline. */
}

int
gp_amdgpu_shader_cache_resolve(struct gp_amdgpu_shader_cache *cache,
                               const struct gp_amdgpu_memory *memory,
                               struct gp_amdgpu_binding *binding)
{
   uint64_t serials[GPUPROF_STAGE_UNKNOWN] = {0};
   uint32_t count = 0;

   for (uint32_t i = 0; i < binding->num_shaders; i++) {
      struct gpuprof_shader shader = binding->shaders[i];
      const struct cached_shader *cached = get_shader(cache, memory, shader.address);
      if (!cached)
         return -ENOMEM;

      if (cached->size_B) {
         shader.code = cached->code;
         shader.size_B = cached->size_B;
         serials[shader.stage] = cached->serial;
         binding->shaders[count++] = shader;
      }
   }

   int index = gp_map_find(&cache->pipeline_indices, serials, sizeof(serials));
   if (index < 0 && cache->job_read_B >= MAX_JOB_READ_B)
      count = 0;

   binding->num_unreadable += binding->num_shaders - count;
   binding->num_shaders = count;
   binding->hash = 0;
   binding->new_pipeline = NULL;
   if (!count)
      return 0;

   if (index < 0)
      index = add_pipeline(cache, binding, serials, sizeof(serials));
   if (index < 0)
      return index;

   const struct cached_pipeline *entry =
      gp_array_at(&cache->pipelines, struct cached_pipeline, index);
   binding->hash = entry->hash;
   binding->new_pipeline = entry->pending;
   return 0;
}

struct gp_amdgpu_pipeline *
gp_amdgpu_shader_cache_take_new(struct gp_amdgpu_shader_cache *cache)
{
   struct gp_amdgpu_pipeline *first = NULL, **link = &first;

   while (cache->num_taken < gp_array_count(&cache->pipelines, struct cached_pipeline)) {
      struct cached_pipeline *entry =
         gp_array_at(&cache->pipelines, struct cached_pipeline, cache->num_taken++);
      *link = entry->pending;
      link = &entry->pending->next;
      entry->pending = NULL;
   }
   return first;
}

void
gp_amdgpu_pipeline_set_name(struct gp_amdgpu_pipeline *pipeline, const char *name)
{
   if (!pipeline->desc.name)
      pipeline->desc.name = strdup(name);
}

void
gp_amdgpu_pipelines_free(struct gp_amdgpu_pipeline *first)
{
   for (struct gp_amdgpu_pipeline *next; first; first = next) {
      next = first->next;
      free((char *)first->desc.name);
      free(first);
   }
}

static void
free_retired(struct gp_amdgpu_shader_cache *cache)
{
   while (cache->retired) {
      struct cached_shader *shader = cache->retired;
      cache->retired = shader->next_retired;
      free(shader);
   }
}

static void
empty_cache(struct gp_amdgpu_shader_cache *cache)
{
   gp_amdgpu_pipelines_free(gp_amdgpu_shader_cache_take_new(cache));
   free_retired(cache);
   tdestroy(cache->shaders, free);
   gp_map_finish(&cache->pipeline_indices);
   gp_array_finish(&cache->pipelines);
   gp_array_finish(&cache->scratch);
   *cache = (struct gp_amdgpu_shader_cache){0};
}

void
gp_amdgpu_shader_cache_begin_job(struct gp_amdgpu_shader_cache *cache)
{
   const size_t num_pipelines = gp_array_count(&cache->pipelines, struct cached_pipeline);

   if (cache->num_taken == num_pipelines &&
       (cache->size_B > MAX_CACHE_B || num_pipelines > MAX_PIPELINES))
      empty_cache(cache);

   free_retired(cache);
   cache->job++;
   cache->job_read_B = 0;
}

struct gp_amdgpu_shader_cache *
gp_amdgpu_shader_cache_create(void)
{
   return calloc(1, sizeof(struct gp_amdgpu_shader_cache));
}

void
gp_amdgpu_shader_cache_destroy(struct gp_amdgpu_shader_cache *cache)
{
   if (cache)
      empty_cache(cache);
   free(cache);
}

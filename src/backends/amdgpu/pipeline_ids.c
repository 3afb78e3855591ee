/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/pipeline_ids.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* One allocation: this, the name, then the code. */
struct gp_amdgpu_alias {
   struct gp_amdgpu_alias *next;
   struct gpuprof_pipeline_desc desc;
   struct gpuprof_shader shaders[GP_AMDGPU_MAX_SHADERS];
   char bytes[];
};

/* What the map says of an id. A hash is a key too, once a name has it. */
enum use {
   USE_HASH,
   USE_ALIAS,
};

static bool
add_alias(struct gp_amdgpu_pipeline_ids *ids, const struct gp_amdgpu_binding *binding, uint64_t id,
          const char *name)
{
   size_t size_B = strlen(name) + 1;
   for (uint32_t i = 0; i < binding->num_shaders; i++)
      size_B += binding->shaders[i].size_B;

   struct gp_amdgpu_alias *alias = malloc(sizeof(*alias) + size_B);
   if (!alias)
      return false;

   alias->next = ids->new_aliases;
   alias->desc = (struct gpuprof_pipeline_desc){
      .struct_size = sizeof(alias->desc),
      .hash = id,
      .name = *name ? alias->bytes : NULL,
      .shaders = alias->shaders,
      .num_shaders = binding->num_shaders,
   };
   char *end = mempcpy(alias->bytes, name, strlen(name) + 1);
   for (uint32_t i = 0; i < binding->num_shaders; i++) {
      alias->shaders[i] = binding->shaders[i];
      alias->shaders[i].code = end;
      end = mempcpy(end, binding->shaders[i].code, binding->shaders[i].size_B);
   }
   ids->new_aliases = alias;
   return true;
}

uint64_t
gp_amdgpu_pipeline_ids_get(struct gp_amdgpu_pipeline_ids *ids,
                           const struct gp_amdgpu_binding *binding, const char *name)
{
   const uint64_t hash = binding->hash;
   if (!hash)
      return 0;

   const uint64_t id = XXH64(name, strlen(name), hash);
   int use = gp_map_find(&ids->known, &id, sizeof(id));
   if (use < 0) {
      const bool is_taken = gp_map_find(&ids->known, &hash, sizeof(hash)) >= 0;

      use = is_taken || (*name && !binding->new_pipeline) ? USE_ALIAS : USE_HASH;
      if (use == USE_ALIAS && !add_alias(ids, binding, id, name))
         return hash;
      gp_map_add(&ids->known, &hash, sizeof(hash), USE_HASH);
      gp_map_add(&ids->known, &id, sizeof(id), use);
   }

   if (use == USE_HASH && *name && binding->new_pipeline)
      gp_amdgpu_pipeline_set_name(binding->new_pipeline, name);
   return use == USE_HASH ? hash : id;
}

struct gp_amdgpu_new_code
gp_amdgpu_pipeline_ids_take_new(struct gp_amdgpu_pipeline_ids *ids)
{
   const struct gp_amdgpu_new_code code = {gp_amdgpu_shader_cache_take_new(ids->shaders),
                                           ids->new_aliases};
   ids->new_aliases = NULL;
   return code;
}

void
gp_amdgpu_pipeline_ids_finish(struct gp_amdgpu_pipeline_ids *ids)
{
   if (!ids->shaders)
      return;

   struct gp_amdgpu_new_code unwritten = gp_amdgpu_pipeline_ids_take_new(ids);

   gp_amdgpu_new_code_finish(&unwritten);
   gp_amdgpu_shader_cache_destroy(ids->shaders);
   gp_map_finish(&ids->known);
   ids->shaders = NULL;
}

int
gp_amdgpu_new_code_write(const struct gp_amdgpu_new_code *code, struct gpuprof_writer *writer)
{
   int result = 0;

   for (const struct gp_amdgpu_alias *alias = code->aliases; alias && !result; alias = alias->next)
      result = gpuprof_writer_add_pipeline(writer, &alias->desc);
   for (const struct gp_amdgpu_pipeline *pipeline = code->pipelines; pipeline && !result;
        pipeline = pipeline->next)
      result = gpuprof_writer_add_pipeline(writer, &pipeline->desc);
   return result;
}

void
gp_amdgpu_new_code_finish(struct gp_amdgpu_new_code *code)
{
   gp_amdgpu_pipelines_free(code->pipelines);
   code->pipelines = NULL;

   while (code->aliases) {
      struct gp_amdgpu_alias *alias = code->aliases;
      code->aliases = alias->next;
      free(alias);
   }
}

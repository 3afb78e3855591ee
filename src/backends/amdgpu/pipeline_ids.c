/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/pipeline_ids.h"

#include <string.h>
#include <xxhash.h>

/* What the map says of an id. A hash is a key too, once a name has it. */
enum use {
   USE_HASH,
   USE_ALIAS,
};

static bool
add_alias(struct gp_amdgpu_pipeline_ids *ids, const struct gp_amdgpu_binding *binding, uint64_t id,
          const char *name)
{
   struct gp_amdgpu_pipeline *alias = gp_amdgpu_pipeline_create(binding);
   if (!alias)
      return false;

   if (*name)
      gp_amdgpu_pipeline_set_name(alias, name);
   alias->desc.hash = id;
   alias->next = ids->new_aliases;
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

struct gp_amdgpu_pipeline *
gp_amdgpu_pipeline_ids_take_new(struct gp_amdgpu_pipeline_ids *ids)
{
   struct gp_amdgpu_pipeline *first = ids->new_aliases, **end = &first;

   while (*end)
      end = &(*end)->next;
   *end = gp_amdgpu_shader_cache_take_new(ids->shaders);
   ids->new_aliases = NULL;
   return first;
}

void
gp_amdgpu_pipeline_ids_finish(struct gp_amdgpu_pipeline_ids *ids)
{
   if (!ids->shaders)
      return;

   gp_amdgpu_pipelines_free(gp_amdgpu_pipeline_ids_take_new(ids));
   gp_amdgpu_shader_cache_destroy(ids->shaders);
   gp_map_finish(&ids->known);
   ids->shaders = NULL;
}

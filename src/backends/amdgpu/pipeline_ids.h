/* SPDX-License-Identifier: MIT */

/* What the bind markers of a capture call each pipeline: the hash of its shaders. Pipelines that
 * differ only in their state share those, so each further name gets an id, and code, of its own.
 */

#ifndef GP_AMDGPU_PIPELINE_IDS_H
#define GP_AMDGPU_PIPELINE_IDS_H

#include "backends/amdgpu/shader_cache.h"
#include "util/map.h"

/* All zeroes, with the cache set, knows no pipeline. The caller serialises its use. */
struct gp_amdgpu_pipeline_ids {
   struct gp_amdgpu_shader_cache *shaders;
   struct gp_map known;
   struct gp_amdgpu_pipeline *new_aliases;
};

/* The name is "" if it has none. Returns 0 if the binding has no shaders. */
uint64_t
gp_amdgpu_pipeline_ids_get(struct gp_amdgpu_pipeline_ids *ids,
                           const struct gp_amdgpu_binding *binding, const char *name);

/* Hand out what was found since the last call. It may go to another thread. */
struct gp_amdgpu_pipeline *
gp_amdgpu_pipeline_ids_take_new(struct gp_amdgpu_pipeline_ids *ids);

/* Forget every pipeline, and destroy the cache. */
void
gp_amdgpu_pipeline_ids_finish(struct gp_amdgpu_pipeline_ids *ids);

#endif

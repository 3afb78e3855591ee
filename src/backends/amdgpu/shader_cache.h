/* SPDX-License-Identifier: MIT */

/* The shaders and pipelines that one capture has seen on one GPU. The caller serialises its use.
 *
 * A driver reuses a shader's address without telling the kernel, so each shader is compared with
 * memory once in every job that binds it.
 */

#ifndef GP_AMDGPU_SHADER_CACHE_H
#define GP_AMDGPU_SHADER_CACHE_H

#include <gpuprof/code.h>

#include "backends/amdgpu/address_map.h"

/* HS, GS, VS and PS. */
#define GP_AMDGPU_MAX_SHADERS 4
/* A shader whose end is not found within this size counts as unreadable. */
#define GP_AMDGPU_MAX_SHADER_B (16u << 20)

/* A pipeline that the capture lacks. It owns its code, and may go to another thread. */
struct gp_amdgpu_pipeline {
   struct gp_amdgpu_pipeline *next;
   /* For gpuprof_writer_add_pipeline(). */
   struct gpuprof_pipeline_desc desc;
   struct gpuprof_shader shaders[GP_AMDGPU_MAX_SHADERS];
};

/* Shaders that are bound together. */
struct gp_amdgpu_binding {
   /* From gpuprof_hash_shaders(); 0 if there are no shaders. */
   uint64_t hash;
   uint32_t num_shaders;
   struct gpuprof_shader shaders[GP_AMDGPU_MAX_SHADERS];
   /* How many more are bound, whose code could not be read. */
   uint32_t num_unreadable;
   /* Set until gp_amdgpu_shader_cache_take_new() has handed this pipeline out. */
   struct gp_amdgpu_pipeline *new_pipeline;
};

struct gp_amdgpu_shader_cache;

/* NULL if there is no memory. */
struct gp_amdgpu_shader_cache *
gp_amdgpu_shader_cache_create(void);

void
gp_amdgpu_shader_cache_destroy(struct gp_amdgpu_shader_cache *cache);

/* Hand out the list of the pipelines that were found since the last call. They are to be written
 * in this order, and ahead of the jobs that were copied since then.
 */
struct gp_amdgpu_pipeline *
gp_amdgpu_shader_cache_take_new(struct gp_amdgpu_shader_cache *cache);

/* A nameless copy of the binding's shaders. NULL if there is no memory. */
struct gp_amdgpu_pipeline *
gp_amdgpu_pipeline_create(const struct gp_amdgpu_binding *binding);

/* Give it a copy of the name, unless it has one. Without memory it stays nameless. */
void
gp_amdgpu_pipeline_set_name(struct gp_amdgpu_pipeline *pipeline, const char *name);

/* Free a whole list, which may be empty. */
void
gp_amdgpu_pipelines_free(struct gp_amdgpu_pipeline *first);

/* From here on, the memory may hold other code than before. */
void
gp_amdgpu_shader_cache_begin_job(struct gp_amdgpu_shader_cache *cache);

/* The last dword of the shader at that address; 0 if there is none. */
uint32_t
gp_amdgpu_shader_cache_get_last_dword(struct gp_amdgpu_shader_cache *cache,
                                      const struct gp_amdgpu_memory *memory, uint64_t address);

/* Complete a binding whose shaders lack their code, which then lasts until the next job begins.
 * Returns 0 or -ENOMEM.
 */
int
gp_amdgpu_shader_cache_resolve(struct gp_amdgpu_shader_cache *cache,
                               const struct gp_amdgpu_memory *memory,
                               struct gp_amdgpu_binding *binding);

#endif

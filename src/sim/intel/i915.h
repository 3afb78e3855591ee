/* SPDX-License-Identifier: MIT */

/* The ioctls of Linux's i915 driver. */

#ifndef SIM_INTEL_I915_H
#define SIM_INTEL_I915_H

#include <i915_drm.h>

#include "sim/drm/device.h"
#include "sim/intel/context.h"

#define SIM_I915_MAX_ENGINES (I915_EXEC_RING_MASK + 1)

/* The default of the sysctl. */
#define SIM_I915_MAX_SAMPLE_HZ 100000

/* What i915 calls a context has a hardware context for each of its engines. */
struct sim_i915_context {
   bool has_engine_map;
   unsigned num_engines;
   enum sim_engine engines[SIM_I915_MAX_ENGINES];
   struct sim_context *hardware[SIM_I915_MAX_ENGINES]; /* made when first needed */
   uint64_t parameters[I915_CONTEXT_PARAM_PERSISTENCE + 1];
};

struct sim_i915_file {
   struct sim_file base;
   struct sim_i915_context default_context;
   struct sim_handles contexts;
   uint32_t num_vms; /* only names: each job has the buffers that it lists */
};

extern const struct sim_driver sim_i915_driver;

/* The size of a context's address space. */
uint64_t
sim_i915_get_vm_size(void);

/* The hardware context for an execbuf's ring, or the first one on the render engine. These return 0
 * or a negative errno.
 */
int
sim_i915_get_ring(struct sim_file *file, uint32_t id, unsigned ring, struct sim_context **out);
int
sim_i915_get_render_context(struct sim_file *file, uint32_t id, struct sim_context **out);

void
sim_i915_close_contexts(struct sim_file *file);

/* Answers DRM_I915_QUERY_PERF_CONFIG. Returns the length or a negative errno. */
int
sim_i915_query_perf_config(const struct drm_i915_query_item *item);

sim_ioctl_handler sim_i915_get_parameter, sim_i915_query, sim_i915_read_register;
sim_ioctl_handler sim_i915_create_context, sim_i915_destroy_context, sim_i915_get_context_parameter,
   sim_i915_set_context_parameter, sim_i915_get_reset_stats, sim_i915_create_vm,
   sim_i915_destroy_vm;
sim_ioctl_handler sim_i915_gem_create, sim_i915_gem_userptr, sim_i915_gem_mmap,
   sim_i915_gem_mmap_offset, sim_i915_gem_busy, sim_i915_gem_wait, sim_i915_gem_set_domain,
   sim_i915_gem_madvise, sim_i915_gem_set_tiling, sim_i915_gem_get_tiling, sim_i915_gem_set_caching,
   sim_i915_gem_get_caching, sim_i915_gem_get_aperture;
sim_ioctl_handler sim_i915_execbuffer;
sim_ioctl_handler sim_i915_perf_open, sim_i915_perf_add_config, sim_i915_perf_remove_config;

#endif

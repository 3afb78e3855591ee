/* SPDX-License-Identifier: MIT */

/* Contexts and address spaces: Linux's gem/i915_gem_context.c. */

#include <errno.h>
#include <stdlib.h>

#include "sim/intel/cs.h"
#include "sim/intel/gpu.h"
#include "sim/intel/i915.h"

#define MAX_EXTENSIONS 512

static struct sim_i915_file *
get_file(struct sim_file *file)
{
   return container_of(file, struct sim_i915_file, base);
}

static struct sim_i915_context *
get_context(struct sim_file *file, uint32_t id)
{
   return id ? sim_handles_get(&get_file(file)->contexts, id) : &get_file(file)->default_context;
}

uint64_t
sim_i915_get_vm_size(void)
{
   return UINT64_C(1) << (sim_intel_gpu.chip->ip < 800 ? 31 : 48);
}

static int
get_hardware(struct sim_i915_context *context, unsigned index, struct sim_context **out)
{
   if (!context->hardware[index])
      context->hardware[index] =
         sim_context_create(context->has_engine_map ? context->engines[index] : index);

   *out = context->hardware[index];
   return *out ? 0 : -ENOMEM;
}

int
sim_i915_get_ring(struct sim_file *file, uint32_t id, unsigned ring, struct sim_context **out)
{
   struct sim_i915_context *context = get_context(file, id);

   if (!context)
      return -ENOENT;
   if (context->has_engine_map)
      return ring < context->num_engines ? get_hardware(context, ring, out) : -EINVAL;
   if (ring == I915_EXEC_BLT)
      return get_hardware(context, SIM_ENGINE_COPY, out);
   return ring <= I915_EXEC_RENDER ? get_hardware(context, SIM_ENGINE_RENDER, out) : -EINVAL;
}

int
sim_i915_get_render_context(struct sim_file *file, uint32_t id, struct sim_context **out)
{
   const struct sim_i915_context *context = get_context(file, id);
   unsigned ring = 0;

   while (context && ring < context->num_engines && context->engines[ring] != SIM_ENGINE_RENDER)
      ring++;
   return sim_i915_get_ring(file, id, ring, out);
}

static void
drop_hardware(struct sim_i915_context *context)
{
   for (unsigned i = 0; i < SIM_I915_MAX_ENGINES; i++) {
      sim_context_unref(context->hardware[i]);
      context->hardware[i] = NULL;
   }
}

static int
set_engines(struct sim_i915_context *context, const struct drm_i915_gem_context_param *args)
{
   const struct i915_context_param_engines *map = sim_user_pointer(args->value);
   const size_t count = (args->size - sizeof(*map)) / sizeof(*map->engines);

   if (args->size < sizeof(*map) || count > SIM_I915_MAX_ENGINES || context->has_engine_map)
      return -EINVAL;
   if (!map)
      return -EFAULT;

   for (size_t i = 0; i < count; i++) {
      if (map->engines[i].engine_class >= SIM_NUM_ENGINES || map->engines[i].engine_instance)
         return -ENOENT;
      context->engines[i] = map->engines[i].engine_class;
   }
   drop_hardware(context);
   context->has_engine_map = true;
   context->num_engines = count;
   return 0;
}

static int
set_parameter(struct sim_i915_context *context, const struct drm_i915_gem_context_param *args)
{
   if (args->param == I915_CONTEXT_PARAM_ENGINES)
      return set_engines(context, args);
   if (args->param == I915_CONTEXT_PARAM_PROTECTED_CONTENT)
      return -ENODEV;
   if (args->param >= ARRAY_SIZE(context->parameters))
      return -EINVAL;

   context->parameters[args->param] = args->value;
   return 0;
}

int
sim_i915_set_context_parameter(struct sim_file *file, void *data)
{
   const struct drm_i915_gem_context_param *args = data;
   struct sim_i915_context *context = get_context(file, args->ctx_id);

   return context ? set_parameter(context, args) : -ENOENT;
}

static int
get_sseu(struct drm_i915_gem_context_param *args)
{
   const struct sim_intel_chip *chip = sim_intel_gpu.chip;
   struct drm_i915_gem_context_param_sseu *sseu = sim_user_pointer(args->value);

   if (args->size && (args->size < sizeof(*sseu) || !sseu))
      return sseu ? -EINVAL : -EFAULT;

   if (args->size) {
      sseu->slice_mask = 1;
      sseu->subslice_mask = BITFIELD_MASK(chip->num_subslices);
      sseu->min_eus_per_subslice = sseu->max_eus_per_subslice = chip->eus_per_subslice;
   }
   args->size = sizeof(*sseu);
   return 0;
}

int
sim_i915_get_context_parameter(struct sim_file *file, void *data)
{
   struct drm_i915_gem_context_param *args = data;
   const struct sim_i915_context *context = get_context(file, args->ctx_id);

   if (!context)
      return -ENOENT;
   if (args->param == I915_CONTEXT_PARAM_SSEU)
      return get_sseu(args);
   if (args->param >= ARRAY_SIZE(context->parameters))
      return -EINVAL;

   if (args->param == I915_CONTEXT_PARAM_GTT_SIZE)
      args->value = sim_i915_get_vm_size();
   else if (args->param == I915_CONTEXT_PARAM_VM)
      args->value = ++get_file(file)->num_vms;
   else
      args->value = context->parameters[args->param];
   args->size = 0;
   return 0;
}

static int
read_extensions(struct sim_i915_context *context, uint64_t address)
{
   for (unsigned i = 0; address; i++) {
      const struct drm_i915_gem_context_create_ext_setparam *extension = sim_user_pointer(address);

      if (i == MAX_EXTENSIONS || extension->base.name != I915_CONTEXT_CREATE_EXT_SETPARAM)
         return i == MAX_EXTENSIONS ? -E2BIG : -EINVAL;

      int result = set_parameter(context, &extension->param);
      if (result)
         return result;
      address = extension->base.next_extension;
   }
   return 0;
}

int
sim_i915_create_context(struct sim_file *file, void *data)
{
   struct drm_i915_gem_context_create_ext *args = data;
   struct sim_i915_context *context = calloc(1, sizeof(*context));
   int result = context ? 0 : -ENOMEM;

   if (!result && args->flags & I915_CONTEXT_CREATE_FLAGS_USE_EXTENSIONS)
      result = read_extensions(context, args->extensions);
   if (!result)
      result = sim_handles_add(&get_file(file)->contexts, context, &args->ctx_id);
   if (result)
      free(context);
   return result;
}

static int
destroy_context(struct sim_file *file, uint32_t id)
{
   struct sim_i915_context *context = sim_handles_remove(&get_file(file)->contexts, id);
   if (!context)
      return -ENOENT;

   drop_hardware(context);
   free(context);
   return 0;
}

int
sim_i915_destroy_context(struct sim_file *file, void *data)
{
   const struct drm_i915_gem_context_destroy *args = data;
   return destroy_context(file, args->ctx_id);
}

void
sim_i915_close_contexts(struct sim_file *file)
{
   for (uint32_t id = sim_handles_last(&get_file(file)->contexts); id; id--)
      destroy_context(file, id);
   sim_handles_finish(&get_file(file)->contexts);
   drop_hardware(&get_file(file)->default_context);
}

int
sim_i915_get_reset_stats(struct sim_file *file, void *data)
{
   struct drm_i915_reset_stats *args = data;
   const struct sim_i915_context *context = get_context(file, args->ctx_id);
   if (!context)
      return -ENOENT;

   args->reset_count = args->batch_active = args->batch_pending = 0;
   for (unsigned i = 0; i < SIM_I915_MAX_ENGINES; i++)
      args->batch_active += sim_cs_is_lost(context->hardware[i]);
   return 0;
}

int
sim_i915_create_vm(struct sim_file *file, void *data)
{
   struct drm_i915_gem_vm_control *args = data;

   if (sim_intel_gpu.chip->ip < 800)
      return -ENODEV;
   args->vm_id = ++get_file(file)->num_vms;
   return 0;
}

int
sim_i915_destroy_vm(struct sim_file *file, void *data)
{
   const struct drm_i915_gem_vm_control *args = data;
   return args->vm_id && args->vm_id <= get_file(file)->num_vms ? 0 : -ENOENT;
}

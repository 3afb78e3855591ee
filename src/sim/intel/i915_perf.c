/* SPDX-License-Identifier: MIT */

/* i915's perf interface: Linux 6.12's i915_perf.c and i915_query.c. */

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "sim/inject.h"
#include "sim/intel/gpu.h"
#include "sim/intel/i915.h"
#include "sim/intel/oa.h"

/* Newer than libdrm's header may be. */
#define PROP_ENGINE_CLASS    9
#define PROP_ENGINE_INSTANCE 10
#define NUM_PROPS            11
#define FORMAT_A24U40        12

#define MIN_POLL_NS 100000
#define MAX_POLL_NS INT64_C(3600000000000)

/* The list of configs always has this one, which no longer exists. */
#define TEST_CONFIG_ID 1

struct properties {
   uint64_t values[NUM_PROPS];
   bool has[NUM_PROPS];
};

static bool
append_record(uint8_t *to, size_t size_B, size_t *used_B, uint32_t type, const uint8_t *report)
{
   const size_t report_B = report ? sim_oa_get_report_size() : 0;
   const struct drm_i915_perf_record_header header = {type, 0, sizeof(header) + report_B};

   if (size_B - *used_B < header.size)
      return false;

   memcpy(to + *used_B, &header, sizeof(header));
   if (report)
      memcpy(to + *used_B + sizeof(header), report, report_B);
   *used_B += header.size;
   return true;
}

static ssize_t
read_stream(uint8_t *to, size_t size_B)
{
   const struct sim_oa_settings *settings = sim_oa_get_settings();
   size_t used_B = 0;

   if (settings->is_disabled || !settings->is_sampling)
      return -EIO;
   if (!sim_oa_has_data())
      return -EAGAIN;
   if (size_B < sizeof(struct drm_i915_perf_record_header))
      return -ENOSPC;

   /* A loss is told at the start of the next read, ahead of the reports that came before it. */
   const unsigned losses = sim_oa_take_losses();
   if (losses) {
      append_record(to, size_B, &used_B,
                    losses & SIM_OA_BUFFER_LOST ? DRM_I915_PERF_RECORD_OA_BUFFER_LOST
                                                : DRM_I915_PERF_RECORD_OA_REPORT_LOST,
                    NULL);
   }

   while (sim_oa_peek() &&
          append_record(to, size_B, &used_B, DRM_I915_PERF_RECORD_SAMPLE, sim_oa_peek()))
      sim_oa_consume();
   return used_B ? (ssize_t)used_B : -ENOSPC;
}

static int
control_stream(unsigned long request, void *argument)
{
   struct sim_oa_config *config = sim_config_get((uintptr_t)argument);

   if (request == I915_PERF_IOCTL_CONFIG)
      return config ? sim_oa_set_config(config) : -EINVAL;
   if (request != I915_PERF_IOCTL_ENABLE && request != I915_PERF_IOCTL_DISABLE)
      return -EINVAL;

   sim_oa_enable(request == I915_PERF_IOCTL_ENABLE);
   return 0;
}

static int
check_property(uint64_t id, uint64_t value)
{
   static const uint64_t formats[] = {
      [SIM_OA_A45] = I915_OA_FORMAT_A45_B8_C8,
      [SIM_OA_A32U40] = I915_OA_FORMAT_A32u40_A4u32_B8_C8,
      [SIM_OA_A24U40] = FORMAT_A24U40,
   };
   const struct sim_intel_chip *chip = sim_intel_gpu.chip;
   const uint64_t tick_hz = chip->timestamp_khz * UINT64_C(1000) << sim_intel_get_time_shift(chip);

   switch (id) {
   case DRM_I915_PERF_PROP_OA_METRICS_SET:
      return value ? 0 : -EINVAL;
   case DRM_I915_PERF_PROP_OA_FORMAT:
      return value == formats[chip->format] ? 0 : -EINVAL;
   case DRM_I915_PERF_PROP_OA_EXPONENT:
      if (value > SIM_OA_MAX_EXPONENT)
         return -EINVAL;
      return sim_injection.paranoid && tick_hz >> (value + 1) > SIM_I915_MAX_SAMPLE_HZ ? -EACCES
                                                                                       : 0;
   case DRM_I915_PERF_PROP_GLOBAL_SSEU:
      return chip->ip >= 1255 ? -ENODEV : value ? 0 : -EFAULT;
   case DRM_I915_PERF_PROP_POLL_OA_PERIOD:
      return value < MIN_POLL_NS ? -EINVAL : 0;
   case PROP_ENGINE_CLASS:
   case PROP_ENGINE_INSTANCE:
      return value ? -EINVAL : 0;
   default:
      return id && id < NUM_PROPS ? 0 : -EINVAL;
   }
}

static int
read_properties(const struct drm_i915_perf_open_param *args, struct properties *properties)
{
   const uint64_t *pair = sim_user_pointer(args->properties_ptr);

   if (!args->num_properties || args->num_properties >= NUM_PROPS ||
       args->flags &
          ~(I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK | I915_PERF_FLAG_DISABLED))
      return -EINVAL;
   if (!pair)
      return -EFAULT;

   for (uint32_t i = 0; i < args->num_properties; i++, pair += 2) {
      int result = check_property(pair[0], pair[1]);
      if (result)
         return result;
      properties->has[pair[0]] = true;
      properties->values[pair[0]] = pair[1];
   }
   return properties->has[PROP_ENGINE_CLASS] == properties->has[PROP_ENGINE_INSTANCE] ? 0 : -EINVAL;
}

static int
check_access(const struct properties *properties, const struct sim_oa_settings *settings)
{
   const unsigned ip = sim_intel_gpu.chip->ip;
   const bool holds = properties->values[DRM_I915_PERF_PROP_HOLD_PREEMPTION];
   const bool is_query_only = ip >= 1200 && settings->context && !settings->is_sampling;
   const bool is_private = is_query_only || (ip < 800 && settings->context);

   if (holds && !settings->context)
      return -EINVAL;
   if (sim_injection.paranoid &&
       (!is_private || holds || properties->has[DRM_I915_PERF_PROP_GLOBAL_SSEU]))
      return -EACCES;
   if (!settings->is_sampling && !is_query_only)
      return -EINVAL;
   return properties->has[DRM_I915_PERF_PROP_OA_FORMAT] ? 0 : -EINVAL;
}

int
sim_i915_perf_open(struct sim_file *file, void *data)
{
   static const struct sim_stream_ops ops = {sim_oa_has_data, read_stream, control_stream,
                                             sim_oa_close};
   const struct drm_i915_perf_open_param *args = data;
   struct properties properties = {.values[DRM_I915_PERF_PROP_POLL_OA_PERIOD] = SIM_OA_POLL_NS};
   const uint64_t *values = properties.values;

   int result = read_properties(args, &properties);
   if (result)
      return result;

   struct sim_oa_settings settings = {
      .config_id = values[DRM_I915_PERF_PROP_OA_METRICS_SET],
      .is_sampling = values[DRM_I915_PERF_PROP_SAMPLE_OA],
      .is_periodic = properties.has[DRM_I915_PERF_PROP_OA_EXPONENT],
      .exponent = values[DRM_I915_PERF_PROP_OA_EXPONENT],
      .is_disabled = args->flags & I915_PERF_FLAG_DISABLED,
      .fd_flags = (args->flags & I915_PERF_FLAG_FD_CLOEXEC ? O_CLOEXEC : 0) |
                  (args->flags & I915_PERF_FLAG_FD_NONBLOCK ? O_NONBLOCK : 0),
      .poll_ns = (int64_t)MIN2(values[DRM_I915_PERF_PROP_POLL_OA_PERIOD], (uint64_t)MAX_POLL_NS),
   };

   if (properties.has[DRM_I915_PERF_PROP_CTX_HANDLE])
      result = sim_i915_get_render_context(file, values[DRM_I915_PERF_PROP_CTX_HANDLE],
                                           &settings.context);
   if (!result)
      result = check_access(&properties, &settings);
   return result ? result : sim_oa_open(&settings, &ops);
}

int
sim_i915_perf_add_config(struct sim_file *file, void *data)
{
   const struct drm_i915_perf_oa_config *args = data;
   const struct sim_user_list lists[SIM_NUM_LISTS] = {
      [SIM_LIST_MUX] = {args->mux_regs_ptr, args->n_mux_regs},
      [SIM_LIST_BOOLEAN] = {args->boolean_regs_ptr, args->n_boolean_regs},
      [SIM_LIST_FLEX] = {args->flex_regs_ptr, args->n_flex_regs},
   };

   return sim_config_add(args->uuid, lists);
}

int
sim_i915_perf_remove_config(struct sim_file *file, void *data)
{
   const uint64_t *id = data;
   return sim_config_remove(*id);
}

static int
list_configs(const struct drm_i915_query_item *item, struct drm_i915_query_perf_config *query)
{
   uint32_t count = 1;

   for (uint32_t id = 0; id <= sim_config_get_last_id(); id++)
      count += !!sim_config_get(id);

   const int size_B = (int)(sizeof(*query) + count * sizeof(uint64_t));
   if (!item->length)
      return size_B;
   if (item->length < size_B || query->flags)
      return -EINVAL;

   uint64_t *ids = (uint64_t *)(query + 1);
   for (uint32_t id = 0; id <= sim_config_get_last_id(); id++) {
      if (id == TEST_CONFIG_ID || sim_config_get(id))
         *ids++ = id;
   }
   query->n_configs = count;
   return size_B;
}

/* A count of 0 asks for the count. */
static int
copy_list(const struct gp_array *list, uint32_t *count, uint64_t address)
{
   const uint32_t room = *count;

   *count = gp_array_count(list, struct sim_register);
   if (!room || !*count)
      return 0;
   if (room < *count || !address)
      return room < *count ? -EINVAL : -EFAULT;

   memcpy(sim_user_pointer(address), list->data, list->size_B);
   return 0;
}

/* The config follows the whole structure, at byte 48, and not its `data` member, at byte 44. */
static int
describe_config(const struct drm_i915_query_item *item, struct drm_i915_query_perf_config *query)
{
   struct drm_i915_perf_oa_config reply;
   const int size_B = sizeof(*query) + sizeof(reply);

   if (!item->length)
      return size_B;
   if (item->length < size_B || query->flags)
      return -EINVAL;

   const struct sim_oa_config *config = item->flags == DRM_I915_QUERY_PERF_CONFIG_DATA_FOR_UUID
                                           ? sim_config_find(query->uuid)
                                           : sim_config_get(query->config);
   if (!config)
      return -ENOENT;

   memcpy(&reply, query + 1, sizeof(reply));
   int result =
      copy_list(&config->lists[SIM_LIST_BOOLEAN], &reply.n_boolean_regs, reply.boolean_regs_ptr);
   if (!result)
      result = copy_list(&config->lists[SIM_LIST_FLEX], &reply.n_flex_regs, reply.flex_regs_ptr);
   if (!result)
      result = copy_list(&config->lists[SIM_LIST_MUX], &reply.n_mux_regs, reply.mux_regs_ptr);
   if (result)
      return result;

   memcpy(reply.uuid, config->uuid, sizeof(reply.uuid));
   memcpy(query + 1, &reply, sizeof(reply));
   return size_B;
}

int
sim_i915_query_perf_config(const struct drm_i915_query_item *item)
{
   struct drm_i915_query_perf_config *query = sim_user_pointer(item->data_ptr);

   if (item->length && !query)
      return -EFAULT;

   switch (item->flags) {
   case DRM_I915_QUERY_PERF_CONFIG_LIST:
      return list_configs(item, query);
   case DRM_I915_QUERY_PERF_CONFIG_DATA_FOR_UUID:
   case DRM_I915_QUERY_PERF_CONFIG_DATA_FOR_ID:
      return describe_config(item, query);
   default:
      return -EINVAL;
   }
}

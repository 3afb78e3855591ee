/* SPDX-License-Identifier: MIT */

/* xe's observation interface: Linux 6.12's xe_oa.c. */

#include <errno.h>
#include <string.h>

#include "sim/inject.h"
#include "sim/intel/gpu.h"
#include "sim/intel/oa.h"
#include "sim/intel/xe.h"

#define MAX_EXTENSIONS 16
#define NUM_PROPERTIES (XE_OA_PROPERTY_SYNCS + 1)

/* The type, the counter select << 8, and 1 << 16 for counters of 64 bits. */
#define FORMAT_OAG   0x00500
#define FORMAT_PEC64 0x10105

struct properties {
   uint64_t values[NUM_PROPERTIES];
   uint32_t present; /* a bit for each */
};

static struct {
   struct sim_file *file; /* of the syncs in a change of config; kept until the stream closes */
   uint64_t status;       /* as the last read found it */
} streams[SIM_MAX_DEVICES];
#define stream SIM_PER_DEVICE(streams)

static int
check_property(const struct xe_property *property)
{
   const uint64_t format = sim_intel_gpu.chip->format == SIM_OA_PEC64 ? FORMAT_PEC64 : FORMAT_OAG;

   if (property->pad || property->pad2 || property->extension != XE_EXTENSION_SET_PROPERTY)
      return -EINVAL;

   switch (property->id) {
   case XE_OA_PROPERTY_UNIT_ID:
      return property->value ? -EINVAL : 0;
   case XE_OA_PROPERTY_FORMAT:
      return property->value == format ? 0 : -EINVAL;
   case XE_OA_PROPERTY_PERIOD_EXPONENT:
      return property->value > SIM_OA_MAX_EXPONENT ? -EINVAL : 0;
   default:
      return property->id && property->id < NUM_PROPERTIES ? 0 : -EINVAL;
   }
}

static int
read_properties(const struct xe_property *property, struct properties *properties)
{
   if (!property)
      return -EFAULT;

   for (unsigned i = 0; property; i++, property = sim_user_pointer(property->next)) {
      int result = i < MAX_EXTENSIONS ? check_property(property) : -E2BIG;
      if (result)
         return result;
      properties->values[property->id] = property->value;
      properties->present |= BITFIELD_BIT(property->id);
   }
   return 0;
}

/* A config takes effect at once, so the syncs that it signals wait only for those it waits for. */
static int
pass_syncs(struct sim_file *file, const struct properties *properties)
{
   const uint64_t syncs = properties->values[XE_OA_PROPERTY_SYNCS];
   const uint32_t count = properties->values[XE_OA_PROPERTY_NUM_SYNCS];
   struct sim_fence fence = {0};

   int result = count && !syncs ? -EINVAL : sim_xe_read_syncs(file, syncs, count, &fence);
   if (!result)
      result = sim_xe_signal_syncs(file, syncs, count, &fence);
   sim_fence_finish(&fence);
   return result;
}

static ssize_t
read_stream(uint8_t *to, size_t size_B)
{
   const size_t report_B = sim_oa_get_report_size();
   size_t used_B = 0;

   if (!sim_oa_get_settings()->is_sampling)
      return -EINVAL;

   const bool has_data = sim_oa_has_data();
   const unsigned losses = sim_oa_take_losses();
   stream.status = (losses & SIM_OA_REPORT_LOST ? XE_OA_STATUS_REPORT_LOST : 0) |
                   (losses & SIM_OA_BUFFER_LOST ? XE_OA_STATUS_BUFFER_OVERFLOW : 0);
   if (losses || !has_data)
      return losses ? -EIO : -EAGAIN;

   for (; sim_oa_peek() && size_B - used_B >= report_B; used_B += report_B) {
      memcpy(to + used_B, sim_oa_peek(), report_B);
      sim_oa_consume();
   }
   return used_B ? (ssize_t)used_B : -ENOSPC;
}

static int
change_config(const struct xe_property *first)
{
   const uint32_t allowed = BITFIELD_BIT(XE_OA_PROPERTY_METRIC_SET) |
                            BITFIELD_BIT(XE_OA_PROPERTY_NUM_SYNCS) |
                            BITFIELD_BIT(XE_OA_PROPERTY_SYNCS);
   struct properties properties = {0};

   int result = read_properties(first, &properties);
   if (result || properties.present & ~allowed)
      return result ? result : -EINVAL;

   struct sim_oa_config *config = sim_config_get(properties.values[XE_OA_PROPERTY_METRIC_SET]);
   result = config ? pass_syncs(stream.file, &properties) : -ENODEV;
   return result ? result : sim_oa_set_config(config);
}

static int
control_stream(unsigned long request, void *argument)
{
   const struct xe_oa_stream_value reply = {
      .value = request == XE_STREAM_IOCTL_STATUS ? stream.status : SIM_OA_BUFFER_B};

   switch (request) {
   case XE_STREAM_IOCTL_ENABLE:
   case XE_STREAM_IOCTL_DISABLE:
      sim_oa_enable(request == XE_STREAM_IOCTL_ENABLE);
      return 0;
   case XE_STREAM_IOCTL_CONFIG:
      return change_config(argument);
   case XE_STREAM_IOCTL_STATUS:
   case XE_STREAM_IOCTL_INFO:
      if (argument)
         memcpy(argument, &reply, sizeof(reply));
      return argument ? 0 : -EFAULT;
   default:
      return -EINVAL;
   }
}

static void
release_stream(void)
{
   sim_oa_close();
   stream.file->users--;
}

static int
check_access(const struct properties *properties, const struct sim_oa_settings *settings)
{
   const bool holds = properties->values[XE_OA_PROPERTY_NO_PREEMPT];

   if (holds && !settings->context)
      return -EINVAL;
   if (sim_injection.paranoid && (!settings->context || settings->is_sampling || holds))
      return -EACCES;
   if (!settings->is_sampling && (!settings->context || settings->is_periodic))
      return -EINVAL;
   return properties->present & BITFIELD_BIT(XE_OA_PROPERTY_FORMAT) ? 0 : -EINVAL;
}

static int
find_context(struct sim_file *file, uint32_t queue_id, struct sim_context **context)
{
   const struct sim_xe_queue *queue = sim_handles_get(&sim_xe_file(file)->queues, queue_id);
   if (!queue)
      return -ENOENT;

   *context = queue->context;
   return *context && (*context)->engine == SIM_ENGINE_RENDER ? 0 : -EINVAL;
}

static int
open_stream(struct sim_file *file, const void *first_property)
{
   static const struct sim_stream_ops ops = {sim_oa_has_data, read_stream, control_stream,
                                             release_stream};
   struct properties properties = {0};
   const uint64_t *values = properties.values;

   int result = read_properties(first_property, &properties);
   if (result)
      return result;

   struct sim_oa_settings settings = {
      .config_id = values[XE_OA_PROPERTY_METRIC_SET],
      .is_sampling = values[XE_OA_PROPERTY_SAMPLE_OA],
      .is_periodic = properties.present & BITFIELD_BIT(XE_OA_PROPERTY_PERIOD_EXPONENT),
      .exponent = values[XE_OA_PROPERTY_PERIOD_EXPONENT],
      .is_disabled = values[XE_OA_PROPERTY_DISABLED],
      .poll_ns = SIM_OA_POLL_NS,
   };

   if (values[XE_OA_PROPERTY_EXEC_QUEUE_ID])
      result = find_context(file, values[XE_OA_PROPERTY_EXEC_QUEUE_ID], &settings.context);
   if (!result)
      result = check_access(&properties, &settings);
   if (!result)
      result = pass_syncs(file, &properties);
   if (!result)
      result = sim_oa_open(&settings, &ops);
   if (result >= 0) {
      stream = (__typeof__(stream)){.file = file};
      file->users++;
   }
   return result;
}

static int
add_config(struct sim_file *file, const void *parameter)
{
   const struct xe_oa_config *config = parameter;
   const struct sim_user_list lists[SIM_NUM_LISTS] = {
      [SIM_LIST_ANY] = {config->registers, config->num_registers}};

   return config->extensions ? -EINVAL : sim_config_add(config->uuid, lists);
}

static int
remove_config(struct sim_file *file, const void *parameter)
{
   return sim_config_remove(*(const uint64_t *)parameter);
}

int
sim_xe_observe(struct sim_file *file, void *data)
{
   /* They have i915's names, so that one injection serves both. */
   static const struct {
      const char *name;
      int (*run)(struct sim_file *file, const void *parameter);
   } operations[] = {
      [XE_OBSERVATION_STREAM_OPEN] = {"perf_open", open_stream},
      [XE_OBSERVATION_ADD_CONFIG] = {"perf_add_config", add_config},
      [XE_OBSERVATION_REMOVE_CONFIG] = {"perf_remove_config", remove_config},
   };
   const struct xe_observation *args = data;

   if (args->extensions || args->type != XE_OBSERVATION_TYPE_OA ||
       args->op >= ARRAY_SIZE(operations))
      return -EINVAL;
   if (!args->parameter)
      return -EFAULT;

   int result = sim_inject_refusal(operations[args->op].name);
   return result ? result : operations[args->op].run(file, sim_user_pointer(args->parameter));
}

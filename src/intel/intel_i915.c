/* SPDX-License-Identifier: MIT */

/* The i915 perf interface. Sources: Linux's include/uapi/drm/i915_drm.h, and i915_perf.c and
 * i915_ioctl.c in drivers/gpu/drm/i915.
 */

#include <errno.h>
#include <i915_drm.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "intel/intel_kernel.h"

/* Debian 12's header predates these. */
#define PARAM_OA_TIMESTAMP_HZ     57
#define PERF_PROP_ENGINE_CLASS    9
#define PERF_PROP_ENGINE_INSTANCE 10

#define RENDER_RING_TIMESTAMP 0x2358

static int
get_parameter(int drm_fd, int parameter, uint32_t *out)
{
   int value = 0;
   struct drm_i915_getparam request = {.param = parameter, .value = &value};

   const int result = intel_ioctl(drm_fd, DRM_IOCTL_I915_GETPARAM, &request);
   *out = value;
   return result;
}

static int
query_item(int drm_fd, struct drm_i915_query_item *item)
{
   struct drm_i915_query request = {.num_items = 1, .items_ptr = (uintptr_t)item};

   const int result = intel_ioctl(drm_fd, DRM_IOCTL_I915_QUERY, &request);
   return result ? result : item->length ? item->length : -ENODATA;
}

/* Returns the size of the reply, which the caller frees whatever the result. */
static int
query(int drm_fd, uint64_t id, void **reply)
{
   struct drm_i915_query_item item = {.query_id = id};

   *reply = NULL;
   const int size_B = query_item(drm_fd, &item);
   if (size_B < 0)
      return size_B;

   *reply = calloc(1, size_B);
   item.data_ptr = (uintptr_t)*reply;
   return *reply ? query_item(drm_fd, &item) : -ENOMEM;
}

static void
count_engines(int drm_fd, struct gpuprof_intel_chip_desc *desc)
{
   void *reply;

   if (query(drm_fd, DRM_I915_QUERY_ENGINE_INFO, &reply) > 0 && reply) {
      const struct drm_i915_query_engine_info *info = reply;

      for (uint32_t i = 0; i < info->num_engines; i++) {
         desc->num_compute_engines +=
            info->engines[i].engine.engine_class == I915_ENGINE_CLASS_COMPUTE;
         desc->num_copy_engines += info->engines[i].engine.engine_class == I915_ENGINE_CLASS_COPY;
      }
   }
   free(reply);
}

static int
describe(int drm_fd, struct gpuprof_intel_chip_desc *desc)
{
   uint32_t timestamp_hz;

   int result = get_parameter(drm_fd, I915_PARAM_CHIPSET_ID, &desc->pci_device_id);
   if (!result)
      result = get_parameter(drm_fd, I915_PARAM_REVISION, &desc->pci_rev);
   if (!result)
      result = get_parameter(drm_fd, I915_PARAM_CS_TIMESTAMP_FREQUENCY, &timestamp_hz);
   if (result)
      return result;

   desc->kernel = GPUPROF_INTEL_I915;
   desc->timestamp_hz = timestamp_hz;
   desc->min_clock_hz = intel_read_sysfs(drm_fd, "gt_min_freq_mhz") * 1000000;
   desc->max_clock_hz = intel_read_sysfs(drm_fd, "gt_max_freq_mhz") * 1000000;
   count_engines(drm_fd, desc);

   void *topology;
   result = query(drm_fd, DRM_I915_QUERY_TOPOLOGY_INFO, &topology);
   if (result > 0)
      result = intel_chip_desc_set_topology(desc, topology, result) ? 0 : -ERANGE;
   free(topology);
   return result;
}

static int
add_config(const struct intel_plan *plan, int drm_fd, const char *guid)
{
   struct drm_i915_perf_oa_config config = {
      .n_mux_regs = plan->config[INTEL_REGISTERS_MUX].count,
      .n_boolean_regs = plan->config[INTEL_REGISTERS_BOOLEAN].count,
      .n_flex_regs = plan->config[INTEL_REGISTERS_FLEX].count,
      .mux_regs_ptr = (uintptr_t)plan->config[INTEL_REGISTERS_MUX].registers,
      .boolean_regs_ptr = (uintptr_t)plan->config[INTEL_REGISTERS_BOOLEAN].registers,
      .flex_regs_ptr = (uintptr_t)plan->config[INTEL_REGISTERS_FLEX].registers,
   };

   memcpy(config.uuid, guid, sizeof(config.uuid));
   return intel_ioctl(drm_fd, DRM_IOCTL_I915_PERF_ADD_CONFIG, &config);
}

static int
remove_config(int drm_fd, uint64_t config_id)
{
   return intel_ioctl(drm_fd, DRM_IOCTL_I915_PERF_REMOVE_CONFIG, &config_id);
}

static int
open_stream(struct intel_stream *stream, uint64_t config_id)
{
   const struct intel_plan *plan = stream->plan;
   const uint64_t properties[][2] = {
      {DRM_I915_PERF_PROP_SAMPLE_OA, true},
      {DRM_I915_PERF_PROP_OA_METRICS_SET, config_id},
      {DRM_I915_PERF_PROP_OA_FORMAT, plan->format->i915_id},
      {DRM_I915_PERF_PROP_OA_EXPONENT, plan->exponent},
      /* Older kernels refuse these two, so only the media unit is asked for by its engine. */
      {PERF_PROP_ENGINE_CLASS, I915_ENGINE_CLASS_VIDEO},
      {PERF_PROP_ENGINE_INSTANCE, 0},
   };
   struct drm_i915_perf_open_param request = {
      .flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK,
      .num_properties = ARRAY_SIZE(properties) - (intel_oa_is_media(plan->format) ? 0 : 2),
      .properties_ptr = (uintptr_t)properties,
   };

   uint32_t report_time_hz;
   if (get_parameter(stream->drm_fd, PARAM_OA_TIMESTAMP_HZ, &report_time_hz) == 0)
      stream->report_time_hz = report_time_hz;

   stream->fd = intel_ioctl(stream->drm_fd, DRM_IOCTL_I915_PERF_OPEN, &request);
   return MIN2(stream->fd, 0);
}

/* Strip the headers of the pending samples, up to a loss that follows one. */
static int
unpack_records(struct intel_stream *stream)
{
   const uint32_t report_B = stream->plan->format->size_B;
   int count = 0;

   while (stream->pending_offset_B < stream->pending_end_B) {
      const uint8_t *record = stream->buffer + stream->pending_offset_B;
      const uint32_t left_B = stream->pending_end_B - stream->pending_offset_B;
      struct drm_i915_perf_record_header header = {0};

      memcpy(&header, record, MIN2(sizeof(header), left_B));
      if (header.size < sizeof(header) || header.size > left_B)
         return -EPROTO;

      if (header.type == DRM_I915_PERF_RECORD_SAMPLE) {
         if (header.size != sizeof(header) + report_B)
            return -EPROTO;
         memmove(stream->buffer + (size_t)count++ * report_B, record + sizeof(header), report_B);
      } else if (count) {
         break;
      } else {
         /* The kernel answers an overflow by restarting the unit. */
         stream->has_restarted |= header.type == DRM_I915_PERF_RECORD_OA_BUFFER_LOST;
         stream->has_lost_reports |= header.type == DRM_I915_PERF_RECORD_OA_BUFFER_LOST ||
                                     header.type == DRM_I915_PERF_RECORD_OA_REPORT_LOST;
      }
      stream->pending_offset_B += header.size;
   }
   return count;
}

static int
read_reports(struct intel_stream *stream)
{
   for (;;) {
      const int count = unpack_records(stream);
      if (count)
         return count;

      const ssize_t size_B =
         TEMP_FAILURE_RETRY(read(stream->fd, stream->buffer, stream->buffer_size_B));
      if (size_B <= 0)
         return size_B == 0 || errno == EAGAIN ? 0 : -errno;

      stream->pending_offset_B = 0;
      stream->pending_end_B = size_B;
   }
}

static int
read_timestamp(const struct intel_stream *stream, struct gp_clock_pair *pair)
{
   struct drm_i915_reg_read request = {.offset = RENDER_RING_TIMESTAMP | I915_REG_READ_8B_WA};

   const int result = intel_ioctl(stream->drm_fd, DRM_IOCTL_I915_REG_READ, &request);
   pair->ticks = request.val;
   return result;
}

const struct intel_kernel intel_i915 = {
   .name = "i915",
   .paranoid_sysctl = "dev.i915.perf_stream_paranoid",
   .rate_sysctl = "dev.i915.oa_max_sample_rate",
   .describe = describe,
   .add_config = add_config,
   .remove_config = remove_config,
   .open_stream = open_stream,
   .read_reports = read_reports,
   .read_timestamp = read_timestamp,
};

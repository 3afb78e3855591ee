/* SPDX-License-Identifier: MIT */

/* The xe observation interface. Sources: xe_oa.c and xe_query.c in Linux's drivers/gpu/drm/xe. The
 * topology takes the shape that IGT's lib/xe/xe_oa.c gives it, which the metric sets expect.
 */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "intel/intel_kernel.h"

/* Returns the size of the reply, which the caller frees whatever the result. */
static int
query(int drm_fd, enum xe_query_id id, uint8_t **reply)
{
   struct xe_query request = {.id = id};

   *reply = NULL;
   int result = intel_ioctl(drm_fd, DRM_IOCTL_XE_DEVICE_QUERY, &request);
   if (result || !request.size_B)
      return result < 0 ? result : -ENODATA;

   *reply = calloc(1, request.size_B);
   if (!*reply)
      return -ENOMEM;

   request.data = (uintptr_t)*reply;
   result = intel_ioctl(drm_fd, DRM_IOCTL_XE_DEVICE_QUERY, &request);
   return result < 0 ? result : (int)request.size_B;
}

static void
take_config(const uint8_t *reply, uint32_t size_B, struct gpuprof_intel_chip_desc *desc)
{
   const uint64_t *items = (const uint64_t *)(reply + sizeof(struct xe_list));

   desc->pci_device_id = items[XE_CONFIG_REV_AND_DEVICE_ID] & 0xffff;
   desc->pci_rev = items[XE_CONFIG_REV_AND_DEVICE_ID] >> 16 & 0xff;
}

/* The first GT is the one that renders. */
static void
take_gts(const uint8_t *reply, uint32_t size_B, struct gpuprof_intel_chip_desc *desc)
{
   desc->timestamp_hz =
      ((const struct xe_gt *)(reply + sizeof(struct xe_list)))->reference_clock_hz;
}

static void
take_engines(const uint8_t *reply, uint32_t size_B, struct gpuprof_intel_chip_desc *desc)
{
   const struct xe_engine *engines = (const struct xe_engine *)(reply + sizeof(struct xe_list));

   for (uint32_t i = 0; i < ((const struct xe_list *)reply)->count; i++) {
      if (engines[i].id.gt_id == 0)
         desc->num_compute_engines += engines[i].id.engine_class == XE_ENGINE_COMPUTE;
   }
}

static void
take_topology(const uint8_t *reply, uint32_t size_B, struct gpuprof_intel_chip_desc *desc)
{
   uint64_t masks[XE_TOPOLOGY_SIMD16_EU_PER_DSS + 1] = {0};
   struct xe_topology_mask head;

   for (uint64_t at = 0; at + sizeof(head) <= size_B; at += sizeof(head) + head.size_B) {
      memcpy(&head, reply + at, sizeof(head));
      if (head.gt_id == 0 && head.type < ARRAY_SIZE(masks) &&
          at + sizeof(head) + head.size_B <= size_B)
         memcpy(&masks[head.type], reply + at + sizeof(head), MIN2(head.size_B, sizeof(*masks)));
   }

   const uint64_t subslices = masks[XE_TOPOLOGY_DSS_GEOMETRY] | masks[XE_TOPOLOGY_DSS_COMPUTE];
   const uint16_t eus = masks[XE_TOPOLOGY_EU_PER_DSS] | masks[XE_TOPOLOGY_SIMD16_EU_PER_DSS];
   if (!subslices || !eus)
      return;

   intel_chip_desc_set_l3_banks(desc, masks[XE_TOPOLOGY_L3_BANK]);
   desc->max_slices = 1;
   desc->max_subslices = 64 - __builtin_clzll(subslices);
   desc->max_eus_per_subslice = 32 - __builtin_clz(eus);
   for (uint32_t i = 0; i < desc->max_subslices; i++)
      desc->eu_masks[0][i] = subslices >> i & 1 ? eus : 0;
}

static int
describe(int drm_fd, struct gpuprof_intel_chip_desc *desc)
{
   static const struct {
      enum xe_query_id id;
      void (*take)(const uint8_t *reply, uint32_t size_B, struct gpuprof_intel_chip_desc *desc);
   } queries[] = {
      {XE_QUERY_CONFIG, take_config},
      {XE_QUERY_GT_LIST, take_gts},
      {XE_QUERY_ENGINES, take_engines},
      {XE_QUERY_GT_TOPOLOGY, take_topology},
   };

   for (size_t i = 0; i < ARRAY_SIZE(queries); i++) {
      uint8_t *reply;
      const int size_B = query(drm_fd, queries[i].id, &reply);

      if (size_B > 0)
         queries[i].take(reply, size_B, desc);
      free(reply);
      if (size_B < 0)
         return size_B;
   }

   desc->kernel = GPUPROF_INTEL_XE;
   desc->min_clock_hz = intel_read_sysfs(drm_fd, "device/tile0/gt0/freq0/min_freq") * 1000000;
   desc->max_clock_hz = intel_read_sysfs(drm_fd, "device/tile0/gt0/freq0/max_freq") * 1000000;
   return 0;
}

static int
observe(int drm_fd, enum xe_observation_op op, void *parameter)
{
   struct xe_observation request = {
      .type = XE_OBSERVATION_TYPE_OA,
      .op = op,
      .parameter = (uintptr_t)parameter,
   };

   return intel_ioctl(drm_fd, DRM_IOCTL_XE_OBSERVATION, &request);
}

static int
add_config(const struct intel_plan *plan, int drm_fd, const char *guid)
{
   struct xe_oa_config config = {0};

   for (unsigned kind = 0; kind < INTEL_NUM_REGISTER_KINDS; kind++)
      config.num_registers += plan->config[kind].count;

   struct intel_register *registers = calloc(MAX2(config.num_registers, 1), sizeof(*registers));
   if (!registers)
      return -ENOMEM;

   struct intel_register *next = registers;
   for (unsigned kind = 0; kind < INTEL_NUM_REGISTER_KINDS; kind++) {
      for (uint32_t i = 0; i < plan->config[kind].count; i++)
         *next++ = plan->config[kind].registers[i];
   }
   memcpy(config.uuid, guid, sizeof(config.uuid));
   config.registers = (uintptr_t)registers;

   const int result = observe(drm_fd, XE_OBSERVATION_ADD_CONFIG, &config);
   free(registers);
   return result;
}

static int
remove_config(int drm_fd, uint64_t config_id)
{
   return observe(drm_fd, XE_OBSERVATION_REMOVE_CONFIG, &config_id);
}

/* Returns the id of the first unit that writes the stream's format. */
static int
find_unit(struct intel_stream *stream)
{
   const uint32_t type = intel_oa_is_media(stream->plan->format) ? XE_OA_UNIT_OAM : XE_OA_UNIT_OAG;
   uint8_t *reply;

   const int size_B = query(stream->drm_fd, XE_QUERY_OA_UNITS, &reply);
   int result = size_B < 0 ? size_B : -ENODEV;

   for (int64_t at = sizeof(struct xe_oa_units);
        at + (int64_t)sizeof(struct xe_oa_unit) <= size_B;) {
      const struct xe_oa_unit *unit = (const struct xe_oa_unit *)(reply + at);

      if (unit->type == type && unit->num_engines) {
         memcpy(&stream->engine, unit + 1, sizeof(stream->engine));
         stream->report_time_hz = unit->timestamp_hz;
         result = unit->id;
         break;
      }
      at += sizeof(*unit) + unit->num_engines * sizeof(struct xe_engine_id);
   }
   free(reply);
   return result;
}

static int
open_stream(struct intel_stream *stream, uint64_t config_id)
{
   const int unit = find_unit(stream);
   if (unit < 0)
      return unit;

   struct xe_property properties[] = {
      {.id = XE_OA_PROPERTY_UNIT_ID, .value = unit},
      {.id = XE_OA_PROPERTY_SAMPLE_OA, .value = true},
      {.id = XE_OA_PROPERTY_METRIC_SET, .value = config_id},
      {.id = XE_OA_PROPERTY_FORMAT, .value = stream->plan->format->xe_property},
      {.id = XE_OA_PROPERTY_PERIOD_EXPONENT, .value = stream->plan->exponent},
   };
   for (size_t i = 0; i < ARRAY_SIZE(properties); i++) {
      properties[i].extension = XE_EXTENSION_SET_PROPERTY;
      properties[i].next = i + 1 < ARRAY_SIZE(properties) ? (uintptr_t)&properties[i + 1] : 0;
   }

   stream->fd = observe(stream->drm_fd, XE_OBSERVATION_STREAM_OPEN, properties);
   if (stream->fd < 0)
      return stream->fd;
   if (fcntl(stream->fd, F_SETFD, FD_CLOEXEC) < 0 || fcntl(stream->fd, F_SETFL, O_NONBLOCK) < 0)
      return -errno;
   return 0;
}

/* A read fails with EIO when the unit has a status to tell. */
static int
take_status(struct intel_stream *stream)
{
   struct xe_oa_stream_value status = {0};

   const int result = intel_ioctl(stream->fd, XE_STREAM_IOCTL_STATUS, &status);
   if (result || !status.value)
      return result ? result : -EIO;

   /* After an overflow, newer reports have overwritten older ones. */
   stream->has_restarted |= !!(status.value & XE_OA_STATUS_BUFFER_OVERFLOW);
   stream->has_lost_reports |=
      !!(status.value & (XE_OA_STATUS_BUFFER_OVERFLOW | XE_OA_STATUS_REPORT_LOST));
   return 0;
}

static int
read_reports(struct intel_stream *stream)
{
   const uint32_t report_B = stream->plan->format->size_B;

   for (;;) {
      const ssize_t size_B =
         TEMP_FAILURE_RETRY(read(stream->fd, stream->buffer, stream->buffer_size_B));
      if (size_B >= 0)
         return size_B % report_B ? -EPROTO : (int)(size_B / report_B);
      if (errno != EIO)
         return errno == EAGAIN ? 0 : -errno;

      const int result = take_status(stream);
      if (result)
         return result;
   }
}

static int
read_timestamp(const struct intel_stream *stream, struct gp_clock_pair *pair)
{
   struct xe_engine_cycles cycles = {.engine = stream->engine, .clock_id = CLOCK_MONOTONIC};
   struct xe_query request = {
      .id = XE_QUERY_ENGINE_CYCLES,
      .size_B = sizeof(cycles),
      .data = (uintptr_t)&cycles,
   };

   const int result = intel_ioctl(stream->drm_fd, DRM_IOCTL_XE_DEVICE_QUERY, &request);
   *pair = (struct gp_clock_pair){cycles.cpu_ns + cycles.cpu_delta_ns / 2, cycles.cycles};
   return result;
}

const struct intel_kernel intel_xe = {
   .name = "xe",
   .paranoid_sysctl = "dev.xe.observation_paranoid",
   .describe = describe,
   .add_config = add_config,
   .remove_config = remove_config,
   .open_stream = open_stream,
   .read_reports = read_reports,
   .read_timestamp = read_timestamp,
};

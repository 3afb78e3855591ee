/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/anv/probe.h"

#include <stdlib.h>

#include "util/macros.h"

/* From six on, the driver resets queries by drawing (Mesa src/intel/vulkan/genX_query.c,
 * query_clear_with_blorp_threshold), which would be work that the program did not ask for.
 */
#define QUERIES_PER_RESET 4

static bool
create_pool(const struct gp_vk_device *device, VkQueryType type, uint32_t count, VkQueryPool *out)
{
   const VkQueryPoolPerformanceQueryCreateInfoINTEL sampling = {
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_QUERY_CREATE_INFO_INTEL,
      .performanceCountersSampling = VK_QUERY_POOL_SAMPLING_MODE_MANUAL_INTEL,
   };
   const VkQueryPoolCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
      .pNext = type == VK_QUERY_TYPE_PERFORMANCE_QUERY_INTEL ? &sampling : NULL,
      .queryType = type,
      .queryCount = count,
   };
   VkQueryPool pool;

   if (device->CreateQueryPool(device->handle, &info, NULL, &pool) != VK_SUCCESS)
      return false;
   *out = pool;
   return true;
}

static void
destroy_probe(const struct gp_vk_device *device, struct gp_anv_probe *probe)
{
   device->DestroyQueryPool(device->handle, probe->timestamps, NULL);
   device->DestroyQueryPool(device->handle, probe->counters, NULL);
   free(probe);
}

static struct gp_anv_probe *
create_probe(const struct gp_anv_device *anv, enum gp_anv_probe_size size)
{
   static const uint32_t slots[GP_ANV_NUM_PROBE_SIZES] = {
      [GP_ANV_PROBE_SINGLE] = 1,
      [GP_ANV_PROBE_MULTIVIEW] = GP_ANV_MAX_VIEWS,
      [GP_ANV_PROBE_MANY] = 4 * GP_ANV_MAX_VIEWS,
   };
   struct gp_anv_probe *probe = malloc(sizeof(*probe));
   if (!probe)
      return NULL;

   /* The timestamps of all begins come first, and then those of the ends. */
   *probe = (struct gp_anv_probe){.size = size, .num_slots = slots[size]};
   if (create_pool(anv->base, VK_QUERY_TYPE_TIMESTAMP, 2 * slots[size], &probe->timestamps) &&
       (!anv->gpu->mdapi_size_B || create_pool(anv->base, VK_QUERY_TYPE_PERFORMANCE_QUERY_INTEL,
                                               slots[size], &probe->counters)))
      return probe;
   destroy_probe(anv->base, probe);
   return NULL;
}

struct gp_anv_probe *
gp_anv_probe_take(struct gp_anv_device *anv, enum gp_anv_probe_size size)
{
   struct gp_anv_probe *probe = anv->free_probes[size];
   if (!probe)
      return create_probe(anv, size);

   anv->free_probes[size] = probe->next;
   probe->next = NULL;
   return probe;
}

void
gp_anv_probes_put(struct gp_anv_device *anv, struct gp_anv_probe *first)
{
   while (first) {
      struct gp_anv_probe *probe = first;

      first = probe->next;
      probe->next = anv->free_probes[probe->size];
      anv->free_probes[probe->size] = probe;
   }
}

void
gp_anv_probes_finish(struct gp_anv_device *anv)
{
   anv->base->DestroyCommandPool(anv->base->handle, anv->reset_pool, NULL);
   for (int size = 0; size < GP_ANV_NUM_PROBE_SIZES; size++) {
      while (anv->free_probes[size])
         destroy_probe(anv->base, gp_anv_probe_take(anv, size));
   }
}

static void
reset_pool(const struct gp_vk_device *device, VkQueryPool pool, uint32_t count,
           VkCommandBuffer commands)
{
   for (uint32_t i = 0; i < count; i += QUERIES_PER_RESET)
      device->CmdResetQueryPool(commands, pool, i, MIN2(count - i, QUERIES_PER_RESET));
}

VkCommandBuffer
gp_anv_probe_get_resetter(struct gp_anv_device *anv, struct gp_anv_probe *probe)
{
   const struct gp_vk_device *device = anv->base;
   if (probe->resetter)
      return probe->resetter;

   VkCommandBuffer commands = gp_vk_begin_own_commands(
      anv->query_queue, &anv->reset_pool, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
   if (!commands)
      return NULL;

   reset_pool(device, probe->counters, probe->num_slots, commands);
   reset_pool(device, probe->timestamps, 2 * probe->num_slots, commands);
   if (device->EndCommandBuffer(commands) == VK_SUCCESS)
      probe->resetter = commands;
   return probe->resetter;
}

void
gp_anv_slot_reset(const struct gp_vk_device *device, struct gp_anv_slot slot,
                  VkCommandBuffer commands)
{
   const struct gp_anv_probe *probe = slot.probe;

   device->CmdResetQueryPool(commands, probe->timestamps, slot.index, 1);
   device->CmdResetQueryPool(commands, probe->timestamps, probe->num_slots + slot.index, 1);
   if (probe->counters)
      device->CmdResetQueryPool(commands, probe->counters, slot.index, 1);
}

/* A raw query waits for earlier work before it counts, and so must its timestamp. */
void
gp_anv_slot_begin(const struct gp_vk_device *device, struct gp_anv_slot slot,
                  VkCommandBuffer commands)
{
   const struct gp_anv_probe *probe = slot.probe;

   device->CmdWriteTimestamp(commands,
                             probe->counters ? VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT
                                             : VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                             probe->timestamps, slot.index);
   if (probe->counters)
      device->CmdBeginQuery(commands, probe->counters, slot.index, 0);
}

void
gp_anv_slot_end(const struct gp_vk_device *device, struct gp_anv_slot slot,
                VkCommandBuffer commands)
{
   const struct gp_anv_probe *probe = slot.probe;

   if (probe->counters)
      device->CmdEndQuery(commands, probe->counters, slot.index);
   device->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, probe->timestamps,
                             probe->num_slots + slot.index);
}

static VkResult
read_query(const struct gp_vk_device *device, VkQueryPool pool, uint32_t index, void *data,
           size_t size_B)
{
   return device->GetQueryPoolResults(device->handle, pool, index, 1, size_B, data, size_B,
                                      VK_QUERY_RESULT_64_BIT);
}

VkResult
gp_anv_slot_read(const struct gp_anv_device *anv, struct gp_anv_slot slot,
                 struct gp_intel_reading *reading, uint8_t *mdapi)
{
   const struct gp_anv_probe *probe = slot.probe;

   VkResult result = read_query(anv->base, probe->timestamps, probe->num_slots + slot.index,
                                &reading->end_ticks, sizeof(uint64_t));
   if (result == VK_SUCCESS) {
      result = read_query(anv->base, probe->timestamps, slot.index, &reading->begin_ticks,
                          sizeof(uint64_t));
   }
   if (result == VK_SUCCESS && probe->counters)
      result = read_query(anv->base, probe->counters, slot.index, mdapi, anv->gpu->mdapi_size_B);
   return result;
}

/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/anv/probe.h"

#include <stdlib.h>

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
create_probe(const struct gp_anv_device *anv)
{
   struct gp_anv_probe *probe = calloc(1, sizeof(*probe));
   if (!probe)
      return NULL;

   if (create_pool(anv->base, VK_QUERY_TYPE_TIMESTAMP, 2, &probe->timestamps) &&
       (!anv->query_queue ||
        create_pool(anv->base, VK_QUERY_TYPE_PERFORMANCE_QUERY_INTEL, 1, &probe->counters)))
      return probe;
   destroy_probe(anv->base, probe);
   return NULL;
}

struct gp_anv_probe *
gp_anv_probe_take(struct gp_anv_device *anv)
{
   struct gp_anv_probe *probe = anv->free_probes ? anv->free_probes : create_probe(anv);

   if (probe) {
      anv->free_probes = probe->next_free;
      probe->num_references = 1;
   }
   return probe;
}

void
gp_anv_probe_put(struct gp_anv_device *anv, struct gp_anv_probe *probe)
{
   if (probe && --probe->num_references == 0) {
      probe->next_free = anv->free_probes;
      anv->free_probes = probe;
   }
}

void
gp_anv_probes_finish(struct gp_anv_device *anv)
{
   while (anv->free_probes)
      destroy_probe(anv->base, gp_anv_probe_take(anv));
}

/* A raw query waits for earlier work before it counts, and so must its timestamp. */
void
gp_anv_probe_begin(const struct gp_vk_device *device, const struct gp_anv_probe *probe,
                   VkCommandBuffer commands)
{
   device->CmdResetQueryPool(commands, probe->timestamps, 0, 2);
   if (probe->counters) {
      device->CmdResetQueryPool(commands, probe->counters, 0, 1);
      device->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, probe->timestamps,
                                0);
      device->CmdBeginQuery(commands, probe->counters, 0, 0);
   } else {
      device->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, probe->timestamps, 0);
   }
}

void
gp_anv_probe_end(const struct gp_vk_device *device, const struct gp_anv_probe *probe,
                 VkCommandBuffer commands)
{
   if (probe->counters)
      device->CmdEndQuery(commands, probe->counters, 0);
   device->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, probe->timestamps, 1);
}

bool
gp_anv_probe_read(const struct gp_anv_device *anv, const struct gp_anv_probe *probe,
                  struct gp_intel_job *job, uint32_t index)
{
   const struct gp_vk_device *device = anv->base;
   const size_t size_B = anv->gpu->mdapi_size_B;
   uint8_t *mdapi = job->mdapi + index * size_B;
   uint64_t ticks[2];

   if (device->GetQueryPoolResults(device->handle, probe->timestamps, 0, 2, sizeof(ticks), ticks,
                                   sizeof(*ticks), VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
      return false;
   job->readings[index] = (struct gp_intel_reading){ticks[0], ticks[1]};

   return !probe->counters || device->GetQueryPoolResults(device->handle, probe->counters, 0, 1,
                                                          size_B, mdapi, size_B, 0) == VK_SUCCESS;
}

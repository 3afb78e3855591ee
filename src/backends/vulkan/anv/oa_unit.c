/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/anv/oa_unit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <xf86drm.h>

#include <gpuprof/intel.h>

#include "backends/intel/config_repair.h"
#include "backends/message.h"

#define EXTENSION VK_INTEL_PERFORMANCE_QUERY_EXTENSION_NAME

/* The versions that misread a configuration. Whether older ones do is not known, and both the fault
 * and a needless repair crash the program.
 */
#define FIRST_FAULTY_VERSION MESA_VERSION(22, 3)
#define FIRST_FIXED_VERSION  MESA_VERSION(23, 3)

static bool
offers_extension(const struct gp_vk_request *request)
{
   const PFN_vkEnumerateDeviceExtensionProperties enumerate =
      request->instance->EnumerateDeviceExtensionProperties;
   uint32_t count = 0;
   bool found = false;

   enumerate(request->physical_device, NULL, &count, NULL);
   VkExtensionProperties *extensions = calloc(MAX2(count, 1), sizeof(*extensions));
   if (extensions && enumerate(request->physical_device, NULL, &count, extensions) >= 0) {
      for (uint32_t i = 0; i < count && !found; i++)
         found = !strcmp(extensions[i].extensionName, EXTENSION);
   }
   free(extensions);
   return found;
}

/* Mesa hides the extension from a user whom the kernel would refuse (src/intel/perf/intel_perf.c,
 * oa_metrics_available()).
 */
static int
explain_missing_extension(const struct gp_intel_gpu *gpu)
{
   if (!strcmp(gpuprof_chip_get_info(gpu->chip)->name, "hsw"))
      return gp_set_error(
         -ENOTSUP,
         "Haswell's Vulkan driver has no queries for --per; leave it out to sample instead");

   drmVersion *version = drmGetVersion(gpu->fd);
   const bool is_xe = version && !strcmp(version->name, "xe");
   drmFreeVersion(version);

   return gp_set_error(-EACCES,
                       "the driver does not offer " EXTENSION
                       ", which --per needs; run as root, or set the sysctl %s to 0%s",
                       is_xe ? "dev.xe.observation_paranoid" : "dev.i915.perf_stream_paranoid",
                       is_xe ? ", and use a Mesa newer than 24.1" : "");
}

int
gp_anv_oa_prepare(struct gp_anv_device *anv, struct gp_vk_request *request)
{
   const uint32_t version = request->properties.driverVersion;
   const char *debug = getenv("INTEL_DEBUG");

   if (version < FIRST_FAULTY_VERSION)
      return gp_set_error(-ENOTSUP,
                          "--per needs Mesa 22.3 or later; leave it out to sample instead");
   if (debug && strcasestr(debug, "no-oaconfig"))
      return gp_set_error(
         -ENOTSUP,
         "the driver would not program the counters; take no-oaconfig out of INTEL_DEBUG");
   if (!offers_extension(request))
      return explain_missing_extension(anv->gpu);

   if (version < FIRST_FIXED_VERSION) {
      const int result = gp_intel_repair_install();
      if (result)
         return result;

      /* Creating a device shows whether the hook is in place, and asks for no configuration. */
      anv->needs_repair = true;
      gp_intel_repair_begin();
   }
   request->extension = EXTENSION;
   return 0;
}

static int
fail_busy(void)
{
   return gp_set_error(
      -EBUSY,
      "the driver could not open an OA stream: another profiler holds the GPU's OA unit; close it");
}

/* The stream that this opens keeps the configuration alive, so its names can go at once. */
static int
open_stream(const struct gp_anv_device *anv, VkQueue queue)
{
   const struct gp_vk_device *device = anv->base;
   const VkPerformanceConfigurationAcquireInfoINTEL info = {
      .sType = VK_STRUCTURE_TYPE_PERFORMANCE_CONFIGURATION_ACQUIRE_INFO_INTEL,
      .type = VK_PERFORMANCE_CONFIGURATION_TYPE_COMMAND_QUEUE_METRICS_DISCOVERY_ACTIVATED_INTEL,
   };
   VkPerformanceConfigurationINTEL configuration;

   if (anv->needs_repair)
      gp_intel_repair_begin();
   VkResult result =
      device->AcquirePerformanceConfigurationINTEL(device->handle, &info, &configuration);
   gp_intel_repair_end();
   if (result != VK_SUCCESS)
      return gp_set_error(-EIO, "the driver did not take gpuprof's OA configuration (VkResult %d)",
                          result);

   result = device->QueueSetPerformanceConfigurationINTEL(queue, configuration);
   device->ReleasePerformanceConfigurationINTEL(device->handle, configuration);
   return result == VK_SUCCESS ? 0 : fail_busy();
}

/* The GUID is system-wide. The lock keeps another gpuprof from putting its set there meanwhile. */
static int
configure(const struct gp_anv_device *anv, VkQueue queue)
{
   const struct gp_intel_gpu *gpu = anv->gpu;
   uint64_t config_id;

   if (flock(gpu->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
      return fail_busy();

   int result = gpuprof_intel_add_config(gpu->plan, gpu->fd, GPUPROF_MDAPI_GUID, &config_id);
   if (!result) {
      result = open_stream(anv, queue);
      gpuprof_intel_remove_config(gpu->plan, gpu->fd, config_id);
   }
   flock(gpu->fd, LOCK_UN);
   return result;
}

/* Only the render engine has queries, and the driver's stream follows one queue. */
static int
find_query_queue(const struct gp_vk_device *device, const struct gp_vk_queue **out)
{
   *out = NULL;
   for (uint32_t i = 0; i < device->num_queues; i++) {
      const struct gp_vk_queue *queue = &device->queues[i];

      if (!(queue->properties.queueFlags & VK_QUEUE_GRAPHICS_BIT))
         continue;
      if (*out)
         return gp_set_error(
            -ENOTSUP,
            "--per cannot follow several graphics queues; leave it out to sample instead");
      *out = queue;
   }
   return *out
             ? 0
             : gp_set_error(
                  -ENOTSUP,
                  "--per needs a graphics queue, and the program has none; leave it out to sample instead");
}

int
gp_anv_oa_acquire(struct gp_anv_device *anv)
{
   const struct gp_vk_device *device = anv->base;
   const VkInitializePerformanceApiInfoINTEL info = {
      .sType = VK_STRUCTURE_TYPE_INITIALIZE_PERFORMANCE_API_INFO_INTEL};
   const struct gp_vk_queue *queue;

   if (anv->needs_repair && !gp_intel_repair_end())
      return gp_set_error(
         -ENOTSUP,
         "--per must repair a fault of this driver, whose calls to the kernel cannot be seen; use Mesa 23.3 or later");

   const int result = find_query_queue(device, &queue);
   if (result || atomic_exchange(&anv->gpu->is_claimed, true))
      return result;

   anv->query_queue = queue;
   if (device->InitializePerformanceApiINTEL(device->handle, &info) != VK_SUCCESS)
      return explain_missing_extension(anv->gpu);
   return configure(anv, queue->handle);
}

void
gp_anv_oa_release(struct gp_anv_device *anv)
{
   gp_intel_repair_end();
   if (anv->query_queue) {
      anv->base->UninitializePerformanceApiINTEL(anv->base->handle);
      anv->gpu->is_claimed = false;
   }
}

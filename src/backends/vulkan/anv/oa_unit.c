/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/anv/oa_unit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include <gpuprof/intel.h>

#include "backends/message.h"

#define EXTENSION VK_INTEL_PERFORMANCE_QUERY_EXTENSION_NAME

#define GEN12_MDAPI_SIZE_B 672

/* The versions that misread a configuration. Whether older ones do is not known, and both the fault
 * and a needless repair crash the program.
 */
#define FIRST_FAULTY_VERSION MESA_VERSION(22, 3)
#define FIRST_FIXED_VERSION  MESA_VERSION(23, 3)

/* To end a message with. A GPU without options serves a program's own queries. */
static const char *
get_advice(const struct gp_intel_gpu *gpu)
{
   return gpu->options ? "; leave --per out to sample instead" : "";
}

/* Mesa's own test (src/intel/perf/intel_perf.c, oa_metrics_available()). */
static bool
is_privileged(const struct gp_intel_gpu *gpu)
{
   const char *path = gpu->is_xe ? "/proc/sys/dev/xe/observation_paranoid"
                                 : "/proc/sys/dev/i915/perf_stream_paranoid";
   const int fd = open(path, O_RDONLY | O_CLOEXEC);
   char digit;

   const bool is_paranoid = fd >= 0 && read(fd, &digit, 1) == 1 && digit != '0';
   if (fd >= 0)
      close(fd);
   return !is_paranoid || geteuid() == 0;
}

static int
fail_unprivileged(const struct gp_intel_gpu *gpu, const char *problem)
{
   return gp_set_error(-EACCES, "%s; run as root, or set the sysctl %s to 0", problem,
                       gpu->is_xe ? "dev.xe.observation_paranoid"
                                  : "dev.i915.perf_stream_paranoid");
}

static int
fail_unsupported(const struct gp_intel_gpu *gpu)
{
   return gp_set_error(-ENOTSUP, "this version of Mesa has no raw queries on %s with %s%s",
                       gpuprof_chip_get_info(gpu->chip)->name, gpu->is_xe ? "xe" : "i915",
                       get_advice(gpu));
}

static int
fail_refused(const struct gp_intel_gpu *gpu, int error)
{
   if (error == -EACCES)
      return fail_unprivileged(gpu, "the kernel refused the driver an OA stream");
   if (error == -EBUSY)
      return gp_set_error(error, "another profiler holds the GPU's OA unit; close it");
   return gp_set_error(error, "the kernel refused the driver an OA stream: %m");
}

static int
check_driver(const struct gp_intel_gpu *gpu, const struct gp_vk_request *request)
{
   const char *debug = secure_getenv("INTEL_DEBUG");

   if (request->properties.driverVersion < FIRST_FAULTY_VERSION)
      return gp_set_error(-ENOTSUP, "raw queries need Mesa 22.3 or later%s", get_advice(gpu));
   if (debug && gp_mesa_lists_flag(debug, "no-oaconfig"))
      return gp_set_error(
         -ENOTSUP,
         "the driver would not program the counters; take no-oaconfig or all out of INTEL_DEBUG");
   if (gp_vk_request_has_extension(request, EXTENSION))
      return 0;

   /* No privilege brings them to Haswell. */
   if (is_privileged(gpu) || !strcmp(gpuprof_chip_get_info(gpu->chip)->name, "hsw"))
      return fail_unsupported(gpu);
   return fail_unprivileged(gpu, "the driver hides " EXTENSION ", which has its raw queries");
}

/* On xe, the driver has the extension even where its raw query has no struct. */
int
gp_anv_oa_check_in_advance(const struct gp_intel_gpu *gpu, const struct gp_vk_request *request)
{
   const int result = check_driver(gpu, request);

   return !result && gpu->is_xe && gpu->mdapi_size_B != GEN12_MDAPI_SIZE_B ? fail_unsupported(gpu)
                                                                           : result;
}

int
gp_anv_oa_prepare(struct gp_anv_device *anv, struct gp_vk_request *request)
{
   static const char *const extensions[] = {EXTENSION, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME};
   struct gp_intel_gpu *gpu = anv->gpu;

   int result = check_driver(gpu, request);
   if (!result)
      result = gp_intel_hook_install("libvulkan_intel");
   if (result)
      return result;

   gpu->mesa_major = VK_API_VERSION_MAJOR(request->properties.driverVersion);
   gpu->mesa_minor = VK_API_VERSION_MINOR(request->properties.driverVersion);

   /* A driver that cannot find a configuration on xe has no struct for Xe2 either. */
   anv->has_profiling_lock = gpu->is_xe && gpu->mdapi_size_B == GEN12_MDAPI_SIZE_B &&
                             gp_vk_request_has_extension(request, extensions[1]);
   request->extensions = extensions;
   request->num_extensions = 1 + anv->has_profiling_lock;

   /* Creating the device shows whether the hook is in place. */
   anv->watch.moves_config = request->properties.driverVersion < FIRST_FIXED_VERSION;
   gp_intel_hook_watch(&anv->watch);
   return 0;
}

/* ANV 25.0.7 looks a GUID up in a way that only i915 has. Its profiling lock opens the same stream
 * with a set of the driver's, which the hook replaces.
 */
static void
ask_for_stream(struct gp_anv_device *anv)
{
   const struct gp_vk_device *device = anv->base;
   const VkAcquireProfilingLockInfoKHR lock_info = {
      .sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
   const VkPerformanceConfigurationAcquireInfoINTEL info = {
      .sType = VK_STRUCTURE_TYPE_PERFORMANCE_CONFIGURATION_ACQUIRE_INFO_INTEL,
      .type = VK_PERFORMANCE_CONFIGURATION_TYPE_COMMAND_QUEUE_METRICS_DISCOVERY_ACTIVATED_INTEL,
   };
   VkPerformanceConfigurationINTEL configuration;

   if (device->AcquirePerformanceConfigurationINTEL(device->handle, &info, &configuration) ==
       VK_SUCCESS) {
      device->QueueSetPerformanceConfigurationINTEL(anv->query_queue->handle, configuration);
      device->ReleasePerformanceConfigurationINTEL(device->handle, configuration);
   } else if (anv->has_profiling_lock) {
      anv->holds_profiling_lock =
         device->AcquireProfilingLockKHR(device->handle, &lock_info) == VK_SUCCESS;
   }
}

/* What the driver returns does not tell whether it has a stream. */
static int
open_stream(struct gp_anv_device *anv, uint64_t config_id)
{
   anv->watch.has_stream = false;
   anv->watch.stream_error = 0;
   anv->watch.xe_config_id = anv->gpu->is_xe ? config_id : 0;
   gp_intel_hook_watch(&anv->watch);
   ask_for_stream(anv);
   gp_intel_hook_watch(NULL);

   if (anv->watch.stream_error)
      return fail_refused(anv->gpu, anv->watch.stream_error);
   return anv->watch.has_stream ? 0 : fail_unsupported(anv->gpu);
}

/* The GUID is system-wide. The lock keeps another gpuprof from putting its set there meanwhile.
 * The stream keeps its configuration alive, so the name goes at once and no crash can leave it.
 */
static int
configure(struct gp_anv_device *anv)
{
   const struct gp_intel_gpu *gpu = anv->gpu;
   const struct gpuprof_plan *pass = gpuprof_plan_get_pass(gpu->plan, 0);
   uint64_t config_id;

   if (flock(gpu->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
      return fail_refused(gpu, -EBUSY);

   int result = gpuprof_intel_add_config(pass, gpu->fd, GPUPROF_MDAPI_GUID, &config_id);
   if (!result) {
      result = open_stream(anv, config_id);
      gpuprof_intel_remove_config(pass, gpu->fd, config_id);
   }
   flock(gpu->fd, LOCK_UN);
   anv->tuner = (struct gp_intel_tuner){
      .drm_fd = gpu->fd,
      .stream_fd = anv->watch.stream_fd,
      .is_xe = gpu->is_xe,
      .lasting_pass = pass,
      .set_name = gpuprof_plan_get_info(pass)->set_name,
   };
   return result;
}

/* Only the render engine has queries, and the driver's stream follows one queue. */
static int
find_query_queue(const struct gp_vk_device *device, const char *advice,
                 const struct gp_vk_queue **out)
{
   *out = NULL;
   for (uint32_t i = 0; i < device->num_queues; i++) {
      const struct gp_vk_queue *queue = &device->queues[i];

      if (!(queue->properties.queueFlags & VK_QUEUE_GRAPHICS_BIT))
         continue;
      if (*out)
         return gp_set_error(-ENOTSUP, "raw queries cannot follow several graphics queues%s",
                             advice);
      *out = queue;
   }
   return *out ? 0
               : gp_set_error(-ENOTSUP,
                              "raw queries need a graphics queue, and the program has none%s",
                              advice);
}

int
gp_anv_oa_acquire(struct gp_anv_device *anv)
{
   const struct gp_vk_device *device = anv->base;
   const VkInitializePerformanceApiInfoINTEL info = {
      .sType = VK_STRUCTURE_TYPE_INITIALIZE_PERFORMANCE_API_INFO_INTEL};
   const struct gp_vk_queue *queue;

   gp_intel_hook_watch(NULL);
   if (!anv->watch.has_seen_call)
      return gp_set_error(-ENOTSUP, "the driver's calls to the kernel cannot be seen%s",
                          get_advice(anv->gpu));

   const int result = find_query_queue(device, get_advice(anv->gpu), &queue);
   if (result || atomic_exchange(&anv->gpu->is_claimed, true))
      return result;

   anv->query_queue = queue;
   if (device->InitializePerformanceApiINTEL(device->handle, &info) != VK_SUCCESS)
      return fail_unsupported(anv->gpu);
   return configure(anv);
}

void
gp_anv_oa_release(struct gp_anv_device *anv)
{
   gp_intel_hook_watch(NULL);
   if (anv->holds_profiling_lock)
      anv->base->ReleaseProfilingLockKHR(anv->base->handle);
   anv->holds_profiling_lock = false;

   if (anv->gpu->is_claimed && anv->query_queue) {
      gp_intel_tuner_forget(&anv->tuner);
      anv->base->UninitializePerformanceApiINTEL(anv->base->handle);
      anv->gpu->is_claimed = false;
   }
}

/* SPDX-License-Identifier: MIT */

/* The route through ROCr, which owns the trap handler of a HIP or HSA program. The kernel's sampler
 * is ours, since ROCr turns every errno into one status; ROCr is given its id, and carries the
 * records.
 *
 * What is said of ROCr here is from ROCm/rocm-systems,
 * projects/rocr-runtime/runtime/hsa-runtime/core/runtime/amd_gpu_agent.cpp, and holds for 6.3.3.
 */

#include <dlfcn.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "amd/pcs/ac_pcs.h"
#include "common/log.h"
#include "registers/kfd_ioctl.h"
#include "registers/rocr.h"
#include "util/clock.h"
#include "util/thread.h"

#define ROCR_LIBRARY "libhsa-runtime64.so.1"

/* Versions of AMD's extension. Early ROCrs accept the stochastic method and give it no store, and
 * clear four times their store's size. Both were mended while the version was 1.7 (commits
 * 322a794cf, 6a4785f65 and 2ae70735e), so only 1.8 proves it.
 */
#define VERSION(major, minor) ((uint32_t)(major) << 16 | (minor))
#define MENDED_VERSION        VERSION(1, 8)

/* Four times this stays well inside the 2 MiB that ROCr has from the kernel. */
#define MAX_OVERFILLED_BUFFER_B (256 << 10)
/* ROCr would copy a full half of 64 MiB with a size field of 26 bits, and deliver old records. */
#define MAX_BUFFER_B     (64 << 20)
#define DEFAULT_BUFFER_B (4 << 20)

#define WATCH_PERIOD_NS (250 * NS_PER_MS)

struct rocr_functions {
   int (*system_get_info)(int attribute, void *value);
   int (*agent_get_info)(uint64_t agent, int attribute, void *value);
   int (*create_from_id)(uint32_t trace_id, uint64_t agent, int method, int unit, size_t interval,
                         size_t latency_us, size_t buffer_size_B, rocr_pcs_receiver receive,
                         void *data, uint64_t *out);
   int (*start)(uint64_t session);
   int (*stop)(uint64_t session);
   int (*flush)(uint64_t session);
   int (*destroy)(uint64_t session);
};

struct rocr_device {
   struct ac_pcs_device kfd;
   void *library;
   struct rocr_functions call;
   uint64_t agent;
   uint32_t version;
};

struct rocr_sampler {
   struct gpuprof_sampler base;
   uint32_t trace_id;
   uint64_t session;
   bool has_run;
   /* Of the first flush that failed. The watchdog may have made it, and has then ended. */
   int flush_status;
   atomic_bool is_ending;
   /* Since the last flush. */
   _Atomic uint64_t received_B;
   void *records;

   pthread_t watchdog;
   sem_t watch_is_over;
   atomic_bool is_sampling;
   /* Records have come, or a flush was made, since the watchdog last looked. */
   atomic_bool has_moved;
};

static const int methods[] = {
   [GPUPROF_PC_HOST_TRAP] = ROCR_VEN_AMD_PCS_METHOD_HOSTTRAP_V1,
   [GPUPROF_PC_STOCHASTIC] = ROCR_VEN_AMD_PCS_METHOD_STOCHASTIC_V1,
};

static const int units[] = {
   [GPUPROF_PC_MICROSECONDS] = ROCR_VEN_AMD_PCS_INTERVAL_UNITS_MICRO_SECONDS,
   [GPUPROF_PC_CYCLES] = ROCR_VEN_AMD_PCS_INTERVAL_UNITS_CLOCK_CYCLES,
   [GPUPROF_PC_INSTRUCTIONS] = ROCR_VEN_AMD_PCS_INTERVAL_UNITS_INSTRUCTIONS,
};

static const struct rocr_device *
get_device(const struct gpuprof_pc_device *device)
{
   return (const struct rocr_device *)device;
}

static int
check_status(const struct gpuprof_sampler *sampler, const char *verb, int status)
{
   if (status == ROCR_STATUS_SUCCESS)
      return 0;
   return gp_fail(&sampler->device->log, -EIO,
                  "ROCr cannot %s the sampler on %s (status %#x); is another profiler attached?",
                  verb, sampler->device->info.target, status);
}

static int
query(const struct gpuprof_pc_device *device, struct gp_pc_offers *out)
{
   char *refusal = out->methods[GPUPROF_PC_STOCHASTIC].refusal;
   const int result = ac_pcs_query(device, out);

   if (!result && !*refusal && get_device(device)->version < MENDED_VERSION) {
      snprintf(refusal, GP_PC_REFUSAL_B,
               "ROCr 6.3 and 6.4 cannot deliver stochastic samples; use host-trap, or ROCm 7");
   }
   return result;
}

/* ROCr makes one call at a time, with at most the buffer's size. Its count of lost samples is only
 * that of the last overflow.
 */
static void
receive(void *data, size_t size_B, size_t num_lost, rocr_pcs_copier copy, void *token)
{
   struct rocr_sampler *sampler = data;
   const size_t num_records = size_B / GPUPROF_PC_RECORD_B;
   const bool is_copied = size_B <= sampler->base.desc.buffer_size_B &&
                          copy(token, size_B, sampler->records) == ROCR_STATUS_SUCCESS;

   if (sampler->is_ending)
      return;
   sampler->received_B += size_B;
   sampler->has_moved = true;
   gp_sampler_deliver(&sampler->base, sampler->records, is_copied ? num_records : 0,
                      is_copied ? num_lost : num_lost + num_records);
}

/* Only a flush frees ROCr's thread from the wrong half, and the caller may never make another. */
static void *
watch(void *data)
{
   struct rocr_sampler *sampler = data;

   for (;;) {
      const struct timespec due = gp_to_timespec(gp_get_time_ns(CLOCK_MONOTONIC) + WATCH_PERIOD_NS);

      if (!sem_clockwait(&sampler->watch_is_over, CLOCK_MONOTONIC, &due))
         return NULL;
      if (sampler->is_sampling && !sampler->has_moved && gpuprof_sampler_flush(&sampler->base))
         return NULL;
      sampler->has_moved = false;
   }
}

static int
start_watchdog(struct rocr_sampler *sampler)
{
   sem_init(&sampler->watch_is_over, 0, 0);

   const int result = gp_thread_create(&sampler->watchdog, watch, sampler);
   if (result) {
      return gp_fail(&sampler->base.device->log, result, "cannot start the sampler's thread: %s",
                     strerror(-result));
   }
   return 0;
}

static void
stop_watchdog(struct rocr_sampler *sampler)
{
   sem_post(&sampler->watch_is_over);
   pthread_join(sampler->watchdog, NULL);
   sem_destroy(&sampler->watch_is_over);
}

static int
create_session(struct rocr_sampler *sampler)
{
   const struct rocr_device *device = get_device(sampler->base.device);
   const struct gpuprof_sampler_desc *desc = &sampler->base.desc;

   int result = ac_pcs_create(&sampler->base, &sampler->trace_id);
   if (result)
      return result;

   result = check_status(&sampler->base, "create",
                         device->call.create_from_id(sampler->trace_id, device->agent,
                                                     methods[desc->method], units[desc->unit],
                                                     desc->interval, 0, desc->buffer_size_B,
                                                     receive, sampler, &sampler->session));
   if (result)
      ac_pcs_destroy(&sampler->base, sampler->trace_id);
   return result;
}

static int
create(struct gpuprof_sampler *base)
{
   struct rocr_sampler *sampler = (struct rocr_sampler *)base;
   const uint64_t max_B =
      get_device(base->device)->version < MENDED_VERSION ? MAX_OVERFILLED_BUFFER_B : MAX_BUFFER_B;

   base->desc.buffer_size_B = MIN2(base->desc.buffer_size_B, max_B);
   sampler->records = malloc(base->desc.buffer_size_B);
   if (!sampler->records)
      return gp_fail_no_memory(&base->device->log);

   int result = start_watchdog(sampler);
   if (!result) {
      result = create_session(sampler);
      if (result)
         stop_watchdog(sampler);
   }
   if (result)
      free(sampler->records);
   return result;
}

/* A session that ROCr has stopped never drains again, and a new one would repeat the long fill
 * among the program's allocations. So ROCr's runs to the end, and only the kernel's is paused.
 */
static int
start(struct gpuprof_sampler *base)
{
   struct rocr_sampler *sampler = (struct rocr_sampler *)base;

   sampler->is_sampling = true;
   if (sampler->has_run)
      return ac_pcs_start(base, sampler->trace_id);

   const int status = get_device(base->device)->call.start(sampler->session);
   sampler->has_run = status == ROCR_STATUS_SUCCESS;
   return check_status(base, "start", status);
}

static int
stop(struct gpuprof_sampler *base)
{
   struct rocr_sampler *sampler = (struct rocr_sampler *)base;

   sampler->is_sampling = false;
   return ac_pcs_stop(base, sampler->trace_id);
}

/* A flush swaps the store's halves, but ROCr's thread goes on waiting for the old one to fill, and
 * the new one would overflow. A second flush swaps them back. If the thread made a swap of its own
 * between the two, it is left on the wrong half all the same. Then just one full half has come
 * since the last time, and a single flush puts it right.
 */
static int
flush(struct gpuprof_sampler *base)
{
   struct rocr_sampler *sampler = (struct rocr_sampler *)base;
   const struct rocr_functions *call = &get_device(base->device)->call;

   if (!sampler->has_run)
      return 0;

   int status = sampler->flush_status ? sampler->flush_status : call->flush(sampler->session);
   if (status == ROCR_STATUS_SUCCESS && sampler->received_B != base->desc.buffer_size_B / 2)
      status = call->flush(sampler->session);
   sampler->flush_status = status;
   sampler->received_B = 0;
   sampler->has_moved = true;
   return check_status(base, "flush", status);
}

/* ROCr ends its thread only if it finds the kernel's sampler running. It destroys that too.
 * Destroying a session whose thread lives on would crash the program, so that one is left alone.
 */
static bool
destroy(struct gpuprof_sampler *base)
{
   struct rocr_sampler *sampler = (struct rocr_sampler *)base;
   const struct rocr_functions *call = &get_device(base->device)->call;

   stop_watchdog(sampler);
   sampler->is_ending = true;
   if (sampler->has_run && (ac_pcs_start(base, sampler->trace_id) ||
                            check_status(base, "stop", call->stop(sampler->session)))) {
      ac_pcs_stop(base, sampler->trace_id);
      return false;
   }
   call->destroy(sampler->session);
   free(sampler->records);
   return true;
}

static void
close_device(struct gpuprof_pc_device *base)
{
   struct rocr_device *device = (struct rocr_device *)base;

   if (device->kfd.kfd_fd >= 0)
      close(device->kfd.kfd_fd);
   if (device->library)
      dlclose(device->library);
   free(device);
}

static const struct gp_pc_route route = {
   .query = query,
   .close = close_device,
   .sampler_size_B = sizeof(struct rocr_sampler),
   .default_buffer_size_B = DEFAULT_BUFFER_B,
   .create = create,
   .start = start,
   .stop = stop,
   .flush = flush,
   .destroy = destroy,
};

static int
load_functions(struct rocr_device *device, const struct gpuprof_log *log)
{
   struct rocr_functions *call = &device->call;
   const struct {
      const char *name;
      void *pointer;
   } functions[] = {
      {"hsa_system_get_info", &call->system_get_info},
      {"hsa_agent_get_info", &call->agent_get_info},
      {"hsa_ven_amd_pcs_create_from_id", &call->create_from_id},
      {"hsa_ven_amd_pcs_start", &call->start},
      {"hsa_ven_amd_pcs_stop", &call->stop},
      {"hsa_ven_amd_pcs_flush", &call->flush},
      {"hsa_ven_amd_pcs_destroy", &call->destroy},
   };

   device->library = dlopen(ROCR_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
   if (!device->library)
      return gp_fail(log, -ENODEV, "the process has not loaded ROCr, " ROCR_LIBRARY);

   for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
      void *symbol = dlsym(device->library, functions[i].name);

      if (!symbol) {
         return gp_fail(log, -ENOTSUP, "this ROCr has no %s; PC sampling needs ROCm 6.3 or later",
                        functions[i].name);
      }
      memcpy(functions[i].pointer, &symbol, sizeof(symbol));
   }
   return 0;
}

static int
init_device(struct rocr_device *device, const struct gpuprof_log *log)
{
   const struct rocr_functions *call = &device->call;
   uint16_t major, minor;
   uint64_t timestamp_hz;
   uint32_t gpu_id;
   int type;

   if (call->system_get_info(ROCR_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR, &major) ||
       call->system_get_info(ROCR_AMD_SYSTEM_INFO_EXT_VERSION_MINOR, &minor) ||
       call->system_get_info(ROCR_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &timestamp_hz))
      return gp_fail(log, -ENODEV, "ROCr is not running; call hsa_init() first");
   if (call->agent_get_info(device->agent, ROCR_AGENT_INFO_DEVICE, &type) ||
       type != ROCR_DEVICE_TYPE_GPU ||
       call->agent_get_info(device->agent, ROCR_AMD_AGENT_INFO_DRIVER_UID, &gpu_id))
      return gp_fail(log, -EINVAL, "the agent is not one of ROCr's GPUs");

   /* Every descriptor of a process leads to the same queues and trap handler. */
   const int fd = open(KFD_DEVICE_PATH, O_RDWR | O_CLOEXEC);
   if (fd < 0) {
      const int error = errno;
      return gp_fail(log, -error, "cannot open " KFD_DEVICE_PATH ": %s", strerror(error));
   }

   const int result = ac_pcs_device_init(&device->kfd, &route, fd, gpu_id, log);
   device->kfd.kfd_fd = fd;
   device->kfd.base.info.timestamp_hz = timestamp_hz;
   device->version = VERSION(major, minor);
   return result;
}

int
gpuprof_pc_device_open_hsa(uint64_t agent, const struct gpuprof_log *log,
                           struct gpuprof_pc_device **out)
{
   struct rocr_device *device = calloc(1, sizeof(*device));
   if (!device)
      return gp_fail_no_memory(log);

   device->agent = agent;
   device->kfd.kfd_fd = -1;
   int result = load_functions(device, log);
   if (!result)
      result = init_device(device, log);

   if (result)
      close_device(&device->kfd.base);
   else
      *out = &device->kfd.base;
   return result;
}

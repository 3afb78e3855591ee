/* SPDX-License-Identifier: MIT */

/* The direct route: KFD makes waves trap, the runtime's handler stores their records, and packets
 * on the runtime's queue bring those to the CPU.
 */

#include <stdatomic.h>
#include <stdlib.h>

#include "amd/pcs/ac_pcs.h"
#include "amd/pcs/ac_pcs_store.h"
#include "common/desc.h"
#include "common/log.h"
#include "util/clock.h"
#include "util/thread.h"

#define POLL_NS NS_PER_MS

/* The host's buffer has the claims of the last swap, and from here the records. */
#define HOST_RECORDS_OFFSET_B 64

struct direct_device {
   struct ac_pcs_device pcs;
   struct gpuprof_kfd_desc runtime;
   /* Samplers of both methods share the runtime's queue. */
   pthread_mutex_t queue_lock;
};

struct direct_sampler {
   struct gpuprof_sampler base;
   struct direct_device *device;
   uint32_t trace_id;
   struct ac_pcs_store store;
   struct gpuprof_buffer store_buffer;
   struct gpuprof_buffer host_buffer;

   pthread_t drainer;
   _Atomic bool keeps_draining;

   /* Guards the two below, and the host's buffer. */
   pthread_mutex_t drain_lock;
   uint32_t half;
   /* Once packets have failed, the store's state is unknown, and a wait on it might never end. */
   int error;
};

static struct direct_sampler *
get_sampler(struct gpuprof_sampler *base)
{
   return container_of(base, struct direct_sampler, base);
}

static int
run_packets(struct direct_device *device, const uint32_t *packets, uint32_t size_dw)
{
   pthread_mutex_lock(&device->queue_lock);
   const int result = device->runtime.run_packets(device->runtime.data, packets, size_dw);
   pthread_mutex_unlock(&device->queue_lock);
   return result;
}

static int
swap_and_deliver(struct direct_sampler *sampler)
{
   const struct gpuprof_buffer *host = &sampler->host_buffer;
   const uint32_t half = sampler->half;
   uint32_t packets[AC_PCS_MAX_PACKETS_DW];

   uint32_t size_dw = ac_pcs_emit_swap(&sampler->store, half, host->gpu_address, packets);
   int result = run_packets(sampler->device, packets, size_dw);
   if (result)
      return result;
   sampler->half = !half;

   /* A wave that finds the half full has still made its claim, so the loss is exact. */
   const uint64_t num_claims = *(const uint64_t *)host->map & AC_PCS_CLAIMS_MASK;
   uint32_t num_records = MIN2(num_claims, sampler->store.capacity);
   if (!num_records)
      return 0;

   size_dw = ac_pcs_emit_collect(&sampler->store, half, num_records,
                                 host->gpu_address + HOST_RECORDS_OFFSET_B, packets);
   result = run_packets(sampler->device, packets, size_dw);
   if (result)
      num_records = 0;
   gp_sampler_deliver(&sampler->base, (const char *)host->map + HOST_RECORDS_OFFSET_B, num_records,
                      num_claims - num_records);
   return result;
}

static int
drain(struct direct_sampler *sampler)
{
   pthread_mutex_lock(&sampler->drain_lock);
   if (!sampler->error)
      sampler->error = swap_and_deliver(sampler);
   const int result = sampler->error;
   pthread_mutex_unlock(&sampler->drain_lock);
   return result;
}

/* A half is emptied at its midpoint, which leaves as much again for the time that this takes. A
 * failure is logged by the next flush, on the caller's thread.
 */
static void *
keep_draining(void *data)
{
   struct direct_sampler *sampler = data;
   const struct ac_pcs_store_header *header = sampler->store_buffer.map;

   while (atomic_load(&sampler->keeps_draining)) {
      const uint64_t claims = __atomic_load_n(&header->claims, __ATOMIC_RELAXED);

      if ((claims & AC_PCS_CLAIMS_MASK) < sampler->store.capacity / 2)
         gp_sleep(POLL_NS);
      else if (drain(sampler))
         break;
   }
   return NULL;
}

static int
start_drainer(struct direct_sampler *sampler)
{
   atomic_store(&sampler->keeps_draining, true);

   const int result = gp_thread_create(&sampler->drainer, keep_draining, sampler);
   if (result) {
      return gp_fail(&sampler->base.device->log, result, "cannot start the sampler's thread: %s",
                     strerror(-result));
   }
   return 0;
}

static void
stop_drainer(struct direct_sampler *sampler)
{
   atomic_store(&sampler->keeps_draining, false);
   pthread_join(sampler->drainer, NULL);
}

static int
fail_runtime(const struct direct_sampler *sampler, const char *callback, int error)
{
   return gp_fail(&sampler->base.device->log, error,
                  "cannot take PC samples on %s, as the runtime's %s failed: %s",
                  sampler->device->pcs.target, callback, strerror(-error));
}

static int
create_buffers(struct direct_sampler *sampler)
{
   const struct gpuprof_kfd_desc *runtime = &sampler->device->runtime;
   const uint64_t host_size_B =
      HOST_RECORDS_OFFSET_B + (uint64_t)sampler->store.capacity * GPUPROF_PC_RECORD_B;

   int result = runtime->create_buffer(runtime->data, ac_pcs_store_get_size_B(&sampler->store),
                                       &sampler->store_buffer);
   if (result)
      return result;

   result = runtime->create_buffer(runtime->data, host_size_B, &sampler->host_buffer);
   if (result)
      runtime->destroy_buffer(runtime->data, &sampler->store_buffer);
   return result;
}

static void
destroy_buffers(const struct direct_sampler *sampler)
{
   const struct gpuprof_kfd_desc *runtime = &sampler->device->runtime;

   runtime->destroy_buffer(runtime->data, &sampler->host_buffer);
   runtime->destroy_buffer(runtime->data, &sampler->store_buffer);
}

static int
set_store(const struct direct_sampler *sampler, uint64_t address)
{
   const struct gpuprof_kfd_desc *runtime = &sampler->device->runtime;
   const int result = runtime->set_store(runtime->data, sampler->base.desc.method, address);

   return result ? fail_runtime(sampler, "set_store", result) : 0;
}

static int
create_store(struct direct_sampler *sampler)
{
   const struct ac_pcs_device *device = &sampler->device->pcs;

   sampler->store = (struct ac_pcs_store){
      .capacity = 2 * sampler->base.desc.buffer_size_B / GPUPROF_PC_RECORD_B,
      .num_xccs = device->base.info.num_xccs,
      .needs_l2_write_back = device->chip->needs_l2_write_back,
   };
   int result = create_buffers(sampler);
   if (result)
      return fail_runtime(sampler, "create_buffer", result);

   sampler->store.address = sampler->store_buffer.gpu_address;
   ac_pcs_store_init_header(&sampler->store, sampler->store_buffer.map);
   result = set_store(sampler, sampler->store.address);
   if (result)
      destroy_buffers(sampler);
   return result;
}

static int
create_sampler(struct gpuprof_sampler *base)
{
   struct direct_sampler *sampler = get_sampler(base);

   sampler->device = container_of(base->device, struct direct_device, pcs.base);
   int result = ac_pcs_create(base, &sampler->trace_id);
   if (result)
      return result;

   result = create_store(sampler);
   if (result) {
      ac_pcs_destroy(base, sampler->trace_id);
      return result;
   }
   pthread_mutex_init(&sampler->drain_lock, NULL);
   return 0;
}

static int
start_sampler(struct gpuprof_sampler *base)
{
   struct direct_sampler *sampler = get_sampler(base);

   int result = start_drainer(sampler);
   if (result)
      return result;

   result = ac_pcs_start(base, sampler->trace_id);
   if (result)
      stop_drainer(sampler);
   return result;
}

static int
stop_sampler(struct gpuprof_sampler *base)
{
   struct direct_sampler *sampler = get_sampler(base);
   const int result = ac_pcs_stop(base, sampler->trace_id);

   stop_drainer(sampler);
   return result;
}

static int
flush_sampler(struct gpuprof_sampler *base)
{
   struct direct_sampler *sampler = get_sampler(base);
   const int result = drain(sampler);

   return result ? fail_runtime(sampler, "run_packets", result) : 0;
}

static bool
destroy_sampler(struct gpuprof_sampler *base)
{
   struct direct_sampler *sampler = get_sampler(base);

   ac_pcs_destroy(base, sampler->trace_id);

   /* A handler that still has the address would fault on freed memory, so it is left to leak. */
   if (!set_store(sampler, 0))
      destroy_buffers(sampler);
   pthread_mutex_destroy(&sampler->drain_lock);
   return true;
}

static void
close_device(struct gpuprof_pc_device *base)
{
   struct direct_device *device = container_of(base, struct direct_device, pcs.base);

   pthread_mutex_destroy(&device->queue_lock);
   free(device);
}

static const struct gp_pc_route direct_route = {
   .query = ac_pcs_query,
   .close = close_device,
   .sampler_size_B = sizeof(struct direct_sampler),
   .default_buffer_size_B = 2 << 20,
   .create = create_sampler,
   .start = start_sampler,
   .stop = stop_sampler,
   .flush = flush_sampler,
   .destroy = destroy_sampler,
};

int
gpuprof_pc_device_open_kfd(const struct gpuprof_kfd_desc *desc, const struct gpuprof_log *log,
                           struct gpuprof_pc_device **out)
{
   struct gpuprof_kfd_desc runtime;

   gp_copy_desc(&runtime, desc);
   if (!runtime.create_buffer || !runtime.destroy_buffer || !runtime.run_packets ||
       !runtime.set_store)
      return gp_fail(log, -EINVAL, "a KFD desc needs its struct_size and all four callbacks");

   struct direct_device *device = calloc(1, sizeof(*device));
   if (!device)
      return gp_fail_no_memory(log);

   const int result =
      ac_pcs_device_init(&device->pcs, &direct_route, runtime.kfd_fd, runtime.gpu_id, log);
   if (result) {
      free(device);
      return result;
   }

   device->runtime = runtime;
   device->pcs.base.info.timestamp_hz = runtime.timestamp_hz;
   pthread_mutex_init(&device->queue_lock, NULL);
   *out = &device->pcs.base;
   return 0;
}

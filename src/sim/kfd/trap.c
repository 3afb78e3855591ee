/* SPDX-License-Identifier: MIT */

/* The contract is that of ROCr's core/runtime/trap_handler/trap_handler.s.
 *
 * Unlike hardware, a wave that finds its half full waits for the reader, so that a busy host loses
 * nothing. If no swap comes within the timeout, samples are dropped until one does.
 */

#include "sim/kfd/trap.h"

#include "registers/kfd_ioctl.h"
#include "sim/drm/lock.h"
#include "sim/inject.h"
#include "sim/kfd/event.h"
#include "sim/kfd/memory.h"

#define HALF_SHIFT 63

/* The records of both halves follow. */
struct block {
   uint64_t claims; /* with the current half in the top bit */
   uint32_t half_size, reserved;
   struct {
      uint32_t written, watermark;
      uint64_t signal;
   } halves[2];
   uint64_t padding[2];
};

static_assert(sizeof(struct block) == 64 && sizeof(struct sim_kfd_record) == 64, "the contract");

static struct {
   uint64_t memory; /* the TMA */
   int64_t full_since_ns[SIM_KFD_NUM_METHODS];
} handlers[SIM_KFD_MAX_GPUS];

int
sim_kfd_set_trap_handler(struct sim_file *file, void *data)
{
   const struct kfd_ioctl_set_trap_handler_args *args = data;
   int gpu = sim_kfd_find_gpu(args->gpu_id);

   if (gpu < 0)
      return gpu;
   handlers[gpu].memory = args->tba_addr ? args->tma_addr : 0;
   return 0;
}

static uint64_t
find_block(unsigned gpu, enum sim_kfd_method method)
{
   uint64_t memory = handlers[gpu].memory;
   const uint64_t *address =
      memory ? sim_kfd_access(memory + method * sizeof(uint64_t), sizeof(uint64_t), "TMA") : NULL;

   return address ? *address : 0;
}

/* Hardware would drop the sample, but then a busy host would decide what tests see. Once one is
 * dropped the claims exceed the size, and the rest do not wait.
 */
static bool
waits_for_reader(const struct block *block, int64_t *since_ns)
{
   uint64_t claims = __atomic_load_n(&block->claims, __ATOMIC_ACQUIRE) << 1 >> 1;

   if (claims != block->half_size || sim_injection.pcs_overflow) {
      *since_ns = 0;
      return false;
   }
   if (!*since_ns)
      *since_ns = sim_now_ns();
   return sim_now_ns() - *since_ns < sim_injection.timeout_ms * SIM_NS_PER_MS;
}

static void
count_as_written(struct block *block, unsigned half)
{
   uint32_t before = __atomic_fetch_add(&block->halves[half].written, 1, __ATOMIC_ACQ_REL);
   if (before != block->halves[half].watermark)
      return;

   struct sim_kfd_signal *signal = sim_kfd_get_signal(block->halves[half].signal);
   if (signal) {
      __atomic_store_n(&signal->value, 0, __ATOMIC_SEQ_CST);
      sim_kfd_interrupt(signal);
   }
}

enum sim_kfd_fate
sim_kfd_trap(unsigned gpu, enum sim_kfd_method method, const struct sim_kfd_record *record)
{
   uint64_t address = find_block(gpu, method);
   struct block *block = address ? sim_kfd_access(address, sizeof(*block), "sample buffer") : NULL;

   if (!block)
      return SIM_KFD_LOST;
   if (waits_for_reader(block, &handlers[gpu].full_since_ns[method]))
      return SIM_KFD_POSTPONED;

   uint64_t claim = __atomic_fetch_add(&block->claims, 1, __ATOMIC_ACQ_REL);
   uint64_t half = claim >> HALF_SHIFT, slot = claim << 1 >> 1;
   if (slot >= block->half_size)
      return SIM_KFD_LOST;

   address += sizeof(*block) + (half * block->half_size + slot) * sizeof(*record);
   struct sim_kfd_record *stored = sim_kfd_access(address, sizeof(*record), "sample");
   if (stored)
      *stored = *record;
   count_as_written(block, half);
   return stored ? SIM_KFD_STORED : SIM_KFD_LOST;
}

/* SPDX-License-Identifier: MIT */

/* Packets are those of ROCr's inc/hsa.h and inc/hsa_ext_amd.h, and of ExecutePM4() in its
 * core/runtime/amd_aql_queue.cpp.
 */

#include "sim/kfd/queue.h"

#include <errno.h>
#include <stdlib.h>

#include "registers/kfd_ioctl.h"
#include "sim/drm/lock.h"
#include "sim/inject.h"
#include "sim/kfd/dispatch.h"
#include "sim/kfd/event.h"
#include "sim/kfd/memory.h"
#include "sim/kfd/pm4.h"
#include "sim/log.h"

#define MAX_QUEUES (SIM_KFD_DOORBELL_PAGE_B / sizeof(uint64_t))
#define NOT_RUNG   UINT64_MAX

/* Nothing tells of a store to a doorbell, so they are polled: ever less often when idle. */
#define MIN_POLL_NS 20000
#define MAX_POLL_NS 1000000

#define SIGNAL_KIND_USER 1

enum {
   TYPE_VENDOR,
   TYPE_INVALID,
   TYPE_DISPATCH,
   TYPE_BARRIER_AND,
   TYPE_BARRIER_OR = 5
};
enum {
   FORMAT_PM4 = 1,
   FORMAT_BARRIER_VALUE
};
enum {
   CONDITION_EQ,
   CONDITION_NE,
   CONDITION_LT,
   CONDITION_GTE
};

union packet {
   struct {
      uint8_t type, flags, format, reserved;
      uint32_t indirect_buffer[4], padding[9];
      uint64_t signal;
   };
   struct sim_kfd_dispatch_packet dispatch;
   struct {
      uint64_t header, signals[5];
   } barrier;
   struct {
      uint64_t header, signal;
      int64_t value, mask;
      uint32_t condition;
   } value_barrier;
};

static_assert(sizeof(union packet) == 64, "an AQL packet");

struct queue {
   struct queue *next;
   unsigned gpu, id; /* the id is also the number of its doorbell */
   uint64_t ring, read_pointer, write_pointer;
   uint32_t num_slots;
   bool is_active;
   uint64_t read_index, rung_index;

   /* The packet under way, if there is a function. That returns whether it is complete. */
   bool (*run)(struct queue *queue);
   union packet packet;
   int64_t start_ns;
   struct sim_kfd_dispatch dispatch;
   struct sim_kfd_ib ib;
};

static struct queue *queues;
static bool has_thread;
static int64_t num_dispatches;

static bool
run_nothing(struct queue *queue)
{
   return true;
}

static bool
run_dispatch(struct queue *queue)
{
   if (!sim_kfd_run_dispatch(&queue->dispatch))
      return false;
   sim_kfd_end_dispatch(&queue->dispatch);
   return true;
}

static bool
run_ib(struct queue *queue)
{
   return sim_kfd_run_ib(&queue->ib);
}

static int64_t
read_signal(uint64_t handle)
{
   const struct sim_kfd_signal *signal = sim_kfd_get_signal(handle);

   return signal ? __atomic_load_n(&signal->value, __ATOMIC_ACQUIRE) : 0;
}

static bool
run_barrier(struct queue *queue)
{
   const uint64_t *signals = queue->packet.barrier.signals;
   unsigned num_signals = 0, num_done = 0;

   for (size_t i = 0; i < ARRAY_SIZE(queue->packet.barrier.signals); i++) {
      num_signals += signals[i] != 0;
      num_done += signals[i] && !read_signal(signals[i]);
   }
   return num_done == num_signals || (num_done && queue->packet.type == TYPE_BARRIER_OR);
}

static bool
run_value_barrier(struct queue *queue)
{
   const union packet *packet = &queue->packet;
   int64_t value = read_signal(packet->value_barrier.signal) & packet->value_barrier.mask;
   int64_t wanted = packet->value_barrier.value;
   const bool holds[] = {
      [CONDITION_EQ] = value == wanted,
      [CONDITION_NE] = value != wanted,
      [CONDITION_LT] = value < wanted,
      [CONDITION_GTE] = value >= wanted,
   };

   return !packet->value_barrier.signal ||
          holds[packet->value_barrier.condition % ARRAY_SIZE(holds)];
}

static void
lose_gpu(unsigned gpu)
{
   for (struct queue *queue = queues; queue; queue = queue->next)
      queue->is_active &= queue->gpu != gpu;
   sim_trace_flush();
   sim_kfd_announce_hang(gpu);
}

/* A packet that faults is completed all the same, so that the program does not hang. */
static void
begin_packet(struct queue *queue)
{
   const union packet *packet = &queue->packet;

   queue->start_ns = sim_now_ns();
   queue->run = run_nothing;

   if (packet->type == TYPE_DISPATCH) {
      queue->dispatch = (struct sim_kfd_dispatch){
         .gpu = queue->gpu,
         .doorbell = queue->id,
         .ring_index = queue->read_index % queue->num_slots,
         .packet = packet->dispatch,
      };
      if (sim_kfd_begin_dispatch(&queue->dispatch)) {
         queue->run = run_dispatch;
         if (++num_dispatches == sim_injection.lost_job)
            lose_gpu(queue->gpu);
      }
   } else if (packet->type == TYPE_BARRIER_AND || packet->type == TYPE_BARRIER_OR) {
      queue->run = run_barrier;
   } else if (packet->type == TYPE_VENDOR && packet->format == FORMAT_BARRIER_VALUE) {
      queue->run = run_value_barrier;
   } else if (packet->type == TYPE_VENDOR && packet->format == FORMAT_PM4) {
      if (sim_kfd_begin_ib(&queue->ib, packet->indirect_buffer))
         queue->run = run_ib;
   } else {
      sim_report("fault", "AQL packet of type %u and format %u", packet->type, packet->format);
   }
}

/* A queue whose own memory is gone stops. */
static void *
access_queue(struct queue *queue, uint64_t address, size_t size_B)
{
   void *bytes = sim_kfd_access(address, size_B, "queue");

   queue->is_active &= bytes != NULL;
   return bytes;
}

static union packet *
get_slot(struct queue *queue)
{
   return access_queue(queue,
                       queue->ring + queue->read_index % queue->num_slots * sizeof(union packet),
                       sizeof(union packet));
}

static bool
fetch_packet(struct queue *queue)
{
   uint64_t *doorbell = &sim_kfd_get_doorbells(queue->gpu)[queue->id];

   if (__atomic_exchange_n(doorbell, NOT_RUNG, __ATOMIC_SEQ_CST) != NOT_RUNG) {
      const uint64_t *write_index = access_queue(queue, queue->write_pointer, sizeof(uint64_t));
      if (write_index)
         queue->rung_index = __atomic_load_n(write_index, __ATOMIC_ACQUIRE);
   }

   const union packet *slot = queue->read_index < queue->rung_index ? get_slot(queue) : NULL;
   if (!slot || __atomic_load_n(&slot->type, __ATOMIC_ACQUIRE) == TYPE_INVALID)
      return false;
   queue->packet = *slot;
   return true;
}

static void
complete_packet(struct queue *queue)
{
   union packet *slot = get_slot(queue);
   uint64_t *read_index = access_queue(queue, queue->read_pointer, sizeof(uint64_t));
   struct sim_kfd_signal *signal = sim_kfd_get_signal(queue->packet.signal);

   /* The program may exit as soon as it sees the packet complete. */
   sim_trace_flush();
   queue->run = NULL;
   queue->read_index++;
   if (slot)
      __atomic_store_n(&slot->type, TYPE_INVALID, __ATOMIC_RELEASE);
   if (read_index)
      __atomic_store_n(read_index, queue->read_index, __ATOMIC_RELEASE);
   if (!signal)
      return;

   if (signal->kind == SIGNAL_KIND_USER) {
      signal->start_ticks = queue->start_ns / SIM_KFD_NS_PER_TICK;
      signal->end_ticks = sim_now_ns() / SIM_KFD_NS_PER_TICK;
   }

   /* It may also free the signal. */
   const struct sim_kfd_signal before = *signal;
   __atomic_fetch_sub(&signal->value, 1, __ATOMIC_SEQ_CST);
   sim_kfd_interrupt(&before);
}

/* Returns whether a packet was completed. */
static bool
run_queue(struct queue *queue)
{
   if (queue->is_active && !queue->run && fetch_packet(queue))
      begin_packet(queue);
   if (!queue->is_active || !queue->run || !queue->run(queue))
      return false;
   complete_packet(queue);
   return true;
}

static void *
run_queues(void *unused)
{
   int64_t poll_ns = MIN_POLL_NS;

   sim_lock();
   for (;;) {
      bool has_progressed = false;

      for (struct queue *queue = queues; queue; queue = queue->next)
         has_progressed |= run_queue(queue);
      sim_trace_flush();

      poll_ns = has_progressed ? MIN_POLL_NS : MIN2(poll_ns * 2, MAX_POLL_NS);
      if (has_progressed)
         sim_yield();
      else
         sim_sleep(SIM_EVENT_WORK, queues ? sim_now_ns() + poll_ns : SIM_FOREVER);
   }
   return NULL;
}

/* The link to the queue, or the one that ends the list. */
static struct queue **
find_queue(uint32_t id)
{
   struct queue **link = &queues;

   while (*link && (*link)->id != id)
      link = &(*link)->next;
   return link;
}

static int
set_ring(struct queue *queue, uint64_t ring, uint32_t size_B, uint32_t percentage)
{
   if (ring && (size_B < sizeof(union packet) || __builtin_popcount(size_B) != 1))
      return -EINVAL;

   queue->is_active = ring && percentage;
   queue->ring = ring;
   queue->num_slots = size_B / sizeof(union packet);
   sim_wake(SIM_EVENT_WORK);
   return 0;
}

int
sim_kfd_create_queue(struct sim_file *file, void *data)
{
   struct kfd_ioctl_create_queue_args *args = data;
   int gpu = sim_kfd_find_gpu(args->gpu_id);
   uint32_t id = 0;

   if (gpu < 0)
      return gpu;
   if (args->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL)
      return -ENOTSUP;

   while (*find_queue(id))
      id++;

   uint64_t *doorbells = sim_kfd_get_doorbells(gpu);
   struct queue *queue = doorbells && id < MAX_QUEUES ? malloc(sizeof(*queue)) : NULL;
   if (!queue)
      return -ENOMEM;

   *queue = (struct queue){
      .gpu = gpu,
      .id = id,
      .read_pointer = args->read_pointer_address,
      .write_pointer = args->write_pointer_address,
   };
   int result = set_ring(queue, args->ring_base_address, args->ring_size, args->queue_percentage);
   if (!result)
      result = sim_start_thread(&has_thread, run_queues, NULL);
   if (result) {
      free(queue);
      return result;
   }

   doorbells[id] = NOT_RUNG;
   *find_queue(id) = queue;
   args->queue_id = id;
   args->doorbell_offset = SIM_KFD_DOORBELL_OFFSET(gpu) + id * sizeof(*doorbells);
   return 0;
}

int
sim_kfd_update_queue(struct sim_file *file, void *data)
{
   const struct kfd_ioctl_update_queue_args *args = data;
   struct queue *queue = *find_queue(args->queue_id);

   return queue ? set_ring(queue, args->ring_base_address, args->ring_size, args->queue_percentage)
                : -EFAULT;
}

int
sim_kfd_destroy_queue(struct sim_file *file, void *data)
{
   struct queue **link = find_queue(((struct kfd_ioctl_destroy_queue_args *)data)->queue_id);
   struct queue *queue = *link;

   if (!queue)
      return -EINVAL;
   *link = queue->next;
   sim_kfd_end_dispatch(&queue->dispatch);
   free(queue);
   return 0;
}

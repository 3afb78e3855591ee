/* SPDX-License-Identifier: MIT */

/* The rules are those of Linux's drivers/gpu/drm/amd/amdkfd/kfd_events.c. */

#include "sim/kfd/event.h"

#include <errno.h>
#include <stdlib.h>

#include "registers/kfd_ioctl.h"
#include "sim/drm/lock.h"
#include "sim/kfd/chip.h"
#include "sim/kfd/memory.h"
#include "util/macros.h"

struct event {
   uint64_t serial; /* 0 if the slot is free */
   uint64_t age;    /* 1 more than the times it was set */
   unsigned waiters;
   bool is_signal, is_hw_exception, is_set, resets_itself;
   struct kfd_hsa_hw_exception_data exception;
};

/* One event of one wait. */
struct watch {
   struct event *event;
   uint64_t serial, age;
   bool was_set;
};

static struct event events[KFD_SIGNAL_EVENT_LIMIT];

static struct event *
find_event(uint32_t id)
{
   return id < ARRAY_SIZE(events) && events[id].serial ? &events[id] : NULL;
}

int
sim_kfd_create_event(struct sim_file *file, void *data)
{
   static uint64_t num_created;
   struct kfd_ioctl_create_event_args *args = data;
   uint32_t id = 1;

   while (find_event(id))
      id++;
   if (id == ARRAY_SIZE(events))
      return -ENOSPC;

   events[id] = (struct event){
      .serial = ++num_created,
      .age = 1,
      .is_signal =
         args->event_type == KFD_IOC_EVENT_SIGNAL || args->event_type == KFD_IOC_EVENT_DEBUG_EVENT,
      .is_hw_exception = args->event_type == KFD_IOC_EVENT_HW_EXCEPTION,
      .resets_itself = args->auto_reset,
   };
   args->event_id = args->event_trigger_data = args->event_slot_index = id;
   args->event_page_offset = events[id].is_signal ? SIM_KFD_EVENT_PAGE_OFFSET : 0;
   return 0;
}

int
sim_kfd_destroy_event(struct sim_file *file, void *data)
{
   struct event *event = find_event(((struct kfd_ioctl_event_args *)data)->event_id);

   if (!event)
      return -EINVAL;
   event->serial = 0;
   sim_wake(SIM_EVENT_FENCE);
   return 0;
}

static void
fire(struct event *event)
{
   event->is_set = !event->resets_itself || !event->waiters;
   event->age++;
   sim_wake(SIM_EVENT_FENCE);
}

static int
set_event(uint32_t id)
{
   struct event *event = find_event(id);

   if (!event || !event->is_signal)
      return -EINVAL;
   fire(event);
   return 0;
}

int
sim_kfd_set_event(struct sim_file *file, void *data)
{
   return set_event(((struct kfd_ioctl_event_args *)data)->event_id);
}

int
sim_kfd_reset_event(struct sim_file *file, void *data)
{
   struct event *event = find_event(((struct kfd_ioctl_event_args *)data)->event_id);

   if (!event || !event->is_signal)
      return -EINVAL;
   event->is_set = false;
   return 0;
}

static struct watch
start_watch(const struct kfd_event_data *wanted)
{
   struct event *event = &events[wanted->event_id];
   struct watch watch = {event, event->serial, event->age, event->is_set};

   if (event->is_signal && wanted->last_event_age)
      watch.was_set |= wanted->last_event_age != event->age;
   event->is_set &= !event->resets_itself;
   event->waiters++;
   return watch;
}

static bool
has_fired(const struct watch *watch)
{
   return watch->was_set || watch->event->age != watch->age;
}

static void
end_watch(const struct watch *watch, struct kfd_event_data *wanted, bool is_complete)
{
   if (watch->event->serial != watch->serial)
      return;

   watch->event->waiters--;
   if (!is_complete || !has_fired(watch))
      return;

   if (watch->event->is_hw_exception)
      wanted->hw_exception_data = watch->event->exception;
   else if (watch->event->is_signal && wanted->last_event_age)
      wanted->last_event_age = watch->event->age;
}

static uint32_t
get_wait_result(const struct watch *watches, uint32_t count, bool wants_all)
{
   uint32_t num_fired = 0;

   for (uint32_t i = 0; i < count; i++) {
      if (watches[i].event->serial != watches[i].serial)
         return KFD_IOC_WAIT_RESULT_FAIL;
      num_fired += has_fired(&watches[i]);
   }
   return num_fired == count || (num_fired && !wants_all) ? KFD_IOC_WAIT_RESULT_COMPLETE
                                                          : KFD_IOC_WAIT_RESULT_TIMEOUT;
}

int
sim_kfd_wait_events(struct sim_file *file, void *data)
{
   struct kfd_ioctl_wait_events_args *args = data;
   struct kfd_event_data *wanted = sim_user_pointer(args->events_ptr);
   int64_t deadline_ns =
      args->timeout == UINT32_MAX ? SIM_FOREVER : sim_now_ns() + args->timeout * SIM_NS_PER_MS;
   uint32_t count = args->num_events;

   args->wait_result = KFD_IOC_WAIT_RESULT_FAIL;
   if (count && !wanted)
      return -EFAULT;
   for (uint32_t i = 0; i < count; i++) {
      if (!find_event(wanted[i].event_id))
         return -EINVAL;
   }

   struct watch *watches = calloc(MAX2(count, 1), sizeof(*watches));
   if (!watches)
      return -ENOMEM;
   for (uint32_t i = 0; i < count; i++)
      watches[i] = start_watch(&wanted[i]);

   for (;;) {
      args->wait_result = get_wait_result(watches, count, args->wait_for_all);
      if (args->wait_result != KFD_IOC_WAIT_RESULT_TIMEOUT || sim_now_ns() >= deadline_ns)
         break;

      /* The program may be waiting for work whose doorbell the GPU has not yet seen. */
      sim_wake(SIM_EVENT_WORK);
      sim_sleep(SIM_EVENT_FENCE, deadline_ns);
   }

   for (uint32_t i = 0; i < count; i++)
      end_watch(&watches[i], &wanted[i], args->wait_result == KFD_IOC_WAIT_RESULT_COMPLETE);
   free(watches);
   return args->wait_result == KFD_IOC_WAIT_RESULT_FAIL ? -EIO : 0;
}

struct sim_kfd_signal *
sim_kfd_get_signal(uint64_t handle)
{
   return handle ? sim_kfd_access(handle, sizeof(struct sim_kfd_signal), "signal") : NULL;
}

void
sim_kfd_interrupt(const struct sim_kfd_signal *signal)
{
   if (signal->mailbox)
      set_event(signal->event_id);
}

void
sim_kfd_announce_hang(unsigned gpu)
{
   for (struct event *event = events; event < events + ARRAY_SIZE(events); event++) {
      if (!event->serial || !event->is_hw_exception)
         continue;

      event->exception = (struct kfd_hsa_hw_exception_data){
         .reset_type = KFD_HW_EXCEPTION_WHOLE_GPU_RESET,
         .reset_cause = KFD_HW_EXCEPTION_GPU_HANG,
         .memory_lost = 1,
         .gpu_id = sim_kfd_get_gpu_id(gpu),
      };
      fire(event);
   }
}

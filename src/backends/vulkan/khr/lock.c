/* SPDX-License-Identifier: MIT */

/* The profiling lock. One thread of one device has a GPU's, and may take it again. */

#include <errno.h>
#include <stdatomic.h>

#include "backends/vulkan/khr/measurement.h"
#include "backends/vulkan/khr/notice.h"
#include "util/clock.h"

#define RETRY_NS NS_PER_MS

/* How long work that is still pending keeps the lock from being given back. */
#define PENDING_PATIENCE_NS (5 * NS_PER_S)

static int
try_lock(struct gp_khr_front *front)
{
   struct gp_khr_board *board = front->offer.board;
   const void *nobody = NULL;

   if (front->lock_depth && pthread_equal(front->lock_thread, pthread_self())) {
      front->lock_depth++;
      return 0;
   }
   if (!atomic_compare_exchange_strong(&board->holder, &nobody, front))
      return -EBUSY;

   const int error = front->offer.driver->lock(&front->base);
   if (error) {
      if (error == -EBUSY)
         gp_khr_tell("the profiling lock is not free: %s", gp_get_error());
      board->holder = NULL;
      return error;
   }
   front->lock_depth = 1;
   front->lock_thread = pthread_self();
   return 0;
}

static VKAPI_ATTR VkResult VKAPI_CALL
acquire_lock(VkDevice handle, const VkAcquireProfilingLockInfoKHR *info)
{
   struct gp_khr_front *front = gp_khr_front_find(handle);
   const uint64_t start_ns = gp_get_time_ns(CLOCK_MONOTONIC);

   for (;;) {
      pthread_mutex_lock(&front->mutex);
      const int error = try_lock(front);
      pthread_mutex_unlock(&front->mutex);
      if (error != -EBUSY)
         return error ? gp_khr_fail(error, VK_ERROR_UNKNOWN) : VK_SUCCESS;

      const uint64_t waited_ns = gp_get_time_ns(CLOCK_MONOTONIC) - start_ns;
      if (waited_ns >= info->timeout)
         return VK_TIMEOUT;
      gp_sleep(MIN2(info->timeout - waited_ns, RETRY_NS));
   }
}

void
gp_khr_drop_lock(struct gp_khr_front *front)
{
   if (!front->lock_depth)
      return;

   /* The device stays the holder meanwhile, but takes no more queries. */
   front->lock_depth = 0;
   const uint64_t deadline_ns = gp_get_time_ns(CLOCK_MONOTONIC) + PENDING_PATIENCE_NS;
   while (gp_khr_poll_pending(front) && gp_get_time_ns(CLOCK_MONOTONIC) < deadline_ns)
      gp_khr_sleep(front);

   front->offer.driver->unlock(&front->base);
   front->offer.board->holder = NULL;
}

static VKAPI_ATTR void VKAPI_CALL
release_lock(VkDevice handle)
{
   struct gp_khr_front *front = gp_khr_front_find(handle);

   pthread_mutex_lock(&front->mutex);
   if (!front->lock_depth)
      gp_khr_tell("vkReleaseProfilingLockKHR was called without the lock");
   else if (front->lock_depth == 1)
      gp_khr_drop_lock(front);
   else
      front->lock_depth--;
   pthread_mutex_unlock(&front->mutex);
}

const struct gp_vk_hook gp_khr_lock_functions[] = {
   {"vkAcquireProfilingLockKHR", (PFN_vkVoidFunction)acquire_lock},
   {"vkReleaseProfilingLockKHR", (PFN_vkVoidFunction)release_lock},
   {0},
};

/* SPDX-License-Identifier: MIT */

#include "sim/drm/syncobj.h"

#include <drm.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "sim/drm/export.h"
#include "sim/drm/lock.h"
#include "sim/drm/scheduler.h"
#include "util/macros.h"

#define WAIT_FOR_SUBMIT_TIMEOUT_NS (5000 * SIM_NS_PER_MS)
#define WAIT_FLAGS                 (DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT)

/* The fence of a link includes those of the links before it. */
struct link {
   uint64_t point;
   struct sim_fence fence;
};

struct syncobj {
   unsigned references;
   struct gp_array links;
};

/* One of the things that a wait is for. */
struct waiter {
   struct syncobj *syncobj;
   uint64_t point;
   bool has_fence;
   struct sim_fence fence;
};

static size_t
count_links(const struct syncobj *syncobj)
{
   return gp_array_count(&syncobj->links, struct link);
}

static struct link *
get_link(const struct syncobj *syncobj, size_t index)
{
   return gp_array_at(&syncobj->links, struct link, index);
}

static void
drop_links(struct syncobj *syncobj, size_t count)
{
   if (!count)
      return;

   for (size_t i = 0; i < count; i++)
      sim_fence_finish(&get_link(syncobj, i)->fence);
   syncobj->links.size_B -= count * sizeof(struct link);
   memmove(get_link(syncobj, 0), get_link(syncobj, count), syncobj->links.size_B);
}

static void
unref(void *object)
{
   struct syncobj *syncobj = object;
   if (!syncobj || --syncobj->references)
      return;

   drop_links(syncobj, count_links(syncobj));
   gp_array_finish(&syncobj->links);
   free(syncobj);
}

static const struct link *
find_link(const struct syncobj *syncobj, uint64_t point)
{
   if (!point)
      return count_links(syncobj) ? get_link(syncobj, count_links(syncobj) - 1) : NULL;

   gp_array_foreach(&syncobj->links, const struct link, link) {
      if (link->point >= point)
         return link;
   }
   return NULL;
}

static size_t
count_signalled_links(const struct syncobj *syncobj)
{
   size_t count = 0;

   while (count < count_links(syncobj) && sim_fence_is_signalled(&get_link(syncobj, count)->fence))
      count++;
   return count;
}

int
sim_syncobj_set_fence(struct sim_file *file, uint32_t handle, uint64_t point,
                      const struct sim_fence *fence)
{
   struct syncobj *syncobj = sim_handles_get(&file->syncobjs, handle);
   if (!syncobj)
      return -ENOENT;

   const struct link *last = point ? find_link(syncobj, 0) : NULL;
   struct link link = {.point = last ? MAX2(last->point, point) : point};
   if (sim_fence_add_fence(&link.fence, fence) ||
       (last && sim_fence_add_fence(&link.fence, &last->fence)) ||
       gp_array_append(&syncobj->links, &link, sizeof(link))) {
      sim_fence_finish(&link.fence);
      return -ENOMEM;
   }

   /* The last signalled link answers for all earlier points. */
   size_t num_old = point ? count_signalled_links(syncobj) : count_links(syncobj);
   drop_links(syncobj, num_old ? num_old - 1 : 0);
   sim_wake(SIM_EVENT_FENCE);
   return 0;
}

int
sim_syncobj_get_fence(struct sim_file *file, uint32_t handle, uint64_t point, uint32_t flags,
                      struct sim_fence *fence)
{
   struct syncobj *syncobj = sim_handles_get(&file->syncobjs, handle);
   if (!syncobj)
      return -ENOENT;
   if (flags & ~DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT)
      return -EINVAL;

   int64_t deadline_ns = flags ? sim_now_ns() + WAIT_FOR_SUBMIT_TIMEOUT_NS : 0;
   const struct link *link = find_link(syncobj, point);

   syncobj->references++;
   while (!link && sim_scheduler_wait(deadline_ns))
      link = find_link(syncobj, point);

   int result = link ? sim_fence_add_fence(fence, &link->fence) : flags ? -ETIME : -EINVAL;
   unref(syncobj);
   return result;
}

int
sim_syncobj_destroy(struct sim_file *file, uint32_t handle)
{
   struct syncobj *syncobj = sim_handles_remove(&file->syncobjs, handle);
   if (!syncobj)
      return -EINVAL;

   unref(syncobj);
   return 0;
}

static int
add_handle(struct sim_file *file, struct syncobj *syncobj, uint32_t *handle)
{
   syncobj->references++;

   int result = sim_handles_add(&file->syncobjs, syncobj, handle);
   if (result)
      unref(syncobj);
   return result;
}

int
sim_syncobj_create(struct sim_file *file, const struct sim_fence *fence, uint32_t *handle)
{
   struct syncobj *syncobj = calloc(1, sizeof(*syncobj));
   if (!syncobj || add_handle(file, syncobj, handle))
      return -ENOMEM;

   int result = fence ? sim_syncobj_set_fence(file, *handle, 0, fence) : 0;
   if (result)
      sim_syncobj_destroy(file, *handle);
   return result;
}

int
sim_syncobj_export(struct sim_file *file, uint32_t handle, int32_t *fd)
{
   struct syncobj *syncobj = sim_handles_get(&file->syncobjs, handle);
   if (!syncobj)
      return -EINVAL;

   *fd = sim_export(syncobj, unref, 0, O_CLOEXEC);
   if (*fd < 0)
      return *fd;

   syncobj->references++;
   return 0;
}

void
sim_syncobj_close_all(struct sim_file *file)
{
   for (uint32_t handle = sim_handles_last(&file->syncobjs); handle; handle--)
      sim_syncobj_destroy(file, handle);
   sim_handles_finish(&file->syncobjs);
}

static int
ioctl_create(struct sim_file *file, void *data)
{
   struct drm_syncobj_create *args = data;

   if (args->flags & ~DRM_SYNCOBJ_CREATE_SIGNALED)
      return -EINVAL;
   return sim_syncobj_create(file, args->flags ? &(struct sim_fence){0} : NULL, &args->handle);
}

static int
ioctl_destroy(struct sim_file *file, void *data)
{
   const struct drm_syncobj_destroy *args = data;
   return sim_syncobj_destroy(file, args->handle);
}

static int
ioctl_handle_to_fd(struct sim_file *file, void *data)
{
   struct drm_syncobj_handle *args = data;

   if (args->flags & ~DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE)
      return -EINVAL;
   if (!args->flags)
      return sim_syncobj_export(file, args->handle, &args->fd);

   struct sim_fence fence = {0};
   int result = sim_syncobj_get_fence(file, args->handle, 0, 0, &fence);
   if (!result)
      result = args->fd = sim_sync_file_create(&fence);
   sim_fence_finish(&fence);
   return MIN2(result, 0);
}

static int
ioctl_fd_to_handle(struct sim_file *file, void *data)
{
   struct drm_syncobj_handle *args = data;

   if (args->flags & ~DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE)
      return -EINVAL;

   if (args->flags) {
      const struct sim_fence *fence = sim_sync_file_get_fence(args->fd);
      return fence ? sim_syncobj_set_fence(file, args->handle, 0, fence) : -EINVAL;
   }

   struct syncobj *syncobj = sim_import(args->fd, unref);
   return syncobj ? add_handle(file, syncobj, &args->handle) : -EINVAL;
}

static int
ioctl_transfer(struct sim_file *file, void *data)
{
   const struct drm_syncobj_transfer *args = data;
   struct sim_fence fence = {0};

   int result = sim_syncobj_get_fence(file, args->src_handle, args->src_point, args->flags, &fence);
   if (!result)
      result = sim_syncobj_set_fence(file, args->dst_handle, args->dst_point, &fence);
   sim_fence_finish(&fence);
   return result;
}

static int
check_handles(const struct sim_file *file, const uint32_t *handles, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      if (!sim_handles_get(&file->syncobjs, handles[i]))
         return -ENOENT;
   }
   return count ? 0 : -EINVAL;
}

/* Returns 0 if the wait is over, -ETIME if not yet, or another error. */
static int
poll_waiters(struct waiter *waiters, struct drm_syncobj_timeline_wait *args)
{
   uint32_t num_done = 0;

   for (uint32_t i = args->count_handles; i--;) {
      struct waiter *waiter = &waiters[i];
      const struct link *link =
         waiter->has_fence ? NULL : find_link(waiter->syncobj, waiter->point);

      if (link && sim_fence_add_fence(&waiter->fence, &link->fence))
         return -ENOMEM;
      waiter->has_fence |= link != NULL;

      if (!waiter->has_fence) {
         if (!(args->flags & ~DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL))
            return -EINVAL;
      } else if (args->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE ||
                 sim_fence_is_signalled(&waiter->fence)) {
         args->first_signaled = i;
         num_done++;
      }
   }

   uint32_t num_needed = args->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL ? args->count_handles : 1;
   return num_done >= num_needed ? 0 : -ETIME;
}

static int
ioctl_timeline_wait(struct sim_file *file, void *data)
{
   struct drm_syncobj_timeline_wait *args = data;
   const uint32_t *handles = sim_user_pointer(args->handles);
   const uint64_t *points = sim_user_pointer(args->points);

   if (args->flags & ~(WAIT_FLAGS | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE))
      return -EINVAL;
   if (!args->count_handles)
      return 0;

   int result = check_handles(file, handles, args->count_handles);
   if (result)
      return result;

   struct waiter *waiters = calloc(args->count_handles, sizeof(*waiters));
   if (!waiters)
      return -ENOMEM;

   for (uint32_t i = 0; i < args->count_handles; i++) {
      waiters[i].syncobj = sim_handles_get(&file->syncobjs, handles[i]);
      waiters[i].syncobj->references++;
      waiters[i].point = points ? points[i] : 0;
   }

   do
      result = poll_waiters(waiters, args);
   while (result == -ETIME && sim_scheduler_wait(args->timeout_nsec));

   for (uint32_t i = 0; i < args->count_handles; i++) {
      sim_fence_finish(&waiters[i].fence);
      unref(waiters[i].syncobj);
   }
   free(waiters);
   return result;
}

static int
ioctl_wait(struct sim_file *file, void *data)
{
   struct drm_syncobj_wait *args = data;
   struct drm_syncobj_timeline_wait wait = {
      .handles = args->handles,
      .timeout_nsec = args->timeout_nsec,
      .count_handles = args->count_handles,
      .flags = args->flags,
   };

   int result = args->flags & ~WAIT_FLAGS ? -EINVAL : ioctl_timeline_wait(file, &wait);
   args->first_signaled = wait.first_signaled;
   return result;
}

static int
ioctl_reset(struct sim_file *file, void *data)
{
   const struct drm_syncobj_array *args = data;
   const uint32_t *handles = sim_user_pointer(args->handles);

   int result = check_handles(file, handles, args->count_handles);
   for (uint32_t i = 0; !result && i < args->count_handles; i++) {
      struct syncobj *syncobj = sim_handles_get(&file->syncobjs, handles[i]);
      drop_links(syncobj, count_links(syncobj));
   }
   return result;
}

static int
ioctl_timeline_signal(struct sim_file *file, void *data)
{
   const struct drm_syncobj_timeline_array *args = data;
   const uint32_t *handles = sim_user_pointer(args->handles);
   const uint64_t *points = sim_user_pointer(args->points);

   int result = args->flags ? -EINVAL : check_handles(file, handles, args->count_handles);
   for (uint32_t i = 0; !result && i < args->count_handles; i++)
      result =
         sim_syncobj_set_fence(file, handles[i], points ? points[i] : 0, &(struct sim_fence){0});
   return result;
}

static int
ioctl_signal(struct sim_file *file, void *data)
{
   const struct drm_syncobj_array *args = data;
   struct drm_syncobj_timeline_array signal = {.handles = args->handles,
                                               .count_handles = args->count_handles};

   return ioctl_timeline_signal(file, &signal);
}

static int
ioctl_query(struct sim_file *file, void *data)
{
   const struct drm_syncobj_timeline_array *args = data;
   const uint32_t *handles = sim_user_pointer(args->handles);
   uint64_t *points = sim_user_pointer(args->points);

   if (args->flags & ~DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED)
      return -EINVAL;

   int result = check_handles(file, handles, args->count_handles);
   for (uint32_t i = 0; !result && i < args->count_handles; i++) {
      const struct syncobj *syncobj = sim_handles_get(&file->syncobjs, handles[i]);
      size_t count = args->flags ? count_links(syncobj) : count_signalled_links(syncobj);
      points[i] = count ? get_link(syncobj, count - 1)->point : 0;
   }
   return result;
}

const struct sim_ioctl sim_syncobj_ioctls[] = {
   {"syncobj_create", DRM_IOCTL_SYNCOBJ_CREATE, ioctl_create},
   {"syncobj_destroy", DRM_IOCTL_SYNCOBJ_DESTROY, ioctl_destroy},
   {"syncobj_handle_to_fd", DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, ioctl_handle_to_fd},
   {"syncobj_fd_to_handle", DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, ioctl_fd_to_handle},
   {"syncobj_wait", DRM_IOCTL_SYNCOBJ_WAIT, ioctl_wait},
   {"syncobj_reset", DRM_IOCTL_SYNCOBJ_RESET, ioctl_reset},
   {"syncobj_signal", DRM_IOCTL_SYNCOBJ_SIGNAL, ioctl_signal},
   {"syncobj_timeline_wait", DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, ioctl_timeline_wait},
   {"syncobj_query", DRM_IOCTL_SYNCOBJ_QUERY, ioctl_query},
   {"syncobj_transfer", DRM_IOCTL_SYNCOBJ_TRANSFER, ioctl_transfer},
   {"syncobj_timeline_signal", DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL, ioctl_timeline_signal},
   {NULL},
};

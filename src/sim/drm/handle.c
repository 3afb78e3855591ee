/* SPDX-License-Identifier: MIT */

#include "sim/drm/handle.h"

#include <errno.h>

#include "util/macros.h"

static void **
get_slot(const struct sim_handles *handles, uint32_t handle)
{
   return gp_array_at(&handles->objects, void *, handle - 1);
}

uint32_t
sim_handles_last(const struct sim_handles *handles)
{
   return gp_array_count(&handles->objects, void *);
}

int
sim_handles_add(struct sim_handles *handles, void *object, uint32_t *handle)
{
   uint32_t unused = handles->num_leading_used + 1;

   while (sim_handles_get(handles, unused))
      unused++;
   if (unused > sim_handles_last(handles) && !gp_array_add(&handles->objects, void *))
      return -ENOMEM;

   *get_slot(handles, unused) = object;
   *handle = handles->num_leading_used = unused;
   return 0;
}

void *
sim_handles_get(const struct sim_handles *handles, uint32_t handle)
{
   return handle && handle <= sim_handles_last(handles) ? *get_slot(handles, handle) : NULL;
}

void *
sim_handles_remove(struct sim_handles *handles, uint32_t handle)
{
   void *object = sim_handles_get(handles, handle);

   if (object) {
      *get_slot(handles, handle) = NULL;
      handles->num_leading_used = MIN2(handles->num_leading_used, handle - 1);
   }
   return object;
}

void
sim_handles_finish(struct sim_handles *handles)
{
   gp_array_finish(&handles->objects);
}

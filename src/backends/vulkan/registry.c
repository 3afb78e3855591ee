/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/registry.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Entries are reused and never freed, so a reader cannot lose its footing. */
struct gp_vk_entry {
   const void *_Atomic key;
   void *_Atomic data;
   struct gp_vk_entry *next;
};

/* A dispatchable object starts with a pointer to the loader's dispatch table. */
static const void *
get_key(const void *handle)
{
   return *(const void *const *)handle;
}

static struct gp_vk_entry *
find_entry(struct gp_vk_registry *registry, const void *handle)
{
   const void *key = get_key(handle);
   struct gp_vk_entry *entry = registry->first;

   while (entry && entry->key != key)
      entry = entry->next;
   return entry;
}

bool
gp_vk_registry_add(struct gp_vk_registry *registry, const void *handle, void *data)
{
   struct gp_vk_entry *entry;

   for (entry = registry->first; entry; entry = entry->next) {
      const void *unused = NULL;
      if (atomic_compare_exchange_strong(&entry->key, &unused, get_key(handle))) {
         entry->data = data;
         return true;
      }
   }

   entry = malloc(sizeof(*entry));
   if (!entry)
      return false;

   *entry = (struct gp_vk_entry){.key = get_key(handle), .data = data, .next = registry->first};
   while (!atomic_compare_exchange_weak(&registry->first, &entry->next, entry))
      continue;
   return true;
}

void *
gp_vk_registry_find(struct gp_vk_registry *registry, const void *handle)
{
   const struct gp_vk_entry *entry = find_entry(registry, handle);
   return entry ? entry->data : NULL;
}

void *
gp_vk_registry_remove(struct gp_vk_registry *registry, const void *handle)
{
   struct gp_vk_entry *entry = find_entry(registry, handle);
   if (!entry)
      return NULL;

   void *data = entry->data;
   entry->key = NULL;
   return data;
}

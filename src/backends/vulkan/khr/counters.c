/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/khr/counters.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "backends/vulkan/khr/notice.h"
#include "util/utf8.h"

struct unit {
   VkPerformanceCounterUnitKHR vulkan;
   /* How many of Vulkan's make one of ours. */
   double scale;
};

static struct unit
get_unit(const struct gpuprof_counter_info *counter)
{
   static const struct unit units[] = {
      [GPUPROF_UNIT_PERCENT] = {VK_PERFORMANCE_COUNTER_UNIT_PERCENTAGE_KHR, 1},
      [GPUPROF_UNIT_CYCLES] = {VK_PERFORMANCE_COUNTER_UNIT_CYCLES_KHR, 1},
      [GPUPROF_UNIT_BYTES] = {VK_PERFORMANCE_COUNTER_UNIT_BYTES_KHR, 1},
      [GPUPROF_UNIT_BYTES_PER_SECOND] = {VK_PERFORMANCE_COUNTER_UNIT_BYTES_PER_SECOND_KHR, 1},
      [GPUPROF_UNIT_GIGABYTES_PER_SECOND] = {VK_PERFORMANCE_COUNTER_UNIT_BYTES_PER_SECOND_KHR, 1e9},
      [GPUPROF_UNIT_NANOSECONDS] = {VK_PERFORMANCE_COUNTER_UNIT_NANOSECONDS_KHR, 1},
      [GPUPROF_UNIT_MICROSECONDS] = {VK_PERFORMANCE_COUNTER_UNIT_NANOSECONDS_KHR, 1e3},
      [GPUPROF_UNIT_HERTZ] = {VK_PERFORMANCE_COUNTER_UNIT_HERTZ_KHR, 1},
   };

   return counter->unit < ARRAY_SIZE(units) && units[counter->unit].scale
             ? units[counter->unit]
             : (struct unit){VK_PERFORMANCE_COUNTER_UNIT_GENERIC_KHR, 1};
}

/* It follows from the vendor and the name alone, and is of version 8 of RFC 9562. */
static void
make_uuid(const char *vendor, const char *name, uint8_t uuid[VK_UUID_SIZE])
{
   XXH128_canonical_t hash;

   XXH128_canonicalFromHash(
      &hash, XXH3_128bits_withSeed(name, strlen(name), XXH3_64bits(vendor, strlen(vendor))));
   memcpy(uuid, hash.digest, VK_UUID_SIZE);
   uuid[6] = (uuid[6] & 0x0f) | 0x80;
   uuid[8] = (uuid[8] & 0x3f) | 0x80;
}

/* Of the first length bytes, as many as fit. */
static void
copy_text(char out[VK_MAX_DESCRIPTION_SIZE], const char *text, size_t length)
{
   memset(out, 0, VK_MAX_DESCRIPTION_SIZE);
   memcpy(out, text, gp_utf8_fit(text, MIN2(length, VK_MAX_DESCRIPTION_SIZE - 1)));
}

void
gp_khr_describe_counter(const struct gp_khr_board *board, uint32_t index,
                        VkPerformanceCounterKHR *counter,
                        VkPerformanceCounterDescriptionKHR *description)
{
   const struct gpuprof_counter_info *info = gpuprof_plan_get_counter(board->all_counters, index);

   if (counter) {
      counter->unit = get_unit(info).vulkan;
      counter->scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR;
      counter->storage = VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR;
      make_uuid(gpuprof_chip_get_info(board->base.chip)->vendor, info->name, counter->uuid);
   }
   if (description) {
      /* A query drains the GPU at both ends, and counts whatever else runs between them. */
      description->flags = VK_PERFORMANCE_COUNTER_DESCRIPTION_PERFORMANCE_IMPACTING_BIT_KHR |
                           VK_PERFORMANCE_COUNTER_DESCRIPTION_CONCURRENTLY_IMPACTED_BIT_KHR;
      copy_text(description->name, info->name, strlen(info->name));
      copy_text(description->category, info->groups, strcspn(info->groups, ","));
      copy_text(description->description, info->description, strlen(info->description));
   }
}

VkPerformanceCounterResultKHR
gp_khr_convert_value(const struct gpuprof_counter_info *counter, double value)
{
   return (VkPerformanceCounterResultKHR){.float64 = value * get_unit(counter).scale};
}

static VkResult
check_choice(const struct gp_khr_offer *offer, const VkQueryPoolPerformanceCreateInfoKHR *info)
{
   const uint32_t count = gp_khr_offer_count_counters(offer, info->queueFamilyIndex);

   if (!info->counterIndexCount || !info->pCounterIndices)
      return gp_khr_refuse("no counter is chosen");
   for (uint32_t i = 0; i < info->counterIndexCount; i++) {
      if (info->pCounterIndices[i] >= count) {
         return gp_khr_refuse("there is no counter %u: queue family %u has %u",
                              info->pCounterIndices[i], info->queueFamilyIndex, count);
      }
   }
   return VK_SUCCESS;
}

static int
append_name(struct gp_array *list, const char *name)
{
   const char *opening = list->size_B ? ",\"" : "\"";
   int result = gp_array_append(list, opening, strlen(opening));

   for (; *name && !result; name++)
      result = *name == '"' ? gp_array_append(list, "\"\"", 2) : gp_array_append(list, name, 1);
   return result ? result : gp_array_append(list, "\"", 1);
}

/* The list is in the catalog's order, so that the same counters always make the same passes. */
static int
list_names(const struct gp_khr_board *board, const VkQueryPoolPerformanceCreateInfoKHR *info,
           uint32_t *places, struct gp_array *list)
{
   uint32_t *ranks = calloc(board->num_counters, sizeof(*ranks));
   int result = ranks ? 0 : -ENOMEM;

   for (uint32_t i = 0; i < info->counterIndexCount && !result; i++)
      ranks[info->pCounterIndices[i]] = true;

   for (uint32_t i = 0, rank = 0; i < board->num_counters && !result; i++) {
      if (!ranks[i])
         continue;

      const char *name = gpuprof_plan_get_counter(board->all_counters, i)->name;
      result = append_name(list, name);
      ranks[i] = rank++;
   }

   for (uint32_t i = 0; places && i < info->counterIndexCount && !result; i++)
      places[i] = ranks[info->pCounterIndices[i]];
   free(ranks);
   return result ? result : gp_array_append(list, "", 1);
}

VkResult
gp_khr_create_plan(const struct gp_khr_offer *offer,
                   const VkQueryPoolPerformanceCreateInfoKHR *info, uint32_t *places,
                   struct gpuprof_plan **out)
{
   int error = gp_khr_board_load(offer->board);
   if (error)
      return gp_khr_fail(error, VK_ERROR_UNKNOWN);

   const VkResult result = check_choice(offer, info);
   if (result != VK_SUCCESS)
      return result;

   struct gp_array list = {0};
   error = list_names(offer->board, info, places, &list);
   if (!error) {
      const struct gpuprof_plan_desc desc = {
         .struct_size = sizeof(desc),
         .counters = list.data,
         .for_queries = true,
         .allow_passes = true,
         .fixed_equations = true,
      };
      error = gpuprof_plan_create(offer->board->base.catalog, &desc, out);
   }
   gp_array_finish(&list);
   return error ? gp_khr_fail(error, VK_ERROR_UNKNOWN) : VK_SUCCESS;
}

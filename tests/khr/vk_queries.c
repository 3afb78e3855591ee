/* SPDX-License-Identifier: MIT */

/* vk_queries [STEP...] uses VK_KHR_performance_query, ours or a driver's. A step is a scenario, or:
 *
 *    family=N      first of all: the queue family
 *    known=A,B     the counters whose sum is a query's answer, and which the usual pool starts with
 *    passes=N      add counters to the usual pool until it has that many passes, if there are any
 *    patient       keep to what a validation layer above ours can follow
 *
 * It prints rows of fields with tabs between them, and exits with 1 if a call is not as expected.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kit.h"

#define CATALOG_UNITS 3

static void
list_counters(void)
{
   for (uint32_t i = 0; i < kit.num_counters; i++) {
      const VkPerformanceCounterKHR *counter = &kit.counters[i];
      const VkPerformanceCounterDescriptionKHR *text = &kit.descriptions[i];

      printf("counter\t%s\t%d\t%d\t%d\t%u\t", text->name, counter->unit, counter->scope,
             counter->storage, text->flags);
      for (uint32_t j = 0; j < VK_UUID_SIZE; j++)
         printf("%02x", counter->uuid[j]);
      printf("\t%s\t%s\n", text->category, text->description);
   }
}

static void
print_values(const char *kind, const uint32_t *counters, uint32_t count)
{
   static double values[MAX_COUNTERS];
   const struct pool pool = create_pool_of(counters, count, 1);
   VkCommandBuffer commands = begin_commands(NULL, 0);

   vkCmdBeginQuery(commands, pool.handle, 0, 0);
   dispatch(commands, CATALOG_UNITS);
   vkCmdEndQuery(commands, pool.handle, 0);
   SUCCEED(vkEndCommandBuffer(commands));
   run_passes(&commands, 1, &pool);

   SUCCEED(read_values(&pool, counters, 0, WAIT, values));
   for (uint32_t i = 0; i < count; i++) {
      printf("%s\t%s\t%.17g\t%u\n", kind, kit.descriptions[counters[i]].name, values[i],
             pool.num_passes);
   }
   destroy_pool(&pool);
}

/* Backwards, since the program's order need not be the catalog's. */
static void
measure_together(void)
{
   static uint32_t all[MAX_COUNTERS];

   for (uint32_t i = 0; i < kit.num_counters; i++)
      all[i] = kit.num_counters - 1 - i;
   print_values("together", all, kit.num_counters);
}

static void
measure_alone(void)
{
   for (uint32_t i = 0; i < kit.num_counters; i++)
      print_values("alone", &i, 1);
}

static void
measure_chosen(void)
{
   print_values("chosen", kit.chosen, kit.num_chosen);
}

static void
choose_known(char *names)
{
   kit.num_chosen = 0;
   for (const char *name; (name = strsep(&names, ","));) {
      uint32_t index = 0;

      while (index < kit.num_counters && strcmp(kit.descriptions[index].name, name) != 0)
         index++;
      CHECK(index < kit.num_counters);
      kit.chosen[kit.num_chosen++] = index;
   }
   kit.num_known = kit.num_chosen;
}

static void
add_passes(uint32_t goal)
{
   const uint32_t batch = 8;

   for (uint32_t i = 0; i < kit.num_counters; i++) {
      if (i % batch == 0 && count_passes(kit.chosen, kit.num_chosen) >= goal)
         break;
      kit.chosen[kit.num_chosen++] = kit.num_counters - 1 - i;
   }
   printf("passes\t%u\n", count_passes(kit.chosen, kit.num_chosen));
}

static void
run_scenario(const char *name)
{
   static const struct scenario catalog_scenarios[] = {
      {"list", list_counters},
      {"together", measure_together},
      {"alone", measure_alone},
      {"chosen", measure_chosen},
      {0},
   };
   const struct scenario *const lists[] = {catalog_scenarios, work_scenarios, rule_scenarios};

   for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
      for (const struct scenario *scenario = lists[i]; scenario->name; scenario++) {
         if (!strcmp(scenario->name, name)) {
            printf("scenario\t%s\n", name);
            scenario->run();
            return;
         }
      }
   }
   check(false, name, __FILE__, __LINE__);
}

/* What follows the key, or NULL. */
static char *
get_value(char *step, const char *key)
{
   return step && !strncmp(step, key, strlen(key)) ? step + strlen(key) : NULL;
}

int
main(int argc, char **argv)
{
   const char *family = get_value(argv[1], "family=");

   setlinebuf(stdout);
   create_kit(family ? strtoul(family, NULL, 10) : 0);
   SUCCEED(acquire_lock(stage.device, NS_PER_S));

   for (int i = family ? 2 : 1; i < argc; i++) {
      if (get_value(argv[i], "known="))
         choose_known(get_value(argv[i], "known="));
      else if (get_value(argv[i], "passes="))
         add_passes(strtoul(get_value(argv[i], "passes="), NULL, 10));
      else if (!strcmp(argv[i], "patient"))
         kit.is_patient = true;
      else
         run_scenario(argv[i]);
   }

   release_lock(stage.device);
   destroy_stage();
   return 0;
}

/* SPDX-License-Identifier: MIT */

#include "common/plan.h"

#include <stdlib.h>

#include "common/chip.h"
#include "common/counters/catalog.h"
#include "common/counters/recipe.h"
#include "common/counters/sets.h"
#include "common/desc.h"
#include "common/log.h"
#include "common/passes/planner.h"
#include "common/query.h"
#include "common/stream.h"
#include "util/array.h"
#include "util/comma_list.h"

/* What packets are shown with, and measured with, when there is no real ring. */
#define EXAMPLE_RING_SIZE_B (32u << 20)

/* Whether the list is the one word "none". */
static bool
names_no_counters(const char *list)
{
   const char *name;
   int length;

   return gp_comma_list_next(&list, &name, &length) && gp_ascii_matches(name, length, "none") &&
          !gp_comma_list_next(&list, &name, &length);
}

static bool
has_counters(const struct gpuprof_chip *chip, const struct gpuprof_plan_desc *desc)
{
   return desc->counters ? !names_no_counters(desc->counters) : !chip->info.trace_only;
}

static int
check_desc(const struct gpuprof_chip *chip, const struct gpuprof_plan_desc *desc)
{
   const struct gpuprof_log *log = &chip->log;
   const char *name = chip->info.name;

   if (desc->interval_clocks && desc->interval_ns)
      return gp_fail(log, -EINVAL, "give the interval in clocks or in time, not in both");
   if (desc->all_counters && (desc->counters || !desc->allow_passes || !desc->for_queries))
      return gp_fail(log, -EINVAL, "all_counters takes for_queries and allow_passes, and no list");
   if (desc->trace && !chip->vendor->read_piece) {
      return gp_fail(log, -ENOTSUP,
                     "%s has no thread trace, which is a feature of AMD GPUs; capture its counters",
                     name);
   }
   if (chip->info.trace_only && (!desc->trace || has_counters(chip, desc))) {
      return gp_fail(log, -ENOTSUP,
                     "there are no counters for %s (%s); take a thread trace alone, with --trace",
                     name, chip->info.generation);
   }
   if (desc->for_queries && !chip->vendor->query) {
      return gp_fail(log, -ENOTSUP,
                     "%s has no counter queries; its counters can be sampled over time", name);
   }
   if (!desc->trace && !has_counters(chip, desc)) {
      return gp_fail(log, -EINVAL,
                     "the counters 'none' leave nothing to capture; they are for a thread trace "
                     "alone, with --trace");
   }
   return 0;
}

static int
select_counters(struct gpuprof_plan *plan, const struct gpuprof_plan_desc *desc)
{
   if (!has_counters(plan->chip, desc))
      return gp_selection_create_empty(&plan->chip->log, &plan->selection);
   if (!gp_catalog_has_sets(plan->catalog))
      return gp_selection_create(plan->catalog, desc->counters, &plan->selection);

   struct gp_set_choice choice;
   int result = gp_choose_set(plan->catalog, desc->counters, desc->for_queries, plan->set, &choice);
   if (result)
      return result;

   plan->info.set_name = choice.set->info.name;
   plan->info.notice = gpuprof_catalog_get_notice(plan->catalog);
   plan->set = choice.set;
   plan->catalog = plan->own_catalog = choice.catalog;
   result = gp_selection_create(plan->catalog, choice.list, &plan->selection);
   free(choice.list);
   return result;
}

static int
fit_events(struct gpuprof_plan *plan, const struct gpuprof_plan_desc *desc)
{
   struct gp_array events = {0};
   const struct gp_input *input;
   int result = 0;

   for (uint32_t i = 0; !result && (input = gp_selection_get_input(plan->selection, i)); i++) {
      if (gp_input_is_event(input) && gp_array_append(&events, &input->event, sizeof(input->event)))
         result = gp_fail_no_memory(&plan->chip->log);
   }

   if (!result && !events.size_B && !desc->for_queries && has_counters(plan->chip, desc)) {
      result = gp_fail(
         &plan->chip->log, -EINVAL,
         "these counters use no hardware event, so there is nothing to capture; add one that does");
   }
   if (!result) {
      result = plan->chip->vendor->plan_init(plan, desc, events.data,
                                             gp_array_count(&events, struct gp_event));
   }
   gp_array_finish(&events);
   return result;
}

static int
create_recipe(struct gpuprof_plan *plan)
{
   const int result = gp_recipe_create(plan->catalog, plan->selection, &plan->recipe);

   return result ? result
                 : gp_recipe_set_passes(plan->recipe, &(struct gp_pass_source){&plan->layout}, 1);
}

static struct gpuprof_stream
get_example_stream(const struct gpuprof_plan *plan)
{
   return (struct gpuprof_stream){
      .plan = plan,
      .buffer.gpu_address = GP_EXAMPLE_ADDRESS,
      .ring_size_B = EXAMPLE_RING_SIZE_B,
   };
}

static void
measure_packets(struct gpuprof_plan *plan)
{
   const struct gpuprof_stream stream = get_example_stream(plan);

   for (unsigned packets = 0; packets < GP_NUM_PACKETS; packets++) {
      for (unsigned queue = 0; queue < GP_NUM_QUEUES; queue++)
         plan->packets_size_dw[packets][queue] =
            plan->chip->vendor->emit(&stream, packets, queue, NULL);
   }
}

int
gp_plan_create_single(const struct gpuprof_catalog *catalog, const struct gpuprof_plan_desc *desc,
                      const struct gp_metric_set *set, struct gpuprof_plan **out)
{
   const struct gpuprof_chip *chip = gp_catalog_get_chip(catalog);
   struct gpuprof_plan *plan = calloc(1, sizeof(*plan));
   if (!plan)
      return gp_fail_no_memory(&chip->log);

   plan->chip = chip;
   plan->catalog = catalog;
   plan->set = set;

   int result = select_counters(plan, desc);
   if (!result)
      result = fit_events(plan, desc);
   if (!result && desc->for_queries)
      result = create_recipe(plan);
   if (result) {
      gpuprof_plan_destroy(plan);
      return result;
   }

   plan->info.num_passes = 1;
   plan->info.interval_clocks = plan->layout.interval_clocks;
   plan->info.sample_size_B = plan->layout.sample_size_B;
   plan->info.num_signals = plan->layout.num_signals;
   if (chip->vendor->emit)
      measure_packets(plan);

   *out = plan;
   return 0;
}

int
gpuprof_plan_create(const struct gpuprof_catalog *catalog,
                    const struct gpuprof_plan_desc *caller_desc, struct gpuprof_plan **out)
{
   const struct gpuprof_chip *chip = gp_catalog_get_chip(catalog);
   struct gpuprof_plan_desc desc;
   gp_copy_desc(&desc, caller_desc);

   struct gpuprof_trace_desc trace;
   if (desc.trace)
      desc.trace = gp_copy_desc(&trace, desc.trace);

   const int result = check_desc(chip, &desc);
   if (result)
      return result;

   if (desc.for_queries && desc.allow_passes && !desc.trace)
      return gp_plan_create_passes(catalog, &desc, out);
   return gp_plan_create_single(catalog, &desc, NULL, out);
}

const struct gpuprof_plan_info *
gpuprof_plan_get_info(const struct gpuprof_plan *plan)
{
   return &plan->info;
}

const struct gpuprof_counter_info *
gpuprof_plan_get_counter(const struct gpuprof_plan *plan, uint32_t index)
{
   return gp_selection_get_counter(plan->selection, index);
}

const struct gpuprof_plan *
gpuprof_plan_get_pass(const struct gpuprof_plan *plan, uint32_t index)
{
   if (index >= plan->info.num_passes)
      return NULL;
   return plan->passes ? plan->passes[index] : plan;
}

int
gp_plan_check_single(const struct gpuprof_plan *plan)
{
   if (!plan->passes)
      return 0;
   return gp_fail(&plan->chip->log, -ENOTSUP,
                  "this takes one pass, and the plan has %u; see gpuprof_plan_get_pass()",
                  plan->info.num_passes);
}

uint32_t
gpuprof_plan_get_packets_size_dw(const struct gpuprof_plan *plan, enum gpuprof_packets packets,
                                 enum gpuprof_queue queue)
{
   return plan->packets_size_dw[packets][queue];
}

static void
print_passes_of(const struct gp_recipe *recipe, uint32_t counter, FILE *file)
{
   uint32_t count = 0;

   for (uint32_t i = 0; i < recipe->num_passes; i++) {
      if (recipe->passes[i].computes[counter])
         fprintf(file, "%s%u", count++ ? ", " : "", i);
   }
   fputs(count ? "\n" : "several, so it is flagged as multipass\n", file);
}

static void
print_passes(const struct gpuprof_plan *plan, FILE *file)
{
   const struct gpuprof_counter_info *counter;

   fprintf(file, "Passes  %u\n\nThe passes that give each counter\n", plan->info.num_passes);
   for (uint32_t i = 0; (counter = gpuprof_plan_get_counter(plan, i)); i++) {
      fprintf(file, "  %s: ", counter->name);
      print_passes_of(plan->recipe, i, file);
   }
   for (uint32_t i = 0; i < plan->info.num_passes; i++) {
      fprintf(file, "\nPass %u\n\n", i);
      plan->chip->vendor->plan_print(plan->passes[i], file);
   }
}

void
gpuprof_plan_print(const struct gpuprof_plan *plan, FILE *file)
{
   if (plan->passes)
      print_passes(plan, file);
   else
      plan->chip->vendor->plan_print(plan, file);
}

static int
print_packets(const struct gpuprof_plan *plan, enum gpuprof_queue queue, FILE *file)
{
   static const char *const titles[GP_NUM_PACKETS] = {"Setup", "\nStart", "\nStop"};
   const struct gpuprof_stream stream = get_example_stream(plan);

   if (gpuprof_plan_get_query_size_B(plan))
      return gp_query_print_packets(plan, queue, file);
   if (!plan->chip->vendor->emit) {
      fprintf(file, "No packets: on %s the kernel starts and stops the sampling.\n",
              plan->chip->info.name);
      return 0;
   }

   for (unsigned packets = 0; packets < GP_NUM_PACKETS; packets++) {
      const uint32_t size_dw = plan->packets_size_dw[packets][queue];
      uint32_t *commands = calloc(MAX2(size_dw, 1), sizeof(*commands));
      if (!commands)
         return gp_fail_no_memory(&plan->chip->log);

      fprintf(file, "%s, %u dwords\n", titles[packets], size_dw);
      plan->chip->vendor->emit(&stream, packets, queue, commands);
      plan->chip->vendor->print_packets(plan->chip, commands, size_dw, file);
      free(commands);
   }
   return 0;
}

int
gpuprof_plan_print_packets(const struct gpuprof_plan *plan, enum gpuprof_queue queue, FILE *file)
{
   int result = 0;

   for (uint32_t i = 0; !result && i < plan->info.num_passes; i++) {
      if (plan->passes)
         fprintf(file, "%sPass %u\n", i ? "\n" : "", i);
      result = print_packets(gpuprof_plan_get_pass(plan, i), queue, file);
   }
   return result;
}

void
gpuprof_plan_destroy(struct gpuprof_plan *plan)
{
   if (!plan)
      return;

   if (plan->hw)
      plan->chip->vendor->plan_finish(plan);
   for (uint32_t i = 0; plan->passes && i < plan->info.num_passes; i++)
      gpuprof_plan_destroy(plan->passes[i]);
   free(plan->passes);
   gp_recipe_destroy(plan->recipe);
   gp_selection_destroy(plan->selection);
   gpuprof_catalog_destroy(plan->own_catalog);
   free(plan);
}

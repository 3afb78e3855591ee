/* SPDX-License-Identifier: MIT */

#include "common/counters/selection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/counters/formula.h"
#include "common/counters/syntax.h"
#include "common/log.h"

/* The counter that a raw event in a list becomes. */
struct raw_counter {
   char name[GP_EVENT_NAME_B];
   char formula[GP_EVENT_NAME_B + sizeof(":32")];
};

struct selected {
   struct gpuprof_counter_info info;
   /* NULL for a counter of the catalog, whose strings it borrows. */
   struct raw_counter *raw;
   bool needs_quotes;
};

struct gp_selection {
   struct gp_terms terms;
   /* A struct selected, and its node as a uint32_t, for each counter. */
   struct gp_array counters;
   struct gp_array outputs;
};

struct resolver {
   const struct gpuprof_catalog *catalog;
   const struct gpuprof_log *log;
   struct gp_selection *selection;
   struct gp_compiler compiler;
   /* What the list has named so far. A raw event maps to its place in the selection. */
   struct gp_map counters, groups, events;
   struct gp_probe progress;
};

/* Returns 1 the first time that it sees an index, then 0; or -ENOMEM. */
static int
is_first_mention(const struct resolver *resolver, struct gp_map *seen, uint32_t index)
{
   if (gp_map_find(seen, &index, sizeof(index)) >= 0)
      return 0;
   return gp_map_add(seen, &index, sizeof(index), 0) < 0 ? gp_fail_no_memory(resolver->log) : 1;
}

/* Returns NULL if out of memory. */
static struct selected *
add_output(struct gp_selection *selection, uint32_t node)
{
   if (gp_array_append(&selection->outputs, &node, sizeof(node)))
      return NULL;
   return gp_array_add(&selection->counters, struct selected);
}

static int
select_counter(struct resolver *resolver, uint32_t index)
{
   const int first = is_first_mention(resolver, &resolver->counters, index);
   if (first <= 0)
      return first;

   const struct gp_counter *counter =
      gp_array_at(&resolver->catalog->index.counters, struct gp_counter, index);
   const int node = gp_compile(&resolver->compiler, counter->definition);
   if (node < 0)
      return node;

   struct selected *selected = add_output(resolver->selection, node);
   if (!selected)
      return gp_fail_no_memory(resolver->log);
   selected->info = counter->info;
   selected->needs_quotes = gp_counter_needs_quotes(resolver->catalog, counter);
   return 0;
}

static int
select_group(struct resolver *resolver, uint32_t index)
{
   const int first = is_first_mention(resolver, &resolver->groups, index);
   if (first <= 0)
      return first;

   const struct gp_group *group =
      gp_array_at(&resolver->catalog->index.groups, struct gp_group, index);
   gp_array_foreach(&group->members, const uint32_t, member) {
      const int result = select_counter(resolver, *member);
      if (result)
         return result;
   }
   return 0;
}

static int
select_event(struct resolver *resolver, const struct gp_event *event)
{
   struct gp_selection *selection = resolver->selection;
   const int node =
      gp_terms_add_input(&resolver->compiler.terms, &(struct gp_input){GP_INPUT_SUM, *event});
   if (node == -E2BIG)
      return gp_fail(resolver->log, node, "the list has more than %u terms", GP_MAX_NODES);

   const int count = gp_array_count(&selection->counters, struct selected);
   const int place = node < 0 ? node : gp_map_add(&resolver->events, &node, sizeof(node), count);
   if (place < 0 || (place == count && !add_output(selection, node)))
      return gp_fail_no_memory(resolver->log);

   struct selected *selected = gp_array_at(&selection->counters, struct selected, place);
   if (selected->raw && !event->wide)
      return 0;
   if (!selected->raw)
      selected->raw = malloc(sizeof(*selected->raw));
   if (!selected->raw)
      return gp_fail_no_memory(resolver->log);

   struct raw_counter *raw = selected->raw;
   snprintf(raw->formula, sizeof(raw->formula), "%s%s", gp_event_get_name(event, raw->name),
            event->wide ? ":32" : "");
   selected->info = (struct gpuprof_counter_info){
      .name = raw->name,
      .description = "",
      .groups = "",
      .formula = raw->formula,
      .unit = GPUPROF_UNIT_ITEMS,
   };
   return 0;
}

/* An item is a raw event, a counter or a group, in that order. A quoted one is not an event. */
static int
select_item(struct resolver *resolver, char *item)
{
   const struct gpuprof_catalog *catalog = resolver->catalog;
   char reason[GP_REASON_B];
   int event_error = 0;

   const bool quoted = gp_unquote(item);
   struct gp_event event;
   if (!quoted && gp_find_raw_counter(catalog->chip, item, strlen(item), &event))
      return select_event(resolver, &event);
   if (!quoted && strchr(item, ':')) {
      const char *rest = item;
      event_error = gp_read_event(catalog->chip, &rest, &event, reason);
      if (!event_error && !*rest)
         return select_event(resolver, &event);
      if (!event_error) {
         snprintf(reason, sizeof(reason), "expected a comma before '%.*s'", GP_EXCERPT_B, rest);
         event_error = -EINVAL;
      }
   }

   const int counter = gp_map_find_name(&catalog->index.counter_names, item);
   if (counter >= 0 &&
       (quoted || !gp_array_at(&catalog->index.counters, struct gp_counter, counter)->behind_group))
      return select_counter(resolver, counter);
   const int group = gp_map_find_name(&catalog->index.group_names, item);
   if (group >= 0)
      return select_group(resolver, group);

   if (event_error)
      return gp_fail(resolver->log, event_error, "%.*s: %s", GP_EXCERPT_B, item, reason);
   if (!resolver->log)
      return -ENOENT;
   gp_catalog_explain_unknown(catalog, item, false, reason);
   return gp_fail(resolver->log, -ENOENT, "%s", reason);
}

static int
select_list(struct resolver *resolver, const char *list)
{
   char *copy = strdup(list);
   if (!copy)
      return gp_fail_no_memory(resolver->log);

   int result = 0;
   for (char *rest = copy, *item; !result && (item = gp_list_take_item(&rest));) {
      struct gp_probe *progress = &resolver->progress;

      snprintf(progress->failed_item, sizeof(progress->failed_item), "%s", item);
      result = select_item(resolver, item);
      if (!result) {
         progress->failed_item[0] = '\0';
         progress->num_resolved++;
      }
   }
   free(copy);
   return result;
}

static int
select_default(struct resolver *resolver)
{
   const struct gpuprof_catalog *catalog = resolver->catalog;
   if (catalog->num_files == catalog->num_builtin_files)
      return select_list(resolver, catalog->chip->vendor->default_counters);

   for (uint32_t i = catalog->num_builtin_files; i < catalog->num_files; i++) {
      gp_array_foreach(&catalog->files[i].definitions, const struct gp_definition, definition) {
         const char *name = definition->info.name;
         const int result =
            select_counter(resolver, gp_map_find_name(&catalog->index.counter_names, name));
         if (result)
            return result;
      }
   }
   return 0;
}

/* With a probe, nothing is logged. */
static int
resolve(struct gp_selection *selection, const struct gpuprof_catalog *catalog, const char *list,
        struct gp_probe *probe)
{
   struct resolver resolver = {catalog, probe ? NULL : &catalog->chip->log, selection};
   gp_compiler_init(&resolver.compiler, catalog, resolver.log);

   const int result = list ? select_list(&resolver, list) : select_default(&resolver);
   if (probe)
      *probe = resolver.progress;

   selection->terms = gp_compiler_finish_keeping_terms(&resolver.compiler);
   gp_map_finish(&resolver.counters);
   gp_map_finish(&resolver.groups);
   gp_map_finish(&resolver.events);
   return result;
}

int
gp_selection_create(const struct gpuprof_catalog *catalog, const char *list,
                    struct gp_selection **out)
{
   const struct gpuprof_log *log = &catalog->chip->log;
   struct gp_selection *selection = calloc(1, sizeof(*selection));
   if (!selection)
      return gp_fail_no_memory(log);

   int result = resolve(selection, catalog, list, NULL);
   if (!result && !selection->counters.size_B)
      result = gp_fail(log, -EINVAL, "the list of counters is empty");
   if (!result && gp_program_prepare(&selection->terms.program))
      result = gp_fail_no_memory(log);

   if (result)
      gp_selection_destroy(selection);
   else
      *out = selection;
   return result;
}

int
gp_selection_create_empty(const struct gpuprof_log *log, struct gp_selection **out)
{
   *out = calloc(1, sizeof(**out));
   return *out ? 0 : gp_fail_no_memory(log);
}

int
gp_selection_probe(const struct gpuprof_catalog *catalog, const char *list, struct gp_probe *probe)
{
   struct gp_selection *selection = calloc(1, sizeof(*selection));
   const int result = selection ? resolve(selection, catalog, list, probe) : -ENOMEM;

   gp_selection_destroy(selection);
   return result == -ENOMEM ? gp_fail_no_memory(&catalog->chip->log) : 0;
}

void
gp_selection_destroy(struct gp_selection *selection)
{
   if (!selection)
      return;

   gp_array_foreach(&selection->counters, struct selected, selected)
      free(selected->raw);
   gp_array_finish(&selection->counters);
   gp_array_finish(&selection->outputs);
   gp_terms_finish(&selection->terms);
   free(selection);
}

const struct gpuprof_counter_info *
gp_selection_get_counter(const struct gp_selection *selection, uint32_t index)
{
   if (index >= gp_array_count(&selection->counters, struct selected))
      return NULL;
   return &gp_array_at(&selection->counters, struct selected, index)->info;
}

char *
gp_selection_to_list(const struct gp_selection *selection)
{
   struct gp_array list = {0};

   gp_array_foreach(&selection->counters, const struct selected, selected) {
      if (selected->raw ? gp_list_add_item(&list, selected->raw->formula)
                        : gp_list_add_name(&list, selected->info.name, selected->needs_quotes)) {
         gp_array_finish(&list);
         break;
      }
   }
   return list.data;
}

const struct gp_input *
gp_selection_get_input(const struct gp_selection *selection, uint32_t index)
{
   return gp_array_get(&selection->terms.inputs, struct gp_input, index);
}

const struct gp_terms *
gp_selection_get_terms(const struct gp_selection *selection)
{
   return &selection->terms;
}

uint32_t
gp_selection_get_node(const struct gp_selection *selection, uint32_t index)
{
   return *gp_array_at(&selection->outputs, uint32_t, index);
}

void
gp_selection_evaluate(struct gp_selection *selection, const struct gp_column *inputs,
                      uint32_t num_rows, struct gp_column *results)
{
   gp_program_run(&selection->terms.program, inputs, num_rows, selection->outputs.data,
                  gp_array_count(&selection->outputs, uint32_t), results);
}

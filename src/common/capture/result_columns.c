/* SPDX-License-Identifier: MIT */

#include "common/capture/result_columns.h"

#include <math.h>
#include <stdlib.h>

#include "common/log.h"

#define NO_COLUMN UINT32_MAX

static int
create_recipe(struct gp_result_columns *self, const char *list)
{
   const struct gpuprof_capture *capture = self->capture;
   const uint32_t num_passes = capture->info.num_passes;

   int result = gp_capture_select(capture, list, &self->selection);
   if (!result)
      result = gp_recipe_create(capture->catalog, self->selection, &self->recipe);
   if (result)
      return result;

   struct gp_pass_source *sources = calloc(num_passes, sizeof(*sources));
   if (!sources)
      return gp_fail_no_memory(&capture->log);

   for (uint32_t i = 0; i < num_passes; i++) {
      sources[i].layout = gp_capture_get_layout(capture, i);
      sources[i].set = capture->passes ? capture->passes[i].set : NULL;
   }
   result = gp_recipe_set_passes(self->recipe, sources, num_passes);
   free(sources);
   return result;
}

/* Refuse an event that no pass has or, if it has to be whole, that none has on every instance. */
static int
check_event(const struct gp_result_columns *self, uint32_t term, const char *list, bool is_whole)
{
   const struct gp_recipe *recipe = self->recipe;
   struct gp_event missing = recipe->terms[term].event;

   for (const struct gp_recipe_pass *pass = recipe->passes;
        pass < recipe->passes + recipe->num_passes; pass++) {
      if (!pass->gives[term])
         continue;

      const struct gp_node *nodes = pass->terms.program.nodes.data;
      const struct gp_list signals = gp_lists_get(&pass->signals, nodes[pass->nodes[term]].a);
      if (!is_whole || !gp_capture_find_missing_instance(self->capture, pass->layout,
                                                         signals.members, signals.count, &missing))
         return 0;
      break;
   }
   return gp_capture_fail_missing(self->capture, list, &missing);
}

static int
check_events(const struct gp_result_columns *self, const char *list, bool are_whole)
{
   int result = 0;

   for (uint32_t i = 0; !result && i < self->recipe->num_terms; i++) {
      if (gp_input_is_event(&self->recipe->terms[i]))
         result = check_event(self, i, list, are_whole);
   }
   return result;
}

static int
init_counters(struct gp_result_columns *self, struct gp_array *infos)
{
   for (uint32_t i = 0; i < self->recipe->num_counters; i++) {
      if (gp_array_append(infos, gp_selection_get_counter(self->selection, i),
                          sizeof(struct gpuprof_counter_info)))
         return -ENOMEM;
   }
   self->scratch = gp_recipe_create_scratch(self->recipe);
   return self->scratch ? 0 : -ENOMEM;
}

static bool
is_behind_counters(const struct gp_recipe *recipe, uint32_t pass, const struct gp_event *signal)
{
   gp_array_foreach(&recipe->passes[pass].terms.inputs, const struct gp_input, input) {
      if (gp_input_is_event(input) && gp_event_covers(&input->event, signal))
         return true;
   }
   return false;
}

/* Returns the signal's column, or -ENOMEM. An event is one column for all passes that have it, but
 * the same raw counter counts something else in each metric set.
 */
static int
add_raw_column(struct gp_result_columns *self, const struct gp_layout *layout, uint32_t signal,
               struct gp_map *names)
{
   const char *set = self->capture->info.num_passes > 1 ? layout->set.name : "";
   char event[GP_EVENT_NAME_B], name[sizeof(layout->set.name) + sizeof(event)];

   snprintf(name, sizeof(name), "%s%s%s", set, *set ? "." : "",
            gp_event_get_name(&layout->signals[signal].event, event));

   const int count = gp_array_count(&self->raw_names, char *);
   const int column = gp_map_add(names, name, strlen(name), count);
   if (column != count)
      return column;

   char **copy = gp_array_add(&self->raw_names, char *);
   return copy && (*copy = strdup(name)) ? column : -ENOMEM;
}

static int
add_raw_pass(struct gp_result_columns *self, uint32_t pass, struct gp_map *names)
{
   const struct gp_layout *layout = gp_capture_get_layout(self->capture, pass);

   for (uint32_t i = 0; i < layout->num_signals; i++) {
      const bool is_wanted =
         !self->recipe || is_behind_counters(self->recipe, pass, &layout->signals[i].event);
      const int column = is_wanted ? add_raw_column(self, layout, i, names) : 0;

      if (column < 0 || gp_lists_add(&self->raw_columns, is_wanted ? (uint32_t)column : NO_COLUMN))
         return -ENOMEM;
   }
   return gp_lists_end(&self->raw_columns);
}

static int
init_raw(struct gp_result_columns *self, struct gp_array *infos)
{
   struct gp_map names = {0};
   int result = 0;

   for (uint32_t i = 0; !result && i < self->capture->info.num_passes; i++)
      result = add_raw_pass(self, i, &names);
   gp_map_finish(&names);

   gp_array_foreach(&self->raw_names, char *const, name) {
      const struct gpuprof_counter_info info = {*name, "", "", *name, GPUPROF_UNIT_ITEMS};
      result = result ? result : gp_array_append(infos, &info, sizeof(info));
   }
   self->scratch = calloc(gp_array_count(&self->raw_names, char *) + 1, sizeof(*self->scratch));
   return self->scratch ? result : -ENOMEM;
}

int
gp_result_columns_init(struct gp_result_columns *self, const struct gpuprof_capture *capture,
                       const struct gpuprof_reader_desc *desc, struct gp_array *infos)
{
   const char *list = desc->counters || desc->raw ? desc->counters : capture->counters;

   self->capture = capture;
   int result = list ? create_recipe(self, list) : 0;
   if (!result && desc->counters)
      result = check_events(self, list, !desc->raw);
   if (result)
      return result;

   if (list && !desc->raw ? init_counters(self, infos) : init_raw(self, infos))
      return gp_fail_no_memory(&capture->log);
   if (gp_array_count(infos, struct gpuprof_counter_info) > 4 * GP_MAX_SIGNALS)
      return gp_fail(&capture->log, -E2BIG, "%s: at most %u columns are read at once",
                     capture->path, 4 * GP_MAX_SIGNALS);
   return 0;
}

static void
take_raw_pass(struct gp_result_columns *self, const struct gp_measurement *measurements,
              uint32_t pass, uint32_t flags)
{
   const struct gp_measurement *measurement = &measurements[pass];
   const struct gp_layout *layout = gp_capture_get_layout(self->capture, pass);
   const struct gp_list columns = gp_lists_get(&self->raw_columns, pass);

   for (uint32_t i = 0; measurement->values && i < columns.count; i++) {
      if (columns.members[i] != NO_COLUMN) {
         self->scratch[columns.members[i]] = (struct gp_value){
            gp_measurement_read(measurement, layout, i), measurement->flags | flags};
      }
   }
}

const struct gp_value *
gp_result_columns_evaluate(struct gp_result_columns *self,
                           const struct gp_measurement *measurements, uint32_t own_pass)
{
   const bool has_own = own_pass != GP_NO_PASS;
   const uint32_t others_flags = has_own ? GPUPROF_FLAG_MULTIPASS : 0;

   if (!gp_lists_count(&self->raw_columns))
      return gp_recipe_evaluate(self->recipe, measurements, own_pass, self->scratch);

   for (size_t i = 0; i < gp_array_count(&self->raw_names, char *); i++)
      self->scratch[i] = (struct gp_value){NAN, others_flags};

   /* The pass that is preferred comes last. */
   for (uint32_t pass = gp_lists_count(&self->raw_columns); pass-- > 0;) {
      if (pass != own_pass)
         take_raw_pass(self, measurements, pass, others_flags);
   }
   if (has_own)
      take_raw_pass(self, measurements, own_pass, 0);
   return self->scratch;
}

void
gp_result_columns_finish(struct gp_result_columns *self)
{
   gp_recipe_destroy(self->recipe);
   gp_selection_destroy(self->selection);
   free(self->scratch);
   gp_lists_finish(&self->raw_columns);
   gp_array_foreach(&self->raw_names, char *, name)
      free(*name);
   gp_array_finish(&self->raw_names);
}

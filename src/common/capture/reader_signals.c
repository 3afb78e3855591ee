/* SPDX-License-Identifier: MIT */

/* Feeds a selection's inputs from a capture's signals, or gives the signals as they are. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/capture/reader.h"
#include "common/chip.h"
#include "common/log.h"
#include "util/list_text.h"

#define MAX_INPUTS (2 * GP_MAX_SIGNALS)
#define GROUP_ROWS 16

_Static_assert(GP_BATCH_ROWS % GROUP_ROWS == 0, "a group would end outside the batch");

/* The signals that make up an input. */
struct binding {
   enum gp_input_kind kind;
   /* A range of the members array. */
   uint32_t first;
   uint32_t count;
   uint16_t flags;
};

/* Each of the capture's signals has these. */
enum {
   TERM_SUM,
   TERM_SATURATIONS,
   NUM_TERMS,
};

struct signal_reader {
   /* NULL when the inputs are the results. */
   struct gp_selection *selection;
   struct gp_column *inputs;

   struct gp_array bindings;
   /* Indices of signals. */
   struct gp_array members;
   char (*raw_names)[GP_EVENT_NAME_B];
};

static const uint32_t *
get_members(const struct signal_reader *self, const struct binding *binding)
{
   return gp_array_at(&self->members, uint32_t, binding->first);
}

static int
add_member(struct gpuprof_reader *reader, struct binding *binding, uint32_t signal)
{
   struct signal_reader *self = reader->data;

   if (gp_array_append(&self->members, &signal, sizeof(signal)))
      return gp_fail_no_memory(&reader->capture->log);
   binding->count++;
   return 0;
}

/* Returns NULL, logged, if out of memory. */
static struct binding *
add_binding(struct gpuprof_reader *reader, enum gp_input_kind kind)
{
   struct signal_reader *self = reader->data;
   struct binding *binding = gp_array_add(&self->bindings, struct binding);

   if (binding)
      *binding = (struct binding){kind, gp_array_count(&self->members, uint32_t)};
   else
      (void)gp_fail_no_memory(&reader->capture->log);
   return binding;
}

/* An input that lacks instances is refused if strict, and otherwise has its block listed. */
static int
bind_input(struct gpuprof_reader *reader, const struct gp_input *input, const char *list,
           bool strict, char partial_blocks[GP_REASON_B])
{
   const struct gpuprof_capture *capture = reader->capture;
   struct binding *binding = add_binding(reader, input->kind);
   if (!binding)
      return -ENOMEM;
   if (input->kind == GP_INPUT_CLOCKS && gp_layout_is_running(&capture->layout)) {
      binding->kind = GP_INPUT_SUM;
      return add_member(reader, binding, capture->layout.set.clock_signal);
   }
   if (!gp_input_is_event(input))
      return 0;

   for (uint32_t i = 0; i < capture->layout.num_signals; i++) {
      if (gp_event_covers(&input->event, &capture->layout.signals[i].event) &&
          add_member(reader, binding, i))
         return -ENOMEM;
   }
   if (!binding->count)
      return gp_capture_fail_missing(capture, list, &input->event);

   struct gp_event missing = input->event;
   if (!gp_capture_find_missing_instance(
          capture, &capture->layout, get_members(reader->data, binding), binding->count, &missing))
      return 0;
   if (strict)
      return gp_capture_fail_missing(capture, list, &missing);

   binding->flags = GPUPROF_FLAG_LOST;
   if (!strstr(partial_blocks, missing.block))
      gp_list_append(partial_blocks, GP_REASON_B, missing.block);
   return 0;
}

static int
init_formulas(struct gpuprof_reader *reader, const char *list, bool strict)
{
   const struct gpuprof_capture *capture = reader->capture;
   struct signal_reader *self = reader->data;
   char partial_blocks[GP_REASON_B] = "";

   int result = gp_capture_select(reader->capture, list, &self->selection);
   if (!result && (gp_selection_get_input(self->selection, MAX_INPUTS) ||
                   gp_selection_get_counter(self->selection, GP_MAX_SIGNALS)))
      result = gp_fail(&capture->log, -E2BIG, "%s: at most %u counters are read at once",
                       capture->path, GP_MAX_SIGNALS);

   const struct gp_input *input;
   for (uint32_t i = 0; !result && (input = gp_selection_get_input(self->selection, i)); i++)
      result = bind_input(reader, input, list, strict, partial_blocks);
   if (result)
      return result;

   const struct gpuprof_counter_info *info;
   for (uint32_t i = 0; (info = gp_selection_get_counter(self->selection, i)); i++) {
      if (gp_array_append(&reader->counters, info, sizeof(*info)))
         return gp_fail_no_memory(&capture->log);
   }

   self->inputs =
      calloc(gp_array_count(&self->bindings, struct binding) + 1, sizeof(*self->inputs));
   if (!self->inputs)
      return gp_fail_no_memory(&capture->log);

   if (*partial_blocks) {
      gp_warn(&capture->log,
              "%s covers only some instances of %s; the values that use them are flagged as lost",
              capture->path, partial_blocks);
   }
   return 0;
}

/* Mark the signals behind a list of counters. */
static int
choose_signals(struct gpuprof_reader *reader, const char *list, bool *chosen)
{
   const struct gp_layout *layout = &reader->capture->layout;
   struct signal_reader *self = reader->data;

   int result = gp_capture_select(reader->capture, list, &self->selection);
   const struct gp_input *input;
   for (uint32_t i = 0; !result && (input = gp_selection_get_input(self->selection, i)); i++) {
      bool found = false;
      if (!gp_input_is_event(input))
         continue;

      for (uint32_t j = 0; j < layout->num_signals; j++) {
         if (gp_event_covers(&input->event, &layout->signals[j].event))
            found = chosen[j] = true;
      }
      if (!found)
         result = gp_capture_fail_missing(reader->capture, list, &input->event);
   }

   gp_selection_destroy(self->selection);
   self->selection = NULL;
   return result;
}

static int
add_raw_counter(struct gpuprof_reader *reader, uint32_t signal)
{
   struct signal_reader *self = reader->data;
   const char *name =
      gp_event_get_name(&reader->capture->layout.signals[signal].event, self->raw_names[signal]);
   const struct gpuprof_counter_info info = {name, "", "", name, GPUPROF_UNIT_ITEMS};

   if (gp_array_append(&reader->counters, &info, sizeof(info)))
      return gp_fail_no_memory(&reader->capture->log);

   struct binding *binding = add_binding(reader, GP_INPUT_SUM);
   return binding ? add_member(reader, binding, signal) : -ENOMEM;
}

static int
init_raw(struct gpuprof_reader *reader, const char *list)
{
   const uint32_t num_signals = reader->capture->layout.num_signals;
   struct signal_reader *self = reader->data;

   self->raw_names = calloc(num_signals, sizeof(*self->raw_names));
   bool *chosen = self->raw_names ? calloc(num_signals, sizeof(*chosen)) : NULL;
   if (!chosen)
      return gp_fail_no_memory(&reader->capture->log);

   int result = list ? choose_signals(reader, list, chosen) : 0;
   for (uint32_t i = 0; !result && i < num_signals; i++) {
      if (!list || chosen[i])
         result = add_raw_counter(reader, i);
   }
   free(chosen);
   return result;
}

static int
init(struct gpuprof_reader *reader, const struct gpuprof_reader_desc *desc)
{
   const struct gpuprof_capture *capture = reader->capture;
   struct signal_reader *self = calloc(1, sizeof(*self));
   if (!self)
      return gp_fail_no_memory(&capture->log);

   reader->data = self;
   reader->rows.signals = calloc(capture->layout.num_signals, sizeof(*reader->rows.signals));
   reader->num_terms = NUM_TERMS * capture->layout.num_signals;
   if (!reader->rows.signals)
      return gp_fail_no_memory(&capture->log);

   if (desc->raw || (!desc->counters && !capture->counters))
      return init_raw(reader, desc->counters);
   if (desc->counters)
      return init_formulas(reader, desc->counters, !capture->partial_instances);
   return init_formulas(reader, capture->counters, false);
}

static void
finish(struct gpuprof_reader *reader)
{
   struct signal_reader *self = reader->data;
   if (!self)
      return;

   gp_selection_destroy(self->selection);
   gp_array_finish(&self->bindings);
   gp_array_finish(&self->members);
   free(self->inputs);
   free(self->raw_names);
   free(self);
}

static void
accumulate(const struct gpuprof_reader *reader, uint32_t first, uint32_t end, double *terms)
{
   const struct gp_layout *layout = &reader->capture->layout;
   const struct gp_rows *rows = &reader->rows;

   for (uint32_t i = 0; i < layout->num_signals; i++, terms += NUM_TERMS) {
      uint64_t sum = 0;
      uint64_t highest = 0;

      for (uint32_t row = first; row < end; row++) {
         sum += rows->signals[i][row];
         highest = MAX2(highest, rows->signals[i][row]);
      }
      terms[TERM_SUM] += (double)sum;
      terms[TERM_SATURATIONS] += gp_signal_is_saturated(&layout->signals[i], highest);
   }
}

void
gp_signal_reader_set_terms(struct gpuprof_reader *reader, const struct gp_signal_sum *sums)
{
   double *terms = reader->terms;

   for (uint32_t i = 0; i < reader->capture->layout.num_signals; i++, terms += NUM_TERMS) {
      terms[TERM_SUM] = (double)sums[i].sum;
      terms[TERM_SATURATIONS] = sums[i].saturated;
   }
}

static void
take_rows(const struct gpuprof_reader *reader, enum gp_input_kind kind, uint32_t index, bool first,
          struct gp_column *column)
{
   const struct gp_signal *signal = &reader->capture->layout.signals[index];
   const uint64_t *values = reader->rows.signals[index];

   for (uint32_t row = 0; row < reader->rows.num_rows; row++) {
      const double value = reader->rows.unknown[row] ? NAN : (double)values[row];

      column->values[row] = gp_input_combine(kind, first, column->values[row], value);
      if (gp_signal_is_saturated(signal, values[row]))
         column->flags[row] |= GPUPROF_FLAG_SATURATED;
   }
}

/* The same for a whole sum of signals of at most 32 bits, which integers add up exactly. */
static void
sum_rows(const struct gpuprof_reader *reader, const struct binding *binding,
         struct gp_column *column)
{
   const uint32_t num_rows = reader->rows.num_rows;
   uint64_t sums[GP_BATCH_ROWS] = {0}, carries[GP_BATCH_ROWS] = {0};

   for (uint32_t i = 0; i < binding->count; i++) {
      const uint32_t index = get_members(reader->data, binding)[i];
      const struct gp_signal *signal = &reader->capture->layout.signals[index];
      const uint64_t *values = reader->rows.signals[index];
      /* Adding one to a saturated value carries into this bit. */
      const uint64_t carry = signal->kind == GP_SIGNAL_DELTA ? gp_signal_get_max(signal) + 1 : 0;

      /* Whole groups of rows, which compilers turn into vectors. */
      for (size_t first = 0; first < num_rows; first += GROUP_ROWS) {
#pragma GCC unroll 4
         for (size_t row = 0; row < GROUP_ROWS; row++) {
            sums[first + row] += values[first + row];
            carries[first + row] |= (values[first + row] + 1) & carry;
         }
      }
   }

   for (uint32_t row = 0; row < num_rows; row++) {
      column->values[row] = (double)(int64_t)sums[row];
      column->flags[row] |= carries[row] ? GPUPROF_FLAG_SATURATED : 0;
   }
}

static void
take_sum(const struct gpuprof_reader *reader, const struct gp_sums *sums, enum gp_input_kind kind,
         uint32_t index, bool first, struct gp_column *column)
{
   const double *terms = &sums->terms[(size_t)index * NUM_TERMS];
   double value = sums->num_samples > 0 ? terms[TERM_SUM] : NAN;

   if (reader->capture->layout.signals[index].kind == GP_SIGNAL_LEVEL)
      value /= sums->num_samples;
   column->values[0] = gp_input_combine(kind, first, column->values[0], value);
   if (terms[TERM_SATURATIONS] > 0)
      column->flags[0] |= GPUPROF_FLAG_SATURATED;
}

/* Without sums, from the rows. */
static void
fill_input(const struct gpuprof_reader *reader, const struct binding *binding,
           const struct gp_sums *sums, struct gp_column *column)
{
   const uint32_t num_rows = sums ? 1 : reader->rows.num_rows;
   const double clocks =
      (double)reader->capture->layout.interval_clocks * (sums ? sums->num_samples : 1);

   for (uint32_t row = 0; row < num_rows; row++) {
      column->flags[row] = binding->flags;
      if (binding->kind == GP_INPUT_CLOCKS)
         column->values[row] = clocks > 0 ? clocks : NAN;
      else if (binding->kind == GP_INPUT_NS)
         column->values[row] = sums ? sums->duration_ns : reader->duration_ns[row];
   }

   const bool adds_integers = !sums && !reader->tally && binding->count > 1 &&
                              (binding->kind == GP_INPUT_SUM || binding->kind == GP_INPUT_AVG);
   if (adds_integers)
      sum_rows(reader, binding, column);

   for (uint32_t i = 0; !adds_integers && i < binding->count; i++) {
      const uint32_t signal = get_members(reader->data, binding)[i];

      if (sums)
         take_sum(reader, sums, binding->kind, signal, i == 0, column);
      else
         take_rows(reader, binding->kind, signal, i == 0, column);
   }

   for (uint32_t row = 0; binding->kind == GP_INPUT_AVG && row < num_rows; row++)
      column->values[row] /= binding->count;
}

static void
compute(struct gpuprof_reader *reader, const struct gp_sums *sums)
{
   struct signal_reader *self = reader->data;
   struct gp_column *column = self->selection ? self->inputs : reader->results;

   gp_array_foreach(&self->bindings, struct binding, binding)
      fill_input(reader, binding, sums, column++);

   if (self->selection) {
      gp_selection_evaluate(self->selection, self->inputs, sums ? 1 : reader->rows.num_rows,
                            reader->results);
   }
}

static void
evaluate(struct gpuprof_reader *reader)
{
   compute(reader, NULL);
}

const struct gp_reader_ops gp_signal_reader_ops = {
   .init = init,
   .finish = finish,
   .accumulate = accumulate,
   .evaluate = evaluate,
   .evaluate_sums = compute,
};

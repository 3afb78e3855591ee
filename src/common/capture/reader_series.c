/* SPDX-License-Identifier: MIT */

/* Reads values that another tool computed, and totals them as well as that can be done. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/capture/reader.h"
#include "common/counters/syntax.h"
#include "common/log.h"
#include "util/ascii.h"
#include "util/list_text.h"

/* A reader's data is the index of each counter's series. Each counter has these terms. */
enum {
   TERM_SUM,
   TERM_WEIGHT,
   NUM_TERMS,
};

static const struct gp_series *
get_series(const struct gpuprof_capture *capture, uint32_t index)
{
   return gp_array_get(&capture->series, struct gp_series, index);
}

/* Cut the next name off a list, without its quotes. Returns NULL at the end. */
static const char *
take_name(char **list)
{
   char *name = gp_list_take_item(list);

   if (name)
      gp_unquote(name);
   return name;
}

static bool
answers_to(const struct gp_series *series, const char *name)
{
   return gp_ascii_equals(name, series->info.name) || gp_ascii_equals(name, series->info.groups);
}

bool
gp_series_has_all(const struct gpuprof_capture *capture, const char *list)
{
   char *copy = strdup(list), *rest = copy;
   bool found = copy;

   for (const char *name; found && (name = take_name(&rest));) {
      found = false;
      gp_array_foreach(&capture->series, struct gp_series, series)
         found |= answers_to(series, name);
   }
   free(copy);
   return found;
}

static int
choose(struct gpuprof_reader *reader, uint32_t index)
{
   const struct gpuprof_counter_info *info = &get_series(reader->capture, index)->info;
   const size_t count = gp_array_count(&reader->counters, struct gpuprof_counter_info);
   uint32_t *choices = reader->data;

   for (size_t i = 0; i < count; i++) {
      if (choices[i] == index)
         return 0;
   }

   choices[count] = index;
   reader->num_terms += NUM_TERMS;
   if (gp_array_append(&reader->counters, info, sizeof(*info)))
      return gp_fail_no_memory(&reader->capture->log);
   return 0;
}

static int
fail_unknown(const struct gpuprof_capture *capture, const char *name)
{
   char known[2 * GP_REASON_B] = "";

   gp_array_foreach(&capture->series, struct gp_series, series) {
      if (!series->is_term)
         gp_list_append(known, sizeof(known), series->info.name);
   }
   return gp_fail(&capture->log, -ENOENT,
                  "%s has no counter '%s', and no hardware values to compute it from; it has %s",
                  capture->path, name, known);
}

static int
choose_name(struct gpuprof_reader *reader, const char *name)
{
   const struct gp_series *series;
   bool found = false;

   for (uint32_t i = 0; (series = get_series(reader->capture, i)); i++) {
      if (!answers_to(series, name))
         continue;
      found = true;
      if (choose(reader, i))
         return -ENOMEM;
   }
   return found ? 0 : fail_unknown(reader->capture, name);
}

static int
choose_list(struct gpuprof_reader *reader, const char *list)
{
   char *copy = strdup(list), *rest = copy;
   int result = copy ? 0 : gp_fail_no_memory(&reader->capture->log);

   for (const char *name; !result && (name = take_name(&rest));)
      result = choose_name(reader, name);
   free(copy);
   return result || reader->counters.size_B ? result : fail_unknown(reader->capture, "");
}

static int
init(struct gpuprof_reader *reader, const struct gpuprof_reader_desc *desc)
{
   const struct gpuprof_capture *capture = reader->capture;
   const size_t count = gp_array_count(&capture->series, struct gp_series);

   reader->data = calloc(count, sizeof(uint32_t));
   reader->rows.series = calloc(count, sizeof(*reader->rows.series));
   if (!reader->data || !reader->rows.series)
      return gp_fail_no_memory(&capture->log);

   if (desc->counters)
      return choose_list(reader, desc->counters);

   for (uint32_t i = 0; i < count; i++) {
      if ((desc->raw || !get_series(capture, i)->is_term) && choose(reader, i))
         return -ENOMEM;
   }
   return 0;
}

static void
finish(struct gpuprof_reader *reader)
{
   free(reader->data);
}

static double
get_weight(const struct gpuprof_reader *reader, uint32_t index, uint32_t row)
{
   const uint32_t divisor = get_series(reader->capture, index)->divisor;

   return divisor == GP_NO_SERIES ? 1 : reader->rows.series[divisor][row];
}

/* Such tools write 0 for a ratio over zero, which to us is unknown. */
static double
get_value(const struct gpuprof_reader *reader, uint32_t index, uint32_t row)
{
   const double value = reader->rows.series[index][row];

   return isfinite(value) && (value != 0 || get_weight(reader, index, row) != 0) ? value : NAN;
}

static void
accumulate(const struct gpuprof_reader *reader, uint32_t first, uint32_t end, double *terms)
{
   const uint32_t *choices = reader->data;

   for (uint32_t i = 0; i < reader->num_counters; i++, terms += NUM_TERMS) {
      for (uint32_t row = first; row < end; row++) {
         const double value = get_value(reader, choices[i], row);
         const double weight = get_weight(reader, choices[i], row);

         if (isfinite(value * weight)) {
            terms[TERM_SUM] += value * weight;
            terms[TERM_WEIGHT] += weight;
         }
      }
   }
}

static void
evaluate(struct gpuprof_reader *reader)
{
   const uint32_t *choices = reader->data;

   for (uint32_t i = 0; i < reader->num_counters; i++) {
      for (uint32_t row = 0; row < reader->rows.num_rows; row++) {
         reader->results[i].values[row] = get_value(reader, choices[i], row);
         reader->results[i].flags[row] = 0;
      }
   }
}

static bool
adds_up(enum gpuprof_unit unit)
{
   return unit == GPUPROF_UNIT_ITEMS || unit == GPUPROF_UNIT_CYCLES || unit == GPUPROF_UNIT_BYTES ||
          unit == GPUPROF_UNIT_NANOSECONDS;
}

/* Weighted by its divisor, the mean of a ratio is the ratio of the totals. */
static void
evaluate_sums(struct gpuprof_reader *reader, const struct gp_sums *sums)
{
   const uint32_t *choices = reader->data;
   const double *terms = sums->terms;

   for (uint32_t i = 0; i < reader->num_counters; i++, terms += NUM_TERMS) {
      const enum gpuprof_unit unit = get_series(reader->capture, choices[i])->info.unit;
      const double total = terms[TERM_SUM] / (adds_up(unit) ? 1 : terms[TERM_WEIGHT]);

      reader->results[i].values[0] = terms[TERM_WEIGHT] > 0 ? total : NAN;
      reader->results[i].flags[0] = 0;
   }
}

const struct gp_reader_ops gp_series_reader_ops = {
   .init = init,
   .finish = finish,
   .accumulate = accumulate,
   .evaluate = evaluate,
   .evaluate_sums = evaluate_sums,
};

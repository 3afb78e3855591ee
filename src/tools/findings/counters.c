/* SPDX-License-Identifier: MIT */

/* The costliest ranges, and the facts that counters give of them and of the whole capture. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/findings/judge.h"
#include "tools/lookup.h"
#include "util/comma_list.h"

/* Ranges with further names are ranked one by one, so that memory is bounded. */
#define MAX_NAMES 65536
#define MAX_DEPTH 256

/* Terms that are latched a little apart can pass 100. A share beyond this is a faulty count. */
#define MAX_PERCENT 105

/* The ranges of one kind and name, or a single one. */
struct pile {
   struct cost cost;
   /* Ratios do not add up, so the longest range stands for all. */
   double longest;
   struct fact *facts;
};

struct tally {
   struct gpuprof_reader *reader;
   /* The reader's counters, and then the time. */
   uint32_t num_facts;
   struct gp_map names;
   struct gp_array piles;
   struct pile singles[MAX_COSTS];
   /* For each depth, the pile of the label that was last seen there, counted from 1. */
   size_t labels[MAX_DEPTH];
   uint32_t outer_depth;
   uint64_t num_ranges;
   double whole;
};

/* Add those of the names that the capture knows. Counters start with a capital. */
static void
add_known(const struct view_input *input, char **list, const char *names)
{
   char *copy = must(strdup(names ? names : "")), *rest = copy;

   for (const char *name; (name = strsep(&rest, ","));) {
      if (*name >= 'A' && *name <= 'Z' && !(*list && gp_comma_list_has(*list, name)) &&
          gpuprof_capture_knows_counter(input->capture, name))
         append_text(list, ",", "%s", name);
   }
   free(copy);
}

static bool
can_read(const struct view_input *input, const char *list)
{
   const struct gpuprof_reader_desc desc = {sizeof(desc), list};
   struct gpuprof_reader *reader;

   if (gpuprof_reader_create(input->capture, &desc, &reader))
      return false;
   gpuprof_reader_destroy(reader);
   return true;
}

/* Those of the names that the capture can give together. It frees the names. */
static char *
keep_readable(const struct view_input *input, char *names)
{
   char *list = NULL, *rest = names;

   for (const char *name; (name = strsep(&rest, ","));) {
      char *longer = format_string("%s%s%s", list ? list : "", list ? "," : "", name);

      if (can_read(input, longer)) {
         free(list);
         list = longer;
      } else {
         free(longer);
      }
   }
   free(names);
   return list;
}

/* What the rules can use, whatever the user chose to see. NULL if there is nothing. */
static char *
list_counters(const struct view_input *input)
{
   char *list = NULL;

   for (const struct rule *rule = rules; rule < rules + num_rules; rule++) {
      add_known(input, &list, rule->facts);
      for (size_t i = 0; i < MAX_GUARDS; i++)
         add_known(input, &list, rule->guards[i].facts);
      add_known(input, &list, rule->context);
   }
   for (const struct ratio *ratio = ratios; ratio < ratios + num_ratios; ratio++) {
      add_known(input, &list, ratio->part);
      add_known(input, &list, ratio->whole);
   }
   return !list || can_read(input, list) ? list : keep_readable(input, list);
}

/* Without counters for the rules, any will do to give the ranges. */
static bool
open_tally(struct tally *tally, const struct view_input *input, const char *counters,
           enum gpuprof_rows rows)
{
   struct gpuprof_reader_desc desc = input->reading;

   desc.counters = counters;
   desc.raw = false;
   desc.rows = rows;
   desc.without_counters = !counters;

   *tally = (struct tally){.num_facts = 1, .outer_depth = UINT32_MAX};
   if (gpuprof_reader_create(input->capture, &desc, &tally->reader))
      return false;
   while (counters && gpuprof_reader_get_counter(tally->reader, tally->num_facts - 1))
      tally->num_facts++;
   return true;
}

static void
finish_pile(struct pile *pile)
{
   free(pile->cost.name);
   free(pile->facts);
   *pile = (struct pile){0};
}

static void
close_tally(struct tally *tally)
{
   gp_array_foreach(&tally->piles, struct pile, pile)
      finish_pile(pile);
   for (size_t i = 0; i < MAX_COSTS; i++)
      finish_pile(&tally->singles[i]);
   gp_array_finish(&tally->piles);
   gp_map_finish(&tally->names);
   gpuprof_reader_destroy(tally->reader);
}

static void
keep_row(const struct tally *tally, struct pile *pile, const struct gpuprof_batch *batch,
         uint32_t row, uint32_t flags)
{
   const uint32_t last = tally->num_facts - 1;

   if (!pile->facts)
      pile->facts = must(calloc(tally->num_facts, sizeof(*pile->facts)));
   for (uint32_t i = 0; i < last; i++) {
      const struct gpuprof_counter_info *info = gpuprof_reader_get_counter(tally->reader, i);
      const double value = batch->columns[i].values[row];
      const bool is_possible = !info->max || strcmp(info->max, "100") != 0 || value <= MAX_PERCENT;

      pile->facts[i] = (struct fact){info->name, is_possible ? value : NAN, info->unit,
                                     batch->columns[i].flags[row] | flags};
   }
   pile->facts[last] =
      (struct fact){FACT_TIME, batch->duration_ns[row], GPUPROF_UNIT_NANOSECONDS, flags};
}

static void
judge_pile(struct judge *judge, const struct tally *tally, const struct pile *pile,
           const char *subject)
{
   const struct gpuprof_chip *chip = gpuprof_capture_get_info(judge->input->capture)->chip;
   const uint64_t peak = chip ? gpuprof_chip_get_info(chip)->memory_B_per_s : 0;

   for (const struct fact *fact = pile->facts; fact < pile->facts + tally->num_facts; fact++)
      add_fact(judge, fact->name, fact->value, fact->unit, fact->flags);
   if (peak)
      add_fact(judge, FACT_PEAK, (double)peak, GPUPROF_UNIT_BYTES_PER_SECOND, 0);
   judge_subject(judge, subject);
}

static void
judge_totals(struct judge *judge, const char *counters)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(judge->input->capture);
   const struct gpuprof_batch *totals;
   struct tally tally;

   if (open_tally(&tally, judge->input, counters, GPUPROF_ROWS_SAMPLES) &&
       !gpuprof_reader_get_totals(tally.reader, &totals)) {
      /* Only such a stream runs on between jobs, and so sees the GPU idle. */
      if (*info->report_format && !info->has_results && !judge->input->reading.one_context)
         add_fact(judge, FACT_STREAM_TIME, totals->duration_ns[0], GPUPROF_UNIT_NANOSECONDS, 0);

      keep_row(&tally, &tally.singles[0], totals, 0, 0);
      judge_pile(judge, &tally, &tally.singles[0],
                 judge->input->filter ? "selection" : WHOLE_CAPTURE);
   }
   close_tally(&tally);
}

/* NULL if the range is too short to matter, or lies in a label of its own name. */
static struct pile *
find_pile(struct tally *tally, const struct gpuprof_range *range, double length)
{
   const char *kind = get_range_kind_name(range->kind);
   const uint32_t depth = MIN2(range->depth, MAX_DEPTH - 1);
   char *name = format_string("%s %s", kind, range->name);
   struct pile *pile = tally->singles;

   tally->labels[depth] = 0;
   if (*range->name && (gp_array_count(&tally->piles, struct pile) < MAX_NAMES ||
                        gp_map_find(&tally->names, name, strlen(name)) >= 0)) {
      pile = find_or_add(&tally->names, name, strlen(name), &tally->piles, sizeof(*pile));
      free(pile->cost.name);
      pile->cost.name = name;

      tally->labels[depth] = 1 + (pile - (struct pile *)tally->piles.data);
      for (uint32_t i = 0; i < depth; i++) {
         if (tally->labels[i] == tally->labels[depth] && range->kind == GPUPROF_RANGE_LABEL)
            return NULL;
      }
      return pile;
   }

   free(name);
   for (size_t i = 1; i < MAX_COSTS; i++)
      pile = tally->singles[i].cost.value < pile->cost.value ? &tally->singles[i] : pile;
   if (length <= pile->cost.value)
      return NULL;

   finish_pile(pile);
   pile->cost.name = format_string("%s %" PRIu64 "%s%s", kind, range->index,
                                   *range->name ? ": " : "", range->name);
   return pile;
}

static void
add_range(struct tally *tally, const struct gpuprof_batch *batch, uint32_t row)
{
   const struct gpuprof_range *range = batch->ranges[row];
   const bool is_timed = isfinite(range->duration_ns), in_clocks = !is_timed && range->has_trace;
   const double length = is_timed    ? round(range->duration_ns)
                         : in_clocks ? (double)range->duration_clocks
                                     : round(batch->duration_ns[row]);
   if (!isfinite(length))
      return;

   tally->num_ranges++;
   if (range->depth <= tally->outer_depth) {
      tally->outer_depth = range->depth;
      tally->whole += length;
   }

   struct pile *pile = find_pile(tally, range, length);
   if (!pile)
      return;

   pile->cost.value += length;
   pile->cost.unit = in_clocks ? GPUPROF_UNIT_CYCLES : GPUPROF_UNIT_NANOSECONDS;
   pile->cost.flags |= range->flags;
   if (!pile->cost.count++ || length > pile->longest) {
      pile->longest = length;
      keep_row(tally, pile, batch, row, range->flags);
   }
}

static int
compare_piles(const void *left, const void *right)
{
   const struct cost *a = left, *b = right;

   return a->value != b->value ? (a->value < b->value) - (a->value > b->value)
                               : strverscmp(a->name, b->name);
}

static void
judge_piles(struct judge *judge, struct tally *tally)
{
   const uint32_t flags = gpuprof_capture_get_info(judge->input->capture)->flags;

   for (struct pile *single = tally->singles; single < tally->singles + MAX_COSTS; single++) {
      if (single->cost.name)
         *(struct pile *)must(gp_array_add(&tally->piles, struct pile)) = *single;
      *single = (struct pile){0};
   }

   const size_t count = gp_array_count(&tally->piles, struct pile);
   if (count)
      qsort(tally->piles.data, count, sizeof(struct pile), compare_piles);

   for (size_t i = 0; i < MIN2(count, MAX_COSTS); i++) {
      const struct pile *pile = gp_array_at(&tally->piles, struct pile, i);
      struct cost cost = pile->cost;

      cost.name = must(strdup(cost.name));
      cost.place = must(strdup(""));
      cost.percent = tally->whole > 0 ? 100 * cost.value / tally->whole : NAN;
      cost.flags |= flags & GPUPROF_FLAG_SIMULATED;

      /* A capture's only range would repeat what is said of the whole. */
      if (cost.percent >= MIN_SUBJECT_PERCENT && tally->num_ranges > 1) {
         char *subject = cost.count > 1
                            ? format_string("%s (longest of %" PRIu64 ")", cost.name, cost.count)
                            : must(strdup(cost.name));
         judge_pile(judge, tally, pile, subject);
         free(subject);
      }
      rank_cost(&judge->findings->ranges, cost);
   }
}

/* Returns whether there are such ranges. */
static bool
judge_ranges(struct judge *judge, const char *counters, enum gpuprof_rows rows)
{
   const struct gpuprof_batch *batch;
   struct tally tally;

   if (open_tally(&tally, judge->input, counters, rows)) {
      int result;

      while (!(result = gpuprof_reader_next(tally.reader, &batch)) && batch) {
         for (uint32_t row = 0; batch->ranges && row < batch->num_rows; row++)
            add_range(&tally, batch, row);
      }
      if (!result)
         judge_piles(judge, &tally);
   }
   close_tally(&tally);
   return tally.num_ranges;
}

void
judge_counters(struct judge *judge)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(judge->input->capture);
   char *counters =
      info->num_samples && !judge->findings->has_failed ? list_counters(judge->input) : NULL;
   const bool has_many_frames = info->has_frames && info->last_frame > info->first_frame;

   if (counters)
      judge_totals(judge, counters);

   /* The finest ranges that there are, but frames before their submits. */
   if (info->has_results)
      judge_ranges(judge, counters, GPUPROF_ROWS_SAMPLES);
   else if (!info->num_trace_pieces || !judge_ranges(judge, counters, GPUPROF_ROWS_MARKED))
      judge_ranges(judge, counters, has_many_frames ? GPUPROF_ROWS_FRAMES : GPUPROF_ROWS_SUBMITS);
   free(counters);
}

/* SPDX-License-Identifier: MIT */

/* Rows of pairs of reports, and of contexts. */

#include "common/capture/tally.h"

#include <stdlib.h>

#include "common/capture/filter.h"
#include "common/capture/survey.h"
#include "common/log.h"
#include "util/clock.h"
#include "util/list_text.h"

/* So many values of a column fill a cache line. */
#define LINE_ROWS 8

static int
check_context(const struct gpuprof_capture *capture, uint32_t id)
{
   const struct gpuprof_context *context =
      gpuprof_capture_get_context(capture, gp_capture_find_context(capture, id));
   if ((context && context->id == id) || capture->info.num_contexts == GP_MAX_CONTEXTS)
      return 0;

   char known[GP_REASON_B] = "", name[16];
   for (uint32_t i = 0; (context = gpuprof_capture_get_context(capture, i)); i++) {
      snprintf(name, sizeof(name), "0x%x", context->id);
      gp_list_append(known, sizeof(known), name);
   }
   return gp_fail(&capture->log, -ENOENT, "%s has no context 0x%x; it has %s", capture->path, id,
                  *known ? known : "none");
}

int
gp_tally_create(const struct gpuprof_capture *capture, const struct gpuprof_reader_desc *desc,
                struct gp_tally **out)
{
   const int result = desc->one_context ? check_context(capture, desc->context) : 0;
   if (result)
      return result;

   struct gp_tally *tally = calloc(1, sizeof(*tally));
   if (!tally)
      return gp_fail_no_memory(&capture->log);

   tally->capture = capture;
   tally->desc = *desc;
   gp_timeline_init(&tally->timeline, capture, true);
   tally->before = tally->after = tally->timeline.anchor;
   tally->lookahead.place = capture->after_surveyed_clocks;

   *out = tally;
   return 0;
}

void
gp_tally_destroy(struct gp_tally *tally)
{
   if (!tally)
      return;

   gp_array_finish(&tally->cursor.buffer);
   gp_array_finish(&tally->lookahead.buffer);
   gp_span_tally_destroy(tally->spans);
   free(tally);
}

uint64_t
gp_tally_get_time_ns(const struct gp_tally *tally, uint64_t ticks)
{
   const struct gpuprof_capture *capture = tally->capture;

   return gp_ticks_to_ns(ticks - MIN2(ticks, capture->first_ticks), capture->timestamp_hz);
}

uint32_t
gp_tally_add_row(const struct gp_tally *tally, struct gp_rows *rows, uint64_t id)
{
   const uint32_t row = rows->num_rows++;

   for (uint32_t i = 0; i < tally->capture->layout.num_signals; i++)
      rows->signals[i][row] = 0;
   rows->ticks[row] = rows->duration_ticks[row] = rows->flags[row] = 0;
   rows->unknown[row] = false;
   rows->begin_ticks[row] = UINT64_MAX;
   rows->ids[row] = id;
   return row;
}

static void
add_pair(const struct gp_tally *tally, struct gp_rows *rows, uint32_t row,
         const struct gp_pair *pair)
{
   for (uint32_t i = 0; i < tally->capture->layout.num_signals; i++)
      rows->signals[i][row] += pair->deltas[i];
   rows->ticks[row] = pair->end_ticks;
   rows->duration_ticks[row] += pair->end_ticks - pair->begin_ticks;
   rows->flags[row] |= pair->flags;
}

static void
add_context(const struct gp_tally *tally, struct gp_rows *rows, uint32_t row, uint32_t index)
{
   const struct gp_pair_totals *totals = gp_capture_get_context_totals(tally->capture, index);

   for (uint32_t i = 0; i < tally->capture->layout.num_signals; i++)
      rows->signals[i][row] += totals->sums[i];
   rows->ticks[row] = MAX2(rows->ticks[row], totals->end_ticks);
   rows->duration_ticks[row] += totals->duration_ticks;
}

static int
next_clocks(struct gp_tally *tally, struct gp_entry *entry)
{
   const struct gpuprof_capture *capture = tally->capture;
   const struct gp_array *kept = &capture->surveyed_clocks;

   if (tally->next_clocks == GP_MAX_SURVEYED_CLOCKS)
      return capture->format->next_entry(capture, &tally->lookahead, GP_ENTRY_CLOCKS, entry);

   entry->kind = GP_ENTRY_END;
   if (tally->next_clocks < gp_array_count(kept, struct gpuprof_clocks)) {
      entry->kind = GP_ENTRY_CLOCKS;
      entry->clocks = *gp_array_at(kept, struct gpuprof_clocks, tally->next_clocks++);
   }
   return 0;
}

static int
advance_cpu_time(struct gp_tally *tally, uint64_t ticks)
{
   const struct gpuprof_capture *capture = tally->capture;
   struct gp_entry entry;

   while (tally->after.ticks < ticks) {
      const int result = next_clocks(tally, &entry);
      if (result)
         return result;

      tally->before = tally->after;
      if (entry.kind == GP_ENTRY_END)
         break;
      gp_anchor_advance(&tally->after, &entry.clocks, capture->timestamp_hz);
   }

   const uint64_t cpu_ns =
      gp_anchor_get_cpu_ns(&tally->before, &tally->after, ticks, capture->timestamp_hz);
   tally->cpu_ns = MAX2(tally->cpu_ns, cpu_ns);
   return 0;
}

/* Returns 1 with a row that lacks only the pair's deltas, 0 after the last, or a negative errno. */
static int
begin_pair_row(struct gp_tally *tally, struct gp_rows *rows, struct gp_pair *pair)
{
   int result;

   do {
      result = gp_timeline_next_pair(&tally->timeline, tally->capture, &tally->cursor, pair);
      if (result <= 0)
         return result;
   } while (!gp_tally_wants(tally, pair));
   if (tally->capture->has_clocks && (result = advance_cpu_time(tally, pair->end_ticks)))
      return result;

   const uint32_t row = rows->num_rows++;
   rows->ticks[row] = pair->end_ticks;
   rows->duration_ticks[row] = pair->end_ticks - pair->begin_ticks;
   rows->flags[row] = pair->flags;
   rows->unknown[row] = false;
   rows->begin_ticks[row] = UINT64_MAX;
   rows->ids[row] = pair->context;
   rows->cpu_ns[row] = tally->cpu_ns;
   return 1;
}

/* The columns compete for the same few sets of the cache, so each is written a line at a time. */
static int
read_pairs(struct gp_tally *tally, struct gp_rows *rows)
{
   const uint32_t num_signals = tally->capture->layout.num_signals;
   struct gp_pair pairs[LINE_ROWS] = {0};
   int result = 1;

   _Static_assert(GP_BATCH_ROWS % LINE_ROWS == 0, "a batch ends inside a line");
   for (uint32_t first = 0; result > 0 && first < GP_BATCH_ROWS; first += LINE_ROWS) {
      for (uint32_t row = 0; result > 0 && row < LINE_ROWS; row++)
         result = begin_pair_row(tally, rows, &pairs[row]);

      for (uint32_t i = 0; i < num_signals; i++) {
         uint64_t *line = &rows->signals[i][first];
#pragma GCC unroll 8
         for (uint32_t row = 0; row < LINE_ROWS; row++)
            line[row] = pairs[row].deltas[i];
      }
   }
   return MIN2(result, 0);
}

static bool
is_filtered(const struct gp_tally *tally)
{
   return tally->capture->filter && !tally->desc.unfiltered;
}

void
gp_tally_merge_rows(struct gp_tally *tally)
{
   const bool has_begun = tally->timeline.ticks;

   tally->wants_total = tally->desc.rows == GPUPROF_ROWS_SAMPLES && !has_begun &&
                        !is_filtered(tally) && tally->capture->info.num_contexts < GP_MAX_CONTEXTS;
}

static int
read_total(struct gp_tally *tally, struct gp_rows *rows)
{
   const struct gpuprof_context *context;

   for (; (context = gpuprof_capture_get_context(tally->capture, tally->next_context));
        tally->next_context++) {
      if (tally->desc.one_context && context->id != tally->desc.context)
         continue;
      if (!rows->num_rows)
         gp_tally_add_row(tally, rows, GPUPROF_NO_CONTEXT);
      add_context(tally, rows, 0, tally->next_context);
   }
   return 0;
}

/* Returns whether the pair is in the window, and adds up those at its edges. */
static bool
filter_pair(const struct gp_tally *tally, const struct gp_pair *pair, uint64_t *edge_ticks)
{
   const struct gp_filter *filter = tally->capture->filter;
   const uint64_t end_ns = gp_tally_get_time_ns(tally, pair->end_ticks);

   if (gp_filter_cuts(filter, (double)gp_tally_get_time_ns(tally, pair->begin_ticks),
                      (double)end_ns))
      *edge_ticks += pair->end_ticks - pair->begin_ticks;
   return gp_filter_has_time(filter, end_ns);
}

/* The survey has the totals. Under a filter, each batch of contexts takes a pass over the reports.
 */
static int
read_contexts(struct gp_tally *tally, struct gp_rows *rows)
{
   const struct gpuprof_capture *capture = tally->capture;
   const struct gpuprof_context *context;
   uint32_t first = 0;

   for (; rows->num_rows < GP_BATCH_ROWS &&
          (context = gpuprof_capture_get_context(capture, tally->next_context));
        tally->next_context++) {
      if (tally->desc.one_context && context->id != tally->desc.context)
         continue;

      const uint32_t row = gp_tally_add_row(tally, rows, context->id);
      /* Any context may have run in a report that was lost. */
      rows->flags[row] = capture->info.flags;
      first = tally->next_context - row;
      if (!is_filtered(tally))
         add_context(tally, rows, row, tally->next_context);
   }
   if (!rows->num_rows || !is_filtered(tally))
      return 0;

   uint64_t edge_ticks[GP_BATCH_ROWS] = {0};
   struct gp_pair pair;
   int result;

   gp_timeline_init(&tally->timeline, capture, true);
   tally->cursor.place = (struct gp_place){0};
   while ((result = gp_timeline_next_pair(&tally->timeline, capture, &tally->cursor, &pair)) > 0) {
      const uint32_t row = gp_capture_find_context(capture, pair.context) - first;
      if (row < rows->num_rows && rows->ids[row] == pair.context &&
          filter_pair(tally, &pair, &edge_ticks[row]))
         add_pair(tally, rows, row, &pair);
   }
   for (uint32_t row = 0; row < rows->num_rows; row++) {
      if ((double)edge_ticks[row] > GP_TOLERANCE * (double)rows->duration_ticks[row])
         rows->flags[row] |= GPUPROF_FLAG_ESTIMATED;
   }
   return result;
}

int
gp_tally_read(struct gp_tally *tally, struct gp_rows *rows)
{
   rows->num_rows = 0;

   if (tally->desc.rows == GPUPROF_ROWS_SAMPLES)
      return tally->wants_total ? read_total(tally, rows) : read_pairs(tally, rows);
   if (tally->desc.rows == GPUPROF_ROWS_CONTEXTS)
      return read_contexts(tally, rows);
   return gp_tally_read_spans(tally, rows);
}

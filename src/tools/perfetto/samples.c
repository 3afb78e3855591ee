/* SPDX-License-Identifier: MIT */

/* Samples as counter tracks. A track cannot hold a flag or draw a hole, so slices mark those. */

#include <stdlib.h>

#include "tools/message.h"
#include "tools/perfetto/perfetto.h"
#include "tools/text.h"
#include "tools/views/cursor.h"

/* Times and lengths are rounded separately. */
#define ROUNDING_NS 2

/* Consecutive samples that have the same state, which is worth a slice unless it is 0. */
struct run {
   uint32_t state;
   uint64_t begin_ns;
};

struct series {
   struct perfetto *writer;
   struct gpuprof_reader *reader;
   uint32_t num_counters;
   double *values;
   struct run *unknown;
   struct run flags;
   const char *gap_name;
   bool has_begun;
   uint64_t begin_ns, end_ns;
};

static void
set_flags(struct series *series, uint32_t flags, uint64_t time_ns)
{
   struct run *run = &series->flags;
   char text[VALUE_TEXT_B];

   if (flags == run->state)
      return;
   if (run->state) {
      perfetto_add_slice(series->writer, "Counter flags", format_flags(run->state, text),
                         run->begin_ns, time_ns);
   }
   *run = (struct run){flags, time_ns};
}

static void
set_unknown(struct series *series, uint32_t counter, bool is_unknown, uint64_t time_ns)
{
   struct run *run = &series->unknown[counter];

   if (is_unknown == run->state)
      return;
   if (run->state) {
      char *track =
         format_string("Gaps in %s", gpuprof_reader_get_counter(series->reader, counter)->name);
      perfetto_add_slice(series->writer, track, "no value", run->begin_ns, time_ns);
      free(track);
   }
   *run = (struct run){is_unknown, time_ns};
}

static void
end_stretch(struct series *series)
{
   perfetto_step(series->writer, series->end_ns, 0, series->num_counters, NULL);
   set_flags(series, 0, series->end_ns);
   for (uint32_t i = 0; i < series->num_counters; i++)
      set_unknown(series, i, false, series->end_ns);
}

static void
add_sample(struct series *series, const struct gpuprof_batch *batch, uint32_t row)
{
   const double duration_ns = batch->duration_ns[row];
   const uint64_t end_ns =
      batch->ranges ? round_time(batch->ranges[row]->end_ns) : batch->time_ns[row];
   uint64_t begin_ns = end_ns - (isnan(duration_ns) ? 0 : MIN2(round_time(duration_ns), end_ns));
   uint32_t flags = 0;

   if (series->has_begun && begin_ns > series->end_ns + ROUNDING_NS) {
      end_stretch(series);
      perfetto_add_slice(series->writer, "Gaps", series->gap_name, series->end_ns, begin_ns);
   } else if (series->has_begun) {
      begin_ns = series->end_ns;
   } else {
      series->begin_ns = begin_ns;
   }

   for (uint32_t i = 0; i < series->num_counters; i++) {
      const double value = batch->columns[i].values[row];

      series->values[i] = isfinite(value) ? value : NAN;
      set_unknown(series, i, !isfinite(value), begin_ns);
      flags |= batch->columns[i].flags[row];
   }
   set_flags(series, flags, begin_ns);
   perfetto_step(series->writer, begin_ns, 0, series->num_counters, series->values);
   series->has_begun = true;
   series->end_ns = end_ns;
}

int
perfetto_write_samples(struct timeline *timeline)
{
   struct series series = {
      .writer = &timeline->writer,
      .gap_name = timeline->input->filter ? "not measured or not chosen" : "not measured",
   };
   struct cursor cursor;

   const int status = cursor_open(&cursor, timeline->input, GPUPROF_ROWS_SAMPLES);
   if (status)
      return status;

   series.reader = cursor.reader;
   series.num_counters = timeline->failure ? 0 : cursor.num_counters;
   series.values = must(calloc(series.num_counters + 1, sizeof(*series.values)));
   series.unknown = must(calloc(series.num_counters + 1, sizeof(*series.unknown)));
   for (uint32_t i = 0; i < series.num_counters; i++)
      perfetto_add_counter(series.writer, gpuprof_reader_get_counter(series.reader, i));

   while (!series.writer->error && cursor_next(&cursor)) {
      if (!cursor.batch->time_ns) {
         say("%s does not give the rate of its clock, so its samples are left out",
             timeline->input->path);
         break;
      }
      /* A nested result has no end, and is counted in the one around it. */
      if (!cursor.range || !isnan(cursor.range->end_ns))
         add_sample(&series, cursor.batch, cursor.row);
   }
   if (series.has_begun)
      end_stretch(&series);
   if (timeline->failure) {
      perfetto_add_slice(series.writer, "Failed measurement", timeline->failure, series.begin_ns,
                         series.end_ns);
   }

   free(series.values);
   free(series.unknown);
   return cursor_close(&cursor, &timeline->is_damaged);
}

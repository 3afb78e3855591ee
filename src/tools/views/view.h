/* SPDX-License-Identifier: MIT */

#ifndef TOOLS_VIEWS_VIEW_H
#define TOOLS_VIEWS_VIEW_H

#include <gpuprof/pc_samples.h>

#include "options/options.h"
#include "tools/formats/table.h"

/* What a row of hotspots is. */
enum by {
   BY_INSTRUCTION,
   BY_LINE,
   BY_KERNEL,
   /* A table by each of these in turn, from one reading. Not for text. */
   BY_EACH,
};

struct findings;

struct view_input {
   const char *path;
   const struct gpuprof_capture *capture;
   struct gpuprof_reader_desc reading;
   /* The ranges to show; without it, all. */
   enum gp_per per;
   /* Some of its code objects are from --code. */
   bool has_given_code;
   enum by by;
   /* What --from, --to and --range have narrowed the capture to, in words; NULL if nothing. */
   const char *filter;
   /* From a caller that needs them too, so that the summary does not read again; may be NULL. */
   const struct findings *findings;
};

/* The table is complete, though its input was damaged. The command then fails. */
#define STATUS_DAMAGED (-1)

/* Yield one table. Returns a status, or STATUS_DAMAGED. */
typedef int
view_func(const struct view_input *input, struct table *table);

view_func view_summary, view_findings, view_counters, view_samples, view_ranges, view_contexts;
view_func view_waves, view_hotspots, view_occupancy, view_markers, view_trace_counters;

/* Of a capture of PC samples. The last prints rocprofv3's CSV, whatever the table's format. */
view_func view_pc_samples, view_pc_ranges, view_pc_hotspots, view_pc_rocprof;

static inline bool
has_pc_samples(const struct gpuprof_capture *capture)
{
   return gpuprof_capture_get_pc_source(capture, 0);
}

/* Returns a status. */
int
open_reader(const struct view_input *input, struct gpuprof_reader **reader, uint32_t *num_counters);

const char *
get_range_kind_name(enum gpuprof_range_kind kind);

/* How many of a trace's buffers filled up, and the size to give them. */
uint32_t
count_overflows(const struct gpuprof_capture *capture, uint64_t *needed_size_MiB);

/* Say which --buffer-size a trace needed, if any of its buffers filled up; or that it is cut. */
void
warn_of_overflow(const struct view_input *input);

/* The parts of the summary. */
enum summary_column {
   SUMMARY_SECTION,
   SUMMARY_NAME,
   SUMMARY_VALUE,
   SUMMARY_UNIT,
   SUMMARY_TREND,
   SUMMARY_MIN,
   SUMMARY_MAX,
   SUMMARY_FLAGS,
   SUMMARY_SUBJECT,
   SUMMARY_PERCENT,
   SUMMARY_COUNT,
   NUM_SUMMARY_COLUMNS,
};

/* The findings and the rankings, which come first. */
void
summary_lead_with_findings(struct table *table, const struct findings *findings);

/* A row whose value is text. */
void
summary_add_fact(struct table *table, const char *section, const char *name, const char *format,
                 ...) PRINTFLIKE(4, 5);

/* What was captured and what went wrong. totals is NULL if there are no samples. */
void
summary_describe_capture(struct table *table, const struct view_input *input,
                         const struct gpuprof_batch *totals, uint32_t num_counters);

/* Of a capture that has a trace. Returns as a view does. */
int
summary_describe_trace(struct table *table, const struct view_input *input);

/* The flags' meanings, the gaps and the damage. */
void
summary_list_doubts(struct table *table, const struct gpuprof_capture *capture, uint32_t flags);

/* The whole summary of a capture of PC samples. Returns a status. */
int
summary_describe_pc_samples(struct table *table, const struct view_input *input);

void
summary_list_contexts(struct table *table, const struct gpuprof_capture *capture);

void
summary_list_chunks(struct table *table, const struct gpuprof_capture *capture);

/* Rows of the time, the flags and the counters, and for pairs of reports the context and the CPU's
 * time. Returns the reader's error, if any.
 */
int
add_sample_rows(struct table *table, struct gpuprof_reader *reader, uint32_t num_counters,
                uint64_t num_expected, bool has_pairs);

#endif

/* SPDX-License-Identifier: MIT */

/* A capture's filter. Setting it surveys the capture once, which turns its times and names into
 * places among the samples, in the trace and among the dispatches. Readers then only look those up.
 */

#ifndef GP_FILTER_H
#define GP_FILTER_H

#include <gpuprof/filter.h>

#include "common/capture/reader.h"

struct gp_pattern {
   const char *text;
   bool has_matched;
};

/* A time of a job, in its shader clocks, in which chosen ranges ran. */
struct gp_part {
   uint64_t begin;
   uint64_t end;
   uint64_t num_waves;
   /* How much of it other work shared. */
   double shared_ticks;
   uint32_t flags;
};

/* From one count of the capture's samples to another. */
struct gp_sample_run {
   double begin;
   double end;
};

/* What passes of a piece of the trace. */
struct gp_piece_filter {
   /* What turns its clock into the job's, and the window in that, without its end. */
   uint64_t offset;
   uint64_t from;
   uint64_t to;
   size_t first_part;
   size_t num_parts;
   bool passes;
};

struct gp_filter {
   /* An open end is UINT64_MAX. */
   uint64_t from_ns;
   uint64_t to_ns;
   struct gp_pattern *patterns;
   uint32_t num_patterns;
   /* The capture's, as the caller sees it. */
   struct gpuprof_capture_info info;

   /* What only the survey sets: the end of the capture, some of its names, and what has passed. */
   bool is_surveying;
   double end_ns;
   char names[GP_REASON_B];
   struct gp_map listed_names;
   bool has_passed;

   /* Of the structs above, and of struct gp_claim, in order. Neither parts nor runs overlap. */
   struct gp_array parts;
   struct gp_array runs;
   struct gp_array pieces;
   struct gp_array claims;
   /* The first part of the job at hand, and the samples of the jobs before it. */
   size_t first_job_part;
   uint64_t num_earlier_samples;
   /* The parts' time in the window, how much of it is doubtful, and the flags of their totals. */
   double ticks, shared_ticks, unsampled_ticks;
   uint32_t part_flags, flags;
   uint64_t num_waves;
   uint64_t num_traced_waves;

   /* From a dispatch's id to its place among dispatch_states, which are bytes. */
   struct gp_map dispatch_ids;
   struct gp_array dispatch_states;
};

static inline bool
gp_filter_has_window(const struct gp_filter *filter)
{
   return filter->from_ns || filter->to_ns != UINT64_MAX;
}

static inline bool
gp_filter_has_names(const struct gp_filter *filter)
{
   return filter && filter->num_patterns;
}

static inline bool
gp_filter_is_surveying(const struct gp_filter *filter)
{
   return filter && filter->is_surveying;
}

/* A sample's time is its end, so one that ends as the window begins is not in it. */
static inline bool
gp_filter_has_time(const struct gp_filter *filter, uint64_t time_ns)
{
   return (time_ns > filter->from_ns || !filter->from_ns) && time_ns <= filter->to_ns;
}

/* Whether any of this time is in the window. */
bool
gp_filter_overlaps(const struct gp_filter *filter, double begin_ns, double end_ns);

/* Whether an end of the window lies within this time. */
bool
gp_filter_cuts(const struct gp_filter *filter, double begin_ns, double end_ns);

/* Whether a pattern matches. A name that is NULL or empty matches none. */
bool
gp_filter_matches(struct gp_filter *filter, const char *name);

/* Say that the window cannot be placed. Returns -ENOTSUP. */
int
gp_filter_fail_untimed(const struct gpuprof_capture *capture, const char *reason);

void
gp_filter_destroy(struct gp_filter *filter);

/* filter_rows.c: what a reader of samples, or of tallied rows, does instead of taking them all. */

/* Decide which of the fetched rows pass, and add those to the reader's sums. */
int
gp_filter_add_rows(struct gpuprof_reader *reader);

/* Take the others out of the reader's batch. */
void
gp_filter_thin_batch(struct gpuprof_reader *reader);

/* Set the reader's first row to the totals. */
int
gp_filter_evaluate_totals(struct gpuprof_reader *reader);

/* filter_parts.c: the survey of a trace. */

int
gp_filter_add_part(const struct gpuprof_capture *capture, const struct gp_part *part);

/* After the last part of the job at hand. */
int
gp_filter_end_job(const struct gp_ranges *ranges);

/* filter_trace.c: as the capture's own decoder, for all of its pieces. */
int
gp_filter_decode_trace(const struct gpuprof_capture *capture,
                       const struct gpuprof_trace_visitor *visitor, void *data,
                       struct gpuprof_trace_totals *totals);

/* filter_pc.c */

int
gp_filter_survey_pc_samples(const struct gpuprof_capture *capture,
                            const struct gpuprof_filter_desc *desc);

int
gp_filter_visit_pc_samples(const struct gpuprof_capture *capture,
                           const struct gpuprof_pc_visitor *visitor, void *data,
                           uint64_t *num_invalid);

#endif

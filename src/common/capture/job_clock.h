/* SPDX-License-Identifier: MIT */

/* When a job's samples were taken, and where the shader clocks of its trace lie among them. */

#ifndef GP_JOB_CLOCK_H
#define GP_JOB_CLOCK_H

#include "common/capture/marks.h"
#include "common/capture/reader.h"

/* All ticks here count from the job's origin, so that a double holds them exactly. */
struct gp_sample_time {
   double begin_ticks;
   double end_ticks;
};

/* It starts as zeroes. */
struct gp_job_clock {
   /* These run ahead of the reader's rows. */
   struct gp_rows rows;
   uint32_t next_row;

   /* The samples before the job's own that are of no job. */
   uint64_t num_stray_samples;
   /* Of struct gp_sample_time, which never overlap. */
   struct gp_array samples;
   uint32_t sample_flags;

   /* The timestamp at which the job began; 0 if unknown. */
   uint64_t origin_ticks;
   /* Pairs of clocks and ticks, and the rate beyond them; NaN if unknown. */
   struct gp_array points;
   double ticks_per_clock;
   /* It is a guess how long a clock takes, or where the trace starts among the samples. */
   bool has_guessed_rate;
   bool has_guessed_start;
};

int
gp_job_clock_init(struct gp_job_clock *clock, const struct gpuprof_reader *reader);

/* Move on to the next job, whose trace may be empty. A job of unknown times has all samples. */
int
gp_job_clock_advance(struct gp_job_clock *clock, const struct gpuprof_capture *capture,
                     const struct gp_span *job, const struct gp_marks *trace);

/* NaN if unknown. */
double
gp_job_clock_get_ticks(const struct gp_job_clock *clock, uint64_t time);

/* How many of the job's samples had been taken by then, with the share of the one under way. */
double
gp_job_clock_count_samples(const struct gp_job_clock *clock, double ticks);

void
gp_job_clock_finish(struct gp_job_clock *clock);

#endif

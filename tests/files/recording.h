/* SPDX-License-Identifier: MIT */

/* Records jobs with no GPU, by filling a stream's ring as the hardware would. */

#ifndef TESTS_RECORDING_H
#define TESTS_RECORDING_H

#include <gpuprof/gpuprof.h>

#include "common/event.h"

#define RING_SAMPLES     3000
#define TICKS_PER_SAMPLE 200
#define NS_PER_SAMPLE    2000

struct job {
   uint64_t begin_ticks;
   uint32_t num_samples;
   uint32_t flags;
   /* Stamp the samples with another clock than the job. */
   bool other_clock;
   /* NULL gives 10 * instance + sample % 7 + event. */
   uint32_t (*get_value)(const struct gp_event *signal, uint32_t sample);
};

/* The state of a test. */
struct recording {
   struct gpuprof_catalog *catalog;
   struct gpuprof_plan *plan;
   struct gpuprof_stream *stream;
   struct gpuprof_writer *writer;
   struct gpuprof_capture *capture;
   struct gpuprof_reader *reader;
   uint64_t num_jobs;

   char folder[256];
   char path[300];
   char rgp_path[300];
};

int
set_up_recording(void **state);

int
tear_down_recording(void **state);

/* Give the plan its stream. */
void
create_stream(struct recording *recording, uint64_t ring_size_B);

/* Plan the counters on navi21. "Rate" is event GL2C:0x3 per second, and "Clocks" is $clocks. */
struct recording *
plan_counters(void **state, const char *counters);

int
start_file(struct recording *recording, uint64_t max_size_B, bool force);

void
run_job(struct recording *recording, struct job job);

/* Run it and add it to the file. */
int
record_job(struct recording *recording, struct job job);

/* These close the writer if it is open, and whatever the last call opened. */
const struct gpuprof_capture_info *
open_capture(struct recording *recording, const char *path);

int
start_reading(struct recording *recording, const char *counters, bool raw);

const struct gpuprof_batch *
next_batch(struct recording *recording);

const struct gpuprof_batch *
get_totals(struct recording *recording);

#endif

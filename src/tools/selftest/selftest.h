/* SPDX-License-Identifier: MIT */

/* 'gpuprof selftest'. A trial is one workload, run once under 'gpuprof record'. A check compares
 * part of what a trial left with what selftest/scenes.h says the workload does.
 */

#ifndef TOOLS_SELFTEST_H
#define TOOLS_SELFTEST_H

#include <gpuprof/capture.h>

#include "selftest/scenes.h"
#include "tools/formats/table.h"
#include "tools/setup.h"

/* Counters whose sum is known for a group of the compute shader, or for a vertex. */
enum gauge_id {
   /* The most direct count of a dispatch that the chip has. */
   GAUGE_WORK,
   GAUGE_WAVES,
   GAUGE_THREADS,
   GAUGE_VERTICES,
   NUM_GAUGES,
};

struct gauge {
   const char *counters;
   /* What a group or a vertex adds. If they differ, it depends on the size of a wave. */
   double least, most;
};

/* What to measure on one kind of chip. */
struct family {
   const char *vendor;
   /* Prefixes of the chip's generation. */
   const char *generation;
   struct gauge gauges[NUM_GAUGES];
   const char *interval;
   /* Streamed along with the gauges. */
   const char *others;
   /* These need several passes. */
   const char *many;
};

/* The GPU under test. */
struct subject {
   char *node;
   char *driver;
   char pci_id[16];
   bool is_simulated;
   /* KFD's id, or 0. */
   uint32_t gpu_id;
   /* Without a chip there is no family either, and the problem says why. */
   struct setup setup;
   const struct family *family;
   char *problem;
};

enum trial_id {
   TRIAL_STREAM,
   TRIAL_COMPUTE_QUEUE,
   TRIAL_RELEASE,
   TRIAL_PER_SUBMIT,
   TRIAL_PER_LABEL,
   TRIAL_PER_DISPATCH,
   TRIAL_PER_DRAW,
   TRIAL_PASSES,
   TRIAL_KHR,
   TRIAL_TRACE,
   TRIAL_TRACE_AND_STREAM,
   TRIAL_GL_STREAM,
   TRIAL_GL_PER_DRAW,
   TRIAL_HOST_TRAP,
   TRIAL_REFILL,
   TRIAL_STOCHASTIC,
   NUM_TRIALS,
};

enum result {
   RESULT_NONE,
   RESULT_PASSED,
   RESULT_FAILED,
   RESULT_SKIPPED,
};

struct trial {
   const char *name;
   const struct subject *subject;
   /* RESULT_PASSED if there is something to check. Otherwise the reason says why not. */
   enum result result;
   char *reason;
   /* Its files are this with an extension. */
   char *stem;
   /* What the workload printed, and what it, the driver and the backend said. */
   char *facts;
   char *messages;
   struct gpuprof_capture *capture;
   /* It passes the library's messages on to those above. */
   struct gpuprof_log log;
   uint32_t num_traced_engines;
};

/* Strings are NULL until there is something to say. */
struct outcome {
   const struct selftest_check *check;
   enum result result;
   char *expected;
   char *measured;
   char *reason;
};

struct selftest_check {
   const char *name;
   const char *purpose;
   void (*judge)(struct outcome *outcome, struct trial *trial);
   enum trial_id trial;
   enum gauge_id gauge;
   /* The only one that it applies to, or NULL. */
   const char *vendor;
};

struct selftest {
   struct subject subject;
   /* Of the trials' files, and of the workload. */
   char *folder;
   char *workload_folder;
   const char *workload_name;
   unsigned timeout_s;
   bool is_interrupted;
   struct trial trials[NUM_TRIALS];
   /* Of struct outcome. */
   struct gp_array outcomes;
};

/* It ends with one that has no name. */
extern const struct selftest_check selftest_checks[];

/* The GPU of that node, or with NULL the first that is supported. Returns a status. */
int
subject_init(struct subject *subject, const char *node, const char *metrics_path);

void
subject_finish(struct subject *subject);

/* Runs it unless it has run. */
struct trial *
get_trial(struct selftest *test, enum trial_id id);

void
trial_finish(struct trial *trial);

/* The workload's Nth line of that name: a copy for the caller to free or NULL, or a number or NaN.
 */
char *
get_fact(const struct trial *trial, const char *name, unsigned index);

double
get_number(const struct trial *trial, const char *name, unsigned index);

/* Returns a status. */
int
print_selftest_report(const struct selftest *test, const struct format *format);

const char *
get_result_name(enum result result);

unsigned
count_results(const struct selftest *test, enum result result);

#endif

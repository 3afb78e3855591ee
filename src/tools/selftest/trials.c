/* SPDX-License-Identifier: MIT */

/* Runs the workloads as a user would run a program, and keeps what they leave. */

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <gpuprof/trace.h>

#include "tools/doctor/doctor.h"
#include "tools/process.h"
#include "tools/selftest/child.h"
#include "tools/selftest/selftest.h"

#define MAX_TEXT_B 65536

/* On a chip with one WGP, each SIMD runs millions of instructions in a step. By default, a job gets
 * a far smaller buffer while those before it are still being written. Engines share the work, and
 * so this size: the backend's budget then has room for a whole ladder, however its writer lags.
 */
#define TRACE_BUFFERS_MIB 64

enum counters {
   COUNTERS_NONE,
   /* The gauges of dispatches. */
   COUNTERS_WORK,
   COUNTERS_WORK_AND_OTHERS,
   COUNTERS_WORK_AND_MANY,
   COUNTERS_VERTICES,
};

struct recipe {
   const char *name;
   const char *scene;
   enum counters counters;
   /* How many submits to capture; 0 for the whole run. */
   unsigned num_submits;
   const char *per;
   const char *pc_method;
   const char *pc_interval;
   const char *buffer_size;
   bool traces;
   /* The workload measures by itself, and leaves no capture. */
   bool is_query;
};

/* No chip's host trap needs more than 512 us. */
static const struct recipe recipes[NUM_TRIALS] = {
   [TRIAL_STREAM] = {"stream", "paced", COUNTERS_WORK_AND_OTHERS, LADDER_SUBMITS},
   [TRIAL_COMPUTE_QUEUE] = {"compute-queue", "async", COUNTERS_WORK, LADDER_SUBMITS},
   [TRIAL_RELEASE] = {"release", "watched", COUNTERS_WORK, LADDER_SUBMITS},
   [TRIAL_PER_SUBMIT] = {"per-submit", "dispatch", COUNTERS_WORK, LADDER_SUBMITS, "submit"},
   [TRIAL_PER_LABEL] = {"per-label", "dispatch", COUNTERS_WORK, LADDER_SUBMITS, "label"},
   [TRIAL_PER_DISPATCH] = {"per-dispatch", "dispatch", COUNTERS_WORK, LADDER_SUBMITS, "draw"},
   [TRIAL_PER_DRAW] = {"per-draw", "draw", COUNTERS_VERTICES, LADDER_SUBMITS, "draw"},
   [TRIAL_PASSES] = {"passes", "repeat", COUNTERS_WORK_AND_MANY, REPEAT_SUBMITS, "submit"},
   [TRIAL_KHR] = {"khr", "query", COUNTERS_WORK, .per = "submit", .is_query = true},
   [TRIAL_TRACE] = {"trace", "dispatch", COUNTERS_NONE, LADDER_SUBMITS, .traces = true},
   [TRIAL_TRACE_AND_STREAM] = {"trace-stream", "dispatch", COUNTERS_WORK, LADDER_SUBMITS,
                               .traces = true},
   [TRIAL_GL_STREAM] = {"gl-stream", "gl-dispatch", COUNTERS_WORK},
   [TRIAL_GL_PER_DRAW] = {"gl-per-draw", "gl-draw", COUNTERS_VERTICES, .per = "draw"},
   [TRIAL_HOST_TRAP] = {"host-trap", "rocm", .pc_method = "host-trap", .pc_interval = "512us"},
   [TRIAL_REFILL] = {"refill", "rocm-long", .pc_method = "host-trap", .pc_interval = "512us",
                     .buffer_size = "256K"},
   [TRIAL_STOCHASTIC] = {"stochastic", "rocm", .pc_method = "stochastic", .pc_interval = "524288"},
};

/* What Mesa, ROCr or one method of sampling lacks shows only when it is tried, and a backend says
 * so with these words. Any other reason for standing aside is a failure.
 */
static const char *const words_for_unsupported[] = {
   "the kernel offers no ",
   "cannot deliver stochastic samples",
   "this version of Mesa has no raw queries",
   "raw queries need Mesa",
   "crocus cannot give totals",
};

static void
keep_message(void *data, enum gpuprof_log_level level, const char *text)
{
   struct trial *trial = data;

   if (!trial->messages || strlen(trial->messages) < MAX_TEXT_B)
      append_text(&trial->messages, "", "gpuprof: %s\n", text);
}

/* Takes over the reason. */
static void
end_trial(struct trial *trial, enum result result, char *reason)
{
   trial->result = result;
   trial->reason = reason;
}

static char *
list_counters(const struct family *family, enum counters which)
{
   char *list = NULL;

   if (which == COUNTERS_NONE)
      return must(strdup("none"));
   if (which == COUNTERS_VERTICES)
      return must(strdup(family->gauges[GAUGE_VERTICES].counters));

   for (enum gauge_id id = 0; id < GAUGE_VERTICES; id++) {
      if (family->gauges[id].counters)
         append_text(&list, ",", "%s", family->gauges[id].counters);
   }
   if (which != COUNTERS_WORK)
      append_text(&list, ",", "%s",
                  which == COUNTERS_WORK_AND_MANY ? family->many : family->others);
   return list;
}

/* Ends the trial if the chip cannot do what it asks. */
static void
try_plan(struct trial *trial, const struct recipe *recipe, const char *counters)
{
   const struct gpuprof_catalog *catalog = trial->subject->setup.catalog;
   const struct gpuprof_trace_desc trace = {.struct_size = sizeof(trace)};
   const struct gpuprof_plan_desc desc = {
      .struct_size = sizeof(desc),
      .counters = counters,
      .for_queries = recipe->per,
      .allow_passes = recipe->per,
      .trace = recipe->traces ? &trace : NULL,
   };
   struct gpuprof_plan *plan = NULL;

   /* On any other error, the command that records will give the reason. */
   const int error = gpuprof_plan_create(catalog, &desc, &plan);
   if (!error)
      trial->num_traced_engines = gpuprof_plan_get_info(plan)->num_traced_engines;
   else if (error == -ENOTSUP && recipe->traces)
      end_trial(trial, RESULT_SKIPPED, format_string("this chip has no thread trace"));
   else if (gpuprof_catalog_get_notice(catalog))
      end_trial(trial, RESULT_SKIPPED,
                format_string("it needs Intel's metric sets: give --metrics"));
   else if (error == -ENOENT && recipe->counters == COUNTERS_WORK_AND_MANY)
      end_trial(trial, RESULT_SKIPPED, format_string("the metric sets lack one of %s", counters));
   gpuprof_plan_destroy(plan);
}

static void
add_word(struct gp_array *argv, const char *word)
{
   *(char **)must(gp_array_add(argv, char *)) = word ? must(strdup(word)) : NULL;
}

static void
add_option(struct gp_array *argv, const char *flag, const char *value)
{
   if (value) {
      add_word(argv, flag);
      add_word(argv, value);
   }
}

static void
add_record_command(struct gp_array *argv, const struct trial *trial, const struct recipe *recipe,
                   const char *counters)
{
   char *output = format_string("%s.gpuprof", trial->stem);
   char submits[32], trace_size[16];

   snprintf(submits, sizeof(submits), "%u-%u", LADDER_FIRST_SUBMIT,
            LADDER_FIRST_SUBMIT + recipe->num_submits - 1);
   snprintf(trace_size, sizeof(trace_size), "%uM",
            DIV_ROUND_UP(TRACE_BUFFERS_MIB, MAX2(trial->num_traced_engines, 1)));
   add_option(argv, "/proc/self/exe", "record");
   add_option(argv, "--output", output);
   add_option(argv, "--counters", counters);
   add_option(argv, "--submits", recipe->num_submits ? submits : NULL);
   add_option(argv, "--buffer-size", recipe->traces ? trace_size : recipe->buffer_size);
   add_option(argv, "--per", recipe->per);
   add_option(argv, "--pc-sampling", recipe->pc_method);
   add_option(argv, "--interval",
              recipe->counters && !recipe->per ? trial->subject->family->interval
                                               : recipe->pc_interval);
   if (recipe->traces)
      add_word(argv, "--trace");
   add_word(argv, "--");
   free(output);
}

static void
add_workload_command(struct gp_array *argv, const struct selftest *test,
                     const struct recipe *recipe)
{
   char *program = format_string("%s/%s", test->workload_folder, test->workload_name);
   char gpu_id[16];

   add_word(argv, program);
   add_word(argv, recipe->scene);
   add_word(argv, test->subject.node);
   if (recipe->is_query)
      add_word(argv, test->subject.family->gauges[GAUGE_WORK].counters);
   if (recipe->pc_method) {
      snprintf(gpu_id, sizeof(gpu_id), "%u", test->subject.gpu_id);
      add_word(argv, gpu_id);
      add_word(argv, test->workload_folder);
   }
   add_word(argv, NULL);
   free(program);
}

/* The start of a file; "" if there is none. */
static char *
read_text(const char *path)
{
   char *text = must(calloc(MAX_TEXT_B + 1, 1));
   FILE *file = fopen(path, "re");

   if (file) {
      text[fread(text, 1, MAX_TEXT_B, file)] = '\0';
      fclose(file);
   }
   return text;
}

static int
run_workload(struct selftest *test, struct trial *trial, const struct recipe *recipe,
             const char *counters)
{
   char *facts_path = format_string("%s.txt", trial->stem);
   char *messages_path = format_string("%s.log", trial->stem);
   struct gp_array argv = {0};

   if (!recipe->is_query)
      add_record_command(&argv, trial, recipe, counters);
   add_workload_command(&argv, test, recipe);

   const int status = run_child(
      &(struct child){argv.data, recipe->is_query, facts_path, messages_path, test->timeout_s});
   trial->facts = read_text(facts_path);
   trial->messages = read_text(messages_path);

   gp_array_foreach(&argv, char *, word)
      free(*word);
   gp_array_finish(&argv);
   free(messages_path);
   free(facts_path);
   return status;
}

/* A copy of the backend's line that says so, or NULL. */
static char *
find_unsupported(const char *messages)
{
   for (size_t i = 0; i < ARRAY_SIZE(words_for_unsupported); i++) {
      const char *start = strstr(messages, words_for_unsupported[i]);
      if (!start)
         continue;

      while (start > messages && start[-1] != '\n')
         start--;
      return must(strndup(start, strcspn(start, "\n")));
   }
   return NULL;
}

static char *
describe_failure(const struct selftest *test, int status)
{
   if (status == CHILD_TIMED_OUT)
      return format_string("the workload hung: it was killed after %u s", test->timeout_s);
   if (status == CHILD_NOT_STARTED)
      return format_string("the workload could not be started");
   if (status > STATUS_SIGNALLED)
      return format_string("the workload crashed: %s", strsignal(status - STATUS_SIGNALLED));
   return format_string("the workload or its capture failed, with status %d", status);
}

/* Such a trace has a gigabyte of something else, which would take minutes to decode. */
static bool
has_overflowed(const struct gpuprof_capture *capture)
{
   const struct gpuprof_trace_piece *piece;

   for (uint32_t i = 0; (piece = gpuprof_capture_get_trace_piece(capture, i)); i++) {
      if (piece->needed_size_B)
         return true;
   }
   return false;
}

static void
conclude(struct selftest *test, struct trial *trial, const struct recipe *recipe, int status)
{
   char *path = format_string("%s.gpuprof", trial->stem);
   char *absent = status == SCENE_STATUS_ABSENT ? get_fact(trial, "absent", 0)
                  : status == STATUS_FAILED     ? find_unsupported(trial->messages)
                                                : NULL;

   test->is_interrupted |= status == CHILD_INTERRUPTED;
   if (status == CHILD_INTERRUPTED)
      end_trial(trial, RESULT_SKIPPED, format_string("interrupted"));
   else if (absent)
      end_trial(trial, RESULT_SKIPPED, absent);
   else if (status)
      end_trial(trial, RESULT_FAILED, describe_failure(test, status));
   else if (!recipe->is_query && gpuprof_capture_open(path, &trial->log, &trial->capture))
      end_trial(trial, RESULT_FAILED, format_string("the capture does not open"));
   else if (recipe->traces && has_overflowed(trial->capture))
      end_trial(trial, RESULT_FAILED, format_string("a small workload filled a trace buffer"));
   else
      end_trial(trial, RESULT_PASSED, NULL);
   free(path);
}

/* Why the trial is not for this GPU, or NULL. */
static char *
find_obstacle(struct selftest *test, const struct recipe *recipe)
{
   const struct subject *subject = &test->subject;

   if (test->is_interrupted)
      return format_string("interrupted");
   if (recipe->pc_method) {
      return subject->gpu_id ? find_pc_sampling_lack(subject->gpu_id)
                             : format_string("this GPU is not one of ROCm's");
   }
   if (!subject->family)
      return format_string("no counters or thread trace: %s", subject->problem);
   if (recipe->counters && !subject->family->gauges[GAUGE_WORK].counters)
      return format_string("this chip has no counters, only a thread trace");

   /* The layer offers the extension wherever it can take totals. */
   const struct trial *totals = recipe->is_query ? get_trial(test, TRIAL_PER_SUBMIT) : NULL;
   return totals && totals->result == RESULT_SKIPPED ? must(strdup(totals->reason)) : NULL;
}

struct trial *
get_trial(struct selftest *test, enum trial_id id)
{
   const struct recipe *recipe = &recipes[id];
   struct trial *trial = &test->trials[id];

   if (trial->result)
      return trial;

   *trial = (struct trial){
      .name = recipe->name,
      .subject = &test->subject,
      .stem = format_string("%s/%s", test->folder, recipe->name),
      .log = {keep_message, trial},
      .reason = find_obstacle(test, recipe),
   };
   if (trial->reason) {
      trial->result = RESULT_SKIPPED;
      return trial;
   }

   char *counters =
      recipe->pc_method ? NULL : list_counters(test->subject.family, recipe->counters);
   if (counters)
      try_plan(trial, recipe, counters);
   if (!trial->result)
      conclude(test, trial, recipe, run_workload(test, trial, recipe, counters));
   free(counters);
   return trial;
}

void
trial_finish(struct trial *trial)
{
   gpuprof_capture_close(trial->capture);
   free(trial->reason);
   free(trial->stem);
   free(trial->facts);
   free(trial->messages);
}

char *
get_fact(const struct trial *trial, const char *name, unsigned index)
{
   const size_t length = strlen(name);

   for (const char *line = trial->facts; line && *line;) {
      const char *end = strchrnul(line, '\n');

      if (!strncmp(line, name, length) && line[length] == ' ' && index-- == 0)
         return must(strndup(line + length + 1, end - line - length - 1));
      line = *end ? end + 1 : end;
   }
   return NULL;
}

double
get_number(const struct trial *trial, const char *name, unsigned index)
{
   char *text = get_fact(trial, name, index);
   const double number = text ? strtod(text, NULL) : NAN;

   free(text);
   return number;
}

/* SPDX-License-Identifier: MIT */

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/environment.h"
#include "tools/launch.h"
#include "tools/process.h"
#include "tools/record/record.h"
#include "tools/selftest/child.h"
#include "tools/selftest/selftest.h"
#include "util/comma_list.h"
#include "util/new_file.h"
#include "util/safe_path.h"

#define DEFAULT_TIMEOUT_S 60
#define MAX_TIMEOUT_S     3600

/* Set once the command has started again with the virtual GPU preloaded. */
#define RESTARTED_VARIABLE "GPUPROF_SELFTEST_RESTARTED"

enum {
   FLAG_YES,
   FLAG_SIM,
   FLAG_GPU,
   FLAG_LIST,
   FLAG_ONLY,
   FLAG_SKIP,
   FLAG_KEEP,
   FLAG_TIMEOUT,
   FLAG_METRICS,
   FLAG_FORMAT,
   NUM_FLAGS,
};

/* A name is a check's, or the part of it before the dot. */
static bool
names_check(const char *name, int length, const struct selftest_check *check)
{
   return !strncasecmp(check->name, name, length) &&
          (check->name[length] == '\0' || check->name[length] == '.');
}

static bool
is_listed(const struct flag *flag, const struct selftest_check *check)
{
   const char *name;
   int length;

   gp_array_foreach(flag->values, const char *, value) {
      for (const char *list = *value; gp_comma_list_next(&list, &name, &length);) {
         if (names_check(name, length, check))
            return true;
      }
   }
   return false;
}

static int
check_names(const struct flag *flag)
{
   const char *name;
   int length;

   gp_array_foreach(flag->values, const char *, value) {
      for (const char *list = *value; gp_comma_list_next(&list, &name, &length);) {
         const struct selftest_check *check = selftest_checks;

         while (check->name && !names_check(name, length, check))
            check++;
         if (!check->name)
            return fail(STATUS_USAGE, "there is no check '%.*s'; --list names them", length, name);
      }
   }
   return STATUS_DONE;
}

static int
choose_checks(struct selftest *test, const struct flag *flags)
{
   if (check_names(&flags[FLAG_ONLY]) || check_names(&flags[FLAG_SKIP]))
      return STATUS_USAGE;

   for (const struct selftest_check *check = selftest_checks; check->name; check++) {
      if ((!flags[FLAG_ONLY].value || is_listed(&flags[FLAG_ONLY], check)) &&
          !is_listed(&flags[FLAG_SKIP], check))
         ((struct outcome *)must(gp_array_add(&test->outcomes, struct outcome)))->check = check;
   }
   return test->outcomes.size_B ? STATUS_DONE
                                : fail_usage(&selftest_command, "that leaves no check to run");
}

static int
list_checks(const struct selftest *test, const struct format *format)
{
   static const struct column columns[] = {{"check"}, {"vendor"}, {"purpose"}};
   struct table table = {.format = format, .file = stdout};

   if (table_begin(&table, columns, ARRAY_SIZE(columns), false))
      return STATUS_FAILED;
   gp_array_foreach(&test->outcomes, const struct outcome, outcome) {
      const struct selftest_check *check = outcome->check;

      table_add_row(&table, (struct cell[]){text_cell(check->name),
                                            text_cell(check->vendor ? check->vendor : "any"),
                                            text_cell(check->purpose)});
   }
   table_end(&table);
   table_finish(&table);
   return STATUS_DONE;
}

static int
parse_timeout(const char *text, unsigned *timeout_s)
{
   uint64_t seconds = DEFAULT_TIMEOUT_S;

   if ((text && !parse_unsigned(text, &seconds)) || seconds < 1 || seconds > MAX_TIMEOUT_S)
      return fail(STATUS_USAGE, "--timeout takes whole seconds, from 1 to %d", MAX_TIMEOUT_S);
   *timeout_s = seconds;
   return STATUS_DONE;
}

static int
restart_on_virtual_gpu(const char *name, int argc, char **argv)
{
   char **command = must(calloc(argc + 2, sizeof(*command)));
   char *chip = NULL;

   command[0] = "/proc/self/exe";
   memcpy(command + 1, argv, argc * sizeof(*argv));
   int status = offer_virtual_gpu(name, &chip);
   if (!status) {
      set_variable(RESTARTED_VARIABLE, "1");
      status = become_program(command);
   }
   free(chip);
   free(command);
   return status;
}

/* The line must be that word alone. All of it is read, so that the shell gets none. */
static bool
read_yes(void)
{
   char *line = NULL, word[5], more;
   size_t size_B = 0;
   const bool is_yes = getline(&line, &size_B, stdin) > 0 &&
                       sscanf(line, "%4s %c", word, &more) == 1 &&
                       (!strcasecmp(word, "y") || !strcasecmp(word, "yes"));

   free(line);
   return is_yes;
}

static int
get_consent(const struct subject *subject, const struct flag *flags)
{
   if (flags[FLAG_SIM].value) {
      return subject->is_simulated
                ? STATUS_DONE
                : fail(STATUS_FAILED, "the virtual GPU did not load, and %s is real",
                       subject->node);
   }

   say("warning: this programs the counters of %s with code that has never run on hardware. It may "
       "hang the GPU, and with it the desktop or the machine. Save your work first.",
       subject->node);
   if (flags[FLAG_YES].value)
      return STATUS_DONE;
   if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
      return fail(STATUS_USAGE, "there is no terminal to ask on; give --yes to go ahead");

   fputs("Go ahead? [y/N] ", stderr);
   return read_yes() ? STATUS_DONE : fail(STATUS_FAILED, "nothing was run");
}

/* The folder is always new, so nothing in it is anyone else's. */
static int
create_folder(struct selftest *test, const char *kept)
{
   char *path = kept ? must(strdup(kept)) : name_temporary_file("gpuprof-selftest");
   const int error = gp_safe_path_make_folder(path, kept ? 0777 : 0700);
   int status = STATUS_DONE;

   if (error)
      status = fail(STATUS_FAILED, "cannot create the folder %s: %s", path,
                    error == -ELOOP ? gp_new_file_describe_error(error) : strerror(-error));
   else
      test->folder = make_absolute(path);
   free(path);
   return status;
}

static void
remove_folder(const char *path)
{
   DIR *folder = fdopendir(gp_safe_path_open(path, O_RDONLY | O_DIRECTORY, 0));

   for (const struct dirent *entry; folder && (entry = readdir(folder));)
      unlinkat(dirfd(folder), entry->d_name, 0);
   if (folder)
      closedir(folder);
   rmdir(path);
}

static void
run_check(struct selftest *test, struct outcome *outcome)
{
   const struct selftest_check *check = outcome->check;
   const struct gpuprof_chip *chip = test->subject.setup.chip;

   /* Only a GPU of ROCm's is taken without a chip. */
   if (check->vendor &&
       strcmp(check->vendor, chip ? gpuprof_chip_get_info(chip)->vendor : "amd") != 0) {
      outcome->result = RESULT_SKIPPED;
      outcome->reason =
         format_string("only for %s GPUs", strcmp(check->vendor, "amd") ? "Intel" : "AMD");
      return;
   }

   /* If the machine hangs, this is the last that it shows. */
   fprintf(stderr, "%s ... ", check->name);
   fflush(stderr);
   fdatasync(STDERR_FILENO);

   struct trial *trial = get_trial(test, check->trial);
   if (trial->result == RESULT_PASSED) {
      check->judge(outcome, trial);
   } else {
      outcome->result = trial->result;
      outcome->reason = must(strdup(trial->reason));
   }
   assert(outcome->result != RESULT_NONE);
   fprintf(stderr, "%s\n", get_result_name(outcome->result));
}

static int
test_gpu(struct selftest *test, const struct flag *flags, const struct format *format)
{
   if (flags[FLAG_METRICS].value)
      set_variable("GPUPROF_METRICS", flags[FLAG_METRICS].value);

   test->workload_folder = find_part(PART_WORKLOAD, &test->workload_name);
   if (!test->workload_folder)
      return fail(STATUS_FAILED, "%s is not installed with gpuprof", test->workload_name);

   int status = subject_init(&test->subject, flags[FLAG_GPU].value, get_metrics_path(NULL));
   if (!status)
      status = get_consent(&test->subject, flags);
   if (!status)
      status = create_folder(test, flags[FLAG_KEEP].value);
   if (status)
      return status;

   /* A killed workload's temporary files then go with the rest. */
   set_variable("TMPDIR", test->folder);
   hold_interruptions();
   gp_array_foreach(&test->outcomes, struct outcome, outcome)
      run_check(test, outcome);
   if (!flags[FLAG_KEEP].value)
      remove_folder(test->folder);

   status = print_selftest_report(test, format);
   fflush(stdout);
   if (status || test->is_interrupted || count_results(test, RESULT_FAILED))
      return STATUS_FAILED;
   return count_results(test, RESULT_PASSED) ? STATUS_DONE
                                             : fail(STATUS_FAILED, "no check could run");
}

static void
finish(struct selftest *test)
{
   gp_array_foreach(&test->outcomes, struct outcome, outcome) {
      free(outcome->expected);
      free(outcome->measured);
      free(outcome->reason);
   }
   gp_array_finish(&test->outcomes);
   for (unsigned i = 0; i < NUM_TRIALS; i++)
      trial_finish(&test->trials[i]);
   subject_finish(&test->subject);
   free(test->workload_folder);
   free(test->folder);
}

static int
follow_flags(struct selftest *test, const struct flag *flags, int argc, char **argv)
{
   const struct format *format;

   if (find_format(flags[FLAG_FORMAT].value, &format) || choose_checks(test, flags) ||
       parse_timeout(flags[FLAG_TIMEOUT].value, &test->timeout_s))
      return STATUS_USAGE;
   if (flags[FLAG_LIST].value)
      return list_checks(test, format);
   if (flags[FLAG_SIM].value && !getenv(RESTARTED_VARIABLE))
      return restart_on_virtual_gpu(flags[FLAG_SIM].value, argc, argv);
   return test_gpu(test, flags, format);
}

static int
run_selftest(int argc, char **argv)
{
   struct gp_array only = {0}, skip = {0};
   struct flag flags[NUM_FLAGS] = {
      [FLAG_YES] = {"yes", 'y', NULL, "go ahead after the warning, without asking"},
      [FLAG_SIM] = {"sim", 0, "CHIP", "test a virtual GPU, such as navi21 or tgl"},
      [FLAG_GPU] = {"gpu", 0, "NODE",
                    "test this render node (default: the first that is supported)"},
      [FLAG_LIST] = {"list", 0, NULL, "name the checks, and run none"},
      [FLAG_ONLY] = {"only", 0, "CHECKS", "run only these, such as stream,trace.waves",
                     .values = &only},
      [FLAG_SKIP] = {"skip", 0, "CHECKS", "leave these out", .values = &skip},
      [FLAG_KEEP] = {"keep", 0, "DIR", "keep the captures and messages in this new folder"},
      [FLAG_TIMEOUT] = {"timeout", 0, "SECONDS", "kill a workload after so long (default: 60)"},
      [FLAG_METRICS] = get_option_flag("metrics"),
      [FLAG_FORMAT] = format_flag,
   };
   struct selftest test = {0};
   bool proceed;

   int status = parse_flags(&selftest_command, argc, argv, flags, NUM_FLAGS, &proceed);
   if (proceed)
      status = follow_flags(&test, flags, argc, argv);

   finish(&test);
   gp_array_finish(&only);
   gp_array_finish(&skip);
   return status;
}

const struct command selftest_command = {
   .name = "selftest",
   .operands = "[OPTION...]",
   .purpose = "Check each feature against known answers, on this machine's GPU",
   .details = "It may hang the GPU, so it warns and asks first. The report is fit to paste into a\n"
              "bug. The status is 0 only if some check passed and none failed.\n\n"
              "Examples:\n"
              "  gpuprof selftest > report.txt\n"
              "  gpuprof selftest --yes --gpu renderD129 --only trace --keep captures\n"
              "  gpuprof selftest --sim navi21 --only totals.submit\n",
   .run = run_selftest,
};

/* SPDX-License-Identifier: MIT */

#include <stdlib.h>
#include <unistd.h>

#include "tools/doctor/doctor.h"
#include "tools/environment.h"
#include "tools/formats/table.h"

static const struct column columns[] = {
   {"subject"}, {"check"}, {"status"}, {"detail"}, {"fix", .for_programs = true},
};

static const char *const verdict_names[] = {
   [VERDICT_OK] = "ok",
   [VERDICT_UNSUPPORTED] = "unsupported",
   [VERDICT_LIMITED] = "limited",
   [VERDICT_BROKEN] = "broken",
};

struct examination {
   struct table table;
   const char *metrics_path;
   bool has_metrics_flag;
   uint32_t needs;
   bool can_profile;
   bool has_fault;
};

/* Takes over the finding's strings. */
static void
report(struct examination *exam, const char *subject, const struct check *check,
       struct finding finding)
{
   if (finding.verdict == VERDICT_NONE)
      return;

   const struct cell cells[ARRAY_SIZE(columns)] = {
      text_cell(subject),        text_cell(check->name), text_cell(verdict_names[finding.verdict]),
      text_cell(finding.detail), name_cell(finding.fix),
   };
   table_add_row(&exam->table, cells);

   /* People get the command on a line of its own, to copy. */
   if (finding.fix && exam->table.format == &text_format) {
      const struct cell fix[ARRAY_SIZE(columns)] = {text_cell(subject), text_cell(""),
                                                    text_cell("fix:"), text_cell(finding.fix)};
      table_add_row(&exam->table, fix);
   }

   exam->can_profile |= check->is_feature && finding.verdict == VERDICT_OK;
   exam->has_fault |= finding.verdict == VERDICT_BROKEN;
   free(finding.detail);
   free(finding.fix);
}

static void
examine_gpu(struct device *device, void *data)
{
   struct examination *exam = data;
   struct patient patient = {
      .device = device,
      .metrics_path = exam->metrics_path,
      .has_metrics_flag = exam->has_metrics_flag,
      .fd = -1,
   };

   for (const struct check *check = gpu_checks; check->name; check++) {
      const struct finding finding = check->run(check, &patient);

      if (check->is_prerequisite && finding.verdict == VERDICT_BROKEN)
         patient.obstacle = check->name;
      report(exam, device->node, check, finding);
   }

   exam->needs |= patient.needs;
   setup_finish(&patient.setup);
   if (patient.fd >= 0)
      close(patient.fd);
}

static void
examine_machine(struct examination *exam)
{
   /* Root passes the checks of permissions, which says nothing about whoever typed sudo. */
   if (geteuid() == 0 && getenv("SUDO_USER")) {
      report(exam, "machine", &(struct check){"user"},
             make_finding(VERDICT_LIMITED, NULL,
                          "these are root's results; to check %s's permissions, leave sudo out",
                          getenv("SUDO_USER")));
   }
   if (!visit_devices(examine_gpu, exam))
      report(exam, "machine", &(struct check){"GPU"}, diagnose_absence("/sys/bus/pci/devices"));

   for (const struct check *check = software_checks; check->name; check++) {
      struct finding finding = check->run(check, NULL);

      if (finding.verdict == VERDICT_BROKEN && !(check->needed_for & exam->needs))
         finding.verdict = VERDICT_LIMITED;
      report(exam, "software", check, finding);
   }
}

static int
run_doctor(int argc, char **argv)
{
   struct flag flags[] = {format_flag, get_option_flag("metrics")};
   struct examination exam = {.table.file = stdout};
   bool proceed;

   int status = parse_flags(&doctor_command, argc, argv, flags, ARRAY_SIZE(flags), &proceed);
   if (!proceed)
      return status;
   if (find_format(flags[0].value, &exam.table.format))
      return STATUS_USAGE;

   exam.metrics_path = get_metrics_path(flags[1].value);
   exam.has_metrics_flag = flags[1].value;

   status = table_begin(&exam.table, columns, ARRAY_SIZE(columns), true);
   if (status)
      return status;
   examine_machine(&exam);
   table_end(&exam.table);
   table_finish(&exam.table);

   fflush(stdout);
   if (!exam.can_profile)
      return fail(STATUS_FAILED, "nothing can be profiled here");
   return exam.has_fault ? fail(STATUS_FAILED, "something that profiling needs is broken")
                         : STATUS_DONE;
}

const struct command doctor_command = {
   .name = "doctor",
   .operands = "[OPTION...]",
   .purpose = "Say what works on each GPU, and how to fix what does not",
   .details = "It changes no setting, and may run beside a profiler. The status is 0 only if\n"
              "something can be profiled and no check is broken.\n\n"
              "Examples:\n"
              "  # Check this machine\n"
              "  gpuprof doctor\n"
              "  # Check a virtual one, for a script to read\n"
              "  gpuprof sim tgl -- gpuprof doctor --format json\n",
   .run = run_doctor,
};

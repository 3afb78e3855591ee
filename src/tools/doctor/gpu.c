/* SPDX-License-Identifier: MIT */

/* The checks of each GPU. The library is asked as a capture would ask it, and gives the reasons. */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include <gpuprof/intel.h>

#include "tools/doctor/doctor.h"

/* The variable lasts only as long as the shell, so this must also work a second time. */
#define FETCH_METRICS                                                            \
   "{ test -d ~/igt-gpu-tools || git clone --depth 1 "                           \
   "https://gitlab.freedesktop.org/drm/igt-gpu-tools.git ~/igt-gpu-tools; } && " \
   "export GPUPROF_METRICS=~/igt-gpu-tools/lib"

struct feature {
   struct gpuprof_plan_desc desc;
   const char *usage;
};

static bool
is_intel(const struct patient *patient)
{
   return patient->setup.catalog &&
          strcmp(gpuprof_chip_get_info(patient->setup.chip)->vendor, "intel") == 0;
}

static struct finding
check_access(const struct check *check, struct patient *patient)
{
   const struct device *device = patient->device;

   patient->fd = open(device->node, O_RDWR | O_CLOEXEC);
   if (patient->fd >= 0)
      return make_finding(VERDICT_OK, NULL, "the node opens; its driver is %s", device->driver);
   if (device->pci_vendor_id == AMD_PCI_VENDOR_ID || device->pci_vendor_id == INTEL_PCI_VENDOR_ID)
      return diagnose_node(device->node, errno);
   return make_finding(VERDICT_UNSUPPORTED, NULL, "it does not open, and is not AMD's or Intel's");
}

static struct finding
check_chip(const struct check *check, struct patient *patient)
{
   const struct gpuprof_log log = get_patient_log(patient);
   struct setup *setup = &patient->setup;

   if (patient->fd < 0)
      return (struct finding){VERDICT_NONE};

   const struct kfd_gpu kfd = find_kfd_gpu(patient->device->node);
   patient->gpu_id = kfd.id;

   int result = gpuprof_chip_create_from_fd(patient->fd, &log, &setup->chip);
   if (!result)
      result = gpuprof_catalog_create(setup->chip, &setup->catalog);
   if (result == -ENODEV && has_pc_sampling(&(struct patient){.gpu_id = kfd.id}))
      return make_finding(VERDICT_OK, NULL, "%s, for PC sampling only%s", kfd.target,
                          kfd.simulated ? ", simulated" : "");
   if (result) {
      return make_finding(result == -ENODEV ? VERDICT_UNSUPPORTED : VERDICT_BROKEN, NULL, "%s",
                          patient->message);
   }

   const struct gpuprof_chip_info *info = gpuprof_chip_get_info(setup->chip);
   if (!is_intel(patient))
      snprintf(patient->target, sizeof(patient->target), "%s", info->target);
   return make_finding(VERDICT_OK, NULL, "%s (%s), %s%s", info->name, info->target, info->topology,
                       info->simulated ? ", simulated" : "");
}

static struct finding
diagnose_metrics(const struct patient *patient, enum verdict verdict, const char *problem)
{
   return make_finding(verdict, FETCH_METRICS, "%s%s", problem,
                       patient->has_metrics_flag ? "; after the fix, leave --metrics out" : "");
}

static struct finding
check_metrics(const struct check *check, struct patient *patient)
{
   const struct gpuprof_plan_desc desc = {.struct_size = sizeof(desc)};
   struct gpuprof_catalog *catalog = patient->setup.catalog;
   uint32_t num_sets = 0;

   if (!is_intel(patient))
      return (struct finding){VERDICT_NONE};
   if (gpuprof_catalog_load_metrics(catalog, patient->metrics_path))
      return diagnose_metrics(patient, VERDICT_BROKEN, patient->message);

   /* Some chips have no default set without their file. */
   const char *notice = gpuprof_catalog_get_notice(catalog);
   if (gpuprof_plan_create(catalog, &desc, &patient->setup.plan))
      return diagnose_metrics(patient, VERDICT_BROKEN, patient->message);

   /* The notice names the variable only if there is a file to be had. */
   if (notice && !strstr(notice, "GPUPROF_METRICS"))
      return make_finding(VERDICT_UNSUPPORTED, NULL, "%s", notice);
   if (notice)
      return diagnose_metrics(patient, VERDICT_LIMITED, notice);

   while (gpuprof_catalog_get_set(catalog, num_sets))
      num_sets++;
   return make_finding(VERDICT_OK, NULL, "%u metric sets", num_sets);
}

/* A message of the library's has its command in quotes. */
static struct finding
diagnose_refusal(const char *message)
{
   const char *quote = strstr(message, "'sudo ");
   struct finding finding = make_finding(VERDICT_BROKEN, NULL, "%s%s", message,
                                         quote ? ", which lasts until the next boot" : "");

   if (quote)
      finding.fix = must(strndup(quote + 1, strcspn(quote + 1, "'")));
   return finding;
}

/* A configuration takes the same privilege as a stream, but leaves the OA unit to whoever has it.
 * It would outlive this process, so no signal may come before it is removed.
 */
static int
try_config(const struct gpuprof_plan *plan, int fd)
{
#if HAVE_INTEL
   sigset_t all, original;
   uint64_t id;

   sigfillset(&all);
   sigprocmask(SIG_BLOCK, &all, &original);
   const int result = gpuprof_intel_add_config(plan, fd, NULL, &id);
   if (!result)
      gpuprof_intel_remove_config(plan, fd, id);
   sigprocmask(SIG_SETMASK, &original, NULL);
   return result;
#else
   return -ENOTSUP;
#endif
}

static struct finding
check_oa_permission(const struct check *check, struct patient *patient)
{
   /* The check of the metric sets has made it, or said why it cannot. */
   if (!patient->setup.plan)
      return (struct finding){VERDICT_NONE};
   if (try_config(patient->setup.plan, patient->fd))
      return diagnose_refusal(patient->message);
   return make_finding(VERDICT_OK, NULL, "the kernel lets this user configure the counters");
}

static struct finding
check_feature(const struct check *check, struct patient *patient)
{
   const struct feature *feature = check->data;
   struct gpuprof_plan_desc desc = feature->desc;
   struct gpuprof_plan *plan = NULL;

   if (!patient->setup.catalog)
      return (struct finding){VERDICT_NONE};

   desc.struct_size = sizeof(desc);
   const int result = gpuprof_plan_create(patient->setup.catalog, &desc, &plan);
   gpuprof_plan_destroy(plan);
   if (result == -ENOTSUP)
      return make_finding(VERDICT_UNSUPPORTED, NULL, "%s", patient->message);

   patient->needs |= NEEDS_GRAPHICS;
   if (patient->obstacle)
      return make_finding(VERDICT_BROKEN, NULL, "see '%s' above", patient->obstacle);
   if (result)
      return make_finding(VERDICT_BROKEN, NULL, "%s", patient->message);
   return make_finding(VERDICT_OK, NULL, "%s%s", feature->usage,
                       desc.for_queries && is_intel(patient)
                          ? ", if the program's Mesa has raw queries for this GPU"
                          : "");
}

static const struct gpuprof_trace_desc whole_trace = {.struct_size = sizeof(whole_trace)};

static const struct feature sampling = {.usage = "gpuprof record -- PROGRAM"};
static const struct feature trace = {{.trace = &whole_trace}, "gpuprof record --trace -- PROGRAM"};
static const struct feature queries = {{.for_queries = true, .allow_passes = true},
                                       "gpuprof record --per submit -- PROGRAM"};

const struct check gpu_checks[] = {
   {"access", check_access},
   {"chip", check_chip},
   {"power level", check_power_level, .is_prerequisite = true},
   {"metric sets", check_metrics, .is_prerequisite = true},
   {"OA unit", check_oa_permission, .is_prerequisite = true},
   {"sampling", check_feature, &sampling, .is_feature = true},
   {"thread trace", check_feature, &trace, .is_feature = true},
   {"queries", check_feature, &queries, .is_feature = true},
   {"PC sampling", check_pc_sampling, .is_feature = true},
   {"disassembly", check_llvm_target},
   {NULL},
};

/* SPDX-License-Identifier: MIT */

/* The checks of 'gpuprof doctor'. None takes anything that a running profiler needs. */

#ifndef TOOLS_DOCTOR_H
#define TOOLS_DOCTOR_H

#include <grp.h>
#include <pwd.h>

#include "tools/setup.h"

/* sysfs gives at most a page. */
#define TEXT_B 4096

enum verdict {
   /* The check does not apply, and gets no row. */
   VERDICT_NONE,
   VERDICT_OK,
   /* Nothing that the user can do would help. */
   VERDICT_UNSUPPORTED,
   /* Profiling works, but something optional does not. */
   VERDICT_LIMITED,
   VERDICT_BROKEN,
};

/* The caller frees both strings. The fix is a line for a POSIX shell, or NULL. */
struct finding {
   enum verdict verdict;
   char *detail;
   char *fix;
};

/* The ways into a program that this machine's GPUs have a use for. */
enum need {
   NEEDS_GRAPHICS = 1 << 0,
   NEEDS_COMPUTE = 1 << 1,
};

/* One GPU. Each check may use what the earlier ones have left here. */
struct patient {
   const struct device *device;
   const char *metrics_path;
   /* The path is from --metrics, which overrides the variable. */
   bool has_metrics_flag;
   int fd;
   struct setup setup;
   /* KFD's id and target; 0 and "" where it has none. */
   uint32_t gpu_id;
   char target[16];
   /* The check that keeps the counters from being used, or NULL. */
   const char *obstacle;
   /* enum need bits, for all that the GPU supports. */
   uint32_t needs;
   /* The library's last message. */
   char message[1024];
};

struct check {
   const char *name;
   /* The patient is NULL for a check of the software. */
   struct finding (*run)(const struct check *check, struct patient *patient);
   const void *data;
   /* If it is ok, something can be profiled. */
   bool is_feature;
   /* If it is broken, so are sampling, traces and queries. */
   bool is_prerequisite;
   /* enum need bits. Software that is broken but not needed is only a limit. */
   uint32_t needed_for;
};

/* Each ends with a check that has no name. */
extern const struct check gpu_checks[], software_checks[];

struct finding
check_pc_sampling(const struct check *check, struct patient *patient);

struct finding
check_power_level(const struct check *check, struct patient *patient);

struct finding
check_llvm_target(const struct check *check, struct patient *patient);

/* All zero if KFD does not list the GPU. */
struct kfd_gpu {
   uint32_t id;
   char target[16];
   bool simulated;
};

struct kfd_gpu
find_kfd_gpu(const char *node);

/* Whether the chip with the patient's gpu_id could be sampled, given the right kernel. */
bool
has_pc_sampling(struct patient *patient);

/* Why the chip or the kernel cannot sample PCs, for the caller to free. NULL if they can, or if
 * something else is in the way, such as a permission.
 */
char *
find_pc_sampling_lack(uint32_t gpu_id);

/* Why there is no render node, from the folder in which sysfs lists the PCI devices. */
struct finding
diagnose_absence(const char *pci_path);

enum package {
   PACKAGE_AMDGPU,
   PACKAGE_LLVM,
   NUM_PACKAGES,
};

/* For this machine's package manager; NULL if that or its package is not known. */
const char *
get_install_command(enum package package);

/* The fix is copied, and may be NULL. */
struct finding
make_finding(enum verdict verdict, const char *fix, const char *format, ...) PRINTFLIKE(3, 4);

/* Why a device node did not open, given the errno. */
struct finding
diagnose_node(const char *path, int error);

/* The same for a node that a group may open, which this process is not in. */
struct finding
diagnose_group(const char *path, const struct group *group, const struct passwd *user);

/* Keeps the library's messages in the patient. */
struct gpuprof_log
get_patient_log(struct patient *patient);

/* Returns the text, which is empty if the file cannot be read. */
char *
read_attribute(const char *folder, const char *name, char text[TEXT_B]);

/* One word for a shell. The caller frees it. */
char *
quote_for_shell(const char *text);

#endif

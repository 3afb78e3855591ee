/* SPDX-License-Identifier: MIT */

/* What i915 and xe have in common: describing a device, and giving it a configuration. */

#include "intel/intel_kernel.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <xf86drm.h>

#include "common/log.h"

int
intel_ioctl(int fd, unsigned long request, void *argument)
{
   const int result = drmIoctl(fd, request, argument);

   return result < 0 ? -errno : result;
}

uint64_t
intel_read_sysfs(int drm_fd, const char *name)
{
   char path[PATH_MAX], text[32];
   struct stat node;

   char *primary = fstat(drm_fd, &node) ? NULL : drmGetPrimaryDeviceNameFromFd(drm_fd);
   if (!primary)
      return 0;
   snprintf(path, sizeof(path), "/sys/dev/char/%u:%u/device/drm/%s/%s", major(node.st_rdev),
            minor(node.st_rdev), basename(primary), name);
   free(primary);

   FILE *file = fopen(path, "re");
   if (!file)
      return 0;

   const uint64_t value = fgets(text, sizeof(text), file) ? strtoull(text, NULL, 10) : 0;
   fclose(file);
   return value;
}

int
intel_fail_refused(const struct intel_chip *chip, int error, const char *action)
{
   const struct intel_kernel *kernel = intel_get_kernel(chip);
   const struct gpuprof_log *log = &chip->base.log;

   if (error == -EACCES || error == -EPERM) {
      return gp_fail(log, -EACCES, "%s does not let this user %s; allow it with 'sudo sysctl %s=0'",
                     kernel->name, action, kernel->paranoid_sysctl);
   }
   if (error == -EBUSY)
      return gp_fail(log, error,
                     "another profiler holds the GPU's OA unit, which serves one at a time");

   errno = -error;
   return gp_fail(log, error, "%s would not %s: %m", kernel->name, action);
}

int
intel_chip_from_fd(int drm_fd, bool simulated, const struct gpuprof_log *log,
                   struct gpuprof_chip **out)
{
   drmVersion *version = drmGetVersion(drm_fd);
   if (!version)
      return gp_fail_no_memory(log);

   const struct intel_kernel *kernel =
      strcmp(version->name, intel_xe.name) ? &intel_i915 : &intel_xe;
   drmFreeVersion(version);

   struct gpuprof_intel_chip_desc desc = {.struct_size = sizeof(desc), .simulated = simulated};
   const int result = kernel->describe(drm_fd, &desc);

   /* An older GPU has no topology to describe, and is better refused by its id. */
   if (result && (!desc.pci_device_id || intel_platform_find(desc.pci_device_id))) {
      errno = -result;
      return gp_fail(log, result, "%s would not describe the GPU: %m", kernel->name);
   }
   return gpuprof_chip_create_intel(&desc, log, out);
}

static int
make_guid(char guid[INTEL_GUID_B])
{
   uint16_t words[8];

   if (getrandom(words, sizeof(words), 0) < 0)
      return -errno;
   snprintf(guid, INTEL_GUID_B, "%04x%04x-%04x-%04x-%04x-%04x%04x%04x", words[0], words[1],
            words[2], words[3], words[4], words[5], words[6], words[7]);
   return 0;
}

static int
replace_config(const struct intel_plan *plan, int drm_fd, const char *guid)
{
   const struct intel_kernel *kernel = intel_get_kernel(plan->chip);
   const int result = kernel->add_config(plan, drm_fd, guid);
   if (result != -EADDRINUSE)
      return result;

   char name[sizeof("metrics//id") + INTEL_GUID_B];
   snprintf(name, sizeof(name), "metrics/%s/id", guid);
   kernel->remove_config(drm_fd, intel_read_sysfs(drm_fd, name));
   return kernel->add_config(plan, drm_fd, guid);
}

int
gpuprof_intel_add_config(const struct gpuprof_plan *base, int drm_fd, const char *guid,
                         uint64_t *config_id)
{
   const struct intel_plan *plan = intel_plan(base);
   char new_guid[INTEL_GUID_B];

   if (gp_plan_check_single(base))
      return -ENOTSUP;
   if (!plan)
      return gp_fail(&base->chip->log, -EINVAL, "only Intel GPUs have OA configurations");
   if (guid && strlen(guid) != INTEL_GUID_B - 1)
      return gp_fail(&base->chip->log, -EINVAL, "'%s' is not a GUID", guid);

   uint32_t num_registers = 0;
   for (unsigned kind = 0; kind < INTEL_NUM_REGISTER_KINDS; kind++)
      num_registers += plan->config[kind].count;
   if (!num_registers) {
      return gp_fail(&base->chip->log, -EINVAL,
                     "%s sets no register, so the kernel cannot measure it; choose another set",
                     plan->set_name);
   }

   int result = guid ? 0 : make_guid(new_guid);
   if (!result)
      result = replace_config(plan, drm_fd, guid ? guid : new_guid);
   if (result < 0)
      return intel_fail_refused(plan->chip, result, "configure the GPU's counters");

   *config_id = result;
   return 0;
}

uint64_t
gpuprof_intel_get_oa_format(const struct gpuprof_plan *base)
{
   const struct intel_plan *plan = intel_plan(base);

   if (!plan)
      return 0;
   return plan->chip->desc.kernel == GPUPROF_INTEL_XE ? plan->format->xe_property
                                                      : plan->format->i915_id;
}

void
gpuprof_intel_remove_config(const struct gpuprof_plan *base, int drm_fd, uint64_t config_id)
{
   const struct intel_plan *plan = intel_plan(base);

   /* It may be gone: ANV removes a configuration that it releases. */
   if (plan)
      intel_get_kernel(plan->chip)->remove_config(drm_fd, config_id);
}

/* SPDX-License-Identifier: MIT */

/* The kernel takes most things back when a process ends, so only the process itself can see whether
 * a capture gives them back in time.
 */

#include <amdgpu_drm.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "selftest/workload.h"
#include "util/clock.h"

#define DEVICE_FOLDER "/sys/class/drm/%s/device"

/* A capture ends on a thread of its own, which first writes all its jobs. */
#define PATIENCE_MS 10000
#define POLL_MS     10

/* Linux, drivers/gpu/drm/amd/pm/amdgpu_pm.c, and i915_perf.c or xe_oa.c for the configurations. */
struct holdings {
   char power_level[32];
   unsigned num_configs;
};

static unsigned
count_configs(const char *node, const char *card)
{
   char path[PATH_MAX];
   unsigned count = 0;

   snprintf(path, sizeof(path), DEVICE_FOLDER "/drm/%s/metrics", basename(node), card);
   DIR *folder = opendir(path);
   if (!folder)
      return 0;
   for (const struct dirent *entry; (entry = readdir(folder));)
      count += entry->d_name[0] != '.';
   closedir(folder);
   return count;
}

static struct holdings
read_holdings(const char *node)
{
   struct holdings holdings = {0};
   char path[PATH_MAX];

   snprintf(path, sizeof(path), DEVICE_FOLDER "/power_dpm_force_performance_level", basename(node));
   FILE *file = fopen(path, "re");
   if (file && fgets(holdings.power_level, sizeof(holdings.power_level), file))
      holdings.power_level[strcspn(holdings.power_level, "\n")] = '\0';
   if (file)
      fclose(file);

   snprintf(path, sizeof(path), DEVICE_FOLDER "/drm", basename(node));
   DIR *folder = opendir(path);
   for (const struct dirent *entry; folder && (entry = readdir(folder));) {
      if (!strncmp(entry->d_name, "card", strlen("card")))
         holdings.num_configs += count_configs(node, entry->d_name);
   }
   if (folder)
      closedir(folder);
   return holdings;
}

/* Closing the node gives the VMID back. Returns an errno. */
static int
try_vmid(const char *node)
{
   union drm_amdgpu_vm request = {.in.op = AMDGPU_VM_OP_RESERVE_VMID};
   const int fd = open(node, O_RDWR | O_CLOEXEC);
   const int error = fd < 0 || ioctl(fd, DRM_IOCTL_AMDGPU_VM, &request) ? errno : 0;

   if (fd >= 0)
      close(fd);
   return error;
}

static bool
wait_a_little(uint64_t deadline_ns)
{
   gp_sleep(POLL_MS * NS_PER_MS);
   return gp_get_time_ns(CLOCK_MONOTONIC) < deadline_ns;
}

static bool
is_same(struct holdings a, struct holdings b)
{
   return !strcmp(a.power_level, b.power_level) && a.num_configs == b.num_configs;
}

void
watch_kernel(const char *node, unsigned moment)
{
   static struct holdings before;
   const uint64_t deadline_ns = gp_get_time_ns(CLOCK_MONOTONIC) + PATIENCE_MS * NS_PER_MS;
   struct holdings now = read_holdings(node);

   if (moment == BEFORE_CAPTURE)
      before = now;
   while (moment == AFTER_CAPTURE && !is_same(now, before) && wait_a_little(deadline_ns))
      now = read_holdings(node);
   tell("power", "%s", now.power_level);
   tell("configs", "%u", now.num_configs);

   /* Only amdgpu has a power level. */
   if (moment == AFTER_CAPTURE && *now.power_level) {
      int error = try_vmid(node);

      while (error && wait_a_little(deadline_ns))
         error = try_vmid(node);
      tell("vmid", "%d", error);
   }
}

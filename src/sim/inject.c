/* SPDX-License-Identifier: MIT */

#include "sim/inject.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sim/kfd/chip.h"
#include "sim/log.h"
#include "util/array.h"

/* Linux gives a graphics job as long: amdgpu_device_get_job_timeout_settings(). */
#define DEFAULT_TIMEOUT_MS 10000
#define MAX_DELAY_MS       3600000

struct refusal {
   char name[40];
   int error;
   long first_call, last_call;
   long calls;
};

struct sim_injection sim_injection;
static struct gp_array refusals;

static const struct {
   const char *name;
   long *value;
   long min, max;
} settings[] = {
   {"lose_device", &sim_injection.lost_job, 1, INT_MAX},
   {"lose_pstate", &sim_injection.pstate_job, 1, INT_MAX},
   {"drift", &sim_injection.drift_ppm, -500000, 500000},
   {"slow", &sim_injection.slow_ms, 0, MAX_DELAY_MS},
   {"slow_wait", &sim_injection.slow_wait_ms, 0, MAX_DELAY_MS},
   {"timeout", &sim_injection.timeout_ms, 1, MAX_DELAY_MS},
   {"forced_pstate", &sim_injection.forced_pstate, 0, 1},
   {"trace_overflow", &sim_injection.overflow_wave, 1, INT_MAX},
   {"zero_counters", &sim_injection.zero_counters, 0, 1},
   {"scale_counters", &sim_injection.counter_percent, 1, 10000},
   {"swap_wires", &sim_injection.swap_wires, 0, 1},
   {"dead_engines", &sim_injection.dead_engines, 0, INT_MAX},
   {"dead_l2", &sim_injection.dead_l2, 0, INT_MAX},
   {"thin_samples", &sim_injection.kept_sample, 1, INT_MAX},
   {"drop_waves", &sim_injection.dropped_wave, 1, INT_MAX},
   {"corrupt_trace", &sim_injection.corrupt_line, 1, INT_MAX},
   {"drop_markers", &sim_injection.drop_markers, 0, 1},
   {"stuck_pstate", &sim_injection.stuck_pstate, 0, 1},
   {"no_contexts", &sim_injection.no_contexts, 0, 1},
   {"pc_offset", &sim_injection.pc_offset_B, 0, INT_MAX},
   {"deny_render", &sim_injection.deny_render, 0, 1},
   {"deny_kfd", &sim_injection.deny_kfd, 0, 1},
   {"node_group", &sim_injection.node_group, 0, INT_MAX},
   {"paranoid", &sim_injection.paranoid, 0, 1},
   {"oa_busy", &sim_injection.oa_busy, 0, 1},
   {"lose_report", &sim_injection.lost_report, 1, INT_MAX},
   {"overflow", &sim_injection.overflow_report, 1, INT_MAX},
   {"slow_read", &sim_injection.slow_read_ms, 0, MAX_DELAY_MS},
   {"counter_wrap", &sim_injection.counter_wrap, 0, 1},
   {"timestamp_wrap", &sim_injection.timestamp_wrap_ms, 1, MAX_DELAY_MS},
   {"gpus", &sim_injection.gpus, 1, SIM_KFD_MAX_GPUS},
   {"debugger", &sim_injection.debugger, 0, 1},
   {"other_host_trap", &sim_injection.other_host_trap_us, 1, INT_MAX},
   {"other_stochastic", &sim_injection.other_stochastic_cycles, 256, INT_MAX},
   {"pcs_revision", &sim_injection.pcs_revision, 1, 9999},
   {"pcs_overflow", &sim_injection.pcs_overflow, 0, 1},
};

static int
find_errno(const char *name)
{
   for (int error = 1; error <= EHWPOISON; error++) {
      const char *known = strerrorname_np(error);
      if (known && !strcasecmp(known, name))
         return error;
   }
   return 0;
}

/* The parsers return NULL, or what is wrong. `value` is ERRNO, ERRNO@N or ERRNO@N+. */
static const char *
parse_refusal(const char *name, char *value)
{
   struct refusal refusal = {.first_call = 1, .last_call = LONG_MAX};

   snprintf(refusal.name, sizeof(refusal.name), "%s", name);
   refusal.error = find_errno(strsep(&value, "@"));
   if (!refusal.error)
      return "expected an errno name such as EBUSY";

   if (value) {
      char *end;
      refusal.first_call = strtol(value, &end, 10);
      if (refusal.first_call < 1 || (*end && strcmp(end, "+") != 0))
         return "expected @N or @N+, counting calls from 1";
      if (!*end)
         refusal.last_call = refusal.first_call;
   }
   return gp_array_append(&refusals, &refusal, sizeof(refusal)) ? "out of memory" : NULL;
}

static const char *
parse_item(const char *name, char *value, bool (*is_call)(const char *name))
{
   if (!value)
      return "expected NAME=VALUE";

   for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
      if (strcasecmp(name, settings[i].name) != 0)
         continue;

      char *end;
      long number = strtol(value, &end, 10);
      if (end == value || *end || number < settings[i].min || number > settings[i].max)
         return "not a whole number in range";
      *settings[i].value = number;
      return NULL;
   }
   return is_call(name) ? parse_refusal(name, value) : "no such ioctl or fault";
}

int
sim_inject_init(bool (*is_call)(const char *name))
{
   sim_injection = (struct sim_injection){.timeout_ms = DEFAULT_TIMEOUT_MS};
   gp_array_finish(&refusals);

   const char *variable = secure_getenv("GPUPROF_SIM_INJECT");
   char *list = strdup(variable ? variable : "");
   if (!list)
      return -ENOMEM;

   const char *problem = NULL;
   for (char *rest = list; rest && !problem;) {
      char *value = strsep(&rest, ", ");
      if (!*value)
         continue;

      const char *name = strsep(&value, "=");
      problem = parse_item(name, value, is_call);
      if (problem)
         sim_report("error", "GPUPROF_SIM_INJECT: %s: %s", name, problem);
   }
   free(list);
   return problem ? -EINVAL : 0;
}

int
sim_inject_refusal(const char *name)
{
   int result = 0;

   gp_array_foreach(&refusals, struct refusal, refusal) {
      if (strcasecmp(refusal->name, name) != 0)
         continue;

      refusal->calls++;
      if (refusal->calls >= refusal->first_call && refusal->calls <= refusal->last_call)
         result = -refusal->error;
   }
   return result;
}

/* SPDX-License-Identifier: MIT */

/* The names of raw counters: GPU_TIME, GPU_CLOCK, A7, B0, C2, PEC3 and PERFCNT1. */

#include <errno.h>

#include "intel/metrics/intel_metrics.h"
#include "util/ascii.h"

#define PERFCNT_PREFIX "PERFCNT"

static const char *const clock_names[] = {"GPU_TIME", "GPU_CLOCK"};

/* The number after a prefix, of one digit or two with no leading zero; otherwise -1. */
static int
get_number(const char *name, const char *prefix)
{
   if (strncmp(name, prefix, strlen(prefix)) != 0)
      return -1;

   const char *digits = name + strlen(prefix);
   if (!gp_ascii_is_digit(digits[0]))
      return -1;
   if (!digits[1])
      return digits[0] - '0';
   if (digits[0] == '0' || !gp_ascii_is_digit(digits[1]) || digits[2])
      return -1;
   return 10 * (digits[0] - '0') + digits[1] - '0';
}

bool
intel_has_raw_counter(enum intel_oa_format_id format, bool for_queries, const char *name)
{
   for (unsigned i = 0; i < ARRAY_SIZE(clock_names); i++) {
      if (strcmp(name, clock_names[i]) == 0)
         return true;
   }
   for (const struct intel_oa_run *run = intel_oa_formats[format].runs; run->prefix; run++) {
      const int number = get_number(name, run->prefix);
      if (number >= run->first && number < run->first + run->count)
         return true;
   }

   const int perfcnt = get_number(name, PERFCNT_PREFIX);
   return for_queries && perfcnt >= 0 && perfcnt < INTEL_NUM_PERFCNT;
}

/* A name means the same on every chip. The plan checks that its set's reports have the counter. */
bool
intel_find_raw_counter(const struct gpuprof_chip *chip, const char *name, size_t length,
                       struct gp_event *event)
{
   if (length >= GP_BLOCK_NAME_B)
      return false;

   *event = (struct gp_event){.instance = GP_WHOLE_CHIP};
   for (size_t i = 0; i < length; i++)
      event->block[i] = name[i] >= 'a' && name[i] <= 'z' ? name[i] - 'a' + 'A' : name[i];

   for (unsigned format = 0; format < INTEL_OA_NUM_FORMATS; format++) {
      if (intel_has_raw_counter(format, true, event->block))
         return true;
   }
   return false;
}

int
intel_check_event(const struct gpuprof_chip *chip, struct gp_event *event, char reason[GP_REASON_B])
{
   snprintf(reason, GP_REASON_B, "%s has no block %s; its raw counters have names like %s",
            chip->info.name, event->block,
            intel_chip(chip)->platform->format == INTEL_OA_PEC64U64 ? "PEC3" : "A7, B0 and C2");
   return -ENOENT;
}

uint32_t
intel_get_plan_signals(const struct intel_chip *chip, enum intel_oa_format_id format_id,
                       bool for_queries, struct gp_signal *signals)
{
   const struct intel_oa_format *format = &intel_oa_formats[format_id];
   uint32_t count =
      intel_oa_get_signals(format, intel_platform_get_time_shift(chip->platform), signals);

   for (uint32_t i = 0; for_queries && i < INTEL_NUM_PERFCNT; i++, count++) {
      signals[count] = (struct gp_signal){
         .event.instance = GP_WHOLE_CHIP,
         .kind = GP_SIGNAL_RUNNING,
         .low = {format->size_B + i * sizeof(uint64_t), sizeof(uint64_t)},
      };
      snprintf(signals[count].event.block, GP_BLOCK_NAME_B, PERFCNT_PREFIX "%u", i);
   }
   return count;
}

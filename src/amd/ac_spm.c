/* SPDX-License-Identifier: MIT */

#include "amd/ac_spm.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/log.h"

static struct gp_signal
get_signal(const struct ac_spm *spm, const struct ac_spm_counter *counter)
{
   const struct ac_spm_unit *unit = ac_spm_get_unit(spm, counter);
   const bool is_level = ac_event_is_level(spm->chip, unit->block->id, counter->event);

   struct gp_signal signal = {
      .event = {.id = counter->event, .instance = unit->instance, .wide = counter->wide},
      .kind = is_level ? GP_SIGNAL_LEVEL : GP_SIGNAL_DELTA,
      .low = {counter->offsets_B[__builtin_ctz(counter->halves)], sizeof(uint16_t)},
   };
   if (counter->wide)
      signal.high = (struct gp_field){counter->offsets_B[AC_SPM_HIGH], sizeof(uint16_t)};

   strncpy(signal.event.block, ac_block_get_name(unit->block->id), sizeof(signal.event.block) - 1);
   return signal;
}

static int
describe_layout(struct ac_spm *spm)
{
   const uint32_t num_signals = gp_array_count(&spm->counters, struct ac_spm_counter);
   struct gp_signal *signals = calloc(MAX2(num_signals, 1), sizeof(*signals));
   if (!signals)
      return gp_fail_no_memory(&spm->chip->base.log);

   for (uint32_t i = 0; i < num_signals; i++)
      signals[i] = get_signal(spm, gp_array_at(&spm->counters, struct ac_spm_counter, i));
   qsort(signals, num_signals, sizeof(*signals), ac_compare_signals);

   spm->layout = (struct gp_layout){
      .sample_size_B = ac_spm_get_sample_size(spm),
      .timestamp_offset_B = 0,
      .interval_clocks = spm->interval_clocks,
      .num_signals = num_signals,
      .signals = signals,
   };
   return 0;
}

int
ac_init_spm(const struct ac_chip *chip, const struct gp_event *events, uint32_t num_events,
            uint64_t interval_clocks, struct ac_spm *spm)
{
   if (interval_clocks < AC_SPM_MIN_INTERVAL || interval_clocks > AC_SPM_MAX_INTERVAL) {
      return gp_fail(&chip->base.log, -ERANGE,
                     "an interval of %" PRIu64 " clocks is out of range: %s takes %u to %u",
                     interval_clocks, chip->base.info.name, AC_SPM_MIN_INTERVAL,
                     AC_SPM_MAX_INTERVAL);
   }

   *spm = (struct ac_spm){.chip = chip, .interval_clocks = interval_clocks};

   int result = ac_spm_select_counters(spm, events, num_events);
   if (!result)
      result = ac_spm_lay_out_sample(spm);
   if (!result)
      result = describe_layout(spm);
   if (result)
      ac_destroy_spm(spm);
   return result;
}

void
ac_destroy_spm(struct ac_spm *spm)
{
   gp_array_finish(&spm->units);
   gp_array_finish(&spm->counters);
   free(spm->muxsels);
   free(spm->layout.signals);
   *spm = (struct ac_spm){0};
}

/* SPDX-License-Identifier: MIT */

/* Lays out a sample and fills the muxsel RAMs, by the rules of AddSpmTrace in PAL's
 * gfx*PerfExperiment.cpp.
 */

#include <stdlib.h>
#include <string.h>

#include "amd/ac_family.h"
#include "amd/ac_spm.h"
#include "common/log.h"
#include "registers/field.h"

/* The slots taken in each segment's even and odd lines. */
struct slot_counts {
   uint32_t taken[AC_SPM_NUM_SEGMENTS][2];
};

static const struct slot_counts timestamp_only = {
   .taken[AC_SPM_GLOBAL_SEGMENT][AC_SPM_LOW] = AC_SPM_TIMESTAMP_SLOTS,
};

/* Lines alternate, starting with an even one, and may end on either kind. */
static uint32_t
count_lines(const uint32_t taken[2])
{
   const uint32_t even = DIV_ROUND_UP(taken[AC_SPM_LOW], AC_SPM_LINE_SLOTS);
   const uint32_t odd = DIV_ROUND_UP(taken[AC_SPM_HIGH], AC_SPM_LINE_SLOTS);

   return even > odd ? 2 * even - 1 : 2 * odd;
}

static void
size_segments(struct ac_spm *spm)
{
   struct slot_counts slots = timestamp_only;

   gp_array_foreach(&spm->counters, struct ac_spm_counter, counter) {
      uint32_t *taken = slots.taken[ac_spm_unit_get_segment(ac_spm_get_unit(spm, counter))];
      for (unsigned half = AC_SPM_LOW; half <= AC_SPM_HIGH; half++)
         taken[half] += counter->halves >> half & 1;
   }

   for (uint32_t i = 0; i < AC_SPM_NUM_SEGMENTS; i++)
      spm->segments[i].num_lines = count_lines(slots.taken[i]);
}

static void
place_segments(struct ac_spm *spm)
{
   const struct ac_chip *chip = spm->chip;
   const enum ac_segment_rule rule = chip->generation->segment_rule;
   const uint32_t global_lines = spm->segments[AC_SPM_GLOBAL_SEGMENT].num_lines;

   uint32_t common_lines = rule == AC_SEGMENTS_EQUAL ? global_lines : 0;
   for (uint32_t se = 0; se < chip->desc.num_se; se++)
      common_lines = MAX2(common_lines, spm->segments[se].num_lines);

   uint32_t line = global_lines;
   for (uint32_t se = 0; se < chip->desc.num_se; se++) {
      struct ac_spm_segment *segment = &spm->segments[se];
      const bool is_active = chip->se_mask & BITFIELD_BIT(se);

      if (rule != AC_SEGMENTS_PACKED && is_active)
         segment->num_lines = common_lines;
      segment->first_line = line;
      line += rule == AC_SEGMENTS_PADDED ? common_lines : segment->num_lines;
   }

   const uint32_t die_engines = MAX2(chip->family->num_se, chip->desc.num_se);
   spm->sample_lines = rule == AC_SEGMENTS_EQUAL ? global_lines + die_engines * common_lines : line;
}

static int
refuse_lines(const struct ac_spm *spm, const char *part, uint32_t lines, uint32_t limit)
{
   return gp_fail(&spm->chip->base.log, -ENOSPC,
                  "too many counters: %s would take %u lines of %u values, and %s allows %u; drop "
                  "some, or capture them in a second run",
                  part, lines, AC_SPM_LINE_SLOTS, spm->chip->base.info.name, limit);
}

static int
check_limits(const struct ac_spm *spm)
{
   for (uint32_t i = 0; i < AC_SPM_NUM_SEGMENTS; i++) {
      if (spm->segments[i].num_lines > ac_spm_get_ram(spm, i)->max_lines) {
         return refuse_lines(spm,
                             i == AC_SPM_GLOBAL_SEGMENT ? "the global blocks" : "a shader engine",
                             spm->segments[i].num_lines, ac_spm_get_ram(spm, i)->max_lines);
      }
   }

   const uint32_t max_lines = spm->chip->generation->max_sample_lines;
   return spm->sample_lines > max_lines
             ? refuse_lines(spm, "a sample", spm->sample_lines, max_lines)
             : 0;
}

static uint16_t
get_muxsel(const struct ac_muxsel_format *format, const struct ac_spm_unit *unit, uint32_t wire,
           enum ac_spm_half half)
{
   return REG_FIELD(format->counter, (2 * wire + half) ^ unit->block->muxsel_counter_flip) |
          REG_FIELD(format->block, unit->block->muxsel_block) |
          REG_FIELD(format->instance, unit->location.muxsel_instance) |
          (unit->location.sa ? format->sa : 0);
}

static void
fill_muxsels(struct ac_spm *spm)
{
   const struct ac_generation *generation = spm->chip->generation;
   struct slot_counts slots = timestamp_only;

   memcpy(spm->muxsels, generation->timestamp_muxsels, sizeof(generation->timestamp_muxsels));

   gp_array_foreach(&spm->counters, struct ac_spm_counter, counter) {
      const struct ac_spm_unit *unit = ac_spm_get_unit(spm, counter);
      const uint32_t segment = ac_spm_unit_get_segment(unit);

      for (unsigned half = AC_SPM_LOW; half <= AC_SPM_HIGH; half++) {
         if (!(counter->halves & BITFIELD_BIT(half)))
            continue;

         const uint32_t n = slots.taken[segment][half]++;
         const uint32_t line = spm->segments[segment].first_line + n / AC_SPM_LINE_SLOTS * 2 + half;
         const uint32_t slot = line * AC_SPM_LINE_SLOTS + n % AC_SPM_LINE_SLOTS;

         spm->muxsels[slot] =
            get_muxsel(&ac_spm_get_ram(spm, segment)->format, unit, counter->wire, half);
         counter->offsets_B[half] = slot * sizeof(uint16_t);
      }
   }
}

int
ac_spm_lay_out_sample(struct ac_spm *spm)
{
   size_segments(spm);
   place_segments(spm);

   const int result = check_limits(spm);
   if (result)
      return result;

   spm->muxsels = calloc(spm->sample_lines, AC_SPM_LINE_B);
   if (!spm->muxsels)
      return gp_fail_no_memory(&spm->chip->base.log);

   fill_muxsels(spm);
   return 0;
}

/* SPDX-License-Identifier: MIT */

/* Gives each counter a select register and a wire. The select formats are those of AddSpmCounter in
 * PAL's gfx*PerfExperiment.cpp.
 */

#include "amd/ac_spm.h"
#include "common/log.h"
#include "registers/amd_perfmon.h"

#define BOTH_HALVES (BITFIELD_BIT(AC_SPM_LOW) | BITFIELD_BIT(AC_SPM_HIGH))

/* How a style of block arranges its wires. */
static const struct style {
   /* The wires that must all be 16-bit or all 32-bit, and the modules that drive them. */
   uint8_t group_wires;
   uint8_t group_modules;
   bool always_wide;
   /* What an ordinary event can add in one clock, where that is more than 1. */
   uint8_t events_per_clock;
} styles[] = {
   [AC_STYLE_GENERIC] = {.group_wires = 2, .group_modules = 1},
   [AC_STYLE_SQG] = {.group_wires = 1, .group_modules = 1, .always_wide = true},
   [AC_STYLE_SQ_WGP] = {.group_wires = 1, .group_modules = 2, .events_per_clock = AC_SIMDS_PER_WGP},
   [AC_STYLE_USER_DATA] = {.group_wires = 1, .always_wide = true},
};

static uint32_t
get_num_wires(const struct ac_block *block)
{
   const uint32_t group_modules = styles[block->style].group_modules;

   return group_modules ? block->num_modules / group_modules * styles[block->style].group_wires : 1;
}

static struct ac_spm_counter *
get_counter(const struct ac_spm *spm, const struct ac_spm_unit *unit, uint32_t index)
{
   return gp_array_at(&spm->counters, struct ac_spm_counter, unit->counters[index]);
}

static int
refuse_unit(const struct ac_spm *spm, const struct ac_spm_unit *unit, int extra_event)
{
   const struct ac_block *block = unit->block;
   const uint32_t num_wires = get_num_wires(block);
   char limit[64], events[(AC_SPM_MAX_UNIT_COUNTERS + 1) * sizeof(" 0x3ff:32")];
   int length = 0;

   if (styles[block->style].always_wide)
      snprintf(limit, sizeof(limit), "%u events", num_wires);
   else
      snprintf(limit, sizeof(limit), "%u events (%u if 32-bit)", 2 * num_wires, num_wires);

   for (uint32_t i = 0; i < unit->num_counters; i++) {
      const struct ac_spm_counter *counter = get_counter(spm, unit, i);
      const bool by_choice = counter->wide && !styles[block->style].always_wide;
      length += sprintf(events + length, " 0x%x%s", counter->event, by_choice ? ":32" : "");
   }
   if (extra_event >= 0)
      sprintf(events + length, " 0x%x ...", extra_event);

   return gp_fail(&spm->chip->base.log, -ENOSPC,
                  "too many counters: %s streams at most %s on %s, and these need%s; drop some, "
                  "or capture them in a second run",
                  ac_block_get_name(block->id), limit, spm->chip->base.info.name, events);
}

/* A block's units are added together, so that each can be found from the first. */
static int
add_units(struct ac_spm *spm, const struct ac_block *block)
{
   for (uint32_t i = 0; i < ac_block_get_num_instances(spm->chip, block); i++) {
      struct ac_spm_unit unit = {.block = block, .instance = i};

      if (ac_block_locate(spm->chip, block, i, &unit.location) &&
          gp_array_append(&spm->units, &unit, sizeof(unit)))
         return gp_fail_no_memory(&spm->chip->base.log);
   }
   return 0;
}

static int
add_counter(struct ac_spm *spm, uint32_t unit_index, const struct gp_event *event)
{
   struct ac_spm_unit *unit = gp_array_at(&spm->units, struct ac_spm_unit, unit_index);

   for (uint32_t i = 0; i < unit->num_counters; i++) {
      struct ac_spm_counter *counter = get_counter(spm, unit, i);
      if (counter->event == event->id) {
         counter->wide |= event->wide;
         return 0;
      }
   }

   if (unit->num_counters == AC_SPM_MAX_UNIT_COUNTERS)
      return refuse_unit(spm, unit, event->id);

   const uint32_t index = gp_array_count(&spm->counters, struct ac_spm_counter);
   const struct ac_spm_counter counter = {
      .unit = unit_index,
      .event = event->id,
      .wide = event->wide || styles[unit->block->style].always_wide,
   };
   if (gp_array_append(&spm->counters, &counter, sizeof(counter)))
      return gp_fail_no_memory(&spm->chip->base.log);

   unit->counters[unit->num_counters++] = index;
   return 0;
}

struct unit_range {
   uint32_t first, end;
};

static int
add_event(struct ac_spm *spm, struct gp_event event, struct unit_range ranges[AC_NUM_BLOCK_IDS])
{
   char reason[GP_REASON_B];
   int result = ac_check_event(&spm->chip->base, &event, reason);
   if (result)
      return gp_fail(&spm->chip->base.log, result, "%s", reason);

   const int id = ac_block_find_id(event.block);
   struct unit_range *range = &ranges[id];
   if (!range->end) {
      range->first = gp_array_count(&spm->units, struct ac_spm_unit);
      result = add_units(spm, ac_chip_get_block(spm->chip, id));
      range->end = gp_array_count(&spm->units, struct ac_spm_unit);
   }

   for (uint32_t i = range->first; !result && i < range->end; i++) {
      if (event.instance == GP_ALL_INSTANCES ||
          event.instance == gp_array_at(&spm->units, struct ac_spm_unit, i)->instance)
         result = add_counter(spm, i, &event);
   }
   return result;
}

/* A level must not be reset by its samples, which is what the unclamped modes are for. */
static uint32_t
get_mode(const struct ac_spm *spm, const struct ac_spm_unit *unit,
         const struct ac_spm_counter *counter)
{
   if (ac_event_is_level(spm->chip, unit->block->id, counter->event))
      return counter->wide ? SPM_MODE_32BIT_NO_CLAMP : SPM_MODE_16BIT_NO_CLAMP;
   return counter->wide ? SPM_MODE_32BIT_CLAMP : SPM_MODE_16BIT_CLAMP;
}

/* Put a counter on a half of the unit's wires, counted from the low half of wire 0. */
static void
program_select(const struct ac_spm *spm, struct ac_spm_unit *unit, struct ac_spm_counter *counter,
               uint32_t position)
{
   const struct ac_generation *generation = spm->chip->generation;
   const uint32_t wire = position / 2, half = position % 2;
   const uint32_t mode = get_mode(spm, unit, counter);
   const uint32_t sq_select = REG_FIELD(SQ_PERF_SEL, counter->event) |
                              REG_FIELD(SQ_SPM_MODE, mode) | generation->sq_select_bits;

   counter->wire = unit->location.first_wire + wire;
   counter->halves = counter->wide ? BOTH_HALVES : BITFIELD_BIT(half);

   switch (unit->block->style) {
   case AC_STYLE_GENERIC:
      unit->selects[wire / 2][0] |= REG_FIELD(PERF_CNTR_MODE, mode);
      unit->selects[wire / 2][wire % 2] |=
         half ? REG_FIELD(PERF_SEL_HIGH, counter->event) : REG_FIELD(PERF_SEL_LOW, counter->event);
      unit->num_modules = wire / 2 + 1;
      break;
   case AC_STYLE_SQG:
      unit->selects[unit->num_modules++][0] = sq_select;
      break;
   case AC_STYLE_SQ_WGP:
      unit->selects[unit->num_modules++][0] = sq_select;
      if (counter->wide)
         unit->selects[unit->num_modules++][0] = generation->sq_unused_select;
      break;
   case AC_STYLE_USER_DATA:
      break;
   }
}

/* The 32-bit counters go first. A wire that they leave over in a group has its mode already, so a
 * 16-bit counter is widened to use it. So are those that the interval could saturate, given room.
 */
static int
assign_wires(const struct ac_spm *spm, struct ac_spm_unit *unit)
{
   const struct style *style = &styles[unit->block->style];
   const uint32_t num_wires = get_num_wires(unit->block);

   uint32_t num_wide = 0;
   for (uint32_t i = 0; i < unit->num_counters; i++)
      num_wide += get_counter(spm, unit, i)->wide;

   uint32_t wide_wires = MIN2(ALIGN_UP(num_wide, style->group_wires), unit->num_counters);
   if (wide_wires + DIV_ROUND_UP(unit->num_counters - wide_wires, 2) > num_wires)
      return refuse_unit(spm, unit, -1);

   if (spm->interval_clocks * style->events_per_clock > UINT16_MAX)
      wide_wires = MIN2(unit->num_counters, 2 * num_wires - unit->num_counters);

   uint32_t position = 0;
   for (uint32_t i = 0; i < unit->num_counters; i++) {
      struct ac_spm_counter *counter = get_counter(spm, unit, i);
      if (counter->wide) {
         program_select(spm, unit, counter, position);
         position += 2;
      }
   }

   for (uint32_t i = 0; i < unit->num_counters; i++) {
      struct ac_spm_counter *counter = get_counter(spm, unit, i);
      if (!counter->halves) {
         counter->wide = position < 2 * wide_wires;
         program_select(spm, unit, counter, position);
         position += counter->wide ? 2 : 1;
      }
   }
   return 0;
}

int
ac_spm_select_counters(struct ac_spm *spm, const struct gp_event *events, uint32_t num_events)
{
   struct unit_range ranges[AC_NUM_BLOCK_IDS] = {0};

   for (uint32_t i = 0; i < num_events; i++) {
      const int result = add_event(spm, events[i], ranges);
      if (result)
         return result;
   }

   gp_array_foreach(&spm->units, struct ac_spm_unit, unit) {
      const int result = assign_wires(spm, unit);
      if (result)
         return result;
   }
   return 0;
}

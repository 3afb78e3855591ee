/* SPDX-License-Identifier: MIT */

/* Gives each event a slot. The selects are those of AddCounter in PAL's gfx*PerfExperiment.cpp. */

#include "amd/query/ac_query.h"

#include <stdlib.h>

#include "amd/ac_generation.h"
#include "common/log.h"
#include "common/vendor.h"
#include "registers/amd_perfmon.h"

/* GRBM_PERF_SEL_COUNT, which gives a query its $clocks. */
static const struct gp_event clock_event = {.block = "GRBM"};

int
ac_query_check_event(const struct gpuprof_chip *base, struct gp_event *event,
                     char reason[GP_REASON_B])
{
   const struct ac_chip *chip = ac_chip(base);
   const int id = ac_block_find_id(event->block);
   const struct ac_query_block *block = id < 0 ? NULL : ac_chip_get_query_block(chip, id);

   return block ? ac_check_block_event(chip, ac_query_block_get_shape(chip, block), event, reason)
                : ac_check_event(base, event, reason);
}

uint32_t
ac_query_count_instances(const struct gpuprof_chip *base, const struct gp_event *event)
{
   const struct ac_chip *chip = ac_chip(base);
   const int id = ac_block_find_id(event->block);
   if (id < 0)
      return 0;

   const struct ac_query_block *queried = ac_chip_get_query_block(chip, id);
   const struct ac_block *block =
      queried ? ac_query_block_get_shape(chip, queried) : ac_chip_get_block(chip, id);
   return block ? ac_block_get_num_instances(chip, block) : 0;
}

static bool
is_clock_event(const struct gp_event *event)
{
   return event->id == clock_event.id && strcmp(event->block, clock_event.block) == 0;
}

static bool
has_total(const struct ac_chip *chip, const struct gp_event *event)
{
   const int id = ac_block_find_id(event->block);

   return ac_chip_get_query_block(chip, id) && (!ac_event_is_level(chip, id, event->id) ||
                                                ac_query_get_level_sum(chip, id, event->id) >= 0);
}

uint32_t
ac_query_get_capacity(const struct gpuprof_chip *base, const struct gp_event *event)
{
   const struct ac_query_block *block =
      ac_chip_get_query_block(ac_chip(base), ac_block_find_id(event->block));

   if (is_clock_event(event))
      return GP_TAKES_NO_COUNTER;
   if (!has_total(ac_chip(base), event))
      return 0;
   return ac_query_block_for_event(block, event->id)->num_slots - (block->id == AC_BLOCK_GRBM);
}

static int
refuse_block(const struct ac_chip *chip, const struct ac_query_selects *selects, uint32_t extra)
{
   const uint32_t first = selects->block->id == AC_BLOCK_GRBM;
   char events[AC_QUERY_MAX_SLOTS * sizeof(" 0xffff")] = "";
   int length = 0;

   for (uint32_t i = first; i < selects->num_events; i++)
      length += sprintf(events + length, " 0x%x", selects->events[i]);

   return gp_fail(&chip->base.log, -ENOSPC,
                  "too many counters: %s counts at most %u events in one pass on %s, and these "
                  "need%s 0x%x ...; drop some, or allow several passes",
                  ac_block_get_name(selects->block->id), selects->block->num_slots - first,
                  chip->base.info.name, events, extra);
}

static int
select_event(struct ac_query *query, const struct gp_event *event)
{
   const struct ac_chip *chip = query->chip;
   const int id = ac_block_find_id(event->block);
   const struct ac_query_block *block = ac_chip_get_query_block(chip, id);

   if (!has_total(chip, event)) {
      char name[GP_EVENT_NAME_B];
      return gp_fail(&chip->base.log, -ENOTSUP,
                     "%s is a level, which has no total over a range; sample it over time instead",
                     gp_event_get_name(event, name));
   }

   struct ac_query_selects *selects = &query->selects[id];
   selects->block = ac_query_block_for_event(selects->block ? selects->block : block, event->id);
   selects->shape = ac_query_block_get_shape(chip, block);

   for (uint32_t i = 0; i < selects->num_events; i++) {
      if (selects->events[i] == event->id)
         return 0;
   }
   if (selects->num_events >= selects->block->num_slots)
      return refuse_block(chip, selects, event->id);

   selects->events[selects->num_events++] = event->id;
   return 0;
}

uint32_t
ac_query_get_select(const struct ac_query *query, const struct ac_query_selects *selects,
                    uint32_t slot_index)
{
   const int sum =
      ac_query_get_level_sum(query->chip, selects->block->id, selects->events[slot_index]);
   const uint32_t event = sum < 0 ? selects->events[slot_index] : (uint32_t)sum;

   if (selects->block->slots[slot_index].bits == CFG_COUNTER_BITS)
      return event | CFG_ENABLE;
   return selects->shape->style == AC_STYLE_GENERIC
             ? event
             : event | query->chip->generation->sq_select_bits;
}

static struct gp_event
get_event(const struct ac_query_counter *counter)
{
   struct gp_event event = {
      .id = counter->selects->events[counter->slot_index],
      .instance = counter->instance,
      .wide = true,
   };

   strncpy(event.block, ac_block_get_name(counter->selects->block->id), sizeof(event.block) - 1);
   return event;
}

static bool
is_wanted(const struct gp_event *signal, const struct gp_event *events, uint32_t num_events)
{
   for (uint32_t i = 0; i < num_events; i++) {
      if (events[i].id == signal->id && gp_event_covers(&events[i], signal))
         return true;
   }
   return is_clock_event(signal);
}

static int
add_counters(struct ac_query *query, struct ac_query_selects *selects, uint32_t instance,
             const struct gp_event *events, uint32_t num_events)
{
   const enum ac_block_id id = selects->block->id;
   const uint32_t bank = selects->shape->banked ? instance % 2 : 0;
   struct ac_location at;

   if (!ac_block_locate(query->chip, selects->shape, instance, &at))
      return 0;

   for (uint32_t i = 0; i < selects->num_events; i++) {
      struct ac_query_counter counter = {
         .selects = selects,
         .slot = &selects->block->slots[bank * selects->block->num_slots + i],
         .slot_index = i,
         .instance = instance,
         /* A read comes from one instance. */
         .grbm_gfx_index = at.grbm_gfx_index & ~GRBM_INSTANCE_BROADCAST,
      };
      const struct gp_event signal = get_event(&counter);
      if (!is_wanted(&signal, events, num_events))
         continue;

      if (id == AC_BLOCK_SQ_WGP)
         counter.max_per_clock = ac_query_get_wgp_rate(query->chip, signal.id);
      if (id == AC_BLOCK_SQ || id == AC_BLOCK_SQ_WGP)
         query->sq_se_mask |= BITFIELD_BIT(at.se);
      selects->banks |= BITFIELD_BIT(bank);
      if (gp_array_append(&query->counters, &counter, sizeof(counter)))
         return gp_fail_no_memory(&query->chip->base.log);
   }
   return 0;
}

static int
describe_layout(struct ac_query *query)
{
   struct ac_query_counter *counters = query->counters.data;
   const uint32_t count = gp_array_count(&query->counters, struct ac_query_counter);
   struct gp_signal *signals = calloc(count, sizeof(*signals));
   if (!signals)
      return gp_fail_no_memory(&query->chip->base.log);

   query->layout = (struct gp_layout){
      .sample_size_B = count * sizeof(uint64_t),
      .num_signals = count,
      .signals = signals,
      .set = {.time_signal = UINT32_MAX, .for_queries = true},
   };

   /* Until they are sorted, the offset says which counter a signal is. */
   for (uint32_t i = 0; i < count; i++) {
      const struct gp_event event = get_event(&counters[i]);
      const bool is_level =
         ac_event_is_level(query->chip, counters[i].selects->block->id, event.id);

      signals[i] = (struct gp_signal){event, is_level ? GP_SIGNAL_LEVEL : GP_SIGNAL_DELTA, {i}};
   }
   qsort(signals, count, sizeof(*signals), ac_compare_signals);

   for (uint32_t i = 0; i < count; i++) {
      counters[signals[i].low.offset_B].signal = i;
      signals[i].low = (struct gp_field){i * sizeof(uint64_t), sizeof(uint64_t)};
      if (is_clock_event(&signals[i].event))
         query->layout.set.clock_signal = i;
   }
   return 0;
}

int
ac_init_query(const struct ac_chip *chip, const struct gp_event *events, uint32_t num_events,
              struct ac_query *query)
{
   *query = (struct ac_query){.chip = chip};

   int result = select_event(query, &clock_event);
   for (uint32_t i = 0; !result && i < num_events; i++)
      result = select_event(query, &events[i]);

   for (uint32_t id = 0; id < AC_NUM_BLOCK_IDS; id++) {
      struct ac_query_selects *selects = &query->selects[id];
      const uint32_t count = selects->block ? ac_block_get_num_instances(chip, selects->shape) : 0;

      for (uint32_t i = 0; !result && i < count; i++)
         result = add_counters(query, selects, i, events, num_events);
   }

   if (!result)
      result = describe_layout(query);
   if (result)
      ac_destroy_query(query);
   return result;
}

void
ac_destroy_query(struct ac_query *query)
{
   gp_array_finish(&query->counters);
   free(query->layout.signals);
   *query = (struct ac_query){0};
}

static void
print_slot(const struct ac_query *query, const struct ac_query_selects *selects, uint32_t index,
           FILE *file)
{
   const struct ac_slot *slot = &selects->block->slots[index];
   const uint32_t event = selects->events[index];
   const char *note = "";
   uint32_t num_instances = 0;

   gp_array_foreach(&query->counters, const struct ac_query_counter, counter)
      num_instances += counter->selects == selects && counter->slot_index == index;

   if (ac_event_is_level(query->chip, selects->block->id, event))
      note = " (a level, summed over the clocks)";
   else if (selects->block->id == AC_BLOCK_GRBM && event == clock_event.id)
      note = " (the clocks)";

   fprintf(file, "    event 0x%-3x  %u-bit  %s = 0x%08x, read from %u instance%s%s\n", event,
           slot->bits, slot->select_name, ac_query_get_select(query, selects, index), num_instances,
           num_instances == 1 ? "" : "s", note);
}

void
ac_query_print(const struct ac_query *query, FILE *file)
{
   fputs("Selects\n", file);
   for (uint32_t id = 0; id < AC_NUM_BLOCK_IDS; id++) {
      const struct ac_query_selects *selects = &query->selects[id];
      if (!selects->block)
         continue;

      fprintf(file, "  %s, %u of %u counters\n", ac_block_get_name(id), selects->num_events,
              selects->block->num_slots);
      for (uint32_t i = 0; i < selects->num_events; i++)
         print_slot(query, selects, i, file);
   }
}

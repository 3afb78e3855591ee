/* SPDX-License-Identifier: MIT */

/* Draws a plan for people: the selects of each block, then the lines of a sample. */

#include <string.h>

#include "amd/ac_spm.h"

#define SLOTS_PER_ROW 4
#define SLOT_WIDTH    23

static const struct ac_spm_counter *
get_counter(const struct ac_spm *spm, uint32_t index)
{
   return gp_array_at(&spm->counters, struct ac_spm_counter, index);
}

static bool
have_same_selects(const struct ac_spm_unit *a, const struct ac_spm_unit *b)
{
   return a->block == b->block && a->num_counters == b->num_counters &&
          memcmp(a->selects, b->selects, sizeof(a->selects)) == 0 && !a->block->banked &&
          a->block->style != AC_STYLE_USER_DATA;
}

static void
print_unit_selects(const struct ac_spm *spm, const struct ac_spm_unit *unit, FILE *file)
{
   static const char *const halves[] = {"", "low half ", "high half", "32-bit   "};

   for (uint32_t i = 0; i < unit->num_counters; i++) {
      const struct ac_spm_counter *counter = get_counter(spm, unit->counters[i]);
      const bool is_level = ac_event_is_level(spm->chip, unit->block->id, counter->event);

      fprintf(file, "    wire %-2u %s  event 0x%x%s\n", counter->wire, halves[counter->halves],
              counter->event, is_level ? " (level)" : "");
   }

   for (uint32_t i = 0; i < unit->num_modules; i++) {
      const struct ac_module *module = &unit->block->modules[unit->location.first_module + i];

      fprintf(file, "    %s_SELECT = 0x%08x", module->name, unit->selects[i][0]);
      if (module->select1_reg)
         fprintf(file, ", _SELECT1 = 0x%08x", unit->selects[i][1]);
      fputc('\n', file);
   }
}

static void
print_selects(const struct ac_spm *spm, FILE *file)
{
   const struct ac_spm_unit *units = spm->units.data;
   const uint32_t num_units = gp_array_count(&spm->units, struct ac_spm_unit);

   fputs("Selects\n", file);
   for (uint32_t first = 0, end; first < num_units; first = end) {
      for (end = first + 1; end < num_units && have_same_selects(&units[first], &units[end]);)
         end++;
      if (!units[first].num_counters)
         continue;

      fprintf(file, "  %s @%u", ac_block_get_name(units[first].block->id), units[first].instance);
      if (end - first > 1)
         fprintf(file, " to @%u (%u instances)", units[end - 1].instance, end - first);
      fputc('\n', file);
      print_unit_selects(spm, &units[first], file);
   }
}

/* Returns false for a slot that holds nothing. */
static bool
name_slot(const struct ac_spm *spm, uint32_t slot, char *name, size_t size_B)
{
   if (slot < AC_SPM_TIMESTAMP_SLOTS)
      return snprintf(name, size_B, "timestamp");

   for (uint32_t i = 0; i < spm->layout.num_signals; i++) {
      const struct gp_signal *signal = &spm->layout.signals[i];
      const bool is_high = signal->high.size_B && signal->high.offset_B == 2 * slot;
      char event[GP_EVENT_NAME_B];

      if (is_high || signal->low.offset_B == 2 * slot) {
         return snprintf(name, size_B, "%s%s", gp_event_get_name(&signal->event, event),
                         is_high               ? ".hi"
                         : signal->high.size_B ? ".lo"
                                               : "");
      }
   }
   return false;
}

/* A line fills from its first slot, so the first empty one ends it. */
static void
print_line(const struct ac_spm *spm, uint32_t line, uint32_t line_in_segment, FILE *file)
{
   const int indent = fprintf(file, "  %3u %s", line, line_in_segment % 2 ? "odd " : "even");
   char name[GP_EVENT_NAME_B + sizeof(".hi")];
   int padding = 0;

   for (uint32_t i = 0; i < AC_SPM_LINE_SLOTS; i++) {
      const uint32_t slot = line * AC_SPM_LINE_SLOTS + i;
      if (!name_slot(spm, slot, name, sizeof(name)))
         break;

      if (i && i % SLOTS_PER_ROW == 0) {
         fputc('\n', file);
         padding = indent;
      }
      fprintf(file, "%*s  ", padding, "");
      const int width = fprintf(file, "%04x %s", spm->muxsels[slot], name);
      padding = MAX2(SLOT_WIDTH - width, 0);
   }
   fputc('\n', file);
}

static void
print_segment(const struct ac_spm *spm, uint32_t index, FILE *file)
{
   const struct ac_spm_segment *segment = &spm->segments[index];
   if (!segment->num_lines)
      return;

   if (index == AC_SPM_GLOBAL_SEGMENT)
      fputs("\nMuxsel lines, global segment\n", file);
   else
      fprintf(file, "\nMuxsel lines, SE%u\n", index);

   for (uint32_t i = 0; i < segment->num_lines; i++)
      print_line(spm, segment->first_line + i, i, file);
}

void
ac_spm_print(const struct ac_spm *spm, FILE *file)
{
   print_selects(spm, file);
   print_segment(spm, AC_SPM_GLOBAL_SEGMENT, file);
   for (uint32_t se = 0; se < spm->chip->desc.num_se; se++)
      print_segment(spm, se, file);
}

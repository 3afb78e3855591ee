/* SPDX-License-Identifier: MIT */

#include "tools/listing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tools/message.h"
#include "tools/text.h"

static void
find_routines(struct symbols *symbols, const struct spots *spots, struct gp_array *routines)
{
   const struct gp_elf_part *last_function = NULL;
   struct routine *routine = NULL;

   for (size_t i = 0; i < spots->count; i++) {
      const struct spot *spot = &spots->all[i];
      const struct code_object *object = symbols_get(symbols, spot->code);
      const struct gp_elf_part *function = gp_elf_find(&object->elf.functions, spot->vaddr);

      if (!routine || object != routine->object || function != last_function) {
         routine = must(gp_array_add(routines, struct routine));
         *routine = (struct routine){object, demangle(function ? function->name : ""), spot};
         last_function = function;
      }
      routine->count++;
      routine->cost += get_cost(spots, spot);
   }
}

static struct cell
name_cell(const char *text)
{
   return text && *text ? text_cell(text) : (struct cell){CELL_UNKNOWN};
}

static struct cell
clocks_cell(const struct spots *spots, uint64_t clocks)
{
   return spots->has_times ? integer_cell(clocks) : (struct cell){CELL_UNKNOWN};
}

static void
add_row(struct table *table, const struct spots *spots, const struct routine *routine,
        const struct spot *spot)
{
   const struct source_line *line = source_lines_find(&routine->object->lines, spot->vaddr);
   char *source = line ? format_string("%s:%u", line->path, line->number) : NULL;
   char vaddr[VALUE_TEXT_B], text[INSTRUCTION_TEXT_B];

   snprintf(vaddr, sizeof(vaddr), "0x%" PRIx64, spot->vaddr);
   read_instruction(routine->object, spot->vaddr, spot->size_B, text);

   const struct cell cells[] = {
      text_cell(vaddr),
      name_cell(routine->name),
      name_cell(source),
      name_cell(text),
      integer_cell(spot->hits),
      clocks_cell(spots, spot->latency),
      clocks_cell(spots, spot->stall),
      flags_cell(spot->flags),
      clocks_cell(spots, spot->idle),
      text_cell(routine->object->name),
   };
   table_add_row(table, cells);
   free(source);
}

static int
show_rows(struct table *table, const struct spots *spots, const struct gp_array *routines)
{
   static const struct column columns[] = {
      {"vaddr"},   {"symbol"}, {"source"}, {"text"}, {"hits"},
      {"latency"}, {"stall"},  {"flags"},  {"idle"}, {"code"},
   };

   const int status = table_begin(table, columns, ARRAY_SIZE(columns), false);
   if (status)
      return status;

   gp_array_foreach(routines, const struct routine, routine) {
      for (size_t i = 0; i < routine->count && !ferror(table->file); i++)
         add_row(table, spots, routine, &routine->spots[i]);
   }
   table_end(table);
   return STATUS_DONE;
}

static void
print_title(struct table *table, const char *title)
{
   char *source = make_printable(table->source ? table->source : "");

   fprintf(table->file, "%s%s%s%s\n", table->num_tables++ ? "\n" : "", source, *source ? ": " : "",
           title);
   free(source);
}

int
show_listing(struct table *table, const char *title, const struct gpuprof_capture *capture,
             const struct spots *spots)
{
   struct symbols symbols = {capture};
   struct gp_array routines = {0};
   int status = STATUS_DONE;

   find_routines(&symbols, spots, &routines);
   if (table->format == &text_format) {
      print_title(table, title);
      print_listing(table->file, spots, routines.data, gp_array_count(&routines, struct routine));
   } else {
      status = show_rows(table, spots, &routines);
   }

   gp_array_foreach(&routines, struct routine, routine)
      free(routine->name);
   gp_array_finish(&routines);
   symbols_finish(&symbols);
   return status;
}

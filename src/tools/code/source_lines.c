/* SPDX-License-Identifier: MIT */

#include "tools/code/source_lines.h"

#include <stdlib.h>
#include <string.h>

#include "tools/message.h"

#ifdef HAVE_LIBDW
#include <dwarf.h>
#include <elfutils/libdw.h>

static void
read_unit(struct gp_array *out, Dwarf_Die *unit)
{
   Dwarf_Attribute attribute;
   Dwarf_Lines *rows;
   size_t count;

   if (dwarf_getsrclines(unit, &rows, &count))
      return;

   const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
   for (size_t i = 0; i < count; i++) {
      Dwarf_Line *row = dwarf_onesrcline(rows, i);
      Dwarf_Addr vaddr;
      bool is_end;
      int number;

      if (dwarf_lineaddr(row, &vaddr) || dwarf_lineno(row, &number) ||
          dwarf_lineendsequence(row, &is_end))
         continue;

      /* The last row at an address counts, and the end of a sequence yields to all others. */
      *(struct source_line *)must(gp_array_add(out, struct source_line)) = (struct source_line){
         .vaddr = vaddr,
         .path = is_end || number <= 0 ? NULL : dwarf_linesrc(row, NULL, NULL),
         .folder = folder,
         .number = number,
         .order = is_end ? 0 : i + 1,
      };
   }
}

static int
compare_lines(const void *left, const void *right)
{
   const struct source_line *a = left, *b = right;

   if (a->vaddr != b->vaddr)
      return a->vaddr < b->vaddr ? -1 : 1;
   return (a->order > b->order) - (a->order < b->order);
}
#endif

void
source_lines_init(struct source_lines *lines, const struct gp_elf *elf)
{
   *lines = (struct source_lines){0};

#ifdef HAVE_LIBDW
   /* The DWARF of a file that is not linked would need relocating. */
   if (!elf->handle || elf->type == ET_REL)
      return;

   lines->dwarf = dwarf_begin_elf(elf->handle, DWARF_C_READ, NULL);

   /* Any number of units may name the same table. */
   size_t num_rows = 0, max_rows = 0;
   elf_rawfile(elf->handle, &max_rows);

   /* Clang writes no .debug_aranges, which libdw's own search for an address needs. */
   Dwarf_CU *unit = NULL;
   Dwarf_Die die;
   while (lines->dwarf && num_rows <= max_rows &&
          !dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
      read_unit(&lines->lines, &die);
      num_rows = gp_array_count(&lines->lines, struct source_line);
   }
   if (num_rows > max_rows) {
      say(
         "a code object's source lines are left out: they pass the limit of one for each of its bytes");
      gp_array_finish(&lines->lines);
   }

   if (lines->lines.size_B) {
      qsort(lines->lines.data, gp_array_count(&lines->lines, struct source_line),
            sizeof(struct source_line), compare_lines);
   }
#endif
}

void
source_lines_finish(struct source_lines *lines)
{
#ifdef HAVE_LIBDW
   dwarf_end(lines->dwarf);
#endif
   gp_array_finish(&lines->lines);
}

const struct source_line *
source_lines_find(const struct source_lines *lines, uint64_t vaddr)
{
   const struct source_line *all = lines->lines.data;
   size_t low = 0, high = gp_array_count(&lines->lines, struct source_line);

   while (low < high) {
      const size_t middle = low + (high - low) / 2;
      if (all[middle].vaddr <= vaddr)
         low = middle + 1;
      else
         high = middle;
   }
   return low && all[low - 1].path ? &all[low - 1] : NULL;
}

char *
format_source_line(const struct source_line *line, bool with_folders)
{
   const char *path = !line ? "" : with_folders ? line->path : basename(line->path);

   return line && line->number ? format_string("%s:%u", path, line->number) : must(strdup(path));
}

bool
check_line_support(void)
{
#ifdef HAVE_LIBDW
   return true;
#else
   static bool has_said;

   if (!has_said)
      say("source lines need a gpuprof that is built with libdw (Debian: libdw-dev)");
   has_said = true;
   return false;
#endif
}

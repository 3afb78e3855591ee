/* SPDX-License-Identifier: MIT */

/* The annotated listing: the costliest instructions, and then each routine with its source. */

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/listing.h"
#include "tools/message.h"
#include "tools/source_text.h"
#include "tools/text.h"
#include "util/ascii.h"

#define NUM_COSTLIEST 5

/* An instruction with this share of its routine's cost has a bar, and the costliest a full one. */
#define COSTLY_PERCENT 2
#define BAR            "########"
#define BAR_WIDTH      ((int)sizeof(BAR) - 1)
#define SHARE_WIDTH    ((int)sizeof(" 100.0%") - 1)

/* Code without hits is listed if it is no longer than this. */
#define MAX_FILLER_B 32

#define COSTLY_COLOUR "\033[1;31m"
#define FAINT_COLOUR  "\033[2m"
#define PLAIN_COLOUR  "\033[0m"

enum number {
   NUMBER_HITS,
   NUMBER_LATENCY,
   NUMBER_STALL,
   NUMBER_IDLE,
   NUM_NUMBERS,
};

static const char *const number_names[NUM_NUMBERS] = {"hits", "latency", "stall", "idle"};

struct printer {
   FILE *file;
   const struct spots *spots;
   bool has_colour;
   struct source_texts sources;

   uint64_t total_cost;
   uint32_t num_numbers;
   int widths[NUM_NUMBERS];
   int vaddr_width;
   /* Where the address starts. */
   int margin;
};

struct finding {
   const struct routine *routine;
   const struct spot *spot;
};

static uint64_t
get_number(const struct spot *spot, enum number number)
{
   const uint64_t numbers[NUM_NUMBERS] = {spot->hits, spot->latency, spot->stall, spot->idle};

   return numbers[number];
}

static double
get_percent(uint64_t part, uint64_t whole)
{
   return whole ? 100.0 * part / whole : 0;
}

static void
measure(struct printer *printer)
{
   const struct spots *spots = printer->spots;
   uint64_t last_vaddr = 0;

   for (size_t i = 0; i < spots->count; i++) {
      printer->total_cost += get_cost(spots, &spots->all[i]);
      last_vaddr = MAX2(last_vaddr, spots->all[i].vaddr);
   }
   printer->vaddr_width = MAX2(snprintf(NULL, 0, "0x%" PRIx64, last_vaddr), (int)strlen("vaddr"));
   printer->num_numbers = spots->has_times ? NUM_NUMBERS : NUMBER_HITS + 1;
   printer->margin = BAR_WIDTH + SHARE_WIDTH;

   for (uint32_t n = 0; n < printer->num_numbers; n++) {
      uint64_t highest = 0;

      for (size_t i = 0; i < spots->count; i++)
         highest = MAX2(highest, get_number(&spots->all[i], n));
      printer->widths[n] =
         2 + MAX2(snprintf(NULL, 0, "%" PRIu64, highest), (int)strlen(number_names[n]));
      printer->margin += printer->widths[n];
   }
}

/* The text is made printable. */
static void PRINTFLIKE(3, 4)
   print_line(const struct printer *printer, const char *colour, const char *format, ...)
{
   const bool is_coloured = colour && printer->has_colour;
   va_list args;
   char *text;

   va_start(args, format);
   const int length = vasprintf(&text, format, args);
   va_end(args);

   char *printable = make_printable(must(length < 0 ? NULL : text));
   fprintf(printer->file, "%s%s%s\n", is_coloured ? colour : "", printable,
           is_coloured ? PLAIN_COLOUR : "");
   free(printable);
   free(text);
}

static void
print_heading(const struct printer *printer)
{
   fprintf(printer->file, "%*s", BAR_WIDTH + SHARE_WIDTH, "share");
   for (uint32_t n = 0; n < printer->num_numbers; n++)
      fprintf(printer->file, "%*s", printer->widths[n], number_names[n]);
   fprintf(printer->file, "  %*s  instruction\n", printer->vaddr_width, "vaddr");
}

/* LLVM writes a branch's distance as an unsigned number of dwords, which hides where a loop is. */
static void
describe_branch(const char *text, uint64_t next_vaddr, char target[VALUE_TEXT_B])
{
   static const char *const branches[] = {"s_branch ", "s_cbranch_", "s_call_"};
   const char *operand = strrchr(text, ' ');

   *target = '\0';
   for (size_t i = 0; i < ARRAY_SIZE(branches); i++) {
      if (strncmp(text, branches[i], strlen(branches[i])) != 0 || !operand ||
          !gp_ascii_is_digit(operand[1]))
         continue;

      const int16_t distance_dw = (int16_t)strtoul(operand + 1, NULL, 0);
      snprintf(target, VALUE_TEXT_B, "  ; %sto 0x%" PRIx64, distance_dw < 0 ? "back " : "",
               next_vaddr + INT64_C(4) * distance_dw);
   }
}

/* The columns are those before the address. Returns the instruction's size. */
static uint32_t
print_instruction(const struct printer *printer, const char *colour, const char *columns,
                  const struct code_object *object, const struct spot *spot, const char *remark)
{
   char address[VALUE_TEXT_B], target[VALUE_TEXT_B], text[INSTRUCTION_TEXT_B];
   const uint32_t size_B = read_instruction(object, spot->vaddr, spot->size_B, text);

   snprintf(address, sizeof(address), "0x%" PRIx64, spot->vaddr);
   describe_branch(text, spot->vaddr + size_B, target);
   print_line(printer, colour, "%*s  %*s  %s%s%s", printer->margin, columns, printer->vaddr_width,
              address, text, target, remark);
   return size_B;
}

static uint32_t
print_spot(const struct printer *printer, struct finding finding, uint64_t whole_cost,
           uint64_t highest_cost, const char *remark)
{
   const uint64_t cost = get_cost(printer->spots, finding.spot);
   const double percent = get_percent(cost, whole_cost);
   const bool is_costly = percent >= COSTLY_PERCENT;
   const int bar = is_costly ? ceil((double)BAR_WIDTH * cost / highest_cost) : 0;
   char columns[2 * VALUE_TEXT_B];

   int length = sprintf(columns, "%-*.*s%*.1f%%", BAR_WIDTH, bar, BAR, SHARE_WIDTH - 1, percent);
   for (uint32_t n = 0; n < printer->num_numbers; n++)
      length +=
         sprintf(columns + length, "%*" PRIu64, printer->widths[n], get_number(finding.spot, n));
   return print_instruction(printer, is_costly ? COSTLY_COLOUR : NULL, columns,
                            finding.routine->object, finding.spot, remark);
}

static const char *
get_file_name(const char *path)
{
   const char *slash = strrchr(path, '/');

   return slash ? slash + 1 : path;
}

static void
rank(const struct spots *spots, struct finding *top, struct finding finding)
{
   for (size_t i = 0; i < NUM_COSTLIEST; i++) {
      if (!top[i].spot || get_cost(spots, finding.spot) > get_cost(spots, top[i].spot)) {
         memmove(&top[i + 1], &top[i], (NUM_COSTLIEST - i - 1) * sizeof(*top));
         top[i] = finding;
         return;
      }
   }
}

static void
print_costliest(const struct printer *printer, const struct routine *routines, size_t count)
{
   struct finding top[NUM_COSTLIEST] = {0};

   for (const struct routine *routine = routines; routine < routines + count; routine++) {
      for (size_t i = 0; i < routine->count; i++)
         rank(printer->spots, top, (struct finding){routine, &routine->spots[i]});
   }

   fputs("\nCostliest instructions\n", printer->file);
   print_heading(printer);
   for (size_t i = 0; i < NUM_COSTLIEST && top[i].spot; i++) {
      const struct routine *routine = top[i].routine;
      const struct source_line *line =
         source_lines_find(&routine->object->lines, top[i].spot->vaddr);
      char *remark = line ? format_string("  ; %s:%u", get_file_name(line->path), line->number)
                     : count > 1
                        ? format_string("  ; %.48s in %s", *routine->name ? routine->name : "code",
                                        get_file_name(routine->object->name))
                        : must(strdup(""));

      print_spot(printer, top[i], printer->total_cost, get_cost(printer->spots, top[0].spot),
                 remark);
      free(remark);
   }
}

/* What lies between two instructions that have hits: some that have no token, or were not run. */
static void
print_gap(const struct printer *printer, const struct code_object *object, uint64_t vaddr,
          uint64_t end)
{
   if (end - vaddr > MAX_FILLER_B) {
      print_line(printer, FAINT_COLOUR, "%*s  %*s  (%" PRIu64 " bytes without hits)",
                 printer->margin, "", printer->vaddr_width, "...", end - vaddr);
      return;
   }
   for (struct spot unused = {.vaddr = vaddr}; unused.vaddr < end;)
      unused.vaddr += print_instruction(printer, FAINT_COLOUR, "", object, &unused, "");
}

static void
print_source(struct printer *printer, const struct source_line *line,
             const struct source_line *last)
{
   if (last && last->number == line->number && strcmp(last->path, line->path) == 0)
      return;

   const char *text = source_texts_get(&printer->sources, line);
   print_line(printer, NULL, "%*s  ; %s:%u%s%s", printer->margin, "", get_file_name(line->path),
              line->number, *text ? "  " : "", text);
}

static void
print_routine(struct printer *printer, const struct routine *routine)
{
   const struct source_line *last_line = NULL;
   uint64_t highest_cost = 0, next_vaddr = routine->spots[0].vaddr;
   char flags_text[VALUE_TEXT_B];
   uint64_t sums[NUM_NUMBERS] = {0};
   uint32_t flags = 0;

   for (size_t i = 0; i < routine->count; i++) {
      for (uint32_t n = 0; n < NUM_NUMBERS; n++)
         sums[n] += get_number(&routine->spots[i], n);
      highest_cost = MAX2(highest_cost, get_cost(printer->spots, &routine->spots[i]));
      flags |= routine->spots[i].flags;
   }

   fputc('\n', printer->file);
   print_line(printer, NULL, "%s", *routine->name ? routine->name : "(no symbol)");
   print_line(printer, NULL, "  in %s: %.1f%% of all %s%s%s", routine->object->name,
              get_percent(routine->cost, printer->total_cost),
              number_names[printer->spots->has_times ? NUMBER_LATENCY : NUMBER_HITS],
              flags ? "; " : "", format_flags(flags, flags_text));
   if (printer->spots->has_times) {
      print_line(printer, NULL,
                 "  latency %" PRIu64 ", of which %.1f%% is stall; idle %" PRIu64 " besides",
                 sums[NUMBER_LATENCY], get_percent(sums[NUMBER_STALL], sums[NUMBER_LATENCY]),
                 sums[NUMBER_IDLE]);
   }
   print_heading(printer);

   for (const struct spot *spot = routine->spots; spot < routine->spots + routine->count; spot++) {
      const struct source_line *line = source_lines_find(&routine->object->lines, spot->vaddr);

      if (next_vaddr < spot->vaddr)
         print_gap(printer, routine->object, next_vaddr, spot->vaddr);
      if (line) {
         print_source(printer, line, last_line);
         last_line = line;
      }
      next_vaddr = spot->vaddr + print_spot(printer, (struct finding){routine, spot}, routine->cost,
                                            highest_cost, "");
   }
}

static int
compare_routines(const void *left, const void *right)
{
   const struct routine *a = left, *b = right;

   if (a->cost != b->cost)
      return a->cost > b->cost ? -1 : 1;
   return (a->spots > b->spots) - (a->spots < b->spots);
}

void
print_listing(FILE *file, const struct spots *spots, struct routine *routines, size_t count)
{
   const char *no_colour = getenv("NO_COLOR");
   struct printer printer = {file, spots, isatty(fileno(file)) && !(no_colour && *no_colour)};

   if (!count)
      return;

   qsort(routines, count, sizeof(*routines), compare_routines);
   measure(&printer);
   print_costliest(&printer, routines, count);
   for (size_t i = 0; i < count && !ferror(file); i++)
      print_routine(&printer, &routines[i]);
   source_texts_finish(&printer.sources);
}

/* SPDX-License-Identifier: MIT */

/* The annotated listing: what costs most, and then each routine with its source. */

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "tools/code/listing.h"
#include "tools/code/source_text.h"
#include "tools/message.h"
#include "tools/number.h"
#include "tools/terminal.h"
#include "tools/text.h"
#include "util/ascii.h"

#define NUM_COSTLIEST 5
#define NUM_HOTTEST   10

/* An instruction with this share of its routine's cost has a bar, and the costliest a full one. */
#define COSTLY_PERCENT 2
#define BAR            "########"
#define BAR_WIDTH      ((int)sizeof(BAR) - 1)
#define SHARE_WIDTH    ((int)sizeof(" 100.0%") - 1)

#define LANES_WIDTH ((int)sizeof("  64/64") - 1)
#define COLUMNS_B   (3 * VALUE_TEXT_B)

/* Code without hits is listed if it is no longer than this. */
#define MAX_FILLER_B 32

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
   bool has_styles;
   struct source_texts sources;
   const struct source_line *last_line;

   uint64_t total_cost;
   uint32_t num_numbers;
   int widths[NUM_NUMBERS];
   /* These are 0 without the column. */
   int lanes_width;
   int state_width;
   int vaddr_width;
   /* Where the address starts. */
   int margin;
};

struct finding {
   const struct group *routine;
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
measure_samples(struct printer *printer, const struct spot *total)
{
   for (uint32_t i = 0; i < NUM_STATES; i++) {
      if (total->states[i]) {
         printer->state_width =
            MAX2(printer->state_width, snprintf(NULL, 0, "  100%% %s", get_state_name(i)));
      }
   }
   printer->lanes_width = total->num_masks ? LANES_WIDTH : 0;
   printer->margin += printer->lanes_width + printer->state_width;
}

/* 0 if no spot has an address. */
static int
measure_vaddrs(const struct spots *spots)
{
   uint64_t highest = 0;
   bool has_any = false;

   for (const struct spot *spot = spots->all; spot < spots->all + spots->count; spot++) {
      has_any |= spot->code != CODE_TEXT;
      if (spot->code != CODE_TEXT && spot->code != CODE_UNKNOWN)
         highest = MAX2(highest, spot->vaddr);
   }
   return has_any ? MAX2((int)strlen("vaddr"), snprintf(NULL, 0, "0x%" PRIx64, highest)) : 0;
}

/* The columns must hold the spots, or with has_sums also any sum of them. */
static void
measure(struct printer *printer, const struct spot *total, bool has_sums)
{
   const struct spots *spots = printer->spots;

   printer->vaddr_width = measure_vaddrs(spots);
   printer->total_cost = get_cost(spots, total);
   printer->num_numbers = spots->has_times ? NUM_NUMBERS : NUMBER_HITS + 1;
   printer->margin = BAR_WIDTH + SHARE_WIDTH;

   for (uint32_t n = 0; n < printer->num_numbers; n++) {
      uint64_t highest = has_sums ? get_number(total, n) : 0;

      for (size_t i = 0; i < spots->count; i++)
         highest = MAX2(highest, get_number(&spots->all[i], n));
      printer->widths[n] =
         2 + MAX2(snprintf(NULL, 0, "%" PRIu64, highest), (int)strlen(number_names[n]));
      printer->margin += printer->widths[n];
   }
   if (!spots->has_times)
      measure_samples(printer, total);
}

/* The text is made printable. */
static void PRINTFLIKE(3, 4)
   print_line(const struct printer *printer, enum style style, const char *format, ...)
{
   const bool is_styled = style && printer->has_styles;
   va_list args;

   va_start(args, format);
   char *text = vformat_string(format, args);
   va_end(args);

   char *printable = make_printable(text);
   fputs(is_styled ? get_style(printer->file, style) : "", printer->file);
   fputs(printable, printer->file);
   fputs(is_styled ? get_style(printer->file, STYLE_PLAIN) : "", printer->file);
   fputc('\n', printer->file);
   free(printable);
   free(text);
}

/* Without a subject, the rows are instructions. */
static void
print_heading(const struct printer *printer, const char *subject)
{
   fprintf(printer->file, "%*s", BAR_WIDTH + SHARE_WIDTH, "share");
   for (uint32_t n = 0; n < printer->num_numbers; n++)
      fprintf(printer->file, "%*s", printer->widths[n], number_names[n]);
   if (printer->lanes_width)
      fprintf(printer->file, "%*s", printer->lanes_width, "lanes");
   if (printer->state_width)
      fprintf(printer->file, "%-*s", printer->state_width, "  mostly");
   if (printer->vaddr_width && !subject)
      fprintf(printer->file, "  %*s", printer->vaddr_width, "vaddr");
   fprintf(printer->file, "  %s\n", subject ? subject : "instruction");
}

/* As "%*s", several times faster. Returns the end, which is terminated. */
static char *
put_right(char *at, int width, const char *text)
{
   const int padding = MAX2(width - (int)strlen(text), 0);

   return stpcpy((char *)memset(at, ' ', padding) + padding, text);
}

/* The same for "%*u". */
static char *
put_number(char *at, int width, uint64_t value)
{
   char text[NUMBER_TEXT_B];

   *put_integer(text, value) = '\0';
   return put_right(at, width, text);
}

static void
format_sample_columns(const struct printer *printer, const struct spot *spot, char *columns)
{
   const uint32_t state = find_main_state(spot);
   char lanes[VALUE_TEXT_B] = "";

   char *at = spot->num_masks ? put_number(lanes, 0, lrint(get_mean_lanes(spot))) : lanes;
   if (spot->all_lanes)
      put_number(stpcpy(at, "/"), 0, lrint((double)spot->all_lanes / (double)spot->num_masks));

   char *why = at = put_right(columns, printer->lanes_width, lanes);
   if (spot->states[state]) {
      const double percent = get_percent(spot->states[state], count_states(spot));

      at = put_number(at, strlen("  100"), lrint(percent));
      at = stpcpy(stpcpy(at, "% "), get_state_name(state));
   }
   put_right(at, printer->state_width - (int)(at - why), "");
}

/* Returns the row's style. */
static enum style
format_columns(const struct printer *printer, const struct spot *spot, uint64_t whole_cost,
               uint64_t highest_cost, char columns[COLUMNS_B])
{
   const uint64_t cost = get_cost(printer->spots, spot);
   const double percent = get_percent(cost, whole_cost);
   const bool is_costly = percent >= COSTLY_PERCENT;
   const int bar = is_costly ? ceil((double)BAR_WIDTH * cost / highest_cost) : 0;

   columns += sprintf(columns, "%-*.*s%*.1f%%", BAR_WIDTH, bar, BAR, SHARE_WIDTH - 1, percent);
   for (uint32_t n = 0; n < printer->num_numbers; n++)
      columns = put_number(columns, printer->widths[n], get_number(spot, n));
   if (!printer->spots->has_times)
      format_sample_columns(printer, spot, columns);
   return is_costly ? STYLE_RED : STYLE_PLAIN;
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
print_instruction(const struct printer *printer, enum style style, const char *columns,
                  const struct code_object *object, const struct spot *spot, const char *remark)
{
   char address[VALUE_TEXT_B] = "", target[VALUE_TEXT_B] = "", text[INSTRUCTION_TEXT_B];
   const uint32_t size_B = read_instruction(object, spot->vaddr, spot->size_B, text);

   if (spot->code == CODE_UNKNOWN) {
      snprintf(text, sizeof(text), "(at GPU address 0x%" PRIx64 ")", spot->vaddr);
   } else if (spot->code != CODE_TEXT) {
      snprintf(address, sizeof(address), "0x%" PRIx64, spot->vaddr);
      describe_branch(text, spot->vaddr + size_B, target);
   }
   print_line(printer, style, "%*s%*s  %s%s%s", printer->margin, columns,
              printer->vaddr_width ? printer->vaddr_width + 2 : 0, address, text, target, remark);
   return size_B;
}

static uint32_t
print_spot(const struct printer *printer, struct finding finding, uint64_t whole_cost,
           uint64_t highest_cost, const char *remark)
{
   char columns[COLUMNS_B];
   const enum style style =
      format_columns(printer, finding.spot, whole_cost, highest_cost, columns);

   return print_instruction(printer, style, columns, finding.routine->object, finding.spot, remark);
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

/* Where an instruction is, if that is not plain. The caller frees it. */
static char *
locate(struct finding finding, bool has_several_routines)
{
   const struct group *routine = finding.routine;
   const struct source_line *line = source_lines_find(&routine->object->lines, finding.spot->vaddr);

   if (line) {
      char *source = format_source_line(line, false), *remark = format_string("  ; %s", source);

      free(source);
      return remark;
   }
   if (!has_several_routines || !routine->object->name)
      return must(strdup(""));
   return format_string("  ; %.48s in %s", *routine->name ? routine->name : "code",
                        basename(routine->object->name));
}

static void
print_costliest(const struct printer *printer, const struct gp_array *routines)
{
   struct finding top[NUM_COSTLIEST] = {0};

   gp_array_foreach(routines, const struct group, routine) {
      for (size_t i = 0; i < routine->count; i++)
         rank(printer->spots, top, (struct finding){routine, &routine->spots[i]});
   }

   fputs("\nCostliest instructions\n", printer->file);
   print_heading(printer, NULL);
   for (size_t i = 0; i < NUM_COSTLIEST && top[i].spot; i++) {
      char *remark = locate(top[i], gp_array_count(routines, struct group) > 1);

      print_spot(printer, top[i], printer->total_cost, get_cost(printer->spots, top[0].spot),
                 remark);
      free(remark);
   }
}

static void
print_groups(struct printer *printer, const struct gp_array *groups, const char *subject,
             size_t max_count)
{
   const struct group *all = groups->data;
   const size_t count = gp_array_count(groups, struct group);

   fprintf(printer->file, "\nHottest %ss\n", subject);
   print_heading(printer, subject);
   for (const struct group *group = all; group < all + MIN2(count, max_count); group++) {
      char columns[COLUMNS_B], *label = label_group(group);
      const enum style style =
         format_columns(printer, &group->total, printer->total_cost, all->cost, columns);
      const char *text = group->line ? source_texts_get(&printer->sources, group->line) : "";

      print_line(printer, style, "%s  %s%s%s", columns, label, *text ? "  " : "", text);
      free(label);
   }
   if (count > max_count) {
      print_line(printer, STYLE_FAINT, "%*s  (%zu more; --by %s shows all)", printer->margin, "",
                 count - max_count, all->count ? "kernel" : "line");
   }
}

/* Name the line of the instruction that follows, unless it is that of the one before. */
static void
print_source(struct printer *printer, const struct code_object *object, uint64_t vaddr)
{
   const struct source_line *line = source_lines_find(&object->lines, vaddr);
   const struct source_line *last = printer->last_line;

   if (line == last ||
       (line && last && last->number == line->number && strcmp(last->path, line->path) == 0))
      return;

   const char *text = line ? source_texts_get(&printer->sources, line) : "";
   char *source = format_source_line(line, false);

   print_line(printer, STYLE_PLAIN, "%*s  ; %s%s%s", printer->margin, "",
              line ? source : "(no line)", *text ? "  " : "", text);
   printer->last_line = line;
   free(source);
}

/* What lies between two instructions that have hits: some that have no token, or were not run. */
static void
print_gap(struct printer *printer, const struct code_object *object, uint64_t vaddr, uint64_t end)
{
   if (end - vaddr > MAX_FILLER_B) {
      print_line(printer, STYLE_FAINT, "%*s  %*s  (%" PRIu64 " bytes without hits)",
                 printer->margin, "", printer->vaddr_width, "...", end - vaddr);
      return;
   }
   for (struct spot unused = {.vaddr = vaddr}; unused.vaddr < end;) {
      print_source(printer, object, unused.vaddr);
      unused.vaddr += print_instruction(printer, STYLE_FAINT, "", object, &unused, "");
   }
}

/* The states of the samples, commonest first. */
static void
print_states(const struct printer *printer, struct spot total)
{
   const uint64_t count = count_states(&total);

   for (uint32_t state, n = 0; total.states[state = find_main_state(&total)]; n++) {
      fprintf(printer->file, "%s%.1f%% %s", n ? ", " : "  ",
              get_percent(total.states[state], count), get_state_name(state));
      total.states[state] = 0;
   }
   if (count)
      fputc('\n', printer->file);
}

static void
introduce_routine(const struct printer *printer, const struct group *routine)
{
   const struct spot *total = &routine->total;
   const char *file = routine->object->name;
   char flags[VALUE_TEXT_B], *label = label_group(routine);

   fputc('\n', printer->file);
   print_line(printer, STYLE_PLAIN, "%s", label);
   free(label);
   print_line(printer, STYLE_PLAIN, "  %s%s%s%.1f%% of all %s%s%s", file ? "in " : "",
              file ? file : "", file ? ": " : "", get_percent(routine->cost, printer->total_cost),
              number_names[printer->spots->has_times ? NUMBER_LATENCY : NUMBER_HITS],
              total->flags ? "; " : "", format_flags(total->flags, flags));
   if (printer->spots->has_times) {
      print_line(printer, STYLE_PLAIN,
                 "  latency %" PRIu64 ", of which %.1f%% is stall; idle %" PRIu64 " besides",
                 total->latency, get_percent(total->stall, total->latency), total->idle);
   }
   print_states(printer, *total);
   print_heading(printer, NULL);
}

static void
print_routine(struct printer *printer, const struct group *routine)
{
   uint64_t highest_cost = 0, next_vaddr = routine->spots[0].vaddr;

   for (size_t i = 0; i < routine->count; i++)
      highest_cost = MAX2(highest_cost, get_cost(printer->spots, &routine->spots[i]));

   introduce_routine(printer, routine);
   printer->last_line = NULL;
   for (const struct spot *spot = routine->spots; spot < routine->spots + routine->count; spot++) {
      if (next_vaddr < spot->vaddr && routine->object->bytes)
         print_gap(printer, routine->object, next_vaddr, spot->vaddr);
      print_source(printer, routine->object, spot->vaddr);
      next_vaddr = spot->vaddr + print_spot(printer, (struct finding){routine, spot}, routine->cost,
                                            highest_cost, "");
   }
}

static void
print_everything(struct printer *printer, const struct groups *groups)
{
   if (!printer->spots->has_times && groups->has_names)
      print_groups(printer, &groups->routines, "kernel", NUM_HOTTEST);
   if (!printer->spots->has_times && groups->has_lines)
      print_groups(printer, &groups->lines, "source line", NUM_HOTTEST);
   print_costliest(printer, &groups->routines);
   if (!printer->spots->has_times && gp_array_count(&groups->routines, struct group) > 1)
      fputs("\nBelow, an instruction's share is of its own kernel.\n", printer->file);

   gp_array_foreach(&groups->routines, const struct group, routine) {
      if (!ferror(printer->file))
         print_routine(printer, routine);
   }
}

void
print_listing(FILE *file, const struct spots *spots, const struct groups *groups, enum by by)
{
   struct printer printer = {file, spots, *get_style(file, STYLE_RED) != '\0'};

   if (!spots->count)
      return;

   measure(&printer, &groups->total, by != BY_INSTRUCTION || !spots->has_times);
   if (by == BY_KERNEL)
      print_groups(&printer, &groups->routines, "kernel", SIZE_MAX);
   else if (by == BY_LINE)
      print_groups(&printer, &groups->lines, "source line", SIZE_MAX);
   else
      print_everything(&printer, groups);
   source_texts_finish(&printer.sources);
}

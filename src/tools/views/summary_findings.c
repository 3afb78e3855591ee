/* SPDX-License-Identifier: MIT */

/* Findings, as the start of the summary and as a view of their own. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/findings/findings.h"
#include "tools/message.h"
#include "tools/terminal.h"
#include "tools/text.h"

#define FINDINGS "Findings"

/* Where a finding's text starts, after its severity. */
#define INDENT         10
#define MAX_NAME_WIDTH 48
#define MIN_CUT_WIDTH  16

static bool
is_alike(const struct finding *a, const struct finding *b)
{
   return a->rule == b->rule && a->severity == b->severity && strcmp(a->advice, b->advice) == 0;
}

/* Findings that are alike share their title and advice. */
static void
print_finding(FILE *file, const struct finding *finding, bool is_first, bool is_last)
{
   if (is_first) {
      fprintf(file, "  %s%-*s%s%s%s%s\n",
              get_style(file, finding->severity == SEVERITY_MEDIUM ? STYLE_YELLOW : STYLE_RED),
              INDENT - 2, get_severity_name(finding->severity), get_style(file, STYLE_PLAIN),
              get_style(file, STYLE_BOLD), finding->title, get_style(file, STYLE_PLAIN));
   }
   if (finding->num_evidence) {
      char *subject = cut_to_width(finding->subject, MAX_NAME_WIDTH);
      char *numbers = describe_evidence(finding);
      char *line = format_string("%s: %s", subject, numbers);

      print_wrapped(file, STYLE_PLAIN, INDENT, line);
      free(line);
      free(numbers);
      free(subject);
   }
   if (is_last)
      print_wrapped(file, STYLE_PLAIN, INDENT, finding->advice);
   if (is_last && *finding->source) {
      char *source = format_string("[%s]", finding->source);

      print_wrapped(file, STYLE_FAINT, INDENT, source);
      free(source);
   }
}

static void
print_findings(const struct table *table, const struct findings *findings)
{
   const struct finding *list = findings->list.data;
   const size_t count = gp_array_count(&findings->list, struct finding);
   char *path = make_printable(table->source ? table->source : "");

   fprintf(table->file, "%s" FINDINGS "%s%s%s\n", get_style(table->file, STYLE_BOLD),
           *path ? " in " : "", path, get_style(table->file, STYLE_PLAIN));
   for (size_t i = 0; i < count; i++) {
      print_finding(table->file, &list[i], !i || !is_alike(&list[i - 1], &list[i]),
                    i + 1 == count || !is_alike(&list[i], &list[i + 1]));
   }
   print_wrapped(table->file, STYLE_PLAIN, 2, findings->coverage);
   free(path);
}

static const char *
format_cost(const struct cost *cost, char text[VALUE_TEXT_B])
{
   if (cost->unit != GPUPROF_UNIT_ITEMS)
      return format_human(cost->value, cost->unit, text);
   snprintf(text, VALUE_TEXT_B, "%.0f sample%s", cost->value, plural((uint64_t)cost->value));
   return text;
}

/* What follows the name. The caller frees it. */
static char *
describe_cost(const struct cost *cost, size_t room)
{
   char flags[VALUE_TEXT_B], count[VALUE_TEXT_B] = "";

   format_flags(cost->flags, flags);
   if (!*cost->place && cost->count > 1 && cost->unit != GPUPROF_UNIT_ITEMS)
      snprintf(count, sizeof(count), "%" PRIu64 " times", cost->count);

   room -= MIN2(room, *flags ? strlen(flags) + 2 : 0);
   char *place = cut_to_width(*count ? count : cost->place, MAX2(room, MIN_CUT_WIDTH));
   char *text = format_string("%s%s%s", place, *place && *flags ? "  " : "", flags);
   free(place);
   return text;
}

static void
print_ranking(FILE *file, const char *title, const struct ranking *ranking)
{
   char *names[MAX_COSTS], value[VALUE_TEXT_B], share[VALUE_TEXT_B];
   size_t name_width = 0, value_width = 0;

   for (uint32_t i = 0; i < ranking->count; i++) {
      names[i] = cut_to_width(ranking->costs[i].name, MAX_NAME_WIDTH);
      name_width = MAX2(name_width, get_text_width(names[i]));
      value_width = MAX2(value_width, strlen(format_cost(&ranking->costs[i], value)));
   }
   if (ranking->count)
      fprintf(file, "%s%s%s\n", get_style(file, STYLE_BOLD), title, get_style(file, STYLE_PLAIN));

   for (uint32_t i = 0; i < ranking->count; i++) {
      const struct cost *cost = &ranking->costs[i];

      *share = '\0';
      if (isfinite(cost->percent))
         snprintf(share, sizeof(share), "%.1f %%", cost->percent);

      const size_t used =
         name_width + 2 +
         fprintf(file, "  %7s  %*s  ", share, (int)value_width, format_cost(cost, value));
      char *rest = describe_cost(cost, get_line_width(file) - MIN2(used, get_line_width(file)));
      const size_t padding = *rest ? name_width + 2 - get_text_width(names[i]) : 0;

      fprintf(file, "%s%*s%s\n%s", names[i], (int)padding, "", rest,
              i + 1 == ranking->count ? "\n" : "");
      free(rest);
      free(names[i]);
   }
}

static void
add_ranking(struct table *table, const char *title, const struct ranking *ranking)
{
   if (table->format == &text_format) {
      print_ranking(table->file, title, ranking);
      return;
   }

   for (const struct cost *cost = ranking->costs; cost < ranking->costs + ranking->count; cost++) {
      const struct cell cells[NUM_SUMMARY_COLUMNS] = {
         [SUMMARY_SECTION] = text_cell(title),
         [SUMMARY_NAME] = text_cell(cost->name),
         [SUMMARY_VALUE] = number_cell(cost->value),
         [SUMMARY_UNIT] = text_cell(gpuprof_unit_get_name(cost->unit)),
         [SUMMARY_FLAGS] = flags_cell(cost->flags),
         [SUMMARY_PERCENT] = number_cell(cost->percent),
         [SUMMARY_COUNT] = integer_cell(cost->count),
         [SUMMARY_SUBJECT] = name_cell(cost->place),
      };
      table_add_row(table, cells);
   }
}

/* The threshold is the least or the most that the value should have been. */
static void
add_summary_row(struct table *table, const struct finding *finding)
{
   const struct evidence *first = finding->evidence;
   struct cell cells[NUM_SUMMARY_COLUMNS] = {
      [SUMMARY_SECTION] = text_cell(FINDINGS),         [SUMMARY_NAME] = text_cell(finding->rule),
      [SUMMARY_VALUE] = text_cell(finding->advice),    [SUMMARY_FLAGS] = flags_cell(0),
      [SUMMARY_SUBJECT] = text_cell(finding->subject),
   };

   if (finding->num_evidence) {
      cells[SUMMARY_VALUE] = number_cell(first->value);
      cells[SUMMARY_UNIT] = text_cell(gpuprof_unit_get_name(first->unit));
      cells[finding->is_below ? SUMMARY_MIN : SUMMARY_MAX] = number_cell(finding->threshold);
   }
   table_add_row(table, cells);
}

void
summary_lead_with_findings(struct table *table, const struct findings *findings)
{
   if (table->format == &text_format) {
      print_findings(table, findings);
      fputc('\n', table->file);
   } else {
      gp_array_foreach(&findings->list, const struct finding, finding)
         add_summary_row(table, finding);
      summary_add_fact(table, FINDINGS, "Rules", "%s", findings->coverage);
   }
   add_ranking(table, "Costliest ranges", &findings->ranges);
   add_ranking(table, "Costliest instructions", &findings->instructions);
}

static void
add_evidence_rows(struct table *table, const struct finding *finding)
{
   for (uint32_t i = 0; i < MAX2(finding->num_evidence, 1); i++) {
      const struct evidence *one = &finding->evidence[i];
      const bool is_known = i < finding->num_evidence, is_judged = is_known && !i;
      const struct cell cells[] = {
         text_cell(get_severity_name(finding->severity)),
         text_cell(finding->rule),
         text_cell(finding->title),
         text_cell(finding->subject),
         name_cell(one->name),
         cell_if(is_known, number_cell(one->value)),
         cell_if(is_known, text_cell(gpuprof_unit_get_name(one->unit))),
         cell_if(is_judged, text_cell(finding->is_below ? "below" : "above")),
         cell_if(is_judged, number_cell(finding->threshold)),
         text_cell(finding->advice),
         name_cell(finding->source),
         name_cell(finding->source_url),
      };
      table_add_row(table, cells);
   }
}

int
view_findings(const struct view_input *input, struct table *table)
{
   static const struct column columns[] = {
      {"severity"}, {"rule"}, {"title"},     {"subject"}, {"measure"}, {"value"},
      {"unit"},     {"side"}, {"threshold"}, {"advice"},  {"source"},  {"url"},
   };
   const bool is_text = table->format == &text_format;
   struct findings findings;

   findings_init(&findings, input);

   const int status = table_begin(table, columns, ARRAY_SIZE(columns), is_text);
   if (!status && is_text) {
      print_findings(table, &findings);
   } else if (!status) {
      gp_array_foreach(&findings.list, const struct finding, finding)
         add_evidence_rows(table, finding);
   }
   if (!status)
      table_end(table);
   findings_finish(&findings);
   return status;
}

/* SPDX-License-Identifier: MIT */

/* The summary of a capture of PC samples. */

#include <inttypes.h>
#include <stdlib.h>

#include "tools/code/groups.h"
#include "tools/code/pc_survey.h"
#include "tools/findings/findings.h"
#include "tools/message.h"
#include "tools/progress.h"
#include "tools/text.h"

#define NUM_HOTTEST    5
#define CAPTURE        "Capture"
#define MAX_NAME_WIDTH 60

static void
add_gpus(struct table *table, const struct gpuprof_capture *capture)
{
   const bool has_several = gpuprof_capture_get_pc_source(capture, 1);
   const struct gpuprof_pc_source *source;

   for (uint32_t i = 0; (source = gpuprof_capture_get_pc_source(capture, i)); i++) {
      const char *target = *source->target ? source->target : "unknown";
      char name[VALUE_TEXT_B], *method = describe_pc_method(source);

      if (has_several) {
         snprintf(name, sizeof(name), "GPU %u", i);
         summary_add_fact(table, CAPTURE, name, "%s; %s; %" PRIu64 " sample%s, %" PRIu64 " lost",
                          target, method, source->num_records, plural(source->num_records),
                          source->num_lost);
      } else {
         summary_add_fact(table, CAPTURE, "GPU", "%s", target);
         summary_add_fact(table, CAPTURE, "Method", "%s", method);
      }
      free(method);
   }
}

static void
add_counts(struct table *table, const struct pc_survey *survey, const struct spot *total)
{
   const struct pc_losses *losses = &survey->losses;

   summary_add_fact(table, CAPTURE, "Samples", "%" PRIu64 "%s", survey->num_samples,
                    survey->num_samples ? "" : "; no kernel ran, or the interval is too long");
   if (losses->num_lost) {
      summary_add_fact(table, CAPTURE, "Lost",
                       "at least %" PRIu64 "; record with a longer interval", losses->num_lost);
   }
   if (losses->num_invalid) {
      summary_add_fact(table, CAPTURE, "Invalid", "%" PRIu64 " more, so marked by the GPU",
                       losses->num_invalid);
   }
   if (survey->num_unknown) {
      summary_add_fact(table, CAPTURE, "Unknown", "%" PRIu64 " outside all code objects",
                       survey->num_unknown);
   }
   if (survey->num_dispatches) {
      summary_add_fact(table, CAPTURE, "Dispatches", "%" PRIu64 "; --view ranges shows each",
                       survey->num_dispatches);
   }

   const double lanes = get_mean_lanes(total);
   if (total->all_lanes) {
      summary_add_fact(table, CAPTURE, "Active lanes", "%.1f on average, or %.1f %%", lanes,
                       get_share_percent(total->active_lanes, total->all_lanes));
   } else if (total->num_masks) {
      summary_add_fact(table, CAPTURE, "Active lanes", "%.1f on average", lanes);
   } else if (total->hits) {
      summary_add_fact(table, CAPTURE, "Active lanes", "unknown; Exec_Mask is missing or rounded");
   }
}

static void
add_share(struct table *table, const char *section, const char *name, double percent,
          uint32_t flags)
{
   const struct cell cells[NUM_SUMMARY_COLUMNS] = {
      [SUMMARY_SECTION] = text_cell(section),
      [SUMMARY_NAME] = text_cell(name),
      [SUMMARY_VALUE] = quantity_cell(percent, GPUPROF_UNIT_PERCENT),
      [SUMMARY_UNIT] = text_cell(gpuprof_unit_get_name(GPUPROF_UNIT_PERCENT)),
      [SUMMARY_FLAGS] = flags_cell(flags),
   };
   table_add_row(table, cells);
}

static void
add_hottest(struct table *table, const char *section, const struct gp_array *groups,
            const struct spot *total)
{
   for (size_t i = 0; i < MIN2(gp_array_count(groups, struct group), NUM_HOTTEST); i++) {
      const struct group *group = gp_array_at(groups, struct group, i);
      char *label = label_group(group);
      const bool is_cut = table->format == &text_format && !group->line;
      char *shown = is_cut ? cut_to_width(label, MAX_NAME_WIDTH) : NULL;

      add_share(table, section, is_cut ? shown : label, get_share_percent(group->cost, total->hits),
                total->flags);
      free(shown);
      free(label);
   }
}

static void
add_states(struct table *table, struct spot total)
{
   const uint64_t count = count_states(&total);

   for (uint32_t state; total.states[state = find_main_state(&total)]; total.states[state] = 0) {
      add_share(table, "Stall reasons",
                state == STATE_ISSUED ? "none: issued" : get_state_name(state),
                get_share_percent(total.states[state], count), total.flags);
   }
}

static void
lead_with_findings(struct table *table, const struct view_input *input, struct pc_survey *survey,
                   bool has_kernels)
{
   struct findings findings = {0};

   if (!input->findings)
      findings_init_with(&findings, input, survey);

   /* Kernels have a section of their own. */
   struct findings shown = input->findings ? *input->findings : findings;
   if (has_kernels)
      shown.ranges.count = 0;
   progress_yield_to(table->file);
   summary_lead_with_findings(table, &shown);
   findings_finish(&findings);
}

static void
describe(struct table *table, const struct view_input *input, struct pc_survey *survey)
{
   const char *program = gpuprof_capture_get_info(input->capture)->program;
   struct groups groups;

   groups_init(&groups, &survey->symbols, &survey->spots);
   groups_sort(&groups);
   lead_with_findings(table, input, survey, groups.has_names);

   summary_add_fact(table, CAPTURE, "File", "%s", input->path);
   if (input->filter)
      summary_add_fact(table, CAPTURE, "Only", "%s", input->filter);
   if (*program)
      summary_add_fact(table, CAPTURE, "Program", "%s", program);
   add_gpus(table, input->capture);
   add_counts(table, survey, &groups.total);
   summary_list_doubts(table, input->capture, survey->losses.flags);

   if (groups.has_names)
      add_hottest(table, "Hottest kernels", &groups.routines, &groups.total);
   if (groups.has_lines)
      add_hottest(table, "Hottest source lines", &groups.lines, &groups.total);
   add_states(table, groups.total);

   if (!groups.has_lines &&
       (groups.has_names ? check_line_support() : survey->symbols.text.texts.size_B))
      summary_add_fact(table, "Hint", "source lines", "compile with -g or -gline-tables-only");
   if (survey->num_samples)
      summary_add_fact(table, "Hint", "instructions", "see --view hotspots");
   groups_finish(&groups);
}

int
summary_describe_pc_samples(struct table *table, const struct view_input *input)
{
   struct pc_survey survey;
   const int status = pc_survey_init(&survey, input->capture);

   if (!status)
      describe(table, input, &survey);
   pc_survey_finish(&survey);
   return status;
}

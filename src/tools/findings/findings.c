/* SPDX-License-Identifier: MIT */

#include "tools/findings/findings.h"

#include <stdlib.h>
#include <string.h>

#include "tools/findings/judge.h"
#include "tools/message.h"
#include "tools/text.h"

static void
add_failure(struct findings *findings, char *explanation)
{
   *(struct finding *)must(gp_array_add(&findings->list, struct finding)) = (struct finding){
      .severity = SEVERITY_FAILED,
      .rule = "zero-counters",
      .title = "Failed measurement",
      .subject = must(strdup(WHOLE_CAPTURE)),
      .threshold = NAN,
      .advice = explanation,
      .source = "",
      .source_url = "",
   };
   findings->has_failed = true;
}

/* Within a severity, a rule's findings stay together, and in the order of their subjects. */
static void
sort_findings(struct findings *findings)
{
   struct finding *list = findings->list.data;

   for (size_t i = 1; i < gp_array_count(&findings->list, struct finding); i++) {
      const struct finding next = list[i];
      size_t place = i;

      while (place && list[place - 1].severity < next.severity)
         place--;
      for (size_t j = 0; j < i; j++) {
         if (list[j].severity == next.severity && list[j].rule == next.rule)
            place = j + 1;
      }
      memmove(&list[place + 1], &list[place], (i - place) * sizeof(next));
      list[place] = next;
   }
}

void
findings_init_with(struct findings *findings, const struct view_input *input,
                   struct pc_survey *survey)
{
   struct judge judge = {findings, input,
                         .verdicts = must(calloc(num_rules, sizeof(*judge.verdicts)))};
   const bool was_muted = mute_messages(true);
   char *failure = explain_zero_counters(input);

   *findings = (struct findings){0};
   if (failure)
      add_failure(findings, failure);

   if (survey)
      judge_pc_samples(&judge, survey);
   else
      judge_counters(&judge);
   if (gpuprof_capture_get_info(input->capture)->num_trace_pieces)
      judge_trace(&judge);

   sort_findings(findings);
   findings->coverage = describe_coverage(&judge);
   gp_array_finish(&judge.facts);
   free(judge.verdicts);
   mute_messages(was_muted);
}

void
findings_init(struct findings *findings, const struct view_input *input)
{
   if (!has_pc_samples(input->capture)) {
      findings_init_with(findings, input, NULL);
      return;
   }

   struct pc_survey survey;
   const bool was_muted = mute_messages(true);

   findings_init_with(findings, input, pc_survey_init(&survey, input->capture) ? NULL : &survey);
   pc_survey_finish(&survey);
   mute_messages(was_muted);
}

static void
finish_ranking(struct ranking *ranking)
{
   for (uint32_t i = 0; i < ranking->count; i++) {
      free(ranking->costs[i].name);
      free(ranking->costs[i].place);
   }
}

void
findings_finish(struct findings *findings)
{
   gp_array_foreach(&findings->list, struct finding, finding) {
      for (uint32_t i = 0; i < finding->num_evidence; i++)
         free(finding->evidence[i].name);
      free(finding->subject);
      free(finding->advice);
   }
   gp_array_finish(&findings->list);
   finish_ranking(&findings->ranges);
   finish_ranking(&findings->instructions);
   free(findings->coverage);
}

const char *
get_severity_name(enum severity severity)
{
   static const char *const names[] = {"medium", "high", "failed"};

   return names[severity];
}

char *
describe_evidence(const struct finding *finding)
{
   char *text = must(strdup("")), value[VALUE_TEXT_B];

   for (uint32_t i = 0; i < finding->num_evidence; i++) {
      const struct evidence *one = &finding->evidence[i];

      append_text(&text, ", ", "%s %s", one->name, format_human(one->value, one->unit, value));
      if (i == 0) {
         append_text(&text, " ", "(%s %s)", finding->is_below ? "below" : "above",
                     format_human(finding->threshold, one->unit, value));
      }
   }
   return text;
}

/* SPDX-License-Identifier: MIT */

#include "backends/trigger.h"

#include <inttypes.h>
#include <stdio.h>

#include "backends/label_watch.h"

static bool
contains(const struct gp_range *range, uint64_t index)
{
   return range->is_set && index >= range->first && index <= range->last;
}

static bool
is_ahead(const struct gp_range *range, uint64_t index)
{
   return range->is_set && index <= range->last;
}

static bool
take_file(struct gp_trigger *trigger)
{
   const bool fired = trigger->options->trigger_file && gp_trigger_file_take(&trigger->file);
   trigger->has_fired |= fired;
   return fired;
}

void
gp_trigger_init(struct gp_trigger *trigger, const struct gp_options *options)
{
   *trigger = (struct gp_trigger){.options = options};
   gp_label_watch_set_name(options->label);
   if (options->trigger_file)
      gp_trigger_file_init(&trigger->file, options->trigger_file);
}

void
gp_trigger_finish(struct gp_trigger *trigger)
{
   if (trigger->options->trigger_file)
      gp_trigger_file_finish(&trigger->file);
}

bool
gp_trigger_take_submit(struct gp_trigger *trigger, bool can_be_sampled, bool is_labelled,
                       struct gp_position *out)
{
   const bool selected = is_labelled || gp_trigger_is_open(trigger) ||
                         (can_be_sampled && !trigger->has_frames && take_file(trigger));

   trigger->has_fired |= selected;
   *out = trigger->next;
   trigger->next.submit++;
   if (selected && can_be_sampled) {
      trigger->frame_has_selection = trigger->has_frames;
      trigger->next.turn += !trigger->has_frames;
   }
   return selected;
}

void
gp_trigger_end_frame(struct gp_trigger *trigger)
{
   trigger->has_fired |= contains(&trigger->options->frames, trigger->next.frame);
   trigger->has_frames = true;
   trigger->next.frame++;
   trigger->next.turn += trigger->frame_has_selection;
   trigger->frame_has_selection = false;
   trigger->file_selects_frame = take_file(trigger);
}

bool
gp_trigger_is_open(const struct gp_trigger *trigger)
{
   const struct gp_options *options = trigger->options;

   return trigger->file_selects_frame || contains(&options->frames, trigger->next.frame) ||
          contains(&options->submits, trigger->next.submit) || gp_options_is_whole_run(options);
}

bool
gp_trigger_is_spent(const struct gp_trigger *trigger)
{
   const struct gp_options *options = trigger->options;

   return !options->trigger_file && !options->label &&
          !is_ahead(&options->frames, trigger->next.frame) &&
          !is_ahead(&options->submits, trigger->next.submit) && !gp_options_is_whole_run(options);
}

static void
describe_cause(const struct gp_trigger *trigger, char *text, size_t size_B)
{
   const struct gp_options *options = trigger->options;

   if (gp_options_is_whole_run(options)) {
      snprintf(text, size_B, "the program submitted no GPU work");
   } else if (trigger->has_fired) {
      snprintf(text, size_B, "the trigger fired, but what it selected held no GPU work");
   } else if (options->trigger_file) {
      snprintf(text, size_B, "the trigger never fired: %s was not created", options->trigger_file);
   } else if (options->submits.is_set) {
      snprintf(text, size_B, "the trigger never fired: submit %" PRIu64 " was not reached",
               options->submits.first);
   } else if (trigger->next.frame) {
      snprintf(text, size_B, "the trigger never fired: frame %" PRIu64 " was not reached",
               options->frames.first);
   } else {
      snprintf(text, size_B,
               "the trigger never fired: a program that does not present has no frames, so use "
               "--submits (GPUPROF_SUBMITS) instead");
   }
}

void
gp_trigger_explain(const struct gp_trigger *trigger, char *text, size_t size_B)
{
   const struct gp_position *count = &trigger->next;
   char cause[1024];

   describe_cause(trigger, cause, sizeof(cause));
   snprintf(text, size_B, "%s (%" PRIu64 " frame%s and %" PRIu64 " submit%s ran)", cause,
            count->frame, count->frame == 1 ? "" : "s", count->submit,
            count->submit == 1 ? "" : "s");
}

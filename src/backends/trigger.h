/* SPDX-License-Identifier: MIT */

/* Counts a program's frames and submits, and selects those to capture. The caller serialises. */

#ifndef GP_TRIGGER_H
#define GP_TRIGGER_H

#include "backends/trigger_file.h"
#include "options/options.h"

struct gp_position {
   uint64_t frame;
   uint64_t submit;
   /* As in struct gpuprof_job_desc. */
   uint64_t turn;
};

struct gp_trigger {
   const struct gp_options *options;
   struct gp_trigger_file file;
   /* Where the next submit stands, which is also how many frames and submits have ended. */
   struct gp_position next;
   /* The program draws frames, so the trigger file selects a frame and not a submit. */
   bool has_frames;
   bool file_selects_frame;
   bool has_fired;
   bool frame_has_selection;
};

/* The options are borrowed. */
void
gp_trigger_init(struct gp_trigger *trigger, const struct gp_options *options);

void
gp_trigger_finish(struct gp_trigger *trigger);

/* Count a submit, and return whether it is selected. A trigger file waits for one that can be
 * sampled.
 */
bool
gp_trigger_take_submit(struct gp_trigger *trigger, bool can_be_sampled, bool is_labelled,
                       struct gp_position *out);

void
gp_trigger_end_frame(struct gp_trigger *trigger);

/* Whether the next submit is already known to be selected. */
bool
gp_trigger_is_open(const struct gp_trigger *trigger);

/* Whether no later submit can be selected. */
bool
gp_trigger_is_spent(const struct gp_trigger *trigger);

/* Say why no work was selected. */
void
gp_trigger_explain(const struct gp_trigger *trigger, char *text, size_t size_B);

#endif

/* SPDX-License-Identifier: MIT */

/* One pass over a capture's PC samples, which adds them up by instruction. */

#ifndef TOOLS_CODE_PC_SURVEY_H
#define TOOLS_CODE_PC_SURVEY_H

#include "tools/code/spots.h"
#include "tools/code/symbols.h"
#include "tools/views/view.h"

struct pc_losses {
   uint64_t num_lost;
   uint64_t num_invalid;
   /* Those of every total. */
   uint32_t flags;
};

struct pc_survey {
   /* Sorted. Copies of a code object count as the first of them that has a sample. */
   struct spots spots;
   struct symbols symbols;
   struct pc_losses losses;
   uint64_t num_samples;
   uint64_t num_unknown;
   uint64_t num_dispatches;
};

/* Returns a status, and must be followed by pc_survey_finish() whichever it is. */
int
pc_survey_init(struct pc_survey *survey, const struct gpuprof_capture *capture);

void
pc_survey_finish(struct pc_survey *survey);

/* Returns a status. */
int
visit_pc_samples(const struct gpuprof_capture *capture, const struct gpuprof_pc_visitor *visitor,
                 void *data, struct pc_losses *losses);

void
warn_of_losses(const struct view_input *input, const struct pc_losses *losses);

/* Such as "host-trap, every 10 us". The caller frees it. */
char *
describe_pc_method(const struct gpuprof_pc_source *source);

/* Of a stochastic sample. */
static inline uint32_t
get_pc_state(const struct gpuprof_pc_sample *sample)
{
   if (sample->has_issued)
      return STATE_ISSUED;
   return sample->stall != GPUPROF_STALL_NONE && sample->stall < NUM_STATES ? sample->stall
                                                                            : STATE_UNKNOWN;
}

#endif

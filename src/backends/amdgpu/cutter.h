/* SPDX-License-Identifier: MIT */

/* Cuts a job into the stretches that --per needs, and puts a query around each.
 *
 * A job is one stretch unless labels or draws lie within it. Then the queries go into a copy, so
 * each time that a command buffer runs, its queries have memory of their own.
 */

#ifndef GP_AMDGPU_CUTTER_H
#define GP_AMDGPU_CUTTER_H

#include "backends/amdgpu/copy.h"
#include "backends/ledger.h"

enum gp_amdgpu_step_kind {
   GP_AMDGPU_STEP_LABEL_BEGIN,
   GP_AMDGPU_STEP_LABEL_END,
   /* These two are the sum of the queries that follow them. */
   GP_AMDGPU_STEP_STRETCH,
   GP_AMDGPU_STEP_WORK,
   GP_AMDGPU_STEP_QUERY,
};

struct gp_amdgpu_step {
   enum gp_amdgpu_step_kind kind;
   /* Steps sort by place, and then by index. A late label takes the place of an earlier step. */
   size_t place;
   size_t index;
   /* Where a label's text or a pipeline's name is in the script's texts. */
   size_t text_B;
   /* Its name is in the texts. */
   struct gp_ledger_work work;
   /* A query's, or NULL if there was no room. */
   const void *memory;
   /* The GPU may skip the whole query, which then counts zero. */
   bool is_skippable;
};

/* What a job does, in order. All zeroes is an empty script. */
struct gp_amdgpu_script {
   /* As in the job's notes. */
   uint64_t queue;
   struct gp_labels queue_labels;
   struct gp_labels command_labels;
   bool follows_unseen_work;

   struct gp_array steps;
   struct gp_array texts;
   struct gp_amdgpu_blocks results;
   /* The buffer size that has room for every query; 0 if all had room. */
   uint64_t needed_size_B;
};

/* One for each GPU. Set the first three, and leave the rest zero. The caller serialises its use. */
struct gp_amdgpu_cutter {
   const struct gpuprof_plan *plan;
   enum gp_per per;
   /* Of one job's results; 0 for the default. */
   uint64_t buffer_size_B;

   struct gp_amdgpu_shader_cache *shaders;
   bool has_told_of_failure;
   bool has_told_of_calls;
};

/* Begin a script with no steps. */
void
gp_amdgpu_script_init(struct gp_amdgpu_script *script, const struct gp_amdgpu_notes *notes);

/* Make it ready for another job. */
void
gp_amdgpu_script_reset(struct gp_amdgpu_script *script);

void
gp_amdgpu_script_finish(struct gp_amdgpu_script *script);

/* If this fails, the job must run as it is, and the user is told the first time. */
int
gp_amdgpu_cutter_cut(struct gp_amdgpu_cutter *cutter, amdgpu_device_handle device,
                     const struct gp_amdgpu_request *request, struct gp_amdgpu_copy *copy,
                     struct gp_amdgpu_script *script);

#endif

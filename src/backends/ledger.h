/* SPDX-License-Identifier: MIT */

/* Sums measured stretches of commands into the ranges of --per, and writes each range as it ends.
 *
 * Queries cannot nest. So a backend cuts its jobs at each label, or around each draw, and tells the
 * ledger of the labels and stretches in the order in which they ran. Only the session's worker
 * calls it. The functions that return int fail once the file takes no more.
 */

#ifndef GP_LEDGER_H
#define GP_LEDGER_H

#include "backends/output.h"

struct gp_ledger;

/* A draw or a dispatch. */
struct gp_ledger_work {
   bool is_dispatch;
   bool has_groups;
   uint32_t groups[3];
   /* NULL and 0 if unknown. */
   const char *pipeline_name;
   uint64_t pipeline_hash;
};

/* Whether the ranges lie inside jobs, which must then be cut and have their labels followed. */
static inline bool
gp_per_is_fine(enum gp_per per)
{
   return per == GP_PER_LABEL || per == GP_PER_DRAW;
}

/* The plan of the job's pass. Any thread may ask. */
static inline const struct gpuprof_plan *
gp_get_job_pass(const struct gpuprof_plan *plan, const struct gpuprof_job_desc *job)
{
   return gpuprof_plan_get_pass(plan, job->turn % gpuprof_plan_get_info(plan)->num_passes);
}

/* NULL if memory ran out. */
struct gp_ledger *
gp_ledger_create(const struct gpuprof_plan *plan, enum gp_per per);

void
gp_ledger_destroy(struct gp_ledger *ledger);

/* These two bracket all that follows. Labels belong to a queue or a context, of which `queue` is
 * any unique number, and stay open from one of its jobs to the next.
 */
int
gp_ledger_begin_job(struct gp_ledger *ledger, struct gp_output *output,
                    const struct gpuprof_job_desc *job, uint64_t queue);

void
gp_ledger_end_job(struct gp_ledger *ledger);

int
gp_ledger_begin_label(struct gp_ledger *ledger, const char *text);

/* The same for a label that has had work which the ledger did not see. It is flagged as truncated.
 */
int
gp_ledger_join_label(struct gp_ledger *ledger, const char *text);

/* End at most this many of the queue's innermost labels early, flagged as truncated. */
int
gp_ledger_cut_labels(struct gp_ledger *ledger, uint32_t count);

/* End all but the queue's *count outermost labels, and set that to how many are left. */
int
gp_ledger_keep_labels(struct gp_ledger *ledger, uint32_t *count);

/* An end without a begin is reported once. */
int
gp_ledger_end_label(struct gp_ledger *ledger);

/* An empty result of the job's pass, to fill for the next gp_ledger_add(). */
struct gpuprof_result *
gp_ledger_get_stretch(struct gp_ledger *ledger);

/* Count that result. work is NULL unless the stretch is one draw or dispatch. */
int
gp_ledger_add(struct gp_ledger *ledger, const struct gp_ledger_work *work);

/* A stretch, or the whole job, was not measured. The ranges around it are flagged as lost, and the
 * work gets no row but keeps its number.
 */
void
gp_ledger_skip(struct gp_ledger *ledger, const struct gp_ledger_work *work);

/* Write the frames and submits of the frames before this one. */
int
gp_ledger_end_frames(struct gp_ledger *ledger, struct gp_output *output, uint64_t end);

/* Write the ranges that are still open, with these flags. Labels among them are reported. */
int
gp_ledger_flush(struct gp_ledger *ledger, struct gp_output *output, uint32_t flags);

/* Call this as a file ends. If the work had no label or draw to write, it fails with that cause. */
void
gp_ledger_check_output(const struct gp_ledger *ledger, struct gp_output *output);

#endif

/* SPDX-License-Identifier: MIT */

/* The labels of a queue enclose those of its command buffers. Where the first change, the second
 * are ended and begun again, as in a thread trace.
 */

#include "backends/amdgpu/tally.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include <gpuprof/query.h>

#include "backends/message.h"

/* The labels that the ledger has open for one queue. */
struct stack {
   uint64_t queue;
   uint32_t queue_depth;
   uint64_t command_depth;
   struct gpuprof_job_desc last_job;
   bool has_missed_last_job;
};

/* How many of a queue's labels were left open by what came after a submit. */
struct mark {
   uint64_t queue;
   uint64_t submit;
   uint32_t depth;
};

struct gp_amdgpu_tally {
   const struct gpuprof_plan *plan;
   enum gp_per per;
   /* NULL until a file's first job. */
   struct gp_ledger *ledger;
   struct gp_array stacks;
   uint64_t num_unfit;
   uint64_t needed_size_B;
   bool has_told_of_stray_end;
   /* A query of the job that is being added gave no result. */
   bool has_job_failed;

   /* Guards the marks, which last until their queue's next job has been added. */
   pthread_mutex_t lock;
   struct gp_array marks;
};

struct gp_amdgpu_tally *
gp_amdgpu_tally_create(const struct gpuprof_plan *plan, enum gp_per per)
{
   struct gp_amdgpu_tally *tally = malloc(sizeof(*tally));

   if (tally)
      *tally = (struct gp_amdgpu_tally){plan, per, .lock = PTHREAD_MUTEX_INITIALIZER};
   return tally;
}

static struct mark *
find_mark(const struct gp_amdgpu_tally *tally, uint64_t queue, uint64_t submit)
{
   gp_array_foreach(&tally->marks, struct mark, mark) {
      if (mark->queue == queue && mark->submit == submit)
         return mark;
   }
   return NULL;
}

void
gp_amdgpu_tally_end_labels(struct gp_amdgpu_tally *tally, uint64_t queue, uint64_t submit,
                           uint32_t depth)
{
   pthread_mutex_lock(&tally->lock);
   struct mark *mark = find_mark(tally, queue, submit);
   if (!mark)
      mark = gp_array_add(&tally->marks, struct mark);
   if (mark)
      *mark = (struct mark){queue, submit, depth};
   pthread_mutex_unlock(&tally->lock);
}

static void
drop_marks_before(struct gp_amdgpu_tally *tally, uint64_t queue, uint64_t submit)
{
   size_t num_kept = 0;

   pthread_mutex_lock(&tally->lock);
   gp_array_foreach(&tally->marks, const struct mark, mark) {
      if (mark->queue != queue || mark->submit >= submit)
         *gp_array_at(&tally->marks, struct mark, num_kept++) = *mark;
   }
   tally->marks.size_B = num_kept * sizeof(struct mark);
   pthread_mutex_unlock(&tally->lock);
}

static struct stack *
get_stack(struct gp_amdgpu_tally *tally, uint64_t queue)
{
   gp_array_foreach(&tally->stacks, struct stack, stack) {
      if (stack->queue == queue)
         return stack;
   }

   struct stack *stack = gp_array_add(&tally->stacks, struct stack);
   if (stack)
      stack->queue = queue;
   return stack;
}

/* The command buffers' labels go on, so what the ledger has of them is only a part. */
static int
cut_command_labels(struct gp_ledger *ledger, struct stack *stack)
{
   int result = 0;

   for (; stack->command_depth && !result; stack->command_depth--) {
      result = stack->queue_depth + stack->command_depth > GP_MAX_LABELS
                  ? gp_ledger_end_label(ledger)
                  : gp_ledger_cut_labels(ledger, 1);
   }
   return result;
}

/* End all labels but that many of the queue's. */
static int
unwind(struct gp_ledger *ledger, struct stack *stack, uint32_t queue_depth)
{
   int result = cut_command_labels(ledger, stack);

   for (; stack->queue_depth > queue_depth && !result; stack->queue_depth--)
      result = gp_ledger_end_label(ledger);
   return result;
}

/* End the queue's labels that the program ended right after its last measured job. */
static int
apply_mark(struct gp_amdgpu_tally *tally, struct stack *stack)
{
   pthread_mutex_lock(&tally->lock);
   const struct mark *mark = find_mark(tally, stack->queue, stack->last_job.submit);
   const uint32_t depth = mark ? mark->depth : UINT32_MAX;
   pthread_mutex_unlock(&tally->lock);

   return stack->command_depth ? 0 : unwind(tally->ledger, stack, depth);
}

/* Begin the queue's labels that the ledger lacks. */
static int
begin_queue_labels(struct gp_ledger *ledger, struct stack *stack, const struct gp_labels *labels,
                   bool has_missed)
{
   const char *text = NULL;
   int result = 0;

   for (uint32_t i = 0; !result && (text = gp_labels_next(labels, text)); i++) {
      if (i == stack->queue_depth) {
         result = has_missed && i < labels->num_old ? gp_ledger_join_label(ledger, text)
                                                    : gp_ledger_begin_label(ledger, text);
         stack->queue_depth++;
      }
   }
   return result;
}

static int
begin_command_labels(struct gp_ledger *ledger, struct stack *stack, const struct gp_labels *labels)
{
   const char *text = NULL;
   int result = 0;

   for (; stack->command_depth < labels->count + labels->num_dropped && !result;
        stack->command_depth++) {
      text = stack->command_depth < labels->count ? gp_labels_next(labels, text) : "";
      result = gp_ledger_join_label(ledger, text);
   }
   return result;
}

/* Bring the ledger's labels to those that the job starts with. One that is open around work which
 * was not measured is flagged.
 */
static int
catch_up(struct gp_amdgpu_tally *tally, struct stack *stack, const struct gp_amdgpu_script *script)
{
   struct gp_ledger *ledger = tally->ledger;
   const struct gp_labels *labels = &script->queue_labels;
   const bool has_missed = script->follows_unseen_work || stack->has_missed_last_job;
   int result = 0;

   if (!has_missed && labels->num_old == labels->count && stack->queue_depth == labels->count &&
       stack->command_depth == script->command_labels.count + script->command_labels.num_dropped)
      return 0;

   if (script->follows_unseen_work) {
      result = apply_mark(tally, stack);
      if (stack->queue_depth || stack->command_depth)
         gp_ledger_skip(ledger, NULL);
   }
   if (!result)
      result = unwind(ledger, stack, script->follows_unseen_work ? 0 : labels->num_old);
   if (!result)
      result = begin_queue_labels(ledger, stack, labels, has_missed);
   return result ? result : begin_command_labels(ledger, stack, &script->command_labels);
}

/* Sum the queries that follow a stretch or a work. */
static int
add_stretch(struct gp_amdgpu_tally *tally, const struct gp_amdgpu_script *script,
            const struct gp_amdgpu_step *step)
{
   const struct gp_amdgpu_step *end = gp_array_at(
      &script->steps, struct gp_amdgpu_step, gp_array_count(&script->steps, struct gp_amdgpu_step));
   struct gpuprof_result *sum = gp_ledger_get_stretch(tally->ledger);
   struct gp_ledger_work work = step->work;
   const struct gp_ledger_work *row = step->kind == GP_AMDGPU_STEP_WORK ? &work : NULL;

   if (row) {
      const char *name = gp_array_at(&script->texts, char, step->text_B);
      work.pipeline_name = *name ? name : NULL;
   }

   while (++step < end && step->kind == GP_AMDGPU_STEP_QUERY) {
      const int result =
         step->memory ? gpuprof_result_add_query(sum, step->memory, NULL, 0) : -ENOSPC;

      if (result && !(result == -ENODATA && step->is_skippable)) {
         tally->num_unfit += !step->memory;
         tally->has_job_failed |= step->memory != NULL;
         gp_ledger_skip(tally->ledger, row);
         return 0;
      }
   }
   return gp_ledger_add(tally->ledger, row);
}

/* A command buffer cannot end a label of its queue's. */
static int
end_command_label(struct gp_amdgpu_tally *tally, struct stack *stack)
{
   if (stack->command_depth) {
      stack->command_depth--;
      return gp_ledger_end_label(tally->ledger);
   }
   if (!tally->has_told_of_stray_end) {
      gp_message("a label ends in submit %" PRIu64 " that never began; it gets no totals",
                 stack->last_job.submit);
   }
   tally->has_told_of_stray_end = true;
   return 0;
}

static int
take_step(struct gp_amdgpu_tally *tally, struct stack *stack, const struct gp_amdgpu_script *script,
          const struct gp_amdgpu_step *step)
{
   switch (step->kind) {
   case GP_AMDGPU_STEP_LABEL_BEGIN:
      stack->command_depth++;
      return gp_ledger_begin_label(tally->ledger, gp_array_at(&script->texts, char, step->text_B));
   case GP_AMDGPU_STEP_LABEL_END:
      return end_command_label(tally, stack);
   case GP_AMDGPU_STEP_STRETCH:
   case GP_AMDGPU_STEP_WORK:
      return add_stretch(tally, script, step);
   case GP_AMDGPU_STEP_QUERY:
      break;
   }
   return 0;
}

int
gp_amdgpu_tally_add_job(struct gp_amdgpu_tally *tally, struct gp_output *output,
                        const struct gpuprof_job_desc *job, const struct gp_amdgpu_script *script,
                        bool is_measured)
{
   if (!tally->ledger)
      tally->ledger = gp_ledger_create(tally->plan, tally->per);

   struct stack *stack = tally->ledger ? get_stack(tally, script->queue) : NULL;
   if (!stack)
      return gp_output_end_write(output, gp_set_error(-ENOMEM, "%m"));

   int result = gp_ledger_begin_job(tally->ledger, output, job, script->queue);
   if (!result)
      result = catch_up(tally, stack, script);
   if (result)
      return result;

   drop_marks_before(tally, script->queue, job->submit);
   stack->last_job = *job;
   stack->has_missed_last_job = !is_measured;
   tally->has_job_failed = false;
   tally->needed_size_B = MAX2(tally->needed_size_B, script->needed_size_B);
   if (!is_measured)
      gp_ledger_skip(tally->ledger, NULL);

   gp_array_foreach(&script->steps, const struct gp_amdgpu_step, step) {
      if (!result)
         result = take_step(tally, stack, script, step);
   }
   gp_ledger_end_job(tally->ledger);

   /* A reset signals the fences of the jobs that it cancels, so only this shows them. */
   return result || !tally->has_job_failed ? result : gp_output_add_gap(output, GP_GAP_FAILED, job);
}

int
gp_amdgpu_tally_end_frames(struct gp_amdgpu_tally *tally, struct gp_output *output, uint64_t end)
{
   return tally->ledger ? gp_ledger_end_frames(tally->ledger, output, end) : 0;
}

static void
tell_of_overflow(struct gp_amdgpu_tally *tally)
{
   if (tally->num_unfit) {
      gp_message("a job had more ranges than the result buffer holds, and %" PRIu64
                 " went unmeasured; set --buffer-size %" PRIu64 "M",
                 tally->num_unfit, DIV_ROUND_UP(tally->needed_size_B, 1 << 20));
   }
   tally->num_unfit = 0;
}

int
gp_amdgpu_tally_flush(struct gp_amdgpu_tally *tally, struct gp_output *output, uint32_t flags)
{
   int result = 0;

   if (!tally->ledger)
      return 0;

   gp_array_foreach(&tally->stacks, struct stack, stack) {
      if (stack->queue_depth && !result) {
         result = gp_ledger_begin_job(tally->ledger, output, &stack->last_job, stack->queue);
         if (!result)
            result = apply_mark(tally, stack);
      }
   }
   gp_array_finish(&tally->stacks);
   tell_of_overflow(tally);

   const int flush_result = gp_ledger_flush(tally->ledger, output, flags);
   return result ? result : flush_result;
}

void
gp_amdgpu_tally_end_file(struct gp_amdgpu_tally *tally, struct gp_output *output, uint32_t flags)
{
   gp_amdgpu_tally_flush(tally, output, flags);
   if (tally->ledger)
      gp_ledger_check_output(tally->ledger, output);
   gp_ledger_destroy(tally->ledger);
   tally->ledger = NULL;
}

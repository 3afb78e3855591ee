/* SPDX-License-Identifier: MIT */

#include "backends/ledger.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backends/labels.h"
#include "backends/message.h"
#include "util/macros.h"

/* A range that is being summed. */
struct account {
   enum gpuprof_range_kind kind;
   uint64_t index;
   uint32_t flags;
   struct gpuprof_job_desc job;
   /* Of that job's pass. NULL until something is measured; without it there is no row. */
   struct gpuprof_result *result;
   char *label;
};

struct queue {
   uint64_t id;
   uint32_t num_labels;
   struct account labels[GP_MAX_LABELS];
   /* Those on top of them, for which there was no room. */
   uint64_t num_dropped;
};

struct gp_ledger {
   const struct gpuprof_plan *plan;
   enum gp_per per;
   /* A result for each pass. */
   struct gpuprof_result **stretches;
   /* Of struct queue. One without labels is free for any other id. */
   struct gp_array queues;
   /* Of struct account, by index: the frames or submits that may get more jobs. There are several
    * where those of different queues interleave.
    */
   struct gp_array wholes;
   uint64_t num_labels;
   uint64_t num_works;
   bool has_told_of_depth;
   bool has_told_of_end;
   bool has_told_of_open_label;

   /* Of the job in hand. */
   struct gp_output *output;
   struct gpuprof_job_desc job;
   struct queue *queue;
   /* NULL unless jobs are summed. */
   struct account *whole;
   struct gpuprof_result *stretch;
   bool has_measured;
};

static int
fail_no_memory(struct gp_ledger *ledger)
{
   return gp_output_end_write(ledger->output, gp_set_error(-ENOMEM, "%m"));
}

static bool
is_first_time(bool *has_told)
{
   const bool is_first = !*has_told;

   *has_told = true;
   return is_first;
}

struct gp_ledger *
gp_ledger_create(const struct gpuprof_plan *plan, enum gp_per per)
{
   const uint32_t num_passes = gpuprof_plan_get_info(plan)->num_passes;
   struct gp_ledger *ledger = malloc(sizeof(*ledger));
   if (!ledger)
      return NULL;

   *ledger = (struct gp_ledger){
      .plan = plan,
      .per = per,
      .stretches = calloc(num_passes + 1, sizeof(struct gpuprof_result *)),
   };
   for (uint32_t i = 0; i < num_passes; i++) {
      if (!ledger->stretches ||
          gpuprof_result_create(gpuprof_plan_get_pass(plan, i), &ledger->stretches[i])) {
         gp_ledger_destroy(ledger);
         return NULL;
      }
   }
   return ledger;
}

static void
clear_account(struct account *account)
{
   gpuprof_result_destroy(account->result);
   free(account->label);
   *account = (struct account){0};
}

void
gp_ledger_destroy(struct gp_ledger *ledger)
{
   if (!ledger)
      return;

   gp_array_foreach(&ledger->queues, struct queue, queue) {
      for (uint32_t i = 0; i < queue->num_labels; i++)
         clear_account(&queue->labels[i]);
   }
   gp_array_finish(&ledger->queues);
   gp_array_foreach(&ledger->wholes, struct account, whole)
      clear_account(whole);
   gp_array_finish(&ledger->wholes);
   for (struct gpuprof_result **stretch = ledger->stretches; stretch && *stretch; stretch++)
      gpuprof_result_destroy(*stretch);
   free(ledger->stretches);
   free(ledger);
}

static int
write_range(struct gp_ledger *ledger, const struct gpuprof_result *totals,
            const struct gpuprof_range_desc *range)
{
   struct gp_output *output = ledger->output;

   const int result = gp_output_begin_write(output, ledger->plan);
   if (result)
      return result;
   return gp_output_end_write(output, gpuprof_writer_add_result(output->writer, totals, range));
}

static int
write_account(struct gp_ledger *ledger, const struct account *account, uint32_t depth,
              uint32_t flags)
{
   const struct gpuprof_range_desc range = {
      .struct_size = sizeof(range),
      .kind = account->kind,
      .index = account->index,
      .flags = account->flags | flags,
      .job = &account->job,
      .label = account->label,
      .depth = depth,
   };

   return account->result ? write_range(ledger, account->result, &range) : 0;
}

static int
close_account(struct gp_ledger *ledger, struct account *account, uint32_t depth, uint32_t flags)
{
   const int result = write_account(ledger, account, depth, flags);

   clear_account(account);
   return result;
}

/* A range holds one pass, so what it spans of another is missing from it. */
static int
credit(struct gp_ledger *ledger, struct account *account)
{
   const struct gpuprof_plan *pass = gp_get_job_pass(ledger->plan, &ledger->job);

   if (pass != gp_get_job_pass(ledger->plan, &account->job)) {
      account->flags |= GPUPROF_FLAG_LOST;
      return 0;
   }
   if (!account->result && gpuprof_result_create(pass, &account->result))
      return fail_no_memory(ledger);

   account->flags |= ledger->job.flags;
   return gpuprof_result_add_result(account->result, ledger->stretch);
}

static struct queue *
find_queue(struct gp_ledger *ledger, uint64_t id)
{
   struct queue *unused = NULL;

   gp_array_foreach(&ledger->queues, struct queue, queue) {
      if (queue->id == id)
         return queue;
      if (!queue->num_labels)
         unused = queue;
   }
   if (!unused)
      unused = gp_array_add(&ledger->queues, struct queue);
   if (unused)
      unused->id = id;
   return unused;
}

static int
close_wholes_before(struct gp_ledger *ledger, uint64_t index, uint32_t flags)
{
   struct account *wholes = ledger->wholes.data;
   const size_t count = gp_array_count(&ledger->wholes, struct account);
   size_t num_closed = 0;
   int result = 0;

   for (; num_closed < count && wholes[num_closed].index < index; num_closed++) {
      const int whole_result = close_account(ledger, &wholes[num_closed], 0, flags);
      result = result ? result : whole_result;
   }
   if (num_closed)
      gp_array_remove(&ledger->wholes, 0, num_closed * sizeof(*wholes));
   return result;
}

static struct account *
find_whole(struct gp_ledger *ledger, enum gpuprof_range_kind kind, uint64_t index)
{
   const size_t count = gp_array_count(&ledger->wholes, struct account);
   struct account *wholes = ledger->wholes.data;
   size_t place = count;

   while (place && wholes[place - 1].index >= index)
      place--;
   if (place < count && wholes[place].index == index)
      return &wholes[place];

   const struct account whole = {.kind = kind, .index = index};
   if (gp_array_insert(&ledger->wholes, place * sizeof(whole), &whole, sizeof(whole)))
      return NULL;
   return gp_array_at(&ledger->wholes, struct account, place);
}

static int
enter_whole(struct gp_ledger *ledger)
{
   const struct gp_horizon *horizon = &ledger->output->horizon;
   const struct gpuprof_job_desc *job = &ledger->job;
   const bool is_frame = ledger->per == GP_PER_FRAME;

   const int result = close_wholes_before(ledger, is_frame ? horizon->frame : horizon->submit, 0);
   ledger->whole = is_frame ? find_whole(ledger, GPUPROF_RANGE_FRAME, job->frame)
                            : find_whole(ledger, GPUPROF_RANGE_SUBMIT, job->submit);
   if (!ledger->whole)
      return fail_no_memory(ledger);
   if (!ledger->whole->result)
      ledger->whole->job = *job;
   return result;
}

int
gp_ledger_begin_job(struct gp_ledger *ledger, struct gp_output *output,
                    const struct gpuprof_job_desc *job, uint64_t queue)
{
   ledger->output = output;
   ledger->job = *job;
   ledger->has_measured = false;
   ledger->stretch = ledger->stretches[job->turn % gpuprof_plan_get_info(ledger->plan)->num_passes];
   ledger->queue = find_queue(ledger, queue);
   if (!ledger->queue)
      return fail_no_memory(ledger);
   return gp_per_is_fine(ledger->per) ? 0 : enter_whole(ledger);
}

void
gp_ledger_end_job(struct gp_ledger *ledger)
{
   if (ledger->has_measured)
      gp_output_count_job(ledger->output, &ledger->job);
}

/* With --slow-frame only some frames are saved, so a label has a part for each that it has work in.
 */
static int
split_label(struct gp_ledger *ledger, uint32_t depth)
{
   struct account *account = &ledger->queue->labels[depth];

   if (!ledger->output->pace || account->job.frame == ledger->job.frame)
      return 0;

   const int result = write_account(ledger, account, depth, GPUPROF_FLAG_TRUNCATED);
   if (account->result)
      gpuprof_result_reset(account->result);
   account->index = ledger->num_labels++;
   account->flags = GPUPROF_FLAG_TRUNCATED;
   account->job = ledger->job;
   return result;
}

static int
split_labels(struct gp_ledger *ledger)
{
   int result = 0;

   for (uint32_t i = 0; ledger->per == GP_PER_LABEL && i < ledger->queue->num_labels && !result;
        i++)
      result = split_label(ledger, i);
   return result;
}

int
gp_ledger_begin_label(struct gp_ledger *ledger, const char *text)
{
   struct queue *queue = ledger->queue;

   if (!gp_per_is_fine(ledger->per))
      return 0;
   if (queue->num_labels == GP_MAX_LABELS) {
      queue->num_dropped++;
      if (is_first_time(&ledger->has_told_of_depth))
         gp_message("labels nested more than %u deep get no totals of their own", GP_MAX_LABELS);
      return 0;
   }

   const int result = split_labels(ledger);
   if (result)
      return result;

   struct account *account = &queue->labels[queue->num_labels];
   *account = (struct account){
      .kind = GPUPROF_RANGE_LABEL,
      .index = ledger->num_labels++,
      .job = ledger->job,
      .label = strdup(text),
   };
   if (!account->label)
      return fail_no_memory(ledger);
   queue->num_labels++;

   /* A label around nothing has totals too, of zero. */
   if (ledger->per == GP_PER_LABEL &&
       gpuprof_result_create(gp_get_job_pass(ledger->plan, &ledger->job), &account->result))
      return fail_no_memory(ledger);
   return 0;
}

static int
close_label(struct gp_ledger *ledger, struct queue *queue, uint32_t flags)
{
   const uint32_t depth = --queue->num_labels;

   return close_account(ledger, &queue->labels[depth], depth, flags);
}

int
gp_ledger_join_label(struct gp_ledger *ledger, const char *text)
{
   struct queue *queue = ledger->queue;
   const uint32_t depth = queue->num_labels;
   const int result = gp_ledger_begin_label(ledger, text);

   if (queue->num_labels > depth)
      queue->labels[depth].flags |= GPUPROF_FLAG_TRUNCATED;
   return result;
}

int
gp_ledger_cut_labels(struct gp_ledger *ledger, uint32_t count)
{
   struct queue *queue = ledger->queue;
   int result = 0;

   for (; count && queue->num_labels && !result; count--) {
      queue->num_dropped = 0;
      result = close_label(ledger, queue, GPUPROF_FLAG_TRUNCATED);
   }
   return result;
}

int
gp_ledger_keep_labels(struct gp_ledger *ledger, uint32_t *count)
{
   struct queue *queue = ledger->queue;
   int result = 0;

   if (queue->num_labels > *count)
      queue->num_dropped = 0;
   while (queue->num_labels > *count && !result)
      result = close_label(ledger, queue, 0);
   *count = queue->num_labels;
   return result;
}

int
gp_ledger_end_label(struct gp_ledger *ledger)
{
   struct queue *queue = ledger->queue;

   if (queue->num_dropped) {
      queue->num_dropped--;
   } else if (queue->num_labels) {
      return close_label(ledger, queue, 0);
   } else if (gp_per_is_fine(ledger->per) && is_first_time(&ledger->has_told_of_end)) {
      gp_message("a label ends in submit %" PRIu64
                 " that did not begin in the capture; it gets no totals",
                 ledger->job.submit);
   }
   return 0;
}

struct gpuprof_result *
gp_ledger_get_stretch(struct gp_ledger *ledger)
{
   gpuprof_result_reset(ledger->stretch);
   return ledger->stretch;
}

static int
write_work(struct gp_ledger *ledger, const struct gp_ledger_work *work)
{
   const struct queue *queue = ledger->queue;
   const struct gpuprof_range_desc range = {
      .struct_size = sizeof(range),
      .kind = work->is_dispatch ? GPUPROF_RANGE_DISPATCH : GPUPROF_RANGE_DRAW,
      .index = ledger->num_works++,
      .flags = ledger->job.flags,
      .job = &ledger->job,
      .label = queue->num_labels ? queue->labels[queue->num_labels - 1].label : NULL,
      .depth = queue->num_labels,
      .pipeline_name = work->pipeline_name,
      .pipeline_hash = work->pipeline_hash,
      .has_groups = work->has_groups,
      .groups = {work->groups[0], work->groups[1], work->groups[2]},
   };

   return write_range(ledger, ledger->stretch, &range);
}

int
gp_ledger_add(struct gp_ledger *ledger, const struct gp_ledger_work *work)
{
   ledger->has_measured = true;
   gp_output_add_gpu_time(ledger->output, &ledger->job,
                          gpuprof_result_get_duration_ns(ledger->stretch));
   if (!gp_per_is_fine(ledger->per))
      return credit(ledger, ledger->whole);
   if (ledger->per == GP_PER_DRAW)
      return work ? write_work(ledger, work) : 0;

   int result = split_labels(ledger);
   for (uint32_t i = 0; i < ledger->queue->num_labels && !result; i++)
      result = credit(ledger, &ledger->queue->labels[i]);
   return result;
}

void
gp_ledger_skip(struct gp_ledger *ledger, const struct gp_ledger_work *work)
{
   /* A failure stays with the output. */
   split_labels(ledger);
   ledger->num_works += work != NULL;
   if (ledger->whole)
      ledger->whole->flags |= GPUPROF_FLAG_LOST;
   for (uint32_t i = 0; i < ledger->queue->num_labels; i++)
      ledger->queue->labels[i].flags |= GPUPROF_FLAG_LOST;
}

int
gp_ledger_end_frames(struct gp_ledger *ledger, struct gp_output *output, uint64_t end)
{
   uint64_t end_index = 0;

   gp_array_foreach(&ledger->wholes, const struct account, whole) {
      if (whole->job.frame < end)
         end_index = whole->index + 1;
   }
   ledger->output = output;
   ledger->whole = NULL;
   return close_wholes_before(ledger, end_index, 0);
}

int
gp_ledger_flush(struct gp_ledger *ledger, struct gp_output *output, uint32_t flags)
{
   ledger->output = output;
   ledger->whole = NULL;
   int result = close_wholes_before(ledger, UINT64_MAX, flags);

   gp_array_foreach(&ledger->queues, struct queue, queue) {
      if (queue->num_labels && ledger->per == GP_PER_LABEL &&
          is_first_time(&ledger->has_told_of_open_label)) {
         gp_message("the label \"%.200s\" is still open as the capture ends; its totals are "
                    "flagged as truncated",
                    queue->labels[queue->num_labels - 1].label);
      }
      queue->num_dropped = 0;
      while (queue->num_labels) {
         const int label_result = close_label(ledger, queue, flags | GPUPROF_FLAG_TRUNCATED);
         result = result ? result : label_result;
      }
   }
   return result;
}

void
gp_ledger_check_output(const struct gp_ledger *ledger, struct gp_output *output)
{
   if (gp_per_is_fine(ledger->per) && !gp_output_has_news(output)) {
      gp_set_error(-ENODATA, "the selected work has no %s; try --per submit",
                   ledger->per == GP_PER_LABEL ? "label" : "draw or dispatch");
      gp_output_end_write(output, -ENODATA);
   }
}

/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/cutter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <gpuprof/query.h>

#include "backends/message.h"

#define DEFAULT_BUFFER_SIZE_B (UINT64_C(32) << 20)
#define FIRST_BLOCK_SIZE_B    (16u << 10)
#define QUERY_ALIGNMENT_B     64

/* The packets of a job's queries may take this many times the buffer size. */
#define PACKET_ALLOWANCE 8

struct cutting {
   const struct gp_amdgpu_cutter *cutter;
   amdgpu_device_handle device;
   const struct gp_amdgpu_request *request;
   const struct gpuprof_plan *pass;
   struct gp_amdgpu_copy *copy;
   struct gp_amdgpu_script *script;

   /* How many queries were asked for, and how many have room. */
   uint64_t num_queries;
   uint64_t max_queries;
   struct gp_amdgpu_buffer block;
   uint64_t block_used_B;
   /* Of the query that has begun, or 0. */
   uint64_t open_address;

   /* For late labels: the first step of each secondary that a primary has executed. */
   struct gp_array secondary_steps;
   uint32_t secondary_depth;

   uint64_t pipelines[GP_NUM_BIND_POINTS];
   /* The program's draw or dispatch in hand, its step, and whether it has launched anything. */
   bool is_in_command;
   struct gp_note command;
   size_t command_step;
   bool has_launched;
};

static uint64_t
get_query_cost_B(const struct gpuprof_plan *pass, enum gpuprof_queue queue)
{
   const uint64_t packets_dw =
      gpuprof_plan_get_query_packets_size_dw(pass, GPUPROF_QUERY_BEGIN, queue) +
      gpuprof_plan_get_query_packets_size_dw(pass, GPUPROF_QUERY_END, queue);

   return MAX2(ALIGN_UP(gpuprof_plan_get_query_size_B(pass), QUERY_ALIGNMENT_B),
               packets_dw * sizeof(uint32_t) / PACKET_ALLOWANCE);
}

static int
add_step(struct gp_amdgpu_script *script, struct gp_amdgpu_step step, const char *text)
{
   step.index = gp_array_count(&script->steps, struct gp_amdgpu_step);
   step.place = step.index + 1;
   step.text_B = script->texts.size_B;
   if ((text && gp_array_append(&script->texts, text, strlen(text) + 1)) ||
       gp_array_append(&script->steps, &step, sizeof(step)))
      return gp_set_error(-ENOMEM, "%m");
   return 0;
}

/* Without a copier, a begin goes before the job and an end after it. */
static int
emit(struct cutting *cutting, struct gp_amdgpu_copier *copier, enum gpuprof_query_point point)
{
   const enum gpuprof_queue queue = cutting->request->desc.queue;
   const uint32_t size_dw = gpuprof_plan_get_query_packets_size_dw(cutting->pass, point, queue);
   const struct gpuprof_query_desc desc = {.struct_size = sizeof(desc),
                                           .gpu_address = cutting->open_address};
   struct gp_array *outside =
      point == GPUPROF_QUERY_BEGIN ? &cutting->copy->opening : &cutting->copy->ending;

   uint32_t *room = copier ? gp_amdgpu_copier_emit(copier, size_dw)
                           : gp_array_grow(outside, size_dw * sizeof(uint32_t));
   if (!room)
      return copier ? -ECANCELED : gp_set_error(-ENOMEM, "%m");
   gpuprof_query_emit(cutting->pass, &desc, point, queue, room);
   return 0;
}

static int
allocate_query(struct cutting *cutting, const void **memory)
{
   const uint32_t size_B =
      ALIGN_UP(gpuprof_plan_get_query_size_B(cutting->pass), QUERY_ALIGNMENT_B);

   if (!cutting->block.map || cutting->block_used_B + size_B > cutting->block.size_B) {
      const struct gp_amdgpu_buffer *block;
      const int result = gp_amdgpu_blocks_take(&cutting->script->results, cutting->device,
                                               FIRST_BLOCK_SIZE_B, size_B, &block);
      if (result)
         return gp_set_error(result, "no GPU memory for the results: %m");
      cutting->block = *block;
      cutting->block_used_B = 0;
   }

   *memory = memset((char *)cutting->block.map + cutting->block_used_B, 0, size_B);
   cutting->open_address = cutting->block.gpu_address + cutting->block_used_B;
   cutting->block_used_B += size_B;
   return 0;
}

static int
begin_query(struct cutting *cutting, struct gp_amdgpu_copier *copier, bool is_skippable)
{
   struct gp_amdgpu_step step = {GP_AMDGPU_STEP_QUERY, .is_skippable = is_skippable};
   int result = 0;

   if (cutting->num_queries++ < cutting->max_queries) {
      result = allocate_query(cutting, &step.memory);
      if (!result)
         result = emit(cutting, copier, GPUPROF_QUERY_BEGIN);
   }
   return result ? result : add_step(cutting->script, step, NULL);
}

static int
end_query(struct cutting *cutting, struct gp_amdgpu_copier *copier)
{
   const int result = cutting->open_address ? emit(cutting, copier, GPUPROF_QUERY_END) : 0;

   cutting->open_address = 0;
   return result;
}

/* What lies outside every label is in no range, unless a late label turns out to have it. */
static int
begin_stretch(struct cutting *cutting, struct gp_amdgpu_copier *copier)
{
   const enum gp_per per = cutting->cutter->per;
   const bool has_label = cutting->script->queue_labels.count || cutting->copy->open_labels.count ||
                          cutting->request->notes->has_late_labels;

   if (per == GP_PER_DRAW || (per == GP_PER_LABEL && !has_label))
      return 0;

   const int result =
      add_step(cutting->script, (struct gp_amdgpu_step){GP_AMDGPU_STEP_STRETCH}, NULL);
   return result ? result : begin_query(cutting, copier, false);
}

/* Make a place where a late label can go. */
static int
begin_secondary(struct cutting *cutting, struct gp_amdgpu_copier *copier)
{
   const size_t index = gp_array_count(&cutting->script->steps, struct gp_amdgpu_step);

   if (cutting->secondary_depth++ || !cutting->request->notes->has_late_labels)
      return 0;
   if (gp_array_append(&cutting->secondary_steps, &index, sizeof(index)))
      return gp_set_error(-ENOMEM, "%m");
   if (gp_amdgpu_copier_may_skip(copier))
      return gp_set_error(-ENOTSUP, "the GPU may skip a secondary command buffer");

   const int result = end_query(cutting, copier);
   return result ? result : begin_stretch(cutting, copier);
}

static int
add_late_label(struct cutting *cutting, struct gp_amdgpu_step step, const char *text, size_t place)
{
   struct gp_array *steps = &cutting->script->steps;
   const size_t index = gp_array_count(steps, struct gp_amdgpu_step);

   const int result = add_step(cutting->script, step, text);
   if (!result)
      gp_array_at(steps, struct gp_amdgpu_step, index)->place = place;
   return result;
}

static int
compare_steps(const void *left, const void *right)
{
   const struct gp_amdgpu_step *a = left, *b = right;

   if (a->place != b->place)
      return a->place < b->place ? -1 : 1;
   return (a->index > b->index) - (a->index < b->index);
}

static int
add_label(struct cutting *cutting, struct gp_amdgpu_copier *copier, const struct gp_note *note)
{
   struct gp_labels *labels = &cutting->copy->open_labels;
   const bool is_begin = note->kind == GP_NOTE_LABEL_BEGIN;

   if (cutting->cutter->per == GP_PER_LABEL && gp_amdgpu_copier_may_skip(copier))
      return gp_set_error(-ENOTSUP, "a label lies among commands that the GPU may skip");

   if (is_begin)
      gp_labels_push(labels, note->text);
   else
      gp_labels_pop(labels);

   const struct gp_amdgpu_step step = {is_begin ? GP_AMDGPU_STEP_LABEL_BEGIN
                                                : GP_AMDGPU_STEP_LABEL_END};
   const size_t num_secondaries = gp_array_count(&cutting->secondary_steps, size_t);
   if (note->code && note->code <= num_secondaries && !cutting->secondary_depth) {
      return add_late_label(
         cutting, step, note->text,
         *gp_array_at(&cutting->secondary_steps, size_t, num_secondaries - note->code));
   }

   int result = end_query(cutting, copier);
   if (!result)
      result = add_step(cutting->script, step, note->text);
   return result ? result : begin_stretch(cutting, copier);
}

/* The step comes first, since the driver drops a command that has nothing to do. */
static int
begin_command(struct cutting *cutting, const struct gp_note *note)
{
   const struct gp_amdgpu_carriers *carriers = cutting->request->notes->carriers;
   const enum gp_bind_point point = gp_command_get_bind_point(note->code);
   char name[GPUPROF_MAX_LABEL_B];

   cutting->is_in_command = cutting->cutter->per == GP_PER_DRAW && point != GP_NUM_BIND_POINTS;
   if (!cutting->is_in_command)
      return 0;

   cutting->command = *note;
   cutting->command_step = gp_array_count(&cutting->script->steps, struct gp_amdgpu_step);
   cutting->has_launched = false;
   carriers->get_name(carriers->data, cutting->pipelines[point], name);
   return add_step(
      cutting->script,
      (struct gp_amdgpu_step){GP_AMDGPU_STEP_WORK, .work.is_dispatch = point != GP_BIND_GRAPHICS},
      name);
}

static int
on_note(void *data, struct gp_amdgpu_copier *copier, const struct gp_note *note)
{
   struct cutting *cutting = data;

   switch (note->kind) {
   case GP_NOTE_PRIMARY_BEGIN:
      cutting->secondary_depth = 0;
      return 0;
   case GP_NOTE_SECONDARY_BEGIN:
      return begin_secondary(cutting, copier);
   case GP_NOTE_SECONDARY_END:
      cutting->secondary_depth -= cutting->secondary_depth > 0;
      return 0;
   case GP_NOTE_COMMAND_BEGIN:
      return begin_command(cutting, note);
   case GP_NOTE_COMMAND_END:
      cutting->is_in_command = false;
      return 0;
   case GP_NOTE_BIND:
      cutting->pipelines[note->code] = (uint64_t)note->values[1] << 32 | note->values[0];
      return 0;
   case GP_NOTE_LABEL_BEGIN:
   case GP_NOTE_LABEL_END:
      return add_label(cutting, copier, note);
   default:
      return 0;
   }
}

/* A command may launch several times, as with multiview. Other work is the driver's own. */
static bool
join_command(struct cutting *cutting, const struct gp_amdgpu_work *work)
{
   if (!cutting->is_in_command)
      return false;

   struct gp_ledger_work *row =
      &gp_array_at(&cutting->script->steps, struct gp_amdgpu_step, cutting->command_step)->work;
   if (row->is_dispatch != (work->kind == GP_AMDGPU_WORK_DISPATCH))
      return false;

   if (!cutting->has_launched) {
      row->pipeline_hash = work->binding->hash;
      row->has_groups = work->has_groups;
      memcpy(row->groups, cutting->command.num_values ? cutting->command.values : work->groups,
             sizeof(row->groups));
   }
   cutting->has_launched = true;
   return true;
}

static int
before_work(void *data, struct gp_amdgpu_copier *copier, const struct gp_amdgpu_work *work)
{
   struct cutting *cutting = data;

   return join_command(cutting, work) ? begin_query(cutting, copier, work->is_skippable) : 0;
}

static int
after_work(void *data, struct gp_amdgpu_copier *copier, const struct gp_amdgpu_work *work)
{
   if (work->is_skippable != gp_amdgpu_copier_may_skip(copier))
      return gp_set_error(-ENOTSUP, "the GPU may skip a part of some merged draws");
   return end_query(data, copier);
}

/* Shaders are read only for their hashes. */
static int
copy_draws(struct gp_amdgpu_cutter *cutter, struct cutting *cutting)
{
   if (!cutter->shaders)
      cutter->shaders = gp_amdgpu_shader_cache_create();
   if (!cutter->shaders)
      return gp_set_error(-ENOMEM, "%m");

   const struct gp_amdgpu_copy_hooks hooks = {cutter->shaders, on_note, before_work, after_work,
                                              cutting};
   const int result = gp_amdgpu_copy_job(cutting->copy, cutting->device, cutting->request, &hooks);

   gp_amdgpu_pipelines_free(gp_amdgpu_shader_cache_take_new(cutter->shaders));
   if (!result && cutting->copy->num_unseen_calls && !cutter->has_told_of_calls) {
      cutter->has_told_of_calls = true;
      gp_message("draws and dispatches that the GPU generates get no totals of their own");
   }
   return result;
}

static int
begin_whole_work(struct cutting *cutting, const struct gp_ledger_work *work)
{
   const int result =
      add_step(cutting->script, (struct gp_amdgpu_step){GP_AMDGPU_STEP_WORK, .work = *work},
               work->pipeline_name ? work->pipeline_name : "");

   return result ? result : begin_query(cutting, NULL, false);
}

static int
cut(struct gp_amdgpu_cutter *cutter, struct cutting *cutting)
{
   const struct gp_amdgpu_notes *notes = cutting->request->notes;

   if (cutter->per == GP_PER_DRAW && notes->carriers)
      return copy_draws(cutter, cutting);

   int result = cutter->per == GP_PER_DRAW && notes->work ? begin_whole_work(cutting, notes->work)
                                                          : begin_stretch(cutting, NULL);
   if (!result && cutter->per == GP_PER_LABEL && notes->carriers) {
      const struct gp_amdgpu_copy_hooks hooks = {.on_note = on_note, .data = cutting};

      result = gp_amdgpu_copy_job(cutting->copy, cutting->device, cutting->request, &hooks);
   }
   return result ? result : end_query(cutting, NULL);
}

int
gp_amdgpu_cutter_cut(struct gp_amdgpu_cutter *cutter, amdgpu_device_handle device,
                     const struct gp_amdgpu_request *request, struct gp_amdgpu_copy *copy,
                     struct gp_amdgpu_script *script)
{
   const struct gpuprof_plan *pass = gp_get_job_pass(cutter->plan, &request->desc);
   const uint64_t cost_B = MAX2(get_query_cost_B(pass, request->desc.queue), 1);
   const uint64_t room_B = cutter->buffer_size_B ? cutter->buffer_size_B : DEFAULT_BUFFER_SIZE_B;
   struct cutting cutting = {
      .cutter = cutter,
      .device = device,
      .request = request,
      .pass = pass,
      .copy = copy,
      .script = script,
      .max_queries = MAX2(room_B / cost_B, 1),
   };

   gp_amdgpu_script_init(script, request->notes);
   gp_labels_copy(&copy->open_labels, &request->notes->command_labels);

   const int result = cut(cutter, &cutting);
   if (!result && cutting.secondary_steps.size_B && script->steps.size_B) {
      qsort(script->steps.data, gp_array_count(&script->steps, struct gp_amdgpu_step),
            sizeof(struct gp_amdgpu_step), compare_steps);
   }
   gp_array_finish(&cutting.secondary_steps);

   if (cutting.num_queries > cutting.max_queries)
      script->needed_size_B = cutting.num_queries * cost_B;
   if (result && !cutter->has_told_of_failure) {
      cutter->has_told_of_failure = true;
      gp_message("a job cannot be cut into ranges: %s", gp_get_error());
   }
   return result;
}

void
gp_amdgpu_script_init(struct gp_amdgpu_script *script, const struct gp_amdgpu_notes *notes)
{
   script->queue = notes->queue;
   gp_labels_copy(&script->queue_labels, &notes->queue_labels);
   gp_labels_copy(&script->command_labels, &notes->command_labels);
   script->follows_unseen_work = notes->follows_unseen_work;
}

void
gp_amdgpu_script_reset(struct gp_amdgpu_script *script)
{
   gp_labels_finish(&script->queue_labels);
   gp_labels_finish(&script->command_labels);
   gp_array_finish(&script->steps);
   gp_array_finish(&script->texts);
   gp_amdgpu_blocks_reset(&script->results);
   script->needed_size_B = 0;
}

void
gp_amdgpu_script_finish(struct gp_amdgpu_script *script)
{
   gp_amdgpu_script_reset(script);
   gp_amdgpu_blocks_finish(&script->results);
}

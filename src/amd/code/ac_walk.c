/* SPDX-License-Identifier: MIT */

/* The exceptions to "one token for each instruction", and the times of the rows that they give,
 * are those of ROCm/rocm-systems, projects/rocprof-trace-decoder/source/stitch/stitch.cpp.
 */

#include "amd/code/ac_walk.h"

#include <errno.h>
#include <string.h>

#define GO_ON 0

/* How many instructions are looked at to see whether a wait had a token. */
#define MAX_LOOKAHEAD 64

/* Instructions in a row without a token. Each wave would go through them all. */
#define MAX_SILENT 64

/* What loading the scales adds to an MFMA. */
#define SCALE_CLOCKS 4

/* How long a message of gfx9 takes. */
#define MESSAGE_CLOCKS 4

/* No step gives more than its own row and one that is inserted before it. */
#define MAX_ROWS_PER_STEP 2

static bool
is_gfx9(const struct ac_walk *walk)
{
   return walk->cursor.program->target[strlen("gfx")] == '9';
}

static bool
fits(const struct ac_walk *walk, enum ac_op_kind kind, const struct ac_step *step)
{
   if (likely(ac_isa_categories[kind] & BITFIELD_BIT(step->category)))
      return true;
   if (step->category == AC_STEP_UNKNOWN)
      return kind > AC_OP_INVALID && kind <= AC_OP_LAST_PLAIN;
   return step->category == AC_STEP_IMMED && AC_SKIPPABLE_OPS & BITFIELD_BIT(kind) &&
          !is_gfx9(walk);
}

/* Where the next row goes. */
static inline struct gpuprof_instruction *
get_row(const struct ac_walk *walk)
{
   return (void *)((char *)walk->rows->data + walk->rows->size_B);
}

/* Fill in all but the place. Returns when all instructions up to this one had ended. */
static inline uint64_t
set_times(struct gpuprof_instruction *row, uint64_t busy_until, uint64_t time, uint32_t stall,
          uint32_t duration)
{
   row->issue = time + stall;
   row->stall = stall;
   row->latency = duration;
   row->idle = MIN2(MAX2(time, busy_until) - busy_until, UINT32_MAX);
   return MAX2(busy_until, time + duration);
}

static inline void
set_place(struct gpuprof_instruction *row, uint32_t code, const struct ac_cursor *cursor)
{
   row->code = code;
   row->vaddr = ac_cursor_get_vaddr(cursor);
   row->size_B = 4 * cursor->ops[cursor->offset_dw].size_dw;
}

static void
add_row(struct ac_walk *walk, uint64_t time, uint32_t stall, uint32_t duration)
{
   struct gpuprof_instruction *row = get_row(walk);

   walk->rows->size_B += sizeof(*row);
   set_place(row, walk->code, &walk->cursor);
   walk->busy_until = set_times(row, walk->busy_until, time, stall, duration);
}

static void
take(struct ac_walk *walk, const struct ac_step *step)
{
   add_row(walk, step->time, step->stall, step->duration);
   walk->num_taken++;
}

/* NULL past the last. */
static const struct ac_step *
peek(const struct ac_walk *walk, size_t ahead)
{
   const size_t index = walk->num_taken + ahead;

   return index < walk->wave->num_steps ? &walk->wave->steps[index] : NULL;
}

/* A wait that may be silent had a token if there are more such tokens than waits after it. */
static bool
has_token(const struct ac_walk *walk, struct ac_op op)
{
   struct ac_cursor cursor = walk->cursor;
   size_t ahead = 0;

   for (uint32_t i = 0; i < MAX_LOOKAHEAD; i++) {
      const struct ac_step *step = peek(walk, ahead);
      if (!step || step->category != AC_STEP_IMMED)
         return false;

      cursor.offset_dw += op.size_dw;
      op = ac_cursor_read(&cursor);
      if (op.kind == AC_OP_SILENT || op.kind == AC_OP_ALU_WAIT || op.kind == AC_OP_BARRIER_WAIT)
         continue;
      if (op.kind == AC_OP_END || !(ac_isa_categories[op.kind] & BITFIELD_BIT(AC_STEP_IMMED)))
         return true;

      /* One that may have other tokens has had such a one, if that comes next. */
      const struct ac_step *next = peek(walk, ++ahead);
      if (next && next->category != AC_STEP_IMMED && fits(walk, op.kind, next)) {
         struct ac_cursor after = cursor;

         after.offset_dw += op.size_dw;
         return !fits(walk, ac_cursor_read(&after).kind, next);
      }
   }
   return false;
}

/* A silent s_barrier_wait lasts from the end of the step before it to the start of the next. */
static void
insert_barrier_wait(struct ac_walk *walk, const struct ac_step *next)
{
   const size_t num_rows = gp_array_count(walk->rows, struct gpuprof_instruction);

   if (!walk->num_taken || num_rows >= MAX_ROWS_PER_STEP * walk->num_taken)
      return;

   const uint64_t time =
      MIN2(MAX2(next[-1].time + next[-1].duration, walk->busy_until), next->time);
   add_row(walk, time, 0, MIN2(next->time - time, UINT32_MAX));
}

/* The scales are loaded first, if there was time for that. */
static void
take_scaled_mfma(struct ac_walk *walk, const struct ac_step *step)
{
   const struct ac_step *next = peek(walk, 1);
   const uint64_t free_from =
      walk->num_taken ? step[-1].time + step[-1].duration : walk->busy_until;
   const uint64_t free_until = next ? next->time : UINT64_MAX;
   const uint64_t end = step->time + step->duration;
   struct ac_step whole = *step;

   if (step->time > free_from && step->time >= SCALE_CLOCKS) {
      whole.time -= SCALE_CLOCKS;
      whole.duration += end < free_until ? 2 * SCALE_CLOCKS : SCALE_CLOCKS;
   } else if (end + SCALE_CLOCKS <= free_until) {
      whole.duration += SCALE_CLOCKS;
   }
   take(walk, &whole);
}

/* gfx9 may write the tokens of two neighbours in the other order. */
static int
take_swapped(struct ac_walk *walk, struct ac_op op)
{
   const struct ac_step *early = peek(walk, 0), *late = peek(walk, 1);
   struct ac_cursor second = walk->cursor;

   if (!late || !is_gfx9(walk) || op.kind > AC_OP_LAST_PLAIN || !fits(walk, op.kind, late))
      return AC_WALK_MISFIT;

   second.offset_dw += op.size_dw;
   op = ac_cursor_read(&second);
   if (op.kind > AC_OP_LAST_PLAIN || !fits(walk, op.kind, early))
      return AC_WALK_MISFIT;

   take(walk, late);
   walk->cursor = second;
   take(walk, early);
   walk->cursor.offset_dw += op.size_dw;
   return GO_ON;
}

/* A message that is not a barrier's shares its step with the wait after it. */
static int
take_message_and_wait(struct ac_walk *walk, struct ac_op op, const struct ac_step *step)
{
   const uint32_t own = MIN2(step->duration, MESSAGE_CLOCKS);

   add_row(walk, step->time, 0, own);
   walk->cursor.offset_dw += op.size_dw;
   op = ac_cursor_read(&walk->cursor);
   if (op.kind != AC_OP_WAIT && op.kind != AC_OP_CONTROL && op.kind != AC_OP_BARRIER)
      return AC_WALK_MISFIT;

   add_row(walk, step->time + own, step->stall - MIN2(step->stall, own), step->duration - own);
   walk->num_taken++;
   walk->cursor.offset_dw += op.size_dw;
   return GO_ON;
}

/* Take the step of an instruction that it fits, and move on. */
static int
execute(struct ac_walk *walk, struct ac_op op, const struct ac_step *step)
{
   int32_t distance_dw = op.size_dw;

   if (step->includes_message && op.kind == AC_OP_CONTROL)
      return take_message_and_wait(walk, op, step);
   if (step->is_end && op.kind != AC_OP_END)
      return AC_WALK_MISFIT;

   if (op.kind == AC_OP_SCALED_MFMA)
      take_scaled_mfma(walk, step);
   else
      take(walk, step);

   switch (op.kind) {
   case AC_OP_END:
      if (step->is_end)
         get_row(walk)[-1].issue = walk->end;
      return peek(walk, 0) ? AC_WALK_MISFIT : AC_WALK_DONE;
   case AC_OP_INDIRECT_JUMP:
      return step->sets_pc ? AC_WALK_JUMP : AC_WALK_MISFIT;
   case AC_OP_CALL:
   case AC_OP_BRANCH:
   case AC_OP_CONDITIONAL_BRANCH:
      if (step->category != AC_STEP_NEXT)
         distance_dw += ac_cursor_get_branch_dw(&walk->cursor);
      break;
   default:
      if (step->sets_pc)
         return AC_WALK_MISFIT;
   }
   walk->cursor.offset_dw += distance_dw;
   return GO_ON;
}

static int
advance(struct ac_walk *walk, struct ac_op op, const struct ac_step *step)
{
   /* A trap handler is not traced, and usually returns to where the wave was. */
   if (step->category == AC_STEP_TRAP) {
      walk->num_taken++;
      walk->busy_until = MAX2(walk->busy_until, step->time + step->duration);
      return step->sets_pc && step->next_address ? AC_WALK_JUMP : GO_ON;
   }

   const bool may_be_silent = op.kind == AC_OP_ALU_WAIT ||
                              (op.kind == AC_OP_BARRIER_WAIT && walk->wave->omits_barrier_wait);

   if (op.kind == AC_OP_SILENT || (may_be_silent && !has_token(walk, op))) {
      if (op.kind == AC_OP_BARRIER_WAIT)
         insert_barrier_wait(walk, step);
      walk->cursor.offset_dw += op.size_dw;
      return GO_ON;
   }
   return fits(walk, op.kind, step) ? execute(walk, op, step) : take_swapped(walk, op);
}

static int
reserve_rows(struct ac_walk *walk)
{
   const size_t size_B = walk->rows->size_B;
   const size_t most_B =
      MAX_ROWS_PER_STEP * walk->wave->num_steps * sizeof(struct gpuprof_instruction);

   if (walk->rows->capacity_B < most_B && !gp_array_grow_large(walk->rows, most_B - size_B))
      return -ENOMEM;
   walk->rows->size_B = size_B;
   return 0;
}

/* Nearly all the work: a run of known instructions that need no thought, with all in registers. */
static void
take_plain_steps(struct ac_walk *walk)
{
   const struct ac_step *step = walk->wave->steps + walk->num_taken;
   const struct ac_step *end = walk->wave->steps + walk->wave->num_steps;
   struct gpuprof_instruction *row = get_row(walk);
   struct ac_cursor cursor = walk->cursor;
   uint64_t busy_until = walk->busy_until;

   for (; step < end && cursor.offset_dw < cursor.size_dw; step++, row++) {
      const struct ac_op op = cursor.ops[cursor.offset_dw];

      if (op.kind >= AC_OP_CONTROL || step->sets_pc ||
          !(ac_isa_categories[op.kind] & BITFIELD_BIT(step->category)))
         break;
      set_place(row, walk->code, &cursor);
      busy_until = set_times(row, busy_until, step->time, step->stall, step->duration);
      cursor.offset_dw += op.size_dw;
   }

   walk->rows->size_B = (char *)row - (char *)walk->rows->data;
   walk->num_taken = step - walk->wave->steps;
   walk->cursor.offset_dw = cursor.offset_dw;
   walk->busy_until = busy_until;
}

int
ac_walk_run(struct ac_walk *walk)
{
   int result = reserve_rows(walk);

   for (uint32_t num_silent = 0; !result;) {
      const size_t num_taken = walk->num_taken;

      take_plain_steps(walk);
      if (!peek(walk, 0))
         break;
      result = advance(walk, ac_cursor_read(&walk->cursor), peek(walk, 0));

      num_silent = walk->num_taken == num_taken ? num_silent + 1 : 0;
      if (num_silent > MAX_SILENT)
         return AC_WALK_MISFIT;
   }

   if (result && (result != AC_WALK_JUMP || peek(walk, 0)))
      return result;
   return walk->wave->is_complete ? AC_WALK_MISFIT : AC_WALK_DONE;
}

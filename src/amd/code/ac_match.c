/* SPDX-License-Identifier: MIT */

#include "amd/code/ac_match.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amd/code/ac_code_map.h"
#include "amd/code/ac_target.h"
#include "amd/code/ac_walk.h"
#include "common/capture/capture.h"
#include "common/log.h"

/* Many kernels start alike. A cut wave has no end to check, so it needs this many instructions,
 * unless a whole wave has shown that the code is right.
 */
#define MIN_UNCONFIRMED_STEPS 32

/* What became of a wave. Where several code objects were tried, the lowest counts. */
enum outcome {
   MATCHED,
   NO_DISASSEMBLER,
   NO_TARGET,
   NO_JUMP_ADDRESS,
   NO_CODE,
   MISFIT,
   OTHER_TARGET,
   AMBIGUOUS,
   NO_ADDRESS,
   LOST_TOKENS,
   UNCONFIRMED,
   NUM_OUTCOMES,
};

/* Each goes into "N traced waves give no instructions: ...". */
static const char *const reasons[NUM_OUTCOMES] = {
   [NO_DISASSEMBLER] = "their code cannot be disassembled",
   [NO_TARGET] = "neither the trace nor its code names the GPU; give the chip",
   [NO_JUMP_ADDRESS] = "the trace does not say where they jumped to",
   [NO_CODE] = "there is no code object for them",
   [NO_ADDRESS] = "the trace does not hold their addresses",
   [MISFIT] = "the code does not match the trace; is it the one that ran, at its load address?",
   [OTHER_TARGET] = "the code does not match the trace, as it is for another GPU",
   [AMBIGUOUS] = "several code objects fit them; give each its id or its load address",
   [UNCONFIRMED] = "they are cut off, and do not show that the code is the one that ran",
   [LOST_TOKENS] = "the hardware lost some of their tokens",
};

/* How far a wave got. */
struct attempt {
   enum outcome outcome;
   uint64_t address;
   struct ac_place place;
   size_t num_steps;
};

/* The waves of one outcome, and the story of the first. */
struct tally {
   uint64_t num_waves;
   char example[GP_REASON_B];
};

struct ac_match {
   const struct gpuprof_capture *capture;
   const struct gpuprof_trace_visitor *visitor;
   void *data;
   struct gpuprof_trace_totals *totals;

   struct ac_code_map *map;
   /* One for each code object. */
   struct ac_program *programs;
   /* Of struct gpuprof_instruction: the wave's, and those of another code object that may fit. */
   struct gp_array rows;
   struct gp_array rival_rows;
   struct tally tallies[NUM_OUTCOMES];
};

int
ac_match_create(const struct gpuprof_capture *capture, const struct gpuprof_trace_visitor *visitor,
                void *data, struct gpuprof_trace_totals *totals, struct ac_match **out)
{
   struct ac_match *match = malloc(sizeof(*match));
   struct ac_program *programs = calloc(capture->info.num_codes + 1, sizeof(*programs));
   struct ac_code_map *map = NULL;

   const int result =
      match && programs ? ac_code_map_create(capture, &map) : gp_fail_no_memory(&capture->log);
   if (result) {
      free(match);
      free(programs);
      return result;
   }

   for (uint32_t i = 0; i < capture->info.num_codes; i++) {
      const struct gp_elf *elf = ac_code_map_get_elf(map, i);

      programs[i] = (struct ac_program){elf, gp_code_get_target(capture, elf), visitor, data};
   }
   *match = (struct ac_match){capture, visitor, data, totals, map, programs};
   *out = match;
   return 0;
}

void
ac_match_destroy(struct ac_match *match)
{
   if (!match)
      return;

   for (enum outcome i = MATCHED + 1; i < NUM_OUTCOMES; i++) {
      const struct tally *tally = &match->tallies[i];

      if (tally->num_waves) {
         gp_warn(&match->capture->log, "%" PRIu64 " traced %s no instructions: %s%s",
                 tally->num_waves, tally->num_waves == 1 ? "wave gives" : "waves give", reasons[i],
                 tally->example);
      }
   }

   for (uint32_t i = 0; i < match->capture->info.num_codes; i++)
      ac_program_finish(&match->programs[i]);
   free(match->programs);
   ac_code_map_destroy(match->map);
   gp_array_finish(&match->rows);
   gp_array_finish(&match->rival_rows);
   free(match);
}

void
ac_match_begin_piece(struct ac_match *match, const struct gpuprof_trace_piece *piece)
{
   ac_code_map_begin_job(match->map, piece->job);
}

int
ac_match_marker(struct ac_match *match, uint64_t time, const struct gpuprof_marker *marker)
{
   if (marker->kind == GPUPROF_MARKER_CODE_UNLOAD)
      ac_code_map_unload(match->map, time, marker->id);
   if (marker->kind != GPUPROF_MARKER_CODE_LOAD)
      return 0;

   const bool preceded_trace = marker->code;
   const int result = ac_code_map_load(match->map, preceded_trace ? 0 : time, marker->id,
                                       marker->address, marker->size_B);
   if (result == -E2BIG) {
      return gp_fail(&match->capture->log, result,
                     "%s: a trace announces more than the limit of %u code objects",
                     match->capture->path, AC_MAX_LOADS);
   }
   return result ? gp_fail_no_memory(&match->capture->log) : 0;
}

static bool
is_of_generation(const char *target, const struct ac_wave_steps *steps)
{
   return !steps->generation || strncmp(target, steps->generation, strlen(steps->generation)) == 0;
}

/* Put the walk at a place. Returns an outcome, MATCHED if it can go on, or -ENOMEM. */
static int
enter(struct ac_match *match, struct ac_walk *walk, struct ac_place place, struct attempt *attempt)
{
   struct ac_program *program = &match->programs[place.code];

   attempt->place = place;
   if (!*program->target)
      return NO_TARGET;
   if (!ac_code_runs_on(program->elf, program->target) ||
       !is_of_generation(program->target, walk->wave))
      return OTHER_TARGET;

   walk->code = place.code;

   const int result = ac_program_seek(program, place.vaddr, &walk->cursor);
   return result == -EFAULT ? MISFIT : result;
}

/* Likewise, for where the last step has jumped to. In doubt, a wave stays in its code object. */
static int
follow_jump(struct ac_match *match, struct ac_walk *walk, struct attempt *attempt)
{
   const struct ac_step *step = &walk->wave->steps[walk->num_taken - 1];
   struct ac_place places[AC_MAX_PLACES];

   attempt->address = step->next_address;
   if (!step->next_address)
      return NO_JUMP_ADDRESS;

   const uint32_t count = ac_code_map_find(match->map, step->time, step->next_address, places);
   for (uint32_t i = 0; i < count; i++) {
      if (count == 1 || places[i].code == walk->code)
         return enter(match, walk, places[i], attempt);
   }
   return count ? AMBIGUOUS : NO_CODE;
}

/* Returns 0 or -ENOMEM. */
static int
try_place(struct ac_match *match, struct ac_walk *walk, struct ac_place place,
          struct attempt *attempt)
{
   int result = enter(match, walk, place, attempt);

   walk->rows->size_B = 0;
   while (result == MATCHED && (result = ac_walk_run(walk)) > 0) {
      attempt->place.vaddr = ac_cursor_get_vaddr(&walk->cursor);
      attempt->num_steps = walk->num_taken;
      if (result == AC_WALK_JUMP) {
         result = follow_jump(match, walk, attempt);
         continue;
      }

      attempt->outcome = walk->cursor.program->is_unreadable ? NO_DISASSEMBLER
                         : result == AC_WALK_DONE            ? MATCHED
                                                             : MISFIT;
      return 0;
   }

   attempt->outcome = MAX2(result, 0);
   return MIN2(result, 0);
}

/* Try each code object that may lie at the address. The first that fits leaves its instructions in
 * match->rows, and a second makes the wave ambiguous.
 */
static int
try_address(struct ac_match *match, const struct ac_walk *start, uint64_t address,
            struct attempt *best)
{
   struct ac_place places[AC_MAX_PLACES];
   const uint32_t count = ac_code_map_find(match->map, start->busy_until, address, places);

   if (!count && best->outcome > NO_CODE && best->outcome != AMBIGUOUS)
      *best = (struct attempt){NO_CODE, address};

   for (uint32_t i = 0; i < count && best->outcome != AMBIGUOUS; i++) {
      const bool has_match = best->outcome == MATCHED;
      struct attempt attempt = {.address = address};
      struct ac_walk walk = *start;

      walk.rows = has_match ? &match->rival_rows : &match->rows;
      if (try_place(match, &walk, places[i], &attempt))
         return gp_fail_no_memory(&match->capture->log);

      if (has_match && attempt.outcome == MATCHED)
         best->outcome = AMBIGUOUS;
      else if (attempt.outcome < best->outcome)
         *best = attempt;
   }
   return 0;
}

static int
try_stages(struct ac_match *match, const struct ac_walk *start, struct attempt *best)
{
   const uint64_t *addresses = start->wave->stage_addresses;
   uint32_t num_with_code = 0;
   int result = 0;

   for (uint32_t stage = 0; !result && stage < GPUPROF_STAGE_UNKNOWN; stage++) {
      uint32_t first = 0;

      while (addresses[first] != addresses[stage])
         first++;
      if (addresses[stage] && first == stage) {
         struct ac_place places[AC_MAX_PLACES];

         num_with_code +=
            !!ac_code_map_find(match->map, start->busy_until, addresses[stage], places);
         result = try_address(match, start, addresses[stage], best);
      }
   }

   /* A wave without tokens may have been of any stage, not just of the one with an empty shader. */
   if (start->wave->may_be_untraced && num_with_code > 1)
      best->outcome = AMBIGUOUS;
   return result;
}

/* A guess is good enough for advice, though not for numbers. */
static void
describe_address(const struct ac_match *match, uint64_t address, char text[GP_REASON_B])
{
   struct ac_place place;

   if (ac_code_map_guess(match->map, address, &place)) {
      snprintf(text, GP_REASON_B,
               " (the first ran at 0x%" PRIx64 ", which suggests %s@0x%" PRIx64 ")", address,
               gpuprof_capture_get_code(match->capture, place.code)->name, address - place.vaddr);
   } else {
      snprintf(text, GP_REASON_B, " (the first ran at 0x%" PRIx64 ")", address);
   }
}

static void
describe(const struct ac_match *match, const struct ac_wave_steps *steps, uint64_t time,
         const struct attempt *attempt, char text[GP_REASON_B])
{
   const struct gpuprof_code_info *code =
      gpuprof_capture_get_code(match->capture, attempt->place.code);
   const char *name = code && *code->name ? code->name : "its code object";
   uint64_t id, load_address;

   if (attempt->outcome == MISFIT) {
      snprintf(text, GP_REASON_B,
               " (the first, after %zu instructions, differs at 0x%" PRIx64 " of %s)",
               attempt->num_steps, attempt->place.vaddr, name);
   } else if (attempt->outcome == OTHER_TARGET) {
      const struct ac_program *program = &match->programs[attempt->place.code];
      const char *own = ac_get_code_target(program->elf);

      snprintf(text, GP_REASON_B, " (%s is for %s, not %s)", name,
               own && *own ? own : program->target,
               is_of_generation(program->target, steps) ? program->target : steps->generation);
   } else if (attempt->outcome != NO_CODE && attempt->outcome != AMBIGUOUS) {
      *text = '\0';
   } else if (ac_code_map_find_load(match->map, time, attempt->address, &id, &load_address)) {
      snprintf(text, GP_REASON_B,
               " (the first ran code object %" PRIu64 ", which was loaded at 0x%" PRIx64 ")", id,
               load_address);
   } else {
      describe_address(match, attempt->address, text);
   }
}

static void
count_failure(struct ac_match *match, const struct ac_wave_steps *steps, uint64_t time,
              const struct attempt *attempt)
{
   struct tally *tally = &match->tallies[attempt->outcome];

   if (!tally->num_waves++)
      describe(match, steps, time, attempt, tally->example);
   if (attempt->outcome == MISFIT || attempt->outcome == OTHER_TARGET)
      match->totals->num_mismatched_waves++;
   else
      match->totals->num_waves_without_code++;
}

/* Learn from a wave about its code object, and judge a cut wave by what has been learnt. */
static void
weigh(struct ac_match *match, const struct ac_wave_steps *steps, struct attempt *attempt)
{
   struct ac_program *program = &match->programs[attempt->place.code];

   /* One without tokens teaches nothing, and fits any code that starts with s_endpgm. */
   if (steps->may_be_untraced) {
      if (program->has_misfit)
         attempt->outcome = UNCONFIRMED;
      return;
   }

   if (attempt->outcome == MISFIT)
      program->has_misfit = true;
   if (attempt->outcome != MATCHED)
      return;

   if (steps->is_complete)
      program->has_fit = true;
   else if (!program->has_fit && (program->has_misfit || steps->num_steps < MIN_UNCONFIRMED_STEPS))
      attempt->outcome = UNCONFIRMED;
}

int
ac_match_wave(struct ac_match *match, const struct gpuprof_wave *wave,
              const struct ac_wave_steps *steps)
{
   if (!steps->num_steps)
      return 0;

   const uint64_t begin = wave->begin == GPUPROF_UNKNOWN_TIME ? steps->steps[0].time : wave->begin;
   const bool has_holes = wave->flags & GPUPROF_FLAG_LOST && !steps->is_complete;
   struct attempt attempt = {has_holes ? LOST_TOKENS : NO_ADDRESS};

   if (!has_holes) {
      const struct ac_walk start = {.wave = steps, .end = wave->end, .busy_until = begin};
      const int result = steps->start_address
                            ? try_address(match, &start, steps->start_address, &attempt)
                            : try_stages(match, &start, &attempt);
      if (result)
         return result;
   }

   weigh(match, steps, &attempt);
   if (attempt.outcome == MATCHED) {
      return match->visitor->instructions(match->data, wave, match->rows.data,
                                          gp_array_count(&match->rows, struct gpuprof_instruction));
   }

   if (!steps->may_be_untraced)
      count_failure(match, steps, begin, &attempt);
   return 0;
}

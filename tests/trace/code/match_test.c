/* SPDX-License-Identifier: MIT */

/* The paths through code that the real traces do not take. Instructions here are one dword: an
 * index into mnemonics, above a branch's offset.
 */

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amd/code/ac_match.h"
#include "amd/decode/ac_timing.h"
#include "objects.h"
#include "unit.h"

#define BASE        UINT64_C(0x7f1234560000)
#define OTHER_BASE  (BASE + 0x10000)
#define START       (BASE + TEXT_VADDR)
#define STEP_CLOCKS 10
#define MAX_STEPS   32
#define LONG_STEPS  300000

enum {
   PAD,
   ADD,
   MOV,
   LOAD,
   WAIT,
   DELAY,
   BARRIER_WAIT,
   SEND,
   LOOP,
   CALL,
   SET_PC,
   SCALED,
   END
};

static const char *const mnemonics[] = {
   "s_code_end",  "v_add_f32",        "s_mov_b32", "global_load_b32", "s_waitcnt",
   "s_delay_alu", "s_barrier_wait",   "s_sendmsg", "s_cbranch_scc0",  "s_call_b64",
   "s_setpc_b64", "v_mfma_scale_f32", "s_endpgm",
};

/* A letter for each enum ac_step_category. */
static const char letters[] = "?mSVFLvJNITMBE";

static struct {
   struct gpuprof_capture *capture;
   struct gpuprof_trace_totals totals;
   struct ac_step steps[MAX_STEPS];
   struct ac_wave_steps wave;
   uint32_t flags;

   struct gpuprof_instruction rows[2 * MAX_STEPS];
   /* The dword of each row, after a ' for each code object before its own. */
   char path[128];
   uint32_t num_disassembled;
} run;

static int
name_instruction(void *data, const char *target, const uint8_t *bytes, size_t size_B, char *text,
                 size_t text_size_B)
{
   run.num_disassembled++;
   snprintf(text, text_size_B, "\t%s", mnemonics[bytes[2]]);
   return 4;
}

static int
keep_rows(void *data, const struct gpuprof_wave *wave, const struct gpuprof_instruction *rows,
          size_t count)
{
   char *end = run.path;

   memcpy(run.rows, rows, count * sizeof(*rows));
   for (size_t i = 0; i < count; i++) {
      end += sprintf(end, "%s%.*s%u", i ? " " : "", (int)rows[i].code, "'''",
                     (unsigned)(rows[i].vaddr - TEXT_VADDR) / 4);
   }
   return 0;
}

static void
begin(const char *target)
{
   gpuprof_capture_close(run.capture);
   memset(&run, 0, sizeof(run));
   run.capture = make_capture(target);
}

/* The list ends with PAD. A LOOP or CALL is followed by its offset. */
static void
add_code(uint64_t load_address, const int *list)
{
   struct object object = make_object(0x1000);

   for (uint32_t *word = object.text; *list; word++, list++) {
      *word = *list << 16;
      if (*list == LOOP || *list == CALL)
         *word |= (uint16_t) * ++list;
   }
   add_object(run.capture, &object, 0, load_address);
}

#define CODE(load_address, ...) add_code(load_address, (const int[]){__VA_ARGS__, PAD})

/* Step i is tried at 10 * (i + 1), and takes one clock. */
static void
set_steps(const char *categories)
{
   const size_t count = strlen(categories);

   for (size_t i = 0; i < count; i++) {
      run.steps[i] = (struct ac_step){
         .time = STEP_CLOCKS * (i + 1),
         .duration = 1,
         .category = strchr(letters, categories[i]) - letters,
      };
   }
   run.wave = (struct ac_wave_steps){
      .start_address = START, .is_complete = true, .steps = run.steps, .num_steps = count};
}

static const char *
match(void)
{
   const struct gpuprof_trace_visitor visitor = {.instructions = keep_rows,
                                                 .disassemble = name_instruction};
   const struct gpuprof_wave wave = {.end = 1000, .flags = run.flags};
   struct ac_match *matcher;

   *run.path = '\0';
   assert_int_equal(ac_match_create(run.capture, &visitor, NULL, &run.totals, &matcher), 0);
   assert_int_equal(ac_match_wave(matcher, &wave, &run.wave), 0);
   ac_match_destroy(matcher);
   return run.path;
}

static const char *
match_steps(const char *categories)
{
   set_steps(categories);
   return match();
}

static void
set_pc(size_t index, uint64_t address)
{
   run.steps[index].sets_pc = true;
   run.steps[index].next_address = address;
}

static void
test_a_loop_is_disassembled_once(void **state)
{
   begin("gfx1100");
   CODE(BASE, MOV, DELAY, ADD, LOOP, -3, END);
   assert_string_equal(match_steps("SvJvJvNM"), "0 2 3 2 3 2 3 4");
   assert_int_equal(run.num_disassembled, 5);
   assert_int_equal(run.rows[1].idle, STEP_CLOCKS - 1);
}

static void
test_a_run_without_tokens_is_bounded(void **state)
{
   for (int length = 64; length <= 65; length++) {
      int list[TEXT_DW] = {MOV};

      for (int i = 1; i <= length; i++)
         list[i] = DELAY;
      list[length + 1] = END;

      begin("gfx1100");
      add_code(BASE, list);
      assert_string_equal(match_steps("SM"), length == 64 ? "0 65" : "");
   }
}

static void
test_misfits_give_nothing(void **state)
{
   static const char *const wrong[] = {"SvM", "SvNvM", "SvN", "SvNMM", "vSNM", "SvJM", "SNM"};

   begin("gfx1100");
   CODE(BASE, MOV, ADD, LOOP, 1000, END);
   assert_string_equal(match_steps("SvNM"), "0 1 2 3");
   for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
      assert_string_equal(match_steps(wrong[i]), "");
      assert_int_equal(run.totals.num_mismatched_waves, i + 1);
      assert_non_null(strstr(last_message, "does not match"));
   }
}

static void
test_cut_and_lost_waves(void **state)
{
   begin("gfx1100");
   CODE(BASE, ADD, LOOP, -2, END);
   set_steps("vJv");
   run.wave.is_complete = false;
   assert_string_equal(match(), "");
   assert_non_null(strstr(last_message, "cut off"));

   set_steps("vJvJvJvJvJvJvJvJvJvJvJvJvJvJvJvJ");
   run.wave.is_complete = false;
   assert_memory_equal(match(), "0 1 0 1", 7);

   run.flags = GPUPROF_FLAG_LOST;
   assert_string_equal(match(), "");
   assert_int_equal(run.totals.num_mismatched_waves, 0);
}

static void
test_calls_between_code_objects(void **state)
{
   begin("gfx1100");
   CODE(BASE, CALL, 2, SET_PC, END, SET_PC);
   CODE(OTHER_BASE, ADD, SET_PC);
   set_steps("SSSvSM");
   set_pc(1, START + 4);
   set_pc(2, OTHER_BASE + TEXT_VADDR);
   set_pc(4, START + 8);
   assert_string_equal(match(), "0 3 1 '0 '1 2");

   set_pc(2, 2 * BASE);
   assert_string_equal(match(), "");
   assert_int_equal(run.totals.num_waves_without_code, 1);
}

static void
test_a_trap_has_no_row(void **state)
{
   begin("gfx942");
   CODE(BASE, ADD, MOV, ADD, END);
   assert_string_equal(match_steps("vTSvM"), "0 1 2 3");
   set_steps("vTvM");
   set_pc(1, START + 8);
   assert_string_equal(match(), "0 2 3");
}

static void
test_skipped_and_swapped_tokens(void **state)
{
   begin("gfx1030");
   CODE(BASE, LOAD, MOV, END);
   assert_string_equal(match_steps("ISM"), "0 1 2");
   assert_string_equal(match_steps("SVM"), "");

   begin("gfx942");
   CODE(BASE, LOAD, MOV, END);
   assert_string_equal(match_steps("ISM"), "");
   assert_string_equal(match_steps("SVM"), "0 1 2");
   assert_int_equal(run.rows[0].issue, 2 * STEP_CLOCKS);
}

static void
test_barrier_wait_with_and_without_a_token(void **state)
{
   begin("gfx1201");
   CODE(BASE, ADD, BARRIER_WAIT, WAIT, ADD, END);
   set_steps("vIvM");
   run.wave.omits_barrier_wait = true;
   assert_string_equal(match(), "0 1 2 3 4");
   assert_int_equal(run.rows[1].issue, STEP_CLOCKS + 1);
   assert_int_equal(run.rows[1].latency, STEP_CLOCKS - 1);

   set_steps("vIIvM");
   run.wave.omits_barrier_wait = true;
   assert_string_equal(match(), "0 1 2 3 4");
   assert_int_equal(run.rows[1].issue, 2 * STEP_CLOCKS);
}

static void
test_a_message_and_a_wait_in_one_step(void **state)
{
   begin("gfx900");
   CODE(BASE, SEND, WAIT, END);
   set_steps("IM");
   run.steps[0].includes_message = true;
   run.steps[0].stall = run.steps[0].duration = 9;
   assert_string_equal(match(), "0 1 2");
   assert_int_equal(run.rows[0].latency, 4);
   assert_int_equal(run.rows[1].latency, 5);
   assert_int_equal(run.rows[1].issue, STEP_CLOCKS + 9);
}

static void
test_a_scaled_mfma_starts_early(void **state)
{
   begin("gfx950");
   CODE(BASE, ADD, SCALED, END);
   assert_string_equal(match_steps("vvM"), "0 1 2");
   assert_int_equal(run.rows[1].issue, 2 * STEP_CLOCKS - 4);
   assert_int_equal(run.rows[1].latency, 9);
}

static void
test_exactly_one_of_several_must_fit(void **state)
{
   begin("gfx1100");
   CODE(BASE, ADD, END);
   CODE(BASE, MOV, END);
   CODE(BASE, MOV, END, ADD);
   CODE(OTHER_BASE, LOAD, END);
   assert_string_equal(match_steps("vM"), "0 1");
   assert_string_equal(match_steps("SM"), "");
   assert_non_null(strstr(last_message, "several code objects"));

   set_steps("VM");
   run.wave.start_address = 0;
   run.wave.stage_addresses[GPUPROF_STAGE_GS] = START;
   run.wave.stage_addresses[GPUPROF_STAGE_PS] = OTHER_BASE + TEXT_VADDR;
   assert_string_equal(match(), "'''0 '''1");
}

static void
test_a_wave_without_tokens_is_no_mismatch(void **state)
{
   begin("gfx1100");
   CODE(BASE, ADD, END);
   set_steps("M");
   run.steps[0].is_end = run.wave.may_be_untraced = true;
   assert_string_equal(match(), "");
   assert_string_equal(match_steps(""), "");
   assert_int_equal(run.totals.num_mismatched_waves + run.totals.num_waves_without_code, 0);
   assert_string_equal(last_message, "");
}

static void
test_a_wave_without_tokens_is_not_given_to_the_empty_stage(void **state)
{
   begin("gfx1100");
   CODE(BASE, ADD, END);
   CODE(OTHER_BASE, END);
   set_steps("M");
   run.steps[0].is_end = run.wave.may_be_untraced = true;
   run.wave.start_address = 0;
   run.wave.stage_addresses[GPUPROF_STAGE_GS] = START;
   run.wave.stage_addresses[GPUPROF_STAGE_PS] = OTHER_BASE + TEXT_VADDR;
   assert_string_equal(match(), "");
}

static int
check_long_wave(void *data, const struct gpuprof_wave *wave, const struct gpuprof_instruction *rows,
                size_t count)
{
   const struct mallinfo2 heap = mallinfo2();

   assert_true(heap.uordblks + heap.hblkhd < (size_t)2 * GP_ARRAY_SPILL_B);
   assert_int_equal(rows[count - 1].vaddr, TEXT_VADDR + 8);
   *(size_t *)data = count;
   return 0;
}

static void
test_a_long_wave_leaves_the_heap(void **state)
{
   static struct ac_timing timing;
   const struct gpuprof_trace_visitor visitor = {.instructions = check_long_wave,
                                                 .disassemble = name_instruction};
   const struct gpuprof_wave wave = {.end = LONG_STEPS + 1};
   struct ac_timed_wave *timed = &timing.waves[0];
   struct ac_match *matcher;
   size_t num_rows = 0;

   begin("gfx1100");
   CODE(BASE, ADD, LOOP, -2, END);
   set_steps("vJvNM");
   setenv("TMPDIR", "/dev/shm", 1);
   /* The first two steps repeat, and the other three end the wave. */
   for (uint32_t i = 0; i < LONG_STEPS + 3; i++) {
      const struct ac_step *like = &run.steps[i < LONG_STEPS ? i % 2 : i - LONG_STEPS + 2];
      assert_non_null(ac_timed_wave_add_step(timed, i, like->category));
   }
   run.wave.steps = timed->steps.data;
   run.wave.num_steps = ac_timed_wave_count(timed);

   assert_int_equal(ac_match_create(run.capture, &visitor, &num_rows, &run.totals, &matcher), 0);
   assert_int_equal(ac_match_wave(matcher, &wave, &run.wave), 0);
   assert_int_equal(num_rows, LONG_STEPS + 3);
   ac_match_destroy(matcher);
   ac_timing_finish(&timing);
   unsetenv("TMPDIR");
}

static int
tear_down(void **state)
{
   gpuprof_capture_close(run.capture);
   return 0;
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_a_loop_is_disassembled_once),
      cmocka_unit_test(test_a_run_without_tokens_is_bounded),
      cmocka_unit_test(test_misfits_give_nothing),
      cmocka_unit_test(test_cut_and_lost_waves),
      cmocka_unit_test(test_calls_between_code_objects),
      cmocka_unit_test(test_a_trap_has_no_row),
      cmocka_unit_test(test_skipped_and_swapped_tokens),
      cmocka_unit_test(test_barrier_wait_with_and_without_a_token),
      cmocka_unit_test(test_a_message_and_a_wait_in_one_step),
      cmocka_unit_test(test_a_scaled_mfma_starts_early),
      cmocka_unit_test(test_exactly_one_of_several_must_fit),
      cmocka_unit_test(test_a_wave_without_tokens_is_no_mismatch),
      cmocka_unit_test(test_a_wave_without_tokens_is_not_given_to_the_empty_stage),
      cmocka_unit_test(test_a_long_wave_leaves_the_heap),
   };

   return cmocka_run_group_tests(tests, NULL, tear_down);
}

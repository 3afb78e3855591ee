/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backends/message.h"
#include "unit.h"
#include "walk/bench.h"

#define ALL_TRUE UINT32_MAX
#define CHAIN    (IB_CONTROL_CHAIN | IB_CONTROL_VALID)

static void
put_draw(uint32_t initiator)
{
   PACKET(PKT3_DRAW_INDEX_AUTO, 3, initiator);
}

static void
put_cond_exec(unsigned condition, uint32_t count_dw)
{
   PACKET(PKT3_COND_EXEC, BENCH_CONDITIONS + 4 * condition, 0, 0, count_dw);
}

static void
put_filler(uint32_t size_dw)
{
   PUT(PKT3(PKT3_NOP, size_dw - 2, 0));
   bench.put_dw += size_dw - 1;
}

static void
put_predicated_call(struct gp_amdgpu_ib target)
{
   bench_put_jump(target, 0);
   bench.memory[bench.put_dw - 4] |= 1;
}

/* End the IB and copy it. Returns how many dwords the copy runs. */
static size_t
check_copy(uint32_t conditions)
{
   const struct gp_amdgpu_ib ib = bench_end_ib();
   struct gp_amdgpu_ib copy;

   assert_int_equal(bench_copy(ib, &copy), 0);
   bench_compare_runs(ib, copy, ~conditions);
   return bench_compare_runs(ib, copy, conditions);
}

static void
check_refusal(int result, const char *reason)
{
   assert_int_equal(bench_copy(bench_end_ib(), NULL), result);
   if (!strstr(gp_get_error(), reason))
      fail_msg("the reason is \"%s\"", gp_get_error());
}

static void
carriers_become_any_size(void **state)
{
   bench_put_carrier(0, 0);
   assert_int_equal(check_copy(0), 0);

   bench_put_carrier(8, 2);
   bench_put_carrier(BENCH_CARRIERS_SIZE_B - 4, 5000);
   assert_int_equal(check_copy(0), 5002);
}

static void
other_markers_and_data_stay(void **state)
{
   bench_put_carrier(BENCH_CARRIERS_SIZE_B, 0);
   PUT(0xc0044000, 0x00100505, 0, 0, ADDRESS(BENCH_CARRIERS - 4));
   PACKET(PKT3_COPY_DATA, COPY_DATA_TIMESTAMP | 0x500, 0, 0, ADDRESS(BENCH_CARRIERS));
   PUT(PKT3(PKT3_NOP, 5, 0));
   bench_put_carrier(0, 0);
   PUT(PKT3(PKT3_WRITE_DATA, 8, 0), WRITE_DATA_DST_SEL(WRITE_DATA_DST_MEM), 0x5000, 0);
   bench_put_carrier(0, 0);
   assert_int_equal(check_copy(0), 3 * 6 + 7 + 10);
}

static void
a_secondary_is_read_once_and_copied_for_each_run(void **state)
{
   put_draw(0);
   const struct gp_amdgpu_ib tail = bench_end_ib();
   bench_put_carrier(0, 4);
   bench_put_jump(tail, CHAIN);
   const struct gp_amdgpu_ib secondary = bench_end_ib();

   for (unsigned i = 0; i < 3; i++)
      bench_put_jump(secondary, 0);
   assert_int_equal(check_copy(0), 3 * (4 + 3));
   assert_int_equal(gp_array_count(&bench.works, struct gp_amdgpu_work), 3);
   assert_int_equal(bench.read_B, tail.size_B + secondary.size_B + 3 * 16);
}

static void
generated_and_predicated_calls_stay_calls(void **state)
{
   put_draw(0);
   const struct gp_amdgpu_ib predicated = bench_end_ib();
   const struct gp_amdgpu_ib generated = {bench_get_address(4096), 12};
   bench.writable_dw = 4096;
   put_predicated_call(predicated);
   bench_put_jump(generated, 0);

   const struct gp_amdgpu_ib ib = bench_end_ib();
   struct gp_amdgpu_ib copy;
   struct gp_amdgpu_copier *copier = gp_amdgpu_copier_create(&bench.desc);
   assert_int_equal(gp_amdgpu_copier_copy(copier, &ib, &copy), 0);
   assert_int_equal(gp_amdgpu_copier_count_unseen_calls(copier), 2);
   gp_amdgpu_copier_destroy(copier);

   /* The GPU writes them only now. */
   bench.put_dw = 4096;
   put_draw(0);
   assert_int_equal(bench_compare_runs(ib, copy, ALL_TRUE), 6);
   assert_int_equal(bench_compare_runs(ib, copy, 0), 3);
}

static void
a_jobs_ibs_share_a_block(void **state)
{
   struct gp_amdgpu_copier *copier = gp_amdgpu_copier_create(&bench.desc);
   struct gp_amdgpu_ib ibs[3], copies[3];

   for (unsigned i = 0; i < 3; i++) {
      bench_put_carrier(4 * i, 100 * i);
      ibs[i] = bench_end_ib();
      assert_int_equal(gp_amdgpu_copier_copy(copier, &ibs[i], &copies[i]), 0);
   }
   for (unsigned i = 0; i < 3; i++)
      assert_int_equal(bench_compare_runs(ibs[i], copies[i], 0), 100 * i);
   assert_int_equal(bench.lent_dw, bench.block_size_dw);
   gp_amdgpu_copier_destroy(copier);
}

static void
a_large_block_is_split_under_the_size_limit(void **state)
{
   bench.block_size_dw = 3u << 20;
   for (unsigned i = 0; i < 150; i++)
      bench_put_carrier(0, 16000);
   assert_int_equal(check_copy(0), 150 * 16000);
   assert_int_equal(bench.lent_dw, bench.block_size_dw);
}

static void
skips_grow_up_to_their_limit(void **state)
{
   put_filler(1000);
   put_cond_exec(0, 6);
   bench_put_carrier(0, 0x3fff);
   assert_int_equal(check_copy(ALL_TRUE), 1000 + 0x3fff);

   put_cond_exec(0, 0x3fff);
   put_filler(0x3fff - 6);
   bench_put_carrier(0, 6);
   assert_int_equal(check_copy(ALL_TRUE), 0x3fff);

   put_cond_exec(0, 6);
   bench_put_carrier(0, 0x4000);
   check_refusal(-E2BIG, "too long to skip");

   for (unsigned depth = GP_AMDGPU_MAX_NESTED_SKIPS; depth-- > 0;)
      put_cond_exec(depth, 5 * depth + 6);
   bench_put_carrier(0, 9);
   assert_int_equal(check_copy(ALL_TRUE), 9);

   for (unsigned depth = GP_AMDGPU_MAX_NESTED_SKIPS + 1; depth-- > 0;)
      put_cond_exec(depth, 5 * depth + 6);
   bench_put_carrier(0, 9);
   check_refusal(-E2BIG, "too many others");
}

static void
skips_may_overlap(void **state)
{
   put_cond_exec(0, 5 + 6);
   put_cond_exec(1, 6 + 6);
   bench_put_carrier(0, 20);
   bench_put_carrier(4, 30);
   assert_int_equal(check_copy(2), 30);
}

static void
skipped_work_takes_its_packets_with_it(void **state)
{
   bench_mark_work();
   put_cond_exec(0, 5);
   PACKET(PKT3_DISPATCH_DIRECT, 1, 1, 1, 0);
   PUT(PKT3(PKT3_DRAW_INDEX_AUTO, 1, 1), 3, 0);
   assert_int_equal(check_copy(0), 3 + 2);

   const struct gp_amdgpu_work *works = bench.works.data;
   assert_true(works[0].is_skippable);
   assert_true(!works[1].is_skippable);
}

static void
merged_draws_are_not_parted(void **state)
{
   bench_mark_work();
   put_draw(DRAW_INITIATOR_NOT_EOP);
   put_draw(DRAW_INITIATOR_NOT_EOP);
   put_draw(0);
   assert_int_equal(check_copy(0), 3 + 9 + 2);

   put_draw(DRAW_INITIATOR_NOT_EOP);
   check_refusal(-EBADMSG, "merged");
}

/* As RADV writes it after a draw, if nothing is selected. */
static void
put_end_of_pipe_event(uint32_t data_select)
{
   PUT(0xc0064900, 0x528, EOP_DATA_SEL(data_select), 0, 0, 0, 0, 0);
}

/* End the IB and copy it. Returns the opcode of the packet that follows its draw in the copy. */
static uint32_t
get_opcode_after_draw(void)
{
   assert_int_equal(bench_copy(bench_end_ib(), NULL), 0);

   const uint32_t *packet = &bench.memory[BENCH_DRIVER_DW];
   while (PKT3_IT_OPCODE_G(*packet) != PKT3_DRAW_INDEX_AUTO)
      packet += PKT_COUNT_G(*packet) + 2;
   return PKT3_IT_OPCODE_G(packet[3]);
}

static void
the_hiz_workaround_stays_behind_its_draw(void **state)
{
   bench_mark_work();
   put_draw(0);
   put_end_of_pipe_event(EOP_DATA_SEL_DISCARD);
   assert_int_equal(get_opcode_after_draw(), PKT3_RELEASE_MEM);
   assert_int_equal(bench.memory[BENCH_DRIVER_DW + 3 + 3 + 8], PKT3(PKT3_NOP, 0, 0));

   put_cond_exec(0, 3 + 8);
   put_draw(0);
   put_end_of_pipe_event(EOP_DATA_SEL_DISCARD);
   assert_int_equal(get_opcode_after_draw(), PKT3_RELEASE_MEM);
   assert_int_equal(bench.memory[BENCH_DRIVER_DW + 4], 3 + 3 + 8 + 2);

   put_cond_exec(0, 3);
   put_draw(0);
   put_end_of_pipe_event(EOP_DATA_SEL_DISCARD);
   assert_int_equal(check_copy(0), 8);

   put_draw(0);
   put_end_of_pipe_event(EOP_DATA_SEL_TIMESTAMP);
   assert_int_equal(get_opcode_after_draw(), PKT3_NOP);
}

static void
dispatches_give_their_groups(void **state)
{
   PACKET(PKT3_SET_SH_REG, 0x204, 10, 20, 0, 64, 2, 1);
   PACKET(PKT3_DISPATCH_DIRECT, 70000, 2, 3, DISPATCH_FORCE_START_AT_000);
   PACKET(PKT3_DISPATCH_DIRECT, 14, 25, 6, 0);
   PACKET(PKT3_DISPATCH_DIRECT, 129, 4, 5,
          DISPATCH_FORCE_START_AT_000 | DISPATCH_USE_THREAD_DIMENSIONS);
   PACKET(PKT3_DISPATCH_INDIRECT, 0, 0);
   check_copy(0);

   static const uint32_t expected[][3] = {{70000, 2, 3}, {4, 5, 6}, {3, 2, 5}};
   const struct gp_amdgpu_work *works = bench.works.data;
   for (unsigned i = 0; i < 3; i++) {
      assert_true(works[i].kind == GP_AMDGPU_WORK_DISPATCH && works[i].has_groups);
      assert_memory_equal(works[i].groups, expected[i], sizeof(expected[i]));
   }
   assert_true(works[3].is_indirect && !works[3].has_groups);
}

static void
indirect_draws_are_work(void **state)
{
   PACKET(PKT3_DRAW_INDIRECT, 0, 0x4c + 2, 0, 2);
   PACKET(PKT3_DRAW_INDEX_INDIRECT_MULTI, 0, 0x10c + 8, 0x10c + 10, 0, 1, 0, 0, 20, 0);
   check_copy(0);

   const struct gp_amdgpu_work *works = bench.works.data;
   assert_true(works[0].kind == GP_AMDGPU_WORK_DRAW && works[0].is_indirect);
   assert_true(works[1].kind == GP_AMDGPU_WORK_DRAW_INDEXED && works[1].is_indirect);
}

static void
malformed_commands_are_refused(void **state)
{
   PUT(0x12345678);
   check_refusal(-EBADMSG, "unknown type");
   PUT(PKT3(PKT3_NOP, 1, 0), 0);
   check_refusal(-EBADMSG, "past the end");
   PACKET(PKT3_COND_EXEC, 0, 0, 0);
   check_refusal(-EBADMSG, "wrong size");
   bench_put_jump((struct gp_amdgpu_ib){0x4000, 32}, 0);
   check_refusal(-EFAULT, "0x4000 cannot be read");
   bench_put_jump((struct gp_amdgpu_ib){bench_get_address(bench.ib_dw), 16}, CHAIN);
   check_refusal(-EBADMSG, "loop");
   bench_put_jump((struct gp_amdgpu_ib){bench_get_address(bench.ib_dw), 16}, 0);
   check_refusal(-EBADMSG, "calls an IB");

   put_draw(0);
   bench_put_jump(bench_end_ib(), 0);
   bench.desc.ip_type = AMDGPU_HW_IP_COMPUTE;
   check_refusal(-EBADMSG, "calls an IB");
}

static void
commands_that_cannot_move_are_refused(void **state)
{
   put_draw(0);
   const struct gp_amdgpu_ib other = bench_end_ib();

   put_cond_exec(0, 1);
   check_refusal(-ENOTSUP, "skips past");
   put_cond_exec(0, 2);
   put_draw(0);
   check_refusal(-ENOTSUP, "in part");
   put_cond_exec(0, 4);
   bench_put_jump(other, CHAIN);
   check_refusal(-ENOTSUP, "under a condition");
   bench_put_jump(other, CHAIN);
   put_draw(0);
   check_refusal(-ENOTSUP, "before the end");
   PACKET(PKT3_INDIRECT_BUFFER, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
   check_refusal(-ENOTSUP, "choose between");
   PACKET(PKT3_REWIND, 0);
   check_refusal(-ENOTSUP, "patch");

   bench.writable_dw = 4096;
   bench_put_jump((struct gp_amdgpu_ib){bench_get_address(4096), 32}, CHAIN);
   check_refusal(-ENOTSUP, "generates");
}

static void
writable_ibs_are_copied_unless_patched(void **state)
{
   bench.writable_dw = 0;
   put_draw(0);
   const struct gp_amdgpu_ib next = bench_end_ib();

   PACKET(PKT3_WRITE_DATA, 0x500, ADDRESS(next.gpu_address + next.size_B), 7);
   bench_put_jump(next, CHAIN);
   assert_int_equal(check_copy(0), 5 + 3);

   PACKET(PKT3_WRITE_DATA, 0x500, ADDRESS(next.gpu_address + 4), 7);
   bench_put_jump(next, CHAIN);
   check_refusal(-ENOTSUP, "patches");
   PACKET(PKT3_DMA_DATA, 0, 0, 0, ADDRESS(next.gpu_address - 4), 8);
   bench_put_jump(next, CHAIN);
   check_refusal(-ENOTSUP, "patches");
}

static void
a_generated_ib_of_the_job_is_refused(void **state)
{
   put_draw(0);
   const struct gp_amdgpu_ib preamble = bench_end_ib();
   put_draw(0);
   const struct gp_amdgpu_ib other = bench_end_ib();

   for (unsigned is_generated = 0; is_generated < 2; is_generated++) {
      struct gp_amdgpu_copier *copier = gp_amdgpu_copier_create(&bench.desc);
      struct gp_amdgpu_ib copy;

      bench.writable_dw = is_generated ? preamble.size_B / 4 : 0;
      assert_int_equal(gp_amdgpu_copier_scan(copier, &preamble), 0);
      assert_int_equal(gp_amdgpu_copier_copy(copier, &other, &copy), is_generated ? -ENOTSUP : 0);
      gp_amdgpu_copier_destroy(copier);
   }
   assert_non_null(strstr(gp_get_error(), "generates"));
}

static void
jobs_past_the_limits_are_refused(void **state)
{
   for (unsigned i = 0; i < 60; i++)
      put_filler(16000);
   const struct gp_amdgpu_ib large = bench_end_ib(), empty = bench_end_ib();

   for (unsigned i = 0; i < 40; i++)
      bench_put_jump(large, 0);
   const struct gp_amdgpu_ib ib = bench_end_ib();
   assert_int_equal(bench_copy(ib, NULL), -ENOSPC);

   struct gp_amdgpu_copier *copier = gp_amdgpu_copier_create(&bench.desc);
   assert_int_equal(gp_amdgpu_copier_scan(copier, &ib), -E2BIG);
   gp_amdgpu_copier_destroy(copier);

   for (unsigned i = 0; i < GP_AMDGPU_MAX_JOB_IBS; i++)
      bench_put_jump(empty, 0);
   check_refusal(-E2BIG, "IBs");
}

static unsigned seed;

static uint32_t
pick(uint32_t count)
{
   return rand_r(&seed) % count;
}

static void
put_random_packets(unsigned depth, const struct gp_amdgpu_ib *secondaries);

static void
put_random_skip(unsigned depth, const struct gp_amdgpu_ib *secondaries)
{
   if (pick(4))
      put_cond_exec(pick(6), 0);
   else
      PACKET(PKT3_PRED_EXEC, 1u << 24);

   const uint32_t begin_dw = bench.put_dw;
   put_random_packets(depth + 1, secondaries);
   bench.memory[begin_dw - 1] |= bench.put_dw - begin_dw;
}

static void
put_random_packets(unsigned depth, const struct gp_amdgpu_ib *secondaries)
{
   for (unsigned count = pick(depth ? 5 : 16); count; count--) {
      const unsigned kind = pick(11);

      if (kind < 3) {
         bench_put_carrier(4 * pick(1024), pick(3) ? pick(40) : 0);
      } else if (kind == 3) {
         PUT(pick(2) ? PKT3_NOP_PAD : PKT2_NOP_PAD);
      } else if (kind == 4) {
         PUT(PKT3(PKT3_NOP, 5, 0));
         bench_put_carrier(0, 7);
      } else if (kind == 5) {
         PUT(PKT3(PKT3_DISPATCH_DIRECT, 3, pick(2)), pick(1000), 1, 1, 0);
      } else if (kind == 6) {
         for (unsigned i = pick(3); i; i--)
            put_draw(DRAW_INITIATOR_NOT_EOP);
         put_draw(0);
      } else if (kind == 7 && secondaries) {
         bench_put_jump(secondaries[pick(2)], 0);
         bench.memory[bench.put_dw - 4] |= !pick(4);
      } else if (kind >= 9 && depth < 4) {
         put_random_skip(depth, secondaries);
      } else {
         PACKET(PKT3_SET_SH_REG, pick(0x500), pick(1000));
      }
   }
}

static struct gp_amdgpu_ib
put_random_chain(const struct gp_amdgpu_ib *secondaries)
{
   struct gp_amdgpu_ib next = {0};

   for (unsigned count = 1 + pick(3); count; count--) {
      put_random_packets(0, secondaries);
      if (next.gpu_address)
         bench_put_jump(next, CHAIN);
      next = bench_end_ib();
   }
   return next;
}

static struct gp_amdgpu_ib
put_random_job(void)
{
   bench.put_dw = bench.ib_dw = 0;
   bench.block_size_dw = 1 + pick(300);

   const struct gp_amdgpu_ib secondaries[] = {put_random_chain(NULL), put_random_chain(NULL)};
   return put_random_chain(secondaries);
}

static void
a_copy_runs_what_the_original_does(void **state)
{
   size_t total_dw = 0;

   bench_mark_work();
   seed = 1;
   for (unsigned i = 0; i < 1500; i++) {
      const struct gp_amdgpu_ib ib = put_random_job();
      struct gp_amdgpu_ib copy;

      assert_int_equal(bench_copy(ib, &copy), 0);
      total_dw += bench_compare_runs(ib, copy, ALL_TRUE);
      for (unsigned j = 0; j < 6; j++)
         bench_compare_runs(ib, copy, pick(64) | pick(4) << 30);
   }
   assert_true(total_dw > 100000);
}

static void
damaged_jobs_are_copied_or_refused(void **state)
{
   unsigned num_refused = 0;

   bench_mark_work();
   seed = 2;
   for (unsigned i = 0; i < 3000; i++) {
      const struct gp_amdgpu_ib ib = put_random_job();

      for (unsigned j = 0; j < 8; j++)
         bench.memory[pick(bench.put_dw + 1)] ^= 1u << pick(32);

      const int result = bench_copy(ib, NULL);
      assert_true(!result || result == -EBADMSG || result == -ENOTSUP || result == -EFAULT ||
                  result == -E2BIG || result == -ENOSPC);
      num_refused += result != 0;
   }
   assert_in_range(num_refused, 300, 2700);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      TEST(carriers_become_any_size),
      TEST(other_markers_and_data_stay),
      TEST(a_secondary_is_read_once_and_copied_for_each_run),
      TEST(generated_and_predicated_calls_stay_calls),
      TEST(a_jobs_ibs_share_a_block),
      TEST(a_large_block_is_split_under_the_size_limit),
      TEST(skips_grow_up_to_their_limit),
      TEST(skips_may_overlap),
      TEST(skipped_work_takes_its_packets_with_it),
      TEST(merged_draws_are_not_parted),
      TEST(the_hiz_workaround_stays_behind_its_draw),
      TEST(dispatches_give_their_groups),
      TEST(indirect_draws_are_work),
      TEST(malformed_commands_are_refused),
      TEST(commands_that_cannot_move_are_refused),
      TEST(writable_ibs_are_copied_unless_patched),
      TEST(a_generated_ib_of_the_job_is_refused),
      TEST(jobs_past_the_limits_are_refused),
      TEST(a_copy_runs_what_the_original_does),
      TEST(damaged_jobs_are_copied_or_refused),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}

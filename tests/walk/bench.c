/* SPDX-License-Identifier: MIT */

#include "walk/bench.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "unit.h"
#include "util/macros.h"

#define BEFORE_MARK 0xbef0
#define AFTER_MARK  0xaf7e

struct bench bench;

static uint64_t
get_index_dw(uint64_t address)
{
   return (gp_amdgpu_trim_address(address) - gp_amdgpu_trim_address(BENCH_ADDRESS)) / 4;
}

uint64_t
bench_get_address(uint32_t index_dw)
{
   return BENCH_ADDRESS + index_dw * UINT64_C(4);
}

static size_t
read_memory(void *data, uint64_t address, void *out, size_t size_B)
{
   const uint64_t index_dw = get_index_dw(address);
   if (index_dw >= BENCH_DRIVER_DW)
      return 0;

   size_B = MIN2(size_B, (BENCH_DRIVER_DW - index_dw) * 4);
   memcpy(out, &bench.memory[index_dw], size_B);
   bench.read_B += size_B;
   return size_B;
}

static bool
is_writable(void *data, uint64_t address)
{
   return get_index_dw(address) >= bench.writable_dw && get_index_dw(address) < BENCH_DRIVER_DW;
}

static int
get_block(void *data, uint32_t min_size_dw, struct gp_amdgpu_block *out)
{
   const uint32_t size_dw = MAX2(min_size_dw, bench.block_size_dw);
   const uint32_t first_dw = BENCH_DRIVER_DW + bench.lent_dw;

   if (first_dw + size_dw >= BENCH_SIZE_DW)
      return -ENOSPC;

   /* Zeroes are no packet. */
   *out = (struct gp_amdgpu_block){&bench.memory[first_dw], bench_get_address(first_dw), size_dw};
   memset(out->commands, 0, size_dw * sizeof(uint32_t));
   bench.lent_dw += ALIGN_UP(size_dw, 64);
   return 0;
}

static void
fill_nop(uint32_t *packet, uint32_t size_dw, uint32_t content)
{
   for (uint32_t i = 0; packet && i < size_dw; i++)
      packet[i] = i ? content : PKT3(PKT3_NOP, size_dw - 2, 0);
}

static int
on_carrier(void *data, struct gp_amdgpu_copier *copier, uint64_t offset_B, uint32_t value)
{
   fill_nop(gp_amdgpu_copier_emit(copier, value), value, offset_B);
   return 0;
}

static int
record_work(void *data, struct gp_amdgpu_copier *copier, const struct gp_amdgpu_work *work)
{
   assert_int_equal(gp_array_append(&bench.works, work, sizeof(*work)), 0);
   return gp_array_append(&bench.bindings, work->binding, sizeof(*work->binding));
}

static int
mark_before(void *data, struct gp_amdgpu_copier *copier, const struct gp_amdgpu_work *work)
{
   fill_nop(gp_amdgpu_copier_emit(copier, 3), 3, BEFORE_MARK);
   return record_work(data, copier, work);
}

static int
mark_after(void *data, struct gp_amdgpu_copier *copier, const struct gp_amdgpu_work *work)
{
   fill_nop(gp_amdgpu_copier_emit(copier, 2), 2, AFTER_MARK);
   return 0;
}

void
bench_mark_work(void)
{
   bench.desc.before_work = mark_before;
   bench.desc.after_work = mark_after;
}

int
bench_set_up(void **state)
{
   bench = (struct bench){
      .desc.gfx_major = 10,
      .desc.ip_type = AMDGPU_HW_IP_GFX,
      .desc.memory = {read_memory, is_writable},
      .desc.shaders = gp_amdgpu_shader_cache_create(),
      .desc.carrier_address = BENCH_CARRIERS,
      .desc.carrier_size_B = BENCH_CARRIERS_SIZE_B,
      .desc.get_block = get_block,
      .desc.on_carrier = on_carrier,
      .desc.before_work = record_work,
      .memory = calloc(BENCH_SIZE_DW, sizeof(uint32_t)),
      .writable_dw = BENCH_DRIVER_DW,
      .block_size_dw = 1024,
   };
   return !bench.memory || !bench.desc.shaders;
}

int
bench_tear_down(void **state)
{
   gp_amdgpu_shader_cache_destroy(bench.desc.shaders);
   gp_array_finish(&bench.works);
   gp_array_finish(&bench.bindings);
   free(bench.memory);
   return 0;
}

void
bench_put(const uint32_t *dwords, uint32_t count)
{
   assert_true(bench.put_dw + count <= BENCH_DRIVER_DW);
   memcpy(&bench.memory[bench.put_dw], dwords, count * sizeof(uint32_t));
   bench.put_dw += count;
}

void
bench_put_carrier(uint32_t offset_B, uint32_t value)
{
   /* As RADV writes it. */
   PUT(0xc0044000, 0x00100505, value, 0, ADDRESS(BENCH_CARRIERS + offset_B));
}

void
bench_put_jump(struct gp_amdgpu_ib target, uint32_t flags)
{
   PACKET(PKT3_INDIRECT_BUFFER, ADDRESS(target.gpu_address), target.size_B / 4 | flags);
}

struct gp_amdgpu_ib
bench_end_ib(void)
{
   const struct gp_amdgpu_ib ib = {bench_get_address(bench.ib_dw),
                                   (bench.put_dw - bench.ib_dw) * 4};
   bench.ib_dw = bench.put_dw = ALIGN_UP(bench.put_dw + 1, 64);
   return ib;
}

int
bench_copy(struct gp_amdgpu_ib ib, struct gp_amdgpu_ib *out)
{
   struct gp_amdgpu_copier *copier = gp_amdgpu_copier_create(&bench.desc);
   struct gp_amdgpu_ib unused;

   assert_non_null(copier);
   bench.lent_dw = bench.read_B = bench.works.size_B = bench.bindings.size_B = 0;

   const int result = gp_amdgpu_copier_copy(copier, &ib, out ? out : &unused);
   gp_amdgpu_copier_destroy(copier);
   return result;
}

struct run {
   uint32_t conditions;
   /* Show what the callbacks are to make of the packets. */
   bool is_original;
   bool is_in_call;
   bool is_in_unseen_call;
   bool is_draw_open;
   struct gp_array dwords;
};

static void
run_nop(struct run *run, uint32_t size_dw, uint32_t content)
{
   /* One of a single dword is padding. */
   if (size_dw > 1)
      fill_nop(gp_array_grow(&run->dwords, size_dw * sizeof(uint32_t)), size_dw, content);
}

static void
run_plain_packet(struct run *run, const uint32_t *packet, uint32_t size_dw)
{
   const bool is_seen = run->is_original && !run->is_in_unseen_call;
   const uint32_t opcode = PKT3_IT_OPCODE_G(packet[0]);
   const bool is_marked = is_seen && bench.desc.after_work &&
                          (opcode == PKT3_DRAW_INDEX_AUTO || opcode == PKT3_DISPATCH_DIRECT);

   if (is_seen && packet[0] == 0xc0044000 && packet[1] == 0x00100505 &&
       packet[5] == BENCH_CARRIERS >> 32 && packet[4] < BENCH_CARRIERS_SIZE_B) {
      run_nop(run, packet[2], packet[4]);
      return;
   }

   if (is_marked && !run->is_draw_open)
      run_nop(run, 3, BEFORE_MARK);
   if (!PKT3_PREDICATE_G(packet[0]) || run->conditions >> 31)
      assert_int_equal(gp_array_append(&run->dwords, packet, size_dw * sizeof(uint32_t)), 0);
   if (!is_marked)
      return;

   run->is_draw_open = opcode == PKT3_DRAW_INDEX_AUTO && (packet[2] & DRAW_INITIATOR_NOT_EOP);
   if (!run->is_draw_open)
      run_nop(run, 2, AFTER_MARK);
}

static void
run_ib(struct run *run, struct gp_amdgpu_ib ib);

static struct gp_amdgpu_ib
get_target(const uint32_t *packet)
{
   return (struct gp_amdgpu_ib){packet[1] | (uint64_t)packet[2] << 32,
                                IB_CONTROL_SIZE_G(packet[3]) * 4};
}

static void
run_call(struct run *run, const uint32_t *packet)
{
   const struct gp_amdgpu_ib target = get_target(packet);

   assert_false(run->is_in_call);
   if (PKT3_PREDICATE_G(packet[0]) && !(run->conditions >> 31))
      return;

   run->is_in_call = true;
   run->is_in_unseen_call = PKT3_PREDICATE_G(packet[0]) || is_writable(NULL, target.gpu_address);
   run_ib(run, target);
   run->is_in_call = run->is_in_unseen_call = false;
}

/* Returns the IB that it chains to, or one of address 0. */
static struct gp_amdgpu_ib
run_link(struct run *run, struct gp_amdgpu_ib ib)
{
   const uint32_t *packet = &bench.memory[get_index_dw(ib.gpu_address)];
   const uint32_t *end = packet + ib.size_B / 4;

   if (get_index_dw(ib.gpu_address) >= BENCH_DRIVER_DW) {
      assert_int_equal(ib.gpu_address % 256, 0);
      assert_int_equal(ib.size_B % 32, 0);
      assert_in_range(ib.size_B / 4, 8, 0xfffff);
   }

   for (uint32_t size_dw; packet < end; packet += size_dw) {
      size_dw = 1;
      if (*packet == PKT3_NOP_PAD || *packet == PKT2_NOP_PAD)
         continue;

      const uint32_t opcode = PKT3_IT_OPCODE_G(*packet);
      size_dw = PKT_COUNT_G(*packet) + 2;
      assert_int_equal(PKT_TYPE_G(*packet), 3);

      if (opcode == PKT3_COND_EXEC || opcode == PKT3_PRED_EXEC) {
         const uint32_t bit = opcode == PKT3_COND_EXEC ? (packet[1] - BENCH_CONDITIONS) / 4 : 30;
         assert_int_equal(packet[size_dw - 1] >> 14, opcode == PKT3_COND_EXEC ? 0 : 1 << 10);
         size_dw += run->conditions >> bit & 1 ? 0 : COND_EXEC_COUNT_G(packet[size_dw - 1]);
      } else if (opcode != PKT3_INDIRECT_BUFFER) {
         run_plain_packet(run, packet, size_dw);
      } else if (!(packet[3] & IB_CONTROL_CHAIN)) {
         run_call(run, packet);
      } else {
         assert_ptr_equal(packet + 4, end);
         return get_target(packet);
      }
   }
   assert_ptr_equal(packet, end);
   return (struct gp_amdgpu_ib){0};
}

static void
run_ib(struct run *run, struct gp_amdgpu_ib ib)
{
   while (ib.gpu_address)
      ib = run_link(run, ib);
}

size_t
bench_compare_runs(struct gp_amdgpu_ib original, struct gp_amdgpu_ib copy, uint32_t conditions)
{
   struct run expected = {conditions, .is_original = true}, actual = {conditions};

   run_ib(&expected, original);
   run_ib(&actual, copy);

   const size_t size_B = expected.dwords.size_B;
   assert_int_equal(actual.dwords.size_B, size_B);
   assert_true(!size_B || !memcmp(actual.dwords.data, expected.dwords.data, size_B));
   gp_array_finish(&expected.dwords);
   gp_array_finish(&actual.dwords);
   return size_B / sizeof(uint32_t);
}

/* SPDX-License-Identifier: MIT */

/* The dwords for gfx90a and gfx942 are those that stock ROCr 6.3.3 submits to flush its store. */

#include "unit.h"

#include "amd/pcs/ac_pcs_store.h"
#include "util/macros.h"

#define STORE   UINT64_C(0x7f1200001000)
#define CLAIMS  UINT64_C(0x7f3400002000)
#define RECORDS UINT64_C(0x7f5600003000)

/* clang-format off */
#define SWAP(next_half) \
   0xc0071e00, 0x00000027, 0x1000, 0x7f12, 0, (uint32_t)(next_half) << 31, 0, 0, 0, \
   0xc0044000, 0x00110206, 0, 0, 0x2000, 0x7f34
#define WAIT(written, count) 0xc0053c00, 0x00000013, written, 0x7f12, count, 0xffffffff, 0x80000004
#define COPY(half, size_B)   0xc0055000, 0x60300000, half, 0x7f12, 0x3000, 0x7f56, size_B
#define CLEAR(written)       0xc0033700, 0x00100200, written, 0x7f12, 0
/* clang-format on */

#define assert_packets(size_dw, ...)                            \
   do {                                                         \
      const uint32_t expected[] = {__VA_ARGS__};                \
      assert_int_equal(size_dw, ARRAY_SIZE(expected));          \
      assert_memory_equal(packets, expected, sizeof(expected)); \
   } while (0)

static uint32_t packets[AC_PCS_MAX_PACKETS_DW];

static void
test_gfx90a(void **state)
{
   const struct ac_pcs_store store = {.address = STORE, .capacity = 16, .num_xccs = 1};

   assert_packets(ac_pcs_emit_swap(&store, 0, CLAIMS, packets), SWAP(1));
   assert_packets(ac_pcs_emit_swap(&store, 1, CLAIMS, packets), SWAP(0));
   assert_packets(ac_pcs_emit_collect(&store, 0, 5, RECORDS, packets), WAIT(0x1010, 5),
                  COPY(0x1040, 320), CLEAR(0x1010));
   assert_packets(ac_pcs_emit_collect(&store, 1, 16, RECORDS, packets), WAIT(0x1020, 16),
                  COPY(0x1440, 1024), CLEAR(0x1020));
}

static void
test_gfx942_uses_one_xcc(void **state)
{
   const struct ac_pcs_store store = {.address = STORE, .capacity = 16, .num_xccs = 8};

   assert_packets(ac_pcs_emit_swap(&store, 0, CLAIMS, packets), 0xc0002300, 0x0100000f, SWAP(1));
   assert_packets(ac_pcs_emit_collect(&store, 1, 5, RECORDS, packets), 0xc0002300, 0x01000013,
                  WAIT(0x1020, 5), COPY(0x1440, 320), CLEAR(0x1020));
}

/* This packet is from ROCr's source. */
static void
test_gfx12_writes_back_before_the_copy(void **state)
{
   const struct ac_pcs_store store = {STORE, 16, .num_xccs = 1, .needs_l2_write_back = true};

   assert_packets(ac_pcs_emit_collect(&store, 0, 5, RECORDS, packets), WAIT(0x1010, 5), 0xc0065800,
                  0, 0, 0, 0, 0, 4, 0x8000, COPY(0x1040, 320), CLEAR(0x1010));
}

static uint64_t
get_address(const uint32_t *dwords)
{
   return dwords[0] | (uint64_t)dwords[1] << 32;
}

static void
check_copies(uint32_t num_records, uint32_t num_copies)
{
   const struct ac_pcs_store store = {STORE, AC_PCS_MAX_CAPACITY, 8, .needs_l2_write_back = true};
   const uint32_t size_dw = ac_pcs_emit_collect(&store, 1, num_records, RECORDS, packets);
   const uint32_t *copy = &packets[2 + 7 + 8];
   uint64_t done_B = 0;

   assert_int_equal(size_dw, 2 + 7 + 8 + 7 * num_copies + 5);
   assert_in_range(size_dw, 0, AC_PCS_MAX_PACKETS_DW);
   assert_int_equal(packets[1], 0x01000000 | (size_dw - 2));

   for (uint32_t i = 1; i <= num_copies; i++, copy += 7) {
      assert_int_equal(copy[0], 0xc0055000);
      assert_int_equal(get_address(&copy[2]), STORE + 64 + (256 << 20) + done_B);
      assert_int_equal(get_address(&copy[4]), RECORDS + done_B);
      /* Only the last waits for its writes. */
      assert_int_equal(copy[6] >> 26, i < num_copies ? 0x20 : 0);
      done_B += copy[6] & 0x3ffffff;
   }
   assert_int_equal(done_B, (uint64_t)num_records * GPUPROF_PC_RECORD_B);
}

static void
test_long_copies_are_split(void **state)
{
   check_copies((1 << 20) - 64, 1);
   check_copies((1 << 20) - 63, 2);
   /* 64 MiB is the first size that the field wraps to 0. */
   check_copies(1 << 20, 2);
   check_copies(AC_PCS_MAX_CAPACITY, 5);
}

static void
test_header(void **state)
{
   const struct ac_pcs_store store = {.capacity = 16};
   const uint32_t expected[16] = {[2] = 16, [5] = UINT32_MAX, [9] = UINT32_MAX};
   struct ac_pcs_store_header header;

   ac_pcs_store_init_header(&store, &header);
   assert_memory_equal(&header, expected, sizeof(expected));
   assert_int_equal(ac_pcs_store_get_size_B(&store), 64 + 2 * 16 * 64);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_gfx90a),
      cmocka_unit_test(test_gfx942_uses_one_xcc),
      cmocka_unit_test(test_gfx12_writes_back_before_the_copy),
      cmocka_unit_test(test_long_copies_are_split),
      cmocka_unit_test(test_header),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: MIT */

#include "amd/pcs/ac_pcs_store.h"

#include "amd/ac_pm4.h"
#include "registers/amd_pm4.h"
#include "util/macros.h"

#define POLL_INTERVAL 4

/* The most whole pages that DMA_DATA's size field holds. */
#define MAX_COPY_B (DMA_DATA_BYTE_COUNT(UINT32_MAX) & ~UINT32_C(4095))

#define PRED_EXEC_DW 2

static uint64_t
get_half_offset_B(const struct ac_pcs_store *store, uint32_t half)
{
   return sizeof(struct ac_pcs_store_header) +
          (uint64_t)half * store->capacity * GPUPROF_PC_RECORD_B;
}

uint64_t
ac_pcs_store_get_size_B(const struct ac_pcs_store *store)
{
   return get_half_offset_B(store, 2);
}

void
ac_pcs_store_init_header(const struct ac_pcs_store *store, struct ac_pcs_store_header *header)
{
   /* Signals are the runtime's, so there are none, and no wave reaches these watermarks. */
   *header = (struct ac_pcs_store_header){
      .capacity = store->capacity,
      .halves = {{.watermark = UINT32_MAX}, {.watermark = UINT32_MAX}},
   };
}

static struct ac_pm4
begin_packets(const struct ac_pcs_store *store, uint32_t *packets)
{
   return (struct ac_pm4){
      .queue = GPUPROF_QUEUE_COMPUTE,
      .buffer = packets,
      .size_dw = store->num_xccs > 1 ? PRED_EXEC_DW : 0,
   };
}

/* Every XCC runs a queue's packets, and a second swap would throw the claims away. */
static uint32_t
end_packets(const struct ac_pcs_store *store, const struct ac_pm4 *pm4)
{
   struct ac_pm4 front = {.buffer = pm4->buffer};

   if (store->num_xccs > 1) {
      AC_PM4_PACKET(&front, PKT3_PRED_EXEC,
                    COND_EXEC_COUNT(pm4->size_dw - PRED_EXEC_DW) |
                       PRED_EXEC_DEVICE_SELECT(BITFIELD_BIT(0)));
   }
   return pm4->size_dw;
}

uint32_t
ac_pcs_emit_swap(const struct ac_pcs_store *store, uint32_t half, uint64_t claims_address,
                 uint32_t packets[AC_PCS_MAX_PACKETS_DW])
{
   const uint64_t new_claims = (uint64_t)!half << AC_PCS_HALF_SHIFT;
   struct ac_pm4 pm4 = begin_packets(store, packets);

   AC_PM4_PACKET(&pm4, PKT3_ATOMIC_MEM, ATOMIC_OP(TC_OP_ATOMIC_SWAP | TC_OP_ATOMIC_64BIT),
                 AC_PM4_U64(store->address), AC_PM4_U64(new_claims), 0, 0, 0);
   AC_PM4_PACKET(&pm4, PKT3_COPY_DATA,
                 COPY_DATA_SRC_SEL(COPY_DATA_ATOMIC_RETURN) | COPY_DATA_DST_SEL(COPY_DATA_TC_L2) |
                    COPY_DATA_COUNT_SEL | COPY_DATA_WR_CONFIRM,
                 0, 0, AC_PM4_U64(claims_address));
   return end_packets(store, &pm4);
}

static void
copy_memory(struct ac_pm4 *pm4, uint64_t from, uint64_t to, uint32_t size_B)
{
   for (uint32_t done_B = 0; done_B < size_B; done_B += MAX_COPY_B) {
      const bool is_last = size_B - done_B <= MAX_COPY_B;

      AC_PM4_PACKET(pm4, PKT3_DMA_DATA,
                    DMA_DATA_SRC_SEL(DMA_DATA_SEL_ADDR_TC_L2) |
                       DMA_DATA_DST_SEL(DMA_DATA_SEL_ADDR_TC_L2),
                    AC_PM4_U64(from + done_B), AC_PM4_U64(to + done_B),
                    is_last ? size_B - done_B : MAX_COPY_B | DMA_DATA_NO_WR_CONFIRM);
   }
}

uint32_t
ac_pcs_emit_collect(const struct ac_pcs_store *store, uint32_t half, uint32_t num_records,
                    uint64_t records_address, uint32_t packets[AC_PCS_MAX_PACKETS_DW])
{
   const uint64_t written_address =
      store->address + offsetof(struct ac_pcs_store_header, halves[half].num_written);
   struct ac_pm4 pm4 = begin_packets(store, packets);

   AC_PM4_PACKET(&pm4, PKT3_WAIT_REG_MEM,
                 WAIT_REG_MEM_FUNCTION(WAIT_REG_MEM_EQUAL) |
                    WAIT_REG_MEM_MEM_SPACE(WAIT_REG_MEM_SPACE_MEM),
                 AC_PM4_U64(written_address), num_records, UINT32_MAX,
                 POLL_INTERVAL | WAIT_REG_MEM_ACE_OFFLOAD);
   if (store->needs_l2_write_back)
      AC_PM4_PACKET(&pm4, PKT3_ACQUIRE_MEM, 0, 0, 0, 0, 0, POLL_INTERVAL, GCR_CNTL_GL2_WB);
   copy_memory(&pm4, store->address + get_half_offset_B(store, half), records_address,
               num_records * GPUPROF_PC_RECORD_B);
   ac_pm4_zero_memory(&pm4, written_address, 1);
   return end_packets(store, &pm4);
}

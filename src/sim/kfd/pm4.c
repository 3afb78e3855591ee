/* SPDX-License-Identifier: MIT */

#include "sim/kfd/pm4.h"

#include <stdio.h>
#include <string.h>

#include "registers/amd_pm4.h"
#include "sim/drm/lock.h"
#include "sim/inject.h"
#include "sim/kfd/memory.h"
#include "sim/log.h"

/* ROCr's core/inc/amd_gpu_pm4.h. */
#define COPY_DATA_ATOMIC_RESULT 6

#define MAX_TRACED_DW 48

enum outcome {
   DONE,
   WAITING,
   FAULT
};

static uint64_t
get_64(const uint32_t *words)
{
   return words[0] | (uint64_t)words[1] << 32;
}

static enum outcome
refuse(const char *packet, uint32_t control)
{
   sim_report("fault", "%s: 0x%08x is not simulated on a compute queue", packet, control);
   return FAULT;
}

static enum outcome
store(uint64_t address, const void *data, size_t size_B, const char *packet)
{
   void *to = sim_kfd_access(address, size_B, packet);

   if (!to)
      return FAULT;
   memmove(to, data, size_B);
   return DONE;
}

/* Each takes the dwords that follow the header. */

static enum outcome
predicate(struct sim_kfd_ib *ib, const uint32_t *body, uint32_t size_dw)
{
   if (!(PRED_EXEC_DEVICE_SELECT_G(body[0]) >> ib->xcc & 1))
      ib->position_dw += PRED_EXEC_COUNT_G(body[0]);
   return DONE;
}

static enum outcome
swap(struct sim_kfd_ib *ib, const uint32_t *body, uint32_t size_dw)
{
   if (ATOMIC_OP_G(body[0]) != (TC_OP_ATOMIC_SWAP | TC_OP_ATOMIC_64BIT))
      return refuse("ATOMIC_MEM", body[0]);

   uint64_t *target = sim_kfd_access(get_64(&body[1]), sizeof(*target), "ATOMIC_MEM");
   if (!target)
      return FAULT;
   ib->atomic_result = __atomic_exchange_n(target, get_64(&body[3]), __ATOMIC_SEQ_CST);
   return DONE;
}

static enum outcome
copy_data(struct sim_kfd_ib *ib, const uint32_t *body, uint32_t size_dw)
{
   unsigned destination = COPY_DATA_DST_SEL_G(body[0]);

   if (COPY_DATA_SRC_SEL_G(body[0]) != COPY_DATA_ATOMIC_RESULT ||
       (destination != COPY_DATA_TC_L2 && destination != COPY_DATA_DST_MEM))
      return refuse("COPY_DATA", body[0]);
   return store(get_64(&body[3]), &ib->atomic_result, body[0] & COPY_DATA_COUNT_SEL ? 8 : 4,
                "COPY_DATA");
}

static enum outcome
wait_for_memory(struct sim_kfd_ib *ib, const uint32_t *body, uint32_t size_dw)
{
   if (WAIT_REG_MEM_FUNCTION_G(body[0]) != WAIT_REG_MEM_EQUAL ||
       WAIT_REG_MEM_MEM_SPACE_G(body[0]) != WAIT_REG_MEM_SPACE_MEM)
      return refuse("WAIT_REG_MEM", body[0]);

   const uint32_t *word = sim_kfd_access(get_64(&body[1]), sizeof(*word), "WAIT_REG_MEM");
   if (!word)
      return FAULT;

   uint32_t value = __atomic_load_n(word, __ATOMIC_ACQUIRE) & body[4];
   if (value == body[3])
      return DONE;

   if (!ib->waiting_since_ns)
      ib->waiting_since_ns = sim_now_ns();
   if (sim_now_ns() - ib->waiting_since_ns < sim_injection.timeout_ms * SIM_NS_PER_MS)
      return WAITING;
   sim_report("fault", "WAIT_REG_MEM: hung on XCC %u, waiting for %u to become %u", ib->xcc, value,
              body[3]);
   return FAULT;
}

static bool
is_dma_address(unsigned selector)
{
   return selector == DMA_DATA_SEL_ADDR || selector == DMA_DATA_SEL_ADDR_TC_L2;
}

static enum outcome
dma_data(struct sim_kfd_ib *ib, const uint32_t *body, uint32_t size_dw)
{
   uint32_t size_B = DMA_DATA_BYTE_COUNT_G(body[5]);

   if (!is_dma_address(DMA_DATA_SRC_SEL_G(body[0])) || !is_dma_address(DMA_DATA_DST_SEL_G(body[0])))
      return refuse("DMA_DATA", body[0]);

   const void *from = sim_kfd_access(get_64(&body[1]), size_B, "DMA_DATA");
   return from ? store(get_64(&body[3]), from, size_B, "DMA_DATA") : FAULT;
}

static enum outcome
write_data(struct sim_kfd_ib *ib, const uint32_t *body, uint32_t size_dw)
{
   unsigned destination = WRITE_DATA_DST_SEL_G(body[0]);

   if (destination != WRITE_DATA_DST_TC_L2 && destination != WRITE_DATA_DST_MEM)
      return refuse("WRITE_DATA", body[0]);
   return store(get_64(&body[1]), &body[3], (size_dw - 3) * sizeof(*body), "WRITE_DATA");
}

static const struct {
   unsigned opcode, min_size_dw;
   enum outcome (*run)(struct sim_kfd_ib *ib, const uint32_t *body, uint32_t size_dw);
} packets[] = {
   {PKT3_NOP, 1},
   {PKT3_ACQUIRE_MEM, 6}, /* there are no caches */
   {PKT3_PRED_EXEC, 1, predicate},
   {PKT3_ATOMIC_MEM, 8, swap},
   {PKT3_COPY_DATA, 5, copy_data},
   {PKT3_WAIT_REG_MEM, 6, wait_for_memory},
   {PKT3_DMA_DATA, 6, dma_data},
   {PKT3_WRITE_DATA, 4, write_data},
};

static enum outcome
run_packet(struct sim_kfd_ib *ib, const uint32_t *words)
{
   const uint32_t *packet = &words[ib->position_dw];
   uint32_t size_dw = PKT_COUNT_G(*packet) + 1;

   if (PKT_TYPE_G(*packet) != 3 || size_dw >= ib->size_dw - ib->position_dw)
      return refuse("PM4 header", *packet);

   for (size_t i = 0; i < ARRAY_SIZE(packets); i++) {
      if (packets[i].opcode != PKT3_IT_OPCODE_G(*packet) || size_dw < packets[i].min_size_dw)
         continue;

      enum outcome outcome = packets[i].run ? packets[i].run(ib, packet + 1, size_dw) : DONE;
      if (outcome == DONE) {
         ib->position_dw += 1 + size_dw;
         ib->waiting_since_ns = 0;
      }
      return outcome;
   }
   return refuse("PM4 header", *packet);
}

static const uint32_t *
get_words(const struct sim_kfd_ib *ib)
{
   return sim_kfd_access(ib->address, ib->size_dw * sizeof(uint32_t), "indirect buffer");
}

bool
sim_kfd_begin_ib(struct sim_kfd_ib *ib, const uint32_t packet[4])
{
   if (packet[0] != PKT3(PKT3_INDIRECT_BUFFER, 2, 0) || !(packet[3] & IB_CONTROL_VALID)) {
      refuse("vendor packet", packet[0]);
      return false;
   }

   *ib = (struct sim_kfd_ib){get_64(&packet[1]), IB_CONTROL_SIZE_G(packet[3])};

   const uint32_t *words = get_words(ib);
   char text[MAX_TRACED_DW * 9 + 1] = "";
   for (size_t i = 0; words && i < MIN2(ib->size_dw, MAX_TRACED_DW); i++)
      snprintf(text + i * 9, sizeof(text) - i * 9, " %08x", words[i]);
   sim_trace("pm4%s", text);
   return words;
}

bool
sim_kfd_run_ib(struct sim_kfd_ib *ib)
{
   const uint32_t *words = get_words(ib);

   for (; words && ib->xcc < sim_kfd_chip->xccs; ib->xcc++, ib->position_dw = 0) {
      while (ib->position_dw < ib->size_dw) {
         enum outcome outcome = run_packet(ib, words);
         if (outcome != DONE)
            return outcome == FAULT;
      }
   }
   return true;
}

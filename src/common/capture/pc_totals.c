/* SPDX-License-Identifier: MIT */

#include "common/capture/pc_totals.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"

#define NUM_SUMS    32768
#define NUM_STALLS  (GPUPROF_STALL_OTHER + 1)
#define MAX_SAMPLES UINT8_MAX
#define HITS_AHEAD  24
/* NUM_SUMS over the golden ratio, which keeps the code objects' starts apart. */
#define CODE_STRIDE 20251

/* Half a cache line. */
struct sum {
   alignas(32) uint64_t vaddr;
   uint32_t code;
   uint32_t high_lanes;
   uint16_t active_lanes;
   uint16_t resident_waves;
   uint8_t num_samples;
   uint8_t stalls[NUM_STALLS];
};

struct gp_pc_totals {
   const struct gpuprof_pc_visitor *visitor;
   void *data;
   /* That of the instruction that last took a place; at first -1. */
   int64_t newest_code;
   struct sum sums[NUM_SUMS];
};

struct gp_pc_totals *
gp_pc_totals_create(const struct gpuprof_pc_visitor *visitor, void *data)
{
   struct gp_pc_totals *totals = aligned_alloc(alignof(struct sum), sizeof(*totals));

   if (totals) {
      memset(totals->sums, 0, sizeof(totals->sums));
      totals->visitor = visitor;
      totals->data = data;
      totals->newest_code = -1;
   }
   return totals;
}

static int
hand_over(const struct gp_pc_totals *totals, struct sum *sum)
{
   if (!sum->num_samples)
      return 0;

   struct gpuprof_pc_total total = {
      .code = sum->code,
      .has_high_lanes = sum->high_lanes,
      .vaddr = sum->vaddr,
      .num_samples = sum->num_samples,
      .active_lanes = sum->active_lanes,
      .resident_waves = sum->resident_waves,
   };
   for (uint32_t i = 0; i < NUM_STALLS; i++)
      total.stalls[i] = sum->stalls[i];

   *sum = (struct sum){sum->vaddr, sum->code};
   return totals->visitor->total(totals->data, &total);
}

/* Neighbours in the code are neighbours here, so they never compete for a place. */
static inline struct sum *
find_place(struct gp_pc_totals *totals, const struct gp_pc_load *load, uint64_t address)
{
   const uint64_t offset_dw = (address - load->load_address) / sizeof(uint32_t);

   return &totals->sums[(offset_dw + (uint64_t)load->code * CODE_STRIDE) % NUM_SUMS];
}

static inline void
add_hit(struct sum *sum, enum gpuprof_pc_method method, struct gp_pc_hit hit)
{
   sum->num_samples++;
   sum->high_lanes |= hit.high_lanes;
   sum->active_lanes += hit.active_lanes;
   if (method == GPUPROF_PC_STOCHASTIC) {
      sum->resident_waves += hit.num_waves;
      sum->stalls[hit.stall]++;
   }
}

/* Another code object's sample goes at once, so that the visitor meets them in their order. */
static int
take_place(struct gp_pc_totals *totals, struct sum *sum, const struct sum *first)
{
   const bool is_new_code = first->code != totals->newest_code;
   const int result = hand_over(totals, sum);

   *sum = *first;
   totals->newest_code = first->code;
   return result || !is_new_code ? result : hand_over(totals, sum);
}

int
gp_pc_totals_add(struct gp_pc_totals *totals, const struct gp_pc_loads *loads,
                 enum gpuprof_pc_method method, const struct gp_pc_hit *hits, uint32_t count)
{
   static const struct gp_pc_load nowhere = {.code = GPUPROF_NO_CODE};
   struct gp_pc_load load = nowhere;
   int result = 0;

   for (const struct gp_pc_hit *hit = hits; !result && hit < hits + count; hit++) {
      if (unlikely(hit->address - load.start >= load.size_B)) {
         const struct gp_pc_load *found = gp_pc_loads_find(loads, hit->address, 1);
         load = found ? *found : nowhere;
      }

      if (likely(hits + count - hit > HITS_AHEAD))
         __builtin_prefetch(find_place(totals, &load, hit[HITS_AHEAD].address));

      const uint64_t vaddr = hit->address - load.load_address;
      struct sum *sum = find_place(totals, &load, hit->address);

      if (likely(sum->vaddr == vaddr && sum->code == load.code)) {
         add_hit(sum, method, *hit);
         if (unlikely(sum->num_samples == MAX_SAMPLES))
            result = hand_over(totals, sum);
      } else {
         struct sum first = {vaddr, load.code};

         add_hit(&first, method, *hit);
         result = take_place(totals, sum, &first);
      }
   }
   return result;
}

int
gp_pc_totals_flush(struct gp_pc_totals *totals)
{
   int result = 0;

   for (uint32_t i = 0; !result && i < NUM_SUMS; i++)
      result = hand_over(totals, &totals->sums[i]);
   return result;
}

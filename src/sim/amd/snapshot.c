/* SPDX-License-Identifier: MIT */

#include "sim/amd/snapshot.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/amd/cp.h"
#include "sim/amd/rules.h"

/* Any more go unchecked. */
#define MAX_SNAPSHOTS 1024

struct snapshot {
   uint64_t address;
   uint32_t size_dw;
   uint32_t *words;
};

static void
add_snapshot(struct sim_amd_job *job, uint64_t address, uint32_t size_dw)
{
   struct gp_array *snapshots = &job->conduct.snapshots;
   struct snapshot snapshot = {address & SIM_ADDRESS_MASK, size_dw};

   if (!size_dw || gp_array_count(snapshots, struct snapshot) == MAX_SNAPSHOTS)
      return;

   gp_array_foreach(snapshots, const struct snapshot, old) {
      if (old->address == snapshot.address && old->size_dw == size_dw)
         return;
   }

   snapshot.words = malloc(4 * size_dw);
   if (!snapshot.words || !sim_job_peek(&job->base, address, snapshot.words, 4 * size_dw) ||
       gp_array_append(snapshots, &snapshot, sizeof(snapshot)))
      free(snapshot.words);
}

void
sim_snapshot_take(struct sim_amd_job *job)
{
   const struct gp_array *snapshots = &job->conduct.snapshots;

   gp_array_foreach(&job->ibs, const struct sim_amd_ib, ib)
      add_snapshot(job, ib->address, ib->size_dw);

   for (size_t i = 0; i < gp_array_count(snapshots, struct snapshot); i++) {
      const struct snapshot ib = *gp_array_at(snapshots, struct snapshot, i);

      for (uint32_t at = 0; at + 4 <= ib.size_dw; at += sim_packet_get_size_dw(ib.words[at])) {
         const struct sim_packet packet = {ib.words[at], &ib.words[at + 1]};

         if (PKT_TYPE_G(packet.header) == 3 &&
             PKT3_IT_OPCODE_G(packet.header) == PKT3_INDIRECT_BUFFER)
            add_snapshot(job, sim_packet_get_64(&packet, 0), IB_CONTROL_SIZE_G(packet.body[2]));
      }
   }
}

void
sim_snapshot_check(struct sim_amd_job *job)
{
   uint32_t words[1024];

   gp_array_foreach(&job->conduct.snapshots, const struct snapshot, ib) {
      for (uint32_t at = 0; at < ib->size_dw; at += ARRAY_SIZE(words)) {
         size_t size_B = MIN2(4 * (ib->size_dw - at), sizeof(words));

         if (!sim_job_read(&job->base, "the IB", ib->address + 4 * at, words, size_B))
            return;
         if (memcmp(words, &ib->words[at], size_B) != 0)
            sim_breach(job, SIM_RULE_MODIFIED_IB,
                       "the command buffer at 0x%" PRIx64 " was modified in flight", ib->address);
      }
   }
}

void
sim_snapshot_finish(struct sim_amd_job *job)
{
   gp_array_foreach(&job->conduct.snapshots, const struct snapshot, snapshot)
      free(snapshot->words);
   gp_array_finish(&job->conduct.snapshots);
}

/* SPDX-License-Identifier: MIT */

/* The command processor: it walks a job's IBs and executes their packets. */

#ifndef SIM_AMD_CP_H
#define SIM_AMD_CP_H

#include <stdint.h>

#include "sim/amd/gpu.h"

struct sim_packet {
   uint32_t header;
   const uint32_t *body;
   uint32_t size_dw; /* of the body */
};

enum sim_packet_flags {
   SIM_PACKET_GRAPHICS_ONLY = 1 << 0,
   SIM_PACKET_SILENT = 1 << 1, /* not traced by name: it is traced otherwise, or not at all */
};

struct sim_packet_kind {
   const char *name;
   void (*execute)(struct sim_amd_job *job, const struct sim_packet *packet); /* may be NULL */
   uint32_t min_size_dw;
   unsigned flags;
   enum sim_amd_generation first_generation;
};

/* NULL for an opcode that is not known. */
const struct sim_packet_kind *
sim_packet_get_kind(unsigned opcode);

static inline uint64_t
sim_packet_get_64(const struct sim_packet *packet, unsigned index)
{
   return packet->body[index] | (uint64_t)packet->body[index + 1] << 32;
}

/* The size of a packet in dwords, with its header. */
uint32_t
sim_packet_get_size_dw(uint32_t header);

/* Returns NULL if out of memory. The job is given to sim_cp_submit_job() or its destroy op. */
struct sim_amd_job *
sim_cp_create_job(struct sim_file *file, struct sim_queue *queue, uint32_t context_id);
void
sim_cp_submit_job(struct sim_amd_job *job);

void
sim_cp_execute_indirect_buffer(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_cp_execute_cond_exec(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_cp_execute_pred_exec(struct sim_amd_job *job, const struct sim_packet *packet);

#endif

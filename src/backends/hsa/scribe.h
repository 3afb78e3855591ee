/* SPDX-License-Identifier: MIT */

/* Turns events into a capture. One thread uses it. */

#ifndef GP_HSA_SCRIBE_H
#define GP_HSA_SCRIBE_H

#include "backends/hsa/rings.h"
#include "backends/output.h"

struct gp_hsa_source {
   char target[64];
   enum gpuprof_pc_method method;
   struct gp_hsa_rings rings;
   bool has_samples;
   /* Its sampler has failed, and no other has given records since. */
   bool is_down;
};

struct gp_hsa_scribe {
   struct gp_output output;
   struct gp_hsa_source sources[GP_HSA_MAX_GPUS];
   uint64_t num_dispatches;
   uint64_t num_records;
   uint64_t num_lost;
   /* Why sampling ended early, or NULL, and the dispatches that came after. */
   const char *gap_reason;
   uint64_t num_unsampled;
};

/* Fails once the file takes no more. */
int
gp_hsa_scribe_write(struct gp_hsa_scribe *scribe, const struct gp_hsa_event *event);

/* Complete the file, and print the closing line. */
void
gp_hsa_scribe_finish(struct gp_hsa_scribe *scribe);

#endif

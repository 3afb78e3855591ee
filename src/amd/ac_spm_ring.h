/* SPDX-License-Identifier: MIT */

#ifndef AC_SPM_RING_H
#define AC_SPM_RING_H

#include "amd/ac_spm.h"

/* The head of a stream's buffer. Our packets write the first part, and the RLC the rest. */
struct ac_spm_buffer {
   uint64_t begin_ticks;
   /* Zero until the job has stopped sampling. */
   uint64_t end_ticks;
   uint32_t idle_fence;
   uint8_t padding[236];

   /* The ring starts here, with a line of its own before the samples. */
   uint32_t write_pointer;
   uint8_t rest_of_header[AC_SPM_LINE_B - sizeof(uint32_t)];
   uint8_t samples[];
};

/* A buffer whose ring holds a whole number of samples, so that none is split when it wraps. */
struct ac_spm_ring {
   uint64_t gpu_address;
   struct ac_spm_buffer *map;
   uint32_t max_samples;
};

/* The samples that fit in a ring of this size, its header included. */
uint32_t
ac_spm_get_max_samples(const struct ac_spm *spm, uint64_t ring_size_B);

/* Logs and returns -ERANGE for a ring that the plan or the hardware cannot use. */
int
ac_spm_get_buffer_size(const struct ac_spm *spm, uint64_t ring_size_B, uint64_t *size_B);

void
ac_spm_reset_ring(const struct ac_spm_ring *ring);

/* Both read a ring whose job has ended. */
void
ac_spm_get_trace(const struct ac_spm *spm, const struct ac_spm_ring *ring, struct gp_segment *out);

uint32_t
ac_spm_get_num_samples(const struct ac_spm *spm, const struct ac_spm_ring *ring);

#endif

/* SPDX-License-Identifier: MIT */

/* What the program's and ROCr's threads have for the capture. */

#ifndef GP_HSA_EVENT_H
#define GP_HSA_EVENT_H

#include <gpuprof/pc_samples.h>

/* A node of eight MI300s, each split into eight partitions. */
#define GP_HSA_MAX_GPUS 64

enum gp_hsa_event_kind {
   /* The payload is the target's name. */
   GP_HSA_SOURCE,
   /* The payload is the ELF file, then its name. */
   GP_HSA_LOAD,
   GP_HSA_UNLOAD,
   GP_HSA_DISPATCH,
   /* The payload is the records. */
   GP_HSA_RECORDS,
   /* Every record from before that time has been given. UINT64_MAX when the sampler has ended. */
   GP_HSA_FLUSHED,
   /* Its sampler has ended early, and records may be missing. */
   GP_HSA_FAILED,
};

struct gp_hsa_dispatch {
   struct gpuprof_pc_dispatch launch;
   /* Its packet's index in the hardware's queue, and how far that had been read at the time. */
   uint64_t index;
   uint64_t read_index;
   uint32_t ring_size;
};

struct gp_hsa_event {
   struct gp_hsa_event *next;
   enum gp_hsa_event_kind kind;
   uint32_t source;
   /* Zeroes, unless it has records. */
   struct gpuprof_clocks clocks;
   union {
      struct gpuprof_pc_source settings;
      struct gpuprof_code_desc code;
      struct gp_hsa_dispatch dispatch;
      uint64_t num_lost;
      uint64_t ticks;
   };
   size_t payload_size_B;
   _Alignas(uint64_t) char payload[];
};

#endif

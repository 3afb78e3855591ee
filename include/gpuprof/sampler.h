/* SPDX-License-Identifier: MIT */

/**
 * PC sampling on AMD's compute GPUs. A sampler has the life cycle of hsa_ven_amd_pcs_*, and reaches
 * the GPU by one of two routes: through KFD, for a runtime that owns its queues and its trap
 * handler, or through ROCr, for code inside a HIP or HSA program.
 */

#ifndef GPUPROF_SAMPLER_H
#define GPUPROF_SAMPLER_H

#include <gpuprof/stream.h>

GPUPROF_BEGIN_DECLS

#define GPUPROF_PC_RECORD_B 64

struct gpuprof_pc_device;
struct gpuprof_sampler;

enum gpuprof_pc_method {
   GPUPROF_PC_HOST_TRAP,
   GPUPROF_PC_STOCHASTIC,
};

enum gpuprof_pc_unit {
   GPUPROF_PC_MICROSECONDS,
   GPUPROF_PC_CYCLES,
   GPUPROF_PC_INSTRUCTIONS,
};

/** A way in which a GPU can sample. Both bounds are allowed. */
struct gpuprof_pc_config {
   enum gpuprof_pc_method method;
   enum gpuprof_pc_unit unit;
   uint64_t min_interval;
   uint64_t max_interval;
   bool needs_power_of_two;
};

struct gpuprof_pc_device_info {
   /** Such as "gfx942". */
   const char *target;
   /** KFD's. */
   uint32_t gpu_id;
   uint32_t num_xccs;
   /** The rate of the timestamps in the records that a sampler delivers; 0 if unknown. */
   uint64_t timestamp_hz;
   bool simulated;
};

/** What a runtime lends. Each callback gets the desc's data, and returns 0 or a negative errno. */
struct gpuprof_kfd_desc {
   size_t struct_size;
   /** The runtime's /dev/kfd, which must outlive the device. */
   int kfd_fd;
   uint32_t gpu_id;
   /** The rate of the clock that the trap handler puts in a record; 0 if unknown. */
   uint64_t timestamp_hz;
   /** Memory in which the GPU and the CPU see each other's writes while waves run. */
   int (*create_buffer)(void *data, uint64_t size_B, struct gpuprof_buffer *out);
   void (*destroy_buffer)(void *data, const struct gpuprof_buffer *buffer);
   /**
    * Run packets on a compute queue that the sampled work does not hold up, and wait until the CPU
    * can see what they wrote. Called on a sampler's thread too, one call at a time.
    */
   int (*run_packets)(void *data, const uint32_t *packets, uint32_t size_dw);
   /** Tell the trap handler where a method's sample store is, or with 0 that it has none. */
   int (*set_store)(void *data, enum gpuprof_pc_method method, uint64_t gpu_address);
   void *data;
};

/** Both return -ENOTSUP if the kernel or the chip cannot sample, and -EBUSY under a debugger. */
GPUPROF_API int
gpuprof_pc_device_open_kfd(const struct gpuprof_kfd_desc *desc, const struct gpuprof_log *log,
                           struct gpuprof_pc_device **out);

/** agent is the handle of an hsa_agent_t of the ROCr that the process has initialised. */
GPUPROF_API int
gpuprof_pc_device_open_hsa(uint64_t agent, const struct gpuprof_log *log,
                           struct gpuprof_pc_device **out);

GPUPROF_API const struct gpuprof_pc_device_info *
gpuprof_pc_device_get_info(const struct gpuprof_pc_device *device);

/**
 * Call back for each configuration, until that returns non-zero, which is then the result. While
 * any process has a sampler on the GPU, only the settings in use are given.
 */
GPUPROF_API int
gpuprof_pc_device_iterate_configs(const struct gpuprof_pc_device *device,
                                  int (*callback)(void *data,
                                                  const struct gpuprof_pc_config *config),
                                  void *data);

GPUPROF_API void
gpuprof_pc_device_close(struct gpuprof_pc_device *device);

struct gpuprof_sampler_desc {
   size_t struct_size;
   enum gpuprof_pc_method method;
   enum gpuprof_pc_unit unit;
   /**
    * 0 takes that of a sampler that is already running, or else a default. If the unit is 0 too,
    * that is the method's own.
    */
   uint64_t interval;
   /** Records are delivered about this many bytes at a time, up to 128 MiB. 0 is a default. */
   uint64_t buffer_size_B;
   /**
    * Called on a thread of the sampler's, or inside a flush, one call at a time. The records, of
    * GPUPROF_PC_RECORD_B bytes each, last until it returns. At least num_lost were dropped since
    * the last call; through KFD, exactly that many. It must not call the sampler.
    */
   void (*on_data)(void *data, const void *records, size_t num_records, uint64_t num_lost);
   void *data;
};

/**
 * Returns -ENOTSUP for a method or unit that is not offered, -ERANGE for the interval, -EEXIST if
 * the GPU is sampled with other settings, and -EBUSY under a debugger. A device has at most one
 * sampler of each method. Threads may start, stop and flush a sampler at the same time.
 *
 * ROCr 6.3 and 6.4 clear memory beyond the sampler's own: call this before the program allocates.
 */
GPUPROF_API int
gpuprof_sampler_create(struct gpuprof_pc_device *device, const struct gpuprof_sampler_desc *desc,
                       struct gpuprof_sampler **out);

/** The desc, with the defaults filled in. */
GPUPROF_API const struct gpuprof_sampler_desc *
gpuprof_sampler_get_desc(const struct gpuprof_sampler *sampler);

/** Starting twice and stopping twice do nothing. Stopping also flushes. */
GPUPROF_API int
gpuprof_sampler_start(struct gpuprof_sampler *sampler);

GPUPROF_API int
gpuprof_sampler_stop(struct gpuprof_sampler *sampler);

/** Deliver every record taken so far. */
GPUPROF_API int
gpuprof_sampler_flush(struct gpuprof_sampler *sampler);

/** This stops it first. If ROCr's thread cannot be ended, the memory that it uses is kept. */
GPUPROF_API void
gpuprof_sampler_destroy(struct gpuprof_sampler *sampler);

GPUPROF_END_DECLS

#endif

/* SPDX-License-Identifier: MIT */

/** What only Intel GPUs have: their description, OA configurations, and MDAPI's structs. */

#ifndef GPUPROF_INTEL_H
#define GPUPROF_INTEL_H

#include <gpuprof/monitor.h>
#include <gpuprof/query.h>

GPUPROF_BEGIN_DECLS

#define GPUPROF_INTEL_MAX_SLICES    8
#define GPUPROF_INTEL_MAX_SUBSLICES 64

enum gpuprof_intel_kernel {
   GPUPROF_INTEL_I915,
   GPUPROF_INTEL_XE,
};

struct gpuprof_intel_chip_desc {
   uint32_t struct_size;
   uint32_t pci_device_id;
   uint32_t pci_rev;
   /** enum gpuprof_intel_kernel. */
   uint32_t kernel;
   /** The rate of the command streamer's timestamps, and the range of the GPU's clock. */
   uint64_t timestamp_hz;
   uint64_t min_clock_hz;
   uint64_t max_clock_hz;
   /** Non-zero on the virtual GPU. */
   uint32_t simulated;
   /** 0 if unknown. */
   uint32_t num_compute_engines;
   /** As metric sets count them: on xe, one for each pair of L3 nodes. */
   uint32_t num_copy_engines;
   uint32_t num_l3_banks;
   /** The topology in the shape of struct drm_i915_query_topology_info, fused units included. */
   uint32_t max_slices;
   uint32_t max_subslices;
   uint32_t max_eus_per_subslice;
   /** 0 if unknown; then each is taken to have four banks. */
   uint32_t num_l3_nodes;
   /** The EUs of each subslice, dual subslice or Xe core; zero for one that is fused off. */
   uint16_t eu_masks[GPUPROF_INTEL_MAX_SLICES][GPUPROF_INTEL_MAX_SUBSLICES];
};

/** Returns -ENODEV for a chip that is not supported, and -EINVAL for an impossible topology. */
GPUPROF_API int
gpuprof_chip_create_intel(const struct gpuprof_intel_chip_desc *desc, const struct gpuprof_log *log,
                          struct gpuprof_chip **out);

/** The configuration that drivers measure in their raw queries, as MDAPI has it. */
#define GPUPROF_MDAPI_GUID "2f01b241-7014-42a7-9eb6-a925cad3daba"

/**
 * Give a plan's registers to the kernel, under a GUID or, with NULL, under a new one. GUIDs are
 * system-wide, and whatever has this one is replaced. Returns -EACCES without the privilege.
 */
GPUPROF_API int
gpuprof_intel_add_config(const struct gpuprof_plan *plan, int drm_fd, const char *guid,
                         uint64_t *config_id);

/**
 * The report format to open the plan's OA stream with, as the chip's kernel driver numbers it. It
 * is 0 for another vendor's plan, and for one of several passes: ask a pass.
 */
GPUPROF_API uint64_t
gpuprof_intel_get_oa_format(const struct gpuprof_plan *plan);

/** A configuration outlives its process unless it is removed, with the plan that added it. */
GPUPROF_API void
gpuprof_intel_remove_config(const struct gpuprof_plan *plan, int drm_fd, uint64_t config_id);

/** Read the clocks without a monitor, for gpuprof_writer_add_clocks(). It needs no privilege. */
GPUPROF_API int
gpuprof_intel_get_clocks(const struct gpuprof_plan *plan, int drm_fd, struct gpuprof_clocks *out);

/** The size of the chip's MDAPI struct; 0 if it has none. */
GPUPROF_API uint32_t
gpuprof_mdapi_get_size_B(const struct gpuprof_chip *chip);

/** The size of what Mesa's raw query returns. On DG2 and Meteor Lake that is an older struct. */
GPUPROF_API uint32_t
gpuprof_mdapi_get_mesa_size_B(const struct gpuprof_chip *chip);

/**
 * Write the chip's struct. Returns -ENOSPC, having written nothing, if the buffer is smaller. This
 * and the next return -ENOTSUP for another vendor's result.
 */
GPUPROF_API int
gpuprof_result_write_mdapi(const struct gpuprof_result *result, void *data, size_t size_B);

/**
 * Add what a stock driver's raw query returned, repaired. begin_ticks and end_ticks are timestamps
 * taken around it, since the driver's own time is wrong across a wrap. If both are 0, as for a
 * struct from a file, its time and frequencies are trusted.
 *
 * size_B says which struct this is, and must be one of the two sizes above; otherwise -EINVAL.
 */
GPUPROF_API int
gpuprof_result_add_mdapi(struct gpuprof_result *result, const void *data, size_t size_B,
                         uint64_t begin_ticks, uint64_t end_ticks);

/**
 * Say which Mesa returns the structs that are added from now on, also after a reset. Versions after
 * 24.1 misplace the B and C counters of Gen8 to Gen11, and the struct itself does not show it.
 */
GPUPROF_API void
gpuprof_result_set_mesa_version(struct gpuprof_result *result, uint32_t major, uint32_t minor);

/** MDAPI's pipeline statistics. Before Gen10 the struct ends before its last member. */
struct gpuprof_mdapi_statistics {
   uint64_t ia_vertices;
   uint64_t ia_primitives;
   uint64_t vs_invocations;
   uint64_t gs_invocations;
   uint64_t gs_primitives;
   uint64_t clipper_invocations;
   uint64_t clipper_primitives;
   uint64_t ps_invocations;
   uint64_t hs_invocations;
   uint64_t ds_invocations;
   uint64_t cs_invocations;
   uint64_t reserved;
};

/** The GPU memory of a statistics query. Align it to 8, and zero it before each use. */
#define GPUPROF_INTEL_STATISTICS_QUERY_B 200

/**
 * Write one end of a statistics query, for a graphics queue, and return its size in dwords. With
 * NULL for commands, only return the size. It needs no plan and no privilege.
 */
GPUPROF_API uint32_t
gpuprof_intel_emit_statistics(const struct gpuprof_chip *chip, uint64_t gpu_address,
                              enum gpuprof_query_point point, uint32_t *commands);

/** The size of the chip's statistics struct; 0 if it has none. */
GPUPROF_API uint32_t
gpuprof_mdapi_get_statistics_size_B(const struct gpuprof_chip *chip);

/**
 * Turn a statistics query's memory into that struct. Returns -ENODATA, in silence, if the query has
 * not ended, and -ENOSPC if the buffer is too small, having written nothing.
 */
GPUPROF_API int
gpuprof_mdapi_write_statistics(const struct gpuprof_chip *chip, const void *query_memory,
                               void *data, size_t size_B);

GPUPROF_END_DECLS

#endif

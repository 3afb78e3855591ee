/* SPDX-License-Identifier: MIT */

/** A chip: one GPU model with its harvesting. It is a description and touches no device. */

#ifndef GPUPROF_CHIP_H
#define GPUPROF_CHIP_H

#include <gpuprof/base.h>

GPUPROF_BEGIN_DECLS

struct gpuprof_chip;

struct gpuprof_chip_info {
   /** "amd" or "intel". */
   const char *vendor;
   /** The code name ("navi21"), compiler target ("gfx1030") and generation ("gfx10.3"). */
   const char *name;
   const char *target;
   const char *generation;
   /** For people: "4 SEs, 80 CUs". */
   const char *topology;
   uint32_t pci_device_id;
   /** The rate of the GPU's timestamps, and its highest shader clock; 0 if unknown. */
   uint64_t timestamp_hz;
   uint64_t shader_clock_hz;
   bool simulated;
   /** It has no counters to offer, only a thread trace. */
   bool trace_only;
   /** The most that its memory can move, at its highest clock; 0 if unknown. */
   uint64_t memory_B_per_s;
   /** Its counter reports name the context that ran, and it writes one as that changes. */
   bool reports_contexts;
};

/**
 * Ask the kernel about the GPU behind a DRM file descriptor, which is not kept.
 * Returns -ENODEV for a kernel driver or a chip that is not supported.
 */
GPUPROF_API int
gpuprof_chip_create_from_fd(int drm_fd, const struct gpuprof_log *log, struct gpuprof_chip **out);

/**
 * Describe a typical board, given a code name or a target in any case. This is for listing
 * counters and looking at plans: a real board's harvesting differs, so such a chip cannot stream.
 * Returns -ENOENT for an unknown name.
 */
GPUPROF_API int
gpuprof_chip_create_from_name(const char *name, const struct gpuprof_log *log,
                              struct gpuprof_chip **out);

/** The code names that gpuprof_chip_create_from_name() knows; NULL past the last. */
GPUPROF_API const char *
gpuprof_chip_get_known_name(uint32_t index);

GPUPROF_API const struct gpuprof_chip_info *
gpuprof_chip_get_info(const struct gpuprof_chip *chip);

GPUPROF_API void
gpuprof_chip_destroy(struct gpuprof_chip *chip);

GPUPROF_END_DECLS

#endif

/* SPDX-License-Identifier: MIT */

#ifndef AC_SQTT_MARKERS_H
#define AC_SQTT_MARKERS_H

#include <gpuprof/marker.h>

/* Write the marker's packets to commands, unless that is NULL, and return their size in dwords. */
uint32_t
ac_sqtt_emit_marker(const struct gpuprof_chip *chip, const struct gpuprof_marker *marker,
                    enum gpuprof_queue queue, uint32_t *commands);

#endif

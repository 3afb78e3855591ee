/* SPDX-License-Identifier: MIT */

/** What every other header needs: logging, and the flags that values carry. */

#ifndef GPUPROF_BASE_H
#define GPUPROF_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define GPUPROF_BEGIN_DECLS extern "C" {
#define GPUPROF_END_DECLS   }
#else
#define GPUPROF_BEGIN_DECLS
#define GPUPROF_END_DECLS
#endif

#define GPUPROF_API __attribute__((visibility("default")))

GPUPROF_BEGIN_DECLS

enum gpuprof_log_level {
   GPUPROF_LOG_ERROR,
   GPUPROF_LOG_WARNING,
   GPUPROF_LOG_INFO,
};

/**
 * Where messages go: each is one line with no newline, delivered on the calling thread. Functions
 * copy this struct, and accept NULL for silence.
 */
struct gpuprof_log {
   void (*message)(void *data, enum gpuprof_log_level level, const char *text);
   void *data;
};

/** Reasons to doubt a value. */
enum gpuprof_flag {
   /** It comes from the virtual GPU. */
   GPUPROF_FLAG_SIMULATED = 1 << 0,
   /** A hardware counter stopped at its maximum. */
   GPUPROF_FLAG_SATURATED = 1 << 1,
   /** The ring overflowed and lost its older samples, or a counter or an equation wrapped. */
   GPUPROF_FLAG_WRAPPED = 1 << 2,
   /** Work that should have been measured was not. */
   GPUPROF_FLAG_LOST = 1 << 3,
   /** The capture ended early: at its size limit, or with its process. */
   GPUPROF_FLAG_TRUNCATED = 1 << 4,
   /** Its terms come from different runs of the work. */
   GPUPROF_FLAG_MULTIPASS = 1 << 5,
   /** A difference was negative and is given as 0. */
   GPUPROF_FLAG_CLAMPED = 1 << 6,
   /** The GPU's clocks were free to change. */
   GPUPROF_FLAG_UNSTABLE_CLOCK = 1 << 7,
   /** It is a share, by time, of samples that also cover other work or none. */
   GPUPROF_FLAG_ESTIMATED = 1 << 8,
};

/** The name of one flag, such as "simulated"; NULL if it is not one. */
GPUPROF_API const char *
gpuprof_flag_get_name(uint32_t flag);

GPUPROF_END_DECLS

#endif

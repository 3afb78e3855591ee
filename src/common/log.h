/* SPDX-License-Identifier: MIT */

#ifndef GP_LOG_H
#define GP_LOG_H

#include <errno.h>

#include <gpuprof/base.h>

#include "util/macros.h"

/* log may be NULL. Control characters, which users' text may hold, become '?'. */
void
gp_log(const struct gpuprof_log *log, enum gpuprof_log_level level, const char *format, ...)
   PRINTFLIKE(3, 4);

/* Log an error and yield its code: return gp_fail(log, -EINVAL, "...", ...). */
#define gp_fail(log, error, ...) (gp_log(log, GPUPROF_LOG_ERROR, __VA_ARGS__), (error))
#define gp_fail_no_memory(log)   gp_fail(log, -ENOMEM, "out of memory")
#define gp_warn(log, ...)        gp_log(log, GPUPROF_LOG_WARNING, __VA_ARGS__)

#endif

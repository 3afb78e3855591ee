/* SPDX-License-Identifier: MIT */

/* What the virtual GPU says: reports (GPUPROF_SIM_LOG, else stderr) and the trace
 * (GPUPROF_SIM_TRACE). The trace needs the device lock.
 */

#ifndef SIM_LOG_H
#define SIM_LOG_H

#include <stdarg.h>
#include <stdbool.h>

#include "util/macros.h"

/* Opens the trace, if one is asked for. Returns 0, or a negative errno after saying why. */
int
sim_log_init(void);

/* One line, "gpuprof-sim: KIND: ...". KIND is "fault", "breach" or "error" (bad settings). */
void
sim_report(const char *kind, const char *format, ...) PRINTFLIKE(2, 3);

bool
sim_is_tracing(void);

/* Adds a line to the trace. It reaches the file by the next sim_trace_flush(). */
void
sim_trace(const char *format, ...) PRINTFLIKE(1, 2);
void
sim_vtrace(const char *format, va_list arguments) PRINTFLIKE(1, 0);
void
sim_trace_flush(void);

#endif

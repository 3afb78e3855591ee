/* SPDX-License-Identifier: MIT */

/* The switches that streams, thread traces and queries share. */

#ifndef AC_PERFMON_H
#define AC_PERFMON_H

#include "amd/ac_pm4.h"

/* Write CP_PERFMON_CNTL. */
void
ac_emit_perfmon_control(struct ac_pm4 *pm4, uint32_t value);

/* Both reset all counters. The first then gives them their clocks and events, and the second takes
 * those away.
 */
void
ac_emit_perfmon_on(struct ac_pm4 *pm4);

void
ac_emit_perfmon_off(struct ac_pm4 *pm4);

/* The CP gives these to whoever last wrote CP_PERFMON_CNTL, so they come after it. */
void
ac_emit_shader_stages(struct ac_pm4 *pm4);

/* Some counters only run while the pipeline has been told to count. */
void
ac_emit_pipeline_enable(struct ac_pm4 *pm4, bool on);

/* Flip a bit that nothing uses, and wait for it to reach these engines' SQGs. */
void
ac_emit_sqg_sync(struct ac_pm4 *pm4, uint32_t se_mask);

#endif

/* SPDX-License-Identifier: MIT */

#ifndef AC_SQTT_PACKETS_H
#define AC_SQTT_PACKETS_H

#include "amd/ac_pm4.h"
#include "amd/sqtt/ac_sqtt_buffer.h"

/* Both need an idle queue, SQG's events and an open counter window: see ac_job.c. */
void
ac_emit_sqtt_start(struct ac_pm4 *pm4, const struct ac_sqtt *sqtt,
                   const struct ac_sqtt_buffer *buffer);

void
ac_emit_sqtt_stop(struct ac_pm4 *pm4, const struct ac_sqtt *sqtt,
                  const struct ac_sqtt_buffer *buffer);

#endif

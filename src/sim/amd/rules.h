/* SPDX-License-Identifier: MIT */

/* Breaches: things that the virtual GPU survives and hardware may not. Each is reported once for a
 * job, which then goes on.
 */

#ifndef SIM_AMD_RULES_H
#define SIM_AMD_RULES_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/amd/gpu.h"

enum sim_rule {
   SIM_RULE_STOPPED_SQ,
   SIM_RULE_STOP_EVENT,
   SIM_RULE_IDLE_BEFORE_STOP,
   SIM_RULE_IDLE_BEFORE_RESET,
   SIM_RULE_SAMPLE_WAIT,
   SIM_RULE_WINDOW,
   SIM_RULE_LEFT_RUNNING,
   SIM_RULE_LEFT_INDEXED,
   SIM_RULE_SHARED_SPM,
   SIM_RULE_PSTATE,
   SIM_RULE_RELEASED,
   SIM_RULE_MODIFIED_IB,
   SIM_RULE_PREEMPT,
   SIM_RULE_GRAPHICS_ONLY,
   SIM_RULE_ALIGNMENT,
   SIM_RULE_FILTER,
   SIM_RULE_SEGMENT_SIZES,
   SIM_RULE_TRACE_LEFT_RUNNING,
   SIM_RULE_TRACED_UNIT,
   SIM_RULE_FINISH_DONE,
   SIM_RULE_SHARED_COUNTERS,
};

void
sim_breach(struct sim_amd_job *job, enum sim_rule rule, const char *format, ...) PRINTFLIKE(3, 4);

/* The rest tell the rules what happens. */

void
sim_rules_submit_job(struct sim_amd_job *job);
void
sim_rules_begin_ib(struct sim_amd_job *job);
void
sim_rules_end_job(struct sim_amd_job *job);
void
sim_rules_reset(void);

/* Before the write takes effect. `filtered` is for SET_UCONFIG_REG without RESET_FILTER_CAM. */
void
sim_rules_write(struct sim_amd_job *job, uint32_t offset, uint32_t value);
void
sim_rules_filtered_write(struct sim_amd_job *job, uint32_t offset, uint32_t value);

void
sim_rules_event(struct sim_amd_job *job, unsigned type, const char *name);
void
sim_rules_end_of_pipe(struct sim_amd_job *job);

/* A wait has ended: for a register, or with SIM_NO_REGISTER for memory or a release. */
void
sim_rules_wait(struct sim_amd_job *job, uint32_t offset);

void
sim_rules_window(struct sim_amd_job *job, bool open);
void
sim_rules_work(struct sim_amd_job *job);
void
sim_rules_require_graphics(struct sim_amd_job *job, const char *what);

/* Something that SPM needs is given up, by a file or (NULL) for the whole device. */
void
sim_rules_release(const struct sim_file *file, const char *what);

#endif

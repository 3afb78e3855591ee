/* SPDX-License-Identifier: MIT */

/* The OA unit and its one stream: what i915 and xe have in common. */

#ifndef SIM_INTEL_OA_H
#define SIM_INTEL_OA_H

#include "sim/drm/stream.h"
#include "sim/intel/config.h"
#include "sim/intel/context.h"
#include "sim/intel/report.h"

#define SIM_OA_BUFFER_B     (16 << 20)
#define SIM_OA_MAX_EXPONENT 31
#define SIM_OA_POLL_NS      5000000

/* OAREPORT_REASON_* in Linux's i915_perf.c. */
#define SIM_OA_REASON_TIMER          (1u << 19)
#define SIM_OA_REASON_CONTEXT_SWITCH (1u << 22)

enum sim_oa_loss {
   SIM_OA_REPORT_LOST = 1,
   SIM_OA_BUFFER_LOST = 2,
};

struct sim_oa_settings {
   uint64_t config_id;
   struct sim_context *context; /* the one that is measured, or NULL */
   bool is_sampling;
   bool is_periodic;
   unsigned exponent;
   bool is_disabled;
   int fd_flags;
   int64_t poll_ns;
};

/* Adds the folder of configs, and the sysctl of this name under /proc/sys/dev. */
void
sim_oa_add_paths(const char *driver, const char *sysctl);

/* Returns the stream's descriptor, or a negative errno. */
int
sim_oa_open(const struct sim_oa_settings *settings, const struct sim_stream_ops *ops);
void
sim_oa_close(void);

const struct sim_oa_settings *
sim_oa_get_settings(void);
void
sim_oa_enable(bool enable);

/* Returns the id of the config that it replaces. */
int
sim_oa_set_config(struct sim_oa_config *config);

/* Whether there are reports or losses to read. It first brings the time up to date. */
bool
sim_oa_has_data(void);

/* Returns the losses since the last call. An overflow empties the buffer. */
unsigned
sim_oa_take_losses(void);

/* The oldest report, which is valid until time next moves, or NULL. */
const uint8_t *
sim_oa_peek(void);
void
sim_oa_consume(void);

/* For the hardware. These two are NULL without a stream. */
const struct sim_oa_config *
sim_oa_get_config(void);
const struct sim_context *
sim_oa_get_context(void);

/* When the timer next fires; UINT64_MAX for never. */
uint64_t
sim_oa_get_next_report_clk(void);
void
sim_oa_report(uint32_t reason);

#endif

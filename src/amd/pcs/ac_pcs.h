/* SPDX-License-Identifier: MIT */

/* PC sampling as KFD offers it. Both routes ask the kernel here, since ROCr hides its errno and its
 * revision.
 */

#ifndef AC_PCS_H
#define AC_PCS_H

#include "common/sampler.h"

struct ac_pcs_chip {
   /* As KFD's topology has them: major * 10000 + minor * 100 + stepping. */
   uint32_t first_gfx_version, last_gfx_version;
   uint32_t least_revisions[GP_PC_NUM_METHODS];
   /* The trap handler's records must leave L2 before they are copied. */
   bool needs_l2_write_back;
};

/* A route's device opens with this. */
struct ac_pcs_device {
   struct gpuprof_pc_device base;
   int kfd_fd;
   const struct ac_pcs_chip *chip;
   char target[16];
};

/* Fill in a zeroed device, all but info.timestamp_hz. It borrows kfd_fd and holds nothing that must
 * be released. Fails, with the cause, if the kernel or the chip cannot sample or under a debugger.
 */
int
ac_pcs_device_init(struct ac_pcs_device *device, const struct gp_pc_route *route, int kfd_fd,
                   uint32_t gpu_id, const struct gpuprof_log *log);

/* A route's query. One with limits of its own calls this, and then writes a method's refusal. */
int
ac_pcs_query(const struct gpuprof_pc_device *base, struct gp_pc_offers *out);

/* These log their failures. The id is also what hsa_ven_amd_pcs_create_from_id() takes. */
int
ac_pcs_create(const struct gpuprof_sampler *sampler, uint32_t *trace_id);

int
ac_pcs_start(const struct gpuprof_sampler *sampler, uint32_t trace_id);

int
ac_pcs_stop(const struct gpuprof_sampler *sampler, uint32_t trace_id);

void
ac_pcs_destroy(const struct gpuprof_sampler *sampler, uint32_t trace_id);

#endif

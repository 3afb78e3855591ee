/* SPDX-License-Identifier: MIT */

/* Each backend has a session of its own, but a process has one output and one hook on the kernel's
 * calls. So the first backend with something to profile takes the process, for good.
 */

#ifndef GP_OWNER_H
#define GP_OWNER_H

#include <stdbool.h>

enum gp_claimant {
   GP_CLAIMANT_NONE,
   GP_CLAIMANT_VULKAN,
   GP_CLAIMANT_GL,
};

/* Take the process unless it is taken, and return who has it. The preloaded library defines this;
 * without that there is no rival.
 */
__attribute__((weak, visibility("default"))) enum gp_claimant
gpuprof_claim_process(enum gp_claimant claimant);

static inline bool
gp_claim_process(enum gp_claimant claimant)
{
   return !gpuprof_claim_process || gpuprof_claim_process(claimant) == claimant;
}

static inline enum gp_claimant
gp_get_claimant(void)
{
   return gpuprof_claim_process ? gpuprof_claim_process(GP_CLAIMANT_NONE) : GP_CLAIMANT_NONE;
}

#endif

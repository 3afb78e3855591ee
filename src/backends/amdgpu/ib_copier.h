/* SPDX-License-Identifier: MIT */

/* Copies the IBs of one job, with packets of the caller's among the driver's.
 *
 * A carrier is a place that the caller reserved while the commands were recorded: the COPY_DATA
 * of a top-of-pipe vkCmdWriteBufferMarkerAMD into a buffer of its own. The copy has what the caller
 * emits instead. The caller may also emit around each draw and dispatch.
 *
 * Chains and calls are flattened, so the callbacks come in the order of execution, once for each
 * time that a command buffer runs. A call that is predicated, or whose commands the GPU may yet
 * write, stays a call and is not looked into. The driver's memory is only read, each IB once, and
 * must outlive the job as usual: data that it embeds in its IBs is still used where it was.
 */

#ifndef GP_AMDGPU_IB_COPIER_H
#define GP_AMDGPU_IB_COPIER_H

#include "backends/amdgpu/cs.h"
#include "backends/amdgpu/shader_cache.h"

/* The limits of a job. Commands and IBs count each time they run. */
#define GP_AMDGPU_MAX_JOB_DW       (1u << 25)
#define GP_AMDGPU_MAX_JOB_IBS      (1u << 18)
#define GP_AMDGPU_MAX_NESTED_SKIPS 16

#define GP_AMDGPU_IB_ALIGNMENT_B 256

/* Memory for the copy, which is written and never read. It must last until the job has ended. */
struct gp_amdgpu_block {
   uint32_t *commands;
   /* A multiple of GP_AMDGPU_IB_ALIGNMENT_B. */
   uint64_t gpu_address;
   uint32_t size_dw;
};

enum gp_amdgpu_work_kind {
   GP_AMDGPU_WORK_DRAW,
   GP_AMDGPU_WORK_DRAW_INDEXED,
   GP_AMDGPU_WORK_DRAW_MESH,
   GP_AMDGPU_WORK_DISPATCH,
};

/* A draw or a dispatch. Draws that the driver merged (NOT_EOP) are one, and the event that keeps
 * gfx12 from hanging after a draw is part of it.
 */
struct gp_amdgpu_work {
   enum gp_amdgpu_work_kind kind;
   bool is_indirect;
   /* The GPU may skip it together with what is emitted around it. */
   bool is_skippable;
   /* For a direct dispatch or mesh draw. */
   bool has_groups;
   uint32_t groups[3];
   /* Never NULL. It lasts until the callback returns. */
   const struct gp_amdgpu_binding *binding;
};

struct gp_amdgpu_copier;

struct gp_amdgpu_copier_desc {
   /* 9 to 12: the kernel's hw_ip_version_major for the engine. */
   uint32_t gfx_major;
   /* AMDGPU_HW_IP_GFX or _COMPUTE. */
   uint32_t ip_type;
   struct gp_amdgpu_memory memory;
   /* With NULL, every binding is empty. */
   struct gp_amdgpu_shader_cache *shaders;
   /* The buffer that carriers write to. */
   uint64_t carrier_address;
   uint64_t carrier_size_B;

   /* A callback returns 0, or ends the copy with the result of gp_set_error().
    *
    * Lend a block of at least that size. 256 KiB is enough unless more is emitted at once, or
    * skips overlap.
    */
   int (*get_block)(void *data, uint32_t min_size_dw, struct gp_amdgpu_block *out);
   /* These may be NULL, and may call gp_amdgpu_copier_emit(). */
   int (*on_carrier)(void *data, struct gp_amdgpu_copier *copier, uint64_t offset_B,
                     uint32_t value);
   int (*before_work)(void *data, struct gp_amdgpu_copier *copier,
                      const struct gp_amdgpu_work *work);
   int (*after_work)(void *data, struct gp_amdgpu_copier *copier,
                     const struct gp_amdgpu_work *work);
   void *data;
};

/* NULL if there is no memory. */
struct gp_amdgpu_copier *
gp_amdgpu_copier_create(const struct gp_amdgpu_copier_desc *desc);

void
gp_amdgpu_copier_destroy(struct gp_amdgpu_copier *copier);

/* Give each of the job's IBs, in order, to one of these two. Scanning is for an IB that is
 * submitted as it is, such as a preamble: it only notes the registers that the IB sets.
 *
 * After a failure, which leaves its cause for gp_get_error(), the job must be submitted as the
 * driver wrote it. They return -EFAULT for memory that cannot be read, -EBADMSG for malformed
 * commands, -ENOTSUP for those that cannot be moved, -E2BIG past a limit, or another's error.
 */
int
gp_amdgpu_copier_scan(struct gp_amdgpu_copier *copier, const struct gp_amdgpu_ib *ib);

int
gp_amdgpu_copier_copy(struct gp_amdgpu_copier *copier, const struct gp_amdgpu_ib *ib,
                      struct gp_amdgpu_ib *out);

/* From a callback: room for whole packets, to be filled before the next call. NULL means that the
 * copy has failed, whatever the callback returns.
 */
uint32_t *
gp_amdgpu_copier_emit(struct gp_amdgpu_copier *copier, uint32_t size_dw);

/* From a callback: whether the GPU may skip what is emitted now. */
bool
gp_amdgpu_copier_may_skip(const struct gp_amdgpu_copier *copier);

/* How many calls were left as they are, with whatever work is in them. */
uint32_t
gp_amdgpu_copier_count_unseen_calls(const struct gp_amdgpu_copier *copier);

#endif

/* SPDX-License-Identifier: MIT */

/* Contexts, their fences, the stable pstate and the reserved VMID: Linux's amdgpu_ctx.c, the waits
 * of amdgpu_cs.c, and amdgpu_vm_ioctl().
 */

#include <errno.h>
#include <stdlib.h>

#include "sim/amd/amdgpu.h"
#include "sim/amd/gpu.h"
#include "sim/amd/rules.h"
#include "sim/amd/uapi.h"
#include "sim/drm/export.h"
#include "sim/drm/lock.h"
#include "sim/drm/scheduler.h"
#include "sim/drm/syncobj.h"
#include "sim/inject.h"
#include "sim/log.h"

/* The first context to change the pstate owns it until that context is freed. */
static struct {
   const struct sim_amdgpu_context *_Atomic owner;
   _Atomic uint32_t owned;
   _Atomic bool was_dropped; /* which ends one that was forced from the start */
} pstates[SIM_MAX_DEVICES];
#define power SIM_PER_DEVICE(pstates)

uint32_t
sim_amdgpu_get_pstate(void)
{
   if (power.owner || (sim_injection.stuck_pstate && power.owned))
      return power.owned;
   return sim_injection.forced_pstate && !power.was_dropped ? AMDGPU_CTX_STABLE_PSTATE_STANDARD
                                                            : AMDGPU_CTX_STABLE_PSTATE_NONE;
}

static void
change_pstate(const struct sim_amdgpu_context *owner, uint32_t pstate)
{
   static const char *const names[] = {"none", "standard", "min_sclk", "min_mclk", "peak"};
   uint32_t old = sim_amdgpu_get_pstate();

   power.owner = owner;
   if (pstate || !sim_injection.stuck_pstate)
      power.owned = pstate;
   if (sim_amdgpu_get_pstate() == old)
      return;

   sim_trace("# pstate %s", names[sim_amdgpu_get_pstate()]);
   if (sim_amdgpu_get_pstate() == AMDGPU_CTX_STABLE_PSTATE_NONE)
      sim_rules_release(NULL, "profile pstate");
}

void
sim_amdgpu_drop_pstate(void)
{
   power.was_dropped = true;
   change_pstate(NULL, AMDGPU_CTX_STABLE_PSTATE_NONE);
}

static int
set_pstate(const struct sim_amdgpu_context *context, uint32_t pstate)
{
   int result = sim_inject_refusal("set_pstate");
   if (result)
      return result;
   if (pstate > AMDGPU_CTX_STABLE_PSTATE_PEAK)
      return -EINVAL;
   if (power.owner && power.owner != context)
      return -EBUSY;

   if (pstate != sim_amdgpu_get_pstate())
      change_pstate(context, pstate);
   return 0;
}

static int
create_context(struct sim_amdgpu_file *file, uint32_t *id)
{
   struct sim_amdgpu_context *context = calloc(1, sizeof(*context));

   if (!context || sim_handles_add(&file->contexts, context, id)) {
      free(context);
      return -ENOMEM;
   }
   context->id = *id;
   context->num_resets = sim_gpu.num_resets;
   return 0;
}

static void
destroy_context(struct sim_amdgpu_file *file, uint32_t id)
{
   struct sim_amdgpu_context *context = sim_handles_remove(&file->contexts, id);

   if (context && context == power.owner)
      change_pstate(NULL, AMDGPU_CTX_STABLE_PSTATE_NONE);
   free(context);
}

int
sim_amdgpu_ctx(struct sim_file *file, void *data)
{
   struct sim_amdgpu_file *owner = sim_amdgpu_file(file);
   union drm_amdgpu_ctx *args = data;
   const struct drm_amdgpu_ctx_in in = args->in;

   if (in.flags && in.op != AMDGPU_CTX_OP_SET_STABLE_PSTATE)
      return -EINVAL;
   if (in.op == AMDGPU_CTX_OP_ALLOC_CTX)
      return create_context(owner, &args->out.alloc.ctx_id);

   const struct sim_amdgpu_context *context = sim_handles_get(&owner->contexts, in.ctx_id);
   if (!context)
      return -EINVAL;

   bool is_lost = context->num_resets != sim_gpu.num_resets;
   switch (in.op) {
   case AMDGPU_CTX_OP_FREE_CTX:
      destroy_context(owner, in.ctx_id);
      return 0;
   case AMDGPU_CTX_OP_QUERY_STATE:
      *args = (union drm_amdgpu_ctx){.out.state.reset_status =
                                        is_lost ? AMDGPU_CTX_UNKNOWN_RESET : AMDGPU_CTX_NO_RESET};
      return 0;
   case AMDGPU_CTX_OP_QUERY_STATE2:
      *args = (union drm_amdgpu_ctx){0};
      if (is_lost)
         args->out.state.flags = AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST;
      return 0;
   case AMDGPU_CTX_OP_GET_STABLE_PSTATE:
      args->out.pstate.flags = sim_amdgpu_get_pstate();
      return 0;
   case AMDGPU_CTX_OP_SET_STABLE_PSTATE:
      return set_pstate(context, in.flags);
   default:
      return -EINVAL;
   }
}

static void
set_vmid_reserved(struct sim_amdgpu_file *file, bool reserved)
{
   if (file->has_reserved_vmid == reserved)
      return;

   file->has_reserved_vmid = reserved;
   sim_trace("# vmid %s", reserved ? "reserved" : "released");
   if (!reserved)
      sim_rules_release(&file->base, "reserved VMID");
}

int
sim_amdgpu_vm(struct sim_file *file, void *data)
{
   const union drm_amdgpu_vm *args = data;
   bool reserve = args->in.op == AMDGPU_VM_OP_RESERVE_VMID;

   if (args->in.flags || (!reserve && args->in.op != AMDGPU_VM_OP_UNRESERVE_VMID))
      return -EINVAL;

   int result = reserve ? sim_inject_refusal("reserve_vmid") : 0;
   if (!result)
      set_vmid_reserved(sim_amdgpu_file(file), reserve);
   return result;
}

void
sim_amdgpu_close_contexts(struct sim_amdgpu_file *file)
{
   for (uint32_t id = sim_handles_last(&file->contexts); id; id--)
      destroy_context(file, id);
   sim_handles_finish(&file->contexts);
   set_vmid_reserved(file, false);
}

int
sim_amdgpu_get_queue(struct sim_file *file, const struct drm_amdgpu_fence *name,
                     struct sim_queue **queue)
{
   struct sim_amdgpu_context *context =
      sim_handles_get(&sim_amdgpu_file(file)->contexts, name->ctx_id);
   bool is_graphics = name->ip_type == AMDGPU_HW_IP_GFX;

   if (!context || !sim_amdgpu_get_max_ibs(name->ip_type) || name->ip_instance ||
       name->ring >= (is_graphics ? 1 : SIM_AMD_NUM_COMPUTE_RINGS))
      return -EINVAL;

   struct sim_queue **slot = &context->queues[is_graphics ? 0 : 1 + name->ring];
   if (!*slot) {
      /* The kernel spreads contexts over the compute rings. */
      unsigned compute_ring = (context->id - 1 + name->ring) % SIM_AMD_NUM_COMPUTE_RINGS;
      *slot = sim_queue_create(is_graphics ? 0 : 1 + compute_ring);
   }

   *queue = *slot;
   if (!*queue)
      return -ENOMEM;
   return (*queue)->first_cancelled ? -ECANCELED : 0;
}

int
sim_amdgpu_get_fence(struct sim_file *file, const struct drm_amdgpu_fence *name,
                     struct sim_fence *fence)
{
   struct sim_queue *queue;

   int result = sim_amdgpu_get_queue(file, name, &queue);
   if (result)
      return result;

   uint64_t sequence = name->seq_no == UINT64_MAX ? queue->submitted : name->seq_no;
   return sequence > queue->submitted ? -EINVAL : sim_fence_add_job(fence, queue, sequence);
}

int64_t
sim_amdgpu_get_deadline_ns(uint64_t timeout)
{
   return (int64_t)MIN2(timeout, (uint64_t)SIM_FOREVER);
}

/* Returns 1 if the job has finished, 0 if not, or a negative errno. */
static int
poll_fence(struct sim_file *file, const struct drm_amdgpu_fence *name)
{
   struct sim_fence fence = {0};

   int result = sim_amdgpu_get_fence(file, name, &fence);
   if (!result)
      result = sim_fence_is_signalled(&fence);
   sim_fence_finish(&fence);
   return result;
}

int
sim_amdgpu_wait_cs(struct sim_file *file, void *data)
{
   union drm_amdgpu_wait_cs *args = data;
   const struct drm_amdgpu_wait_cs_in *in = &args->in;
   const struct drm_amdgpu_fence name = {in->ctx_id, in->ip_type, in->ip_instance, in->ring,
                                         in->handle};
   const int64_t start_ns = sim_now_ns() + sim_injection.slow_wait_ms * SIM_NS_PER_MS;
   int result;

   while (sim_scheduler_wait(start_ns))
      continue;

   do
      result = poll_fence(file, &name);
   while (!result && sim_scheduler_wait(sim_amdgpu_get_deadline_ns(in->timeout)));

   if (result < 0)
      return result;
   *args = (union drm_amdgpu_wait_cs){.out.status = !result};
   return 0;
}

int
sim_amdgpu_wait_fences(struct sim_file *file, void *data)
{
   union drm_amdgpu_wait_fences *args = data;
   const struct drm_amdgpu_wait_fences_in in = args->in;
   const struct drm_amdgpu_fence *names = sim_user_pointer(in.fences);
   struct drm_amdgpu_wait_fences_out out = {0};

   do {
      uint32_t num_done = 0;

      for (uint32_t i = in.fence_count; i--;) {
         int result = poll_fence(file, &names[i]);
         if (result < 0)
            return result;
         num_done += result;
         out.first_signaled = result ? i : out.first_signaled;
      }
      out.status = num_done == in.fence_count || (num_done && !in.wait_all);
   } while (!out.status && sim_scheduler_wait(sim_amdgpu_get_deadline_ns(in.timeout_ns)));

   *args = (union drm_amdgpu_wait_fences){.out = out};
   return 0;
}

static int
wrap_fence(struct sim_file *file, const struct sim_fence *fence, uint32_t what, uint32_t *handle)
{
   int32_t fd = -1;
   int result;

   switch (what) {
   case AMDGPU_FENCE_TO_HANDLE_GET_SYNCOBJ:
      return sim_syncobj_create(file, fence, handle);
   case AMDGPU_FENCE_TO_HANDLE_GET_SYNCOBJ_FD:
      result = sim_syncobj_create(file, fence, handle);
      if (result)
         return result;
      result = sim_syncobj_export(file, *handle, &fd);
      sim_syncobj_destroy(file, *handle);
      break;
   case AMDGPU_FENCE_TO_HANDLE_GET_SYNC_FILE_FD:
      result = fd = sim_sync_file_create(fence);
      break;
   default:
      return -EINVAL;
   }

   *handle = fd;
   return MIN2(result, 0);
}

int
sim_amdgpu_fence_to_handle(struct sim_file *file, void *data)
{
   union drm_amdgpu_fence_to_handle *args = data;
   struct sim_fence fence = {0};

   int result = sim_amdgpu_get_fence(file, &args->in.fence, &fence);
   if (!result)
      result = wrap_fence(file, &fence, args->in.what, &args->out.handle);
   sim_fence_finish(&fence);
   return result;
}

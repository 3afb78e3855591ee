/* SPDX-License-Identifier: MIT */

/* The kernel's side is ROCm/amdgpu, drivers/gpu/drm/amd/amdkfd/kfd_pc_sampling.c. Its ioctl is
 * 0x85. The 0x27 of the patch that was first posted rebinds the descriptor on mainline kernels.
 */

#include "amd/pcs/ac_pcs.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "amd/pcs/ac_pcs_topology.h"
#include "common/log.h"
#include "registers/kfd_ioctl.h"

#define REVISION(major, minor) ((major) << 16 | (minor))
#define REVISION_PARTS(value)  (value) >> 16, (value)&0xffff

/* The least revision of the interface that is safe for each method, which may be later than the
 * first to list it. 0 leaves it to the kernel's list. Sources: the change log in kfd_pc_sampling.c;
 * ROCm/rocm-systems, projects/rocprofiler-sdk/source/lib/rocprofiler-sdk/pc_sampling/ioctl/
 * ioctl_adapter.cpp.
 */
static const struct ac_pcs_chip chips[] = {
   {90010, 90010, {REVISION(0, 1)}},
   {90400, 90402, {REVISION(0, 3), REVISION(1, 3)}},
   {90500, 90500, {REVISION(1, 2), REVISION(1, 4)}},
   {120000, 120001, {REVISION(1, 5)}, .needs_l2_write_back = true},
};

#define CHIP_NAMES "gfx90a, gfx94x, gfx950, gfx1200 and gfx1201"

struct listing {
   struct kfd_pc_sample_info infos[GP_PC_MAX_OFFERS];
   uint32_t count;
   uint32_t revision;
};

static const struct ac_pcs_device *
get_device(const struct gpuprof_pc_device *base)
{
   return container_of(base, const struct ac_pcs_device, base);
}

static int
call_kernel(const struct ac_pcs_device *device, struct kfd_ioctl_pc_sample_args *args)
{
   args->gpu_id = device->base.info.gpu_id;
   return TEMP_FAILURE_RETRY(ioctl(device->kfd_fd, AMDKFD_IOC_PC_SAMPLE, args)) ? -errno : 0;
}

static int
list_settings(const struct ac_pcs_device *device, uint32_t flags, struct listing *out)
{
   struct kfd_ioctl_pc_sample_args args = {
      .op = KFD_IOCTL_PCS_OP_QUERY_CAPABILITIES,
      .sample_info_ptr = (uintptr_t)out->infos,
      .num_sample_info = ARRAY_SIZE(out->infos),
      .flags = flags,
   };

   memset(out, 0, sizeof(*out));
   const int result = call_kernel(device, &args);
   out->count = result ? 0 : MIN2(args.num_sample_info, ARRAY_SIZE(out->infos));
   out->revision = args.version;

   /* A chip with no method still gets the revision, which may be the reason. */
   return result == -EOPNOTSUPP ? 0 : result;
}

static int
fail_query(const struct ac_pcs_device *device, int error)
{
   const struct gpuprof_log *log = &device->base.log;

   if (error == -ENOTTY || error == -EINVAL) {
      return gp_fail(log, -ENOTSUP,
                     "this kernel has no PC sampling, which is not in mainline Linux; install "
                     "AMD's own amdgpu driver (amdgpu-dkms)");
   }
   if (error == -EBUSY) {
      return gp_fail(log, -EBUSY,
                     "PC sampling is not possible while a GPU debugger is attached; run the "
                     "program without the debugger");
   }
   return gp_fail(log, error, "cannot ask KFD how %s can be sampled: %s", device->target,
                  strerror(-error));
}

static void
add_config(struct gp_pc_offers *offers, const struct kfd_pc_sample_info *info,
           enum gpuprof_pc_method method)
{
   /* A kernel without the full query lists a running sampler's settings, which have no bounds. */
   struct gpuprof_pc_config config = {
      .method = method,
      .unit = (enum gpuprof_pc_unit)info->type,
      .min_interval = info->interval ? info->interval : info->interval_min,
      .max_interval = info->interval ? info->interval : info->interval_max,
      .needs_power_of_two = info->flags & KFD_IOCTL_PCS_FLAG_POWER_OF_2,
   };

   /* The kernel offers 64 bits, and then times its traps by the low 32. */
   if (method == GPUPROF_PC_HOST_TRAP)
      config.max_interval = MIN2(config.max_interval, UINT32_MAX);
   offers->configs[offers->num_configs++] = config;
}

static uint32_t
get_kernel_method(enum gpuprof_pc_method method)
{
   return KFD_IOCTL_PCS_METHOD_HOSTTRAP + method;
}

static bool
is_of_method(const struct kfd_pc_sample_info *info, enum gpuprof_pc_method method)
{
   return info->method == get_kernel_method(method) &&
          info->type <= KFD_IOCTL_PCS_TYPE_INSTRUCTIONS;
}

static void
offer_method(const struct ac_pcs_device *device, enum gpuprof_pc_method method,
             const struct listing *all, const struct listing *in_use, struct gp_pc_offers *offers)
{
   const uint32_t needed = device->chip->least_revisions[method];
   const uint32_t num_others = offers->num_configs;
   char *refusal = offers->methods[method].refusal;

   for (uint32_t i = 0; i < all->count; i++) {
      if (is_of_method(&all->infos[i], method))
         add_config(offers, &all->infos[i], method);
   }
   for (uint32_t i = 0; i < in_use->count; i++) {
      if (is_of_method(&in_use->infos[i], method)) {
         offers->methods[method].interval = in_use->infos[i].interval;
         offers->methods[method].unit = (enum gpuprof_pc_unit)in_use->infos[i].type;
      }
   }

   if (all->revision < needed) {
      snprintf(refusal, GP_PC_REFUSAL_B,
               "%s sampling on %s needs revision %u.%u of the kernel's PC sampling, and this one "
               "has %u.%u; update AMD's amdgpu driver",
               gp_pc_method_get_name(method), device->target, REVISION_PARTS(needed),
               REVISION_PARTS(all->revision));
   } else if (offers->num_configs == num_others) {
      snprintf(refusal, GP_PC_REFUSAL_B, "the kernel offers no %s sampling on %s%s",
               gp_pc_method_get_name(method), device->target,
               num_others ? "; use host-trap sampling" : "");
   }
}

int
ac_pcs_query(const struct gpuprof_pc_device *base, struct gp_pc_offers *out)
{
   const struct ac_pcs_device *device = get_device(base);
   struct listing all, in_use;

   int result = list_settings(device, KFD_IOCTL_PCS_QUERY_TYPE_FULL, &all);
   if (!result)
      result = list_settings(device, 0, &in_use);
   if (result)
      return fail_query(device, result);

   memset(out, 0, sizeof(*out));
   offer_method(device, GPUPROF_PC_HOST_TRAP, &all, &in_use, out);
   offer_method(device, GPUPROF_PC_STOCHASTIC, &all, &in_use, out);
   return 0;
}

static const struct ac_pcs_chip *
find_chip(uint32_t gfx_version)
{
   for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
      if (gfx_version >= chips[i].first_gfx_version && gfx_version <= chips[i].last_gfx_version)
         return &chips[i];
   }
   return NULL;
}

int
ac_pcs_device_init(struct ac_pcs_device *device, const struct gp_pc_route *route, int kfd_fd,
                   uint32_t gpu_id, const struct gpuprof_log *log)
{
   struct gp_pc_offers offers;
   struct ac_kfd_node node;

   if (ac_kfd_find_node(gpu_id, &node))
      return gp_fail(log, -ENODEV, "KFD's topology has no GPU with the id %u", gpu_id);

   snprintf(device->target, sizeof(device->target), "gfx%u%u%x", node.gfx_version / 10000,
            node.gfx_version / 100 % 100, node.gfx_version % 100);
   device->kfd_fd = kfd_fd;
   device->chip = find_chip(node.gfx_version);
   device->base.route = route;
   device->base.log = log ? *log : (struct gpuprof_log){0};
   device->base.info = (struct gpuprof_pc_device_info){
      .target = device->target,
      .gpu_id = gpu_id,
      .num_xccs = node.num_xccs,
      .simulated = node.simulated,
   };

   /* This comes first, since no other kernel would help. */
   if (!device->chip) {
      return gp_fail(log, -ENOTSUP, "PC sampling is not supported on %s, only on " CHIP_NAMES,
                     device->target);
   }

   const int result = ac_pcs_query(&device->base, &offers);
   if (result)
      return result;

   for (uint32_t i = 0; i < GP_PC_NUM_METHODS; i++) {
      if (!offers.methods[i].refusal[0])
         return 0;
   }
   return gp_fail(log, -ENOTSUP, "%s", offers.methods[GPUPROF_PC_HOST_TRAP].refusal);
}

static int
fail_operation(const struct gpuprof_sampler *sampler, const char *verb, int error)
{
   return gp_fail(&sampler->device->log, error, "KFD cannot %s the %s sampler on %s: %s", verb,
                  gp_pc_method_get_name(sampler->desc.method), sampler->device->info.target,
                  strerror(-error));
}

int
ac_pcs_create(const struct gpuprof_sampler *sampler, uint32_t *trace_id)
{
   const struct ac_pcs_device *device = get_device(sampler->device);
   struct kfd_pc_sample_info info = {
      .interval = sampler->desc.interval,
      .method = get_kernel_method(sampler->desc.method),
      .type = sampler->desc.unit,
   };
   struct kfd_ioctl_pc_sample_args args = {
      .op = KFD_IOCTL_PCS_OP_CREATE,
      .sample_info_ptr = (uintptr_t)&info,
      .num_sample_info = 1,
   };

   /* To share, the kernel wants even the unused members equal. It has copied back those in use. */
   int result = call_kernel(device, &args);
   if (result == -EEXIST && info.interval == sampler->desc.interval &&
       info.type == sampler->desc.unit)
      result = call_kernel(device, &args);

   if (result) {
      const int cause = gp_sampler_recheck(sampler);
      return cause ? cause : fail_operation(sampler, "create", result);
   }
   *trace_id = args.trace_id;
   return 0;
}

static int
operate(const struct gpuprof_sampler *sampler, uint32_t trace_id, uint32_t op, const char *verb)
{
   struct kfd_ioctl_pc_sample_args args = {.op = op, .trace_id = trace_id};
   const int result = call_kernel(get_device(sampler->device), &args);

   return !result || result == -EALREADY ? 0 : fail_operation(sampler, verb, result);
}

int
ac_pcs_start(const struct gpuprof_sampler *sampler, uint32_t trace_id)
{
   return operate(sampler, trace_id, KFD_IOCTL_PCS_OP_START, "start");
}

int
ac_pcs_stop(const struct gpuprof_sampler *sampler, uint32_t trace_id)
{
   return operate(sampler, trace_id, KFD_IOCTL_PCS_OP_STOP, "stop");
}

void
ac_pcs_destroy(const struct gpuprof_sampler *sampler, uint32_t trace_id)
{
   operate(sampler, trace_id, KFD_IOCTL_PCS_OP_DESTROY, "destroy");
}

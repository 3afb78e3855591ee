/* SPDX-License-Identifier: MIT */

/* Limits and errors are those of ROCm/amdgpu, drivers/gpu/drm/amd/amdkfd/kfd_pc_sampling.c. */

#include "sim/kfd/sampler.h"

#include <errno.h>
#include <string.h>

#include "registers/kfd_ioctl.h"
#include "sim/inject.h"
#include "sim/kfd/chip.h"
#include "util/array.h"
#include "util/macros.h"

#define NEWEST_REVISION 107

/* What all users of one method on one GPU share. */
struct unit {
   struct kfd_pc_sample_info settings;
   unsigned users;   /* in any process */
   unsigned started; /* in this one */
   struct sim_kfd_timer timer;
};

struct sampler {
   uint32_t trace_id;
   unsigned gpu;
   struct unit *unit; /* NULL once it is destroyed */
   bool is_started;
};

static const struct kfd_pc_sample_info limits[SIM_KFD_NUM_METHODS] = {
   {0, 1, UINT64_MAX, 0, KFD_IOCTL_PCS_METHOD_HOSTTRAP, KFD_IOCTL_PCS_TYPE_TIME_US},
   {0, 256, UINT64_C(1) << 31, KFD_IOCTL_PCS_FLAG_POWER_OF_2, KFD_IOCTL_PCS_METHOD_STOCHASTIC,
    KFD_IOCTL_PCS_TYPE_CLOCK_CYCLES},
};

static struct unit units[SIM_KFD_MAX_GPUS][SIM_KFD_NUM_METHODS];
static uint32_t last_trace_ids[SIM_KFD_MAX_GPUS];
static struct gp_array samplers;

static unsigned
get_revision(void)
{
   return sim_injection.pcs_revision ? sim_injection.pcs_revision : NEWEST_REVISION;
}

static bool
is_offered(enum sim_kfd_method method)
{
   unsigned since =
      method == SIM_KFD_HOST_TRAP ? sim_kfd_chip->host_trap_since : sim_kfd_chip->stochastic_since;

   return since && since <= get_revision();
}

void
sim_kfd_init_samplers(void)
{
   const long intervals[] = {sim_injection.other_host_trap_us,
                             sim_injection.other_stochastic_cycles};

   for (unsigned method = 0; method < SIM_KFD_NUM_METHODS; method++) {
      if (!intervals[method] || !is_offered(method))
         continue;

      units[0][method].users = 1;
      units[0][method].settings = (struct kfd_pc_sample_info){
         .interval = intervals[method],
         .method = limits[method].method,
         .type = limits[method].type,
      };
      last_trace_ids[0]++;
   }
}

struct sim_kfd_timer *
sim_kfd_get_timer(unsigned gpu, enum sim_kfd_method method)
{
   return &units[gpu][method].timer;
}

static int
query(unsigned gpu, struct kfd_ioctl_pc_sample_args *args)
{
   struct kfd_pc_sample_info offered[SIM_KFD_NUM_METHODS], used[SIM_KFD_NUM_METHODS];
   uint32_t num_offered = 0, num_used = 0;
   uint32_t room = args->sample_info_ptr ? args->num_sample_info : 0;

   /* The kernel lists the settings in use in the opposite order. */
   for (unsigned method = 0; method < SIM_KFD_NUM_METHODS; method++) {
      const struct unit *unit = &units[gpu][SIM_KFD_NUM_METHODS - 1 - method];
      if (is_offered(method))
         offered[num_offered++] = limits[method];
      if (unit->users)
         used[num_used++] = unit->settings;
   }

   args->version = get_revision() / 100 << 16 | get_revision() % 100;
   if (!num_offered)
      return -EOPNOTSUPP;

   /* That list, unlike the full one, is cut to fit. */
   bool lists_used = num_used && args->flags != KFD_IOCTL_PCS_QUERY_TYPE_FULL;
   args->num_sample_info = lists_used ? num_used : num_offered;
   if (!room)
      return 0;
   if (!lists_used && room < num_offered)
      return -ENOSPC;
   memcpy(sim_user_pointer(args->sample_info_ptr), lists_used ? used : offered,
          MIN2(room, args->num_sample_info) * sizeof(*used));
   return 0;
}

static int
create(unsigned gpu, struct kfd_ioctl_pc_sample_args *args)
{
   struct kfd_pc_sample_info *wanted = sim_user_pointer(args->sample_info_ptr);

   if (args->num_sample_info != 1)
      return -EINVAL;
   if (!wanted)
      return -EFAULT;

   unsigned method = wanted->method - KFD_IOCTL_PCS_METHOD_HOSTTRAP;
   if (method >= SIM_KFD_NUM_METHODS || !is_offered(method))
      return -EOPNOTSUPP;

   const struct kfd_pc_sample_info *limit = &limits[method];
   if (wanted->type != limit->type || wanted->interval < limit->interval_min ||
       wanted->interval > limit->interval_max)
      return -EOPNOTSUPP;
   if (limit->flags & KFD_IOCTL_PCS_FLAG_POWER_OF_2 && __builtin_popcountll(wanted->interval) != 1)
      return -EINVAL;

   struct unit *unit = &units[gpu][method];
   if (unit->users && memcmp(&unit->settings, wanted, sizeof(*wanted)) != 0) {
      *wanted = unit->settings;
      return -EEXIST;
   }

   struct sampler *sampler = gp_array_add(&samplers, struct sampler);
   if (!sampler)
      return -ENOMEM;
   *sampler = (struct sampler){++last_trace_ids[gpu], gpu, unit};
   unit->settings = *wanted;
   unit->users++;
   args->trace_id = sampler->trace_id;
   return 0;
}

static int
start(struct sampler *sampler)
{
   struct unit *unit = sampler->unit;
   bool is_timed = unit->settings.type == KFD_IOCTL_PCS_TYPE_TIME_US;

   if (sampler->is_started)
      return -EALREADY;
   sampler->is_started = true;

   /* The kernel keeps 32 bits of the interval. */
   uint64_t interval = (uint32_t)unit->settings.interval;
   if (!unit->started++)
      unit->timer = (struct sim_kfd_timer){interval * (is_timed ? SIM_KFD_CYCLES_PER_US : 1)};
   return 0;
}

static int
stop(struct sampler *sampler)
{
   if (!sampler->is_started)
      return -EALREADY;
   sampler->is_started = false;
   if (!--sampler->unit->started)
      sampler->unit->timer.period_cycles = 0;
   return 0;
}

static int
destroy(struct sampler *sampler)
{
   if (sampler->is_started)
      return -EBUSY;
   sampler->unit->users--;
   sampler->unit = NULL;
   return 0;
}

static struct sampler *
find_sampler(unsigned gpu, uint32_t trace_id)
{
   gp_array_foreach(&samplers, struct sampler, sampler) {
      if (sampler->unit && sampler->gpu == gpu && sampler->trace_id == trace_id)
         return sampler;
   }
   return NULL;
}

int
sim_kfd_pc_sample(struct sim_file *file, void *data)
{
   struct kfd_ioctl_pc_sample_args *args = data;
   int gpu = sim_kfd_find_gpu(args->gpu_id);

   if (gpu < 0)
      return gpu;

   struct sampler *sampler = find_sampler(gpu, args->trace_id);
   switch (args->op) {
   case KFD_IOCTL_PCS_OP_QUERY_CAPABILITIES:
      return sim_injection.debugger ? -EBUSY : query(gpu, args);
   case KFD_IOCTL_PCS_OP_CREATE:
      return sim_injection.debugger ? -EBUSY : create(gpu, args);
   case KFD_IOCTL_PCS_OP_DESTROY:
      return sampler ? destroy(sampler) : -EINVAL;
   case KFD_IOCTL_PCS_OP_START:
      return sampler ? start(sampler) : -EINVAL;
   case KFD_IOCTL_PCS_OP_STOP:
      return sampler ? stop(sampler) : -EINVAL;
   default:
      return -EINVAL;
   }
}

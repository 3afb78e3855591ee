/* SPDX-License-Identifier: MIT */

#include "scripted_kfd.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "amd/pcs/ac_pcs_topology.h"
#include "unit.h"

#define TRACE_ID 7

struct scripted_kfd kfd;

int
ac_kfd_find_node(uint32_t gpu_id, struct ac_kfd_node *out)
{
   *out = (struct ac_kfd_node){.gfx_version = kfd.gfx_version, .num_xccs = 1};
   return gpu_id == SCRIPTED_GPU_ID ? 0 : -ENODEV;
}

static int
query(struct kfd_ioctl_pc_sample_args *args, struct kfd_pc_sample_info *infos)
{
   const bool lists_other = kfd.other.interval && args->flags != KFD_IOCTL_PCS_QUERY_TYPE_FULL;

   args->version = kfd.revision;
   if (!kfd.num_offered)
      return EOPNOTSUPP;
   args->num_sample_info = lists_other ? 1 : kfd.num_offered;
   memcpy(infos, lists_other ? &kfd.other : kfd.offered, args->num_sample_info * sizeof(*infos));
   return 0;
}

static int
create(struct kfd_ioctl_pc_sample_args *args, struct kfd_pc_sample_info *info)
{
   assert_int_equal(args->num_sample_info, 1);
   if (kfd.latecomer.interval)
      kfd.other = kfd.latecomer;
   if (kfd.other.method == info->method && memcmp(info, &kfd.other, sizeof(*info)) != 0) {
      *info = kfd.other;
      return EEXIST;
   }
   kfd.created = *info;
   args->trace_id = TRACE_ID;
   return 0;
}

static int
operate(struct kfd_ioctl_pc_sample_args *args)
{
   static const char *const names[] = {"", "create ", "destroy ", "start ", "stop "};
   struct kfd_pc_sample_info *infos = (void *)(uintptr_t)args->sample_info_ptr;
   const size_t length = strlen(kfd.history);

   int error = kfd.errors[args->op];
   if (error)
      return error;

   if (args->op == KFD_IOCTL_PCS_OP_QUERY_CAPABILITIES)
      error = query(args, infos);
   else if (args->op == KFD_IOCTL_PCS_OP_CREATE)
      error = create(args, infos);
   else
      assert_int_equal(args->trace_id, TRACE_ID);

   if (!error)
      snprintf(kfd.history + length, sizeof(kfd.history) - length, "%s", names[args->op]);
   return error;
}

int
ioctl(int fd, unsigned long request, ...)
{
   va_list list;

   va_start(list, request);
   struct kfd_ioctl_pc_sample_args *args = va_arg(list, void *);
   va_end(list);

   assert_int_equal(request, 0xc0204b85);
   assert_int_equal(args->gpu_id, SCRIPTED_GPU_ID);
   errno = operate(args);
   return errno ? -1 : 0;
}

/* SPDX-License-Identifier: MIT */

/* Sources: the layouts are those that IGT accumulates, in lib/i915/perf.c and lib/xe/xe_oa.c. The
 * numbers are from Linux's include/uapi/drm/i915_drm.h and drivers/gpu/drm/xe/xe_oa.c.
 */

#include "intel/intel_oa_format.h"

#include <stdio.h>

#define DWORD(index) \
   {                 \
      4 * (index), 4 \
   }
#define QWORD(index) \
   {                 \
      8 * (index), 8 \
   }

/* The format's type, its counter select, and 1 for counters of 64 bits. */
#define XE_PROPERTY(type, select, wide) ((type) | (select) << 8 | (wide) << 16)
#define XE_TYPE_OAG                     0
#define XE_TYPE_OAM_MPEC                4
#define XE_TYPE_PEC                     5

/* clang-format off */
#define U32(prefix, first, count, dword) {prefix, first, count, 4 * (dword), 4}
#define A40(first, count)                {"A", first, count, 4 * (4 + (first)), 4, 160 + (first)}
#define B_AND_C(dword)                   U32("B", 0, 8, dword), U32("C", 0, 8, (dword) + 8)

const struct intel_oa_format intel_oa_formats[INTEL_OA_NUM_FORMATS] = {
   [INTEL_OA_A45_B8_C8] = {
      .name = "A45_B8_C8", .i915_id = 5,
      .size_B = 256, .time = DWORD(1), .clock = DWORD(58),
      .runs = {U32("A", 0, 45, 3), B_AND_C(48)},
   },
   [INTEL_OA_A32U40_A4U32_B8_C8] = {
      .name = "A32u40_A4u32_B8_C8", .i915_id = 10, .xe_id = 4,
      .xe_property = XE_PROPERTY(XE_TYPE_OAG, 5, 0),
      .size_B = 256, .time = DWORD(1), .clock = DWORD(3), .context = DWORD(2),
      .runs = {A40(0, 32), U32("A", 32, 4, 36), B_AND_C(48)},
   },
   [INTEL_OA_A24U40_A14U32_B8_C8] = {
      .name = "A24u40_A14u32_B8_C8", .i915_id = 12, .xe_id = 6,
      .xe_property = XE_PROPERTY(XE_TYPE_OAG, 5, 0),
      .size_B = 256, .time = DWORD(1), .clock = DWORD(3), .context = DWORD(2),
      .runs = {U32("A", 0, 4, 4), A40(4, 20), U32("A", 24, 4, 28), A40(28, 4),
               U32("A", 32, 5, 36), U32("A", 37, 1, 46), B_AND_C(48)},
   },
   [INTEL_OA_MPEC8U32_B8_C8] = {
      .name = "MPEC8u32_B8_C8", .i915_id = 14, .xe_id = 10,
      .xe_property = XE_PROPERTY(XE_TYPE_OAM_MPEC, 2, 0),
      .size_B = 128, .time = QWORD(1), .clock = QWORD(3), .context = DWORD(4),
      .runs = {U32("A", 0, 8, 8), B_AND_C(16)},
   },
   [INTEL_OA_PEC64U64] = {
      .name = "PEC64u64", .xe_id = 11,
      .xe_property = XE_PROPERTY(XE_TYPE_PEC, 1, 1),
      .size_B = 576, .time = QWORD(1), .clock = QWORD(3), .context = DWORD(4),
      .runs = {{"PEC", 0, 64, 32, 8}},
   },
};
/* clang-format on */

const struct intel_oa_format *
intel_oa_find_format(const char *name)
{
   for (uint32_t i = 0; i < INTEL_OA_NUM_FORMATS; i++) {
      if (strcmp(intel_oa_formats[i].name, name) == 0)
         return &intel_oa_formats[i];
   }
   return NULL;
}

uint32_t
intel_oa_get_signals(const struct intel_oa_format *format, uint8_t time_shift,
                     struct gp_signal signals[INTEL_OA_MAX_SIGNALS])
{
   signals[INTEL_SIGNAL_GPU_TIME] = (struct gp_signal){
      .event = {"GPU_TIME", .instance = GP_WHOLE_CHIP},
      .kind = GP_SIGNAL_RUNNING,
      .low = format->time,
      .shift = time_shift,
   };
   signals[INTEL_SIGNAL_GPU_CLOCK] = (struct gp_signal){
      .event = {"GPU_CLOCK", .instance = GP_WHOLE_CHIP},
      .kind = GP_SIGNAL_RUNNING,
      .low = format->clock,
   };

   uint32_t count = INTEL_SIGNAL_GPU_CLOCK + 1;
   for (const struct intel_oa_run *run = format->runs; run->prefix; run++) {
      for (uint32_t i = 0; i < run->count; i++) {
         struct gp_signal *signal = &signals[count++];

         *signal = (struct gp_signal){
            .event.instance = GP_WHOLE_CHIP,
            .kind = GP_SIGNAL_RUNNING,
            .low = {run->offset_B + i * run->size_B, run->size_B},
         };
         if (run->high_offset_B)
            signal->high = (struct gp_field){run->high_offset_B + i, 1};
         snprintf(signal->event.block, GP_BLOCK_NAME_B, "%s%u", run->prefix, run->first + i);
      }
   }
   return count;
}

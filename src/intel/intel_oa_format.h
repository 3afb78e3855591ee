/* SPDX-License-Identifier: MIT */

#ifndef INTEL_OA_FORMAT_H
#define INTEL_OA_FORMAT_H

#include "common/layout.h"

/* Every format's signals start with these two. Haswell's reports have no clock, so there the second
 * is C2, which most metric sets program as one; a plan follows a set that uses another.
 */
enum {
   INTEL_SIGNAL_GPU_TIME,
   INTEL_SIGNAL_GPU_CLOCK,
};

#define INTEL_OA_MAX_SIGNALS  66
#define INTEL_OA_MAX_REPORT_B 576

/* The first dword of a report. */
#define INTEL_OA_REASON_TIMER          (1u << 19)
#define INTEL_OA_REASON_CONTEXT_SWITCH (1u << 22)

#define INTEL_OA_NO_CONTEXT UINT32_MAX

enum intel_oa_format_id {
   INTEL_OA_A45_B8_C8,
   INTEL_OA_A32U40_A4U32_B8_C8,
   INTEL_OA_A24U40_A14U32_B8_C8,
   INTEL_OA_MPEC8U32_B8_C8,
   INTEL_OA_PEC64U64,
   INTEL_OA_NUM_FORMATS,
};

/* Counters that lie side by side, such as A4 to A23. */
struct intel_oa_run {
   const char *prefix;
   uint8_t first;
   uint8_t count;
   uint16_t offset_B;
   uint8_t size_B;
   /* Where bits 39:32 are, a byte each; 0 if there are none. */
   uint16_t high_offset_B;
};

struct intel_oa_format {
   const char *name;
   /* Its numbers in i915's interface and recordings, and in xe's recordings; 0 if it has none. */
   uint8_t i915_id;
   uint8_t xe_id;
   /* The value of xe's format property. */
   uint32_t xe_property;

   uint32_t size_B;
   struct gp_field time;
   struct gp_field clock;
   /* Empty on Haswell. */
   struct gp_field context;
   /* They end with one that has no prefix. */
   struct intel_oa_run runs[10];
};

extern const struct intel_oa_format intel_oa_formats[INTEL_OA_NUM_FORMATS];

/* NULL for a name that is none of theirs. */
const struct intel_oa_format *
intel_oa_find_format(const char *name);

/* Whether the media unit writes it, and not the render one. */
static inline bool
intel_oa_is_media(const struct intel_oa_format *format)
{
   return format == &intel_oa_formats[INTEL_OA_MPEC8U32_B8_C8];
}

/* Describe GPU_TIME, GPU_CLOCK and then each counter, in the order of the runs. Returns how many.
 * time_shift is the platform's, and makes GPU_TIME count the command streamer's ticks.
 */
uint32_t
intel_oa_get_signals(const struct intel_oa_format *format, uint8_t time_shift,
                     struct gp_signal signals[INTEL_OA_MAX_SIGNALS]);

#endif

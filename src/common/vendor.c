/* SPDX-License-Identifier: MIT */

#include "common/vendor.h"

extern const struct gp_vendor ac_vendor;
extern const struct gp_vendor intel_vendor;

const struct gp_vendor *const gp_vendors[] = {
#if HAVE_AMD
   &ac_vendor,
#endif
#if HAVE_INTEL
   &intel_vendor,
#endif
   NULL,
};

/* SPDX-License-Identifier: MIT */

#ifndef GP_DESC_H
#define GP_DESC_H

#include <string.h>

#include "util/macros.h"

/* Copy a struct from a caller that may have been built against an older, shorter one. */
#define gp_copy_desc(to, from) \
   memcpy(memset(to, 0, sizeof(*(to))), from, MIN2((from)->struct_size, sizeof(*(to))))

#endif

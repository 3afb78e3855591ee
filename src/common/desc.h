/* SPDX-License-Identifier: MIT */

#ifndef GP_DESC_H
#define GP_DESC_H

#include <string.h>

#include "util/macros.h"

/* Copy a struct from a caller that may have been built against an older, shorter one. */
#define gp_copy_desc(to, from) \
   memcpy(memset(to, 0, sizeof(*(to))), from, MIN2((from)->struct_size, sizeof(*(to))))

/* Fill in such a caller's struct, all but its struct_size. */
#define gp_return_desc(to, from)             \
   ((from)->struct_size = (to)->struct_size, \
    memcpy(to, from, MIN2((to)->struct_size, sizeof(*(from)))))

#endif

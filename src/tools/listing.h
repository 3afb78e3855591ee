/* SPDX-License-Identifier: MIT */

/* Shows sorted spots with their instructions: as rows, or for people as an annotated listing. */

#ifndef TOOLS_LISTING_H
#define TOOLS_LISTING_H

#include "tools/spots.h"
#include "tools/symbols.h"
#include "tools/table.h"

/* The spots that lie in one function, or in one stretch of code that has no name. */
struct routine {
   const struct code_object *object;
   /* Demangled; "" if it has none. */
   char *name;
   const struct spot *spots;
   size_t count;
   uint64_t cost;
};

/* The title tells people where the numbers come from. Returns a status. */
int
show_listing(struct table *table, const char *title, const struct gpuprof_capture *capture,
             const struct spots *spots);

/* The routines are put in order of cost. */
void
print_listing(FILE *file, const struct spots *spots, struct routine *routines, size_t count);

#endif

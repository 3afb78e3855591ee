/* SPDX-License-Identifier: MIT */

/* A stack of the labels that are open. */

#ifndef GP_LABELS_H
#define GP_LABELS_H

#include <stdbool.h>
#include <stdint.h>

#include "util/array.h"

#define GP_MAX_LABELS 64

/* All zeroes is an empty stack. */
struct gp_labels {
   /* One after another, each with its terminator. */
   struct gp_array texts;
   uint32_t count;
   /* How many have stayed open since the owner last set this to count. */
   uint32_t num_old;
   /* Those on top, for which there was no room. */
   uint64_t num_dropped;
   /* Ends that found the stack empty. A command buffer's are for the labels of earlier ones. */
   uint64_t num_outer_ends;
};

/* Returns false if the label is dropped. */
bool
gp_labels_push(struct gp_labels *labels, const char *text);

/* Returns false if there is none to end, or it was dropped. */
bool
gp_labels_pop(struct gp_labels *labels);

/* From the outermost inwards. NULL stands before the first and after the last. */
const char *
gp_labels_next(const struct gp_labels *labels, const char *text);

/* End and begin on to what was ended and begun on from. */
void
gp_labels_apply(struct gp_labels *to, const struct gp_labels *from);

/* Replace what to has. */
void
gp_labels_copy(struct gp_labels *to, const struct gp_labels *from);

/* Free the storage and leave an empty stack. */
void
gp_labels_finish(struct gp_labels *labels);

#endif

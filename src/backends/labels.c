/* SPDX-License-Identifier: MIT */

#include "backends/labels.h"

#include <string.h>

#include "util/macros.h"

bool
gp_labels_push(struct gp_labels *labels, const char *text)
{
   if (labels->num_dropped || labels->count == GP_MAX_LABELS ||
       gp_array_append(&labels->texts, text, strlen(text) + 1)) {
      labels->num_dropped++;
      return false;
   }
   labels->count++;
   return true;
}

bool
gp_labels_pop(struct gp_labels *labels)
{
   if (labels->num_dropped) {
      labels->num_dropped--;
      return false;
   }
   if (!labels->count) {
      labels->num_outer_ends++;
      return false;
   }

   const char *texts = labels->texts.data;
   const char *previous_end = memrchr(texts, '\0', labels->texts.size_B - 1);
   labels->texts.size_B = previous_end ? previous_end + 1 - texts : 0;
   labels->count--;
   labels->num_old = MIN2(labels->num_old, labels->count);
   return true;
}

const char *
gp_labels_next(const struct gp_labels *labels, const char *text)
{
   const char *texts = labels->texts.data;
   const size_t offset_B = text ? text - texts + strlen(text) + 1 : 0;

   return offset_B < labels->texts.size_B ? texts + offset_B : NULL;
}

static void
push_all(struct gp_labels *to, const struct gp_labels *from)
{
   for (const char *text = NULL; (text = gp_labels_next(from, text));)
      gp_labels_push(to, text);
   to->num_dropped += from->num_dropped;
}

void
gp_labels_apply(struct gp_labels *to, const struct gp_labels *from)
{
   for (uint64_t i = 0; i < from->num_outer_ends; i++)
      gp_labels_pop(to);
   push_all(to, from);
}

void
gp_labels_copy(struct gp_labels *to, const struct gp_labels *from)
{
   gp_labels_finish(to);
   push_all(to, from);
   to->num_old = MIN2(from->num_old, to->count);
}

void
gp_labels_finish(struct gp_labels *labels)
{
   gp_array_finish(&labels->texts);
   *labels = (struct gp_labels){0};
}

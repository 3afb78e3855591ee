/* SPDX-License-Identifier: MIT */

#include "backends/label_watch.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/message.h"

#define MAX_EXAMPLES   5
#define EXAMPLE_LENGTH 80

static const char *wanted_name;
static atomic_bool has_appeared;
static atomic_bool was_inserted;
static atomic_int num_inside;

/* The first few other names. One more than is shown tells that there were more. */
static char *_Atomic examples[MAX_EXAMPLES + 1];

void
gp_label_watch_set_name(const char *name)
{
   wanted_name = name;
}

void
gp_label_watch_note(const char *text)
{
   if (!wanted_name || has_appeared)
      return;
   if (!strcmp(text, wanted_name))
      was_inserted = true;
   if (examples[MAX_EXAMPLES])
      return;

   for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
      char *example = examples[i];

      if (!example) {
         char *copy = strndup(text, EXAMPLE_LENGTH);
         if (atomic_compare_exchange_strong(&examples[i], &example, copy))
            return;
         free(copy);
      }
      if (!strncmp(example, text, EXAMPLE_LENGTH))
         return;
   }
}

bool
gp_label_watch_begin(struct gp_label_watch *watch, const char *text)
{
   watch->depth++;
   if (!wanted_name || strcmp(text, wanted_name) != 0) {
      gp_label_watch_note(text);
      return false;
   }

   has_appeared = true;
   watch->has_match = true;
   if (watch->match_depth)
      return false;
   watch->match_depth = watch->depth;
   return true;
}

static bool
end_labels(struct gp_label_watch *watch, uint64_t count)
{
   const uint64_t num_inner = MIN2(count, watch->depth);

   watch->depth -= num_inner;
   watch->num_outer_ends += count - num_inner;
   if (watch->match_depth <= watch->depth)
      return false;
   watch->match_depth = 0;
   return true;
}

bool
gp_label_watch_end(struct gp_label_watch *watch)
{
   return end_labels(watch, 1);
}

void
gp_label_watch_apply(struct gp_label_watch *to, const struct gp_label_watch *from)
{
   end_labels(to, from->num_outer_ends);
   if (from->match_depth && !to->match_depth)
      to->match_depth = to->depth + from->match_depth;
   to->depth += from->depth;
   to->has_match |= from->has_match;
}

void
gp_label_watch_report_open(void)
{
   static atomic_bool has_told;

   if (num_inside && !atomic_exchange(&has_told, true)) {
      gp_message("unbalanced labels: \"%s\" never ended, so all the work after it is captured",
                 wanted_name);
   }
}

void
gp_label_watch_check(struct gp_label_watch *watch, bool is_final)
{
   static atomic_bool has_told;

   if (watch->is_counted != gp_label_watch_is_inside(watch)) {
      watch->is_counted = !watch->is_counted;
      num_inside += watch->is_counted ? 1 : -1;
   }

   if (wanted_name && watch->num_outer_ends && !atomic_exchange(&has_told, true))
      gp_message("unbalanced labels: the program ended one that never began, which is ignored");
   if (is_final && watch->is_counted)
      gp_label_watch_report_open();
}

void
gp_label_watch_explain(char *text, size_t size_B)
{
   char list[MAX_EXAMPLES * (EXAMPLE_LENGTH + sizeof(", \"\""))] = "";
   size_t length = 0;

   for (size_t i = 0; i < MAX_EXAMPLES && examples[i]; i++) {
      length +=
         snprintf(list + length, sizeof(list) - length, "%s\"%s\"", i ? ", " : "", examples[i]);
   }

   if (has_appeared) {
      snprintf(text, size_B, "no GPU work was submitted inside the label \"%.200s\"", wanted_name);
   } else if (was_inserted) {
      snprintf(text, size_B, "the label \"%.200s\" was only inserted, so it encloses no work",
               wanted_name);
   } else {
      snprintf(text, size_B, "the label \"%.200s\" never appeared; the program used %s%s",
               wanted_name, length ? list : "no labels", examples[MAX_EXAMPLES] ? " and more" : "");
   }
}

/* SPDX-License-Identifier: MIT */

/* Follows the nested labels of a queue, a context or a command buffer, to tell whether its work is
 * inside the one that --label names. The owner of a watch serialises its use. Without --label,
 * nothing is ever inside.
 */

#ifndef GP_LABEL_WATCH_H
#define GP_LABEL_WATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeroes has no label open. */
struct gp_label_watch {
   uint64_t depth;
   /* That of the outermost open label with the name, from 1; 0 if there is none. */
   uint64_t match_depth;
   /* Ends that found no label open. A command buffer's are for the labels of earlier ones. */
   uint64_t num_outer_ends;
   /* A label with the name has begun since the owner last cleared this. */
   bool has_match;
   /* It was inside when it was last checked. */
   bool is_counted;
};

/* Set the name to look for, which is borrowed, before any watch is used. */
void
gp_label_watch_set_name(const char *name);

static inline bool
gp_label_watch_is_inside(const struct gp_label_watch *watch)
{
   return watch->match_depth;
}

/* These two return true if the work that follows is on the other side of the label's edge. */
bool
gp_label_watch_begin(struct gp_label_watch *watch, const char *text);

bool
gp_label_watch_end(struct gp_label_watch *watch);

/* End and begin on to what was ended and begun on from. */
void
gp_label_watch_apply(struct gp_label_watch *to, const struct gp_label_watch *from);

/* Call this after each change to the watch of a queue or a context. It reports, once in a process,
 * an end without a begin. With is_final, because no more work will come, it likewise reports the
 * label with the name if that is still open.
 */
void
gp_label_watch_check(struct gp_label_watch *watch, bool is_final);

/* Do the latter for all the watches that were checked. */
void
gp_label_watch_report_open(void);

/* Remember that a label appeared which does not nest. Any thread may call these two. */
void
gp_label_watch_note(const char *text);

/* Say why no work was inside the label. */
void
gp_label_watch_explain(char *text, size_t size_B);

#endif

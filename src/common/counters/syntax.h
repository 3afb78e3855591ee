/* SPDX-License-Identifier: MIT */

/* What lists, formulas and counter files write alike: raw events and quoted names. */

#ifndef GP_SYNTAX_H
#define GP_SYNTAX_H

#include "common/chip.h"
#include "common/event.h"
#include "util/array.h"

/* How much of a user's text a message repeats. */
#define GP_EXCERPT_B 80

/* Read BLOCK:EVENT[@INSTANCE][:32] at *cursor, move past it, and have the chip check it. Returns
 * -EINVAL, -ENOENT or -ERANGE with a reason.
 */
int
gp_read_event(const struct gpuprof_chip *chip, const char **cursor, struct gp_event *event,
              char reason[GP_REASON_B]);

/* Whether a name is that of a raw counter, like A7. It goes before any other meaning. */
static inline bool
gp_find_raw_counter(const struct gpuprof_chip *chip, const char *name, size_t length,
                    struct gp_event *event)
{
   return chip->vendor->find_raw_counter &&
          chip->vendor->find_raw_counter(chip, name, length, event);
}

/* The length, quotes included, of the "quoted name" that text begins with; 0 if there is none. A
 * quote inside it is written twice.
 */
size_t
gp_quoted_length(const char *text);

/* If all of text is a quoted name, make it the name itself and return true. */
bool
gp_unquote(char *text);

/* Cut the next item off a comma list, trimmed and still quoted. Returns NULL at the end. */
char *
gp_list_take_item(char **cursor);

/* Add an item, as it is, to the comma list in an array of char. The list is then a string. Returns
 * 0 or -ENOMEM.
 */
int
gp_list_add_item(struct gp_array *list, const char *item);

/* The same for a name, which is quoted on request or if it could be read as something else. */
int
gp_list_add_name(struct gp_array *list, const char *name, bool quote);

#endif

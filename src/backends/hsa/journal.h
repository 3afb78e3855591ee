/* SPDX-License-Identifier: MIT */

/* Carries events, in order, to the thread that writes them. All of it is thread-safe. */

#ifndef GP_HSA_JOURNAL_H
#define GP_HSA_JOURNAL_H

#include "backends/hsa/event.h"
#include "options/options.h"

/* The options are borrowed. A failure leaves its cause for gp_get_error(). */
int
gp_hsa_journal_open(const struct gp_options *options);

/* False once the file is full, broken or closed. */
bool
gp_hsa_journal_is_open(void);

/* End the capture for lack of memory. Without one event, later samples could be given to the wrong
 * code or dispatch.
 */
void
gp_hsa_journal_run_out(void);

/* The caller fills in its member of the union. With no memory it returns NULL, and the capture ends
 * there. */
struct gp_hsa_event *
gp_hsa_event_create(enum gp_hsa_event_kind kind, uint32_t source, size_t payload_size_B);

/* Takes the event over. It waits only if the disk has fallen far behind. */
void
gp_hsa_journal_add(struct gp_hsa_event *event);

/* Wait until what was added is in the file. */
void
gp_hsa_journal_sync(void);

/* Complete the file, and tell the user. */
void
gp_hsa_journal_close(void);

/* In a forked child, forget the parent's journal. Returns whether that has a file. */
bool
gp_hsa_journal_disown(void);

#endif

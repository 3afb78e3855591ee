/* SPDX-License-Identifier: MIT */

#ifndef GP_EVENT_H
#define GP_EVENT_H

#include <stdbool.h>
#include <stdint.h>

#define GP_BLOCK_NAME_B  16
#define GP_EVENT_NAME_B  48
#define GP_ALL_INSTANCES UINT32_MAX

/* The instance of a counter that the chip has just one of. Its block is its whole name, as in A7.
 */
#define GP_WHOLE_CHIP (UINT32_MAX - 1)

/* Something that hardware counts, written GL2C:0x3 (every instance) or GL2C:0x3@5. */
struct gp_event {
   /* Padded with zeroes. */
   char block[GP_BLOCK_NAME_B];
   uint32_t id;
   uint32_t instance;
   /* Use a counter of full width, where the block would otherwise use half of one. */
   bool wide;
};

/* Whether the signal of one instance is among those that an event names. Width does not matter. */
bool
gp_event_covers(const struct gp_event *event, const struct gp_event *signal);

/* Returns name. */
const char *
gp_event_get_name(const struct gp_event *event, char name[GP_EVENT_NAME_B]);

#endif

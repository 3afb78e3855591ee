/* SPDX-License-Identifier: MIT */

/* The counters that each block keeps for itself, which PAL calls global counters. */

#ifndef AC_QUERY_BLOCKS_H
#define AC_QUERY_BLOCKS_H

#include "amd/ac_perfcounter.h"

#define AC_QUERY_MAX_SLOTS 16

/* One counter of an instance. */
struct ac_slot {
   /* The names of its select and of its value, the latter without _LO and _HI. */
   const char *select_name;
   const char *value_name;
   uint32_t select_reg;
   uint32_t low_reg;
   /* 0 for a counter of 32 bits. */
   uint32_t high_reg;
   /* 48 are those of the cfg-style counters, which share their value registers. */
   uint32_t bits;
};

struct ac_query_block {
   enum ac_block_id id;
   /* Bits of enum ac_gfx_level. */
   uint8_t generations;
   uint8_t num_slots;
   /* A banked block has a second run of num_slots entries. */
   const struct ac_slot *slots;
};

/* NULL if the chip has no such block, or it has no counters. */
const struct ac_query_block *
ac_chip_get_query_block(const struct ac_chip *chip, uint32_t id);

/* The block, or those of its counters that can count this event. */
const struct ac_query_block *
ac_query_block_for_event(const struct ac_query_block *block, uint32_t event);

/* Where its instances are, also for a block that cannot stream. */
const struct ac_block *
ac_query_block_get_shape(const struct ac_chip *chip, const struct ac_query_block *block);

/* The event that adds up a level in every clock; negative if there is none. */
int
ac_query_get_level_sum(const struct ac_chip *chip, uint32_t id, uint32_t event);

/* The most that an event of SQ_WGP adds in one clock. */
uint32_t
ac_query_get_wgp_rate(const struct ac_chip *chip, uint32_t event);

/* Returns false for a register that no query uses. */
bool
ac_query_name_reg(const struct ac_chip *chip, uint32_t reg, char *name, size_t size_B);

#endif

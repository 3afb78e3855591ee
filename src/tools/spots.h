/* SPDX-License-Identifier: MIT */

/* Totals for each instruction, whatever counted them. */

#ifndef TOOLS_SPOTS_H
#define TOOLS_SPOTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct spot {
   /* A code object's index, and an address in its ELF. */
   uint32_t code;
   uint64_t vaddr;
   /* 0 if unknown. */
   uint32_t size_B;
   uint32_t flags;
   uint64_t hits;
   /* In clocks. */
   uint64_t latency;
   uint64_t stall;
   uint64_t idle;
};

/* All zeroes is empty. */
struct spots {
   /* A hash table, whose free slots have no hits, until it is sorted. */
   struct spot *all;
   size_t count;
   size_t capacity;
   /* Without times, an instruction costs its hits. */
   bool has_times;
};

/* The addend has at least one hit. */
void
spots_add(struct spots *spots, const struct spot *addend);

/* Put them first in all, by code object and then by address. Nothing may be added afterwards. */
void
spots_sort(struct spots *spots);

void
spots_finish(struct spots *spots);

static inline uint64_t
get_cost(const struct spots *spots, const struct spot *spot)
{
   return spots->has_times ? spot->latency : spot->hits;
}

#endif

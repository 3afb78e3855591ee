/* SPDX-License-Identifier: MIT */

#ifndef AC_SPM_H
#define AC_SPM_H

/* Streaming performance monitors.
 *
 * Each block instance counts the events in its select registers, and sends the counts to the RLC
 * over 32-bit wires. Every interval, the RLC writes a sample to a ring. A sample is a global
 * segment and one for each shader engine, and a segment is lines of sixteen 16-bit slots. A muxsel
 * RAM names the half of a wire that fills each slot. Low halves can only go in even lines, high
 * halves in odd.
 */

#include <stdio.h>

#include "amd/ac_generation.h"
#include "amd/ac_perfcounter.h"
#include "util/array.h"

#define AC_SPM_LINE_SLOTS 16
#define AC_SPM_LINE_B     (AC_SPM_LINE_SLOTS * 2)

#define AC_SPM_MIN_INTERVAL 32
#define AC_SPM_MAX_INTERVAL 65535

#define AC_SPM_TIMESTAMP_SLOTS 4

/* Segments are indexed by physical shader engine. */
#define AC_SPM_GLOBAL_SEGMENT GPUPROF_AMD_MAX_SE
#define AC_SPM_NUM_SEGMENTS   (AC_SPM_GLOBAL_SEGMENT + 1)

/* SPI's six modules on gfx12. */
#define AC_SPM_MAX_UNIT_COUNTERS 24

enum ac_spm_half {
   AC_SPM_LOW,
   AC_SPM_HIGH,
};

/* One event on one instance. */
struct ac_spm_counter {
   uint32_t unit;
   uint16_t event;
   bool wide;
   uint8_t wire;
   /* Bits of enum ac_spm_half: both for a 32-bit counter. */
   uint8_t halves;
   /* Where a sample holds each half. */
   uint32_t offsets_B[2];
};

/* An instance of a block that has counters, though it may have none itself. */
struct ac_spm_unit {
   const struct ac_block *block;
   uint32_t instance;
   struct ac_location location;

   uint32_t num_counters;
   uint32_t counters[AC_SPM_MAX_UNIT_COUNTERS];

   /* The modules in use are the first ones. Each has a SELECT and perhaps a SELECT1. */
   uint32_t num_modules;
   uint32_t selects[AC_MAX_MODULES][2];
};

struct ac_spm_segment {
   uint32_t first_line;
   uint32_t num_lines;
};

struct ac_spm {
   const struct ac_chip *chip;
   uint32_t interval_clocks;

   /* struct ac_spm_unit and struct ac_spm_counter, in the order they were asked for. */
   struct gp_array units;
   struct gp_array counters;

   struct ac_spm_segment segments[AC_SPM_NUM_SEGMENTS];
   uint32_t sample_lines;
   /* One for each slot of a sample. */
   uint16_t *muxsels;

   struct gp_layout layout;
};

/* Fit the events, which may repeat or overlap, into the hardware. A failure is logged and leaves
 * nothing to destroy.
 */
int
ac_init_spm(const struct ac_chip *chip, const struct gp_event *events, uint32_t num_events,
            uint64_t interval_clocks, struct ac_spm *spm);

void
ac_destroy_spm(struct ac_spm *spm);

static inline uint32_t
ac_spm_get_sample_size(const struct ac_spm *spm)
{
   return spm->sample_lines * AC_SPM_LINE_B;
}

/* The two steps of ac_init_spm: give each counter a wire, then give each wire its slots. */
int
ac_spm_select_counters(struct ac_spm *spm, const struct gp_event *events, uint32_t num_events);

int
ac_spm_lay_out_sample(struct ac_spm *spm);

static inline const struct ac_spm_unit *
ac_spm_get_unit(const struct ac_spm *spm, const struct ac_spm_counter *counter)
{
   return gp_array_at(&spm->units, struct ac_spm_unit, counter->unit);
}

static inline uint32_t
ac_spm_unit_get_segment(const struct ac_spm_unit *unit)
{
   const enum ac_scope scope = unit->block->scope;

   return scope == AC_SCOPE_SE || scope == AC_SCOPE_SA ? unit->location.se : AC_SPM_GLOBAL_SEGMENT;
}

static inline const struct ac_muxsel_ram *
ac_spm_get_ram(const struct ac_spm *spm, uint32_t segment)
{
   const struct ac_generation *generation = spm->chip->generation;

   return segment == AC_SPM_GLOBAL_SEGMENT ? &generation->global_ram : &generation->se_ram;
}

void
ac_spm_print(const struct ac_spm *spm, FILE *file);

#endif

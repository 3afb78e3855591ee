/* SPDX-License-Identifier: MIT */

#ifndef AC_PERFCOUNTER_H
#define AC_PERFCOUNTER_H

#include "amd/ac_chip.h"

/* The blocks that can stream, and GRBM, which only queries have. The numbers are PAL's GpuBlock
 * (inc/core/palPerfExperiment.h), which .rgp files also use.
 */
enum ac_block_id {
   AC_BLOCK_CPF = 0x00,
   AC_BLOCK_PA_SU = 0x03,
   AC_BLOCK_PA_SC = 0x04,
   AC_BLOCK_SPI = 0x05,
   AC_BLOCK_SQ = 0x06,
   AC_BLOCK_SX = 0x07,
   AC_BLOCK_TA = 0x08,
   AC_BLOCK_TD = 0x09,
   AC_BLOCK_TCP = 0x0a,
   AC_BLOCK_DB = 0x0d,
   AC_BLOCK_CB = 0x0e,
   AC_BLOCK_GDS = 0x0f,
   AC_BLOCK_GRBM = 0x11,
   AC_BLOCK_SDMA = 0x14,
   AC_BLOCK_CPG = 0x16,
   AC_BLOCK_CPC = 0x17,
   AC_BLOCK_ATC_L2 = 0x1b,
   AC_BLOCK_GCVML2 = 0x1c,
   AC_BLOCK_EA = 0x1d,
   AC_BLOCK_RMI = 0x1f,
   AC_BLOCK_GE = 0x21,
   AC_BLOCK_GL1A = 0x22,
   AC_BLOCK_GL1C = 0x23,
   AC_BLOCK_GL2A = 0x25,
   AC_BLOCK_GL2C = 0x26,
   AC_BLOCK_CHA = 0x27,
   AC_BLOCK_CHC = 0x28,
   AC_BLOCK_CHCG = 0x29,
   AC_BLOCK_GUS = 0x2a,
   AC_BLOCK_GCR = 0x2b,
   AC_BLOCK_PA_PH = 0x2c,
   AC_BLOCK_GE2_DIST = 0x2e,
   AC_BLOCK_GE2_SE = 0x2f,
   AC_BLOCK_SQ_WGP = 0x31,
   AC_BLOCK_PC = 0x32,
   AC_BLOCK_GL1XA = 0x33,
   AC_BLOCK_GL1XC = 0x34,
   AC_BLOCK_WGS = 0x35,
   AC_BLOCK_EA_CPWD = 0x36,
   AC_BLOCK_EA_SE = 0x37,
   AC_BLOCK_RLC_USER = 0x38,
   AC_NUM_BLOCK_IDS,
};

enum ac_scope {
   AC_SCOPE_GLOBAL,
   AC_SCOPE_SE,
   AC_SCOPE_SA,
   /* Programmed through its engine, but streamed in the global segment. */
   AC_SCOPE_GLOBAL_PER_SE,
};

/* How many instances each scope has. */
enum ac_count {
   AC_COUNT_ONE = 1,
   AC_COUNT_TWO = 2,
   AC_COUNT_FOUR = 4,
   AC_COUNT_CUS,
   AC_COUNT_WGPS,
   AC_COUNT_RBS,
   /* An RMI has two banks of counters, which count as instances. It serves one RB, or two. */
   AC_COUNT_RMI_PER_RB,
   AC_COUNT_RMI_PER_TWO_RBS,
   AC_COUNT_L2,
   AC_COUNT_GL2A,
   AC_COUNT_EA,
   AC_COUNT_SDMA,
};

enum ac_select_style {
   /* A module is two selects on two wires: four 16-bit counters or two 32-bit ones, not a mix. */
   AC_STYLE_GENERIC,
   /* A module is one select on its own wire, always 32-bit. */
   AC_STYLE_SQG,
   /* A module is one 16-bit select. A pair shares a wire, or joins into a 32-bit counter. */
   AC_STYLE_SQ_WGP,
   /* Nothing to select: each instance is a register that streams on the wire of its number. */
   AC_STYLE_USER_DATA,
};

#define AC_MAX_MODULES 16

struct ac_module {
   /* The registers' names, without _SELECT and _SELECT1. */
   const char *name;
   uint32_t select_reg;
   uint32_t select1_reg;
};

/* A register that turns a whole block's counters on, beside CP_PERFMON_CNTL. */
struct ac_block_enable {
   const char *name;
   uint32_t reg;
   uint32_t clear_and_start;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of the table. */
struct ac_block {
   enum ac_block_id id;
   /* Bits of enum ac_gfx_level. */
   uint8_t generations;
   uint8_t muxsel_block;
   enum ac_scope scope;
   enum ac_count count;
   uint8_t num_modules;
   /* With banked, odd instances use a second run of num_modules entries. */
   const struct ac_module *modules;
   bool banked;
   enum ac_select_style style;
   /* Bits to flip in a muxsel's counter number. */
   uint8_t muxsel_counter_flip;
   struct ac_block_enable enable;
};

extern const struct ac_block ac_blocks[];
extern const uint32_t ac_num_blocks;

/* Where an instance is, and how each mechanism addresses it. */
struct ac_location {
   /* Physical numbers, which count harvested units. */
   uint8_t se;
   uint8_t sa;
   uint8_t index;

   uint8_t first_module;
   uint8_t first_wire;
   uint8_t muxsel_instance;
   uint32_t grbm_gfx_index;
};

/* NULL if no chip streams such a block. */
const char *
ac_block_get_name(uint32_t id);

/* By our name or Mesa's, in any case. Returns -ENOENT for an unknown one. */
int
ac_block_find_id(const char *name);

/* NULL if the chip does not have it. */
const struct ac_block *
ac_chip_get_block(const struct ac_chip *chip, uint32_t id);

/* The last event id; negative if the chip does not have the block. */
int
ac_block_get_max_event(const struct ac_chip *chip, uint32_t id);

/* Whether the event streams as a level, not as a count. */
bool
ac_event_is_level(const struct ac_chip *chip, uint32_t id, uint32_t event);

/* Instances are numbered as PAL does it: by active engine, then array, then place in the array. A
 * harvested engine takes no numbers, but any other harvested unit leaves a hole.
 */
uint32_t
ac_block_get_num_instances(const struct ac_chip *chip, const struct ac_block *block);

/* Returns false for a hole. */
bool
ac_block_locate(const struct ac_chip *chip, const struct ac_block *block, uint32_t instance,
                struct ac_location *out);

/* See gp_vendor.check_event. */
int
ac_check_event(const struct gpuprof_chip *base, struct gp_event *event, char reason[GP_REASON_B]);

/* The same, once the block is known. */
int
ac_check_block_event(const struct ac_chip *chip, const struct ac_block *block,
                     struct gp_event *event, char reason[GP_REASON_B]);

/* For qsort(): the order of a layout's signals. */
int
ac_compare_signals(const void *left, const void *right);

#endif

/* SPDX-License-Identifier: MIT */

#ifndef AC_SQTT_GENERATION_H
#define AC_SQTT_GENERATION_H

#include "amd/ac_chip.h"

#define AC_SQTT_MAX_WRITES 11

/* What a register's value can depend on. */
enum ac_sqtt_parameter {
   /* In pages. */
   AC_SQTT_BASE_LO,
   AC_SQTT_BASE_HI,
   AC_SQTT_SIZE,
   /* Where instructions are traced. */
   AC_SQTT_SA,
   AC_SQTT_UNIT,
   AC_SQTT_SIMD,
   AC_SQTT_ON,
   AC_SQTT_NUM_PARAMETERS,
};

struct ac_sqtt_reg {
   uint32_t offset;
   const char *name;
};

struct ac_sqtt_write {
   struct ac_sqtt_reg reg;
   uint32_t value;
   /* The field that takes each parameter; 0 for none. */
   uint32_t fields[AC_SQTT_NUM_PARAMETERS];
   /* The bits to flip for a trace without instructions. */
   uint32_t instruction_bits;
};

/* The registers that are read once an engine has stopped. */
enum ac_sqtt_result {
   AC_SQTT_WRITE_POINTER,
   AC_SQTT_STATUS,
   AC_SQTT_COUNTER,
   AC_SQTT_NUM_RESULTS,
};

/* Which of an array's active units is traced, unless the user says. */
enum ac_sqtt_unit_rule {
   AC_SQTT_FIRST_UNIT,
   AC_SQTT_SECOND_UNIT,
   AC_SQTT_LAST_UNIT,
};

struct ac_sqtt_generation {
   /* An engine's setup, in order. The last write turns it on, and again turns it off. */
   struct ac_sqtt_write writes[AC_SQTT_MAX_WRITES];
   struct ac_sqtt_reg results[AC_SQTT_NUM_RESULTS];

   const char *unit_name;
   enum ac_sqtt_unit_rule unit_rule;
   bool traces_all_simds;

   uint32_t write_pointer_mask;
   /* Bits of the status; 0 for one that is missing, or must not be waited for. */
   uint32_t finish_done;
   uint32_t busy;
   uint32_t full;
   uint32_t write_error;

   /* The counter has all the lines that were produced. Otherwise it has the bytes dropped. */
   bool counts_lines;
   /* The write pointer starts at the buffer's address, not at zero. */
   bool absolute_write_pointer;
   bool idle_after_start;
};

const struct ac_sqtt_generation *
ac_sqtt_get_generation(const struct ac_chip *chip);

/* NULL for a register that is not the thread trace's. */
const char *
ac_sqtt_get_reg_name(const struct ac_chip *chip, uint32_t offset);

#endif

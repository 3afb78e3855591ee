/* SPDX-License-Identifier: MIT */

/* Fields that only Intel's queries use.
 *
 * Sources: Mesa's src/intel/genxml/gen{8,12}.xml and src/intel/perf/intel_perf.c, and
 * traits/query/ml_hw_counters_layouts.h in Intel's metrics-library.
 */

#ifndef REGISTERS_INTEL_QUERY_REGS_H
#define REGISTERS_INTEL_QUERY_REGS_H

/* An address has 48 bits. Drivers keep theirs sign-extended. */
#define MI_ADDRESS_HIGH 0xffffu

/* In MI_STORE_DATA_IMM's header, from Gen12 on: go on only once the write has landed. */
#define MI_STORE_DATA_WAIT (1u << 10)

/* The clocks, in the first dword of a periodic report. The slices' is gone from DG2 on. */
#define INTEL_REPORT_UNSLICE_RATIO        0x000001ffu
#define INTEL_REPORT_SLICE_RATIO_HIGH     0x00000600u
#define INTEL_REPORT_SLICE_RATIO_LOW      0xfe000000u
#define INTEL_REPORT_SLICE_RATIO_LOW_BITS 7
#define INTEL_REPORT_RATIO_HZ             16666667

#endif

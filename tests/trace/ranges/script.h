/* SPDX-License-Identifier: MIT */

/* Captures whose trace is a script, so that a test can say what no virtual GPU would do. */

#ifndef TESTS_SCRIPT_H
#define TESTS_SCRIPT_H

#include "common/capture/capture.h"

/* A tick is a nanosecond. */
#define SCRIPT_HZ              1000000000
#define SCRIPT_INTERVAL_CLOCKS 1000

/* A piece is a list of "TIME WORD [ARGUMENT]", parted by commas and in order of time:
 *
 *   draw, dispatch, copy   work; a dispatch has 2x3x4 groups
 *   vs, ps, cs, wave END   a wave of that stage or of none that is known, which ends at END
 *   event                  work has been launched
 *   bind HASH              a compute pipeline
 *   push TEXT, pop         a label
 *   begin, end             a command buffer
 *   barrier                the end of one
 *   stamp TICKS            real time
 *   cut                    the piece is damaged here
 */
struct script_piece {
   const char *text;
   struct gpuprof_trace_piece info;
};

struct script_sample {
   uint64_t ticks;
   uint64_t duration_ticks;
   /* The series "rate" is the hits' percentage of the requests. */
   double hits;
   double requests;
};

/* Both lists end with zeroes, and must outlive the capture. samples may be NULL. */
struct gpuprof_capture *
script_open(const struct script_piece *pieces, const struct script_sample *samples);

/* What has been logged since the last capture was opened. */
const char *
script_get_log(void);

#endif

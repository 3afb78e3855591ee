/* SPDX-License-Identifier: MIT */

/* Joining the pieces of one engine into the single stream that an .rgp file has for it. */

#ifndef AC_JOIN_H
#define AC_JOIN_H

#include <stdint.h>

#define AC_JOINT_B 64

struct gpuprof_capture;

/* The stream so far. It starts as zeroes. */
struct ac_join {
   uint64_t size_B;
   /* Its clock after the last token. */
   uint64_t clocks;
   /* The decoder's own: the clock that the stream's absolute time stamps count from. */
   uint64_t base_clocks;
   uint32_t state;
};

/* To add a piece, write size_B of these bytes, and then keep_B of the piece's from drop_B on. */
struct ac_joint {
   uint8_t bytes[AC_JOINT_B];
   uint32_t size_B;
   uint64_t drop_B;
   uint64_t keep_B;
   /* Then these, which hold the end of a last token that stops inside a byte. */
   uint8_t tail[8];
   uint32_t tail_B;
};

/* Add the capture's piece of that index, so that its time 0 is at start_clocks in the stream, or at
 * join->clocks if that is later: for a gap, pass join->clocks + gap. The first piece starts at 0,
 * and keeps its header. Filler and what follows damage are left out. The piece is read once.
 * A stream may be padded with zeroes after its last piece. Errors are logged.
 */
int
ac_join_piece(struct ac_join *join, const struct gpuprof_capture *capture, uint32_t piece,
              uint64_t start_clocks, struct ac_joint *out);

#endif

/* SPDX-License-Identifier: MIT */

/* Joining the pieces of one engine into the single stream that an .rgp file has for it. */

#ifndef AC_JOIN_H
#define AC_JOIN_H

#include <stdbool.h>
#include <stdint.h>

struct gpuprof_capture;

/* The stream so far. It starts as zeroes. */
struct ac_join {
   /* Its time after the last token; 0 on gfx9. */
   uint64_t clocks;
   bool has_tokens;
   bool is_truncated;
};

/* To add a piece, write these bytes, all of the piece's, and the tail. */
struct ac_joint {
   uint8_t bytes[64];
   uint32_t size_B;
   /* Zeroes that complete the piece's last token. */
   uint8_t tail[16];
   uint32_t tail_B;
};

/* Add the capture's piece of that index, so that its time 0 is at start_clocks in the stream, or at
 * join->clocks if that is later. The first piece that has tokens starts at 0. On gfx9 a piece opens
 * with an absolute timestamp, which places it instead. Zeroes may follow the last piece.
 *
 * The piece is read once. Errors are logged.
 */
int
ac_join_piece(struct ac_join *join, const struct gpuprof_capture *capture, uint32_t index,
              uint64_t start_clocks, struct ac_joint *out);

#endif

/* SPDX-License-Identifier: MIT */

/* Writes all that the decoder finds as text, one line for each thing, so that tests can compare it.
 * It stands in for the matcher, and so shows a wave's steps without needing its code.
 */

#ifndef TESTS_TRANSCRIPT_H
#define TESTS_TRANSCRIPT_H

#include <stdio.h>

#include <gpuprof/trace.h>

/* Without steps, no instructions are asked for. */
int
write_transcript(const struct gpuprof_capture *capture, bool has_steps, FILE *file,
                 struct gpuprof_trace_totals *totals);

struct bytes {
   const uint8_t *data;
   size_t size_B;
};

/* A capture of pieces that are in memory, and have these flags. Its messages go to the file. */
struct gpuprof_capture *
wrap_pieces(const char *target, const struct bytes *pieces, uint32_t count, uint32_t flags,
            FILE *messages);

/* The transcript of one such piece, messages included. The caller frees it. */
char *
transcribe_bytes(const char *target, struct bytes bytes, struct gpuprof_trace_totals *totals);

#endif

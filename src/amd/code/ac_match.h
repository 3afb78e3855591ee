/* SPDX-License-Identifier: MIT */

/* Gives a wave's steps their addresses. A trace says only what kind of instruction was issued and
 * whether a branch was taken, so the code is walked in step with it, and checked on the way.
 */

#ifndef AC_MATCH_H
#define AC_MATCH_H

#include <gpuprof/trace.h>

struct ac_match;
struct ac_wave_steps;

/* For a visitor that has instructions and disassemble. The arguments must outlive the match, which
 * adds to the totals' num_waves_without_code and num_mismatched_waves. Errors are logged.
 */
int
ac_match_create(const struct gpuprof_capture *capture, const struct gpuprof_trace_visitor *visitor,
                void *data, struct gpuprof_trace_totals *totals, struct ac_match **out);

/* Warns of what could not be matched. It may be NULL. */
void
ac_match_destroy(struct ac_match *match);

void
ac_match_begin_piece(struct ac_match *match, const struct gpuprof_trace_piece *piece);

/* Takes every marker, in order, and heeds those that load and unload code. */
int
ac_match_marker(struct ac_match *match, uint64_t time, const struct gpuprof_marker *marker);

/* Call the visitor's instructions if the wave matches. Returns what that does, or an error. */
int
ac_match_wave(struct ac_match *match, const struct gpuprof_wave *wave,
              const struct ac_wave_steps *steps);

#endif

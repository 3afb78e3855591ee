/* SPDX-License-Identifier: MIT */

/* A reader's rows when they are the ranges of a capture of streams or traces. */

#ifndef GP_RANGES_H
#define GP_RANGES_H

#include "common/capture/reader.h"

/* The reader must have its counters and columns. */
int
gp_ranges_create(struct gpuprof_reader *reader, enum gpuprof_rows rows, struct gp_ranges **out);

/* As gpuprof_reader_next(). */
int
gp_ranges_next(struct gp_ranges *self, const struct gpuprof_batch **out);

/* Give no more, since someone else takes the reader's samples. */
void
gp_ranges_stop(struct gp_ranges *self);

const struct gpuprof_trace_totals *
gp_ranges_get_totals(const struct gp_ranges *self);

void
gp_ranges_destroy(struct gp_ranges *self);

#endif

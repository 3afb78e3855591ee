/* SPDX-License-Identifier: MIT */

#ifndef BENCH_LONG_CAPTURE_H
#define BENCH_LONG_CAPTURE_H

#include <gpuprof/gpuprof.h>

#include "generator.h"

#define DRAWS_PER_LABEL   8
#define SUBMITS_PER_FRAME 4
#define LABEL_B           32

struct output {
   const char *path;
   uint64_t size_B;
   struct gpuprof_plan *plan;
   struct gpuprof_writer *writer;
};

void
open_output(struct output *output, const struct gpuprof_chip *chip,
            const struct gpuprof_plan_desc *desc);

bool
has_room(const struct output *output);

struct gpuprof_job_desc
describe_job(uint64_t submit);

/* Each label has a name of its own. */
const char *
name_label(uint64_t index, char name[LABEL_B]);

/* Jobs of about job_B each, of samples and maybe a trace. */
void
write_amd_jobs(struct output *output, uint64_t job_B, bool is_traced);

#endif

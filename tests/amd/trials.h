/* SPDX-License-Identifier: MIT */

/* What the small drivers share that take random counters through the virtual GPU. */

#ifndef TRIALS_H
#define TRIALS_H

#include <gpuprof/gpuprof.h>
#include <stdlib.h>

#include "amdgpu_client.h"
#include "fixtures.h"
#include "sim/amd/model.h"

#define THREADS_PER_GROUP 64

#define REQUIRE(condition)                                                         \
   do {                                                                            \
      if (!(condition)) {                                                          \
         fprintf(stderr, "line %d: %s: %s\n", __LINE__, #condition, last_message); \
         exit(2);                                                                  \
      }                                                                            \
   } while (0)

extern struct amdgpu_client_buffer ring;
extern const struct sim_amd_chip *sim_chip;
extern struct gpuprof_chip *chip;
extern struct gpuprof_catalog *catalog;

/* Every buffer that it gives is the ring. */
extern const struct gpuprof_driver_ops driver_ops;

void
begin_trials(const char *seed);

void
end_trials(void);

uint32_t
below(uint32_t limit);

/* PAL's numbering, on the virtual chip's own description. Returns false past the last instance. */
bool
find_unit(const struct sim_amd_block *block, uint32_t instance, struct sim_amd_unit *unit);

uint32_t
pick_instance(const struct sim_amd_block *block);

uint32_t *
reserve_commands(void *data, void *command_buffer, uint32_t size_dw);

void
add_dispatch(uint32_t groups);

/* Run the commands that were added, and forget them. */
void
run_commands(enum gpuprof_queue queue);

#endif

/* SPDX-License-Identifier: MIT */

/* What a sample says about the wave that it caught. */

#ifndef SIM_KFD_RECORD_H
#define SIM_KFD_RECORD_H

#include "sim/kfd/dispatch.h"
#include "sim/kfd/trap.h"

#define SIM_KFD_WAVE_SIZE 64

/* All but the timestamp of a sampler's sample with this number, at the dispatch's present cycle. */
struct sim_kfd_record
sim_kfd_make_record(const struct sim_kfd_dispatch *dispatch, enum sim_kfd_method method,
                    uint64_t number);

#endif

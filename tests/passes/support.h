/* SPDX-License-Identifier: MIT */

#ifndef TESTS_PASSES_SUPPORT_H
#define TESTS_PASSES_SUPPORT_H

#include "../intel/metrics/fixtures.h"
#include "common/plan.h"
#include "common/result.h"

/* Make test_plan, which has to succeed. Returns its passes. */
uint32_t
plan_passes(struct gpuprof_plan_desc desc);

void
load_counters(const char *text);

/* A result of a pass of test_plan, in which every signal has this value. */
struct gpuprof_result *
create_result(uint32_t pass, uint64_t value);

/* Set the signals of a block that have this event id. Intel's raw counters have the id 0. */
void
set_signals(struct gpuprof_result *result, const char *block, uint32_t id, uint64_t value);

#endif

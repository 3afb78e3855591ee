/* SPDX-License-Identifier: MIT */

#ifndef AC_COUNTERS_H
#define AC_COUNTERS_H

#include <gpuprof/chip.h>

/* The chip's built-in counters, as the text of a counter file. */
const char *
ac_get_counter_definitions(const struct gpuprof_chip *chip);

#endif

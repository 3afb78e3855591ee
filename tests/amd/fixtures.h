/* SPDX-License-Identifier: MIT */

#ifndef TESTS_AMD_FIXTURES_H
#define TESTS_AMD_FIXTURES_H

#include "amd/ac_chip.h"

#define EVERY GP_ALL_INSTANCES

#define EVENTS(...) \
   (const struct gp_event[]){__VA_ARGS__}, ARRAY_SIZE(((const struct gp_event[]){__VA_ARGS__}))

/* A log that keeps its latest message. */
extern const struct gpuprof_log test_log;
extern char last_message[];

#define assert_message_has(text) check_message(text, __FILE__, __LINE__)

void
check_message(const char *text, const char *file, int line);

/* These chips live until release_chips(), which is a cmocka teardown. */
const struct ac_chip *
chip_named(const char *name);

const struct ac_chip *
chip_from_desc(const struct gpuprof_amd_chip_desc *desc);

int
release_chips(void **state);

#define CHIP_TEST(function) cmocka_unit_test_teardown(function, release_chips)

#endif

/* SPDX-License-Identifier: MIT */

/* One chip, catalog, plan and scratch folder at a time, which the teardown of METRICS_TEST frees.
 */

#ifndef TESTS_INTEL_METRICS_FIXTURES_H
#define TESTS_INTEL_METRICS_FIXTURES_H

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "common/counters/selection.h"
#include "intel/metrics/intel_xml.h"
#include "unit.h"

#define GUID "hw_config_guid='01234567-89ab-cdef-0123-456789abcdef'"

#define METRICS(sets)       "<metrics>\n" sets "</metrics>\n"
#define SET(name, contents) "<set symbol_name='" name "' " GUID ">\n" contents "</set>\n"
#define COUNTER_WITH(name, equation, more) \
   "<counter symbol_name='" name "' data_type='uint64' equation='" equation "' " more "/>\n"
#define COUNTER(name, equation) COUNTER_WITH(name, equation, "")
#define CONFIG(type, more, value)                                                       \
   "<register_config type='" type "' " more "><register address='0x9888' value='" value \
   "'/></register_config>\n"

extern struct gpuprof_chip *test_chip;
extern struct gpuprof_catalog *test_catalog;
extern struct gpuprof_plan *test_plan;
extern char last_message[];

#define assert_logged(text)                                   \
   do {                                                       \
      if (!strstr(last_message, text))                        \
         fail_msg("no \"%s\" in \"%s\"", text, last_message); \
   } while (0)

/* These start over with the built-in counters. */
void
use_chip(const char *name);

void
use_desc(const struct gpuprof_intel_chip_desc *desc);

/* The description of a named chip, to change. */
struct gpuprof_intel_chip_desc
describe_chip(const char *name);

/* A path in the scratch folder. It lasts until the next call. */
const char *
scratch_path(const char *name);

/* Write a file there, and the folders above it. Returns its path. */
const char *
write_file(const char *name, const char *text);

int
load_xml(const char *text);

int
plan_with(struct gpuprof_plan_desc desc);

int
plan(const char *counters);

/* The names of the plan's counters. It lasts until the next call. */
const char *
planned_names(void);

/* Raw counters are 0 until they are set. */
void
set_raw(const char *name, uint64_t value);

/* Give each raw counter a different value. */
void
fill_raw(unsigned seed);

/* A counter's value for those raw counters. flags may be NULL. */
double
evaluate_in(struct gp_selection *selection, const char *name, uint16_t *flags);

double
value_of(const char *name);

/* Check that the text that a capture stores gives the plan's counters, with the same values. */
void
check_round_trip(void);

int
release_all(void **state);

#define METRICS_TEST(function) cmocka_unit_test_teardown(function, release_all)

#endif

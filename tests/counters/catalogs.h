/* SPDX-License-Identifier: MIT */

/* One catalog and one selection at a time, which the teardown of CATALOG_TEST frees. */

#ifndef TESTS_COUNTERS_CATALOGS_H
#define TESTS_COUNTERS_CATALOGS_H

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../amd/fixtures.h"
#include "common/counters/catalog.h"
#include "common/counters/selection.h"
#include "unit.h"
#include "util/macros.h"

extern struct gpuprof_catalog *test_catalog;
extern struct gp_selection *test_selection;

/* Start over with a chip's built-in counters. */
void
use_chip(const char *name);

/* Load a counter file with these contents. */
int
load_bytes(const void *bytes, size_t size_B);

int
load(const char *text);

int
choose(const char *list);

/* What a list resolves to, as gp_selection_to_list() gives it. It lasts until the next call. */
const char *
resolve(const char *list);

/* The selection's inputs, such as "GL2C:0x3 max(TA:0xf) EA:0x37:32 $ns". */
const char *
describe_inputs(void);

/* The selection's first counter, given a value for each input in the order above. */
double
evaluate(const double *values, uint16_t *flags);

int
release_catalog(void **state);

#define CATALOG_TEST(function) cmocka_unit_test_teardown(function, release_catalog)

#endif

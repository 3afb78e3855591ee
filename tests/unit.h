/* SPDX-License-Identifier: MIT */

#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif

/* SPDX-License-Identifier: MIT */

#include "fixtures.h"

#include <stdio.h>
#include <string.h>

#include "unit.h"
#include "util/array.h"

#define MESSAGE_B 2048

char last_message[MESSAGE_B];
static struct gp_array chips;

static void
keep_message(void *data, enum gpuprof_log_level level, const char *text)
{
   snprintf(last_message, sizeof(last_message), "%s", text);
}

const struct gpuprof_log test_log = {.message = keep_message};

void
check_message(const char *text, const char *file, int line)
{
   if (!strstr(last_message, text))
      _assert_string_equal(last_message, text, file, line);
}

static const struct ac_chip *
keep_chip(struct gpuprof_chip *chip)
{
   assert_int_equal(gp_array_append(&chips, &chip, sizeof(chip)), 0);
   return ac_chip(chip);
}

const struct ac_chip *
chip_named(const char *name)
{
   struct gpuprof_chip *chip = NULL;

   assert_int_equal(gpuprof_chip_create_from_name(name, &test_log, &chip), 0);
   return keep_chip(chip);
}

const struct ac_chip *
chip_from_desc(const struct gpuprof_amd_chip_desc *desc)
{
   struct gpuprof_chip *chip = NULL;

   assert_int_equal(gpuprof_chip_create_amd(desc, &test_log, &chip), 0);
   return keep_chip(chip);
}

int
release_chips(void **state)
{
   gp_array_foreach(&chips, struct gpuprof_chip *, chip)
      gpuprof_chip_destroy(*chip);
   gp_array_finish(&chips);
   return 0;
}

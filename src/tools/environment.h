/* SPDX-License-Identifier: MIT */

#ifndef TOOLS_ENVIRONMENT_H
#define TOOLS_ENVIRONMENT_H

#include <stdio.h>
#include <stdlib.h>

#include "tools/message.h"

/* An empty variable counts as unset. */
static inline const char *
get_variable(const char *name, const char *fallback)
{
   const char *value = getenv(name);

   return value && *value ? value : fallback;
}

static inline void
set_variable(const char *name, const char *value)
{
   if (setenv(name, value, true))
      must(NULL);
}

static inline const char *
get_temporary_folder(void)
{
   return get_variable("TMPDIR", P_tmpdir);
}

/* The value of --metrics, which may be NULL, or else its variable. NULL without either. */
static inline const char *
get_metrics_path(const char *flag_value)
{
   return flag_value ? flag_value : get_variable("GPUPROF_METRICS", NULL);
}

#endif

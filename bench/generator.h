/* SPDX-License-Identifier: MIT */

/* What the programs that make the benchmarks' inputs share. */

#ifndef BENCH_GENERATOR_H
#define BENCH_GENERATOR_H

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <gpuprof/base.h>

static inline void
print_message(void *data, enum gpuprof_log_level level, const char *text)
{
   warnx("%s", text);
}

/* The result is 0 or a negative errno. */
static inline void
check(int result)
{
   if (result)
      errx(EXIT_FAILURE, "%s", strerror(-result));
}

/* A number below the limit. Nothing seeds it, so every run has the same. */
static inline uint64_t
roll(uint32_t limit)
{
   return (uint64_t)lrand48() * limit >> 31;
}

#endif

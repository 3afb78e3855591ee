/* SPDX-License-Identifier: MIT */

/* What both examples need that is not about their GPU. */

#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include <gpuprof/gpuprof.h>

/* A real driver would turn profiling off and carry on. */
#define CHECK(call) ((call) < 0 ? errx(1, "%s failed", #call) : (void)0)

static void
print_message(void *data, enum gpuprof_log_level level, const char *text)
{
   warnx("%s", text);
}

static const struct gpuprof_log example_log = {print_message};

static inline int
open_node(int argc, char **argv)
{
   if (argc != 3)
      errx(2, "give a render node, such as /dev/dri/renderD128, and a .gpuprof file to write");

   const int fd = open(argv[1], O_RDWR | O_CLOEXEC);
   if (fd < 0)
      err(1, "%s", argv[1]);
   return fd;
}

/* Print a finished query of a plan with one pass and one counter. */
static inline void
print_query(const struct gpuprof_plan *plan, const void *memory)
{
   struct gpuprof_result *result;
   double value;
   uint32_t flags;

   CHECK(gpuprof_result_create(plan, &result));
   CHECK(gpuprof_result_add_query(result, memory, NULL, 0));
   CHECK(gpuprof_plan_evaluate(plan, &(const struct gpuprof_result *){result}, &value, &flags));

   printf("%s %.0f", gpuprof_plan_get_counter(plan, 0)->name, value);
   for (; flags; flags &= flags - 1)
      printf(" %s", gpuprof_flag_get_name(flags & -flags));
   putchar('\n');
   gpuprof_result_destroy(result);
}

#endif

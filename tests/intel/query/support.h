/* SPDX-License-Identifier: MIT */

/* What the test programs share. */

#ifndef TESTS_QUERY_SUPPORT_H
#define TESTS_QUERY_SUPPORT_H

#include <stdio.h>
#include <stdlib.h>

#include <gpuprof/intel.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

static inline void
check(bool passed, const char *text, const char *file, int line)
{
   if (!passed) {
      fprintf(stderr, "%s:%d: %s failed (%m)\n", file, line, text);
      exit(EXIT_FAILURE);
   }
}

extern const struct gpuprof_log stderr_log;

/* A plan for queries. */
struct gpuprof_plan *
create_plan(const struct gpuprof_catalog *catalog, const char *set);

/* What a driver holds to make queries on the first GPU. */
struct client {
   int fd;
   struct gpuprof_chip *chip;
   struct gpuprof_catalog *catalog;
   struct gpuprof_plan *plan;
   struct gpuprof_result *result;
   uint64_t config_id;
};

/* metrics and guid may be NULL. */
void
open_client(struct client *client, const char *set, const char *metrics, const char *guid);

void
close_client(struct client *client);

/* Print "mdapi LABEL HEX". */
void
print_bytes(const char *label, const void *data, size_t size_B);

/* Print its MDAPI struct, and "flags LABEL FLAG...". */
void
print_result(const char *label, const struct gpuprof_result *result,
             const struct gpuprof_chip *chip);

#endif

/* SPDX-License-Identifier: MIT */

#include "support.h"

static void
print_message(void *data, enum gpuprof_log_level level, const char *text)
{
   fprintf(stderr, "%s\n", text);
}

const struct gpuprof_log stderr_log = {print_message};

struct gpuprof_plan *
create_plan(const struct gpuprof_catalog *catalog, const char *set)
{
   const struct gpuprof_plan_desc desc = {sizeof(desc), .counters = set, .for_queries = true};
   struct gpuprof_plan *plan;

   CHECK(!gpuprof_plan_create(catalog, &desc, &plan));
   return plan;
}

void
print_bytes(const char *label, const void *data, size_t size_B)
{
   printf("mdapi %s ", label);
   for (size_t i = 0; i < size_B; i++)
      printf("%02x", ((const uint8_t *)data)[i]);
   printf("\n");
}

void
print_result(const char *label, const struct gpuprof_result *result,
             const struct gpuprof_chip *chip)
{
   uint8_t bytes[1024];

   CHECK(!gpuprof_result_write_mdapi(result, bytes, sizeof(bytes)));
   print_bytes(label, bytes, gpuprof_mdapi_get_size_B(chip));

   printf("flags %s", label);
   for (uint32_t flag = 1; flag; flag <<= 1) {
      if (gpuprof_result_get_flags(result) & flag)
         printf(" %s", gpuprof_flag_get_name(flag));
   }
   printf("\n");
}

/* SPDX-License-Identifier: MIT */

#include "support.h"

#include <fcntl.h>
#include <unistd.h>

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
open_client(struct client *client, const char *set, const char *metrics, const char *guid)
{
   client->fd = open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC);
   CHECK(!gpuprof_chip_create_from_fd(client->fd, &stderr_log, &client->chip));
   CHECK(!gpuprof_catalog_create(client->chip, &client->catalog));
   CHECK(!metrics || !gpuprof_catalog_load_metrics(client->catalog, metrics));
   client->plan = create_plan(client->catalog, set);
   CHECK(!gpuprof_result_create(client->plan, &client->result));
   CHECK(!gpuprof_intel_add_config(client->plan, client->fd, guid, &client->config_id));
}

void
close_client(struct client *client)
{
   gpuprof_intel_remove_config(client->plan, client->fd, client->config_id);
   gpuprof_result_destroy(client->result);
   gpuprof_plan_destroy(client->plan);
   gpuprof_catalog_destroy(client->catalog);
   gpuprof_chip_destroy(client->chip);
   close(client->fd);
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

/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/khr/gpu.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/vulkan/khr/notice.h"

/* Guards the boards, their loading, and the offers of every instance. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gp_khr_board *boards;

static struct gpuprof_chip *
open_chip(const char *node_path)
{
   struct gpuprof_chip *chip = NULL;
   const int fd = open(node_path, O_RDWR | O_CLOEXEC);

   if (fd >= 0) {
      gpuprof_chip_create_from_fd(fd, &gp_backend_log, &chip);
      close(fd);
   }
   return chip;
}

static struct gp_khr_board *
get_board(const struct gp_vk_request *request)
{
   char *node_path;
   if (gp_vk_request_find_node(request, &node_path))
      return NULL;

   struct gp_khr_board *board = boards;
   while (board && strcmp(board->base.node_path, node_path) != 0)
      board = board->next;

   struct gpuprof_chip *chip = board ? NULL : open_chip(node_path);
   if (chip && (board = calloc(1, sizeof(*board)))) {
      board->base = (struct gp_khr_gpu){.node_path = node_path, .chip = chip};
      board->next = boards;
      return boards = board;
   }

   gpuprof_chip_destroy(chip);
   free(node_path);
   return board;
}

static void
make_offer(const struct gp_vk_instance *instance, struct gp_khr_offer *offer)
{
   struct gp_vk_request request = {.instance = instance, .physical_device = offer->physical_device};
   instance->GetPhysicalDeviceProperties(offer->physical_device, &request.properties);

   const struct gp_vk_driver *base = gp_vk_find_driver(&request.properties);
   const struct gp_khr_driver *driver = base ? base->queries : NULL;
   struct gp_khr_board *board = driver ? get_board(&request) : NULL;
   if (!board || gpuprof_chip_get_info(board->base.chip)->trace_only ||
       driver->check_gpu(&request, &board->base))
      return;

   VkQueueFamilyProperties families[GP_VK_MAX_QUEUE_FAMILIES];
   uint32_t count = 0;
   instance->GetPhysicalDeviceQueueFamilyProperties(offer->physical_device, &count, NULL);
   count = MIN2(count, GP_VK_MAX_QUEUE_FAMILIES);
   instance->GetPhysicalDeviceQueueFamilyProperties(offer->physical_device, &count, families);

   for (uint32_t i = 0; i < count; i++)
      offer->families |= families[i].queueFlags & driver->queue_flags ? BITFIELD_BIT(i) : 0;
   offer->board = board;
   offer->driver = driver;
}

struct gp_khr_offer
gp_khr_get_offer(VkPhysicalDevice physical_device)
{
   struct gp_vk_instance *instance = gp_vk_instance_find(physical_device);
   struct gp_khr_offer offer = {0};

   pthread_mutex_lock(&lock);
   gp_array_foreach(&instance->khr_offers, struct gp_khr_offer, known) {
      if (known->physical_device == physical_device)
         offer = *known;
   }
   if (!offer.physical_device) {
      offer.physical_device = physical_device;
      make_offer(instance, &offer);
      /* Without memory, it is made again next time. */
      gp_array_append(&instance->khr_offers, &offer, sizeof(offer));
   }
   pthread_mutex_unlock(&lock);
   return offer;
}

static void
load_files(struct gpuprof_catalog *catalog)
{
   struct gp_options options;
   struct gp_option_error error;

   if (gp_options_read_environment(&options, &error)) {
      gp_khr_tell("%s; the other variables are ignored too", error.text);
      gp_options_init(&options);
   }
   if (gpuprof_catalog_load_metrics(catalog, options.metrics))
      gp_khr_tell("%s; its metric sets are left out", gp_get_error());
   if (options.counter_file && gpuprof_catalog_load_file(catalog, options.counter_file))
      gp_khr_tell("%s; its counters are left out", gp_get_error());
   if (gpuprof_catalog_get_notice(catalog))
      gp_message("%s", gpuprof_catalog_get_notice(catalog));
}

static int
load(struct gp_khr_board *board)
{
   const struct gpuprof_plan_desc everything = {
      .struct_size = sizeof(everything),
      .for_queries = true,
      .allow_passes = true,
      .all_counters = true,
      .fixed_equations = true,
   };
   struct gpuprof_catalog *catalog;
   int result = gpuprof_catalog_create(board->base.chip, &catalog);
   if (result)
      return result;

   load_files(catalog);
   result = gpuprof_plan_create(catalog, &everything, &board->all_counters);
   if (result) {
      gpuprof_catalog_destroy(catalog);
      return result;
   }

   while (gpuprof_plan_get_counter(board->all_counters, board->num_counters))
      board->num_counters++;
   board->base.catalog = catalog;
   return 0;
}

int
gp_khr_board_load(struct gp_khr_board *board)
{
   pthread_mutex_lock(&lock);
   const int result = board->base.catalog ? 0 : load(board);
   pthread_mutex_unlock(&lock);
   return result;
}

/* SPDX-License-Identifier: MIT */

/* A plain HSA program. Its arguments are steps, which it takes in order:
 *
 *    gpu=N          the following steps are for this GPU; at first, 0
 *    load=FILE      load a code object, and print where
 *    copy=FILE      load it from memory, which is given back before the freeze
 *    run=KERNEL,GRID[,GROUP[,COUNT]]
 *                   dispatch a kernel of the newest code object that has it, COUNT times, and
 *                   wait; sizes are in work-items
 *    unload         unload the newest code object
 *    sample=INTERVAL,BYTES,FILE
 *                   sample by host trap with ROCr alone, into a file of records
 *    restart        call hsa_shut_down(), and hsa_init() again
 *    fork           wait for a child that calls exit() at once
 *    clocks         pause, then print CLOCK_MONOTONIC and CLOCK_BOOTTIME
 *    kill           end by SIGKILL
 *    no-shutdown    end without hsa_shut_down()
 */

#include <fcntl.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <hsa/hsa_ven_amd_pc_sampling.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "print_clocks.h"

#define MAX_GPUS    8
#define MAX_OBJECTS 16
#define QUEUE_SIZE  64
#define ARGUMENTS_B 4096

#define REQUIRE(condition) require(condition, #condition)
#define CHECK(call)        require((call) == HSA_STATUS_SUCCESS, #call)

struct object {
   int fd;
   hsa_code_object_reader_t reader;
   hsa_executable_t executable;
};

struct gpu {
   hsa_agent_t agent;
   hsa_queue_t *queue;
   void *arguments;
   struct object objects[MAX_OBJECTS];
   unsigned num_objects;

   hsa_ven_amd_pcs_t sampler;
   FILE *samples;
};

static struct gpu gpus[MAX_GPUS];
static unsigned num_gpus;
static hsa_agent_t cpu;

static void
require(bool condition, const char *text)
{
   if (!condition) {
      fprintf(stderr, "hsa_run: failed: %s\n", text);
      exit(1);
   }
}

static uint32_t
take_number(char **list, uint32_t fallback)
{
   return *list ? strtoul(strsep(list, ","), NULL, 0) : fallback;
}

static hsa_status_t
add_agent(hsa_agent_t agent, void *unused)
{
   hsa_device_type_t type;

   CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
   if (type == HSA_DEVICE_TYPE_CPU)
      cpu = agent;
   if (type == HSA_DEVICE_TYPE_GPU && num_gpus < MAX_GPUS)
      gpus[num_gpus++].agent = agent;
   return HSA_STATUS_SUCCESS;
}

static hsa_status_t
print_address(hsa_executable_t executable, hsa_loaded_code_object_t object, void *data)
{
   const hsa_ven_amd_loader_1_01_pfn_t *loader = data;
   uint64_t address;

   CHECK(loader->hsa_ven_amd_loader_loaded_code_object_get_info(
      object, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE, &address));
   printf("loaded at 0x%" PRIx64 "\n", address);
   return HSA_STATUS_SUCCESS;
}

static void
load(struct gpu *gpu, const char *path, bool from_memory)
{
   hsa_ven_amd_loader_1_01_pfn_t loader;

   REQUIRE(gpu->num_objects < MAX_OBJECTS);

   struct object *object = &gpu->objects[gpu->num_objects++];
   object->fd = open(path, O_RDONLY | O_CLOEXEC);
   REQUIRE(object->fd >= 0);
   const size_t size_B = lseek(object->fd, 0, SEEK_END);
   void *bytes = mmap(NULL, size_B, PROT_READ, MAP_PRIVATE, object->fd, 0);
   CHECK(from_memory ? hsa_code_object_reader_create_from_memory(bytes, size_B, &object->reader)
                     : hsa_code_object_reader_create_from_file(object->fd, &object->reader));
   CHECK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
                                   &object->executable));
   CHECK(hsa_executable_load_agent_code_object(object->executable, gpu->agent, object->reader, NULL,
                                               NULL));
   munmap(bytes, size_B);
   CHECK(hsa_executable_freeze(object->executable, NULL));

   CHECK(
      hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof(loader), &loader));
   CHECK(loader.hsa_ven_amd_loader_executable_iterate_loaded_code_objects(object->executable,
                                                                          print_address, &loader));
}

static void
unload(struct gpu *gpu)
{
   REQUIRE(gpu->num_objects);

   const struct object *object = &gpu->objects[--gpu->num_objects];
   CHECK(hsa_executable_destroy(object->executable));
   CHECK(hsa_code_object_reader_destroy(object->reader));
   close(object->fd);
}

static uint64_t
find_kernel(const struct gpu *gpu, const char *name)
{
   hsa_executable_symbol_t symbol;
   char descriptor[256];
   uint64_t kernel = 0;

   snprintf(descriptor, sizeof(descriptor), "%s.kd", name);
   for (unsigned i = gpu->num_objects; i-- && !kernel;) {
      if (hsa_executable_get_symbol_by_name(gpu->objects[i].executable, descriptor, &gpu->agent,
                                            &symbol) == HSA_STATUS_SUCCESS)
         CHECK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                              &kernel));
   }
   REQUIRE(kernel);
   return kernel;
}

static hsa_status_t
allocate_arguments(hsa_region_t region, void *data)
{
   struct gpu *gpu = data;
   uint32_t flags = 0;

   hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags);
   if (flags & HSA_REGION_GLOBAL_FLAG_KERNARG && !gpu->arguments) {
      CHECK(hsa_memory_allocate(region, ARGUMENTS_B, &gpu->arguments));
      memset(gpu->arguments, 0, ARGUMENTS_B);
   }
   return HSA_STATUS_SUCCESS;
}

static void
enqueue_packet(hsa_queue_t *queue, const hsa_kernel_dispatch_packet_t *packet)
{
   uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
   hsa_kernel_dispatch_packet_t *slot =
      (hsa_kernel_dispatch_packet_t *)queue->base_address + index % queue->size;

   /* The slot's type says the same as the index, but where TSan can see it. */
   while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size ||
          (uint8_t)__atomic_load_n(&slot->header, __ATOMIC_ACQUIRE) != HSA_PACKET_TYPE_INVALID)
      usleep(100);

   *slot = *packet;
   __atomic_store_n(&slot->header,
                    HSA_PACKET_TYPE_KERNEL_DISPATCH | 1 << HSA_PACKET_HEADER_BARRIER |
                       HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                       HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
                    __ATOMIC_RELEASE);
   hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
}

/* Also destroys the signal. */
static void
wait_for(hsa_signal_t signal)
{
   while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
                                    HSA_WAIT_STATE_BLOCKED))
      continue;
   CHECK(hsa_signal_destroy(signal));
}

static void
run(struct gpu *gpu, char *list)
{
   if (!gpu->queue) {
      CHECK(hsa_queue_create(gpu->agent, QUEUE_SIZE, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, UINT32_MAX,
                             UINT32_MAX, &gpu->queue));
      CHECK(hsa_agent_iterate_regions(gpu->agent, allocate_arguments, gpu));
   }

   hsa_kernel_dispatch_packet_t packet = {
      .header = HSA_PACKET_TYPE_INVALID,
      .setup = 1,
      .workgroup_size_y = 1,
      .workgroup_size_z = 1,
      .grid_size_y = 1,
      .grid_size_z = 1,
      .kernel_object = find_kernel(gpu, strsep(&list, ",")),
      .kernarg_address = gpu->arguments,
   };
   packet.grid_size_x = take_number(&list, 64);
   packet.workgroup_size_x = take_number(&list, 64);

   uint32_t count = take_number(&list, 1);
   CHECK(hsa_signal_create(count, 0, NULL, &packet.completion_signal));
   for (uint32_t i = 0; i < count; i++)
      enqueue_packet(gpu->queue, &packet);
   wait_for(packet.completion_signal);
}

static hsa_status_t
take_first_pool(hsa_amd_memory_pool_t pool, void *data)
{
   *(hsa_amd_memory_pool_t *)data = pool;
   return HSA_STATUS_INFO_BREAK;
}

static void
transfer(const struct gpu *gpu, size_t size_B)
{
   uint8_t *sent = malloc(size_B), *received = malloc(size_B), *memory;
   hsa_amd_memory_pool_t pool;
   hsa_signal_t done;

   REQUIRE(sent && received);
   for (size_t i = 0; i < size_B; i++)
      sent[i] = i % 251;
   hsa_amd_agent_iterate_memory_pools(gpu->agent, take_first_pool, &pool);
   CHECK(hsa_amd_memory_pool_allocate(pool, 2 * size_B, 0, (void **)&memory));
   CHECK(hsa_signal_create(1, 0, NULL, &done));

   void *locked;
   CHECK(hsa_amd_memory_lock(sent, size_B, NULL, 0, &locked));
   CHECK(hsa_amd_memory_async_copy(memory, gpu->agent, locked, cpu, size_B, 0, NULL, done));
   wait_for(done);
   CHECK(hsa_memory_copy(memory + size_B, memory, size_B));
   CHECK(hsa_memory_copy(received, memory + size_B, size_B));
   REQUIRE(!memcmp(sent, received, size_B));

   CHECK(hsa_amd_memory_unlock(sent));
   CHECK(hsa_amd_memory_pool_free(memory));
   free(sent);
   free(received);
}

static void
save_samples(void *data, size_t size_B, size_t num_lost, hsa_ven_amd_pcs_data_copy_callback_t copy,
             void *token)
{
   const struct gpu *gpu = data;
   void *records = malloc(size_B + 1);

   REQUIRE(records);
   CHECK(copy(token, size_B, records));
   REQUIRE(fwrite(records, 1, size_B, gpu->samples) == size_B);
   free(records);
   if (num_lost)
      printf("lost %zu\n", num_lost);
}

static void
sample(struct gpu *gpu, char *list)
{
   uint32_t interval_us = take_number(&list, 0);
   uint32_t size_B = take_number(&list, 0);

   gpu->samples = list ? fopen(list, "wb") : NULL;
   REQUIRE(gpu->samples);
   CHECK(hsa_ven_amd_pcs_create(gpu->agent, HSA_VEN_AMD_PCS_METHOD_HOSTTRAP_V1,
                                HSA_VEN_AMD_PCS_INTERVAL_UNITS_MICRO_SECONDS, interval_us, 0,
                                size_B, save_samples, gpu, &gpu->sampler));
   CHECK(hsa_ven_amd_pcs_start(gpu->sampler));
}

static void
finish(struct gpu *gpu)
{
   if (gpu->samples) {
      CHECK(hsa_ven_amd_pcs_stop(gpu->sampler));
      CHECK(hsa_ven_amd_pcs_flush(gpu->sampler));
      CHECK(hsa_ven_amd_pcs_destroy(gpu->sampler));
      REQUIRE(!fclose(gpu->samples));
   }
   while (gpu->num_objects)
      unload(gpu);
   if (gpu->queue) {
      CHECK(hsa_queue_destroy(gpu->queue));
      CHECK(hsa_memory_free(gpu->arguments));
   }
}

/* ROCr leaves addresses to mmap(), which gives a freed one out again about every other time. With
 * this setting it uses an allocator of its own, which always does.
 */
static void
reuse_addresses_if_unloading(int argc, char **argv)
{
   for (int i = 1; i < argc; i++) {
      if (!strcmp(argv[i], "unload"))
         setenv("HSA_RESERVE_SVM", "1", 0);
   }
}

static void
start(void)
{
   memset(gpus, 0, sizeof(gpus));
   num_gpus = 0;
   CHECK(hsa_init());
   CHECK(hsa_iterate_agents(add_agent, NULL));
   REQUIRE(num_gpus);
}

static void
shut_down(void)
{
   for (unsigned i = 0; i < num_gpus; i++)
      finish(&gpus[i]);
   CHECK(hsa_shut_down());
}

static void
run_child(void)
{
   int status;

   fflush(NULL);
   const pid_t pid = fork();
   if (!pid)
      exit(0);
   REQUIRE(waitpid(pid, &status, 0) == pid && !status);
}

int
main(int argc, char **argv)
{
   struct gpu *gpu = gpus;

   reuse_addresses_if_unloading(argc, argv);
   start();
   for (int i = 1; i < argc; i++) {
      char *value = argv[i];
      const char *step = strsep(&value, "=");

      if (value && !strcmp(step, "gpu")) {
         uint32_t index = take_number(&value, 0);
         REQUIRE(index < num_gpus);
         gpu = &gpus[index];
      } else if (value && (!strcmp(step, "load") || !strcmp(step, "copy"))) {
         load(gpu, value, !strcmp(step, "copy"));
      } else if (value && !strcmp(step, "run")) {
         run(gpu, value);
      } else if (value && !strcmp(step, "transfer")) {
         transfer(gpu, take_number(&value, 0));
      } else if (value && !strcmp(step, "sample")) {
         sample(gpu, value);
      } else if (!strcmp(step, "unload")) {
         unload(gpu);
      } else if (!strcmp(step, "restart")) {
         shut_down();
         start();
      } else if (!strcmp(step, "clocks")) {
         print_clocks();
      } else if (!strcmp(step, "fork")) {
         run_child();
      } else if (!strcmp(step, "kill")) {
         raise(SIGKILL);
      } else {
         REQUIRE(!strcmp(step, "no-shutdown"));
         return 0;
      }
   }

   shut_down();
   return 0;
}

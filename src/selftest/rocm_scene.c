/* SPDX-License-Identifier: MIT */

/* Dispatches spin.cl through ROCr. The functions are those of its hsa.h: see registers/rocr.h. */

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "registers/rocr.h"
#include "selftest/workload.h"

#define ROCR_LIBRARY "libhsa-runtime64.so.1"
#define QUEUE_SIZE   64

static void *rocr;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a type. */
#define HSA(result, name, parameters)    ((result(*) parameters)load_symbol(rocr, "hsa_" #name))
#define HSA_CHECK(name, parameters, ...) check(HSA(int, name, parameters)(__VA_ARGS__), #name)

struct gpu {
   uint32_t id;
   uint64_t agent;
};

static void
check(int status, const char *name)
{
   if (status != ROCR_STATUS_SUCCESS)
      die("hsa_%s: status 0x%x", name, status);
}

/* AMD's packages do not always tell the dynamic linker where they are. */
static void
load_rocr(void)
{
   const char *prefix = getenv("ROCM_PATH");
   char path[PATH_MAX];

   snprintf(path, sizeof(path), "%s/lib/" ROCR_LIBRARY, prefix && *prefix ? prefix : "/opt/rocm");
   rocr = load_library(access(path, F_OK) ? ROCR_LIBRARY : path);
}

static int
match_agent(uint64_t agent, void *data)
{
   struct gpu *gpu = data;
   uint32_t id = 0;

   HSA(int, agent_get_info, (uint64_t, int, void *))(agent, ROCR_AMD_AGENT_INFO_DRIVER_UID, &id);
   if (id == gpu->id)
      gpu->agent = agent;
   return ROCR_STATUS_SUCCESS;
}

static int
open_code(uint64_t agent, const char *folder)
{
   char target[64] = "", path[PATH_MAX];

   HSA_CHECK(agent_get_info, (uint64_t, int, void *), agent, ROCR_AGENT_INFO_NAME, target);
   tell("target", "%s", target);
   snprintf(path, sizeof(path), "%s/" KERNEL_NAME "-%s.hsaco", folder, target);

   const int fd = open(path, O_RDONLY | O_CLOEXEC);
   if (fd < 0) {
      give_up("there is no kernel for %s: it cannot sample PCs, or gpuprof was built without a "
              "clang and an lld for it",
              target);
   }
   return fd;
}

/* The code stays loaded until ROCr is shut down. */
static uint64_t
load_kernel(uint64_t agent, int fd)
{
   uint64_t reader, executable, symbol, kernel;

   HSA_CHECK(code_object_reader_create_from_file, (int, uint64_t *), fd, &reader);
   HSA_CHECK(executable_create_alt, (int, int, const char *, uint64_t *), ROCR_PROFILE_BASE,
             ROCR_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &executable);
   HSA_CHECK(executable_load_agent_code_object,
             (uint64_t, uint64_t, uint64_t, const char *, void *), executable, agent, reader, NULL,
             NULL);
   HSA_CHECK(executable_freeze, (uint64_t, const char *), executable, NULL);
   HSA_CHECK(executable_get_symbol_by_name, (uint64_t, const char *, uint64_t *, uint64_t *),
             executable, KERNEL_NAME ".kd", &agent, &symbol);
   HSA_CHECK(executable_symbol_get_info, (uint64_t, int, void *), symbol,
             ROCR_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel);
   return kernel;
}

static void
dispatch(struct rocr_queue *queue, uint64_t kernel, uint32_t groups)
{
   const uint16_t header = ROCR_PACKET_TYPE_KERNEL_DISPATCH |
                           ROCR_FENCE_SCOPE_SYSTEM << ROCR_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                           ROCR_FENCE_SCOPE_SYSTEM << ROCR_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
   uint64_t done;

   HSA_CHECK(signal_create, (int64_t, uint32_t, void *, uint64_t *), 1, 0, NULL, &done);
   const uint64_t index =
      HSA(uint64_t, queue_add_write_index_relaxed, (void *, uint64_t))(queue, 1);
   struct rocr_dispatch_packet *slot =
      (struct rocr_dispatch_packet *)(uintptr_t)queue->base_address + index % queue->size;

   /* The header makes the packet valid, so it comes last. */
   *slot = (struct rocr_dispatch_packet){
      .type = ROCR_PACKET_TYPE_INVALID,
      .setup = 1,
      .workgroup_size = {GROUP_THREADS, 1, 1},
      .grid_size = {groups * GROUP_THREADS, 1, 1},
      .kernel_object = kernel,
      .completion_signal = done,
   };
   __atomic_store_n((uint16_t *)slot, header, __ATOMIC_RELEASE);
   HSA(void, signal_store_screlease, (uint64_t, uint64_t))(queue->doorbell_signal, index);

   while (HSA(int64_t, signal_wait_scacquire, (uint64_t, int, int64_t, uint64_t, int))(
      done, ROCR_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, ROCR_WAIT_STATE_BLOCKED))
      continue;
   HSA_CHECK(signal_destroy, (uint64_t), done);
}

void
run_rocm(const struct scene *scene, const char *node, char **arguments)
{
   struct gpu gpu = {strtoul(arguments[0], NULL, 10)};
   struct rocr_queue *queue;

   load_rocr();
   check(HSA(int, init, (void))(), "init");
   HSA_CHECK(iterate_agents, (int (*)(uint64_t, void *), void *), match_agent, &gpu);
   if (!gpu.agent)
      give_up("ROCr does not offer this GPU");

   const int fd = open_code(gpu.agent, arguments[1]);
   const uint64_t kernel = load_kernel(gpu.agent, fd);
   HSA_CHECK(queue_create,
             (uint64_t, uint32_t, uint32_t, void *, void *, uint32_t, uint32_t, void *), gpu.agent,
             QUEUE_SIZE, ROCR_QUEUE_TYPE_SINGLE, NULL, NULL, UINT32_MAX, UINT32_MAX, &queue);
   for (unsigned i = 0; i < KERNEL_DISPATCHES; i++)
      dispatch(queue, kernel, KERNEL_GROUPS(i) * (scene->repeats ? LONG_KERNEL_FACTOR : 1));

   HSA_CHECK(queue_destroy, (void *), queue);
   check(HSA(int, shut_down, (void))(), "shut_down");
   close(fd);
}

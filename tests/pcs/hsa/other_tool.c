/* SPDX-License-Identifier: MIT */

/* A user's own ROCr tool, which prints what it has seen at shutdown. It counts the program's
 * packets. With OTHER_TOOL_SAMPLES it also uses the public sampler, which it stops at each unload
 * of code and starts and flushes at the next load. With OTHER_TOOL_VERSION it makes ROCr give that
 * minor version of AMD's extension. OTHER_TOOL_BREAKS names a library whose flushes are to fail
 * after the first unload.
 */

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gpuprof/sampler.h>

#include "backends/import_hook.h"
#include "registers/rocr.h"
#include "util/macros.h"

#define STATUS_ERROR 0x1000

static struct rocr_core_table core;
static struct rocr_amd_table amd;
static struct gpuprof_pc_device *device;
static struct gpuprof_sampler *sampler;
static _Atomic uint64_t num_packets, num_samples, total_lost;

PUBLIC bool
OnLoad(struct rocr_api_table *table, uint64_t version, uint64_t num_failed,
       const char *const *failed_names);

PUBLIC void
OnUnload(void);

static void
require_success(int result)
{
   if (result)
      abort();
}

static void
count_packets(const void *packets, uint64_t count, uint64_t first_index, void *data,
              rocr_packet_writer write)
{
   num_packets += count;
   write(packets, count);
}

static int
create_queue(uint64_t agent, uint32_t size, uint32_t type, void *on_error, void *data,
             uint32_t private_size_B, uint32_t group_size_B, struct rocr_queue **out)
{
   require_success(amd.queue_intercept_create(agent, size, type, on_error, data, private_size_B,
                                              group_size_B, out));
   return amd.queue_intercept_register(*out, count_packets, NULL);
}

static void
count_samples(void *data, const void *records, size_t num_records, uint64_t num_lost)
{
   num_samples += num_records;
   total_lost += num_lost;
}

static int
start_and_load(uint64_t executable, uint64_t agent, uint64_t reader, const char *options,
               uint64_t *out)
{
   require_success(gpuprof_sampler_start(sampler));
   require_success(gpuprof_sampler_flush(sampler));
   return core.executable_load_agent_code_object(executable, agent, reader, options, out);
}

static int
stop_and_unload(uint64_t executable)
{
   require_success(gpuprof_sampler_stop(sampler));
   printf("stopped at %" PRIu64 " samples, %" PRIu64 " lost\n", num_samples, total_lost);
   return core.executable_destroy(executable);
}

static int
get_system_info(int attribute, void *value)
{
   const char *version = getenv("OTHER_TOOL_VERSION");

   if (!version || attribute != ROCR_AMD_SYSTEM_INFO_EXT_VERSION_MINOR)
      return core.system_get_info(attribute, value);
   *(uint16_t *)value = strtoul(version, NULL, 10);
   return ROCR_STATUS_SUCCESS;
}

static int (*real_flush)(uint64_t session);
static _Atomic bool is_broken;

static int
break_and_unload(uint64_t executable)
{
   is_broken = true;
   return core.executable_destroy(executable);
}

static int
flush_or_fail(uint64_t session)
{
   return is_broken ? STATUS_ERROR : real_flush(session);
}

static void *
find_symbol(void *library, const char *name)
{
   if (strcmp(name, "hsa_ven_amd_pcs_flush") != 0)
      return dlsym(library, name);
   real_flush = dlsym(library, name);
   return flush_or_fail;
}

static void
intercept_flushes(const char *path)
{
   const struct gp_import_hook hook = {"dlsym", (void (*)(void))find_symbol, basename(path)};

   require_success(!dlopen(path, RTLD_NOW) || gp_import_hook_install(&hook));
}

static int
open_if_gpu(uint64_t agent, void *data)
{
   if (!device)
      gpuprof_pc_device_open_hsa(agent, NULL, &device);
   return ROCR_STATUS_SUCCESS;
}

bool
OnLoad(struct rocr_api_table *table, uint64_t version, uint64_t num_failed,
       const char *const *failed_names)
{
   core = *table->core;
   amd = *table->amd;
   table->core->queue_create = create_queue;
   table->core->system_get_info = get_system_info;
   const char *victim = getenv("OTHER_TOOL_BREAKS");
   if (victim) {
      intercept_flushes(victim);
      table->core->executable_destroy = break_and_unload;
   }
   if (!getenv("OTHER_TOOL_SAMPLES"))
      return true;

   const struct gpuprof_sampler_desc desc = {
      .struct_size = sizeof(desc),
      .interval = 1,
      .buffer_size_B = 64 << 10,
      .on_data = count_samples,
   };
   core.iterate_agents(open_if_gpu, NULL);
   require_success(!device || gpuprof_sampler_create(device, &desc, &sampler));
   table->core->executable_load_agent_code_object = start_and_load;
   table->core->executable_destroy = stop_and_unload;
   return true;
}

void
OnUnload(void)
{
   gpuprof_sampler_destroy(sampler);
   gpuprof_pc_device_close(device);
   printf("saw %" PRIu64 " packets\n", num_packets);
}

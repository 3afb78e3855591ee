/* SPDX-License-Identifier: MIT */

#include "trials.h"

#include <errno.h>
#include <string.h>

#include "registers/amd_pm4.h"
#include "util/macros.h"

#define IB_SIZE_B   (1 << 20)
#define RING_SIZE_B (1 << 20)

static struct amdgpu_client client;
static struct amdgpu_client_buffer ib;
struct amdgpu_client_buffer ring;
static uint32_t ib_size_dw;
const struct sim_amd_chip *sim_chip;
struct gpuprof_chip *chip;
struct gpuprof_catalog *catalog;
static unsigned short random_state[3];

uint32_t
below(uint32_t limit)
{
   return nrand48(random_state) % limit;
}

/* One ring serves every plan, so each also meets what the last one left there. */
static int
create_buffer(void *data, uint64_t size_B, struct gpuprof_buffer *out)
{
   *out = (struct gpuprof_buffer){.gpu_address = ring.address, .map = ring.words};
   return size_B <= ring.size_B ? 0 : -ENOMEM;
}

static void
destroy_buffer(void *data, const struct gpuprof_buffer *buffer)
{
}

uint32_t *
reserve_commands(void *data, void *command_buffer, uint32_t size_dw)
{
   ib_size_dw += size_dw;
   return ib.words + ib_size_dw - size_dw;
}

const struct gpuprof_driver_ops driver_ops = {sizeof(driver_ops), create_buffer, destroy_buffer,
                                              reserve_commands};

bool
find_unit(const struct sim_amd_block *block, uint32_t instance, struct sim_amd_unit *unit)
{
   const uint32_t per_scope = sim_amd_count_instances(sim_chip, block);
   const uint32_t scopes_per_se = block->scope == SIM_SCOPE_SA ? sim_chip->count.sas_per_se : 1;
   uint32_t scope = instance / per_scope;

   *unit = (struct sim_amd_unit){.block = block, .index = instance % per_scope};
   if (block->scope == SIM_SCOPE_GLOBAL)
      return scope == 0;

   for (; unit->se < sim_chip->count.ses; unit->se++) {
      if (!sim_amd_count_wgps(sim_chip, unit->se))
         continue;
      if (scope < scopes_per_se) {
         unit->sa = scope;
         return true;
      }
      scope -= scopes_per_se;
   }
   return false;
}

uint32_t
pick_instance(const struct sim_amd_block *block)
{
   struct sim_amd_unit unit;
   uint32_t instance, count = 1;

   while (find_unit(block, count, &unit))
      count++;
   do {
      instance = below(count);
   } while (!find_unit(block, instance, &unit) || !sim_amd_has_unit(sim_chip, &unit));
   return instance;
}

void
add_dispatch(uint32_t groups)
{
   const uint32_t dispatch[] = {
      PKT3(PKT3_SET_SH_REG, 3, 0) | PKT3_SHADER_TYPE_S(1),
      (R_00B81C_COMPUTE_NUM_THREAD_X - SI_SH_REG_OFFSET) / 4,
      THREADS_PER_GROUP,
      1,
      1,
      PKT3(PKT3_DISPATCH_DIRECT, 3, 0) | PKT3_SHADER_TYPE_S(1),
      groups,
      1,
      1,
      DISPATCH_COMPUTE_SHADER_EN | DISPATCH_FORCE_START_AT_000,
   };

   memcpy(reserve_commands(NULL, NULL, ARRAY_SIZE(dispatch)), dispatch, sizeof(dispatch));
}

void
run_commands(enum gpuprof_queue queue)
{
   const struct amdgpu_client_job job = {
      .ip_type = queue == GPUPROF_QUEUE_COMPUTE ? AMDGPU_HW_IP_COMPUTE : AMDGPU_HW_IP_GFX,
      .ib = &ib,
      .size_dw = ib_size_dw,
   };
   REQUIRE(amdgpu_client_run(&client, &job) == 0);
   ib_size_dw = 0;
}

void
begin_trials(const char *seed)
{
   const char *chip_name = getenv("GPUPROF_SIM");
   REQUIRE(chip_name && (sim_chip = sim_amd_find_chip(chip_name)));

   random_state[1] = strtoul(seed, NULL, 10);

   REQUIRE(amdgpu_client_open(&client) == 0 && amdgpu_client_begin_profiling(&client) == 0);
   REQUIRE(amdgpu_client_create_buffer(&client, IB_SIZE_B, 0, &ib) == 0);
   REQUIRE(amdgpu_client_create_buffer(&client, RING_SIZE_B, 0, &ring) == 0);
   REQUIRE(gpuprof_chip_create_from_fd(client.fd, &test_log, &chip) == 0);
   REQUIRE(gpuprof_catalog_create(chip, &catalog) == 0);
}

void
end_trials(void)
{
   gpuprof_catalog_destroy(catalog);
   gpuprof_chip_destroy(chip);
   amdgpu_client_close(&client);
}

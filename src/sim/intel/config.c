/* SPDX-License-Identifier: MIT */

/* The rules and the registers allowed are those of Linux 6.12's i915_perf.c and xe_oa.c. */

#include "sim/intel/config.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/drm/tree.h"
#include "sim/inject.h"
#include "sim/intel/gpu.h"
#include "sim/log.h"

/* Each takes two nodes of the tree. */
#define MAX_CONFIGS 2048

/* As many as kmalloc() holds. */
#define MAX_REGISTERS (512 * 1024)

/* Where the selects of each group of PEC counters start, as inferred from IGT's metric sets. */
#define PECS_PER_GROUP 32
#define PEC_SELECT_B   8
static const uint32_t pec_selects[] = {0x13000, 0x13300};

#define ANY_IP UINT16_MAX

static const uint32_t flex_registers[SIM_NUM_FLEX_REGISTERS] = {0xe458, 0xe558, 0xe658, 0xe758,
                                                                0xe45c, 0xe55c, 0xe65c};

/* clang-format off */
static const struct range {
   enum sim_register_list list;
   uint32_t first, last;
   uint16_t first_ip, last_ip;
} ranges[] = {
   {SIM_LIST_BOOLEAN, 0x2710,   0x272c,    750, 1100},
   {SIM_LIST_BOOLEAN, 0x2740,   0x275c,    750, 1100},
   {SIM_LIST_BOOLEAN, 0x2770,   0x27ac,    750, 1100},
   {SIM_LIST_BOOLEAN, 0x2b2c,   0x2b2c,   1200, ANY_IP},
   {SIM_LIST_BOOLEAN, 0xd900,   0xd97c,   1200, ANY_IP},
   {SIM_LIST_BOOLEAN, 0xdc00,   0xdc44,   1200, ANY_IP},
   {SIM_LIST_BOOLEAN, 0xdc48,   0xdc48,   1255, ANY_IP},
   {SIM_LIST_BOOLEAN, 0xdd00,   0xdd48,   1255, ANY_IP},
   {SIM_LIST_BOOLEAN, 0x393000, 0x39307c, 1270, ANY_IP},
   {SIM_LIST_BOOLEAN, 0x393200, 0x39323c, 1270, ANY_IP},
   {SIM_LIST_BOOLEAN, 0x394200, 0x39423c, 2000, ANY_IP},
   {SIM_LIST_BOOLEAN, 0x394a00, 0x394a3c, 2000, ANY_IP},
   {SIM_LIST_MUX,     0x91b8,   0x91cc,    750, 1100},
   {SIM_LIST_MUX,     0x9800,   0x9888,    750, 1100},
   {SIM_LIST_MUX,     0xe180,   0xe180,    750, 1100},
   {SIM_LIST_MUX,     0x9e80,   0x9ea4,    750,  750},
   {SIM_LIST_MUX,     0x9ec0,   0x9ec0,    750,  750},
   {SIM_LIST_MUX,     0x25100,  0x2ff90,   750,  750},
   {SIM_LIST_MUX,     0x0d00,   0x0d2c,    800, 1100},
   {SIM_LIST_MUX,     0x20cc,   0x20cc,    800, 1255},
   {SIM_LIST_MUX,     0x91c8,   0x91dc,   1100, 1100},
   {SIM_LIST_MUX,     0x0d00,   0x0d04,   1200, 1270},
   {SIM_LIST_MUX,     0x0d0c,   0x0d2c,   1200, 1270},
   {SIM_LIST_MUX,     0x9840,   0x9840,   1200, 1270},
   {SIM_LIST_MUX,     0x9884,   0x9888,   1200, 1270},
   {SIM_LIST_MUX,     0x38d100, 0x38d114, 1270, 1270},
   {SIM_LIST_MUX,     0x5194,   0x5194,   2000, ANY_IP},
   {SIM_LIST_MUX,     0x8704,   0x8704,   2000, ANY_IP},
   {SIM_LIST_MUX,     0xb1bc,   0xb1bc,   2000, ANY_IP},
   {SIM_LIST_MUX,     0xd0e0,   0xd0f4,   2000, ANY_IP},
   {SIM_LIST_MUX,     0xe18c,   0xe18c,   2000, ANY_IP},
   {SIM_LIST_MUX,     0xe590,   0xe590,   2000, ANY_IP},
   {SIM_LIST_MUX,     0x13000,  0x137fc,  2000, ANY_IP},
};
/* clang-format on */

static struct {
   struct sim_handles configs; /* ids start at 2, so each is one more than its handle */
   const char *folder;
} registries[SIM_MAX_DEVICES];
#define registry SIM_PER_DEVICE(registries)

void
sim_config_add_folder(void)
{
   registry.folder = sim_tree_add_folder(sim_tree_get_card_folder(), "metrics");
}

struct sim_oa_config *
sim_config_get(uint64_t id)
{
   return id > 1 && id <= sim_config_get_last_id() ? sim_handles_get(&registry.configs, id - 1)
                                                   : NULL;
}

uint32_t
sim_config_get_last_id(void)
{
   return sim_handles_last(&registry.configs) + 1;
}

struct sim_oa_config *
sim_config_find(const char uuid[SIM_UUID_B])
{
   for (uint32_t id = sim_config_get_last_id(); id; id--) {
      struct sim_oa_config *config = sim_config_get(id);
      if (config && !memcmp(config->uuid, uuid, SIM_UUID_B))
         return config;
   }
   return NULL;
}

void
sim_config_unref(struct sim_oa_config *config)
{
   if (--config->references)
      return;

   for (unsigned i = 0; i < SIM_NUM_LISTS; i++)
      gp_array_finish(&config->lists[i]);
   free(config);
}

static bool
is_uuid(const char *text)
{
   static const char pattern[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

   for (unsigned i = 0; i < SIM_UUID_B; i++) {
      if (pattern[i] == '-' ? text[i] != '-' : !isxdigit((unsigned char)text[i]))
         return false;
   }
   return true;
}

/* Returns false if the register may not be in that list. */
static bool
apply_register(struct sim_oa_config *config, enum sim_register_list list, struct sim_register reg)
{
   const unsigned ip = sim_intel_gpu.chip->ip;

   for (unsigned i = 0; i < SIM_NUM_FLEX_REGISTERS; i++) {
      if (reg.offset == flex_registers[i]) {
         config->flex[i] = reg.value;
         config->flex_written |= BITFIELD_BIT(i);
         return ip >= 800 && (list == SIM_LIST_FLEX || list == SIM_LIST_ANY);
      }
   }

   for (unsigned i = 0; ip >= 2000 && i < SIM_NUM_PECS; i++) {
      if (reg.offset == pec_selects[i / PECS_PER_GROUP] + i % PECS_PER_GROUP * PEC_SELECT_B)
         config->pec_selects[i] = reg.value;
   }

   config->has_signals = true;
   for (const struct range *range = ranges; range < ranges + ARRAY_SIZE(ranges); range++) {
      if ((list == range->list || list == SIM_LIST_ANY) && reg.offset >= range->first &&
          reg.offset <= range->last && ip >= range->first_ip && ip <= range->last_ip)
         return true;
   }
   return false;
}

static int
read_list(struct sim_oa_config *config, enum sim_register_list list, struct sim_user_list user)
{
   const struct sim_register *registers = sim_user_pointer(user.address);

   if (!user.count)
      return 0;
   if (user.count > MAX_REGISTERS)
      return -ENOMEM;
   if (!registers)
      return -EFAULT;

   for (uint32_t i = 0; i < user.count; i++) {
      if (!apply_register(config, list, registers[i]))
         return -EINVAL;
   }
   return gp_array_append(&config->lists[list], registers, user.count * sizeof(*registers));
}

static int
publish(struct sim_oa_config *config)
{
   if (sim_config_find(config->uuid))
      return -EADDRINUSE;
   if (sim_handles_add(&registry.configs, config, &config->id))
      return -ENOMEM;
   if (config->id > MAX_CONFIGS) {
      sim_handles_remove(&registry.configs, config->id);
      return -ENOSPC;
   }

   config->id++;
   sim_tree_add_file(sim_tree_add_folder(registry.folder, config->uuid), "id", "%u\n", config->id);
   sim_trace("# config %u added uuid=%s", config->id, config->uuid);
   return (int)config->id;
}

int
sim_config_add(const char uuid[SIM_UUID_B], const struct sim_user_list lists[SIM_NUM_LISTS])
{
   bool has_registers = false;

   if (sim_injection.paranoid)
      return -EACCES;
   for (unsigned i = 0; i < SIM_NUM_LISTS; i++)
      has_registers |= lists[i].address && lists[i].count;
   if (!has_registers || !is_uuid(uuid))
      return -EINVAL;

   struct sim_oa_config *config = calloc(1, sizeof(*config));
   if (!config)
      return -ENOMEM;
   config->references = 1;
   memcpy(config->uuid, uuid, SIM_UUID_B);

   int result = 0;
   for (unsigned i = 0; !result && i < SIM_NUM_LISTS; i++)
      result = read_list(config, i, lists[i]);
   if (!result)
      result = publish(config);
   if (result < 0)
      sim_config_unref(config);
   return result;
}

int
sim_config_remove(uint64_t id)
{
   struct sim_oa_config *config = sim_config_get(id);

   if (sim_injection.paranoid)
      return -EACCES;
   if (!config)
      return -ENOENT;

   sim_tree_remove_folder(registry.folder, config->uuid);
   sim_trace("# config %u removed uuid=%s", config->id, config->uuid);
   sim_handles_remove(&registry.configs, config->id - 1);
   sim_config_unref(config);
   return 0;
}

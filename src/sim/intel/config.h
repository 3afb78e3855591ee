/* SPDX-License-Identifier: MIT */

/* OA configs: the register lists that programs give to the kernel. */

#ifndef SIM_INTEL_CONFIG_H
#define SIM_INTEL_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

#include "util/array.h"

#define SIM_UUID_B             36
#define SIM_NUM_PECS           64
#define SIM_NUM_FLEX_REGISTERS 7

/* xe has one list, in which a register of any kind may be. */
enum sim_register_list {
   SIM_LIST_MUX,
   SIM_LIST_BOOLEAN,
   SIM_LIST_FLEX,
   SIM_LIST_ANY,
   SIM_NUM_LISTS,
};

struct sim_register {
   uint32_t offset, value;
};

struct sim_user_list {
   uint64_t address;
   uint32_t count;
};

struct sim_oa_config {
   unsigned references;
   uint32_t id;
   char uuid[SIM_UUID_B + 1];
   struct gp_array lists[SIM_NUM_LISTS]; /* of struct sim_register */

   /* What the registers come to. */
   uint32_t flex[SIM_NUM_FLEX_REGISTERS];
   uint32_t flex_written; /* a bit for each */
   uint32_t pec_selects[SIM_NUM_PECS];
   bool has_signals; /* the mux or the boolean counters are set up */
};

/* Adds the folder in sysfs that lists the configs. */
void
sim_config_add_folder(void);

/* Returns the new id or a negative errno. */
int
sim_config_add(const char uuid[SIM_UUID_B], const struct sim_user_list lists[SIM_NUM_LISTS]);

/* Returns 0 or a negative errno. A stream keeps the config that it uses. */
int
sim_config_remove(uint64_t id);

/* These return NULL if there is none. */
struct sim_oa_config *
sim_config_get(uint64_t id);
struct sim_oa_config *
sim_config_find(const char uuid[SIM_UUID_B]);

/* The highest id that may be in use. */
uint32_t
sim_config_get_last_id(void);

void
sim_config_unref(struct sim_oa_config *config);

#endif

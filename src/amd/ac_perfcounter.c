/* SPDX-License-Identifier: MIT */

/* Which instances of a block a chip has, and how to address them. The rules are those of
 * BuildInstanceMapping, BuildGrbmGfxIndex and BuildMuxselEncoding in PAL's gfx*PerfExperiment.cpp.
 */

#include "amd/ac_perfcounter.h"

#include <errno.h>

#include "amd/ac_family.h"
#include "registers/amd_perfmon.h"
#include "util/list_text.h"

#define RMI_BANKS 2

/* The muxsel instance of the RLC's user data registers. */
#define USER_DATA_INSTANCE 4

const struct ac_block *
ac_chip_get_block(const struct ac_chip *chip, uint32_t id)
{
   if (ac_block_get_max_event(chip, id) < 0)
      return NULL;

   for (uint32_t i = 0; i < ac_num_blocks; i++) {
      if (ac_blocks[i].id == id && (ac_blocks[i].generations & BITFIELD_BIT(chip->gfx_level)))
         return &ac_blocks[i];
   }
   return NULL;
}

static uint32_t
get_rbs_per_sa(const struct ac_chip *chip)
{
   return DIV_ROUND_UP(MAX2(chip->desc.num_rb, 1), chip->desc.num_se * chip->desc.num_sa_per_se);
}

static uint32_t
get_instances_per_scope(const struct ac_chip *chip, const struct ac_block *block)
{
   switch (block->count) {
   case AC_COUNT_CUS:
      return chip->cus_per_sa;
   case AC_COUNT_WGPS:
      return chip->cus_per_sa / 2;
   case AC_COUNT_RBS:
      return get_rbs_per_sa(chip);
   case AC_COUNT_RMI_PER_RB:
      return get_rbs_per_sa(chip) * RMI_BANKS;
   case AC_COUNT_RMI_PER_TWO_RBS:
      return ALIGN_UP(get_rbs_per_sa(chip), RMI_BANKS);
   case AC_COUNT_L2:
      return chip->desc.num_l2;
   case AC_COUNT_GL2A:
      return chip->family->num_gl2a;
   case AC_COUNT_EA:
      return chip->family->num_ea;
   case AC_COUNT_SDMA:
      return chip->family->num_sdma;
   default:
      return block->count;
   }
}

static uint32_t
get_scopes_per_se(const struct ac_chip *chip, const struct ac_block *block)
{
   return block->scope == AC_SCOPE_SA ? chip->desc.num_sa_per_se : 1;
}

uint32_t
ac_block_get_num_instances(const struct ac_chip *chip, const struct ac_block *block)
{
   const uint32_t num_se = block->scope == AC_SCOPE_GLOBAL ? 1 : __builtin_popcount(chip->se_mask);

   return num_se * get_scopes_per_se(chip, block) * get_instances_per_scope(chip, block);
}

static uint32_t
get_physical_se(const struct ac_chip *chip, uint32_t active_se)
{
   uint32_t mask = chip->se_mask;

   while (active_se--)
      mask &= mask - 1;
   return __builtin_ctz(mask);
}

static bool
has_rb(const struct ac_chip *chip, const struct ac_location *at, uint32_t rb)
{
   const uint32_t bit = (at->se * chip->desc.num_sa_per_se + at->sa) * get_rbs_per_sa(chip) + rb;
   const uint64_t mask = chip->desc.rb_enabled_mask;

   return !mask || (bit < 64 && (mask >> bit & 1));
}

static bool
is_present(const struct ac_chip *chip, const struct ac_block *block, const struct ac_location *at)
{
   const uint32_t cu_mask = chip->desc.cu_mask[at->se][at->sa];

   if (block->scope == AC_SCOPE_SA && !cu_mask)
      return false;

   switch (block->count) {
   case AC_COUNT_CUS:
      return cu_mask >> at->index & 1;
   case AC_COUNT_WGPS:
      return cu_mask >> 2 * at->index & 3;
   case AC_COUNT_RBS:
   case AC_COUNT_RMI_PER_TWO_RBS:
      return has_rb(chip, at, at->index);
   case AC_COUNT_RMI_PER_RB:
      return has_rb(chip, at, at->index / RMI_BANKS);
   case AC_COUNT_L2:
      return !(chip->desc.l2_disabled_mask >> at->index & 1);
   default:
      return true;
   }
}

/* Inside an array the GRBM does not count units in a row: it counts WGPs outwards from the SPI. */
static uint32_t
get_wgp_grbm_instance(const struct ac_chip *chip, uint32_t wgp, uint32_t unit)
{
   const bool is_far = wgp >= chip->family->near_wgps;

   return REG_FIELD(GRBM_INSTANCE_WGP_UNIT, unit) | REG_FIELD(GRBM_INSTANCE_FAR_SIDE, is_far) |
          REG_FIELD(GRBM_INSTANCE_WGP, is_far ? wgp - chip->family->near_wgps : wgp);
}

static void
set_addresses(const struct ac_chip *chip, const struct ac_block *block, struct ac_location *at)
{
   uint32_t grbm_instance = at->index;

   at->muxsel_instance = at->index;
   at->first_module = block->banked ? at->index % 2 * block->num_modules : 0;

   if (block->count == AC_COUNT_CUS) {
      grbm_instance = get_wgp_grbm_instance(chip, at->index / 2, at->index % 2);
   } else if (block->count == AC_COUNT_WGPS) {
      /* The muxsel numbers a WGP by its first CU. */
      grbm_instance = get_wgp_grbm_instance(chip, at->index, 0);
      at->muxsel_instance = 2 * at->index;
   } else if (block->count == AC_COUNT_RMI_PER_RB || block->count == AC_COUNT_RMI_PER_TWO_RBS) {
      grbm_instance = at->muxsel_instance = at->index / RMI_BANKS;
      at->first_wire = 2 * at->first_module;
   } else if (block->style == AC_STYLE_USER_DATA) {
      at->muxsel_instance = USER_DATA_INSTANCE;
      at->first_wire = at->index;
   } else if (block->scope == AC_SCOPE_GLOBAL_PER_SE) {
      /* From gfx11 PAL writes 0 for every engine, which cannot tell them apart. */
      at->muxsel_instance = at->se;
   }

   at->grbm_gfx_index = REG_FIELD(GRBM_SE_INDEX, at->se) | REG_FIELD(GRBM_SA_INDEX, at->sa) |
                        REG_FIELD(GRBM_INSTANCE_INDEX, grbm_instance);
   if (block->scope != AC_SCOPE_SA)
      at->grbm_gfx_index |= GRBM_SA_BROADCAST;
   if (block->scope == AC_SCOPE_GLOBAL)
      at->grbm_gfx_index |= GRBM_SE_BROADCAST;
   /* An SQG hands its selects to every SQ of its engine. */
   if (block->style == AC_STYLE_SQG)
      at->grbm_gfx_index |= GRBM_INSTANCE_BROADCAST;
}

bool
ac_block_locate(const struct ac_chip *chip, const struct ac_block *block, uint32_t instance,
                struct ac_location *out)
{
   if (instance >= ac_block_get_num_instances(chip, block))
      return false;

   const uint32_t per_scope = get_instances_per_scope(chip, block);
   const uint32_t scopes_per_se = get_scopes_per_se(chip, block);
   const uint32_t scope = instance / per_scope;

   *out = (struct ac_location){
      .se = block->scope == AC_SCOPE_GLOBAL ? 0 : get_physical_se(chip, scope / scopes_per_se),
      .sa = scope % scopes_per_se,
      .index = instance % per_scope,
   };
   set_addresses(chip, block, out);
   return is_present(chip, block, out);
}

static int
explain_missing_block(const struct ac_chip *chip, const char *name, char reason[GP_REASON_B])
{
   char names[GP_REASON_B - 128] = "";

   for (uint32_t id = 0; id < AC_NUM_BLOCK_IDS; id++) {
      if (ac_chip_get_block(chip, id))
         gp_list_append(names, sizeof(names), ac_block_get_name(id));
   }
   snprintf(reason, GP_REASON_B, "%s cannot stream a block named %s; it can stream %s",
            chip->family->name, name, *names ? names : "none");
   return -ENOENT;
}

int
ac_check_event(const struct gpuprof_chip *base, struct gp_event *event, char reason[GP_REASON_B])
{
   const struct ac_chip *chip = ac_chip(base);
   const int id = ac_block_find_id(event->block);
   const struct ac_block *block = id < 0 ? NULL : ac_chip_get_block(chip, id);

   return block ? ac_check_block_event(chip, block, event, reason)
                : explain_missing_block(chip, event->block, reason);
}

int
ac_check_block_event(const struct ac_chip *chip, const struct ac_block *block,
                     struct gp_event *event, char reason[GP_REASON_B])
{
   const enum ac_block_id id = block->id;

   strncpy(event->block, ac_block_get_name(id), sizeof(event->block) - 1);

   const uint32_t max_event = ac_block_get_max_event(chip, id);
   if (event->id > max_event) {
      snprintf(reason, GP_REASON_B, "event 0x%x is out of range: %s has events 0 to 0x%x on %s",
               event->id, event->block, max_event, chip->family->name);
      return -ERANGE;
   }

   struct ac_location location;
   if (event->instance == GP_ALL_INSTANCES ||
       ac_block_locate(chip, block, event->instance, &location))
      return 0;

   const uint32_t num_instances = ac_block_get_num_instances(chip, block);
   snprintf(reason, GP_REASON_B, "instance %u is %s: %s has instances 0 to %u on this %s",
            event->instance, event->instance < num_instances ? "harvested" : "out of range",
            event->block, num_instances - 1, chip->family->name);
   return -ERANGE;
}

int
ac_compare_signals(const void *left, const void *right)
{
   const struct gp_event *a = &((const struct gp_signal *)left)->event;
   const struct gp_event *b = &((const struct gp_signal *)right)->event;
   const int by_block = strcmp(a->block, b->block);

   if (by_block)
      return by_block;
   return a->id != b->id ? (int)(a->id - b->id) : (int)(a->instance - b->instance);
}

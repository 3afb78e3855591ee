/* SPDX-License-Identifier: MIT */

#include "sim/amd/select.h"

#include "registers/amd_perfmon.h"
#include "sim/amd/events.h"
#include "sim/amd/gpu.h"

#define MAX_SELECTS 16
#define ALL_SIMDS   0xf

/* Any mode but 0, which accumulates, is not modelled. */
#define PERF_MODES 0xff000000u

/* GRBM_GFX_INDEX's instance, for the units of a WGP. */
#define WGP_INDEX_UNIT   0x03u
#define WGP_INDEX_WGP    0x1cu
#define WGP_INDEX_IS_FAR 0x20u

struct unit_selects {
   uint32_t values[MAX_SELECTS];
   uint8_t simds[MAX_SELECTS]; /* which of a WGP's SIMDs have been given that value */
};

/* Where a register leads. */
struct route {
   const struct sim_amd_block *block;
   uint8_t select;
   uint8_t part; /* which instance of DMA, or half of an RMI */
};

static struct {
   struct unit_selects units[SIM_AMD_NUM_BLOCK_IDS][SIM_AMD_MAX_SES][SIM_AMD_MAX_SAS]
                            [SIM_AMD_MAX_INSTANCES];
   struct route routes[SI_UCONFIG_PERF_REG_END / 4];
   const struct sim_amd_block *muxsel_blocks[2][32]; /* in SE segments and the global one */
   bool has_routes;
} all_wiring[SIM_MAX_DEVICES];
#define wiring SIM_PER_DEVICE(all_wiring)

static bool
is_shader_block(const struct sim_amd_block *block)
{
   return block->id == SIM_SQ || block->id == SIM_SQ_WGP;
}

static void
add_routes(const struct sim_amd_block *block)
{
   unsigned num_selects = block->id == SIM_SQ_WGP ? 2 * block->num_wires : block->num_wires;
   unsigned num_parts = block->id == SIM_DMA || block->id == SIM_RMI ? 2 : 1;

   wiring.muxsel_blocks[sim_amd_streams_globally(block)][block->muxsel_block] = block;

   for (unsigned i = 0; i < num_parts * num_selects; i++) {
      uint32_t offset =
         is_shader_block(block) ? block->selects[0][0] + 4 * i : block->selects[i / 2][i % 2];
      wiring.routes[offset / 4] = (struct route){block, i % num_selects, i / num_selects};
   }
}

static void
build_routes(void)
{
   for (unsigned id = 0; !wiring.has_routes && id < SIM_AMD_NUM_BLOCK_IDS; id++) {
      const struct sim_amd_block *block = sim_amd_get_block(sim_gpu.chip, id);
      if (block && block->num_wires)
         add_routes(block);
   }
   wiring.has_routes = true;
}

const struct sim_amd_block *
sim_select_get_block(uint32_t offset)
{
   build_routes();
   return offset < SI_UCONFIG_PERF_REG_END ? wiring.routes[offset / 4].block : NULL;
}

static struct unit_selects *
get_selects(const struct sim_amd_unit *unit)
{
   return &wiring.units[unit->block->id][unit->se][unit->sa][unit->index];
}

/* The index that names a WGP, with 0 for the unit within it. */
static uint32_t
encode_wgp(unsigned wgp)
{
   unsigned num_near = sim_gpu.chip->count.near_wgps;

   if (wgp < num_near)
      return REG_FIELD(WGP_INDEX_WGP, wgp);
   return REG_FIELD(WGP_INDEX_WGP, wgp - num_near) | WGP_INDEX_IS_FAR;
}

/* The SIMDs of an instance that a write reaches; all or none outside SQ_WGP. */
static unsigned
get_reach(const struct sim_amd_block *block, unsigned part, unsigned index, uint32_t grbm_index)
{
   uint32_t wanted = REG_FIELD_GET(GRBM_INSTANCE_INDEX, grbm_index), own = index;

   if (block->id == SIM_DMA)
      return index == part ? ALL_SIMDS : 0;
   if (block->id == SIM_RMI && index % 2 != part)
      return 0;
   if (grbm_index & GRBM_INSTANCE_BROADCAST)
      return ALL_SIMDS;
   if (block->id == SIM_SQ_WGP)
      return (wanted & ~WGP_INDEX_UNIT) == encode_wgp(index) ? BITFIELD_BIT(wanted & WGP_INDEX_UNIT)
                                                             : 0;

   if (block->id == SIM_RMI)
      own = index / 2;
   else if (block->instances == SIM_PER_CU)
      own = encode_wgp(index / 2) | index % 2;
   return wanted == own ? ALL_SIMDS : 0;
}

void
sim_select_visit(const struct sim_amd_block *block, unsigned part, uint32_t grbm_index,
                 sim_unit_visitor *visit, void *data)
{
   unsigned count = sim_amd_count_instances(sim_gpu.chip, block);
   bool has_se = block->scope >= SIM_SCOPE_SE, has_sa = block->scope >= SIM_SCOPE_SA;
   bool any_se = !has_se || grbm_index & GRBM_SE_BROADCAST;
   bool any_sa = !has_sa || grbm_index & GRBM_SA_BROADCAST;
   struct sim_amd_unit unit = {block};

   for (unit.se = 0; unit.se < (has_se ? sim_gpu.chip->count.ses : 1); unit.se++) {
      for (unit.sa = 0; unit.sa < (has_sa ? sim_gpu.chip->count.sas_per_se : 1); unit.sa++) {
         bool is_named = (any_se || unit.se == REG_FIELD_GET(GRBM_SE_INDEX, grbm_index)) &&
                         (any_sa || unit.sa == REG_FIELD_GET(GRBM_SA_INDEX, grbm_index));

         for (unit.index = 0; is_named && unit.index < count; unit.index++) {
            unsigned simds = get_reach(block, part, unit.index, grbm_index);
            if (simds)
               visit(&unit, simds, data);
         }
      }
   }
}

struct select_write {
   unsigned select;
   uint32_t value;
};

static void
write_unit(const struct sim_amd_unit *unit, unsigned simds, void *data)
{
   const struct select_write *write = data;
   struct unit_selects *selects = get_selects(unit);

   if (selects->values[write->select] == write->value)
      simds |= selects->simds[write->select];
   selects->values[write->select] = write->value;
   selects->simds[write->select] = simds;
}

void
sim_select_write(uint32_t offset, uint32_t value, uint32_t grbm_index)
{
   if (!sim_select_get_block(offset))
      return;

   const struct route *route = &wiring.routes[offset / 4];
   sim_select_visit(route->block, route->part, grbm_index, write_unit,
                    &(struct select_write){route->select, value});
}

unsigned
sim_select_count_quarters(uint32_t select, unsigned simds)
{
   if (!sim_amd_is_sqc_event(sim_gpu.generation, REG_FIELD_GET(SQ_PERF_SEL, select)))
      return __builtin_popcount(simds);
   return sim_gpu.generation == SIM_GFX10_1 ? __builtin_popcount(select & SQ_GFX101_SQC_BANK_MASK)
                                            : 4;
}

/* PAL's union MuxselEncoding. */
struct sim_muxsel
sim_muxsel_decode(unsigned segment, uint16_t bits)
{
   if (sim_gpu.generation >= SIM_GFX11)
      return (struct sim_muxsel){bits >> 11, bits >> 10 & 1, bits >> 5 & 0x1f, bits & 0x1f};
   if (segment == SIM_GLOBAL_SEGMENT)
      return (struct sim_muxsel){bits >> 6 & 0x1f, 0, bits >> 11, bits & 0x3f};
   return (struct sim_muxsel){bits >> 6 & 0xf, bits >> 10 & 1, bits >> 11, bits & 0x3f};
}

/* Finds the unit, and makes the muxsel's counter one of that unit's own. */
static bool
find_unit(unsigned segment, struct sim_muxsel *muxsel, struct sim_amd_unit *unit)
{
   bool is_global = segment == SIM_GLOBAL_SEGMENT;

   build_routes();
   *unit = (struct sim_amd_unit){wiring.muxsel_blocks[is_global][muxsel->block],
                                 is_global ? 0 : segment, muxsel->sa, muxsel->instance};
   if (!unit->block)
      return false;

   if (unit->block->id == SIM_GE_SE) {
      unit->se = muxsel->instance;
      unit->index = 0;
   } else if (unit->block->id == SIM_SQ_WGP) {
      if (muxsel->instance % 2)
         return false;
      unit->index = muxsel->instance / 2;
   } else if (unit->block->id == SIM_RMI) {
      if (muxsel->counter >= 8)
         return false;
      /* gfx10.1 numbers the second half's counters first. */
      unit->index =
         2 * muxsel->instance + (muxsel->counter / 4 ^ (sim_gpu.generation == SIM_GFX10_1));
      muxsel->counter %= 4;
   }
   return sim_amd_has_unit(sim_gpu.chip, unit) && muxsel->counter / 2 < unit->block->num_wires;
}

/* SQ has a select for each wire. SQ_WGP has one for each half, unless the first takes both. */
static bool
resolve_shader(const struct unit_selects *selects, unsigned counter,
               struct sim_selection *selection)
{
   unsigned select = counter / 2;

   if (selection->unit.block->id == SIM_SQ_WGP)
      select = sim_mode_is_32_bit(REG_FIELD_GET(SQ_SPM_MODE, selects->values[counter & ~1u]))
                  ? counter & ~1u
                  : counter;

   uint32_t value = selects->values[select];
   selection->event = REG_FIELD_GET(SQ_PERF_SEL, value);
   selection->mode = REG_FIELD_GET(SQ_SPM_MODE, value);
   selection->quarters = sim_select_count_quarters(value, selects->simds[select]);

   if (selection->unit.block->id == SIM_SQ && !sim_mode_is_32_bit(selection->mode))
      return false;
   return !(value & PERF_MODES);
}

/* SELECT feeds the module's first wire and SELECT1 its second. The mode in SELECT is for both. */
static bool
resolve_generic(const struct unit_selects *selects, unsigned counter,
                struct sim_selection *selection)
{
   unsigned wire = counter / 2;
   uint32_t value = selects->values[wire];

   selection->mode = REG_FIELD_GET(PERF_CNTR_MODE, selects->values[wire & ~1u]);
   selection->event = counter % 2 && !sim_mode_is_32_bit(selection->mode)
                         ? REG_FIELD_GET(PERF_SEL_HIGH, value)
                         : REG_FIELD_GET(PERF_SEL_LOW, value);
   return !(value & PERF_MODES);
}

bool
sim_select_resolve(unsigned segment, struct sim_muxsel muxsel, struct sim_selection *selection)
{
   *selection = (struct sim_selection){.quarters = 4};
   if (!find_unit(segment, &muxsel, &selection->unit))
      return false;

   const struct unit_selects *selects = get_selects(&selection->unit);
   bool is_valid = is_shader_block(selection->unit.block)
                      ? resolve_shader(selects, muxsel.counter, selection)
                      : resolve_generic(selects, muxsel.counter, selection);

   return is_valid && selection->mode != SPM_MODE_OFF && selection->mode <= SPM_MODE_32BIT_NO_CLAMP;
}

/* SPDX-License-Identifier: MIT */

/* Sources: Mesa, src/amd/registers/gfx{9,10,103,11}.json; PAL, src/core/hw/gfxip/gfx12/chip/ and
 * the SQ_TT_* values in gfx9/chip/gfx9_plus_merged_enum.h; Linux, SQ_THREAD_TRACE_TOKEN_TYPE and
 * SQ_THREAD_TRACE_REG_TYPE in vega10_enum.h.
 */

#include "sim/amd/sqtt_setup.h"

#include "registers/field.h"
#include "sim/amd/gpu.h"

#define PAGE_BITS 12

#define GFX9_ADDR_HI      0x0000000fu
#define GFX9_CU_SEL       0x0000001fu
#define GFX9_SH_SEL       0x00000020u
#define GFX9_VM_ID_MASK   0x00003000u
#define GFX9_MASK_VS      0x00000038u
#define GFX9_MASK_CS      0x001c0000u
#define GFX9_MODE         0x00600000u
#define GFX9_TOKEN_REG    0x00000004u
#define GFX9_TOKEN_WAVES  0x00000048u
#define GFX9_TOKEN_EVENT  0x00000080u
#define GFX9_TOKEN_REG_CS 0x00008000u
#define GFX9_REG_USERDATA 0x00080000u
#define GFX9_REG_SHDEC    0x00400000u
#define WHOLE_SIZE        0x003fffffu

#define SIZE_BASE_HI       0x0000000fu
#define SIZE_PAGES         0x3fffff00u
#define MASK_SIMD_SEL      0x00000003u
#define MASK_WGP_SEL       0x000000f0u
#define MASK_SA_SEL        0x00000200u
#define MASK_INCLUDE_VS    0x00000800u
#define MASK_INCLUDE_GS    0x00001000u
#define MASK_INCLUDE_CS    0x00010000u
#define EXCLUDE_WAVES      0x00000010u /* from gfx11 on */
#define EXCLUDE_REG        0x00000040u
#define EXCLUDE_EVENT      0x00000080u
#define INCLUDE_BOP_EVENTS 0x00001000u
#define INCLUDE_SHDEC      0x00020000u
#define INCLUDE_GFXUDEC    0x00040000u
#define INCLUDE_COMP       0x00080000u
#define CTRL_MODE          0x00000003u
#define CTRL_ALL_VMID      0x00000004u
#define CTRL_RT_FREQ       0x00030000u

#define GFX12_BASE_HI              0x00001fffu
#define GFX12_EXCLUDE_REALTIME     0x00000800u
#define GFX12_INCLUDE_BOP_EVENTS   0x00002000u
#define GFX12_EXCLUDE_BARRIER_WAIT 0x00004000u

/* gfx12 has no choice of period, and no source gives it. */
#define GFX12_REALTIME_PERIOD_CLK 4096

#define ROW(name, ...) [SIM_SQTT_##name] = {"SQ_THREAD_TRACE_" #name, {__VA_ARGS__}}

/* clang-format off */
static const struct {
   const char *name;
   uint32_t offsets[SIM_AMD_NUM_GENERATIONS];
} known[SIM_SQTT_NUM_REGISTERS] = {
   /*                gfx9     gfx10.1 gfx10.3 gfx11    gfx12 */
   ROW(BASE,         0x30cc0, 0x8d00, 0x8d00, 0x367a0, 0x3679c),
   ROW(BASE_HI,      0x30cdc, 0,      0,      0,       0x367a0),
   ROW(SIZE,         0x30cc4, 0x8d04, 0x8d04, 0x367a4, 0x36798),
   ROW(MASK,         0x30cc8, 0x8d14, 0x8d14, 0x367b4, 0x367b4),
   ROW(TOKEN_MASK,   0x30ccc, 0x8d18, 0x8d18, 0x367b8, 0x367b8),
   ROW(CTRL,         0x30cd4, 0x8d1c, 0x8d1c, 0x367b0, 0x367b0),
   ROW(MODE,         0x30cd8, 0,      0,      0,       0),
   ROW(WPTR,         0x30ce4, 0x8d10, 0x8d10, 0x367bc, 0x367bc),
   ROW(STATUS,       0x30ce8, 0x8d20, 0x8d20, 0x367d0, 0x367d0),
   ROW(STATUS2,      0,       0,      0x8d3c, 0x367d4, 0x367d4),
   ROW(DROPPED_CNTR, 0,       0x8d24, 0x8d24, 0x367e8, 0x367e8),
   ROW(CNTR,         0x30cf0, 0,      0,      0,       0),
};
/* clang-format on */

enum sim_sqtt_register
sim_sqtt_find_register(uint32_t offset)
{
   for (unsigned i = 0; offset && i < SIM_SQTT_NUM_REGISTERS; i++) {
      if (known[i].offsets[sim_gpu.generation] == offset)
         return i;
   }
   return SIM_SQTT_NUM_REGISTERS;
}

const char *
sim_sqtt_get_register_name(uint32_t offset)
{
   enum sim_sqtt_register found = sim_sqtt_find_register(offset);

   return found < SIM_SQTT_NUM_REGISTERS ? known[found].name : NULL;
}

static unsigned
bit_if(unsigned subject, bool is_wanted)
{
   return is_wanted ? BITFIELD_BIT(subject) : 0;
}

static uint64_t
get_address(uint64_t high, uint32_t low)
{
   return (high << 32 | low) << PAGE_BITS;
}

static struct sim_sqtt_setup
read_gfx9_setup(const uint32_t *registers)
{
   uint32_t mode = registers[SIM_SQTT_MODE], mask = registers[SIM_SQTT_MASK];
   uint32_t tokens = registers[SIM_SQTT_TOKEN_MASK];
   bool has_waves = (tokens & GFX9_TOKEN_WAVES) == GFX9_TOKEN_WAVES;
   bool has_registers = tokens & GFX9_TOKEN_REG;

   return (struct sim_sqtt_setup){
      .is_on = mode & GFX9_MODE,
      .address = get_address(registers[SIM_SQTT_BASE_HI] & GFX9_ADDR_HI, registers[SIM_SQTT_BASE]),
      .size_B = (uint64_t)(registers[SIM_SQTT_SIZE] & WHOLE_SIZE) << PAGE_BITS,
      .traced = {.sa = REG_FIELD_GET(GFX9_SH_SEL, mask), .unit = mask & GFX9_CU_SEL},
      .subjects = bit_if(SIM_WORK_DISPATCH, has_waves && mode & GFX9_MASK_CS) |
                  bit_if(SIM_WORK_ASYNC_DISPATCH, has_waves && mode & GFX9_MASK_CS) |
                  bit_if(SIM_WORK_LEGACY_DRAW, has_waves && mode & GFX9_MASK_VS) |
                  bit_if(SIM_SQTT_USERDATA, has_registers && tokens & GFX9_REG_USERDATA) |
                  bit_if(SIM_SQTT_COMPUTE_REGISTERS, tokens & GFX9_TOKEN_REG_CS) |
                  bit_if(SIM_SQTT_GRAPHICS_REGISTERS, has_registers && tokens & GFX9_REG_SHDEC) |
                  bit_if(SIM_SQTT_EVENTS, tokens & GFX9_TOKEN_EVENT),
      .sees_all_processes = mask & GFX9_VM_ID_MASK,
   };
}

/* User data is in the address block gfxudec of Linux's gc_*_offset.h. */
static unsigned
read_subjects(uint32_t mask, uint32_t tokens)
{
   uint32_t stages = sim_gpu.generation >= SIM_GFX11 && tokens & EXCLUDE_WAVES ? 0 : mask;
   uint32_t classes = tokens & EXCLUDE_REG ? 0 : tokens;
   uint32_t bottom =
      sim_gpu.generation == SIM_GFX12 ? GFX12_INCLUDE_BOP_EVENTS : INCLUDE_BOP_EVENTS;

   return bit_if(SIM_WORK_DISPATCH, stages & MASK_INCLUDE_CS) |
          bit_if(SIM_WORK_ASYNC_DISPATCH, stages & MASK_INCLUDE_CS) |
          bit_if(SIM_WORK_NGG_DRAW, stages & MASK_INCLUDE_GS) |
          bit_if(SIM_WORK_LEGACY_DRAW, stages & MASK_INCLUDE_VS) |
          bit_if(SIM_SQTT_USERDATA, classes & INCLUDE_GFXUDEC) |
          bit_if(SIM_SQTT_COMPUTE_REGISTERS, classes & INCLUDE_COMP) |
          bit_if(SIM_SQTT_GRAPHICS_REGISTERS, classes & INCLUDE_SHDEC) |
          bit_if(SIM_SQTT_EVENTS, !(tokens & EXCLUDE_EVENT)) |
          bit_if(SIM_SQTT_BOTTOM_EVENTS, !(tokens & EXCLUDE_EVENT) && tokens & bottom);
}

struct sim_sqtt_setup
sim_sqtt_read_setup(const uint32_t registers[SIM_SQTT_NUM_REGISTERS])
{
   static const uint32_t periods_clk[4] = {0, 1024, 4096};
   uint32_t control = registers[SIM_SQTT_CTRL], mask = registers[SIM_SQTT_MASK];
   uint32_t size = registers[SIM_SQTT_SIZE], tokens = registers[SIM_SQTT_TOKEN_MASK];

   if (sim_gpu.generation == SIM_GFX9)
      return read_gfx9_setup(registers);

   struct sim_sqtt_setup setup = {
      .is_on = control & CTRL_MODE,
      .traced = {REG_FIELD_GET(MASK_SA_SEL, mask), REG_FIELD_GET(MASK_WGP_SEL, mask),
                 REG_FIELD_GET(MASK_SIMD_SEL, mask)},
      .subjects = read_subjects(mask, tokens),
   };

   if (sim_gpu.generation == SIM_GFX12) {
      setup.address =
         get_address(registers[SIM_SQTT_BASE_HI] & GFX12_BASE_HI, registers[SIM_SQTT_BASE]);
      setup.size_B = (uint64_t)(size & WHOLE_SIZE) << PAGE_BITS;
      setup.realtime_period_clk = tokens & GFX12_EXCLUDE_REALTIME ? 0 : GFX12_REALTIME_PERIOD_CLK;
      setup.excludes_barrier_wait = tokens & GFX12_EXCLUDE_BARRIER_WAIT;
   } else {
      setup.address = get_address(size & SIZE_BASE_HI, registers[SIM_SQTT_BASE]);
      setup.size_B = (uint64_t)REG_FIELD_GET(SIZE_PAGES, size) << PAGE_BITS;
      setup.realtime_period_clk = periods_clk[REG_FIELD_GET(CTRL_RT_FREQ, control)];
      setup.sees_all_processes = control & CTRL_ALL_VMID;
   }
   return setup;
}

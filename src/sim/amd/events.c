/* SPDX-License-Identifier: MIT */

#include "sim/amd/events.h"

#include "sim/amd/model.h"
#include "util/macros.h"

#define NO (-1)

#define ANY_WORK   (~0u)
#define NO_WORK    0u
#define ONLY(kind) BITFIELD_BIT(SIM_WORK_##kind)

#define TRUE_TO(measure, kinds) \
   SIM_##measure,               \
   {                            \
      .work_kinds = (kinds)     \
   }
#define SHARE(measure, parent, low, high, base)        \
   SIM_##measure,                                      \
   {                                                   \
      {                                                \
         SIM_BASE_##parent, low, high, SIM_BASE_##base \
      }                                                \
   }
#define PART(parent, low, high) SHARE(SHARE, parent, low, high, NONE)

/* Event ids are for gfx10.1, 10.3, 11 and 12. Sources: GPUPerfAPI,
 * source/auto_generated/gpu_perf_api_counter_generator/gpa_hw_counter_gfx*.cc; PAL,
 * src/core/hw/gfxip/gfx9/chip/gfx9_plus_merged_enum.h and its gfx12 twin. The shares are invented.
 *
 * The rows of SQ_WGP are those of SQ on gfx10, which has the same events once per engine.
 */
/* clang-format off */
static const struct sim_amd_event events[] = {
   {SIM_CPF,     {0x000, 0x000, 0x000, 0x000}, PART(NONE, 1000, 1000)},
   {SIM_CPF,     {0x018, 0x018, 0x018, 0x018}, SHARE(SHARE, NONE, 920, 1000, BUSY)},
   {SIM_GRBM,    {0x000, 0x000, 0x000, 0x000}, PART(NONE, 1000, 1000)},
   {SIM_GRBM,    {0x002, 0x002, 0x002, 0x002}, PART(BUSY, 1000, 1000)},

   /* Cycles, busy cycles, waves, threads, waves in flight and their cycles. */
   {SIM_SQ_WGP,  {0x002, 0x002, 0x002, 0x002}, PART(NONE, 1000, 1000)},
   {SIM_SQ_WGP,  {0x003, 0x003, 0x003, 0x003}, PART(BUSY, 800, 1000)},
   {SIM_SQ_WGP,  {0x004, 0x004, 0x004, 0x004}, TRUE_TO(WAVES, ANY_WORK)},
   {SIM_SQ_WGP,  {0x005, 0x005, 0x005, 0x005}, TRUE_TO(WAVES_32, ANY_WORK)},
   {SIM_SQ_WGP,  {0x006, 0x006, 0x006, 0x006}, TRUE_TO(WAVES_64, ANY_WORK)},
   {SIM_SQ_WGP,  {0x008, 0x008, 0x008, 0x008}, TRUE_TO(THREADS, ANY_WORK)},
   {SIM_SQ_WGP,  {0x007, 0x007, 0x007, 0x007}, SHARE(LEVEL, NONE, 10000, 56000, WAVE_LEVEL)},
   {SIM_SQ_WGP,  {0x01a, 0x01a, 0x018, 0x018}, PART(WAVE_LEVEL, 1000, 1000)},
   {SIM_SQ,      {NO,    NO,    0x00f, 0x00e}, PART(NONE, 1000, 1000)},
   {SIM_SQ,      {NO,    NO,    0x010, 0x00f}, PART(BUSY, 800, 1000)},
   {SIM_SQ,      {NO,    NO,    0x014, 0x013}, TRUE_TO(WAVES, ANY_WORK)},
   {SIM_SQ,      {NO,    NO,    0x015, 0x014}, TRUE_TO(WAVES_32, ANY_WORK)},
   {SIM_SQ,      {NO,    NO,    0x016, 0x015}, TRUE_TO(WAVES_64, ANY_WORK)},
   {SIM_SQ,      {NO,    NO,    0x018, 0x016}, TRUE_TO(THREADS, ANY_WORK)},
   {SIM_SQ,      {NO,    NO,    0x017, NO   }, SHARE(LEVEL, NONE, 10000, 56000, WAVE_LEVEL)},
   {SIM_SQ,      {NO,    NO,    0x011, 0x010}, PART(WAVE_LEVEL, 1000, 1000)},
   {SIM_SQ,      {NO,    NO,    NO,    0x02c}, SHARE(LEVEL, NONE, 400, 1000, NONE)},

   /* VALU instructions, their cycles, and those times the active lanes. */
   {SIM_SQ_WGP,  {0x040, 0x040, 0x03e, 0x032}, SHARE(SHARE_PER_WGP, BUSY, 400, 2500, VALU)},
   {SIM_SQ_WGP,  {0x075, 0x075, 0x067, 0x063}, SHARE(SHARE, VALU, 1000, 1400, VALU_CYCLES)},
   {SIM_SQ_WGP,  {0x052, 0x052, 0x050, 0x044}, PART(VALU_CYCLES, 18000, 31000)},
   /* Waits for LDS, and its bank conflicts. */
   {SIM_SQ_WGP,  {0x01f, 0x01f, 0x01d, NO   }, SHARE(SHARE_PER_WAVE, BUSY, 10, 150, NONE)},
   {SIM_SQ_WGP,  {0x11d, 0x11d, 0x100, 0x120}, SHARE(SHARE_PER_WGP, BUSY, 20, 600, NONE)},
   /* Instruction and scalar cache: requests, hits, misses and duplicate misses. */
   {SIM_SQ_WGP,  {0x12b, 0x12b, 0x10d, 0x12d}, SHARE(SHARE_PER_WGP, BUSY, 1500, 3200, ICACHE)},
   {SIM_SQ_WGP,  {0x12c, 0x12c, 0x10e, 0x12e}, PART(ICACHE, 800, 880)},
   {SIM_SQ_WGP,  {0x12d, 0x12d, 0x10f, 0x12f}, PART(ICACHE, 5, 80)},
   {SIM_SQ_WGP,  {0x12e, 0x12e, 0x110, 0x130}, PART(ICACHE, 2, 40)},
   {SIM_SQ_WGP,  {0x14e, 0x14e, 0x125, 0x145}, SHARE(SHARE_PER_WGP, BUSY, 200, 900, DCACHE)},
   {SIM_SQ_WGP,  {0x14f, 0x14f, 0x126, 0x146}, PART(DCACHE, 550, 720)},
   {SIM_SQ_WGP,  {0x150, 0x150, 0x127, 0x147}, PART(DCACHE, 20, 200)},
   {SIM_SQ_WGP,  {0x151, 0x151, 0x128, 0x148}, PART(DCACHE, 10, 80)},

   /* Groups and waves of dispatches on each kind of queue, then waves by stage: GS, VS, and those
    * that never run here (HS, ES, LS, PS).
    */
   {SIM_SPI,     {0x02e, 0x02e, 0x027, 0x027}, TRUE_TO(GROUPS, ONLY(DISPATCH))},
   {SIM_SPI,     {0x031, 0x031, 0x02a, 0x02a}, TRUE_TO(WAVES, ONLY(DISPATCH))},
   {SIM_SPI,     {0x034, 0x034, 0x02f, 0x02f}, TRUE_TO(GROUPS, ONLY(ASYNC_DISPATCH))},
   {SIM_SPI,     {0x037, 0x037, 0x032, 0x032}, TRUE_TO(WAVES, ONLY(ASYNC_DISPATCH))},
   {SIM_SPI,     {0x015, 0x015, 0x005, 0x005}, TRUE_TO(WAVES, ONLY(NGG_DRAW))},
   {SIM_SPI,     {0x009, 0x009, NO,    NO   }, TRUE_TO(WAVES, ONLY(LEGACY_DRAW))},
   {SIM_SPI,     {0x029, 0x029, 0x01b, 0x01b}, TRUE_TO(WAVES, NO_WORK)},
   {SIM_SPI,     {0x13a, 0x13a, NO,    NO   }, TRUE_TO(WAVES, NO_WORK)},
   {SIM_SPI,     {0x146, 0x146, NO,    NO   }, TRUE_TO(WAVES, NO_WORK)},
   {SIM_SPI,     {0x050, 0x050, 0x049, 0x049}, TRUE_TO(WAVES, NO_WORK)},
   {SIM_SPI,     {0x051, 0x051, 0x04a, 0x04a}, TRUE_TO(WAVES, NO_WORK)},
   {SIM_SPI,     {0x052, 0x052, 0x04b, 0x04b}, TRUE_TO(WAVES, NO_WORK)},
   {SIM_SPI,     {0x053, 0x053, 0x04c, 0x04c}, TRUE_TO(WAVES, NO_WORK)},

   /* Vertices: ES, VS, HS. */
   {SIM_GE,      {0x0d3, NO,    NO,    NO   }, TRUE_TO(THREADS, ONLY(NGG_DRAW))},
   {SIM_GE,      {0x113, NO,    NO,    NO   }, TRUE_TO(THREADS, ONLY(LEGACY_DRAW))},
   {SIM_GE,      {0x0e3, NO,    NO,    NO   }, TRUE_TO(THREADS, NO_WORK)},
   {SIM_GE_SE,   {NO,    0x049, 0x00c, 0x00b}, TRUE_TO(THREADS, ONLY(NGG_DRAW))},
   {SIM_GE_SE,   {NO,    0x06f, NO,    NO   }, TRUE_TO(THREADS, ONLY(LEGACY_DRAW))},
   {SIM_GE_SE,   {NO,    0x056, 0x017, 0x016}, TRUE_TO(THREADS, NO_WORK)},

   /* Busy and stalled; L0 and L1 requests and misses. */
   {SIM_TA,      {0x00f, 0x00f, 0x00f, 0x00f}, PART(BUSY, 250, 900)},
   {SIM_TCP,     {0x024, 0x024, 0x027, 0x027}, PART(BUSY, 10, 200)},
   {SIM_TCP,     {0x009, 0x009, 0x009, 0x009}, SHARE(SHARE, BUSY, 200, 900, L0)},
   {SIM_TCP,     {0x012, 0x012, 0x011, 0x011}, PART(L0, 80, 550)},
   {SIM_GL1C,    {0x00e, 0x00e, 0x00e, 0x01e}, SHARE(SHARE, BUSY, 200, 800, L1)},
   {SIM_GL1C,    {0x012, 0x012, 0x012, NO   }, PART(L1, 300, 750)},

   /* L2 requests and misses. Its traffic stays under 8 bytes a clock, the peak of the narrowest
    * channel. Reads of 32, 64, 96, 128 and 256 bytes, then compressed ones of 128 and 256.
    */
   {SIM_GL2C,    {0x003, 0x003, 0x003, 0x003}, SHARE(SHARE, BUSY, 300, 800, L2)},
   {SIM_GL2C,    {0x023, 0x02b, 0x02b, 0x02a}, SHARE(SHARE, L2, 50, 250, L2_MISS)},
   {SIM_GL2C,    {0x059, 0x063, 0x063, 0x092}, PART(L2_MISS, 30, 80)},
   {SIM_GL2C,    {0x05a, 0x064, 0x064, 0x093}, PART(L2_MISS, 50, 130)},
   {SIM_GL2C,    {0x05b, 0x065, 0x065, NO   }, PART(L2_MISS, 10, 40)},
   {SIM_GL2C,    {0x05c, 0x066, 0x066, 0x094}, PART(L2_MISS, 30, 80)},
   {SIM_GL2C,    {NO,    NO,    NO,    0x095}, PART(L2_MISS, 5, 15)},
   {SIM_GL2C,    {NO,    NO,    NO,    0x096}, PART(L2_MISS, 5, 15)},
   {SIM_GL2C,    {NO,    NO,    NO,    0x097}, PART(L2_MISS, 2, 10)},
   /* Writes: all, 32, 64, 128 and 256 bytes, then compressed ones of 128 and 256. */
   {SIM_GL2C,    {0x04b, 0x053, 0x053, 0x06c}, SHARE(SHARE, L2_MISS, 50, 140, L2_WRITE)},
   {SIM_GL2C,    {NO,    NO,    NO,    0x071}, PART(L2_WRITE, 150, 300)},
   {SIM_GL2C,    {0x04c, 0x055, 0x055, 0x072}, PART(L2_WRITE, 250, 500)},
   {SIM_GL2C,    {NO,    NO,    NO,    0x073}, PART(L2_WRITE, 40, 90)},
   {SIM_GL2C,    {NO,    NO,    NO,    0x074}, PART(L2_WRITE, 10, 30)},
   {SIM_GL2C,    {NO,    NO,    NO,    0x075}, PART(L2_WRITE, 20, 50)},
   {SIM_GL2C,    {NO,    NO,    NO,    0x076}, PART(L2_WRITE, 10, 30)},
   {SIM_GL2C,    {0x04f, 0x058, 0x058, 0x07a}, PART(BUSY, 5, 120)},

   /* Requests of 32 bytes to memory and to PCIe. */
   {SIM_EA,      {0x037, 0x037, 0x037, NO   }, PART(BUSY, 40, 200)},
   {SIM_EA,      {0x039, 0x039, 0x039, NO   }, PART(BUSY, 2, 15)},
   {SIM_EA_SE,   {NO,    NO,    NO,    0x001}, PART(BUSY, 2, 8)},
   {SIM_EA_SE,   {NO,    NO,    NO,    0x002}, PART(BUSY, 1, 6)},

   /* Primitives, then those culled in five ways, clipped, and left over. */
   {SIM_PA,      {0x008, 0x008, 0x008, 0x008}, SHARE(SHARE, BUSY, 100, 700, PRIMITIVES)},
   {SIM_PA,      {0x00e, 0x00e, 0x00e, 0x00e}, PART(PRIMITIVES, 20, 100)},
   {SIM_PA,      {0x036, 0x036, 0x036, 0x036}, PART(PRIMITIVES, 20, 80)},
   {SIM_PA,      {0x037, 0x037, 0x037, 0x037}, PART(PRIMITIVES, 100, 250)},
   {SIM_PA,      {0x038, 0x038, 0x038, 0x038}, PART(PRIMITIVES, 10, 40)},
   {SIM_PA,      {0x039, 0x039, 0x039, 0x039}, PART(PRIMITIVES, 10, 30)},
   {SIM_PA,      {0x015, 0x015, 0x015, 0x215}, PART(PRIMITIVES, 10, 60)},
   {SIM_PA,      {0x03d, 0x03d, 0x03d, 0x03d}, PART(PRIMITIVES, 300, 500)},

   /* Tiles and those culled in two ways; quads and those left by HiZ and early Z. */
   {SIM_DB,      {0x004, 0x004, 0x004, NO   }, SHARE(SHARE, BUSY, 100, 600, TILES)},
   {SIM_DB,      {0x00f, 0x00f, 0x00f, NO   }, PART(TILES, 100, 500)},
   {SIM_DB,      {0x01c, 0x01c, 0x01c, NO   }, PART(TILES, 50, 300)},
   {SIM_SC,      {0x09f, 0x09f, 0x09f, 0x09f}, SHARE(SHARE, BUSY, 400, 900, QUADS)},
   {SIM_SC,      {0x0eb, 0x0eb, 0x0eb, 0x0eb}, PART(QUADS, 300, 400)},
   {SIM_SC,      {0x0ec, 0x0ec, NO,    NO   }, PART(QUADS, 100, 200)},
   {SIM_SC,      {0x0ed, 0x0ed, NO,    NO   }, PART(QUADS, 100, 200)},
   {SIM_SC,      {0x0ee, 0x0ee, NO,    NO   }, PART(QUADS, 100, 200)},
   {SIM_SC,      {0x103, 0x103, 0x103, 0x103}, PART(QUADS, 100, 280)},
};

/* The other level events, first and last of each run: PAL, IsSqLevelEvent() and
 * IsSqWgpLevelEvent() in gfx9PerfExperiment.cpp and gfx12PerfExperiment.cpp.
 */
#define GFX10_LEVELS \
   {{0x61, 0x66}, {0x68, 0x68}, {0xb0, 0xbf}, {0x131, 0x135}, {0x190, 0x190}, {0x192, 0x192}, \
    {0x195, 0x195}, {0x197, 0x197}}
static const uint16_t level_runs[SIM_AMD_NUM_GENERATIONS][8][2] = {
   [SIM_GFX10_1] = GFX10_LEVELS,
   [SIM_GFX10_3] = GFX10_LEVELS,
   [SIM_GFX11] = {{0x56, 0x5b}, {0x5d, 0x5d}, {0x98, 0xa7}, {0x113, 0x117}},
   [SIM_GFX12] = {{0x4a, 0x4e}, {0x50, 0x50}, {0x92, 0xa1}, {0xd9, 0xda}, {0xfa, 0xfa},
                  {0xfc, 0xfc}, {0x133, 0x137}},
};

static const struct sim_amd_event
   other_level  = {0, {0}, SHARE(LEVEL, NONE, 2000, 40000, NONE)},
   other_shader = {0, {0}, SHARE(SHARE_PER_WGP, BUSY, 20, 600, NONE)},
   wide         = {0, {0}, PART(BUSY, 20000, 90000)},
   other        = {0, {0}, PART(BUSY, 20, 600)};
/* clang-format on */

static bool
is_other_level(enum sim_amd_generation generation, unsigned id)
{
   for (size_t i = 0; i < ARRAY_SIZE(level_runs[0]); i++) {
      if (id && id >= level_runs[generation][i][0] && id <= level_runs[generation][i][1])
         return true;
   }
   return false;
}

const struct sim_amd_event *
sim_amd_describe_event(enum sim_amd_generation generation, enum sim_amd_block_id block, unsigned id)
{
   if (block == SIM_SQ && generation < SIM_GFX11)
      block = SIM_SQ_WGP;

   for (const struct sim_amd_event *event = events; event < events + ARRAY_SIZE(events); event++) {
      if (event->block == block && event->ids[generation - SIM_GFX10_1] == (int)id)
         return event;
   }

   if (id == SIM_AMD_WIDE_EVENT)
      return &wide;
   if (block != SIM_SQ_WGP)
      return &other;
   return is_other_level(generation, id) ? &other_level : &other_shader;
}

const struct sim_amd_event *
sim_amd_get_parent(const struct sim_amd_event *event)
{
   for (size_t i = 0; event->parent != SIM_BASE_NONE && i < ARRAY_SIZE(events); i++) {
      if (events[i].measure <= SIM_LEVEL && events[i].base == event->parent)
         return &events[i];
   }
   return NULL;
}

bool
sim_amd_is_sqc_event(enum sim_amd_generation generation, unsigned id)
{
   /* The first SQC_PERF_SEL_* in PAL's enums. */
   static const unsigned first[SIM_AMD_NUM_GENERATIONS] = {
      [SIM_GFX10_1] = 0x113, 0x113, 0x100, 0x120};

   return id >= first[generation];
}

/* SPDX-License-Identifier: MIT */

/* The names of the blocks, and what is known about their events. */

#include <errno.h>

#include "amd/ac_family.h"
#include "amd/ac_perfcounter.h"
#include "util/ascii.h"

#define NONE (-1)

/* The last event id, by enum ac_event_set. Source: the *MaxPerfEventIds tables of PAL's
 * gfx9_plus_merged_enum.h and gfx12_merged_enum.h, and its gfx*PerfCtrInfo.cpp for ATC_L2, EA, GUS
 * and GCVML2. The other names are those of Mesa's ac_perfcounter.c and of the registers.
 */
/* clang-format off */
#define BLOCK(name, other_name, ...) [AC_BLOCK_##name] = {#name, other_name, {__VA_ARGS__}}

static const struct {
   const char *name;
   const char *other_name;
   int16_t max_event[AC_NUM_EVENT_SETS];
} blocks[AC_NUM_BLOCK_IDS] = {
   /*                           nv10  nv21  nv22   rmb  nv31  nv33   phx  halo  nv48 */
   BLOCK(ATC_L2,   NULL,           8, NONE, NONE,    8, NONE, NONE, NONE, NONE, NONE),
   BLOCK(CB,       NULL,         452,  452,  452,  452,  313,  313,  313,  313,  315),
   BLOCK(CHA,      NULL,          44,   39,   39,   31,   39,   39,   31,   31,   25),
   BLOCK(CHC,      NULL,          34,   39,   39,   39,   43,   43,   43,   43,   94),
   BLOCK(CHCG,     NULL,          34,   39,   39, NONE,   43,   43, NONE, NONE, NONE),
   BLOCK(CPC,      NULL,          46,   46,   46,   46,   55,   55,   55,   55,   55),
   BLOCK(CPF,      NULL,          39,   39,   39,   39,   43,   43,   43,   43,   43),
   BLOCK(CPG,      NULL,          81,   81,   81,   81,   91,   91,   91,   91,   95),
   BLOCK(DB,       NULL,         369,  390,  390,  390,  387,  387,  387,  392,  441),
   BLOCK(EA,       "GCEA",        88,   89,   89,   89,   86,   86,   86,   86, NONE),
   BLOCK(EA_CPWD,  "GCEA_CPWD", NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,   32),
   BLOCK(EA_SE,    "GCEA_SE",   NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,   32),
   BLOCK(GCR,      NULL,          93,  141,  109,  109,  154,  154,  125,  125,  151),
   BLOCK(GDS,      NULL,         120,  120,  120,  120,  147,  147,  147,  147, NONE),
   BLOCK(GE,       "GE1",        314,   39,   39,   39,   39,   39,   39,   39,   54),
   BLOCK(GE2_DIST, "GE_DIST",   NONE,   62,   62,   62,  100,  100,  100,  100,  188),
   BLOCK(GE2_SE,   "GE_SE",     NONE,  138,  138,  138,   87,   87,   87,   87,  103),
   BLOCK(GL1A,     NULL,          35,   23,   23,   23,   23,   23,   23,   23,   21),
   BLOCK(GL1C,     NULL,          63,   82,   82,   82,   83,   83,   83,   83,  121),
   BLOCK(GL1XA,    NULL,        NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,   21),
   BLOCK(GL1XC,    NULL,        NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,  109),
   BLOCK(GL2A,     NULL,          90,   90,   90,   90,  107,  107,  107,  107,  114),
   BLOCK(GL2C,     NULL,         234,  253,  253,  253,  258,  258,  258,  270,  249),
   BLOCK(GRBM,     NULL,          46,   46,   46,   46,   49,   49,   49,   49,   51),
   BLOCK(GUS,      NULL,         175,  175,  175, NONE,  175,  175, NONE, NONE, NONE),
   BLOCK(PA_PH,    "PH",         959,  991,  991,  991, 1023, 1023, 1023, 1023, NONE),
   BLOCK(PA_SC,    "SC",         551,  577,  577,  577,  664,  666,  666,  674,  821),
   BLOCK(PA_SU,    "PA",         265,  275,  275,  275,  310,  310,  310,  310,  828),
   BLOCK(PC,       NULL,        NONE, NONE, NONE, NONE,   44,   46,   46,   46,  164),
   BLOCK(RLC_USER, NULL,        NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,    0),
   BLOCK(RMI,      NULL,         257,  257,  257,  257,  138,  138,  138,  138, NONE),
   BLOCK(SDMA,     "DMA",        100,  127,  127,  127,  100,  100,  100,  100,  125),
   BLOCK(SPI,      NULL,         328,  331,  331,  331,  283,  283,  283,  283,  318),
   BLOCK(SQ,       "SQG",        511,  511,  511,  511,   36,   36,   36,   36,   45),
   BLOCK(SQ_WGP,   NULL,        NONE, NONE, NONE, NONE,  511,  511,  511,  511,  511),
   BLOCK(SX,       NULL,         224,  224,  224,  224,   81,   81,   81,   81,   81),
   BLOCK(TA,       NULL,         225,  235,  235,  235,  235,  235,  235,  235,  254),
   BLOCK(TCP,      NULL,          76,   60,   60,   60,   77,   77,   77,   78,   99),
   BLOCK(TD,       NULL,          60,  191,  191,  191,  196,  196,  196,  207,  271),
   BLOCK(GCVML2,   "VML2",        90,   90,   90,   90,   90,   90,   90,   90,   90),
   BLOCK(WGS,      NULL,        NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,   55),
};
/* clang-format on */

/* Source: IsSqLevelEvent and IsSqWgpLevelEvent in PAL's gfx*PerfExperiment.cpp. It tests the four
 * UTCL ids on gfx10.3 too, though they are gfx10.1's. A user data register holds a value, so it is
 * a level as well.
 */
static const struct {
   enum ac_block_id block;
   enum ac_gfx_level first_level, last_level;
   uint16_t first, last;
} level_events[] = {
   {AC_BLOCK_SQ, AC_GFX10_1, AC_GFX10_3, 0x007, 0x007}, /* LEVEL_WAVES */
   {AC_BLOCK_SQ, AC_GFX10_1, AC_GFX10_3, 0x061, 0x066}, /* INST_LEVEL_* */
   {AC_BLOCK_SQ, AC_GFX10_1, AC_GFX10_3, 0x068, 0x068}, /* IFETCH_LEVEL */
   {AC_BLOCK_SQ, AC_GFX10_1, AC_GFX10_3, 0x0b0, 0x0bf}, /* USER_LEVEL* */
   {AC_BLOCK_SQ, AC_GFX10_1, AC_GFX10_3, 0x131, 0x135}, /* *CACHE_*INFLIGHT_LEVEL */
   {AC_BLOCK_SQ, AC_GFX10_1, AC_GFX10_3, 0x190, 0x190}, /* *CACHE_UTCL*_INFLIGHT_LEVEL */
   {AC_BLOCK_SQ, AC_GFX10_1, AC_GFX10_3, 0x192, 0x192},
   {AC_BLOCK_SQ, AC_GFX10_1, AC_GFX10_3, 0x195, 0x195},
   {AC_BLOCK_SQ, AC_GFX10_1, AC_GFX10_3, 0x197, 0x197},
   {AC_BLOCK_SQ, AC_GFX11, AC_GFX11_5, 0x017, 0x017},     /* LEVEL_WAVES */
   {AC_BLOCK_SQ, AC_GFX12, AC_GFX12, 0x02c, 0x02c},       /* LEVEL_WGP_ACTIVE */
   {AC_BLOCK_SQ_WGP, AC_GFX11, AC_GFX12, 0x007, 0x007},   /* LEVEL_WAVES */
   {AC_BLOCK_SQ_WGP, AC_GFX11, AC_GFX11_5, 0x056, 0x05b}, /* INST_LEVEL_* */
   {AC_BLOCK_SQ_WGP, AC_GFX11, AC_GFX11_5, 0x05d, 0x05d}, /* IFETCH_LEVEL */
   {AC_BLOCK_SQ_WGP, AC_GFX11, AC_GFX11_5, 0x098, 0x0a7}, /* USER_LEVEL* */
   {AC_BLOCK_SQ_WGP, AC_GFX11, AC_GFX11_5, 0x113, 0x117}, /* *CACHE_*INFLIGHT_LEVEL */
   {AC_BLOCK_SQ_WGP, AC_GFX12, AC_GFX12, 0x04a, 0x04e},   /* INST_LEVEL_* */
   {AC_BLOCK_SQ_WGP, AC_GFX12, AC_GFX12, 0x050, 0x050},   /* IFETCH_LEVEL */
   {AC_BLOCK_SQ_WGP, AC_GFX12, AC_GFX12, 0x092, 0x0a1},   /* USER_LEVEL* */
   {AC_BLOCK_SQ_WGP, AC_GFX12, AC_GFX12, 0x0d9, 0x0da},   /* INSTS_VEC32_LEVEL_LDS* */
   {AC_BLOCK_SQ_WGP, AC_GFX12, AC_GFX12, 0x0fa, 0x0fa},
   {AC_BLOCK_SQ_WGP, AC_GFX12, AC_GFX12, 0x0fc, 0x0fc},
   {AC_BLOCK_SQ_WGP, AC_GFX12, AC_GFX12, 0x133, 0x137}, /* *CACHE_*INFLIGHT_LEVEL */
   {AC_BLOCK_RLC_USER, AC_GFX12, AC_GFX12, 0, 0},
};

const char *
ac_block_get_name(uint32_t id)
{
   return id < AC_NUM_BLOCK_IDS ? blocks[id].name : NULL;
}

int
ac_block_find_id(const char *name)
{
   for (int id = 0; id < AC_NUM_BLOCK_IDS; id++) {
      if ((blocks[id].name && gp_ascii_equals(name, blocks[id].name)) ||
          (blocks[id].other_name && gp_ascii_equals(name, blocks[id].other_name)))
         return id;
   }
   return -ENOENT;
}

int
ac_block_get_max_event(const struct ac_chip *chip, uint32_t id)
{
   const enum ac_event_set set = chip->family->event_set;

   return ac_block_get_name(id) && set != AC_EVENTS_NONE ? blocks[id].max_event[set] : NONE;
}

bool
ac_event_is_level(const struct ac_chip *chip, uint32_t id, uint32_t event)
{
   for (unsigned i = 0; i < ARRAY_SIZE(level_events); i++) {
      if (level_events[i].block == id && chip->gfx_level >= level_events[i].first_level &&
          chip->gfx_level <= level_events[i].last_level && event >= level_events[i].first &&
          event <= level_events[i].last)
         return true;
   }
   return false;
}

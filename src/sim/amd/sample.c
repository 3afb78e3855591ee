/* SPDX-License-Identifier: MIT */

#include "sim/amd/sample.h"

#include <errno.h>

#include "registers/amd_perfmon.h"
#include "sim/amd/select.h"
#include "sim/inject.h"

/* Source: PAL, FillMuxselRam() in gfx9PerfExperiment.cpp, BuildMuxselEncoding() in
 * gfx12PerfExperiment.cpp, and gfx12_merged_offset.h. Its profiler calls the timestamp the
 * realtime clock on every generation (gpuProfilerQueueFileLogger.cpp).
 */
#define GFX10_TIMESTAMP_MUXSEL             0xf0f0
#define RSPM_BLOCK                         31
#define RSPM_REFERENCE_CLOCK               2
#define RSPM_USER_DATA                     4
#define R_GFX12_RLC_SPM_GLOBAL_USER_DATA_0 0x372a0
#define NUM_USER_DATA                      4

enum channel_kind {
   CHANNEL_COUNTER,
   CHANNEL_REFERENCE_CLOCK,
   CHANNEL_USER_DATA,
};

/* Where 16 bits of a sample come from. */
struct channel {
   enum channel_kind kind;
   unsigned position; /* in the sample's values */
   unsigned part;     /* which 16 bits of the source */
   bool is_misplaced; /* a low half in an odd line, or the reverse */

   struct sim_selection selection;
   struct sim_amd_source source;
   bool is_enabled;
   int64_t count;
   int64_t level;
};

/* Returns false if the value is always 0. */
static bool
connect_channel(struct channel *channel, unsigned segment, unsigned line, uint16_t bits)
{
   struct sim_muxsel muxsel = sim_muxsel_decode(segment, bits);
   bool is_global = segment == SIM_GLOBAL_SEGMENT;

   if (is_global && sim_gpu.generation < SIM_GFX11 && bits == GFX10_TIMESTAMP_MUXSEL) {
      channel->kind = CHANNEL_REFERENCE_CLOCK;
      channel->part = channel->position % 4;
      return true;
   }

   bool is_rspm = is_global && sim_gpu.generation >= SIM_GFX11 && muxsel.block == RSPM_BLOCK;
   channel->part = muxsel.counter;
   if (is_rspm && muxsel.instance == RSPM_REFERENCE_CLOCK) {
      channel->kind = CHANNEL_REFERENCE_CLOCK;
      return muxsel.counter < 4;
   }

   channel->is_misplaced = muxsel.counter % 2 != line % 2;
   if (is_rspm && muxsel.instance == RSPM_USER_DATA) {
      channel->kind = CHANNEL_USER_DATA;
      return sim_gpu.generation == SIM_GFX12 && muxsel.counter < 2 * NUM_USER_DATA;
   }

   /* A wire carries two halves. */
   if (sim_injection.swap_wires)
      muxsel.counter ^= 2;
   if (!sim_select_resolve(segment, muxsel, &channel->selection))
      return false;
   channel->part = sim_mode_is_32_bit(channel->selection.mode) ? muxsel.counter % 2 : 0;
   sim_amd_source_init(&channel->source, sim_gpu.chip, &channel->selection.unit,
                       channel->selection.event);
   return true;
}

int
sim_sample_add_line(struct sim_sample *sample, unsigned segment, unsigned line,
                    const uint16_t muxsels[SIM_SPM_LINE_VALUES])
{
   unsigned first = gp_array_count(&sample->values, uint16_t);

   if (!gp_array_grow(&sample->values, SIM_SPM_LINE_B))
      return -ENOMEM;

   for (unsigned i = 0; i < SIM_SPM_LINE_VALUES; i++) {
      struct channel channel = {.position = first + i};

      if (connect_channel(&channel, segment, line, muxsels[i]) &&
          gp_array_append(&sample->channels, &channel, sizeof(channel)))
         return -ENOMEM;
   }
   return 0;
}

/* The enables that PAL's IssueBegin() sets. It does not say which blocks are windowed; here it is
 * all those inside a shader engine.
 */
bool
sim_block_sees_work(const struct sim_amd_block *block, const struct sim_amd_job *job,
                    const struct sim_amd_work *work)
{
   static const uint32_t stages[] = {
      [SIM_WORK_DISPATCH] = SQ_CTRL_CS_EN,
      [SIM_WORK_ASYNC_DISPATCH] = SQ_CTRL_CS_EN,
      [SIM_WORK_NGG_DRAW] = SQ_CTRL_GS_EN,
      [SIM_WORK_LEGACY_DRAW] = SQ_CTRL_GFX10_VS_EN,
   };
   bool is_gfx10 = sim_gpu.generation < SIM_GFX11;
   uint32_t stage = stages[work->kind];

   if (is_gfx10 && !(sim_gpu.registers[R_GFX10_RLC_PERFMON_CLK_CNTL / 4] & 1))
      return false;
   if (block->scope == SIM_SCOPE_GLOBAL)
      return true;
   if (stage == SQ_CTRL_CS_EN ? !(job->ring->registers[R_COMPUTE_PERFCOUNT_ENABLE / 4] & 1)
                              : !job->ring->draws_are_counted)
      return false;

   if (block->id == SIM_SQ_WGP)
      return sim_gpu.registers[R_SQ_PERFCOUNTER_CTRL / 4] & stage;
   if (block->id == SIM_SQ) {
      uint32_t control = is_gfx10 ? R_SQ_PERFCOUNTER_CTRL : R_GFX11_SQG_PERFCOUNTER_CTRL;
      return sim_gpu.registers[control / 4] & stage && sim_gpu_has_sqg_events();
   }
   return true;
}

uint64_t
sim_unit_miscount(const struct sim_amd_unit *unit, uint64_t count)
{
   if (!count ||
       (unit->block->scope != SIM_SCOPE_GLOBAL && sim_injection.dead_engines >> unit->se & 1) ||
       (unit->block->id == SIM_GL2C && sim_injection.dead_l2 >> unit->index & 1))
      return 0;
   return sim_inject_miscount(count);
}

void
sim_sample_set_work(struct sim_sample *sample, const struct sim_amd_job *job,
                    const struct sim_amd_work *work)
{
   gp_array_foreach(&sample->channels, struct channel, channel) {
      channel->is_enabled = channel->kind == CHANNEL_COUNTER &&
                            sim_block_sees_work(channel->selection.unit.block, job, work);
      if (channel->is_enabled)
         sim_amd_source_set_work(&channel->source, work);
   }
}

void
sim_sample_count(struct sim_sample *sample, uint32_t begin_clk, uint32_t end_clk)
{
   gp_array_foreach(&sample->channels, struct channel, channel) {
      uint64_t all =
         channel->is_enabled ? sim_amd_source_count(&channel->source, begin_clk, end_clk) : 0;
      int64_t seen = (int64_t)sim_unit_miscount(&channel->selection.unit,
                                                all * channel->selection.quarters / 4);

      /* A level's counter goes up and down, so it shows the level only if it is never cleared. */
      channel->count += seen - channel->level;
      if (sim_amd_source_is_level(&channel->source))
         channel->level = seen;
   }
}

/* The unclamped modes are also never cleared: PAL's AddSpmCounter(). */
static uint64_t
take_counter(struct channel *channel)
{
   unsigned mode = channel->selection.mode;
   int64_t count = channel->count, max = sim_mode_is_32_bit(mode) ? UINT32_MAX : UINT16_MAX;

   if (mode == SPM_MODE_16BIT_NO_CLAMP || mode == SPM_MODE_32BIT_NO_CLAMP)
      return count;

   channel->count = 0;
   return MIN2(MAX2(count, 0), max);
}

static uint16_t
take_value(struct channel *channel)
{
   switch (channel->kind) {
   case CHANNEL_REFERENCE_CLOCK:
      return sim_gpu_get_timestamp() >> 16 * channel->part;
   case CHANNEL_USER_DATA:
      return sim_gpu.registers[R_GFX12_RLC_SPM_GLOBAL_USER_DATA_0 / 4 + channel->part / 2] >>
             16 * (channel->part % 2);
   default:
      return take_counter(channel) >> 16 * channel->part;
   }
}

void
sim_sample_take(struct sim_sample *sample)
{
   gp_array_foreach(&sample->channels, struct channel, channel) {
      uint16_t value = take_value(channel);
      *gp_array_at(&sample->values, uint16_t, channel->position) =
         channel->is_misplaced ? ~value : value;
   }
}

void
sim_sample_finish(struct sim_sample *sample)
{
   gp_array_finish(&sample->values);
   gp_array_finish(&sample->channels);
}

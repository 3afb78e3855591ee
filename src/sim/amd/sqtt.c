/* SPDX-License-Identifier: MIT */

#include "sim/amd/sqtt.h"

#include <string.h>

#include "registers/amd_perfmon.h"
#include "sim/amd/registers.h"
#include "sim/amd/rules.h"
#include "sim/amd/sqtt_setup.h"
#include "sim/amd/waves.h"
#include "sim/inject.h"

/* Source: Mesa, src/amd/registers/gfx{9,103}.json. */
#define R_COMPUTE_THREAD_TRACE_ENABLE 0xb878
#define R_COMPUTE_USER_DATA_0         0xb900
#define STAGE_REGISTERS_B             0x100
#define STAGE_USER_DATA_B             0x30
#define WPTR_OFFSET                   0x1fffffffu
#define STATUS_FINISH_DONE            0x00fff000u
#define STATUS_FIRST_DONE             0x00001000u
#define STATUS_BUSY                   0x02000000u
#define STATUS2_BUF0_FULL             0x00000001u
#define GFX9_CTRL_RESET_BUFFER        0x80000000u
#define GFX9_STATUS_FIRST_DONE        0x00010000u
#define GFX9_STATUS_BUSY              0x40000000u
#define GFX9_STATUS_FULL              0x80000000u

/* Waves that find the buffer full are not encoded. Each counts as this many lost bytes. */
#define LOST_WAVE_B 16

struct unit {
   uint32_t registers[SIM_SQTT_NUM_REGISTERS];
   struct sim_sqtt_setup setup;
   struct sim_file *file;   /* whose address space has the buffer */
   uint64_t starter_id;     /* the job that switched it on */
   struct sim_amd_job *job; /* the one whose packet is being recorded */
   struct sim_tokens tokens;
   uint64_t written_B, lost_B, num_waves;
   bool is_finished;
};

static struct unit all_units[SIM_MAX_DEVICES][SIM_AMD_MAX_SES];
#define units SIM_PER_DEVICE(all_units)

#define foreach_unit(name) \
   for (struct unit * (name) = units; (name) < units + sim_gpu.chip->count.ses; (name)++)

/* The last line is never used: ac_is_sqtt_complete() in Mesa. */
static bool
is_full(const struct unit *unit)
{
   return unit->written_B + SIM_TOKENS_LINE_B >= unit->setup.size_B;
}

static void
write_line(struct sim_tokens *tokens, const void *line)
{
   struct unit *unit = container_of(tokens, struct unit, tokens);
   uint8_t garbage[SIM_TOKENS_LINE_B];

   if (unit->written_B / SIM_TOKENS_LINE_B + 1 == (uint64_t)sim_injection.corrupt_line) {
      for (size_t i = 0; i < sizeof(garbage); i++)
         garbage[i] = ~((const uint8_t *)line)[i];
      line = garbage;
   }

   if (is_full(unit))
      unit->lost_B += SIM_TOKENS_LINE_B;
   else if (unit->setup.is_on &&
            sim_job_write_for(&unit->job->base, unit->file, "the trace buffer",
                              unit->setup.address + unit->written_B, line, SIM_TOKENS_LINE_B))
      unit->written_B += SIM_TOKENS_LINE_B;
   else
      unit->setup.is_on = false;
}

/* Also makes the job the one that faults if the buffer cannot be written. */
static bool
records(struct unit *unit, struct sim_amd_job *job, unsigned subject)
{
   unit->job = job;
   return unit->setup.is_on && unit->setup.subjects & BITFIELD_BIT(subject) &&
          (unit->setup.sees_all_processes || unit->file == job->base.file);
}

static struct sim_pipe
get_pipe(const struct sim_amd_job *job)
{
   return sim_is_compute_job(job) ? (struct sim_pipe){1, job->ring - sim_gpu.rings - 1}
                                  : (struct sim_pipe){0, 0};
}

static bool
is_addressed(const struct unit *unit, const struct sim_amd_job *job)
{
   uint32_t index = sim_register_get_index(job);

   if (index & GRBM_SE_BROADCAST)
      return sim_amd_count_wgps(sim_gpu.chip, unit - units);
   return unit == units + MIN2(REG_FIELD_GET(GRBM_SE_INDEX, index), SIM_AMD_MAX_SES);
}

static void
switch_on(struct unit *unit, struct sim_amd_job *job, const struct sim_sqtt_setup *setup)
{
   unsigned se = unit - units, wgp = setup->traced.unit / (sim_gpu.generation == SIM_GFX9 ? 2 : 1);

   if (!(sim_amd_get_wgp_mask(sim_gpu.chip, se, setup->traced.sa) >> wgp & 1))
      sim_breach(job, SIM_RULE_TRACED_UNIT, "the traced unit %u of SE %u, SA %u is harvested",
                 setup->traced.unit, se, setup->traced.sa);
   if (!setup->size_B)
      sim_job_fault(&job->base, "the trace buffer of SE %u has no size", se);
   if (!sim_amd_count_wgps(sim_gpu.chip, se))
      return;

   unit->setup = *setup;
   unit->file = job->base.file;
   unit->starter_id = job->base.id;
   unit->job = job;
   unit->lost_B = unit->num_waves = 0;
   unit->is_finished = false;
   unit->tokens = (struct sim_tokens){write_line, sim_gpu.generation, sim_gpu_get_clocks_per_tick(),
                                      setup->realtime_period_clk};
   sim_tokens_begin(&unit->tokens, sim_gpu.now_clk, setup->traced, setup->excludes_barrier_wait);
}

/* A line that is not full when the unit is switched off is lost: only FINISH flushes it. */
static void
write_unit(struct unit *unit, struct sim_amd_job *job, enum sim_sqtt_register name, uint32_t value)
{
   unit->registers[name] = value;

   if (sim_gpu.generation == SIM_GFX12 && name == SIM_SQTT_WPTR)
      unit->written_B = (uint64_t)(value & WPTR_OFFSET) * SIM_TOKENS_LINE_B;
   else if (sim_gpu.generation == SIM_GFX9
               ? name == SIM_SQTT_CTRL && value & GFX9_CTRL_RESET_BUFFER
               : name == SIM_SQTT_BASE && sim_gpu.generation < SIM_GFX12)
      unit->written_B = 0;

   if (name != (sim_gpu.generation == SIM_GFX9 ? SIM_SQTT_MODE : SIM_SQTT_CTRL))
      return;

   const struct sim_sqtt_setup setup = sim_sqtt_read_setup(unit->registers);
   if (!setup.is_on)
      unit->setup.is_on = false;
   else if (!unit->setup.is_on)
      switch_on(unit, job, &setup);
}

/* Of the shader registers, those before each stage's user data have tokens. */
static bool
find_subject(uint32_t offset, enum sim_sqtt_subject *subject)
{
   if (sim_is_userdata_register(offset)) {
      *subject = SIM_SQTT_USERDATA;
      return !sim_injection.drop_markers;
   }
   if (sim_is_compute_register(offset)) {
      *subject = SIM_SQTT_COMPUTE_REGISTERS;
      return offset < R_COMPUTE_USER_DATA_0;
   }
   *subject = SIM_SQTT_GRAPHICS_REGISTERS;
   return offset >= SI_SH_REG_OFFSET && offset < R_COMPUTE_THREAD_TRACE_ENABLE &&
          offset % STAGE_REGISTERS_B < STAGE_USER_DATA_B;
}

void
sim_sqtt_write(struct sim_amd_job *job, uint32_t offset, uint32_t value)
{
   enum sim_sqtt_register name = sim_sqtt_find_register(offset);
   enum sim_sqtt_subject subject;
   bool has_token = find_subject(offset, &subject);

   foreach_unit(unit) {
      if (name < SIM_SQTT_NUM_REGISTERS && is_addressed(unit, job))
         write_unit(unit, job, name, value);
      else if (has_token && records(unit, job, subject) &&
               (subject != SIM_SQTT_USERDATA || is_addressed(unit, job)))
         sim_tokens_put_register(&unit->tokens, sim_gpu.now_clk, get_pipe(job), offset, value);
   }
}

static uint32_t
read_status(const struct unit *unit)
{
   if (sim_gpu.generation > SIM_GFX9)
      return (unit->is_finished ? STATUS_FIRST_DONE : 0) | (unit->setup.is_on ? STATUS_BUSY : 0);
   return (unit->is_finished ? GFX9_STATUS_FIRST_DONE : 0) |
          (unit->setup.is_on ? GFX9_STATUS_BUSY : 0) | (unit->lost_B ? GFX9_STATUS_FULL : 0);
}

static uint32_t
read_unit(const struct unit *unit, enum sim_sqtt_register name)
{
   /* On gfx11.0 the pointer starts at the buffer's address: PAL's waSqgTtWptrOffsetFixup. */
   uint64_t start = sim_amd_is_gfx11_0(sim_gpu.chip) ? unit->setup.address : 0;

   switch (name) {
   case SIM_SQTT_WPTR:
      return (start + unit->written_B) / SIM_TOKENS_LINE_B & WPTR_OFFSET;
   case SIM_SQTT_STATUS:
      return read_status(unit);
   case SIM_SQTT_STATUS2:
      return unit->lost_B ? STATUS2_BUF0_FULL : 0;
   case SIM_SQTT_DROPPED_CNTR:
      return MIN2(unit->lost_B, UINT32_MAX);
   case SIM_SQTT_CNTR:
      return MIN2((unit->written_B + unit->lost_B) / SIM_TOKENS_LINE_B, UINT32_MAX);
   default:
      return unit->registers[name];
   }
}

bool
sim_sqtt_read(const struct sim_amd_job *job, uint32_t offset, uint32_t *value)
{
   enum sim_sqtt_register name = sim_sqtt_find_register(offset);
   unsigned se = REG_FIELD_GET(GRBM_SE_INDEX, sim_register_get_index(job));

   if (name == SIM_SQTT_NUM_REGISTERS)
      return false;
   *value = sim_amd_count_wgps(sim_gpu.chip, se) ? read_unit(&units[se], name) : 0;
   return true;
}

/* PAL's waBadSqttFinishResults and Mesa's has_sqtt_rb_harvest_bug: VanGogh, Rembrandt, Navi23 and
 * Navi24.
 */
void
sim_sqtt_wait(struct sim_amd_job *job, uint32_t offset, uint32_t mask)
{
   const unsigned revisions = BITFIELD_BIT(1) | BITFIELD_BIT(3) | BITFIELD_BIT(4) | BITFIELD_BIT(5);

   if (sim_gpu.generation == SIM_GFX10_3 && revisions >> sim_gpu.chip->gc_version[2] & 1 &&
       sim_gpu.chip->missing_rbs && sim_sqtt_find_register(offset) == SIM_SQTT_STATUS &&
       mask & STATUS_FINISH_DONE)
      sim_breach(job, SIM_RULE_FINISH_DONE,
                 "a wait for FINISH_DONE may never end on this chip, which has harvested RBs");
}

void
sim_sqtt_event(struct sim_amd_job *job, unsigned type, bool is_end_of_pipe)
{
   if (!sim_gpu_has_sqg_events())
      return;

   if (type == V_028A90_THREAD_TRACE_START || type == V_028A90_THREAD_TRACE_STOP)
      job->ring->is_traced = type == V_028A90_THREAD_TRACE_START && !sim_is_compute_job(job);

   foreach_unit(unit) {
      if (records(unit, job, SIM_SQTT_EVENTS))
         sim_tokens_put_event(&unit->tokens, sim_gpu.now_clk, get_pipe(job), type, false);
      if (is_end_of_pipe && records(unit, job, SIM_SQTT_BOTTOM_EVENTS))
         sim_tokens_put_event(&unit->tokens, sim_gpu.now_clk, get_pipe(job), type, true);

      if (type == V_028A90_THREAD_TRACE_FINISH && unit->setup.is_on) {
         sim_tokens_flush(&unit->tokens);
         unit->is_finished = true;
      }
   }
}

/* Fills the rest of the buffer with tokens that say nothing. */
static void
overflow(struct unit *unit)
{
   static const uint8_t padding[SIM_TOKENS_LINE_B];

   sim_tokens_flush(&unit->tokens);
   while (unit->setup.is_on && !is_full(unit))
      write_line(&unit->tokens, padding);
}

static bool
is_dispatch(const struct sim_amd_work *work)
{
   return work->kind == SIM_WORK_DISPATCH || work->kind == SIM_WORK_ASYNC_DISPATCH;
}

static void
record_waves(struct unit *unit, const struct sim_amd_work *work)
{
   unsigned threads = MIN2(DIV_ROUND_UP(work->threads, work->waves), work->wave_size);
   struct sim_wave_change change;
   struct sim_waves waves;

   sim_waves_init(&waves, sim_gpu.chip, unit - units, work);
   while (unit->setup.is_on && !is_full(unit) && sim_waves_next(&waves, &change)) {
      uint64_t clk = sim_gpu.now_clk + change.clk;

      if (!change.is_start)
         sim_tokens_put_wave_end(&unit->tokens, clk, change.place);
      else if (++unit->num_waves == (uint64_t)sim_injection.overflow_wave)
         overflow(unit);
      else if (!sim_injection.dropped_wave || unit->num_waves % sim_injection.dropped_wave)
         sim_tokens_put_wave_start(&unit->tokens, clk, get_pipe(unit->job), change.place, threads,
                                   !is_dispatch(work));
   }
   unit->lost_B += (waves.count - waves.num_ended) * LOST_WAVE_B;
}

void
sim_sqtt_run_work(struct sim_amd_job *job, const struct sim_amd_work *work, uint32_t initiator)
{
   bool is_traced =
      job->ring->is_traced ||
      (is_dispatch(work) && job->ring->registers[R_COMPUTE_THREAD_TRACE_ENABLE / 4] & 1);

   foreach_unit(unit) {
      if (is_dispatch(work) && records(unit, job, SIM_SQTT_COMPUTE_REGISTERS))
         sim_tokens_put_dispatch(&unit->tokens, sim_gpu.now_clk, get_pipe(job), initiator);
      if (is_traced && work->waves && !(sim_injection.dead_engines >> (unit - units) & 1) &&
          records(unit, job, work->kind))
         record_waves(unit, work);
   }
}

void
sim_sqtt_end_job(struct sim_amd_job *job)
{
   /* A fault stands for a hang, and the reset that follows cleans up. */
   if (job->base.faulted)
      job->ring->is_traced = false;

   foreach_unit(unit) {
      if (unit->starter_id != job->base.id || !unit->setup.is_on)
         continue;

      if (job->base.faulted)
         unit->setup.is_on = false;
      else
         sim_breach(job, SIM_RULE_TRACE_LEFT_RUNNING,
                    "a thread trace is left running at the end of the job");
   }
}

void
sim_sqtt_forget_file(const struct sim_file *file)
{
   foreach_unit(unit) {
      if (unit->file == file)
         *unit = (struct unit){0};
   }
}

void
sim_sqtt_reset(void)
{
   memset(units, 0, sizeof(units));
}

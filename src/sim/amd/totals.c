/* SPDX-License-Identifier: MIT */

/* The work since the last reset is kept in a log, and a counter adds up its part of that when it is
 * read. So the many selects that nobody reads cost nothing.
 *
 * Source: PAL, AddCounter() and WriteStopAndSampleGlobalCounters() in
 * src/core/hw/gfxip/gfx9/gfx9PerfExperiment.cpp, and their gfx12 twins.
 */

#include "sim/amd/totals.h"

#include <inttypes.h>

#include "registers/amd_perfmon.h"
#include "sim/amd/registers.h"
#include "sim/amd/rules.h"
#include "sim/amd/sample.h"
#include "sim/amd/select.h"
#include "sim/amd/totals_map.h"
#include "sim/amd/uapi.h"

#define MAX_COUNTERS 16

/* A select with any of these streams, or does something other than add. */
#define OTHER_MODES 0xfff00000u

/* SQ_WGP's odd counters do not get the later events. */
#define SP_VALU_PENDING_QUEUE_STALL 0x1d9

enum role {
   ROLE_NONE,
   ROLE_SELECT,
   ROLE_LOW,
   ROLE_HIGH,
   ROLE_CONTROL
};

struct route {
   const struct sim_counter_run *run;
   const struct sim_amd_block *block;
   uint8_t counter;
   uint8_t role;
};

struct counter {
   uint32_t select;
   uint8_t simds;
   uint64_t first_work;
};

struct unit {
   struct counter counters[MAX_COUNTERS];
   unsigned shown; /* the counter in the registers of SIM_CFG */
};

struct logged_work {
   struct sim_amd_work work;
   uint64_t blocks; /* those that saw it, as bits */
};

/* Work is numbered from power-on. */
static struct {
   struct unit units[SIM_AMD_NUM_BLOCK_IDS][SIM_AMD_MAX_SES][SIM_AMD_MAX_SAS]
                    [SIM_AMD_MAX_INSTANCES];
   struct route routes[SI_UCONFIG_PERF_REG_END / 4];
   bool has_routes;

   unsigned state;                 /* PERFMON_STATE_* */
   const struct sim_amd_job *user; /* the running job that started them */
   uint64_t blocks_off;            /* by a switch of their own */
   struct gp_array log;
   uint64_t first_logged, next_work;
   uint64_t engines_sampled, others_sampled;
   uint64_t cleared[SIM_AMD_NUM_BLOCK_IDS];
} all_totals[SIM_MAX_DEVICES];
#define totals SIM_PER_DEVICE(all_totals)

static uint64_t
get_bit(enum sim_amd_block_id id)
{
   return UINT64_C(1) << id;
}

static void
add_routes(const struct sim_counter_run *run, const struct sim_amd_block *block)
{
   for (unsigned i = 0; i < run->count; i++) {
      uint32_t low = run->low + (run->form == SIM_CFG ? 0 : 8 * i);
      unsigned counter = run->first + i;

      totals.routes[(run->select + i * run->select_step_B) / 4] =
         (struct route){run, block, counter, ROLE_SELECT};
      totals.routes[low / 4] = (struct route){run, block, counter, ROLE_LOW};
      if (run->form != SIM_LO_ONLY)
         totals.routes[run->form == SIM_HI_LO ? low / 4 - 1 : low / 4 + 1] =
            (struct route){run, block, counter, ROLE_HIGH};
   }

   uint32_t control = block->id == SIM_RMI ? R_RMI_PERF_COUNTER_CNTL : run->control;
   if (control) {
      totals.routes[control / 4] = (struct route){run, block, 0, ROLE_CONTROL};
      totals.blocks_off |= get_bit(block->id);
   }
}

static struct route
get_route(uint32_t offset)
{
   for (unsigned i = 0; !totals.has_routes && i < sim_num_counter_runs; i++) {
      const struct sim_counter_run *run = &sim_counter_runs[i];
      const struct sim_amd_block *block = sim_amd_get_block(sim_gpu.chip, run->block);

      if (block && run->generations & BITFIELD_BIT(sim_gpu.generation))
         add_routes(run, block);
   }
   totals.has_routes = true;
   return offset < SI_UCONFIG_PERF_REG_END ? totals.routes[offset / 4] : (struct route){0};
}

static struct unit *
get_unit(const struct sim_amd_unit *unit)
{
   return &totals.units[unit->block->id][unit->se][unit->sa][unit->index];
}

struct access {
   struct route route;
   uint64_t value;
};

static void
write_unit(const struct sim_amd_unit *place, unsigned simds, void *data)
{
   const struct access *access = data;
   struct unit *unit = get_unit(place);
   struct counter *counter = &unit->counters[access->route.counter];

   if (access->route.role == ROLE_CONTROL)
      unit->shown = REG_FIELD_GET(RSLT_CNTL_COUNTER_SELECT, access->value);
   else if (counter->select == access->value)
      counter->simds |= simds;
   else
      *counter = (struct counter){access->value, simds, totals.next_work};
}

static void
switch_block(enum sim_amd_block_id id, uint32_t value)
{
   totals.blocks_off |= get_bit(id);
   if (value & (id == SIM_RMI ? RMI_EVENT_BASED_PERF_EN_SEL : RSLT_CNTL_ENABLE_ANY))
      totals.blocks_off &= ~get_bit(id);
   if (value & BLOCK_ENABLE_CLEAR)
      totals.cleared[id] = totals.next_work;
}

void
sim_totals_reset(void)
{
   gp_array_finish(&totals.log);
   totals.first_logged = totals.next_work;
   totals.state = PERFMON_STATE_RESET;
   totals.user = NULL;
}

static void
set_state(struct sim_amd_job *job, uint32_t value)
{
   unsigned state = REG_FIELD_GET(CP_PERFMON_STATE, value);

   if (totals.user && totals.user != job)
      sim_breach(job, SIM_RULE_SHARED_COUNTERS,
                 "two jobs use the counters at once: job %" PRIu64 " has not ended its query",
                 totals.user->base.id);
   if (state == PERFMON_STATE_START && sim_amdgpu_get_pstate() == AMDGPU_CTX_STABLE_PSTATE_NONE)
      sim_breach(job, SIM_RULE_PSTATE, "the counters run with no profile pstate");
   if (value & CP_PERFMON_SAMPLE_ENABLE && job->conduct.has_unfinished_work)
      sim_breach(job, SIM_RULE_IDLE_BEFORE_STOP,
                 "the counters are sampled with no wait for idle after the work");

   if (state == PERFMON_STATE_RESET)
      sim_totals_reset();
   else if (state == PERFMON_STATE_START)
      totals.user = job;
   if (value & CP_PERFMON_SAMPLE_ENABLE)
      totals.others_sampled = totals.next_work;
   totals.state = state;
}

void
sim_totals_write(struct sim_amd_job *job, uint32_t offset, uint32_t value)
{
   struct access access = {get_route(offset), value};

   if (offset == R_CP_PERFMON_CNTL)
      set_state(job, value);
   if (access.route.role == ROLE_CONTROL)
      switch_block(access.route.block->id, value);
   if (access.route.role == ROLE_CONTROL || access.route.role == ROLE_SELECT)
      sim_select_visit(access.route.block, access.route.run->part, sim_register_get_index(job),
                       write_unit, &access);
}

void
sim_totals_sample_event(void)
{
   totals.engines_sampled = totals.next_work;
}

void
sim_totals_run_work(struct sim_amd_job *job, const struct sim_amd_work *work)
{
   struct logged_work logged = {*work};

   if (totals.state != PERFMON_STATE_START)
      return;

   for (unsigned id = 0; id < SIM_AMD_NUM_BLOCK_IDS; id++) {
      const struct sim_amd_block *block = sim_amd_get_block(sim_gpu.chip, id);
      if (block && sim_block_sees_work(block, job, work))
         logged.blocks |= get_bit(id) & ~totals.blocks_off;
   }

   if (gp_array_append(&totals.log, &logged, sizeof(logged)))
      sim_job_fault(&job->base, "the host has no memory for the counters");
   else
      totals.next_work++;
}

void
sim_totals_end_job(struct sim_amd_job *job)
{
   if (totals.user != job)
      return;

   totals.user = NULL;
   if (job->base.faulted)
      sim_totals_reset();
   else if (totals.state == PERFMON_STATE_START)
      sim_breach(job, SIM_RULE_LEFT_RUNNING, "the counters are left running at the end of the job");
}

static uint64_t
add_up(const struct sim_amd_unit *unit, unsigned event, uint64_t first, uint64_t end)
{
   struct sim_amd_source source;
   uint64_t sum = 0;

   first = MAX2(first, MAX2(totals.first_logged, totals.cleared[unit->block->id]));
   if (first >= end)
      return 0;

   /* A level goes down as far as it went up. */
   sim_amd_source_init(&source, sim_gpu.chip, unit, event);
   for (uint64_t i = first; i < end && !sim_amd_source_is_level(&source); i++) {
      const struct logged_work *logged =
         gp_array_at(&totals.log, struct logged_work, i - totals.first_logged);

      if (logged->blocks & get_bit(unit->block->id)) {
         sim_amd_source_set_work(&source, &logged->work);
         sum += sim_unit_miscount(unit, sim_amd_source_count(&source, 0, UINT32_MAX));
      }
   }
   return sum;
}

static void
read_unit(const struct sim_amd_unit *place, unsigned simds, void *data)
{
   struct access *access = data;
   const struct unit *unit = get_unit(place);
   bool is_cfg = access->route.run->form == SIM_CFG;
   const struct counter *counter = &unit->counters[is_cfg ? unit->shown : access->route.counter];
   uint32_t select = counter->select;
   uint64_t first = counter->first_work;
   uint64_t end =
      place->block->scope == SIM_SCOPE_GLOBAL ? totals.others_sampled : totals.engines_sampled;

   if (is_cfg ? (select & (CFG_ENABLE | CFG_PERF_MODE)) != CFG_ENABLE : select & OTHER_MODES)
      return;
   if (place->block->id == SIM_SQ_WGP && access->route.counter % 2 &&
       REG_FIELD_GET(SQ_PERF_SEL, select) > SP_VALU_PENDING_QUEUE_STALL)
      return;

   if (is_cfg)
      access->value = add_up(place, REG_FIELD_GET(CFG_PERF_SEL, select), first, totals.next_work);
   else if (place->block->id == SIM_SQ || place->block->id == SIM_SQ_WGP)
      access->value = add_up(place, REG_FIELD_GET(SQ_PERF_SEL, select), first, end) *
                      sim_select_count_quarters(select, counter->simds) / 4;
   else
      access->value = add_up(place, REG_FIELD_GET(PERF_SEL_LOW, select), first, end);
}

bool
sim_totals_read(const struct sim_amd_job *job, uint32_t offset, uint32_t *value)
{
   struct access access = {get_route(offset)};

   if (access.route.role != ROLE_LOW && access.route.role != ROLE_HIGH)
      return false;

   /* Only writes are broadcast: a read goes by the index fields. */
   sim_select_visit(access.route.block, access.route.run->part,
                    sim_register_get_index(job) & ~GRBM_BROADCAST_ALL, read_unit, &access);
   *value = access.value >> (access.route.role == ROLE_HIGH ? 32 : 0);
   return true;
}

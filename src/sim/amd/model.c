/* SPDX-License-Identifier: MIT */

#include "sim/amd/model.h"

#include "sim/amd/events.h"
#include "util/macros.h"

#define NUM_PHASES     16
#define WAVES_PER_UNIT 256
#define MAX_UNITS      32

/* Fewer than any WGP has room for. */
#define RESIDENT_WAVES_PER_WGP 8

/* Shares have this many steps between their bounds. */
#define STEPS 1024

/* A multiplicative hash; the factors are the golden ratio and the root of 2, made odd. */
static uint32_t
mix(uint32_t seed, uint64_t value)
{
   uint64_t bits = (((uint64_t)seed << 32 | seed) ^ value) * UINT64_C(0x9e3779b97f4a7c15) + 1;

   return ((bits ^ bits >> 29) * UINT64_C(0x6a09e667f3bcc909)) >> 32;
}

struct sim_amd_work
sim_amd_make_dispatch(enum sim_amd_work_kind kind, uint64_t groups, unsigned threads_per_group,
                      unsigned wave_size)
{
   return (struct sim_amd_work){
      .kind = kind,
      .wave_size = wave_size,
      .groups = groups,
      .waves = groups * DIV_ROUND_UP(threads_per_group, wave_size),
      .threads = groups * threads_per_group,
   };
}

uint32_t
sim_amd_get_duration_clk(const struct sim_amd_work *work)
{
   return work->waves ? MIN2(1 + work->waves / WAVES_PER_UNIT, MAX_UNITS) * SIM_AMD_WORK_UNIT_CLK
                      : 0;
}

static bool
serves_wgp(const struct sim_amd_unit *unit, unsigned se, unsigned sa, unsigned wgp)
{
   if (unit->block->scope == SIM_SCOPE_GLOBAL)
      return true;
   return se == unit->se &&
          (unit->block->scope == SIM_SCOPE_SE || (sa == unit->sa && wgp == unit->index));
}

/* How many of `total` things go to the unit when they are dealt out across SEs first, then SAs,
 * then WGPs.
 */
static uint64_t
deal(const struct sim_amd_source *source, uint64_t total)
{
   const struct sim_amd_chip *chip = source->chip;
   unsigned num_wgps = 0, turn = 0;
   uint64_t dealt = 0;

   for (unsigned se = 0; se < chip->count.ses; se++)
      num_wgps += sim_amd_count_wgps(chip, se);

   for (unsigned wgp = 0; num_wgps && wgp < chip->count.wgps_per_sa; wgp++) {
      for (unsigned sa = 0; sa < chip->count.sas_per_se; sa++) {
         for (unsigned se = 0; se < chip->count.ses; se++) {
            if (!(sim_amd_get_wgp_mask(chip, se, sa) >> wgp & 1))
               continue;
            if (serves_wgp(&source->unit, se, sa, wgp))
               dealt += total / num_wgps + (turn < total % num_wgps);
            turn++;
         }
      }
   }
   return dealt;
}

uint64_t
sim_amd_deal_to_engine(const struct sim_amd_chip *chip, unsigned se, uint64_t total)
{
   static const struct sim_amd_block engine = {.scope = SIM_SCOPE_SE};

   return deal(&(struct sim_amd_source){.chip = chip, .unit = {&engine, se}}, total);
}

static uint64_t
get_true_count(const struct sim_amd_source *source, const struct sim_amd_work *work)
{
   const struct sim_amd_event *event = source->links[0].event;

   if (!(event->work_kinds & BITFIELD_BIT(work->kind)) || !work->waves)
      return 0;

   switch (event->measure) {
   case SIM_GROUPS:
      return deal(source, work->groups);
   case SIM_WAVES_32:
      return work->wave_size == 32 ? deal(source, work->waves) : 0;
   case SIM_WAVES_64:
      return work->wave_size == 64 ? deal(source, work->waves) : 0;
   case SIM_THREADS:
      /* Threads go where their waves do. */
      return work->threads / work->waves * deal(source, work->waves) +
             deal(source, work->threads % work->waves);
   default:
      return deal(source, work->waves);
   }
}

static uint64_t
get_multiplier(const struct sim_amd_source *source, const struct sim_amd_work *work)
{
   bool is_engine = source->unit.block->id == SIM_SQ;
   uint64_t wgps = is_engine ? sim_amd_count_wgps(source->chip, source->unit.se) : 1;

   for (unsigned i = 0; i < source->num_links; i++) {
      if (source->links[i].event->measure == SIM_SHARE_PER_WAVE)
         return MIN2(deal(source, work->waves), wgps * RESIDENT_WAVES_PER_WGP);
      if (source->links[i].event->measure != SIM_SHARE)
         return wgps;
   }
   return 1;
}

static bool
is_true_to_work(const struct sim_amd_event *event)
{
   return event->measure > SIM_LEVEL;
}

void
sim_amd_source_init(struct sim_amd_source *source, const struct sim_amd_chip *chip,
                    const struct sim_amd_unit *unit, unsigned event)
{
   *source = (struct sim_amd_source){.chip = chip, .unit = *unit};
   if (!sim_amd_has_unit(chip, unit) || unit->block->id == SIM_RLC_USER)
      return;

   const struct sim_amd_event *link =
      sim_amd_describe_event(chip->platform->generation, unit->block->id, event);
   if (is_true_to_work(link)) {
      source->links[source->num_links++].event = link;
      return;
   }

   for (; link && source->num_links < ARRAY_SIZE(source->links); link = sim_amd_get_parent(link)) {
      /* A parent must look the same from all of its children, and there is only one CPF. */
      uint32_t name = link->base ? link->base : mix(unit->block->id, event);
      uint32_t place = unit->block->id << 24 | unit->se << 16 | unit->sa << 8 | unit->index;

      source->links[source->num_links].event = link;
      source->links[source->num_links].event_seed = mix(name, 0);
      source->links[source->num_links].unit_seed =
         mix(name, link->base == SIM_BASE_BUSY ? 1 : place);
      source->num_links++;
   }
}

void
sim_amd_source_set_work(struct sim_amd_source *source, const struct sim_amd_work *work)
{
   if (!source->num_links)
      return;

   source->work_seed = mix(mix(work->kind, work->waves), work->threads);
   source->phase_clk = sim_amd_get_duration_clk(work) / NUM_PHASES;
   source->amount = is_true_to_work(source->links[0].event) ? get_true_count(source, work)
                                                            : get_multiplier(source, work);
}

bool
sim_amd_source_is_level(const struct sim_amd_source *source)
{
   return source->num_links && source->links[0].event->measure == SIM_LEVEL;
}

/* From 0 to STEPS. */
static uint32_t
get_step(const struct sim_amd_source *source, unsigned link, unsigned phase)
{
   uint32_t shape = mix(source->links[link].event_seed, source->work_seed);
   uint32_t noise = mix(source->links[link].unit_seed ^ source->work_seed, phase) % STEPS;

   /* A triangle, once or twice over the work. */
   uint32_t cycles = 1 + (shape >> 31);
   uint32_t angle = (shape + phase * cycles * (2 * STEPS / NUM_PHASES)) % (2 * STEPS);
   uint32_t height = angle < STEPS ? angle : 2 * STEPS - angle;

   return (3 * height + noise) / 4;
}

/* The events in the first clocks of a phase. */
static uint64_t
count_in_phase(const struct sim_amd_source *source, unsigned phase, uint32_t clocks)
{
   uint64_t count = clocks;

   for (unsigned link = source->num_links; count && link--;) {
      const struct sim_amd_event *event = source->links[link].event;
      uint64_t share =
         event->low * STEPS + (event->high - event->low) * get_step(source, link, phase);

      if (event->measure != SIM_SHARE)
         count *= source->amount;
      count = count * share / (1000 * STEPS);
   }
   return count;
}

uint64_t
sim_amd_source_count(const struct sim_amd_source *source, uint32_t begin_clk, uint32_t end_clk)
{
   uint32_t phase_clk = source->phase_clk;
   uint64_t count = 0;

   end_clk = MIN2(end_clk, phase_clk * NUM_PHASES);
   if (begin_clk >= end_clk)
      return 0;
   if (is_true_to_work(source->links[0].event))
      return begin_clk ? 0 : source->amount;
   if (sim_amd_source_is_level(source))
      return count_in_phase(source, (end_clk - 1) / phase_clk, 1);

   for (unsigned phase = begin_clk / phase_clk; phase * phase_clk < end_clk; phase++) {
      uint32_t start_clk = phase * phase_clk;

      count += count_in_phase(source, phase, MIN2(end_clk - start_clk, phase_clk)) -
               count_in_phase(source, phase, MAX2(begin_clk, start_clk) - start_clk);
   }
   return count;
}

uint64_t
sim_amd_count(const struct sim_amd_chip *chip, const struct sim_amd_unit *unit, unsigned event,
              const struct sim_amd_work *work, uint32_t begin_clk, uint32_t end_clk)
{
   struct sim_amd_source source;

   sim_amd_source_init(&source, chip, unit, event);
   sim_amd_source_set_work(&source, work);
   return sim_amd_source_count(&source, begin_clk, end_clk);
}

/* SPDX-License-Identifier: MIT */

/* What each event counts while a draw or dispatch runs. It is a pure function, so that a test can
 * work out what a counter must show:
 *
 *    struct sim_amd_work work = sim_amd_make_dispatch(SIM_WORK_DISPATCH, groups, 64, 64);
 *    struct sim_amd_unit unit = {sim_amd_find_block(chip, "TCP"), se, sa, cu};
 *    uint64_t value = sim_amd_count(chip, &unit, event, &work, n * interval, (n + 1) * interval);
 *
 * Groups, waves, threads and vertices are true. They are dealt out to the WGPs in turn and fall in
 * the work's first clock.
 *
 * Any other event is a share of a parent: misses of requests, requests of busy clocks, busy clocks
 * of all clocks. So a child never exceeds its parent in any range, and ranges add up exactly. The
 * work has 16 phases of equal length, and each has its own share, between the bounds in events.c.
 * Three quarters of it follow a wave that all instances of the event have in common; one quarter
 * is a hash of the unit, the event, the work and the phase.
 */

#ifndef SIM_AMD_MODEL_H
#define SIM_AMD_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/amd/block.h"
#include "sim/amd/chip.h"

/* Work lasts a multiple of this many shader clocks. */
#define SIM_AMD_WORK_UNIT_CLK 65536

/* In every block, this event counts 18 to 90 a clock. At an interval of 4096 it saturates a 16-bit
 * counter and fills the high half of a 32-bit one.
 */
#define SIM_AMD_WIDE_EVENT 0xd

enum sim_amd_work_kind {
   SIM_WORK_DISPATCH,       /* on the graphics queue */
   SIM_WORK_ASYNC_DISPATCH, /* on a compute queue */
   SIM_WORK_NGG_DRAW,
   SIM_WORK_LEGACY_DRAW,
};

struct sim_amd_work {
   enum sim_amd_work_kind kind;
   unsigned wave_size;
   uint64_t groups, waves;
   uint64_t threads; /* of a draw: its vertices */
};

/* An event of one unit, made ready for many ranges. The fields are private. */
struct sim_amd_source {
   const struct sim_amd_chip *chip;
   struct sim_amd_unit unit;
   unsigned num_links; /* 0 for a unit that is not there */
   struct {
      const struct sim_amd_event *event;
      uint32_t event_seed, unit_seed;
   } links[5]; /* the event, its parent and so on */
   uint32_t work_seed, phase_clk;
   uint64_t amount; /* the true count, or what the shares are multiplied by */
};

struct sim_amd_work
sim_amd_make_dispatch(enum sim_amd_work_kind kind, uint64_t groups, unsigned threads_per_group,
                      unsigned wave_size);

/* One unit, and one more for every 256 waves, up to 32. Work without waves takes no time. */
uint32_t
sim_amd_get_duration_clk(const struct sim_amd_work *work);

/* How many of so many waves or groups go to a shader engine. */
uint64_t
sim_amd_deal_to_engine(const struct sim_amd_chip *chip, unsigned se, uint64_t total);

/* The events in clocks [begin, end) of the work, before any clamping; 0 for a missing unit. For a
 * level event it is the level in the last of those clocks, which is what the unclamped SPM modes
 * show. All counting is taken to be enabled.
 */
uint64_t
sim_amd_count(const struct sim_amd_chip *chip, const struct sim_amd_unit *unit, unsigned event,
              const struct sim_amd_work *work, uint32_t begin_clk, uint32_t end_clk);

/* sim_amd_count() in three steps. */
void
sim_amd_source_init(struct sim_amd_source *source, const struct sim_amd_chip *chip,
                    const struct sim_amd_unit *unit, unsigned event);
void
sim_amd_source_set_work(struct sim_amd_source *source, const struct sim_amd_work *work);
uint64_t
sim_amd_source_count(const struct sim_amd_source *source, uint32_t begin_clk, uint32_t end_clk);

bool
sim_amd_source_is_level(const struct sim_amd_source *source);

#endif

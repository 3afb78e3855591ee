/* SPDX-License-Identifier: MIT */

/* The fields are those that ROCm/rocm-systems reads in projects/rocprofiler-sdk/source/lib/
 * rocprofiler-sdk/pc_sampling/parser: translation.hpp, gfx9.hpp and correlation.hpp.
 */

#include "sim/kfd/record.h"

#include "registers/field.h"
#include "sim/kfd/chip.h"
#include "util/macros.h"

#define CHIPLET_SHIFT  8
#define DOORBELL_SHIFT 32

#define ID_WAVE   0x0000000fu
#define ID_SIMD   0x00000030u
#define ID_PIPE   0x000000c0u
#define ID_CU     0x00000f00u
#define ID_SE     0x0000e000u
#define ID_GROUP  0x000f0000u
#define ID_VM     0x00f00000u
#define ID_QUEUE  0x07000000u
#define ID_ENGINE 0xc0000000u

#define SNAPSHOT_VALID   0x00000001u
#define SNAPSHOT_ISSUED  0x00000002u
#define SNAPSHOT_TYPE    0x00000078u
#define SNAPSHOT_REASON  0x00000380u
#define SNAPSHOT_GRANTED 0x0003fc00u /* a bit for each pipe */
#define SNAPSHOT_STALLED 0x03fc0000u

#define TYPE_NONE 13

#define SIMDS_PER_CU   4
#define SLOTS_PER_SIMD 8
#define QUEUE_PIPES    4
#define FIRST_KFD_VMID 8
#define COMPUTE_ENGINE 1

enum reason {
   REASON_ALU_DEPENDENCY = 1,
   REASON_WAITCNT = 2,
   REASON_BARRIER = 4,
   REASON_LOST_ARBITRATION = 5,
   REASON_UNIT_STALLED = 6,
};

/* The arbiter's pipe for each type. The others go to pipe 0. */
static const uint8_t pipes[SIM_KFD_WAITCNT + 1] = {
   [SIM_KFD_EXPORT] = 1, [SIM_KFD_FLAT] = 2,   [SIM_KFD_LDS] = 3,  [SIM_KFD_TEX] = 4,
   [SIM_KFD_SCALAR] = 5, [SIM_KFD_MATRIX] = 6, [SIM_KFD_VALU] = 7,
};

static uint32_t
describe_stall(enum reason reason)
{
   return SNAPSHOT_VALID | REG_FIELD(SNAPSHOT_TYPE, TYPE_NONE) | REG_FIELD(SNAPSHOT_REASON, reason);
}

static uint32_t
make_snapshot(enum sim_kfd_type type, uint64_t visits)
{
   uint32_t pipe = BITFIELD_BIT(pipes[type]), granted = REG_FIELD(SNAPSHOT_GRANTED, pipe);

   if (type == SIM_KFD_WAITCNT)
      return describe_stall(REASON_WAITCNT);
   if (visits % 4 < 2)
      return SNAPSHOT_VALID | SNAPSHOT_ISSUED | REG_FIELD(SNAPSHOT_TYPE, type) | granted;
   if (type == SIM_KFD_BARRIER)
      return describe_stall(REASON_BARRIER);
   if (visits % 4 == 3)
      return describe_stall(REASON_LOST_ARBITRATION) | granted;
   if (type == SIM_KFD_VALU || type == SIM_KFD_MATRIX)
      return describe_stall(REASON_ALU_DEPENDENCY);
   return describe_stall(REASON_UNIT_STALLED) | granted | REG_FIELD(SNAPSHOT_STALLED, pipe);
}

/* Returns the group's work-items, which are fewer at the edges of the grid. */
static uint32_t
locate_group(const struct sim_kfd_dispatch *dispatch, uint64_t group, uint32_t position[3])
{
   uint32_t items = 1;

   for (unsigned i = 0; i < 3; i++) {
      uint32_t size = dispatch->packet.group_size[i];

      position[i] = group % dispatch->groups[i];
      group /= dispatch->groups[i];
      items *= MIN2(size, dispatch->packet.grid_size[i] - position[i] * size);
   }
   return items;
}

/* Groups are dealt to the XCCs, then to an XCC's engines, then to their CUs. */
static uint32_t
make_hardware_id(unsigned doorbell, uint64_t group, uint32_t wave)
{
   const struct sim_kfd_chip *chip = sim_kfd_chip;
   uint64_t turn = group / chip->xccs, cu = turn % chip->cus_per_xcc;
   uint64_t round = turn / chip->cus_per_xcc;

   return REG_FIELD(ID_WAVE, (round + wave / SIMDS_PER_CU) % SLOTS_PER_SIMD) |
          REG_FIELD(ID_SIMD, wave % SIMDS_PER_CU) | REG_FIELD(ID_CU, cu / chip->ses_per_xcc) |
          REG_FIELD(ID_SE, cu % chip->ses_per_xcc) | REG_FIELD(ID_GROUP, round) |
          REG_FIELD(ID_PIPE, doorbell % QUEUE_PIPES) | REG_FIELD(ID_QUEUE, doorbell / QUEUE_PIPES) |
          REG_FIELD(ID_VM, FIRST_KFD_VMID) | REG_FIELD(ID_ENGINE, COMPUTE_ENGINE);
}

struct sim_kfd_record
sim_kfd_make_record(const struct sim_kfd_dispatch *dispatch, enum sim_kfd_method method,
                    uint64_t number)
{
   uint64_t visits;
   const struct sim_kfd_instruction *instruction =
      sim_kfd_place_sample(&dispatch->code, number, &visits);
   struct sim_kfd_record record = {
      .pc = dispatch->entry + instruction->offset_B,
      .correlation = (uint64_t)dispatch->doorbell << DOORBELL_SHIFT | dispatch->ring_index,
   };

   uint64_t running = (MAX2(dispatch->done_cycles, 1) - 1) / SIM_KFD_CYCLES_PER_US;
   uint64_t group = running / dispatch->waves_per_group;
   uint32_t items = locate_group(dispatch, group, record.group);
   uint32_t waves = DIV_ROUND_UP(items, SIM_KFD_WAVE_SIZE);
   uint32_t wave = running % dispatch->waves_per_group % waves;
   uint32_t lanes = MIN2(items - wave * SIM_KFD_WAVE_SIZE, SIM_KFD_WAVE_SIZE);

   record.exec = UINT64_MAX >> (SIM_KFD_WAVE_SIZE - lanes);
   record.wave_and_chiplet = wave | (uint32_t)(group % sim_kfd_chip->xccs) << CHIPLET_SHIFT;
   record.hardware_id = make_hardware_id(dispatch->doorbell, group, wave);
   if (method == SIM_KFD_STOCHASTIC) {
      record.snapshot[0] = make_snapshot(instruction->type, visits);
      record.snapshot[1] = waves;
   }
   return record;
}

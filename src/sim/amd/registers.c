/* SPDX-License-Identifier: MIT */

#include "sim/amd/registers.h"

#include <stdio.h>

#include "registers/amd_perfmon.h"
#include "sim/amd/rules.h"
#include "sim/amd/select.h"
#include "sim/amd/spm.h"
#include "sim/amd/sqtt.h"
#include "sim/amd/sqtt_setup.h"
#include "sim/amd/totals.h"
#include "sim/log.h"

/* Sources: PAL, src/core/hw/gfxip/gfx9/chip/gfx9_plus_merged_{offset,mask}.h. */
#define R_CP_STRMOUT_CNTL             0x300fc
#define CP_STRMOUT_OFFSET_UPDATE_DONE 0x00000001u

#define GFX10 (BITFIELD_BIT(SIM_GFX10_1) | BITFIELD_BIT(SIM_GFX10_3))
#define NAME(name)         \
   {                       \
      R_##name, ~0u, #name \
   }
#define GFX10_NAME(name)           \
   {                               \
      R_GFX10_##name, GFX10, #name \
   }
#define GFX11_NAME(name)                                      \
   {                                                          \
      R_GFX11_##name, ~GFX10 & ~BITFIELD_BIT(SIM_GFX9), #name \
   }

static const struct {
   uint32_t offset;
   unsigned generations;
   const char *name;
} names[] = {
   {SIM_NO_REGISTER, ~0u, "memory"},
   NAME(GRBM_GFX_INDEX),
   NAME(CP_PERFMON_CNTL),
   NAME(COMPUTE_PERFCOUNT_ENABLE),
   NAME(SPI_CONFIG_CNTL),
   NAME(SQ_PERFCOUNTER_CTRL),
   NAME(RLC_SPM_PERFMON_CNTL),
   NAME(RLC_SPM_PERFMON_RING_BASE_LO),
   NAME(RLC_SPM_PERFMON_RING_BASE_HI),
   NAME(RLC_SPM_PERFMON_RING_SIZE),
   NAME(RLC_SPM_ACCUM_MODE),
   GFX10_NAME(RLC_PERFMON_CLK_CNTL),
   GFX10_NAME(RLC_SPM_PERFMON_SEGMENT_SIZE),
   GFX10_NAME(RLC_SPM_PERFMON_SE3TO0_SEGMENT_SIZE),
   GFX10_NAME(RLC_SPM_PERFMON_GLB_SEGMENT_SIZE),
   GFX10_NAME(RLC_SPM_SE_MUXSEL_ADDR),
   GFX10_NAME(RLC_SPM_SE_MUXSEL_DATA),
   GFX10_NAME(RLC_SPM_GLOBAL_MUXSEL_ADDR),
   GFX10_NAME(RLC_SPM_GLOBAL_MUXSEL_DATA),
   GFX11_NAME(SQG_PERFCOUNTER_CTRL),
   GFX11_NAME(RLC_SPM_RING_WRPTR),
   GFX11_NAME(RLC_SPM_PERFMON_SEGMENT_SIZE),
   GFX11_NAME(RLC_SPM_SE_MUXSEL_ADDR),
   GFX11_NAME(RLC_SPM_SE_MUXSEL_DATA),
   GFX11_NAME(RLC_SPM_GLOBAL_MUXSEL_ADDR),
   GFX11_NAME(RLC_SPM_GLOBAL_MUXSEL_DATA),
   GFX11_NAME(RLC_SPM_STATUS),
   {R_GFX12_SPI_SQG_EVENT_CTL, BITFIELD_BIT(SIM_GFX12), "SPI_SQG_EVENT_CTL"},
   {R_GFX12_GRBMH_SYNC, BITFIELD_BIT(SIM_GFX12), "GRBMH_SYNC"},
};

static const char *
get_name(uint32_t offset)
{
   for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
      if (names[i].offset == offset && names[i].generations & BITFIELD_BIT(sim_gpu.generation))
         return names[i].name;
   }

   const char *name = sim_sqtt_get_register_name(offset);
   return name ? name : sim_is_userdata_register(offset) ? "SQ_THREAD_TRACE_USERDATA" : "-";
}

uint32_t
sim_register_get_index(const struct sim_amd_job *job)
{
   return job->ring->registers[R_GRBM_GFX_INDEX / 4];
}

static const char *
format_index(char text[4], uint32_t index, uint32_t field, uint32_t broadcast)
{
   snprintf(text, 4, "%u", (uint8_t)REG_FIELD_GET(field, index));
   return index & broadcast ? "*" : text;
}

void
sim_register_trace(const struct sim_amd_job *job, const char *verb, uint32_t offset, uint32_t value,
                   const char *how)
{
   uint32_t index = sim_register_get_index(job);
   char se[4], sa[4], instance[4];

   if (!sim_is_tracing())
      return;

   sim_job_trace(&job->base, "%-5s %-36s 0x%05x 0x%08x se=%s,sa=%s,inst=%-4s %s", verb,
                 get_name(offset), offset, value,
                 format_index(se, index, GRBM_SE_INDEX, GRBM_SE_BROADCAST),
                 format_index(sa, index, GRBM_SA_INDEX, GRBM_SA_BROADCAST),
                 format_index(instance, index, GRBM_INSTANCE_INDEX, GRBM_INSTANCE_BROADCAST), how);
}

/* NULL for a register beyond the apertures. */
static uint32_t *
get_storage(const struct sim_amd_job *job, uint32_t offset)
{
   bool is_per_ring = (offset >= SI_SH_REG_OFFSET && offset < SI_SH_REG_END) ||
                      (offset >= SI_CONTEXT_REG_OFFSET && offset < SI_CONTEXT_REG_END) ||
                      offset == R_GRBM_GFX_INDEX;

   if (offset / 4 >= SIM_AMD_NUM_REGISTERS)
      return NULL;
   return &(is_per_ring ? job->ring->registers : sim_gpu.registers)[offset / 4];
}

void
sim_register_write(struct sim_amd_job *job, uint32_t offset, uint32_t value, const char *how)
{
   uint32_t *storage = get_storage(job, offset);

   sim_register_trace(job, "write", offset, value, how);
   if (!storage)
      return;

   sim_rules_write(job, offset, value);
   *storage = value;
   sim_select_write(offset, value, sim_register_get_index(job));
   sim_totals_write(job, offset, value);
   sim_spm_write(job, offset, value);
   sim_sqtt_write(job, offset, value);
}

/* Whatever a status register tracks has happened by the time it is read. */
uint32_t
sim_register_read(const struct sim_amd_job *job, uint32_t offset)
{
   bool is_gfx10 = sim_gpu.generation < SIM_GFX11;
   const uint32_t *storage = get_storage(job, offset);
   uint32_t value;

   if (sim_sqtt_read(job, offset, &value) || sim_totals_read(job, offset, &value))
      return value;
   if (offset == R_CP_STRMOUT_CNTL)
      return CP_STRMOUT_OFFSET_UPDATE_DONE;
   if (!is_gfx10 && offset == R_GFX11_RLC_SPM_STATUS)
      return sim_spm_is_running() ? REG_FIELD(RLC_SPM_FSM_MASTER_STATE, RLC_SPM_FSM_SAMPLE) : 0;
   if (sim_gpu.generation == SIM_GFX12 && offset == R_GFX12_GRBMH_SYNC)
      return GRBMH_GFX_PIPE0_PERFMON_SYNC;

   return storage ? *storage : 0;
}

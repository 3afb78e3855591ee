/* SPDX-License-Identifier: MIT */

#include "sim/amd/spm.h"

#include <string.h>

#include "registers/amd_perfmon.h"
#include "sim/amd/registers.h"
#include "sim/amd/rules.h"
#include "sim/amd/sample.h"
#include "sim/amd/select.h"
#include "sim/inject.h"

#define MIN_INTERVAL_CLK 32
#define NUM_SEGMENTS     (SIM_GLOBAL_SEGMENT + 1)
#define MUXSEL_RAM_DW    (GFX11_MUXSEL_ADDR + 1)

/* The registers from RLC_SPM_PERFMON_CNTL on. */
#define SPM_REGISTERS_B 0x100

struct muxsel_port {
   uint32_t address_register, data_register;
   uint32_t address_mask;
};

struct interface {
   struct muxsel_port se, global;
   unsigned pointer_unit_B;
};

#define GFX10_INTERFACE                                                                       \
   {                                                                                          \
      {R_GFX10_RLC_SPM_SE_MUXSEL_ADDR, R_GFX10_RLC_SPM_SE_MUXSEL_DATA, GFX10_SE_MUXSEL_ADDR}, \
         {R_GFX10_RLC_SPM_GLOBAL_MUXSEL_ADDR, R_GFX10_RLC_SPM_GLOBAL_MUXSEL_DATA,             \
          GFX10_GLOBAL_MUXSEL_ADDR},                                                          \
         1                                                                                    \
   }
#define GFX11_INTERFACE(mask, unit_B)                                                           \
   {                                                                                            \
      {R_GFX11_RLC_SPM_SE_MUXSEL_ADDR, R_GFX11_RLC_SPM_SE_MUXSEL_DATA, mask},                   \
         {R_GFX11_RLC_SPM_GLOBAL_MUXSEL_ADDR, R_GFX11_RLC_SPM_GLOBAL_MUXSEL_DATA, mask}, unit_B \
   }

static const struct interface interfaces[SIM_AMD_NUM_GENERATIONS] = {
   [SIM_GFX10_1] = GFX10_INTERFACE,
   [SIM_GFX10_3] = GFX10_INTERFACE,
   [SIM_GFX11] = GFX11_INTERFACE(GFX11_MUXSEL_ADDR, SIM_SPM_LINE_B),
   [SIM_GFX12] = GFX11_INTERFACE(GFX12_MUXSEL_ADDR, 1),
};

struct layout {
   unsigned total_lines;
   unsigned lines[NUM_SEGMENTS];
};

static struct {
   struct {
      uint32_t address_dw;
      uint16_t muxsels[2 * MUXSEL_RAM_DW];
   } rams[NUM_SEGMENTS];

   unsigned state;        /* PERFMON_STATE_* */
   struct sim_file *file; /* whose address space has the ring; NULL if nothing is written */
   uint64_t ring_address;
   uint32_t ring_size_B; /* without the header */
   uint32_t pointer_B;
   uint32_t interval_clk, timer_clk;
   uint64_t num_samples;
   struct sim_sample sample;
} monitors[SIM_MAX_DEVICES];
#define spm SIM_PER_DEVICE(monitors)

static uint32_t
get_register(uint32_t offset)
{
   return sim_gpu.registers[offset / 4];
}

bool
sim_spm_has_register(uint32_t offset)
{
   return sim_gpu.generation > SIM_GFX9 && offset - R_RLC_SPM_PERFMON_CNTL < SPM_REGISTERS_B;
}

bool
sim_spm_is_running(void)
{
   return spm.state == PERFMON_STATE_START;
}

bool
sim_spm_is_running_for(const struct sim_file *file)
{
   return sim_spm_is_running() && spm.file == file;
}

static void
write_port(const struct muxsel_port *port, unsigned segment, uint32_t offset, uint32_t value)
{
   uint32_t *address_dw = &spm.rams[segment].address_dw;

   if (offset == port->address_register) {
      *address_dw = value & port->address_mask;
   } else if (offset == port->data_register) {
      spm.rams[segment].muxsels[2 * *address_dw] = value;
      spm.rams[segment].muxsels[2 * *address_dw + 1] = value >> 16;
      *address_dw = (*address_dw + 1) & port->address_mask;
   }
}

static void
write_muxsel_rams(uint32_t offset, uint32_t value, uint32_t grbm_index)
{
   const struct interface *interface = &interfaces[sim_gpu.generation];

   write_port(&interface->global, SIM_GLOBAL_SEGMENT, offset, value);
   for (unsigned se = 0; se < sim_gpu.chip->count.ses; se++) {
      if (grbm_index & GRBM_SE_BROADCAST || se == REG_FIELD_GET(GRBM_SE_INDEX, grbm_index))
         write_port(&interface->se, se, offset, value);
   }
}

/* The short form has no field for SE 3, which gets the lines that are left. */
static struct layout
read_short_gfx10_layout(uint32_t sizes)
{
   struct layout layout = {
      .total_lines = REG_FIELD_GET(GFX10_SEGMENT_TOTAL_LINES, sizes),
      .lines = {REG_FIELD_GET(GFX10_SEGMENT_SE0_LINES, sizes),
                REG_FIELD_GET(GFX10_SEGMENT_SE1_LINES, sizes),
                REG_FIELD_GET(GFX10_SEGMENT_SE2_LINES, sizes),
                [SIM_GLOBAL_SEGMENT] = REG_FIELD_GET(GFX10_SEGMENT_GLOBAL_LINES, sizes)},
   };
   unsigned given =
      layout.lines[0] + layout.lines[1] + layout.lines[2] + layout.lines[SIM_GLOBAL_SEGMENT];

   layout.lines[3] = layout.total_lines - MIN2(given, layout.total_lines);
   return layout;
}

static struct layout
read_layout(void)
{
   struct layout layout = {0};

   if (sim_gpu.generation >= SIM_GFX11) {
      uint32_t sizes = get_register(R_GFX11_RLC_SPM_PERFMON_SEGMENT_SIZE);

      layout.total_lines = REG_FIELD_GET(GFX11_SEGMENT_TOTAL_LINES, sizes);
      layout.lines[SIM_GLOBAL_SEGMENT] = REG_FIELD_GET(GFX11_SEGMENT_GLOBAL_LINES, sizes);
      for (unsigned se = 0; se < sim_gpu.chip->count.ses; se++)
         layout.lines[se] = REG_FIELD_GET(GFX11_SEGMENT_SE_LINES, sizes);
   } else if (get_register(R_GFX10_RLC_SPM_PERFMON_SEGMENT_SIZE)) {
      layout = read_short_gfx10_layout(get_register(R_GFX10_RLC_SPM_PERFMON_SEGMENT_SIZE));
   } else {
      uint32_t sizes = get_register(R_GFX10_RLC_SPM_PERFMON_GLB_SEGMENT_SIZE);

      layout.total_lines = REG_FIELD_GET(GFX10_GLB_SEGMENT_TOTAL_LINES, sizes);
      layout.lines[SIM_GLOBAL_SEGMENT] = REG_FIELD_GET(GFX10_GLB_SEGMENT_GLOBAL_LINES, sizes);
      for (unsigned se = 0; se < 4; se++)
         layout.lines[se] =
            get_register(R_GFX10_RLC_SPM_PERFMON_SE3TO0_SEGMENT_SIZE) >> 8 * se & 0xff;
   }
   return layout;
}

/* The global segment comes first. The total decides the size, whatever the segments add up to. */
static bool
build_sample(struct sim_amd_job *job, const struct layout *layout)
{
   unsigned num_lines = 0;

   for (unsigned i = 0; i < NUM_SEGMENTS; i++) {
      unsigned segment = i ? i - 1 : SIM_GLOBAL_SEGMENT;

      for (unsigned line = 0; line < layout->lines[segment]; line++) {
         const uint16_t *muxsels = &spm.rams[segment].muxsels[line * SIM_SPM_LINE_VALUES];
         if (num_lines++ < layout->total_lines &&
             sim_sample_add_line(&spm.sample, segment, line, muxsels))
            return false;
      }
   }

   if (num_lines != layout->total_lines)
      sim_breach(job, SIM_RULE_SEGMENT_SIZES,
                 "the SPM segments have %u lines, but their total is given as %u", num_lines,
                 layout->total_lines);
   return num_lines >= layout->total_lines ||
          gp_array_grow(&spm.sample.values, (layout->total_lines - num_lines) * SIM_SPM_LINE_B);
}

static void
start(struct sim_amd_job *job)
{
   const struct layout layout = read_layout();
   uint32_t control = get_register(R_RLC_SPM_PERFMON_CNTL);
   uint32_t size_B = get_register(R_RLC_SPM_PERFMON_RING_SIZE);
   uint64_t high =
      REG_FIELD_GET(RLC_SPM_RING_BASE_HI, get_register(R_RLC_SPM_PERFMON_RING_BASE_HI));

   spm.ring_address = high << 32 | get_register(R_RLC_SPM_PERFMON_RING_BASE_LO);
   spm.ring_size_B = size_B - SIM_SPM_LINE_B;
   spm.interval_clk = REG_FIELD_GET(RLC_SPM_SAMPLE_INTERVAL, control);
   spm.timer_clk = 0;

   if (sim_gpu.generation == SIM_GFX9)
      sim_job_fault(&job->base, "SPM is not modelled on gfx9");
   else if (!sim_amdgpu_file(job->base.file)->has_reserved_vmid)
      sim_job_fault(&job->base, "SPM is started without a reserved VMID");
   else if (spm.interval_clk < MIN_INTERVAL_CLK || control & RLC_SPM_RING_MODE ||
            !layout.total_lines)
      sim_job_fault(
         &job->base,
         "SPM is started with an interval under %u, a ring mode other than 0, or no lines",
         MIN_INTERVAL_CLK);
   else if ((spm.ring_address | size_B) % SIM_SPM_LINE_B || size_B <= SIM_SPM_LINE_B)
      sim_job_fault(&job->base, "the SPM ring is not whole lines of 32 bytes");
   else if (!build_sample(job, &layout))
      sim_job_fault(&job->base, "the host has no memory for an SPM sample");
   else
      spm.file = job->base.file;
}

void
sim_spm_reset(void)
{
   spm.state = PERFMON_STATE_RESET;
   spm.file = NULL;
   sim_sample_finish(&spm.sample);

   /* Later chips keep it until RLC_SPM_RING_WRPTR is written. */
   if (sim_gpu.generation < SIM_GFX11)
      spm.pointer_B = 0;
}

static void
set_state(struct sim_amd_job *job, unsigned state)
{
   if (state == PERFMON_STATE_START && spm.state == PERFMON_STATE_RESET)
      start(job);

   if (state == PERFMON_STATE_RESET || job->base.faulted)
      sim_spm_reset();
   else if (state == PERFMON_STATE_START || sim_spm_is_running())
      spm.state = state;
}

void
sim_spm_write(struct sim_amd_job *job, uint32_t offset, uint32_t value)
{
   if (offset == R_CP_PERFMON_CNTL)
      set_state(job, REG_FIELD_GET(CP_SPM_PERFMON_STATE, value));
   else if (sim_gpu.generation >= SIM_GFX11 && offset == R_GFX11_RLC_SPM_RING_WRPTR)
      spm.pointer_B = value - value % SIM_SPM_LINE_B;
   else if (sim_spm_has_register(offset))
      write_muxsel_rams(offset, value, sim_register_get_index(job));
}

static bool
write_ring(struct sim_amd_job *job, uint32_t offset_B, const void *data, size_t size_B)
{
   return sim_job_write_for(&job->base, spm.file, "the SPM ring", spm.ring_address + offset_B, data,
                            size_B);
}

/* The ring wraps wherever it ends, even inside a sample, and skips its header. */
static bool
write_sample(struct sim_amd_job *job)
{
   const uint8_t *data = spm.sample.values.data;

   sim_sample_take(&spm.sample);
   if (sim_inject_drops_sample(spm.num_samples++))
      return true;
   spm.pointer_B %= spm.ring_size_B;

   for (size_t left_B = spm.sample.values.size_B, part_B; left_B;
        left_B -= part_B, data += part_B) {
      part_B = MIN2(left_B, spm.ring_size_B - spm.pointer_B);
      if (!write_ring(job, SIM_SPM_LINE_B + spm.pointer_B, data, part_B))
         return false;
      spm.pointer_B = (spm.pointer_B + part_B) % spm.ring_size_B;
   }

   uint32_t pointer = spm.pointer_B / interfaces[sim_gpu.generation].pointer_unit_B;
   return write_ring(job, 0, &pointer, sizeof(pointer));
}

void
sim_spm_run_work(struct sim_amd_job *job, const struct sim_amd_work *work)
{
   uint32_t duration_clk = sim_amd_get_duration_clk(work);
   uint64_t begin_clk = sim_gpu.now_clk;

   if (sim_spm_is_running())
      sim_sample_set_work(&spm.sample, job, work);

   for (uint32_t done_clk = 0; sim_spm_is_running() && done_clk < duration_clk;) {
      uint32_t step_clk = MIN2(duration_clk - done_clk, spm.interval_clk - spm.timer_clk);

      sim_sample_count(&spm.sample, done_clk, done_clk + step_clk);
      done_clk += step_clk;
      sim_gpu.now_clk = begin_clk + done_clk;
      spm.timer_clk = (spm.timer_clk + step_clk) % spm.interval_clk;
      if (!spm.timer_clk && !write_sample(job))
         sim_spm_reset();
   }
   sim_gpu.now_clk = begin_clk + duration_clk;
}

void
sim_spm_check_ring(const struct sim_file *file)
{
   if (sim_spm_is_running_for(file) && !sim_vm_find(&file->vm, spm.ring_address))
      sim_rules_release(file, "ring");
}

void
sim_spm_forget_file(const struct sim_file *file)
{
   if (spm.file == file)
      sim_spm_reset();
}

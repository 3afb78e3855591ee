/* SPDX-License-Identifier: MIT */

/* Sources, unless one is named: PAL, IssueBegin(), IssueEnd() and WriteUpdateWindowedCounters() in
 * src/core/hw/gfxip/gfx9/gfx9PerfExperiment.cpp and its gfx12 twin.
 */

#include "sim/amd/rules.h"

#include <inttypes.h>

#include "registers/amd_perfmon.h"
#include "sim/amd/registers.h"
#include "sim/amd/select.h"
#include "sim/amd/spm.h"
#include "sim/amd/sqtt_setup.h"
#include "sim/amd/uapi.h"
#include "sim/log.h"

/* Older PFP firmware on gfx11 is F32: PAL, Gfx11Rs64MinPfpUcodeVersion in src/core/device.h. */
#define FIRST_RS64_PFP 300

/* The first firmware with PERF_COUNTER_WINDOW: PAL, gfx9CmdUtil.cpp and gfx12CmdUtil.cpp. */
static const struct {
   uint32_t pfp, mec;
} first_with_window[SIM_AMD_NUM_GENERATIONS] = {
   [SIM_GFX9] = {UINT32_MAX, UINT32_MAX},
   [SIM_GFX10_1] = {UINT32_MAX, UINT32_MAX},
   [SIM_GFX10_3] = {UINT32_MAX, UINT32_MAX},
   [SIM_GFX11] = {2240, 2290},
   [SIM_GFX12] = {2410, 2500},
};

static struct {
   const struct sim_amd_job *spm_user; /* the running job that has programmed SPM */
   bool is_sq_selected;                /* since the counters were last used and reset */
} all_rules[SIM_MAX_DEVICES];
#define rules SIM_PER_DEVICE(all_rules)

void
sim_breach(struct sim_amd_job *job, enum sim_rule rule, const char *format, ...)
{
   va_list arguments;

   if (job->conduct.reported & BITFIELD_BIT(rule))
      return;
   job->conduct.reported |= BITFIELD_BIT(rule);

   va_start(arguments, format);
   sim_job_report(&job->base, "breach", format, arguments);
   va_end(arguments);
}

static bool
has_profile_pstate(void)
{
   return sim_amdgpu_get_pstate() != AMDGPU_CTX_STABLE_PSTATE_NONE;
}

static bool
has_window(const struct sim_amd_job *job)
{
   const struct sim_amd_platform *platform = sim_gpu.chip->platform;

   if (sim_is_compute_job(job))
      return platform->firmware.mec >= first_with_window[sim_gpu.generation].mec;
   return platform->firmware.pfp >= first_with_window[sim_gpu.generation].pfp;
}

static bool
is_broadcast(uint32_t grbm_index)
{
   return (grbm_index & GRBM_BROADCAST_ALL) == GRBM_BROADCAST_ALL;
}

void
sim_rules_submit_job(struct sim_amd_job *job)
{
   job->conduct.had_vmid = sim_amdgpu_file(job->base.file)->has_reserved_vmid;
   job->conduct.had_pstate = has_profile_pstate();
}

void
sim_rules_begin_ib(struct sim_amd_job *job)
{
   if ((job->ib.address | 4 * job->ib.size_dw) % SIM_AMD_IB_ALIGNMENT_B)
      sim_breach(job, SIM_RULE_ALIGNMENT,
                 "the address or size of the IB at 0x%" PRIx64 " is not a multiple of %u bytes",
                 job->ib.address, SIM_AMD_IB_ALIGNMENT_B);
}

void
sim_rules_end_job(struct sim_amd_job *job)
{
   bool used_spm = rules.spm_user == job;

   if (used_spm)
      rules.spm_user = NULL;

   /* A fault stands for a hang, and the reset that follows cleans up. */
   if (job->base.faulted) {
      job->ring->registers[R_GRBM_GFX_INDEX / 4] = GRBM_BROADCAST_ALL;
      if (used_spm)
         sim_spm_reset();
      return;
   }

   if (used_spm && sim_spm_is_running())
      sim_breach(job, SIM_RULE_LEFT_RUNNING, "SPM is left running at the end of the job");
   if (job->conduct.is_window_open)
      sim_breach(job, SIM_RULE_WINDOW, "the counter window is left open at the end of the job");
   if (!is_broadcast(sim_register_get_index(job)))
      sim_breach(job, SIM_RULE_LEFT_INDEXED,
                 "GRBM_GFX_INDEX is left without broadcast at the end of the job");
}

void
sim_rules_reset(void)
{
   rules.spm_user = NULL;
   rules.is_sq_selected = false;
}

static void
use_spm(struct sim_amd_job *job)
{
   if (rules.spm_user && rules.spm_user != job)
      sim_breach(job, SIM_RULE_SHARED_SPM,
                 "two jobs use SPM at once: job %" PRIu64 " has not finished",
                 rules.spm_user->base.id);
   rules.spm_user = job;

   if (job->ib.flags & AMDGPU_IB_FLAG_PREEMPT)
      sim_breach(job, SIM_RULE_PREEMPT, "an IB with the PREEMPT flag programs SPM");
}

static void
check_start(struct sim_amd_job *job)
{
   if (job->conduct.had_vmid && !sim_amdgpu_file(job->base.file)->has_reserved_vmid)
      sim_breach(job, SIM_RULE_RELEASED,
                 "the reserved VMID was released while the job was in flight");

   if (!has_profile_pstate() && job->conduct.had_pstate)
      sim_breach(job, SIM_RULE_PSTATE,
                 "the profile pstate was released while the job was in flight");
   else if (!has_profile_pstate())
      sim_breach(job, SIM_RULE_PSTATE, "SPM is started with no profile pstate");
}

static void
check_stop(struct sim_amd_job *job, unsigned state)
{
   if (job->conduct.has_unfinished_work)
      sim_breach(job, SIM_RULE_IDLE_BEFORE_STOP,
                 "SPM is stopped with no wait for idle after the work");

   if (sim_gpu.generation == SIM_GFX11 && sim_gpu.chip->platform->firmware.pfp < FIRST_RS64_PFP &&
       !job->conduct.waited_for_sample)
      sim_breach(job, SIM_RULE_SAMPLE_WAIT, "SPM is stopped with no wait on RLC_SPM_STATUS");

   /* On gfx10, going straight to reset is the way to stop; the wait then comes before clean-up. */
   if (state == PERFMON_STATE_RESET && sim_gpu.generation >= SIM_GFX11)
      sim_breach(job, SIM_RULE_IDLE_BEFORE_RESET,
                 "SPM is reset with no stop and wait for idle before");
   job->conduct.spm_is_draining = true;
}

static void
check_drained(struct sim_amd_job *job)
{
   if (job->conduct.spm_is_draining)
      sim_breach(job, SIM_RULE_IDLE_BEFORE_RESET,
                 "SPM is reset with no wait for idle after its stop");
}

static void
check_perfmon_control(struct sim_amd_job *job, uint32_t value)
{
   uint32_t states = CP_PERFMON_STATE | CP_SPM_PERFMON_STATE;
   unsigned spm_state = REG_FIELD_GET(CP_SPM_PERFMON_STATE, value);
   bool stops = spm_state == PERFMON_STATE_STOP ||
                REG_FIELD_GET(CP_PERFMON_STATE, value) == PERFMON_STATE_STOP;

   if (spm_state != PERFMON_STATE_RESET || sim_spm_is_running())
      use_spm(job);
   if (spm_state == PERFMON_STATE_RESET)
      check_drained(job);

   if (spm_state == PERFMON_STATE_START && !sim_spm_is_running())
      check_start(job);
   else if (spm_state != PERFMON_STATE_START && sim_spm_is_running())
      check_stop(job, spm_state);
   job->conduct.waited_for_sample = false;

   /* waNeverStopSqCounters, in PAL's gfx9SettingsLoader.cpp. */
   if (stops && rules.is_sq_selected && sim_gpu.generation < SIM_GFX11)
      sim_breach(job, SIM_RULE_STOPPED_SQ,
                 "SQ counters are stopped on gfx10, and can stay off until reboot");
   if (!(value & states) && sim_gpu.registers[R_CP_PERFMON_CNTL / 4] & states)
      rules.is_sq_selected = false;
}

void
sim_rules_write(struct sim_amd_job *job, uint32_t offset, uint32_t value)
{
   const struct sim_amd_block *block = sim_select_get_block(offset);

   if (block && block->id == SIM_SQ)
      rules.is_sq_selected = true;

   if (sim_spm_has_register(offset))
      use_spm(job);
   else if (offset == R_CP_PERFMON_CNTL)
      check_perfmon_control(job, value);
   else if (offset == R_GFX10_RLC_PERFMON_CLK_CNTL && !value && sim_gpu.generation < SIM_GFX11)
      check_drained(job);

   /* WriteSetOneConfigReg() in PAL's gfx9CmdStream.cpp. On gfx12 it leaves the window unused by
    * default: Gfx12EnablePerfCounterWindow in settings_gfx12.json.
    */
   if (offset == R_GRBM_GFX_INDEX && !is_broadcast(value) && sim_gpu.generation == SIM_GFX11 &&
       has_window(job) && !job->conduct.is_window_open)
      sim_breach(job, SIM_RULE_WINDOW,
                 "GRBM_GFX_INDEX leaves broadcast outside the counter window");
}

/* The graphics queue may drop a write that repeats an earlier one, though GRBM_GFX_INDEX has moved
 * on: radeon_set_uconfig_reg_seq_perfctr() in Mesa's src/amd/vulkan/radv_cs.h.
 */
void
sim_rules_filtered_write(struct sim_amd_job *job, uint32_t offset, uint32_t value)
{
   struct sim_filtered_write write = {offset, value, sim_register_get_index(job)};
   struct sim_filtered_write *last =
      &job->conduct.filter[offset / 4 % ARRAY_SIZE(job->conduct.filter)];

   if (sim_is_compute_job(job) || sim_gpu.generation == SIM_GFX9 ||
       !(sim_select_get_block(offset) || sim_spm_has_register(offset) ||
         sim_sqtt_find_register(offset) < SIM_SQTT_NUM_REGISTERS))
      return;

   if (last->offset == offset && last->value == value && last->index != write.index)
      sim_breach(
         job, SIM_RULE_FILTER,
         "register 0x%05x gets the same value for another instance without RESET_FILTER_CAM",
         offset);
   *last = write;
}

static void
become_idle(struct sim_amd_job *job)
{
   job->conduct.has_unfinished_work = false;
   job->conduct.spm_is_draining = false;
   job->conduct.awaits_release = false;
}

static void
check_event_window(struct sim_amd_job *job)
{
   if (sim_gpu.generation == SIM_GFX12 && job->conduct.is_window_open && !sim_is_compute_job(job))
      sim_breach(job, SIM_RULE_WINDOW, "an event is sent inside the counter window on gfx12");
}

void
sim_rules_event(struct sim_amd_job *job, unsigned type, const char *name)
{
   check_event_window(job);

   if (type == V_028A90_CS_PARTIAL_FLUSH)
      become_idle(job);
   if (type == V_028A90_PS_PARTIAL_FLUSH || type == V_028A90_VS_PARTIAL_FLUSH ||
       type == V_028A90_PERFCOUNTER_START || type == V_028A90_PERFCOUNTER_STOP)
      sim_rules_require_graphics(job, name);

   /* PAL's waCbPerfCounterStuckZero and Mesa's never_send_perfcounter_stop. */
   if (type == V_028A90_PERFCOUNTER_STOP && sim_amd_is_gfx11_0(sim_gpu.chip))
      sim_breach(job, SIM_RULE_STOP_EVENT,
                 "PERFCOUNTER_STOP on gfx11.0 can leave the CB counters at 0");
}

void
sim_rules_end_of_pipe(struct sim_amd_job *job)
{
   check_event_window(job);
   job->conduct.awaits_release = true;
}

void
sim_rules_wait(struct sim_amd_job *job, uint32_t offset)
{
   if (offset == R_GFX11_RLC_SPM_STATUS)
      job->conduct.waited_for_sample = true;
   else if (offset == SIM_NO_REGISTER && job->conduct.awaits_release)
      become_idle(job);
}

void
sim_rules_window(struct sim_amd_job *job, bool open)
{
   if (!has_window(job))
      sim_job_fault(&job->base, "malformed packet: this firmware has no PERF_COUNTER_WINDOW");
   if (!open && !is_broadcast(sim_register_get_index(job)))
      sim_breach(job, SIM_RULE_WINDOW, "the counter window is closed without broadcast");
   job->conduct.is_window_open = open;
}

void
sim_rules_work(struct sim_amd_job *job)
{
   job->conduct.has_unfinished_work = true;
   job->conduct.awaits_release = false;
   job->conduct.waited_for_sample = false;

   if (job->conduct.is_window_open)
      sim_breach(job, SIM_RULE_WINDOW, "work is started inside the counter window");
}

void
sim_rules_require_graphics(struct sim_amd_job *job, const char *what)
{
   if (sim_is_compute_job(job))
      sim_breach(job, SIM_RULE_GRAPHICS_ONLY, "%s is for graphics only, but is on a compute queue",
                 what);
}

void
sim_rules_release(const struct sim_file *file, const char *what)
{
   bool has_user = rules.spm_user && (!file || rules.spm_user->base.file == file);

   if (has_user || (file ? sim_spm_is_running_for(file) : sim_spm_is_running())) {
      sim_report("breach", "the %s is released while SPM uses it", what);
      sim_trace("# breach: the %s is released while SPM uses it", what);
   }
}

/* SPDX-License-Identifier: MIT */

#include "sim/intel/oa.h"

#include <errno.h>
#include <stdlib.h>

#include "sim/drm/tree.h"
#include "sim/inject.h"
#include "sim/intel/gpu.h"
#include "sim/log.h"

/* In a report's first dword: gen8_valid_ctx_bit in Linux's i915_perf.c, and the frequencies as
 * gfx8_read_report_clock_ratios() in Mesa's intel_perf.c reads them.
 */
#define CONTEXT_VALID_GEN8 (1u << 25)
#define CONTEXT_VALID_GEN9 (1u << 16)
#define UNSLICE_RATIO      0x000001ffu
#define SLICE_RATIO_LOW    0xfe000000u

static struct {
   struct sim_oa_config *config; /* NULL without a stream */
   struct sim_oa_settings settings;
   uint8_t *buffer;
   uint64_t num_written, num_read;
   long num_due; /* lost ones too */
   unsigned losses;
   bool was_in_context; /* at the last report */
} oa_units[SIM_MAX_DEVICES];
#define oa SIM_PER_DEVICE(oa_units)

static const char *
show_paranoid(void)
{
   return !sim_device_start() && sim_injection.paranoid ? "1\n" : "0\n";
}

void
sim_oa_add_paths(const char *driver, const char *sysctl)
{
   sim_config_add_folder();
   sim_tree_add_attribute(sim_tree_add_folder("/proc/sys/dev", driver), sysctl, show_paranoid);
}

int
sim_oa_open(const struct sim_oa_settings *settings, const struct sim_stream_ops *ops)
{
   struct sim_oa_config *config = sim_config_get(settings->config_id);

   sim_stream_release_if_closed();
   if (oa.config || sim_injection.oa_busy)
      return -EBUSY;
   if (!config)
      return -EINVAL;

   uint8_t *buffer = malloc(SIM_OA_BUFFER_B);
   int fd = buffer ? sim_stream_open(ops, settings->fd_flags, settings->poll_ns) : -ENOMEM;
   if (fd < 0) {
      free(buffer);
      return fd;
   }

   sim_intel_catch_up();
   config->references++;
   sim_context_ref(settings->context);
   oa = (__typeof__(oa)){.config = config, .settings = *settings, .buffer = buffer};
   sim_intel_follow_config();
   sim_trace("# stream opened config=%u context=%u exponent=%d", config->id,
             settings->context ? settings->context->id : 0,
             settings->is_periodic ? (int)settings->exponent : -1);
   return fd;
}

void
sim_oa_close(void)
{
   sim_config_unref(oa.config);
   sim_context_unref(oa.settings.context);
   free(oa.buffer);
   oa = (__typeof__(oa)){0};
   sim_intel_follow_config();
   sim_trace("# stream closed");
}

const struct sim_oa_settings *
sim_oa_get_settings(void)
{
   return &oa.settings;
}

void
sim_oa_enable(bool enable)
{
   sim_intel_catch_up();

   /* Enabling starts with an empty buffer. */
   if (enable && oa.settings.is_disabled) {
      oa.num_read = oa.num_written;
      oa.losses = 0;
   }
   oa.settings.is_disabled = !enable;
}

int
sim_oa_set_config(struct sim_oa_config *config)
{
   const uint32_t old_id = oa.config->id;

   sim_intel_catch_up();
   config->references++;
   sim_config_unref(oa.config);
   oa.config = config;
   sim_intel_follow_config();
   sim_trace("# stream changed config=%u", config->id);
   return (int)old_id;
}

bool
sim_oa_has_data(void)
{
   sim_intel_catch_up();
   return !oa.settings.is_disabled && (oa.losses || sim_oa_peek());
}

unsigned
sim_oa_take_losses(void)
{
   const unsigned losses = oa.losses;

   if (losses & SIM_OA_BUFFER_LOST)
      oa.num_read = oa.num_written;
   oa.losses = 0;
   return losses;
}

static uint32_t
get_capacity(void)
{
   return SIM_OA_BUFFER_B / sim_oa_get_report_size();
}

static uint8_t *
get_slot(uint64_t index)
{
   return oa.buffer + index % get_capacity() * sim_oa_get_report_size();
}

const uint8_t *
sim_oa_peek(void)
{
   return oa.num_read < oa.num_written ? get_slot(oa.num_read) : NULL;
}

void
sim_oa_consume(void)
{
   oa.num_read++;
}

const struct sim_oa_config *
sim_oa_get_config(void)
{
   return oa.config;
}

const struct sim_context *
sim_oa_get_context(void)
{
   return oa.settings.context;
}

static bool
is_writing(void)
{
   return oa.settings.is_sampling && !oa.settings.is_disabled && !(oa.losses & SIM_OA_BUFFER_LOST);
}

uint64_t
sim_oa_get_next_report_clk(void)
{
   if (!is_writing() || !oa.settings.is_periodic)
      return UINT64_MAX;

   const uint64_t period = UINT64_C(2) << oa.settings.exponent;
   return sim_intel_to_clk((sim_intel_to_ticks(sim_intel_gpu.now_clk) / period + 1) * period);
}

static uint32_t
get_report_id(uint32_t reason)
{
   const unsigned ip = sim_intel_gpu.chip->ip;
   const bool is_valid = sim_intel_gpu.running;

   if (ip < 900)
      return reason | (ip == 800 && is_valid ? CONTEXT_VALID_GEN8 : 0);
   return reason | (is_valid ? CONTEXT_VALID_GEN9 : 0) | REG_FIELD(UNSLICE_RATIO, SIM_INTEL_RATIO) |
          REG_FIELD(SLICE_RATIO_LOW, SIM_INTEL_RATIO);
}

/* i915 hides other contexts from a stream that has one: gen8_append_oa_reports(). */
static bool
filter(uint32_t reason, uint32_t *context_id)
{
   const struct sim_intel_chip *chip = sim_intel_gpu.chip;
   const bool was_in_context = oa.was_in_context;

   if (!oa.settings.context || chip->is_xe || chip->format == SIM_OA_A45)
      return true;

   oa.was_in_context = sim_intel_gpu.running == oa.settings.context;
   if (!oa.was_in_context)
      *context_id = SIM_NO_CONTEXT;
   return oa.was_in_context || was_in_context || reason == SIM_OA_REASON_CONTEXT_SWITCH;
}

void
sim_oa_report(uint32_t reason)
{
   uint32_t context_id = sim_intel_gpu.running ? sim_intel_gpu.running->id : SIM_NO_CONTEXT;

   if (!is_writing() || !filter(reason, &context_id))
      return;

   oa.num_due++;
   if (oa.num_due == sim_injection.overflow_report ||
       oa.num_written - oa.num_read == get_capacity()) {
      oa.losses |= SIM_OA_BUFFER_LOST;
   } else if (oa.num_due == sim_injection.lost_report) {
      oa.losses |= SIM_OA_REPORT_LOST;
   } else {
      sim_oa_encode_report(get_report_id(reason),
                           sim_injection.no_contexts ? UINT32_MAX : context_id,
                           &sim_intel_gpu.counters, get_slot(oa.num_written++));
   }
}

/* SPDX-License-Identifier: MIT */

/* Writes a recording of Tiger Lake's RenderBasic set, as i915-perf-recorder would, and prints each
 * context's id, ticks and clocks. Contexts take turns of about 100 reports, and every counter wraps
 * in a long recording.
 *
 * Usage: make_oa_record FILE NUM_REPORTS
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "generator.h"
#include "intel/files/intel_record.h"
#include "util/clock.h"

#define TIMESTAMP_HZ       19200000
#define INTERVAL_TICKS     32768
#define MEAN_STINT_REPORTS 100
/* The recorder takes a correlation every second. */
#define CORRELATION_TICKS TIMESTAMP_HZ
#define NUM_EUS           96

static const uint32_t contexts[] = {0x20, 0x40, 0x7c0, INTEL_OA_NO_CONTEXT};

struct gpu {
   FILE *file;
   uint32_t num_signals;
   struct gp_signal signals[INTEL_OA_MAX_SIGNALS];
   uint64_t values[INTEL_OA_MAX_SIGNALS];
   uint32_t context;
   uint64_t totals[ARRAY_SIZE(contexts)][INTEL_SIGNAL_GPU_CLOCK + 1];
};

static void
put(const struct gpu *gpu, enum intel_record_type type, const void *payload, size_t size_B)
{
   const struct intel_record_header header = {intel_record_get_code(type, false), 0,
                                              sizeof(header) + size_B};

   fwrite(&header, sizeof(header), 1, gpu->file);
   fwrite(payload, size_B, 1, gpu->file);
}

static void
put_head(const struct gpu *gpu, const struct intel_oa_format *format)
{
   const struct intel_record_version version = {INTEL_RECORD_FILE_VERSION};
   const struct intel_record_device device = {
      .timestamp_hz = TIMESTAMP_HZ,
      .pci_device_id = 0x9a49,
      .pci_rev = 3,
      .min_clock_hz = 300000000,
      .max_clock_hz = 1300000000,
      .format = format->i915_id,
      .set_name = "RenderBasic",
      .guid = "0fc397c0-4833-492c-9ccd-4929d574d5b8",
   };
   /* A struct drm_i915_query_topology_info of one slice, with 6 subslices of 16 EUs. */
   const uint16_t topology[16] = {0,      1,      6,      16,     1,      1,      2,     2,
                                  0x3f01, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff};

   put(gpu, INTEL_RECORD_VERSION, &version, sizeof(version));
   put(gpu, INTEL_RECORD_DEVICE, &device, sizeof(device));
   put(gpu, INTEL_RECORD_TOPOLOGY, topology, sizeof(topology));
}

static void
put_correlation(const struct gpu *gpu, uint64_t ticks)
{
   const struct gpuprof_clocks clocks = {
      .cpu_ns = 1000 * NS_PER_S + (uint64_t)((double)ticks * NS_PER_S / TIMESTAMP_HZ),
      .gpu_ticks = ticks,
   };

   put(gpu, INTEL_RECORD_CORRELATION, &clocks, sizeof(clocks));
}

static void
put_report(const struct gpu *gpu, const struct intel_oa_format *format, uint32_t reason)
{
   const uint32_t first_dword = reason | 1u << 16;
   uint8_t report[INTEL_OA_MAX_REPORT_B] = {0};

   memcpy(report, &first_dword, sizeof(first_dword));
   memcpy(report + format->context.offset_B, &contexts[gpu->context], format->context.size_B);
   for (uint32_t i = 0; i < gpu->num_signals; i++) {
      const struct gp_signal *signal = &gpu->signals[i];

      memcpy(report + signal->low.offset_B, &gpu->values[i], sizeof(uint32_t));
      if (signal->high.size_B)
         report[signal->high.offset_B] = gpu->values[i] >> 32;
   }
   put(gpu, INTEL_RECORD_SAMPLE, report, format->size_B);
}

static void
run_for(struct gpu *gpu, uint64_t ticks)
{
   const uint64_t clocks = ticks * (48 + roll(19));

   gpu->values[INTEL_SIGNAL_GPU_TIME] += ticks;
   gpu->values[INTEL_SIGNAL_GPU_CLOCK] += clocks;
   gpu->totals[gpu->context][INTEL_SIGNAL_GPU_TIME] += ticks;
   gpu->totals[gpu->context][INTEL_SIGNAL_GPU_CLOCK] += clocks;

   /* A7 to A20 are sums over a quarter of the EUs each. */
   for (uint32_t a = 0, i = INTEL_SIGNAL_GPU_CLOCK + 1; i < gpu->num_signals; a++, i++)
      gpu->values[i] += roll(a >= 7 && a <= 20 ? clocks * NUM_EUS / 8 : clocks);
}

static void
put_reports(struct gpu *gpu, const struct intel_oa_format *format, uint64_t count)
{
   const uint64_t *ticks = &gpu->values[INTEL_SIGNAL_GPU_TIME];
   uint64_t correlated_ticks = *ticks - 1;

   put_correlation(gpu, correlated_ticks);
   put_report(gpu, format, INTEL_OA_REASON_TIMER);
   for (uint64_t i = 1; i < count; i++) {
      const uint64_t left_ticks = INTERVAL_TICKS - *ticks % INTERVAL_TICKS;
      const bool switches = roll(MEAN_STINT_REPORTS) == 0;

      run_for(gpu, switches ? 1 + roll(left_ticks) : left_ticks);
      if (switches)
         gpu->context += 1 + roll(ARRAY_SIZE(contexts) - 1);
      gpu->context %= ARRAY_SIZE(contexts);
      put_report(gpu, format, switches ? INTEL_OA_REASON_CONTEXT_SWITCH : INTEL_OA_REASON_TIMER);

      /* IGT's reader aborts unless there is one just before the time's low bits wrap. */
      const bool wraps_next = (*ticks + INTERVAL_TICKS) >> 32 != *ticks >> 32;
      if (correlated_ticks < *ticks &&
          (wraps_next || *ticks - correlated_ticks > CORRELATION_TICKS))
         put_correlation(gpu, correlated_ticks = wraps_next ? *ticks | UINT32_MAX : *ticks + 1);
   }
   put_correlation(gpu, MAX2(*ticks, correlated_ticks) + 1);
}

int
main(int argc, char **argv)
{
   const struct intel_oa_format *format = &intel_oa_formats[INTEL_OA_A32U40_A4U32_B8_C8];
   struct gpu gpu = {.file = argc == 3 ? fopen(argv[1], "wb") : NULL};

   if (!gpu.file) {
      fputs("usage: make_oa_record FILE NUM_REPORTS, where FILE can be written\n", stderr);
      return EXIT_FAILURE;
   }

   gpu.num_signals = intel_oa_get_signals(format, 0, gpu.signals);
   for (uint32_t i = 0; i < gpu.num_signals; i++)
      gpu.values[i] = roll(UINT32_MAX) << 8;
   gpu.values[INTEL_SIGNAL_GPU_TIME] = UINT64_C(512) * INTERVAL_TICKS;

   put_head(&gpu, format);
   put_reports(&gpu, format, strtoull(argv[2], NULL, 10));
   for (uint32_t i = 0; i < ARRAY_SIZE(contexts); i++)
      printf("%" PRIu32 " %" PRIu64 " %" PRIu64 "\n", contexts[i], gpu.totals[i][0],
             gpu.totals[i][1]);
   return ferror(gpu.file) | fclose(gpu.file) ? EXIT_FAILURE : EXIT_SUCCESS;
}

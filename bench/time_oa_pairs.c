/* SPDX-License-Identifier: MIT */

/* Times the accumulation of a pair of reports, by gpuprof and by IGT's libi915_perf, and checks
 * that they agree. It prints the least nanoseconds of each.
 *
 * Usage: time_oa_pairs FILE NUM_ROUNDS, where FILE is from make_oa_record
 */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/deltas.h"
#include "intel/files/intel_record.h"
#include "util/clock.h"

/* They fit in the cache, so that neither side waits for memory. */
#define MAX_REPORTS 1000
#define REPORT_B    256

/* Debian has the library but not its header. These are the parts of IGT's lib/i915/perf.h that
 * accumulating needs.
 */
struct intel_perf;

struct intel_perf_metric_set {
   const void *name, *symbol_name, *hw_config_guid, *counters;
   int n_counters;
   uint64_t perf_oa_metrics_set;
   int perf_oa_format;
};

struct intel_perf *
intel_perf_for_devinfo(uint32_t device_id, uint32_t revision, uint64_t timestamp_hz,
                       uint64_t min_hz, uint64_t max_hz, const void *topology);

void
intel_perf_accumulate_reports(uint64_t deltas[64], const struct intel_perf *perf,
                              const struct intel_perf_metric_set *set, const void *earlier_record,
                              const void *later_record);

static struct {
   struct intel_record_header header;
   uint8_t report[REPORT_B];
} records[MAX_REPORTS];
static uint32_t num_records;

static struct intel_perf *perf;
static struct intel_perf_metric_set set;
static struct gp_deltas deltas;

static void
load(FILE *file)
{
   struct intel_record_device device = {0};
   struct intel_record_header header;
   uint64_t payload[sizeof(device)];

   while (num_records < MAX_REPORTS && fread(&header, sizeof(header), 1, file) &&
          header.size_B - sizeof(header) <= sizeof(payload) &&
          fread(payload, header.size_B - sizeof(header), 1, file)) {
      if (header.code == intel_record_get_code(INTEL_RECORD_DEVICE, false)) {
         memcpy(&device, payload, sizeof(device));
         set.perf_oa_format = (int)device.format;
      } else if (header.code == intel_record_get_code(INTEL_RECORD_TOPOLOGY, false)) {
         perf = intel_perf_for_devinfo(device.pci_device_id, device.pci_rev, device.timestamp_hz,
                                       device.min_clock_hz, device.max_clock_hz, payload);
      } else if (header.code == INTEL_RECORD_SAMPLE) {
         records[num_records].header = header;
         memcpy(records[num_records++].report, payload, REPORT_B);
      }
   }
}

static void
add_ours(uint32_t pair, uint64_t *sums)
{
   deltas.add(&deltas, records[pair].report, records[pair + 1].report, sums);
}

static void
add_theirs(uint32_t pair, uint64_t *sums)
{
   intel_perf_accumulate_reports(sums, perf, &set, &records[pair], &records[pair + 1]);
}

static inline double
time_pair_ns(void (*add)(uint32_t pair, uint64_t *sums))
{
   uint64_t sums[GP_MAX_TOTALS] = {0};
   const uint64_t begin_ns = gp_get_time_ns(CLOCK_MONOTONIC);

   for (uint32_t pair = 0; pair + 1 < num_records; pair++)
      add(pair, sums);
   return (double)(gp_get_time_ns(CLOCK_MONOTONIC) - begin_ns) / (num_records - 1);
}

static bool
both_agree(void)
{
   for (uint32_t pair = 0; pair + 1 < num_records; pair++) {
      uint64_t ours[GP_MAX_TOTALS] = {0}, theirs[GP_MAX_TOTALS] = {0};

      add_ours(pair, ours);
      add_theirs(pair, theirs);
      if (memcmp(ours, theirs, sizeof(ours)) != 0)
         return false;
   }
   return true;
}

int
main(int argc, char **argv)
{
   const struct intel_oa_format *format = &intel_oa_formats[INTEL_OA_A32U40_A4U32_B8_C8];
   static struct gp_signal signals[INTEL_OA_MAX_SIGNALS];
   FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;

   if (file) {
      load(file);
      fclose(file);
   }
   if (!perf || num_records < 2) {
      fputs("usage: time_oa_pairs FILE NUM_ROUNDS, where FILE is from make_oa_record\n", stderr);
      return EXIT_FAILURE;
   }

   gp_deltas_init(&deltas, signals, intel_oa_get_signals(format, 0, signals));
   if (!both_agree()) {
      fputs("gpuprof and libi915_perf disagree\n", stderr);
      return EXIT_FAILURE;
   }

   double ours_ns = INFINITY, theirs_ns = INFINITY;
   for (long rounds = strtol(argv[2], NULL, 10); rounds > 0; rounds--) {
      ours_ns = fmin(ours_ns, time_pair_ns(add_ours));
      theirs_ns = fmin(theirs_ns, time_pair_ns(add_theirs));
   }
   printf("%f %f\n", ours_ns, theirs_ns);
   return EXIT_SUCCESS;
}

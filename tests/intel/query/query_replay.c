/* SPDX-License-Identifier: MIT */

/* query_replay CHIP METRICS SET... <VECTORS
 *
 * Runs our commands on each case of a file of query vectors. It prints the struct with and without
 * the periodic reports, the repair of the Vulkan driver's, and the counters of each set.
 */

#include <string.h>

#include <gpuprof/capture.h>

#include "fake_gpu.h"
#include "intel/intel_chip.h"
#include "support.h"

#define MAX_RECORDS   32
#define REPORT_B      256
#define RECORD_HEAD_B 8

enum {
   SAMPLE = 1,
   REPORT_LOST,
   BUFFER_LOST
};

struct vector {
   struct fake_moment ends[2];
   uint8_t records[MAX_RECORDS][RECORD_HEAD_B + REPORT_B];
   struct gpuprof_reports batches[MAX_RECORDS];
   uint32_t num_batches;
   uint8_t vulkan[1024];
   size_t vulkan_size_B;
};

static const char *
next_word(void)
{
   const char *word = strtok(NULL, " \n");

   return word ? word : "";
}

static size_t
read_hex(uint8_t *bytes, size_t size_B)
{
   const char *hex = next_word();
   size_t count = 0;

   for (; hex[0] && hex[1] && count < size_B; hex += 2)
      bytes[count++] = strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
   return count;
}

static void
read_registers(struct fake_moment *moment, uint32_t first, uint32_t count, uint32_t size_B)
{
   for (uint32_t i = 0; i < count; i++) {
      const uint64_t value = strtoull(next_word(), NULL, 0);

      memcpy(&moment->registers[(first + i * size_B) / 4], &value, size_B);
   }
}

static void
read_moment(struct fake_moment *moment)
{
   const char *kind = next_word();

   if (!strcmp(kind, "report"))
      read_hex(moment->report, REPORT_B);
   else if (!strcmp(kind, "RPSTAT"))
      read_registers(moment, 0xa01c, 1, 4);
   else if (!strcmp(kind, "PERFCNT"))
      read_registers(moment, 0x91b8, 2, 8);
   else
      read_registers(moment, 0xda94, 16, 4);
}

static void
read_record(struct vector *vector)
{
   CHECK(vector->num_batches < MAX_RECORDS);
   uint8_t *record = vector->records[vector->num_batches];

   read_hex(record, sizeof(vector->records[0]));
   vector->batches[vector->num_batches] = (struct gpuprof_reports){
      .struct_size = sizeof(struct gpuprof_reports),
      .data = record + RECORD_HEAD_B,
      .num_reports = record[0] == SAMPLE,
      .flags = record[0] == SAMPLE ? 0 : GPUPROF_FLAG_LOST,
      .starts_run = !vector->num_batches || record[0] == BUFFER_LOST,
   };
   vector->num_batches++;
}

static void
print_counters(const char *set, const struct gpuprof_result *result)
{
   const struct gpuprof_reader_desc desc = {sizeof(desc)};
   const struct gpuprof_counter_info *counter;
   const struct gpuprof_batch *totals;
   struct gpuprof_capture *capture;
   struct gpuprof_reader *reader;

   CHECK(!gpuprof_capture_create_from_result(result, &capture));
   CHECK(!gpuprof_reader_create(capture, &desc, &reader));
   CHECK(!gpuprof_reader_get_totals(reader, &totals));
   for (uint32_t i = 0; (counter = gpuprof_reader_get_counter(reader, i)); i++)
      printf("value %s %s %.17g\n", set, counter->name, totals->columns[i].values[0]);
   gpuprof_reader_destroy(reader);
   gpuprof_capture_close(capture);
}

static uint32_t
get_ticks(const struct fake_moment *moment)
{
   return gp_field_read((struct gp_field){4, 4}, moment->report);
}

static void
print_structs(const struct gpuprof_chip *chip, struct gpuprof_result *result,
              const struct vector *vector, const struct fake_memory *memory)
{
   print_result("stream", result, chip);

   uint8_t stored[1024];
   CHECK(!gpuprof_result_write_mdapi(result, stored, sizeof(stored)));
   gpuprof_result_reset(result);
   CHECK(!gpuprof_result_add_mdapi(result, stored, gpuprof_mdapi_get_size_B(chip), 0, 0));
   print_result("reread", result, chip);

   gpuprof_result_reset(result);
   CHECK(!gpuprof_result_add_query(result, memory->bytes, NULL, 0));
   print_result("alone", result, chip);

   if (vector->vulkan_size_B) {
      gpuprof_result_reset(result);
      CHECK(!gpuprof_result_add_mdapi(result, vector->vulkan, vector->vulkan_size_B,
                                      get_ticks(&vector->ends[0]), get_ticks(&vector->ends[1])));
      print_result("repaired", result, chip);
   }
}

static void
replay(const struct gpuprof_chip *chip, const struct gpuprof_catalog *catalog, char **sets,
       const struct vector *vector)
{
   for (uint32_t i = 0; sets[i]; i++) {
      struct gpuprof_plan *plan = create_plan(catalog, sets[i]);
      struct fake_memory memory = {0};
      struct gpuprof_result *result;

      for (uint32_t point = GPUPROF_QUERY_BEGIN; point <= GPUPROF_QUERY_END; point++) {
         CHECK(fake_run_query(chip, plan, point, GPUPROF_QUEUE_GRAPHICS, &vector->ends[point],
                              &memory));
      }
      CHECK(!gpuprof_result_create(plan, &result));
      CHECK(!gpuprof_result_add_query(result, memory.bytes, vector->batches, vector->num_batches));
      print_counters(sets[i], result);
      if (i == 0)
         print_structs(chip, result, vector, &memory);
      gpuprof_result_destroy(result);
      gpuprof_plan_destroy(plan);
   }
}

/* The vectors were made on the typical boards, but for their clocks and revision. */
static struct gpuprof_chip *
create_chip(const char *name)
{
   struct gpuprof_chip *chip;

   CHECK(!gpuprof_chip_create_from_name(name, &stderr_log, &chip));
   struct gpuprof_intel_chip_desc desc = intel_chip(chip)->desc;
   gpuprof_chip_destroy(chip);

   desc.min_clock_hz = 300000000;
   desc.max_clock_hz = 1300000000;
   desc.pci_rev = 3;
   CHECK(!gpuprof_chip_create_intel(&desc, &stderr_log, &chip));
   return chip;
}

int
main(int argc, char **argv)
{
   static struct vector vector;
   static char line[4096];
   struct gpuprof_catalog *catalog;
   bool in_case = false;

   CHECK(argc > 3);
   struct gpuprof_chip *chip = create_chip(argv[1]);
   CHECK(!gpuprof_catalog_create(chip, &catalog));
   CHECK(!gpuprof_catalog_load_metrics(catalog, argv[2]));

   while (fgets(line, sizeof(line), stdin)) {
      const char *word = strtok(line, " ");

      if (!strcmp(word, "case")) {
         if (in_case)
            replay(chip, catalog, argv + 3, &vector);
         printf("case %s\n", next_word());
         memset(&vector, 0, sizeof(vector));
         in_case = true;
      } else if (!strcmp(word, "begin") || !strcmp(word, "end")) {
         read_moment(&vector.ends[word[0] == 'e']);
      } else if (!strcmp(word, "stream")) {
         read_record(&vector);
      } else if (!strcmp(word, "mdapi") && !strcmp(next_word(), "vk")) {
         vector.vulkan_size_B = read_hex(vector.vulkan, sizeof(vector.vulkan));
      }
   }
   replay(chip, catalog, argv + 3, &vector);

   gpuprof_catalog_destroy(catalog);
   gpuprof_chip_destroy(chip);
   return 0;
}

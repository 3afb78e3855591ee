/* SPDX-License-Identifier: MIT */

#include "fixtures.h"

#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>

#include "common/counters/catalog.h"

#define MAX_COLUMNS 256
#define MESSAGE_B   4096

struct gpuprof_chip *test_chip;
struct gpuprof_catalog *test_catalog;
struct gpuprof_plan *test_plan;
char last_message[MESSAGE_B];

static char scratch[PATH_MAX / 2];
static char *names;
static struct gp_map raw_names;
static uint64_t raw_values[MAX_COLUMNS];
static int num_raw;

static void
keep_message(void *data, enum gpuprof_log_level level, const char *text)
{
   snprintf(last_message, sizeof(last_message), "%s", text);
}

static const struct gpuprof_log test_log = {keep_message};

static void
release_chip(void)
{
   gpuprof_plan_destroy(test_plan);
   gpuprof_catalog_destroy(test_catalog);
   gpuprof_chip_destroy(test_chip);
   test_plan = NULL;
   test_catalog = NULL;
   test_chip = NULL;
   last_message[0] = '\0';
}

static int
remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
   return remove(path);
}

int
release_all(void **state)
{
   release_chip();
   gp_map_finish(&raw_names);
   num_raw = 0;
   free(names);
   names = NULL;

   const int result = *scratch ? nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : 0;
   *scratch = '\0';
   return result;
}

void
use_chip(const char *name)
{
   release_chip();
   assert_int_equal(gpuprof_chip_create_from_name(name, &test_log, &test_chip), 0);
   assert_int_equal(gpuprof_catalog_create(test_chip, &test_catalog), 0);
}

void
use_desc(const struct gpuprof_intel_chip_desc *desc)
{
   release_chip();
   assert_int_equal(gpuprof_chip_create_intel(desc, &test_log, &test_chip), 0);
   assert_int_equal(gpuprof_catalog_create(test_chip, &test_catalog), 0);
}

struct gpuprof_intel_chip_desc
describe_chip(const char *name)
{
   use_chip(name);
   return intel_chip(test_chip)->desc;
}

const char *
scratch_path(const char *name)
{
   static char path[PATH_MAX];

   if (!*scratch) {
      snprintf(scratch, sizeof(scratch), P_tmpdir "/gpuprof-metrics-XXXXXX");
      assert_non_null(mkdtemp(scratch));
   }
   snprintf(path, sizeof(path), "%s/%s", scratch, name);
   return path;
}

const char *
write_file(const char *name, const char *text)
{
   char *path = (char *)scratch_path(name);

   for (char *slash = path + strlen(scratch); (slash = strchr(slash + 1, '/'));) {
      *slash = '\0';
      mkdir(path, 0700);
      *slash = '/';
   }

   FILE *file = fopen(path, "w");
   assert_non_null(file);
   fputs(text, file);
   assert_int_equal(fclose(file), 0);
   return path;
}

int
load_xml(const char *text)
{
   gpuprof_plan_destroy(test_plan);
   test_plan = NULL;
   return gpuprof_catalog_load_metrics(test_catalog, write_file("test.xml", text));
}

int
plan_with(struct gpuprof_plan_desc desc)
{
   gpuprof_plan_destroy(test_plan);
   test_plan = NULL;
   last_message[0] = '\0';
   desc.struct_size = sizeof(desc);
   return gpuprof_plan_create(test_catalog, &desc, &test_plan);
}

int
plan(const char *counters)
{
   return plan_with((struct gpuprof_plan_desc){.counters = counters});
}

const char *
planned_names(void)
{
   free(names);
   names = gp_selection_to_list(test_plan->selection);
   return names;
}

void
set_raw(const char *name, uint64_t value)
{
   const int index = gp_map_add_name(&raw_names, name, num_raw);

   assert_in_range(index, 0, MAX_COLUMNS - 1);
   num_raw += index == num_raw;
   raw_values[index] = value;
}

void
fill_raw(unsigned seed)
{
   struct gp_signal signals[INTEL_OA_MAX_SIGNALS + INTEL_NUM_PERFCNT];

   for (unsigned format = 0; format < INTEL_OA_NUM_FORMATS; format++) {
      const uint32_t count = intel_get_plan_signals(intel_chip(test_chip), format, true, signals);
      for (uint32_t i = 0; i < count; i++)
         set_raw(signals[i].event.block, 1000 + rand_r(&seed));
   }
}

static const struct gp_column *
evaluate_all(struct gp_selection *selection)
{
   static struct gp_column inputs[MAX_COLUMNS], results[MAX_COLUMNS];
   const struct gp_input *input;

   assert_null(gp_selection_get_counter(selection, MAX_COLUMNS));
   for (uint32_t i = 0; (input = gp_selection_get_input(selection, i)); i++) {
      const char *raw = input->event.block;
      const int index = gp_map_find_name(&raw_names, raw);
      inputs[i].values[0] = index < 0 ? 0 : raw_values[index];
   }
   gp_selection_evaluate(selection, inputs, 1, results);
   return results;
}

double
evaluate_in(struct gp_selection *selection, const char *name, uint16_t *flags)
{
   const struct gp_column *results = evaluate_all(selection);
   const struct gpuprof_counter_info *info;

   for (uint32_t i = 0; (info = gp_selection_get_counter(selection, i)); i++) {
      if (strcmp(info->name, name) != 0)
         continue;
      if (flags)
         *flags = results[i].flags[0];
      return results[i].values[0];
   }
   fail_msg("%s has no %s", test_chip->info.target, name);
   return NAN;
}

double
value_of(const char *name)
{
   return evaluate_in(test_plan->selection, name, NULL);
}

void
check_round_trip(void)
{
   struct gpuprof_catalog *catalog;
   struct gp_selection *selection;
   char *text = gp_catalog_to_text(test_plan->catalog);

   assert_int_equal(gp_catalog_create_empty(test_chip, &catalog), 0);
   assert_int_equal(gp_catalog_load_text(catalog, "stored", text), 0);
   assert_int_equal(gp_selection_create(catalog, planned_names(), &selection), 0);

   double values[MAX_COLUMNS];
   const struct gp_column *results = evaluate_all(test_plan->selection);
   for (uint32_t i = 0; i < MAX_COLUMNS; i++)
      values[i] = results[i].values[0];
   results = evaluate_all(selection);

   const struct gpuprof_counter_info *info;
   for (uint32_t i = 0; (info = gpuprof_plan_get_counter(test_plan, i)); i++) {
      const struct gpuprof_counter_info *stored = gp_selection_get_counter(selection, i);

      assert_string_equal(stored->name, info->name);
      assert_string_equal(stored->description, info->description);
      assert_int_equal(stored->unit, info->unit);
      assert_true(results[i].values[0] == values[i]);
   }
   gp_selection_destroy(selection);
   gpuprof_catalog_destroy(catalog);
   free(text);
}

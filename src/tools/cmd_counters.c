/* SPDX-License-Identifier: MIT */

/* gpuprof counters and gpuprof plan, which need no GPU. */

#include <string.h>

#include "tools/setup.h"
#include "tools/table.h"

static const struct flag chip_flag = {"chip", 0, "CHIP",
                                      "a code name or target (default: this machine's GPU)"};

static void
list_counters(const struct gpuprof_catalog *catalog, struct table *table)
{
   static const struct column columns[] = {
      {"counter"}, {"unit"}, {"groups"}, {"description"}, {"formula", .for_programs = true},
   };
   const struct gpuprof_counter_info *info;

   table_begin(table, columns, ARRAY_SIZE(columns), false);
   for (uint32_t i = 0; (info = gpuprof_catalog_get_counter(catalog, i)); i++) {
      const struct cell cells[] = {
         text_cell(info->name),    text_cell(gpuprof_unit_get_name(info->unit)),
         text_cell(info->groups),  text_cell(info->description),
         text_cell(info->formula),
      };
      table_add_row(table, cells);
   }
   table_end(table);
   table_finish(table);
}

static int
run_counters(int argc, char **argv)
{
   enum {
      FLAG_CHIP,
      FLAG_FORMAT
   };
   struct flag flags[] = {chip_flag, format_flag, get_option_flag("counter-file")};
   struct table table = {.file = stdout};
   struct setup setup = {0};
   struct gp_options options;
   bool proceed;

   int status = parse_flags(&counters_command, argc, argv, flags, ARRAY_SIZE(flags), &proceed);
   if (!proceed)
      return status;

   status = read_option_flags(flags, ARRAY_SIZE(flags), &options);
   if (!status)
      status = find_format(flags[FLAG_FORMAT].value, &table.format);
   if (!status)
      status = setup_catalog(&setup, flags[FLAG_CHIP].value, &options);
   if (!status)
      list_counters(setup.catalog, &table);

   setup_finish(&setup);
   return status;
}

static int
find_queue(const char *name, enum gpuprof_queue *queue)
{
   if (!name || strcasecmp(name, "graphics") == 0)
      *queue = GPUPROF_QUEUE_GRAPHICS;
   else if (strcasecmp(name, "compute") == 0)
      *queue = GPUPROF_QUEUE_COMPUTE;
   else
      return fail(STATUS_USAGE, "unknown queue '%s'; the queues are graphics and compute", name);
   return STATUS_DONE;
}

static int
run_plan(int argc, char **argv)
{
   enum {
      FLAG_CHIP,
      FLAG_PACKETS,
      FLAG_QUEUE
   };
   struct flag flags[] = {
      chip_flag,
      {"packets", 0, NULL, "also disassemble the packets"},
      {"queue", 0, "QUEUE", "the queue for --packets: graphics (default) or compute"},
      get_option_flag("counters"),
      get_option_flag("counter-file"),
      get_option_flag("interval"),
   };
   enum gpuprof_queue queue = GPUPROF_QUEUE_GRAPHICS;
   struct setup setup = {0};
   struct gp_options options;
   bool proceed;

   int status = parse_flags(&plan_command, argc, argv, flags, ARRAY_SIZE(flags), &proceed);
   if (!proceed)
      return status;

   status = read_option_flags(flags, ARRAY_SIZE(flags), &options);
   if (!status)
      status = find_queue(flags[FLAG_QUEUE].value, &queue);
   if (!status)
      status = setup_catalog(&setup, flags[FLAG_CHIP].value, &options);
   if (!status)
      status = setup_plan(&setup, &options);

   if (!status)
      gpuprof_plan_print(setup.plan, stdout);
   if (!status && flags[FLAG_PACKETS].value) {
      putchar('\n');
      if (gpuprof_plan_print_packets(setup.plan, queue, stdout))
         status = STATUS_FAILED;
   }

   setup_finish(&setup);
   return status;
}

const struct command counters_command = {
   .name = "counters",
   .operands = "[OPTION...]",
   .purpose = "List a chip's counters and their groups",
   .details = "CSV and JSON also give each formula. Raw events need no listing: GL2C:0x3 is an\n"
              "event on every instance of a block, and GL2C:0x3@5 on one.\n\n"
              "Examples:\n"
              "  gpuprof counters --chip navi21\n"
              "  gpuprof counters --chip gfx1201 --counter-file mine.txt --format json\n",
   .run = run_counters,
};

const struct command plan_command = {
   .name = "plan",
   .operands = "[OPTION...]",
   .purpose = "Show how counters would be fitted into the hardware",
   .details = "Examples:\n"
              "  gpuprof plan --chip navi21 -c cache\n"
              "  gpuprof plan --chip gfx1100 -c Waves,GL2C:0x3@5 --packets --queue compute\n",
   .run = run_plan,
};

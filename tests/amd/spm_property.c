/* SPDX-License-Identifier: MIT */

/* A small driver that takes random counter sets through the public API and the virtual GPU, and
 * compares each value with the one that the virtual GPU's model gives for that unit and event.
 *
 *    spm_property SEED ROUNDS [wire | instance | parity]
 *
 * The last argument breaks one counter of each plan on purpose. It prints how many sets were wrong.
 */

#include <errno.h>
#include <gpuprof/gpuprof.h>
#include <stdlib.h>
#include <string.h>

#include "amd/ac_job.h"
#include "amd/ac_spm.h"
#include "common/plan.h"
#include "trials.h"

#define MAX_BLOCKS   28
#define MAX_REQUESTS (MAX_BLOCKS * AC_SPM_MAX_UNIT_COUNTERS)

struct request {
   const struct sim_amd_block *block;
   struct gp_event event;
};

struct trial {
   struct request requests[MAX_REQUESTS];
   uint32_t num_requests;
   char list[MAX_REQUESTS * GP_EVENT_NAME_B];
   uint32_t interval_clocks;
   enum gpuprof_queue queue;
   struct sim_amd_work work;
   /* The samples that the ring holds; 0 for plenty. */
   uint32_t ring_samples;
};

/* Add distinct events of a block, up to all that its wires can carry. */
static void
pick_events(struct trial *trial, uint32_t id, bool fill)
{
   const struct sim_amd_block *block = sim_amd_find_block(sim_chip, ac_block_get_name(id));
   const uint32_t num_ids = ac_block_get_max_event(ac_chip(chip), id) + 1;
   const uint32_t num_wires = MAX2(block->num_wires, 1);

   const uint32_t num_wide = block->id == SIM_SQ ? num_wires : below(2) * below(num_wires + 1);
   const uint32_t narrow_room = 2 * (num_wires - MIN2(ALIGN_UP(num_wide, 2), num_wires));
   const uint32_t room = MIN2(num_wide + narrow_room, num_ids);
   const uint32_t count = fill ? room : 1 + below(room);

   /* The low ids include waves, a level, and an event that overflows 16 bits. */
   const uint32_t first_id =
      below(2) ? below(num_ids) : below(MIN2(num_ids, SIM_AMD_WIDE_EVENT + 1));
   const uint32_t favourite = fill || below(2) ? GP_ALL_INSTANCES : pick_instance(block);

   for (uint32_t i = 0; i < count; i++) {
      struct request *request = &trial->requests[trial->num_requests++];
      char name[GP_EVENT_NAME_B];

      *request = (struct request){
         .block = block,
         .event = {.id = (first_id + i) % num_ids,
                   .instance = fill || below(4) ? favourite : pick_instance(block),
                   .wide = count - 1 - i < num_wide},
      };
      snprintf(request->event.block, GP_BLOCK_NAME_B, "%s", ac_block_get_name(id));
      sprintf(strchr(trial->list, 0), "%s%s,", gp_event_get_name(&request->event, name),
              request->event.wide ? ":32" : "");
   }
}

static void
pick_trial(struct trial *trial)
{
   const bool on_compute = below(2);

   *trial = (struct trial){
      .interval_clocks = below(8) ? 16384 + below(49152) : 4096,
      .queue = on_compute ? GPUPROF_QUEUE_COMPUTE : GPUPROF_QUEUE_GRAPHICS,
      .work = sim_amd_make_dispatch(on_compute ? SIM_WORK_ASYNC_DISPATCH : SIM_WORK_DISPATCH,
                                    1 + below(400), THREADS_PER_GROUP, 64),
      .ring_samples = below(4) ? 0 : 1 + below(4),
   };

   /* Now and then fill nearly all blocks, for segments of more than 31 lines. */
   const bool fill = below(32) == 0;
   uint64_t used = 0;
   for (uint32_t blocks = fill ? MAX_BLOCKS : 1 + below(4); blocks;) {
      const uint32_t id = below(AC_NUM_BLOCK_IDS);
      if (ac_chip_get_block(ac_chip(chip), id) && !(used >> id & 1)) {
         pick_events(trial, id, fill);
         used |= UINT64_C(1) << id;
         blocks--;
      }
   }
}

static void
break_plan(struct gpuprof_plan *plan, const char *how)
{
   struct ac_spm *spm = &((struct ac_plan *)plan->hw)->spm;
   const struct ac_spm_counter *counter = spm->counters.data;
   const struct ac_spm_unit *unit = ac_spm_get_unit(spm, counter);
   const struct ac_muxsel_format *format =
      &ac_spm_get_ram(spm, ac_spm_unit_get_segment(unit))->format;
   uint16_t *muxsel = &spm->muxsels[counter->offsets_B[AC_SPM_LOW] / 2];

   if (strcmp(how, "wire") == 0)
      *muxsel ^= 2 << __builtin_ctz(format->counter);
   else if (strcmp(how, "instance") == 0)
      *muxsel ^= 2 << __builtin_ctz(format->instance);
   else
      *muxsel ^= 1 << __builtin_ctz(format->counter);
}

static void
run_job(const struct trial *trial, const struct gpuprof_stream *stream)
{
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_SETUP, trial->queue, NULL);
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_START, trial->queue, NULL);
   add_dispatch(trial->work.groups);
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_STOP, trial->queue, NULL);
   run_commands(trial->queue);
}

static uint32_t
count_samples(const struct trial *trial)
{
   return sim_amd_get_duration_clk(&trial->work) / trial->interval_clocks;
}

static bool
ring_wraps(const struct trial *trial)
{
   return trial->ring_samples && count_samples(trial) >= trial->ring_samples;
}

static bool
column_is_right(const struct trial *trial, const struct request *request,
                const struct sim_amd_unit *unit, const struct gpuprof_column *column,
                uint32_t first_sample, uint32_t num_rows)
{
   struct sim_amd_source source;

   sim_amd_source_init(&source, sim_chip, unit, request->event.id);
   sim_amd_source_set_work(&source, &trial->work);

   for (uint32_t row = 0; row < num_rows; row++) {
      const uint32_t begin = (first_sample + row) * trial->interval_clocks;
      const uint64_t expected =
         sim_amd_source_count(&source, begin, begin + trial->interval_clocks);
      const bool saturated = !request->event.wide && expected >= UINT16_MAX &&
                             (column->flags[row] & GPUPROF_FLAG_SATURATED);
      const uint32_t flags = GPUPROF_FLAG_SIMULATED |
                             (ring_wraps(trial) ? GPUPROF_FLAG_WRAPPED : 0) |
                             (saturated ? GPUPROF_FLAG_SATURATED : 0);

      if (column->values[row] != (saturated ? UINT16_MAX : expected) || column->flags[row] != flags)
         return false;
   }
   return true;
}

static const struct request *
find_request(const struct trial *trial, const char *column_name, uint32_t *instance)
{
   for (uint32_t i = 0; i < trial->num_requests; i++) {
      struct gp_event event = trial->requests[i].event;
      char name[GP_EVENT_NAME_B];

      event.instance = GP_ALL_INSTANCES;
      const size_t length = strlen(gp_event_get_name(&event, name));
      if (strncmp(column_name, name, length) == 0 && column_name[length] == '@') {
         *instance = strtoul(column_name + length + 1, NULL, 10);
         return &trial->requests[i];
      }
   }
   return NULL;
}

static uint32_t
count_columns(const struct trial *trial)
{
   uint32_t count = 0;

   for (uint32_t i = 0; i < trial->num_requests; i++) {
      const struct request *request = &trial->requests[i];
      struct sim_amd_unit unit;

      for (uint32_t instance = 0; find_unit(request->block, instance, &unit); instance++) {
         count +=
            sim_amd_has_unit(sim_chip, &unit) &&
            (request->event.instance == GP_ALL_INSTANCES || request->event.instance == instance);
      }
   }
   return count;
}

/* Returns the name of a wrong column, valid while the reader is; NULL if all are right. */
static const char *
find_wrong_column(const struct trial *trial, const struct gpuprof_reader *reader,
                  const struct gpuprof_batch *batch, uint32_t first_sample)
{
   const struct gpuprof_counter_info *column;
   uint32_t i = 0;

   for (; (column = gpuprof_reader_get_counter(reader, i)); i++) {
      uint32_t instance = 0;
      const struct request *request = find_request(trial, column->name, &instance);
      struct sim_amd_unit unit;

      if (!request || !find_unit(request->block, instance, &unit) ||
          !sim_amd_has_unit(sim_chip, &unit) ||
          (request->event.instance != GP_ALL_INSTANCES && request->event.instance != instance) ||
          !column_is_right(trial, request, &unit, &batch->columns[i], first_sample,
                           batch->num_rows))
         return column->name;
   }
   return i == count_columns(trial) ? NULL : "the number of columns";
}

static const char *
find_mistake(const struct trial *trial, struct gpuprof_reader *reader)
{
   uint32_t sample = ring_wraps(trial) ? count_samples(trial) - trial->ring_samples : 0;

   for (;;) {
      const struct gpuprof_batch *batch;
      REQUIRE(gpuprof_reader_next(reader, &batch) == 0);
      if (!batch)
         return sample == count_samples(trial) ? NULL : "the number of samples";

      const char *wrong = find_wrong_column(trial, reader, batch, sample);
      if (wrong)
         return wrong;
      sample += batch->num_rows;
   }
}

static struct gpuprof_plan *
plan_trial(struct trial *trial)
{
   struct gpuprof_plan *plan = NULL;

   while (!plan) {
      pick_trial(trial);

      const struct gpuprof_plan_desc desc = {sizeof(desc), trial->list, trial->interval_clocks};
      const int result = gpuprof_plan_create(catalog, &desc, &plan);

      /* Every block has room for its events, but their sum may not fit the muxsel RAM. */
      REQUIRE(result == 0 || (result == -ENOSPC && strstr(last_message, " lines ")));
   }
   return plan;
}

static bool
try_random_set(const char *breakage)
{
   static struct trial trial;
   struct gpuprof_plan *plan = plan_trial(&trial);
   if (breakage)
      break_plan(plan, breakage);

   const uint32_t sample_size_B = gpuprof_plan_get_info(plan)->sample_size_B;
   const uint32_t ring_size_B =
      trial.ring_samples ? AC_SPM_LINE_B + trial.ring_samples * sample_size_B + below(sample_size_B)
                         : ring.size_B / 2;
   const struct gpuprof_reader_desc reader_desc = {sizeof(reader_desc), .raw = true};
   struct gpuprof_stream *stream;
   struct gpuprof_capture *capture;
   struct gpuprof_reader *reader;

   REQUIRE(gpuprof_stream_create(plan, ring_size_B, &driver_ops, NULL, &stream) == 0);
   run_job(&trial, stream);
   REQUIRE(gpuprof_capture_create_from_stream(stream, &capture) == 0);
   REQUIRE(gpuprof_reader_create(capture, &reader_desc, &reader) == 0);

   const char *wrong = find_mistake(&trial, reader);
   if (wrong && !breakage)
      fprintf(stderr, "%s is wrong with --interval %u -c %s\n", wrong, trial.interval_clocks,
              trial.list);

   gpuprof_reader_destroy(reader);
   gpuprof_capture_close(capture);
   gpuprof_stream_destroy(stream);
   gpuprof_plan_destroy(plan);
   return !wrong;
}

/* The two tables of blocks were read from PAL separately, and must list the same ones. */
static void
compare_blocks(void)
{
   int difference = 0;

   for (uint32_t id = 0; id < AC_NUM_BLOCK_IDS; id++) {
      if (ac_chip_get_block(ac_chip(chip), id)) {
         REQUIRE(sim_amd_find_block(sim_chip, ac_block_get_name(id)));
         difference++;
      }
   }
   for (uint32_t id = 0; id < SIM_AMD_NUM_BLOCK_IDS; id++)
      difference -= id != SIM_GRBM && sim_amd_get_block(sim_chip, id);
   REQUIRE(difference == 0);
}

/* The board that has the virtual chip's name must have its topology too. */
static void
compare_boards(void)
{
   struct gpuprof_chip *board;

   REQUIRE(gpuprof_chip_create_from_name(sim_chip->name, &test_log, &board) == 0);
   const struct gpuprof_amd_chip_desc *a = &ac_chip(chip)->desc, *b = &ac_chip(board)->desc;
   REQUIRE(ac_chip(board)->family == ac_chip(chip)->family);
   REQUIRE(memcmp(a->cu_mask, b->cu_mask, sizeof(a->cu_mask)) == 0);
   REQUIRE(a->num_l2 == b->num_l2 && a->l2_disabled_mask == b->l2_disabled_mask);
   gpuprof_chip_destroy(board);
}

int
main(int argc, char **argv)
{
   REQUIRE(argc >= 3);
   const unsigned long rounds = strtoul(argv[2], NULL, 10);

   begin_trials(argv[1]);
   compare_blocks();
   compare_boards();

   unsigned wrong = 0;
   for (unsigned long i = 0; i < rounds; i++)
      wrong += !try_random_set(argv[3]);
   printf("%u\n", wrong);

   end_trials();
   return 0;
}

/* SPDX-License-Identifier: MIT */

/* A small driver that takes queries through the public API and the virtual GPU.
 *
 *    query_property SEED random ROUNDS [instance | slot]   prints how many sets were wrong
 *    query_property SEED catalog                           checks each counter against a stream
 *    query_property SEED limits                            checks refusals and flags
 *    query_property SEED halves                            begins and ends in different jobs
 *    query_property SEED values COUNTERS                   prints them for 1, 2 and 3 groups
 */

#include <errno.h>
#include <math.h>
#include <string.h>

#include "amd/ac_job.h"
#include "common/plan.h"
#include "trials.h"

#define MAX_BLOCKS   4
#define MAX_COUNTERS 32
#define NUM_WORKS    2

static int
create_plan(const char *counters, struct gpuprof_plan **plan)
{
   const struct gpuprof_plan_desc desc = {sizeof(desc), counters, .for_queries = true};

   return gpuprof_plan_create(catalog, &desc, plan);
}

static void
add_packets(const struct gpuprof_plan *plan, enum gpuprof_query_point point,
            enum gpuprof_queue queue)
{
   const struct gpuprof_query_desc desc = {sizeof(desc), ring.address};
   const uint32_t size_dw = gpuprof_plan_get_query_packets_size_dw(plan, point, queue);

   gpuprof_query_emit(plan, &desc, point, queue, reserve_commands(NULL, NULL, size_dw));
}

/* The dispatches before and after the query must not show. */
static struct gpuprof_result *
measure(const struct gpuprof_plan *plan, enum gpuprof_queue queue, const uint32_t *groups,
        uint32_t count)
{
   struct gpuprof_result *result;

   memset(ring.words, 0, gpuprof_plan_get_query_size_B(plan));
   add_dispatch(7);
   add_packets(plan, GPUPROF_QUERY_BEGIN, queue);
   for (uint32_t i = 0; i < count; i++)
      add_dispatch(groups[i]);
   add_packets(plan, GPUPROF_QUERY_END, queue);
   add_dispatch(9);

   REQUIRE(gpuprof_result_create(plan, &result) == 0);
   REQUIRE(gpuprof_result_add_query(result, ring.words, NULL, 0) == -ENODATA);
   run_commands(queue);
   REQUIRE(gpuprof_result_add_query(result, ring.words, NULL, 0) == 0);
   return result;
}

/* Add events of a block to the list, up to all that it can count. Returns their signals. */
static uint32_t
pick_events(const struct ac_query_block *block, char *list)
{
   const char *name = ac_block_get_name(block->id);
   const struct sim_amd_block *sim_block = sim_amd_find_block(sim_chip, name);
   const uint32_t num_ids = ac_block_get_max_event(ac_chip(chip), block->id) + 1;
   const uint32_t is_grbm = block->id == AC_BLOCK_GRBM;
   uint32_t id = below(2) * below(num_ids), num_signals = 0;
   const uint32_t room =
      ac_query_block_for_event(block, id + block->num_slots)->num_slots - is_grbm;

   for (uint32_t left = below(2) ? room : 1 + below(room); left; id = (id + 1) % num_ids) {
      if (ac_event_is_level(ac_chip(chip), block->id, id) || (is_grbm && !id))
         continue;

      left--;
      if (below(4) == 0) {
         sprintf(strchr(list, 0), "%s:0x%x@%u,", name, id, pick_instance(sim_block));
         num_signals++;
         continue;
      }

      struct sim_amd_unit unit;
      sprintf(strchr(list, 0), "%s:0x%x,", name, id);
      for (uint32_t i = 0; find_unit(sim_block, i, &unit); i++)
         num_signals += sim_amd_has_unit(sim_chip, &unit);
   }
   return num_signals;
}

static struct gpuprof_plan *
pick_plan(char *list)
{
   struct gpuprof_plan *plan;
   uint32_t num_signals = 1;
   uint64_t used = 0;

   for (uint32_t left = 1 + below(MAX_BLOCKS); left;) {
      const uint32_t id = below(AC_NUM_BLOCK_IDS);
      const struct ac_query_block *block = ac_chip_get_query_block(ac_chip(chip), id);

      if (block && !(used >> id & 1)) {
         num_signals += pick_events(block, list);
         used |= UINT64_C(1) << id;
         left--;
      }
   }
   REQUIRE(create_plan(list, &plan) == 0);
   REQUIRE(gpuprof_plan_get_info(plan)->num_signals == num_signals);
   return plan;
}

static void
break_plan(struct gpuprof_plan *plan, const char *how)
{
   gp_array_foreach(&((struct ac_plan *)plan->hw)->query.counters, struct ac_query_counter, each) {
      const struct ac_query_block *block = each->selects->block;

      if (block->id == AC_BLOCK_GRBM)
         continue;
      if (strcmp(how, "instance") == 0) {
         each->grbm_gfx_index ^= 4;
      } else {
         each->slot_index = (each->slot_index + 1) % block->num_slots;
         each->slot = &block->slots[each->slot_index];
      }
   }
}

static uint64_t
get_expected(const struct gp_event *event, enum gpuprof_queue queue, const uint32_t *groups)
{
   struct sim_amd_unit unit;
   uint64_t sum = 0;

   REQUIRE(find_unit(sim_amd_find_block(sim_chip, event->block), event->instance, &unit));
   for (uint32_t i = 0; i < NUM_WORKS; i++) {
      const struct sim_amd_work work = sim_amd_make_dispatch(
         queue == GPUPROF_QUEUE_COMPUTE ? SIM_WORK_ASYNC_DISPATCH : SIM_WORK_DISPATCH, groups[i],
         THREADS_PER_GROUP, 64);
      sum += sim_amd_count(sim_chip, &unit, event->id, &work, 0, UINT32_MAX);
   }
   return sum;
}

static bool
try_random_set(const char *breakage)
{
   char list[MAX_BLOCKS * AC_QUERY_MAX_SLOTS * GP_EVENT_NAME_B] = "";
   struct gpuprof_plan *plan = pick_plan(list);
   const enum gpuprof_queue queue = below(2);
   const uint32_t groups[NUM_WORKS] = {1 + below(400), 1 + below(4000)};

   if (breakage)
      break_plan(plan, breakage);

   struct gpuprof_result *result = measure(plan, queue, groups, NUM_WORKS);
   bool is_right = gpuprof_result_get_flags(result) == GPUPROF_FLAG_SIMULATED;

   for (uint32_t i = 0; is_right && i < plan->layout.num_signals; i++)
      is_right = result->values[i] == get_expected(&plan->layout.signals[i].event, queue, groups);
   if (!is_right && !breakage)
      fprintf(stderr, "wrong on queue %d with -c %s\n", queue, list);

   gpuprof_result_destroy(result);
   gpuprof_plan_destroy(plan);
   return is_right;
}

static double
get_streamed_total(const char *name, uint32_t groups)
{
   const struct gpuprof_plan_desc desc = {sizeof(desc), name, 4096};
   const struct gpuprof_reader_desc reader_desc = {sizeof(reader_desc)};
   const struct gpuprof_batch *batch;
   struct gpuprof_plan *plan;
   struct gpuprof_stream *stream;
   struct gpuprof_capture *capture;
   struct gpuprof_reader *reader;

   REQUIRE(gpuprof_plan_create(catalog, &desc, &plan) == 0);
   REQUIRE(gpuprof_stream_create(plan, ring.size_B / 2, &driver_ops, NULL, &stream) == 0);
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_SETUP, GPUPROF_QUEUE_GRAPHICS, NULL);
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_START, GPUPROF_QUEUE_GRAPHICS, NULL);
   add_dispatch(groups);
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_STOP, GPUPROF_QUEUE_GRAPHICS, NULL);
   run_commands(GPUPROF_QUEUE_GRAPHICS);

   REQUIRE(gpuprof_capture_create_from_stream(stream, &capture) == 0);
   REQUIRE(gpuprof_reader_create(capture, &reader_desc, &reader) == 0);
   REQUIRE(gpuprof_reader_get_totals(reader, &batch) == 0);
   const double total = batch->columns[0].values[0];

   gpuprof_reader_destroy(reader);
   gpuprof_capture_close(capture);
   gpuprof_stream_destroy(stream);
   gpuprof_plan_destroy(plan);
   return total;
}

/* Run each pass, and return the flags of the first counter. */
static uint32_t
get_values(const char *counters, const uint32_t *groups, uint32_t count, double *values)
{
   const struct gpuprof_plan_desc desc = {sizeof(desc), counters, .for_queries = true,
                                          .allow_passes = true};
   struct gpuprof_result *results[MAX_COUNTERS] = {0};
   uint32_t flags[MAX_COUNTERS];
   struct gpuprof_plan *plan;
   const struct gpuprof_plan *pass;

   REQUIRE(gpuprof_plan_create(catalog, &desc, &plan) == 0);
   REQUIRE(!gpuprof_plan_get_counter(plan, MAX_COUNTERS));
   for (uint32_t i = 0; (pass = gpuprof_plan_get_pass(plan, i)); i++)
      results[i] = measure(pass, GPUPROF_QUEUE_GRAPHICS, groups, count);
   REQUIRE(gpuprof_plan_evaluate(plan, (const struct gpuprof_result *const *)results, values,
                                 flags) == 0);

   for (uint32_t i = 0; results[i]; i++)
      gpuprof_result_destroy(results[i]);
   gpuprof_plan_destroy(plan);
   return flags[0];
}

static void
compare_with_streams(void)
{
   const struct gpuprof_counter_info *counter;
   const uint32_t groups = 300;

   for (uint32_t i = 0; (counter = gpuprof_catalog_get_counter(catalog, i)); i++) {
      double queried[MAX_COUNTERS];

      get_values(counter->name, &groups, 1, queried);
      printf("%s %.17g %.17g\n", counter->name, queried[0],
             get_streamed_total(counter->name, groups));
   }
}

/* SQ_WGP's last events reach only every other counter, in one pass or in several. */
static void
check_late_events(void)
{
   const char *six = "SQ_WGP:4,SQ_WGP:0x1da,SQ_WGP:5,SQ_WGP:6,SQ_WGP:8,SQ_WGP:0x1db";
   const uint32_t groups = 100;
   struct gpuprof_plan *plan;
   double alone, values[6];

   REQUIRE(create_plan(six, &plan) == -ENOSPC && strstr(last_message, "at most 4"));
   get_values("SQ_WGP:0x1da", &groups, 1, &alone);
   get_values("SQ_WGP:4,SQ_WGP:0x1da", &groups, 1, values);
   REQUIRE(alone > 0 && values[1] == alone);
   get_values(six, &groups, 1, values);
   REQUIRE(values[1] == alone && values[5] > 0);
}

/* Whether a query is flagged whose counters all added this much in each of these clocks. */
static bool
is_wrapped(const char *counters, uint64_t clocks, uint64_t per_clock)
{
   struct ac_query_memory *memory = (struct ac_query_memory *)ring.words;
   struct gpuprof_plan *plan;
   struct gpuprof_result *result;

   REQUIRE(create_plan(counters, &plan) == 0 && gpuprof_result_create(plan, &result) == 0);
   *memory = (struct ac_query_memory){.ticks = {1, 2}, .has_ended = true};
   for (uint32_t i = 0; i < plan->layout.num_signals; i++) {
      memory->values[i][GPUPROF_QUERY_BEGIN] = 0;
      memory->values[i][GPUPROF_QUERY_END] =
         i == plan->layout.set.clock_signal ? clocks : (uint32_t)(clocks * per_clock);
   }
   REQUIRE(gpuprof_result_add_query(result, memory, NULL, 0) == 0);

   const uint32_t flags = gpuprof_result_get_flags(result);
   gpuprof_result_destroy(result);
   gpuprof_plan_destroy(plan);
   return flags & GPUPROF_FLAG_WRAPPED;
}

static void
check_wraps(void)
{
   const uint64_t ms = 2500000, full = UINT64_C(1) << 32;

   /* Ordinary frames at 2.5 GHz. 0x1a is WAIT_INST_ANY, and 8 is ITEMS. */
   REQUIRE(!is_wrapped("SQ_WGP:0x1a", 17 * ms, 5));
   REQUIRE(!is_wrapped("WavesInFlight", 33 * ms, 32));
   REQUIRE(!is_wrapped("Instructions", 50 * ms, 4));

   for (uint64_t waves = 1; waves <= 64; waves++)
      REQUIRE(is_wrapped("WavesInFlight", DIV_ROUND_UP(full, waves), waves));
   REQUIRE(!is_wrapped("WavesInFlight", full / 64 - 1, 64));
   REQUIRE(is_wrapped("SQ_WGP:8", full / 128, 128));
   REQUIRE(is_wrapped("Instructions", full / 12 + 1, 12));
}

/* For a chip with SQ_WGP. */
static void
check_limits(void)
{
   struct gpuprof_plan *plan;
   uint32_t groups[40];
   double value;

   REQUIRE(create_plan("TA:1,TA:2,TA:3", &plan) == -ENOSPC && strstr(last_message, "at most 2"));
   REQUIRE(create_plan("GRBM:1,GRBM:2", &plan) == -ENOSPC && strstr(last_message, "at most 1"));
   REQUIRE(create_plan("SQ_WGP:0x98", &plan) == -ENOTSUP && strstr(last_message, "is a level"));

   for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
      groups[i] = 8192;
   REQUIRE(get_values("Instructions", groups, ARRAY_SIZE(groups), &value) ==
           GPUPROF_FLAG_SIMULATED);

   /* SPI has the high half of a counter first. */
   REQUIRE(get_values("SPI:0xd@0", groups, ARRAY_SIZE(groups), &value) == GPUPROF_FLAG_SIMULATED);
   const double total = value;
   get_values("SPI:0xd@0", groups, 1, &value);
   REQUIRE(total > UINT32_MAX && (uint64_t)total == (uint64_t)value * ARRAY_SIZE(groups));
}

static void
run_halves_apart(void)
{
   struct gpuprof_plan *plan;
   struct gpuprof_result *result;

   REQUIRE(create_plan("Waves", &plan) == 0 && gpuprof_result_create(plan, &result) == 0);
   add_packets(plan, GPUPROF_QUERY_BEGIN, GPUPROF_QUEUE_GRAPHICS);
   run_commands(GPUPROF_QUEUE_GRAPHICS);
   REQUIRE(gpuprof_result_add_query(result, ring.words, NULL, 0) == -ENODATA);

   memset(ring.words, 0, gpuprof_plan_get_query_size_B(plan));
   add_packets(plan, GPUPROF_QUERY_END, GPUPROF_QUEUE_GRAPHICS);
   run_commands(GPUPROF_QUEUE_GRAPHICS);
   REQUIRE(gpuprof_result_add_query(result, ring.words, NULL, 0) == -EIO);

   gpuprof_result_destroy(result);
   gpuprof_plan_destroy(plan);
}

static void
print_values(const char *counters)
{
   const uint32_t groups[] = {1, 2, 3};
   double values[MAX_COUNTERS];

   for (size_t i = 0; i < MAX_COUNTERS; i++)
      values[i] = INFINITY;
   get_values(counters, groups, ARRAY_SIZE(groups), values);
   for (size_t i = 0; i < MAX_COUNTERS && !isinf(values[i]); i++)
      printf("%.17g\n", values[i]);
}

int
main(int argc, char **argv)
{
   REQUIRE(argc >= 3);
   begin_trials(argv[1]);

   if (strcmp(argv[2], "catalog") == 0) {
      compare_with_streams();
   } else if (strcmp(argv[2], "limits") == 0) {
      check_limits();
      check_late_events();
      check_wraps();
   } else if (strcmp(argv[2], "halves") == 0) {
      run_halves_apart();
   } else if (strcmp(argv[2], "values") == 0) {
      print_values(argv[3]);
   } else {
      unsigned wrong = 0;
      for (unsigned long left = strtoul(argv[3], NULL, 10); left; left--)
         wrong += !try_random_set(argv[4]);
      printf("%u\n", wrong);
   }

   end_trials();
   return 0;
}

/* SPDX-License-Identifier: MIT */

/* Takes a thread trace of dispatches with packets written by hand, for sqtt_test.py:
 *
 *    trace_scene gfx|compute FLAW GROUPS...
 *
 * Each engine's tokens go to seN.att. It prints "SE size_B status count" for each, the last being
 * DROPPED_CNTR or on gfx9 CNTR, and then the timestamps before each dispatch and after the last.
 *
 * Sources: Mesa, src/amd/common/ac_sqtt.c and src/amd/registers/; PAL, gfx12PerfExperiment.cpp.
 */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

#define ENGINE_B (128 << 10)

#define R_COMPUTE_THREAD_TRACE_ENABLE 0xb878
#define R_USERDATA_2                  0x30d08
#define FINISH_DONE                   0x00fff000

/* RGP's marker of a user's event that pushes a label of four characters. */
#define PUSH_LABEL 0x00002005

/* The dwords of bench.data. */
enum {
   GO,
   REACHED,
   RESULTS = 4,
   STAMPS = RESULTS + 4 * SIM_AMD_MAX_SES,
};

static const struct interface {
   uint32_t base, base_hi, size, mask, token_mask, control, results[3], busy;
} interfaces[SIM_AMD_NUM_GENERATIONS] = {
   {0x30cc0, 0x30cdc, 0x30cc4, 0x30cc8, 0x30ccc, 0x30cd8, {0x30ce4, 0x30ce8, 0x30cf0}, 1 << 30},
   {0x8d00, 0, 0x8d04, 0x8d14, 0x8d18, 0x8d1c, {0x8d10, 0x8d20, 0x8d24}, 1 << 25},
   {0x8d00, 0, 0x8d04, 0x8d14, 0x8d18, 0x8d1c, {0x8d10, 0x8d20, 0x8d24}, 1 << 25},
   {0x367a0, 0, 0x367a4, 0x367b4, 0x367b8, 0x367b0, {0x367bc, 0x367d0, 0x367e8}, 1 << 25},
   {0x3679c, 0x367a0, 0x36798, 0x367b4, 0x367b8, 0x367b0, {0x367bc, 0x367d0, 0x367e8}, 1 << 25},
};

static const struct interface *interface;
static enum sim_amd_generation generation;
static struct commands *commands;

static uint64_t
get_buffer_address(unsigned se)
{
   return bench.ring.address + se * ENGINE_B;
}

static void
emit_engine_index(unsigned se)
{
   emit_index(commands, GRBM_INSTANCE_BROADCAST | REG_FIELD(GRBM_SE_INDEX, se));
}

static void
emit_buffer(unsigned se)
{
   uint64_t page = (get_buffer_address(se) >> 12) & 0xfffffffff;
   uint32_t pages = bench_has_flaw("no-size") ? 0 : ENGINE_B >> 12;

   emit_register(commands, interface->size, interface->base_hi ? pages : pages << 8 | page >> 32);
   emit_register(commands, interface->base, page);
   if (interface->base_hi)
      emit_register(commands, interface->base_hi, page >> 32);

   if (generation == SIM_GFX9)
      emit_register(commands, 0x30cd4, 1u << 31);
   if (generation == SIM_GFX12)
      emit_register(commands, interface->results[0], 0);
}

static void
emit_engine_start(unsigned se)
{
   unsigned wgp =
      bench_has_flaw("first-unit") ? 0 : __builtin_ctz(sim_amd_get_wgp_mask(bench.chip, se, 0));
   uint32_t stages = bench_has_flaw("no-compute-stage") ? 0x3f : 0x7f;
   uint32_t classes = bench_has_flaw("no-registers") ? 0 : 0x3f;

   emit_buffer(se);
   if (generation == SIM_GFX9) {
      emit_register(commands, interface->mask, 0xf00 | 2 * wgp);
      emit_register(commands, interface->token_mask, classes << 16 | 0xbfff);
      emit_register(commands, interface->control, 1 << 21 | (stages >> 6) << 18);
   } else {
      emit_register(commands, interface->mask, stages << 10 | wgp << 4);
      emit_register(commands, interface->token_mask, classes << 16);
      emit_register(commands, interface->control, 2 << 16 | 1);
   }
}

static void
emit_register_wait(unsigned function, uint32_t offset, uint32_t mask)
{
   EMIT(commands, WAIT_REG_MEM, function, offset / 4, 0, 0, mask, 4);
}

static void
emit_engine_stop(unsigned se)
{
   if (generation > SIM_GFX9 && (!bench.chip->missing_rbs || bench_has_flaw("finish-done")))
      emit_register_wait(WAIT_REG_MEM_NOT_EQUAL, interface->results[1], FINISH_DONE);
   if (!bench_has_flaw("stays-on"))
      emit_register(commands, interface->control, 0);
   emit_register_wait(WAIT_REG_MEM_EQUAL, interface->results[1], interface->busy);

   for (unsigned i = 0; i < 3; i++)
      EMIT(commands, COPY_DATA,
           COPY_DATA_SRC_SEL(COPY_DATA_PERF) | COPY_DATA_DST_SEL(COPY_DATA_TC_L2),
           interface->results[i] / 4, 0, HALVES(bench_get_address(RESULTS + 4 * se + i)));
}

static void
emit_for_each_engine(void (*emit)(unsigned se))
{
   for (unsigned se = 0; se < bench.chip->count.ses; se++) {
      if (sim_amd_count_wgps(bench.chip, se) || bench_has_flaw("first-unit")) {
         emit_engine_index(se);
         emit(se);
         emit_index(commands, GRBM_BROADCAST_ALL);
      }
   }
}

static void
emit_enable(bool is_on)
{
   if (commands == &bench.compute)
      emit_register(commands, R_COMPUTE_THREAD_TRACE_ENABLE, is_on);
   else
      emit_event(commands, is_on ? V_028A90_THREAD_TRACE_START : V_028A90_THREAD_TRACE_STOP);
}

static void
emit_stamp(unsigned index)
{
   EMIT(commands, COPY_DATA,
        COPY_DATA_SRC_SEL(COPY_DATA_TIMESTAMP) | COPY_DATA_DST_SEL(COPY_DATA_TC_L2) |
           COPY_DATA_COUNT_SEL,
        0, 0, HALVES(bench_get_address(STAMPS + 2 * index)));
}

/* The label is the first four characters of the argument. */
static void
emit_labelled_dispatch(const char *groups)
{
   uint32_t words[3] = {PUSH_LABEL, 4};

   memcpy(&words[2], groups, strnlen(groups, 4));
   for (unsigned i = 0; i < ARRAY_SIZE(words); i++)
      emit_register(commands, R_USERDATA_2 + 4 * (i % 2), words[i]);
   emit_dispatch(commands, strtoul(groups, NULL, 10));
}

static void
emit_scene(char **groups, unsigned count)
{
   bool has_events = !bench_has_flaw("no-sqg-events");

   if (generation == SIM_GFX12)
      emit_register(commands, R_GFX12_SPI_SQG_EVENT_CTL, has_events * SPI_SQG_EVENT_CTL_SQG_EVENTS);
   else
      emit_register(commands, R_SPI_CONFIG_CNTL, has_events * SPI_CONFIG_CNTL_SQG_EVENTS);
   emit_for_each_engine(emit_engine_start);
   emit_enable(!bench_has_flaw("no-start"));

   emit_write(commands, bench_get_address(REACHED), 1);
   emit_wait(commands, bench_get_address(GO), 1);
   for (unsigned i = 0; i < count; i++) {
      emit_stamp(i);
      emit_labelled_dispatch(groups[i]);
   }
   emit_stamp(count);

   if (bench_has_flaw("no-stop"))
      return;
   emit_enable(false);
   emit_event(commands, V_028A90_THREAD_TRACE_FINISH);
   emit_for_each_engine(emit_engine_stop);
}

static void
save_engine(unsigned se)
{
   const uint32_t *results = &bench.data.words[RESULTS + 4 * se];
   uint32_t start = sim_amd_is_gfx11_0(bench.chip) ? get_buffer_address(se) / 32 : 0;
   uint32_t size_B = MIN2((results[0] - start) & 0x1fffffff, ENGINE_B / 32) * 32;
   char name[16];

   snprintf(name, sizeof(name), "se%u.att", se);
   FILE *file = fopen(name, "wb");
   BENCH_CHECK(file ? 0 : errno);
   fwrite(&bench.ring.words[se * ENGINE_B / 4], 1, size_B, file);
   BENCH_CHECK(fclose(file) ? errno : 0);
   printf("%u %u %u %u\n", se, size_B, results[1], results[2]);
}

int
main(int argc, char **argv)
{
   if (argc < 3) {
      fputs("usage: trace_scene gfx|compute FLAW GROUPS...\n", stderr);
      return 2;
   }

   bench_open(NULL);
   bench.flaw = argv[2];
   generation = bench.chip->platform->generation;
   interface = &interfaces[generation];
   commands = strcmp(argv[1], "compute") == 0 ? &bench.compute : &bench.gfx;
   emit_scene(&argv[3], argc - 3);

   const struct drm_amdgpu_fence fence = bench_submit(commands);
   if (bench_has_flaw("freed")) {
      bench_await_data(REACHED);
      amdgpu_client_destroy_buffer(&bench.client, &bench.ring);
   }
   bench.data.words[GO] = 1;
   bench_wait(&fence);

   for (unsigned se = 0; se < bench.chip->count.ses && !bench_has_flaw("freed"); se++) {
      if (sim_amd_count_wgps(bench.chip, se))
         save_engine(se);
   }
   for (int i = 0; i <= argc - 3; i++)
      printf("%" PRIu64 " ", ((const uint64_t *)&bench.data.words[STAMPS])[i]);
   return 0;
}

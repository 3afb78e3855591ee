/* SPDX-License-Identifier: MIT */

/* The encodings are spelled out from Mesa's src/intel/genxml, apart from the library's header. */

#include "fake_gpu.h"

#include <stdlib.h>
#include <string.h>

#include "intel/intel_chip.h"

#define PIPE_CONTROL       0x7a000000u
#define STORE_DATA_IMM     0x10000000u
#define STORE_REGISTER_MEM 0x12000000u
#define REPORT_PERF_COUNT  0x14000000u
#define COMPLETION_CHECK   (1u << 10)
#define CS_STALL           (1u << 20)

struct store {
   const uint32_t *address;
   const void *data;
   uint32_t size_B;
};

static uint32_t
get_address_size_dw(const struct gpuprof_chip *chip)
{
   return intel_chip(chip)->platform->verx10 == 75 ? 1 : 2;
}

/* Sign-extended, as drivers keep theirs. */
uint64_t
fake_get_address(const struct gpuprof_chip *chip)
{
   return get_address_size_dw(chip) == 1 ? 0x87654300 : UINT64_C(0xffff8765ffffff00);
}

static bool
run_store(const struct gpuprof_chip *chip, struct store store, struct fake_memory *memory,
          uint32_t size_B)
{
   const uint64_t high = get_address_size_dw(chip) == 2 ? store.address[1] : 0;
   const uint64_t offset_B =
      (high << 32 | store.address[0]) - (fake_get_address(chip) & (UINT64_MAX >> 16));

   if (offset_B > size_B - store.size_B || offset_B % MIN2(store.size_B, 64))
      return false;
   memcpy(memory->bytes + offset_B, store.data, store.size_B);
   return true;
}

bool
fake_run(const struct gpuprof_chip *chip, const uint32_t *commands, uint32_t size_dw,
         const struct fake_moment *moment, struct fake_memory *memory, uint32_t size_B)
{
   const uint16_t verx10 = intel_chip(chip)->platform->verx10;
   const uint32_t address_dw = get_address_size_dw(chip);
   const uint32_t *command = commands;
   uint8_t report[FAKE_REPORT_B];

   if (command[0] != (PIPE_CONTROL | (2 + address_dw)) || !(command[1] & CS_STALL))
      return false;
   memory->stall = command[1];

   for (command += 4 + address_dw; command < commands + size_dw; command += (*command & 0xff) + 2) {
      struct store store;

      if (*command == (STORE_DATA_IMM | 2 | (verx10 >= 120 ? COMPLETION_CHECK : 0))) {
         store = (struct store){command + 3 - address_dw, command + 3, 4};
      } else if (*command == (STORE_REGISTER_MEM | address_dw) &&
                 command[1] < sizeof(moment->registers)) {
         store = (struct store){command + 2, &moment->registers[command[1] / 4], 4};
      } else if (*command == (REPORT_PERF_COUNT | address_dw)) {
         memcpy(report, moment->report, sizeof(report));
         memcpy(report, command + 1 + address_dw, 4);
         store = (struct store){command + 1, report, verx10 >= 200 ? 576 : 256};
      } else {
         return false;
      }
      if (!run_store(chip, store, memory, size_B))
         return false;
   }
   return command == commands + size_dw;
}

bool
fake_run_query(const struct gpuprof_chip *chip, const struct gpuprof_plan *plan,
               enum gpuprof_query_point point, enum gpuprof_queue queue,
               const struct fake_moment *moment, struct fake_memory *memory)
{
   const struct gpuprof_query_desc desc = {
      .struct_size = sizeof(desc),
      .gpu_address = fake_get_address(chip),
      .id = 1000,
      .marker = FAKE_MARKER,
   };
   const uint32_t size_dw = gpuprof_plan_get_query_packets_size_dw(plan, point, queue);
   uint32_t *commands = calloc(size_dw + 1, sizeof(*commands));
   if (!commands)
      return false;

   commands[size_dw] = UINT32_MAX;
   gpuprof_query_emit(plan, &desc, point, queue, commands);

   const bool ran =
      commands[size_dw] == UINT32_MAX &&
      fake_run(chip, commands, size_dw, moment, memory, gpuprof_plan_get_query_size_B(plan));
   free(commands);
   return ran;
}

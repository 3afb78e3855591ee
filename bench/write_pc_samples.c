/* SPDX-License-Identifier: MIT */

/* Writes a capture of a program that launches the kernels of one code object at random, on two
 * queues. stdin has a line for each kernel, with the addresses of its instructions. stdout gets a
 * line for each address that was sampled: the address, its samples and their active lanes.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gpuprof/pc_samples.h>

#include "generator.h"

#define MAX_ELF_B            (1 << 20)
#define MAX_KERNELS          256
#define MAX_INSTRUCTIONS     (1 << 16)
#define LOAD_ADDRESS         UINT64_C(0x7f3a5c200000)
#define NUM_QUEUES           2
#define RING_SLOTS           16384
#define SAMPLES_PER_DISPATCH 500
#define BUFFER_RECORDS       16384

/* ROCr, runtime/hsa-runtime/inc/hsa_ven_amd_pc_sampling.h. */
struct record {
   uint64_t pc, exec_mask;
   uint32_t group[3], wave_in_group, hardware_id, snapshot[3];
   uint64_t ticks;
   uint32_t slot, doorbell;
};

struct instruction {
   uint64_t vaddr, num_samples, active_lanes;
};

struct queue {
   uint32_t kernel, slot;
};

static struct instruction instructions[MAX_INSTRUCTIONS];
/* Each kernel's first instruction, and then the end of the last. */
static uint32_t starts[MAX_KERNELS + 1];
static uint32_t num_kernels;
static struct queue queues[NUM_QUEUES];

static void
read_kernels(void)
{
   char *line = NULL, *end;
   size_t size_B;
   uint32_t count = 0;

   while (num_kernels < MAX_KERNELS && getline(&line, &size_B, stdin) > 0) {
      for (char *word = line; count < MAX_INSTRUCTIONS; word = end, count++) {
         instructions[count].vaddr = strtoull(word, &end, 16);
         if (end == word)
            break;
      }
      starts[++num_kernels] = count;
   }
   free(line);
}

static int
load_code(struct gpuprof_writer *writer, const char *path)
{
   static char elf[MAX_ELF_B];
   FILE *file = fopen(path, "rb");
   if (!file)
      return -1;

   const struct gpuprof_code_desc desc = {
      sizeof(desc), 1, "kernels", elf, fread(elf, 1, sizeof(elf), file), true, LOAD_ADDRESS,
   };
   fclose(file);
   return gpuprof_writer_load_pc_code(writer, 0, &desc);
}

static int
launch(struct gpuprof_writer *writer, uint64_t ticks)
{
   static uint64_t num_launched;
   const uint32_t doorbell = num_launched % NUM_QUEUES;
   struct queue *queue = &queues[doorbell];

   *queue = (struct queue){roll(num_kernels), num_launched / NUM_QUEUES % RING_SLOTS};

   const struct gpuprof_pc_dispatch dispatch = {
      .struct_size = sizeof(dispatch),
      .id = ++num_launched,
      .doorbell = doorbell,
      .slot = queue->slot,
      .ticks = ticks,
      .kernel_address = LOAD_ADDRESS + instructions[starts[queue->kernel]].vaddr,
      .grid = {1 << 18, 1, 1},
      .group = {256, 1, 1},
   };
   return gpuprof_writer_add_pc_dispatch(writer, 0, &dispatch);
}

/* Half of the samples fall on every 16th instruction, and a quarter in a branch that diverges. */
static struct record
take_sample(enum gpuprof_pc_method method, uint64_t ticks)
{
   const uint32_t doorbell = roll(NUM_QUEUES), kernel = queues[doorbell].kernel;
   const uint32_t index = roll(starts[kernel + 1] - starts[kernel]) & (roll(2) ? ~15u : ~0u);
   struct instruction *instruction = &instructions[starts[kernel] + index];
   struct record record = {
      .pc = LOAD_ADDRESS + instruction->vaddr,
      .exec_mask = UINT64_MAX >> (roll(4) ? 0 : roll(64)),
      .group = {roll(1024)},
      .wave_in_group = roll(4),
      .hardware_id = roll(1 << 16),
      .ticks = ticks,
      .slot = queues[doorbell].slot,
      .doorbell = doorbell,
   };

   /* It is valid, with any type and reason, and any number of waves. */
   if (method == GPUPROF_PC_STOCHASTIC) {
      record.snapshot[0] = roll(1 << 10) | 1;
      record.snapshot[1] = 1 + roll(32);
   }
   instruction->num_samples++;
   instruction->active_lanes += __builtin_popcountll(record.exec_mask);
   return record;
}

static int
run_program(struct gpuprof_writer *writer, enum gpuprof_pc_method method, uint64_t num_samples)
{
   static struct record buffer[BUFFER_RECORDS];
   uint32_t count = 0;
   int result = 0;

   for (uint32_t i = 0; !result && i < NUM_QUEUES; i++)
      result = launch(writer, 1);

   for (uint64_t i = 1; !result && i <= num_samples; i++) {
      buffer[count++] = take_sample(method, 2 * i);
      if (count == BUFFER_RECORDS || i == num_samples) {
         result = gpuprof_writer_add_pc_records(writer, 0, buffer, count, 0);
         count = 0;
      }
      if (!result && !roll(SAMPLES_PER_DISPATCH))
         result = launch(writer, 2 * i + 1);
   }
   return result;
}

int
main(int argc, char **argv)
{
   if (argc != 6) {
      fprintf(stderr, "Usage: %s CAPTURE ELF TARGET host-trap|stochastic SAMPLES\n", argv[0]);
      return EXIT_FAILURE;
   }

   const bool is_stochastic = strcmp(argv[4], "stochastic") == 0;
   const struct gpuprof_writer_desc desc = {sizeof(desc), argv[1], "bench", .force = true};
   const struct gpuprof_pc_source source = {
      .struct_size = sizeof(source),
      .target = argv[3],
      .method = is_stochastic ? GPUPROF_PC_STOCHASTIC : GPUPROF_PC_HOST_TRAP,
      .unit = is_stochastic ? GPUPROF_PC_CYCLES : GPUPROF_PC_MICROSECONDS,
      .interval = is_stochastic ? 1 << 20 : 512,
      .timestamp_hz = 100000000,
   };
   struct gpuprof_writer *writer;

   read_kernels();
   if (!num_kernels || gpuprof_writer_create_for_pc_samples(&desc, NULL, &writer))
      return EXIT_FAILURE;

   const bool failed = gpuprof_writer_add_pc_source(writer, &source) ||
                       load_code(writer, argv[2]) ||
                       run_program(writer, source.method, strtoull(argv[5], NULL, 10));

   for (const struct instruction *one = instructions; one < instructions + starts[num_kernels];
        one++) {
      if (one->num_samples) {
         printf("0x%" PRIx64 " %" PRIu64 " %" PRIu64 "\n", one->vaddr, one->num_samples,
                one->active_lanes);
      }
   }
   return gpuprof_writer_close(writer) || failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

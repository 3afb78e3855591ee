/* SPDX-License-Identifier: MIT */

/* Writes a capture of PC samples from the commands on stdin. Numbers may be in hex.
 *
 *   gpu TARGET METHOD
 *   load GPU ID ADDRESS FILE
 *   unload GPU ID
 *   dispatch GPU ID SLOT KERNEL_ADDRESS GRID_X GRID_Y GRID_Z
 *   samples GPU COUNT LOST PC EXEC SLOT SNAPSHOT
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gpuprof/pc_samples.h>

#define MAX_WORDS     8
#define MAX_ELF_B     (1 << 20)
#define BATCH_RECORDS 1024u

/* ROCr, runtime/hsa-runtime/inc/hsa_ven_amd_pc_sampling.h. */
struct record {
   uint64_t pc, exec_mask;
   uint32_t group[3], wave_in_group, hardware_id, snapshot[3];
   uint64_t ticks, correlation;
};

/* Each dispatch and each sample takes one tick, of 10 ns. */
static uint64_t now_ticks = 1000;

static int
add_gpu(struct gpuprof_writer *writer, const char *target, enum gpuprof_pc_method method)
{
   const bool is_timed = method == GPUPROF_PC_HOST_TRAP;
   const struct gpuprof_pc_source source = {
      .struct_size = sizeof(source),
      .target = target,
      .method = method,
      .unit = is_timed ? GPUPROF_PC_MICROSECONDS : GPUPROF_PC_CYCLES,
      .interval = 512,
      .timestamp_hz = 100000000,
   };
   return gpuprof_writer_add_pc_source(writer, &source);
}

static int
load(struct gpuprof_writer *writer, const uint64_t *numbers, const char *path)
{
   static char elf[MAX_ELF_B];
   FILE *file = fopen(path, "rb");
   if (!file)
      return -1;

   const struct gpuprof_code_desc desc = {
      sizeof(desc), numbers[2], path, elf, fread(elf, 1, sizeof(elf), file), true, numbers[3],
   };
   fclose(file);
   return gpuprof_writer_load_pc_code(writer, numbers[1], &desc);
}

static int
dispatch(struct gpuprof_writer *writer, const uint64_t *numbers)
{
   const struct gpuprof_pc_dispatch packet = {
      .struct_size = sizeof(packet),
      .id = numbers[2],
      .slot = numbers[3],
      .ticks = now_ticks++,
      .kernel_address = numbers[4],
      .grid = {numbers[5], numbers[6], numbers[7]},
      .group = {64, 2, 1},
   };
   return gpuprof_writer_add_pc_dispatch(writer, numbers[1], &packet);
}

static int
add_samples(struct gpuprof_writer *writer, const uint64_t *numbers)
{
   static struct record records[BATCH_RECORDS];
   uint64_t num_lost = numbers[3];
   int result = 0;

   for (uint64_t left = numbers[2]; !result && (left || num_lost); num_lost = 0) {
      uint32_t count = 0;

      for (; left && count < BATCH_RECORDS; left--) {
         records[count++] = (struct record){
            .pc = numbers[4],
            .exec_mask = numbers[5],
            .group = {3, 2, 1},
            .snapshot = {numbers[7], 5},
            .ticks = now_ticks++,
            .correlation = numbers[6],
         };
      }
      result = gpuprof_writer_add_pc_records(writer, numbers[1], records, count, num_lost);
   }
   return result;
}

static int
obey(struct gpuprof_writer *writer, char *line)
{
   const char *words[MAX_WORDS];
   uint64_t numbers[MAX_WORDS];

   for (uint32_t i = 0; i < MAX_WORDS; i++) {
      words[i] = line ? strsep(&line, " \n") : "";
      numbers[i] = strtoull(words[i], NULL, 0);
   }

   if (strcmp(words[0], "gpu") == 0)
      return add_gpu(writer, words[1], numbers[2]);
   if (strcmp(words[0], "load") == 0)
      return load(writer, numbers, words[4]);
   if (strcmp(words[0], "unload") == 0)
      return gpuprof_writer_unload_pc_code(writer, numbers[1], numbers[2]);
   if (strcmp(words[0], "dispatch") == 0)
      return dispatch(writer, numbers);
   return strcmp(words[0], "samples") == 0 ? add_samples(writer, numbers) : -1;
}

int
main(int argc, char **argv)
{
   const struct gpuprof_writer_desc desc = {sizeof(desc), argv[1], "tested", .force = true};
   struct gpuprof_writer *writer;
   char line[1024];
   int result = 0;

   if (argc != 2 || gpuprof_writer_create_for_pc_samples(&desc, NULL, &writer))
      return EXIT_FAILURE;

   while (!result && fgets(line, sizeof(line), stdin))
      result = obey(writer, line);
   if (result)
      fprintf(stderr, "a %s command failed with %d\n", line, result);
   return gpuprof_writer_close(writer) || result ? EXIT_FAILURE : EXIT_SUCCESS;
}

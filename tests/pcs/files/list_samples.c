/* SPDX-License-Identifier: MIT */

/* Prints a capture's PC samples, with a tab between fields. It exits with 1 after any damage. */

#include <inttypes.h>
#include <stdio.h>

#include <gpuprof/pc_samples.h>

static void
print_message(void *data, enum gpuprof_log_level level, const char *text)
{
   fprintf(stderr, "%s\n", text);
}

static void
print_number(bool known, uint64_t value)
{
   if (known)
      printf("%" PRIu64, value);
   putchar('\t');
}

static int
print_sample(void *data, const struct gpuprof_pc_sample *sample)
{
   print_number(sample->has_ticks, sample->ticks);
   print_number(sample->has_exec_mask, sample->exec_mask);
   print_number(sample->dispatch, sample->dispatch);
   printf("%s\t%s\t", sample->text ? sample->text : "", sample->text ? sample->source_line : "");
   print_number(sample->correlation, sample->correlation);
   if (sample->is_stochastic) {
      printf("%d\t%s\t%s\t%u\t", sample->has_issued, gpuprof_pc_type_get_rocprof_name(sample->type),
             gpuprof_stall_get_rocprof_name(sample->stall), sample->num_waves);
   }
   if (!sample->text)
      print_number(true, sample->vaddr);
   putchar('\n');
   return 0;
}

int
main(int argc, char **argv)
{
   const struct gpuprof_log log = {print_message};
   const struct gpuprof_pc_visitor visitor = {sizeof(visitor), print_sample};
   struct gpuprof_capture *capture;

   if (argc != 2 || gpuprof_capture_open(argv[1], &log, &capture))
      return 1;

   const bool failed = gpuprof_capture_visit_pc_samples(capture, &visitor, NULL, NULL) ||
                       gpuprof_capture_get_info(capture)->num_defects;
   gpuprof_capture_close(capture);
   return failed;
}

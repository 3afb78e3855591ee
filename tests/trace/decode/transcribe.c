/* SPDX-License-Identifier: MIT */

/* Usage: transcribe steps|waves|tokens FILE.att...
 * Prints a transcript with or without steps, or how many tokens of each kind every engine has.
 */

#include <stdlib.h>
#include <string.h>

#include "amd/decode/ac_token_reader.h"
#include "common/capture/capture.h"
#include "transcript.h"

static const char *const kinds[AC_NUM_TOKEN_KINDS] = {
   [AC_TOKEN_INVALID] = "invalid",
   [AC_TOKEN_FILLER] = "filler",
   [AC_TOKEN_HEADER] = "header",
   [AC_TOKEN_TIME] = "time",
   [AC_TOKEN_MISC] = "misc",
   [AC_TOKEN_TIMESTAMP] = "timestamp",
   [AC_TOKEN_OTHER] = "other",
   [AC_TOKEN_LOSS] = "loss",
   [AC_TOKEN_REALTIME] = "timestamp",
   [AC_TOKEN_WAVE_START] = "start",
   [AC_TOKEN_WAVE_END] = "end",
   [AC_TOKEN_EVENT] = "event",
   [AC_TOKEN_REG] = "reg",
   [AC_TOKEN_INST] = "inst",
   [AC_TOKEN_PC] = "pc",
   [AC_TOKEN_REG_CS] = "reg_cs",
   [AC_TOKEN_EVENT_CS] = "event",
   [AC_TOKEN_ISSUE] = "issue",
   [AC_TOKEN_COUNTERS] = "counters",
   [AC_TOKEN_VALU] = "valu",
   [AC_TOKEN_IMMED] = "immed",
   [AC_TOKEN_IMMED_MASK] = "immed_mask",
   [AC_TOKEN_READY] = "ready",
};

static int
count_tokens(const struct gpuprof_capture *capture, const struct gp_piece *piece)
{
   static struct ac_token_reader reader;
   uint32_t counts[AC_NUM_TOKEN_KINDS] = {0};
   int result = ac_token_reader_begin(&reader, capture, piece);

   while (!result && !reader.is_done) {
      result = ac_token_reader_next(&reader, UINT32_MAX);
      for (uint32_t i = 0; i < reader.num_tokens; i++)
         counts[reader.tokens[i].kind]++;
   }

   printf("piece %u\n", piece->info.se);
   for (uint32_t kind = 0; kind < AC_NUM_TOKEN_KINDS; kind++)
      printf("tokens %s %u\n", kinds[kind], counts[kind]);
   return result;
}

int
main(int argc, char **argv)
{
   struct gpuprof_capture *capture;
   struct gpuprof_trace_totals totals = {0};
   int result = 0;

   if (argc < 3 ||
       gpuprof_capture_open_engines((const char *const *)&argv[2], argc - 2, NULL, NULL, &capture))
      return EXIT_FAILURE;

   if (strcmp(argv[1], "tokens") == 0) {
      gp_array_foreach(&capture->trace.pieces, struct gp_piece, piece)
         result |= count_tokens(capture, piece);
   } else {
      result = write_transcript(capture, strcmp(argv[1], "steps") == 0, stdout, &totals);
   }

   gpuprof_capture_close(capture);
   return result || totals.num_damaged_pieces || totals.flags ? EXIT_FAILURE : EXIT_SUCCESS;
}

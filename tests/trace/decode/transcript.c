/* SPDX-License-Identifier: MIT */

#include "transcript.h"

#include <inttypes.h>
#include <stdlib.h>

#include "amd/code/ac_match.h"
#include "amd/decode/ac_decode.h"
#include "amd/decode/ac_wave_steps.h"
#include "common/capture/capture.h"

static const char *const categories[] = {
   "UNKNOWN", "SMEM", "SALU",  "VMEM", "FLAT",    "LDS", "VALU",
   "JUMP",    "NEXT", "IMMED", "TRAP", "MESSAGE", "BVH", "EXPORT",
};

int
ac_match_create(const struct gpuprof_capture *capture, const struct gpuprof_trace_visitor *visitor,
                void *data, struct gpuprof_trace_totals *totals, struct ac_match **out)
{
   *out = data;
   return 0;
}

void
ac_match_destroy(struct ac_match *match)
{
}

void
ac_match_begin_piece(struct ac_match *match, const struct gpuprof_trace_piece *piece)
{
}

int
ac_match_marker(struct ac_match *match, uint64_t time, const struct gpuprof_marker *marker)
{
   return 0;
}

int
ac_match_wave(struct ac_match *match, const struct gpuprof_wave *wave,
              const struct ac_wave_steps *steps)
{
   FILE *file = (FILE *)match;

   fprintf(file, "start %#" PRIx64 " %s\n", steps->start_address,
           steps->is_complete ? "complete" : "partial");

   for (const struct ac_step *step = steps->steps; step < steps->steps + steps->num_steps; step++) {
      fprintf(file, "step %" PRIu64 " %u %u %s",
              step->is_end ? wave->end : step->time + step->stall, step->stall, step->duration,
              categories[step->category]);
      if (step->sets_pc)
         fprintf(file, " %#" PRIx64, step->next_address);
      fputc('\n', file);
   }
   return 0;
}

static int
begin_piece(void *file, const struct gpuprof_trace_piece *piece)
{
   return fprintf(file, "piece %u\n", piece->se) < 0;
}

/* An unknown time is -1. */
static int
end_wave(void *file, const struct gpuprof_wave *wave)
{
   return fprintf(file, "wave %u %u %u %u %" PRId64 " %" PRId64 " %" PRIu64 " %#x %u\n", wave->sa,
                  wave->cu, wave->simd, wave->slot, (int64_t)wave->begin, (int64_t)wave->end,
                  wave->num_instructions, wave->flags, wave->stage) < 0;
}

static int
occupancy(void *file, uint64_t time, uint32_t num_waves)
{
   return fprintf(file, "occupancy %" PRIu64 " %u\n", time, num_waves) < 0;
}

static int
marker(void *file, uint64_t time, const struct gpuprof_marker *it)
{
   return fprintf(file, "marker %u %u %u %u %#" PRIx64 " %#" PRIx64 " %#" PRIx64 " %u,%u,%u '%s'\n",
                  it->kind, it->code, it->command_buffer, it->index, it->id, it->address,
                  it->size_B, it->groups[0], it->groups[1], it->groups[2],
                  it->text ? it->text : "") < 0;
}

static int
realtime(void *file, uint64_t time, uint64_t ticks)
{
   return fprintf(file, "realtime %" PRIu64 " %" PRIu64 "\n", time, ticks) < 0;
}

static int
counters(void *file, const struct gpuprof_trace_counters *it)
{
   return fprintf(file, "counters %" PRIu64 " %u %u %u %u %u %u\n", it->time, it->cu, it->bank,
                  it->values[0], it->values[1], it->values[2], it->values[3]) < 0;
}

static int
event(void *file, const struct gpuprof_trace_event *it)
{
   return fprintf(file, "event %" PRIu64 " %#x %u\n", it->time, it->type, it->pipe) < 0;
}

/* Only the real matcher would call these two. */
static int
instructions(void *file, const struct gpuprof_wave *wave, const struct gpuprof_instruction *list,
             size_t count)
{
   abort();
}

static int
disassemble(void *file, const char *target, const uint8_t *bytes, size_t size_B, char *text,
            size_t text_size_B)
{
   abort();
}

int
write_transcript(const struct gpuprof_capture *capture, bool has_steps, FILE *file,
                 struct gpuprof_trace_totals *totals)
{
   const struct gpuprof_trace_visitor visitor = {
      .struct_size = sizeof(visitor),
      .begin_piece = begin_piece,
      .end_wave = end_wave,
      .occupancy = occupancy,
      .marker = marker,
      .realtime = realtime,
      .counters = counters,
      .event = event,
      .instructions = has_steps ? instructions : NULL,
      .disassemble = disassemble,
   };

   *totals = (struct gpuprof_trace_totals){.struct_size = sizeof(*totals)};
   return gpuprof_capture_decode_trace(capture, &visitor, file, totals);
}

static void
write_message(void *file, enum gpuprof_log_level level, const char *text)
{
   fprintf(file, "message %s\n", text);
}

struct gpuprof_capture *
wrap_pieces(const char *target, const struct bytes *pieces, uint32_t count, uint32_t flags,
            FILE *messages)
{
   const struct gpuprof_log log = {write_message, messages};
   struct gpuprof_capture *capture;

   if (gp_capture_create(&ac_att_format, "memory", &log, &capture))
      abort();
   capture->trace.decode = ac_decode_trace;
   snprintf(capture->trace.target, sizeof(capture->trace.target), "%s", target);

   for (uint32_t i = 0; i < count; i++) {
      const struct gpuprof_trace_piece info = {.job = i, .flags = flags};
      const struct gp_extent extent = {.memory = pieces[i].data, .size_B = pieces[i].size_B};
      struct gp_piece *piece = gp_capture_add_piece(capture, &info);

      if (!piece || gp_piece_add_bytes(capture, piece, &extent))
         abort();
      piece->path = capture->path;
   }
   return capture;
}

char *
transcribe_bytes(const char *target, struct bytes bytes, struct gpuprof_trace_totals *totals)
{
   char *text;
   size_t size_B;
   FILE *file = open_memstream(&text, &size_B);
   if (!file)
      abort();

   struct gpuprof_capture *capture = wrap_pieces(target, &bytes, 1, 0, file);
   if (write_transcript(capture, true, file, totals))
      abort();

   gpuprof_capture_close(capture);
   fclose(file);
   return text;
}

/* SPDX-License-Identifier: MIT */

#include "backends/note.h"

#include <errno.h>
#include <string.h>

#include "util/macros.h"
#include "util/utf8.h"

/* The first word has the kind, the number of words that follow, and the code. */
#define KIND_BITS  4
#define SIZE_BITS  12
#define CODE_SHIFT (KIND_BITS + SIZE_BITS)

enum gp_bind_point
gp_command_get_bind_point(enum gp_command command)
{
   if (command < GP_COMMAND_DISPATCH)
      return GP_BIND_GRAPHICS;
   if (command < GP_COMMAND_TRACE_RAYS)
      return GP_BIND_COMPUTE;
   return command < GP_COMMAND_BARRIER ? GP_BIND_RAY_TRACING : GP_NUM_BIND_POINTS;
}

static uint32_t
encode_head(const struct gp_note *note, uint32_t size_dw, uint32_t *words)
{
   words[0] = note->kind | size_dw << KIND_BITS | note->code << CODE_SHIFT;
   return 1 + size_dw;
}

static __attribute__((noinline)) uint32_t
encode_text(const struct gp_note *note, uint32_t words[GP_NOTE_MAX_WORDS])
{
   const size_t size_B = gp_utf8_fit(note->text, GPUPROF_MAX_LABEL_B);
   const uint32_t size_dw = DIV_ROUND_UP(size_B, sizeof(uint32_t));

   words[size_dw] = 0;
   memcpy(&words[1], note->text, size_B);
   return encode_head(note, size_dw, words);
}

uint32_t
gp_note_encode(const struct gp_note *note, uint32_t words[GP_NOTE_MAX_WORDS])
{
   if (note->text)
      return encode_text(note, words);

   for (uint32_t i = 0; i < note->num_values; i++)
      words[1 + i] = note->values[i];
   return encode_head(note, note->num_values, words);
}

static bool
has_text(enum gp_note_kind kind)
{
   return kind == GP_NOTE_LABEL_BEGIN || kind == GP_NOTE_LABEL_INSERT;
}

static bool
is_valid(uint32_t kind, uint32_t code, uint32_t size_dw)
{
   return kind < GP_NUM_NOTE_KINDS &&
          size_dw <= (has_text(kind) ? GP_NOTE_MAX_WORDS - 1 : GP_NOTE_MAX_VALUES) &&
          (kind != GP_NOTE_COMMAND_BEGIN || code < GP_NUM_COMMANDS) &&
          (kind != GP_NOTE_BIND || code < GP_NUM_BIND_POINTS);
}

int
gp_note_read(struct gp_note_reader *reader, uint32_t word, struct gp_note *out)
{
   const uint32_t first = reader->num_words ? reader->words[0] : word;
   const uint32_t kind = first & BITFIELD_MASK(KIND_BITS), code = first >> CODE_SHIFT;
   const uint32_t size_dw = first >> KIND_BITS & BITFIELD_MASK(SIZE_BITS);

   if (!is_valid(kind, code, size_dw))
      return -EBADMSG;

   reader->words[reader->num_words++] = word;
   if (reader->num_words <= size_dw)
      return 0;

   reader->words[reader->num_words] = 0;
   reader->num_words = 0;
   *out = (struct gp_note){.kind = kind, .code = code};
   if (has_text(kind)) {
      out->text = (const char *)&reader->words[1];
   } else {
      out->num_values = size_dw;
      for (uint32_t i = 0; i < size_dw; i++)
         out->values[i] = reader->words[1 + i];
   }
   return 1;
}

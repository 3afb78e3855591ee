/* SPDX-License-Identifier: MIT */

/* RGP's and ROCm's markers begin with the same words, and "\0ROC" does not reach every engine. What
 * tells them apart is the register: RGP's words alternate between the two, and ROCm's stay on one.
 * That also finds the start of the next marker when a word is missing.
 */

#include "amd/decode/ac_marker_reader.h"

#include <string.h>

#include "registers/amd_sqtt_markers.h"
#include "util/macros.h"

/* Anything longer is taken to be no label. */
#define MAX_TEXT_B (1u << 20)

#define ROC_OPCODE_VERSION REG_FIELD_GET(ROC_OPCODE, ROC_VERSION)

static uint64_t
join_words(uint32_t low, uint32_t high)
{
   return (uint64_t)high << 32 | low;
}

static uint32_t
get_rgp_size_dw(const struct ac_marker_reader *reader)
{
   static const uint8_t sizes_dw[RGP_MARKER_ID + 1] = {
      [RGP_MARKER_EVENT] = RGP_EVENT_DW,
      [RGP_MARKER_CB_START] = RGP_CB_START_DW,
      [RGP_MARKER_CB_END] = RGP_CB_END_DW,
      [RGP_MARKER_BARRIER_START] = RGP_BARRIER_DW,
      [RGP_MARKER_BARRIER_END] = RGP_BARRIER_DW,
      [RGP_MARKER_LAYOUT_TRANSITION] = RGP_LAYOUT_TRANSITION_DW,
      [RGP_MARKER_BIND_PIPELINE] = RGP_BIND_PIPELINE_DW,
   };
   const uint32_t first = reader->words[0];
   const uint32_t id = REG_FIELD_GET(RGP_MARKER_ID, first);

   if (id == RGP_MARKER_USER_EVENT) {
      if (REG_FIELD_GET(RGP_USER_EVENT_TYPE, first) == RGP_USER_EVENT_POP)
         return 1;
      if (reader->num_words < 2 || reader->words[1] > MAX_TEXT_B)
         return 2;
      return 2 + DIV_ROUND_UP(reader->words[1], 4);
   }

   const bool has_dims = id == RGP_MARKER_EVENT && first & RGP_EVENT_HAS_DIMS;
   return MAX2(sizes_dw[id], 1) + REG_FIELD_GET(RGP_MARKER_EXTRA_DW, first) +
          (has_dims ? RGP_EVENT_DIMS_DW : 0);
}

static bool
read_label(struct ac_marker_reader *reader, struct gpuprof_marker *out)
{
   const uint32_t type = REG_FIELD_GET(RGP_USER_EVENT_TYPE, reader->words[0]);

   if (type == RGP_USER_EVENT_POP) {
      out->kind = GPUPROF_MARKER_LABEL_END;
      return true;
   }
   if ((type != RGP_USER_EVENT_PUSH && type != RGP_USER_EVENT_TRIGGER) ||
       reader->words[1] > MAX_TEXT_B)
      return false;

   const uint32_t size_B = MIN2(reader->words[1], GPUPROF_MAX_LABEL_B);
   for (uint32_t i = 0; i < size_B; i++)
      reader->text[i] = (char)(reader->words[2 + i / 4] >> 8 * (i % 4));
   reader->text[size_B] = '\0';

   out->kind =
      type == RGP_USER_EVENT_PUSH ? GPUPROF_MARKER_LABEL_BEGIN : GPUPROF_MARKER_LABEL_INSERT;
   out->text = reader->text;
   return true;
}

static void
read_work(const uint32_t *words, struct gpuprof_marker *out)
{
   out->kind = GPUPROF_MARKER_WORK;
   out->code = REG_FIELD_GET(RGP_EVENT_TYPE, words[0]);
   out->command_buffer = REG_FIELD_GET(RGP_EVENT_CB_ID, words[1]);
   out->index = words[2];
   out->has_groups = words[0] & RGP_EVENT_HAS_DIMS;
   if (out->has_groups)
      memcpy(out->groups, &words[RGP_EVENT_DW], sizeof(out->groups));
}

/* Returns false for the markers that have no kind. */
static bool
read_rgp(struct ac_marker_reader *reader, struct gpuprof_marker *out)
{
   const uint32_t *words = reader->words;
   const uint32_t id = REG_FIELD_GET(RGP_MARKER_ID, words[0]);

   switch (id) {
   case RGP_MARKER_EVENT:
      read_work(words, out);
      return true;
   case RGP_MARKER_CB_START:
   case RGP_MARKER_CB_END:
      out->kind = id == RGP_MARKER_CB_END ? GPUPROF_MARKER_COMMAND_BUFFER_END
                                          : GPUPROF_MARKER_COMMAND_BUFFER_BEGIN;
      out->command_buffer = REG_FIELD_GET(RGP_MARKER_CB_ID, words[0]);
      out->id = join_words(words[1], words[2]);
      out->code = id == RGP_MARKER_CB_END ? 0 : words[3];
      reader->is_roc = false;
      return true;
   case RGP_MARKER_BARRIER_START:
   case RGP_MARKER_BARRIER_END:
      out->kind =
         id == RGP_MARKER_BARRIER_END ? GPUPROF_MARKER_BARRIER_END : GPUPROF_MARKER_BARRIER_BEGIN;
      out->command_buffer = REG_FIELD_GET(RGP_MARKER_CB_ID, words[0]);
      out->code = id == RGP_MARKER_BARRIER_END ? 0 : words[1];
      return true;
   case RGP_MARKER_GENERAL_API:
      out->kind =
         words[0] & RGP_GENERAL_API_IS_END ? GPUPROF_MARKER_CALL_END : GPUPROF_MARKER_CALL_BEGIN;
      out->code = REG_FIELD_GET(RGP_GENERAL_API_TYPE, words[0]);
      return true;
   case RGP_MARKER_BIND_PIPELINE:
      out->kind = GPUPROF_MARKER_PIPELINE_BIND;
      out->code = REG_FIELD_GET(RGP_BIND_PIPELINE_POINT, words[0]);
      out->command_buffer = REG_FIELD_GET(RGP_BIND_PIPELINE_CB_ID, words[0]);
      out->id = join_words(words[1], words[2]);
      return true;
   case RGP_MARKER_USER_EVENT:
      return read_label(reader, out);
   default:
      return false;
   }
}

static bool
is_code_header(uint32_t word)
{
   return (word & ~ROC_TYPE) == ROC_OPCODE_CODE && REG_FIELD_GET(ROC_TYPE, word) <= ROC_CODE_ID_HI;
}

static bool
read_code_word(struct ac_marker_reader *reader, uint32_t word, struct gpuprof_marker *out)
{
   const uint32_t type = REG_FIELD_GET(ROC_TYPE, reader->words[0]);
   const uint32_t *parts = reader->code_words;

   reader->num_words = 0;
   reader->is_roc = true;
   reader->code_words[type] = word;
   if (type != ROC_CODE_TAIL)
      return false;

   out->kind = word & ROC_TAIL_IS_UNLOAD ? GPUPROF_MARKER_CODE_UNLOAD : GPUPROF_MARKER_CODE_LOAD;
   out->code = REG_FIELD_GET(ROC_TAIL_FROM_START, word);
   out->id = word & ROC_TAIL_ID ? REG_FIELD_GET(ROC_TAIL_ID, word)
                                : join_words(parts[ROC_CODE_ID_LO], parts[ROC_CODE_ID_HI]);
   if (out->kind == GPUPROF_MARKER_CODE_LOAD) {
      /* rocprofv2 sends the low half of the size twice. */
      const bool is_repeated = parts[ROC_CODE_SIZE_HI] == parts[ROC_CODE_SIZE_LO];

      out->address = join_words(parts[ROC_CODE_ADDR_LO], parts[ROC_CODE_ADDR_HI]);
      out->size_B = join_words(parts[ROC_CODE_SIZE_LO], is_repeated ? 0 : parts[ROC_CODE_SIZE_HI]);
   }
   return true;
}

static bool
read_stamp_word(struct ac_marker_reader *reader, uint32_t word, struct gpuprof_marker *out)
{
   if (!reader->num_stamp_words && word != ROC_OPCODE_REALTIME)
      return false;

   reader->stamp_words[reader->num_stamp_words++] = word;
   if (reader->num_stamp_words < ARRAY_SIZE(reader->stamp_words))
      return false;

   /* The last word is the later reading, so the low half may have wrapped since the first. */
   const uint32_t elapsed = word - reader->stamp_words[1];

   reader->num_stamp_words = 0;
   out->kind = GPUPROF_MARKER_REALTIME;
   out->id = join_words(reader->stamp_words[1], reader->stamp_words[2]) + elapsed;
   return true;
}

static bool
is_enabling(const struct ac_marker_reader *reader)
{
   return reader->num_words == 1 && reader->words[0] == ROC_ENABLE;
}

static bool
is_agent_info(const struct ac_marker_reader *reader, uint32_t word)
{
   return reader->is_roc && REG_FIELD_GET(ROC_OPCODE, word) == ROC_OPCODE_AGENT_INFO &&
          REG_FIELD_GET(ROC_TYPE, word) <= ROC_AGENT_COUNTER_INTERVAL;
}

static bool
read_word(struct ac_marker_reader *reader, bool is_userdata3, uint32_t word,
          struct gpuprof_marker *out)
{
   if (is_userdata3 && (reader->num_stamp_words || reader->num_words % 2 == 0)) {
      reader->num_words = 0;
      return read_stamp_word(reader, word, out);
   }
   if (!is_userdata3 && reader->num_words == 1 && is_code_header(reader->words[0]))
      return read_code_word(reader, word, out);

   if (!is_userdata3 && reader->num_words % 2)
      reader->num_words = 0;
   reader->num_stamp_words = 0;

   if (!reader->num_words && is_agent_info(reader, word)) {
      out->kind = GPUPROF_MARKER_AGENT_INFO;
      out->code = REG_FIELD_GET(ROC_TYPE, word);
      out->id = REG_FIELD_GET(ROC_DATA, word);
      return true;
   }

   if (reader->num_words < AC_MAX_MARKER_DW)
      reader->words[reader->num_words] = word;
   if (++reader->num_words < get_rgp_size_dw(reader))
      return false;

   reader->num_words = 0;
   return read_rgp(reader, out);
}

uint32_t
ac_marker_reader_add(struct ac_marker_reader *reader, bool is_userdata3, uint32_t word,
                     struct gpuprof_marker out[2])
{
   uint32_t count = 0;

   /* Only the next word shows whether "\0ROC" comes with a version. */
   if (is_enabling(reader)) {
      count += ac_marker_reader_flush(reader, out);
      if (!is_userdata3 && REG_FIELD_GET(ROC_OPCODE, word) == ROC_OPCODE_VERSION) {
         out->code = word;
         return count;
      }
   }

   out[count] = (struct gpuprof_marker){.struct_size = sizeof(*out)};
   return count + read_word(reader, is_userdata3, word, &out[count]);
}

bool
ac_marker_reader_flush(struct ac_marker_reader *reader, struct gpuprof_marker *out)
{
   const bool has_marker = is_enabling(reader);

   *out = (struct gpuprof_marker){.struct_size = sizeof(*out), .kind = GPUPROF_MARKER_ROC_ENABLE};
   reader->is_roc |= has_marker;
   reader->num_words = reader->num_stamp_words = 0;
   return has_marker;
}

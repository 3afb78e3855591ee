/* SPDX-License-Identifier: MIT */

/* A row for each PC sample: as a view, and as rocprofv3's CSV. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/code/pc_clock.h"
#include "tools/code/pc_survey.h"
#include "tools/lookup.h"
#include "tools/text.h"

/* What is said of an address. No member is NULL. */
struct place {
   const char *symbol;
   char *text;
   char *source;
};

struct writer {
   struct table *table;
   struct symbols symbols;
   struct gp_map keys;
   struct gp_array places;
   /* The texts are kept as quoted fields. */
   bool is_rocprof;
   bool is_from_csv;
   uint32_t flags;
   struct pc_clock clock;
};

static void
quote_field(char **text)
{
   char *printable = make_printable(*text);

   free(*text);
   *text = must(malloc(CSV_FIELD_B(strlen(printable))));
   *put_csv_field(*text, printable, true) = '\0';
   free(printable);
}

static struct place
describe_place(struct writer *writer, const struct gpuprof_pc_sample *sample)
{
   const struct code_object *object = symbols_get(&writer->symbols, sample->code);
   char text[INSTRUCTION_TEXT_B];

   if (sample->text) {
      return (struct place){"", must(strdup(sample->text)),
                            must(strdup(sample->source_line ? sample->source_line : ""))};
   }

   read_instruction(object, sample->vaddr, 0, text);
   return (struct place){
      symbols_get_name(&writer->symbols, sample->code, sample->vaddr),
      must(strdup(text)),
      writer->is_rocprof && sample->code == GPUPROF_NO_CODE
         ? format_string("Unrecognized code object id, physical virtual address of PC:%" PRIu64,
                         sample->vaddr)
         : format_source_line(source_lines_find(&object->lines, sample->vaddr), true),
   };
}

static const struct place *
find_place(struct writer *writer, const struct gpuprof_pc_sample *sample)
{
   const uint64_t key[] = {sample->code, sample->vaddr, (uintptr_t)sample->text,
                           (uintptr_t)sample->source_line};
   struct place *place =
      find_or_add(&writer->keys, key, sizeof(key), &writer->places, sizeof(*place));

   if (!place->text) {
      *place = describe_place(writer, sample);
      if (writer->is_rocprof) {
         quote_field(&place->text);
         quote_field(&place->source);
      }
   }
   return place;
}

/* Returns a status. */
static int
write_samples(struct writer *writer, const struct view_input *input,
              int (*write_one)(void *, const struct gpuprof_pc_sample *))
{
   const struct gpuprof_pc_visitor visitor = {sizeof(visitor), write_one};
   struct pc_losses losses;

   const int status = visit_pc_samples(input->capture, &visitor, writer, &losses);
   if (writer->symbols.objects)
      check_line_support();
   warn_of_losses(input, &losses);

   gp_array_foreach(&writer->places, struct place, place) {
      free(place->text);
      free(place->source);
   }
   gp_array_finish(&writer->places);
   gp_map_finish(&writer->keys);
   symbols_finish(&writer->symbols);
   /* The output's failure is for the caller to tell of. */
   return ferror(writer->table->file) ? STATUS_DONE : status;
}

static const struct gpuprof_pc_source *
get_source(const struct writer *writer, uint32_t index)
{
   return gpuprof_capture_get_pc_source(writer->symbols.capture, index);
}

static int
note_sample(void *data, const struct gpuprof_pc_sample *sample)
{
   pc_clock_read_sample(data, sample, &(uint64_t){0});
   return 0;
}

static int
note_dispatch(void *data, uint32_t source, const struct gpuprof_pc_dispatch *dispatch)
{
   pc_clock_read_dispatch(data, source, dispatch, &(uint64_t){0});
   return 0;
}

/* clang-format off */
static const struct column columns[] = {
   {"time_ns"}, {"flags"}, {"gpu"}, {"dispatch"},
   {"vaddr"}, {"symbol"}, {"source"}, {"text"},
   {"lanes"}, {"exec_mask"}, {"state"}, {"type"}, {"waves"},
   {"xcc"}, {"se"}, {"sa"}, {"cu"}, {"simd"}, {"slot"},
   {"group_x"}, {"group_y"}, {"group_z"}, {"wave_in_group"}, {"gpu_address"},
};
/* clang-format on */

static int
add_row(void *data, const struct gpuprof_pc_sample *sample)
{
   struct writer *writer = data;
   const struct gpuprof_pc_source *source = get_source(writer, sample->source);
   const struct place *place = find_place(writer, sample);
   const bool has_code = sample->code != GPUPROF_NO_CODE, has_place = sample->has_place;
   const bool has_type = sample->has_issued && sample->type != GPUPROF_PC_TYPE_NONE;
   char address[VALUE_TEXT_B], mask[VALUE_TEXT_B];
   uint64_t time_ns = 0;
   const bool is_timed = pc_clock_read_sample(&writer->clock, sample, &time_ns);

   snprintf(address, sizeof(address), "0x%" PRIx64, sample->vaddr);
   snprintf(mask, sizeof(mask), "0x%" PRIx64, sample->exec_mask);

   const struct cell cells[ARRAY_SIZE(columns)] = {
      cell_if(is_timed, integer_cell(time_ns - writer->clock.start_ns)),
      flags_cell(writer->flags),
      cell_if(*source->target, integer_cell(sample->source)),
      cell_if(sample->dispatch, integer_cell(sample->dispatch)),
      cell_if(has_code, text_cell(address)),
      name_cell(place->symbol),
      name_cell(place->source),
      name_cell(place->text),
      cell_if(sample->has_exec_mask, integer_cell(__builtin_popcountll(sample->exec_mask))),
      cell_if(sample->has_exec_mask, text_cell(mask)),
      name_cell(sample->is_stochastic ? get_state_name(get_pc_state(sample)) : NULL),
      name_cell(has_type ? gpuprof_pc_type_get_name(sample->type) : NULL),
      cell_if(sample->num_waves, integer_cell(sample->num_waves)),
      cell_if(has_place, integer_cell(sample->xcc)),
      cell_if(has_place, integer_cell(sample->se)),
      cell_if(has_place, integer_cell(sample->sa)),
      cell_if(has_place, integer_cell(sample->cu)),
      cell_if(has_place, integer_cell(sample->simd)),
      cell_if(has_place, integer_cell(sample->slot)),
      cell_if(has_place, integer_cell(sample->group[0])),
      cell_if(has_place, integer_cell(sample->group[1])),
      cell_if(has_place, integer_cell(sample->group[2])),
      cell_if(has_place, integer_cell(sample->wave_in_group)),
      cell_if(!has_code && !sample->text, text_cell(address)),
   };
   table_add_row(writer->table, cells);
   return ferror(writer->table->file);
}

int
view_pc_samples(const struct view_input *input, struct table *table)
{
   static const struct gpuprof_pc_visitor scout = {sizeof(scout), note_sample, note_dispatch};
   struct writer writer = {table, {input->capture}, .clock = make_pc_clock(input->capture)};
   struct pc_losses losses;

   /* Samples are not in order of time, and the first row needs the start and the flags. */
   int status = visit_pc_samples(input->capture, &scout, &writer.clock, &losses);
   if (!status)
      status = table_begin(table, columns, ARRAY_SIZE(columns), false);
   if (status)
      return status;

   writer.flags = losses.flags;
   status = write_samples(&writer, input, add_row);
   table_end(table);
   return status;
}

/* rocprofiler-sdk, source/lib/output/generateCSV.cpp. */
static int
print_rocprof_row(void *data, const struct gpuprof_pc_sample *sample)
{
   struct writer *writer = data;
   const struct gpuprof_pc_source *source = get_source(writer, sample->source);
   const struct place *place = find_place(writer, sample);
   FILE *file = writer->table->file;

   /* Correlation ids count all calls of a runtime; those of dispatches are all that we know. */
   const uint64_t correlation = writer->is_from_csv ? sample->correlation : sample->dispatch;

   if (sample->has_ticks)
      fprintf(file, "%" PRIu64,
              source->timestamp_hz ? gp_ticks_to_ns(sample->ticks, source->timestamp_hz)
                                   : sample->ticks);
   fputc(',', file);
   if (sample->has_exec_mask)
      fprintf(file, "%" PRIu64, sample->exec_mask);
   fprintf(file, ",%" PRIu64 ",%s,%s,%" PRIu64, sample->dispatch, place->text, place->source,
           correlation);

   if (sample->is_stochastic) {
      /* In rocprofv3's recordings, that is the reason of a wave that issued. */
      const enum gpuprof_stall stall =
         sample->has_issued && !writer->is_from_csv ? GPUPROF_STALL_OTHER : sample->stall;

      fprintf(file, ",%d,\"%s\",\"%s\",%u", sample->has_issued,
              gpuprof_pc_type_get_rocprof_name(sample->type), gpuprof_stall_get_rocprof_name(stall),
              sample->num_waves);
   } else if (source->method == GPUPROF_PC_STOCHASTIC) {
      fputs(",,,,", file);
   }
   fputc('\n', file);
   return ferror(file);
}

int
view_pc_rocprof(const struct view_input *input, struct table *table)
{
   struct writer writer = {table, {input->capture}, .is_rocprof = true};
   const enum gpuprof_pc_method method = get_source(&writer, 0)->method;
   const struct gpuprof_pc_source *source;
   uint32_t flags = gpuprof_capture_get_info(input->capture)->flags;
   char names[VALUE_TEXT_B];

   writer.is_from_csv = strcmp(gpuprof_capture_get_info(input->capture)->format, "gpuprof") != 0;
   if (table->source)
      return fail(STATUS_USAGE, "%s: rocprofv3's CSV holds one capture; add --view", input->path);

   for (uint32_t i = 0; (source = get_source(&writer, i)); i++) {
      if (source->method != method) {
         return fail(STATUS_FAILED,
                     "%s has samples of both methods, and rocprofv3's CSV holds "
                     "one; add --view samples",
                     input->path);
      }
      flags |= source->flags;
   }
   if (flags)
      say("rocprofv3's CSV has no room for the flags of %s: %s", input->path,
          format_flags(flags, names));

   fprintf(table->file,
           "\"Sample_Timestamp\",\"Exec_Mask\",\"Dispatch_Id\",\"Instruction\","
           "\"Instruction_Comment\",\"Correlation_Id\"%s\n",
           method == GPUPROF_PC_STOCHASTIC
              ? ",\"Wave_Issued_Instruction\",\"Instruction_Type\",\"Stall_Reason\",\"Wave_Count\""
              : "");
   return write_samples(&writer, input, print_rocprof_row);
}

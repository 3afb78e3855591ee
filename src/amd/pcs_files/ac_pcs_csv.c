/* SPDX-License-Identifier: MIT */

/* Reads rocprofv3's CSV of PC samples: all of it once to check it, then again for each visitor. */

#include "amd/pcs_files/ac_pcs_csv.h"

#include <inttypes.h>

#include "amd/pcs_files/ac_pcs_files.h"
#include "common/capture/capture.h"
#include "common/log.h"
#include "util/ascii.h"
#include "util/clock.h"
#include "util/typed_text.h"

/* The comment of a sample outside every code object, which its address follows. */
#define UNKNOWN_CODE "Unrecognized code object id, physical virtual address of PC:"
/* Besides NO_INST, the SDK has this name for no type. */
#define NO_TYPE "ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_NONE"

/* A spreadsheet keeps 15 digits, and may write zeroes for the rest. */
#define FIRST_ROUNDED UINT64_C(1000000000000000)
/* So many such zeroes in a column, and never another digit in their place, are no accident. */
#define MIN_ROUNDED_DIGITS 4
/* Excel and LibreOffice load so many rows, and save only those. */
#define SHEET_ROWS (1u << 20)

struct file {
   struct ac_pcs_header header;
   bool is_rounded[AC_PCS_NUM_COLUMNS];
};

/* What a pass found in one column. */
struct column_notes {
   uint64_t num_unreadable;
   uint64_t first_line;
   char first_text[32];
   uint64_t num_zero_digits;
   bool has_long_exact;
};

struct pass {
   const struct file *file;
   struct gp_csv csv;
   struct column_notes notes[AC_PCS_NUM_COLUMNS];
   bool has_other_encoding;
};

static bool
has_column(const struct file *file, enum ac_pcs_column column)
{
   return file->header.fields[column] != AC_PCS_NO_FIELD;
}

static const char *
get_cell(const struct pass *pass, enum ac_pcs_column column)
{
   return gp_csv_get_field(&pass->csv, pass->file->header.fields[column]);
}

static void
note_unreadable(struct pass *pass, enum ac_pcs_column column)
{
   struct column_notes *notes = &pass->notes[column];

   if (has_column(pass->file, column) && !notes->num_unreadable++) {
      notes->first_line = pass->csv.place.line + 1;
      snprintf(notes->first_text, sizeof(notes->first_text), "%s", get_cell(pass, column));
   }
}

/* A single zero proves nothing, since a clock may tick in tens. */
static void
note_digits(struct column_notes *notes, uint64_t value)
{
   uint32_t num_digits = 0;

   for (; value >= FIRST_ROUNDED; value /= 10, num_digits++)
      notes->has_long_exact |= value % 10 != 0;
   notes->num_zero_digits += num_digits > 1 ? num_digits : 0;
}

/* Leaves *out alone unless the number is known. */
static bool
read_count(struct pass *pass, enum ac_pcs_column column, uint64_t max, uint64_t *out)
{
   uint64_t value;

   if (!gp_csv_parse_count(get_cell(pass, column), &value) || value > max) {
      note_unreadable(pass, column);
      return false;
   }

   note_digits(&pass->notes[column], value);
   if (value >= FIRST_ROUNDED && pass->file->is_rounded[column])
      return false;

   *out = value;
   return true;
}

static bool
cell_is(const struct pass *pass, enum ac_pcs_column column, const char *word)
{
   const char *cell = get_cell(pass, column);
   const size_t length = strlen(cell);

   return length == strlen(word) && (!strcmp(cell, word) || gp_ascii_matches(cell, length, word));
}

static enum gpuprof_pc_type
read_type(struct pass *pass)
{
   const char *name;

   for (enum gpuprof_pc_type type = 0; (name = gpuprof_pc_type_get_rocprof_name(type)); type++) {
      if (cell_is(pass, AC_PCS_TYPE, name))
         return type;
   }
   if (!cell_is(pass, AC_PCS_TYPE, NO_TYPE))
      note_unreadable(pass, AC_PCS_TYPE);
   return GPUPROF_PC_TYPE_NONE;
}

static enum gpuprof_stall
read_stall(struct pass *pass)
{
   const char *name;

   for (enum gpuprof_stall stall = 0; (name = gpuprof_stall_get_rocprof_name(stall)); stall++) {
      if (cell_is(pass, AC_PCS_STALL, name))
         return stall;
   }
   note_unreadable(pass, AC_PCS_STALL);
   return GPUPROF_STALL_NONE;
}

static void
read_snapshot(struct pass *pass, struct gpuprof_pc_sample *sample)
{
   uint64_t issued = cell_is(pass, AC_PCS_ISSUED, "true"), num_waves = 0;

   if (!issued && !cell_is(pass, AC_PCS_ISSUED, "false") &&
       !read_count(pass, AC_PCS_ISSUED, 1, &issued))
      return;

   read_count(pass, AC_PCS_NUM_WAVES, UINT32_MAX, &num_waves);
   sample->is_stochastic = true;
   sample->has_issued = issued;
   sample->type = read_type(pass);
   sample->stall = read_stall(pass);
   sample->num_waves = num_waves;
}

static bool
read_unknown_address(const struct pass *pass, uint64_t *out)
{
   const char *comment = get_cell(pass, AC_PCS_COMMENT);

   return !*get_cell(pass, AC_PCS_INSTRUCTION) &&
          !strncmp(comment, UNKNOWN_CODE, strlen(UNKNOWN_CODE)) &&
          gp_csv_parse_count(comment + strlen(UNKNOWN_CODE), out);
}

/* Its texts last only as long as the row. */
static void
read_sample(struct pass *pass, struct gpuprof_pc_sample *sample)
{
   uint64_t address;

   *sample = (struct gpuprof_pc_sample){.code = GPUPROF_NO_CODE};
   if (read_unknown_address(pass, &address)) {
      sample->vaddr = address;
   } else {
      sample->text = get_cell(pass, AC_PCS_INSTRUCTION);
      sample->source_line = get_cell(pass, AC_PCS_COMMENT);
   }

   sample->has_ticks = read_count(pass, AC_PCS_TIMESTAMP, UINT64_MAX, &sample->ticks);
   sample->has_exec_mask = read_count(pass, AC_PCS_EXEC_MASK, UINT64_MAX, &sample->exec_mask);
   read_count(pass, AC_PCS_DISPATCH, UINT64_MAX, &sample->dispatch);
   read_count(pass, AC_PCS_CORRELATION, UINT64_MAX, &sample->correlation);
   if (has_column(pass->file, AC_PCS_ISSUED))
      read_snapshot(pass, sample);
}

/* Move to the next row that is not empty, a remark or the header again. Returns 1 if there is one.
 */
static int
next_row(struct pass *pass)
{
   const struct gp_csv *csv = &pass->csv;
   int result;

   while ((result = gp_csv_read_row(&pass->csv)) > 0 && !csv->damage) {
      const bool is_remark =
         *gp_csv_get_field(csv, 0) == '#' && !*get_cell(pass, AC_PCS_INSTRUCTION);

      if (csv->num_filled && !is_remark &&
          !ac_pcs_names_column(get_cell(pass, AC_PCS_INSTRUCTION), AC_PCS_INSTRUCTION))
         break;
   }
   return result;
}

/* Why the row is no sample, or NULL. */
static const char *
check_row(const struct pass *pass)
{
   const struct ac_pcs_header *header = &pass->file->header;
   const enum ac_pcs_column number =
      has_column(pass->file, AC_PCS_TIMESTAMP) ? AC_PCS_TIMESTAMP : AC_PCS_EXEC_MASK;
   uint64_t address;

   if (pass->csv.damage)
      return pass->csv.damage;
   if (gp_array_count(&pass->csv.fields, char *) < header->min_fields)
      return "it has fewer fields than the header";
   if (pass->csv.num_filled > header->max_fields)
      return "it has more fields than the header; a text with separators needs double quotes";
   if (!*get_cell(pass, AC_PCS_INSTRUCTION) && !gp_ascii_is_digit(*get_cell(pass, number)) &&
       !read_unknown_address(pass, &address))
      return "it has no instruction";
   return NULL;
}

static struct pass
begin_pass(const struct gpuprof_capture *capture)
{
   const struct file *file = capture->data;

   return (struct pass){file, {capture, file->header.dialect, file->header.body}};
}

static int
keep_text(struct gpuprof_capture *capture, struct pass *pass, const char *text)
{
   if (gp_capture_find_pc_text(capture, text))
      return 0;

   if (!pass->has_other_encoding && !gp_is_utf8(text)) {
      pass->has_other_encoding = true;
      gp_warn(&capture->log,
              "%s: line %" PRIu64
              " is not UTF-8, so some characters are misread; save it as UTF-8 CSV",
              capture->path, pass->csv.place.line + 1);
   }
   return gp_capture_keep_pc_text(capture, text);
}

static int
load_row(struct gpuprof_capture *capture, struct pass *pass, struct gpuprof_pc_source *source)
{
   const struct gp_csv_place *place = &pass->csv.place;
   const char *damage = check_row(pass);
   struct gpuprof_pc_sample sample;

   if (damage) {
      capture->row_flags |= GPUPROF_FLAG_LOST;
      return gp_capture_add_defect(capture, "sample", place->offset_B, "line %" PRIu64 ": %s",
                                   place->line + 1, damage);
   }

   read_sample(pass, &sample);
   source->num_records++;
   if (!sample.text)
      return 0;

   const int result = keep_text(capture, pass, sample.text);
   return result ? result : keep_text(capture, pass, sample.source_line);
}

static void
conclude_column(const struct gpuprof_capture *capture, struct file *file, enum ac_pcs_column column,
                const struct column_notes *notes)
{
   const char *name = ac_pcs_column_names[column];

   file->is_rounded[column] =
      notes->num_zero_digits >= MIN_ROUNDED_DIGITS && !notes->has_long_exact;
   if (file->is_rounded[column]) {
      gp_warn(&capture->log,
              "%s: a spreadsheet has rounded %s to 15 digits, so its longer values are unknown; "
              "import that column as text",
              capture->path, name);
   }
   if (notes->num_unreadable) {
      gp_warn(
         &capture->log,
         "%s: %s is unknown in %" PRIu64 " of its rows, first on line %" PRIu64 ": \"%s\" %s",
         capture->path, name, notes->num_unreadable, notes->first_line, notes->first_text,
         gp_ascii_is_digit(*notes->first_text)
            ? "is rounded, ambiguous or out of range; in a spreadsheet, import that column as text"
            : "is not a value of that column");
   }
   if (column > AC_PCS_ISSUED && has_column(file, column) && !has_column(file, AC_PCS_ISSUED)) {
      gp_warn(&capture->log, "%s: %s is not read, as it needs the column %s", capture->path, name,
              ac_pcs_column_names[AC_PCS_ISSUED]);
   }
}

static int
open_capture(struct gpuprof_capture *capture, const struct gpuprof_capture_desc *desc)
{
   struct file *file = gp_capture_allocate(capture, sizeof(*file));
   struct gpuprof_pc_source *source = file ? gp_capture_reach_pc_source(capture, 0) : NULL;

   int result = source ? ac_pcs_find_header(capture, &file->header) : -ENOMEM;
   if (result)
      return result;

   capture->data = file;
   source->timestamp_hz = NS_PER_S;
   if (has_column(file, AC_PCS_ISSUED)) {
      source->method = GPUPROF_PC_STOCHASTIC;
      source->unit = GPUPROF_PC_CYCLES;
   }

   struct pass pass = begin_pass(capture);
   while (!result && (result = next_row(&pass)) > 0)
      result = load_row(capture, &pass, source);
   gp_csv_finish(&pass.csv);

   for (enum ac_pcs_column column = 0; !result && column < AC_PCS_NUM_COLUMNS; column++)
      conclude_column(capture, file, column, &pass.notes[column]);
   if (!result && pass.csv.next.line == SHEET_ROWS) {
      capture->row_flags |= GPUPROF_FLAG_TRUNCATED;
      gp_warn(&capture->log,
              "%s has exactly the %u rows that a spreadsheet holds, so later samples are probably "
              "cut off; use rocprofv3's own file",
              capture->path, SHEET_ROWS);
   }
   gp_capture_share_pc_flags(capture);
   return result;
}

static int
visit_row(struct pass *pass, const struct gpuprof_pc_visitor *visitor, void *data)
{
   const struct gpuprof_capture *capture = pass->csv.capture;
   struct gpuprof_pc_sample sample;

   read_sample(pass, &sample);
   if (sample.text) {
      sample.text = gp_capture_find_pc_text(capture, sample.text);
      sample.source_line = gp_capture_find_pc_text(capture, sample.source_line);
      if (!sample.text || !sample.source_line)
         return gp_fail(&capture->log, -EIO, "%s changed while it was read", capture->path);
   }
   return visitor->sample(data, &sample);
}

static int
visit_pc_samples(const struct gpuprof_capture *capture, const struct gpuprof_pc_visitor *visitor,
                 void *data, uint64_t *num_invalid)
{
   struct pass pass = begin_pass(capture);
   int result = 0;

   while (visitor->sample && !result && (result = next_row(&pass)) > 0)
      result = check_row(&pass) ? 0 : visit_row(&pass, visitor, data);
   gp_csv_finish(&pass.csv);
   return result;
}

static bool
resembles(const uint8_t *head, size_t size_B, const struct gpuprof_capture_desc *desc)
{
   static const char column[] = "Sample_Timestamp";

   for (size_t at = 0; at + strlen(column) <= size_B; at++) {
      if (gp_ascii_matches((const char *)head + at, strlen(column), column))
         return true;
   }
   return false;
}

const struct gp_format ac_pcs_csv_format = {
   .name = "csv",
   .other_extensions = "tsv,txt",
   .part_name = "row",
   .resembles = resembles,
   .open = open_capture,
   .read = gp_read_no_rows,
   .visit_pc_samples = visit_pc_samples,
};

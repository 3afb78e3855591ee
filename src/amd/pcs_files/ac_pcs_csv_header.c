/* SPDX-License-Identifier: MIT */

/* Finds the header of a CSV file of PC samples, and with it how the file is written. */

#include <inttypes.h>

#include "amd/pcs_files/ac_pcs_csv.h"
#include "common/capture/capture.h"
#include "common/log.h"
#include "util/ascii.h"

#define MAX_HEADER_LINE 100

const char *const ac_pcs_column_names[AC_PCS_NUM_COLUMNS] = {
   [AC_PCS_TIMESTAMP] = "Sample_Timestamp",
   [AC_PCS_EXEC_MASK] = "Exec_Mask",
   [AC_PCS_DISPATCH] = "Dispatch_Id",
   [AC_PCS_INSTRUCTION] = "Instruction",
   [AC_PCS_COMMENT] = "Instruction_Comment",
   [AC_PCS_CORRELATION] = "Correlation_Id",
   [AC_PCS_ISSUED] = "Wave_Issued_Instruction",
   [AC_PCS_TYPE] = "Instruction_Type",
   [AC_PCS_STALL] = "Stall_Reason",
   [AC_PCS_NUM_WAVES] = "Wave_Count",
};

static const struct gp_csv_dialect dialects[] = {
   {',', '"'},  {';', '"'},  {'\t', '"'},  {'|', '"'},
   {',', '\''}, {';', '\''}, {'\t', '\''}, {'|', '\''},
};

/* What the rows so far had, to say what is wrong if none is the header. */
struct search {
   bool has_instruction;
   bool has_sample_column;
   bool has_joined_names;
};

bool
ac_pcs_names_column(const char *field, enum ac_pcs_column column)
{
   for (const char *name = ac_pcs_column_names[column];; field++, name++) {
      while (*field == '_' || *field == ' ' || *field == '-')
         field++;
      name += *name == '_';
      if (!*name || gp_ascii_to_lower(*field) != gp_ascii_to_lower(*name))
         return !*name && !*field;
   }
}

/* Returns a column that the row names twice, or AC_PCS_NUM_COLUMNS. */
static enum ac_pcs_column
map_columns(const struct gp_csv *csv, struct ac_pcs_header *header)
{
   enum ac_pcs_column repeated = AC_PCS_NUM_COLUMNS;

   *header = (struct ac_pcs_header){csv->dialect, csv->next};
   header->max_fields = gp_array_count(&csv->fields, char *);

   for (enum ac_pcs_column column = 0; column < AC_PCS_NUM_COLUMNS; column++) {
      header->fields[column] = AC_PCS_NO_FIELD;
      for (uint32_t i = 0; i < csv->num_filled; i++) {
         if (!ac_pcs_names_column(gp_csv_get_field(csv, i), column))
            continue;
         if (header->fields[column] != AC_PCS_NO_FIELD)
            repeated = column;
         header->fields[column] = i;
         if (column != AC_PCS_COMMENT)
            header->min_fields = MAX2(header->min_fields, i + 1);
      }
   }
   return repeated;
}

/* Returns 1 if the row is the header. Tables of totals have instructions too, so it needs a column
 * that only a single sample has.
 */
static int
try_row(const struct gp_csv *csv, struct search *search, struct ac_pcs_header *header)
{
   /* Split at the wrong quotes, a single cell that holds a whole row would pass for one. */
   if (*gp_csv_get_field(csv, 0) == '"')
      return 0;

   const enum ac_pcs_column repeated = map_columns(csv, header);
   const bool has_instruction = header->fields[AC_PCS_INSTRUCTION] != AC_PCS_NO_FIELD;
   const bool has_sample_column = header->fields[AC_PCS_TIMESTAMP] != AC_PCS_NO_FIELD ||
                                  header->fields[AC_PCS_EXEC_MASK] != AC_PCS_NO_FIELD;

   search->has_instruction |= has_instruction;
   search->has_sample_column |= has_sample_column;
   search->has_joined_names |=
      strstr(gp_csv_get_field(csv, 0), ac_pcs_column_names[AC_PCS_COMMENT]) != NULL;

   if (!has_instruction || !has_sample_column)
      return 0;
   if (repeated == AC_PCS_NUM_COLUMNS)
      return 1;
   return gp_fail(&csv->capture->log, -EINVAL,
                  "%s: line %" PRIu64 " has two columns named %s; remove or rename one",
                  csv->capture->path, csv->place.line + 1, ac_pcs_column_names[repeated]);
}

static int
try_dialect(struct gp_csv *csv, struct search *search, struct ac_pcs_header *header)
{
   int result = 0;

   for (csv->next = (struct gp_csv_place){0}; !result && csv->next.line < MAX_HEADER_LINE;) {
      result = gp_csv_read_row(csv);
      if (result <= 0)
         return result;
      result = try_row(csv, search, header);
   }
   return result;
}

static const char *
describe_lack(const struct search *search)
{
   if (search->has_sample_column)
      return "it lacks the column Instruction";
   if (search->has_instruction)
      return "it lacks the columns Sample_Timestamp and Exec_Mask";
   if (search->has_joined_names)
      return "its columns are joined in one; split them at commas, semicolons or tabs";
   return "it lacks a header with the columns Instruction and Sample_Timestamp in its first 100 lines";
}

int
ac_pcs_find_header(const struct gpuprof_capture *capture, struct ac_pcs_header *header)
{
   struct gp_csv csv = {capture};
   struct search search = {0};
   int result = 0;

   for (size_t i = 0; !result && i < ARRAY_SIZE(dialects); i++) {
      csv.dialect = dialects[i];
      result = try_dialect(&csv, &search, header);
   }
   gp_csv_finish(&csv);

   if (result)
      return MIN2(result, 0);
   return gp_fail(&capture->log, -EINVAL,
                  "%s is not a capture, nor rocprofv3's CSV of PC samples: %s", capture->path,
                  describe_lack(&search));
}

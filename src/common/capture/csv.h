/* SPDX-License-Identifier: MIT */

/* Reads a capture's file as rows of fields. Lines end in LF, CRLF or CR, and bytes stay as they
 * are. */

#ifndef GP_CSV_H
#define GP_CSV_H

#include <stdbool.h>
#include <stdint.h>

#include "util/array.h"

#define GP_CSV_MAX_ROW_B (64u << 10)

struct gpuprof_capture;

struct gp_csv_dialect {
   char separator;
   char quote;
};

struct gp_csv_place {
   uint64_t offset_B;
   /* Counts from 0. */
   uint64_t line;
};

/* Starts as zeroes but for the first two members. */
struct gp_csv {
   const struct gpuprof_capture *capture;
   struct gp_csv_dialect dialect;
   /* Where the next row begins. The caller may set this to a place that it has had. */
   struct gp_csv_place next;

   /* The row at hand. */
   struct gp_csv_place place;
   /* Of char *, without the spaces around them. No-break spaces become plain ones. */
   struct gp_array fields;
   /* The same count without the empty fields at the end. */
   uint32_t num_filled;
   /* Why its fields cannot be told apart, or NULL. It then has none, and is only its first line. */
   const char *damage;

   /* A stretch of the file, and the fields' bytes. */
   struct gp_array window;
   uint64_t window_offset_B;
   struct gp_array text;
};

/* Returns 1 for a row, 0 after the last, or an error, which is logged. */
int
gp_csv_read_row(struct gp_csv *csv);

/* "" past the row's last. */
const char *
gp_csv_get_field(const struct gp_csv *csv, uint32_t index);

void
gp_csv_finish(struct gp_csv *csv);

/* Whether the text is a whole number, and has all its digits. It may be as a spreadsheet shows it:
 * 65535.00, 65,535 or 6.5535E+04, but not 6.55E+04, nor 1,000, which may be 1.
 */
bool
gp_csv_parse_count(const char *text, uint64_t *out);

#endif

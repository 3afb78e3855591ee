/* SPDX-License-Identifier: MIT */

#include "common/capture/csv.h"

#include <inttypes.h>

#include "common/capture/capture.h"
#include "common/log.h"
#include "util/ascii.h"
#include "util/typed_text.h"

/* The longest row, and its CRLF. */
#define REACH_B  (GP_CSV_MAX_ROW_B + 2)
#define WINDOW_B (4 * REACH_B)
/* A damaged row is scanned again from each of its lines, so this bounds the time for a file. */
#define MAX_ROW_LINES 100

struct scan {
   struct gp_csv_dialect dialect;
   const char *in;
   const char *end;
   char *out;
   uint32_t num_lines;
   const char *damage;
};

static bool
is_line_end(char c)
{
   return c == '\n' || c == '\r';
}

static bool
at_field_end(const struct scan *scan)
{
   return scan->in == scan->end || *scan->in == scan->dialect.separator || is_line_end(*scan->in);
}

static void
skip_blanks(struct scan *scan)
{
   while (!at_field_end(scan) && (*scan->in == ' ' || *scan->in == '\t'))
      scan->in++;
}

static void
copy_quoted(struct scan *scan)
{
   const char quote = scan->dialect.quote;

   for (scan->in++; scan->in < scan->end && scan->num_lines < MAX_ROW_LINES;) {
      const char c = *scan->in++;

      if (c == quote) {
         if (scan->in == scan->end || *scan->in != quote) {
            skip_blanks(scan);
            scan->damage = at_field_end(scan) ? NULL : "a quote is missing, or is not doubled";
            return;
         }
         scan->in++;
      }
      scan->num_lines += c == '\n' || (c == '\r' && (scan->in == scan->end || *scan->in != '\n'));
      *scan->out++ = c;
   }
   scan->damage = "a quote is never closed, or not within the limit of 100 lines";
}

static char *
copy_field(struct scan *scan)
{
   char *field = scan->out;

   skip_blanks(scan);
   if (scan->in < scan->end && *scan->in == scan->dialect.quote) {
      copy_quoted(scan);
   } else {
      while (!at_field_end(scan))
         *scan->out++ = *scan->in++;
   }
   *scan->out++ = '\0';
   gp_replace_no_break_spaces(field);
   return gp_ascii_trim(field);
}

static int
split_row(struct gp_csv *csv, struct scan *scan)
{
   for (;; scan->in++) {
      const char *field = copy_field(scan);

      if (gp_array_append(&csv->fields, &field, sizeof(field)))
         return gp_fail_no_memory(&csv->capture->log);
      if (*field)
         csv->num_filled = gp_array_count(&csv->fields, char *);
      if (scan->damage || scan->in == scan->end || is_line_end(*scan->in))
         return 0;
   }
}

/* Have the window hold size_B bytes from the next row on. */
static int
move_window(struct gp_csv *csv, size_t size_B)
{
   const uint64_t offset_B = csv->next.offset_B;

   if (offset_B >= csv->window_offset_B &&
       offset_B + size_B <= csv->window_offset_B + csv->window.size_B)
      return 0;

   const size_t window_B = MIN2(csv->capture->size_B - offset_B, (uint64_t)WINDOW_B);
   csv->window_offset_B = offset_B;
   csv->window.size_B = csv->text.size_B = 0;
   if (!gp_array_grow(&csv->window, window_B) || !gp_array_grow(&csv->text, REACH_B + 1))
      return gp_fail_no_memory(&csv->capture->log);

   const int result = gp_capture_read(csv->capture, offset_B, csv->window.data, window_B);
   if (!result && !offset_B && memchr(csv->window.data, 0, MIN2(window_B, GP_MAGIC_B))) {
      return gp_fail(&csv->capture->log, -EINVAL,
                     "%s: it is UTF-16 or binary; save it as UTF-8 CSV", csv->capture->path);
   }
   return result;
}

/* A stray quote would take the rows after it, so only the first line counts. */
static void
drop_row(struct gp_csv *csv, struct scan *scan, const char *start)
{
   csv->damage = scan->damage;
   csv->fields.size_B = csv->num_filled = scan->num_lines = 0;
   for (scan->in = start; scan->in < scan->end && !is_line_end(*scan->in);)
      scan->in++;
}

int
gp_csv_read_row(struct gp_csv *csv)
{
   const struct gpuprof_capture *capture = csv->capture;
   const size_t size_B = MIN2(capture->size_B - csv->next.offset_B, REACH_B);

   int result = size_B ? move_window(csv, size_B) : 0;
   if (result || !size_B)
      return result;

   const char *start = (const char *)csv->window.data + (csv->next.offset_B - csv->window_offset_B);
   struct scan scan = {csv->dialect, start, start + size_B, csv->text.data};

   if (size_B >= strlen(GP_BYTE_ORDER_MARK) &&
       !memcmp(start, GP_BYTE_ORDER_MARK, strlen(GP_BYTE_ORDER_MARK)))
      scan.in += strlen(GP_BYTE_ORDER_MARK);

   csv->place = csv->next;
   csv->fields.size_B = csv->num_filled = 0;
   csv->damage = NULL;
   result = split_row(csv, &scan);
   if (result)
      return result;

   if (memchr(start, 0, scan.in - start))
      scan.damage = "it has zero bytes";
   if (scan.damage)
      drop_row(csv, &scan, start);
   if (scan.in - start > (ptrdiff_t)GP_CSV_MAX_ROW_B) {
      return gp_fail(&capture->log, -E2BIG,
                     "%s: line %" PRIu64 " is longer than the limit of %u KiB", capture->path,
                     csv->place.line + 1, GP_CSV_MAX_ROW_B >> 10);
   }

   scan.in += scan.in < scan.end && *scan.in == '\r';
   scan.in += scan.in < scan.end && *scan.in == '\n';
   csv->next.offset_B += scan.in - start;
   csv->next.line += scan.num_lines + 1;
   return 1;
}

const char *
gp_csv_get_field(const struct gp_csv *csv, uint32_t index)
{
   return index < csv->num_filled ? *gp_array_at(&csv->fields, const char *, index) : "";
}

void
gp_csv_finish(struct gp_csv *csv)
{
   gp_array_finish(&csv->fields);
   gp_array_finish(&csv->window);
   gp_array_finish(&csv->text);
}

/* SPDX-License-Identifier: MIT */

#include <stdlib.h>
#include <string.h>

#include "tools/formats/table.h"
#include "tools/number.h"
#include "tools/text.h"

/* Enough for any cell but a text, and for what follows it. */
#define CELL_B (VALUE_TEXT_B + 1)

/* Leaves room_B after it. */
static char *
put_any_text(struct buffer *buffer, char *at, const char *text, size_t room_B)
{
   char *copy = NULL;

   text = get_printable(text, &copy);
   at = put_csv_field(buffer_reserve(buffer, at, CSV_FIELD_B(strlen(text)) + room_B), text, false);
   free(copy);
   return at;
}

static inline bool
is_plain(char c)
{
   return is_printable_ascii(c) && c != ',' && c != ';' && c != '"';
}

/* Most texts are short words, which need neither quotes nor a guard. */
static inline char *
put_text(struct buffer *buffer, char *at, const char *text, size_t room_B)
{
   const bool starts_as_word = *text >= 'A' || (*text >= '0' && *text <= '9');
   size_t length = 0;

   for (; starts_as_word && length < VALUE_TEXT_B && is_plain(text[length]); length++)
      at[length] = text[length];
   return text[length] ? put_any_text(buffer, at, text, room_B) : at + length;
}

static void
put_row(const struct table *table, const struct cell *cells, bool is_first, struct buffer *buffer)
{
   const size_t room_B = (size_t)table->num_columns * CELL_B;
   const struct cell *end = cells + table->num_columns;
   char *at = buffer_reserve(buffer, buffer->end, room_B);

   for (const struct cell *cell = cells; cell < end; cell++) {
      if (cell->kind == CELL_INTEGER)
         at = put_integer(at, cell->integer);
      else if (cell->kind == CELL_NUMBER || cell->kind == CELL_QUANTITY)
         at = put_exact(at, cell->number);
      else if (cell->kind == CELL_TEXT)
         at = put_text(buffer, at, cell->text, room_B);
      else if (cell->kind == CELL_FLAGS && cell->flags)
         at = put_flags(at, cell->flags, "|");
      *at++ = ',';
   }
   at[-1] = '\n';
   buffer->end = at;
}

static void
begin(struct table *table)
{
   if (table->num_tables)
      return;

   for (uint32_t i = 0; i < table->num_columns; i++)
      table->cells[i] = text_cell(table->columns[i].name);
   put_row(table, table->cells, true, &table->pending);
}

const struct format csv_format = {
   .name = "csv",
   .has_one_heading = true,
   .begin = begin,
   .put_row = put_row,
};

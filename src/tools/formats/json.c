/* SPDX-License-Identifier: MIT */

/* One array, with an object on a line for each row. There may be millions, made on several threads,
 * so they are not built as json-c's objects.
 */

#include <stdlib.h>
#include <string.h>

#include "tools/formats/table.h"
#include "tools/message.h"
#include "tools/number.h"
#include "tools/text.h"

/* Enough for any cell but a text, and for what follows it. */
#define CELL_B ((size_t)2 * VALUE_TEXT_B)

/* Printable text has nothing else to escape. Leaves CELL_B after it. */
static char *
put_text(struct buffer *buffer, char *at, const char *text)
{
   char *copy = NULL;

   text = get_printable(text, &copy);
   at = buffer_reserve(buffer, at, 2 * strlen(text) + strlen("\"\"") + CELL_B);

   *at++ = '"';
   for (; *text; text++) {
      if (*text == '"' || *text == '\\')
         *at++ = '\\';
      *at++ = *text;
   }
   *at++ = '"';
   free(copy);
   return at;
}

static char *
put_cell(struct buffer *buffer, char *at, const struct cell *cell)
{
   switch (cell->kind) {
   case CELL_TEXT:
      return put_text(buffer, at, cell->text);
   case CELL_INTEGER:
      return put_integer(at, cell->integer);
   case CELL_NUMBER:
   case CELL_QUANTITY:
      return put_exact(at, cell->number);
   case CELL_FLAGS: {
      char *names = stpcpy(at, "[\""), *end = put_flags(names, cell->flags, "\",\"");
      return end > names ? stpcpy(end, "\"]") : stpcpy(at, "[]");
   }
   default:
      return stpcpy(at, "null");
   }
}

static void
put_row(const struct table *table, const struct cell *cells, bool is_first, struct buffer *buffer)
{
   const struct buffer *keys = table->data;
   char *at = stpcpy(buffer_reserve(buffer, buffer->end, CELL_B), is_first ? "[\n{" : ",\n{");

   for (uint32_t i = 0; i < table->num_columns; i++) {
      const size_t key_B = buffer_get_size_B(&keys[i]);

      at = mempcpy(buffer_reserve(buffer, at, key_B + CELL_B), keys[i].start, key_B);
      at = put_cell(buffer, at, &cells[i]);
      *at++ = ',';
   }
   at[-1] = '}';
   buffer->end = at;
}

/* The format's data is each column's key, with its quotes and its colon. */
static void
begin(struct table *table)
{
   struct buffer *keys = must(calloc(table->num_columns, sizeof(*keys)));

   for (uint32_t i = 0; i < table->num_columns; i++) {
      char *at = put_text(&keys[i], buffer_grow(&keys[i], NULL, CELL_B), table->columns[i].name);
      keys[i].end = stpcpy(at, ":");
   }
   table->data = keys;
}

static void
end(struct table *table)
{
   struct buffer *keys = table->data;

   for (uint32_t i = 0; i < table->num_columns; i++)
      free(keys[i].start);
   free(keys);
}

static void
finish(struct table *table)
{
   if (table->num_tables || table->source)
      fputs(table->num_rows ? "\n]\n" : "[]\n", table->file);
}

const struct format json_format = {
   .name = "json",
   .begin = begin,
   .put_row = put_row,
   .end = end,
   .finish = finish,
};

/* SPDX-License-Identifier: MIT */

#include "common/counters/syntax.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/ascii.h"
#include "util/macros.h"

/* Decimal or 0x hexadecimal. A leading zero does not make it octal. */
static int
read_number(const char **cursor, uint32_t *out)
{
   const char *text = *cursor;
   if (!gp_ascii_is_digit(text[0]))
      return -EINVAL;

   char *end;
   const bool hex = text[0] == '0' && gp_ascii_to_lower(text[1]) == 'x';
   const unsigned long long value = strtoull(text, &end, hex ? 16 : 10);
   if (gp_ascii_word_length(end))
      return -EINVAL;

   *cursor = end;
   *out = value;
   return value < GP_WHOLE_CHIP ? 0 : -ERANGE;
}

static bool
read_mark(const char **cursor, char mark)
{
   const char *next = gp_ascii_skip_spaces(*cursor);
   if (*next == mark)
      *cursor = gp_ascii_skip_spaces(next + 1);
   return *next == mark;
}

static int
read_event_numbers(const char **cursor, struct gp_event *event)
{
   int result = read_mark(cursor, ':') ? read_number(cursor, &event->id) : -EINVAL;
   if (!result && read_mark(cursor, '@'))
      result = read_number(cursor, &event->instance);
   if (result || !read_mark(cursor, ':'))
      return result;

   uint32_t bits;
   event->wide = true;
   return read_number(cursor, &bits) == 0 && bits == 32 ? 0 : -EINVAL;
}

int
gp_read_event(const struct gpuprof_chip *chip, const char **cursor, struct gp_event *event,
              char reason[GP_REASON_B])
{
   const char *text = *cursor;
   const size_t length = gp_ascii_word_length(text);

   *event = (struct gp_event){.instance = GP_ALL_INSTANCES};
   memcpy(event->block, text, MIN2(length, sizeof(event->block) - 1));
   *cursor += length;

   const int result = length ? read_event_numbers(cursor, event) : -EINVAL;
   if (!result)
      return chip->vendor->check_event(chip, event, reason);

   snprintf(reason, GP_REASON_B, "%s '%.*s'%s",
            result == -ERANGE ? "a number is out of range in" : "cannot read the raw event",
            (int)MIN2(strcspn(text, "+*/(),"), GP_EXCERPT_B), text,
            result == -ERANGE ? "" : "; write BLOCK:EVENT[@INSTANCE][:32]");
   return result;
}

size_t
gp_quoted_length(const char *text)
{
   const char *end = text;
   while (*end == '"') {
      end = strchr(end + 1, '"');
      if (!end)
         return 0;
      end++;
   }
   return end - text;
}

bool
gp_unquote(char *text)
{
   const size_t length = gp_quoted_length(text);
   if (!length || text[length])
      return false;

   char *out = text;
   for (size_t i = 1; i < length - 1; i++) {
      i += text[i] == '"';
      *out++ = text[i];
   }
   *out = '\0';
   return true;
}

char *
gp_list_take_item(char **cursor)
{
   char *item = *cursor + strspn(*cursor, "," GP_ASCII_SPACES);
   if (!*item)
      return NULL;

   char *end = strchrnul(item + gp_quoted_length(item), ',');
   *cursor = end + (*end == ',');
   *end = '\0';
   return gp_ascii_trim(item);
}

/* Make room for an item and return it. The list's terminator becomes the comma. */
static char *
grow_list(struct gp_array *list, size_t length)
{
   char *item = gp_array_grow(list, length + 1);
   if (item && item != list->data)
      item[-1] = ',';
   return item;
}

int
gp_list_add_item(struct gp_array *list, const char *item)
{
   char *out = grow_list(list, strlen(item));
   if (!out)
      return -ENOMEM;

   memcpy(out, item, strlen(item) + 1);
   return 0;
}

int
gp_list_add_name(struct gp_array *list, const char *name, bool quote)
{
   size_t length = strlen(name);
   if (!quote && !strpbrk(name, ",:\"") && !strchr(GP_ASCII_SPACES, name[0]) &&
       !strchr(GP_ASCII_SPACES, name[length - 1]))
      return gp_list_add_item(list, name);

   for (const char *c = name; *c; c++)
      length += *c == '"';

   char *out = grow_list(list, length + 2);
   if (!out)
      return -ENOMEM;

   *out++ = '"';
   for (const char *c = name; *c; c++) {
      if (*c == '"')
         *out++ = '"';
      *out++ = *c;
   }
   *out = '"';
   return 0;
}

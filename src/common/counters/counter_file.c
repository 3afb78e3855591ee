/* SPDX-License-Identifier: MIT */

/* One parser reads both syntaxes, so a file may mix them. Wherever Mesa gives a line a meaning,
 * that is its meaning here. Source: Mesa's src/amd/common/ac_spm_config.c (26.2).
 */

#include "common/counters/counter_file.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/counters/syntax.h"
#include "common/log.h"
#include "util/ascii.h"
#include "util/list_text.h"
#include "util/typed_text.h"

#define OPERATORS "+-*/(),"

enum attribute {
   ATTRIBUTE_UNIT,
   ATTRIBUTE_DESCRIPTION,
   ATTRIBUTE_GROUPS,
   ATTRIBUTE_MAX,
   ATTRIBUTE_WORSE,
   ATTRIBUTE_NONE,
};

static const char *const attribute_names[] = {"unit", "description", "groups", "max", "worse"};

struct parser {
   struct gp_counter_text *text;
   struct gp_counter_file *file;
   const char *header;
   /* The definition that attributes go to, and a bit for each that it has. */
   struct gp_definition *last;
   uint32_t attributes;
   /* The end of its formula; NULL if it is in Mesa's syntax. */
   char *formula_end;
};

static int PRINTFLIKE(2, 3) fail(const struct parser *parser, const char *format, ...)
{
   char reason[GP_REASON_B];
   va_list args;
   va_start(args, format);
   vsnprintf(reason, sizeof(reason), format, args);
   va_end(args);

   const struct gp_counter_text *text = parser->text;
   return gp_fail(text->log, -EINVAL, "%s:%u: %s", text->origin, text->line, reason);
}

/* Make a string that lives as long as the file. Returns NULL if out of memory. */
static char *PRINTFLIKE(2, 3) keep(struct gp_counter_file *file, const char *format, ...)
{
   char **string = gp_array_add(&file->strings, char *);
   if (!string)
      return NULL;

   va_list args;
   va_start(args, format);
   if (vasprintf(string, format, args) < 0)
      *string = NULL;
   va_end(args);
   return *string;
}

static int
check_name(const struct parser *parser, const char *kind, const char *name)
{
   if (!*name)
      return fail(parser, "the %s has no name", kind);
   if (strlen(name) > GP_MAX_NAME_B)
      return fail(parser, "a %s's name is at most %u bytes", kind, GP_MAX_NAME_B);
   return 0;
}

static struct gp_definition *
find_definition(const struct gp_counter_file *file, const char *name)
{
   const int index = gp_map_find_name(&file->names, name);
   return index < 0 ? NULL : gp_array_at(&file->definitions, struct gp_definition, index);
}

static int
define(struct parser *parser, const char *name, const char *formula)
{
   struct gp_counter_file *file = parser->file;
   const int index = gp_array_count(&file->definitions, struct gp_definition);

   parser->attributes = 0;
   parser->last = gp_array_add(&file->definitions, struct gp_definition);
   if (!name || !formula || !parser->last || gp_map_add_name(&file->names, name, index) < 0)
      return gp_fail_no_memory(parser->text->log);

   *parser->last = (struct gp_definition){
      .info = {.name = name, .description = "", .groups = "", .formula = formula},
      .header = parser->header,
      .line = parser->text->line,
   };
   return 0;
}

static int
parse_header(struct parser *parser, char *line)
{
   char *end = strrchr(line, ']');
   if (!end)
      return fail(parser, "the group header has no closing ']'");
   *end = '\0';

   char *name = gp_ascii_trim(line + 1);
   const size_t length = strlen(name);
   if (length >= 2 && strchr("\"'", name[0]) && name[length - 1] == name[0]) {
      name[length - 1] = '\0';
      name++;
   }

   parser->header = name;
   parser->last = NULL;
   parser->formula_end = NULL;
   return check_name(parser, "group", name);
}

/* The sign after a counter's name, which in quotes may hold one too. */
static char *
find_equals(const char *line)
{
   char *equals = strchr(line + gp_quoted_length(line), '=');

   return equals ? equals : strchr(line, '=');
}

/* A formula has a comma only inside parentheses. */
static bool
is_mesa_counter(const char *line)
{
   const char *equals = find_equals(line);
   if (!equals)
      return false;

   const char *block = gp_ascii_skip_spaces(equals + 1);
   return gp_ascii_is_letter(*block) &&
          *gp_ascii_skip_spaces(block + gp_ascii_word_length(block)) == ',';
}

/* As in C, a leading zero makes it octal. Mesa takes an empty field as 0. */
static bool
parse_mesa_number(const char *field, unsigned long long *out)
{
   char *end;
   *out = strtoull(field, &end, 0);
   return !*end && (field[0] != '-' || *out == 0);
}

/* Mesa keeps every counter of a repeated name, so the later ones are numbered. */
static const char *
make_name_unique(struct gp_counter_file *file, const char *name)
{
   struct gp_definition *first = find_definition(file, name);
   const char *unique = name;
   while (unique && find_definition(file, unique))
      unique = keep(file, "%s (%u)", name, ++first->num_repeats + 1);
   return unique;
}

static int
parse_mesa_counter(struct parser *parser, const char *name, char *rest)
{
   enum {
      BLOCK,
      EVENT,
      INSTANCE,
      OP,
      NUM_FIELDS
   };
   char *fields[NUM_FIELDS];
   for (unsigned i = 0; i < NUM_FIELDS; i++) {
      if (!rest)
         return fail(parser, "too few fields for NAME=BLOCK,EVENT,INSTANCE,OP");
      fields[i] = gp_ascii_trim(strsep(&rest, ","));
   }

   unsigned long long id, instance;
   if (!parse_mesa_number(fields[EVENT], &id))
      return fail(parser, "the event '%.*s' is not a number", GP_EXCERPT_B, fields[EVENT]);

   char suffix[sizeof("@18446744073709551615")] = "";
   if (parse_mesa_number(fields[INSTANCE], &instance)) {
      snprintf(suffix, sizeof(suffix), "@%llu", instance);
   } else if (!gp_ascii_equals(fields[INSTANCE], "all")) {
      return fail(parser, "the instance '%.*s' is neither a number nor ALL", GP_EXCERPT_B,
                  fields[INSTANCE]);
   }

   static const char *const ops[] = {"sum", "max", "avg"};
   for (unsigned i = 0; i < ARRAY_SIZE(ops); i++) {
      if (gp_ascii_equals(fields[OP], ops[i])) {
         parser->formula_end = NULL;
         return define(parser, make_name_unique(parser->file, name),
                       keep(parser->file, "%s(%s:0x%llx%s)", ops[i], fields[BLOCK], id, suffix));
      }
   }
   return fail(parser, "the operation '%.*s' is not sum, max or avg", GP_EXCERPT_B, fields[OP]);
}

static int
parse_counter(struct parser *parser, char *line)
{
   const bool is_mesa = is_mesa_counter(line);
   char *equals = find_equals(line);
   char *formula = gp_ascii_skip_spaces(equals + 1);

   *equals = '\0';
   char *name = gp_ascii_trim(line);
   if (!is_mesa)
      gp_unquote(name);

   const int result = check_name(parser, "counter", name);
   if (result)
      return result;
   if (is_mesa)
      return parse_mesa_counter(parser, name, formula);

   if (strchr(formula, ';') && !strchr(formula, '"'))
      return fail(parser, "a ';' has no meaning here; commas separate fields and values");

   const struct gp_definition *first = find_definition(parser->file, name);
   if (first)
      return fail(parser, "%.*s is already defined on line %u", GP_EXCERPT_B, name, first->line);

   parser->formula_end = strchr(formula, '\0');
   return define(parser, name, formula);
}

static int
parse_unit(struct parser *parser, const char *text)
{
   char known[GP_REASON_B] = "";
   const char *name;
   for (enum gpuprof_unit unit = 0; (name = gpuprof_unit_get_name(unit)); unit++) {
      if (gp_ascii_equals(text, name)) {
         parser->last->info.unit = unit;
         return 0;
      }
      gp_list_append(known, sizeof(known), name);
   }
   return fail(parser, "unknown unit '%.*s'; the units are %s", GP_EXCERPT_B, text, known);
}

static int
parse_worse(struct parser *parser, const char *text)
{
   const char *name;
   for (enum gpuprof_worse worse = GPUPROF_WORSE_HIGHER; (name = gpuprof_worse_get_name(worse));
        worse++) {
      if (gp_ascii_equals(text, name)) {
         parser->last->info.worse = worse;
         return 0;
      }
   }
   return fail(parser, "worse is higher, lower or neither, not '%.*s'", GP_EXCERPT_B, text);
}

static int
parse_groups(struct parser *parser, char *text)
{
   parser->last->info.groups = keep(parser->file, "%s", text);
   if (!parser->last->info.groups)
      return gp_fail_no_memory(parser->text->log);

   int result = 0;
   for (char *group; !result && (group = gp_list_take_item(&text));) {
      if (!gp_unquote(group) && strpbrk(group, ";\t"))
         return fail(parser, "commas separate groups; a name with a ';' or a tab needs quotes");
      result = check_name(parser, "group", group);
   }
   return result;
}

static enum attribute
find_attribute(const struct parser *parser, char *line, char **value)
{
   /* Mesa lets a counter be called "unit", but its files have no formulas. */
   if (!parser->formula_end && is_mesa_counter(line))
      return ATTRIBUTE_NONE;

   const size_t length = gp_ascii_word_length(line);
   const char *mark = gp_ascii_skip_spaces(line + length);
   if (*mark != ':' && *mark != '=')
      return ATTRIBUTE_NONE;
   *value = gp_ascii_skip_spaces(mark + 1);

   enum attribute attribute = 0;
   while (attribute < ATTRIBUTE_NONE && !gp_ascii_matches(line, length, attribute_names[attribute]))
      attribute++;

   /* "max = ..." and "worse = ..." define counters. */
   return attribute >= ATTRIBUTE_MAX && *mark == '=' ? ATTRIBUTE_NONE : attribute;
}

static int
parse_attribute(struct parser *parser, enum attribute attribute, char *value)
{
   if (!parser->last)
      return fail(parser, "'%s' must follow a counter", attribute_names[attribute]);
   if (parser->attributes & BITFIELD_BIT(attribute)) {
      return fail(parser, "%.*s already has its %s", GP_EXCERPT_B, parser->last->info.name,
                  attribute_names[attribute]);
   }
   parser->attributes |= BITFIELD_BIT(attribute);

   if (attribute == ATTRIBUTE_UNIT || attribute == ATTRIBUTE_WORSE)
      gp_unquote(value);
   if (attribute == ATTRIBUTE_UNIT)
      return parse_unit(parser, value);
   if (attribute == ATTRIBUTE_WORSE)
      return parse_worse(parser, value);
   if (attribute == ATTRIBUTE_GROUPS)
      return parse_groups(parser, value);
   if (attribute == ATTRIBUTE_MAX)
      parser->last->info.max = value;
   else
      parser->last->info.description = value;
   return 0;
}

/* A formula may be broken before or after an operator. Returns whether the line continued one. */
static bool
continue_formula(struct parser *parser, const char *line)
{
   char *end = parser->formula_end;
   if (!end || parser->attributes)
      return false;

   const bool empty = end == parser->last->info.formula;
   if (!empty && !strchr(OPERATORS, end[-1]) && !strchr(OPERATORS, line[0]))
      return false;

   const size_t length = strlen(line);
   if (!empty)
      *end++ = ' ';
   memmove(end, line, length + 1);
   parser->formula_end = end + length;
   return true;
}

static int
parse_line(struct parser *parser, char *line)
{
   if (line[0] == '[')
      return parse_header(parser, line);
   if (line[0] == '@')
      return fail(parser, "a line cannot start with '@': there are no directives");

   char *value = NULL;
   const enum attribute attribute = find_attribute(parser, line, &value);
   if (attribute != ATTRIBUTE_NONE)
      return parse_attribute(parser, attribute, value);
   if (strchr(line, '='))
      return parse_counter(parser, line);
   if (continue_formula(parser, line))
      return 0;

   return fail(parser,
               "cannot read '%.*s'; expected [GROUP], NAME = FORMULA, unit:, description:, "
               "groups: or NAME=BLOCK,EVENT,INSTANCE,OP",
               GP_EXCERPT_B, line);
}

/* As in Mesa, a block comment opens anywhere, even after a '#', and may stay open. */
static void
blank_block_comments(const struct gp_counter_text *text)
{
   for (char *c = text->rest; (c = strstr(c, "/*"));) {
      const char *close = strstr(c + 2, "*/");
      if (!close) {
         uint32_t line = 1;
         for (const char *before = text->rest; before < c; before++)
            line += *before == '\n';
         gp_warn(text->log, "%s:%u: this /* comment is not closed, so the rest is ignored",
                 text->origin, line);
      }

      for (const char *end = close ? close + 2 : strchr(c, '\0'); c < end; c++)
         *c = *c == '\n' ? '\n' : ' ';
   }
}

void
gp_counter_text_init(struct gp_counter_text *text, const struct gpuprof_log *log,
                     const char *origin, char *characters)
{
   gp_replace_no_break_spaces(characters);

   /* Files that were joined have one each. */
   for (char *c = characters; (c = strstr(c, GP_BYTE_ORDER_MARK));)
      memset(c, ' ', strlen(GP_BYTE_ORDER_MARK));

   for (char *c = characters; (c = strchr(c, '\r')); c++)
      *c = c[1] == '\n' ? ' ' : '\n';

   *text = (struct gp_counter_text){.log = log, .origin = origin, .rest = characters};
   blank_block_comments(text);
}

/* Take the lines up to a separator, without comments and outer spaces. Empty lines stay, so that
 * the others keep their numbers.
 */
static char *
take_source(struct gp_counter_text *text)
{
   char *source = malloc(strlen(text->rest) + sizeof("\n"));
   if (!source)
      return NULL;

   char *end = source;
   while (text->rest) {
      char *line = strsep(&text->rest, "\n");
      line = gp_ascii_trim(strsep(&line, "#"));
      if (strcmp(line, GP_FILE_SEPARATOR) == 0 || (!text->rest && !*line))
         break;
      end = stpcpy(end, line);
      *end++ = '\n';
   }
   *end = '\0';
   return source;
}

int
gp_counter_file_parse(struct gp_counter_file *file, struct gp_counter_text *text)
{
   *file = (struct gp_counter_file){.origin = strdup(text->origin), .source = take_source(text)};
   char *rest = file->origin && file->source ? keep(file, "%s", file->source) : NULL;
   if (!rest)
      return gp_fail_no_memory(text->log);

   /* The empty piece after the last line feed counts the separator's line. */
   struct parser parser = {.text = text, .file = file};
   int result = 0;
   while (rest && !result) {
      char *line = strsep(&rest, "\n");
      text->line++;
      if (*line)
         result = parse_line(&parser, line);
   }
   return result;
}

void
gp_counter_file_finish(struct gp_counter_file *file)
{
   gp_array_foreach(&file->strings, char *, string)
      free(*string);
   gp_array_finish(&file->strings);
   gp_array_finish(&file->definitions);
   gp_map_finish(&file->names);
   free(file->source);
   free(file->origin);
}

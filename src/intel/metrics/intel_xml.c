/* SPDX-License-Identifier: MIT */

/* Reads the oa-*.xml of IGT and Mesa. Elements and attributes that we have no use for are skipped.
 *
 *    <metrics>
 *       <set symbol_name hw_config_guid [name chipset oa_format availability]>
 *          <counter symbol_name equation data_type [units description max_equation availability]/>
 *          <register_config type [availability]>
 *             <register address value/>
 */

#include "intel/metrics/intel_xml.h"

#include <expat.h>
#include <stdarg.h>
#include <stdlib.h>

#include "common/counters/catalog.h"
#include "common/counters/sets.h"
#include "common/counters/syntax.h"
#include "common/log.h"
#include "intel/metrics/intel_skim.h"
#include "util/ascii.h"
#include "util/typed_text.h"

#define READ_SIZE_B 65536
/* The parser keeps much for each open element. */
#define MAX_LEVELS 64

#define GUID_PATTERN "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"

/* How many elements lie around one. */
enum level {
   LEVEL_ROOT,
   LEVEL_SET,
   LEVEL_COUNTER,
   LEVEL_REGISTER,
};

struct reader {
   struct gpuprof_catalog *catalog;
   const struct intel_chip *chip;
   const struct gpuprof_log *log;
   const char *path;
   /* NULL for all sets. */
   const char *wanted;
   XML_Parser parser;
   /* What has been read but not parsed. */
   char *text;
   /* Those that the parser was not given. */
   uint32_t num_skipped_lines;
   /* The first error, which has been logged. */
   int result;

   uint32_t level;
   uint32_t num_sets;
   bool in_set, in_config;
   struct intel_xml_set set;
};

/* A word that an attribute may hold. Each table ends with one that has no text. */
struct keyword {
   const char *text;
   int value;
};

static const struct keyword units[] = {
   {"percent", GPUPROF_UNIT_PERCENT},
   {"events", GPUPROF_UNIT_EVENTS},
   {"threads", GPUPROF_UNIT_THREADS},
   {"pixels", GPUPROF_UNIT_PIXELS},
   {"texels", GPUPROF_UNIT_TEXELS},
   {"messages", GPUPROF_UNIT_MESSAGES},
   {"bytes", GPUPROF_UNIT_BYTES},
   {"cycles", GPUPROF_UNIT_CYCLES},
   {"ns", GPUPROF_UNIT_NANOSECONDS},
   {"us", GPUPROF_UNIT_MICROSECONDS},
   {"hz", GPUPROF_UNIT_HERTZ},
   {"gbps", GPUPROF_UNIT_GIGABYTES_PER_SECOND},
   {NULL},
};

static const struct keyword float_types[] = {
   {"uint64", false}, {"uint32", false}, {"bool32", false},
   {"float", true},   {"double", true},  {NULL},
};

static const struct keyword register_kinds[] = {
   {"NOA", INTEL_REGISTERS_MUX},
   {"OA", INTEL_REGISTERS_BOOLEAN},
   {"FLEX", INTEL_REGISTERS_FLEX},
   {NULL},
};

#define PLATFORM_FORMAT INTEL_OA_NUM_FORMATS

static const struct keyword formats[] = {
   {"256B_GENERIC_NOA16", PLATFORM_FORMAT},
   {"128B_MPEC8_NOA16", INTEL_OA_MPEC8U32_B8_C8},
   {"576B_PEC64LL", INTEL_OA_PEC64U64},
   {NULL},
};

static uint32_t
get_line(const struct reader *reader)
{
   return XML_GetCurrentLineNumber(reader->parser) + reader->num_skipped_lines;
}

static int PRINTFLIKE(3, 4) fail(const struct reader *reader, int error, const char *format, ...)
{
   char reason[GP_REASON_B];
   va_list args;
   va_start(args, format);
   vsnprintf(reason, sizeof(reason), format, args);
   va_end(args);

   return gp_fail(reader->log, error, "%s:%u: %s", reader->path, get_line(reader), reason);
}

/* NULL if it is absent or blank. */
static const char *
get(const char **attributes, const char *name)
{
   for (; *attributes; attributes += 2) {
      if (gp_ascii_equals(attributes[0], name))
         return *gp_ascii_skip_spaces(attributes[1]) ? attributes[1] : NULL;
   }
   return NULL;
}

static bool
copy(const char **attributes, const char *name, char **out)
{
   const char *value = get(attributes, name);

   *out = value ? strdup(value) : NULL;
   if (*out)
      gp_replace_no_break_spaces(*out);
   return !value || *out;
}

/* Returns -1 for any other text, and for NULL. */
static int
find_keyword(const struct keyword *keywords, const char *text)
{
   char word[GP_EXCERPT_B];

   snprintf(word, sizeof(word), "%s", text ? text : "");
   gp_replace_no_break_spaces(word);
   for (text = gp_ascii_trim(word); keywords->text; keywords++) {
      if (gp_ascii_equals(text, keywords->text))
         return keywords->value;
   }
   return -1;
}

static int
check_symbol(const struct reader *reader, const char *kind, const char *name)
{
   if (name && !name[gp_ascii_word_length(name)] && strlen(name) <= INTEL_MAX_SYMBOL_B)
      return 0;
   return fail(reader, -EINVAL, "a %s needs a symbol_name of up to %u letters, digits and '_'",
               kind, INTEL_MAX_SYMBOL_B);
}

static bool
is_guid(const char *text)
{
   if (!text || strlen(text) != strlen(GUID_PATTERN))
      return false;

   for (size_t i = 0; text[i]; i++) {
      if (!strchr(GUID_PATTERN[i] == 'x' ? "0123456789abcdefABCDEF" : "-", text[i]))
         return false;
   }
   return true;
}

static int
check_set(const struct reader *reader, const char **attributes)
{
   const char *name = get(attributes, "symbol_name"), *chipset = get(attributes, "chipset");
   const char *platform = reader->chip->platform->name;

   const int result = check_symbol(reader, "set", name);
   if (result)
      return result;
   if (reader->num_sets > GP_MAX_SETS)
      return fail(reader, -E2BIG, "a file has at most %u sets", GP_MAX_SETS);
   if (chipset && !gp_ascii_equals(chipset, platform)) {
      return fail(reader, -EINVAL, "%s is a set for %.*s, but this GPU needs oa-%s.xml", name,
                  GP_EXCERPT_B, chipset, platform);
   }
   if (gp_catalog_find_set(reader->catalog, name))
      return fail(reader, -EINVAL, "there already is a set %s", name);
   if (!is_guid(get(attributes, "hw_config_guid")))
      return fail(reader, -EINVAL, "%s needs a hw_config_guid of the form " GUID_PATTERN, name);
   return 0;
}

static int
begin_set(struct reader *reader, const char **attributes)
{
   reader->num_sets++;
   const int result = check_set(reader, attributes);
   if (result)
      return result;

   const char *format_name = get(attributes, "oa_format");
   const int format = format_name ? find_keyword(formats, format_name) : PLATFORM_FORMAT;
   const char *name = get(attributes, "symbol_name");
   if (reader->wanted && (format < 0 || !gp_ascii_equals(name, reader->wanted)))
      return 0;
   if (format < 0) {
      gp_warn(reader->log, "%s:%u: %s is left out, as its report format %.*s is not supported",
              reader->path, get_line(reader), name, GP_EXCERPT_B, format_name);
      return 0;
   }

   struct intel_xml_set *set = &reader->set;
   reader->in_set = true;
   set->path = reader->path;
   set->line = get_line(reader);
   set->format = format == PLATFORM_FORMAT ? (int)reader->chip->platform->format : format;
   snprintf(set->guid, sizeof(set->guid), "%s", get(attributes, "hw_config_guid"));

   if (copy(attributes, "symbol_name", &set->name) && copy(attributes, "name", &set->description) &&
       copy(attributes, "availability", &set->availability))
      return 0;
   return gp_fail_no_memory(reader->log);
}

static void
finish_set(struct intel_xml_set *set)
{
   gp_array_foreach(&set->counters, struct intel_xml_counter, counter) {
      free(counter->name);
      free(counter->description);
      free(counter->equation);
      free(counter->max_equation);
      free(counter->availability);
   }
   gp_array_foreach(&set->configs, struct intel_xml_config, config) {
      free(config->availability);
      gp_array_finish(&config->registers);
   }
   gp_array_finish(&set->counters);
   gp_array_finish(&set->configs);
   gp_map_finish(&set->counter_names);
   free(set->name);
   free(set->description);
   free(set->availability);
   *set = (struct intel_xml_set){0};
}

static int
add_counter(struct reader *reader, const char **attributes)
{
   struct intel_xml_set *set = &reader->set;
   const char *name = get(attributes, "symbol_name");
   const int index = gp_array_count(&set->counters, struct intel_xml_counter);
   const int is_float = find_keyword(float_types, get(attributes, "data_type"));
   const int unit = find_keyword(units, get(attributes, "units"));

   const int result = check_symbol(reader, "counter", name);
   if (result)
      return result;
   if (index == INTEL_MAX_SET_COUNTERS)
      return fail(reader, -E2BIG, "a set has at most %u counters", INTEL_MAX_SET_COUNTERS);
   if (!get(attributes, "equation") || is_float < 0)
      return fail(reader, -EINVAL, "%s needs an equation, and a data_type of uint64 or float",
                  name);

   const int place = gp_map_add_name(&set->counter_names, name, index);
   if (place >= 0 && place != index)
      return fail(reader, -EINVAL, "%s already has a counter %s", set->name, name);

   struct intel_xml_counter *counter = gp_array_add(&set->counters, struct intel_xml_counter);
   if (place < 0 || !counter || !copy(attributes, "symbol_name", &counter->name) ||
       !copy(attributes, "description", &counter->description) ||
       !copy(attributes, "equation", &counter->equation) ||
       !copy(attributes, "max_equation", &counter->max_equation) ||
       !copy(attributes, "availability", &counter->availability))
      return gp_fail_no_memory(reader->log);

   /* The other units are those of quotients, such as "eu sends to l3 cache lines". */
   counter->unit = unit >= 0 ? unit : is_float ? GPUPROF_UNIT_RATIO : GPUPROF_UNIT_ITEMS;
   counter->is_float = is_float;
   counter->line = get_line(reader);
   return 0;
}

static int
begin_config(struct reader *reader, const char **attributes)
{
   const int kind = find_keyword(register_kinds, get(attributes, "type"));
   if (kind < 0)
      return fail(reader, -EINVAL, "a register_config needs a type of NOA, OA or FLEX");

   struct intel_xml_config *config = gp_array_add(&reader->set.configs, struct intel_xml_config);
   if (!config || !copy(attributes, "availability", &config->availability))
      return gp_fail_no_memory(reader->log);

   config->kind = kind;
   config->line = get_line(reader);
   reader->in_config = true;
   return 0;
}

static bool
get_u32(const char **attributes, const char *name, uint32_t *out)
{
   const char *text = get(attributes, name);
   uint64_t value = 0;
   const bool valid = text && intel_parse_number(text, &value) && value <= UINT32_MAX;

   *out = value;
   return valid;
}

static int
add_register(struct reader *reader, const char **attributes)
{
   struct gp_array *configs = &reader->set.configs;
   struct intel_xml_config *config = gp_array_at(
      configs, struct intel_xml_config, gp_array_count(configs, struct intel_xml_config) - 1);
   struct intel_register write;

   if (!get_u32(attributes, "address", &write.address) ||
       !get_u32(attributes, "value", &write.value))
      return fail(reader, -EINVAL, "a register needs an address and a value, each of 32 bits");
   if (gp_array_append(&config->registers, &write, sizeof(write)))
      return gp_fail_no_memory(reader->log);
   return 0;
}

static int
begin_element(struct reader *reader, const char *name, const char **attributes)
{
   static const struct {
      const char *name;
      enum level level;
      int (*begin)(struct reader *reader, const char **attributes);
   } elements[] = {
      {"set", LEVEL_SET, begin_set},
      {"counter", LEVEL_COUNTER, add_counter},
      {"register_config", LEVEL_COUNTER, begin_config},
      {"register", LEVEL_REGISTER, add_register},
   };
   const enum level level = reader->level;

   if (level == LEVEL_ROOT && !gp_ascii_equals(name, "metrics"))
      return fail(reader, -EINVAL, "expected <metrics>, not <%.*s>", GP_EXCERPT_B, name);
   if (level == MAX_LEVELS)
      return fail(reader, -E2BIG, "elements nest more than %u deep", MAX_LEVELS);
   if (level > LEVEL_SET && !reader->in_set)
      return 0;

   for (unsigned i = 0; i < ARRAY_SIZE(elements); i++) {
      if (!gp_ascii_equals(name, elements[i].name))
         continue;
      if (level != elements[i].level || (level == LEVEL_REGISTER && !reader->in_config))
         return fail(reader, -EINVAL, "<%s> does not belong here", name);
      return elements[i].begin(reader, attributes);
   }
   return 0;
}

static void
stop_on_error(struct reader *reader, int result)
{
   reader->result = result;
   if (result)
      XML_StopParser(reader->parser, XML_FALSE);
}

static void
handle_start(void *data, const char *name, const char **attributes)
{
   struct reader *reader = data;

   if (!reader->result)
      stop_on_error(reader, begin_element(reader, name, attributes));
   reader->level++;
}

static void
handle_end(void *data, const char *name)
{
   struct reader *reader = data;

   if (--reader->level == LEVEL_COUNTER)
      reader->in_config = false;
   if (reader->level == LEVEL_SET && reader->in_set && !reader->result) {
      stop_on_error(reader, intel_add_xml_set(reader->catalog, &reader->set));
      finish_set(&reader->set);
      reader->in_set = false;
   }
}

/* Its entities could make a small file a large one. */
static void
handle_doctype(void *data, const char *name, const char *system_id, const char *public_id,
               int has_internal_subset)
{
   if (has_internal_subset)
      stop_on_error(data, fail(data, -EINVAL, "a file of metric sets has no DTD of its own"));
}

static int
feed(struct reader *reader, const char *text, const char *end, bool is_last)
{
   if (XML_Parse(reader->parser, text, end - text, is_last) == XML_STATUS_OK)
      return 0;
   if (reader->result)
      return reader->result;

   const enum XML_Error error = XML_GetErrorCode(reader->parser);
   const bool may_be_encoding = error == XML_ERROR_INVALID_TOKEN ||
                                error == XML_ERROR_UNKNOWN_ENCODING ||
                                error == XML_ERROR_INCORRECT_ENCODING;
   return fail(reader, -EINVAL, "broken XML: %s%s", XML_ErrorString(error),
               may_be_encoding ? "; is it saved as UTF-8, with plain spaces and quotes?" : "");
}

/* Parsing is slow, and one set is a small part of its file. So the parser is not given what the
 * other sets contain. It gets all their tags, and so still finds a second set of the wanted name.
 * Leaves in the span what follows the last whole set.
 */
static int
feed_sets(struct reader *reader, struct intel_xml_span *rest)
{
   for (struct intel_xml_span contents; intel_find_set_contents(rest->start, rest->end, &contents);
        rest->start = contents.end) {
      int result = feed(reader, rest->start, contents.start, false);

      if (!result && reader->wanted && reader->level == LEVEL_COUNTER && !reader->in_set)
         reader->num_skipped_lines += intel_count_line_ends(contents);
      else if (!result)
         result = feed(reader, contents.start, contents.end, false);
      if (result)
         return result;
   }
   return 0;
}

static int
parse(struct reader *reader, FILE *file)
{
   XML_SetUserData(reader->parser, reader);
   XML_SetElementHandler(reader->parser, handle_start, handle_end);
   XML_SetStartDoctypeDeclHandler(reader->parser, handle_doctype);

   /* An unfinished set is scanned again with each read, so reads grow with it. */
   for (size_t kept_B = 0;;) {
      const size_t wanted_B = MAX2(READ_SIZE_B, kept_B);
      char *text = realloc(reader->text, kept_B + wanted_B);
      if (!text)
         return gp_fail_no_memory(reader->log);
      reader->text = text;

      struct intel_xml_span rest = {text, text + kept_B + fread(text + kept_B, 1, wanted_B, file)};
      if (ferror(file))
         return fail(reader, -EIO, "cannot read on: %m");

      const int result = feed_sets(reader, &rest);
      if (result || feof(file))
         return result ? result : feed(reader, rest.start, rest.end, true);

      kept_B = rest.end - rest.start;
      memmove(text, rest.start, kept_B);
   }
}

int
intel_xml_load(struct gpuprof_catalog *catalog, const char *path, const char *name)
{
   const struct gpuprof_chip *chip = gp_catalog_get_chip(catalog);
   struct reader reader = {catalog, intel_chip(chip), &chip->log, path, name};

   FILE *file = fopen(path, "re");
   if (!file) {
      const int error = errno;
      return gp_fail(reader.log, -error, "cannot read %s: %s", path, strerror(error));
   }

   reader.parser = XML_ParserCreate(NULL);
   int result = reader.parser ? parse(&reader, file) : gp_fail_no_memory(reader.log);
   if (!result && !reader.num_sets)
      result = fail(&reader, -EINVAL, "the file has no metric set");

   finish_set(&reader.set);
   free(reader.text);
   XML_ParserFree(reader.parser);
   fclose(file);
   return result;
}

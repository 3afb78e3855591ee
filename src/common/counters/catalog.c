/* SPDX-License-Identifier: MIT */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/counters/catalog_private.h"
#include "common/counters/formula.h"
#include "common/counters/syntax.h"
#include "common/log.h"
#include "util/typed_text.h"

#define SEPARATOR_LINE GP_FILE_SEPARATOR "\n"

int
gp_catalog_create_empty(const struct gpuprof_chip *chip, struct gpuprof_catalog **out)
{
   struct gpuprof_catalog *catalog = calloc(1, sizeof(*catalog));
   if (!catalog)
      return gp_fail_no_memory(&chip->log);

   catalog->chip = chip;
   *out = catalog;
   return 0;
}

int
gpuprof_catalog_create(const struct gpuprof_chip *chip, struct gpuprof_catalog **out)
{
   struct gpuprof_catalog *catalog;
   int result = gp_catalog_create_empty(chip, &catalog);
   if (result)
      return result;

   result = gp_catalog_load_text(catalog, "built-in counters",
                                 chip->vendor->get_counter_definitions(chip));
   if (!result && chip->vendor->add_builtin_set)
      result = chip->vendor->add_builtin_set(catalog);
   if (result) {
      gpuprof_catalog_destroy(catalog);
      return result;
   }

   catalog->num_builtin_files = catalog->num_files;
   *out = catalog;
   return 0;
}

static void
drop_files(struct gpuprof_catalog *catalog, uint32_t num_kept)
{
   while (catalog->num_files > num_kept)
      gp_counter_file_finish(&catalog->files[--catalog->num_files]);
}

void
gpuprof_catalog_destroy(struct gpuprof_catalog *catalog)
{
   if (!catalog)
      return;

   gp_catalog_index_finish(&catalog->index);
   if (catalog->is_merged)
      catalog->num_files = 1;
   drop_files(catalog, 0);
   gp_catalog_drop_sets(catalog, 0);
   gp_array_finish(&catalog->sets);
   gp_array_finish(&catalog->set_counters);
   free(catalog);
}

static size_t
count_definitions(const struct gpuprof_catalog *catalog, uint32_t first_file)
{
   size_t count = 0;
   for (uint32_t i = first_file; i < catalog->num_files; i++)
      count += gp_array_count(&catalog->files[i].definitions, struct gp_definition);
   return count;
}

static int
parse_files(struct gpuprof_catalog *catalog, const char *origin, char *characters)
{
   const struct gpuprof_log *log = &catalog->chip->log;
   struct gp_counter_text text;
   gp_counter_text_init(&text, log, origin, characters);

   while (text.rest) {
      if (catalog->num_files == GP_MAX_FILES)
         return gp_fail(log, -E2BIG, "%s: a catalog holds at most %u files", origin, GP_MAX_FILES);

      const int result = gp_counter_file_parse(&catalog->files[catalog->num_files++], &text);
      if (result)
         return result;
   }

   if (count_definitions(catalog, 0) > GP_MAX_DEFINITIONS) {
      return gp_fail(log, -E2BIG, "%s: a catalog holds at most %u counters, its own included",
                     origin, GP_MAX_DEFINITIONS);
   }
   return 0;
}

static int
check_formulas(const struct gpuprof_catalog *catalog, uint32_t first_file)
{
   struct gp_compiler compiler;
   gp_compiler_init(&compiler, catalog, &catalog->chip->log);
   compiler.only_checking = true;

   int result = 0;
   for (uint32_t file = first_file; file < catalog->num_files; file++) {
      const size_t count = gp_array_count(&catalog->files[file].definitions, struct gp_definition);
      for (uint32_t i = 0; i < count && result >= 0; i++)
         result = gp_compile(&compiler, (struct gp_reference){file, i});
   }

   gp_compiler_finish(&compiler);
   return MIN2(result, 0);
}

/* Add the files in a text, which this changes, or leave the catalog as it was. */
static int
load(struct gpuprof_catalog *catalog, const char *origin, char *text, bool check)
{
   const struct gpuprof_log *log = &catalog->chip->log;
   const struct gp_catalog_index old_index = catalog->index;
   const uint32_t first_file = catalog->num_files;

   int result = parse_files(catalog, origin, text);
   if (!result && check && !count_definitions(catalog, first_file))
      result = gp_fail(log, -EINVAL, "%s: it defines no counters", origin);
   if (result) {
      drop_files(catalog, first_file);
      return result;
   }

   /* The new index comes first, since a formula's error suggests names from it. */
   if (gp_catalog_index_init(&catalog->index, catalog->files, catalog->num_files))
      result = gp_fail_no_memory(log);
   else if (check)
      result = check_formulas(catalog, first_file);

   struct gp_catalog_index unused = result ? catalog->index : old_index;
   gp_catalog_index_finish(&unused);
   if (result) {
      catalog->index = old_index;
      drop_files(catalog, first_file);
   }
   return result;
}

int
gp_catalog_load_text(struct gpuprof_catalog *catalog, const char *origin, const char *text)
{
   char *copy = strdup(text);
   const int result =
      copy ? load(catalog, origin, copy, false) : gp_fail_no_memory(&catalog->chip->log);
   free(copy);
   return result;
}

/* text has room for GP_MAX_COUNTER_FILE_B and a terminator. */
static int
read_text(const struct gpuprof_log *log, const char *path, char *text)
{
   FILE *file = fopen(path, "re");
   const size_t size_B = file ? fread(text, 1, GP_MAX_COUNTER_FILE_B + 1, file) : 0;
   const int error = !file || ferror(file) ? errno : 0;
   if (file)
      fclose(file);

   if (error)
      return gp_fail(log, -error, "cannot read the counter file %s: %s", path, strerror(error));
   if (size_B > GP_MAX_COUNTER_FILE_B)
      return gp_fail(log, -E2BIG, "%s: a counter file is at most %u bytes", path,
                     GP_MAX_COUNTER_FILE_B);
   if (memchr(text, '\0', size_B))
      return gp_fail(log, -EINVAL, "%s: it is UTF-16 or binary; save it as UTF-8", path);

   text[size_B] = '\0';
   if (!gp_is_utf8(text))
      gp_warn(log, "%s is not UTF-8, so some characters are misread; save it as UTF-8", path);
   return 0;
}

int
gpuprof_catalog_load_file(struct gpuprof_catalog *catalog, const char *path)
{
   char *text = malloc(GP_MAX_COUNTER_FILE_B + 1);
   if (!text)
      return gp_fail_no_memory(&catalog->chip->log);

   int result = read_text(&catalog->chip->log, path, text);
   if (!result)
      result = load(catalog, path, text, true);
   free(text);
   return result;
}

char *
gp_catalog_to_text(const struct gpuprof_catalog *catalog)
{
   size_t size_B = 1;
   for (uint32_t i = 0; i < catalog->num_files; i++)
      size_B += strlen(SEPARATOR_LINE) + strlen(catalog->files[i].source);

   char *text = calloc(1, size_B), *end = text;
   for (uint32_t i = 0; text && i < catalog->num_files; i++)
      end = stpcpy(stpcpy(end, i ? SEPARATOR_LINE : ""), catalog->files[i].source);
   return text;
}

const struct gpuprof_counter_info *
gpuprof_catalog_get_counter(const struct gpuprof_catalog *catalog, uint32_t index)
{
   const uint32_t num_indexed = gp_array_count(&catalog->index.counters, struct gp_counter);

   if (index < num_indexed)
      return &gp_array_at(&catalog->index.counters, struct gp_counter, index)->info;
   return gp_array_get(&catalog->set_counters, struct gpuprof_counter_info, index - num_indexed);
}

const struct gpuprof_chip *
gp_catalog_get_chip(const struct gpuprof_catalog *catalog)
{
   return catalog->chip;
}

const struct gp_counter_file *
gp_catalog_get_first_file(const struct gpuprof_catalog *catalog)
{
   return &catalog->files[0];
}

static bool
has_input(const struct gp_input *input, const struct gp_event *signals, uint32_t num_signals)
{
   bool found = !gp_input_is_event(input);
   for (uint32_t i = 0; i < num_signals && !found; i++)
      found = gp_event_covers(&input->event, &signals[i]);
   return found;
}

/* Extend an array of bool, which tells for each node whether the signals are enough for it. */
static int
mark_computable(struct gp_array *marks, const struct gp_terms *terms,
                const struct gp_event *signals, uint32_t num_signals)
{
   const struct gp_node *nodes = terms->program.nodes.data;
   const struct gp_input *inputs = terms->inputs.data;

   for (size_t i = gp_array_count(marks, bool);
        i < gp_array_count(&terms->program.nodes, struct gp_node); i++) {
      if (!gp_array_add(marks, bool))
         return -ENOMEM;

      bool *computable = marks->data;
      if (nodes[i].op == GP_OP_INPUT)
         computable[i] = has_input(&inputs[nodes[i].a], signals, num_signals);
      else
         computable[i] =
            nodes[i].op == GP_OP_CONSTANT || (computable[nodes[i].a] && computable[nodes[i].b]);
   }
   return 0;
}

char *
gp_catalog_find_computable(const struct gpuprof_catalog *catalog, const struct gp_event *signals,
                           uint32_t num_signals)
{
   struct gp_array list = {0}, marks = {0};
   struct gp_compiler compiler;
   gp_compiler_init(&compiler, catalog, NULL);

   bool failed = false;
   gp_array_foreach(&catalog->index.counters, const struct gp_counter, counter) {
      const int node = gp_compile(&compiler, counter->definition);
      failed = node == -ENOMEM || mark_computable(&marks, &compiler.terms, signals, num_signals);
      if (!failed && node >= 0 && marks.data && *gp_array_at(&marks, bool, node))
         failed =
            gp_list_add_name(&list, counter->info.name, gp_counter_needs_quotes(catalog, counter));
      if (failed)
         break;
   }

   char *text = failed ? NULL : strdup(list.data ? list.data : "");
   gp_compiler_finish(&compiler);
   gp_array_finish(&marks);
   gp_array_finish(&list);
   return text;
}

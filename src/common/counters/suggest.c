/* SPDX-License-Identifier: MIT */

/* What to say about a name that a catalog does not have. */

#include <stdio.h>

#include "common/counters/catalog_private.h"
#include "common/counters/syntax.h"
#include "util/ascii.h"
#include "util/list_text.h"
#include "util/macros.h"

#define MAX_SUGGESTIONS 3
#define MAX_LETTERS     48

/* The letters and digits of a name, in lower case. */
struct letters {
   char text[MAX_LETTERS + 1];
   unsigned length;
};

struct suggestions {
   struct letters wanted;
   /* The nearest first. */
   struct {
      const char *name;
      unsigned distance;
   } best[MAX_SUGGESTIONS + 1];
   unsigned count;
};

static struct letters
get_letters(const char *name)
{
   struct letters letters = {0};
   for (; *name && letters.length < MAX_LETTERS; name++) {
      if (gp_ascii_is_letter(*name) || gp_ascii_is_digit(*name))
         letters.text[letters.length++] = gp_ascii_to_lower(*name);
   }
   return letters;
}

/* How many letters must be added, removed, changed or swapped with their neighbour. */
static unsigned
count_edits(const struct letters *a, const struct letters *b)
{
   uint8_t edits[MAX_LETTERS + 1][MAX_LETTERS + 1] = {{0}};

   for (unsigned i = 0; i <= a->length; i++) {
      for (unsigned j = 0; j <= b->length; j++) {
         unsigned best = MAX2(i, j);
         if (i && j) {
            best = MIN2(edits[i - 1][j], edits[i][j - 1]) + 1u;
            best = MIN2(best, edits[i - 1][j - 1] + (a->text[i - 1] == b->text[j - 1] ? 0u : 1u));
         }
         if (i > 1 && j > 1 && a->text[i - 1] == b->text[j - 2] && a->text[i - 2] == b->text[j - 1])
            best = MIN2(best, edits[i - 2][j - 2] + 1u);
         edits[i][j] = best;
      }
   }
   return edits[a->length][b->length];
}

static void
consider(struct suggestions *suggestions, const char *name)
{
   const struct letters *wanted = &suggestions->wanted;
   const struct letters letters = get_letters(name);
   const unsigned distance = count_edits(wanted, &letters);
   const bool part = (wanted->length >= 2 && strstr(letters.text, wanted->text)) ||
                     (letters.length >= 4 && strstr(wanted->text, letters.text));
   if (!wanted->length || (!part && distance > (wanted->length + 1) / 3))
      return;

   for (unsigned i = 0; i < suggestions->count; i++) {
      if (strcmp(suggestions->best[i].name, name) == 0)
         return;
   }

   unsigned place = suggestions->count;
   for (; place && suggestions->best[place - 1].distance > distance; place--)
      suggestions->best[place] = suggestions->best[place - 1];
   suggestions->best[place].name = name;
   suggestions->best[place].distance = distance;
   suggestions->count = MIN2(suggestions->count + 1, MAX_SUGGESTIONS);
}

void
gp_catalog_list_near_names(const struct gpuprof_catalog *catalog, const char *name, bool in_formula,
                           char *list, size_t size_B)
{
   const struct gp_catalog_index *index = &catalog->index;
   struct suggestions suggestions = {.wanted = get_letters(name)};

   gp_array_foreach(&index->counters, const struct gp_counter, counter)
      consider(&suggestions, counter->info.name);
   gp_array_foreach(&index->groups, const struct gp_group, group) {
      if (!in_formula)
         consider(&suggestions, group->name);
   }
   gp_array_foreach(&catalog->set_counters, const struct gpuprof_counter_info, info) {
      consider(&suggestions, info->name);
      if (!in_formula)
         consider(&suggestions, info->groups);
   }

   for (unsigned i = 0; i < suggestions.count; i++)
      gp_list_append(list, size_B, suggestions.best[i].name);
}

static bool
has_name(const struct gp_catalog_index *index, const char *name)
{
   return gp_map_find_name(&index->counter_names, name, strlen(name)) >= 0 ||
          gp_map_find_name(&index->group_names, name, strlen(name)) >= 0;
}

/* List the other generations that have the name built in, each with the first of its chips. */
static void
list_generations(const struct gpuprof_chip *own, const char *name, char *list, size_t size_B)
{
   struct gp_map seen = {0};
   gp_map_add_name(&seen, own->info.generation, 0);

   const char *chip_name;
   for (int i = 1; (chip_name = gpuprof_chip_get_known_name(i - 1)); i++) {
      struct gpuprof_chip *chip = NULL;
      struct gpuprof_catalog *catalog = NULL;

      if (gpuprof_chip_create_from_name(chip_name, NULL, &chip) == 0 &&
          chip->vendor == own->vendor && gp_map_add_name(&seen, chip->info.generation, i) == i &&
          gpuprof_catalog_create(chip, &catalog) == 0 && has_name(&catalog->index, name)) {
         char item[GP_EXCERPT_B];
         snprintf(item, sizeof(item), "%s (%s, ...)", chip->info.generation, chip_name);
         gp_list_append(list, size_B, item);
      }
      gpuprof_catalog_destroy(catalog);
      gpuprof_chip_destroy(chip);
   }
   gp_map_finish(&seen);
}

/* The metric set that a plan's or a capture's catalog was made of, or NULL. */
static const char *
get_only_set(const struct gpuprof_catalog *catalog)
{
   const struct gp_definition *first = catalog->files[0].definitions.data;

   return catalog->chip->vendor->load_sets && !catalog->sets.size_B && first ? first->header : NULL;
}

void
gp_catalog_explain_unknown(const struct gpuprof_catalog *catalog, const char *name, bool in_formula,
                           char reason[GP_REASON_B])
{
   const struct gpuprof_chip_info *info = &catalog->chip->info;
   char list[GP_REASON_B / 2] = "";

   if (gp_map_find_name(&catalog->index.group_names, name, strlen(name)) >= 0) {
      snprintf(reason, GP_REASON_B, "'%.*s' is a group, not a counter", GP_EXCERPT_B, name);
      return;
   }

   const char *set = get_only_set(catalog);
   if (set) {
      gp_catalog_list_near_names(catalog, name, in_formula, list, sizeof(list));
      snprintf(reason, GP_REASON_B, "'%.*s' is not among the counters of the metric set %.*s%s%s%s",
               GP_EXCERPT_B, name, GP_EXCERPT_B, set, *list ? "; did you mean " : "", list,
               *list ? "?" : "");
      return;
   }

   list_generations(catalog->chip, name, list, sizeof(list));
   if (*list) {
      snprintf(reason, GP_REASON_B, "%s (%s) has no '%.*s'; the chips that have it are %s",
               info->name, info->generation, GP_EXCERPT_B, name, list);
      return;
   }

   gp_catalog_list_near_names(catalog, name, in_formula, list, sizeof(list));
   if (*list) {
      snprintf(reason, GP_REASON_B, "unknown counter '%.*s'; did you mean %s?", GP_EXCERPT_B, name,
               list);
   } else {
      snprintf(reason, GP_REASON_B,
               "unknown counter '%.*s'; 'gpuprof counters --chip %s' lists them", GP_EXCERPT_B,
               name, info->name);
   }
}

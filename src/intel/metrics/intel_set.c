/* SPDX-License-Identifier: MIT */

/* Fits a set, as its file has it, to one chip: the counters and registers that are available. */

#include <stdlib.h>

#include "common/counters/formula.h"
#include "common/counters/sets.h"
#include "common/log.h"
#include "intel/metrics/intel_xml.h"
#include "util/ascii.h"

struct translated {
   bool started, done;
   /* The chip has it, and these samples can give it. */
   bool offered;
   struct intel_term formula;
   /* What stands for it in other formulas: its name or, if it is not offered, its formula. */
   struct intel_term reference;
};

/* It makes one variant. */
struct builder {
   const struct intel_xml_set *set;
   const struct intel_chip *chip;
   const struct gpuprof_log *log;
   bool for_queries;

   struct translated *counters;
   uint32_t num_offered;
   uint32_t depth;
   size_t formulas_B;

   char *definitions;
   /* A struct intel_set and its registers. */
   struct gp_array hw;
};

static int
find_counter(void *data, const char *name, const struct intel_term **out);

static struct intel_scope
get_scope(struct builder *builder, const char *owner, uint32_t line)
{
   return (struct intel_scope){
      .chip = builder->chip,
      .format = builder->set->format,
      .for_queries = builder->for_queries,
      .path = builder->set->path,
      .line = line,
      .owner = owner,
      .find_counter = find_counter,
      .data = builder,
   };
}

static int
check_availability(struct intel_scope scope, const char *equation, bool *available)
{
   *available = true;
   if (!equation)
      return 0;

   struct intel_term term;
   scope.find_counter = NULL;
   const int result = intel_translate(&scope, equation, &term);
   if (result)
      return result;

   free(term.text);
   *available = term.value;
   if (term.is_constant || term.unknown)
      return 0;
   return gp_fail(&scope.chip->base.log, -EINVAL,
                  "%s:%u: %s: an availability takes only variables and integer operators",
                  scope.path, scope.line, scope.owner);
}

static int
make_reference(const struct builder *builder, const char *name, struct translated *counter)
{
   struct intel_term *reference = &counter->reference;
   struct gp_event event;

   *reference = counter->formula;
   if (!counter->offered) {
      reference->text = strdup(counter->formula.text);
      return reference->text ? 0 : -ENOMEM;
   }

   const bool quote = gp_ascii_is_digit(*name) ||
                      intel_find_raw_counter(&builder->chip->base, name, strlen(name), &event);
   reference->binding = INTEL_TERM_OPERAND;
   reference->depth++;
   if (asprintf(&reference->text, quote ? "\"%s\"" : "%s", name) >= 0)
      return 0;
   reference->text = NULL;
   return -ENOMEM;
}

static int
fail_nesting(const struct builder *builder, const struct intel_xml_counter *xml)
{
   return gp_fail(builder->log, -E2BIG,
                  "%s:%u: %s: operators and references nest more than %u deep", builder->set->path,
                  xml->line, xml->name, GP_MAX_NESTING);
}

static int
count_formula(struct builder *builder, const struct intel_term *formula)
{
   const struct intel_xml_set *set = builder->set;

   builder->formulas_B += strlen(formula->text);
   if (builder->formulas_B <= INTEL_MAX_FORMULAS_B)
      return 0;
   return gp_fail(builder->log, -E2BIG, "%s:%u: %s: the formulas of a set are at most %u bytes",
                  set->path, set->line, set->name, INTEL_MAX_FORMULAS_B);
}

static int
translate_counter(struct builder *builder, uint32_t index)
{
   const struct intel_xml_counter *xml =
      gp_array_at(&builder->set->counters, struct intel_xml_counter, index);
   const struct intel_scope scope = get_scope(builder, xml->name, xml->line);
   struct translated *counter = &builder->counters[index];

   if (counter->done)
      return 0;
   if (counter->started) {
      return gp_fail(builder->log, -EINVAL, "%s:%u: %s: its equation leads back to itself",
                     scope.path, xml->line, xml->name);
   }
   if (builder->depth > GP_MAX_NESTING)
      return fail_nesting(builder, xml);

   counter->started = true;
   builder->depth++;
   int result = intel_translate(&scope, xml->equation, &counter->formula);
   builder->depth--;
   if (!result)
      result = check_availability(scope, xml->availability, &counter->offered);
   if (result)
      return result;

   counter->done = true;
   counter->offered &= !counter->formula.unreadable;
   builder->num_offered += counter->offered;
   if (intel_term_convert(&counter->formula, xml->is_float) ||
       make_reference(builder, xml->name, counter))
      return gp_fail_no_memory(builder->log);
   if (counter->formula.depth > GP_MAX_NESTING)
      return fail_nesting(builder, xml);
   return count_formula(builder, &counter->formula);
}

static int
find_counter(void *data, const char *name, const struct intel_term **out)
{
   struct builder *builder = data;
   const int index = gp_map_find_name(&builder->set->counter_names, name);
   if (index < 0)
      return index;

   *out = &builder->counters[index].reference;
   return translate_counter(builder, index);
}

/* Keep a text on its line, and clear of a counter file's comments. */
static void
print_description(const char *text, FILE *file)
{
   for (; *text; text++) {
      if (*text == '#')
         fputs("no.", file);
      else if (text[0] == '/' && text[1] == '*')
         fputs("/ ", file);
      else
         fputc((unsigned char)*text < ' ' ? ' ' : *text, file);
   }
}

static int
print_counter(struct builder *builder, uint32_t index, FILE *file)
{
   const struct intel_xml_counter *xml =
      gp_array_at(&builder->set->counters, struct intel_xml_counter, index);
   const struct intel_scope scope = get_scope(builder, xml->name, xml->line);
   const struct translated *counter = &builder->counters[index];
   struct intel_term max = {0};

   int result = translate_counter(builder, index);
   if (!result && xml->max_equation)
      result = intel_translate(&scope, xml->max_equation, &max);
   if (!result && max.text)
      result = intel_term_convert(&max, xml->is_float) ? gp_fail_no_memory(builder->log)
                                                       : count_formula(builder, &max);

   if (!result && counter->offered) {
      fprintf(file, "\"%s\" = %s\nunit: %s\ndescription: ", xml->name, counter->formula.text,
              gpuprof_unit_get_name(xml->unit));
      print_description(xml->description ? xml->description : "", file);
      fputc('\n', file);
      if (max.text && !max.unknown && !max.unreadable)
         fprintf(file, "max: %s\n", max.text);
   }
   free(max.text);
   return result;
}

static int
write_definitions(struct builder *builder)
{
   const size_t count = gp_array_count(&builder->set->counters, struct intel_xml_counter);
   size_t size_B;

   builder->counters = calloc(count + 1, sizeof(*builder->counters));
   FILE *file = builder->counters ? open_memstream(&builder->definitions, &size_B) : NULL;
   int result = file ? 0 : gp_fail_no_memory(builder->log);

   if (file) {
      fprintf(file, "[%s]\n", builder->set->name);
      for (uint32_t i = 0; i < count && !result; i++)
         result = print_counter(builder, i, file);

      const bool failed = ferror(file);
      if ((fclose(file) || failed) && !result)
         result = gp_fail_no_memory(builder->log);
   }

   for (uint32_t i = 0; builder->counters && i < count; i++) {
      free(builder->counters[i].formula.text);
      free(builder->counters[i].reference.text);
   }
   free(builder->counters);
   return result;
}

/* As in Mesa and IGT, the last available configuration of each kind counts. */
static int
choose_registers(struct builder *builder)
{
   const struct intel_xml_set *set = builder->set;
   struct gp_array chosen[INTEL_NUM_REGISTER_KINDS] = {0};
   bool wants_mux = false;

   gp_array_foreach(&set->configs, const struct intel_xml_config, config) {
      bool available;
      const int result = check_availability(get_scope(builder, set->name, config->line),
                                            config->availability, &available);
      if (result)
         return result;

      wants_mux |= config->kind == INTEL_REGISTERS_MUX && config->registers.size_B;
      if (available)
         chosen[config->kind] = config->registers;
   }

   struct intel_set head = {
      .format = set->format,
      .lacks_mux = wants_mux && !chosen[INTEL_REGISTERS_MUX].size_B,
   };
   memcpy(head.guid, set->guid, sizeof(head.guid));
   for (unsigned kind = 0; kind < INTEL_NUM_REGISTER_KINDS; kind++)
      head.num_registers[kind] = gp_array_count(&chosen[kind], struct intel_register);

   int result = gp_array_append(&builder->hw, &head, sizeof(head));
   for (unsigned kind = 0; kind < INTEL_NUM_REGISTER_KINDS; kind++) {
      if (!result && chosen[kind].size_B)
         result = gp_array_append(&builder->hw, chosen[kind].data, chosen[kind].size_B);
   }
   return result ? gp_fail_no_memory(builder->log) : 0;
}

int
intel_add_xml_set(struct gpuprof_catalog *catalog, const struct intel_xml_set *xml)
{
   const struct intel_chip *chip = intel_chip(gp_catalog_get_chip(catalog));
   struct gp_metric_set set = {.info = {xml->name, xml->description ? xml->description : ""}};
   struct builder builders[ARRAY_SIZE(set.variants)];

   for (unsigned i = 0; i < ARRAY_SIZE(builders); i++)
      builders[i] = (struct builder){xml, chip, &chip->base.log, .for_queries = i};

   bool available;
   int result = check_availability(get_scope(&builders[true], xml->name, xml->line),
                                   xml->availability, &available);
   for (unsigned i = 0; i < ARRAY_SIZE(builders) && !result; i++) {
      struct builder *builder = &builders[i];

      result = write_definitions(builder);
      if (!result)
         result = choose_registers(builder);
      set.variants[i] =
         (struct gp_set_variant){builder->definitions, builder->hw.data, builder->hw.size_B};
   }
   if (!result && available && builders[true].num_offered)
      result = gp_catalog_add_set(catalog, &set);

   for (unsigned i = 0; i < ARRAY_SIZE(builders); i++) {
      free(builders[i].definitions);
      gp_array_finish(&builders[i].hw);
   }
   return result;
}

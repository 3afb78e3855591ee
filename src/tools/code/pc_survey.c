/* SPDX-License-Identifier: MIT */

#include "tools/code/pc_survey.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/lookup.h"
#include "tools/text.h"

#define MAX_LINE_DIGITS 9

/* An instruction that came as text. */
struct quote {
   const char *text;
   const char *source;
   size_t path_length;
   uint32_t line_number;
   /* Its place among the quotes as they came. */
   uint32_t index;
};

struct pass {
   struct pc_survey *survey;
   /* For each code object, 1 + the index that it counts as; 0 until it has a sample. */
   uint32_t *originals;
   struct gp_map contents;
   struct gp_map quote_keys;
   struct gp_array quotes;
   /* Of the samples that have no code object to give their waves' size. */
   bool are_loose_waves_wide;
   bool lacks_masks;
};

/* Each GPU loads its own copy of a kernel. */
static uint32_t
find_original(struct pass *pass, uint32_t code)
{
   const struct gpuprof_capture *capture = pass->survey->symbols.capture;
   const size_t size_B = gpuprof_capture_get_code(capture, code)->elf_size_B;
   void *bytes = must(malloc(size_B + 1));

   const int original = gpuprof_capture_read_code(capture, code, bytes)
                           ? -1
                           : gp_map_add(&pass->contents, bytes, size_B, (int)code);
   free(bytes);
   return original < 0 ? code : (uint32_t)original;
}

static void
split_source(struct quote *quote)
{
   const char *colon = strrchr(quote->source, ':');
   const size_t num_digits = colon ? strspn(colon + 1, "0123456789") : 0;

   quote->path_length = strlen(quote->source);
   if (num_digits && num_digits <= MAX_LINE_DIGITS && !colon[1 + num_digits] && colon[1] != '0' &&
       colon > quote->source) {
      quote->path_length = colon - quote->source;
      quote->line_number = strtoul(colon + 1, NULL, 10);
   }
}

static uint32_t
find_quote(struct pass *pass, const struct gpuprof_pc_sample *sample)
{
   const char *const key[] = {sample->text, sample->source_line};
   struct quote *quote =
      find_or_add(&pass->quote_keys, key, sizeof(key), &pass->quotes, sizeof(*quote));

   if (!quote->text) {
      *quote = (struct quote){sample->text, sample->source_line ? sample->source_line : "",
                              .index = gp_array_count(&pass->quotes, struct quote) - 1};
      split_source(quote);
   }
   return quote->index;
}

/* The index that the code counts as. */
static uint32_t
note_code(struct pass *pass, uint32_t code, bool has_high_lanes)
{
   if (code == GPUPROF_NO_CODE) {
      pass->are_loose_waves_wide |= has_high_lanes;
      return code;
   }
   if (!pass->originals[code])
      pass->originals[code] = 1 + find_original(pass, code);
   return pass->originals[code] - 1;
}

static int
add_total(void *data, const struct gpuprof_pc_total *total)
{
   struct pass *pass = data;
   const uint32_t code = note_code(pass, total->code, total->has_high_lanes);
   struct spot *spot = spots_hit(&pass->survey->spots, code, total->vaddr);

   spot->hits += total->num_samples - 1;
   spot->num_masks += total->num_samples;
   spot->active_lanes += total->active_lanes;
   spot->resident_waves += total->resident_waves;
   for (uint32_t i = 0; i < STATE_UNKNOWN; i++)
      spot->states[i] += total->stalls[i];
   return 0;
}

static int
add_sample(void *data, const struct gpuprof_pc_sample *sample)
{
   struct pass *pass = data;
   uint32_t code = note_code(pass, sample->code, sample->exec_mask >> 32);
   uint64_t vaddr = sample->vaddr;

   if (sample->text) {
      code = CODE_TEXT;
      vaddr = find_quote(pass, sample);
   }

   struct spot *spot = spots_hit(&pass->survey->spots, code, vaddr);

   pass->lacks_masks |= !sample->has_exec_mask;
   spot->num_masks++;
   spot->active_lanes += __builtin_popcountll(sample->exec_mask);
   if (sample->is_stochastic) {
      spot->states[get_pc_state(sample)]++;
      spot->resident_waves += sample->num_waves;
   }
   return 0;
}

static int
count_dispatch(void *data, uint32_t source, const struct gpuprof_pc_dispatch *dispatch)
{
   ((struct pass *)data)->survey->num_dispatches++;
   return 0;
}

static int
compare_quotes(const void *left, const void *right)
{
   const struct quote *a = left, *b = right;
   const int order = strncmp(a->source, b->source, MIN2(a->path_length, b->path_length));

   if (order)
      return order;
   if (a->path_length != b->path_length)
      return a->path_length < b->path_length ? -1 : 1;
   if (a->line_number != b->line_number)
      return a->line_number < b->line_number ? -1 : 1;
   return strcmp(a->text, b->text);
}

/* Without addresses, the order of the source is the nearest to that of the code. */
static void
place_quotes(struct pass *pass)
{
   const size_t count = gp_array_count(&pass->quotes, struct quote);
   struct spots *spots = &pass->survey->spots;
   struct quote *quotes = pass->quotes.data;

   if (!count)
      return;

   uint32_t *places = must(calloc(count, sizeof(*places)));
   qsort(quotes, count, sizeof(*quotes), compare_quotes);
   for (size_t i = 0; i < count; i++) {
      places[quotes[i].index] = i;
      symbols_add_text(&pass->survey->symbols, quotes[i].text, quotes[i].source,
                       quotes[i].path_length, quotes[i].line_number);
   }
   for (size_t i = 0; i < spots->capacity; i++) {
      if (spots->all[i].code == CODE_TEXT)
         spots->all[i].vaddr = places[spots->all[i].vaddr];
   }
   free(places);
}

static void
complete_spots(const struct pass *pass)
{
   struct pc_survey *survey = pass->survey;

   spots_sort(&survey->spots);
   for (size_t i = 0; i < survey->spots.count; i++) {
      struct spot *spot = &survey->spots.all[i];
      const struct code_object *object = symbols_get(&survey->symbols, spot->code);

      /* A spreadsheet rounds only the fuller masks, so a mean of the others would be too low. */
      if (pass->lacks_masks)
         spot->num_masks = spot->active_lanes = 0;
      if (object->bytes)
         spot->all_lanes = spot->num_masks * kernels_get_wave_size(&object->kernels, spot->vaddr);
      else if (pass->are_loose_waves_wide)
         spot->all_lanes = spot->num_masks * 64;
      spot->flags = survey->losses.flags;
      survey->num_samples += spot->hits;
      survey->num_unknown += spot->code == CODE_UNKNOWN ? spot->hits : 0;
   }
}

static bool
has_only_wave64(const struct gpuprof_capture *capture)
{
   const struct gpuprof_pc_source *source;

   for (uint32_t i = 0; (source = gpuprof_capture_get_pc_source(capture, i)); i++) {
      if (strncmp(source->target, "gfx9", strlen("gfx9")) != 0)
         return false;
   }
   return true;
}

int
pc_survey_init(struct pc_survey *survey, const struct gpuprof_capture *capture)
{
   static const struct gpuprof_pc_visitor visitor = {sizeof(visitor), add_sample, count_dispatch,
                                                     add_total};
   const uint32_t num_codes = gpuprof_capture_get_info(capture)->num_codes;
   struct pass pass = {survey, must(calloc(num_codes + 1, sizeof(*pass.originals)))};

   *survey = (struct pc_survey){.symbols.capture = capture};
   pass.are_loose_waves_wide = has_only_wave64(capture);

   const int status = visit_pc_samples(capture, &visitor, &pass, &survey->losses);
   free(pass.originals);
   gp_map_finish(&pass.contents);
   gp_map_finish(&pass.quote_keys);

   place_quotes(&pass);
   gp_array_finish(&pass.quotes);
   complete_spots(&pass);
   return status;
}

void
pc_survey_finish(struct pc_survey *survey)
{
   spots_finish(&survey->spots);
   symbols_finish(&survey->symbols);
}

int
visit_pc_samples(const struct gpuprof_capture *capture, const struct gpuprof_pc_visitor *visitor,
                 void *data, struct pc_losses *losses)
{
   const struct gpuprof_pc_source *source;

   *losses = (struct pc_losses){.flags = gpuprof_capture_get_info(capture)->flags};
   for (uint32_t i = 0; (source = gpuprof_capture_get_pc_source(capture, i)); i++) {
      losses->num_lost += source->num_lost;
      losses->flags |= source->flags;
   }

   const int result =
      gpuprof_capture_visit_pc_samples(capture, visitor, data, &losses->num_invalid);
   if (losses->num_lost || losses->num_invalid)
      losses->flags |= GPUPROF_FLAG_LOST;
   return result ? STATUS_FAILED : STATUS_DONE;
}

void
warn_of_losses(const struct view_input *input, const struct pc_losses *losses)
{
   if (losses->num_lost) {
      say("%s lost at least %" PRIu64 " sample%s; record with a longer interval", input->path,
          losses->num_lost, plural(losses->num_lost));
   }
   if (losses->num_invalid) {
      say("%s: left out %" PRIu64 " sample%s that the GPU marked invalid", input->path,
          losses->num_invalid, plural(losses->num_invalid));
   }
}

char *
describe_pc_method(const struct gpuprof_pc_source *source)
{
   const char *method = source->method == GPUPROF_PC_STOCHASTIC ? "stochastic" : "host-trap";
   const char *unit = source->unit == GPUPROF_PC_MICROSECONDS ? "us"
                      : source->unit == GPUPROF_PC_CYCLES     ? "cycles"
                                                              : "instructions";

   return source->interval
             ? format_string("%s, every %" PRIu64 " %s", method, source->interval, unit)
             : must(strdup(method));
}

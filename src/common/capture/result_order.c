/* SPDX-License-Identifier: MIT */

#include "common/capture/result_order.h"

#include <stdlib.h>
#include <xxhash.h>

#include "common/log.h"

/* Ranges are numbered within their family, in the order in which they begin. Dispatches are of
 * the draws' family.
 */
#define NUM_FAMILIES (GPUPROF_RANGE_DRAW + 1)

struct key {
   uint64_t index;
   /* Of its kind, depth, names and size. */
   uint64_t hash;
   uint64_t submit;
   uint64_t begin_ticks;
   struct gp_place place;
};

/* The latest turn of one pass. */
struct turn {
   uint64_t number;
   /* Of struct key, by index, and how many have been given. */
   struct gp_array keys[NUM_FAMILIES];
   size_t num_given[NUM_FAMILIES];
   /* Places are counted from here. */
   uint64_t first_indices[NUM_FAMILIES];
   struct gp_cursor cursor;
   struct gp_entry entry;
};

struct gp_result_order {
   const struct gpuprof_capture *capture;
   uint32_t kinds;

   /* It has read one result ahead, which was at ahead_place. */
   struct gp_cursor cursor;
   struct gp_entry ahead;
   struct gp_place ahead_place;
   size_t next_late;

   /* The rotation in hand: its first turn, and how many of its turns are done. */
   uint64_t first_turn;
   uint32_t num_done;
   /* The latest range. */
   const struct turn *turn;
   uint32_t family;
   const struct key *key;

   struct turn turns[];
};

static int
read_at(const struct gp_result_order *self, struct turn *turn, struct gp_place place)
{
   const struct gpuprof_capture *capture = self->capture;

   turn->cursor.place = place;
   const int result =
      capture->format->next_entry(capture, &turn->cursor, GP_ENTRY_RESULT, &turn->entry);
   if (!result && turn->entry.kind != GP_ENTRY_RESULT)
      return gp_fail(&capture->log, -EIO, "%s changed while it was read", capture->path);
   return result;
}

/* Late results are passed over, since the survey has listed them. */
static int
read_ahead(struct gp_result_order *self, uint64_t latest_turn)
{
   const struct gpuprof_capture *capture = self->capture;
   int result;

   do {
      self->ahead_place = self->cursor.place;
      result = capture->format->next_entry(capture, &self->cursor, GP_ENTRY_RESULT, &self->ahead);
   } while (!result && self->ahead.kind && self->ahead.result.turn < latest_turn);
   return result;
}

int
gp_result_order_create(const struct gpuprof_capture *capture, uint32_t kinds,
                       struct gp_result_order **out)
{
   struct gp_result_order *self =
      calloc(1, sizeof(*self) + capture->info.num_passes * sizeof(self->turns[0]));
   if (!self)
      return gp_fail_no_memory(&capture->log);

   self->capture = capture;
   self->kinds = kinds;
   self->num_done = capture->info.num_passes;

   const int result = read_ahead(self, 0);
   if (result)
      gp_result_order_destroy(self);
   else
      *out = self;
   return result;
}

static uint64_t
hash_text(const char *text, uint64_t seed)
{
   return text ? XXH64(text, strlen(text), seed) : seed;
}

static uint64_t
hash_range(const struct gp_range *range)
{
   const uint64_t numbers[] = {range->kind,      range->depth,     range->pipeline_hash,
                               range->groups[0], range->groups[1], range->groups[2]};

   return hash_text(range->label,
                    hash_text(range->pipeline_name, XXH64(numbers, sizeof(numbers), 0)));
}

static int
add_key(const struct gp_result_order *self, struct turn *turn, const struct gp_range *range,
        struct gp_place place, bool is_late)
{
   const uint32_t family = MIN2(range->kind, GPUPROF_RANGE_DRAW);

   if (!(self->kinds & BITFIELD_BIT(range->kind)))
      return 0;

   const struct key key = {range->index, hash_range(range), range->job.submit,
                           range->totals.begin_ticks, place};
   if (gp_array_append_large(&turn->keys[family], &key, sizeof(key)))
      return gp_fail_no_memory(&self->capture->log);

   /* A label around many turns begins in only one, and must not shift the places there. */
   if (!is_late || range->kind != GPUPROF_RANGE_LABEL || turn->first_indices[family] == UINT64_MAX)
      turn->first_indices[family] = MIN2(turn->first_indices[family], range->index);
   return 0;
}

static int
compare_indices(const void *a, const void *b)
{
   const struct key *x = a, *y = b;

   return (x->index > y->index) - (x->index < y->index);
}

static int
compare_keys(const void *a, const void *b)
{
   const struct key *x = a, *y = b;
   const int order = compare_indices(a, b);

   return order ? order
                : (x->place.offset_B > y->place.offset_B) - (x->place.offset_B < y->place.offset_B);
}

static const struct gp_late_result *
peek_late(const struct gp_result_order *self)
{
   const struct gp_array *late = &self->capture->late_results;

   return gp_array_get(late, struct gp_late_result, self->next_late);
}

/* Whether there is another turn. */
static bool
peek_turn(const struct gp_result_order *self, uint64_t *number)
{
   const struct gp_late_result *late = peek_late(self);

   *number = late ? late->turn : UINT64_MAX;
   if (self->ahead.kind)
      *number = MIN2(*number, self->ahead.result.turn);
   return late || self->ahead.kind;
}

static int
load_turn(struct gp_result_order *self, uint64_t number)
{
   struct turn *turn = &self->turns[number % self->capture->info.num_passes];
   const struct gp_late_result *late;
   int result = 0;

   turn->number = number;
   for (uint32_t i = 0; i < NUM_FAMILIES; i++) {
      turn->keys[i].size_B = turn->num_given[i] = 0;
      turn->first_indices[i] = UINT64_MAX;
   }

   while (!result && self->ahead.kind && self->ahead.result.turn == number) {
      result = add_key(self, turn, &self->ahead.result, self->ahead_place, false);
      if (!result)
         result = read_ahead(self, number);
   }
   for (; !result && (late = peek_late(self)) && late->turn == number; self->next_late++) {
      result = read_at(self, turn, late->place);
      if (!result)
         result = add_key(self, turn, &turn->entry.result, late->place, true);
   }

   for (struct gp_array *keys = turn->keys; keys < turn->keys + NUM_FAMILIES; keys++) {
      if (gp_sort_large(keys->data, gp_array_count(keys, struct key), sizeof(struct key),
                        compare_keys))
         return gp_fail_no_memory(&self->capture->log);
   }
   return result;
}

/* A pass that has no turn in the rotation keeps its earlier one. */
static int
load_rotation(struct gp_result_order *self, uint64_t first_turn)
{
   uint64_t number;
   int result = 0;

   self->first_turn = first_turn;
   self->num_done = 0;
   while (!result && peek_turn(self, &number) &&
          number - first_turn < self->capture->info.num_passes)
      result = load_turn(self, number);
   return result;
}

static bool
begins_before(const struct key *a, const struct key *b)
{
   return a->submit != b->submit ? a->submit < b->submit : a->begin_ticks < b->begin_ticks;
}

/* Make the earliest that is left of a turn the latest range, if there is one. */
static bool
take_key(struct gp_result_order *self, struct turn *turn)
{
   self->key = NULL;
   for (uint32_t i = 0; i < NUM_FAMILIES; i++) {
      if (turn->num_given[i] == gp_array_count(&turn->keys[i], struct key))
         continue;

      const struct key *key = gp_array_at(&turn->keys[i], struct key, turn->num_given[i]);
      if (!self->key || begins_before(key, self->key)) {
         self->key = key;
         self->family = i;
      }
   }

   self->turn = turn;
   turn->num_given[self->family] += self->key != NULL;
   return self->key;
}

int
gp_result_order_next(struct gp_result_order *self, const struct gp_range **out)
{
   const uint32_t num_passes = self->capture->info.num_passes;
   uint64_t number;
   int result = 0;

   *out = NULL;
   while (!result) {
      for (; self->num_done < num_passes; self->num_done++) {
         struct turn *turn =
            &self->turns[(self->first_turn % num_passes + self->num_done) % num_passes];

         if (take_key(self, turn)) {
            *out = &turn->entry.result;
            return read_at(self, turn, self->key->place);
         }
      }
      if (!peek_turn(self, &number))
         break;
      result = load_rotation(self, number);
   }
   return result;
}

int
gp_result_order_match(struct gp_result_order *self, uint32_t pass, const struct gp_range **out)
{
   struct turn *other = &self->turns[pass];
   const struct gp_array *keys = &other->keys[self->family];
   const uint64_t own = self->turn->number;

   *out = NULL;
   if (!keys->size_B ||
       MAX2(own, other->number) - MIN2(own, other->number) >= self->capture->info.num_passes)
      return 0;

   /* Submits have only their place to go by, and that says nothing where a turn has more of them.
    */
   if (self->family == GPUPROF_RANGE_SUBMIT &&
       keys->size_B != self->turn->keys[self->family].size_B)
      return 0;

   const struct key wanted = {self->key->index - self->turn->first_indices[self->family] +
                              other->first_indices[self->family]};
   const struct key *key = bsearch(&wanted, keys->data, gp_array_count(keys, struct key),
                                   sizeof(struct key), compare_indices);
   if (!key || key->hash != self->key->hash)
      return 0;

   *out = &other->entry.result;
   return read_at(self, other, key->place);
}

void
gp_result_order_destroy(struct gp_result_order *self)
{
   if (!self)
      return;

   for (uint32_t pass = 0; pass < self->capture->info.num_passes; pass++) {
      gp_array_finish(&self->turns[pass].cursor.buffer);
      for (uint32_t i = 0; i < NUM_FAMILIES; i++)
         gp_array_finish(&self->turns[pass].keys[i]);
   }
   gp_array_finish(&self->cursor.buffer);
   free(self);
}

/* SPDX-License-Identifier: MIT */

/* Decides which ranges are the same: in two frames of a capture, and in two captures. A range is
 * known by its kind, its labels, its pipeline and its place among those that share all three.
 * Its size is no part of that.
 */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/diff/diff.h"
#include "tools/lookup.h"
#include "tools/text.h"

/* A longer path keeps its end. Ranges stay apart, as they have different parents. */
#define MAX_PATH_B 2048

/* A file may claim any depth. A deeper label is nobody's parent. */
#define MAX_DEPTH 1024

static bool
is_work(const struct gpuprof_range *row)
{
   return row->kind == GPUPROF_RANGE_DRAW || row->kind == GPUPROF_RANGE_DISPATCH;
}

static bool
ends_with(const char *text, const char *end)
{
   return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* Not every label has a row, so the one that is open may not be that of a draw. */
static uint32_t
find_parent(const struct diff *diff, const struct matcher *matcher, const struct gpuprof_range *row)
{
   if (!row->depth || row->depth > gp_array_count(&matcher->labels, uint32_t))
      return WHOLE;

   const uint32_t parent = *gp_array_at(&matcher->labels, uint32_t, row->depth - 1);
   return !is_work(row) || ends_with(diff_get_range(diff, parent)->path, row->name) ? parent
                                                                                    : WHOLE;
}

static char *
make_path(const struct diff *diff, uint32_t parent, const struct gpuprof_range *row)
{
   const char *outer = diff_get_range(diff, parent)->path;

   if (is_work(row))
      return must(strdup(parent ? outer : row->depth ? row->name : ""));
   if (strlen(outer) > MAX_PATH_B)
      outer = "...";
   return format_string("%s%s%s", outer, parent ? " > " : "", row->name);
}

static char *
name_pipeline(const struct gpuprof_range *row)
{
   if (is_work(row) && !*row->pipeline_name && row->has_pipeline)
      return format_string("0x%016" PRIx64, row->pipeline_hash);
   return must(strdup(is_work(row) ? row->pipeline_name : ""));
}

/* Count one more in a period, from 1 again if that is another than last time. */
static uint64_t
count_in_period(uint64_t *count, uint64_t *last_period, uint64_t period)
{
   *count = *last_period == period ? *count + 1 : 1;
   *last_period = period;
   return *count;
}

static void
open_label(struct matcher *matcher, uint32_t depth, uint32_t range)
{
   const size_t outer_B = depth * sizeof(range);

   matcher->labels.size_B = MIN2(matcher->labels.size_B, outer_B);
   must(gp_array_grow(&matcher->labels, outer_B + sizeof(range) - matcher->labels.size_B));
   *gp_array_at(&matcher->labels, uint32_t, depth) = range;
}

uint32_t
diff_match_range(struct diff *diff, enum side side, struct matcher *matcher,
                 const struct gpuprof_range *row, uint64_t period)
{
   const uint64_t stamp = period * NUM_SIDES + side;
   const uint32_t parent = find_parent(diff, matcher, row);
   struct diff_range key = {
      .kind = get_range_kind_name(row->kind),
      .path = make_path(diff, parent, row),
      .pipeline = name_pipeline(row),
      .parent = parent,
      .depth = 1 + row->depth + is_work(row),
      .place = 1,
   };

   uint32_t index = diff_find_range(diff, side, &key);
   struct diff_range *eldest = diff_get_range(diff, index);
   key.eldest = index;
   key.place = count_in_period(&eldest->num_places, &eldest->period, stamp);
   eldest->max_places = MAX2(eldest->max_places, key.place);
   if (key.place > 1)
      index = diff_find_range(diff, side, &key);

   if (is_work(row)) {
      /* Where labels have no rows, a draw's position is among those of the whole period. */
      struct diff_range *range = diff_get_range(diff, index), *outer = diff_get_range(diff, parent);
      const uint64_t position = count_in_period(&outer->num_works, &outer->work_period, stamp);

      range->position[side] = parent || !row->depth ? position : key.place;
   } else if (row->kind == GPUPROF_RANGE_LABEL && row->depth < MAX_DEPTH) {
      open_label(matcher, row->depth, index);
   }
   free(key.path);
   free(key.pipeline);
   return index;
}

/* The ranges, of uint32_t, that could be each other's match but are on one side only. */
struct leftovers {
   struct gp_array ranges[NUM_SIDES];
};

static void
join(struct diff *diff, uint32_t old_index, uint32_t new_index)
{
   struct diff_range *to = diff_get_range(diff, new_index);

   range_move_side(diff_get_range(diff, old_index), to, OLD);
   to->has_new_pipeline = true;
}

/* Join in order, wherever both sides have equally many. */
static void
join_leftovers(struct diff *diff, bool by_position)
{
   struct gp_array groups = {0};
   struct gp_map keys = {0};

   for (uint32_t i = 0; i < gp_array_count(&diff->ranges, struct diff_range); i++) {
      const struct diff_range *range = diff_get_range(diff, i);
      const enum side side = range->is_in[NEW] ? NEW : OLD;
      if (range->is_in[OLD] == range->is_in[NEW] || !range->position[side])
         continue;

      char *key = format_string("%s %" PRIu32 " %" PRIu64 " %s", range->kind, range->parent,
                                by_position ? range->position[side] : 0, range->path);
      struct leftovers *group = find_or_add(&keys, key, strlen(key), &groups, sizeof(*group));
      *(uint32_t *)must(gp_array_add(&group->ranges[side], uint32_t)) = i;
      free(key);
   }

   gp_array_foreach(&groups, struct leftovers, group) {
      const uint32_t *olds = group->ranges[OLD].data, *news = group->ranges[NEW].data;
      const size_t count = gp_array_count(&group->ranges[OLD], uint32_t);

      for (size_t i = 0; count == gp_array_count(&group->ranges[NEW], uint32_t) && i < count; i++)
         join(diff, olds[i], news[i]);
      gp_array_finish(&group->ranges[OLD]);
      gp_array_finish(&group->ranges[NEW]);
   }
   gp_array_finish(&groups);
   gp_map_finish(&keys);
}

void
diff_match_new_pipelines(struct diff *diff)
{
   join_leftovers(diff, false);
   join_leftovers(diff, true);
}

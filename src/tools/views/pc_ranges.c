/* SPDX-License-Identifier: MIT */

/* The dispatches of a capture of PC samples. */

#include <inttypes.h>
#include <string.h>

#include "tools/code/pc_clock.h"
#include "tools/code/pc_survey.h"
#include "tools/lookup.h"
#include "tools/text.h"

struct dispatch {
   uint64_t id;
   uint64_t num_samples;
   /* The capture has its packet, and so the rest. rocprofv3's CSV has none. */
   bool is_described;
   bool is_timed;
   uint32_t gpu;
   uint64_t queued_ns;
   const char *name;
   uint32_t grid[3];
   uint32_t group[3];
};

struct tally {
   struct symbols symbols;
   struct gp_map ids;
   struct gp_array dispatches;
   /* The last that was found; samples come in runs. */
   struct dispatch *last;
   uint64_t num_samples;
   uint64_t num_loose;
   struct pc_clock clock;
};

static struct dispatch *
find_dispatch(struct tally *tally, uint64_t id)
{
   if (!tally->last || tally->last->id != id) {
      tally->last =
         find_or_add(&tally->ids, &id, sizeof(id), &tally->dispatches, sizeof(*tally->last));
      tally->last->id = id;
   }
   return tally->last;
}

static int
add_sample(void *data, const struct gpuprof_pc_sample *sample)
{
   struct tally *tally = data;
   uint64_t time_ns;

   pc_clock_read_sample(&tally->clock, sample, &time_ns);
   tally->num_samples++;
   if (sample->dispatch)
      find_dispatch(tally, sample->dispatch)->num_samples++;
   else
      tally->num_loose++;
   return 0;
}

static int
add_dispatch(void *data, uint32_t gpu, const struct gpuprof_pc_dispatch *packet)
{
   struct tally *tally = data;
   struct dispatch *dispatch = find_dispatch(tally, packet->id);

   dispatch->is_described = true;
   dispatch->gpu = gpu;
   dispatch->name = symbols_get_name(&tally->symbols, packet->code, packet->vaddr);
   memcpy(dispatch->grid, packet->grid, sizeof(dispatch->grid));
   memcpy(dispatch->group, packet->group, sizeof(dispatch->group));

   dispatch->is_timed = pc_clock_read_dispatch(&tally->clock, gpu, packet, &dispatch->queued_ns);
   return 0;
}

static int
compare_ids(const void *left, const void *right)
{
   const struct dispatch *a = left, *b = right;

   return (a->id > b->id) - (a->id < b->id);
}

/* clang-format off */
static const struct column columns[] = {
   {"index"}, {"kind"}, {"name"}, {"flags"}, {"samples"}, {"percent"}, {"gpu"}, {"queued_ns"},
   {"grid_x"}, {"grid_y"}, {"grid_z"}, {"group_x"}, {"group_y"}, {"group_z"},
};
/* clang-format on */

static void
add_row(struct table *table, const struct tally *tally, const struct dispatch *dispatch,
        uint32_t flags)
{
   const bool is_described = dispatch->is_described;
   const struct cell cells[ARRAY_SIZE(columns)] = {
      integer_cell(dispatch->id),
      text_cell(get_range_kind_name(GPUPROF_RANGE_DISPATCH)),
      name_cell(dispatch->name),
      flags_cell(flags),
      integer_cell(dispatch->num_samples),
      number_cell(get_share_percent(dispatch->num_samples, tally->num_samples)),
      cell_if(is_described, integer_cell(dispatch->gpu)),
      cell_if(dispatch->is_timed, integer_cell(dispatch->queued_ns - tally->clock.start_ns)),
      cell_if(is_described, integer_cell(dispatch->grid[0])),
      cell_if(is_described, integer_cell(dispatch->grid[1])),
      cell_if(is_described, integer_cell(dispatch->grid[2])),
      cell_if(is_described, integer_cell(dispatch->group[0])),
      cell_if(is_described, integer_cell(dispatch->group[1])),
      cell_if(is_described, integer_cell(dispatch->group[2])),
   };
   table_add_row(table, cells);
}

/* Returns a status. */
static int
show_tally(const struct view_input *input, struct table *table, struct tally *tally,
           const struct pc_losses *losses)
{
   const size_t count = gp_array_count(&tally->dispatches, struct dispatch);

   const int status = table_begin(table, columns, ARRAY_SIZE(columns), false);
   if (status)
      return status;

   sort_array(&tally->dispatches, sizeof(struct dispatch), compare_ids);
   for (size_t i = 0; i < count && !ferror(table->file); i++)
      add_row(table, tally, gp_array_at(&tally->dispatches, struct dispatch, i), losses->flags);
   table_end(table);

   if (tally->num_loose) {
      say("%s has %" PRIu64 " sample%s of no known dispatch; --view hotspots counts those too",
          input->path, tally->num_loose, plural(tally->num_loose));
   }
   warn_of_losses(input, losses);
   return STATUS_DONE;
}

int
view_pc_ranges(const struct view_input *input, struct table *table)
{
   static const struct gpuprof_pc_visitor visitor = {sizeof(visitor), add_sample, add_dispatch};
   struct tally tally = {{input->capture}, .clock = make_pc_clock(input->capture)};
   struct pc_losses losses;

   if (input->per && input->per != GP_PER_DRAW)
      return fail(STATUS_FAILED, "the only ranges of %s are dispatches; drop --per", input->path);

   int status = visit_pc_samples(input->capture, &visitor, &tally, &losses);
   if (!status)
      status = show_tally(input, table, &tally, &losses);

   gp_array_finish(&tally.dispatches);
   gp_map_finish(&tally.ids);
   symbols_finish(&tally.symbols);
   return status;
}

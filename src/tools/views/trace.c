/* SPDX-License-Identifier: MIT */

/* The views that give a row for each thing that a thread trace holds, as it is decoded. */

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include <gpuprof/trace.h>

#include "tools/message.h"
#include "tools/text.h"
#include "tools/views/view.h"

#define MAX_OWN_COLUMNS 16
#define BYTES_PER_MIB   (1u << 20)

struct trace_view {
   /* Those that say which job a row is of follow them. */
   struct column columns[MAX_OWN_COLUMNS];
   struct gpuprof_trace_visitor visitor;
   /* What a trace that gives no rows lacks. */
   const char *subject;
};

struct listing {
   const struct gpuprof_capture_info *info;
   struct table *table;
   uint32_t num_own_columns;
   struct gpuprof_trace_piece piece;
   /* The row. The cells after the view's own stay the same for a whole piece. */
   struct cell cells[MAX_OWN_COLUMNS + 3];
};

static struct cell
time_cell(uint64_t time)
{
   return cell_if(time != GPUPROF_UNKNOWN_TIME, integer_cell(time));
}

static struct cell
hex_cell(uint64_t value, char text[VALUE_TEXT_B])
{
   snprintf(text, VALUE_TEXT_B, "0x%" PRIx64, value);
   return text_cell(text);
}

static int
begin_piece(void *data, const struct gpuprof_trace_piece *piece)
{
   struct listing *listing = data;
   struct cell *cells = listing->cells + listing->num_own_columns;

   listing->piece = *piece;
   cells[0] = integer_cell(piece->job);
   cells[1] = cell_if(listing->info->has_frames, integer_cell(piece->frame));
   cells[2] = cell_if(listing->info->has_submits, integer_cell(piece->submit));
   return 0;
}

static int
send_row(struct listing *listing)
{
   table_add_row(listing->table, listing->cells);
   return ferror_unlocked(listing->table->file) ? -EPIPE : 0;
}

static int
add_row(struct listing *listing, const struct cell *own_cells)
{
   memcpy(listing->cells, own_cells, listing->num_own_columns * sizeof(*own_cells));
   return send_row(listing);
}

uint32_t
count_overflows(const struct gpuprof_capture *capture, uint64_t *needed_size_MiB)
{
   const struct gpuprof_trace_piece *piece;
   uint64_t size_B = 0;
   uint32_t count = 0;

   for (uint32_t i = 0; (piece = gpuprof_capture_get_trace_piece(capture, i)); i++) {
      size_B = MAX2(size_B, piece->needed_size_B);
      count += piece->needed_size_B > 0;
   }
   *needed_size_MiB = MAX2(size_B / BYTES_PER_MIB + !!(size_B % BYTES_PER_MIB), 1);
   return count;
}

void
warn_of_overflow(const struct view_input *input)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(input->capture);
   uint64_t size_MiB;
   const uint32_t count = count_overflows(input->capture, &size_MiB);

   if (count) {
      say("%s: %u of the trace's buffers filled up, so later work is missing; record with "
          "--buffer-size %" PRIu64 "M or more",
          input->path, count, size_MiB);
   } else if (info->flags & GPUPROF_FLAG_TRUNCATED && info->num_trace_pieces &&
              !info->num_defects) {
      say("%s is truncated, so later work is missing", input->path);
   }
}

static int
show_trace(const struct view_input *input, struct table *table, const struct trace_view *view)
{
   struct listing listing = {gpuprof_capture_get_info(input->capture), table};
   struct gpuprof_trace_totals totals = {sizeof(totals)};
   struct gpuprof_trace_visitor visitor = view->visitor;
   struct column columns[MAX_OWN_COLUMNS + 3];
   uint32_t count;

   if (!listing.info->num_trace_pieces)
      return fail(STATUS_FAILED, "%s has no thread trace; record with --trace", input->path);

   for (count = 0; view->columns[count].name; count++)
      columns[count] = view->columns[count];
   listing.num_own_columns = count;
   columns[count++] = (struct column){"job", .for_programs = listing.info->num_jobs < 2};
   columns[count++] = (struct column){"frame", .for_programs = !listing.info->has_frames};
   columns[count++] = (struct column){"submit", .for_programs = !listing.info->has_submits};

   const int status = table_begin(table, columns, count, false);
   if (status)
      return status;

   const uint64_t num_earlier_rows = table->num_rows;
   visitor.struct_size = sizeof(visitor);
   visitor.begin_piece = begin_piece;
   const int result = gpuprof_capture_decode_trace(input->capture, &visitor, &listing, &totals);
   table_end(table);

   if (!result && table->num_rows == num_earlier_rows)
      say("the trace in %s has no %s%s", input->path, view->subject,
          input->filter ? " in the chosen part" : "");
   if (totals.flags & GPUPROF_FLAG_LOST && !listing.info->num_defects) {
      say("%s: tokens were lost or waves were switched out, so rows may be missing and counts "
          "may be wrong",
          input->path);
   }
   warn_of_overflow(input);
   return result ? STATUS_FAILED : totals.num_damaged_pieces ? STATUS_DAMAGED : STATUS_DONE;
}

static int
add_wave(void *data, const struct gpuprof_wave *wave)
{
   static const char *const stages[GPUPROF_STAGE_UNKNOWN] = {
      [GPUPROF_STAGE_VS] = "vs", [GPUPROF_STAGE_HS] = "hs", [GPUPROF_STAGE_GS] = "gs",
      [GPUPROF_STAGE_PS] = "ps", [GPUPROF_STAGE_CS] = "cs",
   };
   struct listing *listing = data;
   struct cell *cell = listing->cells;

   /* There are millions of these rows, so they are written in place. */
   *cell++ = integer_cell(listing->piece.se);
   *cell++ = integer_cell(wave->sa);
   *cell++ = integer_cell(wave->cu);
   *cell++ = integer_cell(wave->simd);
   *cell++ = integer_cell(wave->slot);
   *cell++ = time_cell(wave->begin);
   *cell++ = time_cell(wave->end);
   *cell++ = cell_if(wave->is_traced, integer_cell(wave->num_instructions));
   *cell++ = flags_cell(wave->flags | listing->piece.flags);
   *cell = name_cell(wave->stage < GPUPROF_STAGE_UNKNOWN ? stages[wave->stage] : NULL);
   return send_row(listing);
}

int
view_waves(const struct view_input *input, struct table *table)
{
   static const struct trace_view view = {
      {{"se"},
       {"sa"},
       {"cu"},
       {"simd"},
       {"slot"},
       {"begin"},
       {"end"},
       {"insts"},
       {"flags"},
       {"stage"}},
      {.end_wave = add_wave},
      "waves",
   };

   return show_trace(input, table, &view);
}

static int
add_occupancy(void *data, uint64_t time, uint32_t num_waves)
{
   struct listing *listing = data;

   const struct cell cells[MAX_OWN_COLUMNS] = {
      integer_cell(listing->piece.se),
      integer_cell(time),
      integer_cell(num_waves),
      flags_cell(listing->piece.flags),
   };
   return add_row(listing, cells);
}

int
view_occupancy(const struct view_input *input, struct table *table)
{
   static const struct trace_view view = {
      {{"se"}, {"time"}, {"waves"}, {"flags"}},
      {.occupancy = add_occupancy},
      "waves",
   };

   return show_trace(input, table, &view);
}

enum marker_member {
   HAS_CODE = 1 << 0,
   HAS_COMMAND_BUFFER = 1 << 1,
   HAS_INDEX = 1 << 2,
   HAS_ID = 1 << 3,
   HAS_ADDRESS = 1 << 4,
   /* In the id. */
   HAS_TICKS = 1 << 5,
};

static const struct {
   const char *name;
   uint32_t members;
} marker_kinds[] = {
   [GPUPROF_MARKER_COMMAND_BUFFER_BEGIN] = {"command-buffer-begin",
                                            HAS_CODE | HAS_COMMAND_BUFFER | HAS_ID},
   [GPUPROF_MARKER_COMMAND_BUFFER_END] = {"command-buffer-end", HAS_COMMAND_BUFFER | HAS_ID},
   [GPUPROF_MARKER_CALL_BEGIN] = {"call-begin", HAS_CODE},
   [GPUPROF_MARKER_CALL_END] = {"call-end", HAS_CODE},
   [GPUPROF_MARKER_WORK] = {"work", HAS_CODE | HAS_COMMAND_BUFFER | HAS_INDEX},
   [GPUPROF_MARKER_WORK_LAUNCHED] = {"work-launched"},
   [GPUPROF_MARKER_BARRIER_BEGIN] = {"barrier-begin", HAS_CODE | HAS_COMMAND_BUFFER},
   [GPUPROF_MARKER_BARRIER_END] = {"barrier-end", HAS_COMMAND_BUFFER},
   [GPUPROF_MARKER_PIPELINE_BIND] = {"pipeline-bind", HAS_CODE | HAS_COMMAND_BUFFER | HAS_ID},
   [GPUPROF_MARKER_LABEL_BEGIN] = {"label-begin"},
   [GPUPROF_MARKER_LABEL_END] = {"label-end"},
   [GPUPROF_MARKER_LABEL_INSERT] = {"label-insert"},
   [GPUPROF_MARKER_ROC_ENABLE] = {"roc-enable", HAS_CODE},
   [GPUPROF_MARKER_CODE_LOAD] = {"code-load", HAS_CODE | HAS_ID | HAS_ADDRESS},
   [GPUPROF_MARKER_CODE_UNLOAD] = {"code-unload", HAS_ID},
   [GPUPROF_MARKER_REALTIME] = {"realtime", HAS_TICKS},
   [GPUPROF_MARKER_AGENT_INFO] = {"agent-info", HAS_CODE | HAS_ID},
};

static int
add_marker_row(struct listing *listing, uint64_t time, const struct gpuprof_marker *marker)
{
   const bool is_known = marker->kind < ARRAY_SIZE(marker_kinds);
   const uint32_t members = is_known ? marker_kinds[marker->kind].members : 0;
   char id[VALUE_TEXT_B], address[VALUE_TEXT_B];

   const struct cell cells[MAX_OWN_COLUMNS] = {
      integer_cell(listing->piece.se),
      integer_cell(time),
      text_cell(is_known ? marker_kinds[marker->kind].name : "unknown"),
      cell_if(members & HAS_CODE, integer_cell(marker->code)),
      cell_if(members & HAS_COMMAND_BUFFER, integer_cell(marker->command_buffer)),
      cell_if(members & HAS_INDEX, integer_cell(marker->index)),
      cell_if(members & HAS_ID, hex_cell(marker->id, id)),
      cell_if(members & HAS_ADDRESS, hex_cell(marker->address, address)),
      cell_if(members & HAS_ADDRESS, integer_cell(marker->size_B)),
      cell_if(marker->has_groups, integer_cell(marker->groups[0])),
      cell_if(marker->has_groups, integer_cell(marker->groups[1])),
      cell_if(marker->has_groups, integer_cell(marker->groups[2])),
      cell_if(members & HAS_TICKS, integer_cell(marker->id)),
      cell_if(marker->text && *marker->text, text_cell(marker->text)),
      flags_cell(listing->piece.flags),
   };
   return add_row(listing, cells);
}

/* Stamps come through add_stamp(), whether a marker or the hardware itself wrote them. */
static int
add_marker(void *data, uint64_t time, const struct gpuprof_marker *marker)
{
   return marker->kind == GPUPROF_MARKER_REALTIME ? 0 : add_marker_row(data, time, marker);
}

static int
add_stamp(void *data, uint64_t time, uint64_t ticks)
{
   const struct gpuprof_marker marker = {.kind = GPUPROF_MARKER_REALTIME, .id = ticks};

   return add_marker_row(data, time, &marker);
}

int
view_markers(const struct view_input *input, struct table *table)
{
   static const struct trace_view view = {
      {{"se"},
       {"time"},
       {"kind"},
       {"code"},
       {"command_buffer"},
       {"index"},
       {"id"},
       {"address"},
       {"size"},
       {"groups_x"},
       {"groups_y"},
       {"groups_z"},
       {"ticks"},
       {"text"},
       {"flags"}},
      {.marker = add_marker, .realtime = add_stamp},
      "markers or real-time stamps",
   };

   return show_trace(input, table, &view);
}

static int
add_counters(void *data, const struct gpuprof_trace_counters *counters)
{
   const uint32_t count = ARRAY_SIZE(counters->values);
   struct listing *listing = data;
   int result = 0;

   for (uint32_t i = 0; !result && i < count; i++) {
      const struct cell cells[MAX_OWN_COLUMNS] = {
         integer_cell(listing->piece.se),   integer_cell(counters->cu),
         integer_cell(counters->time),      integer_cell(counters->bank * count + i),
         integer_cell(counters->values[i]), flags_cell(listing->piece.flags),
      };
      result = add_row(listing, cells);
   }
   return result;
}

int
view_trace_counters(const struct view_input *input, struct table *table)
{
   static const struct trace_view view = {
      {{"se"}, {"cu"}, {"time"}, {"counter"}, {"value"}, {"flags"}},
      {.counters = add_counters},
      "counters of its own; for sampled ones, see --view samples",
   };

   return show_trace(input, table, &view);
}

/* SPDX-License-Identifier: MIT */

#include "script.h"

#include <stdlib.h>

#include "unit.h"

#define MAX_WAVES 16

enum {
   SERIES_HITS,
   SERIES_RATE,
   SERIES_REQUESTS,
};

static char log_text[4096];

static const struct {
   const char *word;
   struct gpuprof_marker marker;
} markers[] = {
   {"draw", {.kind = GPUPROF_MARKER_WORK, .code = GPUPROF_WORK_DRAW_INDEXED}},
   {"dispatch",
    {.kind = GPUPROF_MARKER_WORK,
     .code = GPUPROF_WORK_DISPATCH,
     .has_groups = true,
     .groups = {2, 3, 4}}},
   {"copy", {.kind = GPUPROF_MARKER_WORK, .code = GPUPROF_WORK_INTERNAL}},
   {"bind", {.kind = GPUPROF_MARKER_PIPELINE_BIND, .code = 1}},
   {"push", {.kind = GPUPROF_MARKER_LABEL_BEGIN}},
   {"pop", {.kind = GPUPROF_MARKER_LABEL_END}},
   {"begin", {.kind = GPUPROF_MARKER_COMMAND_BUFFER_BEGIN}},
   {"end", {.kind = GPUPROF_MARKER_COMMAND_BUFFER_END}},
   {"barrier", {.kind = GPUPROF_MARKER_BARRIER_END}},
};

static const char *const stages[] = {
   [GPUPROF_STAGE_VS] = "vs", [GPUPROF_STAGE_HS] = "hs", [GPUPROF_STAGE_GS] = "gs",
   [GPUPROF_STAGE_PS] = "ps", [GPUPROF_STAGE_CS] = "cs", [GPUPROF_STAGE_UNKNOWN] = "wave",
};

struct player {
   const struct gpuprof_trace_visitor *visitor;
   void *data;
   struct gpuprof_wave waves[MAX_WAVES];
   uint32_t num_waves;
   bool is_cut;
   uint64_t time;
};

static void
play_item(struct player *player, char *item)
{
   const struct gpuprof_trace_visitor *visitor = player->visitor;
   char *rest;
   const uint64_t time = player->time = strtoull(strtok_r(item, " ", &rest), NULL, 0);
   const char *word = strtok_r(NULL, " ", &rest);
   const uint64_t number = strtoull(rest, NULL, 0);

   for (size_t i = 0; i < ARRAY_SIZE(markers); i++) {
      struct gpuprof_marker marker = markers[i].marker;

      marker.id = number;
      marker.text = marker.kind == GPUPROF_MARKER_LABEL_BEGIN ? rest : NULL;
      if (strcmp(word, markers[i].word) == 0)
         assert_int_equal(visitor->marker(player->data, time, &marker), 0);
   }
   for (size_t i = 0; i < ARRAY_SIZE(stages); i++) {
      struct gpuprof_wave wave = {.stage = i, .begin = time, .end = GPUPROF_UNKNOWN_TIME};
      if (strcmp(word, stages[i]) != 0)
         continue;

      assert_true(player->num_waves < MAX_WAVES);
      assert_int_equal(visitor->begin_wave(player->data, &wave), 0);
      wave.end = number;
      player->waves[player->num_waves++] = wave;
   }

   const struct gpuprof_trace_event event = {time, GPUPROF_EVENT_WORK_LAUNCHED};
   if (strcmp(word, "event") == 0)
      assert_int_equal(visitor->event(player->data, &event), 0);
   if (strcmp(word, "stamp") == 0)
      assert_int_equal(visitor->realtime(player->data, time, number), 0);
   player->is_cut |= strcmp(word, "cut") == 0;
}

static int
decode(const struct gpuprof_capture *capture, uint32_t first, uint32_t end,
       const struct gpuprof_trace_visitor *visitor, void *data, struct gpuprof_trace_totals *totals)
{
   for (uint32_t i = first; i < end; i++) {
      const struct gp_piece *piece = gp_array_at(&capture->trace.pieces, struct gp_piece, i);
      struct player player = {visitor, data};
      char *text = strdup(piece->path), *rest = text;

      assert_int_equal(visitor->begin_piece(data, &piece->info), 0);
      for (char *item; (item = strsep(&rest, ",")) && *item;)
         play_item(&player, item);
      for (uint32_t wave = 0; wave < player.num_waves; wave++) {
         assert_int_equal(visitor->end_wave(data, &player.waves[wave]), 0);
         player.time = MAX2(player.time, player.waves[wave].end);
      }
      assert_int_equal(visitor->end_piece(data, player.time, player.is_cut ? GPUPROF_FLAG_LOST : 0),
                       0);

      totals->num_waves += player.num_waves;
      totals->num_damaged_pieces += player.is_cut;
      free(text);
   }
   return 0;
}

/* One at a time, so that every job spans several batches. */
static int
read_sample(const struct gpuprof_capture *capture, struct gp_rows *rows)
{
   const struct script_sample *sample =
      (const struct script_sample *)capture->data + rows->cursor.sample;

   rows->num_rows = sample->ticks != 0;
   rows->cursor.sample += rows->num_rows;
   rows->ticks[0] = sample->ticks;
   rows->duration_ticks[0] = sample->duration_ticks;
   rows->flags[0] = 0;
   rows->series[SERIES_HITS][0] = sample->hits;
   rows->series[SERIES_RATE][0] = 100 * sample->hits / sample->requests;
   rows->series[SERIES_REQUESTS][0] = sample->requests;
   return 0;
}

static void
keep_message(void *data, enum gpuprof_log_level level, const char *text)
{
   const size_t length = strlen(log_text);

   snprintf(log_text + length, sizeof(log_text) - length, "%s\n", text);
}

const char *
script_get_log(void)
{
   return log_text;
}

struct gpuprof_capture *
script_open(const struct script_piece *pieces, const struct script_sample *samples)
{
   static const struct gp_format format = {.read = read_sample};
   static const struct gp_series series[] = {
      [SERIES_HITS] = {{"hits", "", "", "", GPUPROF_UNIT_ITEMS}, false, GP_NO_SERIES},
      [SERIES_RATE] = {{"rate", "", "", "", GPUPROF_UNIT_PERCENT}, false, SERIES_REQUESTS},
      [SERIES_REQUESTS] = {{"requests", "", "", "", GPUPROF_UNIT_ITEMS}, true, GP_NO_SERIES},
   };
   const struct gpuprof_log log = {keep_message};
   struct gpuprof_capture *capture;

   *log_text = '\0';
   assert_int_equal(gp_capture_create(&format, "script", &log, &capture), 0);
   capture->timestamp_hz = SCRIPT_HZ;
   capture->info.has_frames = capture->info.has_submits = true;
   capture->trace.decode = decode;

   for (; pieces->text; pieces++) {
      struct gp_piece *piece = gp_capture_add_piece(capture, &pieces->info);

      assert_non_null(piece);
      piece->path = pieces->text;
   }
   if (samples) {
      capture->data = samples;
      capture->layout.interval_clocks = SCRIPT_INTERVAL_CLOCKS;
      assert_int_equal(gp_array_append(&capture->series, series, sizeof(series)), 0);
   }
   return capture;
}

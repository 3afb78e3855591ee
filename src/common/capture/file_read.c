/* SPDX-License-Identifier: MIT */

/* Reads a .gpuprof file: all of it once to check and sum it, then its samples for rows. */

#include <inttypes.h>
#include <string.h>

#include "common/capture/file_pc.h"
#include "common/capture/file_scan.h"
#include "common/log.h"

struct loader {
   struct gpuprof_capture *capture;
   struct gp_file_state *state;
   /* The chunk at hand. A handler sets its damage to refuse it. */
   struct gp_file_chunk chunk;
   const uint8_t *payload;
   const struct gp_sample_times *times;
   const struct gp_pc_hits *hits;

   /* Bits of enum gp_chunk_type. */
   uint32_t seen;
   const char *catalog_text;
   const char *list;
   bool have_job;
   /* Samples, reports and results, as the end counts them. */
   uint64_t num_stored;
   struct gp_coverage coverage;
   struct gp_file_index index;
   struct gp_pc_count pc_count;
};

static int
keep_text(struct loader *loader, const char **text)
{
   const char *copy = gp_capture_copy_text(loader->capture, loader->payload, loader->chunk.size_B);
   if (!copy)
      return -ENOMEM;

   *text = copy;
   return 0;
}

static int
load_program(struct loader *loader)
{
   return keep_text(loader, &loader->capture->info.program);
}

static int
load_catalog(struct loader *loader)
{
   return keep_text(loader, &loader->catalog_text);
}

static int
load_counters(struct loader *loader)
{
   return keep_text(loader, &loader->list);
}

static int
load_chip(struct loader *loader)
{
   struct gpuprof_capture *capture = loader->capture;
   const char *name = (const char *)loader->payload;
   struct gpuprof_chip *chip = NULL;

   const struct gp_vendor *const *vendor = gp_vendors;
   while (*vendor && strncmp((*vendor)->name, name, GP_VENDOR_NAME_B) != 0)
      vendor++;

   if (*vendor) {
      (*vendor)->chip_from_bytes(name + GP_VENDOR_NAME_B, loader->chunk.size_B - GP_VENDOR_NAME_B,
                                 &capture->part_log, &chip);
   } else {
      gp_log(&capture->part_log, GPUPROF_LOG_ERROR, "this build does not support %.*s GPUs",
             GP_VENDOR_NAME_B, name);
   }
   gp_capture_set_chip(capture, chip);
   return 0;
}

static int
load_layout(struct loader *loader)
{
   struct gpuprof_capture *capture = loader->capture;
   const struct gp_layout *layout = &capture->layout;

   const int result = gp_file_load_layout(capture, &loader->chunk, (const void *)loader->payload);
   if (result || !layout->sample_size_B)
      return result;

   loader->state->after_layout_B =
      loader->chunk.offset_B + sizeof(struct gp_chunk_header) + loader->chunk.size_B;
   if (gp_layout_has_entries(layout))
      return 0;

   capture->sums = gp_capture_allocate(capture, layout->num_signals * sizeof(*capture->sums));
   return capture->sums ? 0 : -ENOMEM;
}

static int
load_set(struct loader *loader)
{
   return gp_file_load_set(loader->capture, &loader->chunk, (const void *)loader->payload);
}

static int
load_pass(struct loader *loader)
{
   if (!(loader->seen & BITFIELD_BIT(GP_CHUNK_SET)))
      return gp_file_refuse(&loader->chunk, "no sound set chunk comes before it");
   return gp_file_load_pass(loader->capture, &loader->chunk, (const void *)loader->payload);
}

/* These are only checked here. The survey takes them in. */
static int
load_entry(struct loader *loader)
{
   const struct gp_file_chunk *chunk = &loader->chunk;
   const struct gp_file_reports *reports = (const void *)loader->payload;

   if (!(loader->seen & BITFIELD_BIT(GP_CHUNK_SET)))
      return gp_file_refuse(&loader->chunk, "no sound set chunk comes before it");

   const char *damage =
      gp_file_check_entry(loader->capture, chunk->type, loader->payload, chunk->size_B);
   if (damage)
      return gp_file_refuse(&loader->chunk, damage);

   loader->num_stored += chunk->type == GP_CHUNK_REPORTS
                            ? reports->num_reports
                            : chunk->type == GP_CHUNK_RESULT || chunk->type == GP_CHUNK_RANGE;
   return 0;
}

/* A range says how many passes there are, in case the chunks of all the others are damaged. */
static int
load_range(struct loader *loader)
{
   const struct gp_file_range *range = (const void *)loader->payload;
   const int result =
      loader->capture->layout.set.for_queries && (loader->seen & BITFIELD_BIT(GP_CHUNK_SET))
         ? gp_file_count_passes(loader->capture, &loader->chunk, range->num_passes)
         : 0;

   return result || loader->chunk.damage ? result : load_entry(loader);
}

static int
load_clocks(struct loader *loader)
{
   struct gpuprof_capture *capture = loader->capture;
   const struct gp_file_clocks *stored = (const void *)loader->payload;

   if (loader->chunk.size_B >= sizeof(*stored) && !capture->info.has_suspended_ns) {
      capture->info.has_suspended_ns = true;
      capture->info.suspended_ns = stored->suspended_ns;
   }
   if (gp_layout_is_running(&capture->layout) && !capture->layout.set.for_queries)
      return load_entry(loader);
   if (loader->chunk.size_B < sizeof(stored->clocks))
      return gp_file_refuse(&loader->chunk, "it is too short");
   return gp_capture_add_clocks(capture, &stored->clocks);
}

static void
note_job(struct loader *loader, const struct gp_job *job)
{
   struct gpuprof_capture_info *info = &loader->capture->info;

   info->first_frame = loader->have_job ? MIN2(info->first_frame, job->frame) : job->frame;
   info->first_submit = loader->have_job ? MIN2(info->first_submit, job->submit) : job->submit;
   info->last_frame = MAX2(info->last_frame, job->frame);
   info->last_submit = MAX2(info->last_submit, job->submit);
   info->flags |= job->flags & GP_FLAGS_MASK;
   info->has_frames = info->has_submits = loader->have_job = true;
}

static int
load_samples(struct loader *loader)
{
   struct gpuprof_capture *capture = loader->capture;
   const struct gp_file_samples *samples = (const void *)loader->payload;

   if (!capture->sums)
      return gp_file_refuse(&loader->chunk, "no sound layout chunk comes before it");
   if (!gp_file_samples_fit(&capture->layout, samples, loader->chunk.size_B))
      return gp_file_refuse(&loader->chunk, "its size is not that of its samples");

   const struct gp_samples piece = gp_file_get_samples(samples);
   gp_coverage_add(&loader->coverage, &piece, loader->times, samples->end_ticks);
   gp_sample_times_append(&capture->times, loader->times);

   note_job(loader, &samples->job);
   if (!capture->info.start_ticks)
      capture->info.start_ticks = samples->begin_ticks;
   capture->info.num_samples += samples->num_samples;
   loader->num_stored += samples->num_samples;
   if (samples->first_sample == 0) {
      capture->info.num_jobs++;
      capture->info.num_short_jobs +=
         !samples->num_samples && !(samples->job.flags & GPUPROF_FLAG_LOST);
   }
   return 0;
}

static int
load_piece(struct loader *loader)
{
   const struct gp_file_piece *piece = (const void *)loader->payload;
   const int result = gp_file_index_piece(loader->capture, &loader->index, &loader->chunk, piece);

   if (!loader->chunk.damage)
      note_job(loader, &piece->job);
   return result;
}

static int
load_code(struct loader *loader)
{
   return gp_file_index_code(loader->capture, &loader->index, &loader->chunk,
                             (const void *)loader->payload);
}

static int
load_pc_chunk(struct loader *loader)
{
   const uint32_t num_codes = loader->capture->info.num_codes - loader->index.code_is_open;
   const int result =
      gp_file_load_pc_chunk(loader->capture, &loader->chunk, loader->payload, &loader->num_stored);

   if (result || loader->chunk.damage)
      return result;
   return gp_pc_count_take(&loader->pc_count, &loader->chunk, loader->payload, loader->hits,
                           num_codes);
}

static int
load_gap(struct loader *loader)
{
   const struct gp_file_gap *stored = (const void *)loader->payload;
   const struct gpuprof_gap gap = {
      .reason = (const char *)(stored + 1),
      .num_jobs = stored->num_jobs,
      .frame = stored->job.frame,
      .submit = stored->job.submit,
   };

   return gp_capture_add_gap(loader->capture, &gap);
}

static int
load_slow_frame(struct loader *loader)
{
   return gp_capture_add_slow_frame(loader->capture, (const void *)loader->payload);
}

static int
load_end(struct loader *loader)
{
   struct gpuprof_capture *capture = loader->capture;
   const struct gp_file_end *end = (const void *)loader->payload;

   capture->row_flags |= end->flags & GP_FLAGS_MASK;
   if (end->num_samples == loader->num_stored || capture->info.num_defects)
      return 0;

   capture->row_flags |= GPUPROF_FLAG_LOST;
   return gp_capture_add_defect(capture, "end", loader->chunk.offset_B,
                                "it counts %" PRIu64 " samples, but the file has %" PRIu64,
                                end->num_samples, loader->num_stored);
}

static const struct chunk_type {
   const char *name;
   uint32_t min_size_B;
   bool repeats;
   int (*load)(struct loader *loader);
} chunk_types[] = {
   [0] = {"unknown", 0, true, NULL},
   [GP_CHUNK_PROGRAM] = {"program", 0, false, load_program},
   [GP_CHUNK_CHIP] = {"chip", GP_VENDOR_NAME_B, false, load_chip},
   [GP_CHUNK_CATALOG] = {"catalog", 0, false, load_catalog},
   [GP_CHUNK_COUNTERS] = {"counters", 0, false, load_counters},
   [GP_CHUNK_LAYOUT] = {"layout", sizeof(struct gp_file_layout), false, load_layout},
   [GP_CHUNK_SAMPLES] = {"samples", sizeof(struct gp_file_samples), true, load_samples},
   [GP_CHUNK_GAP] = {"gap", sizeof(struct gp_file_gap), true, load_gap},
   [GP_CHUNK_END] = {"end", sizeof(struct gp_file_end), false, load_end},
   [GP_CHUNK_SET] = {"set", sizeof(struct gp_set), false, load_set},
   [GP_CHUNK_REPORTS] = {"reports", 0, true, load_entry},
   [GP_CHUNK_CLOCKS] = {"clocks", 0, true, load_clocks},
   [GP_CHUNK_SPAN] = {"span", 0, true, load_entry},
   [GP_CHUNK_RESULT] = {"result", 0, true, load_entry},
   [GP_CHUNK_TRACE] = {"trace", sizeof(struct gp_file_piece), true, load_piece},
   [GP_CHUNK_CODE] = {"code", sizeof(struct gp_file_code), true, load_code},
   [GP_CHUNK_PASS] = {"pass", sizeof(struct gp_file_pass) + sizeof(struct gp_file_layout), true,
                      load_pass},
   [GP_CHUNK_RANGE] = {"range", sizeof(struct gp_file_range), true, load_range},
   [GP_CHUNK_PC_SOURCE] = {"source", 0, true, load_pc_chunk},
   [GP_CHUNK_PC_LOAD] = {"load", 0, true, load_pc_chunk},
   [GP_CHUNK_PC_UNLOAD] = {"unload", 0, true, load_pc_chunk},
   [GP_CHUNK_PC_DISPATCH] = {"dispatch", 0, true, load_pc_chunk},
   [GP_CHUNK_PC_RECORDS] = {"records", 0, true, load_pc_chunk},
   [GP_CHUNK_SLOW_FRAME] = {"slow frame", sizeof(struct gp_file_slow_frame), true, load_slow_frame},
};

static int
load_chunk(void *data, const struct gp_scanned_chunk *scanned)
{
   struct loader *loader = data;

   loader->chunk = scanned->chunk;
   loader->payload = scanned->payload;
   loader->times = &scanned->times;
   loader->hits = &scanned->hits;

   struct gp_file_chunk *chunk = &loader->chunk;
   const uint32_t index = chunk->type < ARRAY_SIZE(chunk_types) ? chunk->type : 0;
   const struct chunk_type *type = &chunk_types[index];

   if (!chunk->damage && type->load) {
      int result;
      if (chunk->size_B < type->min_size_B)
         result = gp_file_refuse(&loader->chunk, "it is too short");
      else if (!type->repeats && (loader->seen & BITFIELD_BIT(index)))
         result = gp_file_refuse(&loader->chunk, "a capture has only one");
      else
         result = type->load(loader);
      if (result)
         return result;
   }

   if (!chunk->damage) {
      loader->seen |= BITFIELD_BIT(index);
      return 0;
   }
   if (!chunk->cut)
      loader->capture->row_flags |= GPUPROF_FLAG_LOST;
   return gp_capture_add_defect(loader->capture, type->name, chunk->offset_B, "%s", chunk->damage);
}

static int
read_version(const struct gpuprof_capture *capture, uint32_t *version)
{
   struct gp_file_header header;

   if (capture->size_B < sizeof(header))
      return gp_fail(&capture->log, -EINVAL, "%s ends inside its header", capture->path);

   const int result = gp_capture_read(capture, 0, &header, sizeof(header));
   if (result)
      return result;
   if (!header.version || header.version > GP_FILE_VERSION) {
      return gp_fail(&capture->log, -ENOTSUP,
                     "%s has format version %u, and this gpuprof reads versions 1 to %u",
                     capture->path, header.version, GP_FILE_VERSION);
   }
   *version = header.version;
   return 0;
}

static void
finish_trace(struct loader *loader)
{
   struct gpuprof_capture *capture = loader->capture;

   gp_file_index_finish(capture, &loader->index);
   capture->info.num_jobs = MAX2(capture->info.num_jobs, loader->index.num_jobs);
   gp_capture_set_decoder(capture);
}

static int
open_capture(struct gpuprof_capture *capture, const struct gpuprof_capture_desc *desc)
{
   struct gp_file_state *state = gp_capture_allocate(capture, sizeof(*state));
   if (!state)
      return -ENOMEM;
   capture->data = state;
   state->after_layout_B = capture->size_B;

   struct loader loader = {.capture = capture, .state = state, .pc_count.capture = capture};
   int result = read_version(capture, &state->version);
   if (!result)
      result = gp_pc_count_finish(&loader.pc_count, gp_file_scan(capture, load_chunk, &loader));
   if (result)
      return result;

   finish_trace(&loader);
   if (!(loader.seen & BITFIELD_BIT(GP_CHUNK_END)))
      capture->row_flags |= GPUPROF_FLAG_TRUNCATED;
   state->num_codes = capture->info.num_codes;
   gp_capture_share_pc_flags(capture);

   /* What is cut off or damaged would pass for time that was not sampled. */
   if (!(capture->row_flags & (GPUPROF_FLAG_TRUNCATED | GPUPROF_FLAG_LOST)))
      gp_coverage_report(&loader.coverage, &capture->info);

   if (loader.seen & BITFIELD_BIT(GP_CHUNK_SET))
      result = gp_capture_survey(capture);
   else if (gp_layout_has_entries(&capture->layout))
      capture->layout = (struct gp_layout){0};
   return result ? result : gp_capture_set_counters(capture, loader.catalog_text, loader.list);
}

/* Leave the next chunk that has samples in the buffer, or at the end nothing. */
static int
find_samples(const struct gpuprof_capture *capture, struct gp_rows *rows)
{
   const struct gp_file_state *state = capture->data;
   const uint32_t types = BITFIELD_BIT(GP_CHUNK_SAMPLES) | BITFIELD_BIT(GP_CHUNK_GAP);
   struct gp_array *buffer = &rows->cursor.buffer;

   rows->cursor.offset_B = MAX2(rows->cursor.offset_B, state->after_layout_B);
   rows->cursor.sample = 0;

   while (rows->cursor.offset_B < capture->size_B) {
      struct gp_file_chunk chunk;
      const int result = gp_file_read_chunk(capture, &rows->cursor.offset_B, types,
                                            &rows->cursor.ahead, buffer, &chunk);
      if (result) {
         buffer->size_B = 0;
         return result;
      }
      if (chunk.damage)
         continue;

      const struct gp_file_samples *samples = buffer->data;
      if (chunk.type == GP_CHUNK_GAP) {
         rows->cursor.next_flags |= GPUPROF_FLAG_LOST;
      } else if (chunk.type == GP_CHUNK_SAMPLES &&
                 gp_file_samples_fit(&capture->layout, samples, chunk.size_B)) {
         if (samples->num_samples)
            return 0;
         rows->cursor.next_flags |= samples->job.flags & GPUPROF_FLAG_LOST;
      }
   }
   buffer->size_B = 0;
   return 0;
}

static int
read_rows(const struct gpuprof_capture *capture, struct gp_rows *rows)
{
   const struct gp_layout *layout = &capture->layout;
   const struct gp_array *buffer = &rows->cursor.buffer;
   const struct gp_file_samples *samples = buffer->data;

   rows->num_rows = 0;
   if (!buffer->size_B || rows->cursor.sample == samples->num_samples) {
      const int result = find_samples(capture, rows);
      if (result || !buffer->size_B)
         return result;
      samples = buffer->data;
   }

   struct gp_samples rest = gp_file_get_samples(samples);
   gp_samples_skip(&rest, layout, rows->cursor.sample);
   gp_samples_decode(&rest, layout, rows);

   rows->flags[0] |= rows->cursor.next_flags;
   rows->cursor.next_flags = 0;
   rows->cursor.sample += rows->num_rows;
   return 0;
}

static bool
matches(const uint8_t magic[GP_MAGIC_B])
{
   return memcmp(magic, GP_FILE_MAGIC, GP_MAGIC_B) == 0;
}

const struct gp_format gp_file_format = {
   .name = "gpuprof",
   .matches = matches,
   .open = open_capture,
   .read = read_rows,
   .next_entry = gp_file_next_entry,
   .next_job = gp_file_next_job,
   .visit_pc_samples = gp_file_visit_pc_samples,
};

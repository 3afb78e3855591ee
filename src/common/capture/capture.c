/* SPDX-License-Identifier: MIT */

/* What a capture holds, and the means for formats to fill it in. */

#include "common/capture/capture.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/capture/filter.h"
#include "common/chip.h"
#include "common/log.h"

/* Past so many correlations, one in ten seconds is kept. */
#define MAX_DENSE_CLOCKS 4096
#define SPARSE_CLOCKS_NS UINT64_C(10000000000)

#define MAX_LISTED_CHUNKS  1024
#define MAX_LISTED_DEFECTS 32
#define MAX_LISTED_GAPS    64

static void
relay_message(void *data, enum gpuprof_log_level level, const char *text)
{
   struct gpuprof_capture *capture = data;

   if (capture->loading && (level == GPUPROF_LOG_ERROR || !capture->relays_warnings))
      snprintf(capture->part_error, sizeof(capture->part_error), "%s", text);
   else
      gp_log(&capture->log, level, "%s", text);
}

int
gp_capture_create(const struct gp_format *format, const char *path, const struct gpuprof_log *log,
                  struct gpuprof_capture **out)
{
   struct gpuprof_capture *capture = malloc(sizeof(*capture));
   if (!capture)
      return gp_fail_no_memory(log);

   *capture = (struct gpuprof_capture){
      .format = format,
      .info = {.format = "",
               .program = "",
               .gpu_name = "",
               .set_name = "",
               .set_guid = "",
               .report_format = "",
               .num_passes = 1},
      .log = log ? *log : (struct gpuprof_log){0},
      .fd = -1,
      .part_log = {relay_message, capture},
   };
   capture->path = gp_capture_copy_text(capture, path, strlen(path));
   if (!capture->path) {
      gpuprof_capture_close(capture);
      return -ENOMEM;
   }

   *out = capture;
   return 0;
}

void
gpuprof_capture_close(struct gpuprof_capture *capture)
{
   if (!capture)
      return;

   gp_filter_destroy(capture->filter);
   gpuprof_catalog_destroy(capture->extended_catalog);
   gpuprof_plan_destroy(capture->own_plan);
   gpuprof_catalog_destroy(capture->merged_catalog);
   for (uint32_t i = 0; capture->passes && i < capture->info.num_passes; i++)
      gpuprof_catalog_destroy(capture->passes[i].catalog);
   gpuprof_catalog_destroy(capture->own_catalog);
   gpuprof_chip_destroy(capture->own_chip);
   gp_array_foreach(&capture->allocations, void *, allocation)
      free(*allocation);
   gp_array_finish(&capture->allocations);
   gp_trace_finish(&capture->trace);
   gp_codes_finish(&capture->codes);
   gp_pc_samples_finish(&capture->pc);
   gp_array_finish(&capture->clocks);
   gp_array_finish(&capture->series);
   gp_array_finish(&capture->contexts);
   gp_array_finish(&capture->context_totals);
   gp_array_finish(&capture->surveyed_clocks);
   gp_array_finish(&capture->late_results);
   gp_array_finish(&capture->slow_frames);
   gp_array_finish(&capture->gaps);
   gp_array_finish(&capture->chunks);
   gp_array_finish(&capture->defects);
   if (capture->fd >= 0)
      close(capture->fd);
   free(capture);
}

int
gp_capture_hand_over(struct gpuprof_capture *capture, int result, struct gpuprof_capture **out)
{
   if (result)
      gpuprof_capture_close(capture);
   else
      *out = capture;
   return result;
}

void *
gp_capture_allocate(struct gpuprof_capture *capture, size_t size_B)
{
   void **slot = gp_array_add(&capture->allocations, void *);
   void *memory = slot ? calloc(1, MAX2(size_B, 1)) : NULL;

   if (memory)
      *slot = memory;
   else
      (void)gp_fail_no_memory(&capture->log);
   return memory;
}

char *
gp_capture_copy_text(struct gpuprof_capture *capture, const void *text, size_t max_size_B)
{
   const size_t length = strnlen(text, max_size_B);
   char *copy = gp_capture_allocate(capture, length + 1);

   return copy ? memcpy(copy, text, length) : NULL;
}

int
gp_capture_read(const struct gpuprof_capture *capture, uint64_t offset_B, void *data, size_t size_B)
{
   return gp_capture_read_from(capture, capture->fd, offset_B, data, size_B);
}

/* The files of a trace's engines count as one after the other. */
static void
report_progress(const struct gpuprof_capture *capture, int fd, uint64_t offset_B)
{
   uint64_t total_B = capture->size_B;

   gp_array_foreach(&capture->trace.files, const struct gp_extent, file) {
      offset_B += file->fd == fd ? total_B : 0;
      total_B += file->size_B;
   }
   capture->progress(capture->progress_data, offset_B, total_B);
}

int
gp_read_exactly(int fd, uint64_t offset_B, void *data, size_t size_B)
{
   for (size_t done_B = 0; done_B < size_B;) {
      const ssize_t count_B = pread(fd, (char *)data + done_B, size_B - done_B, offset_B + done_B);

      if (count_B > 0)
         done_B += count_B;
      else if (count_B == 0)
         return -ENODATA;
      else if (errno != EINTR)
         return -errno;
   }
   return 0;
}

int
gp_capture_fail_read(const struct gpuprof_capture *capture, int error)
{
   if (error == -ENOMEM)
      return gp_fail_no_memory(&capture->log);
   if (error == -ENODATA)
      return gp_fail(&capture->log, -EIO, "%s shrank while it was read", capture->path);
   return gp_fail(&capture->log, -EIO, "cannot read %s: %s", capture->path, strerror(-error));
}

int
gp_capture_read_from(const struct gpuprof_capture *capture, int fd, uint64_t offset_B, void *data,
                     size_t size_B)
{
   const int error = gp_read_exactly(fd, offset_B, data, size_B);
   if (error)
      return gp_capture_fail_read(capture, error);

   if (capture->progress)
      report_progress(capture, fd, offset_B + size_B);
   return 0;
}

static int
append(struct gpuprof_capture *capture, struct gp_array *array, const void *item, size_t size_B)
{
   return gp_array_append(array, item, size_B) ? gp_fail_no_memory(&capture->log) : 0;
}

int
gp_capture_add_defect(struct gpuprof_capture *capture, const char *chunk, uint64_t offset_B,
                      const char *format, ...)
{
   if (capture->info.num_defects++ >= MAX_LISTED_DEFECTS) {
      if (capture->info.num_defects == MAX_LISTED_DEFECTS + 1)
         gp_warn(&capture->log, "%s: there is more damage, which is not listed", capture->path);
      return 0;
   }

   char *reason = gp_capture_allocate(capture, GP_REASON_B);
   if (!reason)
      return -ENOMEM;

   va_list args;
   va_start(args, format);
   vsnprintf(reason, GP_REASON_B, format, args);
   va_end(args);

   gp_warn(&capture->log, "%s: damaged %s %s at offset %" PRIu64 ": %s", capture->path, chunk,
           capture->format->part_name ? capture->format->part_name : "chunk", offset_B, reason);
   const struct gpuprof_defect defect = {.chunk = chunk, .reason = reason, .offset_B = offset_B};
   return append(capture, &capture->defects, &defect, sizeof(defect));
}

int
gp_capture_add_gap(struct gpuprof_capture *capture, const struct gpuprof_gap *gap)
{
   capture->info.flags |= GPUPROF_FLAG_LOST;
   capture->info.num_unmeasured_jobs += gap->num_jobs;

   gp_array_foreach(&capture->gaps, struct gpuprof_gap, known) {
      if (strncmp(known->reason, gap->reason, GP_REASON_B) == 0) {
         known->num_jobs += gap->num_jobs;
         return 0;
      }
   }
   if (gp_array_count(&capture->gaps, struct gpuprof_gap) == MAX_LISTED_GAPS)
      return 0;

   struct gpuprof_gap copy = *gap;
   copy.reason = gp_capture_copy_text(capture, gap->reason, GP_REASON_B);
   return copy.reason ? append(capture, &capture->gaps, &copy, sizeof(copy)) : -ENOMEM;
}

int
gp_capture_add_chunk(struct gpuprof_capture *capture, const struct gpuprof_chunk *chunk)
{
   if (capture->info.num_chunks++ >= MAX_LISTED_CHUNKS)
      return 0;
   return append(capture, &capture->chunks, chunk, sizeof(*chunk));
}

const struct gpuprof_clocks *
gpuprof_capture_get_clocks(const struct gpuprof_capture *capture, uint32_t index)
{
   return gp_array_get(&capture->clocks, struct gpuprof_clocks, index);
}

int
gp_capture_add_clocks(struct gpuprof_capture *capture, const struct gpuprof_clocks *clocks)
{
   const size_t count = gp_array_count(&capture->clocks, struct gpuprof_clocks);

   /* The newest is always kept, or the capture's last seconds would go uncorrected. */
   if (count > MAX_DENSE_CLOCKS) {
      struct gpuprof_clocks *last = gp_array_at(&capture->clocks, struct gpuprof_clocks, count - 1);

      if (last->cpu_ns - last[-1].cpu_ns < SPARSE_CLOCKS_NS) {
         *last = *clocks;
         return 0;
      }
   }
   return append(capture, &capture->clocks, clocks, sizeof(*clocks));
}

static int
refuse_trace(const struct gpuprof_capture *capture, uint32_t first, uint32_t end,
             const struct gpuprof_trace_visitor *visitor, void *data,
             struct gpuprof_trace_totals *totals)
{
   return gp_fail(&capture->log, -ENOTSUP,
                  "%s has a thread trace, but this build has no decoder for its GPU",
                  capture->path);
}

void
gp_capture_set_decoder(struct gpuprof_capture *capture)
{
   const struct gpuprof_chip *chip = capture->info.chip;

   if (!capture->info.num_trace_pieces)
      return;

   capture->info.start_ticks = gpuprof_capture_get_trace_piece(capture, 0)->begin_ticks;
   capture->trace.decode = refuse_trace;
   if (chip) {
      if (chip->vendor->decode_trace)
         capture->trace.decode = chip->vendor->decode_trace;
      snprintf(capture->trace.target, sizeof(capture->trace.target), "%s", chip->info.target);
      return;
   }

   /* Most pieces say themselves what their tokens are. */
   for (const struct gp_vendor *const *vendor = gp_vendors; *vendor; vendor++) {
      if ((*vendor)->decode_trace)
         capture->trace.decode = (*vendor)->decode_trace;
   }
}

void
gp_capture_set_chip(struct gpuprof_capture *capture, struct gpuprof_chip *chip)
{
   if (!chip) {
      gp_warn(&capture->log, "%s: only its stored values can be shown: %s", capture->path,
              capture->part_error);
      return;
   }

   capture->own_chip = chip;
   capture->info.chip = chip;
   if (!*capture->info.gpu_name)
      capture->info.gpu_name = chip->info.name;
}

const struct gpuprof_capture_info *
gpuprof_capture_get_info(const struct gpuprof_capture *capture)
{
   return capture->filter ? &capture->filter->info : &capture->info;
}

const struct gpuprof_context *
gpuprof_capture_get_context(const struct gpuprof_capture *capture, uint32_t index)
{
   return gp_array_get(&capture->contexts, struct gpuprof_context, index);
}

const struct gpuprof_gap *
gpuprof_capture_get_gap(const struct gpuprof_capture *capture, uint32_t index)
{
   return gp_array_get(&capture->gaps, struct gpuprof_gap, index);
}

const struct gpuprof_chunk *
gpuprof_capture_get_chunk(const struct gpuprof_capture *capture, uint32_t index)
{
   return gp_array_get(&capture->chunks, struct gpuprof_chunk, index);
}

const struct gpuprof_defect *
gpuprof_capture_get_defect(const struct gpuprof_capture *capture, uint32_t index)
{
   return gp_array_get(&capture->defects, struct gpuprof_defect, index);
}

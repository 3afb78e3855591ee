/* SPDX-License-Identifier: MIT */

/* Chooses the format that opens a file, or that an export is written in. */

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/capture/capture.h"
#include "common/chip.h"
#include "common/desc.h"
#include "common/log.h"
#include "common/plan.h"
#include "util/ascii.h"
#include "util/comma_list.h"
#include "util/list_text.h"
#include "util/new_file.h"

/* How much of a file is looked at to tell its format. */
#define HEAD_B 1024

/* NULL past the last. */
static const struct gp_format *
get_format(uint32_t index)
{
   if (index-- == 0)
      return &gp_file_format;

   for (const struct gp_vendor *const *vendor = gp_vendors; *vendor; vendor++) {
      for (const struct gp_format *const *format = (*vendor)->formats; *format; format++) {
         if (index-- == 0)
            return *format;
      }
   }
   return NULL;
}

int
gp_capture_open_file(const struct gpuprof_capture *capture, const char *path, int fd,
                     uint64_t *size_B)
{
   struct stat status;
   int result;

   /* Without O_NONBLOCK, opening a pipe would wait for its writer. */
   fd = fd < 0 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : fcntl(fd, F_DUPFD_CLOEXEC, 0);
   if (fd < 0 || fstat(fd, &status) < 0) {
      const int error = -errno;
      result = gp_fail(&capture->log, error, "cannot open %s: %m", path);
   } else if (!S_ISREG(status.st_mode)) {
      result = gp_fail(&capture->log, -EINVAL, "%s is %snot a regular file; name a capture", path,
                       S_ISDIR(status.st_mode) ? "a folder, " : "");
   } else {
      *size_B = status.st_size;
      return fd;
   }

   if (fd >= 0)
      close(fd);
   return result;
}

static bool
has_extension(const char *path, const struct gp_format *format)
{
   const char *dot = strrchr(path, '.');

   return dot &&
          (gp_ascii_equals(dot + 1, format->name) ||
           (format->other_extensions && gp_comma_list_has(format->other_extensions, dot + 1)));
}

int
gp_read_no_rows(const struct gpuprof_capture *capture, struct gp_rows *rows)
{
   rows->num_rows = 0;
   return 0;
}

static int
fail_unknown(const struct gpuprof_capture *capture, bool has_name)
{
   char known[GP_REASON_B] = "", named[GP_REASON_B] = "";
   const struct gp_format *format;

   for (uint32_t i = 0; (format = get_format(i)); i++)
      gp_list_append(format->matches ? known : named, GP_REASON_B, format->name);

   return gp_fail(&capture->log, -EINVAL,
                  "%s is not a capture: the magic number at offset 0 is of no known format (%s), "
                  "and %s (%s)",
                  capture->path, known,
                  has_name ? "its extension is of none either"
                           : "--input-format does not name one of the others",
                  named);
}

/* What tells a file's format, from the surest on. */
enum clue {
   CLUE_MAGIC,
   CLUE_EXTENSION,
   CLUE_DESC,
   CLUE_RESEMBLANCE,
   NUM_CLUES,
};

static bool
fits(const struct gpuprof_capture *capture, const struct gpuprof_capture_desc *desc, enum clue clue,
     const uint8_t head[HEAD_B], size_t size_B)
{
   const struct gp_format *format = capture->format;

   if (format->matches)
      return clue == CLUE_MAGIC && format->matches(head);
   if (clue == CLUE_EXTENSION)
      return has_extension(capture->path, format);
   if (desc->format)
      return clue == CLUE_DESC && gp_ascii_equals(desc->format, format->name);
   return clue == CLUE_RESEMBLANCE && desc->fds && format->resembles &&
          format->resembles(head, size_B, desc);
}

static int
find_format(struct gpuprof_capture *capture, const struct gpuprof_capture_desc *desc)
{
   uint8_t head[HEAD_B] = {0};
   const size_t size_B = MIN2(sizeof(head), capture->size_B);
   const int result = gp_capture_read(capture, 0, head, size_B);
   if (result)
      return result;

   for (enum clue clue = 0; clue < NUM_CLUES; clue++) {
      for (uint32_t i = 0; (capture->format = get_format(i)); i++) {
         if (fits(capture, desc, clue, head, size_B))
            return 0;
      }
   }
   return fail_unknown(capture, !desc->fds);
}

static int
add_counter_file(struct gpuprof_capture *capture, const struct gpuprof_capture_desc *desc)
{
   return desc->counter_file && !capture->has_counter_file
             ? gp_capture_load_counter_file(capture, desc->counter_file)
             : 0;
}

static int
load(struct gpuprof_capture *capture, const struct gpuprof_capture_desc *desc)
{
   int result =
      gp_capture_open_file(capture, capture->path, desc->fds ? *desc->fds : -1, &capture->size_B);
   if (result < 0)
      return result;

   capture->fd = result;
   if (!capture->size_B)
      return gp_fail(&capture->log, -EINVAL, "%s is empty", capture->path);

   result = find_format(capture, desc);
   if (result)
      return result;

   capture->info.format = capture->format->name;
   capture->loading = true;
   result = capture->format->open(capture, desc);
   capture->loading = false;

   capture->info.flags |= capture->row_flags;
   capture->info.interval_clocks = capture->layout.interval_clocks;
   return result ? result : add_counter_file(capture, desc);
}

int
gpuprof_capture_open_with(const char *path, const struct gpuprof_capture_desc *caller_desc,
                          const struct gpuprof_log *log, struct gpuprof_capture **out)
{
   struct gpuprof_capture_desc desc = {0};
   if (caller_desc)
      gp_copy_desc(&desc, caller_desc);

   struct gpuprof_capture *capture;
   int result = gp_capture_create(NULL, path, log, &capture);
   if (result)
      return result;

   capture->progress = desc.progress;
   capture->progress_data = desc.progress_data;
   return gp_capture_hand_over(capture, load(capture, &desc), out);
}

int
gpuprof_capture_open(const char *path, const struct gpuprof_log *log, struct gpuprof_capture **out)
{
   return gpuprof_capture_open_with(path, NULL, log, out);
}

int
gpuprof_capture_open_engines(const char *const *paths, uint32_t num_paths,
                             const struct gpuprof_capture_desc *caller_desc,
                             const struct gpuprof_log *log, struct gpuprof_capture **out)
{
   if (!num_paths)
      return gp_fail(log, -EINVAL, "no trace file was named");

   const struct gp_format *format;
   for (uint32_t i = 0; (format = get_format(i)) && !format->open_engines; i++)
      continue;
   if (!format)
      return gp_fail(log, -ENOTSUP, "cannot open %s: this build reads no thread traces", *paths);

   struct gpuprof_capture_desc desc = {0};
   if (caller_desc)
      gp_copy_desc(&desc, caller_desc);

   struct gpuprof_capture *capture;
   int result = gp_capture_create(format, *paths, log, &capture);
   if (result)
      return result;

   capture->info.format = format->name;
   capture->progress = desc.progress;
   capture->progress_data = desc.progress_data;
   result = format->open_engines(capture, paths, num_paths, &desc);
   return gp_capture_hand_over(capture, result ? result : add_counter_file(capture, &desc), out);
}

static bool
is_source(const struct gpuprof_capture *capture, const char *path)
{
   struct stat source, output;

   return fstat(capture->fd, &source) == 0 && stat(path, &output) == 0 &&
          source.st_dev == output.st_dev && source.st_ino == output.st_ino;
}

static int
write_file(const struct gpuprof_capture *capture, const struct gp_format *format, const char *path,
           bool force)
{
   /* An export holds less than its source, such as no thread trace. */
   if (is_source(capture, path)) {
      return gp_fail(&capture->log, -EINVAL,
                     "cannot write %s: it is the capture being exported; choose another name",
                     path);
   }

   struct gp_new_file file;
   int result = gp_new_file_create(&file, path, force);

   if (!result) {
      const int write_result = format->write(capture, &file);
      result = write_result ? 0 : gp_new_file_keep(&file);
      const int close_result = gp_new_file_close(&file);
      if (write_result)
         return write_result;
      result = result ? result : close_result;
   }

   if (result)
      return gp_fail(&capture->log, result, "cannot write %s: %s", path,
                     gp_new_file_describe_error(result));
   return 0;
}

static int
find_export(const char *path, const struct gpuprof_chip *chip, const struct gp_layout *layout,
            uint32_t num_passes, const struct gpuprof_log *log, const struct gp_format **out)
{
   const struct gp_format *format;
   char known[GP_REASON_B] = "";

   for (uint32_t i = 0; (format = get_format(i)); i++) {
      if (!format->write)
         continue;
      if (has_extension(path, format)) {
         const char *refusal = format->get_refusal(chip, layout);
         if (!refusal && num_passes > 1) {
            refusal =
               "it holds one pass, and these counters take several; choose .gpuprof or .csv, "
               "or counters that run together";
         }
         *out = format;
         return refusal ? gp_fail(log, -ENOTSUP, "cannot write %s: %s", path, refusal) : 0;
      }
      gp_list_append(known, sizeof(known), format->name);
   }
   return gp_fail(log, -EINVAL, "cannot export to %s: its extension is not one of: %s", path,
                  known);
}

int
gpuprof_plan_check_export(const struct gpuprof_plan *plan, const char *path)
{
   const struct gp_format *format;

   return find_export(path, plan->chip, &gpuprof_plan_get_pass(plan, 0)->layout,
                      plan->info.num_passes, &plan->chip->log, &format);
}

int
gpuprof_capture_export(const struct gpuprof_capture *capture, const char *path, bool force)
{
   if (capture->filter) {
      return gp_fail(&capture->log, -ENOTSUP,
                     "cannot write %s: it would hold all of %s, which has a filter", path,
                     capture->path);
   }

   const struct gp_format *format;
   const int result = find_export(path, capture->info.chip, &capture->layout,
                                  capture->info.num_passes, &capture->log, &format);

   return result ? result : write_file(capture, format, path, force);
}

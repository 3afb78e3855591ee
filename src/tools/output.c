/* SPDX-License-Identifier: MIT */

#include "tools/output.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "tools/message.h"

static const int interruptions[] = {SIGHUP, SIGINT, SIGTERM};
static const struct gp_new_file *volatile unfinished;

int
fail_to_write(const char *path, int error)
{
   return fail(STATUS_FAILED, "cannot write %s: %s", path, gp_new_file_describe_error(error));
}

static void
handle_interruption(int number)
{
   const struct gp_new_file *file = unfinished;

   if (file)
      unlinkat(file->folder, *file->temporary_name ? file->temporary_name : file->name, 0);
   signal(number, SIG_DFL);
   raise(number);
}

static void
catch_interruptions(void)
{
   for (size_t i = 0; i < ARRAY_SIZE(interruptions); i++) {
      if (signal(interruptions[i], SIG_IGN) != SIG_IGN)
         signal(interruptions[i], handle_interruption);
   }
}

int
export_uninterrupted(struct gpuprof_capture *capture, const char *path, bool force)
{
   sigset_t held, before;

   sigemptyset(&held);
   for (size_t i = 0; i < ARRAY_SIZE(interruptions); i++)
      sigaddset(&held, interruptions[i]);

   sigprocmask(SIG_BLOCK, &held, &before);
   const int result = gpuprof_capture_export(capture, path, force);
   sigprocmask(SIG_SETMASK, &before, NULL);
   return result ? STATUS_FAILED : STATUS_DONE;
}

/* A stream itself remembers only that a write failed, and not why. */
static ssize_t
write_bytes(void *data, const char *bytes, size_t size_B)
{
   struct output *output = data;

   if (!output->error)
      output->error = gp_new_file_write(&output->file, output->size_B, bytes, size_B);
   if (output->error) {
      errno = -output->error;
      return 0;
   }
   output->size_B += size_B;
   return (ssize_t)size_B;
}

int
output_create(struct output *output, const char *path, bool force)
{
   *output = (struct output){.path = path};
   catch_interruptions();

   const int result = gp_new_file_create(&output->file, path, force);
   if (result)
      return fail_to_write(path, result);

   unfinished = &output->file;
   output->stream = must(fopencookie(output, "w", (cookie_io_functions_t){.write = write_bytes}));
   return STATUS_DONE;
}

int
output_close(struct output *output, bool is_wanted)
{
   fclose(output->stream);
   unfinished = NULL;

   int result = output->error || !is_wanted ? output->error : gp_new_file_keep(&output->file);
   const int close_result = gp_new_file_close(&output->file);
   if (!result)
      result = close_result;
   return result ? fail_to_write(output->path, result) : STATUS_DONE;
}

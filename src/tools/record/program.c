/* SPDX-License-Identifier: MIT */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include <gpuprof/pc_samples.h>

#include "tools/command.h"
#include "tools/environment.h"
#include "tools/launch.h"
#include "tools/message.h"
#include "tools/process.h"
#include "tools/record/record.h"
#include "util/safe_path.h"

/* What the backend is to write. The caller frees it. */
static char *
get_output(const struct gp_options *options, const char *program, pid_t pid)
{
   if (gp_output_is_csv(options->output))
      return must(gp_output_get_recording(options->output, pid));
   if (options->output)
      return make_absolute(options->output);

   char *name = must(gp_output_get_default(program, pid));
   char *path = make_absolute(name);

   free(name);
   return path;
}

/* A capture is always a new file, which cannot get the inode of one that is held open. */
static bool
is_new_file(const char *path, int old_fd)
{
   struct stat old, new;

   if (stat(path, &new) < 0)
      return false;
   return old_fd < 0 || fstat(old_fd, &old) < 0 || old.st_ino != new.st_ino ||
          old.st_dev != new.st_dev;
}

static void
export_if_cut_short(const char *recording, const char *output, bool force)
{
   struct gpuprof_capture *capture = NULL;
   const bool is_cut_short = !gpuprof_capture_open(recording, NULL, &capture) &&
                             (gpuprof_capture_get_info(capture)->flags & GPUPROF_FLAG_TRUNCATED);

   gpuprof_capture_close(capture);
   if (is_cut_short && !export_recording(recording, output, force))
      say("wrote %s: what was captured until the program ended", output);
}

/* Which of a program's captures the file would belong to, if it is one. */
static unsigned
find_number(const char *name, const char *output_name)
{
   const size_t stem_length = strrchr(output_name, '.') - output_name;

   if (strncmp(name, output_name, stem_length) != 0 || name[stem_length] != '-')
      return 1;
   return strtoul(name + stem_length + 1, NULL, 10);
}

/* The layer records beside an export and converts at exit, which a killed program never reaches.
 * Behind a wrapper that program is not our child, so its PID is taken from the names of the files.
 */
static void
finish_export(const char *output, time_t start_time, bool force)
{
   const char *name = basename(output);
   char *folder_path = must(strndup(output, name - output));
   DIR *folder = opendir(folder_path);

   for (const struct dirent *entry; folder && (entry = readdir(folder));) {
      const char *dash = strrchr(entry->d_name, '-');
      const pid_t pid = dash ? (pid_t)strtol(dash + 1, NULL, 10) : 0;
      char *numbered = must(gp_output_get_numbered(output, find_number(entry->d_name, name)));
      char *recording = must(gp_output_get_recording(numbered, pid));
      struct stat status;

      if (pid > 0 && strcmp(basename(recording), entry->d_name) == 0 && kill(pid, 0) < 0 &&
          errno == ESRCH && stat(recording, &status) == 0 && status.st_mtime >= start_time)
         export_if_cut_short(recording, numbered, force);
      free(recording);
      free(numbered);
   }
   if (folder)
      closedir(folder);
   free(folder_path);
}

/* The backend's closing line has said all there is to say of a file that is whole. */
static int
open_new_capture(const char *path, struct gpuprof_capture **out)
{
   if (!gpuprof_capture_open(path, NULL, out)) {
      const struct gpuprof_capture_info *info = gpuprof_capture_get_info(*out);

      if (!info->num_defects && !(info->flags & (GPUPROF_FLAG_TRUNCATED | GPUPROF_FLAG_LOST)))
         return 0;
      gpuprof_capture_close(*out);
   }
   return gpuprof_capture_open(path, &stderr_log, out);
}

static bool
has_samples(const struct gpuprof_capture *capture)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(capture);
   const struct gpuprof_pc_source *source;

   for (uint32_t i = 0; (source = gpuprof_capture_get_pc_source(capture, i)); i++) {
      if (source->num_records)
         return true;
   }
   return info->num_samples || info->num_trace_pieces;
}

static int
check_capture(const char *path, int old_fd, const char *program, bool is_explained,
              const struct gp_options *options)
{
   struct gpuprof_capture *capture;

   if (!is_new_file(path, old_fd)) {
      if (!is_explained)
         say("nothing was captured: %s gave the GPU no work; does it use %s?", program,
             options->pc_method ? "HIP or HSA" : "Vulkan or OpenGL");
      return STATUS_FAILED;
   }
   /* A dump does not open without its chip, and the layer writes none that is empty. */
   if (options->per && gp_output_is_export(path))
      return STATUS_DONE;
   if (open_new_capture(path, &capture))
      return STATUS_FAILED;

   const bool is_empty = !has_samples(capture);
   gpuprof_capture_close(capture);
   if (is_empty)
      return fail(STATUS_FAILED, "no sample was taken; 'gpuprof report %s' says why", path);
   return STATUS_DONE;
}

static int
export_csv(const char *recording, const struct gp_options *options)
{
   const char *argv[] = {
      "export", recording, "-o", options->output, options->force ? "--force" : NULL, NULL};

   /* Start getopt_long() afresh. */
   optind = 0;
   if (export_command.run(options->force ? 5 : 4, (char **)argv))
      return fail(STATUS_FAILED, "the capture is kept as %s", recording);
   gp_safe_path_remove(recording);
   say("exported it as %s", options->output);
   return STATUS_DONE;
}

int
record_program(char **program, const struct gp_options *options)
{
   const int old_fd = options->output ? open(options->output, O_PATH | O_CLOEXEC) : -1;
   const time_t start_time = time(NULL);

   char *silence_path = begin_listening_to_layer();
   const pid_t pid = fork_program();
   if (pid < 0) {
      say("cannot start %s: %m", *program);
      layer_has_spoken(silence_path);
      return STATUS_FAILED;
   }

   char *output = get_output(options, *program, pid ? pid : getpid());
   if (pid == 0) {
      set_variable("GPUPROF_OUTPUT", output);
      _exit(become_program(program));
   }

   int status = wait_for_program(pid);
   const bool is_explained = layer_has_spoken(silence_path);
   if (gp_output_is_export(output))
      finish_export(output, start_time, options->force);
   if (!status)
      status = check_capture(output, old_fd, *program, is_explained, options);
   if (gp_output_is_csv(options->output) && access(output, F_OK) == 0) {
      const int export_status = export_csv(output, options);
      status = status ? status : export_status;
   }

   free(output);
   if (old_fd >= 0)
      close(old_fd);
   return status;
}

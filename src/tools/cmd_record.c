/* SPDX-License-Identifier: MIT */

/* gpuprof record and gpuprof sim. The layer does the capturing; these set its variables. */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gpuprof/capture.h>

#include "tools/launch.h"
#include "tools/setup.h"
#include "util/new_file.h"

/* The rest of the flags are the capture options, in their order. */
enum {
   FLAG_SIM,
   FIRST_OPTION_FLAG,
};

/* The caller frees it. */
static char *
make_absolute(const char *path)
{
   char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
   char *absolute = folder ? format_string("%s/%s", folder, path) : must(strdup(path));

   free(folder);
   return absolute;
}

static void
set_path_variable(const char *name, const char *path)
{
   char *absolute = make_absolute(path);

   set_variable(name, absolute);
   free(absolute);
}

/* Flags override variables. What results is read as the layer will read it. */
static int
export_options(const struct flag *flags, size_t num_flags, struct gp_options *options)
{
   static const char *const triggers[] = {"GPUPROF_FRAMES", "GPUPROF_SUBMITS", "GPUPROF_TRIGGER"};
   struct gp_option_error error;

   const int status = read_option_flags(flags, num_flags, options);
   if (status)
      return status;

   for (size_t i = 0; !gp_options_is_whole_run(options) && i < ARRAY_SIZE(triggers); i++)
      unsetenv(triggers[i]);

   for (size_t i = FIRST_OPTION_FLAG; i < num_flags; i++) {
      const struct gp_option *option = gp_option_get(i - FIRST_OPTION_FLAG);
      const char *value = flags[i].value ? flags[i].value : getenv(option->variable);

      if (value && *value)
         (option->is_path ? set_path_variable : set_variable)(option->variable, value);
   }
   set_variable(GP_ENABLE_VARIABLE, "1");

   if (gp_options_read_environment(options, &error))
      return fail(STATUS_USAGE, "%s", error.text);
   return STATUS_DONE;
}

/* Which GPU a program will choose is known only when there is just the virtual one. */
static int
prepare_virtual_gpu(const char *name, const struct gp_options *options)
{
   struct setup setup = {0};
   char *chip = NULL;

   int status = offer_virtual_gpu(name, &chip);
   if (!status)
      status = setup_catalog(&setup, chip, options);
   if (!status)
      status = setup_plan(&setup, options);

   setup_finish(&setup);
   free(chip);
   return status;
}

/* Each process that loads the layer reads the file anew, which a pipe does not allow. */
static int
check_counter_file(const char *path)
{
   struct stat status;

   if (access(path, R_OK) < 0 || stat(path, &status) < 0)
      return fail(STATUS_FAILED, "cannot read %s: %m", path);
   if (!S_ISREG(status.st_mode))
      return fail(STATUS_FAILED, "%s is not a regular file; save the counters to a file first",
                  path);
   return STATUS_DONE;
}

static int
check_output(const struct gp_options *options)
{
   /* A default name is free, but its folder may not be writable. */
   const char *path = options->output ? options->output : "./PROGRAM-PID.gpuprof";
   const int error = gp_new_file_check(path, options->force);
   if (error)
      return fail(STATUS_FAILED, "cannot write %s: %s", path, gp_new_file_describe_error(error));
   return STATUS_DONE;
}

/* The caller frees it. */
static char *
get_output(const struct gp_options *options, const char *program, pid_t pid)
{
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

/* The layer records beside an export and converts at exit, which a killed program never reaches. */
static void
finish_export(const char *output, pid_t pid, bool force)
{
   char *recording = must(gp_output_get_recording(output, pid));
   struct gpuprof_capture *capture = NULL;

   if (access(recording, F_OK) == 0 && !gpuprof_capture_open(recording, &stderr_log, &capture) &&
       (gpuprof_capture_get_info(capture)->flags & GPUPROF_FLAG_TRUNCATED)) {
      if (gpuprof_capture_export(capture, output, force) == 0) {
         unlink(recording);
         say("wrote %s: what was captured until the program ended", output);
      } else {
         say("the capture is kept as %s", recording);
      }
   }
   gpuprof_capture_close(capture);
   free(recording);
}

static int
check_capture(const char *path, int old_fd, const char *program, bool is_explained)
{
   struct gpuprof_capture *capture;

   if (!is_new_file(path, old_fd)) {
      if (!is_explained)
         say("nothing was captured: %s gave the Vulkan layer no work; does it use Vulkan?",
             program);
      return STATUS_FAILED;
   }
   if (gpuprof_capture_open(path, &stderr_log, &capture))
      return STATUS_FAILED;

   const bool has_samples = gpuprof_capture_get_info(capture)->num_samples;
   gpuprof_capture_close(capture);
   if (!has_samples)
      return fail(STATUS_FAILED, "no sample was taken; 'gpuprof report %s' says why", path);
   return STATUS_DONE;
}

static int
run_program(char **program, const struct gp_options *options)
{
   const int old_fd = options->output ? open(options->output, O_PATH | O_CLOEXEC) : -1;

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
      finish_export(output, pid, options->force);
   if (!status)
      status = check_capture(output, old_fd, *program, is_explained);

   free(output);
   if (old_fd >= 0)
      close(old_fd);
   return status;
}

static int
run_record(int argc, char **argv)
{
   struct flag flags[MAX_FLAGS] = {{"sim", 0, "CHIP", "run on a virtual GPU, such as navi21"}};
   size_t num_flags = FIRST_OPTION_FLAG;
   const struct gp_option *option;
   struct gp_options options;
   char **program;

   while (num_flags < MAX_FLAGS && (option = gp_option_get(num_flags - FIRST_OPTION_FLAG)))
      flags[num_flags++] = get_option_flag(option->name);

   int status = parse_arguments(&record_command, argc, argv, flags, num_flags, &program);
   if (!program)
      return status;
   if (!*program)
      return fail_usage(&record_command, "record needs a program to run");

   status = export_options(flags, num_flags, &options);
   if (!status && options.counter_file)
      status = check_counter_file(options.counter_file);
   if (!status && flags[FLAG_SIM].value)
      status = prepare_virtual_gpu(flags[FLAG_SIM].value, &options);
   if (!status)
      status = check_output(&options);
   if (!status && !offer_layer())
      status = fail(STATUS_FAILED, "the Vulkan layer is not installed with gpuprof");
   return status ? status : run_program(program, &options);
}

static int
run_sim(int argc, char **argv)
{
   char **operands, *chip = NULL;

   int status = parse_arguments(&sim_command, argc, argv, NULL, 0, &operands);
   if (!operands)
      return status;
   if (!*operands)
      return fail_usage(&sim_command, "sim needs a chip and a program to run");

   char **program = operands + 1;
   if (*program && strcmp(*program, "--") == 0)
      program++;

   status = offer_virtual_gpu(*operands, &chip);
   free(chip);
   if (status)
      return status;
   if (!*program)
      return fail_usage(&sim_command, "sim needs a program to run");

   offer_layer();
   return become_program(program);
}

const struct command record_command = {
   .name = "record",
   .operands = "[OPTION...] -- PROGRAM [ARG...]",
   .purpose = "Run a Vulkan program and capture counters from it",
   .details = "With no range and no trigger the whole run is captured. The status is the\n"
              "program's, or 1 if that is 0 and nothing was captured.\n\n"
              "Each option but --sim has a variable, such as GPUPROF_FRAMES for --frames. With\n"
              "GPUPROF=1 they work without this command.\n\n"
              "Examples:\n"
              "  gpuprof record -c overview -- ./game\n"
              "  gpuprof record --sim navi21 --frames 3-4 -c cache -o cube.rgp -- vkcube --c 10\n"
              "  gpuprof record --submits 0-9 -c Waves,GL2C:0x3 --interval 2us -- ./compute\n",
   .runs_program = true,
   .run = run_record,
};

const struct command sim_command = {
   .name = "sim",
   .operands = "CHIP -- PROGRAM [ARG...]",
   .purpose = "Run a program on a virtual GPU",
   .details = "The machine's own drivers run on it unmodified. It draws nothing, and its counters\n"
              "are simulated. An unknown name gets a list of the chips.\n\n"
              "Examples:\n"
              "  gpuprof sim navi21 -- vulkaninfo --summary\n"
              "  GPUPROF=1 GPUPROF_FRAMES=3-4 gpuprof sim gfx1100 -- vkcube --c 10\n",
   .runs_program = true,
   .run = run_sim,
};

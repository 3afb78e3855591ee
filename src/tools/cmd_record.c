/* SPDX-License-Identifier: MIT */

/* gpuprof record and gpuprof sim. The layer does the capturing; these set its variables. */

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gpuprof/capture.h>

#include "tools/environment.h"
#include "tools/launch.h"
#include "tools/output.h"
#include "tools/process.h"
#include "tools/record/record.h"
#include "tools/setup.h"
#include "util/path.h"
#include "util/safe_path.h"

/* The rest of the flags are the capture options, in their order. */
enum {
   FLAG_SIM,
   FIRST_OPTION_FLAG,
};

char *
make_absolute(const char *path)
{
   char *absolute = gp_path_make_absolute(path);

   return absolute ? absolute : must(strdup(path));
}

int
export_recording(const char *path, const char *output, bool force)
{
   struct gpuprof_capture *capture = NULL;

   int result = gpuprof_capture_open(path, &stderr_log, &capture);
   if (!result)
      result = export_uninterrupted(capture, output, force);
   gpuprof_capture_close(capture);

   if (result)
      return fail(STATUS_FAILED, "the capture is kept as %s", path);
   gp_safe_path_remove(path);
   return STATUS_DONE;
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
   static const char *const triggers[] = {"GPUPROF_FRAMES",  "GPUPROF_SUBMITS",
                                          "GPUPROF_LABEL",   "GPUPROF_TRIGGER",
                                          "GPUPROF_CONTROL", "GPUPROF_SLOW_FRAME"};
   struct gp_option_error error;

   const int status = read_option_flags(flags, num_flags, options);
   if (status)
      return status;

   for (size_t i = 0; !gp_options_is_whole_run(options) && i < ARRAY_SIZE(triggers); i++)
      unsetenv(triggers[i]);

   for (size_t i = FIRST_OPTION_FLAG; i < num_flags; i++) {
      const struct gp_option *option = gp_option_get(i - FIRST_OPTION_FLAG);
      const char *value = flags[i].value ? flags[i].value : get_variable(option->variable, NULL);

      if (value)
         (option->is_path ? set_path_variable : set_variable)(option->variable, value);
   }
   set_variable(GP_ENABLE_VARIABLE, "1");

   if (gp_options_read_environment(options, &error))
      return fail(STATUS_USAGE, "%s", error.text);
   return STATUS_DONE;
}

int
check_export(const struct gp_options *options, const struct gpuprof_plan *plan)
{
   if (gp_output_is_export(options->output) && gpuprof_plan_check_export(plan, options->output))
      return STATUS_USAGE;
   return STATUS_DONE;
}

static int
check_passes(const struct gp_options *options, const struct gpuprof_plan *plan)
{
   struct gp_option_error error;

   if (gp_options_check_passes(options, gpuprof_plan_get_info(plan)->num_passes, &error))
      return fail(STATUS_USAGE, "%s", error.text);
   return STATUS_DONE;
}

/* A compute GPU has no counters to plan, which the backend will explain. */
static bool
has_counters(const char *chip_name)
{
   struct gpuprof_chip *chip = NULL;
   const int result = gpuprof_chip_create_from_name(chip_name, NULL, &chip);

   gpuprof_chip_destroy(chip);
   return !result;
}

/* Which GPU a program will choose is known only when there is just the virtual one. */
static int
prepare_virtual_gpu(const char *name, const struct gp_options *options)
{
   struct setup setup = {0};
   char *chip = NULL;

   int status = offer_virtual_gpu(name, &chip);
   if (!status && !options->pc_method && has_counters(chip)) {
      status = setup_catalog(&setup, chip, options);
      if (!status)
         status = setup_plan(&setup, options, false);
      if (!status)
         status = check_passes(options, setup.plan);
      if (!status)
         status = check_export(options, setup.plan);
   }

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
   return error ? fail_to_write(path, error) : STATUS_DONE;
}

/* Each one is offered, so that it can tell a program what is to be had instead. */
static int
offer_backends(const struct gp_options *options)
{
   const bool has_layer = offer_layer();
   const bool has_gl = offer_gl_backend();
   const bool has_hsa = offer_hsa_backend();

   if (options->pc_method && !has_hsa)
      return fail(STATUS_FAILED, "--pc-sampling needs the HSA backend, which is not installed");
   if (!options->pc_method && !has_layer && !has_gl)
      return fail(STATUS_FAILED, "neither the Vulkan layer nor the GL backend is installed");
   return STATUS_DONE;
}

static int
run_record(int argc, char **argv)
{
   struct flag flags[MAX_FLAGS] = {
      {"sim", 0, "CHIP", "run on a virtual GPU, such as navi21 or tgl"}};
   size_t num_flags = FIRST_OPTION_FLAG;
   const struct gp_option *option;
   struct gp_options options;
   char **program;

   while (num_flags < MAX_FLAGS && (option = gp_option_get(num_flags - FIRST_OPTION_FLAG)))
      flags[num_flags++] = get_option_flag(option->name);

   int status = parse_arguments(&record_command, argc, argv, flags, num_flags, &program);
   if (!program)
      return status;

   status = export_options(flags, num_flags, &options);
   if (!status && !*program && (options.per || !gp_options_is_whole_run(&options)))
      status = fail_usage(&record_command, "frames, submits and triggers need a program to run");
   if (!status && !*program && (options.trace || options.pc_method)) {
      status = fail_usage(&record_command, "--%s needs a program to run",
                          options.trace ? "trace" : "pc-sampling");
   }
   if (!status && options.counter_file)
      status = check_counter_file(options.counter_file);
   if (!status && flags[FLAG_SIM].value)
      status = prepare_virtual_gpu(flags[FLAG_SIM].value, &options);
   if (!status)
      status = check_output(&options);
   if (status)
      return status;

   /* The virtual GPU is preloaded, so the command starts again, with its options in variables. */
   if (!*program && flags[FLAG_SIM].value)
      return become_program((char *[]){"/proc/self/exe", argv[0], NULL});
   if (!*program)
      return record_system(&options);

   status = offer_backends(&options);
   return status ? status : record_program(program, &options);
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
   offer_gl_backend();
   offer_hsa_backend();
   return become_program(program);
}

const struct command record_command = {
   .name = "record",
   .operands = "[OPTION...] [-- PROGRAM [ARG...]]",
   .purpose = "Capture from a Vulkan, GL or ROCm program, or from the whole system",
   .details = "With no range and no trigger the whole run is captured. The status is the\n"
              "program's, or 1 if that is 0 and nothing was captured. Without a program, an\n"
              "Intel GPU is recorded until the command is interrupted.\n\n"
              "Each option but --sim has a variable, such as GPUPROF_FRAMES for --frames. With\n"
              "GPUPROF=1 they work without this command.\n\n"
              "Examples:\n"
              "  # A whole run\n"
              "  gpuprof record -c overview -- ./game\n"
              "  # Chosen frames, for Radeon GPU Profiler; the first on a virtual GPU\n"
              "  gpuprof record --sim navi21 --frames 3-4 -c cache -o cube.rgp -- vkcube --c 10\n"
              "  gpuprof record --trace --frames 3 -o cube.rgp -- vkcube --c 10\n"
              "  # A compute program, with a raw event and a short interval\n"
              "  gpuprof record --submits 0-9 -c Waves,GL2C:0x3 --interval 2us -- ./compute\n"
              "  # The frame that stutters\n"
              "  gpuprof record --slow-frame 20 -o hitch.gpuprof -- ./game\n"
              "  # Totals for each draw inside a debug label\n"
              "  gpuprof record --label Shadows --per draw -c Waves -- ./game\n"
              "  # Where a ROCm program's kernels spend their time\n"
              "  gpuprof record --pc-sampling host-trap --interval 100us -- ./hip-program\n"
              "  # Intel's MDAPI structs for each submit\n"
              "  gpuprof record --sim tgl --per submit -o q.mdapi -- ./compute\n"
              "  # All that an Intel GPU does, until Ctrl-C\n"
              "  gpuprof record --metrics ~/igt -c RenderBasic -o system.record\n",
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
              "  # See the GPU that a program would see\n"
              "  gpuprof sim navi21 -- vulkaninfo --summary\n"
              "  # Capture by variables, as a launcher would\n"
              "  GPUPROF=1 GPUPROF_FRAMES=3-4 gpuprof sim gfx1100 -- vkcube --c 10\n",
   .runs_program = true,
   .run = run_sim,
};

/* SPDX-License-Identifier: MIT */

#include "tools/launch.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "options/options.h"
#include "tools/environment.h"
#include "tools/message.h"
#include "util/list_text.h"
#include "util/safe_path.h"

/* Each is given from a folder, and that from the command's own: in a build tree, then in a prefix.
 */
static const struct {
   const char *name;
   const char *folders[2];
} parts[] = {
   [PART_LAYER_MANIFEST] = {"vulkan/implicit_layer.d/VkLayer_gpuprof" LAYER_SUFFIX ".json",
                            {"../backends", DATADIR_FROM_BINDIR}},
   [PART_GL_LIBRARY] = {"libgpuprof_gl.so", {"../backends/gl", LIBDIR_FROM_BINDIR "/gpuprof"}},
   [PART_HSA_LIBRARY] = {"libgpuprof_hsa.so", {"../backends/hsa", LIBDIR_FROM_BINDIR "/gpuprof"}},
   [PART_WORKLOAD] = {"gpuprof-workload", {"../selftest", LIBEXECDIR_FROM_BINDIR "/gpuprof"}},
   [PART_SIM_LIBRARY] = {"libgpuprof_sim.so", {"../sim", LIBDIR_FROM_BINDIR "/gpuprof"}},
};

/* The caller frees the folder's path; NULL if there is none. */
static char *
find_folder(enum part part)
{
   char *command = realpath("/proc/self/exe", NULL);
   char *found = NULL;

   if (!command)
      return NULL;
   *strrchr(command, '/') = '\0';

   for (size_t i = 0; !found && i < ARRAY_SIZE(parts[part].folders); i++) {
      char *folder = format_string("%s/%s", command, parts[part].folders[i]);
      char *content = format_string("%s/%s", folder, parts[part].name);

      if (access(content, R_OK) == 0)
         found = realpath(folder, NULL);
      free(content);
      free(folder);
   }
   free(command);
   return found;
}

char *
find_part(enum part part, const char **name)
{
   *name = parts[part].name;
   return find_folder(part);
}

/* The caller frees it; NULL if the part is not installed. */
static char *
find_path(enum part part)
{
   char *path = find_folder(part);

   if (path)
      append_text(&path, "/", "%s", parts[part].name);
   return path;
}

static void
prepend(const char *name, const char *item, const char *default_list)
{
   const char *list = get_variable(name, default_list);
   char *value = format_string("%s%s%s", item, *list ? ":" : "", list);

   set_variable(name, value);
   free(value);
}

bool
offer_layer(void)
{
   char *folder = find_folder(PART_LAYER_MANIFEST);
   const bool usable = folder && !strchr(folder, ':');

   if (usable)
      prepend("XDG_DATA_DIRS", folder, DEFAULT_DATA_DIRS);
   free(folder);
   return usable;
}

char *
name_temporary_file(const char *prefix)
{
   uint64_t tag;

   if (getrandom(&tag, sizeof(tag), 0) < 0)
      exit(fail(STATUS_FAILED, "cannot name a temporary file: %m"));
   return format_string("%s/%s-%016" PRIx64, get_temporary_folder(), prefix, tag);
}

char *
begin_listening_to_layer(void)
{
   char *path = name_temporary_file("gpuprof");
   const int fd = gp_safe_path_open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);

   if (fd < 0) {
      free(path);
      return NULL;
   }
   close(fd);
   set_variable(GP_SILENCE_VARIABLE, path);
   return path;
}

bool
layer_has_spoken(char *silence_path)
{
   const bool has_spoken = silence_path && gp_safe_path_remove(silence_path) < 0;

   free(silence_path);
   return has_spoken;
}

static int
look_up_chip(const char *path, const char *name, char **chip)
{
   void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
   const char *(*find_chip)(const char *) =
      library ? dlsym(library, "gpuprof_sim_find_chip") : NULL;
   const char *(*get_name)(unsigned) =
      find_chip ? dlsym(library, "gpuprof_sim_get_chip_name") : NULL;
   if (!get_name)
      return fail(STATUS_FAILED, "cannot load the virtual GPU: %s", dlerror());

   const char *found = find_chip(name);
   if (found) {
      *chip = must(strdup(found));
      return STATUS_DONE;
   }

   char known[512] = "";
   for (unsigned i = 0; get_name(i); i++)
      gp_list_append(known, sizeof(known), get_name(i));
   return fail(STATUS_USAGE, "there is no virtual '%s'; the virtual chips are %s", name, known);
}

const char *
get_virtual_chip_name(uint32_t index)
{
   char *path = find_path(PART_SIM_LIBRARY);
   void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
   const char *(*get_name)(unsigned) = library ? dlsym(library, "gpuprof_sim_get_chip_name") : NULL;

   free(path);
   return get_name ? get_name(index) : NULL;
}

/* A program that found no driver for the virtual GPU would otherwise run on lavapipe unnoticed. */
static void
hide_software_driver(void)
{
   static const char *const choices[] = {"VK_ICD_FILENAMES", "VK_DRIVER_FILES",
                                         "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE"};

   for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
      if (get_variable(choices[i], NULL))
         return;
   }
   set_variable("VK_LOADER_DRIVERS_DISABLE", "lvp_*");
}

static int
preload(const char *path)
{
   if (strchr(path, ':'))
      return fail(STATUS_FAILED, "cannot preload %s: its path has a colon", path);

   /* A space separates the items of LD_PRELOAD, but not those of LD_LIBRARY_PATH. */
   if (strchr(path, ' ')) {
      char *folder = must(strndup(path, strrchr(path, '/') - path));

      prepend("LD_LIBRARY_PATH", folder, "");
      free(folder);
      path = basename(path);
   }
   prepend("LD_PRELOAD", path, "");
   return STATUS_DONE;
}

bool
offer_gl_backend(void)
{
   char *path = find_path(PART_GL_LIBRARY);
   const bool usable = path && !strchr(path, ':');

   if (usable && strcmp(get_variable(GP_GL_VARIABLE, ""), "0") != 0) {
      preload(path);

      /* Otherwise a program that was built with AddressSanitizer refuses any preloaded library. */
      prepend("ASAN_OPTIONS", "verify_asan_link_order=0", "");
   }
   free(path);
   return usable;
}

/* ROCr splits its list of tools at spaces, and a backslash makes any character plain. */
static char *
escape_for_rocr(const char *path)
{
   char *escaped = must(calloc(strlen(path) + 1, 2));

   for (char *end = escaped; *path; path++) {
      if (strchr(" \"\\", *path))
         *end++ = '\\';
      *end++ = *path;
   }
   return escaped;
}

bool
offer_hsa_backend(void)
{
   char *path = find_path(PART_HSA_LIBRARY);
   if (!path)
      return false;

   /* Being first, it sees the packets as other tools have left them. */
   const char *others = get_variable("HSA_TOOLS_LIB", NULL);
   char *list = escape_for_rocr(path);
   if (others)
      append_text(&list, " ", "%s", others);
   set_variable("HSA_TOOLS_LIB", list);
   /* A ROCr that was built with rocprofiler-register would otherwise ignore that list. */
   set_variable("HSA_TOOLS_ROCPROFILER_V1_TOOLS", "1");

   free(list);
   free(path);
   return true;
}

int
offer_virtual_gpu(const char *name, char **chip)
{
   char *path = find_path(PART_SIM_LIBRARY);
   if (!path) {
      return fail(STATUS_FAILED, "the virtual GPU, %s, is not installed with gpuprof",
                  parts[PART_SIM_LIBRARY].name);
   }

   int status = look_up_chip(path, name, chip);
   if (!status)
      status = preload(path);
   free(path);
   if (status)
      return status;

   set_variable("GPUPROF_SIM", *chip);
   /* No display server can import its buffers, and any other copy would need an SDMA engine. */
   set_variable("MESA_VK_WSI_DEBUG", get_variable("MESA_VK_WSI_DEBUG", "sw,linear"));
   hide_software_driver();
   return STATUS_DONE;
}

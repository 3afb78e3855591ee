/* SPDX-License-Identifier: MIT */

/* The checks of gpuprof's own parts, and of LLVM. */

#include <dlfcn.h>
#include <fnmatch.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "tools/code/disassembler.h"
#include "tools/doctor/doctor.h"
#include "tools/environment.h"
#include "tools/launch.h"
#include "util/list_text.h"

#define LAYER_NAME "VK_LAYER_GPUPROF_capture" LAYER_SUFFIX

/* Left to 'meson install', the compiling would be root's, and so would the build's files. */
#define REBUILD(option) \
   "meson configure build -D" option "=true && ninja -C build && sudo meson install -C build"

struct component {
   enum part part;
   const char *rebuild;
   /* It goes into a list that colons separate. */
   bool refuses_colon;
   /* A library beside it that it loads in turn, or NULL. */
   const char *companion;
};

/* As the Vulkan loader takes it: a path is from the manifest, and a bare name is searched for. */
static char *
get_layer_library(const char *manifest_path)
{
   json_object *manifest = json_object_from_file(manifest_path);
   const char *name = json_object_get_string(
      json_object_object_get(json_object_object_get(manifest, "layer"), "library_path"));
   const int folder_B = name && *name != '/' && strchr(name, '/')
                           ? (int)(basename(manifest_path) - manifest_path)
                           : 0;
   char *path = name && *name ? format_string("%.*s%s", folder_B, manifest_path, name) : NULL;

   json_object_put(manifest);
   return path;
}

static struct finding
try_loading(const struct component *component, const char *path)
{
   char *library =
      component->part == PART_LAYER_MANIFEST ? get_layer_library(path) : must(strdup(path));
   if (!library)
      return make_finding(VERDICT_BROKEN, component->rebuild, "%s names no library", path);

   bool is_loaded = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
   free(library);
   if (is_loaded && component->companion) {
      library = format_string("%.*s%s", (int)(basename(path) - path), path, component->companion);
      is_loaded = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
      free(library);
   }
   return is_loaded ? make_finding(VERDICT_OK, NULL, "%s", path)
                    : make_finding(VERDICT_BROKEN, component->rebuild,
                                   "%s; rebuild it in gpuprof's source folder", dlerror());
}

static struct finding
check_component(const struct check *check, struct patient *patient)
{
   const struct component *component = check->data;
   struct finding finding;
   const char *name;

   char *folder = find_part(component->part, &name);
   if (!folder) {
      return make_finding(VERDICT_BROKEN, component->rebuild,
                          "%s is not installed; build it in gpuprof's source folder", name);
   }

   char *path = format_string("%s/%s", folder, name);
   if (component->refuses_colon && strchr(folder, ':'))
      finding = make_finding(VERDICT_BROKEN, NULL, "%s has a colon; move gpuprof", folder);
   else
      finding = try_loading(component, path);
   free(path);
   free(folder);
   return finding;
}

static bool
is_listed(const char *folder, const char *list)
{
   char *copy = must(strdup(list));
   bool is_found = false;

   for (char *rest = copy; rest && !is_found;) {
      char *item = realpath(strsep(&rest, ":"), NULL);

      is_found = item && strcmp(item, folder) == 0;
      free(item);
   }
   free(copy);
   return is_found;
}

static bool
is_seen_by_loader(const char *folder)
{
   char *home = format_string("%s/.local/share", get_variable("HOME", ""));
   const bool is_seen = is_listed(folder, get_variable("XDG_DATA_DIRS", DEFAULT_DATA_DIRS)) ||
                        is_listed(folder, get_variable("XDG_DATA_HOME", home));

   free(home);
   return is_seen;
}

/* Whether a pattern in a variable's comma list matches the name. */
static bool
has_item(const char *variable, const char *name)
{
   char *copy = must(strdup(get_variable(variable, "")));
   bool is_found = false;

   for (char *rest = copy; rest && !is_found;)
      is_found = fnmatch(strsep(&rest, ", "), name, FNM_CASEFOLD) == 0;
   free(copy);
   return is_found;
}

/* Which of these RADV obeys depends on its version, which only a capture finds out. */
static struct finding
check_radv_tracing(const struct check *check, struct patient *patient)
{
   const char *variable = has_item("MESA_VK_TRACE", "rgp")          ? "MESA_VK_TRACE"
                          : get_variable("RADV_THREAD_TRACE", NULL) ? "RADV_THREAD_TRACE"
                          : get_variable("RADV_THREAD_TRACE_TRIGGER", NULL)
                             ? "RADV_THREAD_TRACE_TRIGGER"
                             : NULL;
   if (!variable)
      return (struct finding){VERDICT_NONE};
   return make_finding(
      VERDICT_LIMITED, "unset MESA_VK_TRACE RADV_THREAD_TRACE RADV_THREAD_TRACE_TRIGGER",
      "nothing is captured from a RADV that %s has told to trace by itself", variable);
}

static struct finding
check_loader(const struct check *check, struct patient *patient)
{
   struct finding finding = {VERDICT_NONE};
   const char *name;

   /* The loader does not look at its value. */
   if (getenv("GPUPROF_DISABLE")) {
      return make_finding(VERDICT_BROKEN, "unset GPUPROF_DISABLE",
                          "GPUPROF_DISABLE keeps the layer from being loaded");
   }

   if (has_item("VK_LOADER_LAYERS_DISABLE", "~all~") ||
       has_item("VK_LOADER_LAYERS_DISABLE", "~implicit~") ||
       has_item("VK_LOADER_LAYERS_DISABLE", LAYER_NAME)) {
      return make_finding(VERDICT_BROKEN, "unset VK_LOADER_LAYERS_DISABLE",
                          "VK_LOADER_LAYERS_DISABLE keeps the layer from being loaded");
   }

   char *folder = find_part(PART_LAYER_MANIFEST, &name);
   if (folder && is_seen_by_loader(folder)) {
      finding = make_finding(VERDICT_OK, NULL, "GPUPROF=1 loads the layer into any program");
   } else if (folder && !strchr(folder, ':')) {
      char *word = quote_for_shell(folder);

      finding = make_finding(VERDICT_LIMITED, NULL,
                             "'gpuprof record' finds this layer, but GPUPROF=1 alone does not");
      finding.fix =
         format_string("export XDG_DATA_DIRS=%s:\"${XDG_DATA_DIRS:-" DEFAULT_DATA_DIRS "}\"", word);
      free(word);
   }
   free(folder);
   return finding;
}

static const char *
get_llvm_fix(void)
{
   return get_variable("GPUPROF_LLVM", NULL) ? "unset GPUPROF_LLVM"
                                             : get_install_command(PACKAGE_LLVM);
}

static struct finding
try_target(const char *target)
{
   char *problem = find_disassembler_problem(target);
   const struct finding finding = problem
                                     ? make_finding(VERDICT_LIMITED, get_llvm_fix(), "%s", problem)
                                     : make_finding(VERDICT_OK, NULL, "LLVM knows %s", target);

   free(problem);
   return finding;
}

struct finding
check_llvm_target(const struct check *check, struct patient *patient)
{
   return *patient->target ? try_target(patient->target) : (struct finding){VERDICT_NONE};
}

/* Captures from other machines are read here too, so one target of each family is tried. */
static struct finding
check_llvm(const struct check *check, struct patient *patient)
{
   static const char *const targets[] = {"gfx900",  "gfx90a",  "gfx942",  "gfx950", "gfx1010",
                                         "gfx1030", "gfx1100", "gfx1150", "gfx1200"};
   char known[128] = "", unknown[128] = "";

   for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
      char *problem = find_disassembler_problem(targets[i]);

      gp_list_append(problem ? unknown : known, sizeof(known), targets[i]);
      free(problem);
   }
   if (!*known)
      return try_target(targets[0]);
   if (*unknown)
      return make_finding(VERDICT_LIMITED, get_llvm_fix(), "knows %s; not %s", known, unknown);
   return make_finding(VERDICT_OK, NULL, "knows %s", known);
}

static const struct component layer = {PART_LAYER_MANIFEST, REBUILD("vulkan"), true};
static const struct component gl = {PART_GL_LIBRARY, REBUILD("gl"), true,
                                    "libgpuprof_gl_backend.so"};
static const struct component hsa = {PART_HSA_LIBRARY, REBUILD("hsa")};

const struct check software_checks[] = {
   {"Vulkan layer", check_component, &layer, .needed_for = NEEDS_GRAPHICS},
   {"Vulkan loader", check_loader, .needed_for = NEEDS_GRAPHICS},
   {"RADV", check_radv_tracing},
   {"GL library", check_component, &gl},
   {"HSA library", check_component, &hsa, .needed_for = NEEDS_COMPUTE},
   {"LLVM", check_llvm},
   {NULL},
};

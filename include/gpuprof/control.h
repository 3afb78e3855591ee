/* SPDX-License-Identifier: MIT */

/* Lets a program choose what is captured:
 *
 *    const char *path;
 *
 *    gpuprof_begin_capture();
 *    ... submit work ...
 *    if (gpuprof_end_capture(&path) == 0)
 *       printf("captured %s\n", path);
 *
 * The header stands alone, in C or C++, and may be copied into a project. There is no library to
 * link: it calls the backend that `gpuprof record` has loaded, and without one it does nothing.
 * (Before glibc 2.34, dlopen() needs -ldl.) Both functions are thread-safe, and return 0 or a
 * negative errno. A backend explains each failure on stderr.
 */

#ifndef GPUPROF_CONTROL_H
#define GPUPROF_CONTROL_H

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Capture the work that any thread submits from now on. Each capture gets a file of its own.
 * Unless `record` was given --control, the first call discards the default capture of the whole
 * run, for which it waits for the GPU.
 *
 *    -ENOSYS     No backend is loaded: the program runs without gpuprof.
 *    -ENODEV     The program has not yet made a device or a context that can be profiled.
 *    -EALREADY   A capture is running. It goes on.
 *    -EPERM      The user has chosen another trigger, such as --frames, which stands.
 *    -ECANCELED  Profiling has stopped after a failure.
 *
 * Any other error is why the file cannot be created.
 */
static inline int
gpuprof_begin_capture(void);

/**
 * End the capture, and wait for its work to run and its file to be complete. As with
 * vkDeviceWaitIdle(), that work must not be waiting for the caller. Unless it is NULL, *out_path
 * gets the file's absolute path, which lasts as long as the process, or NULL on failure.
 *
 *    -ENOSYS     No backend is loaded.
 *    -EINVAL     No capture is running.
 *    -ENODATA    No work was measured, so there is no file.
 *    -EIO        The file could not be completed or exported.
 */
static inline int
gpuprof_end_capture(const char **out_path);

/* The rest is how the two reach a backend: a loaded library with "gpuprof" in its file name that
 * exports this function. A change to its meaning gets a new name.
 */
#define GPUPROF_CONTROL_ENTRY "gpuprof_control_v1"

enum gpuprof_control_request {
   /* Returns 0 or more. Of several backends, the one with the highest answer is used. */
   GPUPROF_CONTROL_RANK = 0,
   GPUPROF_CONTROL_BEGIN = 1,
   GPUPROF_CONTROL_END = 2
};

typedef int (*gpuprof_control_entry)(enum gpuprof_control_request request, const char **out_path);

/* The start of struct dl_phdr_info, and dl_iterate_phdr(). <link.h> has them only for a program
 * that defines _GNU_SOURCE. dlsym() alone does not see a Vulkan layer, whose symbols are local.
 */
struct gpuprof_control_library {
   uintptr_t address;
   const char *path;
};

extern int
gpuprof_control_list(int (*visit)(struct gpuprof_control_library *, size_t, void *),
                     void *data) __asm__("dl_iterate_phdr") __attribute__((visibility("default")));

struct gpuprof_control_search {
   unsigned num_to_skip;
   char path[4096];
};

static inline int
gpuprof_control_visit(struct gpuprof_control_library *library, size_t size_B, void *data)
{
   struct gpuprof_control_search *search = (struct gpuprof_control_search *)data;
   const char *name = strrchr(library->path, '/');
   const size_t length = strlen(library->path);

   (void)size_B;
   if (!strstr(name ? name : library->path, "gpuprof") || length >= sizeof(search->path) ||
       search->num_to_skip--)
      return 0;
   memcpy(search->path, library->path, length + 1);
   return 1;
}

static inline int
gpuprof_control_call(enum gpuprof_control_request request, const char **out_path)
{
   struct gpuprof_control_search search;
   gpuprof_control_entry best = NULL;
   int best_rank = -1;

   /* A library is opened only after the listing has let go of the loader's lock. */
   for (unsigned i = 0;; i++) {
      search.num_to_skip = i;
      if (!gpuprof_control_list(gpuprof_control_visit, &search))
         return best ? best(request, out_path) : -ENOSYS;

      void *library = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD);
      if (!library)
         continue;

      /* A backend is never unloaded. */
      void *symbol = dlsym(library, GPUPROF_CONTROL_ENTRY);
      dlclose(library);

      gpuprof_control_entry entry;
      memcpy(&entry, &symbol, sizeof(entry));
      const int rank = entry ? entry(GPUPROF_CONTROL_RANK, NULL) : -1;
      if (rank > best_rank) {
         best = entry;
         best_rank = rank;
      }
   }
}

static inline int
gpuprof_begin_capture(void)
{
   return gpuprof_control_call(GPUPROF_CONTROL_BEGIN, NULL);
}

static inline int
gpuprof_end_capture(const char **out_path)
{
   if (out_path)
      *out_path = NULL;
   return gpuprof_control_call(GPUPROF_CONTROL_END, out_path);
}

#ifdef __cplusplus
}
#endif

#endif

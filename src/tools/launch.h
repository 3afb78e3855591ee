/* SPDX-License-Identifier: MIT */

/* Finds gpuprof's other parts, and sets the variables that load them into a program. */

#ifndef TOOLS_LAUNCH_H
#define TOOLS_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

/* The XDG Base Directory Specification's, and the Vulkan loader's. */
#define DEFAULT_DATA_DIRS "/usr/local/share:/usr/share"

enum part {
   PART_LAYER_MANIFEST,
   PART_GL_LIBRARY,
   PART_HSA_LIBRARY,
   PART_WORKLOAD,
   PART_SIM_LIBRARY,
};

/* The folder that has a part, for the caller to free, or NULL. *name is its path from there. */
char *
find_part(enum part part, const char **name);

/* Let the Vulkan loader find our layer. Returns false if it is not where it belongs. */
bool
offer_layer(void);

/* Likewise, preload the GL backend. */
bool
offer_gl_backend(void);

/* Likewise, let ROCr load the HSA backend. */
bool
offer_hsa_backend(void);

/* A new name in TMPDIR, which the caller frees. mkstemp() and mkdtemp() would follow another user's
 * links, so it is for the functions of safe_path.h.
 */
char *
name_temporary_file(const char *prefix);

/* Find out whether the layer prints anything between these two calls, so as not to repeat it. The
 * second takes over what the first returns.
 */
char *
begin_listening_to_layer(void);

bool
layer_has_spoken(char *silence_path);

/* Give programs a virtual GPU. Returns a status, and the chip's usual name for the caller to free.
 */
int
offer_virtual_gpu(const char *name, char **chip);

/* NULL past the last one, and without the virtual GPU. */
const char *
get_virtual_chip_name(uint32_t index);

#endif

/* SPDX-License-Identifier: MIT */

/* The files are those of Linux, drivers/gpu/drm/amd/amdkfd/kfd_topology.c. */

#include "amd/pcs/ac_pcs_topology.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "registers/kfd_ioctl.h"
#include "util/macros.h"

#define NODES_PATH     KFD_TOPOLOGY_PATH "/nodes"
#define SIMULATED_MARK "gpuprof-sim"

/* sysfs gives at most a page. */
#define TEXT_B 4096

/* A file that cannot be read is empty, as are those of a GPU that the cgroup hides. */
static const char *
read_node_file(const char *node, const char *name, char text[TEXT_B])
{
   char path[PATH_MAX];

   snprintf(path, sizeof(path), NODES_PATH "/%s/%s", node, name);
   FILE *file = fopen(path, "re");
   text[file ? fread(text, 1, TEXT_B - 1, file) : 0] = '\0';
   if (file)
      fclose(file);
   return text;
}

/* Each line is a name, a space and a number. One that is absent is 0. */
static uint32_t
get_property(const char *properties, const char *name)
{
   const size_t length = strlen(name);

   for (const char *at = strstr(properties, name); at; at = strstr(at + length, name)) {
      if ((at == properties || at[-1] == '\n') && at[length] == ' ')
         return strtoul(at + length, NULL, 10);
   }
   return 0;
}

static void
read_node(const char *node, struct ac_kfd_node *out)
{
   char text[TEXT_B];

   read_node_file(node, "properties", text);
   out->gfx_version = get_property(text, "gfx_target_version");
   out->num_xccs = MAX2(get_property(text, "num_xcc"), 1);
   out->simulated = strstr(read_node_file(node, "name", text), SIMULATED_MARK);
}

int
ac_kfd_find_node(uint32_t gpu_id, struct ac_kfd_node *out)
{
   char text[TEXT_B];
   int result = -ENODEV;

   /* CPUs have the id 0. */
   DIR *nodes = gpu_id ? opendir(NODES_PATH) : NULL;
   if (!nodes)
      return -ENODEV;

   for (const struct dirent *entry; result && (entry = readdir(nodes));) {
      if (strtoul(read_node_file(entry->d_name, "gpu_id", text), NULL, 10) == gpu_id) {
         read_node(entry->d_name, out);
         result = 0;
      }
   }
   closedir(nodes);
   return result;
}

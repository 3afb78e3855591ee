/* SPDX-License-Identifier: MIT */

#include "sim/drm/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/drm/device.h"
#include "sim/sim.h"

/* On a bus that a real machine is unlikely to have. */
#define SLOT       "0000:f3:00.0"
#define PCI_FOLDER "/sys/devices/pci0000:f3/" SLOT
#define PCI_LINK   "/sys/bus/pci/devices/" SLOT

#define MAX_NODES 48

static struct sim_node nodes[MAX_NODES];
static unsigned num_nodes;

static struct sim_node *
add_node(mode_t mode, const char *folder, const char *name)
{
   struct sim_node *node = &nodes[MIN2(num_nodes, MAX_NODES - 1)];
   char path[sizeof(node->path)] = "";

   num_nodes = node - nodes + 1;
   node->mode = mode;
   snprintf(path, sizeof(path), "%.71s%s%.39s", folder, *name ? "/" : "", name);
   memcpy(node->path, path, sizeof(path));
   return node;
}

static const char *
add_folder(const char *folder, const char *name)
{
   return add_node(S_IFDIR | 0755, folder, name)->path;
}

static void
add_link(const char *folder, const char *name, const char *target)
{
   add_node(S_IFLNK | 0777, folder, name)->target = target;
}

static void PRINTFLIKE(3, 4) add_file(const char *folder, const char *name, const char *format, ...)
{
   struct sim_node *node = add_node(S_IFREG | 0444, folder, name);
   va_list arguments;

   va_start(arguments, format);
   vsnprintf(node->text, sizeof(node->text), format, arguments);
   va_end(arguments);
}

static void
add_drm_node(const char *name, unsigned minor)
{
   const char *folder = add_folder(PCI_FOLDER "/drm", name);
   char numbers[16];

   snprintf(numbers, sizeof(numbers), "%u:%u", SIM_DRM_MAJOR, minor);
   add_node(S_IFCHR | 0666, "/dev/dri", name)->minor = minor;
   add_link("/sys/dev/char", numbers, folder);
   add_link("/sys/class/drm", name, folder);
   add_link(folder, "device", PCI_FOLDER);
   add_file(folder, "dev", "%s\n", numbers);
   add_file(folder, "uevent", "MAJOR=%u\nMINOR=%u\nDEVNAME=dri/%s\nDEVTYPE=drm_minor\n",
            SIM_DRM_MAJOR, minor, name);
}

static void
build_tree(void)
{
   const struct sim_device *device = sim_get_device();
   if (!device)
      return;

   add_folder("/dev/dri", "");
   add_folder("/sys/class/drm", "");
   add_folder(PCI_FOLDER, "");
   add_folder(PCI_FOLDER, "drm");
   add_link(PCI_LINK, "", PCI_FOLDER);
   add_link(PCI_FOLDER, "subsystem", "/sys/bus/pci");
   add_file(PCI_FOLDER, "uevent", "DRIVER=%s\nPCI_ID=%04X:%04X\nPCI_SLOT_NAME=" SLOT "\n",
            device->driver->name, device->vendor_id, device->device_id);
   add_file(PCI_FOLDER, "vendor", "0x%04x\n", device->vendor_id);
   add_file(PCI_FOLDER, "device", "0x%04x\n", device->device_id);
   add_file(PCI_FOLDER, "revision", "0x%02x\n", device->revision);
   add_file(PCI_FOLDER, "subsystem_vendor", "0x%04x\n", device->vendor_id);
   add_file(PCI_FOLDER, "subsystem_device", "0x%04x\n", device->device_id);
   add_drm_node("card0", SIM_PRIMARY_MINOR);
   add_drm_node("renderD128", SIM_RENDER_MINOR);

   for (const struct sim_attribute *entry = device->driver->attributes; entry->name; entry++)
      add_node(S_IFREG | 0444, PCI_FOLDER, entry->name)->show = entry->show;
}

/* What follows the prefix, or NULL if the text has another. */
static const char *
skip_prefix(const char *text, const char *prefix)
{
   return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

bool
sim_tree_claims(const char *path)
{
   static const char *const roots[] = {"/dev/dri", "/dev/kfd", "/sys/class/drm", (PCI_FOLDER),
                                       (PCI_LINK)};

   if (!path)
      return false;

   for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
      const char *rest = skip_prefix(path, roots[i]);
      if (rest && (!*rest || *rest == '/'))
         return sim_is_enabled();
   }
   return skip_prefix(path, "/sys/dev/char/226:") && sim_is_enabled();
}

static const struct sim_node *
find_exactly(const char *path)
{
   for (unsigned i = 0; i < num_nodes; i++) {
      if (!strcmp(nodes[i].path, path))
         return &nodes[i];
   }
   return NULL;
}

const struct sim_node *
sim_tree_find(const char *path, bool follow)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;
   char resolved[PATH_MAX] = "";

   pthread_once(&once, build_tree);
   errno = ENOENT;

   for (path += strspn(path, "/"); *path; path += strspn(path, "/")) {
      size_t length = strcspn(path, "/"), used = strlen(resolved);

      if (length == 2 && skip_prefix(path, "..") && used)
         *strrchr(resolved, '/') = '\0';
      else if (length != 1 || *path != '.')
         snprintf(resolved + used, sizeof(resolved) - used, "/%.*s", (int)length, path);
      path += length;

      const struct sim_node *node = find_exactly(resolved);
      if (node && node->target && (follow || *path))
         snprintf(resolved, sizeof(resolved), "%s", node->target);
   }
   return find_exactly(resolved);
}

const struct sim_node *
sim_tree_next(const struct sim_node *folder, const struct sim_node *previous)
{
   for (const struct sim_node *node = previous ? previous + 1 : nodes; node < nodes + num_nodes;
        node++) {
      const char *rest = skip_prefix(node->path, folder->path);
      if (rest && rest == strrchr(node->path, '/'))
         return node;
   }
   return NULL;
}

unsigned
sim_tree_get_inode(const struct sim_node *node)
{
   return node - nodes + 1;
}

static int
open_text(const char *text, int flags)
{
   int fd = memfd_create("gpuprof-sim-sysfs", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
   if (fd < 0)
      return -errno;

   if (pwrite(fd, text, strlen(text), 0) != (ssize_t)strlen(text)) {
      close(fd);
      return -EIO;
   }
   return fd;
}

int
sim_tree_open(const char *path, int flags)
{
   const struct sim_node *node = sim_tree_find(path, true);
   int result = -EACCES;

   if (!node)
      return -1;

   if (S_ISCHR(node->mode))
      result = sim_device_open(node->minor, flags);
   else if (S_ISREG(node->mode) && (flags & O_ACCMODE) == O_RDONLY)
      result = open_text(node->show ? node->show() : node->text, flags);

   if (result >= 0)
      return result;
   errno = -result;
   return -1;
}

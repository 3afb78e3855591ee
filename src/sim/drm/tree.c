/* SPDX-License-Identifier: MIT */

#include "sim/drm/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/drm/device.h"

#define MAX_NODES (SIM_MAX_DEVICES * (48 + SIM_MAX_DRIVER_NODES))

/* A descriptor of a folder is a file that holds this and the folder's path. */
#define FOLDER_MARK "gpuprof-sim folder "

/* On buses that a real machine is unlikely to have. */
#define PLACE(bus, card)                                             \
   {                                                                 \
      "0000:" bus ":00.0", "/sys/bus/pci/devices/0000:" bus ":00.0", \
         "/sys/devices/pci0000:" bus "/0000:" bus ":00.0",           \
         "/sys/devices/pci0000:" bus "/0000:" bus ":00.0/drm/" card  \
   }

static const struct place {
   const char *slot, *link, *pci_folder, *card_folder;
} places[SIM_MAX_DEVICES] = {PLACE("f3", "card0"), PLACE("f4", "card1")};

/* They are read without a lock, so a node gets its mode last. */
static struct sim_node nodes[MAX_NODES];
static atomic_uint num_nodes;

const char *
sim_tree_get_pci_folder(void)
{
   return SIM_PER_DEVICE(places).pci_folder;
}

const char *
sim_tree_get_card_folder(void)
{
   return SIM_PER_DEVICE(places).card_folder;
}

static struct sim_node *
find_exactly(const char *path)
{
   for (unsigned i = 0; i < num_nodes; i++) {
      if (nodes[i].mode && !strcmp(nodes[i].path, path))
         return &nodes[i];
   }
   return NULL;
}

/* Two devices of one driver both add its sysctls, so a node may be there already. */
static struct sim_node *
prepare_node(const char *folder, const char *name)
{
   char path[sizeof(nodes->path)] = "";
   const int length = snprintf(path, sizeof(path), "%s%s%s", folder, *name ? "/" : "", name);

   struct sim_node *node = find_exactly(path);
   if (node)
      return node;

   for (node = nodes; node->mode && node < &nodes[MAX_NODES - 1];)
      node++;
   num_nodes = MAX2(num_nodes, (unsigned)(node - nodes + 1));
   if (length < (int)sizeof(path))
      memcpy(node->path, path, sizeof(path));
   node->device = sim_current_device;
   return node;
}

const char *
sim_tree_add_folder(const char *folder, const char *name)
{
   struct sim_node *node = prepare_node(folder, name);

   node->mode = S_IFDIR | 0755;
   return node->path;
}

static void
add_link(const char *folder, const char *name, const char *target)
{
   struct sim_node *node = prepare_node(folder, name);

   node->target = target;
   node->mode = S_IFLNK | 0777;
}

void
sim_tree_add_file(const char *folder, const char *name, const char *format, ...)
{
   struct sim_node *node = prepare_node(folder, name);
   va_list arguments;

   va_start(arguments, format);
   vsnprintf(node->text, sizeof(node->text), format, arguments);
   va_end(arguments);
   node->mode = S_IFREG | 0444;
}

void
sim_tree_add_long_file(const char *folder, const char *name, const char *lasting_text)
{
   struct sim_node *node = prepare_node(folder, name);

   node->long_text = lasting_text;
   node->mode = S_IFREG | 0444;
}

void
sim_tree_add_device(const char *folder, const char *name, unsigned minor)
{
   struct sim_node *node = prepare_node(folder, name);

   node->minor = minor;
   node->mode = S_IFCHR | 0666;
}

void
sim_tree_add_attribute(const char *folder, const char *name, const char *(*show)(void))
{
   struct sim_node *node = prepare_node(folder, name);

   node->show = show;
   node->mode = S_IFREG | 0444;
}

static void
add_drm_node(const char *drm_folder, const char *kind, unsigned minor)
{
   char name[16], numbers[16];

   snprintf(name, sizeof(name), "%s%u", kind, minor);
   const char *folder = sim_tree_add_folder(drm_folder, name);

   snprintf(numbers, sizeof(numbers), "%u:%u", SIM_DRM_MAJOR, minor);
   sim_tree_add_device("/dev/dri", name, minor);
   add_link("/sys/dev/char", numbers, folder);
   add_link("/sys/class/drm", name, folder);
   add_link(folder, "device", sim_tree_get_pci_folder());
   sim_tree_add_file(folder, "dev", "%s\n", numbers);
   sim_tree_add_file(folder, "uevent", "MAJOR=%u\nMINOR=%u\nDEVNAME=dri/%s\nDEVTYPE=drm_minor\n",
                     SIM_DRM_MAJOR, minor, name);
}

static void
add_pci_device(const struct sim_device *device, const struct place *place)
{
   const char *folder = sim_tree_add_folder(place->pci_folder, "");
   const char *drm_folder = sim_tree_add_folder(folder, "drm");

   add_link(place->link, "", folder);
   add_link(folder, "subsystem", "/sys/bus/pci");
   sim_tree_add_file(folder, "uevent", "DRIVER=%s\nPCI_ID=%04X:%04X\nPCI_SLOT_NAME=%s\n",
                     device->driver->name, device->vendor_id, device->device_id, place->slot);
   sim_tree_add_file(folder, "vendor", "0x%04x\n", device->vendor_id);
   sim_tree_add_file(folder, "device", "0x%04x\n", device->device_id);
   sim_tree_add_file(folder, "revision", "0x%02x\n", device->revision);
   sim_tree_add_file(folder, "subsystem_vendor", "0x%04x\n", device->vendor_id);
   sim_tree_add_file(folder, "subsystem_device", "0x%04x\n", device->device_id);
   add_drm_node(drm_folder, "card", sim_current_device);
   add_drm_node(drm_folder, "renderD", SIM_RENDER_MINOR + sim_current_device);
   device->driver->add_paths();
}

static void
build_tree(void)
{
   for (unsigned i = 0; i < sim_count_devices(); i++) {
      sim_current_device = i;
      sim_tree_add_folder("/dev/dri", "");
      sim_tree_add_folder("/sys/class/drm", "");
      add_pci_device(sim_get_device(i), &places[i]);
   }
}

/* What follows the prefix, or NULL if the text has another. */
static const char *
skip_prefix(const char *text, const char *prefix)
{
   return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool
is_within(const char *path, const char *folder)
{
   const char *rest = skip_prefix(path, folder);
   return rest && (!*rest || *rest == '/');
}

void
sim_tree_remove_folder(const char *folder, const char *name)
{
   char path[PATH_MAX];

   snprintf(path, sizeof(path), "%s/%s", folder, name);
   for (unsigned i = 0; i < num_nodes; i++) {
      if (is_within(nodes[i].path, path))
         nodes[i].mode = 0;
   }
}

const char *
sim_tree_join(int folder, const char *path, char *joined)
{
   char text[sizeof(FOLDER_MARK) + sizeof(nodes->path)] = "";
   int error = errno;

   /* An empty path means the descriptor itself. A real folder cannot be read. */
   if (folder < 0 || !path || !*path || *path == '/' || !num_nodes)
      return path;
   if (pread(folder, text, sizeof(text) - 1, 0) > 0 && skip_prefix(text, FOLDER_MARK)) {
      snprintf(joined, PATH_MAX, "%s/%s", text + strlen(FOLDER_MARK), path);
      path = joined;
   }
   errno = error;
   return path;
}

bool
sim_tree_claims(const char *path)
{
   static const char *const roots[] = {"/dev/dri",         "/dev/kfd",
                                       "/sys/class/drm",   "/proc/sys/dev/i915",
                                       "/proc/sys/dev/xe", "/sys/devices/virtual/kfd"};

   if (!path)
      return false;

   for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
      if (is_within(path, roots[i]))
         return sim_is_enabled();
   }
   for (const struct place *place = places; place < places + ARRAY_SIZE(places); place++) {
      if (is_within(path, place->pci_folder) || is_within(path, place->link))
         return sim_is_enabled();
   }
   return skip_prefix(path, "/sys/dev/char/226:") && sim_is_enabled();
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
      if (node->mode && rest && rest == strrchr(node->path, '/'))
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

static int
open_folder(const struct sim_node *node, int flags)
{
   char text[sizeof(FOLDER_MARK) + sizeof(node->path)];

   snprintf(text, sizeof(text), FOLDER_MARK "%s", node->path);
   return (flags & O_ACCMODE) == O_RDONLY ? open_text(text, flags) : -EISDIR;
}

static const char *
get_text(const struct sim_node *node)
{
   return node->show ? node->show() : node->long_text ? node->long_text : node->text;
}

int
sim_tree_open(const char *path, int flags)
{
   const struct sim_node *node = sim_tree_find(path, true);
   int result = -EACCES;

   if (!node)
      return -1;

   sim_current_device = node->device;
   if (S_ISDIR(node->mode))
      result = open_folder(node, flags);
   else if (flags & O_DIRECTORY)
      result = -ENOTDIR;
   else if (S_ISCHR(node->mode))
      result = sim_device_open(node->minor, flags);
   else if (S_ISREG(node->mode) && (flags & O_ACCMODE) == O_RDONLY)
      result = open_text(get_text(node), flags);

   if (result >= 0)
      return result;
   errno = -result;
   return -1;
}

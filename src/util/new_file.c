/* SPDX-License-Identifier: MIT */

#include "util/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static int
create_exclusively(const char *path)
{
   const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
   return fd < 0 ? -errno : fd;
}

/* mkstemp() would not do: its files ignore the umask. */
static int
create_beside(struct gp_new_file *file)
{
   const char *slash = strrchr(file->path, '/');
   const int folder_length = slash ? slash + 1 - file->path : 0;
   uint64_t tag;

   if (getrandom(&tag, sizeof(tag), 0) < 0)
      return -errno;
   if (asprintf(&file->temporary_path, "%.*s.%016" PRIx64 ".tmp", folder_length, file->path, tag) <
       0) {
      file->temporary_path = NULL;
      return -ENOMEM;
   }
   return create_exclusively(file->temporary_path);
}

int
gp_new_file_create(struct gp_new_file *file, const char *path, bool replace)
{
   *file = (struct gp_new_file){.path = strdup(path)};
   if (!file->path)
      return -ENOMEM;

   struct stat status;
   int result = create_exclusively(path);
   if (result == -EEXIST && lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
      result = -EINVAL;
   if (result == -EEXIST && replace)
      result = create_beside(file);

   if (result < 0) {
      free(file->path);
      free(file->temporary_path);
      return result;
   }
   file->fd = result;
   return 0;
}

int
gp_new_file_check(const char *path, bool replace)
{
   struct stat status;

   if (lstat(path, &status) == 0) {
      if (!S_ISREG(status.st_mode) || !replace)
         return S_ISREG(status.st_mode) ? -EEXIST : -EINVAL;
   } else if (errno != ENOENT) {
      return -errno;
   }

   char *copy = strdup(path);
   const int result = !copy || access(dirname(copy), W_OK | X_OK) < 0 ? -errno : 0;
   free(copy);
   return result;
}

int
gp_new_file_write(const struct gp_new_file *file, uint64_t offset_B, const void *data,
                  size_t size_B)
{
   for (size_t done_B = 0; done_B < size_B;) {
      const ssize_t count_B =
         pwrite(file->fd, (const char *)data + done_B, size_B - done_B, offset_B + done_B);
      if (count_B >= 0)
         done_B += count_B;
      else if (errno != EINTR)
         return -errno;
   }
   return 0;
}

int
gp_new_file_keep(struct gp_new_file *file)
{
   if (file->temporary_path && rename(file->temporary_path, file->path) < 0)
      return -errno;

   file->kept = true;
   return 0;
}

int
gp_new_file_close(struct gp_new_file *file)
{
   const int result = close(file->fd) < 0 ? -errno : 0;

   if (!file->kept)
      unlink(file->temporary_path ? file->temporary_path : file->path);
   free(file->path);
   free(file->temporary_path);
   return result;
}

const char *
gp_new_file_describe_error(int error)
{
   if (error == -EEXIST)
      return "it exists; choose another name, or replace it with --force";
   if (error == -EINVAL)
      return "it exists and is not a regular file; choose another name";
   return strerror(-error);
}

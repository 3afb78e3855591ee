/* SPDX-License-Identifier: MIT */

#include "tools/spool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/environment.h"
#include "tools/message.h"
#include "tools/progress.h"

#define BUFFER_B (64u << 10)

bool
is_standard_input(const char *path)
{
   return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
}

const char *
get_input_name(const char *path)
{
   return is_standard_input(path) ? "standard input" : path;
}

static bool
write_all(int fd, const char *bytes, size_t size_B)
{
   for (size_t done_B = 0; done_B < size_B;) {
      const ssize_t count_B = write(fd, bytes + done_B, size_B - done_B);
      if (count_B < 0)
         return false;
      done_B += count_B;
   }
   return true;
}

static int
fail_to_keep(const char *name, const char *folder)
{
   return fail(STATUS_FAILED, "cannot keep a copy of %s in %s: %m; set TMPDIR to another folder",
               name, folder);
}

static int
copy(int from, int to, const char *name, const char *folder)
{
   char buffer[BUFFER_B];
   uint64_t size_B = 0;
   ssize_t count_B;

   while ((count_B = read(from, buffer, sizeof(buffer))) > 0) {
      if (!write_all(to, buffer, count_B))
         return fail_to_keep(name, folder);
      size_B += count_B;
      progress_update(size_B, 0);
   }
   return count_B ? fail(STATUS_FAILED, "cannot read %s: %m", name) : STATUS_DONE;
}

static int
spool(int from, const char *name, int *fd)
{
   const char *folder = get_temporary_folder();
   char *path = format_string("%s/gpuprof-XXXXXX", folder);

   const int to = mkostemp(path, O_CLOEXEC);
   int status = to < 0 || unlink(path) < 0 ? fail_to_keep(name, folder) : STATUS_DONE;
   free(path);

   if (!status)
      status = copy(from, to, name, folder);
   if (!status)
      *fd = to;
   else if (to >= 0)
      close(to);
   return status;
}

static int
spool_standard_input(const char *name, int *fd)
{
   struct stat status;

   if (isatty(STDIN_FILENO))
      return fail(STATUS_USAGE, "%s is a terminal; pipe a capture into it, or name a file", name);
   if (fstat(STDIN_FILENO, &status) < 0)
      return fail(STATUS_FAILED, "cannot read %s: %m", name);

   /* A whole file needs no copy, and the library refuses a device, which may never end. */
   if (lseek(STDIN_FILENO, 0, SEEK_CUR) != 0)
      return spool(STDIN_FILENO, name, fd);

   *fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
   return *fd < 0 ? fail(STATUS_FAILED, "cannot read %s: %m", name) : STATUS_DONE;
}

int
spool_input(const char *path, int *fd)
{
   struct stat status;

   *fd = -1;
   if (is_standard_input(path))
      return spool_standard_input(get_input_name(path), fd);
   if (stat(path, &status) < 0 || !S_ISFIFO(status.st_mode))
      return STATUS_DONE;

   const int from = open(path, O_RDONLY | O_CLOEXEC);
   if (from < 0)
      return fail(STATUS_FAILED, "cannot open %s: %m", path);

   const int result = spool(from, path, fd);
   close(from);
   return result;
}

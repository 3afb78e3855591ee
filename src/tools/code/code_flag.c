/* SPDX-License-Identifier: MIT */

#include "tools/code/code_flag.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/message.h"
#include "tools/text.h"
#include "util/ascii.h"
#include "util/elf_file.h"

/* rocprofv3 names its files PID_gfx950_code_object_id_3.out, after the id in the trace's markers.
 */
#define ID_PREFIX "code_object_id_"

static uint64_t
get_id(const char *path)
{
   const char *prefix = strstr(basename(path), ID_PREFIX);

   if (!prefix || !gp_ascii_is_digit(prefix[strlen(ID_PREFIX)]))
      return 0;
   return strtoull(prefix + strlen(ID_PREFIX), NULL, 10);
}

/* Cut the address off the value, unless all of that is a file's name. Returns a status. */
static int
split_address(char *value, struct gpuprof_code_desc *desc)
{
   char *at = strrchr(value, '@');

   if (!at || strchr(at, '/') || access(value, F_OK) == 0)
      return STATUS_DONE;

   const char *text = at + 1;
   *at = '\0';
   desc->has_load_address = true;
   if (!parse_unsigned(text, &desc->load_address))
      return fail(STATUS_USAGE, "--code: '%s' is not a load address such as 0x7f0000 or 4096",
                  text);
   return STATUS_DONE;
}

static int
add_open_file(struct gpuprof_capture *capture, int fd, struct gpuprof_code_desc *desc)
{
   struct stat status;

   if (fstat(fd, &status) || !S_ISREG(status.st_mode) || !status.st_size)
      return fail(STATUS_FAILED, "%s is not a code object: it is empty, or not a file", desc->name);
   if (status.st_size > GP_MAX_CODE_B)
      return fail(STATUS_FAILED, GP_CODE_TOO_LARGE, desc->name);

   void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
   if (bytes == MAP_FAILED)
      return fail(STATUS_FAILED, "cannot read %s: %m", desc->name);

   desc->elf = bytes;
   desc->elf_size_B = status.st_size;

   const int result = gpuprof_capture_add_code(capture, desc);
   munmap(bytes, status.st_size);
   return result ? STATUS_FAILED : STATUS_DONE;
}

static int
add_file(struct gpuprof_capture *capture, char *value)
{
   struct gpuprof_code_desc desc = {.struct_size = sizeof(desc), .name = value};

   int status = split_address(value, &desc);
   if (status)
      return status;

   const int fd = open(value, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
   if (fd < 0)
      return fail(STATUS_FAILED, "cannot open %s: %m", value);

   desc.id = get_id(value);
   status = add_open_file(capture, fd, &desc);
   close(fd);
   return status;
}

static bool
is_repeated(const char *const *values, size_t index)
{
   for (size_t i = 0; i < index; i++) {
      if (strcmp(values[i], values[index]) == 0)
         return true;
   }
   return false;
}

int
add_code_files(struct gpuprof_capture *capture, const struct gp_array *values)
{
   const char *const *all = values->data;
   int status = STATUS_DONE;

   for (size_t i = 0; !status && i < gp_array_count(values, const char *); i++) {
      char *value = must(strdup(all[i]));

      status = is_repeated(all, i) ? STATUS_DONE : add_file(capture, value);
      free(value);
   }
   return status;
}

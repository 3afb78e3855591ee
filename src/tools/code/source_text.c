/* SPDX-License-Identifier: MIT */

#include "tools/code/source_text.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/message.h"
#include "tools/text.h"
#include "util/ascii.h"
#include "util/typed_text.h"

#define MAX_SOURCE_B (16 << 20)

#define SOURCE_NAMES \
   "*.@(c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|cl|cu|cuh|hip|s|asm|ll|mlir|f|f90|py|jl|rs|glsl|hlsl|slang)"

static char *
tidy(char *line)
{
   if (strncmp(line, GP_BYTE_ORDER_MARK, strlen(GP_BYTE_ORDER_MARK)) == 0)
      line += strlen(GP_BYTE_ORDER_MARK);
   for (char *blank = line; (blank = strpbrk(blank, "\t\r\n"));)
      *blank = ' ';
   return make_printable(gp_ascii_trim(line));
}

/* A stranger's code object may name any file, such as a private key, and a report is passed on. */
static bool
is_source(const char *path)
{
   char *real_path = realpath(path, NULL);
   const bool matches = real_path && !fnmatch(SOURCE_NAMES, real_path, FNM_EXTMATCH | FNM_CASEFOLD);

   free(real_path);
   return matches;
}

static void
read_lines(const char *path, struct gp_array *lines)
{
   struct stat status;
   if (!is_source(path) || stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size ||
       status.st_size > MAX_SOURCE_B)
      return;

   FILE *file = fopen(path, "re");
   if (!file)
      return;

   char *line = NULL;
   size_t capacity_B = 0;
   while (getline(&line, &capacity_B, file) >= 0)
      *(char **)must(gp_array_add(lines, char *)) = tidy(line);
   free(line);
   fclose(file);
}

const char *
source_texts_get(struct source_texts *texts, const struct source_line *line)
{
   const bool is_relative = line->folder && *line->path != '/';
   char *path = format_string("%s/%s", is_relative ? line->folder : "", line->path);
   const char *name = is_relative ? path : line->path;
   const int count = gp_array_count(&texts->files, struct gp_array);
   const int index = gp_map_add(&texts->paths, name, strlen(name), count);

   if (index == count)
      read_lines(name, must(gp_array_add(&texts->files, struct gp_array)));
   free(path);
   if (index < 0)
      return "";

   const struct gp_array *lines = gp_array_at(&texts->files, struct gp_array, index);
   return line->number && line->number <= gp_array_count(lines, char *)
             ? *gp_array_at(lines, char *, line->number - 1)
             : "";
}

void
source_texts_finish(struct source_texts *texts)
{
   gp_array_foreach(&texts->files, struct gp_array, lines) {
      gp_array_foreach(lines, char *, line)
         free(*line);
      gp_array_finish(lines);
   }
   gp_array_finish(&texts->files);
   gp_map_finish(&texts->paths);
}

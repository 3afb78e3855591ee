/* SPDX-License-Identifier: MIT */

#include "options/output_name.h"

#include <stdio.h>
#include <string.h>

#include "options/refusal.h"
#include "util/ascii.h"
#include "util/macros.h"

#define CAPTURE_EXTENSION ".gpuprof"

static const struct export_format {
   const char *extension;
   /* It holds the totals of ranges, and not samples. */
   bool needs_per;
} exports[] = {
   {".rgp", false},
   {".record", false},
   {".mdapi", true},
};

static bool
has_extension(const char *path, const char *extension)
{
   const char *dot = strrchr(path, '.');
   return dot && gp_ascii_equals(dot, extension);
}

static const struct export_format *
find_export(const char *path)
{
   for (size_t i = 0; path && i < ARRAY_SIZE(exports); i++) {
      if (has_extension(path, exports[i].extension))
         return &exports[i];
   }
   return NULL;
}

int
gp_parse_output(const char *text, struct gp_options *options, struct gp_option_error *error)
{
   if (has_extension(text, ".html") || has_extension(text, ".pftrace"))
      return gp_refuse(error, "record to a .gpuprof file, then run: gpuprof export FILE -o %.200s",
                       text);
   if (!has_extension(text, CAPTURE_EXTENSION) && !gp_output_is_export(text) &&
       !gp_output_is_csv(text))
      return gp_refuse(
         error, "'%.200s' must end in .gpuprof, .rgp, .record or .mdapi, or for PC samples in .csv",
         text);
   options->output = text;
   return 0;
}

int
gp_check_export(const struct gp_options *options, struct gp_option_error *error)
{
   const struct export_format *format = find_export(options->output);

   if (format && format->needs_per && !options->per)
      return gp_refuse(error, "a %s file holds totals, so it needs --per, such as --per submit",
                       format->extension);
   if (format && !format->needs_per && options->per)
      return gp_refuse(error, "a %s file holds samples, and --per takes none", format->extension);
   return 0;
}

bool
gp_output_is_export(const char *path)
{
   return find_export(path);
}

bool
gp_output_is_csv(const char *path)
{
   return path && has_extension(path, ".csv");
}

char *
gp_output_get_default(const char *program, long pid)
{
   char *path;
   return asprintf(&path, "%s-%ld" CAPTURE_EXTENSION, basename(program), pid) < 0 ? NULL : path;
}

char *
gp_output_get_numbered(const char *output, unsigned number)
{
   const char *extension = strrchr(output, '.');
   char *path;

   if (number == 1)
      return strdup(output);
   if (asprintf(&path, "%.*s-%u%s", (int)(extension - output), output, number, extension) < 0)
      return NULL;
   return path;
}

char *
gp_output_get_recording(const char *output, long pid)
{
   if (!gp_output_is_export(output) && !gp_output_is_csv(output))
      return strdup(output);

   /* The PID keeps it clear of a capture that has the export's name. */
   char *path;
   return asprintf(&path, "%s-%ld" CAPTURE_EXTENSION, output, pid) < 0 ? NULL : path;
}

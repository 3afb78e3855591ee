/* SPDX-License-Identifier: MIT */

/* Counter files, in our syntax and Mesa's; docs/counters.md describes both. */

#ifndef GP_COUNTER_FILE_H
#define GP_COUNTER_FILE_H

#include <gpuprof/catalog.h>

#include "util/array.h"
#include "util/map.h"

#define GP_MAX_NAME_B 1024

/* The line between files that are kept as one text. */
#define GP_FILE_SEPARATOR "---"

/* A counter as its file defines it. */
struct gp_definition {
   /* Its groups are only those of its "groups:" line. */
   struct gpuprof_counter_info info;
   /* The group whose header it is under, or NULL. */
   const char *header;
   uint32_t line;
   /* How many later lines in Mesa's syntax had the same name. */
   uint32_t num_repeats;
};

struct gp_counter_file {
   char *origin;
   /* Its lines without the comments. */
   char *source;
   /* struct gp_definition */
   struct gp_array definitions;
   struct gp_map names;
   /* char *: what the definitions point into. */
   struct gp_array strings;
};

/* Where parsing has got to. */
struct gp_counter_text {
   const struct gpuprof_log *log;
   const char *origin;
   /* NULL after the last line. */
   char *rest;
   uint32_t line;
};

/* Start reading a text, which this changes in place. */
void
gp_counter_text_init(struct gp_counter_text *text, const struct gpuprof_log *log,
                     const char *origin, char *characters);

/* Parse up to the next separator or the end. Formulas stay text. Finish the file even on error. */
int
gp_counter_file_parse(struct gp_counter_file *file, struct gp_counter_text *text);

void
gp_counter_file_finish(struct gp_counter_file *file);

#endif

/* SPDX-License-Identifier: MIT */

/* The file of an export, as a stream. One that is not finished is removed, also if a signal ends
 * the command. There is one at a time.
 */

#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include <stdio.h>

#include <gpuprof/capture.h>

#include "util/new_file.h"

struct output {
   FILE *stream;
   const char *path;
   struct gp_new_file file;
   uint64_t size_B;
   /* The first, as a negative errno. */
   int error;
};

/* These return a status. */

/* Unless it fails, output_close() must follow. */
int
output_create(struct output *output, const char *path, bool force);

/* It is kept only if it is wanted, and had no error. */
int
output_close(struct output *output, bool is_wanted);

/* For the formats whose file the library makes, out of a handler's reach: a signal waits until it
 * is whole. Half of an .mdapi or a .record would read as a shorter capture.
 */
int
export_uninterrupted(struct gpuprof_capture *capture, const char *path, bool force);

/* For an error of new_file.h. */
int
fail_to_write(const char *path, int error);

#endif

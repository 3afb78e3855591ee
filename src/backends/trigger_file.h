/* SPDX-License-Identifier: MIT */

/* A file that the user creates to ask for a capture. */

#ifndef GP_TRIGGER_FILE_H
#define GP_TRIGGER_FILE_H

#include <stdatomic.h>
#include <stdbool.h>

struct gp_trigger_file {
   const char *path;
   /* Watches the file's folder, so that checks need not touch the file system; -1 if it cannot. */
   atomic_int inotify_fd;
   atomic_bool may_exist;
   bool has_complained;
};

/* The path is absolute, and is borrowed. */
void
gp_trigger_file_init(struct gp_trigger_file *file, const char *path);

/* Whether gp_trigger_file_take() is worth calling. Any thread may ask, at any time. */
bool
gp_trigger_file_has_news(const struct gp_trigger_file *file);

/* Remove the file, and return whether it was there. */
bool
gp_trigger_file_take(struct gp_trigger_file *file);

void
gp_trigger_file_finish(struct gp_trigger_file *file);

#endif

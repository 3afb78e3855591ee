/* SPDX-License-Identifier: MIT */

#ifndef GP_PATH_H
#define GP_PATH_H

/* The path as seen from the current folder. The caller frees it. NULL, with errno set, if memory
 * ran out or that folder is gone.
 */
char *
gp_path_make_absolute(const char *path);

#endif

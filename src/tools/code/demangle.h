/* SPDX-License-Identifier: MIT */

#ifndef TOOLS_CODE_DEMANGLE_H
#define TOOLS_CODE_DEMANGLE_H

/* A C++ name as it was written, if a C++ library is installed; any other as it is. The caller frees
 * it.
 */
char *
demangle(const char *name);

#endif

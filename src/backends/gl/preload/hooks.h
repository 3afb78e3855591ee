/* SPDX-License-Identifier: MIT */

/* Each function has two hooks. The exported one leads to the next definition, which may be another
 * tool's. The one that look-ups return leads straight to the system's libraries, since that tool
 * may be who asked for it.
 */

#ifndef GP_GL_HOOKS_H
#define GP_GL_HOOKS_H

#include <stddef.h>

#include "backends/gl/call.h"

typedef void (*gp_gl_code)(void);

struct gp_gl_hook {
   const char *name;
   enum gp_gl_call_kind kind;
   gp_gl_code exported;
   gp_gl_code direct;
};

/* NULL if the function is not hooked. */
const struct gp_gl_hook *
gp_gl_find_hook(const char *name);

/* Whether a look-up of that function is to return the hook. This loads the backend. */
bool
gp_gl_wants_hook(const struct gp_gl_hook *hook);

bool
gp_gl_is_enabled(void);

/* Calls of later kinds than this go straight through. */
extern _Atomic enum gp_gl_call_kind gp_gl_last_kind;

/* If the first returns true, the second must follow the real function. */
bool
gp_gl_enter(struct gp_gl_call *call);

void
gp_gl_leave(struct gp_gl_call *call);

/* Where the two hooks lead; NULL if no library that is loaded has the function. caller is an
 * address in the code that wants it, or NULL.
 */
void *
gp_gl_find_next(const char *name, const void *caller);

void *
gp_gl_find_direct(const char *name);

void *
gp_gl_find_in_system(bool is_egl, const char *name);

/* Call a GetProcAddress of that name, and return what the program should get. */
void *
gp_gl_get_proc_address(const char *getter_name, void *(*getter)(const char *), const char *name);

#endif

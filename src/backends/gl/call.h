/* SPDX-License-Identifier: MIT */

/* What the preloaded library tells the backend.
 *
 * The first is in every process that `record` starts, so it needs only libc. It loads the second,
 * with all that profiling takes, once a program calls EGL or GLX.
 */

#ifndef GP_GL_CALL_H
#define GP_GL_CALL_H

#include <stdbool.h>
#include <stdint.h>

#define GP_GL_BACKEND_LIBRARY "libgpuprof_gl_backend.so"
#define GP_GL_BACKEND_SYMBOL  "gpuprof_gl_backend"

enum gp_gl_call_kind {
   /* It may load a driver. */
   GP_GL_CALL_OPEN,
   GP_GL_CALL_CREATE,
   GP_GL_CALL_DESTROY,
   /* It destroys all the contexts of a display. */
   GP_GL_CALL_TERMINATE,
   GP_GL_CALL_MAKE_CURRENT,
   GP_GL_CALL_SWAP,

   /* The rest act on the current context. The first is one that programs make ahead of their work,
    * but not when they only look at what the driver offers.
    */
   GP_GL_CALL_SET_UP,
   GP_GL_CALL_NEW_LIST,
   GP_GL_CALL_END_LIST,
   GP_GL_CALL_FLUSH,
   GP_GL_CALL_PUSH_GROUP,
   GP_GL_CALL_POP_GROUP,
   /* The program sets out to read Intel's counters itself. */
   GP_GL_CALL_CREATE_QUERY,

   /* The rest are passed on only as far as the backend asks for them. */
   GP_GL_CALL_DISPATCH,
   GP_GL_CALL_DRAW,
   GP_GL_CALL_BEGIN,
   GP_GL_CALL_END,
};

struct gp_gl_call {
   enum gp_gl_call_kind kind;
   bool is_egl;
   void *display;
   void *context;
   /* With EGL, what is swapped or drawn to. */
   void *surface;
   /* A group's name, which has a terminator only if the length is negative. */
   const char *text;
   int length;
   bool has_groups;
   uint32_t groups[3];

   /* What a function that makes a context, or makes one current, has returned. */
   uintptr_t result;
   /* The backend's own. */
   bool is_followed;
};

/* A function of the system's libraries, past all hooks; NULL if there is none. */
typedef void *(*gp_gl_find_function)(bool is_egl, const char *name);

struct gp_gl_backend {
   /* Called once. Returns the last kind of call that is wanted. */
   enum gp_gl_call_kind (*init)(gp_gl_find_function find);
   /* These bracket the real function, but not the calls that it makes in turn. */
   void (*before)(struct gp_gl_call *call);
   void (*after)(struct gp_gl_call *call);
};

#endif

/* SPDX-License-Identifier: MIT */

/* The program's contexts, from their creation until they are destroyed and current nowhere. */

#ifndef GP_GL_CONTEXT_H
#define GP_GL_CONTEXT_H

#include "backends/gl/call.h"
#include "backends/gl/driver.h"

#define GP_GL_MAX_DRIVERS 2

struct gp_gl_tracked {
   struct gp_gl_context base;
   bool is_egl;

   /* These belong to the thread where it is current. */
   bool has_surface;
   bool has_worked;
   /* NULL unless it is being profiled. */
   const struct gp_gl_driver *driver;
   void (*flush)(void);
   unsigned (*query_surface)(void *display, void *surface, int32_t attribute, int32_t *value);
   bool is_paused;
   bool is_compiling_list;
   bool is_in_begin;

   /* The list's own. */
   void *display;
   void *handle;
   void *creations[GP_GL_MAX_DRIVERS];
   bool is_current;
   bool is_destroyed;
   struct gp_gl_tracked *next;
};

/* Returns the last kind of call that is wanted. */
enum gp_gl_call_kind
gp_gl_contexts_init(gp_gl_find_function find);

/* These two bracket a GP_GL_CALL_CREATE. */
void
gp_gl_begin_creation(struct gp_gl_call *call);

void
gp_gl_end_creation(const struct gp_gl_call *call);

/* For a GP_GL_CALL_DESTROY or _TERMINATE. */
void
gp_gl_destroy_contexts(const struct gp_gl_call *call);

/* Mark as current the context of a GP_GL_CALL_MAKE_CURRENT. NULL if there is none. */
struct gp_gl_tracked *
gp_gl_context_acquire(const struct gp_gl_call *call);

/* It is current no more, and may be freed. */
void
gp_gl_context_release(struct gp_gl_tracked *context);

/* Set the current context's driver, or else tell the user why it is left alone. */
void
gp_gl_context_start(struct gp_gl_tracked *context);

#endif

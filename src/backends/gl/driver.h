/* SPDX-License-Identifier: MIT */

/* What the GL backend does differently for each driver.
 *
 * The front end follows contexts, frames and debug groups, and keeps errno. A driver's code counts
 * the submits with gp_session_begin_submit() and measures them. Unless it says otherwise, each
 * function is called on the thread where the context is current, outside glBegin() and glEnd() and
 * while no display list is compiled. It must raise no GL error and must not call glGetError().
 */

#ifndef GP_GL_DRIVER_H
#define GP_GL_DRIVER_H

#include "backends/label_watch.h"
#include "backends/labels.h"
#include "backends/ledger.h"

/* Why a context's commands go to the kernel. */
enum gp_gl_flush {
   /* glFlush(), glFinish(), or the edge of the debug group that --label names. */
   GP_GL_FLUSH_PLAIN,
   /* The frame ends afterwards. A swap of a surface without a back buffer flushes nothing. */
   GP_GL_FLUSH_SWAP,
   /* It stops being current, the program exits, or it begins or ends a capture. It may never be
    * current again. */
   GP_GL_FLUSH_RELEASE,
};

/* It stays where it is until finish() has returned. */
struct gp_gl_context {
   /* Unique in the process, and not 0. */
   uint64_t id;
   /* The driver's, not the program's hooks. NULL for an unknown name. */
   void *(*get_function)(const char *name);
   /* These are set from start() on. The strings are glGetString()'s. */
   const struct gp_options *options;
   const char *vendor;
   const char *renderer;
   const char *version;
   /* The debug groups that are open. */
   struct gp_labels labels;
   /* For gp_session_begin_submit(). It crosses its edge only just before resume(). */
   struct gp_label_watch watch;
   /* The swap that is being made is of a pbuffer of EGL's, and so flushes nothing. */
   bool swaps_pbuffer;

   void *driver_data;
};

struct gp_gl_driver {
   bool (*drives)(const struct gp_gl_context *context);

   /* Optional: the process has a GL library, and may be about to load any driver. The session has
    * not started, and might never.
    */
   void (*prepare)(const struct gp_options *options);
   /* Optional: these bracket the creation of a context of any driver, on one thread. The second
    * returns memory from malloc(), or NULL, which start() is shown.
    */
   void (*before_creation)(void);
   void *(*after_creation)(void);

   /* The context is about to do its first work. A failure leaves its cause for gp_get_error(), and
    * the context is then left alone.
    */
   int (*start)(struct gp_gl_context *context, const void *creation);
   /* The context is gone, or about to be, and is current nowhere: make no GL call. Any thread. */
   void (*finish)(struct gp_gl_context *context);

   /* All the rest are optional. These three come in turn, starting after start(): commands may
    * follow; they are about to be flushed; they have been. After a swap, the session's frame ends
    * between after_flush() and resume(). For a release, the context is still current in
    * after_flush(), and resume() comes when it is current again, perhaps on another thread.
    */
   void (*resume)(struct gp_gl_context *context);
   void (*before_flush)(struct gp_gl_context *context, enum gp_gl_flush why);
   void (*after_flush)(struct gp_gl_context *context, enum gp_gl_flush why);

   /* These come between resume() and before_flush(), and before context->labels changes. An end
    * without a begin is passed on too.
    */
   void (*begin_label)(struct gp_gl_context *context, const char *text);
   void (*end_label)(struct gp_gl_context *context);

   /* Likewise, around each draw for --per draw, and around each dispatch for any --per. */
   void (*before_work)(struct gp_gl_context *context, const struct gp_ledger_work *work);
   void (*after_work)(struct gp_gl_context *context, const struct gp_ledger_work *work);
};

extern const struct gp_gl_driver gp_gl_radeonsi;
extern const struct gp_gl_driver gp_gl_iris;

#endif

/* SPDX-License-Identifier: MIT */

/* Turns the program's calls into what a driver's code is told, for the current context. */

#include <EGL/egl.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "backends/gl/context.h"
#include "backends/message.h"
#include "backends/session.h"
#include "util/macros.h"

#define TELL(context, function, ...)                                   \
   do {                                                                \
      if ((context)->driver->function)                                 \
         (context)->driver->function(&(context)->base, ##__VA_ARGS__); \
   } while (0)

static _Thread_local struct gp_gl_tracked *current;
/* Those that the thread had blocked when it last took up a context. */
static _Thread_local sigset_t usual_signal_mask;

/* The current context, if its driver's code may make GL calls now. */
static struct gp_gl_tracked *
get_profiled(void)
{
   struct gp_gl_tracked *context = current;

   return context && context->driver && !context->is_compiling_list && !context->is_in_begin &&
                !gp_session_is_inherited()
             ? context
             : NULL;
}

/* A flush of our own. resume() must follow, unless the context is released. */
static void
flush(struct gp_gl_tracked *context, enum gp_gl_flush why)
{
   TELL(context, before_flush, why);
   context->flush();
   TELL(context, after_flush, why);
}

/* If exit() was called from the handler of one of these, the driver may be in any state. Threads
 * that block them for good, as SDL's and the users of signalfd() do, are in no handler.
 */
static bool
may_be_in_handler(void)
{
   static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGSEGV, SIGALRM, SIGTERM};
   sigset_t blocked;

   pthread_sigmask(SIG_BLOCK, NULL, &blocked);
   for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
      if (sigismember(&blocked, signals[i]) && !sigismember(&usual_signal_mask, signals[i]))
         return true;
   }
   return false;
}

static void
release_at_exit(void *unused)
{
   struct gp_gl_tracked *context = get_profiled();

   if (context && !may_be_in_handler()) {
      flush(context, GP_GL_FLUSH_RELEASE);
      current = NULL;
   }
}

/* glibc's entry for the destructors of C++'s thread_local objects. */
int
add_thread_destructor(void (*destructor)(void *), void *data,
                      void *address_in_library) __asm__("__cxa_thread_atexit_impl");

/* Work that the driver still holds may need its compiler, which atexit() handlers take apart. A
 * thread's destructors run ahead of all those, and also if only the thread ends.
 */
static void
begin_on_thread(struct gp_gl_tracked *context)
{
   static _Thread_local bool has_destructor;
   static char anchor;

   pthread_sigmask(SIG_BLOCK, NULL, &usual_signal_mask);
   if (!has_destructor)
      has_destructor = !add_thread_destructor(release_at_exit, NULL, &anchor);
   TELL(context, resume);
}

static int
release_at_close(void *display, void *codes)
{
   struct gp_gl_tracked *context = get_profiled();

   if (context && !context->is_egl && context->display == display) {
      release_at_exit(NULL);
      if (!current)
         gp_gl_context_release(context);
   }
   return 0;
}

/* XCloseDisplay() destroys even a current context. It calls the newest extension first, so ours
 * comes ahead of GLX. An XExtCodes starts with the extension's number (libX11 include/X11/Xlib.h).
 */
static void
watch_x_display(void *display)
{
   void *xlib = dlopen("libX11.so.6", RTLD_LAZY | RTLD_NOLOAD);
   if (!xlib)
      return;

   const int *(*add_extension)(void *) = dlsym(xlib, "XAddExtension");
   void *(*set_close)(void *, int, int (*)(void *, void *)) = dlsym(xlib, "XESetCloseDisplay");
   const int *extension = add_extension && set_close ? add_extension(display) : NULL;
   if (extension)
      set_close(display, *extension, release_at_close);
   dlclose(xlib);
}

static void
note_work(void)
{
   struct gp_gl_tracked *context = current;

   if (likely(!context || context->has_worked) || context->is_compiling_list)
      return;

   context->has_worked = true;
   context->flush = context->base.get_function("glFlush");
   gp_gl_context_start(context);
   if (context->driver) {
      if (!context->is_egl)
         watch_x_display(context->display);
      if (context->has_surface)
         gp_session_expect_frames();
      begin_on_thread(context);
   }
}

/* The program begins or ends a capture between these two. */
static void
pause_current(void)
{
   note_work();

   struct gp_gl_tracked *context = get_profiled();
   if (context) {
      flush(context, GP_GL_FLUSH_RELEASE);
      context->is_paused = true;
   }
}

static void
resume_current(void)
{
   if (current && current->is_paused) {
      current->is_paused = false;
      TELL(current, resume);
   }
}

static void
before_make_current(struct gp_gl_call *call)
{
   struct gp_gl_tracked *context = get_profiled();

   /* EGL and GLX each release only a context of their own. */
   if (current &&
       (call->context ? call->context == current->handle : call->is_egl != current->is_egl))
      return;

   call->is_followed = true;
   if (context)
      flush(context, GP_GL_FLUSH_RELEASE);
}

static void
after_make_current(const struct gp_gl_call *call)
{
   if (!call->is_followed)
      return;

   if (call->result) {
      if (current)
         gp_gl_context_release(current);
      current = gp_gl_context_acquire(call);
      if (current)
         current->has_surface = !call->is_egl || call->surface;
   }

   struct gp_gl_tracked *context = get_profiled();
   if (context)
      begin_on_thread(context);
}

/* EGL leaves the value alone for any other surface. The swap then sets the error state anew. */
static bool
is_pbuffer(const struct gp_gl_tracked *context, const struct gp_gl_call *call)
{
   EGLint format = EGL_DONT_CARE;

   if (call->is_egl && context->query_surface)
      context->query_surface(call->display, call->surface, EGL_TEXTURE_FORMAT, &format);
   return format != EGL_DONT_CARE;
}

static void
before_swap(struct gp_gl_tracked *context, const struct gp_gl_call *call)
{
   if (call->is_egl && !context->query_surface)
      context->query_surface = context->base.get_function("eglQuerySurface");

   context->base.swaps_pbuffer = is_pbuffer(context, call);
   TELL(context, before_flush, GP_GL_FLUSH_SWAP);
}

static void
after_swap(struct gp_gl_tracked *context, const struct gp_gl_call *call)
{
   if (context)
      TELL(context, after_flush, GP_GL_FLUSH_SWAP);
   if (!call->is_egl || call->result)
      gp_session_end_frame();
   if (context)
      TELL(context, resume);
}

/* The work on the two sides of the label that --label names must be in different submits. */
static void
cross_label(struct gp_gl_tracked *context, const struct gp_label_watch *after, bool is_edge)
{
   if (is_edge)
      flush(context, GP_GL_FLUSH_PLAIN);
   context->base.watch = *after;
   gp_label_watch_check(&context->base.watch, false);
   if (is_edge)
      TELL(context, resume);
}

static void
push_group(struct gp_gl_tracked *context, const struct gp_gl_call *call)
{
   struct gp_label_watch watch = context->base.watch;
   const size_t limit_B = call->length < 0 ? SIZE_MAX : (size_t)call->length;
   char *copy = call->text ? strndup(call->text, limit_B) : NULL;
   const char *text = copy ? copy : "";

   cross_label(context, &watch, gp_label_watch_begin(&watch, text));
   TELL(context, begin_label, text);
   gp_labels_push(&context->base.labels, text);
   free(copy);
}

static void
pop_group(struct gp_gl_tracked *context)
{
   struct gp_label_watch watch = context->base.watch;

   TELL(context, end_label);
   gp_labels_pop(&context->base.labels);
   cross_label(context, &watch, gp_label_watch_end(&watch));
}

static void
leave_counters_to_program(struct gp_gl_tracked *context)
{
   flush(context, GP_GL_FLUSH_RELEASE);
   gp_set_error(-EBUSY, "the program uses GL_INTEL_performance_query and owns the counters");
   gp_session_fail();
   gp_session_drain();
   TELL(context, resume);
}

static struct gp_ledger_work
describe_work(const struct gp_gl_call *call)
{
   struct gp_ledger_work work = {
      .is_dispatch = call->kind == GP_GL_CALL_DISPATCH,
      .has_groups = call->has_groups,
   };
   memcpy(work.groups, call->groups, sizeof(work.groups));
   return work;
}

static void
before_command(struct gp_gl_tracked *context, const struct gp_gl_call *call)
{
   const struct gp_ledger_work work = describe_work(call);

   switch (call->kind) {
   case GP_GL_CALL_SWAP:
      before_swap(context, call);
      break;
   case GP_GL_CALL_FLUSH:
      TELL(context, before_flush, GP_GL_FLUSH_PLAIN);
      break;
   case GP_GL_CALL_PUSH_GROUP:
      push_group(context, call);
      break;
   case GP_GL_CALL_POP_GROUP:
      pop_group(context);
      break;
   case GP_GL_CALL_CREATE_QUERY:
      leave_counters_to_program(context);
      break;
   case GP_GL_CALL_DRAW:
   case GP_GL_CALL_DISPATCH:
   case GP_GL_CALL_BEGIN:
      TELL(context, before_work, &work);
      context->is_in_begin = call->kind == GP_GL_CALL_BEGIN;
      break;
   default:
      break;
   }
}

static void
before(struct gp_gl_call *call)
{
   switch (call->kind) {
   case GP_GL_CALL_OPEN:
      break;
   case GP_GL_CALL_CREATE:
      gp_gl_begin_creation(call);
      break;
   case GP_GL_CALL_DESTROY:
   case GP_GL_CALL_TERMINATE:
      gp_gl_destroy_contexts(call);
      break;
   case GP_GL_CALL_MAKE_CURRENT:
      before_make_current(call);
      break;
   default:
      note_work();
      call->is_followed = get_profiled();
      if (call->is_followed)
         before_command(current, call);
   }
}

static void
after_command(struct gp_gl_tracked *context, const struct gp_gl_call *call)
{
   const struct gp_ledger_work work = describe_work(call);

   if (call->kind == GP_GL_CALL_NEW_LIST || call->kind == GP_GL_CALL_END_LIST) {
      context->is_compiling_list = call->kind == GP_GL_CALL_NEW_LIST;
   } else if (call->kind == GP_GL_CALL_END && context->is_in_begin) {
      context->is_in_begin = false;
      TELL(context, after_work, &work);
   } else if (call->is_followed && call->kind == GP_GL_CALL_FLUSH) {
      TELL(context, after_flush, GP_GL_FLUSH_PLAIN);
      TELL(context, resume);
   } else if (call->is_followed && (call->kind == GP_GL_CALL_DRAW || work.is_dispatch)) {
      TELL(context, after_work, &work);
   }
}

static void
after(struct gp_gl_call *call)
{
   if (call->kind == GP_GL_CALL_CREATE)
      gp_gl_end_creation(call);
   else if (call->kind == GP_GL_CALL_MAKE_CURRENT)
      after_make_current(call);
   else if (call->kind == GP_GL_CALL_SWAP)
      after_swap(call->is_followed ? current : NULL, call);
   else if (current)
      after_command(current, call);
}

static enum gp_gl_call_kind
init(gp_gl_find_function find)
{
   gp_session_set_flush(pause_current, resume_current);
   return gp_gl_contexts_init(find);
}

PUBLIC const struct gp_gl_backend gpuprof_gl_backend = {init, before, after};

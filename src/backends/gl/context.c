/* SPDX-License-Identifier: MIT */

#include "backends/gl/context.h"

#include <GL/gl.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "backends/message.h"
#include "backends/owner.h"
#include "backends/session.h"

static const struct gp_gl_driver *const drivers[GP_GL_MAX_DRIVERS + 1] = {
#if HAVE_AMD
   &gp_gl_radeonsi,
#endif
#if HAVE_INTEL
   &gp_gl_iris,
#endif
};

static gp_gl_find_function find_function;

/* Mesa's drivers are one library, in which one's hook on ioctl() would replace another's. So once a
 * driver's code has started, no other prepares for new contexts.
 */
static const struct gp_gl_driver *_Atomic started_driver;

/* Guards the list, and the members that are its own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gp_gl_tracked *contexts;
static uint64_t last_id;

static void *
get_egl_function(const char *name)
{
   return find_function(true, name);
}

static void *
get_glx_function(const char *name)
{
   return find_function(false, name);
}

/* The layer's hook on the kernel's calls must not be replaced with ours. */
static bool
may_hook(void)
{
   return gp_get_claimant() != GP_CLAIMANT_VULKAN;
}

static void
lock_list(void)
{
   pthread_mutex_lock(&lock);
}

static void
unlock_list(void)
{
   pthread_mutex_unlock(&lock);
}

enum gp_gl_call_kind
gp_gl_contexts_init(gp_gl_find_function find)
{
   struct gp_options options;
   struct gp_option_error error;

   find_function = find;
   pthread_atfork(lock_list, unlock_list, unlock_list);

   /* The session reports wrong options, if it ever starts. */
   if (gp_options_read_environment(&options, &error))
      return GP_GL_CALL_CREATE_QUERY;

   for (size_t i = 0; drivers[i] && may_hook(); i++) {
      if (drivers[i]->prepare)
         drivers[i]->prepare(&options);
   }
   if (options.per == GP_PER_DRAW)
      return GP_GL_CALL_END;
   return options.per ? GP_GL_CALL_DISPATCH : GP_GL_CALL_CREATE_QUERY;
}

static void
free_context(struct gp_gl_tracked *context)
{
   if (context->driver && !gp_session_is_inherited()) {
      gp_label_watch_check(&context->base.watch, true);
      gp_session_remove_device();
      context->driver->finish(&context->base);
   }
   for (size_t i = 0; drivers[i]; i++)
      free(context->creations[i]);
   gp_labels_finish(&context->base.labels);
   free(context);
}

/* Free those that are destroyed and not current. A driver's finish() may wait for the GPU. */
static void
unlock_and_sweep(void)
{
   struct gp_gl_tracked *dead = NULL;

   for (struct gp_gl_tracked **link = &contexts, *context; (context = *link);) {
      if (context->is_destroyed && !context->is_current) {
         *link = context->next;
         context->next = dead;
         dead = context;
      } else {
         link = &context->next;
      }
   }
   unlock_list();

   for (struct gp_gl_tracked *next; dead; dead = next) {
      next = dead->next;
      free_context(dead);
   }
}

static struct gp_gl_tracked *
add_context(const struct gp_gl_call *call, void *handle)
{
   struct gp_gl_tracked *context = malloc(sizeof(*context));
   if (!context) {
      gp_set_error(-ENOMEM, "%m");
      gp_message_refusal();
      return NULL;
   }

   *context = (struct gp_gl_tracked){
      .base.id = ++last_id,
      .base.get_function = call->is_egl ? get_egl_function : get_glx_function,
      .is_egl = call->is_egl,
      .display = call->display,
      .handle = handle,
      .next = contexts,
   };
   return contexts = context;
}

static struct gp_gl_tracked *
find_context(const void *handle)
{
   struct gp_gl_tracked *context = contexts;

   while (context && context->handle != handle)
      context = context->next;
   return context;
}

void
gp_gl_begin_creation(struct gp_gl_call *call)
{
   const struct gp_gl_driver *started = started_driver;

   call->is_followed = may_hook() && (!started || started->before_creation);
   for (size_t i = 0; drivers[i] && call->is_followed; i++) {
      if (drivers[i]->before_creation)
         drivers[i]->before_creation();
   }
}

void
gp_gl_end_creation(const struct gp_gl_call *call)
{
   lock_list();

   /* To close an X display destroys its contexts unseen, and their addresses are used again. */
   struct gp_gl_tracked *stale = find_context((void *)call->result);
   if (stale)
      stale->is_destroyed = true;

   struct gp_gl_tracked *context = call->result ? add_context(call, (void *)call->result) : NULL;
   for (size_t i = 0; drivers[i] && call->is_followed; i++) {
      void *creation = drivers[i]->after_creation ? drivers[i]->after_creation() : NULL;

      if (context)
         context->creations[i] = creation;
      else
         free(creation);
   }
   unlock_and_sweep();
}

void
gp_gl_destroy_contexts(const struct gp_gl_call *call)
{
   lock_list();
   for (struct gp_gl_tracked *context = contexts; context; context = context->next) {
      if (call->kind == GP_GL_CALL_TERMINATE ? context->display == call->display
                                             : context->handle == call->context)
         context->is_destroyed = true;
   }
   unlock_and_sweep();
}

struct gp_gl_tracked *
gp_gl_context_acquire(const struct gp_gl_call *call)
{
   if (!call->context)
      return NULL;

   lock_list();
   struct gp_gl_tracked *context = find_context(call->context);
   if (!context)
      context = add_context(call, call->context);
   if (context)
      context->is_current = true;
   unlock_list();
   return context;
}

void
gp_gl_context_release(struct gp_gl_tracked *context)
{
   lock_list();
   context->is_current = false;
   unlock_and_sweep();
}

static const char *
get_string(const struct gp_gl_context *context, GLenum name)
{
   const char *(*get)(GLenum) = context->get_function("glGetString");
   const char *text = get ? get(name) : NULL;

   return text ? text : "";
}

/* Programs have many contexts, on many threads, and all meet the same obstacle. */
static void
refuse(void)
{
   static char last[GP_MESSAGE_SIZE_B];

   lock_list();
   if (strcmp(last, gp_get_error()) != 0)
      gp_message_refusal();
   memcpy(last, gp_get_error(), strlen(gp_get_error()) + 1);
   unlock_list();
}

/* Returns a negative errno with a cause, or 0 even if the session has said why it cannot start. */
static int
start_driver(struct gp_gl_tracked *context)
{
   size_t index = 0;
   while (drivers[index] && !drivers[index]->drives(&context->base))
      index++;

   if (!drivers[index]) {
      return gp_set_error(-ENOTSUP, "the GL renderer is '%s'; gpuprof needs %s%s%s",
                          context->base.renderer, HAVE_AMD ? "radeonsi on an AMD GPU" : "",
                          drivers[1] ? ", or " : "", HAVE_INTEL ? "iris on an Intel GPU" : "");
   }
   if (!gp_claim_process(GP_CLAIMANT_GL))
      return gp_set_error(-EBUSY, "a GL context, since the capture is of this program's Vulkan; "
                                  "set GPUPROF_DISABLE=1 to capture GL instead");

   const struct gp_gl_driver *started = started_driver;
   if (started && !started->before_creation && drivers[index]->before_creation &&
       !context->creations[index]) {
      return gp_set_error(-EBUSY,
                          "'%s', whose context was created after work began on an Intel GPU",
                          context->base.renderer);
   }

   context->base.options = gp_session_start();
   if (!context->base.options)
      return 0;

   const int result = drivers[index]->start(&context->base, context->creations[index]);
   if (!result) {
      started_driver = context->driver = drivers[index];
      gp_session_add_device();
   }
   return result;
}

void
gp_gl_context_start(struct gp_gl_tracked *context)
{
   struct gp_gl_context *base = &context->base;

   base->vendor = get_string(base, GL_VENDOR);
   base->renderer = get_string(base, GL_RENDERER);
   base->version = get_string(base, GL_VERSION);

   /* Zink's work is Vulkan's, which the layer sees. */
   if (strncmp(base->renderer, "zink", 4) != 0 && start_driver(context))
      refuse();
}

/* SPDX-License-Identifier: MIT */

/* Captures that the program begins and ends, each with a file of its own. */

#include <stdlib.h>

#include <gpuprof/control.h>

#include "backends/message.h"
#include "backends/session_state.h"
#include "util/array.h"

/* Held for the whole of a begin or an end, outside the session's lock. It guards all below. */
static pthread_mutex_t control_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_capturing;
/* Of the last file that was written, from 1. */
static unsigned last_number;
/* The program may keep them. */
static struct gp_array paths;

static void (*_Atomic flush_hook)(void);
static void (*_Atomic resume_hook)(void);

void
gp_session_set_flush(void (*flush)(void), void (*resume)(void))
{
   resume_hook = resume;
   flush_hook = flush;
}

static void
call_hook(void (*hook)(void))
{
   if (hook)
      hook();
}

/* Select no more, and wait for the worker to be done with the file. */
static void
give_order(enum gp_file_order order)
{
   gp_trigger_set_by_program(&gp_session.trigger, false);
   gp_session.order = order;
   pthread_cond_signal(&gp_session.has_news);

   while (gp_session.order && gp_session.state != STATE_DONE)
      pthread_cond_wait(&gp_session.has_progressed, &gp_session.lock);
}

static int
open_file(void)
{
   if (gp_session.state == STATE_SELECTING && !gp_session.trigger.is_programs)
      give_order(ORDER_DISCARD);
   if (gp_session.state != STATE_SELECTING)
      return gp_set_error(-ECANCELED, "profiling has stopped");

   const int result = gp_output_renew(&gp_session.output, last_number + 1);
   if (result)
      return result;

   gp_session.first_submit = gp_session.trigger.num_submits;
   gp_trigger_set_by_program(&gp_session.trigger, true);
   return 0;
}

static int
begin_capture(void)
{
   if (is_capturing)
      return gp_set_error(-EALREADY, "one is running already, and goes on");

   /* This may be what starts the session. */
   call_hook(flush_hook);
   if (!gp_session.has_had_device)
      return gp_set_error(-ENODEV, "the program has no device or context yet that is profiled");
   if (!gp_session.options.control && !gp_options_is_whole_run(&gp_session.options))
      return gp_set_error(-EPERM, "another trigger was given; use --control instead");

   gp_session_lock();
   const int result = open_file();
   gp_session_unlock();

   is_capturing = !result;
   return result;
}

static int
end_capture(const char **out_path)
{
   if (!is_capturing) {
      gp_message("the program ended a capture that never began, which is ignored");
      return -EINVAL;
   }

   call_hook(flush_hook);
   gp_session_lock();
   give_order(ORDER_COMPLETE);
   const int result = gp_session.file_result;
   gp_session_unlock();

   struct gp_output *output = &gp_session.output;
   is_capturing = false;
   if (result != -ENODATA)
      last_number = output->number;
   if (!result && out_path) {
      *out_path = output->path;
      gp_array_append(&paths, &output->path, sizeof(output->path));
      output->is_path_lent = true;
   }
   return result;
}

PUBLIC int
gpuprof_control_v1(enum gpuprof_control_request request, const char **out_path);

int
gpuprof_control_v1(enum gpuprof_control_request request, const char **out_path)
{
   if (request == GPUPROF_CONTROL_RANK)
      return is_capturing + gp_session.has_had_device;

   /* The locks may be held by threads that a child does not have. */
   if (gp_session_is_inherited()) {
      gp_message("a forked child cannot control its parent's capture");
      return request == GPUPROF_CONTROL_END ? -EINVAL : -ECANCELED;
   }

   int result = -ENOTSUP;
   pthread_mutex_lock(&control_lock);
   if (request == GPUPROF_CONTROL_END)
      result = end_capture(out_path);
   else if (request == GPUPROF_CONTROL_BEGIN && (result = begin_capture()))
      gp_message("the program cannot begin a capture: %s", gp_get_error());
   call_hook(resume_hook);
   pthread_mutex_unlock(&control_lock);
   return result;
}

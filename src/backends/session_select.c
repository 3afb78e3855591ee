/* SPDX-License-Identifier: MIT */

/* Frames and submits. While the trigger waits they are only counted, without the lock. */

#include "backends/session_state.h"
#include "util/macros.h"

/* Returns true, with the lock held, if submits are still being selected. */
static bool
lock_trigger(void)
{
   if (gp_session.state != STATE_SELECTING)
      return false;

   gp_session_lock();
   if (gp_session.state == STATE_SELECTING)
      return true;
   gp_session_unlock();
   return false;
}

static void
unlock_trigger(void)
{
   if (gp_trigger_is_spent(&gp_session.trigger))
      gp_session_advance(STATE_CLOSING);
   gp_session_unlock();
}

bool
gp_session_is_selecting(void)
{
   return gp_session.state == STATE_SELECTING;
}

void
gp_session_expect_frames(void)
{
   gp_session.trigger.has_window = true;
   gp_session.trigger.has_frames = true;
}

void
gp_session_end_frame(void)
{
   if (gp_session_is_selecting() && gp_trigger_count_frame(&gp_session.trigger) && lock_trigger()) {
      gp_trigger_end_frame(&gp_session.trigger);
      gp_session_wake_worker_if_idle();
      unlock_trigger();
   }
}

void
gp_session_insert_label(const char *text)
{
   if (!gp_session_is_selecting())
      return;

   if (gp_trigger_insert_label(&gp_session.trigger, text))
      gp_session_end_frame();

   /* With a window no frame has ended, but the selection may have. */
   if (gp_session.trigger.follows_frame_labels && gp_session.trigger.has_fired && lock_trigger()) {
      gp_session_wake_worker_if_idle();
      unlock_trigger();
   }
}

bool
gp_session_begin_submit(bool can_be_sampled, bool is_labelled, struct gp_position *out)
{
   struct gp_trigger *trigger = &gp_session.trigger;

   if (!gp_session_is_selecting())
      return false;
   if (likely(!gp_trigger_count_submit(trigger, out) && !is_labelled) || !lock_trigger())
      return false;

   const bool selected = gp_trigger_take_submit(trigger, can_be_sampled, is_labelled, out);
   gp_session.num_open_submits += selected;
   unlock_trigger();
   return selected;
}

void
gp_session_end_submit(void)
{
   gp_session_lock();
   gp_session.num_open_submits--;
   gp_session_wake_worker_if_idle();
   gp_session_unlock();
}

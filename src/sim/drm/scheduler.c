/* SPDX-License-Identifier: MIT */

#include "sim/drm/scheduler.h"

#include <inttypes.h>
#include <pthread.h>

#include "sim/drm/export.h"
#include "sim/drm/lock.h"
#include "sim/inject.h"
#include "sim/log.h"

/* An idle GPU takes this long to start unless a thread waits for it. So submits that follow each
 * other closely are in flight together, as they would be on hardware.
 */
#define START_DELAY_NS (2 * SIM_NS_PER_MS)

/* How often a job that waits for memory looks at it. */
#define POLL_PERIOD_NS (SIM_NS_PER_MS / 4)

#define ROUNDS_PER_LOCK 256

struct ring {
   struct sim_job *job;
   bool executed; /* and now waits for its gang */
};

static struct {
   bool started;
   struct sim_job *unfinished; /* oldest first, the running ones included */
   struct sim_job **last_link;
   struct ring rings[SIM_MAX_DEVICES][SIM_MAX_RINGS];
   bool changed; /* a job came or went since the rings were last filled */
   uint64_t newest_id;
   int64_t start_ns;
} scheduler = {.last_link = &scheduler.unfinished};

static struct ring *
get_ring(const struct sim_job *job)
{
   return &scheduler.rings[job->file->device][job->queue->ring];
}

static void
retire(struct sim_job *job)
{
   struct sim_job **link = &scheduler.unfinished;

   while (*link != job)
      link = &(*link)->next;
   *link = job->next;
   if (!job->next)
      scheduler.last_link = link;

   if (get_ring(job)->job == job)
      get_ring(job)->job = NULL;
   scheduler.changed = true;

   struct sim_file *file = job->file;
   job->queue->finished = job->sequence;
   job->ops->destroy(job);
   sim_trace_flush();
   if (!--file->users)
      sim_device_release_closed_files();

   sim_sync_files_update();
   sim_wake(SIM_EVENT_FENCE);
}

static void
lose_device(struct sim_job *guilty)
{
   sim_job_trace(guilty, "# job %" PRIu64 " loses the device", guilty->id);
   guilty->ops->reset_device(guilty);

   for (struct sim_job *job = scheduler.unfinished, *next; job; job = next) {
      next = job->next;
      if (job->file->device != sim_current_device)
         continue;
      if (!job->queue->first_cancelled)
         job->queue->first_cancelled = job->sequence;
      retire(job);
   }
}

static void
fill_rings(void)
{
   scheduler.changed = false;

   for (struct sim_job *job = scheduler.unfinished; job; job = job->next) {
      struct ring *ring = get_ring(job);

      if (ring->job || job->sequence != job->queue->finished + 1 ||
          !sim_fence_is_signalled(&job->dependencies))
         continue;

      sim_current_device = job->file->device;
      if (job->id == (uint64_t)sim_injection.lost_job) {
         lose_device(job);
         return;
      }

      job->ops->begin(job);
      ring->job = job;
      ring->executed = false;
   }
}

/* Returns when the ring can next do something: 0 for now. */
static int64_t
step_ring(struct ring *ring)
{
   struct sim_job *job = ring->job;

   if (!job)
      return SIM_FOREVER;
   if (job->resume_ns && job->resume_ns > sim_now_ns())
      return job->resume_ns;
   job->resume_ns = 0;

   if (!ring->executed) {
      enum sim_step step = job->ops->step(job);
      if (!job->faulted && step != SIM_STEP_DONE)
         return step == SIM_STEP_WAITING ? sim_now_ns() + POLL_PERIOD_NS : 0;
      ring->executed = true;
   }

   if (!sim_fence_is_signalled(&job->gang))
      return SIM_FOREVER;

   job->ops->end(job);
   retire(job);
   return 0;
}

/* Gives each ring a turn. Returns when the next round is due. */
static int64_t
run_round(void)
{
   int64_t due_ns = SIM_FOREVER;

   if (scheduler.start_ns && scheduler.start_ns > sim_now_ns())
      return scheduler.start_ns;
   scheduler.start_ns = 0;

   while (scheduler.changed)
      fill_rings();

   for (unsigned device = 0; device < SIM_MAX_DEVICES; device++) {
      sim_current_device = device;
      for (unsigned ring = 0; ring < SIM_MAX_RINGS; ring++) {
         int64_t ring_due_ns = step_ring(&scheduler.rings[device][ring]);
         due_ns = MIN2(due_ns, ring_due_ns);
      }
   }
   return due_ns;
}

static void *
run(void *unused)
{
   pthread_setname_np(pthread_self(), "gpuprof-sim");
   sim_lock();

   for (unsigned round = 1;; round++) {
      int64_t due_ns = run_round();

      if (due_ns) {
         sim_trace_flush();
         sim_sleep(SIM_EVENT_WORK, due_ns);
      } else if (round % ROUNDS_PER_LOCK == 0) {
         sim_yield();
      }
   }
   return NULL;
}

int
sim_scheduler_start(void)
{
   return sim_start_thread(&scheduler.started, run, NULL);
}

void
sim_scheduler_submit(struct sim_job *job)
{
   job->id = ++scheduler.newest_id;
   job->sequence = ++job->queue->submitted;
   job->file->users++;
   sim_job_sort_buffers(job);

   if (!scheduler.unfinished)
      scheduler.start_ns = sim_now_ns() + START_DELAY_NS;
   *scheduler.last_link = job;
   scheduler.last_link = &job->next;
   scheduler.changed = true;
   sim_wake(SIM_EVENT_WORK);
}

bool
sim_scheduler_wait(int64_t deadline_ns)
{
   if (deadline_ns <= sim_now_ns())
      return false;

   if (scheduler.start_ns) {
      scheduler.start_ns = 0;
      sim_wake(SIM_EVENT_WORK);
   }
   sim_sleep(SIM_EVENT_FENCE, deadline_ns);
   return true;
}

bool
sim_scheduler_is_idle(void)
{
   for (unsigned ring = 0; ring < SIM_MAX_RINGS; ring++) {
      if (SIM_PER_DEVICE(scheduler.rings)[ring].job)
         return false;
   }
   return true;
}

uint64_t
sim_scheduler_get_oldest_id(void)
{
   return scheduler.unfinished ? scheduler.unfinished->id : scheduler.newest_id + 1;
}

uint64_t
sim_scheduler_get_newest_id(void)
{
   return scheduler.newest_id;
}

/* SPDX-License-Identifier: MIT */

/* Mesa's radeonsi. Each job that it gives the kernel is a submit, and is measured there.
 *
 * Jobs come from a thread of the driver's, after glFlush() has returned. Only the swap of a window
 * and glFinish() wait for them to reach the kernel (Mesa src/gallium/drivers/radeonsi/si_fence.c,
 * si_flush_all_queues). GL has no way to leave a mark in the commands either. So where a label or a
 * draw must be told from its neighbours, the submit is cut into several jobs with glFinish().
 */

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "backends/amdgpu/hook.h"
#include "backends/gl/driver.h"
#include "backends/message.h"
#include "backends/session.h"

struct radeonsi_context {
   struct gp_amdgpu_sighting kernel_objects;
   struct gp_amdgpu_gpu *gpu;
   struct gp_amdgpu_carriers carriers;
   void (*gl_finish)(void);
   bool counts_labels;
   bool cuts_at_labels;
   bool has_told_of_end;
   uint64_t num_jobs_before_flush;

   /* The rest is guarded by the lock. */
   struct gp_amdgpu_notes notes;
   struct gp_ledger_work work;
   bool is_labelled;
   /* The submit has been counted, and the next job ends it unless that comes of a cut. */
   bool is_in_submit;
   bool is_cutting;
   bool is_selected;
   struct gpuprof_job_desc desc;
   uint64_t num_jobs;
   uint64_t last_selected_submit;
   struct radeonsi_context *next;
};

/* It is held while a job is submitted, so never across a GL call. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct radeonsi_context *contexts;

static _Thread_local struct gp_amdgpu_sighting creation_sighting;

/* The renderer is a product's name, then the chip's and the kernel's: "(navi21, LLVM 15.0.6, DRM
 * 3.49, ...)" (Mesa src/gallium/drivers/radeonsi/si_get.c). r600 has a DRM 2.
 */
static bool
drives(const struct gp_gl_context *context)
{
   return !strcmp(context->vendor, "AMD") && strstr(context->renderer, "DRM 3.");
}

/* Shaders may lie in buffers that the driver makes as it is loaded. */
static void
prepare(const struct gp_options *options)
{
   if (options->trace && !gp_amdgpu_hook_install())
      gp_amdgpu_hook_track_addresses();
}

static void
before_creation(void)
{
   gp_amdgpu_hook_install();
   gp_amdgpu_watch_begin(&creation_sighting);
}

static void *
after_creation(void)
{
   gp_amdgpu_watch_end();

   struct gp_amdgpu_sighting *copy = creation_sighting.num_contexts ? malloc(sizeof(*copy)) : NULL;
   if (copy)
      *copy = creation_sighting;
   return copy;
}

static void
begin_submit(struct radeonsi_context *si)
{
   struct gp_position position = {0};
   if (si->is_in_submit)
      return;

   si->is_in_submit = true;
   si->is_selected = gp_session_begin_submit(true, si->is_labelled, &position);
   si->desc = gp_describe_job(&position, GPUPROF_QUEUE_GRAPHICS);
}

static void
end_submit(struct radeonsi_context *si)
{
   if (si->is_selected)
      gp_session_end_submit(si->desc.submit);
   si->is_in_submit = si->is_selected = false;
}

static struct radeonsi_context *
find_context(int fd, const struct gp_amdgpu_entity *entity)
{
   if (entity->ip_type != AMDGPU_HW_IP_GFX && entity->ip_type != AMDGPU_HW_IP_COMPUTE)
      return NULL;

   for (struct radeonsi_context *si = contexts; si; si = si->next) {
      for (unsigned i = 0; i < si->kernel_objects.num_contexts; i++) {
         if (si->kernel_objects.fd == fd && si->kernel_objects.contexts[i] == entity->context)
            return si;
      }
   }
   return NULL;
}

/* So many of the last job's labels are still open. No later job may come to say so. */
static void
tell_of_labels(const struct radeonsi_context *si, uint32_t depth)
{
   if (si->counts_labels)
      gp_amdgpu_gpu_end_labels(si->gpu, si->notes.queue, si->last_selected_submit, depth);
}

static int
submit_selected(struct radeonsi_context *si, struct gp_amdgpu_request *job)
{
   job->desc = si->desc;
   job->desc.queue =
      job->entity.ip_type == AMDGPU_HW_IP_GFX ? GPUPROF_QUEUE_GRAPHICS : GPUPROF_QUEUE_COMPUTE;
   job->notes = &si->notes;
   job->has_preamble =
      gp_amdgpu_cs_next_ib(&job->cs->in, &(uint32_t){0})->flags & AMDGPU_IB_FLAG_PREAMBLE;
   si->last_selected_submit = si->desc.submit;
   tell_of_labels(si, si->notes.queue_labels.count);
   return gp_amdgpu_gpu_submit(si->gpu, job);
}

/* The driver makes the call again after these (Mesa src/gallium/winsys/amdgpu/drm/amdgpu_cs.c). */
static bool
is_retried(int error)
{
   return error == EINTR || error == EAGAIN || error == ENOMEM;
}

static bool
handle_job(int fd, struct gp_amdgpu_request *job, int *out_result)
{
   pthread_mutex_lock(&lock);
   struct radeonsi_context *si = find_context(fd, &job->entity);
   if (!si) {
      pthread_mutex_unlock(&lock);
      return false;
   }

   begin_submit(si);
   *out_result =
      si->is_selected ? submit_selected(si, job) : ioctl(fd, DRM_IOCTL_AMDGPU_CS, job->cs);

   const int error = errno;
   if (!*out_result || !is_retried(error)) {
      si->num_jobs++;
      if (!si->is_selected) {
         si->notes.follows_unseen_work = true;
         si->notes.queue_labels.num_old = si->notes.queue_labels.count;
      }
      if (!si->is_cutting)
         end_submit(si);
   }
   pthread_mutex_unlock(&lock);
   errno = error;
   return true;
}

static void
get_no_name(void *data, uint64_t pipeline, char name[GPUPROF_MAX_LABEL_B])
{
   name[0] = '\0';
}

static int
start(struct gp_gl_context *context, const void *creation)
{
   const struct gp_options *options = context->options;
   if (!creation) {
      return gp_set_error(-ENOTSUP, "the driver's calls to the amdgpu kernel driver cannot be "
                                    "seen; virtualised drivers and indirect GLX are not supported");
   }

   struct radeonsi_context *si = malloc(sizeof(*si));
   if (!si)
      return gp_set_error(-ENOMEM, "%m");

   *si = (struct radeonsi_context){
      .kernel_objects = *(const struct gp_amdgpu_sighting *)creation,
      .carriers = {.device_id = context->id, .get_name = get_no_name},
      .gl_finish = context->get_function("glFinish"),
      .counts_labels = gp_per_is_fine(options->per),
      .cuts_at_labels = options->trace || gp_per_is_fine(options->per),
      .notes.queue = context->id,
      .notes.carriers = options->trace ? &si->carriers : NULL,
   };
   const int result = gp_amdgpu_gpu_get(si->kernel_objects.fd, options, &si->gpu);
   if (result) {
      free(si);
      return result;
   }

   pthread_mutex_lock(&lock);
   si->next = contexts;
   contexts = context->driver_data = si;
   pthread_mutex_unlock(&lock);
   gp_amdgpu_hook_set_handler(handle_job);
   return 0;
}

static void
finish(struct gp_gl_context *context)
{
   struct radeonsi_context *si = context->driver_data, **link = &contexts;

   pthread_mutex_lock(&lock);
   while (*link != si)
      link = &(*link)->next;
   *link = si->next;
   end_submit(si);
   pthread_mutex_unlock(&lock);

   gp_amdgpu_gpu_put(si->gpu);
   gp_labels_finish(&si->notes.queue_labels);
   gp_labels_finish(&si->notes.command_labels);
   free(si);
}

static void
resume(struct gp_gl_context *context)
{
   struct radeonsi_context *si = context->driver_data;

   pthread_mutex_lock(&lock);
   si->is_labelled = gp_label_watch_is_inside(&context->watch);
   pthread_mutex_unlock(&lock);
}

static void
before_flush(struct gp_gl_context *context, enum gp_gl_flush why)
{
   struct radeonsi_context *si = context->driver_data;

   pthread_mutex_lock(&lock);
   si->num_jobs_before_flush = si->num_jobs;
   pthread_mutex_unlock(&lock);
}

/* Whether jobs may still be on their way that would be taken for later ones. */
static bool
must_wait(const struct gp_gl_context *context, enum gp_gl_flush why)
{
   const struct radeonsi_context *si = context->driver_data;

   switch (why) {
   case GP_GL_FLUSH_SWAP:
      return context->swaps_pbuffer || si->num_jobs == si->num_jobs_before_flush;
   case GP_GL_FLUSH_PLAIN:
      return si->cuts_at_labels || context->options->label;
   default:
      return true;
   }
}

static void
after_flush(struct gp_gl_context *context, enum gp_gl_flush why)
{
   struct radeonsi_context *si = context->driver_data;

   pthread_mutex_lock(&lock);
   const bool waits = (si->is_selected || gp_session_is_selecting()) && must_wait(context, why);
   pthread_mutex_unlock(&lock);
   if (!waits)
      return;

   si->gl_finish();

   /* The last cut may have left nothing to flush. */
   pthread_mutex_lock(&lock);
   end_submit(si);
   pthread_mutex_unlock(&lock);
}

/* In a selected submit, end the job here. Returns with the lock held. */
static void
cut_and_lock(struct radeonsi_context *si)
{
   pthread_mutex_lock(&lock);
   begin_submit(si);
   if (!si->is_selected)
      return;

   si->is_cutting = true;
   pthread_mutex_unlock(&lock);

   si->gl_finish();
   /* Otherwise many small jobs would use up the buffers. */
   gp_session_drain();

   pthread_mutex_lock(&lock);
   si->is_cutting = false;
}

static void
begin_label(struct gp_gl_context *context, const char *text)
{
   struct radeonsi_context *si = context->driver_data;

   if (si->cuts_at_labels) {
      cut_and_lock(si);
      gp_labels_push(&si->notes.queue_labels, text);
      pthread_mutex_unlock(&lock);
   }
}

static void
end_label(struct gp_gl_context *context)
{
   struct radeonsi_context *si = context->driver_data;
   struct gp_labels *labels = &si->notes.queue_labels;
   if (!si->cuts_at_labels)
      return;

   cut_and_lock(si);
   /* With --label, the front end says so. */
   if (!labels->count && !labels->num_dropped && !si->has_told_of_end && !context->options->label) {
      si->has_told_of_end = true;
      gp_message("unbalanced labels: the program ended one that never began, which is ignored");
   }
   gp_labels_pop(labels);
   if (si->is_selected && !si->notes.follows_unseen_work)
      tell_of_labels(si, labels->num_old);
   pthread_mutex_unlock(&lock);
}

static void
before_work(struct gp_gl_context *context, const struct gp_ledger_work *work)
{
   struct radeonsi_context *si = context->driver_data;

   if (context->options->per == GP_PER_DRAW) {
      cut_and_lock(si);
      si->work = *work;
      si->notes.work = si->is_selected ? &si->work : NULL;
      pthread_mutex_unlock(&lock);
   }
}

static void
after_work(struct gp_gl_context *context, const struct gp_ledger_work *work)
{
   struct radeonsi_context *si = context->driver_data;

   if (context->options->per == GP_PER_DRAW) {
      cut_and_lock(si);
      si->notes.work = NULL;
      pthread_mutex_unlock(&lock);
   }
}

const struct gp_gl_driver gp_gl_radeonsi = {
   .drives = drives,
   .prepare = prepare,
   .before_creation = before_creation,
   .after_creation = after_creation,
   .start = start,
   .finish = finish,
   .resume = resume,
   .before_flush = before_flush,
   .after_flush = after_flush,
   .begin_label = begin_label,
   .end_label = end_label,
   .before_work = before_work,
   .after_work = after_work,
};

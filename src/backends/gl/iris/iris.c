/* SPDX-License-Identifier: MIT */

/* The GL backend on iris and crocus. A submit is what a context does between two flushes. Timestamp
 * queries place it in our own stream or, with --per, enclose stretches of it, as do raw queries.
 */

#include <dlfcn.h>
#include <errno.h>
#include <i915_drm.h>
#include <stdlib.h>
#include <string.h>
#include <xf86drm.h>

#include "backends/gl/iris/counters.h"
#include "backends/gl/iris/pending.h"
#include "backends/intel/hook.h"
#include "backends/message.h"
#include "backends/session.h"
#include "registers/intel_mi.h"

/* Two timestamps are this close only with no work between them. */
#define IDLE_NS 2000

/* One that is selected and being measured. */
struct submit {
   struct gpuprof_job_desc desc;
   /* A stream's job begins with the submit. With --per it begins at the end, when its size is
    * known.
    */
   struct gp_intel_job *job;
   /* Of struct gp_iris_stretch; the last one may be open. */
   struct gp_array stretches;
   bool is_in_stretch;
   /* From before the first of them. */
   struct gp_iris_moment begun;
   /* What there was no room for counts too. */
   uint64_t num_wanted_stretches;
   /* Of struct gp_intel_step, which own their texts. */
   struct gp_array steps;
   bool has_lost_step;
   bool has_dispatch;
   struct gp_labels open_labels;
};

struct iris {
   struct gp_iris_api gl;
   struct gp_intel_gpu *gpu;
   enum gp_per per;
   struct gp_iris_counters counters;
   struct gp_iris_pending pending;

   bool is_measuring;
   struct submit submit;
   bool follows_swap;
   bool follows_unseen_work;
};

static bool
drives(const struct gp_gl_context *context)
{
   return !strcmp(context->vendor, "Intel") && strstr(context->version, "Mesa");
}

/* The vendor's name lies in the driver's library, and its next call to the kernel shows the GPU. */
static int
find_gpu(struct iris *iris, const struct gp_options *options)
{
   struct gp_intel_watch watch = {.drm_fd = -1};
   Dl_info library;

   if (dladdr(iris->gl.GetString(GL_VENDOR), &library)) {
      const int result = gp_intel_hook_install(basename(library.dli_fname));
      if (result)
         return result;
   }

   gp_intel_hook_watch(&watch);
   if (iris->gl.has_timers)
      iris->gl.GetInteger64v(GL_TIMESTAMP, &(GLint64){0});
   else
      iris->gl.Finish();
   gp_intel_hook_watch(NULL);

   char *path = watch.drm_fd < 0 ? NULL : drmGetRenderDeviceNameFromFd(watch.drm_fd);
   if (!path || (iris->gl.has_timers && !watch.has_ticks)) {
      free(path);
      return gp_set_error(-ENOTSUP, "the driver's calls to the kernel cannot be seen");
   }

   const int result = gp_intel_gpu_get(path, options, &iris->gpu);
   free(path);
   return result;
}

static int
start(struct gp_gl_context *context, const void *creation)
{
   struct iris *iris = calloc(1, sizeof(*iris));
   if (!iris)
      return gp_set_error(-ENOMEM, "%m");

   int result = gp_iris_api_init(&iris->gl, context);
   if (!result)
      result = find_gpu(iris, context->options);

   iris->per = context->options->per;
   iris->counters.gl = iris->pending.gl = &iris->gl;
   iris->counters.gpu = iris->pending.gpu = iris->gpu;
   if (!result && iris->per)
      result = gp_iris_counters_init(&iris->counters);

   if (result)
      free(iris);
   else
      context->driver_data = iris;
   return result;
}

static uint32_t
count_stretches(const struct submit *submit)
{
   return gp_array_count(&submit->stretches, struct gp_iris_stretch);
}

static struct gp_iris_stretch *
get_last_stretch(const struct submit *submit)
{
   return gp_array_at(&submit->stretches, struct gp_iris_stretch, count_stretches(submit) - 1);
}

static void
add_step(struct submit *submit, struct gp_intel_step step)
{
   submit->has_lost_step |= !gp_intel_steps_add(&submit->steps, &step);
}

/* Returns the stretch's reading. */
static uint32_t
begin_stretch(struct iris *iris)
{
   struct submit *submit = &iris->submit;
   const uint32_t index = count_stretches(submit), room = gp_intel_gpu_get_max_stretches(iris->gpu);

   if (iris->per && !iris->counters.anchor)
      return GP_INTEL_NO_READING;
   if (iris->per && index + iris->pending.num_stretches >= room)
      gp_iris_pending_collect(&iris->pending, true);

   submit->num_wanted_stretches++;
   struct gp_iris_stretch *stretch =
      index < room ? gp_array_add(&submit->stretches, struct gp_iris_stretch) : NULL;
   if (!stretch)
      return GP_INTEL_NO_READING;

   if (!index)
      submit->begun = gp_iris_get_moment(&iris->gl);
   if (iris->per) {
      gp_iris_send_vertices(&iris->gl);
      iris->gl.CreatePerfQueryINTEL(iris->counters.kind, &stretch->raw_query);
      iris->gl.BeginPerfQueryINTEL(stretch->raw_query);
   }
   stretch->begin_timer = gp_iris_timer_create(&iris->gl);
   submit->is_in_stretch = true;
   return index;
}

static void
end_stretch(struct iris *iris)
{
   if (!iris->submit.is_in_stretch)
      return;

   struct gp_iris_stretch *stretch = get_last_stretch(&iris->submit);
   stretch->end_timer = gp_iris_timer_create(&iris->gl);
   if (stretch->raw_query)
      iris->gl.EndPerfQueryINTEL(stretch->raw_query);
   iris->submit.is_in_stretch = false;
}

static void
begin_plain_stretch(struct iris *iris)
{
   add_step(&iris->submit,
            (struct gp_intel_step){.kind = GP_INTEL_STEP_STRETCH, .reading = begin_stretch(iris)});
}

/* For a context without timer queries. */
static uint64_t
read_ticks(const struct iris *iris, struct gp_intel_job *job)
{
   struct drm_i915_reg_read request = {.offset = INTEL_REG_TIMESTAMP | I915_REG_READ_8B_WA};

   if (iris->gpu->is_xe || drmIoctl(iris->gpu->fd, DRM_IOCTL_I915_REG_READ, &request))
      gp_intel_job_set_gap(job, GP_GAP_NO_TIMER);
   return request.val;
}

static bool
begin_span(struct iris *iris)
{
   /* The stream counts whatever runs, and earlier work was not selected. */
   if (iris->follows_unseen_work)
      iris->gl.Finish();

   struct gp_intel_job *job = iris->submit.job =
      gp_intel_job_begin(iris->gpu, &iris->submit.desc, 1);
   if (!job)
      return false;

   job->tick_mask = GP_IRIS_TIME_MASK;
   if (!iris->gl.has_timers) {
      job->readings[0].begin_ticks = read_ticks(iris, job);
   } else if (begin_stretch(iris) == GP_INTEL_NO_READING) {
      job->num_readings = 0;
      gp_intel_job_set_gap(job, GP_GAP_NO_MEMORY);
   }
   return true;
}

static bool
begin_totals(struct iris *iris, const struct gp_labels *labels)
{
   const struct gpuprof_plan *pass = gp_get_job_pass(iris->gpu->plan, &iris->submit.desc);

   if (!gp_intel_tuner_is_set(&iris->counters.tuner, pass))
      gp_iris_pending_collect(&iris->pending, true);
   if (gp_iris_counters_acquire(&iris->counters, pass)) {
      gp_session_fail();
      return false;
   }

   if (gp_per_is_fine(iris->per))
      gp_labels_copy(&iris->submit.open_labels, labels);
   if (!gp_per_is_fine(iris->per) || (iris->per == GP_PER_LABEL && labels->count))
      begin_plain_stretch(iris);
   return true;
}

static void
resume(struct gp_gl_context *context)
{
   struct iris *iris = context->driver_data;
   struct gp_position at;

   if (gp_session_begin_submit(true, gp_label_watch_is_inside(&context->watch), &at)) {
      iris->submit.desc = gp_describe_job(&at, GPUPROF_QUEUE_GRAPHICS);
      iris->is_measuring = iris->per ? begin_totals(iris, &context->labels) : begin_span(iris);
      if (iris->is_measuring)
         return;
      gp_session_end_submit(at.submit);
   }

   /* The stream must end before other work starts. A label comes round again too soon to give the
    * counters back.
    */
   iris->follows_unseen_work = true;
   gp_iris_pending_collect(&iris->pending, true);
   if (!context->options->label || !gp_session_is_selecting())
      gp_iris_counters_release(&iris->counters);
}

/* Whether the open stretch has had no work so far. This waits for the GPU. */
static bool
is_stretch_idle(const struct iris *iris)
{
   const struct gp_iris_api *gl = &iris->gl;
   const GLuint now = gp_iris_timer_create(gl),
                begin = get_last_stretch(&iris->submit)->begin_timer;
   uint64_t begin_ns = 0, now_ns = 0;

   gl->Finish();
   const bool has_run =
      gp_iris_timer_read(gl, begin, &begin_ns) && gp_iris_timer_read(gl, now, &now_ns);

   gl->DeleteQueries(1, &now);
   return has_run && ((now_ns - begin_ns) & GP_IRIS_TIME_MASK) < IDLE_NS;
}

/* Between its last flush and its release a context mostly does nothing, which is no frame or
 * submit. Dispatches do not show in the timestamps, and are hooked only for --per.
 */
static bool
is_empty_tail(const struct iris *iris)
{
   const struct submit *submit = &iris->submit;

   if (!iris->per)
      return iris->follows_swap && submit->is_in_stretch && is_stretch_idle(iris);

   gp_array_foreach(&submit->steps, const struct gp_intel_step, step) {
      if (step->kind != GP_INTEL_STEP_STRETCH)
         return false;
   }
   return !submit->steps.size_B || (submit->is_in_stretch && is_stretch_idle(iris));
}

/* Frees what no job has taken over, apart from the queries. */
static void
end_submit(struct iris *iris)
{
   struct submit *submit = &iris->submit;

   if (submit->job) {
      iris->gpu->sampler.recycle_job(&iris->gpu->sampler, &submit->job->base);
      gp_session_end_job();
   }
   gp_intel_steps_finish(&submit->steps);
   gp_array_finish(&submit->stretches);
   gp_labels_finish(&submit->open_labels);

   gp_session_end_submit(submit->desc.submit);
   *submit = (struct submit){0};
   iris->is_measuring = false;
}

static struct gp_intel_job *
make_totals_job(struct iris *iris, const struct gp_gl_context *context)
{
   struct submit *submit = &iris->submit;
   struct gp_intel_job *job = gp_intel_job_begin(iris->gpu, &submit->desc, count_stretches(submit));
   if (!job)
      return NULL;

   job->queue = context->id;
   job->tick_mask = GP_IRIS_TIME_MASK;
   job->steps = submit->steps;
   submit->steps = (struct gp_array){0};

   job->has_open_labels = gp_per_is_fine(iris->per);
   job->num_cut_labels = iris->follows_unseen_work ? UINT32_MAX : 0;
   job->used_labels = UINT64_MAX;
   gp_labels_copy(&job->open_labels, &submit->open_labels);

   if (submit->num_wanted_stretches > job->num_readings) {
      job->needed_size_B = submit->num_wanted_stretches * GP_INTEL_STRETCH_SIZE_B;
      gp_intel_job_set_hole(job, GP_GAP_NO_ROOM);
   }
   if (submit->has_dispatch)
      gp_intel_job_set_hole(job, GP_GAP_GL_DISPATCH);
   if (submit->has_lost_step)
      gp_intel_job_set_gap(job, GP_GAP_NO_MEMORY);
   if (!iris->counters.anchor)
      gp_intel_job_set_gap(job, GP_GAP_OTHER_CONTEXT);
   return job;
}

static void
hand_over(struct iris *iris, struct gp_gl_context *context)
{
   struct gp_intel_job *job = iris->per ? make_totals_job(iris, context) : iris->submit.job;

   iris->submit.job = NULL;
   iris->follows_unseen_work = false;
   context->labels.num_old = context->labels.count;

   if (job && iris->gl.has_timers) {
      gp_iris_pending_add(&iris->pending, job, &iris->submit.stretches, iris->submit.begun);
   } else if (job) {
      iris->gl.Finish();
      job->readings[0].end_ticks = read_ticks(iris, job);
      gp_intel_job_end(job);
   }
}

static void
before_flush(struct gp_gl_context *context, enum gp_gl_flush why)
{
   struct iris *iris = context->driver_data;

   if (iris->is_measuring) {
      const bool is_empty = why == GP_GL_FLUSH_RELEASE && is_empty_tail(iris);

      /* Dispatches are in a batch of their own, which goes after the one with the timestamps. */
      if (!iris->per)
         iris->gl.Flush();
      end_stretch(iris);
      if (!is_empty)
         hand_over(iris, context);
      gp_iris_stretches_delete(&iris->gl, &iris->submit.stretches);
      end_submit(iris);
   }
   iris->follows_swap = why == GP_GL_FLUSH_SWAP;
}

static void
after_flush(struct gp_gl_context *context, enum gp_gl_flush why)
{
   struct iris *iris = context->driver_data;

   gp_iris_pending_collect(&iris->pending, why == GP_GL_FLUSH_RELEASE);
   if (why == GP_GL_FLUSH_RELEASE)
      gp_iris_counters_release(&iris->counters);
}

static void
finish(struct gp_gl_context *context)
{
   struct iris *iris = context->driver_data;

   gp_iris_pending_abandon(&iris->pending);
   if (iris->is_measuring) {
      gp_session_add_gap(&iris->submit.desc, GP_GAP_UNFINISHED);
      end_submit(iris);
   }
   gp_iris_counters_abandon(&iris->counters);
   free(iris);
}

static void
cut_at_label(struct iris *iris, const struct gp_intel_step *step, bool is_in_label)
{
   if (!iris->is_measuring || !gp_per_is_fine(iris->per))
      return;

   end_stretch(iris);
   add_step(&iris->submit, *step);
   if (iris->per == GP_PER_LABEL && is_in_label)
      begin_plain_stretch(iris);
}

static void
begin_label(struct gp_gl_context *context, const char *text)
{
   cut_at_label(context->driver_data,
                &(struct gp_intel_step){.kind = GP_INTEL_STEP_LABEL_BEGIN, .text = text}, true);
}

static void
end_label(struct gp_gl_context *context)
{
   cut_at_label(context->driver_data, &(struct gp_intel_step){.kind = GP_INTEL_STEP_LABEL_END},
                context->labels.count + context->labels.num_dropped > 1);
}

/* iris has a hardware context for dispatches, and puts its queries in the other (Mesa
 * src/gallium/drivers/iris/iris_draw.c, iris_launch_grid(), and iris_perf.c).
 */
static void
before_work(struct gp_gl_context *context, const struct gp_ledger_work *work)
{
   struct iris *iris = context->driver_data;

   if (!iris->is_measuring || !iris->per || !(work->is_dispatch || iris->per == GP_PER_DRAW))
      return;

   const struct gp_intel_step step = {
      .kind = GP_INTEL_STEP_WORK,
      .reading = work->is_dispatch ? GP_INTEL_NO_READING : begin_stretch(iris),
      .work = *work,
      .text = work->pipeline_name,
   };
   iris->submit.has_dispatch |= work->is_dispatch;
   add_step(&iris->submit, step);
}

static void
after_work(struct gp_gl_context *context, const struct gp_ledger_work *work)
{
   struct iris *iris = context->driver_data;

   if (iris->per == GP_PER_DRAW)
      end_stretch(iris);
}

const struct gp_gl_driver gp_gl_iris = {
   .drives = drives,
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

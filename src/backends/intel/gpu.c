/* SPDX-License-Identifier: MIT */

#include "backends/intel/gpu.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>

#include <gpuprof/intel.h>

#include "backends/config.h"
#include "backends/message.h"
#include "backends/session.h"
#include "util/clock.h"

#define POLL_PERIOD_NS NS_PER_MS
#define DEFAULT_ROOM_B (32u << 20)
#define MAX_STRETCHES  (1u << 20)

static pthread_mutex_t gpus_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gp_intel_gpu *gpus;

/* This polls, since the program may destroy its device while the worker waits. */
static int
wait_job(struct gp_sampler *sampler, struct gp_job *base, uint64_t timeout_ns)
{
   struct gp_intel_job *job = container_of(base, struct gp_intel_job, base);
   const uint64_t deadline_ns = gp_get_time_ns(CLOCK_MONOTONIC) + timeout_ns;

   while (job->collect && !job->collect(job)) {
      if (gp_get_time_ns(CLOCK_MONOTONIC) >= deadline_ns)
         return -EBUSY;
      gp_sleep(POLL_PERIOD_NS);
   }
   return 0;
}

static void
recycle_job(struct gp_sampler *sampler, struct gp_job *base)
{
   struct gp_intel_job *job = container_of(base, struct gp_intel_job, base);

   gp_intel_steps_finish(&job->steps);
   gp_labels_finish(&job->open_labels);
   free(job);
   container_of(sampler, struct gp_intel_gpu, sampler)->num_jobs--;
}

bool
gp_intel_is_xe(int drm_fd)
{
   drmVersion *version = drmGetVersion(drm_fd);
   const bool result = version && !strcmp(version->name, "xe");

   drmFreeVersion(version);
   return result;
}

static int
find_or_add_gpu(int fd, const struct gp_options *options, struct gp_intel_gpu **out)
{
   struct stat status;
   if (fstat(fd, &status))
      return gp_set_error(-errno, "cannot identify the driver's GPU: %m");

   for (*out = gpus; *out; *out = (*out)->next) {
      if ((*out)->node == status.st_rdev)
         return 0;
   }

   struct gp_intel_gpu model = {
      .sampler = {.wait_job = wait_job, .recycle_job = recycle_job},
      .options = options,
      .fd = fd,
      .node = status.st_rdev,
      .is_xe = gp_intel_is_xe(fd),
      .next = gpus,
   };
   struct gp_config_plan planned;
   const int result = gp_config_create_plan(options, fd, &planned);
   if (result)
      return result;

   model.chip = planned.chip;
   model.catalog = planned.catalog;
   model.plan = planned.plan;
   model.mdapi_size_B = options->per ? gpuprof_mdapi_get_mesa_size_B(model.chip) : 0;
   *out = options->per ? gp_intel_totals_create(&model) : gp_intel_stream_create(&model);
   if (!*out) {
      gp_config_destroy_plan(&planned);
      return gp_set_error(-ENOMEM, "%m");
   }
   gpus = *out;
   return 0;
}

int
gp_intel_gpu_get(const char *node_path, const struct gp_options *options, struct gp_intel_gpu **out)
{
   const int fd = open(node_path, O_RDWR | O_CLOEXEC);
   if (fd < 0)
      return gp_set_error(-errno, "cannot open %s: %m", node_path);

   pthread_mutex_lock(&gpus_lock);
   const struct gp_intel_gpu *newest = gpus;
   const int result = find_or_add_gpu(fd, options, out);
   if (gpus == newest)
      close(fd);
   pthread_mutex_unlock(&gpus_lock);
   return result;
}

uint32_t
gp_intel_gpu_get_max_stretches(const struct gp_intel_gpu *gpu)
{
   const uint64_t size_B = gpu->options->buffer_size_B;

   return MIN2(DIV_ROUND_UP(size_B ? size_B : DEFAULT_ROOM_B, GP_INTEL_STRETCH_SIZE_B),
               MAX_STRETCHES);
}

struct gp_intel_job *
gp_intel_job_begin(struct gp_intel_gpu *gpu, const struct gpuprof_job_desc *desc,
                   uint32_t num_readings)
{
   if (!gp_session_begin_job(&gpu->sampler, desc))
      return NULL;
   gpu->num_jobs++;

   const size_t reading_size_B = sizeof(struct gp_intel_reading) + gpu->mdapi_size_B;
   struct gp_intel_job *job = num_readings < (SIZE_MAX - sizeof(*job)) / reading_size_B
                                 ? calloc(1, sizeof(*job) + num_readings * reading_size_B)
                                 : NULL;
   if (job) {
      job->base.desc = *desc;
      job->begin_ns = gp_get_time_ns(CLOCK_MONOTONIC);
      job->num_readings = num_readings;
      job->mdapi = (uint8_t *)&job->readings[num_readings];
      if (!gpu->wake || !gpu->wake(gpu, job))
         return job;
   } else {
      gp_set_error(-ENOMEM, "%m");
   }

   free(job);
   gpu->num_jobs--;
   gp_session_fail();
   gp_session_end_job();
   return NULL;
}

void
gp_intel_job_end(struct gp_intel_job *job)
{
   gp_session_add_job(&job->base);
   gp_session_end_job();
}

bool
gp_intel_steps_add(struct gp_array *steps, const struct gp_intel_step *step)
{
   char *text = step->text ? strdup(step->text) : NULL;
   struct gp_intel_step *copy =
      text || !step->text ? gp_array_add(steps, struct gp_intel_step) : NULL;

   if (!copy) {
      free(text);
      return false;
   }
   *copy = *step;
   copy->text = copy->work.pipeline_name = text;
   return true;
}

void
gp_intel_steps_finish(struct gp_array *steps)
{
   gp_array_foreach(steps, struct gp_intel_step, step)
      free((char *)step->text);
   gp_array_finish(steps);
}

void
gp_intel_job_set_gap(struct gp_intel_job *job, enum gp_gap_reason reason)
{
   if (!job->is_gap)
      job->gap_reason = reason;
   job->is_gap = true;
}

void
gp_intel_job_set_hole(struct gp_intel_job *job, enum gp_gap_reason reason)
{
   if (!job->is_gap && !job->has_hole)
      job->gap_reason = reason;
   job->has_hole = true;
}

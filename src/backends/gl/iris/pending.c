/* SPDX-License-Identifier: MIT */

#include "backends/gl/iris/pending.h"

/* Totals are summed in order, so their jobs join the session's queue at once. A stream's may come
 * in any order and join it when they are read, so that an idle context holds up no other.
 */
static bool
queues_at_once(const struct gp_iris_pending *pending)
{
   return pending->gpu->options->per;
}

static bool
has_been_read(struct gp_intel_job *job)
{
   return !__atomic_load_n(&job->collector_data, __ATOMIC_ACQUIRE);
}

/* The job is the worker's from here on. */
static void
pop(struct gp_iris_pending *pending)
{
   struct gp_iris_pending_job *oldest = &pending->jobs[pending->first];

   pending->num_stretches -= oldest->job->num_readings;
   pending->first = (pending->first + 1) % GP_IRIS_MAX_PENDING_JOBS;
   pending->num_jobs--;
   gp_array_finish(&oldest->stretches);

   __atomic_store_n(&oldest->job->collector_data, NULL, __ATOMIC_RELEASE);
   if (!queues_at_once(pending))
      gp_intel_job_end(oldest->job);
}

static bool
read_raw_query(const struct gp_iris_pending *pending, GLuint query, uint8_t *mdapi)
{
   const uint32_t size_B = pending->gpu->mdapi_size_B;
   GLuint written_B = 0;

   pending->gl->GetPerfQueryDataINTEL(query, GL_PERFQUERY_WAIT_INTEL, (GLsizei)size_B, mdapi,
                                      &written_B);
   return written_B == size_B;
}

/* So far they are in GL's nanoseconds. */
static bool
convert_times(const struct gp_iris_pending *pending, const struct gp_iris_pending_job *read)
{
   const uint64_t hz = gpuprof_chip_get_info(pending->gpu->chip)->timestamp_hz;

   for (size_t i = 0; i < read->job->num_readings; i++) {
      struct gp_intel_reading *reading = &read->job->readings[i];

      if (!gp_iris_to_ticks(reading->begin_ticks, &read->moments, hz, &reading->begin_ticks) ||
          !gp_iris_to_ticks(reading->end_ticks, &read->moments, hz, &reading->end_ticks))
         return false;
   }
   return true;
}

static void
read_oldest(struct gp_iris_pending *pending)
{
   const struct gp_iris_api *gl = pending->gl;
   struct gp_iris_pending_job *oldest = &pending->jobs[pending->first];
   struct gp_intel_job *job = oldest->job;
   bool is_sound = true;

   for (size_t i = 0; is_sound && i < job->num_readings; i++) {
      const struct gp_iris_stretch *stretch =
         gp_array_at(&oldest->stretches, struct gp_iris_stretch, i);

      is_sound = gp_iris_timer_read(gl, stretch->begin_timer, &job->readings[i].begin_ticks) &&
                 gp_iris_timer_read(gl, stretch->end_timer, &job->readings[i].end_ticks);
      if (is_sound && stretch->raw_query)
         is_sound = read_raw_query(pending, stretch->raw_query,
                                   job->mdapi + i * pending->gpu->mdapi_size_B);
   }

   oldest->moments.at[GP_IRIS_AFTER_RESULTS] = gp_iris_get_moment(gl);
   if (!is_sound)
      gp_intel_job_set_gap(job, GP_GAP_FAILED);
   else if (!convert_times(pending, oldest))
      gp_intel_job_set_gap(job, GP_GAP_NO_TIME);
   gp_iris_stretches_delete(gl, &oldest->stretches);
   pop(pending);
}

static bool
has_oldest_run(const struct gp_iris_pending *pending)
{
   const struct gp_iris_pending_job *oldest = &pending->jobs[pending->first];
   const uint32_t count = oldest->job->num_readings;

   return !count ||
          gp_iris_timer_read(
             pending->gl,
             gp_array_at(&oldest->stretches, struct gp_iris_stretch, count - 1)->end_timer,
             &(uint64_t){0});
}

void
gp_iris_pending_add(struct gp_iris_pending *pending, struct gp_intel_job *job,
                    struct gp_array *stretches, struct gp_iris_moment begun)
{
   if (pending->num_jobs == GP_IRIS_MAX_PENDING_JOBS)
      gp_iris_pending_collect(pending, !has_oldest_run(pending));

   struct gp_iris_pending_job *newest =
      &pending->jobs[(pending->first + pending->num_jobs++) % GP_IRIS_MAX_PENDING_JOBS];

   *newest = (struct gp_iris_pending_job){.job = job, .stretches = *stretches};
   *stretches = (struct gp_array){0};
   pending->num_stretches += job->num_readings;
   newest->moments.at[GP_IRIS_BEFORE_QUERIES] = begun;
   newest->moments.at[GP_IRIS_AFTER_QUERIES] = gp_iris_get_moment(pending->gl);

   job->collect = has_been_read;
   job->collector_data = pending;
   if (queues_at_once(pending))
      gp_intel_job_end(job);
}

void
gp_iris_pending_collect(struct gp_iris_pending *pending, bool waits)
{
   if (pending->num_jobs && waits)
      pending->gl->Finish();
   while (pending->num_jobs && (waits || has_oldest_run(pending)))
      read_oldest(pending);
}

void
gp_iris_pending_abandon(struct gp_iris_pending *pending)
{
   while (pending->num_jobs) {
      gp_intel_job_set_gap(pending->jobs[pending->first].job, GP_GAP_UNFINISHED);
      pop(pending);
   }
}

void
gp_iris_stretches_delete(const struct gp_iris_api *gl, struct gp_array *stretches)
{
   gp_array_foreach(stretches, struct gp_iris_stretch, stretch) {
      gl->DeleteQueries(2, (GLuint[]){stretch->begin_timer, stretch->end_timer});
      if (stretch->raw_query)
         gl->DeletePerfQueryINTEL(stretch->raw_query);
   }
   gp_array_finish(stretches);
}

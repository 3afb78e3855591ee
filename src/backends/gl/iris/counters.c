/* SPDX-License-Identifier: MIT */

#include "backends/gl/iris/counters.h"

#include <errno.h>
#include <string.h>

#include <gpuprof/intel.h>

#include "backends/intel/hook.h"
#include "backends/message.h"

/* Mesa src/intel/perf/intel_perf_mdapi.c, intel_perf_register_mdapi_oa_query(). */
#define RAW_QUERY_NAME "Intel_Raw_Hardware_Counters_Set_0_Query"

#define SAMPLE_INSTEAD "leave --per out to sample over time, with each frame and submit marked"

/* To ask by name would be a GL error where there is no such query. */
static GLuint
find_raw_query(const struct gp_iris_api *gl, uint32_t size_B)
{
   GLuint kind = 0;

   for (gl->GetFirstPerfQueryIdINTEL(&kind); kind; gl->GetNextPerfQueryIdINTEL(kind, &kind)) {
      char name[sizeof(RAW_QUERY_NAME) + 1] = "";
      GLuint data_size_B = 0, unused;

      gl->GetPerfQueryInfoINTEL(kind, sizeof(name), name, &data_size_B, &unused, &unused, &unused);
      if (!strcmp(name, RAW_QUERY_NAME) && data_size_B == size_B)
         break;
   }
   return kind;
}

static int
fail_unsupported(const struct gp_intel_gpu *gpu)
{
   return gp_set_error(-ENOTSUP,
                       "this version of Mesa has no raw queries on %s, or hides them from a user "
                       "other than root; " SAMPLE_INSTEAD,
                       gpuprof_chip_get_info(gpu->chip)->name);
}

static int
check_privilege(const struct gp_intel_gpu *gpu)
{
   const struct gpuprof_plan *pass = gpuprof_plan_get_pass(gpu->plan, 0);
   uint64_t config_id;

   const int result = gpuprof_intel_add_config(pass, gpu->fd, NULL, &config_id);
   if (!result)
      gpuprof_intel_remove_config(pass, gpu->fd, config_id);
   return result;
}

int
gp_iris_counters_init(struct gp_iris_counters *counters)
{
   const struct gp_iris_api *gl = counters->gl;
   struct gp_intel_gpu *gpu = counters->gpu;

   /* Mesa spins until a report follows a query, and Haswell writes none as a job ends. */
   if (!gpuprof_chip_get_info(gpu->chip)->reports_contexts)
      return gp_set_error(-ENOTSUP, "crocus cannot give totals for --per; " SAMPLE_INSTEAD);
   if (!gl->has_timers || !gl->has_performance_queries) {
      return gp_set_error(-ENOTSUP, "--per needs %s, which this context lacks; " SAMPLE_INSTEAD,
                          gl->has_timers ? "GL_INTEL_performance_query" : "timer queries");
   }

   const int result = check_privilege(gpu);
   if (result)
      return result;

   gpu->mesa_major = gl->mesa_major;
   gpu->mesa_minor = gl->mesa_minor;
   counters->kind = find_raw_query(gl, gpu->mdapi_size_B);
   return counters->kind ? 0 : fail_unsupported(gpu);
}

/* Mesa queues calls for threads of its own. This waits for them, and runs on the calling thread the
 * few that they have not been given yet (src/gallium/auxiliary/util/u_threaded_context.c,
 * tc_get_intel_perf_query_info()).
 */
static void
catch_up(const struct gp_iris_counters *counters)
{
   counters->gl->GetPerfQueryInfoINTEL(counters->kind, 0, NULL, NULL, NULL, &(GLuint){0}, NULL);
}

/* The first query makes the driver open a stream, with a test set. Its result is of no use. */
static int
open_stream(struct gp_iris_counters *counters)
{
   const struct gp_iris_api *gl = counters->gl;
   const struct gp_intel_gpu *gpu = counters->gpu;
   struct gp_intel_watch watch = {0};
   GLuint first = 0;

   gl->CreatePerfQueryINTEL(counters->kind, &first);
   gl->CreatePerfQueryINTEL(counters->kind, &counters->anchor);
   catch_up(counters);
   gp_intel_hook_watch(&watch);
   gl->BeginPerfQueryINTEL(first);
   gl->EndPerfQueryINTEL(first);
   catch_up(counters);
   gp_intel_hook_watch(NULL);
   gl->DeletePerfQueryINTEL(first);

   counters->tuner = (struct gp_intel_tuner){.drm_fd = gpu->fd,
                                             .stream_fd = watch.stream_fd,
                                             .is_xe = gpu->is_xe,
                                             .lasting_pass = gpuprof_plan_get_pass(gpu->plan, 0)};
   if (watch.stream_error == -EBUSY)
      return gp_set_error(-EBUSY, "another profiler holds the GPU's OA unit; close it");
   return watch.has_stream ? 0 : fail_unsupported(gpu);
}

int
gp_iris_counters_acquire(struct gp_iris_counters *counters, const struct gpuprof_plan *pass)
{
   int result = 0;

   if (!counters->anchor) {
      if (atomic_exchange(&counters->gpu->is_claimed, true))
         return 0;
      result = open_stream(counters);
   }
   if (!result)
      result = gp_intel_tuner_set(&counters->tuner, pass);
   if (result)
      gp_iris_counters_release(counters);
   return result;
}

void
gp_iris_counters_release(struct gp_iris_counters *counters)
{
   if (counters->anchor) {
      counters->gl->DeletePerfQueryINTEL(counters->anchor);
      catch_up(counters);
   }
   gp_iris_counters_abandon(counters);
}

void
gp_iris_counters_abandon(struct gp_iris_counters *counters)
{
   if (!counters->anchor)
      return;

   gp_intel_tuner_forget(&counters->tuner);
   counters->anchor = 0;
   counters->gpu->is_claimed = false;
}

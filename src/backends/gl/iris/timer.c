/* SPDX-License-Identifier: MIT */

#include "backends/gl/iris/timer.h"

#include "backends/intel/hook.h"
#include "util/clock.h"

bool
gp_iris_get_moment(const struct gp_iris_api *gl, struct gp_iris_moment *out)
{
   struct gp_intel_watch watch = {0};
   GLint64 gl_ns = 0;

   gp_intel_hook_watch(&watch);
   gl->GetInteger64v(GL_TIMESTAMP, &gl_ns);
   gp_intel_hook_watch(NULL);

   *out = (struct gp_iris_moment){.ticks = watch.ticks, .gl_ns = gl_ns};
   return watch.has_ticks;
}

static uint64_t
scale_to_ticks(uint64_t length_ns, uint64_t timestamp_hz)
{
   return (length_ns * timestamp_hz + NS_PER_S / 2) / NS_PER_S;
}

static uint64_t
count_from(const struct gp_iris_moment *moment, uint64_t gl_ns, uint64_t timestamp_hz)
{
   const uint64_t after_ns = (gl_ns - moment->gl_ns) & GP_IRIS_TIME_MASK;
   const uint64_t before_ns = (moment->gl_ns - gl_ns) & GP_IRIS_TIME_MASK;

   return after_ns < before_ns ? moment->ticks + scale_to_ticks(after_ns, timestamp_hz)
                               : moment->ticks - scale_to_ticks(before_ns, timestamp_hz);
}

/* Mesa scales the two halves of a timestamp apart and drops the fraction of the upper one, so its
 * time jumps by up to 4 s when that half changes (src/intel/dev/intel_device_info.h,
 * intel_device_info_timebase_scale()). A moment holds only on its own side of the jump.
 */
uint64_t
gp_iris_to_ticks(uint64_t gl_ns, const struct gp_iris_moment *flushed,
                 const struct gp_iris_moment *read, uint64_t timestamp_hz)
{
   const uint64_t late_ticks = count_from(read, gl_ns, timestamp_hz);
   const bool is_after_jump = flushed->ticks >> 32 != read->ticks >> 32 &&
                              late_ticks >> 32 == read->ticks >> 32 && late_ticks <= read->ticks;

   return (is_after_jump ? late_ticks : count_from(flushed, gl_ns, timestamp_hz)) &
          GP_IRIS_TIME_MASK;
}

void
gp_iris_send_vertices(const struct gp_iris_api *gl)
{
   gl->DeleteQueries(0, &(GLuint){0});
}

GLuint
gp_iris_timer_create(const struct gp_iris_api *gl)
{
   GLuint timer = 0;

   gp_iris_send_vertices(gl);
   gl->GenQueries(1, &timer);
   gl->QueryCounter(timer, GL_TIMESTAMP);
   return timer;
}

bool
gp_iris_timer_read(const struct gp_iris_api *gl, GLuint timer, uint64_t *gl_ns)
{
   GLint buffer = 0;
   GLuint64 has_run = 0;

   /* The value would go to the program's buffer. */
   if (gl->has_query_buffers)
      gl->GetIntegerv(GL_QUERY_BUFFER_BINDING, &buffer);
   if (buffer)
      gl->BindBuffer(GL_QUERY_BUFFER, 0);

   gl->GetQueryObjectui64v(timer, GL_QUERY_RESULT_AVAILABLE, &has_run);
   if (has_run)
      gl->GetQueryObjectui64v(timer, GL_QUERY_RESULT, gl_ns);
   if (buffer)
      gl->BindBuffer(GL_QUERY_BUFFER, buffer);
   return has_run;
}

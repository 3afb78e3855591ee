/* SPDX-License-Identifier: MIT */

#include "backends/gl/iris/timer.h"

#include "backends/intel/hook.h"

struct gp_iris_moment
gp_iris_get_moment(const struct gp_iris_api *gl)
{
   struct gp_intel_watch watch = {0};
   GLint64 gl_ns = 0;

   gp_intel_hook_watch(&watch);
   gl->GetInteger64v(GL_TIMESTAMP, &gl_ns);
   gp_intel_hook_watch(NULL);

   return (struct gp_iris_moment){watch.ticks, gl_ns, watch.has_ticks};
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

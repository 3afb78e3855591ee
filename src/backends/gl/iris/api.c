/* SPDX-License-Identifier: MIT */

#include "backends/gl/iris/api.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backends/message.h"

#define ES_PREFIX   "OpenGL ES"
#define MESA_PREFIX "Mesa "

static bool
has_word(const char *list, const char *word)
{
   const size_t length = strlen(word);

   for (const char *at = list; at && (at = strstr(at, word)); at += length) {
      if (at[length] == ' ' || !at[length])
         return true;
   }
   return false;
}

/* Each way to ask is an error in some contexts. */
static bool
has_extension(const struct gp_iris_api *gl, const char *version, const char *name)
{
   GLint count = 0;

   if (strtoul(version + strcspn(version, "0123456789"), NULL, 10) < 3)
      return has_word((const char *)gl->GetString(GL_EXTENSIONS), name);

   gl->GetIntegerv(GL_NUM_EXTENSIONS, &count);
   for (GLint i = 0; i < count; i++) {
      if (has_word((const char *)gl->GetStringi(GL_EXTENSIONS, i), name))
         return true;
   }
   return false;
}

static void *
load(const struct gp_gl_context *context, const char *name, const char **missing)
{
   void *function = context->get_function(name);

   if (!function)
      *missing = name;
   return function;
}

int
gp_iris_api_init(struct gp_iris_api *gl, const struct gp_gl_context *context)
{
   const char *version = context->version, *mesa = strstr(version, MESA_PREFIX), *missing = NULL;
   const bool is_es = !strncmp(version, ES_PREFIX, strlen(ES_PREFIX));

#define LOAD(name, type) gl->name = load(context, "gl" #name, &missing);
#define LOAD_TIMER(name, type) \
   gl->name = load(context, is_es ? "gl" #name "EXT" : "gl" #name, &missing);
   GP_IRIS_FUNCTIONS(LOAD)
   GP_IRIS_TIMER_FUNCTIONS(LOAD_TIMER)
   if (missing)
      return gp_set_error(-ENOTSUP, "the GL library has no %s", missing);

   gl->has_timers =
      has_extension(gl, version, is_es ? "GL_EXT_disjoint_timer_query" : "GL_ARB_timer_query");
   gl->has_query_buffers = has_extension(gl, version, "GL_ARB_query_buffer_object");
   gl->has_performance_queries = has_extension(gl, version, "GL_INTEL_performance_query");

   if (mesa) {
      char *end;

      gl->mesa_major = strtoul(mesa + strlen(MESA_PREFIX), &end, 10);
      gl->mesa_minor = *end == '.' ? strtoul(end + 1, NULL, 10) : 0;
   }
   return 0;
}

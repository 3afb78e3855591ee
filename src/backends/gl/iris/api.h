/* SPDX-License-Identifier: MIT */

/* The GL functions and features of a context that measuring it takes. */

#ifndef GP_IRIS_API_H
#define GP_IRIS_API_H

#include <GL/glcorearb.h>

#include "backends/gl/driver.h"

#define GP_IRIS_FUNCTIONS(X)                             \
   X(BindBuffer, BINDBUFFER)                             \
   X(Finish, FINISH)                                     \
   X(Flush, FLUSH)                                       \
   X(GetInteger64v, GETINTEGER64V)                       \
   X(GetIntegerv, GETINTEGERV)                           \
   X(GetString, GETSTRING)                               \
   X(GetStringi, GETSTRINGI)                             \
   X(BeginPerfQueryINTEL, BEGINPERFQUERYINTEL)           \
   X(CreatePerfQueryINTEL, CREATEPERFQUERYINTEL)         \
   X(DeletePerfQueryINTEL, DELETEPERFQUERYINTEL)         \
   X(EndPerfQueryINTEL, ENDPERFQUERYINTEL)               \
   X(GetFirstPerfQueryIdINTEL, GETFIRSTPERFQUERYIDINTEL) \
   X(GetNextPerfQueryIdINTEL, GETNEXTPERFQUERYIDINTEL)   \
   X(GetPerfQueryDataINTEL, GETPERFQUERYDATAINTEL)       \
   X(GetPerfQueryInfoINTEL, GETPERFQUERYINFOINTEL)

/* In OpenGL ES their names end in EXT. */
#define GP_IRIS_TIMER_FUNCTIONS(X)             \
   X(DeleteQueries, DELETEQUERIES)             \
   X(GenQueries, GENQUERIES)                   \
   X(GetQueryObjectui64v, GETQUERYOBJECTUI64V) \
   X(QueryCounter, QUERYCOUNTER)

struct gp_iris_api {
#define DECLARE(name, type) PFNGL##type##PROC name;
   GP_IRIS_FUNCTIONS(DECLARE)
   GP_IRIS_TIMER_FUNCTIONS(DECLARE)
#undef DECLARE

   bool has_timers;
   bool has_query_buffers;
   bool has_performance_queries;
   uint32_t mesa_major;
   uint32_t mesa_minor;
};

/* A failure leaves its cause for gp_get_error(). */
int
gp_iris_api_init(struct gp_iris_api *gl, const struct gp_gl_context *context);

#endif

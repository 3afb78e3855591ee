/* SPDX-License-Identifier: MIT */

/* GL's timestamp queries. */

#ifndef GP_IRIS_TIMER_H
#define GP_IRIS_TIMER_H

#include "backends/gl/iris/api.h"
#include "backends/gl/iris/moment.h"

/* Needs the hook on the driver. It is unknown if the driver did not ask the kernel. */
struct gp_iris_moment
gp_iris_get_moment(const struct gp_iris_api *gl);

/* Mesa holds back what glBegin() and glEnd() drew, even past the start or end of a query. */
void
gp_iris_send_vertices(const struct gp_iris_api *gl);

/* Returns a new query for the time when all commands so far have run. */
GLuint
gp_iris_timer_create(const struct gp_iris_api *gl);

/* Returns false if it has not run. Wait with glFinish(): asked to wait for the query of a batch
 * that a reset cancelled, iris spins forever (src/gallium/drivers/iris/iris_query.c,
 * iris_get_query_result()).
 */
bool
gp_iris_timer_read(const struct gp_iris_api *gl, GLuint timer, uint64_t *gl_ns);

#endif

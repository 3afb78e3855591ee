/* SPDX-License-Identifier: MIT */

/* GL's timestamp queries, and the GPU's timestamps that they stand for. */

#ifndef GP_IRIS_TIMER_H
#define GP_IRIS_TIMER_H

#include "backends/gl/iris/api.h"

/* iris keeps this many bits of the register, and again of the nanoseconds that it makes of them
 * (Mesa src/gallium/drivers/iris/iris_query.c, calculate_result_on_cpu()).
 */
#define GP_IRIS_TIME_MASK ((UINT64_C(1) << 36) - 1)

/* One reading of the GPU's clock, as the kernel gave it and as the driver passed it on. */
struct gp_iris_moment {
   uint64_t ticks;
   uint64_t gl_ns;
};

/* Needs the hook on the driver. Returns false if the driver did not ask the kernel. */
bool
gp_iris_get_moment(const struct gp_iris_api *gl, struct gp_iris_moment *out);

/* The ticks of a query that ran within half a minute of `flushed`, and before `read`. */
uint64_t
gp_iris_to_ticks(uint64_t gl_ns, const struct gp_iris_moment *flushed,
                 const struct gp_iris_moment *read, uint64_t timestamp_hz);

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

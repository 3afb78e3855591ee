/* SPDX-License-Identifier: MIT */

/* Finds the GPU's timestamp that a time of GL's stands for. */

#ifndef GP_IRIS_MOMENT_H
#define GP_IRIS_MOMENT_H

#include <stdbool.h>
#include <stdint.h>

/* The register has at least this many bits, and iris keeps as many of the nanoseconds that it makes
 * of them (Mesa src/gallium/drivers/iris/iris_query.c, calculate_result_on_cpu()).
 */
#define GP_IRIS_TIME_MASK ((UINT64_C(1) << 36) - 1)

/* One reading of the GPU's clock, as the kernel gave it and as the driver passed it on. */
struct gp_iris_moment {
   uint64_t ticks;
   uint64_t gl_ns;
   bool is_known;
};

/* When a job's moments are taken. The driver may flush at any time, so its queries can run near any
 * of them.
 */
enum gp_iris_occasion {
   GP_IRIS_BEFORE_QUERIES,
   GP_IRIS_AFTER_QUERIES,
   GP_IRIS_AFTER_RESULTS,
   GP_IRIS_NUM_OCCASIONS,
};

struct gp_iris_moments {
   struct gp_iris_moment at[GP_IRIS_NUM_OCCASIONS];
};

/* The time must be within half a minute of a moment, with no jump between. Returns false if it
 * fits none of them, or fits two that disagree.
 */
bool
gp_iris_to_ticks(uint64_t gl_ns, const struct gp_iris_moments *moments, uint64_t timestamp_hz,
                 uint64_t *ticks);

#endif

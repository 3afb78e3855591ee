/* SPDX-License-Identifier: MIT */

#ifndef GP_QUERY_H
#define GP_QUERY_H

#include <gpuprof/query.h>

struct gp_query_ops {
   uint32_t (*get_size_B)(const struct gpuprof_plan *plan);
};

#endif

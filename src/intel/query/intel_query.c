/* SPDX-License-Identifier: MIT */

#include "common/query.h"

extern const struct gp_query_ops intel_query_ops;
const struct gp_query_ops intel_query_ops = {0};

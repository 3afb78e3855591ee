/* SPDX-License-Identifier: MIT */

/**
 * Queries: the counters' totals over a range of commands.
 *
 * With a plan made for_queries, put the BEGIN and END packets around the work. Once it has run, add
 * the query's memory to a result, and hand that to gpuprof_writer_add_result() or
 * gpuprof_capture_create_from_result().
 *
 * On AMD the packets need no setup. They wait for idle, and may stand inside a render pass or in
 * different command buffers of one job. They leave GRBM_GFX_INDEX broadcasting and the counters
 * off, and touch no other state of a draw or dispatch. The driver must:
 *
 *  - hold a profiling power state (AMDGPU_CTX_OP_SET_STABLE_PSTATE) until the job's fence. No
 *    reserved VMID is needed;
 *  - end a query in the job that began it, and neither predicate nor preempt its packets;
 *  - let no query overlap another or a stream, on any queue, since the GPU has one set of counters.
 *    The work of other queues is counted too, unless the driver holds it back;
 *  - read the memory after the job's fence, or else map it uncached for the GPU.
 *
 * Of the events that are levels, only the waves in flight can be queried, as their mean. A result
 * is flagged as wrapped if a 32-bit counter of SQ_WGP had the time to go all the way round.
 */

#ifndef GPUPROF_QUERY_H
#define GPUPROF_QUERY_H

#include <gpuprof/monitor.h>

GPUPROF_BEGIN_DECLS

struct gpuprof_result;

enum gpuprof_query_point {
   GPUPROF_QUERY_BEGIN,
   GPUPROF_QUERY_END,
};

struct gpuprof_query_desc {
   size_t struct_size;
   /** Of gpuprof_plan_get_query_size_B() bytes, aligned to 64 and zeroed before each use. */
   uint64_t gpu_address;
   /** Tells this query's reports from others. The end's have id + 1. */
   uint32_t id;
   /** The user's own value, which comes back in MDAPI results. */
   uint64_t marker;
};

/** Both sizes are 0 for a plan that cannot make queries. */
GPUPROF_API uint32_t
gpuprof_plan_get_query_size_B(const struct gpuprof_plan *plan);

GPUPROF_API uint32_t
gpuprof_plan_get_query_packets_size_dw(const struct gpuprof_plan *plan,
                                       enum gpuprof_query_point point, enum gpuprof_queue queue);

/** Fill exactly that many dwords. Never allocates, locks or fails. */
GPUPROF_API void
gpuprof_query_emit(const struct gpuprof_plan *plan, const struct gpuprof_query_desc *desc,
                   enum gpuprof_query_point point, enum gpuprof_queue queue, uint32_t *commands);

/**
 * A result starts empty, and sums what is added to it. The plan must outlive it. Returns -ENOTSUP
 * for a plan that cannot make queries.
 */
GPUPROF_API int
gpuprof_result_create(const struct gpuprof_plan *plan, struct gpuprof_result **out);

/** Make it empty again. */
GPUPROF_API void
gpuprof_result_reset(struct gpuprof_result *result);

/**
 * Add a query that has run. The periodic reports taken meanwhile, if the driver has them, leave
 * other contexts out and follow counters through several wraps. They may start earlier and end
 * later; reports is an array of num_batches. Returns -ENODATA, in silence, if the query has not
 * ended, and -EIO if the GPU wrote no counters. The result is then unchanged.
 */
GPUPROF_API int
gpuprof_result_add_query(struct gpuprof_result *result, const void *query_memory,
                         const struct gpuprof_reports *reports, uint32_t num_batches);

/** How long the GPU took over all that was added. */
GPUPROF_API uint64_t
gpuprof_result_get_duration_ns(const struct gpuprof_result *result);

/** Add all that another result holds. Returns -EINVAL if that is of another plan. */
GPUPROF_API int
gpuprof_result_add_result(struct gpuprof_result *result, const struct gpuprof_result *other);

/**
 * Compute each of the plan's counters from a result for each of its passes. A value that needs a
 * result which is NULL is NaN. flags, which gets enum gpuprof_flag bits, may be NULL. Several
 * threads may do this with one plan.
 */
GPUPROF_API int
gpuprof_plan_evaluate(const struct gpuprof_plan *plan, const struct gpuprof_result *const *results,
                      double *values, uint32_t *flags);

/** The enum gpuprof_flag bits of all that was added. */
GPUPROF_API uint32_t
gpuprof_result_get_flags(const struct gpuprof_result *result);

GPUPROF_API void
gpuprof_result_destroy(struct gpuprof_result *result);

GPUPROF_END_DECLS

#endif

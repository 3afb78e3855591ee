/* SPDX-License-Identifier: MIT */

/** A plan: a choice of counters, fitted into the hardware. Making one does no I/O. */

#ifndef GPUPROF_PLAN_H
#define GPUPROF_PLAN_H

#include <stdio.h>

#include <gpuprof/catalog.h>

GPUPROF_BEGIN_DECLS

struct gpuprof_plan;

/** The kinds of queue, which need different packets. */
enum gpuprof_queue {
   GPUPROF_QUEUE_GRAPHICS,
   GPUPROF_QUEUE_COMPUTE,
};

/** A thread trace has every wave, and the instructions of one unit in each shader engine. */
struct gpuprof_trace_desc {
   size_t struct_size;
   /** The engines to trace, as bits; 0 for all. */
   uint32_t se_mask;
   /** Leave instructions out, which makes the trace many times smaller. */
   bool no_instructions;
   /**
    * The CU, or from gfx10 on the WGP and its SIMD, in each engine's first active array. Without
    * has_unit, an active one is chosen for each engine.
    */
   bool has_unit;
   uint32_t unit;
   uint32_t simd;
};

struct gpuprof_plan_desc {
   size_t struct_size;
   /**
    * A comma list of counters, groups and raw events. NULL takes the counters of the files loaded
    * into the catalog or, without any, the vendor's default group.
    *
    * Where there are metric sets, a plan is one of them: the one that the list names, or else the
    * first that has all of its counters. With allow_passes, each pass is one.
    */
   const char *counters;
   /** The time between samples. Set at most one; with neither, the vendor chooses. */
   uint64_t interval_clocks;
   uint64_t interval_ns;
   /** Choose an interval that suits seconds of work, not a few frames. */
   bool long_run;
   /** The plan is for queries, not for sampling over time. */
   bool for_queries;
   /**
    * If not NULL, its streams also take a thread trace, or only that for the counters "none", which
    * are the default on a chip that is trace_only.
    */
   const struct gpuprof_trace_desc *trace;
   /** With for_queries: counters that cannot run together take as few passes as possible. */
   bool allow_passes;
   /** With allow_passes, instead of a list: every counter that queries can measure, once. */
   bool all_counters;
   /**
    * With allow_passes: of the metric sets that have a counter, use only those that compute it as
    * the first does. It then means the same in every plan, though that may take more passes.
    */
   bool fixed_equations;
};

struct gpuprof_plan_info {
   uint32_t interval_clocks;
   uint32_t sample_size_B;
   /** The hardware values in a sample: one for each event and instance. */
   uint32_t num_signals;
   /** The kernel does the sampling: use a monitor, not a stream. */
   bool needs_monitor;
   /** The time between samples where a timer takes them; 0 where they follow the clock. */
   uint64_t interval_ns;
   /** The metric set; NULL for a chip that has none. */
   const char *set_name;
   /** As gpuprof_catalog_get_notice(), for the caller to show. Normally NULL. */
   const char *notice;
   /** A stream has a ring, unless num_signals is 0, and a buffer as large for each of these. */
   uint32_t num_traced_engines;
   /** How often the work must run. With several, ask each pass for all but the notice. */
   uint32_t num_passes;
};

/**
 * Returns -ENOENT for an unknown counter, -ERANGE for an interval, event, instance, engine or unit
 * that the chip does not have, -ENOSPC for counters that cannot run together, and -ENOTSUP for
 * queries, counters or a thread trace on a chip that has none.
 */
GPUPROF_API int
gpuprof_plan_create(const struct gpuprof_catalog *catalog, const struct gpuprof_plan_desc *desc,
                    struct gpuprof_plan **out);

GPUPROF_API const struct gpuprof_plan_info *
gpuprof_plan_get_info(const struct gpuprof_plan *plan);

/** The counters that the list resolved to, in its order; NULL past the last. */
GPUPROF_API const struct gpuprof_counter_info *
gpuprof_plan_get_counter(const struct gpuprof_plan *plan, uint32_t index);

/**
 * The plan of one pass, which is what queries, results and OA configurations are made with. A plan
 * of one pass gives itself. One of several has as its counters its raw events or its whole metric
 * set, and belongs to the plan. NULL past the last.
 */
GPUPROF_API const struct gpuprof_plan *
gpuprof_plan_get_pass(const struct gpuprof_plan *plan, uint32_t index);

/** Draw, for people, where each event is selected and where it lands in a sample. */
GPUPROF_API void
gpuprof_plan_print(const struct gpuprof_plan *plan, FILE *file);

/** Disassemble, for people, the packets that a stream would emit, with a made-up ring address. */
GPUPROF_API int
gpuprof_plan_print_packets(const struct gpuprof_plan *plan, enum gpuprof_queue queue, FILE *file);

GPUPROF_API void
gpuprof_plan_destroy(struct gpuprof_plan *plan);

GPUPROF_END_DECLS

#endif

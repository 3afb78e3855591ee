/* SPDX-License-Identifier: MIT */

/* Draws and dispatches. The layouts are from Mesa's src/intel/genxml, and the registers of the
 * indirect forms from its src/intel/vulkan/genX_cmd_{compute,draw}.c.
 */

#include <inttypes.h>

#include "sim/inject.h"
#include "sim/intel/cs.h"
#include "sim/intel/gpu.h"

#define GFX_3DPRIMITIVE               0x7b000000u
#define GFX_GPGPU_WALKER              0x71050000u
#define GFX_COMPUTE_WALKER            0x72080000u
#define GFX_EXECUTE_INDIRECT_DISPATCH 0x7c010000u

#define WORK_PREDICATED (1u << 8)
#define WORK_INDIRECT   (1u << 10)

#define REG_VERTEX_COUNT      0x2434
#define REG_INSTANCE_COUNT    0x2438
#define REG_GROUP_COUNT(axis) (0x2500 + 4 * (axis))

#define WALKER_SIMD        0xc0000000u
#define WALKER_LAST_THREAD 0x3fu
#define DESCRIPTOR_THREADS 0x3ffu

/* EXECUTE_INDIRECT_DISPATCH has a COMPUTE_WALKER in it, but for its header. */
#define INDIRECT_ARGUMENTS_DW 4
#define INDIRECT_WALKER_DW    5

/* Nothing is rasterised, so every three vertices stand for a triangle of this size. */
#define PIXELS_PER_TRIANGLE 4096
#define MAX_PIXELS          (UINT64_C(1) << 23)
#define VS_WIDTH            8
#define PS_WIDTH            16

/* Work takes this long for each time that its threads fill the chip. */
#define ROUND_CLK  (5 * SIM_INTEL_STEP_CLK)
#define MAX_ROUNDS 64

/* Where a walker has its fields, in dwords. */
struct walker {
   uint8_t size_dw;
   uint8_t simd, last_mask, threads;
   uint8_t first_group[3], end_group[3];
};

static const struct walker haswell_walker = {11, 2, 9, 2, {3, 5, 7}, {4, 6, 8}};
static const struct walker gpgpu_walker = {15, 4, 13, 4, {5, 8, 11}, {7, 10, 12}};
static const struct walker compute_walker = {39, 4, 5, 23, {10, 11, 12}, {7, 8, 9}};
static const struct walker xe2_walker = {40, 4, 5, 24, {10, 11, 12}, {7, 8, 9}};

static void
add_statistic(struct sim_context *context, uint32_t offset, uint64_t count)
{
   sim_context_write64(context, offset, sim_context_read64(context, offset) + count);
}

static void
run(struct sim_intel_job *job, const char *name, struct sim_activity activity)
{
   const struct sim_intel_chip *chip = sim_intel_gpu.chip;
   const uint64_t threads = activity.vs_threads + activity.ps_threads + activity.cs_threads;
   const uint64_t rounds =
      threads / ((uint64_t)sim_intel_count_eus(chip) * chip->threads_per_eu) + 1;

   activity.clocks =
      MIN2(rounds, MAX_ROUNDS) * ROUND_CLK + (uint64_t)sim_injection.slow_ms * SIM_INTEL_MHZ * 1000;
   activity.busy_clocks = activity.clocks;
   job->base.resume_ns = sim_intel_begin_activity(&activity);

   sim_job_trace(&job->base,
                 "work %s vs_threads=%" PRIu64 " ps_threads=%" PRIu64 " cs_threads=%" PRIu64
                 " groups=%" PRIu64 " clocks=%" PRIu64,
                 name, activity.vs_threads, activity.ps_threads, activity.cs_threads,
                 activity.cs_groups, activity.clocks);
}

static void
draw(struct sim_intel_job *job, const struct sim_command *command)
{
   if (!sim_cs_require(job, command, 7))
      return;

   struct sim_context *context = job->context;
   const bool is_indirect = command->dwords[0] & WORK_INDIRECT;
   const uint64_t count =
      is_indirect ? sim_context_read(context, REG_VERTEX_COUNT) : command->dwords[2];
   const uint64_t instances =
      is_indirect ? sim_context_read(context, REG_INSTANCE_COUNT) : command->dwords[4];
   const uint64_t vertices = count * instances, triangles = count / 3 * instances;
   const uint64_t pixels = MIN2(triangles, MAX_PIXELS / PIXELS_PER_TRIANGLE) * PIXELS_PER_TRIANGLE;

   add_statistic(context, INTEL_REG_IA_VERTICES, vertices);
   add_statistic(context, INTEL_REG_VS_INVOCATIONS, vertices);
   add_statistic(context, INTEL_REG_IA_PRIMITIVES, triangles);
   add_statistic(context, INTEL_REG_CL_INVOCATIONS, triangles);
   add_statistic(context, INTEL_REG_CL_PRIMITIVES, triangles);
   add_statistic(context, INTEL_REG_PS_INVOCATIONS, pixels);
   add_statistic(context, INTEL_REG_PS_DEPTH_COUNT, pixels);
   if (vertices) {
      run(job, "draw",
          (struct sim_activity){.vs_threads = DIV_ROUND_UP(vertices, VS_WIDTH),
                                .ps_threads = pixels / PS_WIDTH,
                                .vertices = vertices,
                                .triangles = triangles,
                                .pixels = pixels});
   }
}

static const struct walker *
get_walker(void)
{
   const unsigned ip = sim_intel_gpu.chip->ip;

   return ip >= 2000   ? &xe2_walker
          : ip >= 1255 ? &compute_walker
          : ip >= 800  ? &gpgpu_walker
                       : &haswell_walker;
}

static void
run_groups(struct sim_intel_job *job, const uint32_t *dwords, const uint32_t end_group[3])
{
   const struct walker *walker = get_walker();
   const uint64_t width = 8u << REG_FIELD_GET(WALKER_SIMD, dwords[walker->simd]);
   const uint64_t threads = walker->threads == walker->simd
                               ? (dwords[walker->threads] & WALKER_LAST_THREAD) + 1
                               : dwords[walker->threads] & DESCRIPTOR_THREADS;
   uint64_t groups = 1;

   for (unsigned axis = 0; axis < 3; axis++)
      groups *= end_group[axis] - MIN2(dwords[walker->first_group[axis]], end_group[axis]);
   if (!groups || !threads)
      return;

   const uint64_t last_width = __builtin_popcount(dwords[walker->last_mask]);
   add_statistic(job->context, INTEL_REG_CS_INVOCATIONS,
                 groups * ((threads - 1) * width + MIN2(last_width, width)));
   run(job, "dispatch", (struct sim_activity){.cs_threads = groups * threads, .cs_groups = groups});
}

static void
dispatch(struct sim_intel_job *job, const struct sim_command *command)
{
   const struct walker *walker = get_walker();
   uint32_t end_group[3];

   if (!sim_cs_require(job, command, walker->size_dw))
      return;

   for (unsigned axis = 0; axis < 3; axis++) {
      end_group[axis] = command->dwords[0] & WORK_INDIRECT
                           ? sim_context_read(job->context, REG_GROUP_COUNT(axis))
                           : command->dwords[walker->end_group[axis]];
   }
   run_groups(job, command->dwords, end_group);
}

static void
dispatch_from_memory(struct sim_intel_job *job, const struct sim_command *command)
{
   uint32_t end_group[3];

   if (sim_cs_require(job, command, INDIRECT_WALKER_DW + get_walker()->size_dw) &&
       sim_job_read(&job->base, "the size of a dispatch",
                    sim_cs_get_address(&command->dwords[INDIRECT_ARGUMENTS_DW]), end_group,
                    sizeof(end_group)))
      run_groups(job, &command->dwords[INDIRECT_WALKER_DW], end_group);
}

void
sim_cs_execute_gfx(struct sim_intel_job *job, const struct sim_command *command)
{
   const uint32_t header = command->dwords[0];

   if (header & WORK_PREDICATED &&
       !(sim_context_read(job->context, INTEL_REG_PREDICATE_RESULT) & 1))
      return;

   switch (header & GFX_OPCODE) {
   case GFX_3DPRIMITIVE:
      draw(job, command);
      break;
   case GFX_GPGPU_WALKER:
   case GFX_COMPUTE_WALKER:
      dispatch(job, command);
      break;
   case GFX_EXECUTE_INDIRECT_DISPATCH:
      dispatch_from_memory(job, command);
      break;
   default:
      break;
   }
}

/* SPDX-License-Identifier: MIT */

/* The built-in set of each generation: the A counters that need no mux.
 *
 * Sources: which counter is which, its scale, and the selectors and boolean registers, are those of
 * the RenderBasic and ComputeBasic sets in IGT's lib/i915/perf-configs/oa-*.xml. The registers are
 * the ones that Linux accepts, in drivers/gpu/drm/i915/i915_perf.c.
 */

#include "common/counters/catalog.h"
#include "common/counters/sets.h"
#include "intel/metrics/intel_metrics.h"
#include "util/comma_list.h"

#define MAX_REGISTERS 7

/* clang-format off */
#define COUNTER(name, formula, unit, groups, description) \
   name " = " formula "\nunit: " unit "\ngroups: " groups "\ndescription: " description "\n"

#define FIXED(name, formula, unit, description) \
   COUNTER(name, formula, unit, INTEL_FIXED_GROUP, description)

#define PERCENT(name, clocks, groups, description) \
   COUNTER(name, "fdiv(" clocks " * 100, GpuCoreClocks)", "percent", groups, description) "max: 100\n"

/* Of a counter that each EU adds to. */
#define EU_PERCENT(name, sum, description) PERCENT(name, "udiv(" sum ", $eus)", "", description)

#define TIME_AND_CLOCK(clock, groups) \
   FIXED("GpuTime", "udiv(GPU_TIME * 1000000000, $timestamp_hz)", "ns", "How long the measurement lasted") \
   COUNTER("GpuCoreClocks", clock, "cycles", groups, "Cycles of the GPU's clock") \
   COUNTER("AvgGpuCoreFrequency", "udiv(GpuCoreClocks * 1000000000, GpuTime)", "hertz", groups, \
           "The mean rate of the GPU's clock") "max: $max_clock_hz\n"

#define BUSY(clocks, groups) PERCENT("GpuBusy", clocks, groups, "Share of the cycles in which the GPU had work")

#define EU_STATES(active, stall) \
   EU_PERCENT("EuActive", active, "Share of the cycles in which an average EU ran instructions") \
   EU_PERCENT("EuStall", stall, "Share of the cycles in which an average EU had threads, all of them waiting")

/* The counter advances once for eight threads. */
#define OCCUPANCY(sum) \
   EU_PERCENT("EuThreadOccupancy", "fdiv(8 * (" sum "), $threads_per_eu)", "Share of the EUs' thread slots in use")

#define THREADS(prefix, counter, stage) FIXED(prefix "Threads", counter, "threads", "EU threads started for " stage " shaders")

#define ALL_THREADS(vs, hs, ds, gs, ps, cs) \
   THREADS("Vs", vs, "vertex") THREADS("Hs", hs, "tessellation control") \
   THREADS("Ds", ds, "tessellation evaluation") THREADS("Gs", gs, "geometry") \
   THREADS("Ps", ps, "fragment") THREADS("Cs", cs, "compute")

#define PIXELS(hiz, early, killed, written) \
   FIXED("HiDepthTestFails", hiz, "pixels", "Pixels that hierarchical depth rejected") \
   FIXED("EarlyDepthTestFails", early, "pixels", "Pixels that the depth test rejected before shading") \
   FIXED("SamplesKilledInPs", killed, "pixels", "Samples that fragment shaders discarded") \
   FIXED("SamplesWritten", written, "pixels", "Samples that reached a render target")

#define HEADER "[" INTEL_BASIC_SET "]\n"

#define GEN8_HEAD HEADER TIME_AND_CLOCK("GPU_CLOCK", INTEL_FIXED_GROUP) BUSY("A0", INTEL_FIXED_GROUP)

/* Pixels and texels are counted in quads. */
#define GEN8_GRAPHICS \
   ALL_THREADS("A1", "A2", "A3", "A5", "A6", "A4") \
   FIXED("RasterizedPixels", "A21 * 4", "pixels", "Pixels out of the rasterizer") \
   PIXELS("A22 * 4", "A23 * 4", "A24 * 4", "A26 * 4") \
   FIXED("PixelsFailingPostPsTests", "A25 * 4", "pixels", "Pixels that a test rejected after shading") \
   FIXED("SamplesBlended", "A27 * 4", "pixels", "Samples blended into a render target") \
   FIXED("SamplerTexels", "A28 * 4", "texels", "Texels asked of the samplers") \
   FIXED("SamplerTexelMisses", "A29 * 4", "texels", "Texels that were not in a sampler's first cache")

#define SLM_BYTES \
   FIXED("SlmBytesRead", "A30 * 64", "bytes", "Data that shaders read from shared local memory") \
   FIXED("SlmBytesWritten", "A31 * 64", "bytes", "Data that shaders wrote to shared local memory")

#define SLM_MESSAGES \
   FIXED("SlmReads", "A30", "messages", "Reads of shared local memory") \
   FIXED("SlmWrites", "A31", "messages", "Writes to shared local memory")

#define SHADER_MESSAGES \
   FIXED("ShaderMemoryAccesses", "A32", "messages", "Memory requests from shaders") \
   FIXED("ShaderAtomics", "A34", "messages", "Atomic requests from shaders") \
   FIXED("ShaderBarriers", "A35", "messages", "Barriers that shaders signalled")

#define GTI_READS(size_B) \
   FIXED("GtiReadThroughput", size_B " * A36", "bytes", "Data that the GPU read through its memory interface")

#define GTI(size_B) GTI_READS(size_B) \
   FIXED("GtiWriteThroughput", size_B " * A37", "bytes", "Data that the GPU wrote through its memory interface")

#define HSW_STAGE(prefix, active, stall, stage) \
   EU_PERCENT(prefix "EuActive", active, "The part of EuActive spent on " stage " shaders") \
   EU_PERCENT(prefix "EuStall", stall, "Share of the cycles in which an average EU waited in " stage " shaders")

/* Active, stalled and occupancy, in A7 to A9, on the chips where a selector covers every EU. */
#define FLEX_COUNTERS EU_STATES("A7", "A8") OCCUPANCY("A9")
#define FLEX_REGISTERS INTEL_REGISTERS_FLEX, {{0xe458, 0x5004}, {0xe558, 0x3008}}

#define XE_HP_COUNTERS GEN8_HEAD FLEX_COUNTERS GEN8_GRAPHICS SLM_MESSAGES SHADER_MESSAGES

/* A chip takes the first that fits. A GUID has to change when its registers do. */
static const struct basic_set {
   /* A platform's name or family; NULL for any. */
   const char *only_for;
   const char *guid;
   const char *definitions;
   enum intel_register_kind kind;
   struct intel_register registers[MAX_REGISTERS];
   uint32_t max_verx10;
} basic_sets[] = {
   /* The reports have no clock. These start triggers make C2 one. */
   {.max_verx10 = 75, .guid = "6b0e3f52-9c1d-4a75-8e07-5d2c41b7a075",
    HEADER TIME_AND_CLOCK("C2", "") BUSY("A41", "") EU_STATES("A0", "A1")
    ALL_THREADS("A5", "A10", "A15", "A25", "A30", "A20")
    HSW_STAGE("Vs", "A2", "A3", "vertex") HSW_STAGE("Hs", "A7", "A8", "tessellation control")
    HSW_STAGE("Ds", "A12", "A13", "tessellation evaluation") HSW_STAGE("Gs", "A22", "A23", "geometry")
    HSW_STAGE("Ps", "A27", "A28", "fragment") HSW_STAGE("Cs", "A17", "A18", "compute")
    PIXELS("A33", "A35", "A36", "A40"),
    INTEL_REGISTERS_BOOLEAN, {{0x2724, 0x800000}, {0x2720, 0}, {0x2714, 0x800000}, {0x2710, 0}}},

   {.max_verx10 = 110, .guid = "6b0e3f52-9c1d-4a75-8e07-5d2c41b7a080",
    GEN8_HEAD FLEX_COUNTERS GEN8_GRAPHICS SLM_BYTES SHADER_MESSAGES, FLEX_REGISTERS},

   /* An event takes four selectors. */
   {.max_verx10 = 120, .guid = "6b0e3f52-9c1d-4a75-8e07-5d2c41b7a120",
    GEN8_HEAD EU_STATES("A7 + A8 + A9 + A10", "A11 + A12 + A13 + A14") OCCUPANCY("A15 + A16 + A17 + A18")
    GEN8_GRAPHICS SLM_BYTES SHADER_MESSAGES,
    INTEL_REGISTERS_FLEX, {{0xe458, 0x804704}, {0xe558, 0xa04904}, {0xe658, 0x805705},
                           {0xe758, 0xa05905}, {0xe45c, 0x808708}, {0xe55c, 0xa08908}}},

   /* Intel's sets for the smallest DG2 take its writes from C counters, so A37 is in doubt there. */
   {.max_verx10 = 125, .only_for = "acmgt1", .guid = "6b0e3f52-9c1d-4a75-8e07-5d2c41b7a125",
    XE_HP_COUNTERS GTI_READS("128"), FLEX_REGISTERS},
   {.max_verx10 = 125, .only_for = "dg2", .guid = "6b0e3f52-9c1d-4a75-8e07-5d2c41b7a125",
    XE_HP_COUNTERS GTI("128"), FLEX_REGISTERS},
   {.max_verx10 = 125, .only_for = "mtl", .guid = "6b0e3f52-9c1d-4a75-8e07-5d2c41b7a125",
    XE_HP_COUNTERS GTI("32"), FLEX_REGISTERS},
   {.max_verx10 = 125, .only_for = "pvc", .guid = "6b0e3f52-9c1d-4a75-8e07-5d2c41b7a125",
    GEN8_HEAD FLEX_COUNTERS THREADS("Cs", "A4", "compute") SLM_MESSAGES SHADER_MESSAGES GTI("128"),
    FLEX_REGISTERS},

   /* Every counter is selected by a set's own registers. What is left still reads a recording. */
   {.max_verx10 = UINT32_MAX, .guid = "6b0e3f52-9c1d-4a75-8e07-5d2c41b7a200",
    TIME_AND_CLOCK("GPU_CLOCK", INTEL_FIXED_GROUP)},
};
/* clang-format on */

/* The platforms that neither IGT nor Mesa has a file for. */
#define PLATFORMS_WITHOUT_FILE "sklgt1, kblgt1, cflgt1"

static const struct basic_set *
find_basic_set(const struct intel_platform *platform)
{
   const struct basic_set *set = basic_sets;

   while (platform->verx10 > set->max_verx10 ||
          (set->only_for && strcmp(set->only_for, platform->family) != 0 &&
           strcmp(set->only_for, platform->name) != 0))
      set++;
   return set;
}

const char *
intel_get_basic_definitions(const struct gpuprof_chip *chip)
{
   return find_basic_set(intel_chip(chip)->platform)->definitions;
}

static void
write_notice(struct gpuprof_catalog *catalog, const struct intel_platform *platform, bool has_basic)
{
   char notice[GP_REASON_B];

   if (gp_comma_list_has(PLATFORMS_WITHOUT_FILE, platform->name)) {
      snprintf(notice, sizeof(notice),
               "only the built-in set Basic is available: IGT and Mesa have no metric sets for %s",
               platform->name);
   } else {
      snprintf(notice, sizeof(notice),
               "%s; for Intel's metric sets, give --metrics or GPUPROF_METRICS a folder with "
               "oa-%s.xml, from the source of IGT GPU Tools (lib/%s) or Mesa (src/intel/perf)",
               has_basic ? "only the built-in set Basic is available"
                         : "Xe2 and later have no fixed counters, and so no built-in Basic set",
               platform->name, platform->verx10 >= 200 ? "xe/oa-configs" : "i915/perf-configs");
   }
   gp_catalog_set_notice(catalog, notice);
}

int
intel_add_basic_set(struct gpuprof_catalog *catalog)
{
   const struct intel_platform *platform = intel_chip(gp_catalog_get_chip(catalog))->platform;
   const struct basic_set *basic = find_basic_set(platform);
   struct {
      struct intel_set head;
      struct intel_register registers[MAX_REGISTERS];
   } hw = {.head.format = platform->format};

   uint32_t count = 0;
   for (; count < MAX_REGISTERS && basic->registers[count].address; count++)
      hw.registers[count] = basic->registers[count];
   hw.head.num_registers[basic->kind] = count;
   snprintf(hw.head.guid, sizeof(hw.head.guid), "%s", basic->guid);

   const struct gp_set_variant variant = {basic->definitions, &hw, sizeof(hw)};
   const struct gp_metric_set set = {
      .info.name = count ? INTEL_BASIC_SET : INTEL_FIXED_GROUP,
      .info.description = "Built in: the counters that need no file of metric sets",
      .variants = {variant, variant},
      .only_by_name = !count,
   };
   write_notice(catalog, platform, count);
   return gp_catalog_add_set(catalog, &set);
}

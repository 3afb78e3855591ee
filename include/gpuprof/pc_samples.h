/* SPDX-License-Identifier: MIT */

/** PC samples: writing them to a capture, and reading them from one or from rocprofv3's CSV. */

#ifndef GPUPROF_PC_SAMPLES_H
#define GPUPROF_PC_SAMPLES_H

#include <gpuprof/code.h>
#include <gpuprof/sampler.h>

GPUPROF_BEGIN_DECLS

/** One sampled GPU. A capture numbers them from 0, in the order in which they are added. */
struct gpuprof_pc_source {
   size_t struct_size;
   /** "" if unknown. */
   const char *target;
   enum gpuprof_pc_method method;
   enum gpuprof_pc_unit unit;
   /** These two are 0 if unknown. */
   uint64_t interval;
   uint64_t timestamp_hz;
   /** enum gpuprof_flag bits. */
   uint32_t flags;
   /** In a capture, what it holds. */
   uint64_t num_records;
   uint64_t num_lost;
};

/** A kernel launch. It holds for the records that are added later, until its slot is used again. */
struct gpuprof_pc_dispatch {
   size_t struct_size;
   /** Counts the program's dispatches from 1. */
   uint64_t id;
   /** As in a record: the queue's doorbell, and the packet's place in its ring. */
   uint32_t doorbell;
   uint32_t slot;
   /** When it was queued, in the source's timestamps. A slot's earlier records are not its own. */
   uint64_t ticks;
   uint64_t kernel_address;
   uint32_t grid[3];
   uint32_t group[3];
   /** A visitor also gets kernel_address as in a sample. A writer takes no notice of these. */
   uint32_t code;
   uint64_t vaddr;
};

/** A writer for PC samples, which have no plan. */
GPUPROF_API int
gpuprof_writer_create_for_pc_samples(const struct gpuprof_writer_desc *desc,
                                     const struct gpuprof_log *log, struct gpuprof_writer **out);

/** Returns -EINVAL for a writer that has a plan. */
GPUPROF_API int
gpuprof_writer_add_pc_source(struct gpuprof_writer *writer, const struct gpuprof_pc_source *source);

/**
 * Code holds for the source's records that are added between these two calls, so flush its sampler
 * before each. The desc needs a load address, and an id that is not in use. Code whose addresses
 * it takes is unloaded. Loads of the same bytes and name share one code object of the capture.
 */
GPUPROF_API int
gpuprof_writer_load_pc_code(struct gpuprof_writer *writer, uint32_t source,
                            const struct gpuprof_code_desc *desc);

GPUPROF_API int
gpuprof_writer_unload_pc_code(struct gpuprof_writer *writer, uint32_t source, uint64_t id);

/** Add it before the records that were taken in it. */
GPUPROF_API int
gpuprof_writer_add_pc_dispatch(struct gpuprof_writer *writer, uint32_t source,
                               const struct gpuprof_pc_dispatch *dispatch);

/** What a sampler delivered. Returns -EFBIG at the size limit, having kept what fits. */
GPUPROF_API int
gpuprof_writer_add_pc_records(struct gpuprof_writer *writer, uint32_t source, const void *records,
                              size_t num_records, uint64_t num_lost);

enum gpuprof_pc_type {
   GPUPROF_PC_TYPE_NONE,
   GPUPROF_PC_TYPE_VALU,
   GPUPROF_PC_TYPE_DUAL_VALU,
   GPUPROF_PC_TYPE_MATRIX,
   GPUPROF_PC_TYPE_SCALAR,
   GPUPROF_PC_TYPE_TEXTURE,
   GPUPROF_PC_TYPE_LDS,
   GPUPROF_PC_TYPE_LDS_DIRECT,
   GPUPROF_PC_TYPE_FLAT,
   GPUPROF_PC_TYPE_EXPORT,
   GPUPROF_PC_TYPE_MESSAGE,
   GPUPROF_PC_TYPE_BARRIER,
   GPUPROF_PC_TYPE_BRANCH_NOT_TAKEN,
   GPUPROF_PC_TYPE_BRANCH_TAKEN,
   GPUPROF_PC_TYPE_JUMP,
   GPUPROF_PC_TYPE_OTHER,
};

/** Why a wave issued nothing. */
enum gpuprof_stall {
   GPUPROF_STALL_NONE,
   GPUPROF_STALL_NO_INSTRUCTION,
   GPUPROF_STALL_ALU_DEPENDENCY,
   GPUPROF_STALL_WAITCNT,
   GPUPROF_STALL_INTERNAL,
   GPUPROF_STALL_BARRIER,
   GPUPROF_STALL_LOST_ARBITRATION,
   GPUPROF_STALL_UNIT_BUSY,
   GPUPROF_STALL_SLEEP,
   GPUPROF_STALL_OTHER,
};

/** Short names such as "waitcnt"; NULL past the last. */
GPUPROF_API const char *
gpuprof_pc_type_get_name(enum gpuprof_pc_type type);

GPUPROF_API const char *
gpuprof_stall_get_name(enum gpuprof_stall stall);

/** The same as rocprofv3's CSV files spell them. */
GPUPROF_API const char *
gpuprof_pc_type_get_rocprof_name(enum gpuprof_pc_type type);

GPUPROF_API const char *
gpuprof_stall_get_rocprof_name(enum gpuprof_stall stall);

#define GPUPROF_NO_CODE UINT32_MAX

/** Members may be added at the end. */
struct gpuprof_pc_sample {
   uint32_t source;
   /** The code object's index, and the address in its ELF. With GPUPROF_NO_CODE, the GPU's. */
   uint32_t code;
   uint64_t vaddr;
   /**
    * A CSV file has no addresses in code objects, but these; otherwise NULL. They last as long as
    * the capture, and equal texts have equal pointers.
    */
   const char *text;
   const char *source_line;

   uint64_t ticks;
   uint64_t exec_mask;
   /** 0 if unknown. */
   uint64_t dispatch;

   /**
    * Only the stochastic method has the next four. The type means something only if the wave has
    * issued, and the stall only if not; there, NONE is unknown.
    */
   bool is_stochastic;
   bool has_issued;
   enum gpuprof_pc_type type;
   enum gpuprof_stall stall;
   uint32_t num_waves;

   /** Where it ran. From gfx10 on, cu is a WGP. */
   bool has_place;
   uint8_t xcc, se, sa, cu, simd, slot, wave_in_group;
   uint32_t group[3];
   uint8_t microengine, pipe, queue, vmid, group_slot;
   /** Its dispatch packet, as in struct gpuprof_pc_dispatch. */
   uint32_t doorbell;
   uint32_t ring_slot;

   /** False where a CSV file lacks the value, or a spreadsheet has rounded it. It is then 0. */
   bool has_ticks;
   bool has_exec_mask;
   /** A CSV file's Correlation_Id; otherwise 0. */
   uint64_t correlation;
};

/**
 * Decode one record of GPUPROF_PC_RECORD_B bytes. out_size_B is the sizeof of *out. Returns -ENODEV
 * for an unknown target, and -ENODATA for a record that is marked invalid, both in silence.
 */
GPUPROF_API int
gpuprof_pc_decode(const char *target, enum gpuprof_pc_method method, const void *record,
                  struct gpuprof_pc_sample *out, size_t out_size_B);

/** NULL past the last. A capture with none has no PC samples. */
GPUPROF_API const struct gpuprof_pc_source *
gpuprof_capture_get_pc_source(const struct gpuprof_capture *capture, uint32_t index);

#define GPUPROF_MAX_STALLS 16

/** Some samples of one instruction. Members may be added at the end. */
struct gpuprof_pc_total {
   /** As in a sample. */
   uint32_t code;
   uint64_t vaddr;
   uint64_t num_samples;
   /** The bits that are set in their masks, and whether any is beyond the first 32. */
   uint64_t active_lanes;
   bool has_high_lanes;
   /** Of the stochastic ones: the sum of num_waves, and how many had each enum gpuprof_stall. */
   uint64_t resident_waves;
   /** Here, NONE is that the wave issued. */
   uint64_t stalls[GPUPROF_MAX_STALLS];
};

/** Any callback may be NULL. A non-zero return ends the walk with that value. */
struct gpuprof_pc_visitor {
   size_t struct_size;
   int (*sample)(void *data, const struct gpuprof_pc_sample *sample);
   int (*dispatch)(void *data, uint32_t source, const struct gpuprof_pc_dispatch *dispatch);
   /**
    * With this, samples may come added up instead, which is several times faster. Those of a CSV
    * file or of a filtered capture still come one by one. An instruction may have several totals.
    */
   int (*total)(void *data, const struct gpuprof_pc_total *total);
};

/** Give the valid samples, in one pass. num_invalid, which counts the others, may be NULL. */
GPUPROF_API int
gpuprof_capture_visit_pc_samples(const struct gpuprof_capture *capture,
                                 const struct gpuprof_pc_visitor *visitor, void *data,
                                 uint64_t *num_invalid);

GPUPROF_END_DECLS

#endif

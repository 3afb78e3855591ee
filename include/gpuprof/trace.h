/* SPDX-License-Identifier: MIT */

/**
 * Decoding a thread trace. A trace has a piece for each job and shader engine, and times within a
 * piece are shader clocks from its start. Memory follows the waves in flight, not the trace's size.
 */

#ifndef GPUPROF_TRACE_H
#define GPUPROF_TRACE_H

#include <gpuprof/code.h>
#include <gpuprof/marker.h>

GPUPROF_BEGIN_DECLS

#define GPUPROF_UNKNOWN_TIME UINT64_MAX

/** What one engine traced during one job. */
struct gpuprof_trace_piece {
   /** Counts the capture's traced jobs from 0. Files of other tools have one. */
   uint32_t job;
   uint32_t se;
   /** Valid if the capture has_frames and has_submits. */
   uint64_t frame;
   uint64_t submit;
   enum gpuprof_queue queue;
   /** enum gpuprof_flag bits. A buffer that filled up is GPUPROF_FLAG_TRUNCATED. */
   uint32_t flags;
   uint64_t size_B;
   /**
    * For a buffer that filled up, a size that would have held it all, or twice its own if the GPU
    * does not say. Otherwise 0, as for a piece that is truncated because its file is.
    */
   uint64_t needed_size_B;
   /** The CU, or from gfx10 on the WGP, whose instructions were traced. */
   uint32_t unit;
   /** When tracing started and stopped, in the GPU's timestamps; 0 if unknown. */
   uint64_t begin_ticks;
   uint64_t end_ticks;
};

struct gpuprof_wave {
   uint32_t sa;
   /** From gfx10 on, the WGP. */
   uint32_t cu;
   uint32_t simd;
   uint32_t slot;
   enum gpuprof_stage stage;
   /** A wave that the piece holds only a part of has one GPUPROF_UNKNOWN_TIME, and is flagged. */
   uint64_t begin;
   uint64_t end;
   /** It ran where instructions are traced and, at its end, the trace does hold instructions. */
   bool is_traced;
   uint64_t num_instructions;
   uint32_t flags;
   /** What launched it: 4 * the micro engine + its pipe. Micro engine 0 runs graphics queues. */
   uint32_t pipe;
};

/** The event that follows the work of a GPUPROF_MARKER_WORK_LAUNCHED. */
#define GPUPROF_EVENT_WORK_LAUNCHED 0x35

/** An event that passed the engine. One that travels with the work may pass once per stage. */
struct gpuprof_trace_event {
   uint64_t time;
   /** The hardware's VGT_EVENT_TYPE. */
   uint32_t type;
   /** As a wave's. */
   uint32_t pipe;
};

/** One instruction that a wave ran. The times are defined as in AMD's trace decoder. */
struct gpuprof_instruction {
   /** The code object's index, and the address in its ELF. */
   uint32_t code;
   uint64_t vaddr;
   uint32_t size_B;
   /** When it was issued, after it had stalled for stall clocks. */
   uint64_t issue;
   uint32_t stall;
   /** From its first attempt to issue until it had executed, so including the stall. */
   uint32_t latency;
   /** From the end of all earlier instructions to that first attempt. */
   uint32_t idle;
};

/** Counters that the hardware wrote into the trace. It leaves out samples of all zeroes. */
struct gpuprof_trace_counters {
   uint64_t time;
   uint32_t cu;
   /** The values are of counters 4 * bank to 4 * bank + 3. */
   uint32_t bank;
   uint32_t values[4];
};

/**
 * What to call while decoding. Any may be NULL, and what none asks for is not computed. Arguments
 * last until the call returns. A non-zero return ends the decoding with that value.
 */
struct gpuprof_trace_visitor {
   size_t struct_size;
   /** Before and after all that comes from a piece. The flags at the end include its damage. */
   int (*begin_piece)(void *data, const struct gpuprof_trace_piece *piece);
   int (*end_piece)(void *data, uint64_t time, uint32_t flags);
   /** A wave starts; its end and instructions are not known yet. */
   int (*begin_wave)(void *data, const struct gpuprof_wave *wave);
   int (*end_wave)(void *data, const struct gpuprof_wave *wave);
   /** The engine's number of waves has changed. */
   int (*occupancy)(void *data, uint64_t time, uint32_t num_waves);
   int (*marker)(void *data, uint64_t time, const struct gpuprof_marker *marker);
   /** The GPU's timestamp at that time. */
   int (*realtime)(void *data, uint64_t time, uint64_t ticks);
   int (*counters)(void *data, const struct gpuprof_trace_counters *counters);

   /**
    * All of a traced wave's instructions, in order, just before its end_wave. It needs
    * disassemble. A wave whose code is missing or does not match gives none.
    */
   int (*instructions)(void *data, const struct gpuprof_wave *wave,
                       const struct gpuprof_instruction *instructions, size_t count);
   /**
    * Write the instruction at the start of the bytes as LLVM does, for a target such as "gfx1100".
    * Return its size, 0 if it is none, or a negative errno if the target cannot be disassembled.
    */
   int (*disassemble)(void *data, const char *target, const uint8_t *bytes, size_t size_B,
                      char *text, size_t text_size_B);

   int (*event)(void *data, const struct gpuprof_trace_event *event);
};

/** What one decoding found. */
struct gpuprof_trace_totals {
   size_t struct_size;
   uint64_t num_waves;
   /** Counted only for a visitor that has end_wave or instructions. */
   uint64_t num_traced_waves;
   /** Traced waves that gave no instructions, when those were asked for. */
   uint64_t num_waves_without_code;
   uint64_t num_mismatched_waves;
   /** Pieces that are cut or corrupt. The first are logged as warnings, with the offset. */
   uint64_t num_damaged_pieces;
   uint32_t flags;
};

/**
 * Open .att files, which are the engines of one trace and are numbered by their names, such as
 * se3.att. The desc's chip, which may be a target such as "gfx942", is needed for instructions.
 * Returns -ENOKEY if that is not known, or is of another generation than the files.
 */
GPUPROF_API int
gpuprof_capture_open_engines(const char *const *paths, uint32_t num_paths,
                             const struct gpuprof_capture_desc *desc, const struct gpuprof_log *log,
                             struct gpuprof_capture **out);

/** The pieces are in order of job, then of engine. NULL past the last. */
GPUPROF_API const struct gpuprof_trace_piece *
gpuprof_capture_get_trace_piece(const struct gpuprof_capture *capture, uint32_t index);

/**
 * Decode every piece, in order. Damage is not a failure: a piece gives what precedes it. totals may
 * be NULL. Returns -ENODATA for a capture that has no trace.
 */
GPUPROF_API int
gpuprof_capture_decode_trace(const struct gpuprof_capture *capture,
                             const struct gpuprof_trace_visitor *visitor, void *data,
                             struct gpuprof_trace_totals *totals);

/** What a reader of ranges has found in the trace so far. */
GPUPROF_API void
gpuprof_reader_get_trace_totals(const struct gpuprof_reader *reader,
                                struct gpuprof_trace_totals *totals);

GPUPROF_END_DECLS

#endif

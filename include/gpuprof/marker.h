/* SPDX-License-Identifier: MIT */

/**
 * Markers say, inside a thread trace, what the GPU was asked to do. A driver emits them among its
 * commands, and a decoded trace gives them back. There are RGP's, for graphics and compute APIs,
 * and ROCm's, for its runtimes.
 */

#ifndef GPUPROF_MARKER_H
#define GPUPROF_MARKER_H

#include <gpuprof/plan.h>

GPUPROF_BEGIN_DECLS

enum gpuprof_marker_kind {
   /** With command_buffer and id, the device's. At the begin, code is the VkQueueFlags. */
   GPUPROF_MARKER_COMMAND_BUFFER_BEGIN,
   GPUPROF_MARKER_COMMAND_BUFFER_END,
   /** Around the packets of one API call; code is an enum gpuprof_call. */
   GPUPROF_MARKER_CALL_BEGIN,
   GPUPROF_MARKER_CALL_END,
   /**
    * Before work, with command_buffer and index, its place there. code is an enum gpuprof_work. A
    * dispatch may have groups.
    */
   GPUPROF_MARKER_WORK,
   /** After the packet that launches that work. It is an event, and is not decoded. */
   GPUPROF_MARKER_WORK_LAUNCHED,
   /** With command_buffer. At the begin, code is RGP's reason. */
   GPUPROF_MARKER_BARRIER_BEGIN,
   GPUPROF_MARKER_BARRIER_END,
   /** With command_buffer and id, the pipeline's hash. code is 0 for graphics and 1 for compute. */
   GPUPROF_MARKER_PIPELINE_BIND,
   /** With text, apart from the end. */
   GPUPROF_MARKER_LABEL_BEGIN,
   GPUPROF_MARKER_LABEL_END,
   GPUPROF_MARKER_LABEL_INSERT,

   /** ROCm's markers follow; code is their version, or 0 for the current one. */
   GPUPROF_MARKER_ROC_ENABLE,
   /** With id, and for a load, address and size_B. code is non-zero if it preceded the trace. */
   GPUPROF_MARKER_CODE_LOAD,
   GPUPROF_MARKER_CODE_UNLOAD,
   /**
    * The GPU writes its own timestamp, which comes back in id. It passes through the 8 aligned
    * bytes of GPU memory at address. Only gfx9 needs this: later traces have timestamps anyway.
    */
   GPUPROF_MARKER_REALTIME,
   /** code is an enum gpuprof_agent_info, and id its value, in 20 bits. */
   GPUPROF_MARKER_AGENT_INFO,
};

/** RGP's numbers. Others of its list may be used too. */
enum gpuprof_call {
   GPUPROF_CALL_BIND_PIPELINE = 0,
   GPUPROF_CALL_DRAW = 4,
   GPUPROF_CALL_DRAW_INDEXED = 5,
   GPUPROF_CALL_DRAW_INDIRECT = 6,
   GPUPROF_CALL_DRAW_INDEXED_INDIRECT = 7,
   GPUPROF_CALL_DISPATCH = 10,
   GPUPROF_CALL_DISPATCH_INDIRECT = 11,
   GPUPROF_CALL_WAIT_EVENTS = 23,
   GPUPROF_CALL_PIPELINE_BARRIER = 24,
   GPUPROF_CALL_DRAW_INDIRECT_COUNT = 44,
   GPUPROF_CALL_DRAW_INDEXED_INDIRECT_COUNT = 45,
   GPUPROF_CALL_DRAW_MESH = 47,
   GPUPROF_CALL_DRAW_MESH_INDIRECT_COUNT = 48,
   GPUPROF_CALL_DRAW_MESH_INDIRECT = 49,
};

/** Likewise. */
enum gpuprof_work {
   GPUPROF_WORK_DRAW = 0,
   GPUPROF_WORK_DRAW_INDEXED = 1,
   GPUPROF_WORK_DRAW_INDIRECT = 2,
   GPUPROF_WORK_DRAW_INDEXED_INDIRECT = 3,
   GPUPROF_WORK_DISPATCH = 6,
   GPUPROF_WORK_DISPATCH_INDIRECT = 7,
   /** What the driver runs for copies, clears and barriers. */
   GPUPROF_WORK_INTERNAL = 26,
   GPUPROF_WORK_DRAW_INDIRECT_COUNT = 27,
   GPUPROF_WORK_DRAW_INDEXED_INDIRECT_COUNT = 28,
   GPUPROF_WORK_TRACE_RAYS = 30,
   GPUPROF_WORK_TRACE_RAYS_INDIRECT = 31,
   GPUPROF_WORK_DRAW_MESH = 41,
   GPUPROF_WORK_DRAW_MESH_INDIRECT_COUNT = 42,
   GPUPROF_WORK_DRAW_MESH_INDIRECT = 43,
};

enum gpuprof_agent_info {
   GPUPROF_AGENT_TIMESTAMP_KHZ,
   /** The clocks between the counters in a gfx9 trace. */
   GPUPROF_AGENT_COUNTER_INTERVAL,
};

/** Longer text is cut. */
#define GPUPROF_MAX_LABEL_B 1024

/** Each kind says which members it uses. The others are zero. */
struct gpuprof_marker {
   size_t struct_size;
   enum gpuprof_marker_kind kind;
   uint32_t code;
   /** 20 bits that tell the command buffers of a capture apart. */
   uint32_t command_buffer;
   uint32_t index;
   uint64_t id;
   uint64_t address;
   uint64_t size_B;
   bool has_groups;
   uint32_t groups[3];
   const char *text;
};

/** 0 for a chip that has no thread trace. */
GPUPROF_API uint32_t
gpuprof_marker_get_size_dw(const struct gpuprof_chip *chip, const struct gpuprof_marker *marker,
                           enum gpuprof_queue queue);

/** Fill exactly that many dwords. Never allocates, locks or fails. */
GPUPROF_API void
gpuprof_marker_emit(const struct gpuprof_chip *chip, const struct gpuprof_marker *marker,
                    enum gpuprof_queue queue, uint32_t *commands);

GPUPROF_END_DECLS

#endif

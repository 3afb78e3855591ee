/* SPDX-License-Identifier: MIT */

/* Commands of Intel's command streamers, and the registers that a profiler reads with them.
 *
 * Sources: Linux's drivers/gpu/drm/i915/gt/{intel_gpu_commands,intel_engine_regs,intel_gt_regs}.h
 * and i915_reg.h; Mesa's src/intel/genxml and src/intel/perf/intel_perf_regs.h.
 *
 * An address takes one dword on Haswell and two, low one first, from Broadwell on.
 */

#ifndef REGISTERS_INTEL_MI_H
#define REGISTERS_INTEL_MI_H

#include "registers/field.h"

#define INTEL_COMMAND_TYPE    0xe0000000u
#define INTEL_COMMAND_MI      0
#define INTEL_COMMAND_BLITTER 2
#define INTEL_COMMAND_GFX     3
#define INTEL_COMMAND_BARRIER 5 /* RESOURCE_BARRIER, in xe2.xml */

/* A header holds the command's dwords less two. MI commands below MI_FIRST_LONG have just one. */
#define INTEL_COMMAND_LENGTH      0xffu
#define INTEL_COMMAND_LENGTH_BIAS 2

#define MI_OPCODE 0x1f800000u
#define MI_HEADER(opcode, size_dw) \
   ((uint32_t)(opcode) << 23 | ((size_dw)-INTEL_COMMAND_LENGTH_BIAS))
#define MI_SHORT_HEADER(opcode) ((uint32_t)(opcode) << 23)

#define MI_NOOP               0x00
#define MI_SET_PREDICATE      0x01
#define MI_BATCH_BUFFER_END   0x0a
#define MI_PREDICATE          0x0c
#define MI_FIRST_LONG         0x10
#define MI_MATH               0x1a /* ALU instructions */
#define MI_SEMAPHORE_WAIT     0x1c /* value, address */
#define MI_STORE_DATA_IMM     0x20 /* (a zero on Haswell), address, data */
#define MI_LOAD_REGISTER_IMM  0x22 /* pairs of register and value */
#define MI_STORE_REGISTER_MEM 0x24 /* register, address */
#define MI_FLUSH_DW           0x26 /* address, data */
#define MI_REPORT_PERF_COUNT  0x28 /* address, report id */
#define MI_LOAD_REGISTER_MEM  0x29 /* register, address */
#define MI_LOAD_REGISTER_REG  0x2a /* source, destination */
#define MI_COPY_MEM_MEM       0x2e /* destination, source */
#define MI_BATCH_BUFFER_START 0x31 /* address */

#define MI_REGISTER_OFFSET 0x007ffffcu

/* The low bits of MI_REPORT_PERF_COUNT's address are flags. */
#define MI_REPORT_ALIGNMENT_B 64

/* In the header. From Gen11, the first two add the engine's base to a register. */
#define MI_ADD_ENGINE_BASE        (1u << 19)
#define MI_ADD_ENGINE_BASE_SOURCE (1u << 18)
#define MI_STORE_PREDICATED       (1u << 21)
#define MI_STORE_DATA_LENGTH      0x3ffu
#define MI_BATCH_PREDICATED       (1u << 15)
#define MI_BATCH_SECOND_LEVEL     (1u << 22)
#define MI_NARROW_LENGTH          0x3fu /* of MI_FLUSH_DW and MI_REPORT_PERF_COUNT */
#define MI_SEMAPHORE_COMPARISON   0x7000u
#define MI_SEMAPHORE_ON_REGISTER  (1u << 16)

/* The 3D and compute commands. */
#define GFX_OPCODE                  0xffff0000u
#define GFX_HEADER(opcode, size_dw) ((opcode) | ((size_dw)-INTEL_COMMAND_LENGTH_BIAS))

/* Flags, address, two dwords of data. */
#define PIPE_CONTROL                     0x7a000000u
#define PIPE_CONTROL_STALL_AT_SCOREBOARD (1u << 1)
#define PIPE_CONTROL_DEPTH_STALL         (1u << 13)
#define PIPE_CONTROL_CS_STALL            (1u << 20)
#define PIPE_CONTROL_WRITE_REGISTER      (1u << 23)

/* What is written once the work is done: in PIPE_CONTROL's flags and MI_FLUSH_DW's header. */
#define INTEL_POST_SYNC             0xc000u
#define INTEL_POST_SYNC_DATA        1
#define INTEL_POST_SYNC_DEPTH_COUNT 2
#define INTEL_POST_SYNC_TIMESTAMP   3

/* Each engine has these at its own base; the offsets here are the render engine's. */
#define INTEL_RENDER_ENGINE_BASE     0x2000
#define INTEL_REG_TIMESTAMP          0x2358 /* 64 bits */
#define INTEL_REG_CONTEXT_TIMESTAMP  0x23a8
#define INTEL_REG_PREDICATE_RESULT_2 0x23bc
#define INTEL_REG_PREDICATE_SRC0     0x2400
#define INTEL_REG_PREDICATE_SRC1     0x2408
#define INTEL_REG_PREDICATE_RESULT   0x2418
#define INTEL_REG_GPR(n)             (0x2600 + 8 * (n))

/* Pipeline statistics, of 64 bits. */
#define INTEL_REG_CS_INVOCATIONS 0x2290
#define INTEL_REG_HS_INVOCATIONS 0x2300
#define INTEL_REG_DS_INVOCATIONS 0x2308
#define INTEL_REG_IA_VERTICES    0x2310
#define INTEL_REG_IA_PRIMITIVES  0x2318
#define INTEL_REG_VS_INVOCATIONS 0x2320
#define INTEL_REG_GS_INVOCATIONS 0x2328
#define INTEL_REG_GS_PRIMITIVES  0x2330
#define INTEL_REG_CL_INVOCATIONS 0x2338
#define INTEL_REG_CL_PRIMITIVES  0x2340
#define INTEL_REG_PS_INVOCATIONS 0x2348
#define INTEL_REG_PS_DEPTH_COUNT 0x2350

/* The GPU's frequency: in units of 50 MHz before Gen9, then of 50/3 MHz. */
#define INTEL_REG_RPSTAT            0xa01c
#define INTEL_RPSTAT_FREQUENCY_GEN7 0x00003f80u
#define INTEL_RPSTAT_FREQUENCY_GEN9 0xff800000u

/* Two counters of 44 bits, with their controls in the bits above. */
#define INTEL_REG_PERFCNT(n) (0x91b8 + 8 * (n))
#define INTEL_PERFCNT_BITS   44

/* The OA counters on Gen8 to Gen11, and the global ones from Gen12 on. */
#define INTEL_REG_OA_B(n)   (0x2920 + 4 * (n))
#define INTEL_REG_OA_C(n)   (0x2940 + 4 * (n))
#define INTEL_REG_OAG_TICKS 0xda90
#define INTEL_REG_OAG_B(n)  (0xda94 + 4 * (n))
#define INTEL_REG_OAG_C(n)  (0xdab4 + 4 * (n))
#define INTEL_REG_OAG_A36   0xdb20
#define INTEL_REG_OAG_A37   0xdb28

#endif

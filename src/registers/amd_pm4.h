/* SPDX-License-Identifier: MIT */

/* PM4, the packet language of AMD's command processor, from gfx10.1 to gfx12.
 *
 * Sources: PAL, src/core/hw/gfxip/gfx9/chip/gfx9_plus_merged_{pm4_it_opcodes,enum}.h and
 * gfx9_plus_merged_f32_{pfp,me,mec}_pm4_packets.h, with their gfx12 twins; Mesa,
 * src/amd/common/sid.h and src/amd/registers/pkt3.json.
 *
 * NAME(x) places a field in its dword and NAME_G(dword) takes it out again.
 */

#ifndef AMD_PM4_H
#define AMD_PM4_H

#include <stdint.h>

#define PM4_SET(value, shift, width) (((uint32_t)(value) & ((1u << (width)) - 1)) << (shift))
#define PM4_GET(dword, shift, width) (((uint32_t)(dword) >> (shift)) & ((1u << (width)) - 1))

/* The header. `count` is the number of dwords after it, less one. */
#define PKT3(op, count, predicate) \
   (PM4_SET(3, 30, 2) | PM4_SET(count, 16, 14) | PM4_SET(op, 8, 8) | PM4_SET(predicate, 0, 1))
#define PKT3_SHADER_TYPE_S(x)      PM4_SET(x, 1, 1) /* 1 is compute */
#define PKT3_RESET_FILTER_CAM_S(x) PM4_SET(x, 2, 1)

#define PKT_TYPE_G(header)              PM4_GET(header, 30, 2)
#define PKT_COUNT_G(header)             PM4_GET(header, 16, 14)
#define PKT3_IT_OPCODE_G(header)        PM4_GET(header, 8, 8)
#define PKT3_PREDICATE_G(header)        PM4_GET(header, 0, 1)
#define PKT3_RESET_FILTER_CAM_G(header) PM4_GET(header, 2, 1)

/* Padding of a single dword. */
#define PKT2_NOP_PAD PM4_SET(2, 30, 2)
#define PKT3_NOP_PAD PKT3(PKT3_NOP, 0x3fff, 0)

#define PKT3_NOP                                  0x10
#define PKT3_SET_BASE                             0x11
#define PKT3_CLEAR_STATE                          0x12
#define PKT3_INDEX_BUFFER_SIZE                    0x13
#define PKT3_DISPATCH_DIRECT                      0x15
#define PKT3_DISPATCH_INDIRECT                    0x16
#define PKT3_INDIRECT_BUFFER_END                  0x17
#define PKT3_ATOMIC_MEM                           0x1e
#define PKT3_OCCLUSION_QUERY                      0x1f
#define PKT3_SET_PREDICATION                      0x20
#define PKT3_COND_EXEC                            0x22
#define PKT3_PRED_EXEC                            0x23
#define PKT3_DRAW_INDIRECT                        0x24
#define PKT3_DRAW_INDEX_INDIRECT                  0x25
#define PKT3_INDEX_BASE                           0x26
#define PKT3_DRAW_INDEX_2                         0x27
#define PKT3_CONTEXT_CONTROL                      0x28
#define PKT3_INDEX_TYPE                           0x2a
#define PKT3_DRAW_INDIRECT_MULTI                  0x2c
#define PKT3_DRAW_INDEX_AUTO                      0x2d
#define PKT3_NUM_INSTANCES                        0x2f
#define PKT3_INDIRECT_BUFFER_PRIV                 0x32
#define PKT3_INDIRECT_BUFFER_CNST                 0x33
#define PKT3_STRMOUT_BUFFER_UPDATE                0x34
#define PKT3_DRAW_INDEX_OFFSET_2                  0x35
#define PKT3_WRITE_DATA                           0x37
#define PKT3_DRAW_INDEX_INDIRECT_MULTI            0x38
#define PKT3_WAIT_REG_MEM                         0x3c
#define PKT3_PERF_COUNTER_WINDOW                  0x3d /* gfx11+ */
#define PKT3_INDIRECT_BUFFER                      0x3f
#define PKT3_COPY_DATA                            0x40
#define PKT3_PFP_SYNC_ME                          0x42
#define PKT3_COND_WRITE                           0x45
#define PKT3_EVENT_WRITE                          0x46
#define PKT3_RELEASE_MEM                          0x49
#define PKT3_PREAMBLE_CNTL                        0x4a
#define PKT3_DISPATCH_MESH_INDIRECT_MULTI         0x4c
#define PKT3_DISPATCH_TASKMESH_GFX                0x4d
#define PKT3_DISPATCH_MESH_DIRECT                 0x4e /* gfx11+ */
#define PKT3_DMA_DATA                             0x50
#define PKT3_CONTEXT_REG_RMW                      0x51
#define PKT3_ACQUIRE_MEM                          0x58
#define PKT3_REWIND                               0x59
#define PKT3_INDIRECT_BUFFER_PASID                0x5c
#define PKT3_PRIME_UTCL2                          0x5d
#define PKT3_LOAD_UCONFIG_REG                     0x5e
#define PKT3_LOAD_SH_REG                          0x5f
#define PKT3_LOAD_CONTEXT_REG                     0x61
#define PKT3_LOAD_SH_REG_INDEX                    0x63
#define PKT3_SET_CONFIG_REG                       0x68
#define PKT3_SET_CONTEXT_REG                      0x69
#define PKT3_SET_SH_REG                           0x76
#define PKT3_SET_UCONFIG_REG                      0x79
#define PKT3_SET_UCONFIG_REG_INDEX                0x7a
#define PKT3_WAIT_REG_MEM64                       0x93
#define PKT3_SET_SH_REG_INDEX                     0x9b
#define PKT3_LOAD_CONTEXT_REG_INDEX               0x9f
#define PKT3_DISPATCH_DIRECT_INTERLEAVED          0xa7 /* gfx12 */
#define PKT3_DISPATCH_INDIRECT_INTERLEAVED        0xa8 /* gfx12 */
#define PKT3_DISPATCH_TASK_STATE_INIT             0xa9
#define PKT3_DISPATCH_TASKMESH_DIRECT_ACE         0xaa
#define PKT3_DISPATCH_TASKMESH_INDIRECT_MULTI_ACE 0xad
#define PKT3_EXECUTE_INDIRECT                     0xae
#define PKT3_EVENT_WRITE_ZPASS                    0xb1 /* gfx11+ */
#define PKT3_EXECUTE_INDIRECT_V2                  0xb4
#define PKT3_SET_CONTEXT_REG_PAIRS                0xb8 /* gfx11+ */
#define PKT3_SET_CONTEXT_REG_PAIRS_PACKED         0xb9 /* gfx11+ */
#define PKT3_SET_SH_REG_PAIRS                     0xba /* gfx11+ */
#define PKT3_SET_SH_REG_PAIRS_PACKED              0xbb /* gfx11 */
#define PKT3_SET_SH_REG_PAIRS_PACKED_N            0xbd /* gfx11+ */
#define PKT3_SET_UCONFIG_REG_PAIRS                0xbe /* gfx12 */
#define PKT3_UPDATE_DB_SUMMARIZER_TIMEOUT         0xef /* gfx12 */

/* Register apertures, in bytes. SET_*_REG: (register - aperture) / 4, then the values. */
#define SI_CONFIG_REG_OFFSET    0x08000
#define SI_CONFIG_REG_END       0x0b000
#define SI_SH_REG_OFFSET        0x0b000
#define SI_SH_REG_END           0x0c000
#define SI_CONTEXT_REG_OFFSET   0x28000
#define SI_CONTEXT_REG_END      0x30000
#define CIK_UCONFIG_REG_OFFSET  0x30000
#define CIK_UCONFIG_REG_END     0x40000
#define SI_UCONFIG_PERF_REG_END 0x38000
#define SET_REG_OFFSET_G(x)     PM4_GET(x, 0, 16)

/* WRITE_DATA: control, address (or register / 4) low and high, then the data. */
#define WRITE_DATA_DST_SEL(x)   PM4_SET(x, 8, 4)
#define WRITE_DATA_DST_SEL_G(x) PM4_GET(x, 8, 4)
#define WRITE_DATA_DST_REG      0
#define WRITE_DATA_DST_TC_L2    2
#define WRITE_DATA_DST_GDS      3
#define WRITE_DATA_DST_MEM      5
#define WRITE_DATA_WR_ONE_ADDR  (1u << 16)
#define WRITE_DATA_WR_CONFIRM   (1u << 20)

/* COPY_DATA: control, source (or register / 4, or value) low and high, destination low and high. */
#define COPY_DATA_SRC_SEL(x)    PM4_SET(x, 0, 4)
#define COPY_DATA_SRC_SEL_G(x)  PM4_GET(x, 0, 4)
#define COPY_DATA_DST_SEL(x)    PM4_SET(x, 8, 4)
#define COPY_DATA_DST_SEL_G(x)  PM4_GET(x, 8, 4)
#define COPY_DATA_REG           0
#define COPY_DATA_SRC_MEM       1
#define COPY_DATA_TC_L2         2
#define COPY_DATA_GDS           3
#define COPY_DATA_PERF          4
#define COPY_DATA_IMM           5
#define COPY_DATA_DST_MEM       5
#define COPY_DATA_ATOMIC_RETURN 6 /* what the last ATOMIC_MEM found */
#define COPY_DATA_TIMESTAMP     9
#define COPY_DATA_COUNT_SEL     (1u << 16) /* 64 bits, not 32 */
#define COPY_DATA_WR_CONFIRM    (1u << 20)

/* WAIT_REG_MEM: control, address (or register / 4) low and high, reference, mask, poll interval. */
#define WAIT_REG_MEM_FUNCTION(x)      PM4_SET(x, 0, 3)
#define WAIT_REG_MEM_FUNCTION_G(x)    PM4_GET(x, 0, 3)
#define WAIT_REG_MEM_ALWAYS           0
#define WAIT_REG_MEM_LESS             1
#define WAIT_REG_MEM_LESS_OR_EQUAL    2
#define WAIT_REG_MEM_EQUAL            3
#define WAIT_REG_MEM_NOT_EQUAL        4
#define WAIT_REG_MEM_GREATER_OR_EQUAL 5
#define WAIT_REG_MEM_GREATER          6
#define WAIT_REG_MEM_MEM_SPACE(x)     PM4_SET(x, 4, 2)
#define WAIT_REG_MEM_MEM_SPACE_G(x)   PM4_GET(x, 4, 2)
#define WAIT_REG_MEM_SPACE_REG        0
#define WAIT_REG_MEM_SPACE_MEM        1
#define WAIT_REG_MEM_ACE_OFFLOAD      (1u << 31) /* beside the poll interval */

/* EVENT_WRITE: event, then an address for those that write. RELEASE_MEM opens the same way. */
#define EVENT_TYPE(x)   PM4_SET(x, 0, 6)
#define EVENT_TYPE_G(x) PM4_GET(x, 0, 6)
#define EVENT_INDEX(x)  PM4_SET(x, 8, 4)

#define EVENT_INDEX_OTHER         0
#define EVENT_INDEX_PARTIAL_FLUSH 4
#define EVENT_INDEX_END_OF_PIPE   5

#define V_028A90_CACHE_FLUSH_TS               0x04
#define V_028A90_CS_PARTIAL_FLUSH             0x07
#define V_028A90_BREAK_BATCH                  0x0e
#define V_028A90_VS_PARTIAL_FLUSH             0x0f
#define V_028A90_PS_PARTIAL_FLUSH             0x10
#define V_028A90_CACHE_FLUSH_AND_INV_TS_EVENT 0x14
#define V_028A90_ZPASS_DONE                   0x15 /* gfx10.x */
#define V_028A90_CACHE_FLUSH_AND_INV_EVENT    0x16
#define V_028A90_PERFCOUNTER_START            0x17
#define V_028A90_PERFCOUNTER_STOP             0x18
#define V_028A90_PIPELINESTAT_START           0x19
#define V_028A90_PIPELINESTAT_STOP            0x1a
#define V_028A90_PERFCOUNTER_SAMPLE           0x1b
#define V_028A90_SAMPLE_PIPELINESTAT          0x1e
#define V_028A90_VGT_FLUSH                    0x24
#define V_028A90_SQ_NON_EVENT                 0x26
#define V_028A90_BOTTOM_OF_PIPE_TS            0x28
#define V_028A90_FLUSH_AND_INV_DB_DATA_TS     0x2b
#define V_028A90_FLUSH_AND_INV_DB_META        0x2c
#define V_028A90_FLUSH_AND_INV_CB_DATA_TS     0x2d
#define V_028A90_FLUSH_AND_INV_CB_META        0x2e
#define V_028A90_CS_DONE                      0x2f
#define V_028A90_PS_DONE                      0x30
#define V_028A90_THREAD_TRACE_START           0x33
#define V_028A90_THREAD_TRACE_STOP            0x34
#define V_028A90_THREAD_TRACE_MARKER          0x35
#define V_028A90_THREAD_TRACE_FINISH          0x37
#define V_028A90_PIXEL_PIPE_STAT_CONTROL      0x38
#define V_028A90_PIXEL_PIPE_STAT_DUMP         0x39

/* RELEASE_MEM: event and cache actions, selects, address low and high, data low and high, 0. */
#define EOP_DST_SEL(x)                         PM4_SET(x, 16, 2)
#define EOP_DST_SEL_TC_L2                      1
#define EOP_INT_SEL(x)                         PM4_SET(x, 24, 3)
#define EOP_INT_SEL_SEND_DATA_AFTER_WR_CONFIRM 3
#define EOP_DATA_SEL(x)                        PM4_SET(x, 29, 3)
#define EOP_DATA_SEL_G(x)                      PM4_GET(x, 29, 3)
#define EOP_DATA_SEL_DISCARD                   0
#define EOP_DATA_SEL_VALUE_32BIT               1
#define EOP_DATA_SEL_TIMESTAMP                 3

/* ACQUIRE_MEM: control, size low and high, base low and high, poll interval, GCR_CNTL. */
#define ACQUIRE_MEM_PWS_ENA (1u << 31) /* in place of the poll interval */

#define GCR_CNTL_GL2_WB (1u << 15)

/* INDIRECT_BUFFER: address low and high, control. The size is in dwords. */
#define IB_CONTROL_SIZE(x)   PM4_SET(x, 0, 20)
#define IB_CONTROL_SIZE_G(x) PM4_GET(x, 0, 20)
#define IB_CONTROL_CHAIN     (1u << 20)
#define IB_CONTROL_VALID     (1u << 23)

/* PERF_COUNTER_WINDOW: one of these. PAL's gfx11 field has two bits, so it starts with 3 there. */
#define PERF_COUNTER_WINDOW_STOP  0
#define PERF_COUNTER_WINDOW_START 7

/* COND_EXEC: address low and high, 0, dwords to skip if the address holds 0. PRED_EXEC's only dword
 * has the same field.
 */
#define COND_EXEC_COUNT(x)   PM4_SET(x, 0, 14)
#define COND_EXEC_COUNT_G(x) PM4_GET(x, 0, 14)

/* PRED_EXEC: the devices that execute the next dwords, and how many those are. */
#define PRED_EXEC_COUNT_G(x)         PM4_GET(x, 0, 14)
#define PRED_EXEC_DEVICE_SELECT(x)   PM4_SET(x, 24, 8)
#define PRED_EXEC_DEVICE_SELECT_G(x) PM4_GET(x, 24, 8)

/* SET_PREDICATION: control, address low and high. */
#define PREDICATION_DRAW_VISIBLE (1u << 8)
#define PREDICATION_OP(x)        PM4_SET(x, 16, 3)
#define PREDICATION_OP_G(x)      PM4_GET(x, 16, 3)
#define PREDICATION_OP_BOOL64    3
#define PREDICATION_OP_BOOL32    4

/* ATOMIC_MEM: control, address, operand and comparand (each low and high), loop interval. */
#define ATOMIC_OP(x)           PM4_SET(x, 0, 7)
#define ATOMIC_OP_G(x)         PM4_GET(x, 0, 7)
#define TC_OP_ATOMIC_SWAP      0x07
#define TC_OP_ATOMIC_CMPSWAP   0x08
#define TC_OP_ATOMIC_ADD       0x0f
#define TC_OP_ATOMIC_SUB       0x10
#define TC_OP_ATOMIC_AND       0x15
#define TC_OP_ATOMIC_OR        0x16
#define TC_OP_ATOMIC_XOR       0x17
#define TC_OP_ATOMIC_64BIT     0x20 /* added to any of the above */
#define TC_OP_ATOMIC_NO_RETURN 0x40 /* likewise */
#define ATOMIC_COMMAND_G(x)    PM4_GET(x, 8, 4)
#define ATOMIC_COMMAND_LOOP    1

/* DMA_DATA: control, source (or value) low and high, destination low and high, command. */
#define DMA_DATA_DST_SEL(x)      PM4_SET(x, 20, 2)
#define DMA_DATA_DST_SEL_G(x)    PM4_GET(x, 20, 2)
#define DMA_DATA_SRC_SEL(x)      PM4_SET(x, 29, 2)
#define DMA_DATA_SRC_SEL_G(x)    PM4_GET(x, 29, 2)
#define DMA_DATA_SEL_ADDR        0
#define DMA_DATA_DST_NOWHERE     2
#define DMA_DATA_SRC_DATA        2
#define DMA_DATA_SEL_ADDR_TC_L2  3
#define DMA_DATA_BYTE_COUNT(x)   PM4_SET(x, 0, 26)
#define DMA_DATA_BYTE_COUNT_G(x) PM4_GET(x, 0, 26)
#define DMA_DATA_SRC_IS_REG      (1u << 26)
#define DMA_DATA_DST_IS_REG      (1u << 27)
#define DMA_DATA_NO_WR_CONFIRM   (1u << 31)

/* SET_BASE: index, address low and high. */
#define SET_BASE_INDEX_G(x)         PM4_GET(x, 0, 4)
#define SET_BASE_INDIRECT_ARGUMENTS 1

/* DRAW_INDIRECT_MULTI, DRAW_INDEX_INDIRECT_MULTI: the fourth dword after the header. */
#define DRAW_MULTI_COUNT_INDIRECT_ENABLE (1u << 30)

/* The last dword of a draw, VGT_DRAW_INITIATOR. This draw may share waves with the next. */
#define DRAW_INITIATOR_NOT_EOP (1u << 5)

/* LOAD_SH_REG_INDEX: address low and high, register, count. The flag puts offsets in memory. */
#define LOAD_REG_INDEX_OFFSET_AND_DATA (1u << 31)
#define LOAD_REG_COUNT_G(x)            PM4_GET(x, 0, 14)

/* The last dword of a dispatch, COMPUTE_DISPATCH_INITIATOR. */
#define DISPATCH_COMPUTE_SHADER_EN     (1u << 0)
#define DISPATCH_PARTIAL_TG_EN         (1u << 1)
#define DISPATCH_FORCE_START_AT_000    (1u << 2)
#define DISPATCH_USE_THREAD_DIMENSIONS (1u << 5)
#define DISPATCH_CS_W32_EN             (1u << 15)

/* What else sizes a dispatch or a draw (PAL, gfx9_plus_merged_{offset,mask}.h and gfx12_merged_*).
 * The Y and Z registers follow the X ones.
 */
#define R_00B810_COMPUTE_START_X        0x0b810
#define R_00B81C_COMPUTE_NUM_THREAD_X   0x0b81c
#define COMPUTE_NUM_THREAD_FULL_G(x)    PM4_GET(x, 0, 13)
#define COMPUTE_NUM_THREAD_PARTIAL_G(x) PM4_GET(x, 16, 16)
#define R_028B54_VGT_SHADER_STAGES_EN   0x28b54
#define R_028A98_VGT_SHADER_STAGES_EN   0x28a98    /* gfx12 */
#define VGT_SHADER_STAGES_PRIMGEN_EN    (1u << 13) /* always on, and absent, on gfx12 */
#define VGT_SHADER_STAGES_GS_W32_EN     (1u << 22)
#define VGT_SHADER_STAGES_VS_W32_EN     (1u << 23)
#define R_030934_VGT_NUM_INSTANCES      0x30934

#endif

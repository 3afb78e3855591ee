/* SPDX-License-Identifier: MIT */

/* The registers that control AMD's thread trace on gfx9 to gfx12, as byte offsets. A later
 * generation keeps what it has no name of its own for.
 *
 * Sources: Mesa, src/amd/registers/gfx{9,10,103,11,12}.json; for the bits within the token masks,
 * PAL's gfx9_plus_merged_enum.h and gfx12_merged_enum.h, and Linux's vega10_enum.h.
 */

#ifndef AMD_SQTT_H
#define AMD_SQTT_H

#include "registers/field.h"

#define R_COMPUTE_THREAD_TRACE_ENABLE 0x0b878

/* A buffer's address and size count pages, and the write pointer counts lines. */
#define SQTT_PAGE_B 4096
#define SQTT_LINE_B 32

#define R_GFX9_SQ_THREAD_TRACE_BASE  0x30cc0
#define R_GFX9_SQ_THREAD_TRACE_BASE2 0x30cdc
#define GFX9_SQTT_ADDR_HI            0x0000000fu
#define R_GFX9_SQ_THREAD_TRACE_SIZE  0x30cc4
#define GFX9_SQTT_SIZE               0x003fffffu

#define R_GFX9_SQ_THREAD_TRACE_MASK 0x30cc8
#define GFX9_SQTT_CU_SEL            0x0000001fu
#define GFX9_SQTT_SH_SEL            0x00000020u
#define GFX9_SQTT_REG_STALL_EN      0x00000080u
#define GFX9_SQTT_SIMD_EN           0x00000f00u
#define GFX9_SQTT_SPI_STALL_EN      0x00004000u
#define GFX9_SQTT_SQ_STALL_EN       0x00008000u

#define R_GFX9_SQ_THREAD_TRACE_TOKEN_MASK 0x30ccc
#define GFX9_SQTT_TOKEN_MASK              0x0000ffffu
#define GFX9_SQTT_TOKEN_INST              0x00000400u
#define GFX9_SQTT_TOKEN_INST_PC           0x00000800u
#define GFX9_SQTT_TOKEN_ISSUE             0x00002000u
#define GFX9_SQTT_TOKEN_PERF              0x00004000u
#define GFX9_SQTT_REG_MASK                0x00ff0000u

#define R_GFX9_SQ_THREAD_TRACE_PERF_MASK   0x30cd0
#define R_GFX9_SQ_THREAD_TRACE_TOKEN_MASK2 0x30ce0
#define R_GFX9_SQ_THREAD_TRACE_HIWATER     0x30cec
#define R_GFX9_SQ_THREAD_TRACE_CNTR        0x30cf0

#define R_GFX9_SQ_THREAD_TRACE_CTRL 0x30cd4
#define GFX9_SQTT_RESET_BUFFER      0x80000000u

#define R_GFX9_SQ_THREAD_TRACE_MODE 0x30cd8
#define GFX9_SQTT_ALL_STAGES        0x00049249u /* 1 in each of MASK_PS to MASK_CS */
#define GFX9_SQTT_MODE              0x00600000u
#define GFX9_SQTT_AUTOFLUSH_EN      0x02000000u
#define GFX9_SQTT_TC_PERF_EN        0x04000000u

#define R_GFX9_SQ_THREAD_TRACE_WPTR 0x30ce4
#define GFX9_SQTT_WPTR              0x3fffffffu

#define R_GFX9_SQ_THREAD_TRACE_STATUS 0x30ce8
#define GFX9_SQTT_UTC_ERROR           0x10000000u
#define GFX9_SQTT_BUSY                0x40000000u
#define GFX9_SQTT_FULL                0x80000000u

#define R_GFX10_SQ_THREAD_TRACE_BUF0_BASE    0x08d00
#define R_GFX10_SQ_THREAD_TRACE_BUF0_SIZE    0x08d04
#define R_GFX10_SQ_THREAD_TRACE_WPTR         0x08d10
#define R_GFX10_SQ_THREAD_TRACE_MASK         0x08d14
#define R_GFX10_SQ_THREAD_TRACE_TOKEN_MASK   0x08d18
#define R_GFX10_SQ_THREAD_TRACE_CTRL         0x08d1c
#define R_GFX10_SQ_THREAD_TRACE_STATUS       0x08d20
#define R_GFX10_SQ_THREAD_TRACE_DROPPED_CNTR 0x08d24

#define R_GFX11_SQ_THREAD_TRACE_BUF0_BASE    0x367a0
#define R_GFX11_SQ_THREAD_TRACE_BUF0_SIZE    0x367a4
#define R_GFX11_SQ_THREAD_TRACE_CTRL         0x367b0
#define R_GFX11_SQ_THREAD_TRACE_MASK         0x367b4
#define R_GFX11_SQ_THREAD_TRACE_TOKEN_MASK   0x367b8
#define R_GFX11_SQ_THREAD_TRACE_WPTR         0x367bc
#define R_GFX11_SQ_THREAD_TRACE_STATUS       0x367d0
#define R_GFX11_SQ_THREAD_TRACE_DROPPED_CNTR 0x367e8

#define R_GFX12_SQ_THREAD_TRACE_BUF0_SIZE    0x36798
#define R_GFX12_SQ_THREAD_TRACE_BUF0_BASE_LO 0x3679c
#define R_GFX12_SQ_THREAD_TRACE_BUF0_BASE_HI 0x367a0

/* BUF0_SIZE and BUF0_BASE_HI */
#define GFX10_SQTT_BASE_HI 0x0000000fu
#define GFX10_SQTT_SIZE    0x3fffff00u
#define GFX12_SQTT_SIZE    0x003fffffu
#define GFX12_SQTT_BASE_HI 0x00001fffu

/* WPTR */
#define GFX10_SQTT_OFFSET 0x1fffffffu

/* MASK. The stages are bits in the order PS, VS, GS, ES, HS, LS, CS. */
#define GFX10_SQTT_SIMD_SEL   0x00000003u
#define GFX10_SQTT_WGP_SEL    0x000000f0u
#define GFX10_SQTT_SA_SEL     0x00000200u
#define GFX10_SQTT_ALL_STAGES 0x0001fc00u
#define GFX11_SQTT_ALL_STAGES 0x00015400u

/* TOKEN_MASK */
#define GFX10_SQTT_EXCLUDE_VMEMEXEC       0x00000001u
#define GFX10_SQTT_EXCLUDE_ALUEXEC        0x00000002u
#define GFX10_SQTT_EXCLUDE_VALUINST       0x00000004u
#define GFX10_SQTT_EXCLUDE_IMMEDIATE      0x00000020u
#define GFX10_SQTT_EXCLUDE_INST           0x00000100u
#define GFX101_SQTT_EXCLUDE_PERF          0x00000800u
#define GFX103_SQTT_BOP_EVENTS            0x00001000u
#define GFX12_SQTT_BOP_EVENTS             0x00002000u
#define GFX12_SQTT_EXCLUDE_BARRIER_WAIT   0x00004000u
#define GFX10_SQTT_REG_WRITES             0x003f0000u /* SQDEC to CONFIG; the next can hang */
#define GFX12_SQTT_EXCLUDE_CP_ME_MC_RADDR 0x08000000u

/* CTRL. HIWATER is at bit 6, and LOWATER_OFFSET at bit 20. */
#define GFX10_SQTT_MODE              0x00000003u
#define GFX10_SQTT_HIWATER(eighths)  ((uint32_t)(eighths) << 6)
#define GFX10_SQTT_REG_STALL_EN      0x00000200u
#define GFX10_SQTT_SPI_STALL_EN      0x00000400u
#define GFX10_SQTT_SQ_STALL_EN       0x00000800u
#define GFX11_SQTT_REG_STALL_AT_HWM  0x00000400u
#define GFX11_SQTT_SPI_STALL_EN      0x00000800u
#define GFX11_SQTT_SQ_STALL_EN       0x00001000u
#define GFX10_SQTT_UTIL_TIMER        0x00002000u
#define GFX12_SQTT_UTIL_TIMER        0x00004000u
#define GFX10_SQTT_RT_FREQ_4096_CLK  0x00020000u /* not on gfx12 */
#define GFX103_SQTT_LOWATER(eighths) ((uint32_t)(eighths) << 20)
#define GFX103_SQTT_AUTO_FLUSH_MODE  0x20000000u
#define GFX10_SQTT_DRAW_EVENT_EN     0x80000000u

/* STATUS */
#define GFX10_SQTT_FINISH_DONE 0x00fff000u
#define GFX10_SQTT_WRITE_ERROR 0x01000000u
#define GFX10_SQTT_BUSY        0x02000000u

#endif

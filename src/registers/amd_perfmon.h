/* SPDX-License-Identifier: MIT */

/* The registers that control AMD's performance monitors on gfx10 to gfx12, as byte offsets. Each
 * block's select registers are in the block tables.
 *
 * Source: PAL, src/core/hw/gfxip/gfx9/chip/gfx9_plus_merged_{offset,mask,default,enum}.h and
 * src/core/hw/gfxip/gfx12/chip/gfx12_merged_{offset,mask}.h. For gfx9: Mesa,
 * src/amd/registers/gfx9.json and src/amd/vulkan/radv_sqtt.c.
 */

#ifndef AMD_PERFMON_H
#define AMD_PERFMON_H

#include "registers/field.h"

#define R_GRBM_GFX_INDEX        0x30800
#define GRBM_INSTANCE_INDEX     0x000000ffu
#define GRBM_SA_INDEX           0x0000ff00u
#define GRBM_SE_INDEX           0x00ff0000u
#define GRBM_SA_BROADCAST       0x20000000u
#define GRBM_INSTANCE_BROADCAST 0x40000000u
#define GRBM_SE_BROADCAST       0x80000000u
#define GRBM_BROADCAST_ALL      (GRBM_SE_BROADCAST | GRBM_SA_BROADCAST | GRBM_INSTANCE_BROADCAST)

/* The instance index of a unit inside a WGP (PerWgpInstanceLayout in gfx9PerfExperiment.cpp). */
#define GRBM_INSTANCE_WGP_UNIT 0x00000003u
#define GRBM_INSTANCE_WGP      0x0000001cu
#define GRBM_INSTANCE_FAR_SIDE 0x00000020u

/* The bits of CP_ME_COHER_CNTL that make ACQUIRE_MEM wait for every render target. */
#define CP_ME_COHER_ALL_DEST_BASES 0x00287fc3u

#define R_CP_PERFMON_CNTL        0x36020
#define CP_PERFMON_STATE         0x0000000fu
#define CP_SPM_PERFMON_STATE     0x000000f0u
#define CP_PERFMON_SAMPLE_ENABLE 0x00000400u
#define PERFMON_STATE_RESET      0
#define PERFMON_STATE_START      1
#define PERFMON_STATE_STOP       2

#define R_COMPUTE_PERFCOUNT_ENABLE 0x0b82c

#define R_GFX9_RLC_PERFMON_CLK_CNTL  0x372fc
#define R_GFX10_RLC_PERFMON_CLK_CNTL 0x37390

/* Named SPI_CONFIG_CNTL_REMAP on the discrete gfx10 chips. */
#define R_SPI_CONFIG_CNTL            0x31100
#define SPI_CONFIG_CNTL_DEFAULT      0xc062c688u
#define GFX9_SPI_CONFIG_CNTL_DEFAULT 0x0062c688u
#define SPI_CONFIG_CNTL_SQG_EVENTS   0x03000000u

#define R_GFX12_SPI_SQG_EVENT_CTL    0x31120
#define SPI_SQG_EVENT_CTL_SQG_EVENTS 0x00000003u

#define R_SQ_PERFCOUNTER_CTRL         0x36780
#define R_GFX11_SQG_PERFCOUNTER_CTRL  0x36760
#define SQ_CTRL_PS_EN                 0x00000001u
#define SQ_CTRL_GFX10_VS_EN           0x00000002u
#define SQ_CTRL_GS_EN                 0x00000004u
#define SQ_CTRL_GFX10_ES_EN           0x00000008u
#define SQ_CTRL_HS_EN                 0x00000010u
#define SQ_CTRL_GFX10_LS_EN           0x00000020u
#define SQ_CTRL_CS_EN                 0x00000040u
#define SQ_CTRL_DISABLE_ME1PIPE3_PERF 0x00080000u

#define R_RLC_SPM_PERFMON_CNTL  0x37200
#define RLC_SPM_RING_MODE       0x00003000u
#define RLC_SPM_SAMPLE_INTERVAL 0xffff0000u

#define R_RLC_SPM_PERFMON_RING_BASE_LO 0x37204
#define R_RLC_SPM_PERFMON_RING_BASE_HI 0x37208
#define RLC_SPM_RING_BASE_HI           0x0000ffffu
#define R_RLC_SPM_PERFMON_RING_SIZE    0x3720c
#define R_RLC_SPM_ACCUM_MODE           0x3726c

#define R_GFX10_RLC_SPM_PERFMON_SEGMENT_SIZE 0x37210
#define GFX10_SEGMENT_TOTAL_LINES            0x000000ffu
#define GFX10_SEGMENT_GLOBAL_LINES           0x0000f800u
#define GFX10_SEGMENT_SE0_LINES              0x001f0000u
#define GFX10_SEGMENT_SE1_LINES              0x03e00000u
#define GFX10_SEGMENT_SE2_LINES              0x7c000000u

/* One byte per shader engine. */
#define R_GFX10_RLC_SPM_PERFMON_SE3TO0_SEGMENT_SIZE 0x3727c

#define R_GFX10_RLC_SPM_PERFMON_GLB_SEGMENT_SIZE 0x37280
#define GFX10_GLB_SEGMENT_TOTAL_LINES            0x000000ffu
#define GFX10_GLB_SEGMENT_GLOBAL_LINES           0x0000ff00u

#define R_GFX10_RLC_SPM_SE_MUXSEL_ADDR     0x3721c
#define R_GFX10_RLC_SPM_SE_MUXSEL_DATA     0x37220
#define R_GFX10_RLC_SPM_GLOBAL_MUXSEL_ADDR 0x37224
#define R_GFX10_RLC_SPM_GLOBAL_MUXSEL_DATA 0x37228

/* The address registers count dwords, so their width bounds a segment. */
#define GFX10_SE_MUXSEL_ADDR     0x000001ffu
#define GFX10_GLOBAL_MUXSEL_ADDR 0x000000ffu
#define GFX11_MUXSEL_ADDR        0x00000fffu
#define GFX12_MUXSEL_ADDR        0x000003ffu

/* gfx12 keeps the gfx11 registers. */
#define R_GFX11_RLC_SPM_RING_WRPTR 0x37210

#define R_GFX11_RLC_SPM_PERFMON_SEGMENT_SIZE 0x3721c
#define GFX11_SEGMENT_TOTAL_LINES            0x0000ffffu
#define GFX11_SEGMENT_GLOBAL_LINES           0x00ff0000u
#define GFX11_SEGMENT_SE_LINES               0xff000000u

#define R_GFX11_RLC_SPM_GLOBAL_MUXSEL_ADDR 0x37220
#define R_GFX11_RLC_SPM_GLOBAL_MUXSEL_DATA 0x37224
#define R_GFX11_RLC_SPM_SE_MUXSEL_ADDR     0x37228
#define R_GFX11_RLC_SPM_SE_MUXSEL_DATA     0x3722c

/* The state's value is from PerfExperiment::IssueEnd in PAL's gfx9PerfExperiment.cpp. */
#define R_GFX11_RLC_SPM_STATUS   0x3728c
#define RLC_SPM_FSM_MASTER_STATE 0x000f0000u
#define RLC_SPM_FSM_SAMPLE       4

#define R_GFX12_GRBMH_SYNC           0x081cc
#define GRBMH_GFX_PIPE0_PERFMON_SYNC 0x00000001u

/* A generic select module is *_PERFCOUNTERn_SELECT and _SELECT1, with two events in each. */
#define PERF_SEL_LOW   0x000003ffu
#define PERF_SEL_HIGH  0x000ffc00u
#define PERF_CNTR_MODE 0x00f00000u

/* SQ, SQG and SQ_WGP selects hold one event each. */
#define SQ_PERF_SEL             0x000001ffu
#define SQ_GFX101_SQC_BANK_MASK 0x0000f000u
#define SQ_SPM_MODE             0x00f00000u

/* The accumulator that SQ_WGP's selects 2n and 2n + 1 share. */
#define R_SQ_PERFCOUNTER_LO(n) (0x34700 + 8 * (n))

#define SPM_MODE_OFF            0
#define SPM_MODE_16BIT_CLAMP    1
#define SPM_MODE_16BIT_NO_CLAMP 2
#define SPM_MODE_32BIT_CLAMP    3
#define SPM_MODE_32BIT_NO_CLAMP 4

/* The *_PERFCOUNTER_RSLT_CNTL register of a block that also has cfg-style counters. */
#define RSLT_CNTL_COUNTER_SELECT 0x0000000fu
#define RSLT_CNTL_ENABLE_ANY     0x01000000u
#define RSLT_CNTL_CLEAR_ALL      0x02000000u

/* RMI's reset is the same bit. */
#define BLOCK_ENABLE_CLEAR RSLT_CNTL_CLEAR_ALL

/* A *_PERFCOUNTERn_CFG register, and the width of its counter. */
#define CFG_PERF_SEL     0x000000ffu
#define CFG_PERF_MODE    0x0f000000u
#define CFG_ENABLE       0x10000000u
#define CFG_COUNTER_BITS 48

#define R_RMI_PERF_COUNTER_CNTL     0x37418
#define RMI_TRANS_BASED_PERF_EN_SEL 0x00000003u
#define RMI_EVENT_BASED_PERF_EN_SEL 0x0000000cu
#define RMI_TC_PERF_EN_SEL          0x00000030u
#define RMI_EVENT_WINDOW_MASK0      0x000000c0u
#define RMI_EVENT_WINDOW_MASK1      0x00000300u
#define RMI_COUNTER_CID             0x00003c00u
#define RMI_BURST_LENGTH_THRESHOLD  0x01f80000u
#define RMI_PERF_SOFT_RESET         0x02000000u

#endif

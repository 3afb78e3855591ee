/* SPDX-License-Identifier: MIT */

/* The registers that bind shaders, from gfx9 to gfx12. A field is its mask.
 *
 * Source: Mesa, src/amd/registers/gfx{9,10,103,11,115,12}.json. Which pair holds the address of a
 * merged stage is from src/amd/vulkan/radv_shader.c and src/amd/common/ac_cmdbuf.c.
 */

#ifndef AMD_SHADER_H
#define AMD_SHADER_H

#include <stdint.h>

#define AMD_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/* PGM_LO has bits 8 to 39 of the address, and PGM_HI the rest. */
#define R_00B020_SPI_SHADER_PGM_LO_PS 0xb020
#define R_00B024_SPI_SHADER_PGM_HI_PS 0xb024
#define R_00B120_SPI_SHADER_PGM_LO_VS 0xb120
#define R_00B124_SPI_SHADER_PGM_HI_VS 0xb124
#define R_00B210_SPI_SHADER_PGM_LO_ES 0xb210 /* gfx9 */
#define R_00B214_SPI_SHADER_PGM_HI_ES 0xb214
#define R_00B320_SPI_SHADER_PGM_LO_ES 0xb320 /* gfx10 and gfx11 */
#define R_00B324_SPI_SHADER_PGM_HI_ES 0xb324
#define R_00B224_SPI_SHADER_PGM_LO_ES 0xb224 /* gfx12 */
#define R_00B218_SPI_SHADER_PGM_HI_ES 0xb218
#define R_00B410_SPI_SHADER_PGM_LO_LS 0xb410 /* gfx9 */
#define R_00B414_SPI_SHADER_PGM_HI_LS 0xb414
#define R_00B520_SPI_SHADER_PGM_LO_LS 0xb520 /* gfx10 and gfx11 */
#define R_00B524_SPI_SHADER_PGM_HI_LS 0xb524
#define R_00B424_SPI_SHADER_PGM_LO_LS 0xb424 /* gfx12 */
#define R_00B418_SPI_SHADER_PGM_HI_LS 0xb418
#define R_00B830_COMPUTE_PGM_LO       0xb830
#define R_00B834_COMPUTE_PGM_HI       0xb834
#define PGM_HI_MEM_BASE               0x000000ffu

/* RSRC2 follows each. */
#define R_00B028_SPI_SHADER_PGM_RSRC1_PS 0xb028
#define R_00B128_SPI_SHADER_PGM_RSRC1_VS 0xb128
#define R_00B228_SPI_SHADER_PGM_RSRC1_GS 0xb228
#define R_00B428_SPI_SHADER_PGM_RSRC1_HS 0xb428
#define R_00B848_COMPUTE_PGM_RSRC1       0xb848
#define PGM_RSRC1_VGPRS                  0x0000003fu
#define PGM_RSRC1_SGPRS                  0x000003c0u
#define PGM_RSRC2_CS_LDS_SIZE            0x00ff8000u
#define PGM_RSRC2_GS_LDS_SIZE            0x07f80000u
#define PGM_RSRC2_HS_LDS_SIZE_GFX9       0x01ff0000u
#define PGM_RSRC2_HS_LDS_SIZE            0x07fc0000u

/* The user data of the graphics stages. */
#define SPI_SHADER_NUM_USER_DATA 32

#define R_00B130_SPI_SHADER_USER_DATA_VS_0 0xb130
#define R_00B230_SPI_SHADER_USER_DATA_GS_0 0xb230
#define R_00B330_SPI_SHADER_USER_DATA_ES_0 0xb330 /* gfx9 */
#define R_00B430_SPI_SHADER_USER_DATA_HS_0 0xb430

/* More of VGT_SHADER_STAGES_EN, which amd_pm4.h has. */
#define VGT_SHADER_STAGES_HS_EN          0x00000004u
#define VGT_SHADER_STAGES_GS_EN          0x00000020u
#define VGT_SHADER_STAGES_GS_FAST_LAUNCH 0x00180000u
#define VGT_SHADER_STAGES_HS_W32_EN      0x00200000u

#define R_0286D8_SPI_PS_IN_CONTROL  0x286d8
#define R_028640_SPI_PS_IN_CONTROL  0x28640 /* gfx12 */
#define SPI_PS_IN_CONTROL_PS_W32_EN 0x00008000u

#endif

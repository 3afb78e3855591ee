/* SPDX-License-Identifier: MIT */

/* The words that software writes into a thread trace through SQ_THREAD_TRACE_USERDATA_2 and _3.
 *
 * Sources: Mesa, src/amd/common/ac_sqtt.h, for RGP's markers; ROCm/rocprof-trace-decoder,
 * include/trace_decoder_instrument.h, for ROCm's.
 */

#ifndef AMD_SQTT_MARKERS_H
#define AMD_SQTT_MARKERS_H

#include "registers/field.h"

#define R_SQ_THREAD_TRACE_USERDATA_2 0x30d08
#define R_SQ_THREAD_TRACE_USERDATA_3 0x30d0c

/* An RGP marker's words alternate between the two registers, starting with USERDATA_2. The first
 * word says which it is, and, apart from a user event's, how many words extend the usual ones.
 */
#define RGP_MARKER_ID       0x0000000fu
#define RGP_MARKER_EXTRA_DW 0x00000070u

#define RGP_MARKER_EVENT             0x0
#define RGP_MARKER_CB_START          0x1
#define RGP_MARKER_CB_END            0x2
#define RGP_MARKER_BARRIER_START     0x3
#define RGP_MARKER_BARRIER_END       0x4
#define RGP_MARKER_USER_EVENT        0x5
#define RGP_MARKER_GENERAL_API       0x6
#define RGP_MARKER_SYNC              0x7
#define RGP_MARKER_PRESENT           0x8
#define RGP_MARKER_LAYOUT_TRANSITION 0x9
#define RGP_MARKER_RENDER_PASS       0xa
#define RGP_MARKER_BIND_PIPELINE     0xc

/* The command buffer, in the first word of CB_START, CB_END and both barrier markers. */
#define RGP_MARKER_CB_ID 0x07ffff80u

/* Then the device's id, low and high, and at the start the VkQueueFlags. */
#define RGP_CB_START_DW    4
#define RGP_CB_END_DW      3
#define RGP_CB_START_QUEUE 0xf8000000u

/* The second word has the command buffer, and the third the event's index in it. */
#define RGP_EVENT_DW       3
#define RGP_EVENT_DIMS_DW  3
#define RGP_EVENT_TYPE     0x7fffff80u
#define RGP_EVENT_HAS_DIMS 0x80000000u
#define RGP_EVENT_CB_ID    0x000fffffu

/* The second word is the reason at the start, and the caches that were flushed at the end. */
#define RGP_BARRIER_DW           2
#define RGP_LAYOUT_TRANSITION_DW 2

/* All but a pop go on with the text's size in bytes, padded to whole words, and the text. */
#define RGP_USER_EVENT_TYPE    0x000ff000u
#define RGP_USER_EVENT_TRIGGER 0
#define RGP_USER_EVENT_POP     1
#define RGP_USER_EVENT_PUSH    2

#define RGP_GENERAL_API_TYPE   0x07ffff80u
#define RGP_GENERAL_API_IS_END 0x08000000u

/* Then the pipeline's hash, low and high. */
#define RGP_BIND_PIPELINE_DW    3
#define RGP_BIND_PIPELINE_POINT 0x00000080u
#define RGP_BIND_PIPELINE_CB_ID 0x0fffff00u

/* ROCm's words go to USERDATA_2. The first is "\0ROC", which the version may follow. */
#define ROC_ENABLE  0x434f5200u
#define ROC_VERSION 524801

/* A packet's header. */
#define ROC_OPCODE 0x000000ffu
#define ROC_TYPE   0x00000f00u
#define ROC_DATA   0xfffff000u

/* One word follows, which the type names. The tail comes last, and applies the others. */
#define ROC_OPCODE_CODE  4
#define ROC_CODE_TAIL    0
#define ROC_CODE_SIZE_LO 1
#define ROC_CODE_ADDR_LO 2
#define ROC_CODE_ADDR_HI 3
#define ROC_CODE_SIZE_HI 4
#define ROC_CODE_ID_LO   5
#define ROC_CODE_ID_HI   6

#define ROC_TAIL_IS_UNLOAD  0x00000001u
#define ROC_TAIL_FROM_START 0x00000002u
/* Zero where the id was sent in two words. */
#define ROC_TAIL_ID 0xfffffffcu

/* This packet, header included, goes to USERDATA_3: a timestamp's low and high words, and then the
 * low word of a second one, which is the time of that write.
 */
#define ROC_OPCODE_REALTIME 5

/* The value is the header's data. */
#define ROC_OPCODE_AGENT_INFO      6
#define ROC_AGENT_TIMESTAMP_KHZ    0
#define ROC_AGENT_COUNTER_INTERVAL 1

/* What ROCm puts before a gfx9 engine's tokens. The second word is zero. */
#define ROC_GFX9_HEADER_B              8
#define ROC_GFX9_HEADER_LEGACY_VERSION 0x00001fffu
#define ROC_GFX9_HEADER_VERSION        0x0000e000u
#define ROC_GFX9_HEADER_SIMD_MASK      0x000f0000u
#define ROC_GFX9_HEADER_CU             0x01f00000u
#define ROC_GFX9_HEADER_SE             0xfc000000u

#define ROC_GFX9_LEGACY_VERSION 0x11
#define ROC_GFX9_VERSION_MI200  4 /* and all before it */
#define ROC_GFX9_VERSION_MI300  5
#define ROC_GFX9_VERSION_MI350  6

#endif

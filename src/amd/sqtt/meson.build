# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'ac_sqtt.c',
  'ac_sqtt_buffer.c',
  'ac_sqtt_generation.c',
  'ac_sqtt_markers.c',
  'ac_sqtt_packets.c',
)

# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'ac_query.c',
  'ac_query_blocks.c',
  'ac_query_packets.c',
  'ac_query_read.c',
)

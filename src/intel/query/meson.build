# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'intel_batch.c',
  'intel_perf_mdapi.c',
  'intel_query.c',
  'intel_query_read.c',
  'intel_result.c',
  'intel_statistics.c',
)

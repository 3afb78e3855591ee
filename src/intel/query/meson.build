# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'intel_query.c',
)

# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'intel_files.c',
  'intel_layout.c',
)

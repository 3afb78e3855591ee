# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'intel_basic.c',
  'intel_plan.c',
  'intel_raw.c',
)

# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'intel_chip.c',
  'intel_i915.c',
  'intel_kernel.c',
  'intel_monitor.c',
  'intel_oa_format.c',
  'intel_platform.c',
  'intel_vendor.c',
  'intel_xe.c',
)

subdir('metrics')
subdir('query')
subdir('files')

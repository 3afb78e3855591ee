# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'intel_counters.c',
  'intel_files.c',
  'intel_layout.c',
  'intel_mdapi_file.c',
  'intel_record_open.c',
  'intel_record_scan.c',
  'intel_record_write.c',
)

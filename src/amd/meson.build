# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'ac_chip.c',
  'ac_chip_boards.c',
  'ac_chip_kernel.c',
  'ac_family.c',
  'ac_generation.c',
  'ac_job.c',
  'ac_perfcounter.c',
  'ac_perfcounter_blocks.c',
  'ac_perfcounter_events.c',
  'ac_perfmon.c',
  'ac_pm4.c',
  'ac_pm4_print.c',
  'ac_spm.c',
  'ac_spm_packets.c',
  'ac_spm_print.c',
  'ac_spm_ring.c',
  'ac_spm_sample.c',
  'ac_spm_select.c',
  'ac_vendor.c',
)

subdir('code')
subdir('counters')
subdir('decode')
subdir('pcs')
subdir('pcs_files')
subdir('query')
subdir('rgp')
subdir('sqtt')

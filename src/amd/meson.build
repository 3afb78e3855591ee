# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'ac_chip.c',
  'ac_chip_boards.c',
  'ac_chip_kernel.c',
  'ac_family.c',
  'ac_generation.c',
  'ac_perfcounter.c',
  'ac_perfcounter_blocks.c',
  'ac_perfcounter_events.c',
)

subdir('counters')
subdir('rgp')

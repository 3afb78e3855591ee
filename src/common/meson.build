# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'chip.c',
  'event.c',
  'flag.c',
  'log.c',
  'vendor.c',
)

subdir('counters')
subdir('capture')

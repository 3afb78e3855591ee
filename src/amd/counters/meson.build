# SPDX-License-Identifier: MIT

gpuprof_sources += files('ac_counters.c')
gpuprof_sources += custom_target(
  'ac_counters_text.h',
  input : ['embed_counters.py', 'events.txt', 'counters.txt'],
  output : 'ac_counters_text.h',
  command : [python, '@INPUT@', '@OUTPUT@'],
)

# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'cover.c',
  'packing.c',
  'planner.c',
  'planner_events.c',
  'planner_sets.c',
)

# SPDX-License-Identifier: MIT

if not (with_vulkan_layer and get_option('sim') and get_option('tools'))
  subdir_done()
endif

vk_queries = executable(
  'vk_queries',
  ['kit.c', 'rule_scenarios.c', 'vk_queries.c', 'work_scenarios.c'],
  ['../layer/vk_stage.c', scene_shaders],
  include_directories : [inc_gpuprof, inc_tests],
  dependencies : [dependency('vulkan'), dep_threads],
)

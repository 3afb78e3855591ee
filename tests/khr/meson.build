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

# They share a base class with the layer's other tests.
khr_env = test_env + {
  'PYTHONPATH' : ':'.join(test_env['PYTHONPATH'], test_env['PYTHONPATH'] / 'layer'),
}

foreach name : with_amd and with_intel ? ['catalog', 'radv', 'scenarios'] : []
  test(
    'khr_' + name,
    python,
    args : files(name + '_test.py'),
    depends : [layer_test_programs, vk_queries, vulkan_layer],
    env : khr_env,
    protocol : 'tap',
    suite : 'khr',
    timeout : 600,
  )
endforeach

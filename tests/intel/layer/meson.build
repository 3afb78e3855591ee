# SPDX-License-Identifier: MIT

if not (with_intel and with_vulkan_layer and get_option('sim') and get_option('tools'))
  subdir_done()
endif

# They share base classes and programs with the layer's other tests.
intel_layer_env = test_env + {
  'PYTHONPATH' : ':'.join(test_env['PYTHONPATH'], test_env['PYTHONPATH'] / 'layer', test_env['PYTHONPATH'] / 'khr'),
}

vk_ranges = executable(
  'vk_ranges',
  ['vk_ranges.c', '../../layer/vk_stage.c', scene_shaders],
  include_directories : [inc_gpuprof, include_directories('../../layer')],
  dependencies : dependency('vulkan'),
)

foreach name : ['anv_queries', 'anv_ranges', 'anv_refusal', 'anv_reset', 'anv_stream', 'anv_totals']
  test(
    name,
    python,
    args : files(name + '_test.py'),
    depends : [layer_test_programs, vk_compute, vk_queries, vk_ranges, vulkan_layer],
    env : intel_layer_env,
    protocol : 'tap',
    suite : ['intel', 'layer'],
    timeout : 600,
  )
endforeach

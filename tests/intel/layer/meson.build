# SPDX-License-Identifier: MIT

if not (with_intel and with_vulkan_layer and get_option('sim') and get_option('tools'))
  subdir_done()
endif

# They share a base class and the program vk_steps with the layer's other tests.
intel_layer_env = test_env + {
  'PYTHONPATH' : ':'.join(test_env['PYTHONPATH'], test_env['PYTHONPATH'] / 'layer'),
}

vk_ranges = executable(
  'vk_ranges',
  ['vk_ranges.c', '../../layer/vk_stage.c', scene_shaders],
  include_directories : [inc_gpuprof, include_directories('../../layer')],
  dependencies : dependency('vulkan'),
)

foreach name : ['anv_ranges', 'anv_refusal', 'anv_reset', 'anv_stream', 'anv_totals']
  test(
    name,
    python,
    args : files(name + '_test.py'),
    depends : [vk_compute, vk_ranges, vulkan_layer],
    env : intel_layer_env,
    protocol : 'tap',
    suite : ['intel', 'layer'],
    timeout : 600,
  )
endforeach

# SPDX-License-Identifier: MIT

test(
  'ranges',
  executable(
    'ranges_test',
    'ranges_test.c',
    'script.c',
    include_directories : inc_tests,
    dependencies : [idep_gpuprof, dep_cmocka],
  ),
  env : test_env,
  protocol : 'tap',
  suite : 'trace',
)

if with_amd and get_option('tools') and get_option('sim') and get_option('vulkan')
  test(
    'views',
    python,
    args : files('views_test.py'),
    depends : [gpuprof_exe, libgpuprof_sim, vulkan_layer, vk_compute],
    env : test_env,
    protocol : 'tap',
    suite : 'trace',
    timeout : 300,
  )
endif

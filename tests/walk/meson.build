# SPDX-License-Identifier: MIT

if not (with_vulkan_layer and with_amd)
  subdir_done()
endif

foreach name : ['copier', 'shader']
  test(
    name,
    executable(
      name + '_test',
      [name + '_test.c', 'bench.c'],
      include_directories : inc_tests,
      dependencies : [idep_backend, dep_cmocka],
    ),
    env : test_env,
    protocol : 'tap',
    suite : 'walk',
  )
endforeach

if not get_option('sim')
  subdir_done()
endif

test(
  'address_map',
  executable(
    'address_map_test',
    'address_map_test.c',
    include_directories : inc_tests,
    dependencies : [idep_backend, idep_amdgpu_client, dep_cmocka],
  ),
  env : test_env + {'LD_PRELOAD' : libgpuprof_sim.full_path(), 'GPUPROF_SIM' : 'navi21'},
  depends : libgpuprof_sim,
  protocol : 'tap',
  suite : 'walk',
)

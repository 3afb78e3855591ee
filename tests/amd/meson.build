# SPDX-License-Identifier: MIT

if not with_amd
  subdir_done()
endif

libamd_fixtures = static_library(
  'amd_fixtures',
  'fixtures.c',
  include_directories : inc_tests,
  dependencies : [idep_gpuprof, dep_cmocka],
)
idep_amd_fixtures = declare_dependency(
  link_with : libamd_fixtures,
  include_directories : inc_tests,
  dependencies : [idep_gpuprof, dep_cmocka],
)

foreach name : ['chip', 'spm', 'ring']
  test(
    name,
    executable(name + '_test', name + '_test.c', dependencies : idep_amd_fixtures),
    env : test_env,
    protocol : 'tap',
    suite : 'amd',
  )
endforeach

if not get_option('sim')
  subdir_done()
endif

foreach name : ['spm_property', 'query_property']
  driver = executable(
    name,
    [name + '.c', 'trials.c'],
    dependencies : [idep_amd_fixtures, idep_amdgpu_client, idep_sim_model],
  )
  test(
    name,
    python,
    args : files(name + '_test.py'),
    depends : [driver, libgpuprof_sim],
    env : test_env,
    protocol : 'tap',
    suite : 'amd',
    timeout : 600,
  )
endforeach

if not (get_option('tools') and get_option('vulkan'))
  subdir_done()
endif

foreach name : ['radv_query', 'radv_state', 'radv_values']
  test(
    name,
    python,
    args : files(name + '_test.py'),
    env : test_env,
    protocol : 'tap',
    suite : 'amd',
    timeout : 300,
  )
endforeach

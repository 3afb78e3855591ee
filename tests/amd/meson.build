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

spm_property = executable(
  'spm_property',
  'spm_property.c',
  dependencies : [idep_amd_fixtures, idep_amdgpu_client, idep_sim_model],
)
test(
  'spm_property',
  python,
  args : files('spm_property_test.py'),
  depends : [spm_property, libgpuprof_sim],
  env : test_env,
  protocol : 'tap',
  suite : 'amd',
  timeout : 600,
)

if not (get_option('tools') and get_option('vulkan'))
  subdir_done()
endif

foreach name : ['radv_state', 'radv_values']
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

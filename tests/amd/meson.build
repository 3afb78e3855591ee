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

# SPDX-License-Identifier: MIT

if not with_amd
  subdir_done()
endif

foreach name, helpers : {'packets' : [], 'sampler' : ['scripted_kfd.c']}
  test(
    'pcs_' + name,
    executable(
      name + '_test',
      [name + '_test.c', helpers],
      include_directories : inc_tests,
      dependencies : [idep_gpuprof, dep_cmocka],
    ),
    env : test_env,
    protocol : 'tap',
    suite : 'pcs',
  )
endforeach

if not get_option('sim') or not get_option('tools')
  subdir_done()
endif

kfd_runtime = executable('kfd_runtime', 'kfd_runtime.c', dependencies : idep_gpuprof)

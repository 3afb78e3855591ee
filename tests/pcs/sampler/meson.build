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

direct_test_depends = [gpuprof_exe, kfd_runtime, libgpuprof_sim]
if with_hsa and get_option('rocr-dir') != ''
  direct_test_depends += [hsa_backend, hsa_run]
endif

test(
  'pcs_direct',
  python,
  args : files('direct_test.py'),
  depends : direct_test_depends,
  env : test_env,
  protocol : 'tap',
  suite : 'pcs',
  timeout : 300,
)

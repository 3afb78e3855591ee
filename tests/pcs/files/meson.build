# SPDX-License-Identifier: MIT

if not with_amd
  subdir_done()
endif

foreach name, more : {'pc_decode' : [], 'pc_capture' : ['../../trace/code/objects.c']}
  test(
    name,
    executable(
      name + '_test',
      name + '_test.c',
      more,
      include_directories : inc_tests,
      dependencies : [idep_gpuprof, dep_cmocka],
    ),
    env : test_env,
    protocol : 'tap',
    suite : 'pcs-files',
  )
endforeach

if not get_option('tools')
  subdir_done()
endif

test(
  'pc_csv',
  python,
  args : files('pc_csv_test.py'),
  depends : [
    gpuprof_exe,
    executable('list_samples', 'list_samples.c', dependencies : idep_gpuprof),
  ],
  env : test_env,
  protocol : 'tap',
  suite : 'pcs-files',
  timeout : 300,
)

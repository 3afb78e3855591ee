# SPDX-License-Identifier: MIT

test(
  'intel_writer',
  executable(
    'writer_test',
    'writer_test.c',
    include_directories : inc_tests,
    dependencies : [idep_gpuprof, dep_cmocka],
  ),
  env : test_env,
  protocol : 'tap',
  suite : 'intel-files',
)

if not get_option('tools')
  subdir_done()
endif

foreach name : ['capture', 'recording', 'reference']
  test(
    'intel_' + name,
    python,
    args : files(name + '_test.py'),
    depends : gpuprof_exe,
    env : test_env,
    protocol : 'tap',
    suite : 'intel-files',
    timeout : 300,
  )
endforeach

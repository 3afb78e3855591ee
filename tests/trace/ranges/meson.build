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

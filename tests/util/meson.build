# SPDX-License-Identifier: MIT

test(
  'array',
  executable(
    'array_test',
    'array_test.c',
    include_directories : inc_tests,
    dependencies : [idep_util, dep_cmocka],
  ),
  env : test_env,
  protocol : 'tap',
  suite : 'util',
)

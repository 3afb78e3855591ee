# SPDX-License-Identifier: MIT

libmetrics_fixtures = static_library(
  'metrics_fixtures',
  'fixtures.c',
  include_directories : inc_tests,
  dependencies : [idep_gpuprof, dep_cmocka],
)

foreach name : ['equation', 'plan', 'reference', 'xml']
  test(
    'metrics_' + name,
    executable(
      name + '_test',
      name + '_test.c',
      include_directories : inc_tests,
      link_with : libmetrics_fixtures,
      dependencies : [idep_gpuprof, dep_cmocka],
    ),
    env : test_env,
    protocol : 'tap',
    suite : ['intel', 'metrics'],
    timeout : 120,
  )
endforeach

if get_option('tools')
  test(
    'metrics_command',
    python,
    args : files('command_test.py'),
    depends : gpuprof_exe,
    env : test_env,
    protocol : 'tap',
    suite : ['intel', 'metrics'],
  )
endif

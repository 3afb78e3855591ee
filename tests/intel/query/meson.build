# SPDX-License-Identifier: MIT

idep_query_support = declare_dependency(
  link_with : static_library(
    'query_support',
    'fake_gpu.c',
    'fixture.c',
    'support.c',
    dependencies : idep_gpuprof.partial_dependency(compile_args : true, includes : true),
  ),
  dependencies : idep_gpuprof,
)

foreach name : ['query', 'mdapi']
  test(
    name,
    executable(
      name + '_test',
      name + '_test.c',
      include_directories : inc_tests,
      dependencies : [idep_query_support, dep_cmocka],
    ),
    env : test_env,
    protocol : 'tap',
    suite : 'intel-query',
  )
endforeach

test(
  'vectors',
  python,
  args : files('vectors_test.py'),
  depends : executable('query_replay', 'query_replay.c', dependencies : idep_query_support),
  env : test_env,
  protocol : 'tap',
  suite : 'intel-query',
  timeout : 120,
)

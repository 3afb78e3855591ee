# SPDX-License-Identifier: MIT

foreach name : ['array', 'parallel']
  test(
    name,
    executable(
      name + '_test',
      name + '_test.c',
      include_directories : inc_tests,
      dependencies : [idep_util, dep_cmocka],
    ),
    env : test_env,
    protocol : 'tap',
    suite : 'util',
  )
endforeach

foreach name : ['doc_links', 'layout']
  test(
    name,
    python,
    args : files(name + '_test.py'),
    env : test_env,
    protocol : 'tap',
    suite : 'util',
  )
endforeach

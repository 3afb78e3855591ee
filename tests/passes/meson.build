# SPDX-License-Identifier: MIT

# One planner serves both vendors, and so do its tests.
if not with_amd or not with_intel
  subdir_done()
endif

foreach name : ['planner', 'rotation']
  test(
    name,
    executable(
      name + '_test',
      [name + '_test.c', 'support.c'],
      include_directories : inc_tests,
      link_with : libmetrics_fixtures,
      dependencies : [idep_gpuprof, dep_cmocka],
    ),
    env : test_env,
    protocol : 'tap',
    suite : 'passes',
    timeout : 120,
  )
endforeach

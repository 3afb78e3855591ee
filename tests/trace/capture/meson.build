# SPDX-License-Identifier: MIT

if not with_amd
  subdir_done()
endif

test(
  'capture_sqtt',
  executable('sqtt_test', 'sqtt_test.c', dependencies : idep_amd_fixtures),
  env : test_env,
  protocol : 'tap',
  suite : 'trace',
)

if not get_option('sim')
  subdir_done()
endif

trace_driver = executable(
  'trace_driver',
  'trace_driver.c',
  dependencies : [idep_amd_fixtures, idep_amdgpu_client],
)

trace_capture_tests = ['jobs', 'markers']
if get_option('tools')
  trace_capture_tests += 'commands'
endif
if get_option('tools') and get_option('vulkan')
  trace_capture_tests += 'radv_trace'
endif

foreach name : trace_capture_tests
  test(
    'capture_' + name,
    python,
    args : files(name + '_test.py'),
    depends : [trace_driver, libgpuprof_sim],
    env : test_env,
    protocol : 'tap',
    suite : 'trace',
    timeout : 300,
  )
endforeach

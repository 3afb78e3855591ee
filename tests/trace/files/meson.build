# SPDX-License-Identifier: MIT

if not with_amd
  subdir_done()
endif

test(
  'trace_writer',
  executable(
    'trace_writer_test',
    'writer_test.c',
    '../../files/recording.c',
    dependencies : idep_amd_fixtures,
  ),
  env : test_env,
  protocol : 'tap',
  suite : 'files',
)

if not get_option('tools')
  subdir_done()
endif

test(
  'trace_files',
  python,
  args : files('files_test.py'),
  depends : gpuprof_exe,
  env : test_env,
  protocol : 'tap',
  suite : 'files',
  timeout : 300,
)

# SPDX-License-Identifier: MIT

if not with_amd or not with_intel or not get_option('tools')
  subdir_done()
endif

perfetto_test_depends = [
  gpuprof_exe,
  hsa_test_depends,
  get_variable('layer_test_programs', []),
  get_variable('time_machine', []),
  get_variable('vk_script', []),
]

test(
  'perfetto',
  python,
  args : files('perfetto_test.py'),
  depends : perfetto_test_depends,
  env : test_env,
  protocol : 'tap',
  suite : 'perfetto',
  timeout : 300,
)

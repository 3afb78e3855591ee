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

foreach name, file : {'perfetto' : 'perfetto_test.py', 'perfetto_clocks' : 'clocks_test.py'}
  test(
    name,
    python,
    args : files(file),
    depends : perfetto_test_depends,
    env : test_env,
    protocol : 'tap',
    suite : 'perfetto',
    timeout : 300,
  )
endforeach

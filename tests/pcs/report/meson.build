# SPDX-License-Identifier: MIT

if not with_amd or not get_option('tools')
  subdir_done()
endif

write_samples = executable('write_samples', 'write_samples.c', dependencies : idep_gpuprof)

foreach name : ['pc_views', 'rocprof_views']
  test(
    name,
    python,
    args : files(name + '_test.py'),
    depends : [gpuprof_exe, write_samples],
    env : test_env + {'TEST_HAS_LIBDW' : dep_dw.found() ? '1' : ''},
    protocol : 'tap',
    suite : 'pcs',
    timeout : 300,
  )
endforeach

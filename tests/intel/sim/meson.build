# SPDX-License-Identifier: MIT

if not get_option('sim')
  subdir_done()
endif

foreach name : ['kernel', 'sharing', 'stock']
  test(
    'intel-' + name,
    python,
    args : files(name + '_test.py'),
    env : test_env,
    depends : [libgpuprof_sim, vk_compute],
    protocol : 'tap',
    suite : 'sim',
    timeout : 600,
  )
endforeach

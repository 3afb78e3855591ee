# SPDX-License-Identifier: MIT

if with_amd
  test(
    'build',
    python,
    args : files('build_test.py'),
    env : test_env,
    protocol : 'tap',
    suite : 'package',
    timeout : 300,
  )
endif

if not (with_amd and get_option('sim') and get_option('tools') and get_option('vulkan'))
  subdir_done()
endif

# The test builds this against the installed files. Here it is built so that it gets checked too.
executable('own_symbols', 'own_symbols.c', include_directories : inc_gpuprof, link_with : libgpuprof)

sanitize = get_option('b_sanitize') == 'none' ? [] : ['-fsanitize=' + get_option('b_sanitize')]

test(
  'package',
  python,
  args : files('package_test.py'),
  depends : [libgpuprof, libgpuprof_static, libgpuprof_sim, gpuprof_exe, man_pages, vulkan_layer, gl_test_depends, hsa_test_depends],
  env : test_env + {
    'TEST_CC' : ' '.join(cc.cmd_array() + get_option('c_args') + get_option('c_link_args') + sanitize),
    'TEST_INTEL' : with_intel.to_string(),
  },
  protocol : 'tap',
  suite : 'package',
  timeout : 300,
)

# SPDX-License-Identifier: MIT

hsa_test_depends = []
if not (with_hsa and get_option('sim') and get_option('tools'))
  subdir_done()
endif

hsa_test_depends += [
  gpuprof_exe,
  hsa_backend,
  libgpuprof_sim,
  shared_module('other_tool', 'other_tool.c', link_with : libgp_backend, dependencies : backend_deps),
]
if get_option('rocr-dir') != ''
  hsa_test_depends += hsa_run
endif
if with_vulkan_layer
  hsa_test_depends += [vulkan_layer, vk_compute]
endif

foreach name : ['abi', 'options', 'record']
  test(
    'hsa-' + name,
    python,
    args : files(name + '_test.py'),
    depends : hsa_test_depends,
    protocol : 'tap',
    env : test_env,
    suite : 'pcs-hsa',
    timeout : 300,
  )
endforeach

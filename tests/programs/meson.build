# SPDX-License-Identifier: MIT

vk_compute_sources = [
  files('vk_compute.c'),
  custom_target(
    input : 'vk_compute.comp',
    output : 'vk_compute.spv.h',
    command : [
      find_program('glslangValidator'),
      ['--quiet', '-V', '--vn', 'vk_compute_spv', '-o', '@OUTPUT@', '@INPUT@'],
    ],
  ),
]
vk_compute = executable(
  'vk_compute',
  vk_compute_sources,
  include_directories : inc_gpuprof,
  dependencies : [dependency('vulkan'), dep_threads],
)

dep_libdrm_headers = dep_libdrm.partial_dependency(compile_args : true)

idep_amdgpu_client = declare_dependency(
  link_with : static_library(
    'amdgpu_client',
    'amdgpu_client.c',
    include_directories : inc_gpuprof,
    dependencies : dep_libdrm_headers,
  ),
  include_directories : [include_directories('.'), inc_gpuprof],
  dependencies : dep_libdrm_headers,
)

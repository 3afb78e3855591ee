# SPDX-License-Identifier: MIT

vk_compute_shader = custom_target(
  input : 'vk_compute.comp',
  output : 'vk_compute.spv.h',
  command : [
    find_program('glslangValidator'),
    ['--quiet', '-V', '--vn', 'vk_compute_spv', '-o', '@OUTPUT@', '@INPUT@'],
  ],
)
vk_compute_sources = [files('vk_compute.c'), vk_compute_shader]
vk_compute = executable(
  'vk_compute',
  vk_compute_sources,
  include_directories : inc_gpuprof,
  dependencies : [dependency('vulkan'), dep_threads],
)

time_machine = shared_module(
  'time_machine',
  'time_machine.c',
  include_directories : inc_gpuprof,
  dependencies : dep_dl,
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

# ROCr's prefix holds other libraries' headers too, which must not hide the system's.
if get_option('rocr-dir') != ''
  rocr_dir = get_option('rocr-dir')
  hsa_run = executable(
    'hsa_run',
    'hsa_run.c',
    c_args : ['-idirafter', rocr_dir / 'include'],
    link_args : rocr_dir / 'lib/libhsa-runtime64.so',
    build_rpath : rocr_dir / 'lib',
  )
endif

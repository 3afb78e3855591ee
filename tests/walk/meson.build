# SPDX-License-Identifier: MIT

if not (with_vulkan_layer and with_amd)
  subdir_done()
endif

foreach name : ['copier', 'shader']
  test(
    name,
    executable(
      name + '_test',
      [name + '_test.c', 'bench.c'],
      include_directories : inc_tests,
      dependencies : [idep_backend, dep_cmocka],
    ),
    env : test_env,
    protocol : 'tap',
    suite : 'walk',
  )
endforeach

if not get_option('sim')
  subdir_done()
endif

test(
  'address_map',
  executable(
    'address_map_test',
    'address_map_test.c',
    include_directories : inc_tests,
    dependencies : [idep_backend, idep_amdgpu_client, dep_cmocka],
  ),
  env : test_env + {'LD_PRELOAD' : sim_preload, 'GPUPROF_SIM' : 'navi21'},
  depends : libgpuprof_sim,
  protocol : 'tap',
  suite : 'walk',
)

vk_shaders_sources = files('vk_shaders.c')
foreach stage : ['vert', 'tesc', 'tese', 'geom', 'frag', 'comp']
  vk_shaders_sources += custom_target(
    input : 'vk_shaders.glsl',
    output : stage + '.spv.h',
    command : [
      find_program('glslangValidator'),
      ['--quiet', '-V', '-S', stage, '-D' + stage, '--vn', stage, '-o', '@OUTPUT@', '@INPUT@'],
    ],
  )
endforeach

test(
  'radv',
  python,
  args : files('radv_test.py'),
  depends : [
    executable(
      'vk_shaders',
      vk_shaders_sources,
      include_directories : inc_gpuprof,
      dependencies : dependency('vulkan'),
    ),
    executable('print_code', 'print_code.c', dependencies : [idep_gpuprof, dependency('libelf')]),
    libgpuprof_sim,
    vulkan_layer,
  ],
  env : test_env,
  protocol : 'tap',
  suite : 'walk',
  timeout : 600,
)

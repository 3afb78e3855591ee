# SPDX-License-Identifier: MIT

layer_unit_tests = {'options' : idep_options}
if with_vulkan_layer
  layer_unit_tests += {
    'note' : idep_backend,
    'pace' : idep_backend,
    'session' : idep_backend,
    'trigger' : idep_backend,
  }
endif
if with_vulkan_layer and with_amd
  layer_unit_tests += {
    'cs' : idep_backend,
    'ledger' : idep_backend,
    'mutex' : idep_backend,
    'uncached' : idep_backend,
  }
endif

foreach name, dependency : layer_unit_tests
  test(
    name,
    executable(
      name + '_test',
      name + '_test.c',
      include_directories : inc_tests,
      dependencies : [dependency, dep_cmocka],
    ),
    env : test_env,
    protocol : 'tap',
    suite : 'layer',
  )
endforeach

if with_vulkan_layer
  test(
    'import_hook',
    executable(
      'import_hook_test',
      'import_hook_test.c',
      include_directories : inc_tests,
      dependencies : [idep_backend, dep_cmocka],
      export_dynamic : true,
    ),
    args : shared_module(
      'hooked',
      'hooked_library.c',
      include_directories : inc_gpuprof,
      link_args : ['-Wl,-z,relro', '-Wl,-z,now'],
      # Its resolver runs before a sanitizer's runtime could serve it.
      override_options : ['b_sanitize=none'],
    ),
    env : test_env,
    protocol : 'tap',
    suite : 'layer',
  )
endif

if not (with_vulkan_layer and get_option('sim') and get_option('tools'))
  subdir_done()
endif

layer_test_programs = [
  executable('print_options', 'print_options.c', dependencies : idep_options),
  executable(
    'vk_steps',
    'vk_steps.c',
    custom_target(
      input : '../programs/vk_compute.comp',
      output : 'vk_steps.spv.h',
      command : [
        find_program('glslangValidator'),
        ['--quiet', '-V', '--vn', 'shader', '-o', '@OUTPUT@', '@INPUT@'],
      ],
    ),
    custom_target(
      input : 'vk_steps.comp',
      output : 'vk_steps_results.spv.h',
      command : [
        find_program('glslangValidator'),
        ['--quiet', '-V', '--vn', 'results_shader', '-o', '@OUTPUT@', '@INPUT@'],
      ],
    ),
    include_directories : inc_gpuprof,
    dependencies : [dependency('vulkan'), dep_threads],
  ),
]

scene_shaders = []
foreach stage, source : {
  'comp' : '../programs/vk_compute.comp',
  'mesh' : 'vk_scenes.mesh',
  'rgen' : 'vk_scenes.rgen',
  'vert' : 'vk_scenes.vert',
}
  scene_shaders += custom_target(
    input : source,
    output : 'vk_scenes.@0@.h'.format(stage),
    command : [
      find_program('glslangValidator'),
      ['--quiet', '--target-env', 'vulkan1.2', '--vn', stage + '_code', '-o', '@OUTPUT@', '@INPUT@'],
    ],
  )
endforeach

layer_test_programs += [
  executable(
    'vk_scenes',
    ['vk_scenes.c', 'vk_stage.c', scene_shaders],
    include_directories : inc_gpuprof,
    dependencies : dependency('vulkan'),
  ),
  shared_module(
    'odd_layer',
    'odd_layer.c',
    include_directories : inc_gpuprof,
    dependencies : dependency('vulkan').partial_dependency(compile_args : true),
  ),
]

layer_tests = ['limits', 'loading', 'per', 'record', 'refusal', 'selection', 'syscalls', 'trace']

foreach name : with_amd ? layer_tests : []
  test(
    name,
    python,
    args : files(name + '_test.py'),
    depends : [layer_test_programs, vk_compute, vulkan_layer],
    env : test_env,
    protocol : 'tap',
    suite : 'layer',
    timeout : 600,
  )
endforeach

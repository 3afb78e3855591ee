# SPDX-License-Identifier: MIT

idep_query_support = declare_dependency(
  link_with : static_library(
    'query_support',
    'fake_gpu.c',
    'fixture.c',
    'support.c',
    dependencies : idep_gpuprof.partial_dependency(compile_args : true, includes : true),
  ),
  dependencies : idep_gpuprof,
)

foreach name : ['query', 'mdapi']
  test(
    name,
    executable(
      name + '_test',
      name + '_test.c',
      include_directories : inc_tests,
      dependencies : [idep_query_support, dep_cmocka],
    ),
    env : test_env,
    protocol : 'tap',
    suite : 'intel-query',
  )
endforeach

test(
  'vectors',
  python,
  args : files('vectors_test.py'),
  depends : executable('query_replay', 'query_replay.c', dependencies : idep_query_support),
  env : test_env,
  protocol : 'tap',
  suite : 'intel-query',
  timeout : 120,
)

if not get_option('sim')
  subdir_done()
endif

vk_splice = executable(
  'vk_splice',
  'kernel_xe.c',
  'vk_splice.c',
  custom_target(
    input : '../../programs/vk_compute.comp',
    output : 'vk_splice.spv.h',
    command : [
      find_program('glslangValidator'),
      ['--quiet', '-V', '--vn', 'vk_splice_spv', '-o', '@OUTPUT@', '@INPUT@'],
    ],
  ),
  dependencies : [idep_query_support, dep_dl, dependency('vulkan')],
  export_dynamic : true,
)

query_driver = executable(
  'query_driver',
  'kernel_i915.c',
  'kernel_xe.c',
  'query_driver.c',
  dependencies : idep_query_support,
)

test(
  'device',
  python,
  args : files('device_test.py'),
  depends : [libgpuprof_sim, query_driver, vk_splice],
  env : test_env,
  protocol : 'tap',
  suite : 'intel-query',
  timeout : 300,
)

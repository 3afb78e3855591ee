# SPDX-License-Identifier: MIT

gl_test_depends = []
if not (with_gl and get_option('sim') and get_option('tools'))
  subdir_done()
endif

gl_scenes_deps = [dependency('x11'), dep_dl, dep_threads]
gl_libraries = [dependency('egl'), dependency('gl')]

gl_test_programs = [
  executable('gl_scenes', 'gl_scenes.c', include_directories : inc_gpuprof, dependencies : gl_scenes_deps),
  executable('gl_host', 'host.c', dependencies : dep_dl),
  shared_module('overlay', 'overlay.c', include_directories : inc_gpuprof, dependencies : dep_dl),
]
gl_test_programs += shared_module(
  'other_gl_user',
  'other_gl_user.c',
  include_directories : inc_gpuprof,
  dependencies : dep_dl,
  link_with : shared_library('other_gl', 'other_gl.c', include_directories : inc_gpuprof),
)
foreach kind, name : {'executable' : 'gl_scenes_linked', 'shared_module' : 'gl_scenes_plugin'}
  gl_test_programs += build_target(
    name,
    'gl_scenes.c',
    target_type : kind,
    c_args : '-DLINKED',
    include_directories : inc_gpuprof,
    dependencies : [gl_scenes_deps, gl_libraries],
  )
endforeach

gl_test_depends += [gl_test_programs, gl_preload, gl_backend, libgpuprof_sim, gpuprof_exe]
if with_vulkan_layer
  gl_test_depends += [
    vulkan_layer,
    shared_module(
      'vk_compute',
      vk_compute_sources,
      include_directories : inc_gpuprof,
      c_args : '-fvisibility=default',
      dependencies : [dependency('vulkan'), dep_threads],
    ),
  ]
endif

if with_intel
  test(
    'iris_moment',
    executable(
      'iris_moment_test',
      ['iris_moment_test.c', '../../src/backends/gl/iris/moment.c'],
      include_directories : inc_tests,
      dependencies : [idep_util, dep_cmocka],
    ),
    env : test_env,
    protocol : 'tap',
    suite : 'gl',
  )
endif

foreach name : (with_amd ? ['preload', 'radeonsi'] : []) + (with_intel ? ['iris'] : [])
  test(
    'gl_' + name,
    python,
    args : files(name + '_test.py'),
    depends : gl_test_depends,
    env : test_env,
    protocol : 'tap',
    suite : 'gl',
    timeout : 600,
  )
endforeach

# SPDX-License-Identifier: MIT

if not (with_vulkan_layer and with_amd and with_intel and with_gl)
  subdir_done()
elif not (get_option('sim') and get_option('tools'))
  subdir_done()
endif

faults_env = test_env + {
  'PYTHONPATH' : ':'.join(
    meson.project_source_root() / 'tests',
    meson.project_source_root() / 'tests/gl',
    meson.project_source_root() / 'tests/layer',
  ),
}
faults_depends = [gl_test_depends, layer_test_programs, vk_compute, vk_script]
if with_hsa and get_option('rocr-dir') != ''
  faults_depends += [hsa_backend, hsa_run]
endif
faults_tests = ['gl_lives', 'lives', 'two_gpus']

# The saboteur takes the place of malloc(), as a sanitizer does.
if get_option('b_sanitize') == 'none' and meson.get_compiler('c').has_function('_dl_find_object')
  faults_tests += 'sweep'
  faults_depends += executable(
    'vk_careful',
    ['vk_careful.c', vk_compute_shader],
    include_directories : inc_gpuprof,
    dependencies : dependency('vulkan'),
  )
  faults_depends += shared_module(
    'saboteur',
    files('leaks.c', 'saboteur.c', 'site.c'),
    c_args : ['-U_FORTIFY_SOURCE', '-U_FILE_OFFSET_BITS', '-fno-builtin'],
    include_directories : inc_gpuprof,
    dependencies : [dep_dl, dep_libdrm_headers, dep_threads],
  )
endif

foreach name : faults_tests
  test(
    'faults_' + name,
    python,
    args : files(name + '_test.py'),
    depends : faults_depends,
    env : faults_env,
    protocol : 'tap',
    suite : 'faults',
    timeout : 600,
  )
endforeach

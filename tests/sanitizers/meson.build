# SPDX-License-Identifier: MIT

sanitizers = get_option('b_sanitize').split(',')
sanitizer_preload = []
test_wrapper = find_program('../pass-skips')

if 'address' in sanitizers or 'thread' in sanitizers
  runtime = 'address' in sanitizers ? 'asan' : 'tsan'
  if cc.get_id() == 'clang'
    runtime = 'clang_rt.@0@-@1@'.format(runtime, host_machine.cpu_family())
  endif

  preload = shared_library(
    'sanitizer_preload',
    'preload.c',
    include_directories : inc_gpuprof,
    dependencies : dep_threads,
    link_args : '-Wl,-z,initfirst',
    override_options : ['b_sanitize=none'],
  )
  found = run_command(cc.cmd_array(), '-print-file-name=lib' + runtime + '.so', check : true)
  sanitizer_preload = [preload.full_path(), found.stdout().strip()]
  # A runtime would bring the system's libstdc++, which is too old for ROCr.
  if get_option('rocr-dir') != ''
    sanitizer_preload += get_option('rocr-dir') / 'lib/libstdc++.so.6'
  endif
  test_wrapper = [find_program('watch'), test_wrapper]
endif

# The wrappers are shell scripts, which a test's LD_PRELOAD reaches too.
add_test_setup(
  'tap',
  exe_wrapper : test_wrapper,
  env : {'ASAN_OPTIONS' : 'verify_asan_link_order=0:detect_leaks=0'},
  timeout_multiplier : sanitizers == ['none'] ? 1 : 5,
  is_default : true,
)

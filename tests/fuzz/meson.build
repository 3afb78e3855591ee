# SPDX-License-Identifier: MIT

# The corpus is made with the command, from captures of both vendors.
if not (get_option('tools') and with_amd and with_intel)
  subdir_done()
endif

# scripts/fuzz compiles with this flag. In any other build, the targets only replay files.
with_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')

libfuzz = static_library(
  'fuzz',
  ['catalogs.c', 'commands.c', 'fuzz.c'],
  objects : gpuprof_exe.extract_all_objects(recursive : false),
  include_directories : inc_tests,
  dependencies : idep_gpuprof,
)
libfuzz_entry = static_library(
  'fuzz_entry',
  with_libfuzzer ? 'libfuzzer.c' : 'replay.c',
  include_directories : [inc_tests, inc_gpuprof],
)

fuzz_deps = [idep_gpuprof, idep_options, dep_dl, dep_dw, dep_protobuf, dependency('json-c')]
fuzz_names = [
  'att', 'capture', 'counter_file', 'csv', 'formula', 'mdapi', 'metric_sets', 'record', 'rgp',
]
if with_vulkan_layer
  fuzz_names += 'walk'
endif

fuzz_targets = []
foreach name : fuzz_names
  fuzz_targets += executable(
    'fuzz_' + name,
    'target_' + name + '.c',
    include_directories : inc_tests,
    link_whole : libfuzz_entry,
    link_with : libfuzz,
    link_args : with_libfuzzer ? '-fsanitize=fuzzer' : [],
    dependencies : [fuzz_deps, name == 'walk' ? idep_backend : []],
  )
endforeach
alias_target('fuzz', fuzz_targets, gpuprof_exe)

if not with_libfuzzer
  test(
    'replay',
    python,
    args : files('replay_test.py'),
    depends : [fuzz_targets, gpuprof_exe],
    env : test_env,
    protocol : 'tap',
    suite : 'fuzz',
    timeout : 600,
  )
  foreach name : ['cuts', 'growth', 'limits', 'typed']
    test(
      'input_' + name,
      python,
      args : files(name + '_test.py'),
      depends : gpuprof_exe,
      env : test_env,
      protocol : 'tap',
      suite : 'fuzz',
      timeout : 300,
    )
  endforeach
endif

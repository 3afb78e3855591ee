# SPDX-License-Identifier: MIT

if not with_amd
  subdir_done()
endif

foreach name : ['code_map', 'encoding', 'match']
  test(
    name,
    executable(
      name + '_test',
      name + '_test.c',
      'objects.c',
      include_directories : inc_tests,
      dependencies : [idep_gpuprof, dep_cmocka],
    ),
    env : test_env,
    protocol : 'tap',
    suite : 'code',
  )
endforeach

if not get_option('tools')
  subdir_done()
endif

list_instructions = executable(
  'list_instructions',
  'list_instructions.c',
  objects : gpuprof_exe.extract_objects('code/disassembler.c', 'message.c', 'number.c', 'progress.c', 'text.c'),
  dependencies : [idep_gpuprof, dep_dl],
)

foreach name : ['real_traces', 'hotspots']
  test(
    name,
    python,
    args : files(name + '_test.py'),
    depends : [gpuprof_exe, list_instructions],
    env : test_env + {'TEST_HAS_LIBDW' : dep_dw.found() ? '1' : ''},
    protocol : 'tap',
    suite : 'code',
    timeout : 300,
  )
endforeach

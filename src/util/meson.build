# SPDX-License-Identifier: MIT

avx2_objects = []
if host_machine.cpu_family() in ['x86', 'x86_64']
  avx2_objects = static_library(
    'gp_avx2',
    'hash_avx2.c',
    c_args : '-mavx2',
    include_directories : inc_gpuprof,
    dependencies : dep_xxhash,
  ).extract_all_objects(recursive : false)
endif

libgp_util = static_library(
  'gp_util',
  files('array.c', 'clock.c', 'elf_file.c', 'map.c', 'near_names.c', 'new_file.c', 'parallel.c', 'path.c', 'safe_path.c', 'typed_text.c'),
  objects : avx2_objects,
  include_directories : inc_gpuprof,
  dependencies : [dep_elf, dep_threads, dep_xxhash],
)
idep_util = declare_dependency(link_with : libgp_util, include_directories : inc_gpuprof)

# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'ac_code_map.c',
  'ac_encoding.c',
  'ac_isa.c',
  'ac_match.c',
  'ac_pack.c',
  'ac_pack_metadata.c',
  'ac_program.c',
  'ac_target.c',
  'ac_walk.c',
)

# msgpack-c changed its name for pkg-config in version 6.
gpuprof_deps += dependency('msgpack-c', 'msgpack')

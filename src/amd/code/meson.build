# SPDX-License-Identifier: MIT

gpuprof_sources += files('ac_pack.c', 'ac_pack_metadata.c')

# msgpack-c changed its name for pkg-config in version 6.
gpuprof_deps += [dep_elf, dependency('msgpack-c', 'msgpack')]

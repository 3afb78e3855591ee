# SPDX-License-Identifier: MIT

subdir('util')
subdir('options')

gpuprof_sources = []
gpuprof_deps = [dep_libdrm, dep_m, dep_xxhash]

subdir('common')
if with_amd
  subdir('amd')
endif

# The command, the backends and the tests link this, so each of them stands alone.
libgpuprof_internal = static_library(
  'gpuprof_internal',
  gpuprof_sources,
  dependencies : [idep_util, gpuprof_deps],
)
idep_gpuprof = declare_dependency(
  link_with : libgpuprof_internal,
  dependencies : [idep_util, gpuprof_deps],
)

if get_option('sim')
  subdir('sim')
endif
subdir('backends')
if get_option('tools')
  subdir('tools')
endif

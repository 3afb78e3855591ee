# SPDX-License-Identifier: MIT

# ROCr closes its tools at each shutdown, and the capture outlasts that.
hsa_backend = shared_library(
  'gpuprof_hsa',
  files('code.c', 'dispatch.c', 'gpus.c', 'journal.c', 'rings.c', 'scribe.c', 'tool.c'),
  link_with : libgp_backend,
  dependencies : backend_deps,
  link_args : ['-Wl,-z,nodelete', '-Wl,--version-script=' + meson.current_source_dir() / 'backend.map'],
  link_depends : 'backend.map',
  install : true,
  install_dir : get_option('libdir') / 'gpuprof',
)

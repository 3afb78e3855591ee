# SPDX-License-Identifier: MIT

gl_dir = get_option('libdir') / 'gpuprof'

# It is in every process, so it takes no sanitizer's runtime along. Its dlsym() needs a tail call.
gl_preload = shared_library(
  'gpuprof_gl',
  files('preload/hooks.c', 'preload/loader.c', 'preload/lookup.c'),
  include_directories : inc_gpuprof,
  c_args : '-foptimize-sibling-calls',
  dependencies : [dep_dl, dep_threads],
  link_args : '-Wl,-Bsymbolic-functions',
  override_options : ['optimization=2', 'b_sanitize=none'],
  install : true,
  install_dir : gl_dir,
)

gl_headers = []
foreach name : ['egl', 'gl']
  gl_headers += dependency(name).partial_dependency(compile_args : true)
endforeach

gl_backend_sources = files('context.c', 'follow.c')
if with_amd
  gl_backend_sources += files('radeonsi.c')
endif
if with_intel
  subdir('iris')
endif

gl_backend = shared_library(
  'gpuprof_gl_backend',
  gl_backend_sources,
  dependencies : [idep_backend, gl_headers],
  link_args : ['-Wl,-z,nodelete', '-Wl,--version-script=' + meson.current_source_dir() / 'backend.map'],
  link_depends : 'backend.map',
  install : true,
  install_dir : gl_dir,
)

# SPDX-License-Identifier: MIT

vulkan_layer_dir = get_option('libdir') / 'gpuprof'
vulkan_manifest_dir = get_option('datadir') / 'vulkan' / 'implicit_layer.d'

vulkan_structure_sizes = custom_target(
  input : dependency('vulkan').get_variable('includedir') / 'vulkan' / 'vulkan_core.h',
  output : 'structure_sizes.h',
  command : [python, files('gen_structure_sizes.py'), '@INPUT@'],
  capture : true,
)

vulkan_layer_sources = files(
  'chain.c',
  'device.c',
  'khr/buffers.c',
  'khr/counters.c',
  'khr/device.c',
  'khr/gpu.c',
  'khr/instance.c',
  'khr/lock.c',
  'khr/measurement.c',
  'khr/notice.c',
  'khr/pool.c',
  'khr/queries.c',
  'khr/queue.c',
  'label_trigger.c',
  'layer.c',
  'names.c',
  'own_commands.c',
  'passes.c',
  'recorder.c',
  'registry.c',
  'request.c',
  'reserve.c',
  'submit.c',
  'work.c',
)
if with_amd
  vulkan_layer_sources += files(
    'radv/carriers.c',
    'radv/device.c',
    'radv/queries.c',
    'radv/queue.c',
    'radv/state.c',
    'radv/traits.c',
  )
endif
if with_intel
  vulkan_layer_sources += files(
    'anv/device.c',
    'anv/oa_unit.c',
    'anv/probe.c',
    'anv/queries.c',
    'anv/queue.c',
    'anv/recording.c',
    'anv/runs.c',
    'anv/script.c',
    'anv/ticket.c',
  )
endif

# The driver's import table points into the layer, and so does a thread: it can never be unloaded.
vulkan_layer = shared_library(
  'VkLayer_gpuprof',
  vulkan_layer_sources,
  vulkan_structure_sizes,
  dependencies : [
    idep_backend,
    dep_xxhash,
    dependency('libdrm'),
    dependency('vulkan').partial_dependency(compile_args : true),
  ],
  link_args : ['-Wl,-z,nodelete', '-Wl,--version-script=' + meson.current_source_dir() / 'layer.map'],
  link_depends : 'layer.map',
  install : true,
  install_dir : vulkan_layer_dir,
)

vulkan_layer_name = import('fs').name(vulkan_layer.full_path())
vulkan_manifest = files('manifest.json.in')
vulkan_manifest_name = 'VkLayer_gpuprof@0@.json'.format(layer_suffix)
vulkan_manifest_values = {'suffix' : layer_suffix, 'bits' : pointer_bits}

# A path relative to the manifest lets the prefix move.
vulkan_layer_from_manifest = run_command(
  python,
  '-c',
  'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / vulkan_layer_dir / vulkan_layer_name,
  get_option('prefix') / vulkan_manifest_dir,
  check : true,
).stdout().strip()

configure_file(
  input : vulkan_manifest,
  output : vulkan_manifest_name,
  configuration : vulkan_manifest_values + {'library_path' : vulkan_layer_from_manifest},
  install_dir : vulkan_manifest_dir,
)

subdir('implicit_layer.d')

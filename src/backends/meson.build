# SPDX-License-Identifier: MIT

# A backend needs a vendor whose drivers it can reach.
with_vulkan_layer = get_option('vulkan') and (with_amd or with_intel)
with_gl = get_option('gl') and (with_amd or with_intel)
with_hsa = get_option('hsa') and with_amd
if not (with_vulkan_layer or with_gl or with_hsa)
  subdir_done()
endif

backend_deps = [idep_gpuprof, idep_options, dep_dl, dep_threads]
backend_sources = files(
  'config.c',
  'import_hook.c',
  'job.c',
  'label_watch.c',
  'labels.c',
  'ledger.c',
  'message.c',
  'note.c',
  'output.c',
  'pace.c',
  'session.c',
  'session_control.c',
  'session_jobs.c',
  'session_select.c',
  'session_slow.c',
  'session_worker.c',
  'trigger.c',
  'trigger_file.c',
)

if with_amd
  backend_deps += [dependency('libdrm_amdgpu'), dep_xxhash]
  backend_sources += files(
    'amdgpu/address_map.c',
    'amdgpu/buffer.c',
    'amdgpu/claim.c',
    'amdgpu/copy.c',
    'amdgpu/cs.c',
    'amdgpu/cutter.c',
    'amdgpu/gpu.c',
    'amdgpu/hook.c',
    'amdgpu/ib_copier.c',
    'amdgpu/ib_source.c',
    'amdgpu/ib_work.c',
    'amdgpu/ib_writer.c',
    'amdgpu/markers.c',
    'amdgpu/meter.c',
    'amdgpu/pipeline_ids.c',
    'amdgpu/pool.c',
    'amdgpu/shader_cache.c',
    'amdgpu/shader_state.c',
    'amdgpu/slot.c',
    'amdgpu/tally.c',
    'amdgpu/timeline.c',
    'amdgpu/tracer.c',
    'mutex.c',
    'uncached.c',
  )
endif
if with_intel
  backend_sources += files(
    'intel/gpu.c',
    'intel/hook.c',
    'intel/stream.c',
    'intel/totals.c',
    'intel/tuner.c',
  )
endif

libgp_backend = static_library('gp_backend', backend_sources, dependencies : backend_deps)
idep_backend = declare_dependency(
  link_with : libgp_backend,
  # Only the program calls it, through gpuprof/control.h.
  link_args : '-Wl,--undefined=gpuprof_control_v1',
  dependencies : backend_deps,
)

if with_vulkan_layer
  subdir('vulkan')
endif
if with_gl
  subdir('gl')
endif
if with_hsa
  subdir('hsa')
endif

# SPDX-License-Identifier: MIT

# The chips, the blocks and what their events count: tests work out expected values with it.
libsim_model = static_library(
  'sim_model',
  files('amd/block.c', 'amd/chip.c', 'amd/events.c', 'amd/model.c'),
  include_directories : inc_gpuprof,
)
idep_sim_model = declare_dependency(link_with : libsim_model, include_directories : inc_gpuprof)

libgpuprof_sim = shared_module(
  'gpuprof_sim',
  files(
    'amd/amdgpu.c',
    'amd/amdgpu_cs.c',
    'amd/amdgpu_ctx.c',
    'amd/amdgpu_gem.c',
    'amd/amdgpu_info.c',
    'amd/cp.c',
    'amd/gpu.c',
    'amd/packets.c',
    'amd/registers.c',
    'amd/rules.c',
    'amd/sample.c',
    'amd/select.c',
    'amd/snapshot.c',
    'amd/spm.c',
    'amd/transfer.c',
    'amd/work.c',
    'drm/device.c',
    'drm/export.c',
    'drm/fence.c',
    'drm/gem.c',
    'drm/handle.c',
    'drm/job.c',
    'drm/lock.c',
    'drm/scheduler.c',
    'drm/syncobj.c',
    'drm/tree.c',
    'drm/vm.c',
    'inject.c',
    'log.c',
    'preload.c',
    'sim.c',
  ),
  # libc declares paths non-null, but programs pass NULL and expect EFAULT.
  c_args : ['-fno-delete-null-pointer-checks'],
  link_args : ['-Wl,--no-undefined'],
  dependencies : [
    idep_sim_model,
    idep_util,
    dep_dl,
    dep_libdrm.partial_dependency(compile_args : true),
    dep_threads,
  ],
  install : true,
  install_dir : get_option('libdir') / 'gpuprof',
)

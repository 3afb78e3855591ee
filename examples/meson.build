# SPDX-License-Identifier: MIT

# They are meant to be built against the installed library, as tests/package does. Here they are
# built so that they get checked too.
if with_amd
  executable('amdgpu', 'amdgpu.c', dependencies : [idep_public, dependency('libdrm_amdgpu')])
endif
if with_intel
  executable('i915', 'i915.c', dependencies : [idep_public, dep_libdrm])
endif

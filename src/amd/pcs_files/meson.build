# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'ac_pcs_decode.c',
)

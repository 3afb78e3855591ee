# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'ac_rgp_asic.c',
  'ac_rgp_chunks.c',
  'ac_rgp_code.c',
  'ac_rgp_notes.c',
  'ac_rgp_read.c',
  'ac_rgp_read_code.c',
  'ac_rgp_read_derived.c',
  'ac_rgp_read_spm.c',
  'ac_rgp_read_trace.c',
  'ac_rgp_write.c',
  'ac_rgp_write_code.c',
  'ac_rgp_write_spm.c',
  'ac_rgp_write_trace.c',
)

# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'ac_pcs_csv.c',
  'ac_pcs_csv_header.c',
  'ac_pcs_decode.c',
)

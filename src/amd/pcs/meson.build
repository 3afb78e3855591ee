# SPDX-License-Identifier: MIT

gpuprof_sources += files('ac_pcs.c', 'ac_pcs_direct.c', 'ac_pcs_store.c', 'ac_pcs_topology.c')
gpuprof_sources += files('ac_pcs_rocr.c')
gpuprof_deps += dep_dl

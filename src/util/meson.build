# SPDX-License-Identifier: MIT

libgp_util = static_library('gp_util', files('array.c', 'map.c', 'new_file.c'), include_directories : inc_gpuprof)
idep_util = declare_dependency(link_with : libgp_util, include_directories : inc_gpuprof)

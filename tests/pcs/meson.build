# SPDX-License-Identifier: MIT

subdir('sim')
subdir('sampler')
subdir('hsa')
subdir('files')
subdir('report')

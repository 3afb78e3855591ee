# SPDX-License-Identifier: MIT

if not with_intel
  subdir_done()
endif

subdir('sim')
subdir('metrics')
subdir('query')
subdir('files')
subdir('layer')

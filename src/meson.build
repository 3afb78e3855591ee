# SPDX-License-Identifier: MIT

subdir('util')
subdir('options')

if get_option('sim')
  subdir('sim')
endif

# SPDX-License-Identifier: MIT

subdir('capture')
subdir('code')
subdir('decode')
subdir('files')
subdir('ranges')

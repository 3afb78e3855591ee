# SPDX-License-Identifier: MIT

subdir('counters')
subdir('rgp')

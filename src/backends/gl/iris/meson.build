# SPDX-License-Identifier: MIT

gl_backend_sources += files('api.c', 'counters.c', 'iris.c', 'moment.c', 'pending.c', 'timer.c')

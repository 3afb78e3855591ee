/* SPDX-License-Identifier: MIT */

/* A descriptor from which the program reads what the device produces. Each has one at a time. */

#ifndef SIM_DRM_STREAM_H
#define SIM_DRM_STREAM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define SIM_STREAM_IOCTL_TYPE 'i'

/* All are called with the lock held. */
struct sim_stream_ops {
   bool (*has_data)(void);
   /* These return the result or a negative errno; -EAGAIN if there is nothing to read. */
   ssize_t (*read)(uint8_t *to, size_t size_B);
   int (*ioctl)(unsigned long request, void *argument);
   void (*release)(void);
};

/* With the lock held. Of `flags`, O_CLOEXEC and O_NONBLOCK count. poll() learns of data once in
 * each period. Returns the descriptor or a negative errno.
 */
int
sim_stream_open(const struct sim_stream_ops *ops, int flags, int64_t period_ns);
void
sim_stream_release_if_closed(void);

/* Without the lock. The first returns whether the descriptor is a stream, and if so makes its
 * device the current one, for the others.
 */
bool
sim_stream_select(int fd);
ssize_t
sim_stream_read(int fd, void *to, size_t size_B);
int
sim_stream_ioctl(unsigned long request, void *argument);

#endif

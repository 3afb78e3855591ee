/* SPDX-License-Identifier: MIT */

#include "sim/drm/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/drm/lock.h"
#include "sim/inject.h"
#include "sim/log.h"
#include "sim/machine.h"
#include "util/clock.h"

/* The program has one end of a socket pair. A byte in it makes it poll readable, and our end hangs
 * up at its last close.
 */
static struct {
   const struct sim_stream_ops *_Atomic ops; /* NULL if none is open */
   _Atomic uint64_t file_system, inode;
   int kept_fd;
   int64_t period_ns;
   bool announced;
   bool has_thread;
} streams[SIM_MAX_DEVICES];
#define stream SIM_PER_DEVICE(streams)

void
sim_stream_release_if_closed(void)
{
   const struct sim_stream_ops *ops = stream.ops;
   struct pollfd peer = {.fd = stream.kept_fd};

   if (!ops || poll(&peer, 1, 0) <= 0 || !(peer.revents & POLLHUP))
      return;

   stream.ops = NULL;
   close(stream.kept_fd);
   ops->release();
   sim_trace_flush();
}

static void *
watch(void *device)
{
   sim_current_device = (uintptr_t)device;
   pthread_setname_np(pthread_self(), "gpuprof-sim-oa");
   sim_lock();

   for (;;) {
      sim_sleep(SIM_EVENT_STREAM, stream.ops ? sim_now_ns() + stream.period_ns : SIM_FOREVER);
      sim_stream_release_if_closed();
      if (stream.ops && stream.ops->has_data() && !stream.announced)
         stream.announced = send(stream.kept_fd, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
   }
   return NULL;
}

int
sim_stream_open(const struct sim_stream_ops *ops, int flags, int64_t period_ns)
{
   struct stat status;
   int ends[2];

   int result = sim_start_thread(&stream.has_thread, watch, (void *)(uintptr_t)sim_current_device);
   if (result)
      return result;

   if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
      return -errno;
   if (fstat(ends[1], &status) || fcntl(ends[1], F_SETFL, flags & O_NONBLOCK) ||
       fcntl(ends[1], F_SETFD, flags & O_CLOEXEC ? FD_CLOEXEC : 0)) {
      result = -errno;
      close(ends[0]);
      close(ends[1]);
      return result;
   }

   stream.file_system = status.st_dev;
   stream.inode = status.st_ino;
   stream.kept_fd = ends[0];
   stream.period_ns = period_ns;
   stream.announced = false;
   stream.ops = ops;
   sim_wake(SIM_EVENT_STREAM);
   return ends[1];
}

bool
sim_stream_select(int fd)
{
   struct stat status;

   for (unsigned i = 0; i < SIM_MAX_DEVICES; i++) {
      if (streams[i].ops && !fstat(fd, &status) && status.st_dev == streams[i].file_system &&
          status.st_ino == streams[i].inode) {
         sim_current_device = i;
         return true;
      }
   }
   return false;
}

static ssize_t
read_once(int fd, void *to, size_t size_B)
{
   int cancel_state;
   char byte;

   /* A thread cancelled in recv() would keep the lock. */
   pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
   sim_lock();
   ssize_t result = stream.ops ? stream.ops->read(to, size_B) : -EBADF;
   if (stream.ops && stream.announced && !stream.ops->has_data())
      stream.announced = recv(fd, &byte, 1, MSG_DONTWAIT) != 1;
   sim_unlock();
   pthread_setcancelstate(cancel_state, NULL);
   return result;
}

ssize_t
sim_stream_read(int fd, void *to, size_t size_B)
{
   if (!to)
      return -EFAULT;
   if (sim_injection.slow_read_ms)
      gp_sleep(sim_injection.slow_read_ms * SIM_NS_PER_MS);

   for (;;) {
      ssize_t result = read_once(fd, to, size_B);
      char byte;

      if (result != -EAGAIN)
         return result;

      /* This blocks, fails and restarts after a signal just as a read of the descriptor should. */
      if (recv(fd, &byte, 1, MSG_PEEK) < 0)
         return -errno;
   }
}

int
sim_stream_ioctl(unsigned long request, void *argument)
{
   sim_lock();
   int result = stream.ops ? stream.ops->ioctl(request, argument) : -EBADF;
   sim_trace_flush();
   sim_unlock();
   return result;
}

/* SPDX-License-Identifier: MIT */

#include "sim/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/machine.h"
#include "util/safe_path.h"

#define MAX_LINE_B 512

/* Not stdio: the program may exit or fork while the GPU's thread writes. */
static struct {
   int fd;
   unsigned device; /* of the last line */
   size_t size_B;
   char text[64 * 1024];
} trace = {.fd = -1};

static int
open_for_append(const char *path)
{
   return gp_safe_path_open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
}

static void
write_all(int fd, const char *text, size_t size_B)
{
   while (size_B) {
      ssize_t written_B = TEMP_FAILURE_RETRY(write(fd, text, size_B));
      if (written_B <= 0)
         return;
      text += written_B;
      size_B -= written_B;
   }
}

int
sim_log_init(void)
{
   const char *path = secure_getenv("GPUPROF_SIM_TRACE");
   if (!path || !*path || trace.fd >= 0)
      return 0;

   trace.fd = open_for_append(path);
   if (trace.fd < 0) {
      int error = -trace.fd;
      sim_report("error", "GPUPROF_SIM_TRACE: cannot write %s: %s", path, strerror(error));
      return -error;
   }
   return 0;
}

void
sim_report(const char *kind, const char *format, ...)
{
   char message[MAX_LINE_B - 32], line[MAX_LINE_B];
   va_list arguments;

   va_start(arguments, format);
   vsnprintf(message, sizeof(message), format, arguments);
   va_end(arguments);
   snprintf(line, sizeof(line), "gpuprof-sim: %s: %s\n", kind, message);

   const char *path = secure_getenv("GPUPROF_SIM_LOG");
   int fd = path ? open_for_append(path) : -1;
   write_all(fd >= 0 ? fd : STDERR_FILENO, line, strlen(line));
   if (fd >= 0)
      close(fd);
}

bool
sim_is_tracing(void)
{
   return trace.fd >= 0;
}

void
sim_vtrace(const char *format, va_list arguments)
{
   if (!sim_is_tracing())
      return;
   if (trace.size_B + 2 * MAX_LINE_B > sizeof(trace.text))
      sim_trace_flush();

   if (trace.device != sim_current_device) {
      trace.device = sim_current_device;
      trace.size_B += snprintf(trace.text + trace.size_B, MAX_LINE_B, "# gpu %u\n", trace.device);
   }

   char *line = trace.text + trace.size_B;
   vsnprintf(line, MAX_LINE_B, format, arguments);
   trace.size_B += strlen(line);
   trace.text[trace.size_B++] = '\n';
}

void
sim_trace(const char *format, ...)
{
   va_list arguments;

   va_start(arguments, format);
   sim_vtrace(format, arguments);
   va_end(arguments);
}

void
sim_trace_flush(void)
{
   write_all(trace.fd, trace.text, trace.size_B);
   trace.size_B = 0;
}

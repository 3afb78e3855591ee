/* SPDX-License-Identifier: MIT */

#include "tools/selftest/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "options/options.h"
#include "tools/environment.h"
#include "tools/launch.h"
#include "tools/message.h"
#include "tools/process.h"
#include "util/clock.h"
#include "util/safe_path.h"

/* A process that is stuck in the kernel does not even die. */
#define DYING_S 5

static sigset_t
get_signals(void)
{
   static const int interruptions[] = {SIGHUP, SIGINT, SIGTERM};
   struct sigaction action;
   sigset_t set;

   sigemptyset(&set);
   sigaddset(&set, SIGCHLD);
   for (size_t i = 0; i < ARRAY_SIZE(interruptions); i++) {
      if (!sigaction(interruptions[i], NULL, &action) && action.sa_handler != SIG_IGN)
         sigaddset(&set, interruptions[i]);
   }
   return set;
}

void
hold_interruptions(void)
{
   const sigset_t signals = get_signals();

   signal(SIGCHLD, SIG_DFL);
   sigprocmask(SIG_BLOCK, &signals, NULL);
}

static bool
has_prefix(const char *text, const char *prefix)
{
   return !strncmp(text, prefix, strlen(prefix));
}

/* The user's own settings would change what is captured. */
static void
forget_capture_options(void)
{
   for (size_t i = 0; environ[i]; i++) {
      const char *entry = environ[i];

      if (!strchr(entry, '=') || has_prefix(entry, "GPUPROF_SIM") ||
          has_prefix(entry, "GPUPROF_METRICS=") ||
          !(has_prefix(entry, "GPUPROF") || has_prefix(entry, "MESA_VK_TRACE")))
         continue;

      char *name = must(strndup(entry, strcspn(entry, "=")));
      unsetenv(name);
      free(name);
      i--;
   }
}

static void
redirect(int fd, const char *path, int flags)
{
   const int opened = gp_safe_path_open(path, flags, 0666);

   if (opened < 0)
      errno = -opened;
   if (opened < 0 || dup2(opened, fd) < 0)
      _exit(fail(STATUS_FAILED, "cannot open %s: %m", path));
}

static _Noreturn void
become_child(const struct child *child)
{
   const sigset_t signals = get_signals();

   setpgid(0, 0);
   sigprocmask(SIG_UNBLOCK, &signals, NULL);
   redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
   redirect(STDOUT_FILENO, child->stdout_path, O_WRONLY | O_CREAT | O_EXCL);
   redirect(STDERR_FILENO, child->stderr_path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND);

   forget_capture_options();
   if (child->with_layer) {
      offer_layer();
      set_variable(GP_ENABLE_VARIABLE, "1");
   }
   _exit(become_program(child->argv));
}

static int
wait_for_child(pid_t pid, unsigned timeout_s)
{
   const uint64_t deadline_ns = gp_get_time_ns(CLOCK_MONOTONIC) + timeout_s * NS_PER_S;
   const sigset_t signals = get_signals();
   int status = 0;

   while (waitpid(pid, &status, WNOHANG) == 0) {
      const uint64_t now_ns = gp_get_time_ns(CLOCK_MONOTONIC);
      if (now_ns >= deadline_ns)
         return CHILD_TIMED_OUT;

      const struct timespec left = gp_to_timespec(deadline_ns - now_ns);
      const int number = sigtimedwait(&signals, NULL, &left);
      if (number > 0 && number != SIGCHLD)
         return CHILD_INTERRUPTED;
   }
   return to_shell_status(status);
}

int
run_child(const struct child *child)
{
   const pid_t pid = fork();

   if (pid < 0)
      return CHILD_NOT_STARTED;
   if (pid == 0)
      become_child(child);

   /* Both do it, since either may run first. */
   setpgid(pid, pid);
   const int status = wait_for_child(pid, child->timeout_s);
   if (status >= 0)
      return status;

   kill(-pid, SIGKILL);
   return wait_for_child(pid, DYING_S) == CHILD_INTERRUPTED ? CHILD_INTERRUPTED : status;
}

/* SPDX-License-Identifier: MIT */

#include "tools/process.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "tools/message.h"

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND  127

int
become_program(char **argv)
{
   execvp(argv[0], argv);
   return fail(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s: %m",
               argv[0]);
}

static sigset_t
get_awaited_signals(void)
{
   static const int signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
   sigset_t set;

   sigemptyset(&set);
   for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
      sigaddset(&set, signals[i]);
   return set;
}

pid_t
fork_program(void)
{
   const sigset_t awaited = get_awaited_signals();
   sigset_t original;

   /* If it were ignored, the program's status would be thrown away. */
   const sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
   sigprocmask(SIG_BLOCK, &awaited, &original);

   const pid_t pid = fork();
   if (pid <= 0) {
      signal(SIGCHLD, on_child);
      sigprocmask(SIG_SETMASK, &original, NULL);
   }
   return pid;
}

int
wait_for_program(pid_t pid)
{
   const sigset_t awaited = get_awaited_signals();
   int status = 0;

   while (waitpid(pid, &status, WNOHANG) == 0) {
      siginfo_t info;
      const int number = sigwaitinfo(&awaited, &info);

      /* A terminal's keys reach the program without us. */
      if (number > 0 && number != SIGCHLD && (info.si_code != SI_KERNEL || number == SIGHUP))
         kill(pid, number);
   }
   sigprocmask(SIG_UNBLOCK, &awaited, NULL);
   return to_shell_status(status);
}

/* SPDX-License-Identifier: MIT */

/* A library to hook, which calls the program back while it is being relocated. */

#include <unistd.h>

#include "util/macros.h"

void
while_relocating(void);

PUBLIC pid_t
get_parent(void);

static pid_t
ask_libc(void)
{
   return getppid();
}

/* Unlike the PLT, this is relocated before the resolver runs, whatever the compiler. */
static void (*volatile call_back)(void) = while_relocating;

__attribute__((used)) static __typeof__(ask_libc) *
resolve(void)
{
   call_back();
   return ask_libc;
}

static pid_t
ask(void) __attribute__((ifunc("resolve")));

pid_t
get_parent(void)
{
   return ask();
}

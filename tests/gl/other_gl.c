/* SPDX-License-Identifier: MIT */

/* Stands for a GL that is not the system's. */

#include <GL/gl.h>
#include <stdio.h>

#include "util/macros.h"

PUBLIC void
glClear(GLbitfield mask)
{
   printf("clear %u\n", mask);
}

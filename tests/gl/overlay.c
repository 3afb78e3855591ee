/* SPDX-License-Identifier: MIT */

/* Another tool's preloaded library, which prints a line for each call that it passes on. It finds
 * the real functions in both of the usual ways.
 */

#include <EGL/egl.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <stdio.h>

#include "util/macros.h"

/* The dynamic linker now takes this library for the caller. The volatile rules out a tail call. */
PUBLIC void *
dlopen(const char *file, int mode)
{
   void *(*next)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
   void *volatile library = next(file, mode);

   return library;
}

PUBLIC void
glFlush(void)
{
   void (*next)(void) = dlsym(RTLD_NEXT, "glFlush");

   puts("overlay flush");
   next();
}

PUBLIC EGLBoolean
eglSwapBuffers(EGLDisplay dpy, EGLSurface surface)
{
   PFNEGLSWAPBUFFERSPROC real = dlsym(dlopen("libEGL.so.1", RTLD_LAZY), "eglSwapBuffers");

   puts("overlay swap");
   return real(dpy, surface);
}

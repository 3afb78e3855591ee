/* SPDX-License-Identifier: MIT */

/* A GL program that takes its steps from the command line:
 *
 *    gl_scenes egl|glx WAY STEP...
 *
 * It draws to a pbuffer, with GLES on surfaceless EGL or with GL on GLX. WAY is how it finds its
 * functions: "link" if it was built with LINKED, or else "dlsym", "global" or "proc". It fails if a
 * call changes errno or raises a GL error. See steps[] for the rest.
 */

#define GL_GLEXT_PROTOTYPES
#define GLX_GLXEXT_PROTOTYPES

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gpuprof/control.h>

#include "util/macros.h"

#define NUM_THREADS 3

static bool is_egl;
static const char *way;
static void *display;
static void *config;

static _Thread_local struct {
   void *context;
   uintptr_t surface;
   GLuint compute_program;
   GLuint draw_program;
} current;

static void
check(bool is_right, const char *what)
{
   if (!is_right) {
      fprintf(stderr, "gl_scenes: %s failed\n", what);
      exit(3);
   }
}

static void *
open_library(const char *name)
{
   const char *file = !is_egl ? "libGL.so.1" : name[0] == 'e' ? "libEGL.so.1" : "libGLESv2.so.2";
   const bool is_global = !strcmp(way, "global");
   void *library = dlopen(file, RTLD_LAZY | (is_global ? RTLD_GLOBAL : RTLD_LOCAL));

   check(library, file);
   return is_global ? RTLD_DEFAULT : library;
}

static void *
get_proc_address(const char *name)
{
   const char *getter_name = is_egl ? "eglGetProcAddress" : "glXGetProcAddressARB";
   void *(*getter)(const char *) = dlsym(open_library(getter_name), getter_name);

   return getter(name);
}

#ifdef LINKED
#define CALL(name) name
#else
static void *
find(const char *name)
{
   void *function = strcmp(way, "proc") ? dlsym(open_library(name), name) : get_proc_address(name);

   check(function && !dlerror(), name);
   return function;
}

#define CALL(name) ((__typeof__(&(name)))find(#name))
#endif

/* With EGL, a device may be given. */
static void
open_display(EGLDeviceEXT device)
{
   int count = 0;

   if (is_egl) {
      const EGLint wishes[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                               EGL_OPENGL_ES3_BIT, EGL_NONE};

      display = CALL(eglGetPlatformDisplay)(
         device ? EGL_PLATFORM_DEVICE_EXT : EGL_PLATFORM_SURFACELESS_MESA, device, NULL);
      check(CALL(eglInitialize)(display, NULL, NULL), "eglInitialize");
      CALL(eglChooseConfig)(display, wishes, &config, 1, &count);
   } else {
      const int wishes[] = {GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_DOUBLEBUFFER, True, None};

      display = XOpenDisplay(NULL);
      check(display, "XOpenDisplay");
      GLXFBConfig *configs = CALL(glXChooseFBConfig)(display, 0, wishes, &count);
      config = count ? configs[0] : NULL;
   }
   check(count, "choosing a configuration");
}

static void
make_current(void *context, uintptr_t surface)
{
   check(is_egl ? CALL(eglMakeCurrent)(display, (void *)surface, (void *)surface, context) != 0
                : CALL(glXMakeContextCurrent)(display, surface, surface, context) != 0,
         "making a context current");
}

static void
create_context(const char *unused)
{
   memset(&current, 0, sizeof(current));
   if (is_egl) {
      const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
      const EGLint size[] = {EGL_WIDTH, 16, EGL_HEIGHT, 16, EGL_NONE};

      current.context = CALL(eglCreateContext)(display, config, NULL, version);
      current.surface = (uintptr_t)CALL(eglCreatePbufferSurface)(display, config, size);
   } else {
      const int size[] = {GLX_PBUFFER_WIDTH, 16, GLX_PBUFFER_HEIGHT, 16, None};

      current.context = CALL(glXCreateNewContext)(display, config, GLX_RGBA_TYPE, NULL, True);
      current.surface = CALL(glXCreatePbuffer)(display, config, size);
   }
   make_current(current.context, current.surface);
}

static void
use_gpu(const char *number)
{
   PFNEGLQUERYDEVICESEXTPROC query = get_proc_address("eglQueryDevicesEXT");
   EGLDeviceEXT devices[2];
   EGLint count;

   check(query(ARRAY_SIZE(devices), devices, &count) && count == 2, "finding two GPUs");
   open_display(devices[*number == '1']);
   create_context(NULL);
}

/* It is destroyed while current, which takes effect at its release. */
static void
destroy_context(const char *unused)
{
   if (is_egl)
      CALL(eglDestroyContext)(display, current.context);
   else
      CALL(glXDestroyContext)(display, current.context);
   make_current(NULL, 0);
   current.context = NULL;
}

static void
attach(GLuint program, GLenum stage, const char *body)
{
   const char *texts[] = {"#version 310 es\n", body};
   const GLuint shader = CALL(glCreateShader)(stage);

   CALL(glShaderSource)(shader, ARRAY_SIZE(texts), texts, NULL);
   CALL(glCompileShader)(shader);
   CALL(glAttachShader)(program, shader);
}

static void
dispatch(const char *groups)
{
   if (!current.compute_program) {
      current.compute_program = CALL(glCreateProgram)();
      attach(current.compute_program, GL_COMPUTE_SHADER,
             "layout(local_size_x = 64) in; void main() {}");
      CALL(glLinkProgram)(current.compute_program);
   }
   CALL(glUseProgram)(current.compute_program);
   CALL(glDispatchCompute)(strtoul(groups, NULL, 10), 1, 1);
}

static void
draw(const char *vertices)
{
   if (!current.draw_program) {
      current.draw_program = CALL(glCreateProgram)();
      attach(current.draw_program, GL_VERTEX_SHADER,
             "void main() { gl_Position = vec4(gl_VertexID); }");
      attach(current.draw_program, GL_FRAGMENT_SHADER,
             "out lowp vec4 color; void main() { color = vec4(1); }");
      CALL(glLinkProgram)(current.draw_program);
   }
   CALL(glUseProgram)(current.draw_program);
   CALL(glDrawArrays)(GL_TRIANGLES, 0, (GLsizei)strtol(vertices, NULL, 10));
}

/* Draw a gradient, and print it. */
static void
print_pixels(const char *unused)
{
   const GLuint program = CALL(glCreateProgram)();
   uint32_t pixels[16 * 16];

   attach(
      program, GL_VERTEX_SHADER,
      "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }");
   attach(program, GL_FRAGMENT_SHADER,
          "out lowp vec4 color; void main() { color = gl_FragCoord / 16.0; }");
   CALL(glLinkProgram)(program);
   CALL(glUseProgram)(program);
   CALL(glDrawArrays)(GL_TRIANGLES, 0, 3);
   CALL(glReadPixels)(0, 0, 16, 16, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
   for (size_t i = 0; i < ARRAY_SIZE(pixels); i++)
      printf("%08x\n", pixels[i]);
}

static void
triangle(const char *unused)
{
   CALL(glBegin)(GL_TRIANGLES);
   for (int i = 0; i < 3; i++)
      CALL(glVertex2i)(i, i * i);
   CALL(glEnd)();
}

/* Compile two triangles, and draw them with one call. */
static void
list(const char *unused)
{
   CALL(glNewList)(1, GL_COMPILE);
   triangle(NULL);
   triangle(NULL);
   CALL(glEndList)();
   CALL(glCallList)(1);
}

static void
flush(const char *unused)
{
   CALL(glFlush)();
}

static void
finish(const char *unused)
{
   CALL(glFinish)();
}

static void
swap(const char *unused)
{
   if (is_egl)
      check(CALL(eglSwapBuffers)(display, (void *)current.surface), "eglSwapBuffers");
   else
      CALL(glXSwapBuffers)(display, current.surface);
}

static void
swap_with_damage(const char *unused)
{
   PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC function = get_proc_address("eglSwapBuffersWithDamageKHR");

   check(function(display, (void *)current.surface, NULL, 0), "eglSwapBuffersWithDamageKHR");
}

/* What follows a '/' lies past the length that is given. */
static void
push(const char *name)
{
   const GLsizei length = strchr(name, '/') ? (GLsizei)strcspn(name, "/") : -1;

   CALL(glPushDebugGroup)(GL_DEBUG_SOURCE_APPLICATION, 0, length, name);
}

static void
pop(const char *unused)
{
   CALL(glPopDebugGroup)();
}

static void
pop_too_often(const char *unused)
{
   pop(NULL);
   check(CALL(glGetError)() == GL_STACK_UNDERFLOW, "keeping the error");
}

/* Mesa lacks EXT_debug_marker, and raises an error if it notices the call at all. */
static void
push_marker(const char *name)
{
   ((PFNGLPUSHGROUPMARKEREXTPROC)get_proc_address("glPushGroupMarkerEXT"))(0, name);
   CALL(glGetError)();
}

static void
pop_marker(const char *unused)
{
   ((PFNGLPOPGROUPMARKEREXTPROC)get_proc_address("glPopGroupMarkerEXT"))();
   CALL(glGetError)();
}

/* The first work starts the session, which makes many calls that fail. */
static void
check_errno(const char *unused)
{
   void (*viewport)(GLint, GLint, GLsizei, GLsizei) = CALL(glViewport);

   errno = EDOM;
   viewport(0, 0, 16, 16);
   check(errno == EDOM, "keeping errno");
}

static void *
run_thread(void *groups)
{
   create_context(NULL);
   dispatch(groups);
   flush(NULL);
   destroy_context(NULL);
   return NULL;
}

static void
run_threads(const char *groups)
{
   pthread_t threads[NUM_THREADS];

   for (size_t i = 0; i < NUM_THREADS; i++)
      check(!pthread_create(&threads[i], NULL, run_thread, (void *)groups), "pthread_create");
   for (size_t i = 0; i < NUM_THREADS; i++)
      pthread_join(threads[i], NULL);
}

static void
begin_capture(const char *unused)
{
   check(!gpuprof_begin_capture(), "gpuprof_begin_capture");
}

static void
end_capture(const char *unused)
{
   const char *path;

   check(!gpuprof_end_capture(&path), "gpuprof_end_capture");
   puts(path);
}

static void
leave(const char *unused)
{
   exit(0);
}

/* In a child, Mesa's exit handler would join threads that only the parent has. */
static void
fork_and_wait(const char *unused)
{
   int status = 1;
   const pid_t child = fork();

   if (!child)
      _exit(0);
   check(waitpid(child, &status, 0) == child && !status, "the child");
}

static void
print_renderer(const char *unused)
{
   puts((const char *)CALL(glGetString)(GL_RENDERER));
}

static void
pause_for(const char *time_ms)
{
   usleep(strtoul(time_ms, NULL, 10) * 1000);
}

/* Call a library's main(), as that of a program without arguments. */
static void
run_library(const char *path)
{
   void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
   int (*run)(int, char **) = library ? dlsym(library, "main") : NULL;

   check(run && !run(1, (char *[]){(char *)path, NULL}), path);
}

/* A step is NAME or NAME:ARGUMENT. A context is current from the start. */
static const struct {
   const char *name;
   void (*run)(const char *argument);
} steps[] = {
   {"context", create_context},
   {"gpu", use_gpu},
   {"destroy", destroy_context},
   {"dispatch", dispatch},
   {"draw", draw},
   {"triangle", triangle},
   {"list", list},
   {"flush", flush},
   {"finish", finish},
   {"swap", swap},
   {"damage", swap_with_damage},
   {"push", push},
   {"pop", pop},
   {"stray-pop", pop_too_often},
   {"push-marker", push_marker},
   {"pop-marker", pop_marker},
   {"errno", check_errno},
   {"threads", run_threads},
   {"begin", begin_capture},
   {"end", end_capture},
   {"renderer", print_renderer},
   {"pixels", print_pixels},
   {"sleep", pause_for},
   {"run", run_library},
   {"exit", leave},
   {"fork", fork_and_wait},
};

static void
take_step(char *text)
{
   const char *name = strsep(&text, ":");
   size_t i = 0;

   while (strcmp(steps[i].name, name) != 0)
      check(++i < ARRAY_SIZE(steps), name);
   steps[i].run(text ? text : "");
   check(!current.context || CALL(glGetError)() == GL_NO_ERROR, name);
}

PUBLIC int
main(int argc, char **argv)
{
   check(argc >= 3, "reading the arguments");
   is_egl = !strcmp(argv[1], "egl");
   way = argv[2];

   XInitThreads();
   open_display(NULL);
   create_context(NULL);
   for (int i = 3; i < argc; i++)
      take_step(argv[i]);

   /* radeonsi 22.3 can crash if it still compiles in the background at exit. */
   if (current.context)
      destroy_context(NULL);
   return 0;
}

/* SPDX-License-Identifier: MIT */

#include "backends/gl/preload/hooks.h"

#include <stdatomic.h>
#include <string.h>

#include "util/macros.h"

typedef void *pointer;

#define PASTE(a, b)       a##b
#define JOIN(a, b)        PASTE(a, b)
#define UNPACK(...)       __VA_ARGS__
#define FIRST(first, ...) first
#define SECOND(a, b, ...) b
#define PICK_SECOND(...)  SECOND(__VA_ARGS__)
#define NONE_IF_void      , 0

/* The number of parameter types, which is 0 for `void`. */
#define EIGHTH(a, b, c, d, e, f, g, n, ...) n
#define COUNT(first, ...) \
   PICK_SECOND(NONE_IF_##first, EIGHTH(first, ##__VA_ARGS__, 7, 6, 5, 4, 3, 2, 1, ), )

#define PARAMETERS_0(A)                   A
#define PARAMETERS_1(A)                   A a
#define PARAMETERS_2(A, B)                A a, B b
#define PARAMETERS_3(A, B, C)             A a, B b, C c
#define PARAMETERS_4(A, B, C, D)          A a, B b, C c, D d
#define PARAMETERS_5(A, B, C, D, E)       A a, B b, C c, D d, E e
#define PARAMETERS_6(A, B, C, D, E, F)    A a, B b, C c, D d, E e, F f
#define PARAMETERS_7(A, B, C, D, E, F, G) A a, B b, C c, D d, E e, F f, G g
#define PARAMETERS(...)                   JOIN(PARAMETERS_, COUNT(__VA_ARGS__))(__VA_ARGS__)

#define ARGUMENTS_0
#define ARGUMENTS_1    a
#define ARGUMENTS_2    a, b
#define ARGUMENTS_3    a, b, c
#define ARGUMENTS_4    a, b, c, d
#define ARGUMENTS_5    a, b, c, d, e
#define ARGUMENTS_6    a, b, c, d, e, f
#define ARGUMENTS_7    a, b, c, d, e, f, g
#define ARGUMENTS(...) JOIN(ARGUMENTS_, COUNT(__VA_ARGS__))

#define DESCRIBE(...) .kind = GP_GL_CALL_##__VA_ARGS__
#define KIND(...)     JOIN(GP_GL_CALL_, FIRST(__VA_ARGS__, ))

/* Define the two hooks, which pass the real function to run_NAME(). It is missing only if a program
 * has taken our symbol for a sign that GL is there.
 */
#define HOOKS(type, name, ...)                                       \
   static type direct_##name(PARAMETERS(__VA_ARGS__))                \
   {                                                                 \
      static _Atomic(void *) real;                                   \
      if (unlikely(!real))                                           \
         real = gp_gl_find_direct(#name);                            \
      return run_##name(real TAIL(__VA_ARGS__));                     \
   }                                                                 \
   PUBLIC type name(PARAMETERS(__VA_ARGS__));                        \
   type name(PARAMETERS(__VA_ARGS__))                                \
   {                                                                 \
      static _Atomic(void *) real;                                   \
      if (unlikely(!real))                                           \
         real = gp_gl_find_next(#name, __builtin_return_address(0)); \
      return run_##name(real TAIL(__VA_ARGS__));                     \
   }

/* A comma and the parameters or arguments, unless there are none. */
#define DROP(...)
#define KEEP(...)           , __VA_ARGS__
#define DROP_IF_void        , DROP
#define UNLESS_VOID(t, ...) PICK_SECOND(DROP_IF_##t, KEEP, )
#define TAIL(...)           UNLESS_VOID(__VA_ARGS__, )(ARGUMENTS(__VA_ARGS__))
#define TAIL_TYPES(...)     UNLESS_VOID(__VA_ARGS__, )(PARAMETERS(__VA_ARGS__))

#define FUNCTION(type, name, members, ...)                                   \
   static type run_##name(type (*real)(__VA_ARGS__) TAIL_TYPES(__VA_ARGS__)) \
   {                                                                         \
      struct gp_gl_call call = {DESCRIBE members};                           \
      if (!real)                                                             \
         return 0;                                                           \
      if (!gp_gl_enter(&call))                                               \
         return real(ARGUMENTS(__VA_ARGS__));                                \
      type result = real(ARGUMENTS(__VA_ARGS__));                            \
      call.result = (uintptr_t)result;                                       \
      gp_gl_leave(&call);                                                    \
      return result;                                                         \
   }                                                                         \
   HOOKS(type, name, __VA_ARGS__)

#define PROCEDURE(name, members, ...)                                        \
   static void run_##name(void (*real)(__VA_ARGS__) TAIL_TYPES(__VA_ARGS__)) \
   {                                                                         \
      if (!real)                                                             \
         return;                                                             \
      if (likely(KIND members > gp_gl_last_kind)) {                          \
         real(ARGUMENTS(__VA_ARGS__));                                       \
         return;                                                             \
      }                                                                      \
      struct gp_gl_call call = {DESCRIBE members};                           \
      const bool is_entered = gp_gl_enter(&call);                            \
      real(ARGUMENTS(__VA_ARGS__));                                          \
      if (is_entered)                                                        \
         gp_gl_leave(&call);                                                 \
   }                                                                         \
   HOOKS(void, name, __VA_ARGS__)

#define GETTER(name)                                                 \
   static pointer run_##name(void *(*real)(const char *), pointer a) \
   {                                                                 \
      return real ? gp_gl_get_proc_address(#name, real, a) : NULL;   \
   }                                                                 \
   HOOKS(pointer, name, pointer)

#include "backends/gl/preload/functions.h"

#undef FUNCTION
#undef PROCEDURE
#undef GETTER

#define ROW(name, kind)                    {#name, kind, (gp_gl_code)(name), (gp_gl_code)direct_##name},
#define FUNCTION(type, name, members, ...) ROW(name, KIND members)
#define PROCEDURE(name, members, ...)      ROW(name, KIND members)
#define GETTER(name)                       ROW(name, GP_GL_CALL_OPEN)

static const struct gp_gl_hook hooks[] = {
#include "backends/gl/preload/functions.h"
};

const struct gp_gl_hook *
gp_gl_find_hook(const char *name)
{
   if (!name || (name[0] != 'g' && name[0] != 'e'))
      return NULL;

   for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
      if (!strcmp(hooks[i].name, name))
         return &hooks[i];
   }
   return NULL;
}

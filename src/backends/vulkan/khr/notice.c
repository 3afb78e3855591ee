/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/khr/notice.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

/* More than there are calls of gp_khr_tell(). */
#define MAX_FORMATS 64

static bool
is_new(const char *format)
{
   static const char *_Atomic formats[MAX_FORMATS];

   for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
      const char *known = NULL;

      if (atomic_compare_exchange_strong(&formats[i], &known, format))
         return true;
      if (known == format)
         break;
   }
   return false;
}

void
gp_khr_tell(const char *format, ...)
{
   char text[GP_MESSAGE_SIZE_B];
   va_list arguments;

   if (!is_new(format))
      return;

   va_start(arguments, format);
   vsnprintf(text, sizeof(text), format, arguments);
   va_end(arguments);
   gp_message(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME ": %s", text);
}

VkResult
gp_khr_fail(int error, VkResult otherwise)
{
   if (error == -ENOMEM)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   gp_message(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME ": %s", gp_get_error());
   return otherwise;
}

void
gp_khr_tell_doubts(const char *counter_name, uint32_t flags)
{
   static _Atomic uint32_t told;
   const uint32_t news = flags & ~atomic_fetch_or(&told, flags);

   for (uint32_t flag = 1; gpuprof_flag_get_name(flag); flag <<= 1) {
      if (news & flag) {
         gp_message(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME
                    ": values are flagged %s, which Vulkan cannot show; the first is of %s",
                    gpuprof_flag_get_name(flag), counter_name);
      }
   }
}

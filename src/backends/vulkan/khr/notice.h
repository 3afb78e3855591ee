/* SPDX-License-Identifier: MIT */

/* What the extension has no way to tell a program, and so tells its user. */

#ifndef GP_KHR_NOTICE_H
#define GP_KHR_NOTICE_H

#include "backends/message.h"
#include "backends/vulkan/layer.h"

/* Print the text, only the first time that this format is given. */
PRINTFLIKE(1, 2)
void
gp_khr_tell(const char *format, ...);

/* The same for a breach of the specification, and the result to return for it. */
#define gp_khr_refuse(...) (gp_khr_tell(__VA_ARGS__), VK_ERROR_VALIDATION_FAILED_EXT)

/* Print gp_get_error() as the cause of a negative errno, and return the result that suits it. */
VkResult
gp_khr_fail(int error, VkResult otherwise);

/* Print those of a value's enum gpuprof_flag bits that no value has had before. */
void
gp_khr_tell_doubts(const char *counter_name, uint32_t flags);

#endif

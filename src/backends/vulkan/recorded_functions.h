/* SPDX-License-Identifier: MIT */

/* The functions that a recorder hooks. Each alias is passed down under its own name, since the
 * others may not be enabled.
 */

#ifndef GP_VK_RECORDED_FUNCTIONS_H
#define GP_VK_RECORDED_FUNCTIONS_H

#define GP_VK_PASS_FUNCTIONS(X) \
   X(CmdBeginRenderPass)        \
   X(CmdBeginRenderPass2)       \
   X(CmdBeginRenderPass2KHR)    \
   X(CmdBeginRendering)         \
   X(CmdBeginRenderingKHR)      \
   X(CmdEndRenderPass)          \
   X(CmdEndRenderPass2)         \
   X(CmdEndRenderPass2KHR)      \
   X(CmdEndRendering)           \
   X(CmdEndRendering2EXT)       \
   X(CmdEndRendering2KHR)       \
   X(CmdEndRenderingKHR)        \
   X(CmdNextSubpass)            \
   X(CmdNextSubpass2)           \
   X(CmdNextSubpass2KHR)        \
   X(CreateRenderPass)          \
   X(CreateRenderPass2)         \
   X(CreateRenderPass2KHR)      \
   X(DestroyRenderPass)

#define GP_VK_WORK_FUNCTIONS(X)        \
   X(CmdBindPipeline)                  \
   X(CmdDispatch)                      \
   X(CmdDispatchBase)                  \
   X(CmdDispatchBaseKHR)               \
   X(CmdDispatchIndirect)              \
   X(CmdDraw)                          \
   X(CmdDrawIndexed)                   \
   X(CmdDrawIndexedIndirect)           \
   X(CmdDrawIndexedIndirectCount)      \
   X(CmdDrawIndexedIndirectCountAMD)   \
   X(CmdDrawIndexedIndirectCountKHR)   \
   X(CmdDrawIndirect)                  \
   X(CmdDrawIndirectByteCountEXT)      \
   X(CmdDrawIndirectCount)             \
   X(CmdDrawIndirectCountAMD)          \
   X(CmdDrawIndirectCountKHR)          \
   X(CmdDrawMeshTasksEXT)              \
   X(CmdDrawMeshTasksIndirectCountEXT) \
   X(CmdDrawMeshTasksIndirectCountNV)  \
   X(CmdDrawMeshTasksIndirectEXT)      \
   X(CmdDrawMeshTasksIndirectNV)       \
   X(CmdDrawMeshTasksNV)               \
   X(CmdDrawMultiEXT)                  \
   X(CmdDrawMultiIndexedEXT)           \
   X(CmdExecuteCommands)               \
   X(CmdPipelineBarrier)               \
   X(CmdPipelineBarrier2)              \
   X(CmdPipelineBarrier2KHR)           \
   X(CmdTraceRaysIndirect2KHR)         \
   X(CmdTraceRaysIndirectKHR)          \
   X(CmdTraceRaysKHR)                  \
   X(CmdWaitEvents)                    \
   X(CmdWaitEvents2)                   \
   X(CmdWaitEvents2KHR)

#define GP_VK_NAME_FUNCTIONS(X)     \
   X(CmdBeginDebugUtilsLabelEXT)    \
   X(CmdDebugMarkerBeginEXT)        \
   X(CmdDebugMarkerEndEXT)          \
   X(CmdDebugMarkerInsertEXT)       \
   X(CmdEndDebugUtilsLabelEXT)      \
   X(CmdInsertDebugUtilsLabelEXT)   \
   X(DebugMarkerSetObjectNameEXT)   \
   X(DestroyPipeline)               \
   X(QueueBeginDebugUtilsLabelEXT)  \
   X(QueueEndDebugUtilsLabelEXT)    \
   X(QueueInsertDebugUtilsLabelEXT) \
   X(SetDebugUtilsObjectNameEXT)

/* A row of a list of hooks, for a function that is defined as hook_NAME. */
#define GP_VK_LIST_HOOK(name) {"vk" #name, (PFN_vkVoidFunction)hook_##name},

#endif

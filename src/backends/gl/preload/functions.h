/* SPDX-License-Identifier: MIT */

/* The functions that are hooked, for a file that defines these macros:
 *
 *    FUNCTION(return type, name, (kind, members of struct gp_gl_call), parameter types)
 *    PROCEDURE(name, (kind, members), parameter types), for one that returns nothing
 *    GETTER(name), for a GetProcAddress
 *
 * The parameters are called a, b, c and so on. Their types are those of the Khronos registry
 * (gl.xml, egl.xml and glx.xml), reduced to what the calling convention tells apart.
 */

/* clang-format off */
GETTER(eglGetProcAddress)
GETTER(glXGetProcAddress)
GETTER(glXGetProcAddressARB)

FUNCTION(pointer, gbm_create_device, (OPEN), int)

FUNCTION(int, eglInitialize, (OPEN), pointer, pointer, pointer)
FUNCTION(pointer, eglCreateContext, (CREATE, .is_egl = true, .display = a),
         pointer, pointer, pointer, pointer)
FUNCTION(int, eglDestroyContext, (DESTROY, .display = a, .context = b), pointer, pointer)
FUNCTION(int, eglTerminate, (TERMINATE, .display = a), pointer)
FUNCTION(int, eglMakeCurrent,
         (MAKE_CURRENT, .is_egl = true, .display = a, .surface = b, .context = d),
         pointer, pointer, pointer, pointer)
FUNCTION(int, eglReleaseThread, (MAKE_CURRENT, .is_egl = true), void)
FUNCTION(int, eglSwapBuffers, (SWAP, .is_egl = true, .display = a, .surface = b), pointer, pointer)
FUNCTION(int, eglSwapBuffersWithDamageEXT, (SWAP, .is_egl = true, .display = a, .surface = b),
         pointer, pointer, pointer, int)
FUNCTION(int, eglSwapBuffersWithDamageKHR, (SWAP, .is_egl = true, .display = a, .surface = b),
         pointer, pointer, pointer, int)

FUNCTION(int, glXQueryExtension, (OPEN), pointer, pointer, pointer)
FUNCTION(int, glXQueryVersion, (OPEN), pointer, pointer, pointer)
FUNCTION(pointer, glXQueryExtensionsString, (OPEN), pointer, int)
FUNCTION(pointer, glXChooseVisual, (OPEN), pointer, int, pointer)
FUNCTION(pointer, glXChooseFBConfig, (OPEN), pointer, int, pointer, pointer)
FUNCTION(pointer, glXGetFBConfigs, (OPEN), pointer, int, pointer)
FUNCTION(pointer, glXCreateContext, (CREATE, .display = a), pointer, pointer, pointer, int)
FUNCTION(pointer, glXCreateNewContext, (CREATE, .display = a), pointer, pointer, int, pointer, int)
FUNCTION(pointer, glXCreateContextWithConfigSGIX, (CREATE, .display = a),
         pointer, pointer, int, pointer, int)
FUNCTION(pointer, glXCreateContextAttribsARB, (CREATE, .display = a),
         pointer, pointer, pointer, int, pointer)
PROCEDURE(glXDestroyContext, (DESTROY, .display = a, .context = b), pointer, pointer)
FUNCTION(int, glXMakeCurrent, (MAKE_CURRENT, .display = a, .context = c), pointer, long, pointer)
FUNCTION(int, glXMakeContextCurrent, (MAKE_CURRENT, .display = a, .context = d),
         pointer, long, long, pointer)
FUNCTION(int, glXMakeCurrentReadSGI, (MAKE_CURRENT, .display = a, .context = d),
         pointer, long, long, pointer)
PROCEDURE(glXSwapBuffers, (SWAP), pointer, long)
FUNCTION(int64_t, glXSwapBuffersMscOML, (SWAP), pointer, long, int64_t, int64_t, int64_t)

PROCEDURE(glBindProgramPipeline, (SET_UP), int)
PROCEDURE(glClear, (SET_UP), int)
PROCEDURE(glMatrixMode, (SET_UP), int)
PROCEDURE(glUseProgram, (SET_UP), int)
PROCEDURE(glUseProgramObjectARB, (SET_UP), int)
PROCEDURE(glViewport, (SET_UP), int, int, int, int)

PROCEDURE(glNewList, (NEW_LIST), int, int)
PROCEDURE(glEndList, (END_LIST), void)

PROCEDURE(glFinish, (FLUSH), void)
PROCEDURE(glFlush, (FLUSH), void)

PROCEDURE(glPushDebugGroup, (PUSH_GROUP, .length = c, .text = d), int, int, int, pointer)
PROCEDURE(glPushDebugGroupKHR, (PUSH_GROUP, .length = c, .text = d), int, int, int, pointer)
PROCEDURE(glPushGroupMarkerEXT, (PUSH_GROUP, .length = a ? a : -1, .text = b), int, pointer)
PROCEDURE(glPopDebugGroup, (POP_GROUP), void)
PROCEDURE(glPopDebugGroupKHR, (POP_GROUP), void)
PROCEDURE(glPopGroupMarkerEXT, (POP_GROUP), void)

PROCEDURE(glCreatePerfQueryINTEL, (CREATE_QUERY), int, pointer)

PROCEDURE(glBegin, (BEGIN), int)
PROCEDURE(glEnd, (END), void)
PROCEDURE(glDispatchCompute, (DISPATCH, .has_groups = true, .groups = {a, b, c}), int, int, int)
PROCEDURE(glDispatchComputeGroupSizeARB, (DISPATCH, .has_groups = true, .groups = {a, b, c}),
          int, int, int, int, int, int)
PROCEDURE(glDispatchComputeIndirect, (DISPATCH), intptr_t)
PROCEDURE(glCallList, (DRAW), int)
PROCEDURE(glCallLists, (DRAW), int, int, pointer)
PROCEDURE(glDrawArrays, (DRAW), int, int, int)
PROCEDURE(glDrawArraysEXT, (DRAW), int, int, int)
PROCEDURE(glDrawArraysIndirect, (DRAW), int, pointer)
PROCEDURE(glDrawArraysInstanced, (DRAW), int, int, int, int)
PROCEDURE(glDrawArraysInstancedARB, (DRAW), int, int, int, int)
PROCEDURE(glDrawArraysInstancedEXT, (DRAW), int, int, int, int)
PROCEDURE(glDrawArraysInstancedBaseInstance, (DRAW), int, int, int, int, int)
PROCEDURE(glDrawArraysInstancedBaseInstanceEXT, (DRAW), int, int, int, int, int)
PROCEDURE(glDrawElements, (DRAW), int, int, int, pointer)
PROCEDURE(glDrawElementsBaseVertex, (DRAW), int, int, int, pointer, int)
PROCEDURE(glDrawElementsBaseVertexEXT, (DRAW), int, int, int, pointer, int)
PROCEDURE(glDrawElementsBaseVertexOES, (DRAW), int, int, int, pointer, int)
PROCEDURE(glDrawElementsIndirect, (DRAW), int, int, pointer)
PROCEDURE(glDrawElementsInstanced, (DRAW), int, int, int, pointer, int)
PROCEDURE(glDrawElementsInstancedARB, (DRAW), int, int, int, pointer, int)
PROCEDURE(glDrawElementsInstancedEXT, (DRAW), int, int, int, pointer, int)
PROCEDURE(glDrawElementsInstancedBaseInstance, (DRAW), int, int, int, pointer, int, int)
PROCEDURE(glDrawElementsInstancedBaseInstanceEXT, (DRAW), int, int, int, pointer, int, int)
PROCEDURE(glDrawElementsInstancedBaseVertex, (DRAW), int, int, int, pointer, int, int)
PROCEDURE(glDrawElementsInstancedBaseVertexEXT, (DRAW), int, int, int, pointer, int, int)
PROCEDURE(glDrawElementsInstancedBaseVertexOES, (DRAW), int, int, int, pointer, int, int)
PROCEDURE(glDrawElementsInstancedBaseVertexBaseInstance, (DRAW), int, int, int, pointer, int, int, int)
PROCEDURE(glDrawElementsInstancedBaseVertexBaseInstanceEXT, (DRAW), int, int, int, pointer, int, int, int)
PROCEDURE(glDrawRangeElements, (DRAW), int, int, int, int, int, pointer)
PROCEDURE(glDrawRangeElementsEXT, (DRAW), int, int, int, int, int, pointer)
PROCEDURE(glDrawRangeElementsBaseVertex, (DRAW), int, int, int, int, int, pointer, int)
PROCEDURE(glDrawRangeElementsBaseVertexEXT, (DRAW), int, int, int, int, int, pointer, int)
PROCEDURE(glDrawRangeElementsBaseVertexOES, (DRAW), int, int, int, int, int, pointer, int)
PROCEDURE(glDrawTransformFeedback, (DRAW), int, int)
PROCEDURE(glDrawTransformFeedbackInstanced, (DRAW), int, int, int)
PROCEDURE(glDrawTransformFeedbackStream, (DRAW), int, int, int)
PROCEDURE(glDrawTransformFeedbackStreamInstanced, (DRAW), int, int, int, int)
PROCEDURE(glMultiDrawArrays, (DRAW), int, pointer, pointer, int)
PROCEDURE(glMultiDrawArraysEXT, (DRAW), int, pointer, pointer, int)
PROCEDURE(glMultiDrawArraysIndirect, (DRAW), int, pointer, int, int)
PROCEDURE(glMultiDrawArraysIndirectAMD, (DRAW), int, pointer, int, int)
PROCEDURE(glMultiDrawArraysIndirectEXT, (DRAW), int, pointer, int, int)
PROCEDURE(glMultiDrawArraysIndirectCount, (DRAW), int, pointer, intptr_t, int, int)
PROCEDURE(glMultiDrawArraysIndirectCountARB, (DRAW), int, pointer, intptr_t, int, int)
PROCEDURE(glMultiDrawElements, (DRAW), int, pointer, int, pointer, int)
PROCEDURE(glMultiDrawElementsEXT, (DRAW), int, pointer, int, pointer, int)
PROCEDURE(glMultiDrawElementsBaseVertex, (DRAW), int, pointer, int, pointer, int, pointer)
PROCEDURE(glMultiDrawElementsBaseVertexEXT, (DRAW), int, pointer, int, pointer, int, pointer)
PROCEDURE(glMultiDrawElementsIndirect, (DRAW), int, int, pointer, int, int)
PROCEDURE(glMultiDrawElementsIndirectAMD, (DRAW), int, int, pointer, int, int)
PROCEDURE(glMultiDrawElementsIndirectEXT, (DRAW), int, int, pointer, int, int)
PROCEDURE(glMultiDrawElementsIndirectCount, (DRAW), int, int, pointer, intptr_t, int, int)
PROCEDURE(glMultiDrawElementsIndirectCountARB, (DRAW), int, int, pointer, intptr_t, int, int)
/* clang-format on */

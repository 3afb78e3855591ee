# SPDX-License-Identifier: MIT
"""Prints, as JSON, the renderer and the counters of GL's own queries around a draw.

usage: gl_query.py QUERY...
"""
import ctypes
import json
import struct
import sys
from ctypes import byref, c_char_p, c_uint, c_void_p

VERTICES = 300

SHADERS = {
    0x8b31: b"void main() { gl_Position = vec4(gl_VertexID); }",
    0x8b30: b"out lowp vec4 color; void main() { color = vec4(1); }",
}
VALUE_LAYOUTS = {0x94f8: "I", 0x94f9: "Q", 0x94fa: "f", 0x94fb: "d", 0x94fc: "I"}

egl = ctypes.CDLL("libEGL.so.1")
for function in egl.eglGetProcAddress, egl.eglGetPlatformDisplay, egl.eglCreateContext:
    function.restype = c_void_p


def gl(name, *arguments, result=c_uint):
    return ctypes.CFUNCTYPE(result)(egl.eglGetProcAddress(b"gl" + name.encode()))(*arguments)


def start():
    """OpenGL ES 3 on the surfaceless platform, drawing to a renderbuffer."""
    display = c_void_p(egl.eglGetPlatformDisplay(0x31dd, None, None))
    if not egl.eglInitialize(display, None, None):
        sys.exit("EGL does not start")
    context = c_void_p(egl.eglCreateContext(display, None, None, (c_uint * 3)(0x3098, 3, 0x3038)))
    egl.eglMakeCurrent(display, None, None, context)

    gl("BindRenderbuffer", 0x8d41, 1)
    gl("RenderbufferStorage", 0x8d41, 0x8058, 64, 64)
    gl("BindFramebuffer", 0x8d40, 1)
    gl("FramebufferRenderbuffer", 0x8d40, 0x8ce0, 0x8d41, 1)


def use_program():
    program = gl("CreateProgram")
    for stage in SHADERS:
        shader = gl("CreateShader", stage)
        gl("ShaderSource", shader, 1, byref(c_char_p(b"#version 310 es\n" + SHADERS[stage])), None)
        gl("CompileShader", shader)
        gl("AttachShader", program, shader)
    gl("LinkProgram", program)
    gl("UseProgram", program)


def measure(name):
    kind, query, count, written_B = c_uint(), c_uint(), c_uint(), c_uint()
    data, text = ctypes.create_string_buffer(4096), ctypes.create_string_buffer(256)

    gl("GetPerfQueryIdByNameINTEL", name.encode(), byref(kind))
    if not kind:
        return None
    gl("CreatePerfQueryINTEL", kind, byref(query))
    gl("BeginPerfQueryINTEL", query)
    gl("DrawArrays", 4, 0, VERTICES)
    gl("EndPerfQueryINTEL", query)
    gl("GetPerfQueryDataINTEL", query, 0x83fb, len(data), data, byref(written_B))
    gl("GetPerfQueryInfoINTEL", kind, 0, None, None, byref(count), None, None)
    gl("DeletePerfQueryINTEL", query)

    values = {}
    for index in range(count.value if written_B else 0):
        offset_B, layout = c_uint(), c_uint()
        gl("GetPerfCounterInfoINTEL", kind, index + 1, len(text), text, 0, None, byref(offset_B),
           None, None, byref(layout), None)
        values[text.value.decode()] = struct.unpack_from(VALUE_LAYOUTS[layout.value], data,
                                                         offset_B.value)[0]
    return values


if __name__ == "__main__":
    start()
    use_program()
    json.dump({"renderer": gl("GetString", 0x1f01, result=c_char_p).decode(),
               **{name: measure(name) for name in sys.argv[1:]}}, sys.stdout)

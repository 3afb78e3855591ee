# SPDX-License-Identifier: MIT
"""Runs steps in a context on an EGL pbuffer, and fails if any leaves a GL error.

usage: iris_scene.py es1|es3|core|compat STEP[:ARGUMENT]...

The steps are the methods of Scene. The virtual GPU runs a vertex thread for each 8 vertices.
"""
import ctypes
import os
import sys
import threading
import time
from ctypes import byref, c_char_p, c_float, c_int, c_uint, c_uint64, c_void_p

EGL_NONE, EGL_MAJOR_VERSION, EGL_MINOR_VERSION = 0x3038, 0x3098, 0x30fb
EGL_OPENGL_ES_API, EGL_OPENGL_API, EGL_PLATFORM_SURFACELESS = 0x30a0, 0x30a2, 0x31dd
EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_WIDTH, EGL_HEIGHT = 0x3033, 1, 0x3057, 0x3056
GL_TRIANGLES, GL_INVALID_ENUM, GL_DEBUG_SOURCE_APPLICATION = 4, 0x500, 0x824a
GL_VERTEX_SHADER, GL_FRAGMENT_SHADER, GL_COMPUTE_SHADER = 0x8b31, 0x8b30, 0x91b9
GL_QUERY_BUFFER, GL_QUERY_BUFFER_BINDING, GL_STATIC_DRAW = 0x9192, 0x9193, 0x88e4
GL_TIME_ELAPSED, GL_QUERY_RESULT, GL_PERFQUERY_WAIT = 0x88bf, 0x8866, 0x83fb
GL_TIMESTAMP = 0x8e28

# The API, the context's attributes and the shaders' version.
KINDS = {
    "es1": (EGL_OPENGL_ES_API, [EGL_MAJOR_VERSION, 1], None),
    "es3": (EGL_OPENGL_ES_API, [EGL_MAJOR_VERSION, 3], "310 es"),
    "core": (EGL_OPENGL_API, [EGL_MAJOR_VERSION, 4, EGL_MINOR_VERSION, 3], "430"),
    "compat": (EGL_OPENGL_API, [], "430"),
}
DRAWING = {
    GL_VERTEX_SHADER: "void main() { gl_Position = vec4(gl_VertexID); }",
    GL_FRAGMENT_SHADER: "out lowp vec4 color; void main() { color = vec4(1); }",
}
COMPUTING = {GL_COMPUTE_SHADER: "layout(local_size_x = 64) in; void main() {}"}

egl = ctypes.CDLL("libEGL.so.1")
for function in (egl.eglGetProcAddress, egl.eglGetPlatformDisplay, egl.eglCreateContext,
                 egl.eglCreatePbufferSurface):
    function.restype = c_void_p


def gl(name, *arguments):
    return ctypes.CFUNCTYPE(c_uint)(egl.eglGetProcAddress(b"gl" + name.encode()))(*arguments)


def attributes(*values):
    return (c_int * (len(values) + 1))(*values, EGL_NONE)


def expect(value, wanted, what):
    if value != wanted:
        sys.exit(f"{what}: {value}, not {wanted}")


class Scene:
    def __init__(self, kind):
        api, settings, self.version = KINDS[kind]
        self.kind, self.programs, self.query = kind, {}, c_uint()
        self.display = c_void_p(egl.eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS, None, None))
        expect(egl.eglInitialize(self.display, None, None), 1, "eglInitialize")

        config = c_void_p()
        egl.eglBindAPI(api)
        egl.eglChooseConfig(self.display, attributes(EGL_SURFACE_TYPE, EGL_PBUFFER_BIT),
                            byref(config), 1, byref(c_int()))
        self.surface = c_void_p(egl.eglCreatePbufferSurface(
            self.display, config, attributes(EGL_WIDTH, 64, EGL_HEIGHT, 64)))
        self.context = c_void_p(egl.eglCreateContext(self.display, config, None,
                                                     attributes(*settings)))
        self.bind()
        if kind == "core":
            array = c_uint()
            gl("GenVertexArrays", 1, byref(array))
            gl("BindVertexArray", array)

    def use(self, shaders):
        if min(shaders) not in self.programs:
            program = self.programs[min(shaders)] = gl("CreateProgram")
            for stage, text in shaders.items():
                shader, source = gl("CreateShader", stage), f"#version {self.version}\n{text}"
                gl("ShaderSource", shader, 1, byref(c_char_p(source.encode())), None)
                gl("CompileShader", shader)
                gl("AttachShader", program, shader)
            gl("LinkProgram", program)
        gl("UseProgram", self.programs[min(shaders)])

    def run(self, steps):
        for step in steps:
            name, *arguments = step.split(":", 1)
            getattr(self, name)(*arguments)
        expect(gl("GetError"), 0, "glGetError")

    def draw(self, threads):
        self.use(DRAWING)
        gl("DrawArrays", GL_TRIANGLES, 0, 8 * int(threads))

    def immediate(self, threads):
        gl("MatrixMode", 0x1700)
        gl("Begin", GL_TRIANGLES)
        for index in range(8 * int(threads)):
            gl("Vertex2f", c_float(index), c_float(0))
        gl("End")

    def clear(self):
        gl("Clear", 0x4000)

    def dispatch(self, groups):
        self.use(COMPUTING)
        gl("DispatchCompute", int(groups), 1, 1)

    def push(self, text):
        gl("PushDebugGroup", GL_DEBUG_SOURCE_APPLICATION, 0, -1, text.encode())

    def pop(self):
        gl("PopDebugGroup")

    def flush(self):
        gl("Flush")

    def await_wrap(self):
        """Makes the driver run what it holds, and waits for Tiger Lake's timestamp to wrap."""
        query, now_ns = c_uint(), c_uint64()
        gl("GenQueries", 1, byref(query))
        gl("QueryCounter", query, GL_TIMESTAMP)
        gl("GetQueryObjectui64v", query, GL_QUERY_RESULT, byref(now_ns))
        # GL's time is 4.65 s by then, and begins again at 0.
        while 2e9 < now_ns.value < 4.7e9:
            time.sleep(0.01)
            gl("GetInteger64v", GL_TIMESTAMP, byref(now_ns))

    def await_file(self, path):
        while not os.path.exists(path):
            time.sleep(0.01)

    def swap(self):
        expect(egl.eglSwapBuffers(self.display, self.surface), 1, "eglSwapBuffers")

    def bind(self):
        expect(egl.eglMakeCurrent(self.display, self.surface, self.surface, self.context), 1,
               "eglMakeCurrent")

    def unbind(self):
        egl.eglMakeCurrent(self.display, None, None, None)

    def other(self, steps):
        """Runs a comma list of steps in a new context, which is then destroyed."""
        scene = Scene(self.kind)
        scene.run(steps.split(","))
        scene.unbind()
        egl.eglDestroyContext(scene.display, scene.context)

    def thread(self, steps):
        """The same on another thread."""
        thread = threading.Thread(target=self.other, args=[steps])
        thread.start()
        thread.join()

    def set_state(self):
        """Leaves an error, a running query and a query buffer, for check_state()."""
        buffer = c_uint()
        gl("GenBuffers", 1, byref(buffer))
        gl("BindBuffer", GL_QUERY_BUFFER, buffer)
        gl("BufferData", GL_QUERY_BUFFER, c_void_p(8), b"precious", GL_STATIC_DRAW)
        gl("GenQueries", 1, byref(self.query))
        gl("BeginQuery", GL_TIME_ELAPSED, self.query)
        gl("Enable", 0)

    def check_state(self):
        data, buffer, length_ns = ctypes.create_string_buffer(8), c_int(), c_uint()
        expect(gl("GetError"), GL_INVALID_ENUM, "the program's own error")
        gl("GetIntegerv", GL_QUERY_BUFFER_BINDING, byref(buffer))
        gl("GetBufferSubData", GL_QUERY_BUFFER, None, c_void_p(8), data)
        expect((buffer.value, data.raw), (1, b"precious"), "the query buffer")

        gl("BindBuffer", GL_QUERY_BUFFER, 0)
        gl("EndQuery", GL_TIME_ELAPSED)
        gl("GetQueryObjectuiv", self.query, GL_QUERY_RESULT, byref(length_ns))
        expect(length_ns.value > 0, True, "the program's timer ran")

    def own_query(self):
        """Measures a draw with one of the driver's sets."""
        kind, query, written_B = c_uint(), c_uint(), c_uint()
        data = ctypes.create_string_buffer(4096)
        gl("GetPerfQueryIdByNameINTEL", b"Render Metrics Basic set", byref(kind))
        gl("CreatePerfQueryINTEL", kind, byref(query))
        gl("BeginPerfQueryINTEL", query)
        self.draw(3)
        gl("EndPerfQueryINTEL", query)
        gl("GetPerfQueryDataINTEL", query, GL_PERFQUERY_WAIT, len(data), data, byref(written_B))
        expect(any(data.raw), True, "the program's query counted")


if __name__ == "__main__":
    Scene(sys.argv[1]).run(sys.argv[2:])

# SPDX-License-Identifier: MIT
"""Nodes and buffers that one process on the virtual GPU hands to another, as DRI3 does."""
import fcntl
import json
import os
import struct
import subprocess
import sys

import harness
import tap

# Linux's include/uapi/drm/{drm,i915_drm}.h.
GEM_CREATE, HANDLE_TO_FD, FD_TO_HANDLE = 0xc010645b, 0xc00c642d, 0xc00c642e


def call(node, request, layout, *values):
    return struct.unpack(layout, fcntl.ioctl(node, request, struct.pack(layout, *values)))


def serve():
    """Exports one buffer twice, and another once."""
    node = os.open("/dev/dri/renderD128", os.O_RDWR)
    first, second = (call(node, GEM_CREATE, "QII", 8192, 0, 0)[1] for _ in range(2))
    fds = [node, *(call(node, HANDLE_TO_FD, "IIi", handle, 0, 0)[2]
                   for handle in (first, first, second))]
    subprocess.run([sys.executable, __file__, "receive", *map(str, fds)], pass_fds=fds, check=True)


def receive(node, *buffers):
    handles = [call(node, FD_TO_HANDLE, "IIi", 0, 0, fd)[0] for fd in buffers]
    device = os.fstat(node).st_rdev
    json.dump([handles, os.major(device), os.minor(device)], sys.stdout)


class Sharing(harness.TestCase):
    def test_node_works_and_each_buffer_has_one_handle(self):
        result = self.run_on("tgl", [sys.executable, __file__, "serve"], radv=None)
        self.assert_clean(result)
        self.assertEqual(json.loads(result.stdout), [[1, 1, 2], 226, 128])

    def test_windows_are_on_the_virtual_gpu(self):
        for chip, renderer in ("skl", "SKL"), ("navi21", "navi21"):
            with self.subTest(chip=chip):
                result = self.run_on(chip, [harness.require_program("glxinfo"), "-B"], radv=None,
                                     env=harness.desktop(chip))
                self.assert_clean(result)
                self.assertRegex(result.stdout, f"OpenGL renderer string: .*{renderer}")


if __name__ == "__main__":
    if sys.argv[1:] == ["serve"]:
        serve()
    elif sys.argv[1:2] == ["receive"]:
        receive(*map(int, sys.argv[2:]))
    else:
        tap.main()

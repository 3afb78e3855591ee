# SPDX-License-Identifier: MIT
"""Recording GL programs, and reading what was captured."""
import harness
from tools.backend_case import OUTPUT, BackendCase
from tools.command import GPUPROF

PRELOAD = harness.BUILD / "src/backends/gl/libgpuprof_gl.so"
PROGRAMS = harness.BUILD / "tests/gl"


def scenes(steps, api="egl", way="link"):
    """The command for these steps of gl_scenes.c."""
    program = {"link": [PROGRAMS / "gl_scenes_linked"],
               "plugin": [PROGRAMS / "gl_host", PROGRAMS / "libgl_scenes_plugin.so"]}
    return [*program.get(way, [PROGRAMS / "gl_scenes"]), api, way, *steps.split()]


class GlCase(BackendCase):
    chip = "navi21"

    def record(self, options, command, window=False, env=None, output=OUTPUT, trace=False):
        """Runs `gpuprof record`. GLX needs a window."""
        variables = {**harness.environment(driver_for=self.chip),
                     **(harness.desktop(self.chip) if window or "glx" in command else {}),
                     **(env or {})}
        return harness.run([GPUPROF, "record", "--sim", self.chip, "--force", "-o", output,
                            *options.split(), "--", *command], variables, self.folder, trace)

    def total(self, counter="Waves", name=OUTPUT):
        (row,) = [row for row in self.report("counters", name) if row["counter"] == counter]
        return float(row["value"])

    def ranges(self, counter="Waves"):
        """The kind, the name and the value of each range. None may have a doubt."""
        rows = self.report("ranges")
        self.assertEqual({row["flags"] for row in rows}, {"simulated"})
        return [(row["kind"], row["name"], float(row[counter])) for row in rows]

    def values(self, counter="Waves"):
        return [value for _, _, value in self.ranges(counter)]

# SPDX-License-Identifier: MIT
"""Recording GL programs, and reading what was captured."""
import csv
import io

import harness
from tools.command import GPUPROF

PRELOAD = harness.BUILD / "src/backends/gl/libgpuprof_gl.so"
PROGRAMS = harness.BUILD / "tests/gl"

OUTPUT = "out.gpuprof"


def scenes(steps, api="egl", way="link"):
    """The command for these steps of gl_scenes.c."""
    program = {"link": [PROGRAMS / "gl_scenes_linked"],
               "plugin": [PROGRAMS / "gl_host", PROGRAMS / "libgl_scenes_plugin.so"]}
    return [*program.get(way, [PROGRAMS / "gl_scenes"]), api, way, *steps.split()]


def messages(result):
    return [line for line in result.stderr.splitlines() if line.startswith("gpuprof: ")]


class GlCase(harness.TestCase):
    chip = "navi21"

    def record(self, options, command, window=False, env=None, output=OUTPUT, trace=False):
        """Runs `gpuprof record`. GLX needs a window."""
        variables = {**harness.environment(driver_for=self.chip),
                     **(harness.desktop(self.chip) if window or "glx" in command else {}),
                     **(env or {})}
        return harness.run([GPUPROF, "record", "--sim", self.chip, "--force", "-o", output,
                            *options.split(), "--", *command], variables, self.folder, trace)

    def report(self, view, name=OUTPUT):
        result = harness.run([GPUPROF, "report", name, "--view", view, "--format", "csv"],
                             harness.environment(radv=None), self.folder)
        self.assertTrue(result.stdout, result.stderr)
        return list(csv.DictReader(io.StringIO(result.stdout)))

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

    def assert_says(self, result, *parts):
        """The program ran cleanly, and there is one line, which has all the parts."""
        self.assert_clean(result)
        self.assertEqual(len(messages(result)), 1, result.stderr)
        for part in parts:
            self.assertIn(part, messages(result)[0])

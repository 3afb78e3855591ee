# SPDX-License-Identifier: MIT
"""Running vk_script under `gpuprof record`, and reading how many groups were captured."""
import harness
from tools.backend_case import OUTPUT, BackendCase, messages
from tools.command import GPUPROF, parse_csv

SCRIPT = harness.BUILD / "tests/control/vk_script"

# A counter of compute work, and what a group of 64 threads adds to it.
WORK = {"navi21": ("Waves", 1), "tgl": ("CsThreads", 4)}


class ScriptCase(BackendCase):
    chip = "navi21"
    mesa = harness.DEBIAN_MESA

    def run_program(self, command, env=None):
        variables = {**harness.environment(radv=self.mesa, driver_for=self.chip), **(env or {})}
        return harness.run(command, variables, self.folder)

    def record(self, options, script, output=OUTPUT, program=SCRIPT, env=None, launcher=()):
        """Keeps our lines on stderr in self.messages."""
        result = self.run_program([GPUPROF, "record", "--sim", self.chip, "-c", WORK[self.chip][0],
                                   "-o", output, *options.split(), "--", *launcher, program,
                                   *script.split()], env)
        self.assertEqual(result.reports, [])
        self.messages = [line.removeprefix("gpuprof: ") for line in messages(result)
                         if "only the built-in set" not in line]
        return result

    def assert_messages(self, *parts):
        """One line was printed for each part, and has it."""
        self.assertEqual(len(self.messages), len(parts), self.messages)
        for part, message in zip(parts, self.messages):
            self.assertIn(part, message)

    def rows(self, view, name=OUTPUT):
        result = self.run_program([GPUPROF, "report", name, "--view", view, "--format", "csv"])
        self.assert_clean(result)
        return parse_csv(result.stdout)

    def groups(self, name=OUTPUT):
        counter, per_group = WORK[self.chip]
        [row] = [row for row in self.rows("counters", name) if row["counter"] == counter]
        self.assertEqual(row["flags"], "simulated")
        return float(row["value"]) / per_group

    def ranges(self, name=OUTPUT):
        """The groups in each range."""
        counter, per_group = WORK[self.chip]
        return [float(row[counter]) / per_group for row in self.rows("ranges", name)]

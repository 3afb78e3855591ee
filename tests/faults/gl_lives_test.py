# SPDX-License-Identifier: MIT
"""GL programs that lose their GPU, fork or are killed."""
import itertools

import harness
import tap
from gl_case import GlCase, scenes
from tools.backend_case import HAS_SUBMIT, KILLED, flags_of, killed_when

FRAME = "draw:192 flush swap "
COUNTERS = {"navi21": "Waves", "tgl": "VsThreads"}
MODES = list(itertools.product(COUNTERS, ["", "--per submit"]))


class Lives(GlCase):
    def read_total(self):
        (row,) = [row for row in self.report("counters") if row["counter"] == COUNTERS[self.chip]]
        return float(row["value"] or 0), flags_of(row)

    def capture(self, options, command, **settings):
        counters = "-c Waves" if self.chip == "navi21" else ""
        return self.record(f"{counters} {options}", command, **settings)

    def assert_survives_loss(self, options, command, job):
        result = self.capture(options, command, env={"GPUPROF_SIM_INJECT": f"lose_device={job}"})
        self.assert_clean(result)
        self.assertRegex(result.stderr, "went unmeasured|the GPU failed")
        self.assertIn("lost", self.read_total()[1])

    def test_device_loss_on_iris(self):
        """The longer program has more submits pending than the backend has room for."""
        self.chip = "tgl"
        for options, frames in itertools.product(["", "--per submit", "--per draw"], [8, 80]):
            with self.subTest(options=options, frames=frames):
                self.assert_survives_loss(options, scenes(FRAME * frames + "finish"), 6)

    def test_device_loss_on_radeonsi(self):
        """It strikes the last job, since radeonsi itself ends the program at the next one."""
        command = scenes(FRAME * 4)
        for options in "", "--per submit", "--per frame", "--per draw":
            with self.subTest(options):
                trace = self.capture(options, command, trace=True).trace
                last = max(line.job for line in trace if line.kind == "work")
                self.assert_survives_loss(options, command, last)

    def test_a_child_leaves_the_capture_alone(self):
        for self.chip, options in MODES:
            with self.subTest(chip=self.chip, options=options):
                self.assert_clean(self.capture(options, scenes(FRAME * 2)))
                alone = self.read_total()
                self.assertGreater(alone[0], 0)

                result = self.capture(options, scenes(f"{FRAME} fork {FRAME}"))
                self.assert_clean(result)
                self.assertEqual((result.stderr.count(" wrote "), self.read_total()), (1, alone))

    def test_a_killed_program_leaves_a_capture(self):
        command = killed_when(HAS_SUBMIT, scenes(f"{FRAME} sleep:50 " * harness.TIMEOUT_S * 20))
        for self.chip, options in MODES:
            with self.subTest(chip=self.chip, options=options):
                for name in self.files():
                    (self.folder / name).unlink()
                self.assertEqual(self.capture(options, command).status, KILLED)
                self.assertIn("truncated", self.read_total()[1])


if __name__ == "__main__":
    tap.main()

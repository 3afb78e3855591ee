# SPDX-License-Identifier: MIT
"""record with no program, and so the monitor on both kernel drivers."""
import os
import signal
import subprocess
import time

import harness
import tap
from intel.common import XE2_CHIPS, metrics
from tools import command
from tools.command import GPUPROF


class System(command.TestCase):
    def record(self, chip, output, *options, number=signal.SIGINT, inject=""):
        """Records for a moment. Returns what the command said."""
        env = {**harness.environment(radv=None), "GPUPROF_SIM_INJECT": inject}
        with subprocess.Popen([GPUPROF, "record", "--sim", chip, "-o", output, *options],
                              cwd=self.folder, env=env, stderr=subprocess.PIPE,
                              text=True) as process:
            while "Ctrl-C" not in (line := process.stderr.readline()):
                self.assertTrue(line, "it did not start")
            time.sleep(0.1)
            process.send_signal(number)
            said = process.stderr.read()
        self.assertEqual(process.returncode, 0, said)
        return said

    def test_every_chip(self):
        for chip in harness.intel_chips():
            with self.subTest(chip):
                options = []
                if chip in XE2_CHIPS:
                    options = ["--metrics", metrics(), "-c", "RenderBasic"]
                said = self.record(chip, f"{chip}.gpuprof", *options)
                self.assertRegex(said, r"^gpuprof: wrote .*: \d+ reports\n$")

                # The virtual GPU's clock is fixed, so a wrong rate of time would show here.
                totals = self.totals(f"{chip}.gpuprof")
                self.assertAlmostEqual(float(totals["AvgGpuCoreFrequency"]) / 1.2e9, 1, places=2)

    def test_each_signal_ends_it_with_an_export(self):
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]:
            self.record("tgl", "a.record", "--force", number=number)
            self.assertEqual(os.listdir(self.folder), ["a.record"])
            self.assertGreater(float(self.totals("a.record")["GpuTime"]), 0)

    def test_losses_are_flagged(self):
        for chip in ["tgl", "tgl-xe"]:
            for inject in ["lose_report=5", "overflow=5"]:
                with self.subTest(chip=chip, inject=inject):
                    self.assertIn("lost", self.record(chip, "a.gpuprof", "--force", inject=inject))
                    self.assertIn("lost", self.rows("counters", "a.gpuprof")[0]["flags"])

    def test_a_signal_ends_it_when_reports_outrun_the_writer(self):
        self.assertNotIn("--max-size", self.record("tgl", "a.gpuprof", "--interval", "1us"))

    def test_the_clock_is_not_read_at_each_wake_up(self):
        self.record("tgl", "a.gpuprof", "--interval", "10us", inject="reg_read=EIO@25+")

    def test_a_set_without_registers_is_named(self):
        done = self.gpuprof("record", "--sim", "lnl", "-c", "Fixed", status=1)
        self.assertIn("Fixed sets no register", done.stderr)

    def test_it_stops_at_the_size_limit(self):
        done = self.gpuprof("record", "--sim", "tgl", "--interval", "50us", "--max-size", "100K",
                            "-o", "a.record")
        self.assertIn("--max-size", done.stderr)
        self.assertGreater(float(self.totals("a.record")["GpuTime"]), 0)

    def test_a_refusal_names_its_cause(self):
        for chip, inject, phrase in [
                ("tgl", "paranoid=1", "dev.i915.perf_stream_paranoid=0"),
                ("tgl-xe", "paranoid=1", "dev.xe.observation_paranoid=0"),
                ("tgl", "oa_busy=1", "another profiler"),
                ("tgl-xe", "oa_busy=1", "another profiler")]:
            with self.subTest(chip=chip, inject=inject):
                done = self.gpuprof("record", "--sim", chip, status=1,
                                    env={"GPUPROF_SIM_INJECT": inject})
                self.assertIn(phrase, done.stderr.splitlines()[-1])
                self.assertEqual(os.listdir(self.folder), [])

    def test_the_built_in_set_is_not_offered_for_another(self):
        done = self.gpuprof("record", "--sim", "tgl", "-c", "RenderBasic", status=2)
        self.assertIn("--metrics", done.stderr)
        self.assertNotIn("did you mean", done.stderr)

    def test_what_needs_a_program(self):
        for line, phrase in [("--per submit", "need a program"),
                             ("--sim tgl -o a.rgp", "AMD GPUs only")]:
            self.assert_refused(["record", *line.split()], 2, phrase)


if __name__ == "__main__":
    tap.main()

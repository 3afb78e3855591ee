# SPDX-License-Identifier: MIT
"""Mesa's drivers and IGT's tools, unmodified, on the virtual Intel GPUs."""
import ctypes.util
import json
import re
import sys
from pathlib import Path

import harness
import tap
from harness import DEBIAN_MESA, SECOND_MESA, VK_COMPUTE
from intel.common import XE2_CHIPS, read_work

DEBIAN_CHIPS = ["hsw", "bdw", "skl", "icl", "tgl", "dg2"]
GL_QUERY = [sys.executable, Path(__file__).resolve().with_name("gl_query.py")]
RENDER_BASIC, STATISTICS = "Render Metrics Basic set", "Pipeline Statistics Registers"


class Vulkan(harness.TestCase):
    def check_chips(self, mesa, chips):
        harness.icd_manifest(mesa, "tgl")
        for chip in chips:
            with self.subTest(chip):
                env = {"INTEL_FORCE_PROBE": "b080"} if chip == "ptl" else {}
                result = self.run_on(chip, [VK_COMPUTE, "--groups", "1,20,300", "--devices", "2"],
                                     mesa, trace=True, env=env)
                self.assert_clean(result)
                self.assertIn("Intel", result.stdout)

                # The compiler runs a group of 64 as SIMD32 threads on Xe2, and SIMD16 before it.
                threads = 2 if chip in XE2_CHIPS else 4
                self.assertEqual([(work["groups"], work["cs_threads"])
                                  for work in read_work(result.trace, "dispatch")],
                                 2 * [(groups, groups * threads) for groups in (1, 20, 300)])

                result = self.run_on(chip, harness.vkcube(3), mesa, True, True, env)
                self.assert_clean(result)
                draws = read_work(result.trace, "draw")
                self.assertEqual([work["vs_threads"] for work in draws].count(5), 3)

    def test_debians_drivers_run_on_their_chips(self):
        self.check_chips(DEBIAN_MESA, DEBIAN_CHIPS)

    def test_the_second_drivers_run_on_all_chips(self):
        self.check_chips(SECOND_MESA, harness.intel_chips())

    def test_a_lost_device_is_noticed(self):
        for chip, mesa in ("tgl", DEBIAN_MESA), ("lnl", SECOND_MESA):
            result = self.run_on(chip, [VK_COMPUTE, "--submits", "9"], mesa,
                                 env={"GPUPROF_SIM_INJECT": "lose_device=6"})
            self.assertIn("failed with -4", result.stderr)


class OpenGl(harness.TestCase):
    def query(self, chip):
        if not ctypes.util.find_library("EGL") or not list(Path("/usr/lib").glob("*/dri/iris*")):
            harness.skip("Mesa's EGL or iris is not installed")
        result = self.run_on(chip, [*GL_QUERY, RENDER_BASIC, STATISTICS], None)
        self.assert_clean(result)
        answers = json.loads(result.stdout)
        self.assertIn(chip.upper(), answers["renderer"])
        self.assertEqual(answers[STATISTICS]["N vertices submitted"], 300)
        return answers[RENDER_BASIC]

    def test_mesa_decodes_the_reports(self):
        for chip in DEBIAN_CHIPS[:-1]:
            counters = self.query(chip)
            expected = {"VS Threads Dispatched": 38, "FS Threads Dispatched": 25600,
                        "Samples Written": 409600, "GPU Busy": 100, "EU Active": 62.5,
                        "EU Stall": 25, "AVG GPU Core Frequency": 1200000000}
            self.assertEqual({name: counters[name] for name in expected}, expected, chip)

    def test_iris_runs_with_local_memory(self):
        self.query("dg2")


class Igt(harness.TestCase):
    def test_the_reader_reads_the_recorders_file(self):
        recorder = [harness.require_program("i915-perf-recorder"), "-m", "RenderBasic", "-o", "f"]
        reader = [harness.require_program("i915-perf-reader"), "-c", "all", "f"]

        # The file grows once the recorder has filled its own buffer with reports.
        script = '"$@" & until [ -n "$(find . -name f -size +16k)" ]; do kill -0 $! || exit 1; ' \
                 'sleep 0.05; done; kill -INT $!; wait $!'
        for chip in DEBIAN_CHIPS:
            with self.subTest(chip):
                (self.folder / "f").unlink(missing_ok=True)
                self.assert_clean(self.run_on(chip, ["sh", "-c", script, "sh", *recorder], None))
                result = self.run_on(None, reader, None)
                self.assert_clean(result)
                self.assertGreater(int(re.search(r"Reports: (\d+)", result.stdout)[1]), 50)
                frequency_hz = int(re.search(r"AvgGpuCoreFrequency: (\d+)", result.stdout)[1])

                # On DG2 the recorder states the doubled tick rate, and the reader halves the ticks.
                self.assertAlmostEqual(frequency_hz / 1e6, 2400 if chip == "dg2" else 1200, delta=1)


if __name__ == "__main__":
    tap.main()

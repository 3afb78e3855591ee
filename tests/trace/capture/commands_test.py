# SPDX-License-Identifier: MIT
"""What the commands that need no GPU say about thread traces, and about chips with nothing else."""
import harness
import tap
from tools.command import GPUPROF


class Commands(harness.TestCase):
    def gpuprof(self, arguments, chip=None):
        return self.run_on(chip, [GPUPROF, *arguments.split()], radv=None)

    def test_a_plan_shows_the_traced_units_and_the_packets(self):
        result = self.gpuprof("plan --chip navi23-harvested --trace -c Waves --packets")
        self.assert_clean(result)
        for text in ("Selects", "SE0  waves and markers, and the instructions of SA0 WGP1 SIMD0",
                     "SE1  waves and markers, and the instructions of SA0 WGP0 SIMD0",
                     "THREAD_TRACE_START"):
            self.assertIn(text, result.stdout)

        result = self.gpuprof("plan --chip gfx900 --trace --trace-engines 2 --no-instructions")
        self.assertEqual(result.stdout, "Thread trace\n  SE2  waves and markers\n")

    def test_gfx9_points_to_the_trace(self):
        for arguments, status in [("counters --chip raven", 0), ("plan --chip vega20", 1),
                                  ("plan --chip vega12 --trace -c SQ:4", 1)]:
            result = self.gpuprof(arguments)
            self.assertEqual(result.status, status, arguments)
            self.assertRegex(result.stderr, r"no counters for \w+ \(gfx9\).*--trace")
        self.assertIn("thread trace only", self.gpuprof("devices", "vega10").stdout)

    def test_intel_has_no_trace(self):
        if not harness.intel_chips():
            self.skipTest("built without Intel")
        result = self.gpuprof("plan --chip tgl --trace")
        self.assertEqual(result.status, 1)
        self.assertIn("tgl has no thread trace", result.stderr)


tap.main()

# SPDX-License-Identifier: MIT
"""From `gpuprof record` to `gpuprof report`, on each chip and driver."""
import harness
import tap
from layer_case import (LayerCase, WAVES_PER_SUBMIT, compute, layer_variables, sampled_jobs,
                        sampled_waves)


class Record(LayerCase):
    chips = ("navi21", "navi10", "navi21-harvested", "gfx1100")

    def assert_cache_report(self, name):
        summary = self.gpuprof("report", name)
        self.assertEqual(summary.status, 0, summary.stderr)
        self.assertIn("simulated", summary.stdout)

        rates = {row["counter"]: row for row in self.report("counters", name)}
        self.assertIn("L2CacheHit", rates)
        self.assertTrue(0 < float(rates["L2CacheHit"]["value"]) <= 100, rates)
        self.assertEqual(rates["L2CacheHit"]["flags"], "simulated")

    def test_frames_of_vkcube(self):
        for chip in self.chips:
            with self.subTest(chip):
                result = self.gpuprof("record", "--sim", chip, "--frames", "3-4", "-c", "cache",
                                      "-o", "cube.rgp", "--force", "--", *harness.vkcube(10),
                                      window=True)
                self.assert_says(result, "cube.rgp", "2 jobs of frames 3-4")
                self.assertEqual(self.files(), ["cube.rgp"])
                self.assert_cache_report("cube.rgp")

    def test_variables_alone(self):
        variables = layer_variables(frames="3-4", counters="cache", output="cube.rgp")
        result = self.gpuprof("sim", "navi21", "--", "env",
                              *(f"{name}={value}" for name, value in variables.items()),
                              *harness.vkcube(10), window=True)
        self.assert_says(result, "cube.rgp", "frames 3-4")
        self.assert_cache_report("cube.rgp")

    def test_compute_that_destroys_nothing(self):
        for chip in self.chips:
            with self.subTest(chip):
                result = self.gpuprof("record", "--sim", chip, "-c", "cache", "-o", "run.rgp",
                                      "--force", "--", *compute("--submits 4 --no-destroy"))
                self.assert_says(result, "run.rgp", "4 jobs of submits 0-3")
                self.assert_cache_report("run.rgp")

    def test_true_waves_on_both_queues(self):
        for chip in self.chips:
            with self.subTest(chip):
                result = self.capture(compute("--queues both --submits 3"), chip, force=1)
                self.assert_says(result, "6 jobs")
                self.assert_waves(6 * WAVES_PER_SUBMIT)

    def test_true_waves_of_frames(self):
        for chip in self.chips:
            with self.subTest(chip):
                result = self.capture(harness.vkcube(6), chip, frames="3-4", force=1)
                self.assert_says(result, "frames 3-4")
                self.assertGreater(sampled_waves(result.trace), 0)
                self.assert_waves(sampled_waves(result.trace))

    def test_counters_are_enabled_during_the_work(self):
        """RADV's preamble turns them off on gfx12."""
        result = self.capture(compute("--queues both"), self.chips[-1])
        self.assertEqual(sampled_jobs(result.trace), [1, 2])
        enabled, seen = 0, []
        for line in result.trace:
            if line.words[:2] == ["write", "COMPUTE_PERFCOUNT_ENABLE"]:
                enabled = line.value
            elif line.kind == "work":
                seen.append(enabled)
        self.assertEqual(seen, [1] * 6)


class RecordOnSecondRadv(Record):
    radv = harness.SECOND_RADV
    chips = (*Record.chips, "gfx1151", "gfx1201")


if __name__ == "__main__":
    tap.main()

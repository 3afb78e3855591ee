# SPDX-License-Identifier: MIT
"""When the layer stands aside on an Intel GPU."""
import json
import shutil

import harness
import tap
from anv_case import AnvCase, count_threads, stream_events
from intel.common import metrics
from layer_case import compute, steps

MODES = (None, "submit")


class Refusals(AnvCase):
    sysctl = "dev.i915.perf_stream_paranoid"

    def assert_runs_on(self, result, *parts):
        self.assert_stands_aside(result, *parts)
        self.assertGreater(count_threads(result), 0)

    def test_no_privilege(self):
        for per in MODES:
            self.assert_runs_on(self.capture(compute(), inject="paranoid=1", per=per), self.sysctl)

    def test_another_profiler(self):
        for per in MODES:
            result = self.capture(compute(), inject="oa_busy=1", per=per)
            self.assert_runs_on(result, "another profiler")
            self.assert_left_no_config(result)

    def test_refused_driver_closes_nothing_of_the_program(self):
        result = self.capture(steps("create destroy check-stdin"), inject="oa_busy=1", per="frame")
        self.assert_stands_aside(result, "another profiler")

    def test_program_keeps_its_own_counters(self):
        for per in MODES:
            result = self.capture(steps("queries create lock record work destroy"), per=per,
                                  submits="0-9")
            self.assert_runs_on(result, "VK_KHR_performance_query")
            self.assertEqual(stream_events(result.trace).count("opened"), 1)

            result = self.capture(steps("intel-queries create record work destroy"), per=per)
            self.assert_runs_on(result, "VK_INTEL_performance_query")
            self.assertEqual(stream_events(result.trace), [])

    def test_unknown_set(self):
        result = self.capture(compute(), metrics=metrics(), counters="NoSuchSet")
        self.assert_runs_on(result, "NoSuchSet", "RenderBasic")

    def test_output_of_the_wrong_kind(self):
        for per, output in [(None, "a.rgp"), (None, "a.mdapi"), ("frame", "a.record")]:
            with self.subTest(output):
                self.assert_runs_on(self.capture(compute(), per=per, output=output), output[1:])

    def test_driver_that_programs_nothing(self):
        result = self.capture(compute(), per="submit", env={"INTEL_DEBUG": "no-oaconfig"})
        self.assert_runs_on(result, "INTEL_DEBUG")

    def test_a_flag_that_the_driver_would_not_read(self):
        result = self.capture(compute(), per="submit", env={"INTEL_DEBUG": "NO-OACONFIG"})
        self.assert_says(result, "1 job")


class RefusalsOnSecondMesa(Refusals):
    radv = harness.SECOND_MESA


class RefusalsOnXe(RefusalsOnSecondMesa):
    chip = "tgl-xe"
    sysctl = "dev.xe.observation_paranoid"


class Hook(AnvCase):
    per = "submit"

    def test_driver_that_cannot_be_repaired(self):
        """Its file goes by another name, so the hook passes it by."""
        with open(harness.icd_manifest(self.radv, self.chip)) as file:
            manifest = json.load(file)
        driver = manifest["ICD"]["library_path"]
        manifest["ICD"]["library_path"] = str(shutil.copy(driver, self.folder / "renamed.so"))
        (self.folder / "icd.json").write_text(json.dumps(manifest))

        result = self.capture(compute(), env={"VK_ICD_FILENAMES": self.folder / "icd.json"})
        self.assert_says(result, "not profiling", "cannot be seen")


if __name__ == "__main__":
    tap.main()

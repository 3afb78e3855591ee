# SPDX-License-Identifier: MIT
"""Running programs under the layer on ANV and hasvk."""
import collections

import harness
from intel.common import XE2_CHIPS, metrics, read_work
from layer_case import LayerCase, compute
from tools.backend_case import OUTPUT, flags_of, messages
from tools.command import GPUPROF

NOTICE = "only the built-in set"


def drivers():
    """Each Intel chip, with each Mesa that starts on it."""
    for chip in harness.intel_chips():
        if harness.kernel_drivers()[chip] == "i915" and chip != "mtl":
            yield chip, harness.DEBIAN_MESA
        yield chip, harness.SECOND_MESA


def drivers_with_raw_queries():
    return [(chip, mesa) for chip, mesa in drivers()
            if chip not in ("hsw", *XE2_CHIPS) and (chip, mesa) != ("dg2", harness.DEBIAN_MESA)]


def threads_by_job(trace):
    """The compute threads of each job that has any, as the virtual GPU ran them."""
    jobs = collections.Counter()
    for work in read_work(trace, "dispatch"):
        jobs[work["job"]] += work["cs_threads"]
    return list(jobs.values())


def list_threads(result, kind="dispatch", field="cs_threads"):
    """The threads of each dispatch or draw, as the virtual GPU ran them."""
    return [work[field] for work in read_work(result.trace, kind)]


def count_threads(result):
    return sum(threads_by_job(result.trace))


def stream_events(trace):
    return [line.words[2] for line in trace if line.words[:2] == ["#", "stream"]]


class AnvCase(LayerCase):
    """Runs on tgl and Debian's Mesa. A subclass that sets `chip` or `radv` repeats the tests."""

    chip = "tgl"
    per = None

    def capture(self, command, chip=None, **options):
        """The notice about metric sets is left out of the result."""
        options = {"counters": None, "per": self.per, "force": 1, **options}
        result = super().capture(command, chip or self.chip, **options)
        lines = [line for line in result.stderr.splitlines() if NOTICE not in line]
        return result._replace(stderr="\n".join(lines))

    def record(self, *arguments, window=False):
        env = harness.environment(None, self.radv, window, driver_for=self.chip)
        command = [GPUPROF, "record", "--sim", self.chip, "--force", *arguments]
        return harness.run(command, env, self.folder, trace=True)

    def assert_valid(self, result):
        self.assertNotIn("Validation Error", result.stdout + result.stderr)

    def total(self, counter="CsThreads", name=OUTPUT):
        """A counter's total, and its flags other than `simulated`."""
        (row,) = [row for row in self.report("counters", name) if row["counter"] == counter]
        return float(row["value"]), flags_of(row)

    def ranges(self, kind):
        """The rows of the frames or the submits, by number."""
        return {int(row["index"]): row for row in self.report("ranges") if row["kind"] == kind}

    def threads(self, kind="submit"):
        return {index: float(row["CsThreads"]) for index, row in self.ranges(kind).items()}

    def assert_stands_aside(self, result, *parts):
        self.assert_says(result, "not profiling", *parts)
        self.assertEqual(self.files(), [], messages(result))

    def assert_gave_back(self, result):
        """The stream is closed, and only the driver's own sets are left with the kernel."""
        self.assertEqual(stream_events(result.trace)[-1], "closed")
        self.assert_left_no_config(result)

    def assert_left_no_config(self, result):
        configs = set()
        for line in result.trace:
            if line.words[:2] == ["#", "config"]:
                {"added": configs.add, "removed": configs.discard}[line.words[3]](line.words[4])
        alone = self.run_on(self.chip, [harness.VK_COMPUTE], self.radv, trace=True)
        self.assertLessEqual(configs, {line.words[-1] for line in alone.trace})

    def capture_on(self, chip, mesa):
        """Captures three submits. Returns the result, and the counter that measures their work."""
        self.radv = mesa
        sets = {"metrics": metrics(), "counters": "ComputeBasic"} if chip in XE2_CHIPS else {}
        result = self.capture(compute("--submits 3"), chip, env={"INTEL_FORCE_PROBE": "*"}, **sets)
        return result, "GPGPU_THREADGROUP_COUNT" if sets else "CsThreads"

    def assert_counts_work(self, chip, mesa):
        result, counter = self.capture_on(chip, mesa)
        self.assert_says(result, "3 jobs")
        expected = count_threads(result) if counter == "CsThreads" else 3 * (1 + 2 + 3)
        self.assertEqual(self.total(counter), (expected, set()))

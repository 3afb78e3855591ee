# SPDX-License-Identifier: MIT
"""The heap does not follow the length of a capture, and long jobs give the right rows."""
import csv

import harness
import memory
import tap
from measure import GPUPROF, read_output

MB = 1_000_000


class HeapTest(harness.TestCase):
    def check_flat(self, kind, size_B, command):
        """The size is one at which the view's largest index has just left the heap."""
        small, large = (memory.use_all(memory.KINDS[kind], self.folder, size, [command])[command]
                        for size in (size_B, 3 * size_B))
        self.assertGreater(small.heap_B, MB / 10)
        self.assertLess(large.heap_B, small.heap_B + 2 * MB)

    def test_one_job_of_many_samples(self):
        self.check_flat("spm-job", 10 * MB, "report --view ranges")

    def test_one_job_of_many_draws(self):
        self.check_flat("trace-job", 8 * MB, "report --view ranges --per draw --format csv")

    def test_many_traced_jobs(self):
        self.check_flat("trace-jobs", 8 * MB, "report --view counters")

    def test_one_frame_of_many_results(self):
        self.check_flat("draws", 32 * MB, "report --view counters")

    def test_many_dispatches(self):
        self.check_flat("pc", 20 * MB, "report --view ranges --format csv")

    def test_a_label_around_a_long_job_has_what_the_job_has(self):
        path = self.folder / "a.gpuprof"
        memory.KINDS["trace-job"].write(path, MB)

        def read(*options):
            return list(csv.DictReader(read_output(
                [GPUPROF, "report", path, "--view", "ranges", "--format", "csv", "-c",
                 "L2CacheMissCount", *options]).splitlines()))

        def add_up(rows, column):
            return sum(float(row[column]) for row in rows)

        scene, *labels = read("--per", "label")
        misses = float(scene["L2CacheMissCount"])
        self.assertEqual(scene["name"], "scene")
        self.assertEqual([row["name"] for row in labels], [f"pass {i}" for i in range(len(labels))])
        self.assertEqual(add_up(read("--per", "draw"), "waves"), int(scene["waves"]))
        self.assertAlmostEqual(add_up(read("--per", "frame"), "L2CacheMissCount") / misses, 1,
                               delta=0.002)

        # A filter's totals share the samples out by another way than the rows do.
        for row in labels[::len(labels) // 5]:
            total, = csv.DictReader(read_output(
                [GPUPROF, "report", path, "--view", "counters", "--format", "csv", "-c",
                 "L2CacheMissCount", "--range", row["name"]]).splitlines())
            self.assertAlmostEqual(float(total["value"]), float(row["L2CacheMissCount"]), places=3)


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""The benchmarks run on tiny inputs, where each checks its answers. No time is judged."""
import os
import sys

import harness
import tap


class Benchmarks(harness.TestCase):
    def assert_rows(self, name, count):
        result = harness.run([sys.executable, harness.SOURCE / "bench/run.py", name,
                              "--scale", "0.001", "--repeats", "1"], os.environ)
        self.assertEqual(result.status, 0, result.stderr)
        if "skipped: " in result.stdout:
            self.skipTest(result.stdout.split("skipped: ")[1].split(" |")[0])
        verdicts = [line.split("|")[-2].strip(" *") for line in result.stdout.splitlines()[2:]]
        self.assertEqual(len(verdicts), count, result.stdout)
        self.assertLessEqual(set(verdicts), {"yes", "no"})

    def test_oa(self):
        self.assert_rows("oa", 2)

    def test_csv(self):
        self.assert_rows("csv", 1)

    def test_spm(self):
        self.assert_rows("spm", 1)

    def test_trace(self):
        self.assert_rows("trace", 3)

    def test_hotspots(self):
        self.assert_rows("hotspots", 3)

    def test_pcs(self):
        self.assert_rows("pcs", 2)

    def test_startup(self):
        self.assert_rows("startup", 7)

    def test_memory(self):
        self.assert_rows("memory", 11)


if __name__ == "__main__":
    tap.main()

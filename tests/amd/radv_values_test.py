# SPDX-License-Identifier: MIT
"""Stock RADV's own capture of a vkcube frame on the virtual navi21, against ours."""
import csv

import harness
import tap
from tools.command import GPUPROF

CUS_PER_ARRAY = 10


class Values(harness.TestCase):
    def read_samples(self, path):
        command = [GPUPROF, "report", "--view", "samples", "--raw", "--format", "csv", path]
        result = harness.run(command, harness.environment(radv=None))
        self.assert_clean(result)
        rows = list(csv.DictReader(result.stdout.splitlines()))
        return {name: [int(row[name]) for row in rows] for name in rows[0] if "@" in name}

    def capture_both(self, radv):
        _, theirs = self.capture_with_radv("navi21", harness.vkcube(6), radv, frame=3)
        command = [GPUPROF, "record", "--frames", 3, "-c", "cache", "-o", "ours.gpuprof", "--",
                   *harness.vkcube(6)]
        self.assert_clean(self.run_on("navi21", command, radv, window=True))
        return self.read_samples(theirs), self.read_samples(self.folder / "ours.gpuprof")

    def check_all_but_tcp(self, theirs, ours):
        for name, values in theirs.items():
            if not name.startswith("TCP:"):
                self.assertTrue(any(values), name)
                self.assertEqual(values, [value & 0xffff for value in ours[name]], name)

    def test_radv_22_streams_one_instance_and_agrees_on_it(self):
        theirs, ours = self.capture_both(harness.DEBIAN_RADV)
        self.assertEqual(set(theirs), {name for name in ours if name.endswith("@0")})
        self.check_all_but_tcp(theirs, ours)
        self.assertEqual(theirs["TCP:0x9@0"], ours["TCP:0x9@0"])

    def test_radv_25_agrees_but_misses_four_cus_in_ten(self):
        theirs, ours = self.capture_both(harness.SECOND_RADV)
        self.assertEqual(set(theirs), set(ours))
        self.check_all_but_tcp(theirs, ours)

        # Its flat indices 0 to 9 reach WGPs 0 to 2 only, as bits 4:2 are the WGP.
        for name in filter(lambda name: name.startswith("TCP:"), ours):
            missed = int(name.split("@")[1]) % CUS_PER_ARRAY >= 6
            self.assertTrue(any(ours[name]), name)
            self.assertEqual(theirs[name], [0] * len(ours[name]) if missed else ours[name], name)


tap.main()

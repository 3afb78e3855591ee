# SPDX-License-Identifier: MIT
"""Traced jobs on every virtual chip, through the driver API."""
import itertools
import json

import harness
import tap

DRIVER = harness.BUILD / "tests/trace/capture/trace_driver"
QUEUES = ("graphics", "compute")
ENGINES = {"vega10": [0, 1, 2, 3], "navi21-harvested": [0, 2, 3], "navi23-harvested": [0, 1],
           "navi31-harvested": [0, 1, 3, 4, 5], "rembrandt": [0]}


class Jobs(harness.TestCase):
    def trace(self, chip, queue, counters, size, groups):
        """What the second job captured, which must be as much as the first."""
        result = self.run_on(chip, [DRIVER, queue, counters, size, groups], radv=None)
        self.assert_clean(result)
        first, second = map(json.loads, result.stdout.splitlines())
        if not any(piece["truncated"] for piece in second["pieces"]):
            self.assertEqual(first["waves"], second["waves"])
        for piece in second["pieces"]:
            self.assertEqual(piece["other_flags"], 0)
            self.assertGreater(piece["ticks"], 0)
        return second

    def test_every_wave_is_traced_alone_and_with_counters(self):
        cases = [*itertools.product(harness.chips(), QUEUES, ["none"]),
                 *itertools.product(harness.counter_chips(), QUEUES, ["Waves"])]
        for chip, queue, counters in cases:
            with self.subTest(chip=chip, queue=queue, counters=counters):
                job = self.trace(chip, queue, counters, 1 << 18, 37)
                self.assertEqual(job["waves"], 37)
                self.assertEqual(job["samples"] > 0, counters != "none")
                self.assertEqual({(piece["truncated"], piece["needed"])
                                  for piece in job["pieces"]}, {(0, 0)})
                if chip in ENGINES:
                    self.assertEqual([piece["se"] for piece in job["pieces"]], ENGINES[chip])

    def test_a_full_buffer_is_kept_and_names_a_size_that_holds_it_all(self):
        groups = 5000
        for chip, queue in itertools.product(harness.chips(), QUEUES):
            counters = "Waves" if queue == "compute" and chip in harness.counter_chips() else "none"
            with self.subTest(chip=chip, queue=queue):
                job = self.trace(chip, queue, counters, 4096, groups)
                self.assertTrue(0 < job["waves"] < groups)
                self.assertEqual({(piece["truncated"], piece["size"]) for piece in job["pieces"]},
                                 {(1, 4096 - 32)})

                needed = max(piece["needed"] for piece in job["pieces"])
                job = self.trace(chip, queue, "none", needed, groups)
                self.assertEqual(job["waves"], groups)
                self.assertFalse(any(piece["truncated"] for piece in job["pieces"]))


tap.main()

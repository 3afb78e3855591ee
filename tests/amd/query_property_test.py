# SPDX-License-Identifier: MIT
"""Queries, through plan, packets, virtual GPU and result, on every chip."""
import math

import harness
import tap

PROGRAM = harness.BUILD / "tests/amd/query_property"
SETS_PER_CHIP = 150
ONE_OF_EACH_KIND = "navi10", "navi21-harvested", "gfx1100", "gfx1201"

# A stream sees whole waves at the instant of a sample, and a query adds them up in every clock.
TOLERANCES = dict.fromkeys(["WavesInFlight", "WaveOccupancy", "WaveOccupancyPct"], 0.05)
# The times can differ by a tick.
TOLERANCES.update(ReadBandwidth=1e-3, WriteBandwidth=1e-3)


class Queries(harness.TestCase):
    def output(self, chip, *arguments):
        result = self.run_on(chip, [PROGRAM, *arguments], radv=None)
        self.assert_clean(result)
        self.assertEqual(result.stderr[:2000], "")
        return result.stdout

    def test_each_counter_has_its_own_value(self):
        for seed, chip in enumerate(harness.counter_chips()):
            with self.subTest(chip):
                self.assertEqual(self.output(chip, seed, "random", SETS_PER_CHIP), "0\n")

    def test_a_broken_plan_is_caught(self):
        # Some go unseen: SDMA has no instance index, and the right counter may be zero too.
        for chip in ONE_OF_EACH_KIND:
            for breakage in "instance", "slot":
                with self.subTest(chip=chip, breakage=breakage):
                    self.assertGreater(int(self.output(chip, 1, "random", 40, breakage)), 34)

    def test_totals_are_those_of_a_stream(self):
        for chip in ONE_OF_EACH_KIND:
            rows = [line.split() for line in self.output(chip, 0, "catalog").splitlines()]
            self.assertGreater(len(rows), 60)
            for name, queried, streamed in rows:
                tolerance = TOLERANCES.get(name, 1e-9)
                with self.subTest(chip=chip, counter=name):
                    self.assertTrue(math.isclose(float(queried), float(streamed),
                                                 rel_tol=tolerance), (queried, streamed))

    def test_refusals_and_flags(self):
        for chip in "gfx1100", "gfx1201":
            self.output(chip, 0, "limits")

    def test_half_a_query_gives_no_result_and_is_a_breach(self):
        result = self.run_on("navi21", [PROGRAM, 0, "halves"], radv=None)
        self.assertEqual(result.status, 0, result.stderr)
        self.assertEqual(len(result.reports), 1, result.reports)
        self.assertIn("the counters are left running", str(result.reports[0]))


tap.main()

# SPDX-License-Identifier: MIT
"""What is particular to Intel's drivers in VK_KHR_performance_query."""
import harness
import tap
from anv_case import AnvCase, drivers_with_raw_queries, stream_events
from intel.common import metrics
from query_case import QueryCase, answers, rows

VK_TIMEOUT = 2

STEPS = "known=CsThreads,VsThreads passes=2 compute batches secondary multiview"
GROUPS = {"compute": [1, 2, 3], "batches": [5], "secondary": [2, 3, 1]}


class Queries(QueryCase, AnvCase):
    def test_chips(self):
        for chip, self.radv in drivers_with_raw_queries():
            with self.subTest(chip=chip, mesa=self.radv):
                result = self.query(chip, STEPS, {**self.validation(), "INTEL_FORCE_PROBE": "*"},
                                    trace=True, metrics=metrics())
                self.assert_valid(result)
                unit = answers(result)["compute"][0]
                self.assertIn(64 / unit, (8, 16, 32))
                expected = {name: [unit * n for n in counts] for name, counts in GROUPS.items()}
                # The first index of each query has the vertex threads of all its views.
                expected["multiview"] = [3 * 24, 0, 0, 4 * 48, 0, 0, 0]
                self.assertEqual(answers(result), expected)
                self.assertEqual(stream_events(result.trace)[-1], "closed")
                self.assertFalse(self.list_our_configs(result))

    def list_our_configs(self, result):
        """Those of the passes that are still with the kernel."""
        changes = [line.words[3:5] for line in result.trace if line.words[:2] == ["#", "config"]]
        last = {guid: change for change, guid in changes if guid.startswith("uuid=67707570")}
        self.assertTrue(last)
        return [guid for guid, change in last.items() if change == "added"]

    def test_driver_without_raw_queries_keeps_what_it_has(self):
        for chip, self.radv in [("hsw", harness.DEBIAN_MESA), ("dg2", harness.DEBIAN_MESA),
                                ("lnl", harness.SECOND_MESA)]:
            with self.subTest(chip):
                result = self.query(chip, "list", {"INTEL_FORCE_PROBE": "*"}, metrics=metrics())
                self.assertEqual("left to the driver" in result.stderr, chip == "lnl")
                stock = self.query(chip, "list", {"INTEL_FORCE_PROBE": "*", "GPUPROF": 0})
                self.assertEqual((result.status, rows(result, "counter")),
                                 (stock.status, rows(stock, "counter")))

    def test_another_profiler(self):
        for chip, self.radv in [("tgl", harness.DEBIAN_MESA), ("tgl-xe", harness.SECOND_MESA)]:
            result = self.query(chip, "known=CsThreads compute", inject="oa_busy=1")
            self.assertIn("another profiler", result.stderr)
            self.assertIn(f"gave {VK_TIMEOUT}", result.stderr)


if __name__ == "__main__":
    tap.main()

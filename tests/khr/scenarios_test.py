# SPDX-License-Identifier: MIT
"""VK_KHR_performance_query: work with known answers, and the rules around it."""
import harness
import tap
from query_case import VK_QUERIES, QueryCase, answers, metrics_for, rows
from tools.backend_case import messages

# In units of work.
DISPATCHES = {"compute": [1, 2, 3], "reset": [4, 2, 3], "batches": [5], "semaphores": [2, 7],
              "pools": [3, 4], "stride": [1, 6], "secondary": [2, 3, 1], "indexed": [8],
              "late": [9]}
# Under multiview the first index has the total: 3 views of 1 unit, then 4 views of 2.
DRAWS = {"graphics": [1, 2], "multiview": [3, 0, 0, 8, 0, 0, 0], "rendering": [3, 0, 0]}
RULES = ["enumerate", "names", "timestamps", "lock", "plain-device"]
# These do what the specification discourages, and validation reports.
DARING = ("stride", "plain-device")

GENERIC, PERCENTAGE, NANOSECONDS, BYTES, BYTES_PER_SECOND = range(5)
HERTZ, CYCLES = 9, 10
COMMAND_SCOPE, FLOAT64, IMPACTS_AND_IS_IMPACTED = 2, 5, 3


class Scenarios:
    """A subclass names the chip, its known counters, and their counts for a unit of work."""

    def check_scenarios(self, env, family=0, is_patient=False):
        expected = {name: [self.per_group * units for units in values]
                    for name, values in DISPATCHES.items()}
        if family == 0:
            expected |= {name: [self.per_draw * units for units in values]
                         for name, values in DRAWS.items()}
        names = [*expected, *RULES]
        if is_patient:
            names = ["patient", *(name for name in names if name not in DARING)]
            del expected["stride"]
        steps = f"family={family} known={self.known} passes=3 {' '.join(names)}"
        result = self.query(self.chip, steps, env, metrics=metrics_for(self.chip))
        self.assert_valid(result)
        self.assertGreaterEqual(int(rows(result, "passes")[0][0]), 3)
        self.assertEqual(answers(result), expected)
        self.assertEqual([line for line in messages(result) if "flagged" not in line], [])

    def test_validation_below(self):
        self.check_scenarios(self.validation())

    def test_validation_above(self):
        self.check_scenarios(self.validation_above(), is_patient=True)

    def test_misuse(self):
        result = self.query(self.chip, f"known={self.known} misuse compute", self.validation())
        self.assert_valid(result)
        self.assertEqual(answers(result), {"compute": [self.per_group * n for n in (1, 2, 3)]})
        for part in ["there is no counter", "but the pool has 2", "is not active", "still active",
                     "without the profiling lock", "its pool was destroyed", "pass 1 is"]:
            self.assertEqual(sum(part in line for line in messages(result)), 1, part)

    def test_device_loss(self):
        result = self.query(self.chip, f"known={self.known} lose", inject="lose_device=6")
        self.assertEqual(result.status, 0, result.stderr)
        self.assertNotIn("gave up", result.stderr)


class Radv(Scenarios, QueryCase):
    chip, known, per_group, per_draw = "navi21", "Waves", 1, 3

    def test_compute_queue(self):
        self.check_scenarios({}, family=1)


class SecondRadv(Radv):
    """This driver has no version of its own for this chip."""
    chip, radv = "gfx1100", harness.SECOND_RADV


class Anv(Scenarios, QueryCase):
    chip, known, per_group, per_draw = "tgl", "CsThreads,VsThreads", 4, 24


class SecondAnv(Anv):
    radv = harness.SECOND_MESA


class AnvStall(QueryCase):
    def test_fence_outlives_a_run_that_is_given_up(self):
        result = self.query("tgl", "known=CsThreads stalled", self.validation())
        self.assert_valid(result)
        self.assertEqual(answers(result), {"stalled": [3 * Anv.per_group]})
        self.assertIn("had not ended when it ran again", result.stderr)


class Counters(QueryCase):
    def list_counters(self, chip, **options):
        result = self.query(chip, "list", metrics=metrics_for(chip), **options)
        self.assert_clean(result)
        found = rows(result, "counter")
        for column in (0, 5):
            self.assertEqual(len({row[column] for row in found}), len(found))
        self.assertEqual({tuple(map(int, row[2:5])) for row in found},
                         {(COMMAND_SCOPE, FLOAT64, IMPACTS_AND_IS_IMPACTED)})
        return {row[0]: row for row in found}

    def test_units(self):
        for chip, units in [
            ("navi21", {"Waves": GENERIC, "L2CacheHit": PERCENTAGE, "FetchSize": BYTES}),
            ("tgl", {"GpuTime": NANOSECONDS, "GpuCoreClocks": CYCLES, "EuActive": PERCENTAGE,
                     "AvgGpuCoreFrequency": HERTZ}),
        ]:
            counters = self.list_counters(chip)
            self.assertEqual({name: int(counters[name][1]) for name in units}, units)

    def test_counter_file(self):
        """Its counters come in Vulkan's units, and move no other's UUID."""
        (self.folder / "mine").write_text(
            f"Twice = 2 * Waves\n  unit: us\n  description: {'é' * 200}\n"
            "Rate = Waves\n  unit: GB/s\n", encoding="utf-8")
        plain = self.list_counters("navi10")
        counters = self.list_counters("navi21", counter_file="mine")
        self.assertEqual(counters["Waves"][5], plain["Waves"][5])
        self.assertEqual(counters["Twice"][7], "é" * 127)
        self.assertEqual([int(counters[name][1]) for name in ("Twice", "Rate")],
                         [NANOSECONDS, BYTES_PER_SECOND])

        result = self.query("navi21", "known=Twice,Rate chosen", counter_file="mine")
        self.assertEqual([float(row[1]) for row in rows(result, "chosen")], [6e3, 3e9])

    def test_bad_counter_file(self):
        (self.folder / "mine").write_text("Broken = (\n")
        result = self.query("navi21", "known=Waves compute", counter_file="mine")
        self.assertEqual(answers(result), {"compute": [1, 2, 3]})
        self.assertRegex(messages(result)[0], "mine:1.*left out")

    def test_wait_for_nothing(self):
        self.assert_says(self.query("navi21", "known=Waves vain"), "gave up waiting for query 0")


class Ownership(QueryCase):
    STEPS = "known=Waves compute plain-device late"

    def test_no_capture_and_one_doubt(self):
        self.assert_says(self.query("navi21", self.STEPS), "simulated", "Waves")
        self.assertEqual(self.files(), [])

    def test_trigger(self):
        result = self.query("navi21", self.STEPS, submits="0-1")
        self.assert_clean(result)
        self.assertEqual(answers(result), {"compute": [1, 2, 3], "late": [9]})
        self.assertEqual(len(messages(result)), 2, result.stderr)
        self.assertIn("not profiling: the program enables VK_KHR_performance_query",
                      messages(result)[0])
        self.assertEqual(self.files(), [])

    def test_record(self):
        result = self.gpuprof("record", "--sim", "navi21", "--", VK_QUERIES, "list")
        self.assertEqual((result.status, self.files()), (1, []))
        (message,) = messages(result)
        self.assertIn("owns the counters", message)


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""Random counter sets, through plan, packets, virtual GPU and decode, on every chip."""
import harness
import tap

PROGRAM = harness.BUILD / "tests/amd/spm_property"
SETS_PER_CHIP = 100 if harness.SANITIZER else 2000


class RandomSets(harness.TestCase):
    def count_wrong_sets(self, chip, *arguments):
        result = self.run_on(chip, [PROGRAM, *arguments], radv=None)
        self.assert_clean(result)
        return int(result.stdout), result.stderr[:2000]

    def test_each_counter_has_its_own_value(self):
        for seed, chip in enumerate(harness.counter_chips()):
            with self.subTest(chip):
                self.assertEqual(self.count_wrong_sets(chip, seed, SETS_PER_CHIP), (0, ""))

    def test_a_broken_plan_is_caught(self):
        # A few go unseen: those where the right and the wrong counter both stay at zero.
        for chip in "navi10", "navi21-harvested", "gfx1100", "gfx1201":
            for breakage in "wire", "instance", "parity":
                with self.subTest(chip=chip, breakage=breakage):
                    wrong, _ = self.count_wrong_sets(chip, 1, 100, breakage)
                    self.assertGreater(wrong, 85)


tap.main()

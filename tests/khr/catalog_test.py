# SPDX-License-Identifier: MIT
"""Every counter has the same value alone as in a pool of all, whose passes run shuffled."""
import harness
import tap
from query_case import QueryCase, metrics_for, rows

# No stock driver has queries on these.
WITHOUT_OA = ("hsw", "ptl")


class Catalog(QueryCase):
    radv = harness.SECOND_MESA

    def test_alone_and_together(self):
        for chip in harness.counter_chips() + harness.intel_chips():
            if chip in WITHOUT_OA:
                continue
            with self.subTest(chip):
                result = self.query(chip, "together alone", metrics=metrics_for(chip))
                self.assert_clean(result)
                together, alone = ({name: value for name, value, _ in rows(result, kind)}
                                   for kind in ("together", "alone"))
                self.assertGreater(int(rows(result, "together")[0][2]), 1)
                self.assertGreater(len(set(alone.values())), 5)
                self.assertEqual(alone.keys(), together.keys())
                self.assertEqual({name: (value, together[name]) for name, value in alone.items()
                                  if value != together[name]}, {})


if __name__ == "__main__":
    tap.main()

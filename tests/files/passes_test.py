# SPDX-License-Identifier: MIT
"""A stored capture of two passes: three submits on the virtual navi21, each of three dispatches."""
import random
from pathlib import Path

import tap
from files.formats import build_capture, capture_chunks, patch
from tools import command
from tools.command import column

STORED = Path(__file__).with_name("passes.gpuprof")
CHUNKS = capture_chunks(STORED.read_bytes())
PASS, RANGE = 16, 17


class Stored(command.TestCase):
    def test_every_row_has_every_counter(self):
        rows = self.rows("ranges", STORED)
        self.assertEqual(column(rows, "Waves"), ["1", "2", "3"] * 3)
        self.assertEqual(column(rows, "groups_x"), ["1", "2", "3"] * 3)
        self.assertEqual(column(rows, "submit"), list("000111222"))
        self.assertEqual(column(rows, "L2CacheHit"), column(rows, "L2CacheHit")[:3] * 3)
        self.assertEqual({(row["kind"], row["flags"]) for row in rows},
                         {("dispatch", "simulated|multipass")})

    def test_only_borrowed_values_are_flagged(self):
        rows = self.rows("samples", "-c", "Waves", STORED)
        self.assertEqual(["multipass" in row["flags"] for row in rows],
                         [False] * 3 + [True] * 3 + [False] * 3)

    def test_totals_are_of_all_turns(self):
        self.assertEqual(self.totals(STORED)["Waves"], "18")
        raw = self.totals("--raw", "-c", "Waves", STORED)
        self.assertEqual(list(raw), [f"SQ:0x4@{engine}" for engine in range(4)])
        self.assertAlmostEqual(sum(map(int, raw.values())), 18, delta=2)

    def test_refusals(self):
        self.assert_refused(["report", STORED, "-c", "L0CacheHit"], 2, "was not captured")
        self.assert_refused(["export", STORED, "-o", "a.rgp"], 1, "not the results of queries")

    def test_a_pass_without_a_turn_is_reported(self):
        late = [chunk for chunk in CHUNKS if chunk.type == RANGE][3:] + CHUNKS[-1:]
        name = self.write(build_capture(chunk for chunk in CHUNKS if chunk not in late))
        self.assertIn("1 of its 2 passes", self.gpuprof("report", name).stderr)
        for row in self.rows("ranges", name):
            self.assertIn("", [row["L2CacheHit"], row["ReadBandwidth"]])
            self.assertIn("multipass", row["flags"])

    def test_a_missing_pass_leaves_the_other(self):
        name = self.write(build_capture(chunk for chunk in CHUNKS if chunk.type != PASS))
        self.assertEqual(column(self.rows("ranges", name, status=1), "Waves"), ["1", "2", "3"] * 2)

    def test_nonsense_under_sound_checksums(self):
        generator = random.Random(5)
        for _ in range(60):
            chunks = list(CHUNKS)
            index = generator.randrange(4, len(chunks) - 1)
            data = chunks[index].data
            offset = 4 * generator.randrange(min(len(data), 440) // 4)
            value = generator.choice([0, 1, 3, 5000, 0xffffffff])
            chunks[index] = chunks[index]._replace(data=patch(data, offset, "I", value))
            self.gpuprof("report", self.write(build_capture(chunks)), status=(0, 1))


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""Reading other tools' .rgp files."""
import random
import re

import harness
import tap
from files.formats import (BYTES, ITEMS, PERCENT, Record, asic_info, build_rgp, derived_db, patch,
                           rgp_chunk, rgp_chunks, spm_db)
from tools import command
from tools.command import column

TIMESTAMPS = [1000, 1200, 1500]
GL2C = 0x26
L2 = [(GL2C, event, instance, "H", values) for instance in range(16)
      for event, values in [(3, [10, 0, 90]), (0x2b, [5, 0, 9])]]
RAW = spm_db(TIMESTAMPS, L2)
CPU = rgp_chunk(7, (0, 0), bytes(96))

# As Mesa writes it: a percentage of nothing is 0.
DERIVED = derived_db(
    TIMESTAMPS,
    [Record("Cache", members=[0, 1]), Record("Memory (bytes)", members=[2])],
    [Record("L1 cache hit", "About L1", PERCENT, [0, 1], [0, 100, 100]),
     Record("L2 cache hit", "About L2", PERCENT, [2, 3], [50, 0, 90]),
     Record("Fetch size", "", BYTES, [], [64, 0, 4096])],
    [Record(name, usage=ITEMS, values=values) for name, values in
     [("Requests", [2, 1, 1]), ("Hits", [0, 1, 1]),
      ("Requests", [10, 0, 90]), ("Hits", [5, 0, 81])]])


class Reference(command.TestCase):
    def test_conformance(self):
        self.assertEqual(self.conformance("rgp"), [])

    def test_chunks_are_listed(self):
        tables = sorted(harness.reference("reference/amd").glob("*/*/radv-capture.expected.tsv"))
        self.assertTrue(tables)
        for table in tables:
            summary = self.gpuprof("report", table.with_name("radv-capture.rgp")).stdout
            self.assertEqual(
                [(kind, version, offset, size) for kind, version, size, offset
                 in re.findall(r"type (\d+), version (\S+), (\d+) bytes at offset (\d+)", summary)],
                re.findall(r"chunk type (\d+) version (\S+) offset (\d+) size (\d+)",
                           table.read_text()))

    def test_hit_rates_are_lost_where_radv_samples_one_instance(self):
        for version, lost in [("22.3.6", True), ("25.0.7", False)]:
            rows = self.rows("counters", harness.reference(
                f"reference/amd/mesa-{version}/navi21/radv-capture.rgp"))
            self.assertEqual(column(rows, "counter"), [
                f"{cache}CacheHit" for cache in ["Inst", "Scalar", "L0", "L1", "L2"]])
            self.assertEqual({"lost" in flags for flags in column(rows, "flags")}, {lost})


class Raw(command.TestCase):
    def test_both_versions(self):
        for version in [(1, 3), (2, 0)]:
            name = self.write(build_rgp(asic_info(), spm_db(TIMESTAMPS, L2, version)))
            self.assertEqual([list(row.values()) for row in self.rows("samples", name)],
                             [["0", "", "50"], ["2000", "", ""], ["5000", "", "90"]])
            self.assertEqual(self.totals(name, "-c", "L2CacheHit,GL2C:0x2b"),
                             {"L2CacheHit": "86", "GL2C:0x2b": "224"})

    def test_wide_saturated_repeated_and_unknown_counters(self):
        counters = [(6, 4, 0, "I", [70000, 65535, 1]), (GL2C, 3, 1, "H", [1, 2, 65535]),
                    (6, 4, 0, "I", [9, 9, 9]), (99, 1, 0, "H", [1, 1, 1])]
        name = self.write(build_rgp(asic_info(), spm_db(TIMESTAMPS, counters)))
        self.assertEqual([list(row.values()) for row in self.rows("counters", "--raw", name)],
                         [["SQ:0x4@0", "135536", "items", ""],
                          ["GL2C:0x3@1", "65538", "items", "saturated"],
                          ["BLOCK99:0x1@0", "3", "items", ""]])

    def test_an_unsupported_chip_has_chunks_and_raw_values(self):
        name = self.write(build_rgp(asic_info(3, 0x67df, b"POLARIS10"), RAW))
        done = self.gpuprof("report", name)
        self.assertIn("not supported", done.stderr)
        self.assertRegex(done.stdout, "(?s)POLARIS10.*GL2C:0x3@15 +100.*SPM DB")
        self.assertIn("--raw", self.gpuprof("report", name, "-c", "Waves", status=2).stderr)

    def test_unknown_chunks_are_listed_and_skipped(self):
        name = self.write(build_rgp(rgp_chunk(77, (3, 1), b"odd"), asic_info(), RAW))
        self.assertRegex(self.gpuprof("report", name).stdout,
                         "unknown +type 77, version 3.1, 19 bytes at offset 56, skipped")
        self.assertEqual(self.totals(name), {"L2CacheHit": "86"})

    def test_a_file_without_counters(self):
        name = self.write(build_rgp(CPU, asic_info()))
        self.assertRegex(self.gpuprof("report", name).stdout, "Samples +none")
        self.assert_refused(["report", name, "--view", "samples"], 1, "holds no counters")

    def test_other_containers_are_refused(self):
        for magic in [b"AMD_RDF ", b"RTA_DATA"]:
            self.assert_refused(["report", self.write(magic + bytes(24))], 1, "RDF")
        self.assert_refused(["report", self.write(b"PK\3\4" + bytes(99))], 1, "not a capture")
        self.assert_refused(["report", self.write(patch(build_rgp(), 4, "I", 2))], 1, "version 2.6")


class Derived(command.TestCase):
    def setUp(self):
        super().setUp()
        self.name = self.write(build_rgp(asic_info(), DERIVED))

    def test_samples(self):
        rows = self.rows("samples", self.name)
        self.assertEqual(column(rows, "L1 cache hit"), ["0", "100", "100"])
        self.assertEqual(column(rows, "L2 cache hit"), ["50", "", "90"])
        self.assertEqual(column(rows, "time_ns"), ["0", "2000", "5000"])

    def test_a_total_is_the_ratio_of_totals(self):
        self.assertEqual(self.totals(self.name),
                         {"L1 cache hit": "50", "L2 cache hit": "86", "Fetch size": "4160"})

    def test_raw_adds_the_components(self):
        totals = self.totals(self.name, "--raw")
        self.assertEqual((totals["L1 cache hit: Hits"], totals["L2 cache hit: Hits"]), ("2", "86"))

    def test_choosing_by_name_or_group(self):
        self.assertEqual(list(self.totals(self.name, "-c", "fetch SIZE, cache")),
                         ["Fetch size", "L1 cache hit", "L2 cache hit"])
        self.assert_refused(["report", self.name, "-c", "Waves"], 2, "Waves", "L2 cache hit")

    def test_choosing_a_quoted_name(self):
        stored = derived_db(TIMESTAMPS, [], [Record(name, usage=ITEMS, values=[1, 2, 3])
                                             for name in ["reads, 32B", "other", "plain"]], [])
        for databases in [[stored], [RAW, stored]]:
            name = self.write(build_rgp(asic_info(), *databases))
            self.assertEqual(self.totals(name, "-c", '"reads, 32B","plain"'),
                             {"reads, 32B": "6", "plain": "6"})

    def test_summary(self):
        self.assertRegex(self.gpuprof("report", self.name).stdout,
                         r"L2 cache hit +86 % +▁·█ .*\n\nBandwidth\n +Fetch size +4.16 kB")

    def test_beside_raw_values(self):
        name = self.write(build_rgp(asic_info(), RAW, DERIVED))
        self.assertEqual(self.totals(name), self.totals(name, "-c", "cache,Fetch size"))
        self.assertEqual(self.totals(name, "-c", "L2CacheMissCount"), {"L2CacheMissCount": "224"})


class Damaged(command.TestCase):
    DATA = build_rgp(CPU, asic_info(), rgp_chunk(6, (0, 0), bytes(range(101))), RAW, DERIVED)
    CHUNKS = rgp_chunks(DATA)

    def assert_raw_is_read(self, name):
        self.assertEqual(self.totals(name, "--raw", status=[0, 1])["GL2C:0x3@15"], "100")

    def test_cut_at_every_edge(self):
        for chunk in self.CHUNKS:
            for extra in [0, 1, 15, 16, len(chunk.data) - 1]:
                with self.subTest(chunk=chunk.offset, extra=extra):
                    name = self.write(self.DATA[:chunk.offset + extra])
                    done = self.gpuprof("report", name, status=int(extra > 0))
                    self.assertEqual(re.findall(r"chunk at offset (\d+): .*ends", done.stderr),
                                     [str(chunk.offset)] * (extra > 0))
                    if chunk == self.CHUNKS[-1]:
                        self.assert_raw_is_read(name)

    def test_values_that_resemble_a_header_are_none(self):
        # SQTT data of 32 bytes, and then something whose size fits.
        values = [2, 0, 32, 0, 9, 9, 9, 9, 77, 5, 20, 0, 1, 1, 1, 1, 1, 1]
        raw = spm_db(range(1, len(values) + 1), [(6, 4, 0, "I", values)])
        for rest in [DERIVED[:9], DERIVED[:99], b"\xff" * 99]:
            name = self.write(build_rgp(asic_info(), raw, rest))
            self.assertEqual(self.totals(name, "--raw", status=1), {"SQ:0x4@0": str(sum(values))})

    def test_a_wrong_size_loses_no_chunk(self):
        for chunk in self.CHUNKS:
            for size in [0, 8, -1, 2**31 - 1, len(chunk.data) + 30]:
                with self.subTest(chunk=chunk.offset, size=size):
                    name = self.write(patch(self.DATA, chunk.offset + 8, "i", size))
                    done = self.gpuprof("report", name, status=1)
                    self.assertEqual(re.findall(r"chunk at offset (\d+): .*size", done.stderr),
                                     [str(chunk.offset)])
                    self.assertRegex(done.stdout, "(?s)navi21.*L2 cache hit +86 %")
                    self.assert_raw_is_read(name)

    def test_nonsense_in_a_database_leaves_the_other(self):
        raw, derived = self.CHUNKS[-2:]
        info, group = 40 + 24, 44 + 24
        for chunk, offset, value, reason in [
                (raw, 4, 3 << 16, "version is 3.0"), (raw, 20, 4, "impossible sizes"),
                (raw, 24, 2**32 - 1, "too few for its timestamps"), (raw, 28, 2**31, "the limit"),
                (raw, info + 12, 2**32 - 2, "outside"), (raw, info + 16, 3, "values of 3 bytes"),
                (derived, 24, 2**29, "too few"), (derived, 32, 2**32 - 1, "over 2048"),
                (derived, group, 0, "too short"), (derived, group + 8, 2**32 - 1, "too short"),
                (derived, group + 25, 3, "does not exist")]:
            with self.subTest(reason=reason):
                name = self.write(patch(self.DATA, chunk.offset + offset, "I", value))
                done = self.gpuprof("report", name, status=1)
                self.assertRegex(done.stderr, f"SPM DB chunk at offset {chunk.offset}: .*{reason}")
                self.assertRegex(done.stdout, "L2 ?[Cc]ache ?[Hh]it +86 %.*lost")

    def test_without_asic_info_time_is_unknown(self):
        rows = self.rows("samples", self.write(build_rgp(RAW)))
        self.assertEqual(column(rows, "time_ns"), [""] * 3)

    def test_random_nonsense_never_crashes(self):
        generator = random.Random(2)
        for _ in range(300):
            chunk = generator.choice(self.CHUNKS)
            offset = chunk.offset + generator.randrange(min(len(chunk.data), 480) - 3)
            value = generator.choice([0, 1, 2**31, 2**32 - 1, generator.getrandbits(32)])
            self.gpuprof("report", self.write(patch(self.DATA, offset, "I", value)),
                         *generator.choice([[], ["--raw"], ["-c", "L2CacheHit"]]), status=[0, 1, 2])


if __name__ == "__main__":
    tap.main()

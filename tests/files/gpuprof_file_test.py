# SPDX-License-Identifier: MIT
"""A stored .gpuprof file: whole, cut, corrupted, and with sound checksums over nonsense."""
import random
import re
import struct

import harness
import tap
from files import formats
from files.formats import VERSION_1, VERSION_2, Chunk, build_capture, edit_capture, patch
from tools import command
from tools.command import column

DATA = VERSION_1.read_bytes()
CHUNKS = formats.stored_chunks()
JOBS = [chunk for chunk in CHUNKS if chunk.type == formats.SAMPLES]
WAVES = ["5", "0", "7", "0"]


def flip(offset):
    return patch(DATA, offset, "B", DATA[offset] ^ 0x10)


class Whole(command.TestCase):
    def test_totals(self):
        self.assertEqual(self.totals(VERSION_1), {
            "Imbalance": "1.0252752454354606", "RequestRate": "25337236152.789787",
            "L2CacheHit": "84.38920866862027", "Waves": "36", "WavesInFlight": "1548"})

    def test_samples(self):
        rows = self.rows("samples", VERSION_1)
        self.assertEqual(column(rows, "Waves"), WAVES * 3)
        self.assertEqual(column(rows, "time_ns")[3:5], ["65530", "641070"])
        self.assertEqual(set(column(rows, "flags")), {"simulated"})

    def test_the_format_is_as_documented(self):
        self.assertEqual(build_capture(CHUNKS), DATA)
        rows = self.rows("samples", "--raw", VERSION_1)
        self.assertEqual({name: list(map(int, column(rows, name))) for name in list(rows[0])[2:]},
                         formats.capture_columns(CHUNKS))

    def test_unknown_chunks_are_skipped(self):
        data = build_capture(part for chunk in CHUNKS for part in [Chunk(77, 0, b"new"), chunk])
        self.assertEqual(self.rows("samples", self.write(data)), self.rows("samples", VERSION_1))

    def test_the_versions_differ_only_in_their_checksums(self):
        data = VERSION_2.read_bytes()
        self.assertEqual(build_capture(CHUNKS, 2), data)
        self.assertEqual(self.rows("samples", VERSION_2), self.rows("samples", VERSION_1))
        self.assertEqual(self.totals(VERSION_2), self.totals(VERSION_1))
        for wrong in [patch(data, 8, "I", 1), patch(DATA, 8, "I", 2)]:
            self.assertIn("checksum", self.gpuprof("report", self.write(wrong), status=1).stderr)

    def test_a_capture_of_each_version_is_stored_and_read_whole(self):
        header = (harness.SOURCE / "src/common/capture/file.h").read_text()
        for version in range(1, int(re.search(r"GP_FILE_VERSION (\d+)", header)[1]) + 1):
            path = VERSION_1.with_name(f"version{version}.gpuprof")
            self.assertEqual(path.read_bytes()[8], version)
            self.assertEqual(self.gpuprof("report", path).stderr, "")
            self.assertEqual(column(self.rows("samples", path), "Waves"), WAVES * 3)

    def test_a_later_version_is_refused(self):
        self.assert_refused(["report", self.write(patch(DATA, 8, "I", 3))], 1, "version 3")

    def test_another_vendor_leaves_the_raw_values(self):
        name = self.write(edit_capture({formats.CHIP: lambda data: patch(data, 0, "16s", b"acme")}))
        self.assertIn("does not support acme", self.gpuprof("report", name).stderr)
        self.assertEqual(self.rows("samples", name), self.rows("samples", "--raw", VERSION_1))


class Damaged(command.TestCase):
    def test_cut_at_every_edge(self):
        for chunk in CHUNKS:
            for extra in [0, 1, 23, 24, 23 + len(chunk.data)]:
                with self.subTest(chunk=chunk.offset, extra=extra):
                    name = self.write(DATA[:chunk.offset + extra])
                    done = self.gpuprof("report", name, status=int(extra > 0))
                    self.assertIn("truncated", done.stdout)
                    self.assertEqual(f"offset {chunk.offset}: the file ends" in done.stderr,
                                     extra > 0)
                    if chunk.offset >= JOBS[0].offset:
                        rows = self.rows("samples", name, status=done.returncode)
                        whole = sum(job.offset < chunk.offset for job in JOBS)
                        self.assertEqual(column(rows, "Waves"), WAVES * whole)
                        self.assertEqual(column(rows, "flags"), ["simulated|truncated"] * 4 * whole)

    def test_cut_in_the_header(self):
        for size in [0, 1, 8, 15]:
            self.assert_refused(["report", self.write(DATA[:size])], 1)

    def test_a_flipped_bit_costs_only_its_chunk(self):
        wanted = formats.capture_columns(CHUNKS)["GL2C:0x3@5"]
        for chunk in CHUNKS:
            for place in [0, 4, 8, 16, 20, 24, 23 + len(chunk.data)]:
                with self.subTest(chunk=chunk.offset, place=place):
                    name = self.write(flip(chunk.offset + place))
                    reason = "header is corrupt" if place < 24 else "checksum is wrong"
                    self.assertIn(f"chunk at offset {chunk.offset}: its {reason}",
                                  self.gpuprof("report", name, status=1).stderr)
                    if chunk.type == formats.LAYOUT:
                        continue
                    rows = self.rows("samples", "--raw", name, status=1)
                    self.assertEqual(list(map(int, column(rows, "GL2C:0x3@5"))),
                                     [value for index, value in enumerate(wanted)
                                      if JOBS[index // 4] != chunk])
                    self.assertTrue(all("lost" in flags for flags in column(rows, "flags")))

    def test_without_its_catalog_it_has_the_built_in_counters(self):
        catalog = next(chunk for chunk in CHUNKS if chunk.type == formats.CATALOG)
        name = self.write(flip(catalog.offset + 99))
        self.assertEqual(self.totals(name, status=1)["Waves"], "36")

    def test_a_missing_chunk_is_noticed(self):
        name = self.write(build_capture(chunk for chunk in CHUNKS if chunk != JOBS[1]))
        self.assertIn("counts 12 samples, but the file has 8",
                      self.gpuprof("report", name, status=1).stderr)

    def test_nonsense_with_sound_checksums(self):
        for kind, offset, value, reason in [
                (formats.LAYOUT, 12, 0, "too small"),
                (formats.LAYOUT, 16, 0xfffffffc, "too small"),
                (formats.LAYOUT, 24, 5000, "too short for its signals"),
                (formats.LAYOUT, 24, 0x40000000, "16384 signals"),
                (formats.LAYOUT, 32 + 24, 0xffffffff, "outside the sample"),
                (formats.LAYOUT, 32 + 32, 0x0404, "malformed"),
                (formats.SAMPLES, 76, 0x80000004, "size is not that of its samples")]:
            with self.subTest(reason=reason):
                edits = {kind: lambda data: patch(data, offset, "I", value)}
                name = self.write(edit_capture(edits))
                self.assertIn(reason, self.gpuprof("report", name, status=1).stderr)

    def test_much_damage_is_counted_but_not_all_listed(self):
        name = self.write(build_capture(CHUNKS + [Chunk(formats.GAP, 0, b"")] * 1000))
        done = self.gpuprof("report", name, status=1)
        self.assertIn("968 more", done.stdout)
        self.assertEqual(len(done.stderr.splitlines()), 33)

    def test_random_nonsense_never_crashes(self):
        generator = random.Random(1)

        def scramble(data):
            offset = generator.randrange(min(len(data), 200) // 4) * 4
            value = generator.choice([0, 1, 255, 2**31, 2**32 - 1, generator.getrandbits(32)])
            return data[:offset] + struct.pack("<I", value) + data[offset + 4:]

        for _ in range(150):
            name = self.write(edit_capture({generator.choice(CHUNKS).type: scramble}))
            self.gpuprof("report", name, status=[0, 1])
            self.gpuprof("export", name, "-o", "out.rgp", "--force", status=[0, 1])


if __name__ == "__main__":
    tap.main()

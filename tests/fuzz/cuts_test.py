# SPDX-License-Identifier: MIT
"""A file that is cut at a chunk's edge, or a byte off it, keeps what precedes the cut and says so.

One command reads all the cuts of a file, each of which is named after its size.
"""
import collections
import itertools
import struct

import tap
from files import formats
from fuzz import corpus, inputs
from intel.files import oa
from pcs.files import pc_csv_test
from tools import command

SQTT_DATA = 2
EXPORTED_BREAK = 0x47500004

# What a cut gives: its rows, whether all are flagged for it, and whether a message names it.
Cut = collections.namedtuple("Cut", "size rows is_flagged is_named")


def count_pairs(runs):
    """Each item is a number of reports, and whether they start a run."""
    total, has_report = 0, False
    for count, starts_run in runs:
        has_report &= not starts_run
        total += max(count - (not has_report), 0)
        has_report |= count > 0
    return total


def count_samples(chunks):
    return sum(struct.unpack_from("<I", chunk.data, 76)[0]
               for chunk in chunks if chunk.type == formats.SAMPLES)


def count_reported_pairs(chunks):
    return count_pairs(struct.unpack_from("<4x2I", chunk.data)[::-1]
                       for chunk in chunks if chunk.type == oa.REPORTS)


def count_ranges(chunks):
    return sum(chunk.type in (oa.RESULT, inputs.RANGE) for chunk in chunks)


def count_pc_records(chunks):
    """A stochastic record must have its valid bit."""
    return sum(not chunk.data[72] or chunk.data[start + 36] & 1
               for chunk in chunks if chunk.type == inputs.RECORDS
               for start in range(96, len(chunk.data), 64))


def without(rows, *names):
    return [{name: value for name, value in row.items() if name not in ("flags", "file", *names)}
            for row in rows]


class Cuts(command.TestCase):
    def read(self, names, view, *args, status):
        done = self.gpuprof("report", *names, "--view", view, "--format", "csv", *args,
                            status=status, env={"GPUPROF_LLVM": "none"})
        return command.parse_csv(done.stdout), done.stderr

    def cut(self, data, edges, extension, *view):
        """Returns the whole file's rows, and a Cut for each size."""
        whole, _ = self.read([self.write(data, f"whole.{extension}")], *view, status=0)
        self.assertTrue(whole)
        self.assertNotIn("truncated", whole[0]["flags"])

        sizes = sorted({size for edge in [*edges, len(data)] for size in range(edge - 1, edge + 2)
                        if 0 < size < len(data)})
        names = [self.write(data[:size], f"cut{size}.{extension}") for size in sizes]
        rows, messages = self.read([f"whole.{extension}", *names], *view, status=1)
        cuts = []
        for size, name in zip(sizes, names):
            own = [row for row in rows if row["file"] == name]
            cuts.append(Cut(size, own, bool(own) and all(
                {"truncated", "lost"} & set(row["flags"].split("|")) for row in own),
                name in messages))
        return whole, cuts

    def assert_start(self, cut, whole, count, *ignored):
        self.assertEqual(without(cut.rows, *ignored), without(whole[:count], *ignored), cut.size)

    def cut_capture(self, path, *view):
        """Also gives the chunks before each cut."""
        data = path.read_bytes()
        chunks = formats.capture_chunks(data)
        edges = [chunk.offset for chunk in chunks]
        whole, cuts = self.cut(data, edges, "gpuprof", *view)
        for cut in cuts:
            self.assertTrue(cut.is_named or cut.size in edges, cut.size)
            self.assertTrue(all("truncated" in row["flags"] for row in cut.rows), cut.size)
            yield whole, cut, [chunk for chunk in chunks
                               if chunk.offset + 24 + len(chunk.data) <= cut.size]

    def test_captures(self):
        # Without the closing pair of clocks, CPU times are extrapolated.
        for path, count, *ignored in [
            (formats.VERSION_1, count_samples), (formats.VERSION_2, count_samples),
            (formats.TRACED, count_samples), (oa.STREAM, count_reported_pairs, "cpu_ns"),
            (oa.QUERIES, count_ranges),
        ]:
            with self.subTest(path.name):
                for whole, cut, chunks in self.cut_capture(path, "samples"):
                    self.assert_start(cut, whole, count(chunks), *ignored)

    def test_pc_samples(self):
        for whole, cut, chunks in self.cut_capture(inputs.PC_SAMPLES, "samples"):
            self.assert_start(cut, whole, count_pc_records(chunks))

    def test_passes(self):
        """A range takes the other pass's values from another turn, which the cut may take."""
        for whole, cut, chunks in self.cut_capture(inputs.PASSES, "ranges"):
            self.assertEqual(len(cut.rows), count_ranges(chunks))
            for row, original in zip(without(cut.rows), whole):
                self.assertEqual({name: value or original[name] for name, value in row.items()},
                                 without([original])[0])
                self.assertTrue(row["Waves"] or row["L2CacheHit"] or row["ReadBandwidth"])

    def test_a_captures_waves(self):
        data = formats.TRACED.read_bytes()
        chunks = formats.capture_chunks(data)
        whole, cuts = self.cut(data, [chunk.offset for chunk in chunks], "gpuprof", "waves")
        for cut in cuts:
            pieces = [struct.unpack_from("<2I", chunk.data, 64) for chunk in chunks if chunk.type ==
                      corpus.TRACE and chunk.offset + 24 + len(chunk.data) <= cut.size]
            self.assertEqual(without(cut.rows), without(
                row for row in whole if (int(row["job"]), int(row["se"])) in pieces))
            self.assertTrue(cut.is_named, cut.size)

    def test_recordings(self):
        for name, data in corpus.SEEDS["record"]().items():
            with self.subTest(name):
                records = list(oa.records(data))
                ends = list(itertools.accumulate(8 + len(body) for _, body in records))
                whole, cuts = self.cut(data, ends, "record", "samples", "--raw")
                for cut in cuts:
                    before = [record for record, end in zip(records, ends) if end <= cut.size]
                    self.assert_start(cut, whole, count_pairs(
                        (code == oa.SAMPLE, code == EXPORTED_BREAK and body[4])
                        for code, body in before), "cpu_ns")

                    # Nothing but a correlation marks the end.
                    self.assertTrue(cut.is_named, cut.size)
                    self.assertTrue(cut.is_flagged or not cut.rows, cut.size)

    def test_an_rgp_files_samples(self):
        for name, data in corpus.SEEDS["rgp"]().items():
            with self.subTest(name):
                chunks = formats.rgp_chunks(data)
                raw, = [chunk for chunk in chunks if chunk.type == formats.SPM_DB]
                end = raw.offset + len(raw.data)
                whole, cuts = self.cut(data, [chunk.offset for chunk in chunks], "rgp", "samples",
                                       "--raw")
                for cut in cuts:
                    # The derived database says when the jobs began.
                    self.assert_start(cut, whole, len(whole) * (cut.size >= end), "time_ns")

                    # Without a trace, that leaves a file such as RADV 22 writes.
                    if (name, cut.size) != ("sampled", end):
                        self.assertTrue(cut.is_named and (cut.is_flagged or not cut.rows), cut.size)

    def test_an_rgp_files_waves(self):
        data = corpus.export(formats.TRACED, ".rgp")
        chunks = formats.rgp_chunks(data)
        ends = [chunk.offset + len(chunk.data) for chunk in chunks if chunk.type == SQTT_DATA]
        whole, cuts = self.cut(data, [chunk.offset for chunk in chunks], "rgp", "waves")
        for cut in cuts:
            engines = [str(se) for se, end in enumerate(ends) if end <= cut.size]
            self.assertEqual(without(row for row in cut.rows if row["se"] in engines),
                             without(row for row in whole if row["se"] in engines))

            # A file need not have every engine, nor counters.
            self.assertTrue(cut.is_named or cut.size in ends, cut.size)

    def test_a_dump(self):
        data = corpus.export(oa.QUERIES, ".mdapi")
        whole, cuts = self.cut(data, range(0, len(data), 672), "mdapi", "samples", "--chip", "tgl",
                               "-c", "Basic")
        for cut in cuts:
            self.assert_start(cut, whole, cut.size // 672)
            if cut.size % 672:
                self.assertTrue(cut.is_named and (cut.is_flagged or not cut.rows), cut.size)

    def test_a_csv_file(self):
        """A last line needs no end, so only a cut that takes a field shows."""
        data = pc_csv_test.CLEAN.encode()
        ends = [at for at, byte in enumerate(data) if byte == ord("\n")]
        whole, cuts = self.cut(data, [end + offset for end in ends for offset in (-40, 1)], "csv",
                               "samples")
        for cut in cuts:
            self.assert_start(cut, whole, sum(end <= cut.size for end in ends[1:]))
            if cut.size > ends[0] and cut.size not in ends and cut.size - 1 not in ends:
                self.assertTrue(cut.is_named and (cut.is_flagged or not cut.rows), cut.size)

    def test_an_engines_file(self):
        """It has a wave's start at 8 and its end at 12, and then padding."""
        def read(size, status):
            return self.read([self.write(corpus.GFX11[:size], "se0.att")], "waves", status=status)

        whole, _ = read(len(corpus.GFX11), 0)
        for size in (11, 12, 13, 15, 16, 17, 31):
            rows, messages = read(size, 1)
            self.assertIn(f"cut off at offset {size}", messages)
            if size >= 12:
                self.assertEqual(rows[0]["begin"], whole[0]["begin"])
            if size >= 16:
                self.assertEqual(without(rows), without(whole))


if __name__ == "__main__":
    tap.main()

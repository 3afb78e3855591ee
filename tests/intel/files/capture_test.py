# SPDX-License-Identifier: MIT
"""Intel's .gpuprof files: the stored ones, frames and submits among reports, and exports."""
import json
import random
import struct

import oa
import tap
from files import formats
from oa import QUERIES, STREAM, capture, clocks_chunk, run_chunk, span_chunk
from tools import command
from tools.command import column

DUMP = ["--chip", "tgl", "-c", "Basic"]
THREADS = ["128", "128", "128"]

UNDUMPED = dict.fromkeys(["flags", "frame", "begin_ns", "duration_ns"])


class Stored(command.TestCase):
    def test_a_stream_opens_with_its_own_equations(self):
        done = self.gpuprof("report", STREAM)
        self.assertEqual(done.stderr, "")
        for phrase in ["Basic (6b0e3f52", "A32u40_A4u32_B8_C8", "EuActive", "simulated"]:
            self.assertIn(phrase, done.stdout)
        self.assertEqual(self.totals(STREAM)["CsThreads"], str(sum(map(int, THREADS))))

    def test_queries(self):
        rows = self.rows("ranges", QUERIES)
        self.assertEqual(list(rows[0])[:4], ["index", "kind", "name", "flags"])
        self.assertEqual([(row["index"], row["kind"], row["CsThreads"]) for row in rows],
                         [(str(n), "submit", count) for n, count in enumerate(THREADS)])
        self.assertEqual(self.totals(QUERIES)["CsThreads"], self.totals(STREAM)["CsThreads"])

    def test_json(self):
        done = self.gpuprof("report", "--view", "ranges", "--format", "json", QUERIES)
        row = json.loads(done.stdout)[1]
        self.assertEqual((row["index"], row["name"]), (1, None))
        self.assertIn("simulated", row["flags"])

    def test_views_that_a_capture_lacks(self):
        self.assert_refused(["report", "--view", "contexts", QUERIES], 1, "contexts")
        self.assert_refused(["report", "--context", "1", QUERIES], 1, "contexts")
        self.assertIn("has no frames", self.gpuprof("report", "--view", "ranges", "--per", "frame",
                                                    QUERIES).stderr)


class Spans(command.TestCase):
    def ranges(self, data, *args):
        return [(row["kind"], int(row["index"]), row["CsThreads"],
                 row["flags"].removeprefix("simulated").lstrip("|"))
                for row in self.rows("ranges", self.write(data), *args)]

    def test_frames_are_the_sums_of_their_submits(self):
        data = capture(clocks_chunk(0), run_chunk(range(100, 1100, 100)),
                       span_chunk(0, 0, 100, 300), span_chunk(0, 1, 500, 600),
                       span_chunk(1, 2, 650, 750))
        submits = [("submit", 0, "600", ""), ("submit", 1, "300", ""),
                   ("submit", 2, "300", "estimated")]
        self.assertEqual(self.ranges(data),
                         [("frame", 0, "900", ""), ("frame", 1, "300", "estimated"), *submits])
        self.assertEqual(self.ranges(data, "--per", "submit"), submits)

    def test_jobs_that_overlap_count_once_in_their_frame(self):
        spans = [(300, 600), (400, 500), (500, 800), (100, 400), (900, 1000)]
        data = capture(clocks_chunk(0), run_chunk(range(100, 1100, 100)),
                       *(span_chunk(0, n, *span) for n, span in enumerate(spans)))
        self.assertEqual(self.ranges(data, "--per", "frame"), [("frame", 0, "2400", "")])

    def test_what_was_not_sampled(self):
        data = capture(clocks_chunk(0), run_chunk([100, 200]),
                       run_chunk([400, 500], oa.LOST, False), run_chunk([800, 900]),
                       *(span_chunk(0, n, *span) for n, span in enumerate(
                           [(100, 200), (200, 400), (400, 500), (600, 700), (800, 1000)])))
        self.assertEqual([row[2:] for row in self.ranges(data, "--per", "submit")],
                         [("300", ""), ("600", "lost"), ("300", ""), ("", "lost"), ("300", "lost")])

    def test_an_edge_moves_out_to_its_context_switch(self):
        switches = [(100, oa.IDLE), (200, 1), (220, 1), (300, oa.IDLE), (400, 1), (600, oa.IDLE),
                    (700, 1), (90_000, oa.IDLE), (90_100, oa.IDLE)]
        spans = [(230, 290), (410, 480), (520, 590), (40_000, 50_000)]
        data = capture(clocks_chunk(0), oa.reports_chunk([oa.steady(*at) for at in switches]),
                       *(span_chunk(0, n, *span) for n, span in enumerate(spans)))
        self.assertEqual([row[2:] for row in self.ranges(data, "--per", "submit")],
                         [("300", ""), ("240", "estimated"), ("240", "estimated"),
                          ("30000", "estimated")])

    def test_a_stream_agrees_with_queries(self):
        self.assertEqual(column(self.rows("ranges", "--per", "submit", STREAM), "CsThreads"),
                         THREADS)

    def test_one_context(self):
        reports = [oa.steady(100, 1), oa.steady(200, 2), oa.steady(500, 1), oa.steady(600, 1)]
        data = capture(clocks_chunk(0), oa.reports_chunk(reports), span_chunk(0, 0, 100, 600))
        self.assertEqual(self.ranges(data, "--context", "1")[1], ("submit", 0, "600", ""))

    def test_many_in_any_order_across_a_wrap(self):
        rng = random.Random(3)
        start = 2**36 - 50_000
        spans = [(begin, begin + rng.randrange(1, 20))
                 for begin in range(start, start + 90_000, 20)]
        spans[3000:] = rng.sample(spans[3000:], len(spans) - 3000)
        data = capture(clocks_chunk(start), *(run_chunk(range(first, first + 10_000, 64), 0, False)
                                              for first in range(start, start + 100_000, 10_000)),
                       *(span_chunk(n // 1500, n, *span) for n, span in enumerate(spans)))
        threads = [3 * (end - begin) for begin, end in spans]
        self.assertEqual([int(row[2]) for row in self.ranges(data)],
                         [sum(threads[n:n + 1500]) for n in range(0, 4500, 1500)] + threads)

    def test_span_that_is_written_minutes_late(self):
        for start, pause_s in (2**33, 120), (2**33, 800), (2**36 - 1000, 300):
            late = start + pause_s * oa.HZ
            data = capture(clocks_chunk(start), run_chunk([start + 100, start + 200]),
                           clocks_chunk(late), run_chunk([late, late + 50]),
                           span_chunk(0, 0, start + 100, start + 200))
            self.assertEqual(self.ranges(data, "--per", "frame"), [("frame", 0, "300", "")])
            self.gpuprof("export", "input", "-o", "out.record", "--force")
            self.assertEqual(self.rows("ranges", "out.record"), self.rows("ranges", "input"))

    def test_runs_far_apart(self):
        late = 1000 * oa.HZ
        data = capture(clocks_chunk(0), run_chunk([100, 200]), span_chunk(0, 0, 100, 200),
                       clocks_chunk(late), run_chunk([late, late + 50]),
                       span_chunk(9, 9, late, late + 50))
        self.assertEqual(self.ranges(data, "--per", "frame"),
                         [("frame", 0, "300", ""), ("frame", 9, "150", "")])
        self.assertEqual(column(self.rows("samples", "input"), "time_ns"),
                         ["5208", str((late - 50) * 10**9 // oa.HZ)])
        self.gpuprof("export", "input", "-o", "out.record")
        self.assertEqual(self.rows("samples", "out.record"), self.rows("samples", "input"))


class Damaged(command.TestCase):
    def test_no_pair_spans_a_damaged_chunk(self):
        middle = run_chunk([300, 400], 0, False)
        data = capture(run_chunk([100, 200]), middle, run_chunk([500, 700], 0, False))
        name = self.write(formats.patch(data, data.index(middle.data) + 50, "B", 0x55))
        self.assertEqual(column(self.rows("samples", name, status=1), "CsThreads"), ["300", "600"])

    def test_without_its_equations_only_raw_values(self):
        chunks = formats.capture_chunks(STREAM.read_bytes())
        name = self.write(formats.build_capture(c for c in chunks if c.type != formats.CATALOG))
        self.assertEqual(self.totals(name), self.totals("--raw", STREAM))

    def test_sound_checksums_over_nonsense(self):
        rng = random.Random(5)
        for source, output in [(STREAM, "out.record"), (QUERIES, "out.mdapi")] * 60:
            chunks = formats.capture_chunks(source.read_bytes())
            kind = rng.choice(sorted({chunk.type for chunk in chunks}))
            index = rng.choice([n for n, chunk in enumerate(chunks) if chunk.type == kind])
            data = bytearray(chunks[index].data)
            for _ in range(8):
                offset = rng.randrange(min(len(data), rng.choice([48, 10**6])))
                data[offset * rng.choice([1, -1])] = rng.choice([0, 1, 0x80, 0xff])
            chunks[index] = chunks[index]._replace(data=bytes(data[:rng.choice([None] * 3 + [9])]))
            self.write(formats.build_capture(chunks))
            self.gpuprof("report", "--view", rng.choice(["summary", "samples", "ranges"]), "input",
                         status=[0, 1], errors="replace")
            self.gpuprof("export", "input", "-o", output, "--force", status=[0, 1],
                         errors="replace")


class Exports(command.TestCase):
    def test_a_recording_reports_as_its_source(self):
        self.assertIn("Basic", self.gpuprof("export", STREAM, "-o", "a.RECORD").stderr)
        for view in ["counters", "samples", "ranges", "contexts"]:
            self.assertEqual(self.rows(view, "a.RECORD"), self.rows(view, STREAM))
        self.assertEqual(*([row for row in self.rows("summary", name) if row["name"] != "File"]
                           for name in ["a.RECORD", STREAM]))

    def test_our_set_is_known_without_our_notes(self):
        self.gpuprof("export", STREAM, "-o", "a.record")
        records = oa.records((self.folder / "a.record").read_bytes())
        name = self.write(b"".join(oa.record(*parts) for parts in records if parts[0] < 0x20000))
        self.assertEqual(self.totals(name), self.totals(STREAM))

    def dump(self):
        self.gpuprof("export", QUERIES, "-o", "q.mdapi")
        return (self.folder / "q.mdapi").read_bytes()

    def test_a_dump_is_one_struct_for_each_range(self):
        # A4 follows the time, the clock and four counters.
        structs = struct.iter_unpack("<48xQ616x", self.dump())
        self.assertEqual([str(threads) for threads, in structs], THREADS)

    def test_a_dump_reads_back(self):
        data = self.dump()
        for raw in [[], ["--raw"]]:
            self.assertEqual(*([{**row, **UNDUMPED} for row in self.rows("ranges", *raw, *source)]
                               for source in [["q.mdapi", *DUMP], [QUERIES]]))
        self.assertEqual(column(self.rows("ranges", "q.mdapi", *DUMP, "--per", "frame"), "kind"),
                         ["frame"] * 3)
        self.gpuprof("export", "q.mdapi", *DUMP, "-o", "again.mdapi")
        self.assertEqual((self.folder / "again.mdapi").read_bytes(), data)

    def test_a_dump_needs_its_chip_and_set(self):
        self.dump()
        for args, phrase in [([], "--chip tgl -c Basic"), (DUMP[:2], "give both"),
                             (DUMP[2:], "give both"), (["--chip", "x", *DUMP[2:]], "chip 'x'"),
                             ([*DUMP[:3], "CsThreads"], "must name the set"),
                             ([*DUMP[:3], "Nothing"], "Nothing")]:
            self.assert_refused(["report", "q.mdapi", *args], 2, phrase)

    def test_a_cut_dump(self):
        name = self.write(self.dump()[:-1], "cut.mdapi")
        self.assertIn("671 of the 672", self.gpuprof("report", name, *DUMP, status=1).stderr)
        self.assertEqual(column(self.rows("ranges", name, *DUMP, status=1), "CsThreads"),
                         THREADS[:2])

    def test_what_a_format_cannot_hold(self):
        for source, output, phrase in [(STREAM, "a.mdapi", "--per"), (STREAM, "a.rgp", "record"),
                                       (QUERIES, "a.record", ".mdapi"),
                                       (formats.VERSION_1, "a.record", "Intel"),
                                       (formats.VERSION_1, "a.mdapi", "Intel")]:
            done = self.gpuprof("export", source, "-o", output, status=1)
            self.assertIn(phrase, done.stderr)
            self.assertFalse((self.folder / output).exists())


if __name__ == "__main__":
    tap.main()

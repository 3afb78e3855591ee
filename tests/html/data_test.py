# SPDX-License-Identifier: MIT
"""The data in an HTML page: what it keeps of large captures, and what bad input does to it."""
import itertools
import math
import random
import resource

import harness
import tap
from html_case import FILES, HOSTILE, SHOWN, Case, labelled, records, rgp

LIMIT_B = 5_000_000
PARTIAL = 1 << 15


def buckets(series, index=0):
    """Each as (begin, end, lowest, highest)."""
    times = list(itertools.accumulate(series["times"]))
    values = series["charts"][index]["values"]
    return [(begin, end, *(value[::2] if isinstance(value, list) else [value] * 2))
            for begin, end, value in zip(times[::2], times[1::2], values)]


class Size(Case):
    def small_capture(self, *args):
        capture = self.capture(*args)
        self.assertLess(self.page.stat().st_size, LIMIT_B)
        return capture

    def test_a_million_samples_keep_a_spike_a_dip_and_a_hole(self):
        generator = random.Random(1)
        values = [50 + generator.random() for _ in range(1000)] * 1000
        values[333_333], values[777_777] = 9000.5, -3.25
        values[500_000:510_000] = [math.nan] * 10_000
        series, = self.small_capture(self.write(rgp({"A": values})))["series"]
        found = buckets(series)

        self.assertEqual(series["samples"], 1_000_000)
        spike, = [each for each in found if (each[3] or 0) > 51]
        dip, = [each for each in found if each[2] is not None and each[2] < 50]
        self.assertEqual((spike[3], dip[2]), (9000.5, -3.25))
        # A sample is 1 us.
        for (begin, end, _, _), sample in (spike, 333_333), (dip, 777_777):
            self.assertTrue(begin < sample * 1000 <= end < begin + 100_000)

        holes = [each for each in found if each[2] is None]
        self.assertAlmostEqual(holes[0][0], 500e6, delta=100_000)
        self.assertAlmostEqual(holes[-1][1], 510e6, delta=100_000)
        self.assertTrue(any(flags & PARTIAL for flags in series["charts"][0]["flags"][1::2]))

    def test_many_counters(self):
        generator = random.Random(2)
        columns = {f"C{i}": [generator.random() * 1e-20 for _ in range(500)] for i in range(600)}
        capture = self.small_capture(self.write(rgp(columns)))
        series, = capture["series"]
        self.assertIn(f"first {len(series['charts'])} of 600 counters", self.stderr)
        self.assertEqual(len(capture["counters"]["rows"]), 600)
        for index, chart in enumerate(series["charts"]):
            self.assertAlmostEqual(max(each[3] for each in buckets(series, index)),
                                   max(columns[chart["name"]]), delta=1e-26)

    def test_the_longest_of_many_ranges_stay(self):
        durations = random.Random(3).sample(range(100, 100_000), 8000)
        name = self.write(labelled([("<" * 100, duration) for duration in durations]))
        ranges = self.small_capture(name, "--per", "label")["ranges"]
        kept = [row["index"] for row in records(ranges)]
        self.assertEqual(ranges["total"], 8000)
        self.assertGreater(len(kept), 1000)
        self.assertEqual(kept, sorted(sorted(range(8000), key=durations.__getitem__)[-len(kept):]))

    def test_the_costliest_of_a_long_listing_stay(self):
        lines = [f'{1000 + i},1,{i + 1},"v_mov_b32 v0, {i}","a.cpp:{i + 1}",1'
                 for i in [*range(20_000), 19_999, 19_999]]
        text = "Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment," \
               "Correlation_Id\n" + "\n".join(lines) + "\n"
        capture = self.small_capture(self.write(text.encode(), "a.csv"))
        for table, cost in ("instructions", "hits"), ("lines", "hits"), ("ranges", "samples"):
            self.assertEqual(capture[table]["total"], 20_000)
            self.assertLess(len(capture[table]["rows"]), 20_000)
            self.assertEqual(max(row[cost] for row in records(capture[table])), 3)
        self.assertEqual(sum(capture["series"][0]["charts"][0]["values"]), 20_002)


class Content(Case):
    def test_samples_and_the_gaps_between_jobs(self):
        path = FILES / "version1.gpuprof"
        series, = self.capture(path, "-c", "L2CacheHit")["series"]
        self.assertEqual([(end, low) for _, end, low, _ in buckets(series)],
                         [(int(row["time_ns"]), float(row["L2CacheHit"]))
                          for row in self.rows("samples", path)])
        self.assertEqual([i for i, gap in enumerate(series["times"][::2]) if gap], [4, 8])

    def test_heat_map_of_instances(self):
        path = FILES / "version1.gpuprof"
        events, = self.capture(path)["heat_maps"]
        self.assertEqual({f"{event}@{at}": str(value) for event, at, value, _ in events["rows"]},
                         self.totals(path, "--raw"))

    def test_waves_of_a_real_trace(self):
        args = self.real_trace()
        capture = self.capture(*args)
        places = [(f"SE {row['se']}", f"{row['sa']}.{row['cu']}")
                  for row in self.rows("waves", *args)]
        self.assertEqual({(row, column): count
                          for row, column, count, _ in capture["heat_maps"][0]["rows"]},
                         {place: places.count(place) for place in places})
        self.assertEqual([(begin, waves) for series in capture["series"]
                          for begin, _, waves, _ in buckets(series)[1:]],
                         [(int(row["time"]), int(row["waves"]))
                          for row in self.rows("occupancy", *args)])

    def test_window(self):
        args = FILES / "traced.gpuprof", "--from", "40us", "--to", "60us"
        capture = self.capture(*args)
        self.assertIn("40", capture["filter"])
        self.assertEqual(capture["series"][0]["samples"], len(self.rows("samples", *args)))
        self.assertTrue(capture["series"][1:])
        for series in capture["series"][1:]:
            for begin, end, waves, _ in buckets(series):
                self.assertTrue(waves is None or begin < 100_000 and end > 30_000)

    def test_text_cannot_end_the_data(self):
        capture = self.capture(self.write(labelled([(HOSTILE, 100)])), "--per", "label")
        self.assertEqual(records(capture["ranges"])[0]["name"], SHOWN)


class BadInput(Case):
    def test_damage_is_named_once(self):
        whole = (FILES / "traced.gpuprof").read_bytes()
        data = self.export(self.write(whole[:len(whole) * 3 // 4]), status=1)
        lines = self.stderr.splitlines()
        self.assertEqual(len(lines), len(set(lines)))
        self.assertEqual(len(data["messages"]), len(lines))
        self.assertFalse(data["captures"][0]["is_sound"])
        self.assertTrue(data["captures"][0]["ranges"]["rows"])

    def test_failures_leave_nothing(self):
        good = FILES / "passes.gpuprof"
        self.assert_refused(["export", self.write(b"junk"), "-o", "a.html"], 1, "input")
        self.assert_refused(["export", good, "-o", "a.html", "-c", "Nothing"], 2, "Nothing")
        self.assert_refused(["export", good, "-o", "a.html", "--view", "ranges"], 2, "--view")
        self.assert_refused(
            ["export", good, "-o", "a.html"], 1, "cannot write",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["input"])

    def test_existing_file(self):
        self.assert_refused(["export", FILES / "passes.gpuprof", "-o", self.write(b"x", "a.html")],
                            1, "a.html")
        self.assertEqual((self.folder / "a.html").read_bytes(), b"x")

    def test_record_points_to_export(self):
        self.assert_refused(["record", "-o", "a.html", "--", harness.require_program("true")], 2,
                            "gpuprof export")


if __name__ == "__main__":
    tap.main()

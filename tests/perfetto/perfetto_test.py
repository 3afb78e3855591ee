# SPDX-License-Identifier: MIT
"""Exports to Perfetto, as its own trace processor reads them."""
import atexit
import collections
import functools
import json
import os
import subprocess
import time

import harness
import tap
from files import formats
from tools import command

FILES = harness.SOURCE / "tests/files"

SQL = """select json_object(
  'problems', (select json_group_array(name) from stats where severity != 'info' and value > 0),
  'units', (select json_group_object(name, unit) from gpu_counter_track),
  'values', (select json_group_array(json_array(name, ts, printf('%!.17g', value))) from (
    select name, ts, value from counter c join gpu_counter_track t on t.id = track_id
    order by c.id)),
  'slices', (select json_group_array(json_array(t.name, s.name, ts, dur, json((
    select json_group_object(key, string_value) from args where arg_set_id = s.arg_set_id))))
    from slice s join gpu_track t on t.id = track_id))"""

Slice = collections.namedtuple("Slice", "track name ts dur args")


@functools.cache
def trace_processor():
    folder = (os.environ.get("TEST_TRACE_PROCESSOR_DIR")
              or harness.skip("needs -Dtrace-processor-dir"))
    node = subprocess.Popen([harness.require_program("node"),
                             harness.SOURCE / "tests/perfetto/query.js", folder, SQL],
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    atexit.register(node.communicate)
    return node


class Trace:
    def __init__(self, path):
        print(path, file=trace_processor().stdin, flush=True)
        tables = json.loads(trace_processor().stdout.readline())
        self.problems, self.units = tables["problems"], tables["units"]
        self.slices = [Slice(*row) for row in tables["slices"]]
        self.values = collections.defaultdict(list)
        for name, ts, value in tables["values"]:
            self.values[name].append((ts, float(value)))

    def on(self, track):
        return [each for each in self.slices if each.track.split(" #")[0] == track]

    def held(self, counter):
        """Each value, by the time until which it holds."""
        events = self.values[counter]
        return {end: value for (begin, value), (end, _) in zip(events, events[1:]) if begin < end}


class Case(command.TestCase):
    def load(self, name):
        trace = Trace(self.folder / name)
        self.assertEqual(trace.problems, [])
        return trace

    def export(self, *args, status=0):
        self.gpuprof("export", *args, "-o", "a.pftrace", "--force", status=status)
        return self.load("a.pftrace")

    def assert_same_value(self, value, text):
        self.assertAlmostEqual(float(value), float(text), delta=abs(float(text)) * 1e-14)

    def assert_samples(self, trace, *args):
        rows = self.rows("samples", *args)
        counters = set(rows[0]) - {"time_ns", "flags", "context", "cpu_ns"}
        self.assertEqual(counters, {name for name in trace.units if not name.startswith("SE ")})
        for name in counters:
            held = trace.held(name)
            for row in rows:
                ts = int(row.get("cpu_ns") or row["time_ns"])
                if ts:
                    end = min(held, key=lambda end: abs(end - ts))
                    self.assertAlmostEqual(end, ts, delta=1000 if "cpu_ns" in row else 0)
                    self.assert_same_value(held[end], row[name] or 0)
        self.assertEqual({each.name for each in trace.on("Counter flags")},
                         {row["flags"] for row in rows} - {""})

    def assert_ranges(self, trace, *args, timed=True):
        rows = self.rows("ranges", *args)
        self.assertTrue(rows)
        for row in rows:
            found, = [each for each in trace.slices if row["kind"] == each.args.get("kind")
                      and row["index"] == each.args["index"]]
            self.assertEqual(found.name.removesuffix(" (truncated)"),
                             row["name"] or f"{row['kind']} {row['index']}")
            self.assertEqual(found.args.get("flags", ""), row["flags"])
            for name in set(row) & set(trace.units):
                self.assertEqual(found.args.get(f"counters.{name}", ""), row[name])
            for name in set(row) & {"duration_ns", "waves", "clocks", "samples"}:
                self.assertEqual(found.args[name], row[name])
            if timed and "begin_ns" in row:
                self.assertEqual(found.ts, int(row["begin_ns"]))
            if timed and "duration_ns" in row and row["kind"] != "frame":
                self.assertAlmostEqual(found.dur, int(row["duration_ns"]), delta=1)

    def assert_occupancy(self, trace, *args):
        rows = self.rows("occupancy", *args)
        self.assertTrue(rows)
        for engine in {row["se"] for row in rows}:
            self.assertEqual([value for _, value in trace.values[f"SE {engine} waves"][1::2]],
                             [int(row["waves"]) for row in rows if row["se"] == engine])
        return rows


class Kinds(Case):
    def test_captures(self):
        for name in "version1", "passes", "intel_stream", "intel_queries":
            with self.subTest(name):
                path = FILES / f"{name}.gpuprof"
                trace = self.export(path)
                self.assert_samples(trace, path)
                self.assert_ranges(trace, path)

    def test_thread_trace(self):
        self.gpuprof("export", FILES / "traced.gpuprof", "-o", "a.rgp")
        for path in FILES / "traced.gpuprof", "a.rgp":
            trace = self.export(path)
            self.assert_ranges(trace, path, timed=False)
            self.assert_occupancy(trace, path)
            for dispatch in trace.on("Dispatches"):
                self.assertTrue(any(waves and dispatch.ts <= ts < dispatch.ts + dispatch.dur
                                    for ts, waves in trace.values["SE 0 waves"]))

    def test_mdapi(self):
        self.gpuprof("export", FILES / "intel_queries.gpuprof", "-o", "a.mdapi")
        args = "a.mdapi", "--chip", "tgl", "-c", "Basic"
        trace = self.export(*args)
        self.assert_samples(trace, *args)
        self.assert_ranges(trace, *args)

    def test_radv_capture(self):
        path = harness.reference("reference/amd/mesa-25.0.7/navi21/radv-capture.rgp")
        self.assert_samples(self.export(path), path)

    def test_igt_recording(self):
        args = (harness.reference("reference/intel/recordings/tgl-RenderBasic.record"),
                "--metrics", harness.reference("reference/intel/metrics/i915"))
        trace = self.export(*args)
        self.assert_samples(trace, *args)
        # This version gives the numbers of NANOSECOND, HERTZ and PERCENT.
        self.assertEqual([trace.units[name] for name in ("GpuTime", "AvgGpuCoreFrequency",
                                                         "GpuBusy")], ["19", "13", "37"])

    def test_engines(self):
        paths = sorted(harness.reference("reference/captures/gfx1151-eye").glob("*.att"))
        trace = self.export(*paths)
        rows = self.assert_occupancy(trace, *paths)
        self.assertEqual([ts for ts, _ in trace.values["SE 0 waves"][1::2]],
                         [int(row["time"]) for row in rows if row["se"] == "0"])
        self.assertIn("1 ns = 1 clock", trace.on("SE 0 trace")[0].name)

    def test_rocprof_csv(self):
        path = harness.reference("reference/captures/pcs-stochastic/samples.csv")
        trace, rows = self.export(path), self.rows("samples", path)
        self.assert_ranges(trace, path)
        for each in trace.slices:
            times = [int(row["time_ns"]) for row in rows if row["dispatch"] == each.args["index"]]
            self.assertEqual((each.ts, each.ts + each.dur), (min(times), max(times)))


class Timeline(Case):
    def test_gaps_lie_between_jobs(self):
        trace = self.export(FILES / "version1.gpuprof", "-c", "L2CacheHit")
        submits, gaps = trace.on("Submits"), trace.on("Gaps")
        self.assertEqual(list(trace.units), ["L2CacheHit"])
        self.assertEqual([(gap.ts, gap.ts + gap.dur) for gap in gaps],
                         [(a.ts + a.dur, b.ts) for a, b in zip(submits, submits[1:])])
        self.assertEqual({trace.held("L2CacheHit")[gap.ts + gap.dur] for gap in gaps}, {0})

    def test_lines_up_with_a_system_trace(self):
        alone = self.export(FILES / "intel_stream.gpuprof")
        # One clock snapshot: MONOTONIC is 1 when BOOTTIME, the trace's clock, is 101. Then an empty
        # GPU counter event at that time.
        system = bytes.fromhex("0a12 320e 0a04 0803 1001 0a04 0806 1065 1006 5001"
                               "0a0a 4001 d003 03 a203 00 5001")
        both = self.load(self.write(system + (self.folder / "a.pftrace").read_bytes()))
        self.assertEqual([each.ts for each in both.slices],
                         [each.ts + 100 for each in alone.slices])
        frame, = alone.on("Frames")
        self.assertEqual(frame.ts, alone.on("Submits")[0].ts)

    def test_waves_in_flight_are_closed(self):
        data = harness.reference("reference/captures/gfx1151-eye/se0.att").read_bytes()
        trace = self.export(self.write(data[:len(data) // 2], "se0.att"), status=(0, 1))
        piece, = trace.on("SE 0 trace")
        self.assertIn("(truncated)", piece.name)
        self.assertEqual(trace.values["SE 0 waves"][-2:],
                         [(piece.dur, int(piece.args["unfinished_waves"])), (piece.dur, 0)])

    def test_odd_names_and_unknown_values(self):
        counter = formats.Record("=a\x1b[1m\n\udcff<b>\u00e9", usage=formats.ITEMS,
                                 values=[1, float("nan"), 3])
        name = self.write(formats.build_rgp(
            formats.asic_info(), formats.derived_db([1000, 1200, 1500], [], [counter], [])))
        trace = self.export(name)
        self.assertEqual(list(trace.held("=a?[1m??<b>\u00e9").values()), [0, 3])
        gap, = trace.on("Gaps in =a?[1m??<b>\u00e9")
        self.assertEqual([gap.ts, gap.ts + gap.dur],
                         [int(row["time_ns"]) for row in self.rows("samples", name)[:2]])


class Recordings(Case):
    def record(self, flags, program, *args):
        if not program.exists() or not harness.SIM.exists():
            harness.skip(f"{program.name} or the virtual GPU is not built")
        self.gpuprof("record", *flags.split(), "-o", "a.gpuprof", "--force", "--", program, *args,
                     env=harness.environment())
        trace = self.export("a.gpuprof")
        self.assert_ranges(trace, "a.gpuprof", timed=False)
        return trace

    def test_labels_nest_and_open_ones_are_marked(self):
        scenes = harness.BUILD / "tests/layer/vk_scenes"
        for flags in "--sim navi21 --trace --submits 0-", "--sim navi21 --per label --submits 0-":
            with self.subTest(flags):
                labels = self.record(flags, scenes, "labels").on("Labels")
                self.assertEqual({each.track: each.name for each in labels},
                                 {"Labels": "queue", "Labels #2": "outer",
                                  "Labels #3": 'größer, "x"'})
        trace = self.record("--sim navi21 --per label --submits 0-", scenes, "unbalanced")
        self.assertIn("open (truncated)", [each.name for each in trace.on("Labels")])

    def test_thread_trace_is_on_the_cpu_clock(self):
        before = time.monotonic_ns()
        trace = self.record("--sim navi21 --trace --submits 0-",
                            harness.BUILD / "tests/layer/vk_scenes", "labels")
        self.assertTrue(before < trace.on("Submits")[0].ts < time.monotonic_ns())

    def test_pc_samples(self):
        trace = self.record("--sim gfx90a --pc-sampling host-trap", *harness.hsa_run(
            f"load={harness.compile_kernels('gfx90a')}", "run=hot,4096,64,2"))
        self.assertEqual([each.name for each in trace.on("GPU 0 dispatches")], ["hot", "hot"])


class Refusals(Case):
    def test_existing_file(self):
        args = ["export", FILES / "passes.gpuprof", "-o", self.write(b"mine", "a.pftrace")]
        self.assert_refused(args, 1, "a.pftrace")
        self.assert_refused([*args, "--force", "-c", "Nothing"], 2, "Nothing")
        self.assertEqual((self.folder / "a.pftrace").read_bytes(), b"mine")
        self.gpuprof(*args, "--force")
        self.assertIn(b"L2CacheHit", (self.folder / "a.pftrace").read_bytes())

    def test_source_is_kept(self):
        name = self.write((FILES / "passes.gpuprof").read_bytes(), "a.pftrace")
        self.assert_refused(["export", name, "-o", name, "--force"], 1, "itself")

    def test_no_times(self):
        path = harness.reference("reference/captures/pcs-stochastic/samples.csv")
        name = self.write(path.read_bytes().splitlines(True)[0], "a.csv")
        self.assert_refused(["export", name, "-o", "a.pftrace"], 1, "no timeline")
        self.assertEqual(os.listdir(self.folder), [name])

    def test_no_clock_rate(self):
        done = self.gpuprof("export", FILES / "pc_samples.gpuprof", "-o", "a.pftrace", status=1)
        self.assertIn("no timeline", done.stderr)

    def test_usage(self):
        self.assert_refused(["export", "a", "b", "-o", "a.pftrace"], 2, "one capture")
        self.assert_refused(["export", "a", "--view", "waves", "-o", "a.pftrace"], 2, "--view")


if __name__ == "__main__":
    tap.main()

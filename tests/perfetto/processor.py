# SPDX-License-Identifier: MIT
"""Loads exports into Perfetto's trace processor, and compares its tables with the CSV views."""
import atexit
import bisect
import collections
import functools
import json
import os
import subprocess

import harness
from tools import command

SQL = """select json_object(
  'problems', (select json_group_array(name) from stats where severity != 'info' and value > 0),
  'snapshots', (select count(*) from clock_snapshot),
  'units', (select json_group_object(name, unit) from gpu_counter_track),
  'values', (select json_group_array(json_array(name, ts, iif(value is null, null,
                                                   printf('%!.17g', value)))) from (
    select name, ts, value from counter c join gpu_counter_track t on t.id = track_id
    order by c.id)),
  'slices', (select json_group_array(json_array(t.name, s.name, ts, dur, json((
    select json_group_object(key, string_value) from args where arg_set_id = s.arg_set_id))))
    from slice s join gpu_track t on t.id = track_id))"""

# One clock snapshot: MONOTONIC is 1 when BOOTTIME, the trace's clock, is 101. Then an empty GPU
# counter event at that time.
SYSTEM_TRACE = bytes.fromhex("0a12 320e 0a04 0803 1001 0a04 0806 1065 1006 5001"
                             "0a0a 4001 d003 03 a203 00 5001")

Slice = collections.namedtuple("Slice", "track name ts dur args")


@functools.cache
def trace_processor():
    folder = (os.environ.get("TEST_TRACE_PROCESSOR_DIR")
              or harness.skip("needs -Dtrace-processor-dir"))
    # Optimising the WebAssembly would take longer than all the queries.
    node = subprocess.Popen([harness.require_program("node"), "--no-wasm-tier-up",
                             harness.SOURCE / "tests/perfetto/query.js", folder, SQL],
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    atexit.register(node.communicate)
    return node


class Trace:
    def __init__(self, path):
        print(path, file=trace_processor().stdin, flush=True)
        tables = json.loads(trace_processor().stdout.readline())
        self.problems, self.units = tables["problems"], tables["units"]
        self.is_on_cpu_clock = tables["snapshots"] > 0
        self.slices = [Slice(*row) for row in tables["slices"]]
        self.values = collections.defaultdict(list)
        for name, ts, value in tables["values"]:
            self.values[name].append((ts, value and float(value)))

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
        self.assertEqual(value is None, not text)
        if text:
            self.assertAlmostEqual(value, float(text), delta=abs(float(text)) * 1e-14)

    def assert_samples(self, trace, *args):
        rows = self.rows("samples", *args)
        counters = set(rows[0]) - {"time_ns", "flags", "context", "cpu_ns"}
        self.assertEqual(counters, {name for name in trace.units if not name.startswith("SE ")})
        times = [int(row.get("cpu_ns") or row["time_ns"]) for row in rows]
        # A nested result ends no sample, and neither does one whose start is unknown.
        rows = [(ts, row) for before, ts, row in zip([0, *times], times, rows) if ts > before]
        for name in counters:
            held = trace.held(name)
            ends = list(held)
            shift_ns = ends[-1] - times[-1] if trace.is_on_cpu_clock else 0
            # Two clocks drift, and their correlations are not exact.
            error_ns = 1000 + (ends[-1] - ends[0]) // 1000 if trace.is_on_cpu_clock else 0
            for ts, row in rows:
                at = bisect.bisect(ends, ts + shift_ns)
                end = min(ends[max(at - 1, 0):at + 1], key=lambda end: abs(end - ts - shift_ns))
                self.assertAlmostEqual(end, ts + shift_ns, delta=error_ns)
                self.assert_same_value(held[end], row[name])
        self.assertEqual({each.name for each in trace.on("Counter flags")},
                         {row["flags"] for _, row in rows} - {""})

    def assert_ranges(self, trace, *args):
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
            if trace.is_on_cpu_clock:
                continue
            if "begin_ns" in row:
                self.assertEqual(found.ts, int(row["begin_ns"]))
            if "duration_ns" in row and row["kind"] != "frame":
                self.assertAlmostEqual(found.dur, int(row["duration_ns"]), delta=1)

    def assert_occupancy(self, trace, *args):
        rows = self.rows("occupancy", *args)
        self.assertTrue(rows)
        for engine in {row["se"] for row in rows}:
            self.assertEqual([value for _, value in trace.values[f"SE {engine} waves"][1::2]
                              if value is not None],
                             [int(row["waves"]) for row in rows if row["se"] == engine])
        return rows

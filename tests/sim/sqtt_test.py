# SPDX-License-Identifier: MIT
"""The thread-trace unit: its registers, its rules, and its tokens as gpuprof decodes them."""
import collections
import itertools
import struct

import harness
import tap
from harness import DEBIAN_RADV, SECOND_RADV
from tools import command

SCENE = harness.BUILD / "tests/sim/trace_scene"
ENGINE_B = 128 << 10
WORK_UNIT_CLK = 65536
GFX9_FULL = 1 << 31

# ROCm's header for version 4 of gfx9's tokens.
GFX9_HEADER = struct.pack("<Q", 0x11 | 4 << 13)

Engine = collections.namedtuple("Engine", "size_B status count")

# Engines, arrays, units, slots of a SIMD, and the (engine, array, unit) that are missing.
SHAPES = {
    "vega10": (range(4), 1, 16, 10, []),
    "navi10": (range(2), 2, 5, 20, []),
    "navi21-harvested": ((0, 2, 3), 2, 5, 16, []),
    "navi23-harvested": (range(2), 2, 4, 16, [(0, 0, 0), (1, 1, 3)]),
    "navi31-harvested": ((0, 1, 3, 4, 5), 2, 4, 16, [(5, 1, 1)]),
    "gfx1151": (range(2), 2, 5, 16, []),
    "gfx1201": (range(4), 2, 4, 16, []),
}

FLAWS = [
    ("navi23-harvested", "finish-done", "breach: .* FINISH_DONE may never end"),
    ("navi23", "finish-done"),
    ("navi23-harvested", "first-unit", "breach: .* unit 0 of SE 0, SA 0 is harvested"),
    ("navi21-harvested", "first-unit", "breach: .* unit 0 of SE 1, SA 0 is harvested",
     "fault: .* a wait cannot end"),
    ("vega10", "no-stop", "breach: .* thread trace is left running"),
    ("navi31", "no-stop", "breach: .* thread trace is left running"),
    ("navi31", "filtered", "breach: .* without RESET_FILTER_CAM"),
    ("vega10", "filtered"),
    ("navi21", "freed", "fault: .* the trace buffer at .* was freed in flight"),
    ("navi21", "no-size", "fault: .* the trace buffer of SE 0 has no size"),
    ("navi21", "stays-on", "fault: .* a wait cannot end: register 0x08d20"),
    ("gfx1201", "no-sqg-events", "fault: .* a wait cannot end: register 0x367d0"),
]


def numbers(row, *names):
    return tuple(int(row[name]) for name in names)


class Scenes(command.TestCase):
    def run_scene(self, chip, groups, queue="gfx", flaw="none", inject=""):
        for path in self.folder.iterdir():
            path.unlink()
        return self.run_on(chip, [SCENE, queue, flaw, *groups], radv=None,
                           env={"GPUPROF_SIM_INJECT": inject})

    def trace(self, chip, groups, **options):
        """The engines' results by their numbers, and the timestamps around the dispatches."""
        result = self.run_scene(chip, groups, **options)
        self.assert_clean(result)
        if chip in harness.GFX9_CHIPS:
            for path in self.folder.iterdir():
                path.write_bytes(GFX9_HEADER + path.read_bytes())

        *engines, stamps = [list(map(int, line.split())) for line in result.stdout.splitlines()]
        return {se: Engine(*rest) for se, *rest in engines}, stamps

    def view(self, name, status=0):
        return self.rows(name, *sorted(path.name for path in self.folder.iterdir()), status=status)

    def test_waves_fill_every_slot_and_share_none(self):
        for (chip, shape), queue in zip(SHAPES.items(), itertools.cycle(["gfx", "compute"])):
            engines, arrays, units, slots, missing = shape
            with self.subTest(chip):
                self.trace(chip, [1, 4001, 2], queue=queue)
                spans = collections.defaultdict(list)
                for row in self.view("waves"):
                    spans[numbers(row, "se", "sa", "cu", "simd", "slot")].append(
                        numbers(row, "begin", "end"))

                self.assertEqual(sum(map(len, spans.values())), 4004)
                places = itertools.product(engines, range(arrays), range(units), range(4),
                                           range(slots))
                self.assertEqual(set(spans), {at for at in places if at[:3] not in missing})
                for times in spans.values():
                    times = list(itertools.chain(*sorted(times)))
                    self.assertEqual(times, sorted(set(times)))

    def test_waves_lie_between_their_markers(self):
        for chip in SHAPES:
            with self.subTest(chip):
                self.trace(chip, [1000, 3, 300], queue="compute")
                labels = [row for row in self.view("markers")
                          if row["kind"] == "label-begin" and row["se"] == "0"]
                self.assertEqual(command.column(labels, "text"), ["1000", "3", "300"])

                waves = [numbers(row, "begin", "end") for row in self.view("waves")]
                begin = int(labels[0]["time"])
                for label, units in zip(labels, [4, 1, 2]):
                    end = begin + units * WORK_UNIT_CLK
                    self.assertEqual(int(label["time"]), begin)
                    self.assertEqual(sum(begin < start < stop < end for start, stop in waves),
                                     int(label["text"]))
                    begin = end

    def test_real_time_is_that_of_timestamps(self):
        for chip, bits in ("navi10", 48), ("navi31", 36), ("gfx1201", 52):
            with self.subTest(chip):
                _, stamps = self.trace(chip, [100, 100])
                pairs = [numbers(row, "time", "ticks") for row in self.view("markers")
                         if row["kind"] == "realtime" and row["se"] == "0"]
                self.assertGreater(len(pairs), 10)
                for time, ticks in pairs:
                    self.assertIn((ticks - stamps[0] - time // 20) % 2**bits, (0, 1))

    def test_what_is_not_asked_for_is_not_traced(self):
        for chip, (flaw, waves, labels) in itertools.product(
                ["vega10", "navi21"],
                [("no-start", 0, 4), ("no-compute-stage", 0, 4), ("no-registers", 5, 0)]):
            with self.subTest(chip=chip, flaw=flaw):
                self.trace(chip, [5], flaw=flaw)
                kinds = command.column(self.view("markers", status=(0, 1)), "kind")
                self.assertEqual((len(self.view("waves", status=(0, 1))),
                                  kinds.count("label-begin")), (waves, labels))

    def test_a_full_buffer_counts_what_it_lost(self):
        for chip, (groups, inject) in itertools.product(
                SHAPES, [(2**32 - 1, ""), (100, "trace_overflow=3")]):
            with self.subTest(chip=chip, inject=inject):
                for engine in self.trace(chip, [groups], inject=inject)[0].values():
                    self.assertEqual(engine.size_B, ENGINE_B - 32)
                    if chip in harness.GFX9_CHIPS:
                        self.assertTrue(engine.status & GFX9_FULL)
                        self.assertGreater(engine.count * 32, engine.size_B)
                    else:
                        self.assertGreater(engine.count, 0)

    def test_a_trace_in_pals_order_is_clean_and_whole_on_every_chip(self):
        for chip in harness.chips():
            with self.subTest(chip):
                for engine in self.trace(chip, [100])[0].values():
                    self.assertTrue(0 < engine.size_B < 4096)
                    self.assertEqual(engine.count * 32,
                                     engine.size_B if chip in harness.GFX9_CHIPS else 0)

    def test_each_flaw_is_reported(self):
        for chip, flaw, *patterns in FLAWS:
            with self.subTest(chip=chip, flaw=flaw):
                result = self.run_scene(chip, [100], flaw=flaw)
                self.assertEqual((result.status, len(result.reports)), (0, len(patterns)),
                                 result.reports)
                for report, pattern in zip(result.reports, patterns):
                    self.assertRegex(report, pattern)


class StockRadv(command.TestCase):
    def check(self, radv, chips):
        for chip in chips:
            with self.subTest(chip):
                result, path = self.capture_with_radv(chip, harness.vkcube(4), radv,
                                                      env={"RADV_THREAD_TRACE_CACHE_COUNTERS": 0})
                self.assertEqual([line for line in result.reports if "fault" in line], [])
                self.assertTrue(any("trace is left running" in line for line in result.reports))

                text = [str(line) for line in result.trace]
                traced = result.trace[text.index("event THREAD_TRACE_START"):
                                      text.index("event THREAD_TRACE_STOP")]
                self.assertEqual(len(self.rows("waves", path)), harness.count_waves(traced))
                self.assertIn("work", command.column(self.rows("markers", path), "kind"))

    def test_debians_radv_traces_its_waves(self):
        self.check(DEBIAN_RADV, ["vega10", "navi10", "navi21"])

    def test_the_second_radv_traces_its_waves(self):
        harness.icd_manifest(SECOND_RADV)
        self.check(SECOND_RADV, ["vega10", "navi23-harvested", "gfx1100", "gfx1151"])


class WithCounters(command.TestCase):
    def test_the_trace_has_the_waves_that_spm_counts(self):
        for chip in "navi22-uneven", "navi31-harvested":
            with self.subTest(chip):
                self.assert_clean(self.run_on(None, [
                    command.GPUPROF, "record", "--sim", chip, "--trace", "-c", "Waves", "-o",
                    f"{chip}.gpuprof", "--", harness.VK_COMPUTE, "--groups", "1,20,700"]))
                self.assertEqual((self.totals(f"{chip}.gpuprof")["Waves"],
                                  len(self.rows("waves", f"{chip}.gpuprof"))), ("721", 721))


if __name__ == "__main__":
    tap.main()

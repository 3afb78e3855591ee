# SPDX-License-Identifier: MIT
"""Exports to Perfetto, as its own trace processor reads them."""
import os
import shutil

import harness
import tap
from files import formats
from perfetto.processor import SYSTEM_TRACE, Case

FILES = harness.SOURCE / "tests/files"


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
            self.assert_ranges(trace, path)
            self.assert_occupancy(trace, path)
            self.assertEqual(len(trace.on("Dispatches")), 6)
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
        self.assertEqual([ts for ts, _ in trace.values["SE 0 waves"][1:-2:2]],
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
        self.assertEqual({trace.held("L2CacheHit")[gap.ts + gap.dur] for gap in gaps}, {None})

    def test_lines_up_with_a_system_trace(self):
        alone = self.export(FILES / "intel_stream.gpuprof")
        both = self.load(self.write(SYSTEM_TRACE + (self.folder / "a.pftrace").read_bytes()))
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
                         [(piece.dur, int(piece.args["unfinished_waves"])), (piece.dur, None)])

    def test_odd_names_and_unknown_values(self):
        name = self.write(formats.rgp_of_counters(
            [("=a\x1b[1m\n\udcff<b>\u00e9", [1, float("nan"), 3])], [1000, 1200, 1500]))
        trace = self.export(name)
        self.assertEqual(list(trace.held("=a?[1m??<b>\u00e9").values()), [None, 3])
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
        self.assert_ranges(trace, "a.gpuprof")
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

    def test_pc_samples(self):
        trace = self.record("--sim gfx90a --pc-sampling host-trap", *harness.hsa_run(
            f"load={harness.compile_kernels('gfx90a')}", "run=hot,4096,64,2"))
        self.assertEqual([each.name for each in trace.on("GPU 0 dispatches")], ["hot", "hot"])


class Inputs(Case):
    def test_several(self):
        names = ["version1.gpuprof", "intel_stream.gpuprof", "traced.gpuprof", "passes.gpuprof"]
        for name in names:
            shutil.copy(FILES / name, self.folder)
        done = self.gpuprof("export", *names[:2], self.write(b"junk", "bad"), *names[2:], names[0],
                            "-o", "all.pftrace", status=1)
        self.assertIn("bad", done.stderr)
        together = self.load("all.pftrace")
        for name, prefix in [*zip(names, names), (names[0], f"{names[0]} #2")]:
            alone = self.export(name)
            self.assertCountEqual(
                [each for each in together.slices if each.track.startswith(f"{prefix}: ")],
                [each._replace(track=f"{prefix}: {each.track}") for each in alone.slices])
            for counter, values in alone.values.items():
                self.assertEqual(together.values[f"{prefix}: {counter}"], values)

    def test_counters_that_all_read_zero(self):
        name = self.write(formats.rgp_of_counters([("a", [0, 0]), ("b", [0, 0])]))
        done = self.gpuprof("export", name, "-o", "a.pftrace", status=1)
        trace = self.load("a.pftrace")
        failure, = trace.on("Failed measurement")
        self.assertIn(f"failed measurement. {failure.name}", done.stderr)
        self.assertEqual(trace.units, {})

    def test_names_that_become_the_same(self):
        trace = self.export(self.write(
            formats.rgp_of_counters([("a\x01", [1, 1]), ("a\x02", [2, 2])])))
        self.assertEqual({name: list(trace.held(name).values()) for name in trace.units},
                         {"a?": [1], "a? #2": [2]})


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
        self.assert_refused(["export", "a", "--view", "waves", "-o", "a.pftrace"], 2, "--view")


if __name__ == "__main__":
    tap.main()

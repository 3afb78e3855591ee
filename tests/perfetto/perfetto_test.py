# SPDX-License-Identifier: MIT
"""Exports to Perfetto, as its own trace processor reads them."""
import os
import shutil
import subprocess
import time

import harness
import tap
from files import formats
from perfetto.processor import Case
from tools import command

FILES = harness.SOURCE / "tests/files"
TIME_MACHINE = harness.BUILD / "tests/programs/libtime_machine.so"
SCRIPT = harness.BUILD / "tests/control/vk_script"

# One clock snapshot: MONOTONIC is 1 when BOOTTIME, the trace's clock, is 101. Then an empty GPU
# counter event at that time.
SYSTEM_TRACE = bytes.fromhex("0a12 320e 0a04 0803 1001 0a04 0806 1065 1006 5001"
                             "0a0a 4001 d003 03 a203 00 5001")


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


class Clocks(Case):
    """A program reads the CPU's clocks around each of its jobs."""

    def record(self, flags, program, prefix=()):
        chip = flags.split()[1]
        env = harness.environment(driver_for=chip)
        result = harness.run([*prefix, command.GPUPROF, "record", *flags.split(), "-o", "a.gpuprof",
                              "--force", "--", *program], env, self.folder)
        self.assert_clean(result)
        return [[int(word) for word in line.split()[1:]] for line in result.stdout.splitlines()
                if line.startswith("clocks")]

    def assert_between(self, slices, readings):
        """The GPU's timestamps are coarse, and reading two clocks takes time."""
        self.assertEqual(len(slices), len(readings) - 1)
        for each, (_, before_ns), (_, after_ns) in zip(slices, readings, readings[1:]):
            self.assertLess(before_ns - 100_000, each.ts)
            # The program pauses for 30 ms after the job.
            self.assertLess(each.ts + each.dur, after_ns - 29_000_000)

    def check_vulkan(self, flags, track, prefix=()):
        steps = ["clocks", *["+x", "400", "-", "submit", "clocks"] * 5]
        readings = self.record(flags, [SCRIPT, *steps], prefix)
        trace = self.export("a.gpuprof")
        self.assert_between(trace.on(track), readings)
        for each in trace.on(track):
            self.assertTrue(any(each.ts < end <= each.ts + each.dur and value
                                for name in trace.units for end, value in trace.held(name).items()))
        return trace, readings

    def test_vulkan(self):
        for flags, track in [("navi21 --interval 1024", "Submits"),
                             ("navi21 --trace --submits 0-", "Dispatches"),
                             ("navi21 --per label", "Labels"), ("tgl --per submit", "Submits"),
                             ("skl --per draw", "Dispatches")]:
            with self.subTest(flags):
                self.check_vulkan(f"--sim {flags}", track)

    def test_amd_clock_that_drifts_for_an_hour(self):
        """It ends 1.8 s slow. With TEST_FAULTS there are more correlations than a reader keeps."""
        count = 4500 if os.environ.get("TEST_FAULTS") else 100
        # The first correlation is read while the device is destroyed, before time begins to leap.
        steps = [*"clocks 1 submit clocks destroy create 1".split(),
                 *[f"sleep={3600_000 // count}", "clocks", "submit", "clocks"] * count]
        preload = f"LD_PRELOAD={harness.SANITIZER} {TIME_MACHINE}"
        readings = self.record("--sim navi21 -c Waves --per submit", [SCRIPT, *steps],
                               ["env", preload, "GPUPROF_SIM_INJECT=drift=-500"])
        self.assertGreater(readings[-1][0] - readings[0][0], 3600e9)
        submits = self.export("a.gpuprof").on("Submits")
        self.assertGreater(len(submits), count * 0.9)
        for each in submits:
            index = int(each.args["index"])
            self.assert_between([each], readings[2 * index:2 * index + 2])

    def test_intel_stream(self):
        readings = self.record("--sim tgl", [SCRIPT, "clocks", "400", "submit", "clocks"])
        self.assert_between(self.export("a.gpuprof").on("Submits"), readings)

    def test_pc_samples(self):
        program = harness.hsa_run(f"load={harness.compile_kernels('gfx90a')}", "clocks",
                                  *["run=hot,4096,64", "clocks"] * 3)
        readings = self.record("--sim gfx90a --pc-sampling host-trap", program)
        self.assert_between(self.export("a.gpuprof").on("GPU 0 dispatches"), readings)

    def test_slow_frames(self):
        for chip in "navi21", "tgl":
            before_ns = time.clock_gettime_ns(time.CLOCK_BOOTTIME)
            self.gpuprof("record", "--sim", chip, "--slow-frame", "0.01", "-o", "a.gpuprof",
                         "--force", "--", *harness.vkcube(4),
                         env=harness.environment(window=True, driver_for=chip))
            after_ns = time.clock_gettime_ns(time.CLOCK_BOOTTIME)
            self.assertTrue(before_ns < self.export("a.gpuprof").on("Frames")[0].ts < after_ns)

    def test_slow_frames_are_marked(self):
        for chip, per, track in (("navi21", [], "Frames"), ("tgl", [], "Frames"),
                                 ("navi21", ["--per", "draw"], "Dispatches")):
            self.gpuprof("record", "--sim", chip, "--slow-frame", "500", *per, "-o", "a.gpuprof",
                         "--force", "--", SCRIPT, *"1 frames=2 sleep=510 frames=2".split(),
                         env=harness.environment(driver_for=chip))
            trace = self.export("a.gpuprof")
            [mark] = [each for each in trace.on("Slow frames") if each.name == "slow frame 2"]
            work = trace.on(track)[2]
            self.assertEqual((mark.ts, mark.dur), (work.ts, work.dur))
            self.assertGreater(float(mark.args["cpu_ns"]), float(mark.args["limit_ns"]))
            self.assertLess(len(trace.on("Slow frames")), len(trace.on(track)))

    def test_machine_that_has_slept(self):
        prefix = [harness.require_program("unshare"), "-rT", "--boottime", "1000"]
        if subprocess.run([*prefix, "true"], stderr=subprocess.DEVNULL).returncode:
            harness.skip("needs time namespaces")
        alone, readings = self.check_vulkan("--sim navi21 --per submit", "Submits", prefix)
        self.assertGreater(readings[0][1] - readings[0][0], 999e9)
        own = (self.folder / "a.pftrace").read_bytes()
        for both in SYSTEM_TRACE + own, own + SYSTEM_TRACE:
            self.assertEqual(self.load(self.write(both)).slices, alone.slices)

    def test_samples_of_a_wrapped_job_lie_at_its_end(self):
        self.record("--sim navi21 --interval 64 --buffer-size 64K", [SCRIPT, "60000", "submit"])
        trace = self.export("a.gpuprof")
        (submit,), (flags,) = trace.on("Submits"), trace.on("Counter flags")
        self.assertIn("wrapped", flags.name)
        self.assertGreater(flags.ts, submit.ts + submit.dur // 2)
        self.assertAlmostEqual(flags.ts + flags.dur, submit.ts + submit.dur, delta=submit.dur // 10)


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

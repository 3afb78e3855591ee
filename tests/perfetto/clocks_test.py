# SPDX-License-Identifier: MIT
"""The times in a Perfetto export are those of the CPU's clocks."""
import signal
import subprocess
import time

import harness
import tap
from perfetto.processor import SYSTEM_TRACE, Case
from tools import command

TIME_MACHINE = harness.BUILD / "tests/programs/libtime_machine.so"
SCRIPT = harness.BUILD / "tests/control/vk_script"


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

    def check_pauses(self, flags, count, pause_s, inject):
        # Destroying the device waits for the worker. The program's leaps then spoil no correlation,
        # and the worker's fall into no job, during which the virtual GPU's clock would miss them.
        job = "clocks 1 submit destroy clocks create".split()
        steps = [*job, *[f"sleep={pause_s * 1000}", *job] * count]
        preload = f"LD_PRELOAD={harness.SANITIZER} {TIME_MACHINE}"
        readings = self.record(flags, [SCRIPT, *steps],
                               ["env", preload, f"GPUPROF_SIM_INJECT={inject}"])
        self.assertGreater(readings[-1][0] - readings[0][0], count * pause_s * 1e9)
        submits = self.export("a.gpuprof").on("Submits")
        self.assertEqual(len(submits), count + 1)
        for each in submits:
            index = int(each.args["index"])
            self.assert_between([each], readings[2 * index:2 * index + 2])

    def test_amd_clock_that_drifts_for_an_hour(self):
        """It ends 1.8 s slow."""
        self.check_pauses("--sim navi21 -c Waves --per submit", 30, 120, "drift=-500")

    def test_intel_totals_go_on_through_wraps(self):
        """The timestamp wraps every hour."""
        self.check_pauses("--sim tgl --per submit", 4, 2500, "timestamp_wrap=60000")

    def test_intel_runs_that_are_minutes_apart(self):
        self.check_pauses("--sim tgl --interval 10ms", 4, 150, "timestamp_wrap=200000")

    def test_intel_program_that_was_stopped(self):
        """Its reports are still with the kernel, and their time has wrapped or seems to have."""
        for flags, pause_s in (("tgl", 150), ("tgl", 300), ("dg2", 130),
                               ("tgl --slow-frame 100000", 150)):
            with self.subTest(flags=flags, pause_s=pause_s):
                steps = f"400 frames=2 submit sleep={pause_s * 1000} frames=2".split()
                self.record(f"--sim {flags} --interval 10ms", [SCRIPT, *steps],
                            ["env", f"LD_PRELOAD={harness.SANITIZER} {TIME_MACHINE}"])
                rows = self.rows("ranges", "a.gpuprof", "--per", "submit")
                self.assertEqual([row["index"] for row in rows if "lost" not in row["flags"]],
                                 ["0", "1", "2", "3", "4"])

    def test_intel_system_recording_that_was_stopped(self):
        """The kernel's buffer overflows, and DG2's reports' time wraps in 112 s."""
        path = self.folder / "a.gpuprof"
        env = {**harness.environment(radv=None),
               "LD_PRELOAD": f"{harness.SANITIZER} {TIME_MACHINE}"}
        with subprocess.Popen([command.GPUPROF, "record", "--sim", "dg2", "--interval", "1ms", "-o",
                               path], env=env, stderr=subprocess.PIPE, text=True) as process:
            # The second wait is for more than one read can give.
            for number, growth_B in (signal.SIGUSR1, 10_000), (signal.SIGINT, 300_000):
                size_B = path.stat().st_size if path.exists() else 0
                while not path.exists() or path.stat().st_size < size_B + growth_B:
                    self.assertIsNone(process.poll())
                    time.sleep(0.02)
                process.send_signal(number)
            self.assertIn("lost", process.stderr.read())
        self.assertGreater(int(self.rows("samples", "a.gpuprof")[-1]["time_ns"]), 150e9)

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


if __name__ == "__main__":
    tap.main()

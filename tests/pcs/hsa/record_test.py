# SPDX-License-Identifier: MIT
"""gpuprof record --pc-sampling, on stock ROCr over the virtual KFD."""
import collections
import csv
import os
import re
import shutil
import signal

import harness
import tap
from tools.command import GPUPROF

OTHER_TOOL = harness.BUILD / "tests/pcs/hsa/libother_tool.so"
BACKEND = harness.BUILD / "src/backends/hsa/libgpuprof_hsa.so"
EACH_US = "--pc-sampling host-trap --interval 1us"


def load(name="hot", chip="gfx90a", step="load"):
    return f"{step}={harness.compile_kernels(chip, name)}"


def run(kernel, num_waves, count=1):
    """A wave lasts a microsecond."""
    return f"run={kernel},{64 * num_waves},64,{count}"


class Case(harness.TestCase):
    def record(self, steps, flags=EACH_US, chip="gfx90a", output="k.gpuprof", wrapper=(),
               command=GPUPROF, **variables):
        return harness.run([command, "record", "--sim", chip, *flags.split(), "-o", output, "--",
                            *wrapper, *harness.hsa_run(*steps)],
                           {**harness.environment(radv=None), **variables}, self.folder, trace=True)

    def report(self, view, *flags):
        result = harness.run([GPUPROF, "report", "k.gpuprof", "--view", view, "--format", "csv",
                              *flags], harness.environment(radv=None), self.folder)
        self.assertIn(result.status, (0, 1), result.stderr)
        return list(csv.DictReader(result.stdout.splitlines()))

    def hits_by(self, column):
        hits = collections.Counter()
        for row in self.report("hotspots"):
            hits[row[column]] += int(row["hits"])
        return hits

    def assert_complete(self, result, num_samples):
        """The GPU took that many samples, and the closing line and the file have them all."""
        self.assert_clean(result)
        self.assertEqual(len(harness.trace_records(result.trace, "sample")), num_samples)
        self.assertRegex(result.stderr,
                         rf"^gpuprof: wrote .*: {num_samples} samples? of .*; none lost\n$")
        self.assertEqual(sum(self.hits_by("symbol").values()), num_samples)


class Samples(Case):
    def test_every_sample_arrives_30_times(self):
        for _ in range(30):
            result = self.record([load(), run("hot", 5000)], f"{EACH_US} --force")
            self.assert_clean(result)
            self.assertIn(": 5000 samples of 1 dispatch; none lost", result.stderr)
        self.assert_complete(result, 5000)

    def test_the_hot_line_is_named(self):
        for chip in ("gfx90a", "gfx942"):
            with self.subTest(chip):
                result = self.record([load(chip=chip), run("hot", 30000)],
                                     "--pc-sampling host-trap --force", chip)
                self.assert_complete(result, 300)
                self.assertRegex(self.hits_by("source").most_common(1)[0][0],
                                 rf"hot\.cl:{harness.hot_line()}$")

                taken = collections.Counter(
                    sample["pc"] for sample in harness.trace_records(result.trace, "sample"))
                base = int(re.search(r"loaded at (\w+)", result.stdout)[1], 0)
                self.assertEqual({base + int(vaddr, 0): hits
                                  for vaddr, hits in self.hits_by("vaddr").items()}, taken)

    def test_code_at_one_address_keeps_its_samples(self):
        harness.require_no_sanitizer()
        result = self.record([load(), run("hot", 700), "unload", load("other"), run("other", 300),
                              "unload", load(), run("hot", 11)])
        self.assert_complete(result, 1011)
        self.assertEqual(len(set(re.findall(r"loaded at (\w+)", result.stdout))), 1)
        self.assertEqual(self.hits_by("symbol"), {"hot": 711, "other": 300})

    def test_code_from_memory_that_is_freed(self):
        self.assert_complete(self.record([load(step="copy"), run("hot", 100)]), 100)
        self.assertEqual(self.hits_by("symbol"), {"hot": 100})

    def test_two_gpus(self):
        result = self.record([load(), run("hot", 500), "gpu=1", load("other"), run("other", 200)],
                             GPUPROF_SIM_INJECT="gpus=2")
        self.assert_complete(result, 700)
        self.assertIn("on 2 GPUs", result.stderr)
        self.assertEqual([(row["index"], row["gpu"], row["name"], row["samples"])
                          for row in self.report("ranges")],
                         [("1", "0", "hot", "500"), ("2", "1", "other", "200")])

    def test_dispatches_keep_their_samples_as_the_ring_goes_round(self):
        result = self.record([load(), run("hot", 7, 150), run("straight", 3, 150)])
        self.assert_complete(result, 1500)
        self.assertEqual([(int(row["index"]), row["name"], int(row["samples"]))
                          for row in self.report("ranges")],
                         [(i, *(("hot", 7) if i <= 150 else ("straight", 3)))
                          for i in range(1, 301)])

    def test_a_small_and_a_large_buffer(self):
        for size in ("4K", "64M"):
            with self.subTest(size):
                self.assert_complete(self.record([load(), run("hot", 3000)],
                                                 f"{EACH_US} --force --buffer-size {size}"), 3000)

    def test_rocr_is_freed_from_the_wrong_half(self):
        """Exactly one half of the tool's buffer makes the second load flush only once."""
        steps = harness.hsa_run(load(), run("hot", 512), load("other"), run("other", 3000))
        result = self.run_on("gfx90a", steps, radv=None,
                             env={"HSA_TOOLS_LIB": OTHER_TOOL, "OTHER_TOOL_SAMPLES": 1})
        self.assert_clean(result)
        self.assertIn("stopped at 3512 samples, 0 lost", result.stdout)

    def test_flushes_leave_rocr_draining(self):
        """Each load flushes, and with no other flush a stalled reader would lose samples."""
        steps = [load(), run("hot", 3000)] * 3
        result = self.run_on("gfx90a", harness.hsa_run(*steps), radv=None,
                             env={"HSA_TOOLS_LIB": OTHER_TOOL, "OTHER_TOOL_SAMPLES": 1})
        self.assert_clean(result)
        self.assertIn("stopped at 9000 samples, 0 lost", result.stdout)

    def test_losses_are_told(self):
        result = self.record([load(), run("hot", 20000)], f"{EACH_US} --buffer-size 1K",
                             GPUPROF_SIM_INJECT="pcs_overflow=1")
        self.assert_clean(result)
        fates = collections.Counter(
            sample["lost"] for sample in harness.trace_records(result.trace, "sample"))
        kept, lost = map(int, re.search(r"(\d+) samples.*at least (\d+)", result.stderr).groups())
        self.assertEqual(kept, fates[0])
        self.assertTrue(0 < lost <= fates[1])


class Lives(Case):
    def test_no_shutdown(self):
        self.assert_complete(self.record([load(), run("hot", 1000), "no-shutdown"]), 1000)

    def test_rocr_is_started_again(self):
        result = self.record([load(), run("hot", 300), "restart", load("other"), run("other", 200)])
        self.assert_complete(result, 500)
        self.assertEqual([(row["index"], row["gpu"], row["name"]) for row in self.report("ranges")],
                         [("1", "0", "hot"), ("2", "0", "other")])

    def test_a_forked_child_leaves_the_capture_alone(self):
        result = self.record([load(), run("hot", 300), "unload", "fork", load(), run("hot", 200)])
        self.assert_complete(result, 500)

    def test_a_killed_program_leaves_a_capture(self):
        result = self.record([load(), run("hot", 300), "restart", "kill"])
        self.assertEqual(result.status, 128 + 9)
        self.assertEqual(self.hits_by("symbol"), {"hot": 300})

    def test_a_lost_device_leaves_a_capture(self):
        """ROCr aborts the program, as it does without gpuprof."""
        steps = [load(), run("hot", 300), "restart", load(), run("hot", 100, 2)]
        plain = self.run_on("gfx90a", harness.hsa_run(*steps), radv=None,
                            env={"GPUPROF_SIM_INJECT": "lose_device=3"})
        self.assertEqual(plain.status, -signal.SIGABRT)

        result = self.record(steps, GPUPROF_SIM_INJECT="lose_device=3")
        self.assertEqual((result.status, result.reports), (128 + signal.SIGABRT, []))
        self.assertIn("GPU Hang", result.stderr)
        self.assertIn(self.hits_by("symbol")["hot"], range(300, 401))
        self.assertTrue(all("truncated" in row["flags"] for row in self.report("hotspots")))

    def test_a_kernel_that_fails_at_the_end_costs_nothing(self):
        """But for the sampler's memory, which ROCr's thread goes on using."""
        for number in ("7", "8", "9", "10", "7+", "9+"):
            for ending in ([], ["no-shutdown"]):
                with self.subTest(number=number, ending=ending):
                    self.assert_complete(
                        self.record([load(), run("hot", 100), *ending], f"{EACH_US} --force",
                                    GPUPROF_SIM_INJECT=f"pc_sample=EIO@{number}",
                                    LSAN_OPTIONS="detect_leaks=0"), 100)

    def test_a_process_that_only_looks_leaves_the_file_to_the_next(self):
        self.assert_complete(self.record([load(), run("hot", 50)],
                                         wrapper=("sh", "-c", '"$1" && "$@"', "sh")), 50)

    def test_a_failed_flush_is_flagged(self):
        """A load flushes, and so does the end."""
        start = [load(), run("hot", 10), "unload"]
        for rest, num_unsampled in [([], 0), ([load(), run("hot", 10, 3)], 3)]:
            result = self.run_on(
                "gfx90a", harness.hsa_run(*start, *rest), radv=None,
                env={"GPUPROF": 1, "GPUPROF_PC_SAMPLING": "host-trap", "GPUPROF_INTERVAL": "1us",
                     "GPUPROF_OUTPUT": self.folder / "k.gpuprof", "GPUPROF_FORCE": 1,
                     "HSA_TOOLS_LIB": f'"{OTHER_TOOL}" "{BACKEND}"', "OTHER_TOOL_BREAKS": BACKEND})
            self.assert_clean(result)
            self.assertRegex(result.stderr, r"stopped: ROCr cannot flush.*\n.*the rest are lost")
            self.assertEqual({row["flags"] for row in self.report("hotspots")}, {"simulated|lost"})
            self.assertIn(f"{num_unsampled} jobs", str(self.report("summary")))

    def test_beside_another_tool(self):
        result = self.record([load(), run("hot", 10, 3)], HSA_TOOLS_LIB=OTHER_TOOL)
        self.assert_complete(result, 30)
        self.assertIn("saw 3 packets", result.stdout)
        self.assertEqual([row["samples"] for row in self.report("ranges")], ["10"] * 3)

    def test_from_a_folder_with_a_space(self):
        root = self.folder / 'a "b'
        for part in ("tools/gpuprof", "backends/hsa/libgpuprof_hsa.so", "sim/libgpuprof_sim.so"):
            (root / part).parent.mkdir(parents=True)
            shutil.copy(harness.BUILD / "src" / part, root / part)
        self.assert_complete(
            self.record([load(), run("hot", 10)], command=root / "tools/gpuprof"), 10)

    def test_the_public_sampler_stops_and_starts(self):
        steps = harness.hsa_run(load(), run("hot", 1000), load("other"), "unload", run("hot", 400),
                                load("other"), run("hot", 3000))
        result = self.run_on("gfx90a", steps, radv=None,
                             env={"HSA_TOOLS_LIB": OTHER_TOOL, "OTHER_TOOL_SAMPLES": 1})
        self.assert_clean(result)
        self.assertEqual(re.findall(r"stopped at (\d+) samples, 0 lost", result.stdout),
                         ["1000", "4000", "4000"])


class Options(Case):
    def test_spellings_of_rocprofv3(self):
        self.assert_complete(self.record(
            [load(), run("hot", 1000)],
            "--pc-sampling-beta-enabled --pc-sampling-method host_trap --pc-sampling-unit time "
            "--pc-sampling-interval 4"), 250)

    def test_variables(self):
        self.assert_complete(self.record([load(), run("hot", 1000)], "", GPUPROF_INTERVAL="0.01ms",
                                         GPUPROF_PC_SAMPLING="host-trap"), 100)

    def test_a_running_sampler_is_joined(self):
        self.assert_complete(self.record([load(), run("hot", 1000)], "--pc-sampling host-trap",
                                         GPUPROF_SIM_INJECT="other_host_trap=20"), 50)

    def test_csv(self):
        self.assert_clean(self.record([load(), run("hot", 20, 2)], output="k.csv"))
        self.assertEqual(os.listdir(self.folder), ["k.csv"])
        rows = csv.DictReader((self.folder / "k.csv").read_text().splitlines())
        self.assertEqual([row["Dispatch_Id"] for row in rows], ["1"] * 20 + ["2"] * 20)

    def test_an_output_is_not_replaced(self):
        for name in ("k.gpuprof", "k.csv"):
            (self.folder / name).write_text("mine")
            self.assertEqual(self.record([load(), run("hot", 20)], output=name).status, 1)
            self.assertEqual((self.folder / name).read_text(), "mine")

    def test_max_size(self):
        result = self.record([load(), run("hot", 5000)], f"{EACH_US} --max-size 64K")
        self.assertEqual((result.status, result.reports), (0, []))
        self.assertLessEqual((self.folder / "k.gpuprof").stat().st_size, 64 << 10)
        self.assertRegex(result.stderr,
                         rf": {self.hits_by('symbol')['hot']} samples .* its --max-size")


class Explanations(Case):
    def test_each_has_its_line_and_the_program_runs_on(self):
        host_trap = "--pc-sampling host-trap"
        for chip, flags, injection, cause in [
            ("gfx90a", host_trap, "pc_sample=ENOTTY", "(?i)mainline"),
            ("gfx908", host_trap, "", "gfx908"),
            ("gfx90a", host_trap, "debugger=1", "debugger"),
            ("gfx90a", EACH_US, "other_host_trap=20", "interval of 20 microseconds"),
            ("gfx90a", "--pc-sampling stochastic", "", "gfx90a"),
            ("gfx942", "--pc-sampling stochastic", "", r"ROCr 6\.3"),
            ("gfx90a", f"{host_trap} --pc-sampling-interval 4294967296", "", "1 to 4294967295"),
            ("gfx90a", f"{host_trap} --pc-sampling-interval 4294967295", "", "no sample fell"),
            ("gfx90a", "", "", "counters are not offered.*--pc-sampling"),
            ("gfx942", "-c Waves", "", "counters are not offered.*--pc-sampling"),
            ("gfx90a", "--trace", "", "--trace is not offered.*--pc-sampling"),
        ]:
            with self.subTest(flags=flags, cause=cause):
                result = self.record([load(chip=chip), run("hot", 10)], flags, chip,
                                     wrapper=("sh", "-c", '"$@" && exit 7', "sh"),
                                     GPUPROF_SIM_INJECT=injection)
                self.assertEqual((result.status, result.reports, os.listdir(self.folder)),
                                 (7, [], []), result.stderr)
                self.assertEqual(result.stderr.count("\n"), 1, result.stderr)
                self.assertRegex(result.stderr, cause)

    def test_stochastic_on_a_rocr_that_may_lack_it(self):
        result = self.run_on(
            "gfx942", harness.hsa_run(load(chip="gfx942"), run("hot", 10)), radv=None,
            env={"GPUPROF": 1, "GPUPROF_PC_SAMPLING": "stochastic", "OTHER_TOOL_VERSION": 7,
                 "HSA_TOOLS_LIB": f'"{OTHER_TOOL}" "{BACKEND}"'})
        self.assert_clean(result)
        self.assertRegex(result.stderr, r"^gpuprof: .*6\.4 cannot deliver stochastic.*\n$")

    def test_a_program_that_succeeds_without_a_capture(self):
        result = self.record([load(), run("hot", 10)], "")
        self.assertEqual((result.status, result.stderr.count("\n")), (1, 1))


tap.main()

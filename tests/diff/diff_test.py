# SPDX-License-Identifier: MIT
"""gpuprof diff, on captures of the virtual GPU and on real recordings."""
import json

import harness
import tap
from files import formats
from tools import command
from tools.command import parse_csv

VK_SCRIPT = harness.BUILD / "tests/control/vk_script"
GATE = ["--fail-over", "10"]


def compute(groups, submits=3, label="work"):
    return [harness.VK_COMPUTE, "--groups", groups, "--submits", submits, "--label", label]


def script(steps):
    return [VK_SCRIPT, *steps.split()]


def reference(path):
    return harness.reference(f"reference/{path}")


def where(rows, **cells):
    return [row for row in rows if cells.items() <= row.items()]


def names(rows, **cells):
    return {f"{row['kind']} {row['name']}".strip() for row in where(rows, **cells)}


class Case(command.TestCase):
    def record(self, name, program, flags="--per draw -c Waves", chip="navi21", window=False):
        self.gpuprof("record", "--sim", chip, *flags.split(), "--force", "-o", f"{name}.gpuprof",
                     "--", *program, env=harness.environment(driver_for=chip, window=window))
        return f"{name}.gpuprof"

    def pair(self, old, new, *args, **options):
        return self.record("old", old, *args, **options), self.record("new", new, *args, **options)

    def diff(self, *args, status=0):
        return parse_csv(self.gpuprof("diff", *args, "--format", "csv", status=status).stdout)


class Gate(Case):
    def test_a_doubled_dispatch_is_named_in_every_mode(self):
        modes = {"--per draw": "dispatch pass 1", "--per label": "label work > pass 1",
                 "--per submit": "submit", "--trace": "dispatch work > pass 1", "": "submit"}
        for chip in ["navi21", "tgl"]:
            for mode, name in modes.items():
                if (chip, mode) == ("tgl", "--trace"):
                    continue
                with self.subTest(chip=chip, mode=mode):
                    old, again = self.pair(compute("500,1000,500"), compute("500,1000,500", 4),
                                           mode, chip)
                    new = self.record("slow", compute("500,2000,500"), mode, chip)
                    self.gpuprof("diff", old, again, *GATE)
                    done = self.gpuprof("diff", old, new, *GATE, status=3)
                    self.assertIn(f"over the limit: {name}: ", done.stderr.splitlines()[0])
                    self.assertNotIn("pass 0", done.stderr)
                    self.assertRegex(done.stdout, rf"FAIL +\+[0-9.]+% +{name} ")
                    self.gpuprof("diff", new, old, *GATE)
                    self.gpuprof("diff", old, new)

    def test_a_submit_is_matched_by_its_place_in_the_frame(self):
        for chip in ["navi21", "tgl"]:
            with self.subTest(chip=chip):
                files = self.pair(script("500 frames=10"), script("1000 frames=10"), "", chip)
                rows = self.diff(*files, *GATE, status=3)
                self.assertEqual(names(rows, kind="submit"), {"submit #1"})

    def test_the_limit(self):
        files = self.pair(script("100 submit"), script("110 submit"))
        for limit, status in [("10", 0), ("10%", 0), ("9.9", 3), ("2.5%", 3), ("0", 3), (".5", 3)]:
            self.gpuprof("diff", *files, "--fail-over", limit, status=status)
        for limit in ["", "%", ".", "-1", "ten", "nan", "inf", "0x10", "1e1", "2,5", "10%%",
                      "1.2.3", "9" * 400]:
            self.assert_refused(["diff", *files, "--fail-over", limit], 2, "--fail-over")
        self.gpuprof("diff", files[0], status=2)
        self.gpuprof("diff", "-", "-", status=2, input="")

    def test_from_zero(self):
        files = self.pair(script("1 submit"), script("1 submit"), "--per submit -c Waves")
        self.gpuprof("diff", *files, "--fail-over", "0")
        files = self.pair(script("5 +a - submit"), script("5 +a 3 - submit"), "--trace")
        row, = where(self.diff(*files, *GATE, status=3), kind="label", counter="waves")
        self.assertEqual([row[key] for key in ["old", "new", "change_percent", "gate"]],
                         ["0", "3", "", "fail"])

    def test_one_of_several_unlike_submits(self):
        steps = "10 submit 500 submit {} submit 90 submit 7 submit"
        files = self.pair(script(steps.format(20)), script(steps.format(40)), "-c Waves")
        row, = where(self.diff(*files, *GATE, status=3), gate="fail")
        self.assertEqual([row["old"], row["new"], row["note"]], ["20", "40", "only its run 3"])

    def test_too_few_periods_do_not_pass(self):
        files = self.pair(script("9 submit 100 submit 140 submit"),
                          script("8 submit 130 submit 180 submit"), "--per submit -c Waves")
        self.assertIn("so few submits", self.gpuprof("diff", *files, *GATE, status=1).stderr)
        self.gpuprof("diff", *files, "--fail-over", "50")

    def test_hit_rates_bring_their_requests(self):
        files = self.pair(script("1000 submit"), script("2000 submit"), "")
        self.assertTrue(where(self.diff(*files, *GATE, status=3), counter="L2CacheRequestCount",
                              gate="fail"))
        self.assertFalse(where(self.diff(*files, "-c", "cache"), counter="L2CacheRequestCount"))
        self.assertIn("no waves", self.gpuprof("diff", files[0], files[0], *GATE).stderr)

    def test_what_cannot_be_judged_does_not_pass(self):
        good = self.record("good", compute("1000"), "--trace")
        whole = (self.folder / good).read_bytes()
        cut = self.write(whole[:-9], "cut.gpuprof")
        self.assertTrue(where(self.diff(good, cut, *GATE, status=1), kind="damaged"))
        self.gpuprof("diff", cut, good, status=1)
        self.assert_refused(["diff", good, "missing.gpuprof", *GATE], 1, "missing.gpuprof")

        intel = self.record("intel", compute("1000"), "", "tgl")
        self.assertIn("share no", self.gpuprof("diff", good, intel, *GATE, status=1).stderr)

        self.gpuprof("record", "--sim", "navi21", "--trace", "--buffer-size", "1M",
                     "-o", "full.gpuprof", "--",
                     *compute("1000"), env={**harness.environment(driver_for="navi21"),
                                            "GPUPROF_SIM_INJECT": "trace_overflow=20"})
        rows = self.diff(good, "full.gpuprof", *GATE, status=1)
        self.assertIn("truncated", where(rows, verdict="flagged")[0]["new_flags"])

    def test_a_failed_measurement_is_no_improvement(self):
        good = self.record("good", compute("1000"), "--per submit", "tgl")
        self.gpuprof("export", good, "-o", "good.mdapi")
        sound = (self.folder / "good.mdapi").read_bytes()
        size = len(sound) // 3
        # Each struct starts with the time and the clocks.
        self.write((sound[:16] + bytes(size - 16)) * 3, "zero.mdapi")
        rows = self.diff("good.mdapi", "zero.mdapi", "--chip", "tgl", "-c", "Basic", *GATE,
                         status=1)
        self.assertTrue(where(rows, verdict="warning", kind="failed"))
        self.assertFalse(where(rows, verdict="better"))


class Matching(Case):
    def test_added_and_removed_ranges_leave_the_others_matched(self):
        files = self.pair(script("+a 10 - +gone 5 - +b 20 - submit"),
                          script("+new 50 - +b 20 - +a 10 - submit"), "--per label -c Waves")
        rows = self.diff(*files, *GATE, status=3)
        self.assertEqual(names(rows, verdict="added"), {"label new"})
        self.assertEqual(names(rows, verdict="removed"), {"label gone"})
        self.assertEqual(names(rows, verdict="same", counter="Waves"), {"label a", "label b"})
        row, = where(rows, gate="fail")
        self.assertEqual([row["kind"], row["old"], row["new"]], ["submit", "35", "80"])

    def test_a_removed_dispatch_does_not_shift_the_rest(self):
        steps = [script("+a 100 10 300 200 - submit"), script("+a 100 300 200 - submit")]
        self.gpuprof("diff", *self.pair(*steps, "--per submit", "tgl"), *GATE)
        files = self.pair(*steps)
        self.assertEqual(names(self.diff(*files, *GATE), verdict="removed"), {"dispatch a #2"})
        rows = self.diff(*reversed(files))
        self.assertEqual(names(rows, verdict="added"), {"dispatch a #2"})
        self.assertFalse(where(rows, kind="dispatch", verdict="worse"))

    def test_namesakes_are_told_apart_by_path_and_place(self):
        steps = "+a +x 1 - - +b +x 2 - +x {} - - submit"
        files = self.pair(script(steps.format(4)), script(steps.format(8)), "--per label -c Waves")
        rows = self.diff(*files, *GATE, status=3)
        self.assertEqual(names(rows, gate="fail"), {"label b > x #2", "label b", "submit"})
        self.assertEqual(rows[0]["name"], "b > x #2")

    def test_a_filter_narrows_the_gate(self):
        files = self.pair(compute("1,2"), compute("1,4"), "--per label -c Waves")
        self.gpuprof("diff", *files, "--range", "pass 0", *GATE)
        rows = self.diff(*files, "--range", "pass 1", *GATE, status=3)
        self.assertEqual([(row["kind"], row["old"], row["new"]) for row in rows if row["gate"]],
                         [("label", "2", "4"), ("submit", "2", "4")])

    def test_a_changed_pipeline_still_matches(self):
        files = self.pair(script("=v1 3 5 submit"), script("=v2 3 10 submit"))
        rows = self.diff(*files, *GATE, status=3)
        self.assertEqual(names(rows, gate="fail", note="another pipeline"), {"dispatch v2 #2"})
        self.assertFalse(where(rows, verdict="added"))

    def test_frames_of_runs_of_different_lengths(self):
        for flags in ["-c Waves", "--per draw -c Waves", "--per frame -c Waves"]:
            files = self.pair(harness.vkcube(4), harness.vkcube(9), flags, window=True)
            row, = where(self.diff(*files, *GATE), kind="frame", counter="Waves")
            self.assertEqual([row["verdict"], row["old_count"], row["new_count"]],
                             ["same", "3", "8"])


class Output(Case):
    def test_unlike_captures_are_called_out_in_every_format(self):
        old = self.record("old", compute("1000", 1), "-c Waves,L2CacheHit --interval 4096")
        new = self.record("new", compute("1000", 1), "-c Waves --trace --interval 8192", "navi10")
        self.assertEqual(names(self.diff(old, new), verdict="warning"),
                         {"chip", "mode", "interval", "counters"})
        for form in ["text", "csv", "json"]:
            output = self.gpuprof("diff", old, new, "--format", form).stdout
            self.assertIn("different chips: old navi21, new navi10", output)
            self.assertIn("no spread is known", output)

        real = reference("amd/mesa-25.0.7/navi21/radv-capture.rgp")
        self.assertIn("simulated", names(self.diff(old, real), verdict="warning"))

    def test_a_label_may_claim_any_depth(self):
        path = self.folder / self.record("a", compute("1", 1), "--per label -c Waves")
        range_chunk, depth_offset = 17, 84
        name = self.write(formats.build_capture(
            (chunk._replace(data=formats.patch(chunk.data, depth_offset, "I", 2**32 - 2))
             if chunk.type == range_chunk else chunk
             for chunk in formats.capture_chunks(path.read_bytes())), version=2))
        self.assertIn("label work", names(self.diff(name, name), verdict="same"))

    def test_labels_stay_text(self):
        label = '=1+1,"a"\n\x1b[31m<b>%s\udcff'
        files = self.pair(compute("1", 1, label), compute("2", 1, label), "--per label -c Waves")
        printable = '=1+1,"a"??[31m<b>%s?'
        done = self.gpuprof("diff", *files, *GATE, status=3)
        for text in done.stdout, done.stderr:
            self.assertIn(printable, text)
            self.assertNotIn("\x1b", text)
        self.assertIn(f"label '{printable}", names(self.diff(*files)))
        rows = json.loads(self.gpuprof("diff", *files, "--format", "json").stdout)
        self.assertEqual(where(rows, name=printable, counter="Waves")[0]["change_percent"], 100)


class Directions(Case):
    def directions(self, *args):
        rows = parse_csv(self.gpuprof("counters", *args, "--format", "csv").stdout)
        self.assertEqual(list(rows[0])[-1], "worse")
        return {row["counter"]: row["worse"] for row in rows}

    def test_built_in_counters(self):
        for chip, expected in {
            "navi21": {"Waves": "higher", "L2CacheHit": "lower", "L2CacheMiss": "higher",
                       "L2CacheHitCount": "neither", "ReadBandwidth": "neither",
                       "FetchSize": "higher", "WavesInFlight": "neither", "PSPixelsOut": "higher"},
            "tgl": {"GpuTime": "higher", "CsThreads": "higher", "EuActive": "lower",
                    "EuStall": "higher", "AvgGpuCoreFrequency": "neither"},
        }.items():
            self.assertLessEqual(expected.items(), self.directions("--chip", chip).items())

    def test_intels_sets(self):
        expected = {"ICACHE_MISS": "higher", "ICACHE_HIT": "neither", "XVE_STALL": "higher",
                    "GPU_MEMORY_BYTE_READ": "higher", "GPU_MEMORY_BYTE_READ_RATE": "neither"}
        found = self.directions("--chip", "lnl", "--metrics", reference("intel/metrics"))
        self.assertLessEqual(expected.items(), found.items())

    def test_a_counter_file_says_it_and_the_capture_keeps_it(self):
        self.write(b"Mine = Waves\r\n  Worse: LOWER\r\nPlain = Waves\r\n", "mine.txt")
        files = self.pair(script("4 submit"), script("2 submit"), "--counter-file mine.txt")
        self.write(b"Mine = Waves\n worse: up\n", "mine.txt")
        rows = self.diff(*files, *GATE, status=3)
        self.assertEqual([where(rows, counter=name)[0]["verdict"] for name in ["Mine", "Plain"]],
                         ["worse", "changed"])
        done = self.gpuprof("counters", "--chip", "navi21", "--counter-file", "mine.txt",
                            status=(1, 2))
        self.assertIn("mine.txt:2: worse is higher, lower or neither", done.stderr)


class Inputs(Case):
    def test_a_capture_equals_its_export(self):
        for chip, flags, name, options in [
            ("navi21", "", "a.rgp", []), ("navi21", "--trace", "b.rgp", []),
            ("tgl", "", "c.record", []),
            ("tgl", "--per submit", "d.mdapi", ["--chip", "tgl", "-c", "Basic"]),
        ]:
            with self.subTest(name):
                source = self.record("a", compute("500,1000"), flags, chip)
                self.gpuprof("export", source, "-o", name)
                rows = self.diff(source, name, *options, "--fail-over", "0")
                self.assertEqual({row["verdict"] for row in rows if row["counter"]}, {"same"})
                self.assertLessEqual(names(rows, verdict="warning"), {"simulated"})

    def test_samples_and_ranges_share_an_origin(self):
        name = self.record("a", script("60000 submit"), "--interval 64 --buffer-size 64K")
        submit, = self.rows("ranges", name, "--per", "submit")
        self.assertGreater(int(self.rows("samples", name)[0]["time_ns"]),
                           float(submit["duration_ns"]) / 2)

    def test_totals_are_divided_among_frames(self):
        old, new = self.pair(harness.vkcube(3), harness.vkcube(6), "-c Waves,WavesInFlight",
                             window=True)
        self.gpuprof("export", new, "-o", "new.rgp")
        rows = self.diff(old, "new.rgp", *GATE)
        self.assertLessEqual({row["verdict"] for row in where(rows, kind="frame")},
                             {"same", "noise"})
        self.assertEqual(where(rows, counter="Waves")[0]["verdict"], "same")

    def test_real_traces_in_folders(self):
        folders = [reference(f"captures/gfx1201-{name}") for name in ["ops", "handwritten"]]
        row, = where(self.diff(*folders, *GATE, status=3), kind="capture", counter="waves")
        for folder, count in zip(folders, [row["old"], row["new"]]):
            self.assertEqual(len(parse_csv((folder / "waves.csv").read_text())), int(count))
        self.gpuprof("diff", folders[0] / "se0.att", folders[0] / "se0.att", *GATE)

    def test_other_tools_files_equal_themselves(self):
        for path in ["amd/mesa-22.3.6/navi21/radv-capture.rgp",
                     "amd/mesa-25.0.7/gfx1100/radv-capture.rgp",
                     "intel/recordings/tgl-ComputeBasic-recorder.record",
                     "captures/pcs-stochastic/samples.csv"]:
            with self.subTest(path):
                rows = self.diff(reference(path), reference(path), *GATE)
                self.assertTrue(where(rows, verdict="same"))

    def test_pc_samples_by_kernel(self):
        def sample(name, waves, interval="1us"):
            program = harness.hsa_run(
                f"load={harness.compile_kernels('gfx90a')}", f"run=hot,{64 * waves},64,3",
                f"load={harness.compile_kernels('gfx90a', 'other')}", "run=other,64000,64,3")
            self.gpuprof("record", "--sim", "gfx90a", "--pc-sampling", "host-trap", "--interval",
                         interval, "-o", f"{name}.gpuprof", "--", *program)
            return f"{name}.gpuprof"

        old, new, sparse = sample("old", 1000), sample("new", 2000), sample("sparse", 1000, "2us")
        self.assertEqual(names(self.diff(old, new, *GATE, status=3), gate="fail"),
                         {"kernel hot", "capture"})
        self.assertIn("interval", names(self.diff(old, sparse, *GATE), verdict="warning"))
        self.gpuprof("export", old, "-o", "old.csv")
        self.assertEqual(len(where(self.diff(old, "old.csv", *GATE), verdict="same")), 7)
        self.assertIn("dispatch #2", names(self.diff("old.csv", new, *GATE, status=3), gate="fail"))


if __name__ == "__main__":
    tap.main()

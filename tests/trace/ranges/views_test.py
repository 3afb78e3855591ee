# SPDX-License-Identifier: MIT
"""The views of a thread trace, on the virtual GPU and on traces of real GPUs."""
import collections
import json
import lzma

import harness
import tap
from tools import command
from tools.command import GPUPROF, column, parse_csv

TRACE_VIEWS = ("waves", "occupancy", "markers", "trace-counters")
WAVES = ("-c", "Waves,L2CacheHit", "--interval", 4096)


class Case(command.TestCase):
    def record(self, chip, *options, program=(harness.VK_COMPUTE,), window=False, env=None):
        env = {**harness.environment(window=window), **(env or {})}
        result = harness.run([GPUPROF, "record", "--sim", chip, *options, "-o", "a.gpuprof", "--",
                              *program], env, self.folder)
        self.assert_clean(result)
        return "a.gpuprof"


class Simulated(Case):
    def test_three_dispatches(self):
        name = self.record("navi21", "--trace", *WAVES)
        rows = self.rows("ranges", name)
        self.assertEqual(
            [[row[key] for key in ("index", "kind", "flags", "waves", "Waves", "groups_x",
                                   "groups_y", "groups_z")] for row in rows],
            [[str(i), "dispatch", "simulated", *[str(i + 1)] * 3, "1", "1"] for i in range(3)])
        self.assertEqual(column(rows, "name"), column(rows, "pipeline"))
        self.assertEqual(self.rows("ranges", name, "--per", "Draw"), rows)
        self.assertIn("no labels", self.gpuprof("report", name, "--view", "ranges", "--per",
                                                "label").stderr)

        waves = self.rows("waves", name)
        self.assertEqual(len(waves), 6)
        steps = self.rows("occupancy", name)
        for se, count in collections.Counter(column(waves, "se")).items():
            levels = [0] + [int(row["waves"]) for row in steps if row["se"] == se]
            self.assertEqual(sum(max(b - a, 0) for a, b in zip(levels, levels[1:])), count)
            self.assertEqual(levels[-1], 0)

        works = [row for row in self.rows("markers", name) if row["kind"] == "work"]
        self.assertEqual(column(works, "groups_x"), ["1", "2", "3"] * 4)

        summary = self.gpuprof("report", name).stdout
        for pattern in ["Engines +4", "Waves +6\n", "Code objects +1\n", "0 draws, 3 dispatches",
                        "Longest ranges\n +dispatch 0: 0x"]:
            self.assertRegex(summary, pattern)

    def test_export_has_the_same_ranges(self):
        name = self.record("gfx1100", "--trace", *WAVES, program=[
            harness.VK_COMPUTE, "--submits", 3, "--groups", "300,1,700"])
        self.gpuprof("export", name, "-o", "a.rgp")
        for per in ["draw", "submit", "frame"]:
            rows = self.rows("ranges", name, "--per", per)
            self.assertEqual(column(rows, "Waves"), column(rows, "waves"))
            self.assertEqual(self.rows("ranges", "a.rgp", "--per", per), rows)

    def test_coarse_samples_are_estimates(self):
        name = self.record("navi21", "--trace", "-c", "Waves", "--interval", 49152)
        rows = self.rows("ranges", name)
        self.assertEqual(column(rows, "waves"), ["1", "2", "3"])
        self.assertEqual(set(column(rows, "flags")), {"simulated|estimated"})
        self.assertAlmostEqual(sum(map(float, column(rows, "Waves"))), 6, delta=0.01)

    def test_frames_and_submits_without_a_trace(self):
        name = self.record("navi21", *WAVES, program=[harness.VK_COMPUTE, "--submits", 2])
        rows = self.rows("ranges", name)
        self.assertEqual([(row["kind"], row["index"], row["Waves"]) for row in rows],
                         [("frame", "0", "12"), ("submit", "0", "6"), ("submit", "1", "6")])
        self.assertEqual(rows[0]["L2CacheHit"], self.totals(name)["L2CacheHit"])

        for view in TRACE_VIEWS:
            self.assert_refused(["report", name, "--view", view], 1, "record with --trace")
        self.assert_refused(["report", name, "--view", "ranges", "--per", "draw"], 1, "--trace")
        self.assert_refused(["report", name, "--per", "wave"], 2, "label or draw")

    def test_trace_without_counters(self):
        name = self.record("vega10", "--trace")
        self.assertEqual(column(self.rows("ranges", name), "waves"), ["1", "2", "3"])
        self.assertEqual(set(column(self.rows("waves", name), "stage")), {"cs"})
        self.assertRegex(self.gpuprof("report", name).stdout, "only a thread trace(.|\n)*Waves +6")
        for args in [["--view", "counters"], ["--view", "samples"],
                     ["--view", "ranges", "-c", "Waves"]]:
            self.assert_refused(["report", name, *args], (1, 2), "only a thread trace")

    def test_overflow(self):
        name = self.record("navi21", "--trace", program=[harness.VK_COMPUTE, "--groups", "64,64"],
                           env={"GPUPROF_SIM_INJECT": "trace_overflow=5"})
        for view in ["waves", "ranges"]:
            done = self.gpuprof("report", name, "--view", view, "--format", "csv")
            self.assertRegex(done.stderr, r"--buffer-size \d+M")
            self.assertEqual({"truncated" in row["flags"] for row in parse_csv(done.stdout)},
                             {True})
        self.assertRegex(self.gpuprof("report", name).stdout, r"Overflow +4 .*--buffer-size \d+M")

    def test_a_frame_has_its_draw(self):
        name = self.record("navi21", "--trace", "--frames", 3, program=harness.vkcube(5),
                           window=True)
        self.assertEqual([(row["kind"], row["frame"], row["waves"])
                          for row in self.rows("ranges", name)], [("draw", "3", "1")])

    def test_radv_capture(self):
        for radv in [harness.DEBIAN_RADV, harness.SECOND_RADV]:
            with self.subTest(radv):
                _, path = self.capture_with_radv("navi21", harness.vkcube(4), radv)
                [row] = self.rows("ranges", path, "-c", "L2CacheHit")
                self.assertEqual((row["kind"], row["waves"], row["frame"]), ("draw", "1", ""))

                # The draw is the last work, and lasts 16 samples.
                rates = column(self.rows("samples", path, "-c", "L2CacheHit")[-16:], "L2CacheHit")
                self.assertAlmostEqual(float(row["L2CacheHit"]), sum(map(float, rates)) / 16,
                                       delta=0.5)
                self.assertNotIn("estimated", row["flags"])
                self.assertEqual(self.rows("ranges", path, "--per", "frame"), [])


class Real(Case):
    def unpack(self, case):
        folder = harness.reference(f"reference/captures/{case}")
        return [self.write(lzma.decompress(path.read_bytes()) if path.suffix == ".xz"
                           else path.read_bytes(), path.name.removesuffix(".xz"))
                for path in sorted(folder.glob("*.att*"))]

    def test_dispatch_has_every_engines_waves(self):
        for case in ["gfx1100-gemm", "gfx1201-gemm"]:
            names = self.unpack(case)
            [row] = self.rows("ranges", *names)
            self.assertEqual([row[key] for key in ("kind", "flags", "waves", "groups_x", "groups_y",
                                                   "groups_z", "duration_ns")],
                             ["dispatch", "", "1024", "32", "32", "1", ""])
            self.assertNotIn("file", row)

    def test_cut_stream(self):
        name = self.unpack("gfx1100-gemm")[0]
        whole = self.rows("waves", name)
        data = (self.folder / name).read_bytes()
        self.write(data[:len(data) // 2 | 1], name)

        done = self.gpuprof("report", name, "--view", "waves", "--format", "json", status=1)
        self.assertIn("offset", done.stderr)
        waves = json.loads(done.stdout)
        self.assertTrue(0 < len([wave for wave in waves if wave["end"]]) < len(whole))
        self.assertTrue(all(wave["end"] or wave["flags"] for wave in waves))
        self.assertEqual(column(self.rows("ranges", name, status=1), "kind"), ["dispatch"])
        self.assertIn("cut or corrupt", self.gpuprof("report", name, status=1).stdout)

        self.gpuprof("export", name, "--view", "waves", "-o", "kept.csv", status=1)
        self.assertEqual(parse_csv((self.folder / "kept.csv").read_text()),
                         self.rows("waves", name, status=1))


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""Help, wrong usage, and the commands that need no capture."""
import json

import tap
from tools import command
from tools.command import column, parse_csv

COMMANDS = ["record", "report", "export", "diff", "counters", "plan", "devices", "doctor",
            "selftest", "sim"]


class Usage(command.TestCase):
    def test_help(self):
        overview = self.gpuprof("--help").stdout
        for name in COMMANDS:
            self.assertIn(f"\n  {name} ", overview)
            self.assertRegex(self.gpuprof(name, "--help").stdout,
                             f"(?s)^Usage: gpuprof {name} .*Examples:")
        self.assertEqual(self.gpuprof(status=2).stderr, overview)
        self.assertRegex(self.gpuprof("--version").stdout, r"^gpuprof \d+\.\d+\.\d+\n$")

    def test_misspellings_get_a_suggestion(self):
        for line, meant in [("reprot", "'report'"), ("Doctor", "'doctor'"),
                            ("-version", "'--version'"),
                            ("help recrod", "'record'"), ("report a --veiw=waves", "'--view'"),
                            ("report -format csv a", "'--format'"),
                            ("record --frame_s 1", "'--frames'"),
                            ("record --tr a", "'--trace'")]:
            self.assert_refused(line.split(), 2, f"(did you mean {meant}")
        for line in ("frobnicate", "report --frobnicate"):
            self.assertNotIn("did you mean", self.gpuprof(*line.split(), status=2).stderr)
        self.assert_refused(["report", "--raw=1", "a"], 2, "--raw takes no value")

    def test_rocprofv3s_switch_may_have_a_value(self):
        for words in ("", "--", "true --", "=true --", "OFF", "1 --force --"):
            flag = "--pc-sampling-beta-enabled" + ("" if words.startswith("=") else " ") + words
            done = self.gpuprof("record", *flag.split(), "echo", "ran", status=1)
            self.assertEqual(done.stdout, "ran\n", words)
        self.assert_refused("record --pc-sampling-beta-enabled maybe -- true".split(), 2, "maybe")

    def test_wrong_usage(self):
        for line, phrase in [
                ("reprot", "unknown command"), ("report", "needs a file"),
                ("report a --frob", "'--frob'"), ("report a -x", "'-x'"),
                ("report a --view", "--view needs a value"), ("report a --view=", "empty"),
                ("report a --view pie", "summary, counters, samples, ranges, contexts"),
                ("report a --format xml", "text, csv and json"),
                ("report a --format csv --format json", "twice"),
                ("export a", "-o"), ("export a -o b.txt", ".mdapi or .csv"),
                ("export a b -o c.rgp", "one capture"), ("export a --raw -o c.rgp", "--raw"),
                ("counters navi21", "unexpected"), ("counters --chip voodoo", "navi21"),
                ("plan --chip navi21 --queue video", "compute"),
                ("plan --chip navi21 -c L2CacheHti", "L2CacheHit"),
                ("plan --chip navi21 --interval 5", "32"),
                ("plan --chip navi21 --interval soon", "--interval"),
                ("plan --chip navi21 -c GL2C:0x3@99", "99"),
                ("record --frames 1", "need a program"), ("record --frames 4-3 true", "--frames"),
                ("record --frames 1 --submits 1 true", "one of"),
                ("record -o a.txt true", ".gpuprof"), ("sim", "needs a chip")]:
            with self.subTest(line):
                self.assert_refused(line.split(), 2, phrase)


class Catalog(command.TestCase):
    def test_counters(self):
        listing = ["counters", "--chip", "GFX1030", "--counter-file",
                   self.write(b"Mine = 2 * Waves\n unit: bytes\n description: +1, \"more\"\n")]
        rows = json.loads(self.gpuprof(*listing, "--format", "json").stdout)
        self.assertGreater(len(rows), 40)
        self.assertEqual(rows[-1], {"counter": "Mine", "unit": "bytes", "groups": "",
                                    "description": '+1, "more"', "formula": "2 * Waves",
                                    "max": "", "worse": "higher"})

        names = column(rows, "counter")
        self.assertEqual(column(parse_csv(self.gpuprof(*listing, "--format", "csv").stdout),
                                "counter"), names)
        self.assertEqual([line.split()[0] for line in self.gpuprof(*listing).stdout.splitlines()],
                         ["counter", *names])

    def test_a_bad_counter_file(self):
        name = self.write(b"\nMine = 2 *\n")
        self.assert_refused(["plan", "--chip", "navi21", "--counter-file", name], 1, "input:2")

    def test_plan(self):
        plan = ["plan", "--chip", "navi21", "-c", "GL2C:0x3@5", "--interval", "1000"]
        drawing = self.gpuprof(*plan).stdout
        self.assertIn("GL2C", drawing)
        self.assertIn("1000", drawing)

        graphics = self.gpuprof(*plan, "--packets").stdout
        self.assertTrue(graphics.startswith(drawing))
        self.assertIn("RLC_SPM_PERFMON_CNTL", graphics[len(drawing):])
        self.assertNotEqual(self.gpuprof(*plan, "--packets", "--queue", "compute").stdout, graphics)


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""Views and formats."""
import json
import math
import os
import re

import tap
from files import formats
from files.formats import VERSION_1
from tools import command
from tools.command import column, parse_csv


class Report(command.TestCase):
    def derived(self, columns, name="input"):
        """A file with just these counters and values."""
        timestamps = range(100, 100 + len(columns[0][1]))
        return self.write(formats.rgp_of_counters(columns, timestamps), name)

    def report(self, *args, **options):
        return self.gpuprof("report", *args, **options).stdout

    def test_json_has_the_values_of_csv(self):
        def as_csv(value):
            return "|".join(value) if isinstance(value, list) else value or ""

        for view in ["summary", "counters", "samples"]:
            rows = json.loads(self.report(VERSION_1, "--view", view, "--format", "json"),
                              parse_int=str, parse_float=str)
            self.assertEqual([{key: as_csv(value) for key, value in row.items()} for row in rows],
                             self.rows(view, VERSION_1))

    def test_text_has_the_values_of_csv(self):
        for view in ["counters", "samples"]:
            heading, *lines = map(str.split, self.report(VERSION_1, "--view", view).splitlines())
            rows = self.rows(view, VERSION_1)
            self.assertEqual((heading, len(lines)), (list(rows[0]), len(rows)))
            for line, row in zip(lines, rows):
                for text, exact in zip(line, row.values(), strict=True):
                    self.assertTrue(text == exact or
                                    math.isclose(float(text), float(exact), rel_tol=1e-5))

    def test_numbers(self):
        values = [0.1, 1 / 3, 2.0**53, -0.0, 1e-9, 1e300, math.nan, math.inf]
        name = self.derived([("x", values)])
        self.assertEqual(column(self.rows("samples", name), "x"),
                         ["0.1", "0.3333333333333333", "9007199254740992", "0", "1e-09", "1e+300",
                          "", ""])
        rows = json.loads(self.report(name, "--view", "samples", "--format", "json"))
        self.assertEqual(column(rows, "x"), values[:6] + [None, None])

    def test_summary(self):
        summary = self.report(VERSION_1)
        for pattern in ["Program +vk_compute", r"navi31 \(gfx1100.*6 SEs, 96 CUs", "Submits +0-2",
                        "Samples +12, one every 32768 clocks", "197 us sampled, over 1.05 ms",
                        "simulated +these values come from the virtual GPU",
                        "Hit rates\n +L2CacheHit +84.4 % +(▃▇▂█){3} +min 81.2 % +max 88.4 % +sim",
                        "Occupancy\n +Waves +36 +(▆▁█▁){3} ", "RequestRate +25.3 GHz",
                        "bandwidth; record with -c overview"]:
            self.assertRegex(summary, pattern)
        self.assertNotRegex(summary, " \n")

    def test_a_steady_value_is_drawn_flat(self):
        name = self.derived([("steady", [1000, 1002, 999, 1001])])
        self.assertEqual(re.findall("[▁-█]+", self.report(name)), ["████"])

    def test_a_long_capture(self):
        name = self.derived([("ramp", range(40000))])
        trend, = re.findall("[▁-█]+", self.report(name))
        self.assertEqual((len(trend), sorted(trend), len(set(trend))), (32, list(trend), 8))
        lines = self.report(name, "--view", "samples").splitlines()
        self.assertEqual([line.split()[1] for line in lines[1:]], list(map(str, range(40000))))

    def test_names_stay_text(self):
        names = ['=cmd|"x",y', " @sum", "\x1b[2Ja\nb\x9b", "bad\udcff", "größe\u202e", "flags",
                 "twice", "twice"]
        name = self.derived([(text, [1]) for text in names])
        shown = ['=cmd|"x",y', " @sum", "?[2Ja?b?", "bad?", "größe?", "flags (counter)", "twice",
                 "twice #7"]
        row, = json.loads(self.report(name, "--view", "samples", "--format", "json"))
        self.assertEqual(list(row)[2:], shown)
        self.assertEqual(list(self.rows("samples", name)[0])[2:],
                         ["'" + text for text in shown[:2]] + shown[2:])
        self.assertEqual(list(self.totals(name))[0], "'" + shown[0])
        self.assertTrue(self.report(name).replace("\n", "").isprintable())
        self.assertIn("no?such?", self.gpuprof("report", "no\x1bsuch\x9b", status=1).stderr)

    def test_several_files(self):
        first, second = self.derived([("x", [1])], "a"), self.derived([("x", [2, 3])], "b")
        rows = self.rows("samples", first, "missing", second, status=1)
        self.assertEqual(list(zip(column(rows, "x"), column(rows, "file"))),
                         [("1", "a"), ("2", "b"), ("3", "b")])
        self.assertEqual(re.findall("File +(.*)", self.report(first, second)), ["a", "b"])

    def test_files_with_different_counters(self):
        files = [self.derived([("x", [1])]), VERSION_1, "--view", "samples"]
        self.assertEqual(len(json.loads(self.report(*files, "--format", "json"))), 13)
        self.assertIn("other counters",
                      self.gpuprof("report", *files, "--format", "csv", status=1).stderr)

    def test_choosing_counters(self):
        self.assertEqual(list(self.totals(VERSION_1, "-c", "waves", "-c", "mine,GL2C:0x3@5")),
                         ["Waves", "Imbalance", "RequestRate", "GL2C:0x3@5"])
        self.assert_refused(["report", VERSION_1, "-c", "L0CacheHit"], 2, "TCP:0x", "not captured")
        self.assert_refused(["report", VERSION_1, "-c", "Imbalanse"], 2, "Imbalance")

    def test_export_to_csv(self):
        for options, view in [([], "samples"), (["--view", "counters"], "counters")]:
            self.gpuprof("export", VERSION_1, "-o", "out.CSV", "--force", "--raw", *options)
            self.assertEqual(parse_csv((self.folder / "out.CSV").read_text()),
                             self.rows(view, VERSION_1, "--raw"))
        self.assert_refused(["export", "missing", "-o", "new.csv"], 1, "missing")
        self.assertEqual(os.listdir(self.folder), ["out.CSV"])

    def test_what_is_no_file(self):
        for name in ["/dev/null", "."]:
            self.assert_refused(["report", name], 1, "not a regular file")

    def test_a_write_error_fails(self):
        with open(self.folder / self.write(b"")) as read_only:
            for args in [["report", VERSION_1], ["counters", "--chip", "navi21"], ["--help"]]:
                done = self.gpuprof(*args, status=1, stdout=read_only)
                self.assertIn("cannot write", done.stderr)


if __name__ == "__main__":
    tap.main()

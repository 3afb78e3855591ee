# SPDX-License-Identifier: MIT
"""Files as people type or save them give the clean file's values, or a message with the cause.

tests/pcs/files/pc_csv_test.py has the other forms of CSV.
"""
import re

import tap
from files import formats
from fuzz import corpus
from intel.files import oa
from pcs.files import pc_csv_test
from tools import command

NBSP = "\xa0"

COUNTERS = """\
[mine]
Half = 0.5 * max(Waves, 2)
   unit: threads
   groups: first, second
   description: Größe of a half
# Mesa's syntax
all requests=GL2C,0x3,ALL,sum
"""


class TestCase(command.TestCase):
    def check(self, clean, forms):
        expected = self.read(clean.encode())
        for name, form in forms.items():
            with self.subTest(name):
                self.assertEqual(self.read(form.encode() if isinstance(form, str) else form),
                                 expected)
        return expected

    def check_refusals(self, forms):
        for cause, form in forms:
            with self.subTest(cause):
                self.assertIn(cause, self.run_on_file(
                    form.encode() if isinstance(form, str) else form, status=(1, 2)).stderr)

    def read(self, data):
        done = self.run_on_file(data)
        self.assertEqual(done.stderr, "")
        return command.parse_csv(done.stdout)


class CounterFile(TestCase):
    def run_on_file(self, data, **options):
        return self.gpuprof("report", formats.VERSION_2, "--view", "counters", "--format", "csv",
                            "--counter-file", self.write(data), "-c", "second,mine", **options)

    def test_the_same_values(self):
        rows = self.check(COUNTERS, {
            "Windows": "\ufeff" + COUNTERS.replace("\n", "\r\n"),
            "CR": COUNTERS.replace("\n", "\r"),
            "CR, and a last LF": COUNTERS.replace("\n", "\r") + "\n",
            "CR after a remark": COUNTERS.replace("syntax\n", "syntax\r"),
            "converted twice": COUNTERS.replace("\n", "\r\r\n"),
            "joined files": "\ufeff" + COUNTERS.replace("all req", "\ufeffall req"),
            "no last line end": COUNTERS.rstrip(),
            "letter case": re.sub("mine|max|Waves|unit|threads|groups|second|0x3|sum",
                                  lambda word: word[0].upper(), COUNTERS).replace("GL2C", "gl2c"),
            "spaces": re.sub(r"[][=:,()\n]", r" \g<0> ", COUNTERS),
            "no-break spaces": re.sub(r"[=,\n]", r" \g<0> ", COUNTERS).replace(" ", NBSP),
            "tabs": re.sub(r"[=,\n]", "\t\\g<0>\t", COUNTERS),
            "quotes": re.sub("mine|Half|Waves|threads|second", r'"\g<0>"', COUNTERS),
            "empty rows": "\n" + COUNTERS.replace("\n", "\n \n\n"),
            "a title as a remark": "# Run 3\n/* of May */\n" + COUNTERS,
            "trailing commas": COUNTERS.replace("second", "second,").replace("sum", "sum,,"),
        })
        totals = self.totals(formats.VERSION_2, "-c", "Waves,GL2C:0x3")
        self.assertEqual([(row["counter"], float(row["value"]), row["unit"]) for row in rows],
                         [("Half", float(totals["Waves"]) / 2, "threads"),
                          ("all requests", float(totals["GL2C:0x3"]), "items")])

    def test_refusals_name_the_cause(self):
        self.check_refusals([
            ("UTF-16", COUNTERS.encode("utf-16")),
            ("UTF-16", COUNTERS.encode("utf-16-be")),
            ("not UTF-8", COUNTERS.replace(" * ", NBSP + "* ").encode("cp1252")),
            ("input:2: Half: expected an operator at ',5", COUNTERS.replace("0.5", "0,5")),
            ("decimal point", COUNTERS.replace("2)", "2,5)")),
            ("input:2: a ';'", COUNTERS.replace("Waves,", "Waves;")),
            ("input:7: a ';'", COUNTERS.replace("GL2C,0x3,ALL,", "GL2C;0x3;ALL;")),
            ("input:4: commas separate groups", COUNTERS.replace("first,", "first;")),
            ("input:4: commas separate groups", COUNTERS.replace("first, ", "first\t")),
            ("input:1: cannot read 'My counters'", "My counters\n" + COUNTERS),
        ])

    def test_windows_1252(self):
        done = self.run_on_file(COUNTERS.encode("cp1252"))
        self.assertIn("input is not UTF-8", done.stderr)
        self.assertEqual(command.column(command.parse_csv(done.stdout), "value"),
                         command.column(self.read(COUNTERS.encode()), "value"))


class MetricSets(TestCase):
    XML = corpus.METRIC_SETS.replace("A &amp; B", "Größe")

    def run_on_file(self, data, **options):
        dump = self.folder / "in.mdapi"
        if not dump.exists():
            dump.write_bytes(corpus.export(oa.QUERIES, ".mdapi"))
        return self.gpuprof("report", dump.name, "--view", "counters", "--format", "csv", "--chip",
                            "tgl", "-c", "One", "--metrics", self.write(data), **options)

    def declare(self, encoding):
        return self.XML.replace("?>", f' encoding="{encoding}"?>').encode(encoding)

    def test_the_same_values(self):
        def in_values(change):
            return re.sub(r'(equation|availability|units|type)="(.*?)"',
                          lambda match: f'{match[1]}="{change(match[2])}"', self.XML)

        rows = self.check(self.XML, {
            "Windows": "\ufeff" + self.XML.replace("\n", "\r\n"),
            "CR": self.XML.replace("\n", "\r"),
            "UTF-16": self.XML.encode("utf-16"),
            "Latin-1, declared": self.declare("ISO-8859-1"),
            "case of values": in_values(lambda text: re.sub(
                r"(?<![&\w])\w+", lambda word: word[0].swapcase(), text)),
            "case of names": re.sub(r"</?\w+|\b(?!version)\w+=", lambda name: name[0].upper(),
                                    self.XML),
            "spaces": in_values(lambda text: f" {text} ".replace(" ", "\n\t ")),
            "no-break spaces": in_values(lambda text: f"{text} ".replace(" ", NBSP)),
            "single quotes": self.XML.replace('"', "'"),
            "empty rows and remarks": self.XML.replace(">\n", ">\n\n<!-- <set> -->\n"),
        })
        raw = self.totals(oa.QUERIES, "--raw")
        self.assertEqual([(row["counter"], row["unit"]) for row in rows],
                         [("Clocks", "cycles"), ("Busy", "percent"), ("Bits", "items")])
        clocks = int(raw["GPU_CLOCK"])
        self.assertEqual([float(row["value"]) for row in rows[:2]],
                         [clocks, int(raw["A7"]) // 96 * 100 / clocks])

    def test_refusals_name_the_cause(self):
        self.check_refusals([
            ("saved as UTF-8", self.XML.encode("cp1252")),
            ("saved as UTF-8", self.declare("windows-1252")),
            ("plain spaces", self.XML.replace(" units", NBSP + "units")),
            ("input:1: broken XML", "My sets\n" + self.XML),
            ("'100,0' is no number", self.XML.replace("100 UMUL", "100,0 UMUL")),
        ])


class Csv(TestCase):
    def run_on_file(self, data, **options):
        return self.gpuprof("report", self.write(data, "in.csv"), "--view", "samples", "--format",
                            "csv", **options)

    def test_windows_1252(self):
        expected = self.read(pc_csv_test.CLEAN.encode())
        expected[0]["source"] = "/src/gr??e.cpp:133"

        done = self.run_on_file(pc_csv_test.CLEAN.encode("cp1252"))
        self.assertEqual(command.parse_csv(done.stdout), expected)
        self.assertIn("line 2 is not UTF-8", done.stderr)

    def test_trailing_separators(self):
        header, rows = pc_csv_test.CLEAN.split("\n", 1)
        self.check(pc_csv_test.CLEAN, {"rows": header + "\n" + rows.replace("\n", ",,\n"),
                                       "header": header + ",,\n" + rows})


if __name__ == "__main__":
    tap.main()

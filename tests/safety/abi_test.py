# SPDX-License-Identifier: MIT
"""The library keeps the ABI of libgpuprof.abi. docs/testing.md says how to renew that."""
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import abi
import harness
import tap

BASELINE = Path(__file__).with_name("libgpuprof.abi")

EXAMPLE = """
struct gpuprof_plan_desc { unsigned struct_size; int a; int b; };
struct gpuprof_plan_info { int c; int d; };
struct gpuprof_clocks { int e; };
 struct gpuprof_private { int f; };
enum gpuprof_kind { FIRST, SECOND };
int gpuprof_one(struct gpuprof_plan_desc *desc, struct gpuprof_plan_info *info) { return 1; }
int gpuprof_two(struct gpuprof_clocks *to, struct gpuprof_private *p, enum gpuprof_kind k) {
   return 2;
}
"""


class Case(harness.TestCase):
    def setUp(self):
        super().setUp()
        harness.require_program("abidw")


class Library(Case):
    def test_it_keeps_the_baseline(self):
        old = ElementTree.parse(BASELINE).getroot()
        new = abi.describe(harness.BUILD / "src/libgpuprof.so")
        if new.find(".//data-member") is None:
            self.skipTest("needs debug information: -Ddebug=true")
        if new.get("architecture") != old.get("architecture"):
            self.skipTest(f"the baseline is for {old.get('architecture')}")
        breaks = abi.find_breaks(old, new)
        self.assertFalse(breaks, breaks)

    def test_the_baseline_has_no_path_and_nothing_private(self):
        self.assertNotRegex(BASELINE.read_text(), r"='[^'\n]*/|name='(gp|ac|intel)_")


class Comparison(Case):
    def describe(self, text):
        source, library = self.folder / "example.h", self.folder / "example.so"
        source.write_text(text)
        subprocess.run([harness.require_program("cc"), "-g", "-shared", "-fPIC", "-xc", source,
                        "-o", library], check=True)
        return abi.describe(library, self.folder)

    def check(self, is_break, *edits):
        old = self.describe(EXAMPLE)
        for edit in edits:
            with self.subTest(edit):
                self.assertIn(edit[0], EXAMPLE)
                breaks = abi.find_breaks(old, self.describe(EXAMPLE.replace(*edit)))
                self.assertRegex(breaks, "^status (4|12)\n" if is_break else "^$")

    def test_additions_pass(self):
        self.check(False, ("int b;", "int b; long more;"), ("int d;", "int d; char *more;"),
                   ("int f;", "long other;"), ("SECOND", "SECOND, THIRD"),
                   ("int gpuprof_one", "void gpuprof_new(void) {} int gpuprof_one"))

    def test_breaks_fail(self):
        self.check(True, ("int b;", "int more; int b;"), ("int b;", "long b; int more;"),
                   ("int c; int d;", "int d; int c;"), ("int d;", ""), ("int e;", "int e, more;"),
                   ("FIRST", "ZEROTH, FIRST"), ("gpuprof_one", "gpuprof_renamed"),
                   ("*info", "*info, int more"), ("int gpuprof_two", "long gpuprof_two"))


tap.main()

# SPDX-License-Identifier: MIT
"""gpuprof/control.h. Dispatches are powers of two, so a sum names them."""
import collections
import errno
import subprocess

import harness
import tap
from script_case import SCRIPT, ScriptCase

TWO = "1 submit begin 2 submit 4 submit end 8 submit begin 16 submit end 32 submit"
BOTH = ["out-2.gpuprof", "out.gpuprof"]


class ControlCase(ScriptCase):
    def outcomes(self, result):
        """Each call's file name or errno. A file must be as it was when the call returned."""
        outcomes = []
        for _, code, *file in map(str.split, result.stdout.splitlines()):
            if file:
                name = file[0].removeprefix(f"{self.folder.resolve()}/")
                self.assertEqual((self.folder / name).stat().st_size, int(file[1]))
            outcomes.append(name if file else -int(code))
        return outcomes

    def expect(self, options, script, outcomes, **more):
        result = self.record(options, script, **more)
        self.assert_clean(result)
        self.assertEqual(self.outcomes(result), outcomes, result.stderr)


class Control(ControlCase):
    def expect_two(self, options):
        self.expect(options, TWO, [0, "out.gpuprof", 0, "out-2.gpuprof"])
        self.assert_messages("out.gpuprof: 2 jobs of submits 1-2", "out-2.gpuprof: 1 job of")
        self.assertEqual(self.files(), BOTH)
        self.assertEqual([self.groups(name) for name in BOTH], [16, 6])

    def test_two_captures(self):
        self.expect_two("--control")

    def test_the_default_capture_gives_way(self):
        self.expect_two("")

    def test_totals(self):
        for per, ranges in ("draw", [2, 4]), ("submit", [2, 4]), ("frame", [6]):
            with self.subTest(per):
                self.expect_two(f"--force --per {per}")
                self.assertEqual([self.ranges(name) for name in BOTH], [[16], ranges])

    def test_a_label_around_two_captures(self):
        self.expect("--per label", f"q+a {TWO} q-", [0, "out.gpuprof", 0, "out-2.gpuprof"])
        self.assertEqual([self.ranges(name) for name in BOTH], [[16], [6]])
        self.assert_messages("still open", "wrote", "still open", "wrote")

    def test_exports(self):
        kind = "record" if self.chip == "tgl" else "rgp"
        names = [f"out.{kind}", f"out-2.{kind}"]
        self.expect("", TWO, [0, names[0], 0, names[1]], output=names[0])
        self.assertEqual(self.files(), sorted(names))
        for name in names:
            self.assertTrue(self.rows("samples", name))

    def test_misuse_is_reported_and_loses_nothing(self):
        self.expect("--control", "end begin 1 submit begin 2 submit end end",
                    [errno.EINVAL, 0, errno.EALREADY, "out.gpuprof", errno.EINVAL])
        self.assert_messages("never began", "running already", "wrote", "never began")
        self.assertEqual(self.groups(), 3)

    def test_a_capture_left_open_ends_with_the_program(self):
        self.expect("", "begin 1 submit end begin 2 submit", [0, "out.gpuprof", 0])
        self.assert_messages("wrote", "never ended", "wrote")
        self.assertEqual(self.groups("out-2.gpuprof"), 2)

    def test_a_capture_outlives_its_device(self):
        self.expect("", "begin 1 submit destroy create 2 submit destroy end", [0, "out.gpuprof"])
        self.assertEqual(self.groups(), 3)

    def test_threads(self):
        result = self.record("--control", "begin 1 submit end race")
        self.assert_clean(result)
        outcomes = self.outcomes(result)
        names = [outcome for outcome in outcomes if isinstance(outcome, str)]
        counts = collections.Counter(outcomes)

        self.assertEqual(sorted(names), self.files())
        self.assertEqual(counts[0], len(names) + counts[errno.ENODATA])
        self.assertEqual(counts[0] + counts[errno.EALREADY], 16)
        for name in names:
            self.assertGreaterEqual(self.groups(name), 1)


class ControlOnIntel(Control):
    chip = "tgl"


class Details(ControlCase):
    def test_each_trace_has_its_code(self):
        self.expect("--trace", TWO, [0, "out.gpuprof", 0, "out-2.gpuprof"])
        first, second = ([row["text"] for row in self.rows("hotspots", name)] for name in BOTH)
        self.assertIn("s_endpgm", first)
        self.assertEqual(sorted(first), sorted(second))

    def test_record_exports_a_later_capture_that_was_cut_short(self):
        self.expect("", "begin 1 submit end begin 2 submit kill", [0, "out.rgp", 0],
                    output="out.rgp")
        self.assertEqual(self.files(), ["out-2.rgp", "out.rgp"])

    def test_a_name_that_is_taken_is_passed_over(self):
        (self.folder / "out-2.gpuprof").write_text("mine")
        self.expect("", TWO, [0, "out.gpuprof", 0, "out-3.gpuprof"])
        self.assertEqual((self.folder / "out-2.gpuprof").read_text(), "mine")

    def test_an_empty_capture_leaves_no_file_and_takes_no_name(self):
        self.expect("", "1 submit begin end begin 2 submit end",
                    [0, errno.ENODATA, 0, "out.gpuprof"])
        self.assert_messages("no GPU work was submitted during", "wrote")
        self.assertEqual(self.groups(), 2)

    def test_a_full_file_ends_only_its_own_capture(self):
        self.expect("--control --max-size 64K", f"begin 1 {'submit ' * 300} end begin 2 submit end",
                    [0, "out.gpuprof", 0, "out-2.gpuprof"])
        self.assertIn("--max-size", self.messages[0])
        self.assertEqual(self.groups("out-2.gpuprof"), 2)

    def test_the_users_trigger_stands(self):
        self.expect("--submits 0", "begin 1 submit 2 submit", [errno.EPERM])
        self.assert_messages("another trigger", "wrote")
        self.assertEqual(self.groups(), 1)

    def test_a_program_that_never_begins(self):
        self.assertEqual(self.record("--control", "1 submit").status, 1)
        self.assert_messages("never called gpuprof_begin_capture()")

    def test_without_a_backend_nothing_happens(self):
        result = self.run_on(self.chip, [SCRIPT, "begin", "1", "submit", "end"])
        self.assert_clean(result)
        self.assertEqual(self.outcomes(result), [errno.ENOSYS] * 2)
        self.assertEqual(self.files(), [])
        self.assertNotIn("gpuprof", result.stderr)

    def test_the_header_needs_nothing_in_c_or_cxx(self):
        source = self.folder / "main.c"
        source.write_text("#include <link.h>\n#include <gpuprof/control.h>\n"
                          "int main(void) { return gpuprof_begin_capture() != -ENOSYS; }\n")
        for compiler, language, standard in ("cc", "c", "c99"), ("c++", "c++", "c++11"):
            subprocess.run(
                [harness.require_program(compiler), f"-std={standard}", "-O2", "-Wall", "-Wextra",
                 "-Wpedantic", "-Werror", "-I", harness.SOURCE / "include", "-x", language,
                 source], cwd=self.folder, check=True)
            self.assert_clean(self.run_program(["./a.out"]))


if __name__ == "__main__":
    tap.main()

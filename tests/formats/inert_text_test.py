# SPDX-License-Identifier: MIT
"""Whatever a name holds, it stays text: in every view and format, in a diff, and in messages.

The command's output is decoded strictly, so an invalid byte fails any test.
"""
import csv
import io
import os
import shutil
import unicodedata

import harness
import tap
from files import formats
from formats import outputs
from formats.outputs import FILES, SCRIPT

# Each name, and how it is shown.
PLAIN = ['a,b;"c"', "</script><img src=x onerror=f()><!--", "%s%n\\", "größe 影 😀 \U0001fae8 שלום",
         "=1+1", "+A1", "-2+3", "@SUM(1)", "  =2", "\u00a0\u200b=3", "\uff1d4"]
NAMES = {
    **{name: name for name in PLAIN},
    "\t=5": "?=5",
    "a\r\nb\u2028c\x85d": "a??b?c?d",
    "\x1b[2J\x1b]0;x\x07\x9b1m\x7f": "?[2J?]0;x??1m?",
    "a\u202eb\u2066c\u200fd\u061c": "a?b?c?d?",
    "\udcff\udcc0\udcaf\udced\udca0\udc80\udcf4\udc90\udc80\udc80\udce2\udc82": "?" * 12,
}

# The same in one name, which a file can have too.
ODD = '=,"<b>\n\x1b[1m\x9b\u202e\udcffé'
ODD_SHOWN = '=,"<b>??[1m???é'

DIRECTIONS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
VIEWS = ["summary", "counters", "samples", "ranges", "contexts", "waves", "hotspots", "occupancy",
         "markers", "trace-counters", "findings"]
ANY_STATUS = 0, 1, 2, 3


def encode(text):
    return text.encode(errors="surrogateescape")


def is_formula(cell):
    visible = "".join(c for c in cell if unicodedata.category(c) not in ("Zs", "Cf"))
    try:
        float(cell)
        return False
    except ValueError:
        return unicodedata.normalize("NFKC", visible).startswith(tuple("=+-@"))


def texts_in(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return {text for item in value for text in texts_in(item)}
    return {value} if isinstance(value, str) else set()


class Case(outputs.Case):
    def assert_printable(self, text):
        self.assertEqual([c for c in set(text) if c in DIRECTIONS
                          or unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp")], [], text)

    def gpuprof(self, *args, **options):
        done = super().gpuprof(*args, **options)
        self.assert_printable((done.stdout + done.stderr).replace("\n", ""))
        for line in done.stderr.splitlines():
            self.assertRegex(line, "^gpuprof: ")
        return done

    def read_csv(self, text):
        rows = list(csv.reader(io.StringIO(text), strict=True))
        self.assertEqual(len(rows), text.count("\n"))
        self.assertLessEqual(len({len(row) for row in rows}), 1)
        cells = {cell for row in rows for cell in row}
        self.assertEqual(list(filter(is_formula, cells)), [])
        return cells

    def run_formats(self, *args):
        """The texts that a command gives in each format."""
        text, table, array = (self.gpuprof(*args, "--format", form, status=ANY_STATUS).stdout
                              for form in ("text", "csv", "json"))
        return {"text": {text}, "csv": self.read_csv(table),
                "json": texts_in(outputs.parse_json(array or "[]"))}

    def assert_shown(self, texts, names):
        for form, found in texts.items():
            self.assert_printable("".join(found).replace("\n", "" if form == "text" else "\n"))
            for name in names:
                self.assertTrue(any(name in text for text in found), (form, name))

    def check(self, args, shown, in_diff=(), in_trace=()):
        """shown has the names to expect in some of the views."""
        for view in VIEWS:
            with self.subTest(view):
                self.assert_shown(self.run_formats("report", "--view", view, *args),
                                  shown.get(view, []))
        with self.subTest("diff"):
            self.assert_shown(self.run_formats("diff", args[0], args[0], "--all"), in_diff)
        with self.subTest("html"):
            page = self.page(*args)
            self.assert_shown({"html": texts_in(page.data)},
                              [name for view in shown.keys() - {"markers"} for name in shown[view]])
            self.assertEqual(page.tags, self.page(FILES / "passes.gpuprof").tags)
        with self.subTest("perfetto"):
            trace = self.export(*args)
            self.assert_shown({"perfetto": texts_in([trace.units, *map(list, trace.slices)])},
                              in_trace)


class Labels(Case):
    def check_labels(self, flags):
        steps = [step for name in NAMES for step in (f"+{name}", "20", "-")]
        self.record(flags, [SCRIPT, *steps, "submit"])
        shown = list(NAMES.values())
        self.check(["a.gpuprof"], {"ranges": shown}, shown, shown)

        args = "a.gpuprof", "--per", "label"
        self.assertEqual([row["name"] for row in self.rows("ranges", *args)],
                         ["'" * is_formula(name) + name for name in shown])
        rows = outputs.parse_json(self.report("ranges", "json", *args))
        self.assertEqual([row["name"] for row in rows], shown)
        self.assertEqual(len(self.report("ranges", "text", *args).splitlines()), len(shown) + 1)

    def test_in_a_trace(self):
        self.check_labels(["navi21", "--trace", "--submits", "0-"])
        self.gpuprof("export", "a.gpuprof", "-o", "a.rgp")
        for view in "ranges", "markers":
            self.assert_shown(self.run_formats("report", "a.rgp", "--view", view), NAMES.values())

    def test_in_results(self):
        self.check_labels(["tgl", "--per", "label"])

    def test_unbalanced(self):
        for flags in ["--trace", "--submits", "0-"], ["--per", "label"]:
            self.record(["navi21", *flags], [SCRIPT, f"q+{ODD}", "20", "submit"])
            self.assert_shown(self.run_formats("report", "a.gpuprof", "--view", "ranges"),
                              [ODD_SHOWN])


class OtherNames(Case):
    def test_program_pipeline_and_file(self):
        if not SCRIPT.exists():
            harness.skip("vk_script is not built")
        shutil.copy(SCRIPT, self.folder / f"{ODD}1")
        for flags in ["--per", "draw"], ["--trace", "--submits", "0-"]:
            messages = self.record(["navi21", *flags], [f"./{ODD}1", f"={ODD}2", "20", "submit"],
                                   f"{ODD}3.gpuprof")
            self.assertIn(f"{ODD_SHOWN}3.gpuprof", messages)
        program, pipeline, file = (f"{ODD_SHOWN}{number}" for number in (1, 2, 3))
        self.check([f"{ODD}3.gpuprof"], {"summary": [program], "ranges": [pipeline]}, [pipeline],
                   [pipeline])

        both = [f"{ODD}3.gpuprof"] * 2
        for view in "summary", "ranges", "hotspots":
            self.assert_shown(self.run_formats("report", *both, "--view", view), [file])
        self.assert_shown({"html": texts_in(self.page(*both).data),
                           "perfetto": {each.track for each in self.export(*both).slices}}, [file])

    def test_counters_of_other_tools(self):
        asic = formats.asic_info(level=99, device=1, name=encode(ODD))
        name = self.write(formats.rgp_of_counters([(name, [1, 2]) for name in NAMES], asic=asic))
        shown = list(NAMES.values())
        self.check([name], {"summary": [ODD_SHOWN, *shown], "counters": shown, "samples": shown},
                   shown, shown)
        self.gpuprof("report", name, "-c", ODD, status=2)

    def test_counters_whose_names_clash(self):
        name = self.write(formats.rgp_of_counters(
            [("a\x01", [1, 1]), ("a\x02", [2, 2]), ("flags", [3, 3])]))
        self.assertEqual(outputs.parse_json(self.report("samples", "json", name))[0],
                         {"time_ns": 0, "flags": [], "a?": 1, "a? #2": 2, "flags (counter)": 3})

    def test_counter_file(self):
        name, shown = "=a,<b>\x9b\u202eé", "=a,<b>??é"
        self.write(f'"{name}" = Waves\n   description: {name}\n'.encode(), "amd")
        self.write(f'"{name}" = GpuTime\n'.encode(), "intel")
        self.assert_shown(self.run_formats("counters", "--chip", "navi21", "--counter-file", "amd"),
                          [shown])
        self.gpuprof("plan", "--chip", "navi21", "--counter-file", "amd")
        done = self.gpuprof("plan", "--chip", "tgl", "--counter-file", "intel")
        self.assertIn(shown, done.stdout)

    def test_kernel_and_source(self):
        code = harness.compile_kernels("gfx90a").read_bytes()
        self.write(code.replace(b"hot.cl", b'\x1b,"\n\xffc').replace(b"hot", b"=\x1b\xff"), ODD)
        self.record(["gfx90a", "--pc-sampling", "host-trap"],
                    harness.hsa_run(f"load={ODD}", "run==\x1b\udcff,4096,64,2"))
        kernel, source = "=??", '?,"??c'
        self.check(["a.gpuprof"], {"summary": [kernel, source], "ranges": [kernel],
                                   "samples": [kernel, source], "hotspots": [kernel, source]},
                   [kernel], [kernel])
        for by, name in ("kernel", kernel), ("line", source):
            self.assert_shown(self.run_formats("report", "a.gpuprof", "--by", by), [name])

    def test_rocprof_csv(self):
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([
            ["Sample_Timestamp", "Exec_Mask", "Dispatch_Id", "Instruction", "Instruction_Comment",
             "Correlation_Id"],
            *([time, 1, 1, name, name, 1] for time, name in enumerate(NAMES, 1))])
        name = self.write(encode(text.getvalue()), "in.csv")
        # Fields are trimmed, as a spreadsheet may have padded them.
        shown = [shown for name, shown in NAMES.items() if name == name.strip()]
        self.check([name], {"samples": shown, "hotspots": shown})
        self.gpuprof("export", name, "-o", "out.csv")
        self.assert_shown({"csv": self.read_csv((self.folder / "out.csv").read_text("utf-8"))},
                          shown)


class Messages(Case):
    def test_words_of_the_command_line(self):
        good = FILES / "passes.gpuprof"
        os.mkdir(self.folder / f"{ODD}.att")
        for args in [[ODD], ["report", ODD], ["report", f"{ODD}.att"], ["report", f"--{ODD[1:]}"],
                     ["report", self.write(b"junk", f"{ODD}.rgp")], ["diff", ODD, good],
                     ["export", good, "-o", ODD], ["export", good, "-o", f"{ODD}/a.html"],
                     ["export", good, "-o", f"{ODD}/a.pftrace"], ["counters", "--chip", ODD],
                     ["sim", ODD, "--", "true"], ["record", "--sim", "navi21", "--", ODD],
                     *(["report", good, flag, ODD] for flag in
                       ("--view", "--format", "--per", "--from", "--context"))]:
            with self.subTest(ascii(args)):
                done = self.gpuprof(*args, status=(1, 2, 127))
                self.assertIn(ODD_SHOWN[1:], done.stderr)

    def test_label_that_never_comes(self):
        done = self.gpuprof("record", "--sim", "navi21", "--label", ODD, "--", SCRIPT, "20",
                            "submit", env={**harness.environment(), "LC_ALL": "C"}, status=1)
        self.assertIn(ODD_SHOWN, done.stderr)


if __name__ == "__main__":
    tap.main()

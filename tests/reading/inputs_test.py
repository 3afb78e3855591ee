# SPDX-License-Identifier: MIT
"""Standard input, many files at once, and --counter-file."""
import json
import os
import pty
import signal
import subprocess

import harness
import tap
from files import formats
from tools import command
from tools.command import GPUPROF, column, parse_csv

FILES = harness.SOURCE / "tests/files"
STREAM, TRACED, INTEL, QUERIES, PASSES, PC = (FILES / f"{name}.gpuprof" for name in (
    "version1", "traced", "intel_stream", "intel_queries", "passes", "pc_samples"))
DUMP = "--chip", "tgl", "-c", "Basic"
PC_CSV = (b"\xef\xbb\xbfSample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment,"
          b"Correlation_Id\r\n5,1,1,s_nop 0,a.cl:1,1\r\n")


class StandardInput(command.TestCase):
    def shell(self, line, *args):
        return subprocess.run(["bash", "-c", line, GPUPROF, *args], cwd=self.folder, text=True,
                              capture_output=True, timeout=harness.TIMEOUT_S,
                              env={**harness.environment(radv=None), "TMPDIR": self.folder})

    def assert_reads_alike(self, path, view, *options):
        args = "--view", view, "--format", "csv", *options
        expected = self.gpuprof("report", path, *args).stdout
        self.assertTrue(parse_csv(expected))
        before = sorted(os.listdir(self.folder))
        for line in ['"$0" report - "${@:2}" <"$1"', 'cat "$1" | "$0" report - "${@:2}"',
                     '"$0" report <(cat "$1") "${@:2}"',
                     'mkfifo p; cat "$1" >p & "$0" report p "${@:2}" && rm p']:
            done = self.shell(line, path, *args)
            self.assertEqual((done.returncode, done.stdout), (0, expected), line + done.stderr)
        self.assertEqual(sorted(os.listdir(self.folder)), before)

    def test_every_kind(self):
        self.assert_reads_alike(TRACED, "ranges")
        self.assert_reads_alike(self.write(PC_CSV, "k.csv"), "samples")
        for source, name, options in [(TRACED, "a.rgp", ()), (INTEL, "a.record", ()),
                                      (QUERIES, "a.mdapi", DUMP)]:
            self.gpuprof("export", source, "-o", name)
            self.assert_reads_alike(name, "samples", *options)

    def test_att(self):
        trace = harness.reference("reference/captures/gfx1151-eye/se0.att")
        self.assert_reads_alike(trace, "waves")

    def test_the_format_can_be_named(self):
        self.gpuprof("export", QUERIES, "-o", "a.mdapi")
        name = self.write((self.folder / "a.mdapi").read_bytes())
        self.assert_refused(["report", name, *DUMP], 1, "not a capture")
        self.assertEqual(self.totals(name, *DUMP, "--input-format", "MDAPI"),
                         self.totals("a.mdapi", *DUMP))
        self.assert_refused(["report", name, "--input-format", "zip"], 2, "'zip'")

    def test_a_redirect_is_read_from_where_it_stands(self):
        with open(self.folder / self.write(b"skip" + STREAM.read_bytes()), "rb", 0) as file:
            file.seek(4)
            self.assertIn("standard input", self.gpuprof("report", "-", stdin=file).stdout)

    def test_diff(self):
        done = self.shell('cat "$1" | "$0" diff - <(cat "$1") --to 70us --fail-over 1', STREAM)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("standard input", done.stdout)

    def test_refusals(self):
        self.assert_refused(["report", "-"], 1, "standard input is empty", input="")
        self.assert_refused(["report", "-"], 1, "standard input", "--input-format", input="hello")
        self.assert_refused(["report", "-"], 1, "TMPDIR", input="x", env={"TMPDIR": "missing"})
        self.assert_refused(["report", "-", "-"], 2, "only once", input="")
        self.assert_refused(["export", "-", "-", "-o", "a.csv"], 2, "only once", input="")
        self.assert_refused(["diff", "-", "-"], 2, "only once", input="")
        terminal = pty.openpty()
        for fd in terminal:
            self.addCleanup(os.close, fd)
        self.assert_refused(["report", "-"], 2, "is a terminal", stdin=terminal[1])

    def test_an_interrupted_export_leaves_nothing(self):
        for name, number, options in [("a.csv", signal.SIGINT, []),
                                      ("a.pftrace", signal.SIGTERM, []),
                                      (self.write(b"old", "b.csv"), signal.SIGHUP, ["--force"])]:
            with subprocess.Popen([GPUPROF, "export", "-", "-o", name, *options], cwd=self.folder,
                                  stdin=subprocess.PIPE, bufsize=0,
                                  preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as run:
                # More than a pipe holds, so the command is at work by the end of it.
                run.stdin.write(bytes(2 << 20))
                self.assertEqual(len(os.listdir(self.folder)), 2)
                run.send_signal(number)
                self.assertEqual(run.wait(harness.TIMEOUT_S), -number)
            self.assertEqual({path.name: path.read_bytes() for path in self.folder.iterdir()},
                             {"b.csv": b"old"})

    def test_an_interruption_waits_for_the_librarys_formats(self):
        harness.require_no_sanitizer()
        strace = harness.require_program("strace")
        for source, name in (TRACED, "a.rgp"), (INTEL, "a.record"), (QUERIES, "a.mdapi"):
            self.gpuprof("export", source, "-o", f"whole-{name}")
            done = subprocess.run([strace, "-e", "inject=fcntl,pwrite64:signal=TERM", GPUPROF,
                                   "export", source, "-o", name], cwd=self.folder,
                                  capture_output=True, timeout=harness.TIMEOUT_S)
            self.assertEqual(done.returncode, -signal.SIGTERM)
            # This header has the time of writing.
            start_B = len(formats.build_rgp()) if name == "a.rgp" else 0
            self.assertEqual((self.folder / name).read_bytes()[start_B:],
                             (self.folder / f"whole-{name}").read_bytes()[start_B:])

    def test_the_source_is_never_replaced(self):
        self.write(PC_CSV, "k.csv")
        with open(self.folder / "k.csv") as file:
            for name in "-", "k.csv":
                self.assert_refused(["export", name, "-o", "k.csv", "--force"], 1, "itself",
                                    stdin=file)


class ManyFiles(command.TestCase):
    def write_bad_files(self):
        (self.folder / "folder").mkdir()
        return ["missing", "folder", "gone.att", self.write(b"", "empty"),
                self.write(b"garbage!" * 9, "garbage"), self.write(b"x" * 99, "needs-chip.mdapi")]

    def test_the_rest_are_reported(self):
        bad = self.write_bad_files()
        for view, good in [*((view, TRACED) for view in ("summary", "counters", "samples", "ranges",
                                                         "waves", "occupancy", "markers")),
                           ("contexts", INTEL), ("hotspots", PC)]:
            for form, parse in ("csv", parse_csv), ("json", json.loads), ("text", str):
                with self.subTest(view=view, form=form):
                    args = "report", "--view", view, "--format", form
                    done = self.gpuprof(*args, *bad[:3], good, *bad[3:], good, status=1)
                    self.assertEqual(done.stdout, self.gpuprof(*args, good, good).stdout)
                    self.assertTrue(parse(done.stdout))
                    for name in bad:
                        self.assertIn(name, done.stderr)

    def test_one_lacks_what_is_asked_for(self):
        for args in ["-c", "GpuTime"], ["--context", "0x20"], ["--from", "5ms"]:
            done = self.gpuprof("report", STREAM, INTEL, "--view", "counters", "--format", "csv",
                                *args, status=1)
            self.assertEqual(set(column(parse_csv(done.stdout), "file")), {str(INTEL)})
            self.assertIn(STREAM.name, done.stderr)
        self.gpuprof("report", STREAM, INTEL, "-c", "Nonsense", status=2)

    def test_json_of_no_good_file(self):
        done = self.gpuprof("report", "--format", "json", *self.write_bad_files(), status=1)
        self.assertEqual(json.loads(done.stdout), [])

    def test_exports_keep_the_rest(self):
        bad = self.write_bad_files()
        for name in "a.csv", "a.pftrace", "a.html":
            self.gpuprof("export", *bad, STREAM, "-o", name, status=1)
            self.assertTrue((self.folder / name).stat().st_size)
        self.assertEqual(len(parse_csv((self.folder / "a.csv").read_text())), 12)

    def test_a_missing_engine(self):
        trace = harness.reference("reference/captures/gfx1151-eye/se0.att")
        self.assertEqual(len(self.rows("waves", trace, "se1.att", status=1)),
                         len(self.rows("waves", trace)))

    def test_a_closed_pipe_ends_it_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        done = self.gpuprof("report", STREAM, stdout=writer, restore_signals=False,
                            status=-signal.SIGPIPE)
        self.assertEqual(done.stderr, "")


class CounterFile(command.TestCase):
    def test_new_counters_follow_the_captured_ones(self):
        self.gpuprof("export", TRACED, "-o", "a.rgp")
        self.gpuprof("export", INTEL, "-o", "a.record")
        for path, counter in [(STREAM, "Waves"), (PASSES, "Waves"), ("a.rgp", "Waves"),
                              (INTEL, "CsThreads"), (QUERIES, "CsThreads"),
                              ("a.record", "CsThreads")]:
            with self.subTest(path):
                args = path, "--counter-file", self.write(f"Twice = 2 * {counter}\n".encode())
                plain = self.totals(path)
                twice = {"Twice": str(2 * int(plain[counter]))}
                self.assertEqual(self.totals(*args), {**plain, **twice})
                self.assertEqual(self.totals(*args, "-c", "Twice"), twice)

    def test_a_dump(self):
        self.gpuprof("export", QUERIES, "-o", "a.mdapi")
        totals = self.totals("a.mdapi", *DUMP, "-c", "Twice", "--counter-file",
                             self.write(b"Twice = 2 * CsThreads\n"))
        self.assertEqual(int(totals["Twice"]), 2 * int(totals["CsThreads"]))

    def test_an_igt_recording(self):
        totals = self.totals(harness.reference("reference/intel/recordings/tgl-RenderBasic.record"),
                             "--metrics", harness.reference("reference/intel/metrics/i915"),
                             "--counter-file", self.write(b"Twice = 2 * GpuCoreClocks\n"))
        self.assertEqual(int(totals["Twice"]), 2 * int(totals["GpuCoreClocks"]))

    def test_what_cannot_be_computed_is_named(self):
        name = self.write(b"Misses = 2 * L2CacheMissCount\n")
        self.assertIn("Misses", self.gpuprof("report", TRACED, "--counter-file", name).stderr)
        self.assert_refused(["report", PC, "--counter-file", name], 1, "no hardware events")
        self.assert_refused(["report", STREAM, "--counter-file", "missing"], 1, "missing")
        self.assert_refused(["report", STREAM, "--counter-file", self.write(b"\nA = (\n")], 1,
                            "input:2")


if __name__ == "__main__":
    tap.main()

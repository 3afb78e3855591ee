# SPDX-License-Identifier: MIT
"""The GL backend on stock iris and crocus."""
import sys
from pathlib import Path

import gl_case
import harness
import tap
from intel.common import igt_total, metrics
from tools import backend_case
from tools.backend_case import OUTPUT
from tools.command import GPUPROF

SCENE = Path(__file__).resolve().with_name("iris_scene.py")

# In vertex threads: frame 0 has submits of 3 + 6 and of 9, frame 1 one of 12, frame 2 one of 15.
FRAMES = ("push:a draw:3 push:b draw:6 pop flush draw:9 pop swap draw:12 swap "
          "push:c draw:15 pop swap")

# A hundred draws then last from before the wrap until after it.
WRAPPING = {"GPUPROF_SIM_INJECT": "timestamp_wrap=400,slow=5"}
# The first draw runs before the wrap, and its frame ends after it.
PAUSED = "draw:3 await_wrap swap draw:6 swap"
LATE_WRAP = {"GPUPROF_SIM_INJECT": "timestamp_wrap=1500"}


def messages(result):
    return [line for line in backend_case.messages(result) if "only the built-in set" not in line]


def flags_of(row):
    """A stream's ranges are `estimated` when they are short beside its interval."""
    return set(row["flags"].split("|")) - {"simulated", "estimated"}


def threads_in(trace, stage):
    """As the virtual GPU ran them."""
    return sum(int(word.split("=")[1]) for line in trace if line.kind == "work"
               for word in line.words if word.startswith(f"{stage}_threads="))


class IrisCase(gl_case.GlCase):
    def scene(self, options, steps, kind="es3", chip="tgl", env=None):
        self.chip = chip
        return self.record(options, [sys.executable, SCENE, kind, *steps.split()], env=env,
                           trace=True)

    def capture(self, *arguments, **settings):
        """The only message is the one that names the file."""
        result = self.scene(*arguments, **settings)
        self.assert_clean(result)
        self.assertEqual(len(messages(result)), 1, result.stderr)
        return result

    def rows(self, kind):
        rows = [row for row in self.report("ranges") if row["kind"] == kind]
        return sorted(rows, key=lambda row: int(row["index"]))

    def threads(self, kind):
        """Each range's vertex threads, with its flags if it has any."""
        return [(float(row["VsThreads"]), *flags_of(row)) if flags_of(row)
                else float(row["VsThreads"]) for row in self.rows(kind)]

    def total(self, counter="VsThreads", name=OUTPUT):
        return super().total(counter, name)

    def assert_refused(self, result, *parts):
        """The program ran as it would have, and nothing was written."""
        self.assertEqual((result.status, result.reports), (1, []), result.stderr)
        self.assertEqual([line for line in result.stderr.splitlines()
                          if not line.startswith("gpuprof: ")], [])
        for part in parts:
            self.assertIn(part, messages(result)[0])
        self.assertFalse((self.folder / OUTPUT).exists())


class Totals(IrisCase):
    def test_each_granularity(self):
        for per, threads in (("frame", [18, 12, 15]), ("submit", [9, 9, 12, 15]),
                             ("label", [18, 6, 15]), ("draw", [3, 6, 9, 12, 15])):
            with self.subTest(per=per):
                self.capture(f"--per {per}", FRAMES)
                self.assertEqual(self.threads(per), threads)

    def test_other_chips(self):
        for chip in "bdw", "skl", "icl":
            with self.subTest(chip=chip):
                self.capture("--per draw", FRAMES, "core", chip=chip)
                self.assertEqual(self.threads("draw"), [3, 6, 9, 12, 15])

    def test_time_is_the_draws(self):
        """The clock runs at 1.2 GHz, and a timestamp's tick is 52 ns."""
        result = self.capture("--per draw", "draw:3 draw:6")
        draws = [line for line in result.trace if line.kind == "work"]
        for row, draw in zip(self.rows("draw"), draws[-2:], strict=True):
            clocks = int(draw.words[-1].removeprefix("clocks="))
            self.assertAlmostEqual(float(row["GpuTime"]), clocks / 1.2, delta=53)

    def test_triggers(self):
        self.capture("--per frame --frames 1", FRAMES)
        self.assertEqual(self.threads("frame"), [12])
        self.capture("--per label --label a", FRAMES)
        self.assertEqual(self.threads("label"), [18, 6])

    def test_label_that_began_before_the_capture(self):
        self.capture("--per label --submits 1", FRAMES)
        self.assertEqual(self.threads("label"), [(9, "truncated")])

    def test_label_left_open(self):
        result = self.scene("--per label", "push:a draw:3 swap")
        self.assertRegex(result.stderr, "(?s)still open.*1 job of frame 0")
        self.assertEqual(self.threads("label"), [(3, "truncated")])

    def test_immediate_mode(self):
        self.capture("--per draw", "immediate:3 immediate:6", "compat")
        self.assertEqual(self.threads("draw"), [3, 6])

    def test_glthread(self):
        self.capture("--per draw", FRAMES, env={"mesa_glthread": "true"})
        self.assertEqual(self.threads("draw"), [3, 6, 9, 12, 15])

    def test_our_set_is_measured(self):
        """The driver's own choice, TestOa, has no flex counters."""
        result = self.capture("--per submit", "draw:3")
        self.assertGreater(float(self.rows("submit")[0]["EuActive"]), 0)

        lines = [line.words[1:] for line in result.trace if line.words[0] == "#"]
        (changed,) = [words for words in lines if words[:2] == ["stream", "changed"]]
        self.assertIn(["config", changed[2].split("=")[1], "removed"],
                      [words[:3] for words in lines])
        self.assertIn(["stream", "closed"], lines)

    def test_passes_rotate_over_frames(self):
        counters = "SamplersBusy", "GTRequestQueue00Full"
        options = f"--per frame --metrics {metrics()} -c "
        result = self.capture(options + ",".join(counters), "draw:3 swap " * 4)
        rows = self.rows("frame")
        self.assertEqual([flags_of(row) for row in rows], [{"multipass"}] * 4)

        # A configuration is added just before the stream changes to it.
        names = [line.words[4] for line in result.trace if line.words[1:4:2] == ["config", "added"]]
        configs = [name for name in names if name.startswith("uuid=67707570")]
        self.assertNotEqual(configs[0], configs[1])
        self.assertEqual(configs[:4], configs[:2] * 2)
        for counter in counters:
            self.capture(options + counter, "draw:3 swap")
            self.assertEqual(rows[3][counter], self.rows("frame")[0][counter])

    def test_time_across_the_timestamps_wrap(self):
        self.capture("--per draw", "draw:3 swap " * 100, env=WRAPPING)
        times_ns = [float(row["GpuTime"]) for row in self.rows("draw")]
        self.assertEqual(len(times_ns), 100)
        self.assertLess(max(times_ns) - min(times_ns), 110)

    def test_wrap_between_a_draw_and_its_flush(self):
        self.capture("--per frame", PAUSED, env=LATE_WRAP)
        self.assertEqual(self.threads("frame"), [3, 6])
        first, second = self.rows("frame")
        self.assertTrue(float(first["GpuTime"]) <= float(second["begin_ns"]) < 60e9, second)

    def test_more_draws_than_room(self):
        result = self.scene("--per draw --buffer-size 4K", "draw:3 " * 6 + "flush draw:9")
        self.assertIn("--buffer-size 6K", result.stderr)
        self.assertEqual([int(row["index"]) for row in self.rows("draw")], [0, 1, 2, 3, 6])
        self.assertEqual(self.threads("draw"), [3, 3, 3, 3, 9])

    def test_dispatches_are_not_reported_as_zero(self):
        result = self.scene("--per frame", "draw:3 dispatch:2 swap draw:6 swap")
        self.assertIn("cannot see dispatches", result.stderr)
        self.assertEqual(self.threads("frame"), [(3, "lost"), 6])

    def test_contexts_take_turns(self):
        self.capture("--per submit", "draw:3 unbind thread:draw:6 bind draw:9")
        self.assertEqual(self.threads("submit"), [3, 6, 9])

    def test_context_beside_the_holder_is_a_gap(self):
        result = self.scene("--per frame", "draw:3 thread:draw:6 swap draw:9 swap")
        self.assertIn("second GL context", result.stderr)
        self.assertEqual(self.threads("frame"), [(3, "lost"), 9])


class Streams(IrisCase):
    def test_chips(self):
        for chip in "hsw", "bdw", "skl", "icl", "tgl", "dg2":
            with self.subTest(chip=chip):
                result = self.capture("", FRAMES, chip=chip)
                self.assertIn("frames 0-2", result.stderr)
                self.assertEqual(self.total(), threads_in(result.trace, "vs"))

    def test_frames_are_placed(self):
        self.capture("", FRAMES)
        self.assertEqual(self.threads("frame"), [18, 12, 15])

    def test_across_the_timestamps_wrap(self):
        self.capture("", "draw:3 swap " * 100, env=WRAPPING)
        self.assertEqual(self.threads("frame"), [3] * 100)

    def test_wrap_between_a_draw_and_its_flush(self):
        self.capture("", PAUSED, env=LATE_WRAP)
        self.assertEqual(self.threads("frame"), [3, 6])

    def test_reports_are_written_before_the_first_flush(self):
        self.capture("", f"draw:3 await_file:{OUTPUT} swap")
        self.assertEqual(self.threads("frame"), [3])

    def test_one_frame(self):
        self.capture("--frames 1", FRAMES)
        self.assertEqual(self.threads("frame"), [12])

    def test_only_the_label_counts(self):
        self.capture("--label b", "draw:3 push:b draw:6 pop draw:30 swap push:b draw:9 pop")
        self.assertEqual(self.total(), 15)

    def test_program_begins_and_ends_the_capture(self):
        self.chip = "tgl"
        self.assert_clean(self.record("", gl_case.scenes("dispatch:2")))
        threads = self.total("CsThreads")
        self.assert_clean(self.record(
            "--control", gl_case.scenes("dispatch:1 begin dispatch:2 end dispatch:4")))
        self.assertEqual(self.total("CsThreads"), threads)

    def test_dispatches_and_threads_count(self):
        result = self.capture("", "draw:3 thread:draw:6 dispatch:5")
        self.assertEqual((self.total(), self.total("CsThreads")),
                         (9, threads_in(result.trace, "cs")))

    def test_context_without_timers(self):
        self.capture("", FRAMES, env={"MESA_EXTENSION_OVERRIDE": "-GL_EXT_disjoint_timer_query"})
        self.assertEqual(self.threads("frame")[:3], [18, 12, 15])


class GoodGuest(IrisCase):
    def test_state_is_left_alone(self):
        for options in "", "--per draw":
            with self.subTest(options=options):
                self.capture(options, f"set_state {FRAMES} unbind bind check_state", "core")
                self.assertEqual(self.total(), 45)

    def test_program_owns_the_counters(self):
        for options in "", "--per frame":
            with self.subTest(options=options):
                result = self.scene(options, "draw:6 swap own_query swap")
                self.assert_clean(result)
                self.assertIn("owns the counters", result.stderr)
                self.assertEqual(self.total(), 6)

    def test_finest_granularity_is_named(self):
        for kind, chip, cause in (("es3", "hsw", "crocus"), ("es3", "dg2", "no raw queries on dg2"),
                                  ("es1", "tgl", "timer queries")):
            with self.subTest(kind=kind, chip=chip):
                result = self.scene("--per frame", "clear swap", kind, chip=chip)
                self.assert_refused(result, cause, "leave --per out")

    def test_refusals(self):
        for options, inject, cause in (("", "oa_busy=1", "OA unit"), ("", "paranoid=1", "paranoid"),
                                       ("--per draw", "oa_busy=1", "OA unit"),
                                       ("--per draw", "paranoid=1", "paranoid"),
                                       ("--per draw", "perf_add_config=ENOMEM", "memory")):
            with self.subTest(options=options, inject=inject):
                result = self.scene(options, FRAMES, env={"GPUPROF_SIM_INJECT": inject})
                self.assert_refused(result, cause)


class Windows(IrisCase):
    chip = "tgl"

    def record_window(self, options, program, *arguments, prefix=()):
        result = self.record(options, [*prefix, harness.require_program(program), *arguments],
                             window=True, trace=True)
        self.assertRegex(result.stdout, r"GL_RENDERER.*Intel.*TGL")
        self.assertEqual(result.reports, [])
        return result

    def test_glxgears_ended_by_a_signal(self):
        """It is killed once frames are in the file, and what it wrote until then is kept."""
        killer = ["sh", "-c", f"""
            timeout {harness.TIMEOUT_S // 2} stdbuf -oL "$@" &
            until "{GPUPROF}" report {OUTPUT} --view ranges --format csv 2>&1 | grep -q ^5,frame
            do
                kill -0 $! || exit
                sleep 0.2
            done
            kill $!
            wait $!""", "sh"]
        for options in "", "--per frame":
            with self.subTest(options=options):
                (self.folder / OUTPUT).unlink(missing_ok=True)
                result = self.record_window(options, "glxgears", "-info", prefix=killer)
                self.assertEqual(result.status, 128 + 15, result.stderr)
                threads = {float(row["VsThreads"]) for row in self.rows("frame")[2:5]}
                self.assertEqual(len(threads), 1)
                self.assertGreater(threads.pop(), 0)

    def test_glmark2(self):
        result = self.record_window("", "glmark2-es2", "-b", "build:nframes=8")
        self.assert_clean(result)
        self.assertEqual(self.total(), threads_in(result.trace, "vs"))
        self.assertGreater(len(self.rows("frame")), 1)

    def test_a_new_context_leaves_the_current_one_measured(self):
        """glmark2 creates each context while the last one is current."""
        result = self.record_window("--per frame", "glmark2-es2", "-b", "build:nframes=3")
        self.assert_clean(result)
        self.assertNotIn("unmeasured", result.stderr)
        self.assertEqual([row["flags"] for row in self.rows("frame")], 3 * ["simulated"])

    def test_closing_the_display_loses_no_frame(self):
        """With GLX, glmark2 does so while its context is current."""
        result = self.record_window("--per frame", "glmark2", "-b", "build:nframes=3")
        self.assert_clean(result)
        self.assertEqual([row["flags"] for row in self.rows("frame")], 3 * ["simulated"])

    def test_glmark2_draws_on_wayland(self):
        """Its horse has 21516 vertices."""
        self.assert_clean(self.record_window("--per draw", "glmark2-es2-wayland", "-b",
                                             "build:nframes=3"))
        self.assertEqual(set(self.threads("draw")), {2690})

    def test_igt_reads_the_export(self):
        self.assert_clean(self.record_window(f"--metrics {metrics()} -c RenderBasic",
                                             "glmark2-es2", "-b", "build:nframes=3"))
        self.assert_clean(harness.run([GPUPROF, "export", OUTPUT, "-o", "out.record"],
                                      harness.environment(radv=None), self.folder))
        theirs = igt_total(self.folder / "out.record", "VsThreads")
        self.assertGreater(theirs, 0)
        self.assertEqual(self.total(name="out.record"), theirs)


if __name__ == "__main__":
    tap.main()

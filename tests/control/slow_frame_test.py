# SPDX-License-Identifier: MIT
"""--slow-frame. The limit is far above any usual frame, so that a busy machine adds no slow one."""
import re

import harness
import tap
from script_case import WORK, ScriptCase
from tools.backend_case import KILLED, OUTPUT, killed_when
from tools.command import GPUPROF

LIMIT = "--slow-frame 500ms"
PAUSE = "sleep=510"
# The driver keeps what the most jobs in flight needed. Holding every frame would take more.
HEAP_SLACK_B = 1280 << 10
SCENES = harness.BUILD / "tests/gl/gl_scenes_linked"


def around(*frames):
    return sorted({frame + step for frame in frames for step in range(-3, 4)})


class SlowFrameCase(ScriptCase):
    def named(self, name="out.gpuprof"):
        return [row["name"] for row in self.rows("summary", name)
                if row["section"] == "Slow frames"]


class SlowFrame(SlowFrameCase):
    # So many of the longest dispatches take over half a second of the GPU's time.
    num_heavy = 500
    export = "out.rgp"

    def heavy(self):
        return " 8192" * self.num_heavy

    def frames(self, name="out.gpuprof"):
        """The groups in each frame of the capture."""
        counter, per_group = WORK[self.chip]
        rows = [row for row in self.rows("ranges", name) if row["kind"] == "frame"]
        for row in rows:
            self.assertNotIn("lost", row["flags"])
        return {int(row["index"]): round(float(row[counter]) / per_group) for row in rows}

    def test_one_long_gpu_frame_in_a_thousand(self):
        # The short sleep lets a delayed worker free the large rings.
        self.assert_clean(self.record(
            LIMIT, f"1 frames=497 sleep=250 frames=3 {self.heavy()} frames=1 2 frames=499"))
        self.assert_messages("1 of 999 frames took over 500 ms")
        self.assertRegex(self.messages[0], r"frame 500 \([\d.]+ ms on the GPU\)$")
        self.assertEqual(self.named(), ["frame 500"])
        frames = self.frames()
        self.assertEqual(list(frames), around(500))
        self.assertEqual(list(frames.values()), [1, 1, 1, 8192 * self.num_heavy, 2, 2, 2])

    def test_the_frame_that_causes_a_later_stall_is_named(self):
        self.record(f"{LIMIT} --per frame",
                    f"1 frames=10 {self.heavy()} post q!AmdFrameEnd 1 post q!AmdFrameEnd "
                    "1 frames=10")
        # The virtual AMD GPU takes the host's time to count, which may make a stall of its own.
        self.assertEqual(self.named()[:1 if self.chip == "navi21" else None], ["frame 10"])
        self.assertEqual(self.frames()[10], 8192 * self.num_heavy)

    def test_pauses_share_one_capture(self):
        self.assert_clean(self.record(
            LIMIT, f"1 frames=20 {PAUSE} frames=2 {PAUSE} frames=200 {PAUSE} frames=20"))
        self.assert_messages("3 of 241 frames")
        self.assertEqual(self.messages[0].count("on the CPU"), 3)
        self.assertEqual(self.named(), ["frame 20", "frame 22", "frame 222"])
        self.assertEqual(self.frames(), dict.fromkeys(around(20, 22, 222), 1))
        # The totals have nothing of the frames in between, and no flag for them.
        self.assertEqual(self.groups(), len(around(20, 22, 222)))

    def test_the_last_frame_and_an_export(self):
        self.assert_clean(self.record(LIMIT, f"1 frames=9 {PAUSE} frames=1", self.export))
        self.assertEqual(self.files(), [self.export])
        self.assertEqual(self.named(self.export), ["frame 9"])
        self.assertEqual(self.groups(self.export), 4)

    def test_a_killed_program(self):
        has_frame = f'"{GPUPROF}" report {OUTPUT} --view ranges --format csv 2>&1 | grep -q ^9,'
        result = self.record(f"{LIMIT} --per frame",
                             f"1 frames=9 {PAUSE} 5 frames=1 sleep=100000",
                             launcher=killed_when(has_frame, []))
        self.assertEqual(result.status, KILLED)
        self.assertEqual(self.named(), ["frame 9"])
        self.assertEqual(self.frames(), {6: 1, 7: 1, 8: 1, 9: 5})

    def test_a_label_around_all_frames_has_only_the_saved_ones(self):
        self.assert_clean(self.record(f"{LIMIT} --per label",
                                      f"q+run +pass 2 - frames=30 {PAUSE} frames=30 q-"))
        counter, per_group = WORK[self.chip]
        rows = [(int(row["frame"]), row["name"], float(row[counter]) / per_group,
                 "truncated" in row["flags"]) for row in self.rows("ranges")]
        self.assertEqual(rows, [(frame, name, 2, name == "run")
                                for frame in around(30) for name in ("run", "pass")])

    def test_memory_does_not_grow(self):
        # A delayed worker would make the default pool grow to hundreds of rings.
        result = self.record("--slow-frame 60s --buffer-size 32M",
                             "1 frames=500 memory frames=3000 memory")
        (before, _), (after, _) = [map(int, line) for line in
                                   re.findall(r"memory (\d+) (\d+)", result.stdout)]
        self.assertEqual(self.files(), [])
        self.assertLess(after - before, HEAP_SLACK_B)

    def test_gl(self):
        frames = "dispatch:1 finish swap " * 10
        self.assert_clean(self.record(LIMIT, f"egl link {frames} sleep:510 {frames}",
                                      program=SCENES))
        self.assertEqual(self.named(), ["frame 10"])
        self.assertEqual(list(self.frames()), around(10))


class SlowFrameOnIntel(SlowFrame):
    chip = "tgl"
    num_heavy = 250
    export = "out.record"


class OnAmdOnly(SlowFrameCase):
    def test_a_trace_has_code_from_long_before(self):
        self.assert_clean(self.record(f"{LIMIT} --trace --buffer-size 1M",
                                      f"=early 3 frames=40 {PAUSE} frames=40"))
        rows = [(int(row["frame"]), row["name"], int(row["waves"]))
                for row in self.rows("ranges") if row["kind"] == "dispatch"]
        self.assertEqual(rows, [(frame, "early", 3) for frame in around(40)])

    def test_unmeasured_jobs_stay_with_their_frames(self):
        # Four jobs take all rings, and the next ten go by while the worker waits for them.
        self.record(f"{LIMIT} --buffer-size 128M",
                    f"1 frames=1 {'1 post q!AmdFrameEnd ' * 14} {PAUSE} 1 frames=1",
                    env={"GPUPROF_SIM_INJECT": "slow=40"})
        saved = [row for row in self.rows("ranges") if row["kind"] == "frame"]
        unmeasured = re.search(r"(\d+) of their jobs went unmeasured", self.messages[-1])
        self.assertEqual(len(saved) + int(unmeasured[1] if unmeasured else 0), 4)
        if unmeasured:
            self.assertTrue(any("lost" in row["flags"] for row in saved))

    def test_no_slow_frame_leaves_no_file(self):
        result = self.record(LIMIT, f"q!AmdFrameEnd {PAUSE} 1 frames=50")
        self.assertEqual((result.status, self.files()), (1, []))
        self.assert_messages("nothing was captured: none of 49 frames took over 500 ms; the "
                             "slowest was frame ")

    def test_the_summary_lists_the_slowest_of_many(self):
        self.record("--slow-frame 0.001", "1 frames=60 sleep=200 frames=3")
        named = self.named()
        self.assertEqual((len(named), named[-1]), (33, "..."))
        self.assertIn("frame 60", named)

    def test_a_program_without_frames(self):
        self.assertEqual((self.record(LIMIT, "1 submit submit").status, self.files()), (1, []))
        self.assert_messages("--slow-frame needs frames")

    def test_max_size_counts_only_what_is_saved(self):
        self.assert_clean(self.record(f"{LIMIT} --per submit --max-size 100K",
                                      f"1 frames=1000 {PAUSE} frames=5"))
        self.assertNotIn("--max-size", self.messages[-1])
        self.assertEqual([int(row["index"]) for row in self.rows("ranges")], around(1000))

    def test_several_passes_are_refused(self):
        many = "-c Waves," + ",".join(f"SQ:{event:#x}" for event in range(0x20, 0x34))
        self.assertEqual(self.record(f"{many} --per frame {LIMIT}", "1 frames=2").status, 2)
        self.assert_messages("need 2 passes, and a slow frame runs only once")

    def test_bad_options(self):
        for options, cause in [(["--slow-frame", "0"], "a time above zero"),
                               (["--slow-frame", "16,7"], "a time above zero"),
                               (["--slow-frame", "20", "--frames", "3"], "choose one of"),
                               (["--slow-frame", "20", "--pc-sampling", "host-trap"], "leave out")]:
            result = self.run_program([GPUPROF, "record", *options, "--", "true"])
            self.assertEqual(result.status, 2)
            self.assertIn(cause, result.stderr)

    def test_spellings_of_the_limit(self):
        for text, shown in [("9000", "9000"), ("9016.7", "9016.7"), ("9000MS", "9000"),
                            ("9s", "9000")]:
            self.record(f"--slow-frame {text}", "1 frames=2")
            self.assert_messages(f"took over {shown} ms")


if __name__ == "__main__":
    tap.main()

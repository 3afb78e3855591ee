# SPDX-License-Identifier: MIT
"""GL programs on stock radeonsi, which runs a group of 64 threads as two waves on navi21."""
import os
import signal
import subprocess
import time

import gl_case
import harness
import tap
from gl_case import scenes
from tools.backend_case import OUTPUT, messages
from tools.command import GPUPROF

FRAMES = "dispatch:1 swap dispatch:2 flush dispatch:4 damage dispatch:8 swap"
GROUPS = ("dispatch:1 push:outer dispatch:2 push:inner/unread dispatch:4 flush dispatch:8 pop "
          "dispatch:16 pop dispatch:32 swap push-marker:inner dispatch:64 pop-marker")

# Mesa's two ways of handing a program's calls to other threads.
THREADINGS = [{"GALLIUM_THREAD": 0, "mesa_glthread": "false"},
              {"GALLIUM_THREAD": 1, "mesa_glthread": "true"}]


class Selection(gl_case.GlCase):
    def assert_groups(self, options, steps, count, env=None):
        self.assert_says(self.record(f"-c Waves {options}", scenes(steps), env=env), "wrote")
        self.assertEqual(self.total(), 2 * count)

    def test_work_that_was_never_flushed_is_captured_at_exit(self):
        self.assert_groups("", "dispatch:1 flush dispatch:2 exit", 3,
                           {"radeonsi_sync_compile": "true"})

    def test_a_thread_that_blocks_signals_is_flushed_at_exit_too(self):
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
        self.addCleanup(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        self.test_work_that_was_never_flushed_is_captured_at_exit()

    def test_a_frame_ends_at_a_swap(self):
        for env in THREADINGS:
            self.assert_groups("--frames 1", FRAMES, 6, env)

    def test_a_submit_is_a_flush(self):
        self.assert_groups("--submits 2-3", FRAMES, 12)

    def test_a_trigger_file_selects_the_next_frame(self):
        (self.folder / "go").touch()
        self.assert_groups("--trigger go", FRAMES, 6)

    def test_a_debug_group_is_a_label(self):
        self.assert_groups("--label outer", GROUPS, 30)

    def test_the_program_chooses(self):
        result = self.record("-c Waves", scenes("dispatch:1 begin dispatch:2 end dispatch:4 "
                                                "begin dispatch:8 end dispatch:16"))
        self.assert_clean(result)
        self.assertEqual([self.total(name=path) for path in result.stdout.splitlines()], [4, 16])

    def test_contexts_on_several_threads(self):
        self.assert_groups("", "dispatch:1 threads:2 destroy context dispatch:8 destroy", 15)


class Ranges(gl_case.GlCase):
    def record_per(self, per, steps, api="egl", env=None):
        result = self.record(f"-c Waves --per {per}", scenes(steps, api), env=env)
        self.assert_says(result, "wrote")

    def test_frames(self):
        self.record_per("frame", FRAMES)
        self.assertEqual(self.ranges(), [("frame", "", 2), ("frame", "", 12), ("frame", "", 16)])

    def test_submits(self):
        self.record_per("submit", FRAMES)
        self.assertEqual(self.values(), [2, 4, 8, 16])

    def test_nested_labels(self):
        for env in THREADINGS:
            self.record_per("label", GROUPS, env=env)
            self.assertCountEqual(self.ranges(), [("label", "outer", 60), ("label", "inner", 24),
                                                  ("label", "inner", 128)])

    def test_draws_and_dispatches(self):
        self.record_per("draw", "dispatch:1 dispatch:2 draw:300 flush dispatch:3")
        self.assertEqual([(kind, value) for kind, _, value in self.ranges()],
                         [("dispatch", 2), ("dispatch", 4), ("draw", 10), ("dispatch", 6)])

    def test_a_display_list_and_a_begin_are_one_draw_each(self):
        self.record_per("draw", "list triangle dispatch:1 swap", "glx")
        self.assertEqual([kind for kind, _, _ in self.ranges()], ["draw", "draw", "dispatch"])

    def test_cuts_do_not_count_as_submits(self):
        result = self.record("-c Waves --per draw --submits 1",
                             scenes("dispatch:1 dispatch:2 flush dispatch:3 dispatch:4 flush "
                                    "dispatch:5"))
        self.assert_clean(result)
        self.assertEqual(self.values(), [6, 8])

    def test_a_label_that_the_selection_cuts_is_flagged(self):
        steps = "push:a dispatch:1 swap dispatch:2 pop push:b dispatch:3 pop push:c dispatch:4 swap"
        self.assert_clean(self.record("-c Waves --per label --frames 1", scenes(steps)))
        self.assertEqual([(row["name"], row["flags"] == "simulated")
                          for row in self.report("ranges")],
                         [("a", False), ("b", True), ("c", False)])

    def test_an_unbalanced_label_is_reported(self):
        result = self.record("-c Waves --per label", scenes("stray-pop push:a dispatch:1 pop"))
        self.assert_clean(result)
        self.assertIn("never began", messages(result)[0])
        self.assertEqual(self.ranges(), [("label", "a", 2)])

    def test_a_trace_has_labels_work_and_code(self):
        steps = "push:a dispatch:1 draw:300 pop dispatch:2"
        result = self.record("-c Waves --trace", scenes(steps))
        self.assert_says(result, "wrote")
        self.assertEqual([(kind, value) for kind, _, value in self.ranges()],
                         [("label", 12), ("dispatch", 2), ("draw", 10), ("dispatch", 4)])
        self.assertEqual(len(self.report("waves")), 16)
        self.assertTrue(self.report("hotspots"))


class Windows(gl_case.GlCase):
    def count_frames(self, name=OUTPUT):
        return sum(row["kind"] == "frame" for row in self.report("ranges", name))

    def test_glmark2(self):
        command = [harness.require_program("glmark2-es2"), "-b", "build:nframes=8"]
        result = self.record("-c Waves", command, window=True)
        self.assert_clean(result)
        self.assertRegex(result.stdout, "GL_RENDERER:.*navi21")
        self.assertGreater(self.count_frames(), 1)
        self.assertGreater(self.total(), 0)

    def test_each_frame_of_a_window_gets_its_own_work(self):
        command = [harness.require_program("glmark2-es2-wayland"), "-b", "build:nframes=8"]
        self.assert_clean(self.record("-c Waves --per frame --frames 3-6", command, window=True))
        values = self.values()
        self.assertEqual(values, 4 * values[:1])
        self.assertGreater(values[0], 0)

    def interrupt_gears(self, options, output):
        """Runs glxgears until its capture has grown for a while, and returns its output."""
        command = [GPUPROF, "record", "--sim", self.chip, *options.split(), "-o", output,
                   "--", harness.require_program("stdbuf"), "-oL",
                   harness.require_program("glxgears"), "-info"]
        env = {**harness.environment(radv=None), **harness.desktop(self.chip)}

        with subprocess.Popen(command, env=env, cwd=self.folder, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True) as process:
            sizes, deadline = set(), time.monotonic() + harness.TIMEOUT_S
            while len(sizes) < 5 and process.poll() is None and time.monotonic() < deadline:
                sizes.update(path.stat().st_size for path in self.folder.iterdir())
                time.sleep(0.02)
            process.terminate()
            text = process.communicate(timeout=harness.TIMEOUT_S)[0]
        self.assertEqual(process.returncode, 128 + signal.SIGTERM, text)
        self.assertRegex(text, "GL_RENDERER *=.*navi21")

    def test_glxgears_ended_by_a_signal(self):
        self.interrupt_gears("-c Waves", OUTPUT)
        self.assertGreater(self.count_frames(), 0)
        self.assertGreater(self.total(), 0)

    def test_glxgears_ended_by_a_signal_is_exported(self):
        self.interrupt_gears("-c cache", "gears.rgp")
        self.assertEqual(os.listdir(self.folder), ["gears.rgp"])
        self.assertTrue(self.report("samples", "gears.rgp"))


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""Which jobs are captured: triggers, queues, threads and devices."""
import harness
import tap
from layer_case import (STREAM_CLAIMS, WAVES_PER_SUBMIT, LayerCase, claims, compute, sampled_jobs,
                        sampled_waves, steps)
from tools.backend_case import OUTPUT


class Triggers(LayerCase):
    def test_whole_run_with_a_window(self):
        result = self.capture(harness.vkcube(5))
        self.assert_says(result, OUTPUT, "frames 0-4")
        self.assert_waves(harness.count_waves(result.trace))

    def test_submit_range(self):
        for call in ("", "--submit2"):
            result = self.capture(compute(f"--submits 9 {call}"), submits="2-4", force=1)
            self.assert_says(result, "3 jobs of submits 2-4")
            self.assertEqual(sampled_jobs(result.trace), [3, 4, 5])
            self.assert_waves(3 * WAVES_PER_SUBMIT)

    def test_range_past_the_end(self):
        self.assert_says(self.capture(compute("--submits 3"), submits="2-50"), "1 job of submit 2")
        self.assert_waves(WAVES_PER_SUBMIT)

    def test_frames_count_from_zero(self):
        result = self.capture(harness.vkcube(5), frames=4)
        self.assert_says(result, "1 job of frame 4")
        self.assertEqual(sampled_jobs(result.trace), [max(line.job or 0 for line in result.trace)])

    def test_trigger_file_takes_the_next_submit(self):
        result = self.capture(compute("--submits 6 --touch go --touch-before 3"), trigger="go")
        self.assert_says(result, "1 job of submit 3")
        self.assertEqual(self.files(), [OUTPUT])
        self.assert_waves(WAVES_PER_SUBMIT)

    def test_trigger_file_waits_for_work(self):
        (self.folder / "go").touch()
        result = self.capture(steps("create nothing nothing work work destroy"), trigger="go")
        self.assert_says(result, "1 job of submit 2")

    def test_trigger_file_fires_again(self):
        (self.folder / "go").touch()
        result = self.capture(compute("--submits 6 --touch go --touch-before 4"), trigger="go")
        self.assert_says(result, "2 jobs")
        self.assertEqual(sampled_jobs(result.trace), [1, 5])
        self.assert_waves(2 * WAVES_PER_SUBMIT)

    def test_trigger_file_takes_the_next_frame(self):
        (self.folder / "go").touch()
        result = self.capture(harness.vkcube(5), env={"MESA_VK_TRACE_TRIGGER": "go"})
        self.assert_says(result, "1 job of frame 1")
        self.assertEqual(self.files(), [OUTPUT])

    def test_mesa_frame_is_the_one_that_radv_takes(self):
        """The capture of a RADV that knows the variable starts after as many draws as ours."""
        def waves_before_sampling(trace):
            first = sampled_jobs(trace)[0]
            return harness.count_waves(line for line in trace if (line.job or 0) < first)

        ours = self.capture(harness.vkcube(6), env={"MESA_VK_TRACE_FRAME": 2})
        self.assert_says(ours, "1 job of frame 2")
        theirs, _ = self.capture_with_radv("navi21", harness.vkcube(6), harness.SECOND_RADV, 2)
        self.assertEqual(waves_before_sampling(ours.trace), waves_before_sampling(theirs.trace))

    def test_mesa_per_submit(self):
        result = self.capture(compute("--submits 3"),
                              env={"MESA_VK_TRACE_PER_SUBMIT": 1, "MESA_VK_TRACE_FRAME": 9})
        self.assert_says(result, "3 jobs of submits 0-2")
        self.assert_waves(3 * WAVES_PER_SUBMIT)

    def test_default_intervals(self):
        """A small virtual dispatch lasts 65536 clocks."""
        self.assert_clean(self.capture(compute("--groups 1"), submits=0))
        self.assertEqual(len(self.report("samples")), 65536 // 4096)
        self.assert_clean(self.capture(compute("--groups 1"), interval=1024, force=1))
        self.assertEqual(len(self.report("samples")), 65536 // 1024)
        self.assert_clean(self.capture(compute("--groups 1"), force=1))
        self.assertLess(len(self.report("samples")), 65536 // 4096)

    def test_time_after_the_last_sample_is_owned_up_to(self):
        for interval, flags, notice in [(65000, [], None), (64000, [], "2 %"),
                                        (40000, ["lost"], "39 %"), (33, [], None)]:
            self.assert_clean(self.capture(compute("--groups 1 --submits 2"), interval=interval,
                                           force=1))
            self.assert_waves(2, *flags)
            facts = {row["name"]: row["value"] for row in self.report("summary")}
            self.assertEqual(facts.get("Unsampled", "").split(" of")[0] or None, notice)

    def test_trigger_that_never_fires(self):
        old = self.folder / OUTPUT
        old.write_text("old")
        for command, options, cause in [
            (compute("--submits 3"), {"submits": 3}, "(0 frames and 3 submits ran)"),
            (compute("--no-destroy"), {"frames": "3-4"}, "use --submits"),
            (compute(), {"trigger": "go"}, "go was not created"),
            (harness.vkcube(3), {"frames": 7}, "frame 7 was not reached (3 frames"),
        ]:
            result = self.capture(command, force=1, **options)
            self.assert_says(result, "never fired", cause)
            self.assertEqual((self.files(), old.read_text()), ([OUTPUT], "old"))
            self.assertEqual((sampled_jobs(result.trace), claims(result.trace)), ([], []))

    def test_hardware_is_given_back(self):
        for ending in ("", "--no-destroy"):
            for submits in (None, "1-2"):
                result = self.capture(compute(f"--submits 4 {ending}"), submits=submits, force=1)
                self.assert_clean(result)
                self.assertEqual(claims(result.trace), STREAM_CLAIMS)


class Concurrency(LayerCase):
    def test_two_queues_on_two_threads(self):
        result = self.capture(compute("--queues both --threads --no-wait --submits 40"))
        self.assert_says(result, "80 jobs of submits 0-79")
        self.assert_waves(80 * WAVES_PER_SUBMIT)

    def test_hundreds_of_jobs_in_flight(self):
        result = self.capture(compute("--no-wait --submits 500"), trace=False)
        self.assert_says(result, "500 jobs")
        self.assert_waves(500 * WAVES_PER_SUBMIT)

    def test_wait_before_signal(self):
        for call in ("", "--submit2", "--threads"):
            result = self.capture(compute(f"--timeline --submits 20 {call}"), force=1)
            self.assert_says(result, "40 jobs of submits 0-39")
            self.assert_waves(40 * WAVES_PER_SUBMIT)

    def test_range_among_held_back_submits(self):
        """Nothing reaches the kernel until all four submits have returned."""
        result = self.capture(steps("create gated work work work open destroy"), submits="1-2")
        self.assert_says(result, "2 jobs of submits 1-2")
        self.assertEqual(sampled_jobs(result.trace), [2, 3])

    def test_submit_that_is_partly_held_back(self):
        """Newer versions of RADV merge the two batches, so count from the last job."""
        for submit, part in ((0, slice(-2)), (1, slice(-2, -1))):
            result = self.capture(steps("create work+gated work work open destroy"),
                                  submits=submit, force=1)
            self.assert_says(result, f"of submit {submit}")
            jobs = sorted({line.job for line in result.trace if line.job})
            self.assertEqual(sampled_jobs(result.trace), jobs[part])

    def test_frames_on_the_submit_thread(self):
        result = self.capture(harness.vkcube(8), frames="3-4",
                              env={"MESA_VK_ENABLE_SUBMIT_THREAD": 1})
        self.assert_says(result, "2 jobs of frames 3-4")
        self.assert_waves(sampled_waves(result.trace))

    def test_empty_submits_count(self):
        result = self.capture(steps("create nothing work nothing work work destroy"), submits="2-3")
        self.assert_says(result, "1 job of submit 3")
        self.assertEqual(sampled_jobs(result.trace), [2])

    def test_throw_away_device(self):
        self.assert_says(self.capture(steps("create destroy create work work destroy")), "2 jobs")

    def test_devices_one_after_another(self):
        result = self.capture(compute("--devices 3 --submits 2"))
        self.assert_says(result, "6 jobs of submits 0-5")
        self.assertEqual(claims(result.trace), STREAM_CLAIMS * 3)
        self.assert_waves(6 * WAVES_PER_SUBMIT)

    def test_devices_side_by_side(self):
        result = self.capture(steps("create swap create work swap work destroy swap work destroy"))
        self.assert_says(result, "3 jobs of submits 0-2")
        self.assertEqual(claims(result.trace), STREAM_CLAIMS)


class TriggersOnSecondRadv(Triggers):
    radv = harness.SECOND_RADV


class ConcurrencyOnSecondRadv(Concurrency):
    radv = harness.SECOND_RADV


if __name__ == "__main__":
    tap.main()

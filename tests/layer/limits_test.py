# SPDX-License-Identifier: MIT
"""Captures that meet a limit, a failure or an unusual end."""
import harness
import tap
from layer_case import (LayerCase, WAVES_PER_SUBMIT, claims, compute, sampled_jobs, sampled_waves,
                        steps)
from tools.backend_case import HAS_SUBMIT, KILLED, OUTPUT, killed_when, messages
from tools.command import with_peak_memory

LONG_JOB = "--groups " + ",".join(["1"] * 64)


class Limits(LayerCase):
    def test_wrapped_ring_keeps_the_newest(self):
        result = self.capture(compute("--groups " + "100," * 40 + "1"), buffer_size="4K")
        self.assert_says(result, "1 job")
        waves, flags = self.read_waves()
        self.assertIn("wrapped", flags)
        self.assertLess(waves, 4000)
        self.assertEqual(waves % 100, 1)

    def test_max_size(self):
        result = self.capture(compute(f"--submits 30 {LONG_JOB}"), max_size="200K")
        self.assert_says(result, OUTPUT, "--max-size")
        self.assertTrue(190 << 10 < (self.folder / OUTPUT).stat().st_size <= 200 << 10)
        self.assertIn("truncated", self.read_waves()[1])
        self.assertEqual(claims(result.trace)[-2:], ["pstate none", "vmid released"])

    def test_max_size_that_holds_nothing(self):
        self.assert_says(self.capture(compute(), max_size=100), "nothing was captured", "too small")
        self.assertEqual(self.files(), [])

    def test_long_capture_in_bounded_memory(self):
        """One job is in flight at a time, but the writer may lag by the pool's four rings."""
        harness.require_no_sanitizer()

        def measure(submits):
            command = with_peak_memory(compute(f"--submits {submits} --pause 5 {LONG_JOB}"))
            result = self.capture(command, counters="cache", interval=16384, buffer_size="128M",
                                  force=1, trace=False)
            self.assert_says(result, "wrote")
            return int(result.stdout), (self.folder / OUTPUT).stat().st_size

        (short_memory, short_size), (long_memory, long_size) = measure(10), measure(200)
        self.assertGreater(long_size - short_size, 20 << 20)
        self.assertLess(long_memory - short_memory, (long_size - short_size) / 4)

    def test_no_free_ring_is_a_gap(self):
        result = self.capture(compute("--no-wait --submits 12"), inject="slow=50",
                              buffer_size="128M")
        self.assert_says(result, "went unmeasured", "no ring was free")
        self.assertEqual(harness.count_waves(result.trace), 12 * WAVES_PER_SUBMIT)
        self.assert_waves(sampled_waves(result.trace), "lost")

    def test_job_at_the_ib_limit_is_a_gap(self):
        """With RADV's preamble and our two, 189 command buffers make the kernel's 192 IBs."""
        self.assert_says(self.capture(compute("--no-wait --command-buffers 189 --groups 1")),
                         "1 job")
        self.assert_waves(189)
        result = self.capture(compute("--no-wait --command-buffers 190 --groups 1"), force=1)
        self.assert_says(result, "nothing was captured", "limit of command buffers")
        self.assertEqual(harness.count_waves(result.trace), 190)

    def test_submission_is_retried(self):
        for error in ("EINTR", "EAGAIN", "ENOMEM"):
            result = self.capture(compute("--submits 3"), inject=f"cs={error}@2", force=1)
            self.assert_says(result, "3 jobs")
            self.assert_waves(3 * WAVES_PER_SUBMIT)

    def test_refused_splice_runs_as_written(self):
        result = self.capture(compute("--submits 3"), inject="cs=EINVAL@2")
        self.assert_says(result, "2 jobs", "the kernel refused")
        self.assertEqual(harness.count_waves(result.trace), 3 * WAVES_PER_SUBMIT)
        self.assert_waves(2 * WAVES_PER_SUBMIT, "lost")

    def test_device_loss(self):
        result = self.capture(compute("--submits 5"), inject="lose_device=3")
        self.assertIn("vk_compute: vkQueue", result.stderr)
        self.assertEqual((result.status, len(messages(result))), (1, 1), result.stderr)
        self.assertRegex(messages(result)[0], "wrote .*the GPU failed")
        self.assert_waves(2 * WAVES_PER_SUBMIT, "lost")

    def test_failed_wait_is_tried_again(self):
        result = self.capture(compute("--submits 2"), inject="slow=50,syncobj_timeline_wait=EIO@1")
        self.assert_says(result, "2 jobs")
        self.assert_waves(2 * WAVES_PER_SUBMIT)

    def test_job_that_cannot_be_waited_for_keeps_what_it_uses(self):
        for error in ("EIO", "ENOMEM"):
            result = self.capture(compute("--submits 2"), submits=0,
                                  inject=f"slow=50,syncobj_timeline_wait={error}")
            self.assert_says(result, "nothing was captured", "the job failed")
            self.assertEqual(harness.count_waves(result.trace), 2 * WAVES_PER_SUBMIT)

    def test_sigkill_leaves_a_readable_file(self):
        result = self.capture(killed_when(HAS_SUBMIT, compute("--pause 1000000")))
        self.assertEqual((result.status, result.reports), (KILLED, []))
        self.assert_waves(WAVES_PER_SUBMIT, "truncated")

    def test_range_is_complete_before_the_program_ends(self):
        program = killed_when('[ "$(ls -A)" = a.rgp ]', compute("--submits 100000 --pause 300"))
        result = self.capture(program, submits=0, output="a.rgp", trace=False)
        self.assertEqual((result.status, self.files()), (KILLED, ["a.rgp"]))
        self.assert_waves(WAVES_PER_SUBMIT, name="a.rgp")

    def test_range_is_complete_once_the_device_is_destroyed(self):
        result = self.capture(steps("create" + " work" * 200 + " destroy _exit"), submits="0-199",
                              output="a.rgp", trace=False)
        self.assert_says(result, "a.rgp", "200 jobs")
        self.assertEqual(self.files(), ["a.rgp"])

    def test_exit_with_jobs_in_flight(self):
        self.assert_says(self.capture(steps("create" + " work" * 20)), "20 jobs")

    def test_exit_with_a_submit_that_never_starts(self):
        self.assert_says(self.capture(steps("create work gated")), "1 job of submit 0")

    def test_fork_child_leaves_the_capture_alone(self):
        result = self.capture(steps("create work wait fork work destroy"), output="a.rgp")
        self.assert_says(result, "2 jobs")
        self.assertEqual(self.files(), ["a.rgp"])

    def test_program_changes_its_folder(self):
        self.assert_says(self.capture(steps("create chdir work destroy"), output=None), "1 job")
        (name,) = self.files()
        self.assertRegex(name, r"^vk_steps-\d+\.gpuprof$")

    def test_export_leaves_a_capture_of_the_same_name(self):
        (self.folder / "a.gpuprof").write_text("mine")
        self.assert_says(self.capture(compute(), output="a.rgp", force=1), "a.rgp")
        self.assertEqual(self.files(), ["a.gpuprof", "a.rgp"])
        self.assertEqual((self.folder / "a.gpuprof").read_text(), "mine")

    def test_failed_export_keeps_the_capture(self):
        result = self.capture(compute("--touch a.rgp"), output="a.rgp")
        taken, kept = self.files()
        self.assert_says(result, taken, "kept as", kept)
        self.assertEqual((self.folder / taken).stat().st_size, 0)
        self.assert_waves(WAVES_PER_SUBMIT, name=kept)

    def test_pstate_of_another_owner_is_used_and_kept(self):
        result = self.capture(compute(), inject="forced_pstate=1,set_pstate=EBUSY")
        self.assert_says(result, "1 job")
        self.assertEqual(claims(result.trace), ["vmid reserved", "vmid released"])
        self.assertEqual(sampled_jobs(result.trace), [1])
        self.assert_waves(WAVES_PER_SUBMIT)

    def test_lost_pstate_is_flagged_and_taken_again(self):
        for inject in ("lose_pstate=2", "lose_pstate=2,forced_pstate=1"):
            result = self.capture(compute("--submits 4"), inject=inject, force=1)
            self.assert_says(result, "4 jobs")
            self.assertEqual(claims(result.trace)[-3:],
                             ["pstate peak", "pstate none", "vmid released"])
            self.assert_waves(4 * WAVES_PER_SUBMIT, "unstable-clock")
            self.assertEqual(self.report("samples")[-1]["flags"], "simulated")


class LimitsOnSecondRadv(Limits):
    radv = harness.SECOND_RADV

    def test_submit_that_is_split(self):
        """This version makes a full job and a second one of the rest."""
        result = self.capture(compute("--no-wait --command-buffers 256 --groups 1"))
        self.assert_says(result, "1 job of submit 0; 1 more went unmeasured", "limit")
        self.assertEqual(harness.count_waves(result.trace), 256)
        self.assert_waves(sampled_waves(result.trace), "lost")


if __name__ == "__main__":
    tap.main()

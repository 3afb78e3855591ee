# SPDX-License-Identifier: MIT
"""--per frame and --per submit."""
import struct

import harness
import tap
from anv_case import (AnvCase, count_threads, drivers, drivers_with_raw_queries, stream_events,
                      threads_by_job)
from intel.common import metrics
from layer_case import compute, steps
from tools.backend_case import OUTPUT, flags_of

MDAPI_SIZE_B = 672

# Compute threads are A4, after the time, the clock and A0 to A3.
CS_THREADS_OFFSET_B = 48


class Totals(AnvCase):
    per = "submit"

    def assert_exact(self, result):
        """Each submit has the threads of the job that it became."""
        self.assertEqual(self.threads(), dict(enumerate(threads_by_job(result.trace))))
        self.assertEqual(self.total(), (count_threads(result), set()))

    def test_one_struct_for_each_submit(self):
        result = self.record("--per", "submit", "-o", "q.mdapi", "--",
                             *steps("create record work wait nothing record work destroy"))
        self.assert_clean(result)
        data = (self.folder / "q.mdapi").read_bytes()
        self.assertEqual(len(data), 3 * MDAPI_SIZE_B)

        first, second = threads_by_job(result.trace)
        self.assertEqual(second, 2 * first)
        self.assertEqual([struct.unpack_from("<Q", data, offset + CS_THREADS_OFFSET_B)[0]
                          for offset in range(0, len(data), MDAPI_SIZE_B)], [first, 0, second])

    def test_command_buffers_that_run_again(self):
        for arguments in ("", "--submit2", "--no-wait", "--command-buffers 3"):
            with self.subTest(arguments):
                result = self.capture(compute(f"--submits 20 {arguments}"))
                self.assert_says(result, "20 jobs of submits 0-19")
                self.assertEqual(self.threads(),
                                 dict.fromkeys(range(20), count_threads(result) / 20))
                self.assert_gave_back(result)

    def test_lives_of_command_buffers(self):
        lives = ["record", "reset-pool record", "replace-buffer record", "replace-pool record",
                 "secondary", "add-buffer record", ""]
        result = self.capture(steps(f"create {' work wait '.join(lives * 2)} work destroy"))
        self.assert_says(result, "14 jobs")
        self.assert_exact(result)

    def test_command_buffer_twice_in_a_submit(self):
        result = self.capture(steps("create record work twice work destroy"))
        self.assert_says(result, "2 jobs", "1 more went unmeasured", "ran again")
        self.assertEqual(self.threads(), dict.fromkeys([0, 2], threads_by_job(result.trace)[0]))
        self.assertEqual(self.total()[1], {"lost"})

    def test_pending_command_buffer_that_waits_for_its_own_thread(self):
        result = self.capture(steps("create record gated work open destroy"))
        self.assert_says(result, "1 job of submit 1", "ran again")
        self.assertEqual(self.threads(), {1: count_threads(result) / 2})

    def test_frame_with_a_gap_is_flagged(self):
        self.assert_clean(self.capture(steps("create record work twice destroy"), per="frame"))
        self.assertEqual(flags_of(self.ranges("frame")[0]), {"lost"})

    def test_frame_sums_its_submits(self):
        result = self.capture(compute("--submits 4 --devices 2"), per="frame")
        self.assert_says(result, "8 jobs")
        self.assertEqual(self.threads("frame"), {0: count_threads(result)})

    def test_frames_of_a_window(self):
        result = self.capture(harness.vkcube(12), per="frame", frames="5-10")
        self.assert_says(result, "6 jobs of frames 5-10")
        rows = self.ranges("frame")
        self.assertEqual(list(rows), list(range(5, 11)))
        (count,) = {float(row["VsThreads"]) for row in rows.values()}
        self.assertGreater(count, 0)

    def test_submit_range(self):
        result = self.capture(steps("create " + "add-buffer record work " * 5 + "destroy"),
                              submits="1-3")
        self.assert_says(result, "3 jobs of submits 1-3")
        unit = count_threads(result) / 15
        self.assertEqual(self.threads(), {1: 2 * unit, 2: 3 * unit, 3: 4 * unit})

    def test_trigger_file(self):
        (self.folder / "go").touch()
        result = self.capture(compute("--submits 6 --touch go --touch-before 4"), trigger="go")
        self.assert_says(result, "2 jobs")
        self.assertEqual(self.threads(), dict.fromkeys([0, 4], threads_by_job(result.trace)[0]))

    def test_size_limit(self):
        result = self.capture(compute("--submits 400"), max_size="64K", trace=False)
        self.assert_says(result, "--max-size")
        self.assertLessEqual((self.folder / OUTPUT).stat().st_size, 64 << 10)

    def test_wraps(self):
        result = self.capture(compute("--submits 20"),
                              inject="counter_wrap=1,timestamp_wrap=150,slow=5")
        self.assert_exact(result)
        for row in self.ranges("submit").values():
            self.assertTrue(15e6 <= float(row["GpuTime"]) < 10e9, row)

    def test_other_queue_is_a_gap(self):
        result = self.capture(compute("--queues both --submits 3"),
                              env={"ANV_QUEUE_OVERRIDE": "gc=1,c=1"})
        if self.radv == harness.DEBIAN_MESA:
            # Its stream follows the first queue that was created, here the compute one.
            self.assert_says(result, "nothing was captured")
            return
        self.assert_says(result, "3 jobs", "3 more went unmeasured", "graphics queue")
        self.assertEqual(self.total(), (count_threads(result) / 2, {"lost"}))

    def test_second_device_is_a_gap(self):
        result = self.capture(steps("create record work swap create work destroy swap destroy"))
        self.assert_says(result, "1 job of submit 0", "second device")

    def test_lost_device(self):
        result = self.capture(compute("--submits 6"), inject="lose_device=4")
        self.assertIn("unmeasured", result.stderr)
        self.assertEqual(self.total()[1], {"lost"})

    def test_configuration_outlives_no_program(self):
        for ending in ("--no-destroy", "--kill"):
            result = self.capture(compute(ending))
            self.assertEqual(stream_events(result.trace)[0], "opened")
            self.assert_left_no_config(result)

    def test_metric_set_is_the_one_asked_for(self):
        """The sets have the EUs' activity in different counters, by their flex registers."""
        def read_activity(name):
            self.assert_says(self.capture(compute("--groups 5000"), metrics=metrics(),
                                          counters=name), "1 job")
            return self.total("EuActive")[0] * self.total("GpuCoreClocks")[0]

        basic = read_activity("Basic")
        self.assertGreater(basic, 0)
        for name in ["RenderBasic"] + ["ComputeBasic"] * (self.chip == "tgl"):
            self.assertAlmostEqual(read_activity(name) / basic, 1, places=2)

    def test_own_calls_are_valid(self):
        for command in (compute("--submits 8 --no-wait"), harness.vkcube(8),
                        steps("create " + "record work wait replace-pool " * 8 + "destroy")):
            result = self.capture(command, submits="2-6", env=self.validation())
            self.assert_says(result, "5 jobs")
            self.assert_valid(result)


class TotalsOnSecondMesa(Totals):
    radv = harness.SECOND_MESA


class TotalsOnXe(TotalsOnSecondMesa):
    chip = "tgl-xe"

    def test_vulkan_1_0_gets_what_the_profiling_lock_needs(self):
        result = self.capture(steps("create-1.0 work wait destroy"), env=self.validation())
        self.assert_says(result, "1 job")
        self.assert_valid(result)


class Everywhere(AnvCase):
    per = "submit"

    def test_chips(self):
        for chip, mesa in drivers():
            with self.subTest(chip=chip, mesa=mesa):
                if (chip, mesa) not in drivers_with_raw_queries():
                    self.assert_says(self.capture_on(chip, mesa)[0], "no raw queries on")
                else:
                    self.assert_counts_work(chip, mesa)

    def test_both_drivers_give_the_same_b_counters(self):
        """25.0.7 returns those of Gen8 to Gen11 in the slots of C."""
        def read_share(mesa):
            self.chip, self.radv = "skl", mesa
            self.capture(compute("--groups 5000"), metrics=metrics(), counters="RenderBasic")
            return self.total("Sampler0Busy")

        (old, old_flags), (new, new_flags) = map(read_share, [harness.DEBIAN_MESA,
                                                              harness.SECOND_MESA])
        self.assertGreater(old, 0)
        self.assertAlmostEqual(new / old, 1, places=2)
        self.assertEqual((old_flags, new_flags), (set(), {"lost"}))


if __name__ == "__main__":
    tap.main()

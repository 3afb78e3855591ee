# SPDX-License-Identifier: MIT
"""Sampling over time on Intel GPUs."""
import harness
import tap
from anv_case import AnvCase, NOTICE, count_threads, drivers, stream_events, threads_by_job
from intel.common import igt_total, metrics
from layer_case import compute, steps
from tools.backend_case import HAS_SUBMIT, KILLED, OUTPUT, killed_when, messages


class Sampling(AnvCase):
    def assert_counts_all(self, result, *flags):
        self.assertGreater(count_threads(result), 0)
        self.assertEqual(self.total(), (count_threads(result), set(flags)))

    def assert_shares(self, expected):
        """A submit's value is a share, by time, of the samples that it touches."""
        found = self.threads()
        self.assertEqual(found.keys(), expected.keys())
        for index, count in expected.items():
            self.assertAlmostEqual(found[index], count, delta=max(1, count / 10))

    def test_window_without_metric_sets(self):
        result = self.record("-o", "cube.record", "--", *harness.vkcube(10), window=True)
        self.assert_clean(result)
        notice, closing = messages(result)
        self.assertIn(NOTICE, notice)
        self.assertIn("frames 0-9", closing)
        self.assertEqual(self.files(), ["cube.record"])
        self.assertGreater(self.total("VsThreads", "cube.record")[0], 0)

    def test_whole_run(self):
        for arguments in ("", "--submit2", "--no-wait", "--command-buffers 3", "--no-destroy"):
            with self.subTest(arguments):
                result = self.capture(compute(f"--submits 5 {arguments}"))
                self.assert_says(result, "5 jobs of submits 0-4")
                self.assert_counts_all(result)
                self.assert_gave_back(result)

    def test_threads_are_attributed_to_their_submits(self):
        result = self.capture(steps("create " + "record work wait nothing " * 3 + "destroy"))
        self.assert_says(result, "3 jobs of submits 0-4")
        self.assert_shares(dict(zip([0, 2, 4], threads_by_job(result.trace))))

    def test_ranges_have_their_begins(self):
        self.assert_says(self.capture(compute("--submits 3 --pause 20")), "3 jobs")
        rows = list(self.ranges("submit").values())
        self.assertEqual(len(rows), 3)
        for row, later in zip(rows, rows[1:]):
            end_ns = int(row["begin_ns"]) + int(row["duration_ns"])
            self.assertGreater(int(later["begin_ns"]) - end_ns, 19e6)

    def test_submit_range(self):
        result = self.capture(compute("--submits 6 --pause 40"), submits="2-3")
        self.assert_says(result, "2 jobs of submits 2-3")
        self.assert_shares(dict.fromkeys([2, 3], threads_by_job(result.trace)[0]))
        self.assertEqual(stream_events(result.trace), ["opened", "closed"])

    def test_work_after_the_range_is_left_out(self):
        result = self.capture(compute("--submits 8 --pause 3"), submits="2-3")
        self.assertEqual(self.total()[0], 2 * threads_by_job(result.trace)[0])

    def test_a_reader_that_is_held_up_leaves_it_out_too(self):
        """It begins a read while it waits for a slow job, and the later jobs run meanwhile."""
        result = self.capture(compute("--submits 8 --pause 3"), submits="2-3", interval="500us",
                              inject="slow=10,slow_read=200")
        self.assertEqual(self.total(), (2 * threads_by_job(result.trace)[0], set()))

    def test_frame_range(self):
        self.assert_says(self.capture(harness.vkcube(6), frames="3-4"), "2 jobs of frames 3-4")
        rows = self.ranges("frame")
        self.assertEqual(list(rows), [3, 4])
        self.assertGreater(min(float(row["PsThreads"]) for row in rows.values()), 0)

    def test_trigger_file_fires_again(self):
        (self.folder / "go").touch()
        result = self.capture(compute("--submits 6 --pause 40 --touch go --touch-before 4"),
                              trigger="go")
        self.assert_says(result, "2 jobs")
        self.assert_shares(dict.fromkeys([0, 4], threads_by_job(result.trace)[0]))
        self.assert_gave_back(result)

    def test_trigger_that_never_fires(self):
        result = self.capture(compute("--submits 3"), submits=3)
        self.assert_says(result, "never fired")
        self.assertEqual((self.files(), stream_events(result.trace)), ([], []))

    def test_interval_longer_than_the_work(self):
        result = self.capture(compute(), interval="200ms")
        self.assert_says(result, "1 job")
        self.assert_counts_all(result)

    def test_size_limit(self):
        result = self.capture(compute("--submits 40 --pause 5"), interval="20us", max_size="256K")
        self.assert_says(result, "--max-size")
        self.assertLessEqual((self.folder / OUTPUT).stat().st_size, 256 << 10)
        self.assertIn("truncated", self.total()[1])
        self.assert_gave_back(result)

    def test_lost_reports(self):
        for trouble in ("lose_report=3", "overflow=3"):
            result = self.capture(compute("--submits 4 --pause 10"), inject=trouble)
            self.assert_says(result, "lost samples")
            # An overflow lasts until the next read. If that comes late, no value is left.
            flags = {row["counter"]: row["flags"] for row in self.report("counters")}
            self.assertIn("lost", flags["CsThreads"])

    def test_wraps(self):
        result = self.capture(compute("--submits 30 --pause 10"),
                              inject="counter_wrap=1,timestamp_wrap=200")
        self.assert_counts_all(result)
        self.assert_shares(dict(enumerate(threads_by_job(result.trace))))

    def test_two_queues_on_two_threads(self):
        for arguments in ("--queues both --threads --no-wait", "--timeline"):
            result = self.capture(compute(f"--submits 20 {arguments}"),
                                  env={"ANV_QUEUE_OVERRIDE": "gc=1,c=1"})
            self.assert_says(result, "40 jobs of submits 0-39")
            self.assert_counts_all(result)

    def test_submit_that_waits_for_its_own_thread(self):
        result = self.capture(steps("create record work+gated twice gated open destroy"))
        self.assert_says(result, "3 jobs")
        self.assert_counts_all(result)

    def test_one_device_after_another(self):
        result = self.capture(compute("--devices 3 --submits 2"))
        self.assert_says(result, "6 jobs")
        self.assert_counts_all(result)
        self.assertEqual(stream_events(result.trace), ["opened", "closed"] * 3)

    def test_killed_program(self):
        result = self.capture(killed_when(HAS_SUBMIT, compute("--submits 1000000 --pause 10")))
        self.assertEqual(result.status, KILLED)
        self.assertIn("truncated", self.total()[1])
        self.assert_left_no_config(result)

    def test_own_calls_are_valid(self):
        for command in (compute("--submits 8 --no-wait"), compute("--submits 8 --submit2")):
            result = self.capture(command, submits="2-6", env=self.validation())
            self.assert_says(result, "5 jobs")
            self.assert_valid(result)


class SamplingOnSecondMesa(Sampling):
    radv = harness.SECOND_MESA


class SamplingOnXe(SamplingOnSecondMesa):
    chip = "tgl-xe"


class Everywhere(AnvCase):
    def test_chips(self):
        for chip, mesa in drivers():
            with self.subTest(chip=chip, mesa=mesa):
                self.assert_counts_work(chip, mesa)

    def test_igt_agrees(self):
        result = self.record("--metrics", metrics(), "-c", "RenderBasic", "-o", "cube.record",
                             "--", *harness.vkcube(10), window=True)
        self.assert_says(result, "frames 0-9")

        for counter in ("VsThreads", "PsThreads", "RasterizedPixels", "SamplesWritten"):
            theirs = igt_total(self.folder / "cube.record", counter)
            self.assertGreater(theirs, 0)
            self.assertEqual(self.total(counter, "cube.record")[0], theirs)


if __name__ == "__main__":
    tap.main()

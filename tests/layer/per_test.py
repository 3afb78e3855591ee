# SPDX-License-Identifier: MIT
"""Totals for each frame, submit, label and draw on RADV."""
import re

import harness
import tap
from layer_case import WAVES_PER_SUBMIT, LayerCase, claims, complaints, compute, scene, steps
from tools.backend_case import OUTPUT, flags_of, messages

# More events than any SQ has counters.
MANY_EVENTS = ",".join(f"SQ:{event:#x}" for event in range(0x20, 0x34))


class PerTest(LayerCase):
    def total(self, per, command, chip="navi21", **options):
        return self.capture(command, chip, **{"per": per, "force": 1, "trace": False, **options})

    def rows(self):
        return sorted(self.report("ranges"), key=lambda row: int(row["index"]))

    def waves(self):
        return [float(row["Waves"]) for row in self.rows()]

    def labels(self):
        """As depth, name, waves and flags."""
        return [(int(row["depth"]), row["name"], float(row["Waves"]), *sorted(flags_of(row)))
                for row in self.rows()]

    def play(self, per, name, **options):
        """Plays a scene, to which validation has no objection."""
        result = self.total(per, scene(name), env=self.validation(), **options)
        self.assert_says(result, "wrote")
        self.assertEqual(complaints(result), set(), result.stdout)

    def chips(self):
        return ["navi21", "gfx1100"]

    def test_each_dispatch_has_its_waves(self):
        for chip in self.chips():
            for queue in ("graphics", "compute"):
                with self.subTest(chip=chip, queue=queue):
                    self.assert_says(self.gpuprof(
                        "record", "--sim", chip, "--per", "draw", "-c", "Waves", "-o", OUTPUT,
                        "--force", "--", *compute(f"--queues {queue}")), "wrote")
                    self.assertEqual(
                        [(row["kind"], row["groups_x"], float(row["Waves"]), flags_of(row))
                         for row in self.rows()],
                        [("dispatch", str(n), n, set()) for n in (1, 2, 3)])

    def test_submits_and_frames(self):
        program = compute("--submits 3 --command-buffers 2")
        result = self.total("submit", program, trace=True)
        self.assert_says(result, "wrote")
        self.assertEqual(self.waves(), [2 * WAVES_PER_SUBMIT] * 3)
        self.assertEqual(claims(result.trace), ["pstate peak", "pstate none"])

        self.assert_says(self.total("frame", program), "wrote")
        self.assertEqual(self.waves(), [6 * WAVES_PER_SUBMIT])

    def test_a_submit_with_no_commands_counts_zero(self):
        program = steps("create record work wait nothing record work destroy")
        self.assert_says(self.total("submit", program), "wrote")
        self.assertEqual([(row["index"], float(row["Waves"]) > 0, flags_of(row))
                          for row in self.rows()],
                         [("0", True, set()), ("1", False, set()), ("2", True, set())])

    def test_queues_do_not_count_each_other(self):
        program = compute("--queues both --threads --no-wait --submits 5")
        self.assert_says(self.total("submit", program, inject="slow=2"), "10 jobs")
        self.assertEqual(self.waves(), [WAVES_PER_SUBMIT] * 10)

    def test_each_run_of_a_command_buffer_has_its_rows(self):
        for name, waves in [("secondary", [1, 2, 3, 4]), ("compute-queue", [1, 2, 3, 4]),
                            ("secondary-twice", [2, 2]), ("reuse", [1, 1, 1, 2, 3, 4])]:
            with self.subTest(name):
                self.play("draw", name)
                self.assertEqual(self.waves(), waves)
        self.assert_says(self.total("draw", compute("--submits 8 --no-wait"), inject="slow=2"),
                         "8 jobs")
        self.assertEqual(self.waves(), [1, 2, 3] * 8)

    def test_the_driver_s_own_work_is_no_dispatch(self):
        result = self.total("draw", scene("dispatches"), trace=True)
        self.assert_says(result, "wrote")
        self.assertEqual([(row["groups_x"], row["groups_z"]) for row in self.rows()],
                         [("1", "1"), ("2", "4"), ("3", "1"), ("", ""), ("6", "1")])
        *direct, _indirect, last = self.waves()
        self.assertEqual((*direct, last), (1, 24, 3, 6))
        self.assertEqual(harness.count_waves(result.trace), sum(self.waves()) + 1)

    def test_a_skipped_dispatch_counts_zero(self):
        for name in ("conditions", "compute-conditions"):
            with self.subTest(name):
                self.play("draw", name)
                self.assertEqual([(float(row["Waves"]), flags_of(row)) for row in self.rows()],
                                 [(waves, set()) for waves in (1, 0, 4, 8)])

    def test_a_row_for_each_draw_command(self):
        for name, count in [("draws", 7), ("subpasses", 2), ("suspended", 2)]:
            with self.subTest(name):
                self.play("draw", name)
                self.assertEqual([row["kind"] for row in self.rows()], ["draw"] * count)
                self.assertTrue(all(self.waves()))

    def test_draws_have_their_pipeline_and_label(self):
        self.play("draw", "names")
        (pipeline,) = {row["pipeline"] for row in self.rows()}
        self.assertTrue(int(pipeline, 16))
        self.assertEqual([row["name"] for row in self.rows()], ["blur", "sharpen", pipeline])

        self.play("draw", "labels")
        self.assertEqual(self.labels(), [(3, 'größer, "x"', 1), (2, "outer", 2), (1, "queue", 3),
                                         (0, pipeline, 4)])

    def test_labels_nest_and_span_submits(self):
        self.play("label", "labels")
        self.assertEqual(self.labels(), [(0, "queue", 6), (1, "outer", 3), (2, 'größer, "x"', 1)])

    def test_labels_between_the_secondaries_of_a_subpass(self):
        self.play("draw", "subpass-labels")
        self.assertEqual([row["name"] for row in self.rows() if row["depth"] == "1"],
                         ["once", "twice", "twice"])
        (waves,) = set(self.waves())
        self.play("label", "subpass-labels")
        self.assertEqual(self.labels(), [(0, "once", waves), (0, "twice", 2 * waves)])

    def test_queue_labels_end_without_a_later_submit(self):
        self.play("label", "queue-labels")
        self.assertEqual(self.labels(), [(0, "all", 6), (1, "odd", 1), (1, "even", 2),
                                         (1, "odd", 3)])

    def test_labels_around_unseen_work_are_flagged(self):
        self.assert_clean(self.total("label", scene("labels"), submits="1-"))
        self.assertEqual(self.labels(), [(0, "queue", 5, "truncated"),
                                         (1, "outer", 2, "truncated")])

    def test_unbalanced_labels_are_reported(self):
        result = self.total("label", scene("unbalanced"))
        self.assert_clean(result)
        for part in ("a queue's label ends that never began", "ends in submit 0 that never began",
                     '"open" is still open'):
            self.assertIn(part, result.stderr)
        self.assertEqual(self.labels(), [(0, "whole", 2), (0, "empty", 0),
                                         (0, "open", 4, "truncated")])

    def test_work_without_labels_is_explained(self):
        self.assert_says(self.total("label", compute()), "nothing was captured", "has no label")

    def test_too_many_ranges_name_the_size(self):
        for per in ("draw", "label"):
            with self.subTest(per):
                result = self.total(per, scene("many-labels"), buffer_size="4K")
                self.assert_clean(result)
                kept = [float(row["Waves"]) for row in self.rows() if not flags_of(row)]
                self.assertEqual(set(kept), {2})
                lost, size = re.search(r"(\d+) went unmeasured; set --buffer-size (\w+)",
                                       result.stderr).groups()
                self.assertEqual(len(kept) + int(lost), 100)

                self.assert_says(self.total(per, scene("many-labels"), buffer_size=size), "wrote")
                self.assertEqual(self.waves(), [2] * 100)

    def test_passes_rotate_over_frames(self):
        result = self.total("frame", harness.vkcube(8), counters="Waves," + MANY_EVENTS,
                            frames="1-6")
        self.assert_clean(result)
        self.assertEqual([row["index"] for row in self.rows()], list("123456"))
        totals = self.report("counters")
        self.assertEqual(len(totals), 21)
        for row in totals:
            self.assertTrue(row["value"] and "multipass" in flags_of(row), row)

    def test_validation_finds_nothing_new_in_vkcube(self):
        plain = self.run_on("navi21", harness.vkcube(3), self.radv, window=True,
                            env=self.validation())
        result = self.total("draw", harness.vkcube(3), env=self.validation())
        self.assert_says(result, "wrote")
        self.assertLessEqual(complaints(result), complaints(plain))
        self.assertEqual([row["kind"] for row in self.rows()], ["draw"] * 3)

    def test_without_carriers_the_finest_range_is_named(self):
        for per in ("label", "draw"):
            self.assert_says(self.total(per, compute(), env=self.odd_driver("stage")),
                             "not profiling", "--per submit")
        self.assert_says(self.total("submit", compute(), env=self.odd_driver("stage")), "wrote")

    def test_a_job_that_cannot_be_copied_runs_as_written(self):
        result = self.total("draw", compute("--submits 2"), env=self.odd_driver("value"),
                            trace=True)
        self.assert_clean(result)
        self.assertEqual(len(messages(result)), 2, result.stderr)
        self.assertIn("--per submit", messages(result)[1])
        self.assertEqual(harness.count_waves(result.trace), 2 * WAVES_PER_SUBMIT)

    def test_a_gap_flags_its_frame(self):
        self.assert_says(self.total("frame", compute("--submits 3"), inject="cs=EINVAL@2"),
                         "the kernel refused")
        self.assertEqual([(float(row["Waves"]), flags_of(row)) for row in self.rows()],
                         [(2 * WAVES_PER_SUBMIT, {"lost"})])

    def test_a_job_that_is_tried_again_counts_once(self):
        self.assert_says(self.total("draw", compute("--submits 2"), inject="cs=ENOMEM@2"), "2 jobs")
        self.assertEqual(self.waves(), [1, 2, 3] * 2)

    def test_a_frame_goes_on_with_another_device(self):
        self.assert_says(self.total("frame", steps("create work destroy create work")), "2 jobs")
        self.assertEqual(len(self.rows()), 1)

    def test_no_totals_beside_a_trace(self):
        self.assert_says(self.total("draw", compute(), env={"GPUPROF_TRACE": 1}), "not profiling",
                         "choose one of --trace and --per")


class SecondRadvPerTest(PerTest):
    radv = harness.SECOND_RADV

    def chips(self):
        return harness.counter_chips()

    def test_mesh_draws_and_rays(self):
        self.play("draw", "mesh")
        self.assertEqual([row["kind"] for row in self.rows()], ["draw"] * 3)
        self.play("draw", "rays")
        self.assertEqual([row["kind"] for row in self.rows()], ["dispatch"] * 3)


if __name__ == "__main__":
    tap.main()

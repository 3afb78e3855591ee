# SPDX-License-Identifier: MIT
"""--per label and --per draw, and passes that take turns."""
import signal

import harness
import tap
from anv_case import AnvCase, drivers_with_raw_queries, list_threads, stream_events
from intel.common import metrics
from layer_case import complaints, compute, scene
from tools.backend_case import flags_of, messages


def words(text):
    return [harness.BUILD / "tests/intel/layer/vk_ranges", *text.split()]


def list_vertex_threads(result):
    """ANV copies a secondary's state with a tiny draw of its own, which is left out."""
    return [count for count in list_threads(result, "draw", "vs_threads") if count > 1]


class RangesCase(AnvCase):
    def rows(self, *kinds):
        rows = [row for row in self.report("ranges") if row["kind"] in kinds]
        return sorted(rows, key=lambda row: int(row["index"]))

    def column(self, counter, *kinds):
        return [float(row[counter]) for row in self.rows(*kinds)]

    def labels(self, result):
        """The name, groups and flags of each label. The first dispatch must have one group."""
        unit = list_threads(result)[0]
        return [(row["name"], float(row["CsThreads"]) / unit, *flags_of(row))
                for row in self.rows("label")]

    def assert_labels(self, text, expected, *said, **options):
        result = self.capture(words(text), per="label", **options)
        self.assert_clean(result)
        self.assertEqual(self.labels(result), expected)
        self.assertEqual(len(messages(result)), 1 + len(said), result.stderr)
        for part in said:
            self.assertIn(part, result.stderr)

    def assert_every_draw(self, command, **options):
        result = self.capture(command, per="draw", **options)
        self.assert_says(result, "wrote")
        self.assertTrue(self.rows("draw", "dispatch"))
        self.assertEqual(self.column("CsThreads", "dispatch"), list_threads(result))
        self.assertEqual(self.column("VsThreads", "draw"), list_vertex_threads(result))
        self.assertFalse(any(map(flags_of, self.rows("draw", "dispatch"))))
        return result


class Ranges(RangesCase):
    """What depends on the driver."""

    def test_draws_in_passes_and_secondaries(self):
        result = self.assert_every_draw(words(
            "secondary=in-pass draw=300 draw=600 end dispatch=1 pass draw=900 end-pass "
            "pass=secondaries execute end-pass dispatch=2 submit again submit"),
            env=self.validation())
        self.assertEqual([row["kind"] for row in self.rows("draw", "dispatch")],
                         ["dispatch", "draw", "draw", "draw", "dispatch"] * 2)
        self.assert_valid(result)

    def test_multiview(self):
        draws = " ".join(f"draw={300 * n}" for n in range(1, 21))
        for views in ("views=7", "views2=0x3f"):
            result = self.assert_every_draw(words(
                f"{views} secondary=in-pass draw=60 draw=90 end pass {draws} end-pass "
                "pass=secondaries execute end-pass submit"), env=self.validation())
            self.assert_valid(result)

    def test_labels_in_passes_and_secondaries(self):
        result = self.capture(words(
            "views=7 secondary=in-pass draw=300 push=inner draw=600 pop end push=all "
            "pass draw=900 push=late draw=1200 end-pass pop "
            "pass=secondaries push=closed execute pop end-pass pop submit"), per="label")
        self.assert_says(result, "1 job")
        first, second, third, fourth = list_vertex_threads(result)
        self.assertEqual([(row["name"], float(row["VsThreads"])) for row in self.rows("label")],
                         [("all", first + second + third + fourth), ("late", second),
                          ("closed", third + fourth), ("inner", fourth)])

    def test_suspended_pass(self):
        self.assert_says(self.capture(scene("suspended"), per="draw"), "1 job")
        self.assertEqual(self.column("VsThreads", "draw"), [1, 1])

    def test_passes_take_turns_over_frames(self):
        def capture(counters):
            result = self.capture(harness.vkcube(9), per="frame", frames="2-7", metrics=metrics(),
                                  counters=counters)
            self.assert_says(result, "6 jobs")
            return result

        # Each of the two is in a set that lacks the other.
        names = ["Sampler00Busy", "Counter1"]
        alone = {}
        for name in names:
            capture(name)
            alone[name] = self.total(name)[0]
            self.assertGreater(alone[name], 0)

        self.assert_gave_back(capture(",".join(names)))
        for name in names:
            self.assertEqual(self.total(name), (alone[name], {"multipass"}))
        self.assertEqual([flags_of(row) for row in self.rows("frame")], [{"multipass"}] * 6)

    def test_a_killed_program_leaves_no_pass_with_the_kernel(self):
        result = self.capture(compute("--submits 4 --kill"), per="submit", metrics=metrics(),
                              counters="Sampler00Busy,Counter1")
        self.assertEqual(result.status, -signal.SIGKILL)
        self.assertIn("opened", stream_events(result.trace))
        self.assert_left_no_config(result)

    def test_pass_changes_only_after_pending_work(self):
        def capture(counters):
            result = self.capture(words("dispatch=900 submit " * 6), per="draw", inject="slow=5",
                                  metrics=metrics(), counters=counters)
            self.assert_says(result, "6 jobs")

        capture("Sampler00Busy")
        alone = self.column("Sampler00Busy", "dispatch")
        self.assertEqual([value > 0 for value in alone], [True] * 6)
        capture("Sampler00Busy,Counter1")
        self.assertEqual(self.column("Sampler00Busy", "dispatch"), alone)


class RangesOnSecondMesa(Ranges):
    radv = harness.SECOND_MESA


class RangesOnXe(RangesOnSecondMesa):
    chip = "tgl-xe"

    def test_a_long_run_stops_making_configurations(self):
        """The kernel keeps a buffer for each until the stream is closed."""
        def count_added(num_submits):
            result = self.capture(compute(f"--submits {num_submits}"), per="submit",
                                  metrics=metrics(), counters="Sampler00Busy,Counter1")
            self.assert_says(result, f"{num_submits} jobs")
            self.assert_gave_back(result)
            return sum(line.words[:2] == ["#", "config"] and line.words[3] == "added"
                       for line in result.trace)

        self.assertEqual(count_added(270), count_added(280))


class Draws(RangesCase):
    per = "draw"

    def test_three_dispatches(self):
        result = self.record("--per", "draw", "-c", "CsThreads", "-o", "out.gpuprof", "--",
                             *compute())
        self.assert_clean(result)
        unit = list_threads(result)[0]
        self.assertIn(64 / unit, (8, 16, 32))
        self.assertEqual(self.column("CsThreads", "dispatch"), [unit, 2 * unit, 3 * unit])

    def test_chips(self):
        for chip, mesa in drivers_with_raw_queries():
            with self.subTest(chip=chip, mesa=mesa):
                unit = list_threads(self.capture_on(chip, mesa)[0])[0]
                self.assertEqual(self.column("CsThreads", "dispatch"),
                                 [unit, 2 * unit, 3 * unit] * 3)

    def test_names_and_groups(self):
        self.assert_every_draw(scene("names"))
        self.assertEqual([(row["name"], row["groups_x"]) for row in self.rows("dispatch")],
                         [("blur", "1"), ("sharpen", "2"), ("", "3")])

    def test_only_the_last_run_in_a_submit_is_kept(self):
        result = self.capture(words("secondary dispatch=2 end dispatch=1 execute execute submit"))
        self.assert_says(result, "ran again")
        one, _, two = list_threads(result)
        self.assertEqual(self.threads("dispatch"), {0: one, 2: two})
        self.assertEqual(self.total()[1], {"lost"})

    def test_too_many_ranges(self):
        for text in ("dispatch=1 " * 10, "dispatch=1 dispatch=1 end " * 5):
            command = words(text + "submit dispatch=2 submit")
            result = self.capture(command, buffer_size="4K")
            self.assert_clean(result)
            self.assertIn("set --buffer-size 10K", result.stderr)
            unit = list_threads(result)[0]
            self.assertEqual(self.threads("dispatch"),
                             {**dict.fromkeys(range(4), unit), 10: 2 * unit})
            self.assertEqual(self.total()[1], {"lost"})
            self.assert_every_draw(command, buffer_size="10K")

    def test_more_draws_than_a_pool_holds(self):
        self.assert_every_draw(words(" ".join(f"dispatch={n}" for n in range(1, 200)) + " submit"))


class Labels(RangesCase):
    """ANV 22.3.6 crashes by itself on a label that follows the end of another buffer's."""

    radv = harness.SECOND_MESA

    def test_nested(self):
        self.assert_labels("dispatch=1 push=a dispatch=2 push=b dispatch=4 pop push=empty pop "
                           "dispatch=8 pop dispatch=16 submit again submit",
                           [("a", 14), ("b", 4), ("empty", 0)] * 2)

    def test_across_command_buffers_and_on_the_queue(self):
        self.assert_labels("queue-push=q push=a dispatch=1 end dispatch=2 submit dispatch=4 pop "
                           "dispatch=8 submit queue-pop dispatch=16 submit "
                           "queue-push=q dispatch=32 submit queue-pop",
                           [("q", 15), ("a", 7), ("q", 32)])

    def test_queue_label_inside_that_of_a_command_buffer(self):
        self.assert_labels("push=a dispatch=1 submit queue-push=q dispatch=2 submit queue-pop "
                           "dispatch=4 pop submit",
                           [("a", 1, "truncated"), ("q", 2), ("a", 2, "truncated"),
                            ("a", 4, "truncated")])

    def test_end_without_a_begin(self):
        self.assert_labels("queue-push=q dispatch=1 pop push=a dispatch=2 pop dispatch=4 submit "
                           "queue-pop", [("q", 7), ("a", 2)], "did not begin")
        self.assert_labels("queue-pop push=a dispatch=1 pop submit", [("a", 1)], "did not begin")

    def test_begin_without_an_end(self):
        self.assert_labels("push=a dispatch=1 push=b dispatch=2 pop submit",
                           [("a", 3, "truncated"), ("b", 2)], '"a" is still open')

    def test_begin_before_the_capture(self):
        self.assert_labels("push=a dispatch=1 submit dispatch=2 pop push=b dispatch=4 pop submit",
                           [("a", 2, "truncated"), ("b", 4)], submits="1")

    def test_work_without_labels_is_explained(self):
        self.assert_says(self.capture(compute(), per="label"), "nothing was", "has no label")

    def test_label_as_the_trigger(self):
        self.assert_labels("dispatch=1 submit queue-push=q push=a dispatch=2 pop submit dispatch=4 "
                           "submit queue-pop dispatch=8 submit queue-push=q dispatch=16 submit "
                           "queue-pop", [("q", 6), ("a", 2), ("q", 16)], label="q")

    def test_too_many_ranges(self):
        self.assert_labels("push=a dispatch=1 pop push=b dispatch=2 pop submit",
                           [("a", 1), ("b", 0, "lost")], "--buffer-size 5K", buffer_size="2K")

    def test_what_validation_says(self):
        """Queries that cross the edge of a subpass, or its secondaries, may break a rule."""
        result = self.capture(words("secondary push=s dispatch=1 pop end push=a execute pass "
                                    "draw=3 end-pass pop submit"),
                              per="label", env=self.validation())
        self.assert_says(result, "1 job")
        self.assert_valid(result)

        result = self.capture(words("views=3 secondary=in-pass draw=3 end pass push=a draw=3 pop "
                                    "end-pass pass=secondaries execute end-pass submit"),
                              per="label", env=self.validation())
        self.assertIn("UNASSIGNED-CoreValidation-DrawState-InvalidCommandBuffer",
                      complaints(result))
        self.assertNotIn("QueryNotReset", result.stdout + result.stderr)


if __name__ == "__main__":
    tap.main()

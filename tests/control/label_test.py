# SPDX-License-Identifier: MIT
"""--label, and the labels that mark frames. Dispatches are powers of two, so a sum names them."""
import harness
import tap
from script_case import ScriptCase

BEGIN, END = "q!AmdFrameBegin", "q!AmdFrameEnd"
FRAMES = f"1 submit {BEGIN} 2 submit 4 submit {END} 8 submit {BEGIN} 16 submit {END} 32 submit"


class Labels(ScriptCase):
    def expect(self, options, script, groups, *messages):
        self.assert_clean(self.record(f"--force {options}", script))
        self.assert_messages(*messages, "wrote")
        self.assertEqual(self.groups(), groups)

    def expect_nothing(self, script, message):
        self.assertEqual(self.record("--label a", script).status, 1)
        self.assert_messages(message)
        self.assertEqual(self.files(), [])

    def test_a_long_pipeline_name_is_cut_between_characters(self):
        self.record("--per draw", f"={'é' * 600} 1 submit destroy")
        self.assertEqual([row["name"] for row in self.rows("ranges")], ["é" * 511])

    def test_each_queue_label_of_the_name(self):
        self.expect("--label a", "1 submit q+a 2 submit q+b 4 submit q- 8 submit2 q- 16 submit "
                    "q+ab 32 submit q+a q+a q- 64 submit q- 128 submit q- q+a q- 256 submit", 78)

    def test_a_command_label_takes_its_whole_submit(self):
        self.expect("--label a", "+b 1 - submit 2 +a 4 - 8 submit2 16 submit", 14)

    def test_in_a_secondary(self):
        self.expect("--label a", "{ +b 1 - } submit { +a 2 - } submit { 4 } submit", 2)

    def test_recorded_once_and_submitted_again_until_recorded_anew(self):
        self.expect("--label a", "+a 1 - submit submit submit reuse 4 submit submit", 3)

    def test_with_validation_below(self):

        result = self.record("--label a", f"{BEGIN} q+b {{ +a 2 - }} submit2 q- destroy",
                             env={**self.validation(), "VK_LOADER_DEBUG": "layer"})
        self.assert_clean(result)
        self.assertEqual(self.groups(), 2)
        self.assertRegex(result.stderr, "Inserted device layer .?VK_LAYER_KHRONOS_validation")
        self.assertNotIn("VUID", result.stdout + result.stderr)

    def test_spanning_submits(self):
        self.expect("--label a",
                    "+b 1 submit +a 2 submit +c 4 - submit 8 - submit 16 - submit 32 submit", 14)

    def test_with_totals(self):
        self.expect("--label a --per submit", "1 submit +a 2 - submit 4 submit q+a 8 submit q-", 10)
        self.assertEqual(self.ranges(), [2, 8])

    def test_with_totals_per_label(self):
        self.assert_clean(self.record("--label a --per label",
                                      "+b 1 - submit 2 +a 4 submit 8 - submit 16 submit "
                                      "q+a 32 submit q- 64 submit +a 128 - submit"))
        self.assert_messages("wrote")
        self.assertEqual(self.ranges(), [12, 32, 128])

    def test_unbalanced(self):
        self.expect("--label a", "q- 1 submit +a 2 - submit", 2, "never began")
        self.expect("--label a", "- 1 submit +a 2 - - submit", 2, "never began")
        self.expect("--label a", "1 submit +a 2 submit 4 submit", 6, '"a" never ended')
        self.expect("--label AmdFrameBegin", f"1 submit {END} {BEGIN} 2 submit", 2,
                    "AmdFrameEnd came without", "has no AmdFrameEnd")

    def test_a_label_that_selects_nothing_is_explained(self):
        self.expect_nothing("q+A +b 1 - +b - submit q-", 'the program used "A", "b" (')
        self.expect_nothing("+b +c +d +e +f +g 1 submit", '"e", "f" and more')
        self.expect_nothing("1 submit", "used no labels")
        self.expect_nothing("!a 1 submit", "only inserted")
        self.expect_nothing("q+a q- 1 submit", "no GPU work was submitted inside")

    def test_between_frame_labels(self):
        self.expect("--label AmdFrameBegin", FRAMES, 22)

    def test_frame_labels_end_frames(self):
        self.expect("--frames 1", FRAMES, 24)
        self.expect("--per frame", FRAMES, 63)
        self.assertEqual(self.ranges(), [7, 24, 32])
        self.expect("--per frame --label AmdFrameBegin", FRAMES, 22)
        self.assertEqual(self.ranges(), [6, 16])

    def test_either_frame_label_alone_ends_frames(self):
        self.expect("--frames 1", f"1 submit {END} 2 submit {END} 4 submit", 2)
        self.expect("--frames 1", f"{BEGIN} 1 submit {BEGIN} 2 submit {BEGIN} 4 submit", 2)


class LabelsOnIntel(Labels):
    chip = "tgl"


class LabelsOnSecondMesa(ScriptCase):
    mesa = harness.SECOND_MESA

    def test_both_drivers_offer_the_labels_themselves(self):
        for self.chip in "navi21", "tgl":
            self.assert_clean(self.record("--force --label a --per label",
                                          "1 submit 2 +a 4 - submit q+a 8 submit q- 16 submit"))
            self.assert_messages("wrote")
            self.assertEqual(self.ranges(), [4, 8])


class BothVendors(ScriptCase):
    def test_the_parts_of_a_label_are_flagged(self):
        for self.chip in ("navi21", "tgl"):
            self.record("--force --per label", "q+Q +a 1 submit q- 2 - submit")
            self.assertEqual([(row["name"], row["flags"]) for row in self.rows("ranges")],
                             [("Q", "simulated")] + [("a", "simulated|truncated")] * 2)
            self.assertEqual(self.ranges(), [1, 1, 2])

    def test_the_innermost_open_label_is_named(self):
        for self.chip in ("navi21", "tgl"):
            self.record("--force --per label", "q+Q +a 1 submit")
            self.assert_messages('the label "a" is still open', "wrote")

    def test_submits_have_their_frame_and_times(self):
        for self.chip in ("navi21", "tgl"):
            self.record("--force --per submit", f"{BEGIN} 1 submit {END} {BEGIN} 2 submit {END}")
            first, second = self.rows("ranges")
            self.assertEqual((first["frame"], second["frame"]), ("0", "1"))
            self.assertGreater(float(first["duration_ns"]), 0)
            self.assertGreater(float(second["begin_ns"]), float(first["begin_ns"]))


class Options(ScriptCase):
    def test_triggers_exclude_each_other(self):
        for options in ("--label a --frames 1", "--label a --control", "--control --submits 1"):
            self.assertEqual(self.record(options, "").status, 2)
            self.assert_messages("choose one of")

    def test_missing_passes_are_told(self):
        many = "-c " + ",".join(f"GL2C:{event:#x}" for event in range(1, 10))
        self.record(f"{many} --per frame --frames 1", FRAMES)
        self.assert_messages("need 3 passes and only 1 ran, so capture at least 3 frames "
                             "(--frames 1-3)")
        self.record(f"{many} --per frame --force", FRAMES)
        self.assertNotIn("passes", self.messages[-1])

    def test_a_frame_keeps_one_pass(self):
        many = "-c Waves," + ",".join(f"SQ:{event:#x}" for event in range(0x20, 0x34))
        self.record(f"{many} --per frame", "1 submit 2 submit 4 submit")
        self.assert_messages("only 1 ran, so capture at least 2 frames")
        self.assertEqual(self.ranges(), [7])


if __name__ == "__main__":
    tap.main()

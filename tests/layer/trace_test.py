# SPDX-License-Identifier: MIT
"""Thread traces through the layer: markers for each kind of command buffer, and the ways out."""
import re

import harness
import tap
from layer_case import LayerCase, complaints, compute, scene
from tools.backend_case import OUTPUT, messages

SYNCHRONIZATION = "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"

# RGP's numbers for kinds of work.
DRAW, DISPATCH, DISPATCH_INDIRECT, INTERNAL = 0, 6, 7, 26

SIGNS = {"command-buffer-begin": "[", "command-buffer-end": "]", "label-end": ">"}


def marker_writes(trace):
    """The markers' writes and events, and the work among them."""
    return [line for line in trace if line.kind == "work" or "THREAD_TRACE_MARKER" in line.words or
            (line.kind == "write" and line.words[1].startswith("SQ_THREAD_TRACE_USERDATA"))]


class TraceTest(LayerCase):
    def validation(self):
        return {**super().validation(), "VK_LAYER_ENABLES": SYNCHRONIZATION}

    def trace(self, command, chip="navi21", env=None, sim_trace=False, **options):
        options = {"counters": "none", "buffer_size": "1M", "force": 1, **options}
        return self.capture(command, chip, env={"GPUPROF_TRACE": 1, **(env or {})},
                            trace=sim_trace, **options)

    def play(self, name, **options):
        """Traces a scene, to which validation has no objection, and returns its outline."""
        result = self.trace(scene(name), env=self.validation(), **options)
        self.assert_says(result, "wrote")
        self.assertEqual(complaints(result), set(), result.stdout)
        return self.outline()

    def markers(self, *kinds):
        return [row for row in self.report("markers")
                if row["se"] == "0" and (not kinds or row["kind"] in kinds)]

    def outline(self):
        """Command buffers in brackets, labels in angles, and work as its groups or its kind."""
        words, calls = [], []
        for row in self.markers():
            kind = row["kind"]
            if kind == "work":
                is_plain = int(row["code"]) == DISPATCH
                words.append(row["groups_x"] if is_plain else f"w{row['code']}")
            elif kind in ("label-begin", "label-insert"):
                words.append(("<" if kind == "label-begin" else "!") + row["text"])
            elif kind == "barrier-begin":
                words.append(f"b{row['code']}")
            elif kind == "call-begin":
                calls.append(row["code"])
            elif kind == "call-end":
                self.assertEqual(calls.pop(), row["code"])
            elif kind in SIGNS:
                words.append(SIGNS[kind])
        self.assertEqual(calls, [])
        return " ".join(words)

    def ranges(self, kind, name=OUTPUT):
        return [row for row in self.report("ranges", name) if row["kind"] == kind]

    def test_vkcube_has_its_draw(self):
        for chip in ("navi21", "gfx1100"):
            with self.subTest(chip):
                result = self.gpuprof("record", "--sim", chip, "--trace", "--frames", "3", "-o",
                                      f"{chip}.rgp", "--", *harness.vkcube(10), window=True)
                self.assert_says(result, "wrote", "frame 3")
                self.assertEqual(len(self.ranges("draw", f"{chip}.rgp")), 1)

    def test_validation_finds_nothing_new_in_vkcube(self):
        plain = self.run_on("navi21", harness.vkcube(3), self.radv, window=True,
                            env=self.validation())
        traced = self.trace(harness.vkcube(3), env=self.validation())
        self.assert_says(traced, "wrote")
        self.assertLessEqual(complaints(traced), complaints(plain))

    def test_validation_is_below_and_checks_synchronisation(self):
        result = self.trace(scene("secondary"),
                            env={**self.validation(), "VK_LOADER_DEBUG": "layer"})
        stack = result.stderr[result.stderr.index("vkCreateDevice layer callstack"):]
        self.assertLess(stack.index("GPUPROF_capture"), stack.index("KHRONOS_validation"))

        result = self.trace(scene("secondary-twice"), env=self.validation())
        self.assertEqual(complaints(result), {"SYNC-HAZARD-WRITE-AFTER-WRITE"})

    def test_a_secondary_that_runs_twice(self):
        self.assert_says(self.trace(scene("secondary-twice")), "wrote")
        self.assertEqual(self.outline(), "[ [ 2 ] [ 2 ] ]")

    def test_three_dispatches_on_each_generation(self):
        newest = ["gfx1151", "gfx1201"] if self.radv == harness.SECOND_RADV else []
        for chip in ["vega10", "navi10", "navi21-harvested", "gfx1100", *newest]:
            with self.subTest(chip):
                self.assert_says(self.trace(compute(), chip, counters=None), "wrote")
                self.assertEqual(self.outline(), "[ 1 2 3 ]")
                self.assertEqual(len(self.ranges("dispatch")), 3)
                self.assertEqual(len(self.report("waves")), 6)

    def test_markers_are_radv_s(self):
        path = harness.reference("reference/amd/mesa-25.0.7/navi21/radv-sqtt-markers.txt")
        theirs = marker_writes(harness.read_trace(path))[7:-7]
        ours = marker_writes(self.trace(compute(), sim_trace=True).trace)

        # RADV also marks vkCmdBindDescriptorSets. The ids and the hash are each run's own.
        del theirs[9:11]
        own_words = {0, 1, 2, 6, 7, 8, len(theirs) - 3, len(theirs) - 2, len(theirs) - 1}
        own_words |= {i - 5 for i, line in enumerate(theirs) if line.kind == "work"}

        def blur(lines):
            return [line.words if line.kind != "write" else
                    (line.offset, None if i in own_words else line.value, *line.words[4:])
                    for i, line in enumerate(lines)]
        self.assertEqual(blur(ours), blur(theirs))

    def test_secondary_command_buffers(self):
        for name in ("secondary", "secondary-dynamic", "compute-queue"):
            with self.subTest(name):
                self.assertEqual(self.play(name), "[ 1 [ 2 ] [ 3 ] 4 ]")
                self.assertEqual(len(self.report("waves")), 10)

    def test_reused_command_buffers(self):
        self.assertEqual(self.play("reuse"), "[ 1 ] [ 1 ] [ 1 ] [ 2 ] [ 3 ] [ 4 ]")
        ids = [row["command_buffer"] for row in self.markers("work")]
        self.assertEqual(len(set(ids)), 6)

    def test_commands_recorded_before_the_capture(self):
        self.assertEqual(self.play("reuse", submits="1"), "[ 1 ] [ 1 ]")

    def test_a_protected_command_buffer_gets_no_carriers(self):
        self.assert_says(self.trace(scene("protected")), "wrote")
        self.assertEqual(self.outline(), f"[ w{INTERNAL} ]")

    def test_dispatches_and_the_driver_s_own(self):
        self.assertEqual(self.play("dispatches"), f"[ 1 2 3 w{DISPATCH_INDIRECT} w{INTERNAL} 6 ]")
        self.assertEqual([self.markers("work")[1][f"groups_{axis}"] for axis in "xyz"],
                         ["2", "3", "4"])
        first, internal, again = [row["id"] for row in self.markers("pipeline-bind")]
        self.assertEqual(first, again)
        self.assertNotEqual(first, internal)

    def test_draws(self):
        self.assertEqual(self.play("draws"), "[ w0 w1 w2 w3 w27 w28 w0 w0 w0 ]")

    def test_barriers_and_waits(self):
        self.assertEqual(self.play("barriers"), "[ b1 b1 b3 b3 1 ]")

    def test_conditional_rendering(self):
        # A compute queue skips a counted number of dwords, which include the markers.
        for name, outline in (("conditions", "[ 1 2 4 8 ]"), ("compute-conditions", "[ 1 4 8 ]")):
            with self.subTest(name):
                self.assertEqual(self.play(name), outline)
                self.assertEqual(len(self.report("waves")), 13)

    def test_suspended_rendering(self):
        self.assertEqual(self.play("suspended"), f"[ w{DRAW} ] [ w{DRAW} ]")

    def test_work_after_each_newer_end_of_rendering(self):
        self.assert_says(self.trace(scene("end-rendering2"), env=self.odd_driver("")), "wrote")
        self.assertEqual(self.outline(), "[ 1 2 ]")

    def test_a_subpass_of_secondaries(self):
        self.assertEqual(self.play("subpasses"), f"[ <first [ w{DRAW} ] > w{DRAW} ]")

    def test_labels(self):
        self.assertEqual(self.play("labels"),
                         '[ <queue !once <outer <größer, "x" 1 > !here ] > > '
                         "<queue <outer [ 2 > 3 ] > [ 4 ]")
        self.assertEqual([row["name"] for row in self.ranges("label")],
                         ["queue", "outer", 'größer, "x"'])

    def test_a_label_from_before_the_capture_is_kept(self):
        self.assertEqual(self.play("labels", submits="1"), "[ <queue <outer 2 > 3 ] >")
        self.assertEqual([row["name"] for row in self.ranges("dispatch")], ["outer", "queue"])

    def test_labels_are_not_joined_across_submits_outside_the_capture(self):
        self.assertIn("2 jobs", messages(self.trace(scene("label-gaps"), trigger="go"))[-1])
        self.assertEqual([(row["name"], row["waves"]) for row in self.ranges("label")],
                         [("frame", "1"), ("early", "1"), ("frame", "3"), ("late", "3")])

    def test_labels_of_two_queues_are_not_joined(self):
        self.play("twin-queues")
        self.assertEqual([row["waves"] for row in self.ranges("label")], ["1", "2", "4", "8"])

    def test_a_label_that_never_ends_is_reported(self):
        warning, closing = messages(self.trace(scene("unbalanced")))
        self.assertIn('"open" never ended', warning)
        self.assertIn("wrote", closing)

    def test_pipelines_that_share_a_shader_keep_their_names(self):
        self.play("names")
        names = [row["name"] for row in self.ranges("dispatch")]
        self.assertEqual(names[:2], ["blur", "sharpen"])
        self.assertRegex(names[2], "[0-9a-f]{8}")

    def test_debug_marker_extension(self):
        self.assertEqual(self.play("debug-marker"), "[ <old 1 > 2 ]")
        self.assertEqual([row["name"] for row in self.ranges("dispatch")], ["old", "blur"])

    def test_the_program_s_own_buffer_markers_arrive(self):
        result = self.trace(scene("own-markers"))
        self.assert_says(result, "wrote")
        self.assertEqual((result.stdout, self.outline()), ("11 22\n", "[ 1 ]"))

    def test_twenty_thousand_dispatches(self):
        result = self.trace(scene("many"), buffer_size=None, trace_engines="0")
        self.assert_says(result, "wrote")
        self.assertEqual([row["groups_x"] for row in self.markers("work")], ["1", "2"] * 10000)

    def test_overflow_names_a_size_that_suffices(self):
        command = compute("--groups 20000")
        result = self.trace(command, buffer_size="16K")
        self.assert_says(result, "overflowed")
        self.assertTrue(any("truncated" in row["flags"] for row in self.report("waves")))

        size = re.search(r"--buffer-size (\w+)", result.stderr)[1]
        self.assertNotIn("overflowed", self.trace(command, buffer_size=size).stderr)

    def test_a_full_file_is_not_blamed_on_the_buffers(self):
        self.assert_says(self.trace(compute("--groups 20000"), max_size="64K"), "--max-size")
        self.assertTrue(any("truncated" in row["flags"] for row in self.report("waves")))
        for view in ("summary", "waves", "ranges"):
            result = self.gpuprof("report", OUTPUT, "--view", view)
            self.assertNotIn("--buffer-size", result.stdout + result.stderr)

    def test_unrecognised_carriers_give_whole_submits(self):
        result = self.trace(compute(), env=self.odd_driver("stage"))
        self.assert_clean(result)
        self.assertIn("tracing whole submits", messages(result)[0])
        self.assertEqual((len(messages(result)), len(self.report("waves"))), (2, 6))

    def test_jobs_that_cannot_be_copied_are_told_of_once(self):
        result = self.trace(compute("--submits 3"), env=self.odd_driver("value"))
        self.assert_clean(result)
        self.assertIn("without markers", messages(result)[0])
        self.assertEqual((len(messages(result)), len(self.report("waves"))), (2, 18))

    def test_a_frame_of_many_submits_in_flight(self):
        result = self.trace(compute("--submits 40 --no-wait"), buffer_size=None)
        self.assert_says(result, "40 jobs")
        self.assertEqual(self.outline(), " ".join(["[ 1 2 3 ]"] * 40))

    def test_queues_on_their_own_threads(self):
        result = self.trace(compute("--queues both --threads --submit2 --submits 5 --devices 2"))
        self.assert_says(result, "20 jobs")
        self.assertEqual(self.outline(), " ".join(["[ 1 2 3 ]"] * 20))

    def test_no_trace_without_a_power_state(self):
        result = self.trace(compute(), inject="set_pstate=EINVAL")
        self.assert_says(result, "not profiling", "power state")
        self.assertEqual(self.files(), [])

    def test_no_trace_beside_radv_s_own(self):
        name, value = (("MESA_VK_TRACE", "rgp") if self.radv == harness.SECOND_RADV else
                       ("RADV_THREAD_TRACE", 100))
        self.assert_says(self.trace(compute(), env={name: value}), "not profiling", name)

    def test_no_trace_on_intel(self):
        if "tgl" not in harness.intel_chips():
            harness.skip("built without Intel")
        self.assert_says(self.trace(compute(), "tgl"), "not profiling", "only on AMD")


class SecondRadvTraceTest(TraceTest):
    radv = harness.SECOND_RADV

    def test_mesh_draws(self):
        self.assertEqual(self.play("mesh"), "[ w41 w43 w42 ]")

    def test_rays(self):
        self.assertEqual(self.play("rays"), "[ 1 w30 2 ]")
        first, rays, again = [row["id"] for row in self.markers("pipeline-bind")]
        self.assertEqual(first, again)
        self.assertNotIn(rays, (first, "0x0"))


if __name__ == "__main__":
    tap.main()

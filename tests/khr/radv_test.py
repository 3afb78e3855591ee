# SPDX-License-Identifier: MIT
"""What RADV's side of VK_KHR_performance_query does when the driver or the kernel is in the way."""
import harness
import tap
from layer_case import claims
from query_case import QueryCase, answers

STEPS = "known=Waves compute"


class RadvTest(QueryCase):
    def assert_not_measured(self, result, cause):
        """vk_queries waits for its results, and ends as it gets none."""
        self.assertEqual((result.status, result.reports, answers(result)), (1, [], {}))
        self.assertIn(f"cannot measure a performance query: {cause}", result.stderr)

    def test_the_lock_holds_the_power_state_and_no_vmid(self):
        result = self.query("navi21", STEPS, trace=True)
        self.assert_clean(result)
        self.assertEqual(claims(result.trace), ["pstate peak", "pstate none"])

    def test_a_lost_power_state_is_taken_again(self):
        result = self.query("navi21", "known=Waves passes=2 compute", inject="lose_pstate=2",
                            trace=True)
        self.assertEqual(claims(result.trace).count("pstate peak"), 2)

    def test_a_job_that_cannot_be_copied_ends_the_wait(self):
        self.assert_not_measured(self.query("navi21", STEPS, env=self.odd_driver("value")),
                                 "the driver changed")

    def test_a_refused_copy_runs_as_written(self):
        result = self.query("navi21", STEPS, inject="cs=EINVAL@2", trace=True)
        self.assert_not_measured(result, "the kernel refused")
        self.assertEqual(harness.count_waves(result.trace),
                         harness.count_waves(self.query("navi21", STEPS, trace=True).trace))

    def test_a_job_that_is_tried_again_is_measured(self):
        for error in ("EINTR", "ENOMEM"):
            result = self.query("navi21", STEPS, inject=f"cs={error}@2")
            self.assert_clean(result)
            self.assertEqual(answers(result), {"compute": [1, 2, 3]})


class SecondRadvTest(RadvTest):
    radv = harness.SECOND_RADV


if __name__ == "__main__":
    tap.main()

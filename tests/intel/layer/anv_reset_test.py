# SPDX-License-Identifier: MIT
"""Fences that do not tell how a job has ended."""
import harness
import tap
from anv_case import AnvCase, count_threads
from layer_case import compute, steps


class Reset(AnvCase):
    def test_job_that_the_program_never_waits_for(self):
        """A reset signals the fences of jobs that never ran, whose queries keep their results."""
        program = steps("create record work wait work")
        for per in [None, "submit"]:
            with self.subTest(per):
                trace = self.capture(program, per=per).trace
                last = max(line.job for line in trace if line.words[:2] == ["work", "dispatch"])

                result = self.capture(program, per=per, inject=f"lose_device={last}")
                # A lost device gives no results. A query is read before it runs again, but the
                # first job's timestamps only when the worker gets to them.
                self.assertRegex(result.stderr, f"; {'1' if per else '[12]'} more went unmeasured")
                self.assertEqual(self.total(), (count_threads(result), {"lost"}))


class ResetOnSecondMesa(Reset):
    radv = harness.SECOND_MESA


class FailedQuery(AnvCase):
    def test_the_fence_is_not_used_again(self):
        """The driver's own first wait is to see what the kernel offers."""
        result = self.capture(compute("--submits 4 --no-wait --pause 30"), env=self.validation(),
                              inject="slow=100,syncobj_wait=EIO@2")
        self.assert_valid(result)
        self.assert_says(result, "3 jobs", "1 more went unmeasured")


if __name__ == "__main__":
    tap.main()

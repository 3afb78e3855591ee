# SPDX-License-Identifier: MIT
"""Runs a module's unittest cases and prints the results as TAP, which meson reads."""
import unittest


class TapResult(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.count = 0

    def report(self, status, test, directive=""):
        self.count += 1
        print(f"{status} {self.count} - {test.id().removeprefix('__main__.')}{directive}",
              flush=True)

    def addSuccess(self, test):
        self.report("ok", test)

    def addSkip(self, test, reason):
        self.report("ok", test, f" # SKIP {reason}")

    def addFailure(self, test, error):
        super().addFailure(test, error)
        self.report("not ok", test)
        for line in self.failures[-1][1].splitlines():
            print(f"# {line}")

    addError = addFailure

    def addSubTest(self, test, subtest, error):
        if error:
            self.addFailure(subtest, error)


class TapRunner:
    def run(self, suite):
        result = TapResult()
        suite.run(result)
        print(f"1..{result.count}")
        return result


def main():
    unittest.main(testRunner=TapRunner())

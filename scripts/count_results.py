# SPDX-License-Identifier: MIT
"""Adds up the test cases in meson's testlog.json, where each test's output is TAP.

It prints why each case failed, which is in comments that meson does not show.
"""
import json
import re
import sys
from pathlib import Path

CASE = re.compile(r"^(ok|not ok) \d+(.*)((?:\n#.*)*)", re.MULTILINE)


def main(log: Path) -> None:
    passed = failed = 0
    for line in log.read_text().splitlines():
        test = json.loads(line)
        failures = 0
        for status, text, comments in CASE.findall(test["stdout"]):
            if "# SKIP" in text:
                print(f"skipped: {test['name']}{text}")
            elif status == "ok":
                passed += 1
            else:
                print(f"failed: {test['name']}{text}{comments}")
                failures += 1
        # A crash or a timeout prints no case of its own.
        failed += max(failures, test["result"] not in ("OK", "SKIP"))
    print(f"{passed} passed, {failed} failed")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

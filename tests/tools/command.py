# SPDX-License-Identifier: MIT
"""Runs the gpuprof command in a test's folder."""
import csv
import io
import subprocess
import sys

import harness

GPUPROF = harness.BUILD / "src/tools/gpuprof"


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def column(rows, name):
    return [row[name] for row in rows]


def with_peak_memory(command):
    """The command with its output replaced by its peak memory, in bytes.

    A new process waits for it, since a peak covers all of a parent's children.
    """
    script = ("import resource, subprocess, sys;"
              "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
              "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)")
    return [sys.executable, "-c", script, *command]


class TestCase(harness.TestCase):
    def gpuprof(self, *args, status=0, env=None, **options):
        """status is the one to expect, or several."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        done = subprocess.run([GPUPROF, *map(str, args)], cwd=self.folder, encoding="utf-8",
                              env={**harness.environment(radv=None), **(env or {})},
                              timeout=harness.TIMEOUT_S, **options)
        self.assertIn(done.returncode, [status] if isinstance(status, int) else status, done.stderr)
        return done

    def write(self, data, name="input"):
        (self.folder / name).write_bytes(data)
        return name

    def rows(self, view, *args, status=0):
        return parse_csv(self.gpuprof("report", "--view", view, "--format", "csv", *args,
                                      status=status).stdout)

    def totals(self, *args, status=0):
        return {row["counter"]: row["value"] for row in self.rows("counters", *args, status=status)}

    def assert_refused(self, args, status, *phrases, **options):
        """It prints nothing but one line of error."""
        done = self.gpuprof(*args, status=status, **options)
        self.assertEqual((done.stdout, len(done.stderr.splitlines())), ("", 1), done.stderr)
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)

    def conformance(self, suite):
        """The failures in that suite of the reference data's conformance.py."""
        result = harness.run([sys.executable, harness.reference("conformance.py"), GPUPROF, suite],
                             harness.environment(radv=None))
        self.assertRegex(result.stdout, r"conformance: [1-9]\d* passed",
                         result.stdout + result.stderr)
        return result.stdout.splitlines()[:-1]

# SPDX-License-Identifier: MIT
"""Runs the gpuprof command in a test's folder."""
import csv
import io
import subprocess

import harness

GPUPROF = harness.BUILD / "src/tools/gpuprof"


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def column(rows, name):
    return [row[name] for row in rows]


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

# SPDX-License-Identifier: MIT
"""Files are made and removed through the user's own symbolic links, and through no other user's."""
import os
import subprocess

import harness
import tap
from tools.command import GPUPROF

PROBE = harness.BUILD / "tests/safety/probe"
CAPTURE = harness.SOURCE / "tests/files/version2.gpuprof"
OTHER_USER = 12345


class Case(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.real = self.folder / "real"
        self.real.mkdir()

    def link(self, name, target, is_foreign=False):
        path = self.folder / name
        path.symlink_to(target)
        try:
            if is_foreign:
                os.lchown(path, OTHER_USER, -1)
        except OSError:
            self.skipTest("only root can make another user's link")
        return path

    def call(self, *command, **variables):
        return subprocess.run(command, env={**harness.environment(radv=None), **variables},
                              cwd=self.folder, capture_output=True, text=True,
                              timeout=harness.TIMEOUT_S)

    def export(self, path):
        return self.call(GPUPROF, "export", CAPTURE, "-o", path, "--force")

    def log(self, path):
        """Makes the virtual GPU complain."""
        return self.call(PROBE, "sim", harness.SIM, GPUPROF_SIM="navi21",
                         GPUPROF_SIM_INJECT="nonsense", GPUPROF_SIM_LOG=path)


class Own(Case):
    def test_output(self):
        self.link("absolute", self.real)
        self.link("real/up", "..//absolute/")
        for _ in range(2):
            self.assertEqual(self.export("absolute/up/up/../real//a.rgp").returncode, 0)
            self.assertCountEqual(os.listdir(self.real), ["up", "a.rgp"])

    def test_a_loop_is_refused(self):
        self.link("loop", "loop")
        self.assertIn("loop of links", self.export("loop/a.rgp").stderr)

    def test_trigger(self):
        (self.real / "go").touch()
        self.assertEqual(self.call(PROBE, "trigger", self.link("own", "real") / "go").stdout, "1\n")
        self.assertEqual(os.listdir(self.real), [])

    def test_silence(self):
        (self.real / "quiet").touch()
        self.call(PROBE, "speak", GPUPROF_SILENCE_FILE=self.link("own", "real") / "quiet")
        self.assertEqual(os.listdir(self.real), [])

    def test_log(self):
        self.log(self.link("own", "real/log"))
        self.assertIn("gpuprof-sim: error", (self.real / "log").read_text())
        self.assertIn("gpuprof-sim: error", self.log("/proc/self/fd/1").stdout)

    def test_a_folder_that_becomes_a_link_meanwhile_is_not_followed(self):
        work = self.folder / "work"
        work.mkdir()
        for folder in work, self.real:
            (folder / "a").write_text("old")
        with subprocess.Popen([PROBE, "replace", work / "a"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, text=True) as probe:
            self.assertEqual(probe.stdout.readline(), "close-on-exec 1\n")
            moved = work.rename(self.folder / "moved")
            self.link("work", "real")
            self.assertEqual(probe.communicate("\n")[0], "0\n")
        self.assertEqual([(each / "a").read_text() for each in (moved, self.real)], ["new", "old"])


class Foreign(Case):
    def setUp(self):
        super().setUp()
        self.theirs = self.link("theirs", "real", is_foreign=True)
        self.kept = self.real / "kept.rgp"
        self.kept.write_text("ours")
        self.their_file = self.link("file.rgp", self.kept, is_foreign=True)

    def tearDown(self):
        self.assertEqual(os.listdir(self.real), ["kept.rgp"])
        self.assertEqual(self.kept.read_text(), "ours")

    def test_output(self):
        self.link("own", "theirs")
        for path in ("theirs/kept.rgp", "own/a.rgp", "theirs/../real/a.csv", "theirs/a.html",
                     "theirs/a.pftrace"):
            result = self.export(path)
            self.assertEqual(result.returncode, 1)
            self.assertIn("another user's symbolic link", result.stderr)
        self.assertIn("not a regular file", self.export(self.their_file).stderr)

    def test_selftest(self):
        result = self.call(GPUPROF, "selftest", "--sim", "navi21", "--keep", "theirs/files/")
        self.assertIn("another user's symbolic link", result.stderr)

    def test_record(self):
        result = self.call(GPUPROF, "record", "--sim", "navi21", "-o", "theirs/a.gpuprof", "true")
        self.assertIn("another user's symbolic link", result.stderr)

    def test_trigger(self):
        for path in self.theirs / "kept.rgp", self.their_file:
            result = self.call(PROBE, "trigger", path)
            self.assertEqual(result.stdout, "0\n")
            self.assertIn("another user's symbolic link", result.stderr)

    def test_silence(self):
        result = self.call(PROBE, "speak", GPUPROF_SILENCE_FILE=self.theirs / "kept.rgp")
        self.assertEqual(result.stderr, "gpuprof: hello\n")

    def test_log(self):
        for path in self.theirs / "log", self.their_file:
            self.assertIn("gpuprof-sim: error", self.log(path).stderr)


tap.main()

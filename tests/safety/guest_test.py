# SPDX-License-Identifier: MIT
"""What the libraries bring into a program: their symbols, and their use of its environment."""
import os
import re
import shutil
import stat
import subprocess
from pathlib import Path

import harness
import tap

PROBE = harness.BUILD / "tests/safety/probe"
LISTS = Path(__file__).with_name("exports")


def find_library(name):
    paths = [path for path in (harness.BUILD / "src").rglob(name) if path.is_file()]
    return paths[0] if paths else harness.skip(f"{name} is switched off")


def symbols(name, option):
    listing = subprocess.run(["nm", "--extern-only", option, find_library(name),
                              *(["--dynamic"] if name.endswith(".so") else [])],
                             check=True, stdout=subprocess.PIPE, text=True).stdout
    # Type A is a version's name.
    return set(re.findall(r"^[\w ]+ [B-Za-z] (?!___asan_)(\w+)", listing, re.MULTILINE))


def read_lists():
    """The exports of each backend, by its file's name."""
    text = re.sub(r"#.*", "", LISTS.read_text())
    return {name: set(names.split()) for name, names in re.findall(r"\[(.*)\]([^[]*)", text)}


class Symbols(harness.TestCase):
    def test_the_library_exports_only_its_prefix(self):
        for library in "libgpuprof.so", "libgpuprof.a":
            names = symbols(library, "--defined-only")
            self.assertIn("gpuprof_plan_create", names)
            self.assertEqual([name for name in names if not name.startswith("gpuprof_")], [])

    def test_each_backend_exports_its_list(self):
        for library, names in read_lists().items():
            with self.subTest(library):
                found = symbols(library, "--defined-only")
                # A coverage build adds its runtime's.
                self.assertEqual({name for name in found
                                  if not re.match("__gcov|mangle_path", name)}, names)

    def test_each_backend_has_a_list(self):
        built = {path.name for path in (harness.BUILD / "src").glob("*/**/*.so")}
        self.assertLessEqual(built, set(read_lists()))

    def test_variables_are_read_only_with_secure_getenv(self):
        for library in "libgpuprof.so", *read_lists():
            with self.subTest(library):
                if any(harness.BUILD.glob("src/util/*.p/*.gcno")):
                    self.skipTest("the runtime of a coverage build calls getenv()")
                names = symbols(library, "--undefined-only")
                self.assertTrue(names)
                self.assertFalse(names & {"getenv", "environ", "__environ", "tempnam"})


class SetId(harness.TestCase):
    """Set-gid gives the same secure mode as set-uid, without lending anyone a user's rights."""

    def setUp(self):
        super().setUp()
        groups = {12345} if os.geteuid() == 0 else set(os.getgroups()) - {os.getgid()}
        self.privileged = Path(shutil.copy(PROBE, self.folder))
        try:
            os.chown(self.privileged, -1, groups.pop())
        except (KeyError, OSError):
            self.skipTest("needs root or a second group")
        self.privileged.chmod(stat.S_ISGID | 0o710)
        if self.ask(self.privileged, "secure") != 1:
            self.skipTest("set-id bits have no effect here")

    def ask(self, *command, **variables):
        return int(subprocess.run(command, env=variables, check=True, capture_output=True,
                                  timeout=harness.TIMEOUT_S).stdout)

    def test_options(self):
        for name in "GPUPROF_TRIGGER", "MESA_VK_TRACE_TRIGGER":
            self.assertEqual([self.ask(program, "options", **{name: self.folder / "go"})
                              for program in (PROBE, self.privileged)], [1, 0])

    def test_the_silence_file(self):
        path = self.folder / "quiet"
        path.touch()
        for program, stays in (self.privileged, True), (PROBE, False):
            self.ask(program, "speak", GPUPROF_SILENCE_FILE=path)
            self.assertEqual(path.exists(), stays)

    def test_the_virtual_gpu(self):
        if os.path.exists("/dev/dri/renderD128"):
            self.skipTest("a real GPU has the virtual one's node")
        self.assertEqual([self.ask(program, "sim", harness.SIM, GPUPROF_SIM="navi21")
                          for program in (PROBE, self.privileged)], [1, 0])


tap.main()

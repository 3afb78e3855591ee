# SPDX-License-Identifier: MIT
"""Every example of every --help, in a shell and on the virtual GPU."""
import fnmatch
import json
import re
import shlex
import shutil
import subprocess

import harness
import tap
from intel.common import make_metrics_xml
from tools import command

# How to record an input that an example names. The first that matches is taken.
RECORDINGS = {
    "k.gpuprof": "--sim gfx942 --pc-sampling host-trap --interval 100us -o {} -- ./hip-program",
    "*.record": "--sim tgl --frames 1-2 -o {} -- ./game",
    "*.mdapi": "--sim tgl --per submit -o {} -- ./compute",
    "*.gpuprof": "--sim navi21 --trace -c overview --frames 1-4 -o {} -- ./game",
    "*.rgp": "--sim navi21 --trace -c overview --frames 1-4 -o {} -- ./game",
}

# These need a ROCm trace, a label, a slow frame or an interrupt, so only their usage is checked.
ONLY_PARSED = re.compile(r"\.att\b|--label|--slow-frame|--range|^gpuprof record (?!.* -- )")


def list_examples():
    program = json.loads(subprocess.check_output([command.GPUPROF, "--describe"]))
    return {entry.get("name", "overview"):
            re.findall(r"(?m)^  ([^#\s].*)", entry["details"].partition("Examples:\n")[2])
            for entry in [program, *program["commands"]]}


class Examples(command.TestCase):
    def setUp(self):
        super().setUp()
        self.recordings = {}
        self.write(b"Mine = 2 * Waves\n", "mine.txt")
        for name in ("igt", "igt-gpu-tools/lib"):
            (self.folder / name).mkdir(parents=True)
            self.write(make_metrics_xml("RenderBasic"), f"{name}/oa-tglgt2.xml")

    def write_program(self, name, words):
        self.write(f"#!/bin/sh\nexec {shlex.join(map(str, words))}\n".encode(), name)
        (self.folder / name).chmod(0o755)

    def shell(self, line):
        """Runs the line on a machine that has the kind of GPU that it is about."""
        if "./game" in line:
            self.write_program("game", harness.vkcube(6))
        if "./compute" in line:
            self.write_program("compute", [harness.VK_COMPUTE, "--submits", "10"])
        if "./hip-program" in line:
            self.write_program("hip-program", harness.hsa_run(
                f"load={harness.compile_kernels('gfx942')}", "run=hot,64000,64"))

        chip = "gfx942" if "pc-sampling" in line else "tgl" if "tgl" in line else "navi21"
        env = harness.environment(None if re.search(r"\bsim\b", line) else chip, window=True,
                                  driver_for="tgl" if chip == "tgl" else "navi21")
        env.update(HOME=self.folder, PATH=f"{command.GPUPROF.parent}:{env['PATH']}")
        return harness.run(["bash", "-o", "pipefail", "-c", line], env, self.folder)

    def provide(self, name):
        pattern = next((key for key in RECORDINGS if fnmatch.fnmatch(name, key)), None)
        if not pattern:
            return
        if pattern not in self.recordings:
            kept = f".{len(self.recordings)}{pattern.lstrip('*')}"
            result = self.shell("gpuprof record " + RECORDINGS[pattern].format(kept))
            self.assertEqual(result.status, 0, result.stderr)
            self.recordings[pattern] = self.folder / kept
        shutil.copy(self.recordings[pattern], self.folder / name.replace("*", "any"))

    def check(self, line):
        words = shlex.split(line, comments=True)
        for before, word in zip(words, words[1:]):
            if before == "-o":
                (self.folder / word).unlink(missing_ok=True)
            else:
                self.provide(word)

        if words[1] == "selftest" and "--sim" not in words:
            # It would ask before it touches a GPU.
            line = line.replace("selftest", "selftest --list", 1)

        if ONLY_PARSED.search(line):
            # With a program that ends at once, and files that may be absent.
            line = line.split(" -- ")[0] + " -- true" if words[1] == "record" else line
            result = self.shell(line)
            self.assertIn(result.status, (0, 1), result.stderr)
        else:
            result = self.shell(line)
            self.assertEqual(result.status, 0, result.stderr)

    def test_examples(self):
        for name, lines in list_examples().items():
            self.assertGreater(len(lines), 1, name)
            for line in lines:
                with self.subTest(line):
                    self.check(line)


if __name__ == "__main__":
    tap.main()

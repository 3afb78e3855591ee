# SPDX-License-Identifier: MIT
"""Opening .att files: their names, their headers, and the chip that is given for them."""
import csv
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import tap
from tools.command import GPUPROF

# Each has one wave. On gfx11 it runs from clock 1 to 3, and on gfx9 from 4 to 8.
GFX11 = struct.pack("<QII", 0x191, 0x0c | 1 << 5, 0x15 | 2 << 5).ljust(32, b"\0")
GFX9 = struct.pack("<QIH", 0xf8011, 0x13, 0x16).ljust(40, b"\0")


class Att(unittest.TestCase):
    def report(self, files, *flags):
        with tempfile.TemporaryDirectory() as folder:
            for name, data in files.items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_bytes(data)
            done = subprocess.run([GPUPROF, "report", "--view", "waves", "--format", "csv", *flags,
                                   *files], cwd=folder, capture_output=True, text=True, timeout=60)
        waves = [tuple(int(row[key] or -1) for key in ("se", "begin", "end"))
                 for row in csv.DictReader(done.stdout.splitlines())]
        return done.returncode, waves, done.stderr

    def test_names_number_the_engines(self):
        names = {"SE10.ATT": 10, "se3.att": 3, "7_gfx_shader_engine_2_15.att": 2, "se9/se_4.att": 4,
                 "phase1_Shader_Engine_0_1.att": 0, "sparse7_v0_se05.att": 5}
        self.assertEqual(self.report(dict.fromkeys(names, GFX11)),
                         (0, [(se, 1, 3) for se in sorted(names.values())], ""))

    def test_one_file_needs_no_number(self):
        self.assertEqual(self.report({"trace.att": GFX9}), (0, [(0, 4, 8)], ""))

    def test_files_that_are_not_one_trace(self):
        for files, cause in [({"a.att": GFX11, "se1.att": GFX11}, "a.att is of: its name has no"),
                             ({"se999.att": GFX11, "se1.att": GFX11}, "no number below 256"),
                             ({"se1.att": GFX11, "se01.att": GFX11}, "both of engine 1"),
                             ({"se0.att": GFX11, "se1.att": GFX9}, "se1.att is a trace of a gfx9")]:
            with self.subTest(cause):
                status, waves, message = self.report(files)
                self.assertEqual((status, waves), (1, []))
                self.assertIn(cause, message)

    def test_chips(self):
        for chip, data in [("navi31", GFX11), ("GFX1153", GFX11), ("gfx90a:xnack-", GFX9)]:
            with self.subTest(chip):
                self.assertEqual(self.report({"se0.att": data}, "--chip", chip)[::2], (0, ""))
        for chip, cause in [("gfx942", "of a gfx11 GPU, but the chip is given as gfx942"),
                            ("gfx1201", "given as gfx1201"), ("gfx803", "gfx803 is not known")]:
            with self.subTest(chip):
                status, waves, message = self.report({"se0.att": GFX11}, "--chip", chip)
                self.assertEqual((status, waves), (2, []))
                self.assertIn(cause, message)

    def test_a_bad_file_loses_no_other(self):
        for data, cause in [(b"", "empty"), (GFX11[:5], "cut off"), (b"\xfd7zXZ\0\0\0", "unpack"),
                            (struct.pack("<Q", 0x291), "version")]:
            with self.subTest(cause):
                status, waves, message = self.report({"se0.att": GFX11, "se1.att": data})
                self.assertEqual((status, waves), (1, [(0, 1, 3)]))
                self.assertRegex(message, f"se1.att: .*{cause}")

    def test_lost_tokens_are_announced(self):
        loss = struct.pack("<H", 2 << 13)
        status, waves, message = self.report({"se0.att": GFX9[:12] + loss + GFX9[12:38]})
        self.assertEqual((status, waves), (0, [(0, 4, 8)]))
        self.assertIn("tokens were lost", message)

    def test_offsets_are_of_the_file(self):
        status, waves, message = self.report({"se0.att": GFX9[:13]})
        self.assertEqual((status, waves), (1, [(0, 4, -1)]))
        self.assertIn("cut off at offset 13", message)

        status, waves, message = self.report({"se0.att": GFX9[:14] + GFX9[12:38]})
        self.assertEqual((status, waves), (1, [(0, 4, 8)]))
        self.assertIn("corrupt at or before offset 14", message)


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""Every instruction of the real traces, against the decoders of AMD and tinygrad."""
import collections
import csv
import re
import subprocess

import harness
import tap
from cases import cases_with
from tools.command import GPUPROF, TestCase

LIST_INSTRUCTIONS = harness.BUILD / "tests/trace/code/list_instructions"
WAVE_KEY = ("se", "cu", "simd", "slot", "begin")
FIELDS = ("vaddr", "issue", "stall", "duration")

# It has instructions that LLVM refuses, and that the GPU ran.
HAND_ENCODED = {"gfx1100-ops"}

# tinygrad, which gave gfx1201-ops its expected values, drops a byte after the 72-bit PC token of
# its s_call_b64. So it misses the next instruction, and has all later times 9 clocks late.
MISREAD_CASE = "gfx1201-ops"
MISREAD_ROW, MISSED_ISSUE, LATE_CLOCKS = 200, 33028, 9
MISREAD_END = ("waves captures/gfx1201-ops/waves.csv: wave (se, begin, cu, simd, slot, end): "
               "got (1, 27120, 0, 0, 0, 42301), expected (1, 27120, 0, 0, 0, 42310)")


def expected_instructions(case):
    rows = case.table("insts.csv")
    if case.name == MISREAD_CASE and len(rows) == 969:
        for row in rows[MISREAD_ROW - 1:]:
            row["issue"] = str(int(row["issue"]) - LATE_CLOCKS)
        rows.insert(MISREAD_ROW - 1, {**rows[0], "issue": str(MISSED_ISSUE)})
    return rows


def comparable(case, text):
    """AMD's text is LLVM's, while tinygrad writes operands and encodings its own way."""
    return text if case.facts["oracle"] == "amd" else re.sub(r"_e(32|64)$", "", text.split()[0])


class RealTraces(TestCase):
    def output(self, *command):
        done = subprocess.run(command, capture_output=True, text=True, timeout=harness.TIMEOUT_S)
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stderr or done.stdout)
        return done.stdout

    def hotspots(self, case):
        text = self.output(GPUPROF, "report", *case.engines, "--chip", case.chip, "--code",
                           case.code, "--view", "hotspots", "--format", "csv")
        return {int(row["vaddr"], 0): row for row in csv.DictReader(text.splitlines())}

    def silent_waits(self, case):
        """AMD's decoder gives these a row, and tinygrad's does not."""
        return {str(vaddr) for vaddr, row in self.hotspots(case).items()
                if row["text"].startswith("s_barrier_wait")} if "gfx12" in case.chip else set()

    def test_conformance_of_waves(self):
        self.assertIn(self.conformance("waves"), ([], [MISREAD_END]))

    def test_conformance_of_hotspots(self):
        self.assertEqual(self.conformance("hotspots"), [])

    def check_instructions(self, case):
        got, wanted = collections.defaultdict(list), collections.defaultdict(list)
        silent = self.silent_waits(case)
        for line in self.output(LIST_INSTRUCTIONS, case.chip, case.elf, str(case.load_address),
                                *case.engines).splitlines():
            words = line.split()
            if words[len(WAVE_KEY)] not in silent:
                got[tuple(words[:len(WAVE_KEY)])].append(words[len(WAVE_KEY):])

        waves = [tuple(wave[key] for key in WAVE_KEY) for wave in case.table("waves.csv")]
        for row in expected_instructions(case):
            wanted[waves[int(row["wave"])]].append([row[field] for field in FIELDS])

        self.assertEqual({wave: len(rows) for wave, rows in got.items()},
                         {wave: len(rows) for wave, rows in wanted.items()})
        for wave, rows in wanted.items():
            for index, (ours, theirs) in enumerate(zip(got[wave], rows)):
                if ours != theirs:
                    known = [value if other else "" for value, other in zip(ours, theirs)]
                    self.assertEqual(known, theirs, f"instruction {index} of wave {wave}")

    def test_addresses_and_times(self):
        for case in cases_with("insts.csv"):
            with self.subTest(case.name):
                self.check_instructions(case)

    def check_totals(self, case):
        got = self.hotspots(case)
        for want in case.table("pcs.csv"):
            row = got.pop(int(want["vaddr"]))
            self.assertEqual(row["idle"] if want["idle"] else "", want["idle"], want)
            if case.name in HAND_ENCODED and row["text"].startswith(".long 0x"):
                continue
            self.assertEqual(comparable(case, row["text"]), comparable(case, want["text"]))
        self.assertLessEqual({row["text"].split()[0] for row in got.values()}, {"s_barrier_wait"})

    def test_idle_and_text(self):
        for case in cases_with("pcs.csv"):
            with self.subTest(case.name):
                self.check_totals(case)

    def test_traces_without_expected_instructions_match_their_code(self):
        """The one wave of gfx950-plus ran outside the traced CU."""
        for case in cases_with("code.elf"):
            if "pcs.csv" not in case.files and case.name != "gfx950-plus":
                with self.subTest(case.name):
                    rows = self.hotspots(case)
                    self.assertEqual(min(rows), case.facts["code"]["first_vaddr"])
                    self.assertEqual(rows[max(rows)]["text"], "s_endpgm")


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""The views and the export of rocprofv3's CSV files, among them recordings of real GPUs."""
import json
import subprocess
import sys
from collections import Counter

import harness
import tap
from tools import command

CASES = ("pcs-host-trap", "pcs-stochastic")
HEADING = ('"Sample_Timestamp","Exec_Mask","Dispatch_Id","Instruction","Instruction_Comment",'
           '"Correlation_Id"\n')


def recording(case):
    return harness.reference(f"reference/captures/{case}/samples.csv")


def add_up(rows, key, value):
    totals = Counter()
    for row in rows:
        totals[row[key]] += int(row[value])
    return totals


class Views(command.TestCase):
    def test_conformance(self):
        done = subprocess.run([sys.executable, harness.reference("conformance.py"),
                               command.GPUPROF, "pcs"], capture_output=True, text=True,
                              timeout=harness.TIMEOUT_S)
        self.assertRegex(done.stdout, r"conformance: [1-9]\d* passed, 0 failed", done.stderr)

    def test_expected_totals(self):
        for path in map(recording, CASES):
            expected = json.loads(path.with_name("expected.json").read_text())
            rows = self.rows("hotspots", path)
            self.assertEqual(add_up(rows, "text", "hits"), expected["by_instruction"])
            self.assertEqual({row["vaddr"] + row["latency"] + row["stall"] for row in rows}, {""})
            self.assertEqual(add_up(self.rows("ranges", path), "index", "samples"),
                             expected["by_dispatch_id"])
            self.assertEqual(len(self.rows("samples", path)), expected["samples"])
            self.assertRegex(self.gpuprof("report", path).stdout,
                             rf"Samples +{expected['samples']}\n")

    def test_lines_lanes_and_stalls(self):
        path = recording("pcs-stochastic")
        samples = command.parse_csv(path.read_text())
        lines = self.rows("hotspots", path, "--by", "line")
        self.assertEqual({row["source"]: int(row["hits"]) for row in lines},
                         Counter(command.column(samples, "Instruction_Comment")))

        for row in lines:
            own = [sample for sample in samples if sample["Instruction_Comment"] == row["source"]]
            lanes = sum(int(sample["Exec_Mask"]).bit_count() for sample in own)
            waiting = sum(sample["Stall_Reason"].endswith("WAITCNT") for sample in own)
            self.assertAlmostEqual(float(row["lanes_percent"]), 100 * lanes / 64 / len(own))
            self.assertAlmostEqual(float(row["stall_waitcnt_percent"]), 100 * waiting / len(own))

    def test_a_recording_is_exported_as_it_came(self):
        for case in CASES:
            self.gpuprof("export", recording(case), "-o", f"{case}.csv")
            self.assertEqual((self.folder / f"{case}.csv").read_bytes(),
                             recording(case).read_bytes())

    def test_texts_stay_text(self):
        name = self.write((HEADING + '5,3,1,"=1+1","a ""b"", \x1b[2J.cpp:7",9\n'
                           '6,3,1,"s_nop 0","no line",9\n').encode(), "in.csv")
        self.gpuprof("export", name, "-o", "out.csv")
        self.assertEqual((self.folder / "out.csv").read_text(),
                         HEADING + '5,3,1,"\'=1+1","a ""b"", ?[2J.cpp:7",9\n'
                         '6,3,1,"s_nop 0","no line",9\n')
        self.assertEqual(command.column(self.rows("hotspots", name), "source"),
                         ['a "b", ?[2J.cpp:7', "no line"])
        for view in ("summary", "hotspots", "samples"):
            self.assertNotIn("\x1b", self.gpuprof("report", name, "--view", view).stdout)

    def test_a_share_of_lanes_needs_the_size_of_a_wave(self):
        name = self.write((HEADING + '5,65535,1,"s_nop 0","",1\n').encode(), "in.csv")
        row, = self.rows("hotspots", name)
        self.assertEqual((row["lanes"], row["lanes_percent"]), ("16", ""))


if __name__ == "__main__":
    tap.main()

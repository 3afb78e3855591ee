# SPDX-License-Identifier: MIT
"""The views and the export of rocprofv3's CSV files, among them recordings of real GPUs."""
import csv
import json
import lzma
from collections import Counter

import harness
import tap
from tools import command

CASES = ("pcs-host-trap", "pcs-stochastic")
HEADING = ('"Sample_Timestamp","Exec_Mask","Dispatch_Id","Instruction","Instruction_Comment",'
           '"Correlation_Id"\n')

# In the order of rocprofiler-sdk's enum, from 1: its names, and ours.
REASONS = {"NO_INSTRUCTION_AVAILABLE": "no_instruction", "ALU_DEPENDENCY": "alu_dependency",
           "WAITCNT": "waitcnt", "INTERNAL_INSTRUCTION": "internal", "BARRIER_WAIT": "barrier",
           "ARBITER_NOT_WIN": "lost_arbitration", "ARBITER_WIN_EX_STALL": "unit_busy",
           "OTHER_WAIT": "other", "SLEEP_WAIT": "sleep"}


def recording(case):
    return harness.reference(f"reference/captures/{case}/samples.csv")


def add_up(rows, key, value):
    totals = Counter()
    for row in rows:
        totals[row[key]] += int(row[value])
    return totals


class Views(command.TestCase):
    def test_conformance(self):
        self.assertEqual(self.conformance("pcs"), [])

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

    def test_the_stall_reasons_of_a_gemm(self):
        """The recording has only each instruction's counts, which are made into samples again."""
        folder = harness.reference("reference/captures/pcs-gemm-totals")
        expected = json.loads((folder / "expected.json").read_text())
        code = json.loads(lzma.decompress((folder / "code.json.xz").read_bytes()))
        prefix = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_"

        with open(self.folder / "gemm.csv", "w") as file:
            file.write(recording("pcs-stochastic").read_text().splitlines()[0] + "\n")
            for row in (dict(zip(code["header"], values)) for values in code["code"]):
                stalls = zip(REASONS, (row["Stall_Reasons"] or [])[1:])
                states = [(1, "OTHER", "OTHER_WAIT")] * row["PC_Issued"]
                states += [(0, "NO_INST", name) for name, count in stalls for _ in range(count)]
                csv.writer(file).writerows(
                    (1, 1, 1, row["ISA"], row["Source"], 1, issued, f"{prefix}TYPE_{kind}",
                     f"{prefix}NOT_ISSUED_REASON_{name}", 1) for issued, kind, name in states)

        total, = self.rows("hotspots", "gemm.csv", "--by", "kernel")
        hits = int(total["hits"])
        self.assertEqual(hits, expected["issued"] + expected["stalled"])
        self.assertEqual([round(float(total[f"stall_{name}_percent"]) * hits / 100)
                          for name in REASONS.values()], expected["stall_reasons"][1:])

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
                             recording(case).read_bytes().rstrip(b"\n") + b"\n")

    def test_a_wave_that_issued_keeps_its_reason(self):
        data = recording("pcs-stochastic").read_bytes().replace(b"OTHER_WAIT", b"NONE").strip()
        self.gpuprof("export", self.write(data, "in.csv"), "-o", "out.csv")
        self.assertEqual((self.folder / "out.csv").read_bytes(), data + b"\n")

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

    def test_what_a_file_does_not_say_is_unknown(self):
        start = HEADING.strip() + ",Wave_Issued_Instruction"
        for text in (f"{start}\n5,3,1,s_nop 0,,1,0\n6,3,1,s_nop 0,,1,1\n",
                     f"{start},Stall_Reason\n5,3,1,s_nop 0,,1,0,NEW\n6,3,1,s_nop 0,,1,1,NEW\n"):
            name = self.write(text.encode(), "in.csv")
            row, = self.rows("hotspots", name)
            self.assertEqual([row[f"{state}_percent"] for state in
                              ("issued", "stall_unknown", "stall_other")], ["50", "50", "0"])
            self.assertEqual([(row["state"], row["type"], row["waves"])
                              for row in self.rows("samples", name)],
                             [("unknown", "", ""), ("issued", "", "")])

    def test_an_export_with_unknown_values_reads_back_whole(self):
        heading = recording("pcs-stochastic").read_text().splitlines()[0]
        outside = '"Unrecognized code object id, physical virtual address of PC:4096"'
        name = self.write(f"{heading}\n3.9E+14,3,1,,{outside},1,0,,,4\n"
                          "3.9E+14,3,1,s_nop 0,,1,,,,4\n".encode(), "in.csv")
        self.gpuprof("export", name, "-o", "out.csv")
        self.assertEqual([(row["text"], row["gpu_address"], row["hits"], row["flags"])
                          for row in self.rows("hotspots", "out.csv")],
                         [("s_nop 0", "", "1", ""), ("", "0x1000", "1", "")])

    def test_times_count_from_the_first_sample(self):
        name = self.write((HEADING + "3000000007,3,1,s_nop 0,,1\n1000000005,3,1,s_nop 0,,1\n"
                           "1E+09,3,1,s_nop 0,,1\n").encode(), "in.csv")
        self.assertEqual(command.column(self.rows("samples", name), "time_ns"),
                         ["2000000002", "0", ""])

    def test_a_file_that_fills_a_sheet_is_flagged(self):
        for num_lines, flags in ((2**20, "truncated"), (2**20 + 1, "")):
            text = "Exec_Mask,Instruction" + "\n" * (num_lines - 1) + "1,s_nop 0\n"
            done = self.gpuprof("report", self.write(text.encode(), "in.csv"), "--view", "hotspots",
                                "--format", "csv")
            self.assertEqual(command.column(command.parse_csv(done.stdout), "flags"), [flags])
            self.assertEqual("spreadsheet" in done.stderr, bool(flags))

    def test_text_says_what_the_file_lacks(self):
        name = self.write((HEADING + "5,1.84467E+19,1,s_nop 0,,1\n").encode(), "in.csv")
        self.assertRegex(self.gpuprof("report", name).stdout,
                         r"(?s)Active lanes +unknown; Exec_Mask.*compile with -g")
        self.assertRegex(self.gpuprof("report", name, "--view", "hotspots").stdout,
                         r"(?s)^Samples: 1 \(host-trap\)\.\n.*\(all kernels\).* hits  instruction")
        self.assertIn("names no kernels", self.gpuprof("report", name, "--by", "kernel").stderr)
        self.assertIn("no source lines", self.gpuprof("report", name, "--by", "line").stderr)


if __name__ == "__main__":
    tap.main()

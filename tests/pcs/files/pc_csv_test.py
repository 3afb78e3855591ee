# SPDX-License-Identifier: MIT
"""rocprofv3's CSV of PC samples: as it writes them, and as spreadsheets and people save them."""
import collections
import csv
import io
import json
import random
import subprocess

import harness
import tap
from tools import command

LIST_SAMPLES = harness.BUILD / "tests/pcs/files/list_samples"
TYPE = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_"
REASON = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_"
HEADER = ["Sample_Timestamp", "Exec_Mask", "Dispatch_Id", "Instruction", "Instruction_Comment",
          "Correlation_Id", "Wave_Issued_Instruction", "Instruction_Type", "Stall_Reason",
          "Wave_Count"]
MASK, TEXT = 1, 3
ROWS = [[str(cell) for cell in row] for row in [
    [390705261841337, 2**64 - 1, 24, "s_waitcnt vmcnt(0)", "/src/größe.cpp:133", 25, 0,
     TYPE + "NO_INST", REASON + "WAITCNT", 4],
    [390705261924637, 65535, 1029, "v_max_i32_e32 v1, v2, v0", 'a "b"; c.cpp:77', 1030, 1,
     TYPE + "VALU", REASON + "OTHER_WAIT", 6],
    [390705261924640, 1, 1029, "s_endpgm", "", 1030, 0, TYPE + "NO_INST", REASON + "SLEEP_WAIT", 1],
]]


def save(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def with_mask(mask):
    return [row[:MASK] + [mask] + row[MASK + 1:] for row in ROWS]


CLEAN = save([HEADER, *ROWS])


class TestCase(harness.TestCase):
    def run_on_file(self, data, name="samples.csv"):
        (self.folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return subprocess.run([LIST_SAMPLES, name], cwd=self.folder, capture_output=True,
                              encoding="utf-8", errors="replace", timeout=harness.TIMEOUT_S)

    def check(self, data, rows, message="", status=0, **options):
        done = self.run_on_file(data, **options)
        self.assertEqual([line.split("\t")[:-1] for line in done.stdout.splitlines()], rows)
        self.assertEqual((done.returncode, len(done.stderr.splitlines())), (status, bool(message)),
                         done.stderr)
        self.assertIn(message, done.stderr)


class Reference(TestCase):
    def test_every_cell_and_the_totals(self):
        for case in ["pcs-host-trap", "pcs-stochastic"]:
            folder = harness.reference("reference/captures") / case
            text = (folder / "samples.csv").read_text()
            expected = json.loads((folder / "expected.json").read_text())
            header, *rows = csv.reader(io.StringIO(text))
            self.check(text, rows)
            self.check("\ufeff" + save([header, *rows], delimiter=";", lineterminator="\r\n"), rows)

            read = [line.split("\t") for line in self.run_on_file(text).stdout.splitlines()]
            self.assertEqual(len(read), expected["samples"])
            for key, index in [("by_dispatch_id", 2), ("by_instruction", TEXT)]:
                self.assertEqual(collections.Counter(row[index] for row in read), expected[key])


class SavedAgain(TestCase):
    def test_the_same_result(self):
        table = [HEADER, *ROWS]
        for name, text in {
            "clean": CLEAN,
            "no last line end": CLEAN.rstrip(),
            "Windows": "\ufeff" + save(table, lineterminator="\r\n"),
            "CR": save(table, lineterminator="\r"),
            "semicolons": "sep=;\n" + save(table, delimiter=";"),
            "tabs": save(table, delimiter="\t"),
            "all quoted": save(table, quoting=csv.QUOTE_ALL),
            "single quotes": save(table, quoting=csv.QUOTE_ALL, quotechar="'"),
            "spaces": save(table, quoting=csv.QUOTE_ALL).replace('","', '" , "'),
            "header": save([[name.upper().replace("_", " ") for name in HEADER], *ROWS]),
            "reordered": save(row[::-1] for row in table),
            "extra columns": save(["", *row, "a note\nof two lines", ""] for row in table),
            "empty rows": save([[], HEADER, [""] * 10, *ROWS, [], ["# the end"]]),
            "title": '"Run 3, on a 19" rack\n\n' + CLEAN,
            "header again": save([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
            "no-break spaces": CLEAN.replace(" ", "\xa0"),
            "booleans": CLEAN.replace(",0,ROC", ",FALSE,ROC").replace(",1,ROC", ",True,ROC"),
        }.items():
            with self.subTest(name):
                self.check(text, ROWS)
        self.check(save(table, delimiter="\t"), ROWS, name="SAMPLES.TXT")

    def test_rows_cross_the_window(self):
        self.check(save([HEADER, *ROWS * 1500], lineterminator="\r\n"), ROWS * 1500)

    def test_exact_numbers(self):
        for mask in ["65535.0", "65535,00", "65,535", "65.535", "65\u202f535", "65,535.00",
                     "6.5535E+04", "6,553500e4", "0xFFFF", "'65535", "065535"]:
            with self.subTest(mask):
                self.check(save([HEADER, *with_mask(mask)]), with_mask("65535"))
        for mask, exact in [(f"{2**64 - 1}.0", 2**64 - 1), ("4.503599627370495e15", 2**52 - 1)]:
            self.check(save([HEADER, *with_mask(mask)]), with_mask(str(exact)))

    def test_rounded_numbers_are_unknown(self):
        for mask in ["1.84467E+19", "1,84467440737096E+019", "1.8446744073709552e+19", "6.55E+04",
                     "18446744073709600000", f"{2**63}.0", "1,000", "0.5", "-1", "####", ""]:
            with self.subTest(mask):
                self.check(save([HEADER, *with_mask(mask)]), with_mask(""),
                           "Exec_Mask is unknown in 3 of its rows, first on line 2")
        self.check(save([HEADER, *with_mask("18446744073709500000")]), with_mask(""),
                   "rounded Exec_Mask to 15 digits")

    def test_a_round_number_among_exact_ones_is_kept(self):
        rows = ROWS + with_mask("18446744073709500000")
        self.check(save([HEADER, *rows]), rows)

    def test_a_removed_column_is_unknown(self):
        self.check(save(row[:MASK] + row[MASK + 1:] for row in [HEADER, *ROWS]), with_mask(""))

    def test_an_address_outside_the_code(self):
        comment = "Unrecognized code object id, physical virtual address of PC:4096"
        self.check(save([HEADER[:6], [5, 1, 2, "", comment, 2]]),
                   [["5", "1", "2", "", "", "2", "4096"]])


class Report(command.TestCase):
    def test_lanes_are_unknown_if_only_the_sparse_masks_survive(self):
        for full, lanes in [(str(2**64 - 1), "32.5"), ("1.84467E+19", "")]:
            text = save([HEADER, with_mask(full)[0], with_mask("1")[0]])
            name = self.write(text.encode(), "samples.csv")
            self.assertEqual([(row["hits"], row["lanes"]) for row in self.rows("hotspots", name)],
                             [("2", lanes)])


class BadInput(TestCase):
    def test_refusals_name_the_cause(self):
        for data, message in [
            (CLEAN.encode("utf-16"), "UTF-16"),
            (CLEAN.encode("utf-16-be"), "UTF-16"),
            ('"Kind","Dispatch_Id","Kernel_Name","Start_Timestamp"\n"KERNEL_DISPATCH",1,"k",5\n',
             "lacks a header with the columns Instruction and Sample_Timestamp"),
            ("vaddr,symbol,source,text,hits\n0x100,k,,s_endpgm,3\n", "lacks a header"),
            ("Vaddr,Instruction,Hitcount\n256,s_endpgm,3\n", "lacks the columns Sample_Timestamp"),
            (CLEAN.replace("Instruction,", "Text,", 1), "lacks the column Instruction"),
            (CLEAN.replace("Dispatch_Id", "exec_mask"), "two columns named Exec_Mask"),
            (save([line] for line in CLEAN.splitlines()), "joined in one"),
        ]:
            with self.subTest(message):
                self.check(data, [], message, 1)

    def test_another_extension_is_told_of_csv(self):
        self.assertRegex(self.run_on_file(CLEAN, "samples.xlsx").stderr, r"extension .*\bcsv\b")

    def test_the_limit_of_a_line(self):
        row = ["1", "1", "1", "s_nop 0", "", "1"]
        row[4] = "x" * (65536 - len(",".join(row)))
        self.check(save([HEADER[:6], row, row], lineterminator="\r\n"), [row, row])
        row[4] += "x"
        self.check(save([HEADER[:6], row]), [], "line 2 is longer than the limit of 64 KiB", 1)

    def test_the_limit_of_a_rows_lines(self):
        for end in ("\n", "\r\n", "\r"):
            start = f'Exec_Mask,Instruction,Note{end}1,s_nop 0,"' + end * 99
            self.assertIn("line 102: it has fewer", self.run_on_file(f'{start}"{end}1').stderr)
            self.assertIn("line 2: a quote is never", self.run_on_file(f'{start}{end}"').stderr)

    def test_a_bad_row_costs_only_itself(self):
        lines = CLEAN.splitlines()
        for line, message in [
            ('1,1,1,"s_endpgm,,1', "a quote is missing"),
            ("1,1,1,s_endpgm", "it has fewer fields"),
            (",".join(ROWS[1]), "it has more fields"),
            ("Total,,,,,,,,,11", "it has no instruction"),
            ("\0" * 20, "it has zero bytes"),
        ]:
            with self.subTest(message):
                self.check("\n".join([*lines[:2], line, *lines[2:]]), ROWS, "line 3: " + message, 1)
        self.check(CLEAN + '1,1,1,"s_end', ROWS, "line 5: a quote is never closed", 1)

    def test_random_edits_end_cleanly(self):
        generator = random.Random(6)
        for _ in range(100):
            data = bytearray(CLEAN.encode())
            for _ in range(4):
                data[generator.randrange(len(data))] = generator.choice(b'",;\r\n\0\xffE. ')
            done = self.run_on_file(data[:generator.randrange(100, len(data))])
            self.assertIn(done.returncode, [0, 1] if done.stderr else [0])


if __name__ == "__main__":
    tap.main()

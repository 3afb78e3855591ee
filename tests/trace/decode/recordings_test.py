# SPDX-License-Identifier: MIT
"""Compares what the decoder finds in traces of real GPUs with what other decoders found."""
import collections
import csv
import functools
import json
import lzma
import subprocess
import tempfile
import unittest
from pathlib import Path

import harness
import tap

TRANSCRIBE = harness.BUILD / "tests/trace/decode/transcribe"
CODE_LOAD, ROC_ENABLE = "13", "12"
STAGE_CS = "4"

# tinygrad's names for tokens, and ours. Any other is "other".
TOKEN_KINDS = {
    "LAYOUT_HEADER": "header", "TS_DELTA_SHORT": "time", "TS_WAVE_STATE": "misc", "MISC": "misc",
    "TS_DELTA_OR_MARK": "timestamp", "TIMESTAMP": "timestamp", "WAVESTART": "start",
    "WAVEEND": "end", "EVENT": "event", "EVENT_BIG": "event", "EVENT_CS": "event", "REG": "reg",
    "REG_CS": "reg_cs", "REG_CS_PRIV": "reg_cs", "INST": "inst", "TS_DELTA_S8_W3": "pc",
    "ISSUE": "issue", "VALUINST": "valu", "IMMEDIATE": "immed", "IMMEDIATE_MASK": "immed_mask",
    "WAVERDY": "ready",
}

# tinygrad's decode() reads 8 bytes after the 72-bit PC token of gfx12 but moves on by 9, unlike
# AMD's gfx12token.cpp. In this trace that loses the first byte of the instruction after the call.
# The rest reads as a time token of 13 clocks instead of its 4, so all that follows is 9 late.
MISREAD_CASE, MISREAD_SE, MISREAD_CLOCKS = "gfx1201-ops", 1, 9
MISREAD_ROW = {"wave": "0", "issue": "33028", "stall": "", "category": "SALU_FLOAT_3"}


def read_bytes(path):
    packed = path.with_name(path.name + ".xz")
    return lzma.decompress(packed.read_bytes()) if packed.exists() else path.read_bytes()


def read_table(case, name):
    rows = list(csv.DictReader(read_bytes(case / name).decode().splitlines()))
    if case.name == MISREAD_CASE and name == "waves.csv":
        rows[0]["end"] = str(int(rows[0]["end"]) - MISREAD_CLOCKS)
        rows[0]["insts"] = str(int(rows[0]["insts"]) + 1)
    if case.name == MISREAD_CASE and name == "insts.csv":
        after = [row["category"] for row in rows].index("CALL") + 1
        for row in rows[after:]:
            row["issue"] = str(int(row["issue"]) - MISREAD_CLOCKS)
        rows.insert(after, MISREAD_ROW)
    return rows


@functools.cache
def transcribe(case, mode):
    """Each line's kind, engine and values."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, file.name.removesuffix(".xz")) for file in case.glob("*.att*")]
        for path in paths:
            path.write_bytes(read_bytes(case / path.name))
        text = subprocess.check_output([TRANSCRIBE, mode, *paths], text=True, timeout=100)
    lines = []
    for kind, *values in map(str.split, text.splitlines()):
        if kind == "piece":
            se = values[0]
        lines.append((kind, se, values))
    return lines


def select(case, wanted, mode="waves"):
    return [(se, *values) for kind, se, values in transcribe(case, mode) if kind == wanted]


def wave_key(row):
    return tuple(row[key] for key in ("se", "sa", "cu", "simd", "slot", "begin", "end"))


def steps_by_wave(case):
    waves, start, steps = {}, None, []
    for kind, se, values in transcribe(case, "steps"):
        if kind == "start":
            start = values
        elif kind == "step":
            steps.append(values)
        elif kind == "wave":
            waves[(se, *values[:6])] = (start, steps)
            start, steps = None, []
    return waves


class Recordings(unittest.TestCase):
    def cases(self, wanted="waves"):
        paths = sorted(harness.reference("reference/captures").glob("gfx*/expected.json"))
        found = [(path.parent, json.loads(path.read_text())) for path in paths]
        found = [(case, facts) for case, facts in found if wanted in facts["files"]]
        self.assertTrue(found)
        return found

    def assert_same(self, got, wanted):
        """Unlike assertEqual, this stays quick when long lists differ."""
        for index, (one, other) in enumerate(zip(got, wanted)):
            if one != other:
                self.fail(f"row {index} is {one}, not {other}")
        self.assertEqual(len(got), len(wanted))

    def test_waves(self):
        for case, _ in self.cases():
            with self.subTest(case.name):
                waves = select(case, "wave")
                self.assert_same(sorted(wave[:7] for wave in waves),
                                 sorted(map(wave_key, read_table(case, "waves.csv"))))
                self.assertEqual({wave[8:] for wave in waves}, {("0", STAGE_CS)})

    def test_instruction_counts(self):
        for case, facts in self.cases():
            if facts["instructions"] is None:
                continue
            with self.subTest(case.name):
                # rocprofv2 does not count s_endpgm.
                extra = facts["oracle"] == "amd-v2"
                wanted = {wave_key(row): int(row["insts"]) + extra
                          for row in read_table(case, "waves.csv") if row["insts"]}
                # Its lone s_endpgm has no token, so only its code shows that it was traced.
                if case.name == "gfx1100-empty":
                    wanted = {}
                self.assertEqual({wave[:7]: int(wave[7]) for wave in select(case, "wave")
                                  if wave[7] != "0"}, wanted)

    def test_instruction_times(self):
        for case, facts in self.cases("insts"):
            with self.subTest(case.name):
                keys = ["issue"]
                if facts["oracle"] == "amd":
                    keys += ["stall", "duration", "category"]
                wanted = collections.defaultdict(list)
                for row in read_table(case, "insts.csv"):
                    wanted[int(row["wave"])].append([row[key] for key in keys])

                got, waves = steps_by_wave(case), read_table(case, "waves.csv")
                address = int(facts["code"]["load_address"], 0) + facts["code"]["first_vaddr"]
                for index, rows in wanted.items():
                    start, steps = got[wave_key(waves[index])]
                    self.assertEqual(start, [hex(address), "complete"])
                    self.assert_same([step[:len(keys)] for step in steps], rows)

    def test_call_goes_to_the_next_row(self):
        case = harness.reference("reference/captures") / "gfx1100-ops"
        facts = json.loads((case / "expected.json").read_text())
        rows = read_table(case, "insts.csv")
        target = rows[[row["category"] for row in rows].index("CALL") + 1]["vaddr"]
        self.assertEqual([step[5] for step in select(case, "step", "steps") if len(step) > 5],
                         [hex(int(facts["code"]["load_address"], 0) + int(target))])

    def test_occupancy(self):
        for case, _ in self.cases():
            with self.subTest(case.name):
                changes, wanted = collections.Counter(), {}
                for row in read_table(case, "waves.csv"):
                    changes[row["se"], int(row["begin"])] += 1
                    changes[row["se"], int(row["end"])] -= 1
                running = 0
                for key in sorted(changes):
                    running += changes[key]
                    wanted[key] = running
                self.assertTrue(wanted == {(se, int(time)): int(count)
                                           for se, time, count in select(case, "occupancy")})

    def test_realtime(self):
        for case, _ in self.cases("realtime"):
            with self.subTest(case.name):
                self.assert_same(select(case, "realtime"),
                                 [tuple(row.values()) for row in read_table(case, "realtime.csv")])

    def test_gfx9_realtime_follows_the_shader_clock(self):
        case = harness.reference("reference/captures") / "gfx950-torch-normal"
        (clock0, ticks0), (clock1, ticks1) = [map(int, row[1:]) for row in select(case, "realtime")]
        # The timestamp runs at 100 MHz, and the chip at up to 2.4 GHz.
        self.assertTrue(10 < (clock1 - clock0) / (ticks1 - ticks0) < 24.5)

    def test_counters(self):
        for case, _ in self.cases("perf"):
            with self.subTest(case.name):
                wanted = [tuple(row.values()) for row in read_table(case, "perf.csv")]
                self.assert_same(sorted(select(case, "counters")), sorted(wanted))

    def test_roc_markers(self):
        for case, facts in self.cases():
            markers = select(case, "marker")
            for trace in facts["traces"]:
                with self.subTest(case.name, se=trace["se"]):
                    own = [marker for marker in markers if marker[0] == str(trace["se"])]
                    self.assertEqual({f"{int(marker[5], 0)}:{marker[6]}:{marker[7]}"
                                      for marker in own if marker[1] == CODE_LOAD},
                                     set(facts["roc_markers"]))
                    self.assertEqual(any(marker[1:3] == (ROC_ENABLE, "524801") for marker in own),
                                     trace.get("has_roc_magic", False))

    def test_token_counts(self):
        for case, facts in self.cases():
            got = collections.defaultdict(collections.Counter)
            for se, kind, count in select(case, "tokens", "tokens"):
                got[int(se)][kind] += int(count) * (kind != "filler")
            for trace in filter(lambda trace: "tokens" in trace, facts["traces"]):
                with self.subTest(case.name, se=trace["se"]):
                    wanted = collections.Counter()
                    for name, count in trace["tokens"].items():
                        wanted[TOKEN_KINDS.get(name, "other")] += count
                    if (case.name, trace["se"]) == (MISREAD_CASE, MISREAD_SE):
                        wanted.update(inst=1, time=-1)
                    if facts["arch"].startswith("gfx9"):
                        del wanted["header"]
                    # tinygrad stops where fewer than 8 bytes are left.
                    self.assertEqual(wanted - got[trace["se"]], {})
                    unread = got[trace["se"]] - wanted
                    self.assertLessEqual(set(unread), {"misc", "time", "timestamp", "event"})
                    self.assertLessEqual(sum(unread.values()), 3)


if __name__ == "__main__":
    tap.main()

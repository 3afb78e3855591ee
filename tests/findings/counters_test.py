# SPDX-License-Identifier: MIT
"""Findings of AMD's counters, failed measurements, and how the text looks."""
import fcntl
import json
import os
import pty
import re
import struct
import termios

import harness
import tap
from files import formats
from files.formats import PERCENT, Record
from findings import cases

GL2C = 0x26
REQUESTS, MISSES, READS, WRITES = 0x3, 0x2b, [0x63, 0x64, 0x65, 0x66], [0x53, 0x55]
GDDR6 = 0x13
TICKS = range(1000, 11000, 1000)


class Counters(cases.TestCase):
    def rgp(self, events, asic=formats.asic_info(), name="a.rgp"):
        """Ten samples of 10 us, in which each of 16 L2 channels counts the same."""
        columns = [(GL2C, event, instance, "I", [value] * len(TICKS))
                   for event, value in events.items() for instance in range(16)]
        return self.write(formats.build_rgp(asic, formats.spm_db(TICKS, columns)), name)

    def test_cache_misses(self):
        self.assertEqual(self.findings(self.rgp({REQUESTS: 1000, MISSES: 500})), {})
        self.assert_finding(self.findings(self.rgp({REQUESTS: 1000, MISSES: 501}))["l2-misses"],
                            "medium", 49.9)
        self.assertEqual(self.findings(self.rgp({REQUESTS: 62, MISSES: 60})), {})

    def test_the_summary_leads_with_them_in_every_format(self):
        name = self.rgp({REQUESTS: 1000, MISSES: 900})
        self.assertRegex(self.gpuprof("report", name).stdout,
                         r"^Findings\n  high +The L2 cache misses often\n +whole capture: "
                         r"L2CacheHit 10 % \(below 50 %\), L2CacheRequestCount 160000")
        first = json.loads(self.gpuprof("report", name, "--format", "json").stdout)[0]
        self.assertEqual([first[key] for key in ["section", "name", "value", "min", "subject"]],
                         ["Findings", "l2-misses", 10, 50, "whole capture"])

    def test_derived_counters_of_mesa(self):
        name = self.write(formats.build_rgp(formats.asic_info(), formats.derived_db(
            TICKS, [], [Record("L2 cache hit", usage=PERCENT, values=[30] * 10),
                        Record("Memory unit stalled", usage=PERCENT, values=[60] * 10)], [])))
        self.assertEqual([(rule, row["severity"]) for rule, row in self.findings(name).items()],
                         [("memory-stall", "high"), ("l2-misses", "medium")])

    def test_bandwidth_against_the_peak(self):
        # An RX 6800 XT, of which AMD states 512 GB/s.
        asic = formats.patch(formats.asic_info(), 136, "I", 256)
        asic = formats.patch(asic, 440, "QII", 10**9, 16, GDDR6)
        quiet = dict.fromkeys(READS + WRITES, 0)

        self.assertEqual(self.findings(self.rgp({**quiet, READS[3]: 1499}, asic)), {})
        rows = self.rows("findings", self.rgp({**quiet, READS[3]: 1750}, asic))
        self.assertEqual({row["measure"]: round(float(row["value"])) for row in rows[:4]},
                         {"share of peak": 70, "ReadBandwidth": 358.4e9, "WriteBandwidth": 0,
                          "peak": 512e9})
        self.assertEqual(self.findings(self.rgp({**quiet, READS[3]: 1750})), {})

    def test_flagged_values_are_held_back(self):
        for flag, name in [
            ("simulated", self.rgp({REQUESTS: 1000, MISSES: 900},
                                   formats.asic_info(name=b"NAVI21 (simulated)"))),
            ("clamped", self.rgp({REQUESTS: 1000, MISSES: 1001}, name="b.rgp")),
        ]:
            coverage = self.coverage(name)
            self.assertRegex(coverage, "^Limits are not diagnosed, because .* 0 rules checked; "
                                       f"1 held back where values are flagged {flag}.$")
            self.assertEqual("virtual GPU" in coverage, flag == "simulated")

    def test_none_is_said_only_if_a_rule_was_checked(self):
        self.assertEqual(self.coverage(self.rgp({REQUESTS: 1000, MISSES: 1})),
                         "None. 1 rule checked.")
        self.assertRegex(self.coverage(self.rgp({REQUESTS: 62, MISSES: 60})),
                         "^Limits are not diagnosed.* 0 rules checked; 1 had too little work")

    def test_ranges_of_one_name_are_added_up(self):
        ranges = self.rows("ranges", formats.TRACED)
        row, = self.section("Costliest ranges", formats.TRACED)
        self.assertEqual((row["name"], int(row["value"]), row["count"], row["percent"]),
                         (f"dispatch {ranges[0]['name']}",
                          sum(int(one["duration_ns"]) for one in ranges), "6", "100"))
        self.assertIn("simulated", row["flags"])

    def test_zeroes_are_a_failed_measurement(self):
        name = self.rgp({REQUESTS: 0, MISSES: 0})
        for view in ["counters", "samples", "ranges"]:
            self.assert_refused(["report", name, "--view", view], 1, name, "read zero", "gating")

        text = self.gpuprof("report", name, status=1).stdout
        self.assertRegex(text, r"^Findings\n  failed +Failed measurement\n")
        self.assertNotIn("L2CacheHit", text)
        self.assertNotIn("too little", text)
        self.assertEqual(list(self.findings(name, status=1)), ["zero-counters"])
        self.assertEqual(set(self.totals(name, "--raw", status=1).values()), {"0"})

        good = self.rgp({REQUESTS: 1, MISSES: 0}, name="b.rgp")
        self.assertEqual({row["file"] for row in self.rows("counters", name, good, status=1)},
                         {good})

    def test_some_zeroes_are_a_result(self):
        self.assertEqual(self.totals(self.rgp({REQUESTS: 5, MISSES: 0}), "-c", "L2CacheMissCount"),
                         {"L2CacheMissCount": "0"})
        self.assertEqual(set(self.totals(self.rgp({MISSES: 0})).values()), {"0"})

    def on_terminal(self, name, columns=80, view=("--view", "findings"), **env):
        master, slave = pty.openpty()
        self.addCleanup(os.close, master)
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        self.gpuprof("report", name, *view, stdout=slave,
                     env={"TERM": "xterm", "NO_COLOR": "", **env})
        os.write(slave, b"\0")
        os.close(slave)
        data = b""
        while not data.endswith(b"\0"):
            data += os.read(master, 4096)
        return data[:-1].decode()

    def test_colour_and_width(self):
        name = self.rgp({REQUESTS: 1000, MISSES: 900})
        plain, coloured = self.on_terminal(name, NO_COLOR="1"), self.on_terminal(name)
        self.assertIn("\033[1;31mhigh", coloured)
        self.assertEqual(re.sub("\033[^m]*m", "", coloured), plain)
        self.assertEqual(self.on_terminal(name, TERM="dumb"), plain)
        self.assertNotIn("\033", plain + self.gpuprof("report", name, env={"TERM": "xterm"}).stdout)

        narrow = self.on_terminal(name, 50, NO_COLOR="1")
        self.assertLessEqual(max(map(len, narrow.splitlines())), 50)
        self.assertEqual(narrow.split(), plain.split())

    def test_colour_of_a_listing(self):
        name, view = harness.SOURCE / "tests/files/pc_samples.gpuprof", ("--by", "kernel")
        self.assertIn("\033[1;31m#", self.on_terminal(name, view=view))
        self.assertNotIn("\033", self.on_terminal(name, view=view, TERM="dumb"))

    def test_counters_load_no_llvm(self):
        done = self.gpuprof("report", formats.VERSION_1, env={"LD_DEBUG": "libs"})
        self.assertIn("libc.so", done.stderr)
        self.assertNotIn("LLVM", done.stderr)


if __name__ == "__main__":
    tap.main()

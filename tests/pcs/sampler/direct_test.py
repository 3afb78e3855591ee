# SPDX-License-Identifier: MIT
"""The direct route on the virtual KFD, from a runtime's calls to the report."""
import collections
import json

import harness
import tap
from tools import command

RUNTIME = harness.BUILD / "tests/pcs/sampler/kfd_runtime"
CAPTURE = "k.gpuprof"

# gfx9's numbering.
REASONS = ("no_instruction", "alu_dependency", "waitcnt", "internal", "barrier", "lost_arbitration",
           "unit_busy", "other")

# By a packet's header, its dwords that hold addresses and sizes.
VARIABLE_DWORDS = {0xc0071e00: (2, 3), 0xc0044000: (4, 5), 0xc0053c00: (2, 3, 4),
                   0xc0055000: (2, 3, 4, 5, 6), 0xc0033700: (2, 3)}


def outcome(snapshot):
    """The column of hotspots that a stochastic sample counts in."""
    return "issued_percent" if snapshot & 2 else f"stall_{REASONS[snapshot >> 7 & 7]}_percent"


def flush_buffers(trace):
    """The different buffers that swap or copy, with zeroes for their addresses and sizes."""
    buffers = set()
    for line in trace:
        dwords = [int(word, 16) for word in line.words[1:]] if line.kind == "pm4" else []
        at, headers = 0, set()
        while at < len(dwords):
            headers.add(dwords[at])
            for index in VARIABLE_DWORDS.get(dwords[at], ()):
                dwords[at + index] = 0
            at += (dwords[at] >> 16 & 0x3fff) + 2
        if headers & {0xc0071e00, 0xc0055000}:
            buffers.add(tuple(dwords))
    return buffers


class Direct(command.TestCase):
    def run_runtime(self, chip, method, interval, buffer_size=16384, waves=4000, inject=""):
        return self.run_on(chip, [RUNTIME, harness.compile_kernels(chip), "hot", CAPTURE, method,
                                  interval, buffer_size, waves],
                           radv=None, trace=True, env={"GPUPROF_SIM_INJECT": inject})

    def sample(self, *args, **options):
        """The counts that the runtime got, and the samples that the GPU made."""
        result = self.run_runtime(*args, **options)
        self.assert_clean(result)
        self.assertEqual(result.stderr, "")
        return json.loads(result.stdout), harness.trace_records(result.trace, "sample")

    def hotspots(self):
        """The rows by their offset in the kernel, whose first instruction is always hit."""
        rows = {int(row["vaddr"], 16): row for row in self.rows("hotspots", CAPTURE)}
        return {vaddr - min(rows): row for vaddr, row in rows.items()}

    def test_host_trap_gets_every_sample(self):
        for chip, xccs in ("gfx90a", 1), ("gfx942", 8):
            with self.subTest(chip):
                counts, samples = self.sample(chip, "host-trap", 1)
                self.assertEqual([counts[name] for name in ("target", "xccs", "records", "lost")],
                                 [chip, xccs, 4000, 0])
                self.assertGreater(counts["deliveries"], 4)

                rows = self.hotspots()
                self.assertEqual({offset: int(row["hits"]) for offset, row in rows.items()},
                                 collections.Counter(sample["offset"] for sample in samples))
                self.assertEqual({row["flags"] for row in rows.values()}, {"simulated"})
                lines = self.rows("hotspots", CAPTURE, "--by", "line")
                self.assertRegex(max(lines, key=lambda row: int(row["hits"]))["source"],
                                 rf"hot\.cl:{harness.hot_line()}$")

    def test_stochastic_keeps_the_stall_reasons(self):
        counts, samples = self.sample("gfx942", "stochastic", 512)
        self.assertEqual((counts["records"], counts["lost"], len(samples)), (8000, 0, 8000))

        expected = collections.Counter((sample["offset"], outcome(sample["snapshot"]))
                                       for sample in samples)
        self.assertGreaterEqual(len({column for _, column in expected}), 5)
        columns = ["issued_percent", *(f"stall_{reason}_percent" for reason in REASONS)]
        reported = collections.Counter({
            (offset, column): round(float(row[column]) * int(row["hits"]) / 100)
            for offset, row in self.hotspots().items() for column in columns})
        self.assertEqual(+reported, expected)

    def test_smallest_buffer(self):
        counts, _ = self.sample("gfx942", "host-trap", 1, buffer_size=1, waves=101)
        self.assertEqual((counts["records"], counts["lost"]), (101, 0))

    def test_lost_count_is_exact(self):
        counts, samples = self.sample("gfx942", "stochastic", 256, buffer_size=128,
                                      inject="pcs_overflow=1")
        lost = sum(sample["lost"] for sample in samples)
        self.assertGreater(lost, 0)
        self.assertEqual((counts["records"], counts["lost"]), (16000 - lost, lost))
        self.assertEqual({row["flags"] for row in self.rows("hotspots", CAPTURE)},
                         {"simulated|lost"})

    def test_joins_another_process(self):
        for interval in 0, 8:
            counts, _ = self.sample("gfx90a", "host-trap", interval, inject="other_host_trap=8")
            self.assertEqual(counts["records"], 500)

    def test_bounds_are_accepted(self):
        for method, interval in ("host-trap", 2**32 - 1), ("stochastic", 2**31):
            counts, _ = self.sample("gfx942", method, interval, waves=2)
            self.assertEqual(counts["records"], 0)

    def test_explanations(self):
        for chip, method, interval, inject, phrase in (
                ("gfx90a", "host-trap", 1, "pc_sample=ENOTTY", "not in mainline Linux"),
                ("gfx908", "host-trap", 1, "", "not supported on gfx908"),
                ("gfx90a", "stochastic", 256, "", "no stochastic sampling on gfx90a"),
                ("gfx942", "stochastic", 256, "pcs_revision=102", "needs revision 1.3"),
                ("gfx942", "host-trap", 1, "debugger=1", "debugger is attached"),
                ("gfx942", "host-trap", 2**32, "", "from 1 to 4294967295 microseconds"),
                ("gfx942", "stochastic", 256, "other_stochastic=512", "interval of 512 cycles")):
            with self.subTest(phrase):
                result = self.run_runtime(chip, method, interval, inject=inject)
                self.assertEqual((result.status, result.reports, len(result.stderr.splitlines())),
                                 (1, [], 1), result.stderr)
                self.assertIn(phrase, result.stderr)

    def test_flush_equals_stock_rocr(self):
        if not (harness.BUILD / "src/backends/hsa").exists():
            self.skipTest("needs the HSA backend")
        for chip in "gfx90a", "gfx942":
            program = harness.hsa_run(f"load={harness.compile_kernels(chip)}", "run=hot,64000")
            with self.subTest(chip):
                theirs = self.run_on(chip, [command.GPUPROF, "record", "--pc-sampling", "host-trap",
                                            "-o", f"{chip}.gpuprof", "--", *program],
                                     radv=None, trace=True)
                self.assert_clean(theirs)
                ours = flush_buffers(self.run_runtime(chip, "host-trap", 1).trace)
                self.assertEqual(len(ours), 3)
                self.assertEqual(ours, flush_buffers(theirs.trace))


tap.main()

# SPDX-License-Identifier: MIT
"""Each fuzz target on its corpus, on what once broke it, and on files cut at every chunk's edge."""
import itertools
import re
import subprocess
from pathlib import Path

import harness
import tap
from files import formats
from fuzz import corpus
from intel.files import oa
from tools import command

FINDINGS = Path(__file__).with_name("findings")

EDGES = {
    "capture": lambda data: [chunk.offset for chunk in formats.capture_chunks(data)],
    "rgp": lambda data: [chunk.offset for chunk in formats.rgp_chunks(data)],
    "record": lambda data: itertools.accumulate(8 + len(body) for _, body in oa.records(data)),
    "mdapi": lambda data: range(0, len(data), 672),
    "csv": lambda data: [match.end() for match in re.finditer(b"\n", data)],
}


class Replay(command.TestCase):
    def replay(self, target, inputs, *flags):
        """The target must survive. Returns the names of the inputs that it refused."""
        program = harness.BUILD / f"tests/fuzz/fuzz_{target}"
        if not program.exists():
            self.skipTest(f"{program.name} is not built")

        done = subprocess.run([program, *flags, *corpus.write(self.folder / target, inputs)],
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, errors="replace",
                              env=harness.environment(radv=None), timeout=300)
        verdicts = re.findall(r"^replayed .*/(.*): (\w+)$", done.stderr, re.M)
        self.assertEqual((done.returncode, len(verdicts)), (0, len(inputs)), done.stderr[-4000:])
        return [name for name, verdict in verdicts if verdict != "sound"]

    def test_the_corpus_is_sound(self):
        for target, make in corpus.SEEDS.items():
            with self.subTest(target):
                self.assertEqual(self.replay(target, make(), "--all"), [])

    def test_nothing_and_noise_are_refused(self):
        for target in corpus.SEEDS:
            with self.subTest(target):
                self.assertIn("noise", self.replay(target, {"empty": b"", "noise": b"\xff" * 99},
                                                   "--all"))

    def test_checksums_are_repaired(self):
        data = formats.VERSION_2.read_bytes()
        for chunk in formats.capture_chunks(data):
            data = formats.patch(data, chunk.offset + 8, "Q", 0)
        self.assertEqual(self.replay("capture", {"unsummed": data}, "--all"), [])

    def test_cuts_at_every_edge(self):
        """In all views and exports. cuts_test.py checks the values."""
        for target, find_edges in EDGES.items():
            with self.subTest(target):
                self.replay(target, {f"{name}-{size}": data[:size]
                                     for name, data in corpus.SEEDS[target]().items()
                                     for edge in find_edges(data)
                                     for size in range(max(edge - 1, 0), edge + 2)})

    def test_findings(self):
        for folder in sorted(FINDINGS.iterdir()):
            with self.subTest(folder.name):
                # Twice, since the harm that an input does may only show with the next.
                self.replay(folder.name, {path.name + suffix: path.read_bytes()
                                          for path in folder.iterdir() for suffix in ("", "-2")},
                            "--all")

    def test_a_trace_that_no_decoder_takes(self):
        for flags in (["--view", "waves"], ["--from", "1us"]):
            done = self.gpuprof("report", FINDINGS / "capture/trace-of-intel", *flags, status=1)
            self.assertIn("no decoder for its GPU", done.stderr)


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""The thread traces that were recorded on real GPUs, unpacked."""
import atexit
import csv
import functools
import json
import lzma
import tempfile
from pathlib import Path

import harness

UNPACKED = tempfile.TemporaryDirectory()
atexit.register(UNPACKED.cleanup)


class Case:
    def __init__(self, folder):
        self.name = folder.name
        self.facts = json.loads((folder / "expected.json").read_text())
        self.chip = self.facts["arch"]
        self.files = {file.name.removesuffix(".xz"): file for file in folder.iterdir()}
        self.engines = [self.path(name) for name in sorted(self.files) if name.endswith(".att")]
        self.elf = self.path("code.elf")
        self.load_address = int(self.facts["code"]["load_address"], 0)
        self.code = f"{self.elf}@{self.load_address:#x}"

    def path(self, name):
        file = self.files[name]
        if file.suffix != ".xz":
            return file
        plain = Path(UNPACKED.name, self.name, name)
        plain.parent.mkdir(exist_ok=True)
        plain.write_bytes(lzma.decompress(file.read_bytes()))
        return plain

    def table(self, name):
        return list(csv.DictReader(self.path(name).read_text().splitlines()))


@functools.cache
def case(name):
    return Case(harness.reference("reference/captures") / name)


def cases_with(table):
    files = sorted(harness.reference("reference/captures").glob(f"*/{table}*"))
    assert files
    return [case(file.parent.name) for file in files]

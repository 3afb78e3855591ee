# SPDX-License-Identifier: MIT
"""Small inputs that could cost the square of their size, or more, are read, and read right.

Nothing is timed. A careless reader runs out of memory or time on most, and is only slow on the
loads and dispatches.
"""
import struct

import tap
from files import formats
from files.formats import Chunk
from fuzz import inputs
from fuzz.inputs import PROGBITS, Section
from tools import command

# What src/common/capture/pc_dispatches.c multiplies its keys by.
HASH_FACTOR = 0x9e3779b97f4a7c15


def with_line_table(num_units, num_rows):
    """DWARF 4, whose units all name one table. Address 0 is on line 1 of a.c."""
    header = bytes([1, 1, 1, 0xfb, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1]) + b"\0a.c\0\0\0\0\0"
    table = struct.pack("<HI", 4, len(header)) + header + b"\1" + b"\x21" * num_rows + b"\0\1\1"
    return inputs.code_object(
        Section(".debug_abbrev", PROGBITS, bytes([1, 0x11, 0, 0x10, 0x17, 0, 0, 0])),
        Section(".debug_info", PROGBITS, struct.pack("<IHIBBI", 12, 4, 0, 8, 1, 0) * num_units),
        Section(".debug_line", PROGBITS, struct.pack("<I", len(table)) + table))


def doubling_name(depth):
    """f(A<int, int>, A<A<int, int>, A<int, int> >, ...)"""
    return "_Z1f1AIiiE" + "".join(f"S_IS{n}_S{n}_E" for n in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                  [:depth])


class Growth(inputs.TestCase):
    def report(self, data, view, *args):
        done = self.gpuprof("report", self.write(data), "--view", view, "--format", "csv", *args,
                            env={"GPUPROF_LLVM": "none"})
        return command.parse_csv(done.stdout), done.stderr

    def test_counters_that_double(self):
        self.put("in", "C0 = Waves\n" + "".join(f"C{n + 1} = C{n} + C{n}\n" for n in range(60)))
        totals = self.totals(formats.VERSION_2, "--counter-file", "in", "-c", "C0,C60")
        self.assertEqual(float(totals["C60"]), float(totals["C0"]) * 2**60)

    def test_passes_that_are_only_counted(self):
        formula = "+".join(f"GL2C:{n // 16}@{n % 16}" for n in range(3000))
        texts = {formats.CATALOG: f"X = {formula}".encode(), formats.COUNTERS: b"X"}
        first = inputs.first_of(inputs.PASSES, inputs.RANGE)
        rows, messages = self.report(inputs.capture(
            [chunk._replace(data=texts.get(chunk.type, chunk.data))
             for chunk in inputs.chunks_of(inputs.PASSES)[:6]]
            + [first._replace(data=formats.patch(first.data, 80, "I", 1024))]), "counters")
        self.assertEqual([(row["counter"], row["value"]) for row in rows], [("X", "")])
        self.assertIn("1 of its 1024 passes", messages)

    def test_loads_from_the_top_down(self):
        count = 20_000
        loads = [inputs.load_chunk(2 + n, 2 + count - n << 12) for n in range(count)]
        rows, _ = self.report(inputs.sampled(inputs.with_symbol("f"), loads), "samples")
        self.assertEqual([(row["symbol"], row["vaddr"]) for row in rows], [("f", "0x0")])

    def test_dispatches_whose_keys_collide(self):
        step = pow(HASH_FACTOR, -1, 2**64)
        dispatches = [Chunk(inputs.DISPATCH, 0, struct.pack(
            "<16x4Q2I24x", n, n + 7, 0, 0x1000, *divmod(n * step % 2**64, 2**32)))
            for n in range(20_000)]
        rows, _ = self.report(inputs.sampled(inputs.code_object(), dispatches), "samples")
        self.assertEqual(command.column(rows, "dispatch"), ["7"])

    def test_notes_that_share_their_bytes(self):
        metadata = struct.pack(">BI", 0xdd, 999_999) + bytes(999_999)
        note = struct.pack("<3I8s", 7, len(metadata), 32, b"AMDGPU") + metadata
        elf = inputs.code_object(Section(".note", inputs.NOTE, note),
                                 *[Section(".note", inputs.NOTE, None)] * 20_000)
        self.assertEqual(self.report(inputs.rgp_with_code(elf, 1), "waves")[0],
                         self.rows("waves", formats.TRACED))

    def test_units_that_share_their_lines(self):
        rows, messages = self.report(inputs.sampled(with_line_table(1, 20_000)), "samples")
        if "libdw" in messages or not rows[0]["source"]:
            self.skipTest("needs libdw")
        self.assertEqual(command.column(rows, "source"), ["a.c:1"])

        rows, messages = self.report(inputs.sampled(with_line_table(2000, 20_000)), "samples")
        self.assertEqual(command.column(rows, "source"), [""])
        self.assertIn("one for each of its bytes", messages)

    def test_names_that_double(self):
        rows, _ = self.report(inputs.sampled(inputs.with_symbol(doubling_name(5))), "samples")
        self.assertEqual(rows[0]["symbol"].count("A<int, int>"), 2**6 - 1)

        name = doubling_name(36)
        rows, messages = self.report(inputs.sampled(inputs.with_symbol(name)), "samples")
        self.assertEqual(command.column(rows, "symbol"), [name])
        self.assertIn("more than 256 KiB", messages)


if __name__ == "__main__":
    tap.main()

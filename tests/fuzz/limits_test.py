# SPDX-License-Identifier: MIT
"""An input just past each limit of a parser in docs/safety.md is refused with that limit."""
import collections
import struct
import zlib

import tap
from files import formats
from files.formats import Chunk, Record
from fuzz import corpus, inputs
from fuzz.inputs import MIB, Section, Sparse, counter_xml, metrics_xml, patched, repeat, set_xml
from intel.files import oa

GIB = 1 << 30
CSV_HEADER = "Exec_Mask,Instruction\n"

# The last word of a command is the name of its input.
COUNTER_FILE = "counters --chip navi21 --counter-file in"
METRICS = "counters --chip tgl --metrics in"
CAPTURE = "report --view counters in"
CSV = "report --view samples in.csv"
CODE = f"report {formats.TRACED} --view waves --code in"

Limit = collections.namedtuple("Limit", "phrase command make")


def sets(count):
    return f"<metrics>{repeat(set_xml(counter_xml('C%'), 'S%'), count)}</metrics>"


def chain(length):
    return "".join(f"C{n} = C{n + 1}\n" for n in range(length)) + f"C{length} = 1\n"


def equation_chain(length):
    return metrics_xml("".join(counter_xml(f"C{n}", f"$C{n + 1}") for n in range(length))
                       + counter_xml(f"C{length}"))


def huge_chunk():
    head = struct.pack("<4sIQI", b"GPCK", formats.CATALOG, 0, 2 * GIB)
    head += struct.pack("<I", formats.xxhash.XXH32(head, len(head), 0))
    return Sparse(inputs.capture([]) + head, 16 + len(head) + 2 * GIB)


def long_catalog():
    return oa.head() + oa.record(0x47500002, b"#" * 32768) * 129


def rgp(*chunks):
    return formats.build_rgp(formats.asic_info(), *chunks)


def sparse_rgp(chunk, size_B):
    """Its last chunk goes on up to this size."""
    return Sparse(rgp(formats.patch(chunk, 8, "I", size_B)), len(rgp()) + size_B)


def derived(groups=(), counters=()):
    return rgp(formats.derived_db([], groups, list(counters), []))


def with_counters(count):
    return inputs.edited(formats.VERSION_2, {
        formats.CATALOG: lambda _: ("[all]\n" + repeat("C% = GL2C:3\n", count)).encode(),
        formats.COUNTERS: lambda _: b"all"})


def announcements(count):
    """A gfx9 trace in which ROCm's markers load so many code objects."""
    words = [word for n in range(count) for word in (0x204, n << 12, 0x004, n + 1 << 2)]
    return corpus.GFX9[:8] + formats.pack("Q", [word << 32 | 0xc3428002 for word in words])


def packed(name, head, flags=0):
    return inputs.code_object(Section(name, inputs.PROGBITS, head + zlib.compress(bytes(MIB)),
                                      flags))


LIMITS = {
    "counter file": Limit("at most 1048576 bytes", COUNTER_FILE, lambda: Sparse(b"", 64 * GIB)),
    "files": Limit("at most 32 files", COUNTER_FILE, lambda: "A = 1\n---\n" * 32),
    "counters": Limit("at most 4096 counters", COUNTER_FILE, lambda: repeat("C% = 1\n", 4097)),
    "counter's name": Limit("at most 1024 bytes", COUNTER_FILE, lambda: "A" * 1025 + " = 1"),
    "group's name": Limit("at most 1024 bytes", COUNTER_FILE, lambda: f"[{'A' * 1025}]\nA = 1"),
    "parentheses": Limit("than 64 deep", COUNTER_FILE, lambda: f"A = {'(' * 65}1{')' * 65}"),
    "functions": Limit("than 64 deep", COUNTER_FILE, lambda: "A = " + "trunc(" * 100_000),
    "references": Limit("than 64 deep", COUNTER_FILE, lambda: chain(65)),
    "terms": Limit("16384 different terms", COUNTER_FILE, lambda: "A = $ns" + "+$ns" * 16384),

    "metrics file": Limit("at most 64 MiB", METRICS, lambda: Sparse(b"<metrics>", 64 * MIB + 1)),
    "sets": Limit("at most 2048 sets", METRICS, lambda: sets(2049)),
    "set's counters": Limit("at most 1024 counters", METRICS,
                            lambda: metrics_xml(repeat(counter_xml("C%"), 1025))),
    "set's formulas": Limit("at most 32768 bytes", METRICS, lambda: metrics_xml(
        repeat(counter_xml("C%", "A 7 READ" + " 1 OR" * 8), 16))),
    "doubling equation": Limit("past 32768 bytes", METRICS, lambda: metrics_xml(
        counter_xml(equation="A 7 READ" + " 1 OR" * 60))),
    "equation": Limit("at most 4096 bytes", METRICS,
                      lambda: metrics_xml(counter_xml(equation="1".ljust(4097)))),
    "operands": Limit("more than 64 values", METRICS,
                      lambda: metrics_xml(counter_xml(equation="1 " * 65 + "UADD " * 64))),
    "equations' references": Limit("than 64 deep", METRICS, lambda: equation_chain(65)),
    "symbol": Limit("up to 255 letters", METRICS, lambda: metrics_xml(counter_xml("C" * 256))),
    "elements": Limit("than 64 deep", METRICS, lambda: "<metrics>" + "<a>" * 64),
    "entities": Limit("no DTD", METRICS, lambda: "<!DOCTYPE metrics [<!ENTITY e0 'e'>" + "".join(
        f"<!ENTITY e{n + 1} '{f'&e{n};' * 9}'>" for n in range(12)) + "]>" + metrics_xml("&e12;")),
    "planned passes": Limit("1024", f"plan --chip tgl --per frame -c {repeat('S%', 1025, ',')} "
                            "--metrics in", lambda: sets(1025)),

    "chunk": Limit("limit of 4 MiB", CAPTURE, huge_chunk),
    "signals": Limit("limit of 16384 signals", CAPTURE,
                     lambda: patched(formats.VERSION_2, formats.LAYOUT, 24, "I", 16385)),
    "passes": Limit("limit of 1024 passes", CAPTURE,
                    lambda: patched(inputs.PASSES, inputs.PASS, 4, "I", 1025)),
    "report": Limit("limit of 1024 bytes", CAPTURE,
                    lambda: patched(oa.STREAM, formats.LAYOUT, 12, "I", 1025)),
    "engines": Limit("limit of 256", CAPTURE,
                     lambda: patched(formats.TRACED, corpus.TRACE, 68, "I", 256)),
    "stored code": Limit("limit of 1 GiB", CAPTURE,
                         lambda: patched(formats.TRACED, corpus.CODE, 8, "Q", GIB + 4097)),
    "code's name": Limit("limit of 4096 bytes", CAPTURE, lambda: inputs.capture(
        [Chunk(corpus.CODE, 0, struct.pack("<QQ24xI4x", 0, 4097, 4097) + b"a" * 4097)])),
    "sampled GPUs": Limit("limit of 1024", "report --view ranges in",
                          lambda: patched(inputs.PC_SAMPLES, inputs.SOURCE, 0, "I", 1024)),
    ".record's catalog": Limit("limit of 4 MiB", CAPTURE, long_catalog),

    ".rgp's chunk": Limit("at most 2 GiB", CAPTURE,
                          lambda: rgp(formats.patch(formats.asic_info(), 8, "I", 2 * GIB))),
    ".rgp's signals": Limit("limit is 16384", CAPTURE,
                            lambda: rgp(formats.patch(formats.spm_db([], []), 28, "I", 16385))),
    ".rgp's engines": Limit("limit of 256", CAPTURE, lambda: rgp(
        formats.rgp_chunk(inputs.SQTT_DESC, (0, 2), struct.pack("<I12x", 256)))),
    ".rgp's code": Limit("limit of 1 GiB", CAPTURE, lambda: sparse_rgp(
        inputs.rgp_table(inputs.CODE_OBJECTS, 0, 1, struct.pack("<I", GIB + 4)), GIB + 40)),
    "reloaded code": Limit("limit of 256 MiB", "report --view hotspots in",
                           lambda: inputs.rgp_with_code(inputs.code_object(text=bytes(MIB)), 257)),
    "derived counters": Limit("over 2048", CAPTURE, lambda: derived(counters=[Record("C")] * 2049)),
    "derived groups": Limit("over 2048", CAPTURE, lambda: derived([Record("G")] * 2049)),
    "derived texts": Limit("exceed 8 MiB", CAPTURE, lambda: derived([Record("G", "a" * 8 * MIB)])),
    "exported counters": Limit("takes 2046", "export -o out.rgp in", lambda: with_counters(2047)),
    "exported size": Limit("2 GiB", "export -o out.rgp --chip navi31 in.att",
                           lambda: Sparse(corpus.GFX11, 2 * GIB)),

    ".att's engines": Limit("below 256", "report se0.att se256.att", lambda: corpus.GFX9),
    "announced code": Limit("limit of 16384", "report --view hotspots in.att",
                            lambda: announcements(16385)),

    "code object": Limit("limit of 1 GiB", CODE, lambda: Sparse(inputs.code_object(), GIB + 1)),
    "compressed section": Limit("64 times its size", CODE, lambda: packed(
        ".debug_info", struct.pack("<IIQQ", 1, 0, MIB, 1), inputs.COMPRESSED)),
    "GNU's compressed section": Limit("64 times its size", CODE, lambda: packed(
        ".zdebug_info", struct.pack(">4sQ", b"ZLIB", MIB))),
    "function's name": Limit("limit of 64 KiB", CODE, lambda: inputs.with_symbol("f" * 65537)),

    "row": Limit("limit of 64 KiB", CSV,
                 lambda: Sparse((CSV_HEADER + "1," + "a" * 65535).encode(), 64 * GIB)),
    "row's lines": Limit("limit of 100 lines", CSV, lambda: CSV_HEADER + '1,"' + "\n" * 100 + '"'),
    "header's line": Limit("first 100 lines", CSV, lambda: "\n" * 100 + CSV_HEADER + "1,s_nop 0"),
}


class Refused(inputs.TestCase):
    def test_each_limit(self):
        for name, limit in LIMITS.items():
            with self.subTest(name):
                words = limit.command.split()
                self.put(words[-1], limit.make())
                self.assertIn(limit.phrase, self.gpuprof(*words, status=(1, 2)).stderr)
                self.assertFalse((self.folder / "out.rgp").exists())

    def test_the_files_under_a_folder(self):
        (self.folder / "in").mkdir()
        (self.folder / "files").mkdir()
        for n in range(448):
            (self.folder / f"files/{n}").touch()
            (self.folder / f"in/{n}").symlink_to("../files")
        self.assert_refused(METRICS.split(), 1, "more than 200000 files")


if __name__ == "__main__":
    tap.main()

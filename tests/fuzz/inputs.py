# SPDX-License-Identifier: MIT
"""Builds inputs with any number of a thing, and runs the command on them with capped memory."""
import collections
import functools
import resource
import struct

from files import formats
from files.formats import Chunk
from fuzz import corpus
from tools import command

MIB = 1 << 20
ADDRESS_SPACE_B = 512 * MIB

PASS, RANGE, SOURCE, LOAD, UNLOAD, DISPATCH, RECORDS = range(16, 23)
SQTT_DESC, CODE_OBJECTS, LOADER_EVENTS = 1, 9, 10
PROGBITS, SYMTAB, STRTAB, NOTE = 1, 2, 3, 7
EXECUTABLE, COMPRESSED = 6, 0x800

PASSES = corpus.STORED / "passes.gpuprof"
PC_SAMPLES = corpus.STORED / "pc_samples.gpuprof"

# A file that opens with these bytes, and has a hole up to its size.
Sparse = collections.namedtuple("Sparse", "head size_B")
# Without data, it has the bytes of the section before it.
Section = collections.namedtuple("Section", "name type data flags link", defaults=[0, 0])


def chunks_of(path):
    return formats.capture_chunks(path.read_bytes())


def first_of(path, kind):
    return next(chunk for chunk in chunks_of(path) if chunk.type == kind)


def capture(chunks):
    return formats.build_capture([], 2) + b"".join(
        formats.build_capture([chunk], 2)[16:] for chunk in chunks)


def edited(path, edits):
    """A stored capture, with the payloads of each given type passed through a function."""
    return capture(chunk._replace(data=edits.get(chunk.type, bytes)(chunk.data))
                   for chunk in chunks_of(path))


def patched(path, kind, *field):
    return edited(path, {kind: lambda data: formats.patch(data, *field)})


def repeat(pattern, count, separator=""):
    """Each copy has its number in the place of a %."""
    return separator.join(pattern.replace("%", str(n)) for n in range(count))


def counter_xml(name="C", equation="A 7 READ", more=""):
    return f'<counter symbol_name="{name}" data_type="uint64" equation="{equation}" {more}/>'


def set_xml(contents, name="S"):
    return (f'<set symbol_name="{name}" hw_config_guid="01234567-89ab-cdef-0123-456789abcdef">'
            f"{contents}</set>")


def metrics_xml(contents):
    return f"<metrics>{set_xml(contents)}</metrics>"


def code_object(*sections, text=bytes(512)):
    """A linked ELF file for gfx90a. Its code is at address 0, and the sections count from 3."""
    sections = [Section(".text", PROGBITS, text, EXECUTABLE), *sections]
    names = "".join(f"{name}\0" for name in ["", *dict.fromkeys(s.name for s in sections)]).encode()
    body, headers = bytearray(64), [bytes(64)]
    for name, kind, data, flags, link in [Section("", STRTAB, names), *sections]:
        if data is not None:
            body += bytes(-len(body) % 8)
            place = len(body), len(data)
            body += data
        headers.append(struct.pack("<IIQQQQIIQQ", names.index(f"\0{name}\0".encode()) + 1 if name
                                   else 0, kind, flags, 0, *place, link, 0, 4, 0))
    body += bytes(-len(body) % 8)
    struct.pack_into("<4s5B7xHHIQQQI6H", body, 0, b"\x7fELF", 2, 1, 1, 64, 3, 3, 224, 1, 0, 0,
                     len(body), 0x3f, 64, 0, 0, 64, len(headers), 1)
    return bytes(body) + b"".join(headers)


def with_symbol(name):
    return code_object(Section(".strtab", STRTAB, f"\0{name}\0".encode()),
                       Section(".symtab", SYMTAB, struct.pack("<IBBHQQ", 1, 0x12, 0, 2, 0, 512),
                               link=3))


def sampled(elf, events=()):
    """A capture with one PC sample, at the start of this code, which follows the events."""
    source = first_of(PC_SAMPLES, SOURCE)
    history = formats.patch(source.data, 16, "Q", sum(event.type == DISPATCH for event in events))
    return capture([
        source, Chunk(corpus.CODE, 0, struct.pack("<QQ16xI12x", 0, len(elf), 0) + elf),
        load_chunk(1, 0x1000), *events,
        Chunk(RECORDS, 0, history + struct.pack("<QQQ48x", 0, 0x1000, 1)),
        Chunk(formats.END, 0, struct.pack("<Q8x", 1))])


def load_chunk(number, address):
    return Chunk(LOAD, 0, struct.pack("<24x4Q8x", number, address, address, 512))


def rgp_table(kind, record_size, count, records):
    return formats.rgp_chunk(kind, (int(kind == LOADER_EVENTS), 0),
                             struct.pack("<4I", 0, 0, record_size, count) + records)


def rgp_with_code(elf, num_loads):
    """The stored trace, with this code in the place of its own."""
    digest = formats.xxhash.XXH64(elf, len(elf), 0)
    events = b"".join(struct.pack("<8x4Q", n << 24, digest, digest, 0) for n in range(num_loads))
    own = {CODE_OBJECTS: rgp_table(CODE_OBJECTS, 0, 1, struct.pack("<I", len(elf)) + elf),
           LOADER_EVENTS: rgp_table(LOADER_EVENTS, 40, num_loads, events)}
    chunks = formats.rgp_chunks(corpus.export(formats.TRACED, ".rgp"))
    return formats.build_rgp(*(bytes(chunk.data) if chunk.type not in own else
                               formats.rgp_chunk(255, (0, 0), chunk.data[16:]) for chunk in chunks),
                             *own.values())


@functools.cache
def has_sanitizer():
    """One reserves terabytes of addresses."""
    program = command.GPUPROF.read_bytes()
    return any(name in program for name in (b"__asan_init", b"__tsan_init", b"__ubsan_handle"))


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE_B, ADDRESS_SPACE_B))


class TestCase(command.TestCase):
    def put(self, name, content):
        with open(self.folder / name, "wb") as file:
            if isinstance(content, Sparse):
                file.write(content.head)
                file.truncate(content.size_B)
            else:
                file.write(content.encode() if isinstance(content, str) else content)

    def gpuprof(self, *args, **options):
        return super().gpuprof(*args, preexec_fn=None if has_sanitizer() else cap_memory, **options)

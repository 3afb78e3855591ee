# SPDX-License-Identifier: MIT
"""Both file formats as docs/formats.md gives them, apart from the product's code."""
import collections
import ctypes
import ctypes.util
import struct
from pathlib import Path

# Three jobs of four samples, from the virtual gfx1100, with two counters of a user's own.
VERSION_1 = Path(__file__).with_name("version1.gpuprof")
# The same chunks, with the checksums of version 2.
VERSION_2 = Path(__file__).with_name("version2.gpuprof")
# Two jobs with dispatches of 1, 2 and 3 groups, traced and sampled on the virtual navi21.
TRACED = Path(__file__).with_name("traced.gpuprof")

PROGRAM, CHIP, CATALOG, COUNTERS, LAYOUT, SAMPLES, GAP, END = range(1, 9)
ASIC_INFO, SPM_DB, DERIVED_DB = 0, 8, 128
PERCENT, CYCLES, BYTES, ITEMS = 1, 2, 4, 5
BLOCKS = {6: "SQ", 0x26: "GL2C", 0x31: "SQ_WGP"}

# `data` is a .gpuprof chunk's payload, or all of an .rgp chunk.
Chunk = collections.namedtuple("Chunk", "type offset data version", defaults=[None])
Record = collections.namedtuple("Record", "name description usage members values",
                                defaults=["", 0, (), ()])

xxhash = ctypes.CDLL(ctypes.util.find_library("xxhash"))
xxhash.XXH32.restype = ctypes.c_uint32
xxhash.XXH32.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint32]
xxhash.XXH64.restype = ctypes.c_uint64
xxhash.XXH64.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
xxhash.XXH3_64bits_withSeed.restype = ctypes.c_uint64
xxhash.XXH3_64bits_withSeed.argtypes = xxhash.XXH64.argtypes
PAYLOAD_HASHES = {1: xxhash.XXH64, 2: xxhash.XXH3_64bits_withSeed}


def patch(data, offset, layout, *values):
    data = bytearray(data)
    struct.pack_into("<" + layout, data, offset, *values)
    return bytes(data)


def capture_chunks(data):
    chunks, offset = [], 16
    while offset < len(data):
        kind, size = struct.unpack_from("<4xI8xI", data, offset)
        chunks.append(Chunk(kind, offset, data[offset + 24:offset + 24 + size]))
        offset += 24 + size
    return chunks


def build_capture(chunks, version=1):
    data = b"GPUPROF\0" + struct.pack("<II", version, 0)
    for chunk in chunks:
        size = len(chunk.data)
        checksum = PAYLOAD_HASHES[version](chunk.data, size, 0)
        head = struct.pack("<4sIQI", b"GPCK", chunk.type, checksum, size)
        data += head + struct.pack("<I", xxhash.XXH32(head, len(head), 0)) + chunk.data
    return data


def stored_chunks():
    return capture_chunks(VERSION_1.read_bytes())


def edit_capture(edits):
    """The stored capture, with the payloads of each given type passed through a function."""
    return build_capture(chunk._replace(data=edits.get(chunk.type, bytes)(chunk.data))
                         for chunk in stored_chunks())


def capture_columns(chunks):
    """The raw values by column name."""
    layout = next(chunk.data for chunk in chunks if chunk.type == LAYOUT)
    size, = struct.unpack_from("<I", layout, 12)
    samples = [chunk.data[start:start + size] for chunk in chunks if chunk.type == SAMPLES
               for start in range(80, len(chunk.data), size)]
    return {
        f"{block.rstrip(bytes(1)).decode()}:{event:#x}@{instance}":
        [int.from_bytes(sample[low:low + low_size] + sample[high:high + high_size], "little")
         for sample in samples]
        for block, event, instance, low, high, low_size, high_size
        in struct.iter_unpack("<16s4I2B2x", layout[32:])}


def rgp_chunks(data):
    chunks, (offset,) = [], struct.unpack_from("<I", data, 16)
    while offset < len(data):
        kind, minor, major, size = struct.unpack_from("<B3xHHi", data, offset)
        chunks.append(Chunk(kind, offset, data[offset:offset + size], (major, minor)))
        offset += size
    assert offset == len(data)
    return chunks


def rgp_chunk(kind, version, body):
    return struct.pack("<B3xHHi4x", kind, version[1], version[0], 16 + len(body)) + body


def build_rgp(*chunks):
    return struct.pack("<5I36x", 0x50303042, 1, 6, 0, 56) + b"".join(chunks)


def asic_info(level=9, device=0x73bf, name=b"NAVI21"):
    data = rgp_chunk(ASIC_INFO, (0, 5), bytes(752))
    for field in [(40, "I", device), (56, "I", 4), (96, "I", level), (152, "256s", name),
                  (424, "Q", 100_000_000), (460, "8H", *[0x3ff] * 8)]:
        data = patch(data, *field)
    return data


def pack(code, values):
    return struct.pack(f"<{len(values)}{code}", *values)


def spm_db(timestamps, counters, version=(2, 0)):
    """Each counter is (block, event, instance, struct code, values)."""
    new = version[0] == 2
    infos, values = b"", b""
    for block, event, instance, code, column in counters:
        offset = 8 * len(timestamps) + (20 if new else 16) * len(counters) + len(values)
        infos += pack("I", [block, instance, event, offset, struct.calcsize(code)] if new
                      else [block, instance, offset, event])
        values += pack(code, column)
    counts = [len(timestamps), len(counters)]
    preamble = pack("I", [0, 40, *counts, 20, 4096] if new else [0, *counts, 4096])
    return rgp_chunk(SPM_DB, version, preamble + pack("Q", timestamps) + infos + values)


def read_spm_db(data):
    """Version 2.0, as the timestamps and {column name: (size of a value, values)}."""
    preamble, samples, count, info_size = struct.unpack_from("<4I", data, 20)
    columns = {}
    for start in range(0, count * info_size, info_size):
        block, instance, event, offset, size = struct.unpack_from(
            "<5I", data, preamble + 8 * samples + start)
        values = struct.unpack_from(f"<{samples}{'HI'[size == 4]}", data, preamble + offset)
        columns[f"{BLOCKS[block]}:{event:#x}@{instance}"] = size, list(values)
    return struct.unpack_from(f"<{samples}Q", data, preamble), columns


def derived_db(timestamps, groups, counters, components):
    def record(item, *tail):
        name, description = item.name.encode(errors="surrogateescape"), item.description.encode()
        rest = name + description + pack("I", item.members)
        fixed = 16 + 4 * len(tail)
        return pack("I", [fixed + len(rest), fixed, len(name), len(description), *tail]) + rest

    counts = [len(timestamps), len(groups), len(counters), len(components)]
    return rgp_chunk(DERIVED_DB, (0, 0), b"".join([
        pack("I", [44, 0, *counts, 4096]), pack("Q", timestamps),
        *(record(group, len(group.members)) for group in groups),
        *(record(counter, len(counter.members), counter.usage) for counter in counters),
        *(record(component, component.usage) for component in components),
        *(pack("d", item.values) for item in counters + components)]))


def rgp_of_counters(columns, timestamps=(1000, 1200), asic=None):
    """An .rgp file with only derived counters: a pair of a name and its values for each."""
    counters = [Record(name, usage=ITEMS, values=values) for name, values in columns]
    return build_rgp(asic or asic_info(), derived_db(timestamps, [], counters, []))


def read_derived_db(data):
    """The timestamps, groups, counters and components."""
    offset, _, samples, *counts = struct.unpack_from("<6I", data, 16)
    timestamps = struct.unpack_from(f"<{samples}Q", data, offset)
    offset += 8 * samples
    lists = [[], [], []]
    for kind, count in enumerate(counts):
        for _ in range(count):
            size, fixed, name, description, fifth, sixth = struct.unpack_from("<5IB", data, offset)
            members, usage = [(fifth, 0), (fifth, sixth), (0, fifth)][kind]
            assert (fixed, size) == ([20, 24, 20][kind], fixed + name + description + 4 * members)
            name, description, *members = struct.unpack_from(
                f"<{name}s{description}s{members}I", data, offset + fixed)
            lists[kind].append(Record(name.decode(), description.decode(), usage, members, []))
            offset += size
    for item in lists[1] + lists[2]:
        item.values.extend(struct.unpack_from(f"<{samples}d", data, offset))
        offset += 8 * samples
    assert offset == len(data)
    return timestamps, *lists

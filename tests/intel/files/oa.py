# SPDX-License-Identifier: MIT
"""OA reports and the files that hold them, written apart from the product's code.

Sources: IGT's lib/i915/perf.c, lib/i915/perf_data.h, lib/xe/xe_oa.c and lib/xe/xe_oa_data.h.
"""
import collections
import re
import struct
import subprocess

import harness
from files import formats
from files.formats import Chunk

# From the virtual tgl, with the set Basic: a stream of three submits, and their queries.
STREAM = formats.VERSION_1.with_name("intel_stream.gpuprof")
QUERIES = formats.VERSION_1.with_name("intel_queries.gpuprof")

SET, REPORTS, CLOCKS, SPAN, RESULT = range(9, 14)
SAMPLE, REPORT_LOST, BUFFER_LOST = 1, 2, 3
VERSION, DEVICE, TOPOLOGY, CORRELATION = range(0x10000, 0x10004)

HZ = 19_200_000
IDLE = 0xffffffff
LOST = 1 << 3

# `counters` maps each name to the offsets of its bytes, lowest first.
Format = collections.namedtuple("Format", "size counters context")
Device = collections.namedtuple("Device", "pci_id format format_id xe time_factor valid_bit",
                                defaults=[False, 1, 0])


def dwords(index, count=1):
    return list(range(4 * index, 4 * (index + count)))


def b_and_c(first):
    return {f"{'BC'[n // 8]}{n % 8}": dwords(first + n) for n in range(16)}


def gen8_counters(wide, extra):
    counters = {f"A{n}": dwords(4 + n) + [160 + n] * (n in wide) for n in range(36)}
    return {"GPU_TIME": dwords(1), "GPU_CLOCK": dwords(3), **counters, **extra, **b_and_c(48)}


WIDE_HEAD = {"GPU_TIME": dwords(2, 2), "GPU_CLOCK": dwords(6, 2)}
A45 = Format(256, {"GPU_TIME": dwords(1), **{f"A{n}": dwords(3 + n) for n in range(45)},
                   **b_and_c(48)}, None)
A32 = Format(256, gen8_counters(range(32), {}), 8)
A24 = Format(256, gen8_counters([*range(4, 24), *range(28, 32)],
                                {"A36": dwords(40), "A37": dwords(46)}), 8)
MPEC = Format(128, {**WIDE_HEAD, **{f"A{n}": dwords(8 + n) for n in range(8)}, **b_and_c(16)}, 16)
PEC = Format(576, {**WIDE_HEAD, **{f"PEC{n}": dwords(8 + 2 * n, 2) for n in range(64)}}, 16)

DEVICES = {
    "hsw": Device(0x0412, A45, 5),
    "bdw": Device(0x1616, A32, 10, valid_bit=1 << 25),
    "skl": Device(0x1912, A32, 10, valid_bit=1 << 16),
    "tgl": Device(0x9a49, A32, 10),
    "tgl-xe": Device(0x9a49, A32, 4, True),
    "dg2": Device(0x56a0, A24, 12, time_factor=2),
    "mtl-xe": Device(0x7d55, A24, 6, True, 2),
    "mtl-media": Device(0x7d55, MPEC, 14, time_factor=2),
    "mtl-media-xe": Device(0x7d55, MPEC, 10, True, 2),
    "lnl": Device(0x64a0, PEC, 11, True),
}
TGL = DEVICES["tgl"]


def report(ticks, values=None, context=0x20, device=TGL):
    """The values are the true ones, of which the report keeps the low bits."""
    data = bytearray(device.format.size)
    values = {**(values or {}), "GPU_TIME": ticks * device.time_factor}
    for name, value in values.items():
        for index, offset in enumerate(device.format.counters[name]):
            data[offset] = value >> 8 * index & 0xff

    # Where there is a valid bit, an idle report has a stale id.
    stale = context == IDLE and device.valid_bit
    struct.pack_into("<I", data, 0, 1 << 19 | (0 if stale else device.valid_bit))
    if device.format.context:
        struct.pack_into("<I", data, device.format.context, 0x20 if stale else context)
    return bytes(data)


def steady(ticks, context=0x20):
    """A report of a GPU that runs 50 clocks and starts 3 compute threads in each tick."""
    return report(ticks, {"GPU_CLOCK": 50 * ticks, "A4": 3 * ticks}, context)


def cpu_ns(ticks):
    return 10**12 + ticks * 10**9 // HZ % 2**60


def record(code, payload=b"", device=TGL):
    if device.xe and code >= VERSION:
        code += 4 - VERSION
    return struct.pack("<IHH", code, 0, 8 + len(payload)) + payload


def sample(ticks, context=0x20):
    return record(SAMPLE, steady(ticks, context))


def correlation(ticks, device=TGL, ns=None):
    return record(CORRELATION, struct.pack("<QQ", ns or cpu_ns(ticks), ticks % 2**36), device)


def head(device=TGL, name="Unheard", guid="", hz=HZ):
    """The first three records, for a chip of two subslices with eight EUs each."""
    info = struct.pack("<Q7I256s40sI", hz, device.pci_id, 3, 300_000_000, 1_300_000_000, 0, 0,
                       device.format_id, name.encode(), guid.encode(), 0)
    topology = struct.pack("<8H4B4x", 0, 1, 2, 8, 1, 1, 2, 1, 1, 3, 0xff, 0xff)
    return b"".join(record(*parts, device) for parts in
                    [(VERSION, struct.pack("<II", 1, 0)), (DEVICE, info), (TOPOLOGY, topology)])


def records(data):
    """The code and payload of each record."""
    offset = 0
    while offset < len(data):
        code, _, size = struct.unpack_from("<IHH", data, offset)
        yield code, data[offset + 8:offset + size]
        offset += size


def reports_chunk(reports, flags=0, starts_run=False):
    return Chunk(REPORTS, 0, struct.pack("<4I", flags, starts_run, len(reports), 0)
                 + b"".join(reports))


def run_chunk(ticks, flags=0, starts_run=True):
    return reports_chunk([steady(tick) for tick in ticks], flags, starts_run)


def clocks_chunk(ticks):
    return Chunk(CLOCKS, 0, struct.pack("<QQ", cpu_ns(ticks), ticks % 2**36))


def span_chunk(frame, submit, begin, end):
    return Chunk(SPAN, 0, struct.pack("<QQIIQQ", frame, submit, 0, 0, begin % 2**36, end % 2**36))


def capture(*chunks):
    """A .gpuprof file with the description of STREAM, and these chunks."""
    preamble = [chunk for chunk in formats.capture_chunks(STREAM.read_bytes())
                if chunk.type <= formats.LAYOUT or chunk.type == SET]
    count = sum(struct.unpack_from("<I", chunk.data, 8)[0]
                for chunk in chunks if chunk.type == REPORTS)
    end = Chunk(formats.END, 0, struct.pack("<QII", count, 0, 0))
    return formats.build_capture([*preamble, *chunks, end])


def igt_samples(text):
    """The values of each pair of reports, from what `i915-perf-reader -c all -r` prints."""
    return [dict(re.findall(r"(\S+): (\S+)", block))
            for block in re.findall(r"^ report\d+ = .*\n((?:   .*\n)*)", text, re.M)]


def run_igt(path):
    return subprocess.run([harness.require_program("i915-perf-reader"), "-c", "all", "-r", path],
                          capture_output=True, text=True, check=True, timeout=60).stdout

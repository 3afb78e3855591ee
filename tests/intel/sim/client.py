# SPDX-License-Identifier: MIT
"""A client of i915 and one of xe, with the same methods. Failed calls raise OSError.

The layouts are those of Linux's include/uapi/drm/{i915,xe}_drm.h.
"""
import collections
import ctypes
import errno
import fcntl
import mmap
import os
import struct
import time

GUID = "01234567-89ab-cdef-0123-456789abcdef"

# The one buffer: commands, then what they write.
BUFFER_B = 0x10000
ADDRESS = 0x100000
DATA = ADDRESS + 0x8000

ENABLE, DISABLE, CONFIG, STATUS = (ord("i") << 8 | number for number in range(4))
BATCH_END = 0x0a << 23

Chip = collections.namedtuple("Chip", "ip format timestamp_hz eus")
CHIPS = {
    "hsw": Chip(750, 5, 12500000, 20),
    "bdw": Chip(800, 10, 12500000, 24),
    "skl": Chip(900, 10, 12000000, 24),
    "icl": Chip(1100, 10, 12000000, 64),
    "tgl": Chip(1200, 10, 19200000, 96),
    "dg2": Chip(1255, 12, 19200000, 512),
    "mtl": Chip(1270, 12, 19200000, 64),
    "tgl-xe": Chip(1200, 0x500, 19200000, 96),
    "lnl": Chip(2004, 0x10105, 19200000, 64),
    "bmg": Chip(2001, 0x10105, 19200000, 160),
    "ptl": Chip(3000, 0x10105, 19200000, 96),
}

# `a` are the low halves of the A counters, or the PEC counters; `bc` are B0 to C7.
Report = collections.namedtuple("Report", "id time context clock a bc")

libc = ctypes.CDLL(None, use_errno=True)


def ioctl(fd, request, argument):
    result = libc.ioctl(fd, ctypes.c_ulong(request), argument)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


class Client:
    def __init__(self, chip):
        self.chip = CHIPS[chip]
        self.report_B = 576 if self.chip.ip >= 2000 else 256
        self.fd = os.open("/dev/dri/renderD128", os.O_RDWR)
        self.kept = []

    def keep(self, data):
        """The address of a lasting copy."""
        self.kept.append(ctypes.create_string_buffer(data, len(data)))
        return ctypes.addressof(self.kept[-1])

    def call(self, number, layout, *values):
        """Returns the result, then the fields."""
        size_B = struct.calcsize(layout)
        address = self.keep(struct.pack(layout, *values))
        result = ioctl(self.fd, 3 << 30 | size_B << 16 | ord("d") << 8 | number,
                       ctypes.c_void_p(address))
        return result, *struct.unpack(layout, ctypes.string_at(address, size_B))

    def keep_pairs(self, pairs, layout):
        return self.keep(b"".join(struct.pack(layout, *pair) for pair in pairs))

    def usual_registers(self):
        """A mux register, or on Xe2 the selects that make PEC 0 and 4 busy clocks and groups."""
        return {0x13000: 0x5a00, 0x13020: 0x1801} if self.chip.ip >= 2000 else {0x9888: 1}

    def decode(self, data):
        if self.chip.ip >= 2000:
            words = struct.unpack_from("<68Q", data)
            return Report(*words[:4], words[4:], ())
        words = struct.unpack_from("<64I", data)
        if self.chip.ip == 750:
            return Report(*words[:2], None, words[58], words[3:48], words[48:])
        return Report(*words[:4], words[4:41] + words[46:47], words[48:])

    def address(self, address):
        return [address] if self.chip.ip == 750 else [address, 0]

    def mi(self, opcode, *operands):
        return [opcode << 23 | len(operands) - 1, *operands]

    def report_counters(self, offset_B, report_id=1):
        return self.mi(0x28, *self.address(DATA + offset_B), report_id)

    def store_register(self, register, offset_B):
        return self.mi(0x24, register, *self.address(DATA + offset_B))

    def dispatch(self, groups, threads):
        """A walker for groups x 2 x 3 groups."""
        ip = self.chip.ip
        if ip >= 1255:
            size, fields = 39 + (ip >= 2000), {7: groups, 8: 2, 9: 3, 23 + (ip >= 2000): threads}
        elif ip >= 800:
            size, fields = 15, {7: groups, 10: 2, 12: 3, 4: threads - 1}
        else:
            size, fields = 11, {4: groups, 6: 2, 8: 3, 2: threads - 1}
        fields[0] = (0x72080000 if ip >= 1255 else 0x71050000) | size - 2
        return [fields.get(index, 0) for index in range(size)]

    def run(self, context, dwords):
        """Executes commands, and returns the bytes at DATA."""
        struct.pack_into(f"<{len(dwords) + 1}I", self.memory, 0, *dwords, BATCH_END)
        self.submit(context)
        return self.memory[DATA - ADDRESS:]

    def read_until(self, stream, is_enough):
        """Reads a blocking stream until is_enough(reports, losses), and returns those."""
        reports, losses = [], []
        while not is_enough(reports, losses):
            self.read(stream, reports, losses)
        return reports, losses


class I915(Client):
    SYSCTL = "/proc/sys/dev/i915/perf_stream_paranoid"
    MAX_FREQUENCY = "/sys/class/drm/card0/gt_max_freq_mhz"

    def __init__(self, chip):
        super().__init__(chip)
        self.handle = self.call(0x5b, "<QI4x", BUFFER_B, 0)[2]
        offset_B = self.call(0x64, "<I4x3Q", self.handle, 0, 2, 0)[2]
        self.memory = mmap.mmap(self.fd, BUFFER_B, offset=offset_B)

    def create_context(self):
        return self.call(0x6d, "<I4x", 0)[1]

    def submit(self, context):
        pinned = self.keep(struct.pack("<I20xQQ16x", self.handle, ADDRESS, 1 << 4))
        self.call(0x69, "<QI28xQQQ", pinned, 1, 0, context, 0)
        self.call(0x6c, "<I4xq", self.handle, -1)

    def timestamp(self):
        return self.call(0x71, "<QQ", 0x2358 | 1, 0)[2]

    def add_config(self, guid=GUID, mux=None, flex=None, boolean=None):
        lists = [self.usual_registers() if mux is None else mux, boolean or {}, flex or {}]
        return self.call(0x77, "<36s3I3Q", guid.encode(), *map(len, lists),
                         *(self.keep_pairs(pairs.items(), "<II") for pairs in lists))[0]

    def remove_config(self, config):
        self.call(0x78, "<Q", config)

    def query(self, query_id, flags, data):
        """Returns the item's length, and the data as the kernel left it."""
        address = self.keep(data)
        item = self.keep(struct.pack("<QiIQ", query_id, len(data), flags, address))
        self.call(0x79, "<IIQ", 1, 0, item)
        return ctypes.c_int32.from_address(item + 8).value, ctypes.string_at(address, len(data))

    def open_stream(self, config, exponent=10, context=None, sample=1, report_format=None):
        properties = {1: context, 2: sample, 3: config, 4: report_format or self.chip.format,
                      5: exponent}
        pairs = [pair for pair in properties.items() if pair[1] is not None]
        return self.call(0x76, "<IIQ", 0, len(pairs), self.keep_pairs(pairs, "<QQ"))[0]

    def set_config(self, stream, config):
        return ioctl(stream, CONFIG, ctypes.c_ulong(config))

    def read(self, stream, reports, losses):
        data = memoryview(os.read(stream, 1 << 20))
        while data:
            kind, size_B = struct.unpack_from("<I2xH", data)
            if kind == 1:
                reports.append(self.decode(data[8:size_B]))
            else:
                losses.append({2: "report", 3: "buffer"}[kind])
            data = data[size_B:]


class Xe(Client):
    SYSCTL = "/proc/sys/dev/xe/observation_paranoid"
    MAX_FREQUENCY = "/sys/class/drm/card0/device/tile0/gt0/freq0/max_freq"

    def __init__(self, chip):
        super().__init__(chip)
        self.vm = self.call(0x43, "<12xI16x", 0)[1]
        handle = self.call(0x41, "<8xQI8xIH22x", BUFFER_B, 1, 0, 1)[3]
        offset_B = self.call(0x42, "<8xI4xQ16x", handle, 0)[2]
        self.memory = mmap.mmap(self.fd, BUFFER_B, offset=offset_B)
        self.call(0x45, "<8xI8xI8xI12xQQ72x", self.vm, 1, handle, BUFFER_B, ADDRESS)

    def create_context(self):
        return self.call(0x46, "<8xHHI4xIQ16x", 1, 1, self.vm, 0, self.keep(bytes(8)))[4]

    def submit(self, context):
        syncobj = self.call(0xbf, "<I4x", 0)[1]
        signal = self.keep(struct.pack("<12xII28x", 1, syncobj))
        self.call(0x49, "<8xIIQQH22x", context, 1, signal, ADDRESS, 1)
        self.call(0xc3, "<QqI12x", self.keep(struct.pack("<I", syncobj)), 2**63 - 1, 1)

    def timestamp(self):
        cycles = self.keep(struct.pack("<8xi28x", time.CLOCK_MONOTONIC))
        self.call(0x40, "<8xIIQ16x", 6, 40, cycles)
        return ctypes.c_uint64.from_address(cycles + 16).value

    def observe(self, operation, address):
        return self.call(0x4b, "<16xQQ", operation, address)[0]

    def add_config(self, guid=GUID, mux=None, flex=None, boolean=None):
        mux = self.usual_registers() if mux is None else mux
        pairs = {**mux, **(boolean or {}), **(flex or {})}.items()
        return self.observe(1, self.keep(struct.pack("<8x36sIQ", guid.encode(), len(pairs),
                                                     self.keep_pairs(pairs, "<II"))))

    def remove_config(self, config):
        self.observe(2, self.keep(struct.pack("<Q", config)))

    def chain(self, properties):
        address = 0
        for key, value in properties.items():
            if value is not None:
                address = self.keep(struct.pack("<Q8xI4xQ16x", address, key, value))
        return address

    def open_stream(self, config, exponent=10, context=None, sample=1, report_format=None):
        return self.observe(0, self.chain({2: sample, 3: config, 5: exponent, 7: context,
                                           4: report_format or self.chip.format}))

    def set_config(self, stream, config):
        return ioctl(stream, CONFIG, ctypes.c_void_p(self.chain({3: config})))

    def read(self, stream, reports, losses):
        try:
            data = memoryview(os.read(stream, 1 << 20))
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            status = struct.unpack("<8xQ24x", fcntl.ioctl(stream, STATUS, bytes(40)))[0]
            losses.append({1: "report", 2: "buffer"}[status])
        else:
            reports += [self.decode(data[start:]) for start in range(0, len(data), self.report_B)]

# SPDX-License-Identifier: MIT
"""A runtime in miniature, which uses /dev/kfd with no library. It runs on the virtual GPU.

The numbers are from libhsakmt's kfd_ioctl.h, not from our copy.
"""
import ctypes
import errno
import mmap
import os
import struct
import time
from pathlib import Path

QUERY, CREATE, DESTROY, START, STOP = range(5)
HOST_TRAP, STOCHASTIC = 1, 2
MICROSECONDS, CYCLES = 0, 1

NODES = Path("/sys/devices/virtual/kfd/kfd/topology/nodes")
INFO = struct.Struct("4Q2I")
RING_SLOTS = 16

libc = ctypes.CDLL(None, use_errno=True)


def settings(method, interval):
    return (interval, 0, 0, 0, method, MICROSECONDS if method == HOST_TRAP else CYCLES)


class Memory:
    def __init__(self, size, data=b""):
        self.bytes = mmap.mmap(-1, size)
        self.bytes[:len(data)] = data
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.bytes))

    def get(self, layout, offset=0):
        return struct.unpack_from(layout, self.bytes, offset)


class Gpu:
    def __init__(self, node=1):
        self.fd = os.open("/dev/kfd", os.O_RDWR)
        self.id = int((NODES / f"{node}/gpu_id").read_text())

    def ioctl(self, request, layout, *values):
        """Returns the errno's name or "OK", and the arguments as they came back."""
        args = ctypes.create_string_buffer(struct.pack(layout, *values))
        failed = libc.ioctl(self.fd, ctypes.c_ulong(request), args)
        name = errno.errorcode[ctypes.get_errno()] if failed else "OK"
        return name.replace("ENOTSUP", "EOPNOTSUPP"), struct.unpack_from(layout, args)

    def pc_sample(self, op, infos=(), trace_id=0, flags=0):
        """Returns the outcome. The rest of the answer is left in this object."""
        array = Memory(4096, b"".join(INFO.pack(*info) for info in infos))
        outcome, args = self.ioctl(0xc0204b85, "Q6I", array.address, len(infos), op, self.id,
                                   trace_id, flags, 0)
        self.count, self.trace_id, self.version = args[1], args[4], args[6]
        self.infos = list(INFO.iter_unpack(array.bytes[:INFO.size * min(self.count, len(infos))]))
        return outcome

    def query(self, room=2, flags=0):
        return self.pc_sample(QUERY, [(0,) * 6] * room, flags=flags)

    def create(self, method, interval):
        return self.pc_sample(CREATE, [settings(method, interval)])

    def sample(self, method, interval, half_size):
        """Starts sampling. Returns the block, whose first half starts at byte 64."""
        block = Memory(64 + 128 * half_size, struct.pack("QI", 0, half_size))
        self.tma = Memory(16, bytes(8 * (method - 1)) + struct.pack("Q", block.address))
        outcomes = (self.ioctl(0x40184b13, "2Q2I", 256, self.tma.address, self.id, 0)[0],
                    self.create(method, interval), self.pc_sample(START, trace_id=self.trace_id))
        assert outcomes == ("OK",) * 3, outcomes
        return block


class Queue:
    def __init__(self, gpu):
        self.ring, self.pointers = Memory(64 * RING_SLOTS), Memory(16)
        outcome, args = gpu.ioctl(0xc0604b02, "4Q6I3Q4I", self.ring.address, self.pointers.address,
                                  self.pointers.address + 8, 0, 64 * RING_SLOTS, gpu.id, 2, 100,
                                  *[0] * 9)
        assert outcome == "OK", outcome
        self.doorbell = args[3] % 8192 // 8
        self.doorbells = memoryview(mmap.mmap(gpu.fd, 8192, offset=args[3] & ~8191)).cast("Q")
        self.signals = []

    def submit(self, packet):
        """Returns the packet's completion signal."""
        index = len(self.signals)
        self.signals.append(Memory(64, struct.pack("2q", 1, 1)))
        struct.pack_into("56sQ", self.ring.bytes, index % RING_SLOTS * 64, packet,
                         self.signals[-1].address)
        struct.pack_into("Q", self.pointers.bytes, 0, index + 1)
        self.doorbells[self.doorbell] = index
        return self.signals[-1]

    def wait(self):
        while self.signals[-1].get("q", 8) != (0,):
            time.sleep(0.001)

    def dispatch(self, code, grid, group=(64, 1, 1)):
        """Runs machine code to its end, and returns the address that it had."""
        kernel = Memory(64 + len(code), struct.pack("16xq40x", 64) + code)
        self.submit(struct.pack("6H5IQ", 2, 3, *group, 0, *grid, 0, 0, kernel.address))
        self.wait()
        return kernel.address + 64

    def pm4(self, *words):
        buffer = Memory(4096, struct.pack(f"{len(words)}I", *words))
        self.submit(struct.pack("2IQ2I", 0x11000, 0xc0023f00, buffer.address,
                                0x800000 | len(words), 10))
        self.wait()

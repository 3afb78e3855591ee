# SPDX-License-Identifier: MIT
"""The virtual KFD, through its ioctls alone."""
import collections
import functools
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import harness
import tap
from kfd_client import (CREATE, CYCLES, DESTROY, HOST_TRAP, MICROSECONDS, NODES, START, STOCHASTIC,
                        STOP, Gpu, Memory, Queue, settings)

HOST_TRAP_LIMITS = (0, 1, 2**64 - 1, 0, HOST_TRAP, MICROSECONDS)
STOCHASTIC_LIMITS = (0, 256, 2**31, 1, STOCHASTIC, CYCLES)

END = struct.pack("I", 0xbf810000)

Record = collections.namedtuple("Record", "pc exec x y z wave id data data1 data2 ticks slot bell")


def on(chip, inject="", report=None):
    """Runs the test in a process of its own on that chip. It must cause that report, or none."""
    def wrap(test):
        @functools.wraps(test)
        def run(self):
            if os.environ.get("GPUPROF_SIM") and "KFD_TEST_CHILD" in os.environ:
                return test(self)
            result = self.run_on(
                chip, [sys.executable, "-m", "unittest",
                       f"kfd_test.{type(self).__name__}.{test.__name__}"], radv=None,
                env={"GPUPROF_SIM_INJECT": inject, "KFD_TEST_CHILD": 1,
                     "PYTHONPATH": f"{Path(__file__).resolve().parent}:{os.environ['PYTHONPATH']}"})
            self.assertEqual(result.status, 0, result.stderr)
            self.assertRegex("\n".join(result.reports), report or r"\A\Z")
            if "skipped" in result.stderr:
                self.skipTest("needs LLVM 22")
        return run
    return wrap


def read_records(block):
    count = min(block.get("I", 16)[0], block.get("I", 8)[0])
    return [Record(*block.get("2Q8IQ2I", 64 + 64 * i)) for i in range(count)]


def assemble(source):
    """The code for gfx942, and the offset of each instruction according to LLVM."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.o")
        subprocess.run([harness.require_program("clang-22"), "--target=amdgcn-amd-amdhsa",
                        "-mcpu=gfx942", "-nogpulib", "-c", "-x", "assembler", "-", "-o", path],
                       input=source, text=True, check=True)
        listing = subprocess.check_output([harness.require_program("llvm-objdump-22"), "-d", path],
                                          text=True)
    rows = re.findall(r"// ([0-9A-F]{12}):((?: [0-9A-F]{8})+)", listing)
    code = b"".join(struct.pack("I", int(word, 16)) for _, words in rows for word in words.split())
    return code, [int(offset, 16) for offset, _ in rows]


class Ioctl(harness.TestCase):
    @on("gfx942")
    def test_query(self):
        gpu = Gpu()
        self.assertEqual((gpu.query(0), gpu.count, gpu.version), ("OK", 2, 0x10007))
        self.assertEqual((gpu.query(1), gpu.count), ("ENOSPC", 2))
        self.assertEqual((gpu.query(3), gpu.infos), ("OK", [HOST_TRAP_LIMITS, STOCHASTIC_LIMITS]))

    @on("gfx942")
    def test_limits_of_create(self):
        gpu = Gpu()
        for method, interval, outcome in [
                (HOST_TRAP, 0, "EOPNOTSUPP"), (HOST_TRAP, 1, "OK"), (HOST_TRAP, 2**64 - 1, "OK"),
                (STOCHASTIC, 128, "EOPNOTSUPP"), (STOCHASTIC, 256, "OK"), (STOCHASTIC, 2**31, "OK"),
                (STOCHASTIC, 2**32, "EOPNOTSUPP"), (STOCHASTIC, 1000, "EINVAL"),
                (0, 256, "EOPNOTSUPP"), (3, 256, "EOPNOTSUPP")]:
            self.assertEqual(gpu.create(method, interval), outcome, (method, interval))
            if outcome == "OK":
                self.assertEqual(gpu.pc_sample(DESTROY, trace_id=gpu.trace_id), "OK")
        self.assertEqual(gpu.pc_sample(CREATE, [(256, 0, 0, 0, HOST_TRAP, CYCLES)]), "EOPNOTSUPP")
        self.assertEqual(gpu.pc_sample(CREATE, [settings(HOST_TRAP, 1)] * 2), "EINVAL")

    @on("gfx90a")
    def test_life_cycle(self):
        gpu = Gpu()
        self.assertEqual(gpu.create(STOCHASTIC, 256), "EOPNOTSUPP")
        self.assertEqual((gpu.create(HOST_TRAP, 5), gpu.trace_id), ("OK", 1))
        steps = [(STOP, "EALREADY"), (START, "OK"), (START, "EALREADY"), (DESTROY, "EBUSY"),
                 (5, "EINVAL"), (STOP, "OK"), (DESTROY, "OK"), (DESTROY, "EINVAL"),
                 (START, "EINVAL")]
        self.assertEqual([(op, gpu.pc_sample(op, trace_id=1)) for op, _ in steps], steps)

    @on("gfx942", "gpus=2,other_host_trap=50")
    def test_sharing(self):
        gpu, second, used = Gpu(), Gpu(2), settings(HOST_TRAP, 50)
        self.assertEqual((gpu.query(), gpu.infos), ("OK", [used]))
        self.assertEqual((gpu.query(flags=1), gpu.count), ("OK", 2))
        self.assertEqual((gpu.create(HOST_TRAP, 51), gpu.infos), ("EEXIST", [used]))
        self.assertEqual(gpu.pc_sample(CREATE, [(50, *HOST_TRAP_LIMITS[1:])]), "EEXIST")
        self.assertEqual(gpu.pc_sample(START, trace_id=1), "EINVAL")
        self.assertEqual((gpu.create(HOST_TRAP, 50), gpu.create(STOCHASTIC, 512)), ("OK", "OK"))
        self.assertEqual((gpu.query(), gpu.infos), ("OK", [settings(STOCHASTIC, 512), used]))
        self.assertEqual(second.create(HOST_TRAP, 51), "OK")

    @on("gfx908")
    def test_unsupported_chip(self):
        self.assertEqual((Gpu().query(), Gpu().create(HOST_TRAP, 1)), ("EOPNOTSUPP",) * 2)

    @on("gfx90a", "debugger=1")
    def test_debugger(self):
        self.assertEqual((Gpu().query(), Gpu().create(HOST_TRAP, 1)), ("EBUSY",) * 2)

    @on("gfx90a", "pc_sample=ENOTTY")
    def test_mainline_kernel(self):
        self.assertEqual(Gpu().query(), "ENOTTY")
        self.assertEqual(Gpu().ioctl(0x80084b01, "2I", 0, 0), ("OK", (1, 17)))

    @on("gfx942", "pcs_revision=3")
    def test_old_revision(self):
        gpu = Gpu()
        self.assertEqual((gpu.query(), gpu.version, gpu.infos), ("OK", 3, [HOST_TRAP_LIMITS]))

    @on("gfx90a", "gpus=2")
    def test_topology(self):
        self.assertEqual([(node / "name").read_text() for node in sorted(NODES.iterdir())],
                         ["\n", "gpuprof-sim\n", "gpuprof-sim\n"])


class Samples(harness.TestCase):
    @on("gfx942")
    def test_every_encoding_has_the_length_that_llvm_gives_it(self):
        code, offsets = assemble("""
            s_add_u32 s0, s1, s2\n s_add_u32 s0, 0x12345, s2\n s_add_u32 s0, s1, 0x12345
            s_mov_b32 s0, 0xbf810000\n s_movk_i32 s0, 0xff\n s_cmp_eq_u32 s0, 0x12345
            s_setreg_imm32_b32 hwreg(1), 0x12345\n s_getpc_b64 s[0:1]\n s_nop 0xff
            s_load_dword s0, s[0:1], 0\n v_mov_b32 v0, v255\n v_mov_b32 v0, 0x12345
            v_add_f32_sdwa v0, v1, v2\n v_mov_b32_dpp v0, v1 row_shl:1\n v_cmp_eq_u32 vcc, 999, v1
            v_fmamk_f32 v0, v1, 1.25, v2\n v_fmaak_f32 v0, v1, v2, 1.25\n v_fma_f32 v0, v1, v2, v3
            v_madmk_f16 v0, v1, 1.25, v2\n v_madak_f16 v0, v1, v2, 1.25\n v_pk_add_f16 v0, v1, v2
            v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, a[0:3]\n v_accvgpr_read_b32 v0, a0
            ds_read_b32 v0, v1\n global_load_dword v0, v[0:1], off
            buffer_load_dword v0, off, s[0:3], 0\n tbuffer_load_format_x v0, off, s[0:3], 0
            s_cbranch_execz later\n s_endpgm\n later: s_barrier\n s_endpgm""")
        gpu = Gpu()
        block = gpu.sample(HOST_TRAP, 1, 100)
        entry = Queue(gpu).dispatch(code, (64 * 2 * len(offsets), 1, 1))
        self.assertEqual([record.pc - entry for record in read_records(block)], offsets * 2)

    @on("gfx942")
    def test_inner_loop_and_stalls(self):
        code, offsets = assemble("""
            outer: s_nop 0\n inner: v_mov_b32 v0, v1\n s_waitcnt 0\n s_cbranch_scc0 inner
            s_cbranch_scc1 outer\n s_endpgm""")
        gpu = Gpu()
        block = gpu.sample(STOCHASTIC, 256, 2000)
        entry = Queue(gpu).dispatch(code, (64 * 300, 1, 1))
        counts = collections.defaultdict(collections.Counter)
        for record in read_records(block):
            self.assertEqual(record.data & (1 << 26 | 1), 1)
            what = f"type {record.data >> 3 & 15}" if record.data & 2 else record.data >> 7 & 7
            counts[offsets.index(record.pc - entry)][what] += 1
        self.assertEqual([sum(counts[i].values()) for i in range(6)], [40, 360, 360, 360, 40, 40])
        self.assertEqual([counts[1], counts[2], counts[3]],
                         [{"type 0": 180, 1: 90, 5: 90}, {2: 360}, {"type 10": 180, 6: 90, 5: 90}])

    @on("gfx942")
    def test_waves(self):
        gpu = Gpu()
        block, _, queue = gpu.sample(HOST_TRAP, 1, 100), Queue(gpu), Queue(gpu)
        queue.pm4(0xc0001000, 0)
        queue.dispatch(END, (110, 2, 1), (100, 1, 1))
        records, full = read_records(block), 2**64 - 1
        row = [(0, 0, full), (0, 1, 2**36 - 1), (1, 0, 2**10 - 1), (1, 0, 2**10 - 1)]
        self.assertEqual([(r.y, r.x, r.wave & 63, r.exec) for r in records],
                         [(y, *wave) for y in (0, 1) for wave in row])
        self.assertEqual([r.wave >> 8 for r in records], [0, 0, 1, 1, 2, 2, 3, 3])
        self.assertEqual({(r.slot, r.bell) for r in records}, {(1, queue.doorbell)})
        start, end = queue.signals[-1].get("2Q", 32)
        self.assertEqual([r.ticks - records[0].ticks for r in records], list(range(0, 800, 100)))
        self.assertTrue(start <= records[0].ticks and records[-1].ticks <= end)

    @on("gfx90a")
    def test_short_dispatches_add_up(self):
        gpu = Gpu()
        block, queue = gpu.sample(HOST_TRAP, 7, 100), Queue(gpu)
        for _ in range(21):
            queue.dispatch(END, (128, 1, 1))
        self.assertEqual([r.slot for r in read_records(block)], [3, 6, 10, 13, 17 % 16, 20 % 16])

    @on("gfx90a", "timeout=20")
    def test_samples_are_dropped_when_no_reader_comes(self):
        gpu = Gpu()
        block = gpu.sample(HOST_TRAP, 1, 10)
        Queue(gpu).dispatch(END, (6400, 1, 1))
        self.assertEqual((block.get("Q"), block.get("I", 16)), ((100,), (10,)))


class Packets(harness.TestCase):
    def swap(self, *prefix):
        """What ATOMIC_MEM and COPY_DATA read from a word that holds 7."""
        memory = Memory(16, struct.pack("Q", 7))
        low, high = memory.address & 0xffffffff, memory.address >> 32
        Queue(Gpu()).pm4(*prefix, 0xc0071e00, 0x27, low, high, 9, 0, 0, 0, 0,
                         0xc0044000, 0x110206, 0, 0, low + 8, high)
        return memory.get("Q", 8)[0]

    @on("gfx942")
    def test_each_xcc_runs_pm4_unless_it_is_predicated(self):
        self.assertEqual((self.swap(), self.swap(0xc0002300, 0x0100000f)), (9, 7))

    @on("gfx90a")
    def test_barrier_waits_for_another_queue(self):
        first, second, gate = Queue(Gpu()), Queue(Gpu()), Memory(64, struct.pack("2q", 1, 1))
        done = first.submit(struct.pack("2Q", 3, gate.address))
        second.dispatch(END, (64 * 5000, 1, 1))
        self.assertEqual(done.get("q", 8), (1,))
        second.pm4(0xc0033700, 0x100200, gate.address + 8 & 0xffffffff, gate.address >> 32, 0)
        first.wait()

    @on("gfx90a", report="fault: WRITE_DATA: the 4 bytes at 0x40 are not all mapped")
    def test_bad_address_is_a_fault(self):
        Queue(Gpu()).pm4(0xc0033700, 0x100200, 0x40, 0, 0)


if __name__ == "__main__":
    tap.main()

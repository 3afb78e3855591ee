# SPDX-License-Identifier: MIT
"""The perf interfaces of the virtual i915 and xe, and the OA unit behind them."""
import errno
import functools
import itertools
import operator
import os
import select
import struct
import sys
import threading
import time
import unittest
import xml.etree.ElementTree
from pathlib import Path

import client
import harness
import tap
from client import DATA, GUID

ALL = list(client.CHIPS)
BOTH = ["tgl", "lnl"]
OTHER_GUID = GUID.replace("0", "f")
ID_FILE = Path("/sys/class/drm/card0/metrics", GUID, "id")
TIMER, SWITCH = 1 << 19, 1 << 22
IDLE = 0xffffffff
GPU_HZ = 1200000000

# Each chip's file of metric sets, its subslices, and the threads of an EU.
METRICS = {
    "hsw": ("i915/oa-hsw", 2, 7), "bdw": ("i915/oa-bdw", 3, 7), "skl": ("i915/oa-sklgt2", 3, 7),
    "icl": ("i915/oa-icl", 8, 7), "tgl": ("i915/oa-tglgt2", 6, 7), "dg2": ("xe/oa-acmgt3", 32, 8),
    "mtl": ("i915/oa-mtlgt2", 4, 8), "tgl-xe": ("xe/oa-tglgt2", 6, 7), "lnl": ("xe/oa-lnl", 8, 8),
    "bmg": ("xe/oa-bmg", 20, 8), "ptl": ("xe/oa-ptl", 12, 10),
}
OPERATORS = {"READ": operator.getitem, "ADD": operator.add, "SUB": operator.sub, "MAX": max,
             "MUL": operator.mul, "DIV": lambda a, b: b and a / b}


def on(chips, inject="", fault=None):
    """Runs the test on each chip, in a process of its own, and gives it a client."""
    def decorate(test):
        @functools.wraps(test)
        def run(self):
            chip = os.environ.get("GPUPROF_SIM")
            if chip and sys.argv[1:]:
                is_xe = harness.kernel_drivers()[chip] == "xe"
                return test(self, (client.Xe if is_xe else client.I915)(chip))

            for chip in chips:
                with self.subTest(chip):
                    name = f"{type(self).__name__}.{test.__name__}"
                    result = self.run_on(chip, [sys.executable, os.path.abspath(__file__), name],
                                         None, env={"GPUPROF_SIM_INJECT": inject})
                    self.assertEqual(result.status, 0, result.stderr)
                    self.assertRegex("\n".join(result.reports), fault or "^$")
        return run
    return decorate


def delta(begin, end):
    return (end - begin) % 2**32


class TestCase(harness.TestCase):
    def assert_fails(self, number, call, *arguments, **options):
        with self.assertRaises(OSError) as caught:
            call(*arguments, **options)
        self.assertEqual(errno.errorcode[caught.exception.errno], errno.errorcode[number])

    def measure(self, gpu, context, commands):
        """What the A counters, and the clock, moved between two reports around the commands."""
        data = gpu.run(context, gpu.report_counters(0) + commands + gpu.report_counters(1024, 2))
        begin, end = gpu.decode(data), gpu.decode(data[1024:])
        self.assertEqual((begin.id, end.id), (1, 2))
        return list(map(delta, begin.a, end.a)), delta(begin.clock, end.clock)


class Configs(TestCase):
    def test_every_chip_is_tested(self):
        self.assertEqual(ALL, harness.intel_chips())

    @on(BOTH)
    def test_a_config_is_in_sysfs_until_it_is_removed(self, gpu):
        config = gpu.add_config()
        self.assertEqual(ID_FILE.read_text(), f"{config}\n")
        self.assertEqual(os.listdir(ID_FILE.parents[1]), [GUID])
        self.assert_fails(errno.EADDRINUSE, gpu.add_config)

        gpu.remove_config(config)
        self.assertEqual(os.listdir(ID_FILE.parents[1]), [])
        self.assert_fails(errno.ENOENT, ID_FILE.read_text)
        self.assert_fails(errno.ENOENT, gpu.remove_config, config)
        self.assert_fails(errno.ENOENT, gpu.remove_config, 2**64 - 1)

    @on(ALL)
    def test_bad_configs_are_refused(self, gpu):
        self.assert_fails(errno.EINVAL, gpu.add_config, GUID.replace("a", "g"))
        self.assert_fails(errno.EINVAL, gpu.add_config, mux={})
        self.assert_fails(errno.EINVAL, gpu.add_config, mux={0x2358: 0})
        self.assert_fails(errno.EINVAL, gpu.add_config, flex={0xe460: 0})
        if gpu.chip.ip == 750:
            self.assert_fails(errno.EINVAL, gpu.add_config, flex={0xe458: 0})
        self.assertFalse(ID_FILE.exists())

    @on(["tgl"])
    def test_the_config_query_answers_at_byte_48(self, gpu):
        def ask(guid, num_flex=0, flex=0):
            return gpu.query(3, 2, struct.pack("<36s12x44xI16xQ", guid.encode(), num_flex, flex))

        config = gpu.add_config(flex={0xe458: 5, 0xe558: 6})
        length, reply = ask(GUID)
        self.assertEqual((length, *struct.unpack_from("<36s3I", reply, 48)),
                         (120, GUID.encode(), 1, 0, 2))

        flex = gpu.keep(bytes(16))
        room = gpu.kept[-1]
        self.assertEqual(ask(GUID, 1, flex)[0], -errno.EINVAL)
        self.assertEqual(ask(GUID, 2, flex)[0], 120)
        self.assertEqual(struct.unpack("<4I", room.raw), (0xe458, 5, 0xe558, 6))
        self.assertEqual(ask(OTHER_GUID)[0], -errno.ENOENT)
        self.assertEqual(struct.unpack("<Q40x2Q", gpu.query(3, 1, bytes(64))[1]), (2, 1, config))

    @on(BOTH)
    def test_paths_open_from_a_folder(self, gpu):
        config = gpu.add_config()
        card = os.open("/sys/dev/char/226:0", os.O_DIRECTORY)
        self.assertEqual(int(os.read(os.open(f"metrics/{GUID}/id", 0, dir_fd=card), 9)), config)
        self.assertTrue(os.readlink("device", dir_fd=card).startswith("/sys/devices/pci"))
        self.assertIn("metrics", os.listdir(card))
        self.assertEqual(Path(gpu.MAX_FREQUENCY).read_text(), "1200\n")
        self.assertEqual(Path(gpu.SYSCTL).read_text(), "0\n")


class Streams(TestCase):
    @on(BOTH)
    def test_the_unit_is_busy_until_the_last_close(self, gpu):
        config = gpu.add_config()
        first = gpu.open_stream(config)
        copy = os.dup(first)
        os.close(first)
        self.assert_fails(errno.EBUSY, gpu.open_stream, config)
        gpu.read_until(copy, lambda reports, losses: reports)
        os.close(copy)
        os.close(gpu.open_stream(config))

    @on(BOTH, "oa_busy=1")
    def test_another_process_can_hold_the_unit(self, gpu):
        self.assert_fails(errno.EBUSY, gpu.open_stream, gpu.add_config())

    @on(BOTH, "perf_open=ENODEV@1")
    def test_one_name_refuses_a_stream_on_both_drivers(self, gpu):
        config = gpu.add_config()
        self.assert_fails(errno.ENODEV, gpu.open_stream, config)
        os.close(gpu.open_stream(config))

    @on(BOTH, "paranoid=1")
    def test_paranoid_refuses_configs_and_streams(self, gpu):
        self.assertEqual(Path(gpu.SYSCTL).read_text(), "1\n")
        self.assert_fails(errno.EACCES, gpu.add_config)
        self.assert_fails(errno.EACCES, gpu.remove_config, 2)
        self.assert_fails(errno.EACCES, gpu.open_stream, 2)

    @on(BOTH)
    def test_bad_streams_are_refused(self, gpu):
        config = gpu.add_config()
        self.assert_fails(errno.EINVAL, gpu.open_stream, config + 1)
        self.assert_fails(errno.EINVAL, gpu.open_stream, config, exponent=32)
        self.assert_fails(errno.EINVAL, gpu.open_stream, config, report_format=5)
        self.assert_fails(errno.EINVAL, gpu.open_stream, config, sample=0)
        self.assert_fails(errno.ENOENT, gpu.open_stream, config, context=99)

    @on(BOTH)
    def test_reads_wait_poll_and_need_room(self, gpu):
        config = gpu.add_config()
        stream = gpu.open_stream(config, exponent=None)
        os.set_blocking(stream, False)
        self.assert_fails(errno.EAGAIN, os.read, stream, 4096)

        gpu.run(gpu.create_context(), [])
        self.assertEqual(select.select([stream], [], [])[0], [stream])
        self.assert_fails(errno.ENOSPC, os.read, stream, 100)
        self.assertEqual(len(os.read(stream, 4096)) // gpu.report_B, 2)
        self.assertEqual(select.select([stream], [], [], 0)[0], [])

        self.assertEqual(gpu.set_config(stream, gpu.add_config(OTHER_GUID)), config)
        client.ioctl(stream, client.DISABLE, None)
        self.assert_fails(errno.EIO if isinstance(gpu, client.I915) else errno.EAGAIN,
                          os.read, stream, 4096)

    @on(ALL)
    def test_reports_come_at_the_exponent_and_keep_the_timestamps_time(self, gpu):
        speed = 2 if gpu.chip.format == 12 else 1
        before = gpu.timestamp()
        stream = gpu.open_stream(gpu.add_config(), exponent=9)
        reports, losses = gpu.read_until(stream, lambda reports, losses: len(reports) > 20)
        after = gpu.timestamp()

        self.assertEqual(losses, [])
        self.assertLessEqual(delta(before * speed, reports[-1].time), (after + 1 - before) * speed)
        for first, second in itertools.pairwise(reports):
            self.assertEqual(second.id & (TIMER | SWITCH), TIMER)
            self.assertEqual(second.time - first.time, 1024)
            self.assertAlmostEqual(delta(first.clock, second.clock),
                                   1024 * GPU_HZ / gpu.chip.timestamp_hz / speed, delta=1)

    @on(ALL[1:])
    def test_switches_name_the_context_that_comes(self, gpu):
        stream = gpu.open_stream(gpu.add_config(), exponent=None)
        ids = [gpu.decode(gpu.run(gpu.create_context(), gpu.report_counters(0))).context
               for _ in range(2)]
        reports, _ = gpu.read_until(stream, lambda reports, losses: len(reports) >= 4)

        self.assertNotEqual(*ids)
        self.assertEqual([(report.id & SWITCH, report.context) for report in reports],
                         [(SWITCH, context) for context in (ids[0], IDLE, ids[1], IDLE)])
        self.assertEqual(delta(reports[0].a[0], reports[1].a[0]),
                         delta(reports[0].clock, reports[1].clock))
        self.assertEqual(reports[1].a[0], reports[2].a[0])

    @on(["tgl"], "slow=300")
    def test_a_stream_that_opens_during_work_counts_the_rest(self, gpu):
        started = gpu.mi(0x20, DATA, 0, 1)
        job = threading.Thread(target=gpu.run, args=(0, started + gpu.dispatch(1, 1)))
        job.start()
        while not gpu.memory[DATA - client.ADDRESS]:
            time.sleep(0.001)

        stream = gpu.open_stream(gpu.add_config(), exponent=9)
        reports, _ = gpu.read_until(stream, lambda reports, losses: len(reports) > 9)
        job.join()
        self.assertTrue(all(second.clock > first.clock
                            for first, second in itertools.pairwise(reports[:9])))

    @on(["skl"])
    def test_i915_hides_other_contexts(self, gpu):
        ours = gpu.create_context()
        stream = gpu.open_stream(gpu.add_config(), exponent=None, context=ours)
        gpu.run(gpu.create_context(), [])
        gpu.run(ours, [])
        reports, _ = gpu.read_until(stream, lambda reports, losses: len(reports) >= 4)
        self.assertEqual([report.context == IDLE for report in reports], [True, True, False, True])

    @on(BOTH, "lose_report=3")
    def test_a_lost_report_is_told_and_leaves_a_gap(self, gpu):
        stream = gpu.open_stream(gpu.add_config(), exponent=9)
        reports, losses = gpu.read_until(stream, lambda reports, losses: len(reports) > 3)
        self.assertEqual(losses, ["report"])
        self.assertEqual([report.time - reports[0].time for report in reports[:3]], [0, 1024, 3072])

    def check_overflow(self, gpu, exponent):
        stream = gpu.open_stream(gpu.add_config(), exponent)
        time.sleep(0.05)
        reports, losses = gpu.read_until(stream, lambda reports, losses: losses)
        self.assertEqual((reports, losses), ([], ["buffer"]))
        return stream

    @on(BOTH)
    def test_a_full_buffer_is_lost(self, gpu):
        self.check_overflow(gpu, 0)

    @on(BOTH, "overflow=5")
    def test_reports_go_on_after_an_overflow(self, gpu):
        stream = self.check_overflow(gpu, 9)
        self.assertEqual(gpu.read_until(stream, lambda reports, losses: reports)[1], [])

    @on(["tgl", "dg2", "lnl"], "timestamp_wrap=60000")
    def test_the_timestamp_can_be_about_to_wrap(self, gpu):
        self.assertIn(2**36 - gpu.timestamp(), range(1, 60 * gpu.chip.timestamp_hz + 1))


class Commands(TestCase):
    def open_for(self, gpu, **registers):
        context = gpu.create_context()
        gpu.open_stream(gpu.add_config(**registers), context=context)
        return context

    @on(ALL, "counter_wrap=1")
    def test_threads_are_true_across_periodic_reports_and_wraps(self, gpu):
        context = self.open_for(gpu)
        counts, clocks = self.measure(gpu, context, gpu.dispatch(1000, 7) + gpu.dispatch(1, 3))
        threads, busy = (20, 41) if gpu.chip.ip == 750 else (4, 0)
        self.assertEqual(counts[threads], 6006 if gpu.chip.ip >= 2000 else 42018)
        self.assertEqual(counts[busy], clocks)

    @on(["skl", "dg2"])
    def test_flex_counters_follow_their_selectors(self, gpu):
        # Active and stalled; then active in the vertex and in the compute shader.
        context = self.open_for(gpu, flex={0xe458: 0x5004, 0xe558: 0x64014})
        counts, clocks = self.measure(gpu, context, gpu.dispatch(1000, 7))
        self.assertEqual([100 * count / gpu.chip.eus / clocks for count in counts[7:13]],
                         [62.5, 25, 0, 62.5, 0, 0])

    @on(["tgl"])
    def test_gen12_counts_for_the_streams_context_only(self, gpu):
        self.open_for(gpu)
        counts, clocks = self.measure(gpu, gpu.create_context(), gpu.dispatch(10, 1))
        self.assertEqual((counts[4], clocks), (0, 0))

    @on(["tgl", "tgl-xe"])
    def test_registers_move_with_work(self, gpu):
        def snapshot(offset_B):
            return [dword for index, register in enumerate([0x2358, 0xda90, 0xda94, 0xdad0, 0x91b8])
                    for dword in gpu.store_register(register, offset_B + 4 * index)]

        data = gpu.run(self.open_for(gpu), snapshot(0) + gpu.dispatch(1, 1) + snapshot(20))
        values = struct.unpack_from("<10I", data)
        ticks, clocks, *counts = map(delta, values[:5], values[5:])
        self.assertEqual(ticks * GPU_HZ, clocks * gpu.chip.timestamp_hz)
        self.assertTrue(all(0 < count < clocks for count in counts), counts)

    @on(["hsw", "tgl"])
    def test_math_and_calls(self, gpu):
        subtract = gpu.mi(0x1a, 0x080 << 20 | 0x20 << 10, 0x080 << 20 | 0x21 << 10 | 1,
                          0x101 << 20, 0x180 << 20 | 2 << 10 | 0x31)
        struct.pack_into("<6I", gpu.memory, 0x4000, *subtract, client.BATCH_END)
        call = gpu.mi(0x31, *gpu.address(client.ADDRESS + 0x4000))
        call[0] |= 1 << 22

        data = gpu.run(gpu.create_context(), gpu.mi(0x22, 0x2600, 5, 0x2608, 7) + call +
                       gpu.store_register(0x2610, 0) + gpu.store_register(0x2614, 4))
        self.assertEqual(struct.unpack_from("<q", data)[0], -2)

    @on(BOTH, fault="MI_REPORT_PERF_COUNT at 0x208000 is not mapped")
    def test_a_stray_report_is_a_fault_that_ends_the_job(self, gpu):
        data = gpu.run(gpu.create_context(), gpu.report_counters(0x100000) + gpu.report_counters(0))
        self.assertFalse(any(data))

    @on(["tgl"], "timeout=20", fault="semaphore wait at 0x100000 does not end")
    def test_an_endless_wait_is_a_fault(self, gpu):
        data = gpu.run(gpu.create_context(), gpu.mi(0x1c, 1, DATA, 0) + gpu.report_counters(0))
        self.assertFalse(any(data))


def evaluate(equation, names):
    stack = []
    for word in equation.split():
        if word[0].isdigit():
            stack.append(int(word, 0))
        elif word in names:
            stack.append(names[word])
        else:
            stack[-2:] = [OPERATORS[word.lstrip("UF")](*stack[-2:])]
    return stack[0]


class MetricSets(TestCase):
    def setUp(self):
        super().setUp()
        self.metrics = harness.reference("reference/intel/metrics")

    def measure_set(self, gpu, context, metric_set):
        """The deltas of a dispatch and a draw, by the names that equations give them."""
        lists = {kind: {int(register.get("address"), 16): int(register.get("value"), 16)
                        for register in metric_set.findall(f"register_config[@type='{kind}']/*")}
                 for kind in ("NOA", "FLEX", "OA")}
        config = gpu.add_config(GUID, *lists.values())
        stream = gpu.open_stream(config, exponent=None)
        data = gpu.run(context, gpu.report_counters(0) + gpu.dispatch(1000, 7) +
                       [0x7b000005, 4, 30, 0, 1, 0, 0] + gpu.report_counters(1024))
        if gpu.chip.ip == 750:
            begin, end = gpu.decode(data), gpu.decode(data[1024:])
        else:
            begin, end = gpu.read_until(stream, lambda reports, losses: len(reports) > 1)[0]
        os.close(stream)
        gpu.remove_config(config)

        a, bc = list(map(delta, begin.a, end.a)), list(map(delta, begin.bc, end.bc))
        return {"A": a, "PEC": a, "B": bc, "C": bc[8:],
                "GPU_CLOCK": [delta(begin.clock, end.clock)]}

    @on(ALL)
    def test_igts_sets_are_accepted_and_their_percentages_possible(self, gpu):
        name, subslices, threads = METRICS[os.environ["GPUPROF_SIM"]]
        context, num_checked = gpu.create_context(), 0

        for metric_set in xml.etree.ElementTree.parse(self.metrics / f"{name}.xml").iter("set"):
            names = {**self.measure_set(gpu, context, metric_set), "$EuSlicesTotalCount": 1,
                     "$EuCoresTotalCount": gpu.chip.eus, "$VectorEngineTotalCount": gpu.chip.eus,
                     "$EuSubslicesTotalCount": subslices, "$XeCoreTotalCount": subslices,
                     "$EuThreadsCount": threads, "$VectorEngineThreadsCount": threads}
            for counter in metric_set.iter("counter"):
                try:
                    value = evaluate(counter.get("equation"), names)
                except (KeyError, IndexError):
                    continue  # It needs time, or a counter of the media unit.
                names["$" + counter.get("symbol_name")] = value
                if counter.get("units") == "percent":
                    num_checked += 1
                    self.assertTrue(0 <= value <= 100, (counter.get("symbol_name"), value))
        self.assertGreaterEqual(num_checked, 8)


if __name__ == "__main__":
    unittest.main() if sys.argv[1:] else tap.main()

# SPDX-License-Identifier: MIT
"""Stock RADV on the virtual GPU."""
import collections
import itertools
import os
import signal
import struct

import harness
import tap
from harness import DEBIAN_RADV, SECOND_RADV, VK_COMPUTE

TOO_NEW_FOR_DEBIAN = {"gfx1150", "gfx1151", "gfx1200", "gfx1201"}

# These hold the addresses of buffers: the SPM ring's and the thread traces'.
ADDRESS_REGISTERS = {0x37204, 0x37208, 0x08d00, 0x08d04, 0x367a0, 0x367a4}

SPM_CHUNK = 8
TCP, GL1C, GL2C = 0x0a, 0x23, 0x26


def describe(line):
    """What a line of ours and one of the reference have in common."""
    if line.kind not in ("write", "read", "wait"):
        return str(line)
    is_synthetic = line.kind == "read" or line.offset in ADDRESS_REGISTERS
    return " ".join([line.kind, line.words[2], "" if is_synthetic else line.words[3],
                     *line.words[4:]])


def read_spm(path):
    """The timestamps of an .rgp, and its values by (block, event), summed over instances."""
    data = path.read_bytes()
    chunk = struct.unpack_from("<I", data, 16)[0]
    while data[chunk] != SPM_CHUNK:
        chunk += struct.unpack_from("<I", data, chunk + 8)[0]

    is_old = struct.unpack_from("<H", data, chunk + 6)[0] == 1
    start = chunk + (32 if is_old else 40)
    samples, counters = struct.unpack_from("<2I", data, chunk + (20 if is_old else 24))
    totals = collections.Counter()
    for index in range(counters):
        info = struct.unpack_from("<4I", data, start + 8 * samples + index * (16 if is_old else 20))
        event, offset = reversed(info[2:]) if is_old else info[2:]
        totals[info[0], event] += sum(struct.unpack_from(f"<{samples}H", data, start + offset))
    return struct.unpack_from(f"<{samples}Q", data, start), totals


class Drivers(harness.TestCase):
    def test_a_listed_ib_may_be_freed_once_it_is_submitted(self):
        for radv, option in (harness.DEBIAN_RADV, "noibs"), (harness.SECOND_RADV, "shadowregs"):
            with self.subTest(option):
                self.assert_clean(
                    self.run_on("navi21", [VK_COMPUTE], radv, env={"RADV_DEBUG": option}))

    def check_chips(self, radv, chips):
        harness.icd_manifest(radv)
        for chip in chips:
            with self.subTest(chip):
                result = self.run_on(chip, [VK_COMPUTE, "--queues", "both", "--groups", "1,20,300"],
                                     radv, trace=True)
                self.assert_clean(result)
                self.assertIn("RADV", result.stdout)
                self.assertEqual(harness.count_waves(result.trace), 2 * 321)

                result = self.run_on(chip, harness.vkcube(3), radv, window=True, trace=True)
                self.assert_clean(result)
                cubes = [line for line in result.trace if "threads=36" in line.words]
                self.assertEqual(len(cubes), 3)

    def test_debians_radv_runs_on_its_chips(self):
        self.check_chips(DEBIAN_RADV, set(harness.chips()) - TOO_NEW_FOR_DEBIAN)

    def test_the_second_radv_runs_on_all_chips(self):
        self.check_chips(SECOND_RADV, harness.chips())

    def check_submissions(self, radv):
        harness.icd_manifest(radv)
        for options, waves in [("--submits 5 --command-buffers 3 --submit2", 90),
                               ("--submits 20 --queues both --threads --no-wait", 240),
                               ("--submits 4 --timeline", 48),
                               ("--submits 4 --timeline --threads --submit2", 48),
                               ("--queues compute --devices 3 --pause 1", 18),
                               ("--no-destroy", 6)]:
            with self.subTest(options):
                result = self.run_on("navi21", [VK_COMPUTE, *options.split()], radv, trace=True)
                self.assert_clean(result)
                self.assertEqual(harness.count_waves(result.trace), waves)

    def test_ways_of_submitting(self):
        self.check_submissions(DEBIAN_RADV)

    def test_ways_of_submitting_with_the_second_radv(self):
        self.check_submissions(SECOND_RADV)

    def test_wave32_doubles_the_waves(self):
        result = self.run_on("navi21", [VK_COMPUTE], trace=True, env={"RADV_PERFTEST": "cswave32"})
        self.assertEqual(harness.count_waves(result.trace), 12)

    def test_a_killed_program_leaves_its_trace_and_nothing_else(self):
        result = self.run_on("navi21", [VK_COMPUTE, "--kill"], trace=True,
                             env={"TMPDIR": self.folder})
        self.assertEqual(result.status, -signal.SIGKILL)
        self.assertEqual(harness.count_waves(result.trace), 6)
        self.assertEqual(os.listdir(self.folder), [])

    def test_device_loss_reaches_the_program(self):
        result = self.run_on("navi21", [VK_COMPUTE, "--submits", "9"],
                             env={"GPUPROF_SIM_INJECT": "lose_device=3"})
        self.assertRegex(result.stderr, "failed with -4")


class OwnCapture(harness.TestCase):
    def check(self, radv, chip, l2_miss):
        result, path = self.capture_with_radv(chip, harness.vkcube(4), radv)
        self.assertEqual(result.status, 0)
        self.assertEqual([line for line in result.reports if "fault" in line], [])
        self.assertTrue(any("left running" in line for line in result.reports))

        timestamps, totals = read_spm(path)
        self.assertGreaterEqual(len(timestamps), 16)
        self.assertEqual(list(timestamps), sorted(set(timestamps)))
        self.assertTrue(0 < totals[GL2C, l2_miss] < totals[GL2C, 3], totals)
        self.assertTrue(0 < totals[GL1C, 0x12] < totals[GL1C, 0xe], totals)
        self.assertGreater(totals[TCP, 9], 0)
        return result.trace

    def compare(self, radv, chip, l2_miss):
        trace = self.check(radv, chip, l2_miss)
        executed = "\n".join(describe(line) for line in trace if line.kind != "#")
        for step in "start", "stop":
            expected = harness.read_trace(harness.reference(
                f"reference/amd/mesa-{radv}/{chip}/radv-spm-sqtt-{step}.txt"))
            lines = [describe(line) for line in expected if line.kind != "#"]
            for count, run in enumerate(itertools.accumulate(lines, "{}\n{}".format)):
                self.assertTrue(run in executed, f"{step} differs at: {lines[count]}")

    def test_navi10(self):
        self.compare(DEBIAN_RADV, "navi10", 0x23)

    def test_navi21(self):
        self.compare(DEBIAN_RADV, "navi21", 0x2b)

    def test_navi21_harvested(self):
        self.compare(DEBIAN_RADV, "navi21-harvested", 0x2b)

    def test_navi10_with_the_second_radv(self):
        self.compare(SECOND_RADV, "navi10", 0x23)

    def test_navi21_with_the_second_radv(self):
        self.compare(SECOND_RADV, "navi21", 0x2b)

    def test_gfx1100_with_the_second_radv(self):
        self.compare(SECOND_RADV, "gfx1100", 0x2b)


if __name__ == "__main__":
    tap.main()

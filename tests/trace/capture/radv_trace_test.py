# SPDX-License-Identifier: MIT
"""The packets that start and stop our thread trace, against stock RADV's.

RADV's are taken from the reference traces, and on vega10 from RADV itself. Each difference below
rewrites them as PAL would have them, and what comes out must equal ours, in the same order. The
sources are in PAL's src/core/hw/gfxip/gfx9/gfx9PerfExperiment.cpp.
"""
import collections

import harness
import tap
from tools.command import GPUPROF

CP_PERFMON_CNTL = 0x36020
COMPUTE_TRACE_ENABLE = 0xb878
SWITCHES = ("CP_PERFMON_CNTL", "RLC_PERFMON_CLK_CNTL", "SPI_CONFIG_CNTL")
# The bits of each register that hold the buffer's address.
ADDRESS_BITS = {0x30cc0: ~0, 0x30cdc: 0xf, 0x8d00: ~0, 0x8d04: 0xf, 0x367a0: ~0, 0x367a4: 0xf,
                0x3679c: ~0}

Step = collections.namedtuple("Step", "kind name offset value target how", defaults=[None] * 4)


def get_steps(lines):
    steps = []
    for line in lines:
        if line.kind == "#" or "THREAD_TRACE" not in line.words[1]:
            continue
        name = line.words[1].removeprefix("SQ_").removeprefix("THREAD_TRACE_").removeprefix("BUF0_")
        if line.kind == "event":
            steps.append(Step(line.kind, name))
        elif not name.startswith("USERDATA"):
            value = None if line.kind == "read" else line.value & ~ADDRESS_BITS.get(line.offset, 0)
            steps.append(Step(line.kind, name, line.offset, value, line.target, line.words[5]))
    return steps


def get_switches(lines):
    """The last value of each register that the trace shares with the counters."""
    return {line.offset: line.value for line in lines
            if line.kind == "write" and line.words[1].removesuffix("_REMAP") in SWITCHES}


def change(steps, name, clear=0, set=0):
    return [step._replace(value=step.value & ~clear | set)
            if (step.kind, step.name) == ("write", name) else step for step in steps]


def no_perf_token_bit(steps):
    """SetSqttTokenExclude: from gfx10.3 the field has 11 bits, so PERF's bit is not in it."""
    return change(steps, "TOKEN_MASK", clear=0x800)


def bottom_of_pipe_events(steps):
    """GetGfx10SqttTokenMask: BOP_EVENTS_TOKEN_INCLUDE is set from gfx10.3 on, as in RADV 25."""
    return change(steps, "TOKEN_MASK", set=0x1000)


def low_water_offset(steps):
    """AddThreadTrace: LOWATER_OFFSET is 4 on gfx11 too."""
    return change(steps, "CTRL", set=4 << 20)


def only_the_mode_is_cleared(steps):
    """WriteStopThreadTraces, as of May 2023: gfx9's MODE register keeps its other fields."""
    return change(steps, "MODE", set=0x06049249)


DIFFERENCES = {
    (harness.DEBIAN_RADV, "navi10"): [],
    (harness.DEBIAN_RADV, "navi21"): [no_perf_token_bit, bottom_of_pipe_events],
    (harness.DEBIAN_RADV, "navi21-harvested"): [no_perf_token_bit, bottom_of_pipe_events],
    (harness.SECOND_RADV, "navi10"): [],
    (harness.SECOND_RADV, "navi21"): [no_perf_token_bit],
    (harness.SECOND_RADV, "gfx1100"): [low_water_offset],
}


def find_start_and_stop(result):
    return [ib for ib in harness.split_ibs(result.trace)
            if any(step.name in ("TOKEN_MASK", "FINISH") for step in get_steps(ib))][:2]


class Packets(harness.TestCase):
    maxDiff = 4000

    def record(self, chip, counters="none", *options, queue="graphics", radv=harness.DEBIAN_RADV):
        result = self.run_on(chip, [GPUPROF, "record", "--trace", "-c", counters, *options,
                                    "--buffer-size", "32M", "--force", "-o", "out.gpuprof",
                                    "--", harness.VK_COMPUTE, "--queues", queue], radv, trace=True)
        self.assert_clean(result)
        return find_start_and_stop(result)

    def compare(self, ours, theirs, differences):
        steps = get_steps(theirs[0] + theirs[1])
        for difference in differences:
            self.assertNotEqual(difference(steps), steps, difference.__doc__)
            steps = difference(steps)

        self.assertEqual(get_steps(ours[0] + ours[1]), steps)
        self.assertEqual(list(map(get_switches, ours)), list(map(get_switches, theirs)))

    def test_the_packets_are_radvs_but_for_what_pal_says(self):
        compared = 0
        for (radv, chip), differences in DIFFERENCES.items():
            for start in harness.reference(f"reference/amd/mesa-{radv}/{chip}").glob("*-start.txt"):
                stop = start.with_name(start.name.replace("start", "stop"))
                with self.subTest(radv=radv, chip=chip, file=start.name):
                    self.compare(self.record(chip, "cache" if "spm" in start.name else "none"),
                                 [harness.read_trace(start), harness.read_trace(stop)], differences)
                compared += 1
        self.assertEqual(compared, 11)

    def test_gfx9_is_traced_as_stock_radv_traces_it(self):
        for radv in harness.DEBIAN_RADV, harness.SECOND_RADV:
            with self.subTest(radv):
                result, _ = self.capture_with_radv("vega10", harness.vkcube(3), radv)
                self.compare(self.record("vega10", radv=radv), find_start_and_stop(result),
                             [only_the_mode_is_cleared])

    def test_gfx11_5_is_traced_as_stock_radv_traces_it(self):
        result, _ = self.capture_with_radv("gfx1151", harness.vkcube(3), harness.SECOND_RADV,
                                           env={"RADV_THREAD_TRACE_CACHE_COUNTERS": 0})
        self.compare(self.record("gfx1151", radv=harness.SECOND_RADV), find_start_and_stop(result),
                     [low_water_offset])

    def test_instructions_are_left_out_as_radv_leaves_them_out(self):
        result, _ = self.capture_with_radv("navi10", harness.vkcube(3), env={
            "RADV_THREAD_TRACE_INSTRUCTION_TIMING": "false"})
        self.compare(self.record("navi10", "cache", "--no-instructions"),
                     find_start_and_stop(result), [])

    def test_the_trace_starts_before_the_counters_and_stops_after_them(self):
        def order(lines):
            return " ".join(f"{line.value:x}" if line.kind == "write" else line.words[1]
                            for line in lines if line.kind == "event" or
                            line.kind == "write" and line.offset == CP_PERFMON_CNTL)

        idle = "PS_PARTIAL_FLUSH CS_PARTIAL_FLUSH"
        self.assertEqual(list(map(order, self.record("gfx1100", "Waves"))), [
            f"{idle} 0 THREAD_TRACE_START {idle} 10 PERFCOUNTER_START",
            f"{idle} 20 THREAD_TRACE_STOP THREAD_TRACE_FINISH {idle} 0"])

    def test_gfx12_has_pals_values(self):
        """No stock driver traces it. These are worked out from gfx12PerfExperiment.cpp."""
        start, stop = self.record("gfx1201", queue="compute", radv=harness.SECOND_RADV)
        self.assertEqual(
            [(step.offset, step.value) for step in get_steps(start)[:7]],
            [(0x36798, 0x2000), (0x3679c, 0), (0x367a0, 0), (0x367bc, 0), (0x367b4, 0x15400),
             (0x367b8, 0x083f6000), (0x367b0, 0x80405d41)])
        self.assertEqual([line.value for line in start + stop
                          if line.kind == "write" and line.offset == COMPUTE_TRACE_ENABLE], [1, 0])


tap.main()

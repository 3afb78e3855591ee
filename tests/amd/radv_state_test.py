# SPDX-License-Identifier: MIT
"""The registers that we program for RADV's counters, against those that stock RADV programs.

RADV's state is taken from the reference traces. Each difference below rewrites it as PAL would have
it, and what comes out must equal ours exactly. The sources are in PAL's
src/core/hw/gfxip/gfx9/gfx9PerfExperiment.cpp. The thread trace's own registers are compared in
tests/trace/capture/radv_trace_test.py.
"""
import collections
import copy

import harness
import tap
from tools.command import GPUPROF

RING_SIZE = 32 << 20
EVERYWHERE = "se=*,sa=*,inst=*"

CP_PERFMON_CNTL = 0x36020
RING_BASE = (0x37204, 0x37208)
RING_SIZE_REG = 0x3720c
SQ_SELECTS = range(0x36700, 0x36740)
TCP_SELECTS = range(0x36d00, 0x36d10)
GL1C_SELECTS = range(0x36e80, 0x36e88)
GL2C_SELECTS = range(0x36e00, 0x36e10)

# RADV's counters, in its order.
COUNTERS = {
    "navi10": "TCP:0x9 TCP:0x12 SQ:0x14f SQ:0x150 SQ:0x151 SQ:0x12c SQ:0x12d SQ:0x12e "
              "GL1C:0xe GL1C:0x12 GL2C:0x3 GL2C:0x23",
    "navi21": "TCP:0x9 TCP:0x12 SQ:0x14f SQ:0x150 SQ:0x151 SQ:0x12c SQ:0x12d SQ:0x12e "
              "GL1C:0xe GL1C:0x12 GL2C:0x3 GL2C:0x2b",
    "gfx1100": "TCP:0x9 TCP:0x11 SQ_WGP:0x126 SQ_WGP:0x127 SQ_WGP:0x128 SQ_WGP:0x10e SQ_WGP:0x10f "
               "SQ_WGP:0x110 GL1C:0xe GL1C:0x12 GL2C:0x3 GL2C:0x2b",
}
NEAR_WGPS = {"navi10": 3, "navi21": 5, "gfx1100": 4}


class State:
    """Registers by (target, offset), and each muxsel RAM as its even and its odd slots in use."""

    def __init__(self, chip, lines):
        self.chip = chip
        self.registers = {}
        rams = collections.defaultdict(list)
        for line in lines:
            if line.kind != "write" or "THREAD_TRACE" in line.words[1]:
                continue
            if line.words[1].endswith("MUXSEL_DATA"):
                rams[line.target] += [line.value & 0xffff, line.value >> 16]
            elif line.words[1] != "GRBM_GFX_INDEX" and not line.words[1].endswith("MUXSEL_ADDR"):
                self.registers[line.target, line.offset] = line.value
        self.rams = {target: [[muxsel for at, muxsel in enumerate(ram)
                               if muxsel and at // 16 % 2 == parity] for parity in (0, 1)]
                     for target, ram in rams.items()}

    def retarget(self, offsets, change):
        """Replaces each target of these registers by those that change(se, sa, inst) gives."""
        moved = {key: self.registers.pop(key) for key in list(self.registers) if key[1] in offsets}
        for (target, offset), value in moved.items():
            for new in change(*(part.split("=")[1] for part in target.split(","))):
                self.registers["se={},sa={},inst={}".format(*new), offset] = value

    def count_lines(self, target):
        even, odd = (-(-len(slots) // 16) for slots in self.rams.get(target, [[], []]))
        return 2 * even - 1 if even > odd else 2 * odd

    def se_rams(self):
        return [ram for target, ram in self.rams.items() if target != EVERYWHERE]


def sq_high_halves(state):
    """AddSpmCounter: an SQ counter is 32-bit, and streams both halves of its wire."""
    for even, odd in state.se_rams():
        after_tcp = sum(muxsel >> 6 & 0xf == 7 for muxsel in odd)
        odd[after_tcp:after_tcp] = [muxsel + 1 for muxsel in even if muxsel >> 6 & 0xf == 9]


def no_sq_bank_mask(state):
    """AddSpmCounter: SQC_BANK_MASK is gone from gfx10.3."""
    for key in state.registers:
        if key[1] in SQ_SELECTS:
            state.registers[key] &= ~0xf000


def tcp_index_by_wgp(state):
    """BuildGrbmGfxIndex: the unit is in bits 1:0, the WGP in 4:2, and the SPI's far side in 5."""
    def swizzle(se, sa, inst):
        far, wgp = divmod(int(inst) // 2, NEAR_WGPS[state.chip])
        return [(se, sa, far << 5 | wgp << 2 | int(inst) % 2)]
    state.retarget(TCP_SELECTS, swizzle)


def global_blocks_broadcast_to_arrays(state):
    """BuildGrbmGfxIndex: a global block's index has the SE and the SA broadcast bits."""
    state.retarget(GL2C_SELECTS, lambda se, sa, inst: [("*", "*", inst)])


def selects_go_to_one_instance(state):
    """WriteSelectRegisters: only the counted instance is selected. RADV 22.3 broadcasts."""
    state.retarget(SQ_SELECTS, lambda se, sa, inst: [(0, sa, inst)])
    state.retarget([*TCP_SELECTS, *GL1C_SELECTS], lambda se, sa, inst: [(se, 0, inst)])


def no_write_past_sq_ctrl(state):
    """IssueBegin writes SQ_PERFCOUNTER_CTRL alone; gfx10 has no register after it."""
    del state.registers[EVERYWHERE, 0x36784]


def wgp_at_bit_6(state):
    """BuildMuxselEncoding: SQ_WGP's muxsel has the WGP in bits 9:6."""
    for ram in state.se_rams():
        for slots in ram:
            slots[:] = [muxsel + (muxsel & 0x1e0) if muxsel >> 11 == 17 else muxsel
                        for muxsel in slots]


def every_simd_is_selected(state):
    """WriteSelectRegisters: SQ_WGP's selects are written once for each of a WGP's SIMDs."""
    state.retarget(SQ_SELECTS, lambda se, sa, inst: [(se, sa, int(inst) + n) for n in range(4)])


def wgp_counters_are_zeroed(state):
    """WriteSelectRegisters: SQ_PERFCOUNTERn_LO is zeroed for each pair of selects."""
    for target, offset in list(state.registers):
        if offset in SQ_SELECTS:
            state.registers[target, 0x34700 + (offset - SQ_SELECTS[0]) // 8 * 8] = 0


def short_segment_sizes(state):
    """WriteSpmSetup: below 32 lines a segment, the sizes are all in one register."""
    se_lines = [state.count_lines(f"se={se},sa=*,inst=*") for se in range(4)]
    global_lines = state.count_lines(EVERYWHERE)
    total = global_lines + sum(se_lines)
    del state.registers[EVERYWHERE, 0x3727c], state.registers[EVERYWHERE, 0x37280]
    state.registers[EVERYWHERE, 0x37210] = (total | global_lines << 11 |
                                            se_lines[0] << 16 | se_lines[1] << 21 |
                                            se_lines[2] << 26)


def ring_of_whole_samples(state):
    """AddSpmTrace: the ring is trimmed to its header and a whole number of samples."""
    sizes = state.registers[EVERYWHERE, 0x3721c if state.chip == "gfx1100" else 0x37210]
    state.registers[EVERYWHERE, RING_SIZE_REG] -= (RING_SIZE - 32) % (32 * (sizes & 0xff))


ON_GFX10 = [sq_high_halves, short_segment_sizes, ring_of_whole_samples]
IN_RADV_22 = [selects_go_to_one_instance, no_write_past_sq_ctrl]
IN_RADV_25 = [tcp_index_by_wgp, global_blocks_broadcast_to_arrays]

DIFFERENCES = {
    (harness.DEBIAN_RADV, "navi10"): ON_GFX10 + IN_RADV_22,
    (harness.DEBIAN_RADV, "navi21"): ON_GFX10 + IN_RADV_22 + [no_sq_bank_mask],
    (harness.DEBIAN_RADV, "navi21-harvested"): ON_GFX10 + IN_RADV_22 + [no_sq_bank_mask],
    # Samples of 15 lines happen to fill this ring exactly.
    (harness.SECOND_RADV, "navi10"): [sq_high_halves, short_segment_sizes] + IN_RADV_25,
    (harness.SECOND_RADV, "navi21"): ON_GFX10 + IN_RADV_25 + [no_sq_bank_mask],
    (harness.SECOND_RADV, "gfx1100"): IN_RADV_25 + [
        wgp_at_bit_6, every_simd_is_selected, wgp_counters_are_zeroed, ring_of_whole_samples],
}


def summarise(lines):
    """The packets in order, with each run of selects or of muxsel writes as one word."""
    words = []
    for line in lines:
        name = line.words[1]
        if line.kind == "write" and name == "GRBM_GFX_INDEX":
            continue
        if line.kind == "write" and "MUXSEL" in name:
            name = "muxsels"
        elif line.kind == "write" and line.target != EVERYWHERE and name != "GRBMH_SYNC":
            name = "selects"
        elif name in ("CP_PERFMON_CNTL", "COMPUTE_PERFCOUNT_ENABLE"):
            name += f"={line.value:x}"
        elif line.kind == "wait":
            name = "wait:" + name
        name = name.removeprefix("RLC_SPM_").removeprefix("PERFMON_")
        if words[-1:] != [name]:
            words.append(name)
    return " ".join(words)


class Registers(harness.TestCase):
    maxDiff = 4000

    def record(self, chip, counters, radv=harness.DEBIAN_RADV, queue="graphics", options=()):
        """The lines of the IB that starts our counters, and of the one that stops them."""
        command = [GPUPROF, "record", "-c", counters, "--interval", 4096, *options,
                   "--buffer-size", RING_SIZE, "--force", "-o", "out.gpuprof",
                   "--", harness.VK_COMPUTE, "--queues", queue]
        result = self.run_on(chip, command, radv, trace=True)
        self.assert_clean(result)
        return [ib for ib in harness.split_ibs(result.trace)
                if any(line.kind == "write" and line.offset == CP_PERFMON_CNTL for line in ib)]

    def test_the_state_is_radvs_but_for_what_pal_says(self):
        for (radv, chip), differences in DIFFERENCES.items():
            folder = harness.reference(f"reference/amd/mesa-{radv}/{chip}")
            family = chip.removesuffix("-harvested")
            # RADV 22.3 streams the first instance only.
            instance = "@0" if radv == harness.DEBIAN_RADV else ""

            with self.subTest(radv=radv, chip=chip):
                start, stop = self.record(chip, ",".join(
                    event + instance for event in COUNTERS[family].split()), options=["--trace"])
                ours = State(family, start)
                theirs = State(family, harness.read_trace(folder / "radv-spm-sqtt-start.txt"))

                for difference in differences:
                    before = copy.deepcopy((theirs.registers, theirs.rams))
                    difference(theirs)
                    self.assertTrue((theirs.registers, theirs.rams) != before, difference.__doc__)
                for offset in RING_BASE:
                    del ours.registers[EVERYWHERE, offset], theirs.registers[EVERYWHERE, offset]

                self.assertEqual(ours.registers, theirs.registers)
                self.assertEqual(ours.rams, theirs.rams)
                self.assertEqual(
                    State(family, stop).registers,
                    State(family, harness.read_trace(folder / "radv-spm-sqtt-stop.txt")).registers)

    def check_order(self, chip, queue, start, stop, radv=harness.DEBIAN_RADV):
        self.assertEqual([summarise(ib) for ib in self.record(chip, "Waves", radv, queue)],
                         [start, stop])

    # The orders are those of IssueBegin and IssueEnd. Memory writes are not traced.
    RING = "CNTL RING_BASE_LO RING_BASE_HI RING_SIZE"
    FLUSH = "PS_PARTIAL_FLUSH CS_PARTIAL_FLUSH ACQUIRE_MEM"
    END_OF_PIPE = "BOTTOM_OF_PIPE_TS wait:memory"

    def test_gfx10_never_stops_its_counters(self):
        for queue, idle, events in [("graphics", self.FLUSH, True),
                                    ("compute", self.END_OF_PIPE, False)]:
            self.check_order(
                "navi21", queue,
                f"{idle} CP_PERFMON_CNTL=0 RLC_PERFMON_CLK_CNTL SPI_CONFIG_CNTL "
                f"SQ_PERFCOUNTER_CTRL {self.RING} ACCUM_MODE SEGMENT_SIZE muxsels selects "
                f"CP_PERFMON_CNTL=10 {'PERFCOUNTER_START ' * events}COMPUTE_PERFCOUNT_ENABLE=1",
                f"{idle} {'PERFCOUNTER_STOP ' * events}COMPUTE_PERFCOUNT_ENABLE=0 "
                f"CP_PERFMON_CNTL=0 {idle} CP_PERFMON_CNTL=0 SPI_CONFIG_CNTL RLC_PERFMON_CLK_CNTL")

    GFX11_START = (f"{FLUSH} CP_PERFMON_CNTL=0 SPI_CONFIG_CNTL SQ_PERFCOUNTER_CTRL "
                   f"SQG_PERFCOUNTER_CTRL {RING} RING_WRPTR ACCUM_MODE SEGMENT_SIZE muxsels "
                   "selects CP_PERFMON_CNTL=10 PERFCOUNTER_START COMPUTE_PERFCOUNT_ENABLE=1")
    GFX11_RESET = f"CP_PERFMON_CNTL=20 {FLUSH} CP_PERFMON_CNTL=0 SPI_CONFIG_CNTL"

    def test_new_gfx11_firmware_gets_the_counter_window(self):
        self.check_order(
            "gfx1100", "graphics",
            f"PERF_COUNTER_WINDOW {self.GFX11_START} PERF_COUNTER_WINDOW",
            f"PERF_COUNTER_WINDOW {self.FLUSH} COMPUTE_PERFCOUNT_ENABLE=0 {self.GFX11_RESET} "
            "PERF_COUNTER_WINDOW")

    def test_old_gfx11_firmware_waits_for_a_last_sample(self):
        self.check_order(
            "gfx1151", "graphics", self.GFX11_START,
            f"{self.FLUSH} PERFCOUNTER_STOP COMPUTE_PERFCOUNT_ENABLE=0 wait:RLC_SPM_STATUS "
            f"{self.GFX11_RESET}", harness.SECOND_RADV)

    def test_gfx12_waits_for_each_engine(self):
        idle = f"{self.END_OF_PIPE} PFP_SYNC_ME"
        sync = " ".join(["wait:GRBMH_SYNC GRBMH_SYNC"] * 4)
        self.check_order(
            "gfx1201", "graphics",
            f"{idle} CP_PERFMON_CNTL=0 {sync} SPI_SQG_EVENT_CTL SQ_PERFCOUNTER_CTRL "
            f"SQG_PERFCOUNTER_CTRL selects {self.RING} RING_WRPTR ACCUM_MODE SEGMENT_SIZE muxsels "
            f"PERFCOUNTER_START COMPUTE_PERFCOUNT_ENABLE=1 CP_PERFMON_CNTL=10 {sync}",
            f"{idle} PERFCOUNTER_STOP COMPUTE_PERFCOUNT_ENABLE=0 CP_PERFMON_CNTL=20 {sync} "
            f"SQG_PERFCOUNTER_CTRL wait:SQG_PERFCOUNTER_CTRL {idle} CP_PERFMON_CNTL=0 {sync} "
            "SPI_SQG_EVENT_CTL", harness.SECOND_RADV)


tap.main()

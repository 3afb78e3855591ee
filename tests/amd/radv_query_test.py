# SPDX-License-Identifier: MIT
"""Our queries on the virtual navi21 against stock RADV's: their registers, and their values."""
import collections
import math

import harness
import tap

DRIVER = harness.BUILD / "tests/amd/query_property"
VK_QUERIES = harness.BUILD / "tests/khr/vk_queries"
WITH_LAYER = {"GPUPROF": 1, "XDG_DATA_DIRS": harness.BUILD / "src/backends"}

CP_PERFMON_CNTL = 0x36020
GRBM_GFX_INDEX = 0x30800
SQ_SELECT = 0x36700
GRBM_SELECT = 0x36100
SELECTS = range(0x36100, 0x36f00)
TCP_AND_GL1C_VALUES = 0x34d00, 0x34d08, 0x34e80, 0x34e88


class Query:
    """The selects, the other writes and the events in order, and the units read by register."""

    def __init__(self, lines):
        self.selects, self.steps, self.reads = {}, [], collections.defaultdict(set)
        for line in lines:
            if line.kind == "read":
                self.reads[line.offset].add(line.target)
            elif line.kind == "event" and line.words[1].startswith("PERFCOUNTER"):
                self.steps.append(line.words[1])
            elif line.kind != "write" or line.offset in (GRBM_GFX_INDEX, 0xb81c, 0xb820, 0xb824):
                continue
            elif line.offset in SELECTS:
                self.selects[line.offset] = line.value, line.target
            elif line.offset >= 0x31100 or line.offset == 0xb82c:
                self.steps.append((line.offset, line.value))


class Registers(harness.TestCase):
    def test_writes_differ_only_as_listed(self):
        path = harness.reference("reference/amd/mesa-25.0.7/navi21/radv-perf-query.txt")
        theirs = Query(harness.read_trace(path))
        command = [DRIVER, 0, "values", "Waves,L0CacheHit,L1CacheHit,L2CacheHit"]
        result = self.run_on("navi21", command, radv=None, trace=True)
        self.assert_clean(result)
        ours = Query(result.trace)

        # SQC_BANK_MASK is gone from gfx10.3, and PAL leaves it out.
        value, target = theirs.selects[SQ_SELECT]
        theirs.selects[SQ_SELECT] = value & ~0xf000, target
        # RADV asks for GRBM's busy clocks here. We always count all clocks.
        theirs.selects[GRBM_SELECT] = 0, target
        self.assertEqual(ours.selects, theirs.selects)

        # RADV stops the counters to sample them. We sample them in reset, and then running.
        for state in 0x400, 0x401:
            theirs.steps[theirs.steps.index((CP_PERFMON_CNTL, 0x402))] = CP_PERFMON_CNTL, state
        self.assertEqual(ours.steps, theirs.steps)

        # RADV reads a block of the shader arrays once for both arrays of an engine.
        self.assertEqual(ours.reads.keys(), theirs.reads.keys())
        for offset, units in theirs.reads.items():
            if offset in TCP_AND_GL1C_VALUES:
                self.assertEqual(len(ours.reads[offset]), 2 * len(units), hex(offset))
            else:
                self.assertEqual(len(ours.reads[offset]), len(units), hex(offset))


SAME = {
    "GPU active cycles": "GPUBusyCycles",
    "Waves": "Waves",
    "Instructions": "Instructions",
    "VALU Instructions": "VALUInstructions",
    "SALU Instructions": "SALUInstructions",
    "VMEM Load Instructions": "VMEMLoadInstructions",
    "SMEM Load Instructions": "SMEMLoadInstructions",
    "VMEM Store Instructions": "VMEMStoreInstructions",
    "LDS Instructions": "LDSInstructions",
    "GDS Instructions": "GDSInstructions",
    "VALU Busy": "VALUBusy",
    "SALU Busy": "SALUBusy",
    "VRAM read size": "FetchSize",
    "L2 cache hit ratio": "L2CacheHit",
}
DIFFERENT = {
    "VRAM write size": ("WriteSize", "a write of 64 bytes is counted as one of 32 as well"),
    "L0 cache hit ratio": ("L0CacheHit", "one array of each engine is read, and 6 of its 10 CUs"),
    "L1 cache hit ratio": ("L1CacheHit", "one array of each engine is read"),
}
DIFFERENT_IN_22 = {
    "VRAM read size": ("FetchSize", "one L2 channel is read"),
    "L2 cache hit ratio": ("L2CacheHit", "one L2 channel is read"),
}


class Values(harness.TestCase):
    def measure_alone(self, radv, steps, env):
        result = self.run_on("navi21", [VK_QUERIES, *steps], radv, env=env)
        self.assertEqual(result.status, 0, result.stderr)
        rows = [line.split("\t") for line in result.stdout.splitlines()]
        rows = [row[1:] for row in rows if row[0] in ("alone", "chosen")]
        self.assertEqual({passes for _, _, passes in rows}, {"1"})
        return result, {name: float(value) for name, value, _ in rows}

    def compare(self, radv, different):
        _, theirs = self.measure_alone(radv, ["alone"], {})
        self.assertEqual(theirs.keys(), SAME.keys() | different.keys())

        names = {**SAME, **{name: ours for name, (ours, _) in different.items()}}
        steps = [step for name in names.values() for step in (f"known={name}", "chosen")]
        result, ours = self.measure_alone(radv, steps, WITH_LAYER)
        self.assert_clean(result)

        for name, value in theirs.items():
            with self.subTest(name):
                self.assertGreater(value, 0)
                self.assertEqual(math.isclose(value, ours[names[name]], rel_tol=1e-6),
                                 name not in different, (value, ours[names[name]]))

    def test_radv_22(self):
        self.compare(harness.DEBIAN_RADV, {**DIFFERENT, **DIFFERENT_IN_22})

    def test_radv_25(self):
        self.compare(harness.SECOND_RADV, DIFFERENT)


tap.main()

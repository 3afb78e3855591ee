# SPDX-License-Identifier: MIT
"""Our commands on the virtual GPU: in place of a stock driver's, and through the driver API."""
import harness
import mdapi
import tap
from intel.common import XE2_CHIPS, metrics

PROGRAMS = harness.BUILD / "tests/intel/query"
OLDER_CHIPS = ("bdw", "skl", "icl", "tgl")
B_AND_C = [f"{bank}{index}" for bank in "BC" for index in range(8)]

# Compute threads. Xe2's RenderBasic counts workgroups, which here have one thread each.
CS_THREADS = {"hsw": "A20", **dict.fromkeys(XE2_CHIPS, "PEC0")}

# What differs from one run to the next, or is not in the driver's struct.
INCOMPARABLE = ("BeginTimestamp", "MarkerUser")

WRAPS = {"GPUPROF_SIM_INJECT": "counter_wrap=1"}


def render_basic():
    return ["RenderBasic", metrics()]


class DeviceTest(harness.TestCase):
    maxDiff = None

    def run_program(self, chip, name, arguments, mesa=None, env=None):
        result = self.run_on(chip, [PROGRAMS / name, *arguments], radv=mesa, env=env)
        self.assert_clean(result)
        return [line.split() for line in result.stdout.splitlines()]


class AgainstAnv(DeviceTest):
    def compare(self, chips, mesa, arguments):
        for chip in chips:
            with self.subTest(chip=chip):
                lines = self.run_program(chip, "vk_splice", arguments, mesa)
                self.compare_structs(chip, mesa, lines, has_mux=arguments != ["Basic"])

    def compare_structs(self, chip, mesa, lines, has_mux):
        stock, repaired, ours = (mdapi.get_struct(chip, lines, label)
                                 for label in ("stock", "repaired", "ours"))
        self.assertEqual(ours["MarkerUser"], mdapi.MARKER)
        self.assertEqual(mdapi.get_flags(lines, "ours"), {"simulated"})
        # The query has 307 groups, of 64 invocations.
        self.assertIn(ours["A4"] / 307, (2, 4, 8))
        self.assertEqual(ours["B0"] > 0, has_mux)

        # What the driver really has in the places of B and C.
        held = B_AND_C
        if "A36" in ours:
            held = ["A36", "A37", *B_AND_C[:14]]
        elif mesa == harness.SECOND_MESA and chip in ("bdw", "skl", "icl"):
            held = ["Reserved1"] * 8 + B_AND_C[:8]
        lost = set(B_AND_C) - set(held)

        sources = {name: name for name in stock.keys() - INCOMPARABLE}
        sources.update(zip(B_AND_C, held))
        self.assertEqual({name: stock[name] for name in sources},
                         {name: ours[source] for name, source in sources.items()})
        self.assertEqual(mdapi.get_flags(lines, "repaired"),
                         {"simulated", "lost"} if lost and has_mux else {"simulated"})
        for name in ours.keys() - {*INCOMPARABLE, "Flags"}:
            self.assertEqual(repaired[name], 0 if name in lost else ours[name], name)

    def test_basic_on_the_installed_driver(self):
        self.compare(OLDER_CHIPS, harness.DEBIAN_MESA, ["Basic"])

    def test_render_basic_on_the_installed_driver(self):
        self.compare(OLDER_CHIPS, harness.DEBIAN_MESA, render_basic())

    def test_render_basic_on_the_second_driver(self):
        self.compare((*OLDER_CHIPS, "dg2", "mtl", "tgl-xe"), harness.SECOND_MESA, render_basic())


class DriverApi(DeviceTest):
    def check_chip(self, chip, arguments, env):
        lines = self.run_program(chip, "query_driver", arguments, env=env)
        graphics, compute, split = (mdapi.get_struct(chip, lines, label)
                                    for label in ("graphics", "compute", "split"))
        threads = CS_THREADS.get(chip, "A4")

        self.assertEqual(graphics[threads], 300)
        self.assertEqual(mdapi.find(lines, "invocations"), [[str(8 * 300)]])
        self.assertEqual({**compute, "BeginTimestamp": 0}, {**graphics, "BeginTimestamp": 0})
        self.assertGreater(graphics["CoreFrequency"], 0)
        for label in ("graphics", "compute", "split"):
            self.assertEqual(mdapi.get_flags(lines, label), {"simulated"})

        # A real Haswell stops its counters for other contexts; the virtual one does not.
        if chip != "hsw":
            self.assertEqual(split[threads], 600)
            self.assertEqual((graphics["SplitOccured"], split["SplitOccured"]), (0, 1))
            self.assertEqual(split["MarkerUser"], mdapi.MARKER)
            self.assertEqual(split.get("B0", 0), 2 * graphics.get("B0", 0))
            for each in (graphics, split):
                self.assertAlmostEqual(each["GPUTicks"] / each["CoreFrequency"] * 1e9,
                                       each["TotalTime"], delta=200)

    def check(self, chips, arguments, env=None):
        for chip in chips:
            with self.subTest(chip=chip):
                self.check_chip(chip, arguments, env)

    def test_basic(self):
        self.check([chip for chip in harness.intel_chips() if chip not in XE2_CHIPS], ["Basic"])

    def test_render_basic(self):
        self.check(harness.intel_chips(), render_basic())

    def test_counters_that_wrap(self):
        self.check(harness.intel_chips(), render_basic(), WRAPS)


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""The shaders that a trace of stock RADV captures are the ones that the driver compiled."""
import collections
import itertools

import harness
import tap
from layer import layer_case
from tools.backend_case import OUTPUT

PROGRAMS = harness.BUILD / "tests/walk"

# The second gets the address of the first, which comes back at the end.
PIPELINES = ["C3", "C5", "VP3", "VGP5", "VHDP6", "VHDGP7", "VP9",
             "IVP11", "IVGP13", "IVHDP15", "C3"]

END_MARKER = bytes.fromhex("00009fbf")

Shader = collections.namedtuple("Shader", "pipeline address symbol code")


def read_code_sizes(stdout, index):
    return [int(line.split("=")[1]) for line in stdout.splitlines()
            if line.startswith(f"{index} ") and "Code size=" in line]


def is_prolog(shaders):
    return len(shaders) == 1 and shaders[0].symbol != "_amdgpu_cs_main"


class DebianRadv(layer_case.LayerCase):
    chips = ["vega10", "navi10", "navi21", "gfx1100"]

    def read_pipelines(self):
        result = self.run_on(None, [PROGRAMS / "print_code", OUTPUT], radv=None)
        self.assertEqual(result.status, 0, result.stderr)
        shaders = [Shader(*words[:3], bytes.fromhex(words[3]))
                   for words in map(str.split, result.stdout.splitlines())]
        return [list(group) for _, group in itertools.groupby(shaders, lambda s: s.pipeline)]

    def check(self, chip, env=None, names=PIPELINES):
        variables = layer_case.layer_variables(trace=1, counters="none", force=1, output=OUTPUT)
        result = self.run_on(chip, [PROGRAMS / "vk_shaders", *names], self.radv,
                             env={**variables, **(env or {})})
        self.assert_clean(result)

        pipelines = self.read_pipelines()
        prologs = [shaders for shaders in pipelines if is_prolog(shaders)]
        pipelines = [shaders for shaders in pipelines if not is_prolog(shaders)]
        self.assertEqual(len(prologs), sum("I" in name for name in names))
        self.assertEqual(len(pipelines), len(names), result.stderr)
        for index, shaders in enumerate(pipelines):
            cache = (self.folder / f"{index}.cache").read_bytes()
            for shader in shaders:
                self.assertTrue(shader.code in cache, (names[index], shader.symbol))
                self.assertFalse(shader.code.endswith(END_MARKER))
            self.assertCountEqual([len(shader.code) for shader in shaders],
                                  read_code_sizes(result.stdout, index), names[index])

        self.assertEqual(pipelines[0][0].pipeline, pipelines[-1][0].pipeline)
        self.assertEqual(pipelines[0][0].address, pipelines[1][0].address)
        return pipelines

    def test_every_stage_on_every_generation(self):
        for chip in self.chips:
            with self.subTest(chip):
                self.check(chip)

    def test_without_ngg(self):
        pipelines = self.check("navi21", {"RADV_DEBUG": "nongg"})
        self.assertCountEqual([shader.symbol for shader in pipelines[PIPELINES.index("VHDGP7")]],
                              [f"_amdgpu_{stage}_main" for stage in ("hs", "gs", "vs", "ps")])

    def test_compiled_by_llvm(self):
        self.check("navi21", {"RADV_DEBUG": "llvm"},
                   [name for name in PIPELINES if "I" not in name])


class SecondRadv(DebianRadv):
    radv = harness.SECOND_RADV
    chips = DebianRadv.chips + ["gfx1151", "gfx1201"]
    # This RADV's graphics shaders need a newer LLVM than it was built with.
    test_compiled_by_llvm = None


if __name__ == "__main__":
    tap.main()

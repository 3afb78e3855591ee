# SPDX-License-Identifier: MIT
"""Running programs under the layer, and reading what it captured."""
import json
import re

import harness
from tools.backend_case import OUTPUT, BackendCase
from tools.command import GPUPROF

LAYER = harness.BUILD / "src/backends/vulkan/libVkLayer_gpuprof.so"

# vk_compute dispatches 1, 2 and 3 groups, and RADV runs a group of 64 threads as one wave.
WAVES_PER_SUBMIT = 6

# What a streaming capture takes from the kernel, and gives back.
STREAM_CLAIMS = ["vmid reserved", "pstate peak", "pstate none", "vmid released"]


def compute(arguments=""):
    return [harness.VK_COMPUTE, *arguments.split()]


def steps(names):
    return [harness.BUILD / "tests/layer/vk_steps", *names.split()]


def scene(name):
    return [harness.BUILD / "tests/layer/vk_scenes", name]


def complaints(result):
    return set(re.findall(r"Validation \w+: \[ (\S+) \]", result.stdout + result.stderr))


def sampled_jobs(trace):
    """The jobs that program the sampling ring, numbered from 1 in the order they began."""
    return sorted({line.job for line in trace
                   if line.kind == "write" and line.words[1] == "RLC_SPM_PERFMON_RING_BASE_LO"})


def sampled_waves(trace):
    jobs = sampled_jobs(trace)
    return harness.count_waves(line for line in trace if line.job in jobs)


def claims(trace):
    """Each change to the reserved VMID and the stable pstate."""
    return [" ".join(line.words[1:]) for line in trace
            if line.kind == "#" and line.words[1] in ("vmid", "pstate")]


def layer_variables(**options):
    """Turns the layer on. Options are named as their variables, without GPUPROF_."""
    variables = {f"GPUPROF_{name.upper()}": value for name, value in options.items()
                 if value is not None}
    return {"GPUPROF": 1, "XDG_DATA_DIRS": harness.BUILD / "src/backends", **variables}


class LayerCase(BackendCase):
    """Runs on Debian's RADV. A subclass that sets `radv` repeats the tests on another."""

    radv = harness.DEBIAN_RADV

    def capture(self, command, chip="navi21", inject="", env=None, trace=True, **options):
        """Runs a command under the layer, counting waves unless the options say otherwise."""
        options = {"counters": "Waves", "output": OUTPUT, **options}
        variables = {**layer_variables(**options), "GPUPROF_SIM_INJECT": inject, **(env or {})}
        return self.run_on(chip, command, self.radv, window="vkcube" in str(command[0]),
                           trace=trace, env=variables)

    def odd_driver(self, mode):
        manifest = {"file_format_version": "1.1.2", "layer": {
            "name": "VK_LAYER_TEST_odd", "type": "GLOBAL", "api_version": "1.3.0",
            "library_path": str(harness.BUILD / "tests/layer/libodd_layer.so"),
            "implementation_version": "1", "description": "odd buffer markers"}}
        (self.folder / "odd.json").write_text(json.dumps(manifest))
        return {"VK_LAYER_PATH": self.folder, "VK_INSTANCE_LAYERS": "VK_LAYER_TEST_odd",
                "ODD_MARKERS": mode}

    def gpuprof(self, *arguments, window=False):
        return self.run_on(None, [GPUPROF, *arguments], self.radv, window, trace=True)

    def read_waves(self, name=OUTPUT):
        """The total, and its flags other than `simulated`."""
        (row,) = [row for row in self.report("counters", name) if row["counter"] == "Waves"]
        flags = set(row["flags"].split("|"))
        self.assertIn("simulated", flags)
        return float(row["value"]), flags - {"simulated"}

    def assert_waves(self, count, *flags, name=OUTPUT):
        self.assertEqual(self.read_waves(name), (count, set(flags)))

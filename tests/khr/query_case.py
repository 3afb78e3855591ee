# SPDX-License-Identifier: MIT
"""Running vk_queries under the layer, and reading what it prints."""
import json

import harness
from intel.common import metrics
from layer_case import LAYER, LayerCase, layer_variables

VK_QUERIES = harness.BUILD / "tests/khr/vk_queries"


def rows(result, kind):
    """The fields of each row of one kind."""
    lines = [line.split("\t") for line in result.stdout.splitlines()]
    return [fields[1:] for fields in lines if fields[0] == kind]


def answers(result):
    """The answers of each scenario that has any."""
    found, scenario = {}, None
    for kind, *fields in (line.split("\t") for line in result.stdout.splitlines()):
        if kind == "scenario":
            scenario = fields[0]
        elif kind == "answer":
            found.setdefault(scenario, []).append(float(fields[0]))
    return found


def metrics_for(chip):
    return metrics() if chip in harness.intel_chips() else None


class QueryCase(LayerCase):
    def query(self, chip, steps, env=None, inject="", trace=False, **options):
        variables = {**layer_variables(**options), "GPUPROF_SIM_INJECT": inject, **(env or {})}
        return self.run_on(chip, [VK_QUERIES, *steps.split()], self.radv, trace=trace,
                           env=variables)

    def validation_above(self):
        """An implicit layer is always on top, so ours comes as an explicit one."""
        below = self.validation()
        folder = self.folder / "explicit"
        manifest = json.loads((LAYER.parent / "implicit_layer.d/VkLayer_gpuprof.json").read_text())
        layer = manifest["layer"]
        layer["library_path"] = str(LAYER)
        del layer["enable_environment"], layer["disable_environment"]
        folder.mkdir()
        (folder / "ours.json").write_text(json.dumps(manifest))
        return {"VK_LAYER_PATH": f"{below['VK_LAYER_PATH']}:{folder}", "XDG_DATA_DIRS": folder,
                "VK_INSTANCE_LAYERS": f"{below['VK_INSTANCE_LAYERS']}:{layer['name']}"}

    def assert_valid(self, result):
        self.assert_clean(result)
        self.assertEqual([line for line in (result.stdout + result.stderr).splitlines()
                          if "Validation" in line], [])

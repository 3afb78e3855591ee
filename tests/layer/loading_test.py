# SPDX-License-Identifier: MIT
"""The layer as the loader, the validation layer and the manual see it."""
import subprocess

import harness
import tap
from layer_case import LAYER, LayerCase, compute, layer_variables
from tools.backend_case import messages


class Loading(LayerCase):
    def test_loaded_only_when_enabled(self):
        for value in (None, 0, 1):
            variables = {**layer_variables(), "LD_DEBUG": "files", "GPUPROF": value}
            if value is None:
                del variables["GPUPROF"]
            result = self.run_on("navi21", compute(), env=variables)
            self.assert_clean(result)
            self.assertEqual(LAYER.name in result.stderr, value == 1)
            self.assertEqual((len(messages(result)), len(self.files())), (value or 0, value or 0))

    def test_exports_only_its_entry_points_and_stays_loaded(self):
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", LAYER], text=True)
        self.assertEqual(symbols.split(),
                         ["gpuprof_control_v1", "vkNegotiateLoaderLayerInterfaceVersion"])
        self.assertIn("NODELETE", subprocess.check_output(["readelf", "-d", LAYER], text=True))

    def test_own_calls_are_valid(self):
        result = self.capture(compute("--timeline --submits 8"), submits="3-12",
                              env=self.validation())
        self.assert_says(result, "10 jobs")
        self.assertNotIn("VUID", result.stdout + result.stderr)

    def test_manual_lists_the_options(self):
        rows = subprocess.check_output([harness.BUILD / "tests/layer/print_options"], text=True)
        manual = (harness.SOURCE / "docs/capturing.md").read_text()
        section = manual.split("## Options\n")[1].split("\n## ")[0]
        self.assertEqual([line for line in section.splitlines() if line.startswith("| `-")],
                         rows.splitlines())


if __name__ == "__main__":
    tap.main()

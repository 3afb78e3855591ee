# SPDX-License-Identifier: MIT
"""What the tests of the Vulkan and GL backends share: the messages, and the capture."""
import os
import signal

import harness
from tools.command import GPUPROF, parse_csv

OUTPUT = "out.gpuprof"

# A condition for killed_when(), and the status that it ends with.
# In a stream a submit shows before its reports are written, and is `lost` until then.
HAS_SUBMIT = (f'"{GPUPROF}" report {OUTPUT} --view ranges --format csv 2>&1'
              ' | grep ^0,submit | grep -qv lost')
KILLED = 128 + signal.SIGKILL


def messages(result):
    return [line for line in result.stderr.splitlines() if line.startswith("gpuprof: ")]


def flags_of(row):
    return set(row["flags"].split("|")) - {"simulated"}


def killed_when(condition, command):
    """Sends SIGKILL to a command that does not end by itself, once a shell condition holds."""
    return ["sh", "-c", f"""
        "$@" &
        until {condition}; do
            kill -0 $! || exit
            sleep 0.05
        done
        kill -KILL $!
        wait $!""", "sh", *command]


class BackendCase(harness.TestCase):
    def validation(self):
        """The variables that put the validation layer below ours.

        XDG_DATA_DIRS may hide the system's layers, and the loader skips one that it cannot find.
        """
        folder = "/usr/share/vulkan/explicit_layer.d"
        if not os.path.exists(f"{folder}/VkLayer_khronos_validation.json"):
            harness.skip("the validation layer is not installed")
        return {"VK_LAYER_PATH": folder, "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}

    def report(self, view, name=OUTPUT):
        result = harness.run([GPUPROF, "report", name, "--view", view, "--format", "csv"],
                             harness.environment(radv=None), self.folder)
        self.assertTrue(result.stdout, result.stderr)
        return parse_csv(result.stdout)

    def files(self):
        return sorted(os.listdir(self.folder))

    def assert_says(self, result, *parts):
        """The program ran cleanly, and there is one line, which has all the parts."""
        self.assert_clean(result)
        self.assertEqual(len(messages(result)), 1, result.stderr)
        for part in parts:
            self.assertIn(part, messages(result)[0])

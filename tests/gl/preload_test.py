# SPDX-License-Identifier: MIT
"""The preloaded library: how programs come to its hooks, and what it leaves alone."""
import os
import re
import shutil
import subprocess

import gl_case
import harness
import tap
from gl_case import PRELOAD, PROGRAMS, scenes
from tools.backend_case import OUTPUT, messages
from tools.command import GPUPROF

BACKEND = PRELOAD.with_name("libgpuprof_gl_backend.so")
VULKAN_PLUGIN = PROGRAMS / "libvk_compute.so"


def read_elf(*arguments):
    return subprocess.check_output([harness.require_program("readelf"), "-W", *arguments],
                                   text=True)


def exports(library):
    rows = map(str.split, read_elf("--dyn-syms", library).splitlines())
    return {row[7] for row in rows if len(row) >= 8 and row[6].isdigit() and row[4] != "LOCAL"}


class Library(gl_case.GlCase):
    def test_it_exports_only_its_hooks(self):
        text = (harness.SOURCE / "src/backends/gl/preload/functions.h").read_text()
        hooks = set(re.findall(r"^(?:GETTER\(|PROCEDURE\(|FUNCTION\(\w+, )(\w+)", text, re.M))
        self.assertEqual(exports(PRELOAD), hooks | {"dlsym", "gpuprof_claim_process"})
        self.assertEqual(exports(BACKEND), {"gpuprof_gl_backend", "gpuprof_control_v1"})

    def test_it_needs_only_libc(self):
        needed = re.findall(r"NEEDED.*\[(.*)\]", read_elf("-d", PRELOAD))
        self.assertTrue(needed)
        for name in needed:
            self.assertRegex(name, r"^(libc|libdl|libpthread|ld-linux.*)\.so")
        self.assertNotRegex(read_elf("-d", BACKEND), r"NEEDED.*libE?GL")

    def test_a_program_without_gl_finds_none_and_gets_no_backend(self):
        env = {"LD_PRELOAD": PRELOAD, "GPUPROF": 1, "LD_DEBUG": "files"}
        result = self.run_on(None, [PROGRAMS / "gl_host"], env=env)
        self.assert_clean(result)
        self.assertIn(PRELOAD.name, result.stderr)
        self.assertNotIn(BACKEND.name, result.stderr)

    def test_it_is_off_unless_enabled(self):
        for variables in [{}, {"GPUPROF": 1, "GPUPROF_GL": 0}]:
            env = {"LD_PRELOAD": f"{PRELOAD}:{harness.SIM}", "LD_DEBUG": "files", **variables}
            result = self.run_on(self.chip, scenes("dispatch:1 finish", way="dlsym"), env=env)
            self.assert_clean(result)
            self.assertNotIn(BACKEND.name, result.stderr)
            self.assertEqual(os.listdir(self.folder), [])

    def test_a_moved_prefix_with_a_space(self):
        prefix = self.folder / "my prefix"
        for part in [GPUPROF, PRELOAD, BACKEND, harness.SIM]:
            copy = prefix / part.relative_to(harness.BUILD / "src")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(part, copy)
        result = self.run_on(None, [prefix / "tools/gpuprof", "record", "--sim", self.chip, "-c",
                                    "Waves", "-o", OUTPUT, "--", *scenes("dispatch:3")])
        self.assert_says(result, "wrote")
        self.assertEqual(self.total(), 6)


class Ways(gl_case.GlCase):
    def test_every_way_to_the_entry_points(self):
        steps = "errno dispatch:1 swap dispatch:2 push:a dispatch:3 pop swap dispatch:4"
        for api in ["egl", "glx"]:
            for way in ["link", "plugin", "dlsym", "global", "proc"]:
                with self.subTest(api=api, way=way):
                    result = self.record("-c Waves --per draw --frames 1", scenes(steps, api, way))
                    self.assert_says(result, "wrote")
                    self.assertEqual(result.stdout, "")
                    self.assertEqual([row[1:] for row in self.ranges() if row[0] == "dispatch"],
                                     [("", 4), ("a", 6)])

    def test_a_plugin_keeps_a_gl_of_its_own(self):
        result = self.run_on(None, [PROGRAMS / "gl_host", PROGRAMS / "libother_gl_user.so"],
                             env={"LD_PRELOAD": PRELOAD, "GPUPROF": 1})
        self.assert_clean(result)
        self.assertEqual((result.stdout, result.stderr), ("clear 1\nclear 2\n", ""))

    def test_another_tool_keeps_its_calls(self):
        result = self.record("-c Waves --frames 1", scenes("dispatch:1 swap dispatch:2 flush swap"),
                             env={"LD_PRELOAD": PROGRAMS / "liboverlay.so"})
        self.assert_says(result, "wrote")
        self.assertEqual(result.stdout.splitlines(),
                         ["overlay swap", "overlay flush", "overlay swap"])
        self.assertEqual(self.total(), 4)


class OtherDrivers(gl_case.GlCase):
    def test_llvmpipe_gets_one_line(self):
        result = self.run_on(None, scenes("dispatch:1 threads:1 swap renderer"),
                             env={"LD_PRELOAD": PRELOAD, "GPUPROF": 1, "LIBGL_ALWAYS_SOFTWARE": 1})
        self.assert_says(result, "not profiling", "llvmpipe", "radeonsi")
        self.assertIn("llvmpipe", result.stdout)
        self.assertEqual(os.listdir(self.folder), [])

    def with_vulkan(self, steps, env=None):
        if not VULKAN_PLUGIN.exists():
            harness.skip("needs the Vulkan layer")
        command = [f"run:{VULKAN_PLUGIN}" if word == "vulkan" else word
                   for word in scenes(steps)]
        result = self.record("-c Waves", command, env=env)
        self.assert_clean(result)
        return result

    # vk_compute has 6 waves.
    def test_a_look_at_gl_leaves_the_capture_to_vulkan(self):
        self.assert_says(self.with_vulkan("renderer vulkan context renderer vulkan"), "wrote")
        self.assertEqual(self.total(), 12)

    def test_the_first_api_to_work_has_the_capture(self):
        for steps, env, hint, waves in [("vulkan dispatch:1", {}, "GPUPROF_DISABLE=1", 6),
                                        ("dispatch:1 vulkan dispatch:1", {}, "GPUPROF_GL=0", 4),
                                        ("dispatch:1 vulkan", {"GPUPROF_GL": 0}, "wrote", 6),
                                        ("vulkan dispatch:1", {"GPUPROF_DISABLE": 1}, "wrote", 2)]:
            self.assertIn(hint, messages(self.with_vulkan(steps, env))[0])
            self.assertEqual(self.total(), waves)


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""When the layer cannot profile, it says so in one line and the program runs as it would have."""
import glob
import platform
import re
import shutil
import subprocess

import harness
import tap
from layer_case import LAYER, LayerCase, claims, compute, sampled_jobs, steps
from tools.backend_case import OUTPUT, messages

PROGRAM = compute("--submits 2 --devices 2")


def commands(trace):
    """What the GPU was told to do, without the comments that hold addresses."""
    return [line.words[:2] for line in trace if line.kind != "#"]


class Refusals(LayerCase):
    def assert_untouched(self, result, *parts):
        self.assert_says(result, "not profiling", *parts)
        plain = self.run_on("navi21", PROGRAM, self.radv, trace=True)
        self.assertEqual(commands(result.trace), commands(plain.trace))
        self.assertEqual(len(claims(result.trace)), 2 * claims(result.trace).count("vmid released"))

    def test_bad_options(self):
        (self.folder / "bad.txt").write_text("\n[Group]\nA=NOPE,1,ALL,sum\n")
        crowd = ",".join(f"GL2C:{event}" for event in range(1, 20))
        for options, cause in [
            ({"counters": "Wavs"}, "Waves"),
            ({"counters": crowd}, "GL2C"),
            ({"counters": "GL2C:0x3@99"}, "99"),
            ({"interval": 5}, "32"),
            ({"interval": "soon"}, "GPUPROF_INTERVAL: 'soon'"),
            ({"counter_file": "bad.txt"}, "bad.txt:3"),
            ({"counter_file": "absent.txt"}, "absent.txt"),
            ({"buffer_size": 8}, "8"),
            ({"buffer_size": "64G"}, "less than 4G"),
            ({"frames": 1, "submits": 1}, "choose one"),
            ({"per": "submit", "interval": 4096}, "--per takes no samples"),
            ({"output": "a.txt"}, "must end in .gpuprof"),
            ({"output": "absent/a.rgp"}, "No such file"),
        ]:
            with self.subTest(options):
                self.assert_untouched(self.capture(PROGRAM, **options), cause)
                self.assertEqual(self.files(), ["bad.txt"])

    def test_existing_output(self):
        for name in (OUTPUT, "a.rgp"):
            (self.folder / name).write_text("old")
            self.assert_untouched(self.capture(PROGRAM, output=name), name, "--force")
            self.assertEqual((self.folder / name).read_text(), "old")

    def test_kernel_refuses(self):
        for inject, parts in [
            ("reserve_vmid=EBUSY", ["VMID", "close any other"]),
            ("set_pstate=EBUSY", ["power state", "close the program", "profile_peak"]),
            ("set_pstate=EINVAL", ["power state", "profile_peak"]),
        ]:
            self.assert_untouched(self.capture(PROGRAM, inject=inject), *parts)
            self.assertEqual(self.files(), [])

    def test_program_has_its_own_queries(self):
        result = self.capture(steps("queries create work lock work wait"), submits="0-9")
        self.assert_says(result, "not profiling", "VK_KHR_performance_query")
        self.assertEqual((sampled_jobs(result.trace), self.files()), ([], []))

    def test_program_enables_queries_after_a_look(self):
        result = self.capture(steps("create destroy queries create lock work wait"))
        self.assert_clean(result)
        self.assertEqual((messages(result), self.files()), ([], []))

    def test_program_enables_queries_during_a_capture(self):
        result = self.capture(steps("create work wait destroy queries create lock work wait"))
        self.assert_clean(result)
        self.assertIn("owns the counters", messages(result)[0])
        self.assertEqual(len(sampled_jobs(result.trace)), 1)
        self.assertEqual(self.files(), ["out.gpuprof"])

    def test_radv_traces_by_itself(self):
        """Each version obeys its own variables and ignores the other's."""
        for variable, value, obeyed_by in [
            ("RADV_THREAD_TRACE", 1000, harness.DEBIAN_RADV),
            ("RADV_THREAD_TRACE_TRIGGER", "never", harness.DEBIAN_RADV),
            ("MESA_VK_TRACE", "rgp", harness.SECOND_RADV),
            ("RADV_THREAD_TRACE", -1, None),
            ("RADV_THREAD_TRACE_BUFFER_SIZE", 1 << 20, None),
        ]:
            with self.subTest(variable):
                result = self.capture(compute(), env={variable: value}, force=1)
                if self.radv == obeyed_by:
                    self.assert_says(result, "RADV's own tracing", f"unset {variable}")
                    self.assertEqual(sampled_jobs(result.trace), [])
                else:
                    self.assert_says(result, "wrote")


class RefusalsOnSecondRadv(Refusals):
    radv = harness.SECOND_RADV


class OtherDrivers(LayerCase):
    def test_other_driver(self):
        found = glob.glob(f"/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json")
        manifest = found[0] if found else harness.skip("lavapipe is not installed")
        result = self.capture(PROGRAM, chip=None, env={"VK_ICD_FILENAMES": manifest})
        self.assert_says(result, "llvmpipe", "not supported")
        self.assertEqual(self.files(), [])

    def test_hook_sees_nothing(self):
        """Debian's RADV calls the kernel through libdrm, which here goes by another name."""
        libraries = subprocess.check_output(["ldd", LAYER], text=True)
        renamed = shutil.copy(re.search(r"libdrm\.so\.2 => (\S+)", libraries)[1],
                              self.folder / "renamed.so")
        result = self.capture(PROGRAM, env={"LD_PRELOAD": f"{harness.SIM} {renamed}"})
        self.assert_says(result, "not profiling", "cannot be seen")
        self.assertEqual((sampled_jobs(result.trace), self.files()), ([], ["renamed.so"]))


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""The options of PC sampling, which need no ROCr."""
import os

import harness
import tap
from tools.command import GPUPROF

HOST_TRAP = "--pc-sampling host-trap"


class Options(harness.TestCase):
    def record(self, flags, program=("true",), **variables):
        return harness.run([GPUPROF, "record", *flags.split(), "--", *program],
                           {**harness.environment(radv=None), **variables}, self.folder)

    def test_wrong_usage(self):
        for flags, cause in [
            ("--pc-sampling often", "host-trap or stochastic"),
            (f"{HOST_TRAP} --pc-sampling-method stochastic", "other method"),
            ("--pc-sampling-interval 5", "needs --pc-sampling"),
            ("--pc-sampling-unit time", "needs --pc-sampling"),
            (f"{HOST_TRAP} --pc-sampling-unit instructions", "time or cycles"),
            (f"{HOST_TRAP} --pc-sampling-unit cycles", "counts time"),
            (f"{HOST_TRAP} --interval 4096", "counts time"),
            (f"{HOST_TRAP} --interval 0.5us", "from 1 to 4294967295"),
            (f"{HOST_TRAP} --pc-sampling-interval 0", "from 1 to 4294967295"),
            (f"{HOST_TRAP} --pc-sampling-interval {2 ** 64}", "from 1 to 4294967295"),
            ("--pc-sampling stochastic --pc-sampling-interval 0", "from 256 to 2147483648"),
            (f"{HOST_TRAP} --pc-sampling-interval 1 --interval 1us", "choose one"),
            ("--pc-sampling stochastic --interval 1ms", "counts cycles"),
            (f"{HOST_TRAP} -o k.rgp", ".gpuprof or a .csv"),
            ("-o k.csv", "gpuprof export"),
            *((f"{HOST_TRAP} {other}", f"leave out {other.split()[0]} ")
              for other in ("--counters Waves", "--per submit", "--trace", "--frames 1",
                            "--submits 1", "--label x", "--trigger x", "--control")),
        ]:
            with self.subTest(flags):
                result = self.record(flags)
                self.assertEqual((result.status, result.stderr.count("\n")), (2, 1))
                self.assertIn(cause, result.stderr)

    def test_a_program_is_needed(self):
        result = self.record(HOST_TRAP, program=())
        self.assertEqual(result.status, 2)
        self.assertIn("--pc-sampling needs a program", result.stderr)

    def test_a_program_without_a_gpu(self):
        result = self.record("--pc-sampling Host_Trap", MESA_VK_TRACE_FRAME="3")
        self.assertEqual((result.status, os.listdir(self.folder)), (1, []))
        self.assertIn("does it use HIP or HSA?", result.stderr)

    def test_rocr_is_told_of_the_backend_and_keeps_other_tools(self):
        result = self.record(
            HOST_TRAP, ("printenv", "HSA_TOOLS_LIB", "HSA_TOOLS_ROCPROFILER_V1_TOOLS"),
            HSA_TOOLS_LIB="libother.so")
        self.assertRegex(result.stdout, r"^/.*/libgpuprof_hsa\.so libother\.so\n1\n$")

    def test_graphics_programs_are_pointed_to_trace(self):
        for program in ([harness.VK_COMPUTE],
                        [harness.BUILD / "tests/gl/gl_scenes", "egl", "dlsym", "dispatch:1"]):
            with self.subTest(program[0].name):
                if not program[0].exists():
                    harness.skip(f"{program[0].name} is not built")
                result = self.record(f"--sim navi21 {HOST_TRAP}",
                                     ("sh", "-c", '"$@" && exit 7', "sh", *program),
                                     VK_ICD_FILENAMES=harness.icd_manifest())
                self.assertEqual((result.status, os.listdir(self.folder)), (7, []))
                self.assertRegex(result.stderr, r"^gpuprof: .*cannot be PC-sampled.*--trace.*\n$")


tap.main()

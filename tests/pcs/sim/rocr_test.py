# SPDX-License-Identifier: MIT
"""Stock ROCr on the virtual KFD, sampling through its own hsa_ven_amd_pcs_* calls."""
import collections
import struct
import subprocess

import harness
import tap

CHIPS = ("gfx90a", "gfx942")


class Rocr(harness.TestCase):
    def run_steps(self, chip, *steps, inject=""):
        return self.run_on(chip, harness.hsa_run(*steps), radv=None, trace=True,
                           env={"GPUPROF_SIM_INJECT": inject})

    def read_pcs(self, name):
        return [pc for pc, in struct.iter_unpack("Q56x", (self.folder / name).read_bytes())]

    def test_every_sample_arrives_in_order(self):
        for chip in CHIPS:
            with self.subTest(chip):
                result = self.run_steps(chip, "sample=2,8192,pcs",
                                        f"load={harness.compile_kernels(chip)}",
                                        "run=hot,6400,256,100")
                self.assert_clean(result)
                samples = harness.trace_records(result.trace, "sample")
                self.assertEqual(len(samples), 5000)
                self.assertEqual(self.read_pcs("pcs"), [sample["pc"] for sample in samples])

    def test_the_marked_line_is_the_hottest(self):
        symbolizer = harness.require_program("llvm-symbolizer-22")
        for chip in CHIPS:
            for name in ("hot", "other"):
                with self.subTest(chip=chip, name=name):
                    path = harness.compile_kernels(chip, name)
                    result = self.run_steps(chip, "sample=1,65536,pcs", f"load={path}",
                                            f"run={name},64000")
                    self.assert_clean(result)
                    base = int(result.stdout.split()[-1], 16)
                    places = subprocess.check_output(
                        [symbolizer, "-e", path, "--functions=none", "--no-inlines"], text=True,
                        input="".join(f"{pc - base}\n" for pc in self.read_pcs("pcs"))).split()
                    lines = collections.Counter(int(place.split(":")[-2]) for place in places)
                    self.assertEqual(lines.most_common(1)[0][0], harness.hot_line(name))

    def test_an_address_is_used_again(self):
        harness.require_no_sanitizer()
        result = self.run_steps("gfx90a", f"load={harness.compile_kernels('gfx90a')}", "unload",
                                f"load={harness.compile_kernels('gfx90a', 'other')}", "run=other")
        self.assert_clean(result)
        first, second = result.stdout.splitlines()
        self.assertEqual(first, second)

    def test_two_gpus(self):
        load = f"load={harness.compile_kernels('gfx942')}"
        result = self.run_steps("gfx942", "sample=1,65536,first", load, "gpu=1",
                                "sample=2,65536,second", load, "run=hot,6400", "gpu=0",
                                "run=straight,640", inject="gpus=2")
        self.assert_clean(result)
        self.assertEqual((len(self.read_pcs("first")), len(self.read_pcs("second"))), (10, 50))

    def test_aligned_and_misaligned_copies(self):
        for chip in (*CHIPS, "gfx908"):
            with self.subTest(chip):
                self.assert_clean(self.run_steps(chip, "transfer=4096", "transfer=1000001"))

    def test_overflow(self):
        result = self.run_steps("gfx90a", "sample=1,65536,pcs",
                                f"load={harness.compile_kernels('gfx90a')}", "run=hot,64000",
                                inject="pcs_overflow=1")
        self.assert_clean(result)
        lost = sum(sample["lost"] for sample in harness.trace_records(result.trace, "sample"))
        self.assertEqual((len(self.read_pcs("pcs")), lost), (512, 488))

    def test_the_overlong_fill_is_reported(self):
        result = self.run_steps("gfx90a", f"sample=1,{1 << 20},pcs")
        self.assertEqual(result.status, 0, result.stderr)
        self.assertRegex("\n".join(result.reports), "fault: a fill of .* leaves its allocation")


if __name__ == "__main__":
    tap.main()

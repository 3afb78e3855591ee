# SPDX-License-Identifier: MIT
"""The virtual GPU's library as a guest in programs that use no driver."""
import sys

import harness
import tap


class Guest(harness.TestCase):
    def python(self, chip, script, env=None):
        return self.run_on(chip, [sys.executable, "-c", f"import os; {script}"], radv=None, env=env)

    def test_chips_are_found_by_any_name(self):
        names = b"GFX1030", b"Navi21-Harvested", b"gfx1100", b"strix_halo", b"navi", b"", None
        self.assertEqual(harness.call_sim("gpuprof_sim_find_chip", names),
                         [b"navi21", b"navi21-harvested", b"navi31", b"gfx1151", None, None, None])

    def test_only_the_virtual_gpu_is_seen(self):
        result = self.python("navi21", "print(sorted(os.listdir('/dev/dri')), "
                                       "os.path.exists('/dev/dri/renderD129'))")
        self.assertEqual(result.stdout, "['card0', 'renderD128'] False\n", result.stderr)
        result = self.run_on("navi21", ["ls", "/dev/dri"], radv=None)
        self.assertEqual(result.stdout, "card0\nrenderD128\n", result.stderr)

    def test_an_unknown_chip_is_named_once(self):
        result = self.python("navi99", "print([os.path.exists('/dev/dri') for _ in range(2)])")
        self.assertEqual(result.stdout, "[False, False]\n")
        self.assertEqual(len(result.reports), 1)
        self.assertIn('no chip "navi99"', result.reports[0])

    def test_a_program_that_opens_no_gpu_gets_no_thread_or_file(self):
        script = "print(len(os.listdir('/proc/self/task')), os.listdir('/proc/self/fd'))"
        plain = self.python(None, script)
        self.assert_clean(plain)
        self.assertEqual(self.python("navi21", script), plain)
        self.assertEqual(self.python(None, script, {"LD_PRELOAD": harness.SIM}), plain)

    def test_a_child_cannot_use_its_parents_device(self):
        result = self.python("navi21", "fd = os.open('/dev/dri/card0', os.O_RDWR)\n"
                                       "if os.fork(): os.wait()\n"
                                       "else: os.close(fd); os.open('/dev/dri/card0', os.O_RDWR)")
        self.assertEqual(result.status, 0)
        self.assertIn("No such device", result.stderr)


if __name__ == "__main__":
    tap.main()

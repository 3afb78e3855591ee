# SPDX-License-Identifier: MIT
"""gpuprof selftest passes on a sound virtual GPU, and names what is wrong with a faulty one."""
import json
import os
import pty
import re
import subprocess
import tempfile
from pathlib import Path

import harness
import tap
from tools import command

# The chip, what is injected, the checks that must fail, and those that must still pass.
FAULTS = [
    ("navi21", "zero_counters=1", "stream.nonzero,totals.submit,khr.query", "time.spacing"),
    ("navi21", "scale_counters=200", "stream.waves,time.interval", "stream.doubling"),
    ("navi21", "swap_wires=1", "stream.work", "totals.submit"),
    ("navi21", "dead_engines=2", "stream.instances,trace.engines", "trace.markers"),
    ("navi21", "dead_l2=8", "stream.instances", "stream.work"),
    ("navi21", "thin_samples=2", "stream.work", ""),
    ("navi21", "thin_samples=3", "stream.work", ""),
    ("navi21", "drift=400000", "time.cpu-clock", "stream.work"),
    ("navi21", "lose_device=4", "totals.submit", ""),
    ("navi21", "lose_pstate=4", "stream.flags", "stream.work"),
    ("navi21", "reserve_vmid=EBUSY", "stream.work", "totals.submit"),
    ("navi21", "stuck_pstate=1", "release.power", ""),
    ("navi21", "drop_waves=50", "trace.waves", "trace.markers"),
    ("navi21", "corrupt_trace=40", "trace.whole", ""),
    ("navi21", "trace_overflow=20", "trace.whole", ""),
    ("navi21", "drop_markers=1", "trace.markers,trace.labels", "trace.engines"),
    ("tgl", "scale_counters=200", "stream.work,totals.submit", "stream.doubling"),
    ("tgl", "swap_wires=1", "stream.nonzero", ""),
    ("tgl", "lose_report=50", "stream.losses", ""),
    ("tgl", "overflow=50", "stream.losses", ""),
    ("tgl", "no_contexts=1", "stream.contexts", ""),
    ("tgl", "paranoid=1", "stream.work,totals.submit", ""),
    ("tgl", "perf_remove_config=EINVAL", "release.configs", ""),
]
PC_FAULTS = [
    ("gfx90a", "thin_samples=2", "host-trap.rate", "host-trap.addresses"),
    ("gfx90a", "pcs_overflow=1", "host-trap.refill", ""),
    ("gfx90a", "debugger=1", "host-trap.samples", ""),
    ("gfx90a", "pc_offset=4096", "host-trap.addresses", "host-trap.rate"),
]
# The chip, what is injected, the check that must be skipped, and words of the reason.
LACKS = [
    ("gfx908", "", "host-trap.samples", "not supported on gfx908"),
    ("gfx90a", "pc_sample=ENOTTY", "host-trap.samples", "has no PC sampling"),
    ("gfx90a", "", "stochastic.samples", "stochastic"),
    ("gfx942", "", "stochastic.samples", "stochastic"),
    ("hsw", "", "gl.vertices", "crocus"),
    ("dg2", "", "totals.submit", "no raw queries"),
]


def named(checks, verdict):
    return {name for name, row in checks.items() if row["verdict"] == verdict}


class Selftest(command.TestCase):
    def selftest(self, chip, *args, inject="", status=0, rocm=os.environ.get("TEST_ROCR_DIR", ""),
                 radv=harness.DEBIAN_RADV):
        env = {**harness.environment(radv=radv, driver_for=chip), "GPUPROF_SIM_INJECT": inject,
               "ROCM_PATH": rocm, "TMPDIR": self.folder, "HOME": self.folder, "GPUPROF_FRAMES": "7"}
        result = harness.run([command.GPUPROF, "selftest", "--sim", chip, "--format", "json",
                              *args], env, self.folder)
        self.assertEqual(result.status, status, result.stdout + result.stderr)
        self.assertNotIn(str(self.folder), result.stdout)
        self.assertEqual(os.listdir(self.folder), [])
        if not inject:
            self.assertEqual(result.reports, [])
        rows = json.loads(result.stdout)
        self.assertIn("SIMULATED", rows[0]["measured"])
        return {row["name"]: row for row in rows if row["section"] == "checks"}

    def assert_caught(self, faults):
        for chip, inject, failing, passing in faults:
            with self.subTest(f"{chip} {inject}"):
                checks = self.selftest(chip, "--only", f"{failing},{passing}", inject=inject,
                                       status=1)
                self.assertEqual(named(checks, "failed"), set(failing.split(",")))
                self.assertEqual(named(checks, "passed"), set(passing.split(",")) - {""})

    def test_sound_chips_pass(self):
        for chip, count in (("navi21-harvested", 36), ("vega10", 7), ("tgl", 21)):
            with self.subTest(chip):
                checks = self.selftest(chip)
                self.assertEqual(len(named(checks, "passed")), count)
                self.assertTrue(all(checks[name]["note"] for name in named(checks, "skipped")))

    def test_a_writer_that_lags_loses_no_job(self):
        """navi31 has the most engines, and so the most buffers for each job."""
        checks = {"trace.markers", "trace.counters"}
        for chip, radv in (("navi21", harness.DEBIAN_RADV), ("navi31", harness.SECOND_RADV)):
            rows = self.selftest(chip, "--only", ",".join(checks), inject="slow_wait=50", radv=radv)
            self.assertEqual(named(rows, "passed"), checks)

    def test_a_writer_that_lags_still_gives_all_back(self):
        rows = self.selftest("navi21", "--only", "release", inject="slow_wait=300")
        self.assertEqual(named(rows, "passed"), {"release.power", "release.vmid"})

    def test_faults_fail_the_right_checks(self):
        self.assert_caught(FAULTS)

    def test_pc_sampling(self):
        harness.hsa_run()
        if not (harness.BUILD / "src/selftest/spin-gfx90a.hsaco").exists():
            self.skipTest("needs clang and lld")
        self.assertEqual(len(named(self.selftest("gfx90a"), "passed")), 5)
        self.assert_caught(PC_FAULTS)

    def test_what_is_lacking_is_skipped(self):
        for chip, inject, check, words in LACKS:
            with self.subTest(f"{chip} {check}"):
                if chip.startswith("gfx"):
                    harness.hsa_run()
                    if not (harness.BUILD / "src/selftest/spin-gfx942.hsaco").exists():
                        self.skipTest("needs clang and lld")
                row = self.selftest(chip, "--only", check, inject=inject, status=1)[check]
                self.assertEqual(row["verdict"], "skipped")
                self.assertIn(words, row["note"])

    def test_a_rocr_that_does_not_load_is_not_called_missing(self):
        if not (harness.BUILD / "src/selftest/spin-gfx942.hsaco").exists():
            self.skipTest("needs clang and lld")
        with tempfile.TemporaryDirectory() as rocm:
            Path(rocm, "lib").mkdir()
            Path(rocm, "lib/libhsa-runtime64.so.1").touch()
            checks = self.selftest("gfx942", "--only", "stochastic.samples", status=1, rocm=rocm)
        self.assertIn("file too short", checks["stochastic.samples"]["note"])

    def test_the_backends_still_say_the_words_for_unsupported(self):
        trials = harness.SOURCE / "src/tools/selftest/trials.c"
        table = re.search(r"(?s)words_for_unsupported\[\] = {(.*?)}", trials.read_text())[1]
        sources = "".join(path.read_text() for folder in ("amd", "backends")
                          for path in (harness.SOURCE / "src" / folder).rglob("*.c"))
        phrases = re.findall(r'"(.*)"', table)
        self.assertTrue(phrases)
        self.assertEqual([words for words in phrases if words not in sources], [])

    def disguise(self):
        """An environment whose virtual GPU passes for hardware."""
        name, library = b"gpuprof virtual GPU\0", self.folder / "sim.so"
        library.write_bytes(harness.SIM.read_bytes().replace(name, name.upper()))
        return {**harness.environment("navi21"), "LD_PRELOAD": library}

    def test_a_trace_without_instructions_is_no_pass(self):
        result = harness.run([command.GPUPROF, "selftest", "--yes", "--only", "trace.instructions"],
                             self.disguise(), self.folder)
        self.assertEqual(result.status, 1, result.stderr)
        self.assertRegex(result.stdout, r"skipped +trace.instructions .* a fault to report")
        self.assertNotIn("SIMULATED", result.stdout)

    def test_only_a_yes_is_consent(self):
        for answer, status in (("y\n", 0), (" YES \n", 0), ("\n", 1), ("\x04", 1), ("no, y\n", 1),
                               ("yes, but wait\n", 1), ("yesterday\n", 1)):
            terminal, other_end = pty.openpty()
            self.addCleanup(os.close, terminal)
            self.addCleanup(os.close, other_end)
            os.write(terminal, answer.encode())
            result = subprocess.run([command.GPUPROF, "selftest", "--only", "totals.flags"],
                                    env=harness.environment("navi21"), stdin=other_end,
                                    stdout=subprocess.PIPE, stderr=other_end,
                                    timeout=harness.TIMEOUT_S)
            self.assertEqual((result.returncode, bool(result.stdout)), (status, not status), answer)

    def test_a_hang_is_a_result(self):
        checks = self.selftest("navi21", "--only", "stream.work,totals.submit", "--timeout", "1",
                               inject="slow=60000", status=1)
        self.assertEqual(["hung" in row["note"] for row in checks.values()], [True, True])

    def test_skipping_everything_is_no_success(self):
        checks = self.selftest("vega10", "--only", "stream.work", status=1)
        self.assertEqual(named(checks, "skipped"), {"stream.work"})

    def test_it_needs_consent(self):
        result = self.run_on("navi21", [command.GPUPROF, "selftest"])
        self.assertEqual((result.status, result.stdout), (2, ""))
        self.assertRegex(result.stderr, r"(?s)may hang the GPU.*--yes")

    def test_wrong_usage(self):
        self.assert_refused(["selftest", "--only", "str"], 2, "no check 'str'")
        self.assert_refused(["selftest", "--timeout", "0"], 2, "whole seconds")


if __name__ == "__main__":
    tap.main()

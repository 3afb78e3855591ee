# SPDX-License-Identifier: MIT
"""Programs that are killed, that multiply, or that cannot be captured."""
import itertools
import os
import platform
import random
import re
import signal
import struct
import subprocess
import time

import harness
import tap
from gl_case import PRELOAD, scenes
from layer_case import (LayerCase, WAVES_PER_SUBMIT, claims, compute, layer_variables,
                        sampled_waves, steps)
from tools.backend_case import OUTPUT, messages

CHIPS = ("navi21", "tgl")
GIVEN_BACK = ["pstate none", "vmid released"]
NUM_KILLS = 40 if os.environ.get("TEST_FAULTS") else 3


def announcements(result):
    return [line for line in messages(result) if " wrote " in line]


def list_chunk_ends(path):
    """Of the chunks that are whole, as docs/formats.md has them."""
    data, ends = path.read_bytes() if path.exists() else b"", [16]
    while ends[-1] + 24 <= len(data):
        ends.append(ends[-1] + 24 + struct.unpack_from("<I", data, ends[-1] + 16)[0])
    return [end for end in ends[1:] if end <= len(data)]


class Lives(LayerCase):
    def test_unwritable_folder(self):
        (self.folder / "locked").mkdir(0o555)
        without_privilege = [] if os.geteuid() else [harness.require_program("setpriv"),
                                                     "--bounding-set=-dac_override"]
        for chip in CHIPS:
            result = self.capture([*without_privilege, *compute("--exit 7")], chip, counters=None,
                                  output="locked/out.gpuprof")
            self.assertEqual((result.status, result.reports, claims(result.trace)), (7, [], []))
            self.assertRegex(messages(result)[-1], "locked/out.gpuprof: Permission denied")

    def kill_after(self, delay_s, chip, **options):
        """The delay begins once the capture has some samples. Returns where its chunks end."""
        path = self.folder / OUTPUT
        path.unlink(missing_ok=True)
        env = {**harness.environment(chip), **layer_variables(output=path, **options)}
        with subprocess.Popen(compute("--submits 1000000"), stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL,
                              env={name: str(value) for name, value in env.items()}) as program:
            try:
                while program.poll() is None and len(list_chunk_ends(path)) < 30:
                    time.sleep(0.005)
                time.sleep(delay_s)
            finally:
                program.kill()
        self.assertEqual(program.returncode, -signal.SIGKILL)
        return list_chunk_ends(path)[-1]

    def test_sigkill_at_random_moments(self):
        moments = random.Random(1)
        for chip, options in (("navi21", {}), ("navi21", {"per": "draw"}), ("tgl", {}),
                              ("navi21", {"trace": 1, "buffer_size": "1M"}),
                              ("tgl", {"per": "submit"})):
            for _ in range(NUM_KILLS):
                end_B = self.kill_after(moments.uniform(0, 0.05), chip, **options)
                result = self.gpuprof("report", OUTPUT)
                self.assertTrue(result.stdout, result.stderr)
                self.assertLessEqual(set(re.findall(r"offset (\d+)", result.stderr)), {str(end_B)},
                                     result.stderr)
                if "trace" not in options:
                    self.assertEqual({"truncated" in row["flags"]
                                      for row in self.report("counters")}, {True})

    def test_loss_of_the_last_job_shows_in_every_mode(self):
        """No later job fails to give it away."""
        command = steps("create record work wait work wait work")
        for chip, per in itertools.product(CHIPS, (None, "frame", "submit", "draw")):
            with self.subTest(chip=chip, per=per):
                options = {"per": per, "counters": None, "force": 1}
                trace = self.capture(command, chip, **options).trace
                last = max(line.job for line in trace if line.kind == "work")

                result = self.capture(command, chip, inject=f"lose_device={last}", **options)
                self.assertEqual((result.status, result.reports), (0, []), result.stderr)
                self.assertRegex(result.stderr, "went unmeasured|the GPU failed")
                self.assertIn("lost", self.report("counters")[0]["flags"])

    def test_exec_keeps_the_file(self):
        result = self.capture(steps("create record work wait await-output exec"))
        self.assert_says(result, "exists")
        self.assertTrue(list_chunk_ends(self.folder / OUTPUT))

    def test_exec_with_force_replaces_the_file(self):
        result = self.capture(steps("create record record work wait await-output exec"), force=1)
        self.assert_says(result, "wrote")
        self.assertEqual(self.read_waves()[0], 1)

    def test_child_has_a_capture_of_its_own(self):
        result = self.capture(steps("create record record work wait spawn work destroy"),
                              output=None)
        self.assert_clean(result)
        self.assertEqual(sorted(self.read_waves(name)[0] for name in self.files()), [1, 4])

    def test_child_leaves_the_name_to_its_parent(self):
        command = steps("create record record work wait await-output spawn work destroy")
        for force, cause in ((None, "it exists"), (1, "another process is writing it")):
            (self.folder / OUTPUT).unlink(missing_ok=True)
            result = self.capture(command, force=force)
            self.assert_clean(result)
            self.assertIn(cause, messages(result)[0])
            self.assertEqual((len(announcements(result)), self.files()), (1, [OUTPUT]))
            self.assertEqual(self.read_waves()[0], 4)

    def test_devices_come_and_go(self):
        """The limit on descriptors is too low for one to leak with each device."""
        limited = ["sh", "-c", 'ulimit -n 32 && exec "$@"', "sh"]
        for chip in CHIPS:
            for per in (None, "draw"):
                result = self.capture([*limited, *compute("--devices 40")], chip, per=per, force=1,
                                      counters="Waves" if chip == "navi21" else None)
                self.assert_clean(result)
                self.assertRegex(messages(result)[-1], "40 jobs of submits 0-39$")
                if chip == "navi21":
                    self.assertEqual(self.read_waves()[0], 40 * WAVES_PER_SUBMIT)
                    self.assertIn("pstate none", claims(result.trace)[-2:])

    def test_eight_threads(self):
        result = self.capture(steps("threads"))
        self.assert_says(result, "wrote")
        self.assertEqual(harness.count_waves(result.trace), 80)
        self.assertEqual(self.read_waves()[0], sampled_waves(result.trace))
        self.assertEqual(claims(result.trace)[-2:], GIVEN_BACK)

    def test_eight_threads_in_other_modes(self):
        for chip, options in (("navi21", {"per": "draw"}), ("tgl", {}), ("tgl", {"per": "draw"}),
                              ("navi21", {"trace": 1, "buffer_size": "1M"})):
            result = self.capture(steps("threads"), chip, counters=None, force=1, **options)
            self.assert_clean(result)
            (line,) = announcements(result)
            counts = re.search(r": (\d+) jobs?[^;]*(?:; (\d+) more went unmeasured)?", line)
            self.assertEqual(sum(map(int, counts.groups(0))), 80, line)


class SoftwareDrivers(LayerCase):
    def compare(self, command, env, ours):
        """Returns what the program printed, which no mode may change."""
        plain = self.run_on(None, command, None, env=env)
        self.assert_clean(plain)
        for options in ({}, {"per": "draw"}, {"trace": 1}):
            result = self.run_on(None, command, None,
                                 env={**env, **ours, **layer_variables(**options)})
            self.assert_says(result, "not profiling", "llvmpipe")
            self.assertEqual((result.stdout, self.files()), (plain.stdout, []))
        return plain.stdout.split()

    def test_lavapipe(self):
        manifest = f"/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"
        if not os.path.exists(manifest):
            harness.skip("lavapipe is not installed")
        results = self.compare(steps("push-descriptors create print destroy"),
                               {"VK_ICD_FILENAMES": manifest}, {})
        self.assertEqual(results, [str(i * 2654435761 % 2**32) for i in range(256)])

    def test_llvmpipe(self):
        pixels = self.compare(scenes("push:a dispatch:1 pixels pop swap pixels"),
                              {"LIBGL_ALWAYS_SOFTWARE": 1}, {"LD_PRELOAD": PRELOAD})
        self.assertEqual((len(pixels), len(set(pixels))), (512, 256))


if __name__ == "__main__":
    tap.main()

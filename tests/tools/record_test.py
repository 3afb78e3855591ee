# SPDX-License-Identifier: MIT
"""What record and sim do themselves: the environment, the checks, signals and the status."""
import os
import shutil
import signal
import subprocess

import harness
import tap
from harness import VK_COMPUTE
from tools import command
from tools.command import GPUPROF, parse_csv

ON_NAVI21 = ["record", "--sim", "navi21"]


class Environment(command.TestCase):
    def environment(self, *args, status=1, env=None):
        lines = self.gpuprof(*args, "--", "env", "-0", status=status, env=env).stdout.split("\0")
        return dict(line.split("=", 1) for line in lines if line)

    def test_flags_become_variables(self):
        env = self.environment("record", "-c", "Waves", "--frames", "3-4", "-o", "a.rgp", "--force",
                               env={"GPUPROF_SUBMITS": "1", "GPUPROF_INTERVAL": "2us"})
        self.assertFalse(os.path.exists(env.pop("GPUPROF_SILENCE_FILE")))
        self.assertEqual({name: env[name] for name in env if name.startswith("GPUPROF")}, {
            "GPUPROF": "1", "GPUPROF_COUNTERS": "Waves", "GPUPROF_FRAMES": "3-4",
            "GPUPROF_INTERVAL": "2us", "GPUPROF_FORCE": "1",
            "GPUPROF_OUTPUT": str(self.folder.resolve() / "a.rgp")})

    def test_paths_from_variables_are_made_absolute_too(self):
        env = self.environment("record", env={"GPUPROF_TRIGGER": "go"})
        self.assertEqual(env["GPUPROF_TRIGGER"], str(self.folder.resolve() / "go"))

    def test_search_paths_keep_what_they_had(self):
        for given, kept in [("", "/usr/local/share:/usr/share"), ("/a:/b", "/a:/b")]:
            own = harness.with_sanitizer({"XDG_DATA_DIRS": given, "LD_PRELOAD": "libz.so.1"})
            env = self.environment("sim", "GFX1030", status=0, env=own)
            self.assertEqual(env["XDG_DATA_DIRS"], f"{harness.BUILD.resolve()}/src/backends:{kept}")
            self.assertEqual(env["LD_PRELOAD"].split(":")[-2:],
                             [str(harness.SIM.resolve()), own["LD_PRELOAD"]])
            self.assertEqual(env["GPUPROF_SIM"], "navi21")
            self.assertNotIn("GPUPROF", env)

    def test_the_users_vulkan_settings_win(self):
        env = self.environment("sim", "navi21", status=0, env={"MESA_VK_WSI_DEBUG": ""})
        self.assertEqual(env["MESA_VK_WSI_DEBUG"], "sw,linear")
        self.assertIn("VK_LOADER_DRIVERS_DISABLE", env)

        own = {"MESA_VK_WSI_DEBUG": "sw", "VK_ICD_FILENAMES": "mine.json"}
        env = self.environment("sim", "navi21", status=0, env=own)
        self.assertLessEqual(own.items(), env.items())
        self.assertNotIn("VK_LOADER_DRIVERS_DISABLE", env)

    def test_devices(self):
        done = self.gpuprof("sim", "navi21-harvested", GPUPROF, "devices", "--format", "csv")
        device, = parse_csv(done.stdout)
        self.assertEqual([device[key] for key in ["chip", "topology", "status", "flags"]],
                         ["navi21", "3 SEs, 60 CUs", "supported", "simulated"])

    def test_counters_of_the_gpu_present(self):
        self.assertEqual(self.gpuprof("sim", "gfx1201", "--", GPUPROF, "counters").stdout,
                         self.gpuprof("counters", "--chip", "gfx1201").stdout)

    def test_a_folder_with_a_space(self):
        for source in [GPUPROF, harness.SIM]:
            folder = self.folder / "my build" / source.parent.name
            folder.mkdir(parents=True)
            shutil.copy(source, folder)
        moved = self.folder / "my build/tools/gpuprof"
        result = self.run_on(None, [moved, "sim", "vangogh", moved, "devices"], radv=None)
        self.assertIn("vangogh", result.stdout)
        self.assertEqual(result.stderr, "")


class Checks(command.TestCase):
    def test_nothing_runs_after_a_failed_check(self):
        self.write(b"precious", "old.gpuprof")
        self.write(b"Mine = Wavez\n", "bad.txt")
        self.write(b"Slots = $wave_slots * $clocks\n", "constant.txt")
        many = ",".join(f"GL2C:{event}" for event in range(1, 12))
        for line, status, phrase in [
                ("--sim navi99", 2, "navi21-harvested"), ("--sim navi21 -c Wavez", 2, "Waves"),
                ("--sim navi21 --interval 70000", 2, "65535"),
                (f"--sim navi21 -c {many}", 2, "GL2C"),
                ("--sim navi21 --counter-file bad.txt", 1, "bad.txt:1"),
                ("--sim navi21 --counter-file constant.txt", 2, "no hardware event"),
                ("--counter-file missing.txt", 1, "missing.txt"), ("-o old.gpuprof", 1, "--force"),
                ("-o a.mdapi", 2, "--per submit"), ("--per frame -o a.record", 2, "takes none"),
                ("--per frame --interval 1ms", 2, "--interval"),
                ("--sim navi21 -o a.record", 2, "Intel"),
                ("--trigger a.gpuprof -o a.gpuprof", 2, "deleted"),
                ("-o missing/a.rgp", 1, "No such file"), ("-o bad.txt/a.rgp", 1, "Not a dir")]:
            with self.subTest(line):
                self.assert_refused(["record", *line.split(), "--", "echo", "ran"], status, phrase)
        self.assert_refused([*ON_NAVI21, "--counter-file", "/dev/stdin", "echo", "ran"], 1,
                            "save the counters to a file", input="Mine = Waves\n")
        self.assert_refused(["record", "echo", "ran"], 2, "GPUPROF_FRAMES",
                            env={"GPUPROF_FRAMES": "x"})

    def test_every_virtual_chip_passes(self):
        for chip in harness.counter_chips():
            self.gpuprof("record", "--sim", chip, "--", "sh", "-c", "exit 7", status=7)


class Status(command.TestCase):
    def setUp(self):
        super().setUp()
        harness.icd_manifest()

    def test_the_programs_own(self):
        self.gpuprof("record", "sh", "-c", "exit 42", status=42)
        self.gpuprof("record", "sh", "-c", "kill -KILL $$", status=128 + 9)
        self.gpuprof("sim", "navi21", "sh", "-c", "exit 3", status=3)
        self.assert_refused(["record", "./missing"], 127, "cannot run ./missing")

    def test_signals_reach_the_program(self):
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]:
            with subprocess.Popen([GPUPROF, "record", "sh", "-c", "echo; exec sleep 60"],
                                  cwd=self.folder, env=harness.environment(radv=None),
                                  preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
                                  stdout=subprocess.PIPE) as process:
                process.stdout.readline()
                process.send_signal(number)
                self.assertEqual(process.wait(), 128 + number)

    def test_the_default_output(self):
        self.gpuprof(*ON_NAVI21, "-c", "Waves", "--", VK_COMPUTE, "--groups", "9")
        name, = os.listdir(self.folder)
        self.assertRegex(name, r"^vk_compute-\d+\.gpuprof$")
        self.assertEqual(self.totals(name), {"Waves": "9"})

    def test_an_old_file_is_not_a_capture(self):
        self.gpuprof(*ON_NAVI21, "-o", "a.gpuprof", VK_COMPUTE)
        again = [*ON_NAVI21, "-o", "a.gpuprof", "--force"]
        done = self.gpuprof(*again, "--submits", "99", VK_COMPUTE, status=1)
        self.assertRegex(done.stderr, "^gpuprof: .*never fired.*\n$")
        self.gpuprof(*again, VK_COMPUTE)

    def test_a_program_without_vulkan(self):
        # The command is moved away from the layer's library, which other tests are loading.
        for part in ["tools/gpuprof", "backends/vulkan/implicit_layer.d/VkLayer_gpuprof.json"]:
            (self.folder / part).parent.mkdir(parents=True)
            shutil.copy(harness.BUILD / "src" / part, self.folder / part)
        result = self.run_on(None, [self.folder / "tools/gpuprof", "record", "true"], radv=None)
        self.assertEqual(result.status, 1)
        self.assertRegex(result.stderr, "^gpuprof: nothing was captured: true .*\n$")

    def test_a_killed_program_still_gets_its_export(self):
        self.gpuprof(*ON_NAVI21, "-o", "a.rgp", VK_COMPUTE, "--submits", "20", "--pause", "20",
                     "--kill", status=128 + 9)
        self.assertEqual(os.listdir(self.folder), ["a.rgp"])
        self.assertIn("truncated", self.rows("counters", "a.rgp")[0]["flags"])

    def test_so_does_one_behind_a_wrapper(self):
        self.gpuprof(*ON_NAVI21, "-o", "a.rgp", "sh", "-c", '"$@"; true', "sh", VK_COMPUTE,
                     "--submits", "20", "--pause", "20", "--kill")
        self.assertEqual(os.listdir(self.folder), ["a.rgp"])

    def test_vkcube_finds_the_virtual_gpu_and_the_layer(self):
        done = self.gpuprof("sim", "navi21", "--", *harness.vkcube(10), env={
            "DISPLAY": harness.display(), "MESA_VK_WSI_DEBUG": "", "GPUPROF": "1",
            "GPUPROF_FRAMES": "3-4", "GPUPROF_OUTPUT": "cube.rgp"})
        self.assertIn("NAVI21", done.stderr)
        self.assertRegex(self.gpuprof("report", "cube.rgp").stdout, "Frames +3-4")


if __name__ == "__main__":
    tap.main()

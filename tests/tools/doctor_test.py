# SPDX-License-Identifier: MIT
"""gpuprof doctor, on virtual GPUs that refuse what real ones do."""
import grp
import json
import os
import pwd
import shlex
import shutil
import subprocess

import harness
import tap
from intel.common import make_metrics_xml
from tools import command

NODE = "/dev/dri/renderD128"
FEATURES = ("sampling", "thread trace", "queries", "PC sampling")
MANIFEST = "vulkan/implicit_layer.d/VkLayer_gpuprof.json"
XML = make_metrics_xml("Mine")


class Doctor(command.TestCase):
    program = command.GPUPROF

    def run_doctor(self, chip, *args, inject="", status=0, **variables):
        """Nothing that is installed on this machine is seen, unless a variable names it."""
        env = {**harness.environment(radv=None), "GPUPROF_SIM_INJECT": inject,
               "GPUPROF_LLVM": "/nonexistent", "GPUPROF_METRICS": str(self.folder),
               "XDG_DATA_DIRS": str(self.folder), "XDG_DATA_HOME": str(self.folder), **variables}
        if self.program != command.GPUPROF:
            env["LD_LIBRARY_PATH"] = str(harness.BUILD / "src")
        sim = [command.GPUPROF, "sim", chip, "--"] if chip else []
        done = subprocess.run([*sim, self.program, "doctor", *args], env=env, cwd=self.folder,
                              capture_output=True, encoding="utf-8", timeout=harness.TIMEOUT_S)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertEqual(len(done.stderr.splitlines()), min(status, 1), done.stderr)
        return done.stdout

    def checks(self, chip, *args, **options):
        rows = command.parse_csv(self.run_doctor(chip, "--format", "csv", *args, **options))
        return {row["check"]: row for row in rows}

    def assert_finding(self, row, status, phrase, fix=""):
        self.assertEqual((row["status"], row["fix"]), (status, fix), row)
        self.assertIn(phrase, row["detail"])

    def working(self, checks):
        return [name for name in FEATURES if checks.get(name, {}).get("status") == "ok"]

    def move_command(self, name="prefix"):
        """Use a copy with none of its parts. Returns where it looks for them."""
        self.program = self.folder / name / "tools/gpuprof"
        self.program.parent.mkdir(parents=True)
        shutil.copy(command.GPUPROF, self.program)
        return (self.folder / name / "backends").resolve()

    def write_manifest(self, backends, library):
        (backends / MANIFEST).parent.mkdir(parents=True, exist_ok=True)
        (backends / MANIFEST).write_text(json.dumps({"layer": {"library_path": str(library)}}))

    def test_each_kind_of_gpu_has_its_features(self):
        for chip, features in {"navi21": FEATURES[:3], "gfx1201": FEATURES[:3],
                               "vega10": ["thread trace"], "tgl": ["sampling", "queries"],
                               "tgl-xe": ["sampling", "queries"],
                               "gfx90a": ["PC sampling"]}.items():
            with self.subTest(chip):
                self.assertEqual(self.working(self.checks(chip)), list(features))

    def test_no_gpu(self):
        if os.path.exists("/dev/dri"):
            self.skipTest("this machine has a GPU")
        self.assertEqual(self.checks(None, status=1)["GPU"]["status"], "broken")

    def test_formats_agree(self):
        options = {"inject": "paranoid=1", "status": 1}
        rows = list(self.checks("tgl", **options).values())
        objects = json.loads(self.run_doctor("tgl", "--format", "json", **options))
        self.assertEqual([{key: value or "" for key, value in row.items()} for row in objects],
                         rows)
        text = self.run_doctor("tgl", **options)
        self.assertEqual([line.split(None, 1)[1] for line in text.splitlines() if " fix: " in line],
                         [row["fix"] for row in rows if row["fix"]])

    def test_a_node_that_is_denied(self):
        for chip, item, check, node in (("navi21", "deny_render", "access", NODE),
                                        ("tgl", "deny_render", "access", NODE),
                                        ("gfx942", "deny_kfd", "PC sampling", "/dev/kfd")):
            checks = self.checks(chip, inject=item + "=1", status=1)
            self.assert_finding(checks[check], "broken", "may not open " + node,
                                f"sudo setfacl -m u:{os.geteuid()}:rw {node}")
            self.assertEqual(self.working(checks), [])

    def test_a_node_of_another_group(self):
        others = [group.gr_gid for group in grp.getgrall()
                  if group.gr_gid not in (0, os.getegid(), *os.getgroups())]
        try:
            words = [grp.getgrgid(others[0]).gr_name, pwd.getpwuid(os.geteuid()).pw_name]
        except (IndexError, KeyError):
            self.skipTest("this user has no name, or no group to join")
        row = self.checks("navi21", inject=f"deny_render=1,node_group={others[0]}",
                          status=1)["access"]
        self.assert_finding(row, "broken", "log in again", "sudo usermod -aG " + shlex.join(words))

    def test_a_gpu_that_is_not_described(self):
        self.assert_finding(self.checks("navi21", inject="info=EIO", status=1)["chip"], "broken",
                            "would not describe")

    def test_the_power_level(self):
        checks = self.checks("navi21", inject="set_pstate=EBUSY", status=1)
        self.assert_finding(checks["power level"], "broken", "close the program",
                            "echo profile_peak | sudo tee /sys/class/drm/renderD128/device/"
                            "power_dpm_force_performance_level")
        self.assert_finding(checks["sampling"], "broken", "power level")
        self.assertEqual(self.working(checks), [])

        checks = self.checks("navi21", inject="set_pstate=EBUSY,forced_pstate=1")
        self.assert_finding(checks["power level"], "ok", "profile_standard")
        checks = self.checks("navi21", inject="set_pstate=EINVAL", status=1)
        self.assert_finding(checks["power level"], "broken", "install a newer")

    def test_the_sysctl_of_each_intel_kernel(self):
        for chip, sysctl in (("tgl", "dev.i915.perf_stream_paranoid"),
                             ("tgl-xe", "dev.xe.observation_paranoid")):
            checks = self.checks(chip, inject="paranoid=1", status=1)
            self.assert_finding(checks["OA unit"], "broken", "does not let this user",
                                f"sudo sysctl {sysctl}=0")
            self.assertEqual(self.working(checks), [])

    def test_an_intel_kernel_without_counters(self):
        checks = self.checks("tgl", inject="perf_add_config=ENODEV", status=1)
        self.assert_finding(checks["OA unit"], "broken", "i915 would not configure")

    def test_it_takes_nothing_from_a_running_profiler(self):
        trace = self.folder / "trace"
        for chip, inject, events in (("navi21", "", []), ("navi21", "forced_pstate=1", []),
                                     ("tgl", "oa_busy=1", ["added", "removed"]),
                                     ("tgl-xe", "oa_busy=1", ["added", "removed"]),
                                     ("gfx942", "other_host_trap=50", [])):
            trace.write_text("")
            self.run_doctor(chip, inject=inject, GPUPROF_SIM_TRACE=str(trace))
            self.assertEqual([line.split()[3:4] for line in trace.read_text().splitlines()],
                             [[event] for event in events], chip)

    def test_metric_files(self):
        row = self.checks("tgl")["metric sets"]
        self.assertEqual(row["status"], "limited")
        self.assertIn("oa-tglgt2.xml", row["detail"])

        self.write(XML, "oa-tglgt2.xml")
        self.assert_finding(self.checks("tgl")["metric sets"], "ok", "2 metric sets")
        self.assert_finding(self.checks("tgl", "--metrics", "absent", status=1)["metric sets"],
                            "broken", "leave --metrics out", row["fix"])
        self.write(XML[:-20], "oa-tglgt2.xml")
        self.assert_finding(self.checks("tgl", status=1)["metric sets"], "broken", "broken XML",
                            row["fix"])

    def test_the_metrics_fix_works_in_each_new_shell(self):
        self.write(b'#!/bin/sh\nto=$5/lib/i915/perf-configs\n'
                   b'mkdir "$5" && mkdir -p "$to" && cp sets "$to/oa-tglgt2.xml"', "git")
        (self.folder / "git").chmod(0o755)
        self.write(XML, "sets")
        fix = self.checks("tgl")["metric sets"]["fix"]
        (self.folder / "my home").mkdir()
        env = {"HOME": str(self.folder / "my home"), "PATH": f"{self.folder}:{os.defpath}"}
        for _ in range(2):
            path = subprocess.check_output(fix + " && printenv GPUPROF_METRICS", shell=True,
                                           env=env, cwd=self.folder, encoding="utf-8").strip()
            self.assert_finding(self.checks("tgl", GPUPROF_METRICS=path)["metric sets"], "ok", "2")

    def test_a_compute_gpu_is_named(self):
        self.assert_finding(self.checks("gfx942")["chip"], "ok", "gfx942, for PC sampling only")
        self.assert_finding(self.checks("gfx908", status=1)["chip"], "unsupported", "0x738c")
        self.assert_finding(self.checks("gfx942", inject="info=EIO", status=1)["chip"], "broken",
                            "would not describe")
        for chip, status in (("gfx942", "PC sampling only"), ("gfx90a", "PC sampling only"),
                             ("gfx908", "not supported")):
            [row] = command.parse_csv(self.gpuprof("sim", chip, command.GPUPROF, "devices",
                                                   "--format", "csv").stdout)
            self.assertEqual((row["target"], row["flags"]), (chip, "simulated"))
            self.assertIn(status, row["status"])

    def test_sudo_hides_the_users_permissions(self):
        checks = self.checks("navi21", SUDO_USER="someone")
        self.assertEqual("someone" in checks.get("user", {}).get("detail", ""), os.geteuid() == 0)

    def test_pc_sampling(self):
        if not os.path.exists("/usr/bin/apt"):
            self.skipTest("the fixes are Debian's")
        dkms = "sudo apt install amdgpu-dkms"
        for chip, inject, finding in (
                ("gfx942", "", ("ok", "gfx942 offers host-trap, stochastic")),
                ("gfx942", "pc_sample=ENOTTY", ("broken", "not in mainline", dkms)),
                ("gfx942", "pcs_revision=1", ("broken", "needs revision 0.3", dkms)),
                ("gfx942", "debugger=1", ("broken", "without the debugger")),
                ("gfx908", "", ("unsupported", "only on gfx90a")),
                ("gfx908", "deny_kfd=1", ("unsupported", "only on gfx90a"))):
            checks = self.checks(chip, inject=inject, status=int(finding[0] != "ok"))
            self.assert_finding(checks["PC sampling"], *finding)

    def test_xe2_needs_its_metric_file(self):
        checks = self.checks("lnl", status=1)
        self.assertEqual(checks["metric sets"]["status"], "broken")
        self.assertIn("oa-lnl.xml", checks["metric sets"]["detail"])
        self.assertIn("GPUPROF_METRICS=", checks["metric sets"]["fix"])
        self.assert_finding(checks["sampling"], "broken", "metric sets")

    def test_the_gl_library_needs_its_backend(self):
        built = harness.BUILD / "src/backends/gl/libgpuprof_gl.so"
        if not built.exists():
            self.skipTest("the GL library is not built")
        self.assert_finding(self.checks("navi21")["GL library"], "ok", built.name)

        folder = self.move_command() / "gl"
        folder.mkdir(parents=True)
        shutil.copy(built, folder)
        row = self.checks("navi21", status=1)["GL library"]
        self.assertEqual(row["status"], "limited")
        self.assertIn("libgpuprof_gl_backend.so", row["detail"])

    def test_a_missing_part_is_broken_only_where_it_is_needed(self):
        self.move_command()
        parts = {"Vulkan layer": "vulkan", "GL library": "gl", "HSA library": "hsa"}
        for chip, needed in (("navi21", "Vulkan layer"), ("gfx942", "HSA library")):
            checks = self.checks(chip, status=1)
            for name, option in parts.items():
                self.assert_finding(
                    checks[name], "broken" if name == needed else "limited", "not installed",
                    f"meson configure build -D{option}=true && ninja -C build && "
                    "sudo meson install -C build")

    def test_a_layer_that_does_not_load(self):
        backends = self.move_command()
        for library, phrase in (("../absent.so", "absent.so"), ("", "names no library")):
            self.write_manifest(backends, library)
            row = self.checks("navi21", status=1)["Vulkan layer"]
            self.assertEqual(row["status"], "broken")
            self.assertIn(phrase, row["detail"])

    def test_the_loader_fix_works_in_a_shell(self):
        backends = self.move_command("it's a $(folder) `of` \"mine\"")
        built = harness.BUILD / "src/backends" / MANIFEST
        self.write_manifest(backends,
                            built.parent / json.loads(built.read_text())["layer"]["library_path"])
        row = self.checks("navi21")["Vulkan loader"]
        self.assertEqual(row["status"], "limited")

        folders = subprocess.check_output(row["fix"] + "; printenv XDG_DATA_DIRS", shell=True,
                                          env={"PATH": os.defpath}, encoding="utf-8").strip()
        self.assertEqual(folders, f"{backends}:/usr/local/share:/usr/share")
        self.assert_finding(self.checks("navi21", XDG_DATA_DIRS=folders)["Vulkan loader"], "ok",
                            "GPUPROF=1")

    def test_a_disabled_layer(self):
        self.assert_finding(self.checks("navi21", GPUPROF_DISABLE="1", status=1)["Vulkan loader"],
                            "broken", "GPUPROF_DISABLE", "unset GPUPROF_DISABLE")
        for layers in ("a,~implicit~", "~all~", "*gpuprof*"):
            row = self.checks("navi21", VK_LOADER_LAYERS_DISABLE=layers, status=1)["Vulkan loader"]
            self.assert_finding(row, "broken", "being loaded", "unset VK_LOADER_LAYERS_DISABLE")
        self.checks("navi21", VK_LOADER_LAYERS_DISABLE="~explicit~,*validation")

    def test_radvs_own_tracing(self):
        self.assertNotIn("RADV", self.checks("navi21", MESA_VK_TRACE="rmv"))
        for name, value in (("MESA_VK_TRACE", "rmv,rgp"), ("RADV_THREAD_TRACE", "3")):
            row = self.checks("navi21", **{name: value})["RADV"]
            self.assertIn(name, row["detail"])
            self.assertIn(name, row["fix"].split())

    def test_llvm_is_optional(self):
        checks = self.checks("navi21")
        for name in ("disassembly", "LLVM"):
            self.assert_finding(checks[name], "limited", "cannot be loaded", "unset GPUPROF_LLVM")

    def test_an_old_llvm_lacks_targets(self):
        checks = self.checks("gfx1201", GPUPROF_LLVM="libLLVM-14.so.1")
        if "cannot be loaded" in checks["LLVM"]["detail"]:
            self.skipTest("LLVM 14 is not installed")
        self.assert_finding(checks["disassembly"], "limited", "does not know gfx1201",
                            "unset GPUPROF_LLVM")
        self.assertRegex(checks["LLVM"]["detail"], "^knows .*gfx1030.*; not .*gfx1200")


if __name__ == "__main__":
    tap.main()

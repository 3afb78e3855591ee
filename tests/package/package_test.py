# SPDX-License-Identifier: MIT
"""The installed product: its libraries, its headers, and the command away from the build."""
import csv
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

import harness
import tap

CC = shlex.split(os.environ["TEST_CC"])
HAVE_INTEL = os.environ["TEST_INTEL"] == "true"
PROGRAM = Path(__file__).with_name("own_symbols.c")


def output(*command, **options):
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE,
                          text=True, **options).stdout


def defined_symbols(library, *options):
    listing = output("nm", "--defined-only", "--extern-only", *options, library)
    return set(re.findall(r"^\w+ [B-Z] (?!___asan_)(\w+)", listing, re.MULTILINE))


class Installed(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        # Installing under another root also shows that the prefix can move.
        root = tempfile.TemporaryDirectory(prefix="gpuprof-root-")
        cls.addClassCleanup(root.cleanup)
        output("meson", "install", "-C", harness.BUILD, "--no-rebuild", "--destdir", root.name)

        cls.root = Path(root.name)
        [cls.gpuprof] = cls.root.rglob("bin/gpuprof")
        [cls.static] = cls.root.rglob("libgpuprof.a")
        cls.libdir = cls.static.parent
        cls.headers = sorted(cls.root.rglob("include/gpuprof/*.h"))

    def pkg_config(self, *options):
        env = {**os.environ, "PKG_CONFIG_PATH": str(self.libdir / "pkgconfig")}
        prefix = f"--define-variable=prefix={self.gpuprof.parent.parent}"
        return shlex.split(output("pkg-config", prefix, *options, "gpuprof", env=env))

    def check_program(self, *flags):
        program = self.folder / "program"
        output(*CC, PROGRAM, "-o", program, *self.pkg_config("--cflags"), *flags)
        self.assertEqual(output(program), "16 signals\n1 call of our own\n")
        return output("readelf", "--dynamic", program)

    def test_a_program_with_its_own_ac_init_spm_links_statically(self):
        flags = [self.static if flag == "-lgpuprof" else flag
                 for flag in self.pkg_config("--libs", "--static")]
        self.assertNotIn("libgpuprof", self.check_program(*flags))

    def test_the_same_program_links_to_the_shared_library(self):
        self.assertIn("libgpuprof.so.0",
                      self.check_program(*self.pkg_config("--libs"), f"-Wl,-rpath,{self.libdir}"))

    def build_example(self, name, package):
        program = self.folder / name
        output(*CC, harness.SOURCE / f"examples/{name}.c", "-o", program,
               *self.pkg_config("--cflags", "--libs"), f"-Wl,-rpath,{self.libdir}",
               *shlex.split(output("pkg-config", "--cflags", "--libs", package)))
        return program

    def run_example(self, program, chip):
        """What it printed, and the first range of its capture."""
        path = self.folder / f"{chip}.gpuprof"
        command = [self.gpuprof, "sim", chip, "--", program, "/dev/dri/renderD128", path]
        result = harness.run(command, harness.environment(radv=None))
        self.assert_clean(result)
        ranges = output(self.gpuprof, "report", path, "--view", "ranges", "--format", "csv")
        return result.stdout, next(csv.DictReader(ranges.splitlines()))

    def test_the_amdgpu_example_counts_its_waves(self):
        program = self.build_example("amdgpu", "libdrm_amdgpu")
        for chip in ("navi10", "navi21", "gfx1100", "gfx1201"):
            with self.subTest(chip):
                printed, dispatch = self.run_example(program, chip)
                self.assertEqual(printed, "Waves 3 simulated\n")
                self.assertEqual((dispatch["kind"], dispatch["waves"]), ("dispatch", "1000"))

    def test_the_i915_example_samples_and_queries(self):
        if not HAVE_INTEL:
            self.skipTest("needs -Dintel=true")
        program = self.build_example("i915", "libdrm")
        for chip in ("bdw", "tgl", "dg2"):
            with self.subTest(chip):
                printed, job = self.run_example(program, chip)
                # Without both of its reports the query fails. Only shaders take time here.
                self.assertEqual(printed, "GpuCoreClocks 0 simulated\n")
                self.assertGreater(float(job["GpuTime"]), 0)

    def test_both_libraries_export_what_the_headers_declare(self):
        declared = {name for header in self.headers
                    for name in re.findall(r"^gpuprof_\w+", header.read_text(), re.MULTILINE)
                    if header.name != "control.h"}  # It needs no library.
        self.assertIn("gpuprof_plan_create", declared)
        self.assertEqual(defined_symbols(self.libdir / "libgpuprof.so", "--dynamic"), declared)
        self.assertEqual(defined_symbols(self.static), declared)

    def test_the_headers_are_those_of_the_vendors_that_were_built(self):
        self.assertEqual({header.name for header in self.headers},
                         set(os.listdir(harness.SOURCE / "include/gpuprof")) -
                         (set() if HAVE_INTEL else {"intel.h"}))

    def test_completion_and_man_pages_are_where_their_readers_look(self):
        share = self.gpuprof.parent.parent / "share"
        self.assertIn("complete -F", (share / "bash-completion/completions/gpuprof").read_text())
        self.assertCountEqual([page.name for page in share.glob("man/man1/*")],
                              [page.name for page in harness.BUILD.glob("src/tools/help/*.1")])

    def test_the_command_records_and_reports_with_installed_files_only(self):
        env = {**harness.environment(window=True), "LD_DEBUG": "files",
               "LD_DEBUG_OUTPUT": self.folder / "loaded"}
        record = [self.gpuprof, "record", "--sim", "navi21", "--frames", "3-4", "-c", "cache",
                  "-o", "cube.rgp", "--", *harness.vkcube(10)]
        self.assert_clean(harness.run(record, env, self.folder))

        report = harness.run([self.gpuprof, "report", "cube.rgp"], env, self.folder)
        self.assert_clean(report)
        self.assertIn("L2CacheHit", report.stdout)

        loaded = {Path(name).resolve() for log in self.folder.glob("loaded.*")
                  for name in re.findall(r"calling init: (.*gpuprof.*\.so)", log.read_text())}
        self.assertGreaterEqual({library.name for library in loaded},
                                {"libgpuprof_sim.so", "libVkLayer_gpuprof.so"})
        for library in loaded:
            self.assertIn(self.root.resolve(), library.parents)

    def test_the_installed_command_records_gl(self):
        if not any(self.root.rglob("libgpuprof_gl.so")):
            harness.skip("needs -Dgl=true")
        result = harness.run([self.gpuprof, "record", "--sim", "navi21", "-o", "gl.gpuprof", "--",
                              harness.BUILD / "tests/gl/gl_scenes", "egl", "dlsym", "dispatch:1"],
                             harness.environment(radv=None), self.folder)
        self.assert_clean(result)
        self.assertEqual(os.listdir(self.folder), ["gl.gpuprof"])

    def test_the_installed_command_samples_rocm(self):
        if not any(self.root.rglob("libgpuprof_hsa.so")):
            harness.skip("needs -Dhsa=true")
        program = harness.hsa_run(f"load={harness.compile_kernels('gfx90a')}", "run=hot,64000")
        result = harness.run([self.gpuprof, "record", "--sim", "gfx90a", "--pc-sampling",
                              "host-trap", "--", *program],
                             harness.environment(radv=None), self.folder)
        self.assert_clean(result)
        self.assertIn(": 10 samples", result.stderr)


tap.main()

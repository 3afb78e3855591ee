# SPDX-License-Identifier: MIT
"""What the tests share: the build's paths, and running programs on the virtual GPU.

    class Example(harness.TestCase):
        def test_compute(self):
            result = self.run_on("navi21", [harness.VK_COMPUTE, "--groups", "5"], trace=True)
            self.assert_clean(result)
            self.assertEqual(harness.count_waves(result.trace), 5)

A helper that needs something which is absent raises unittest.SkipTest, naming it.
"""
import ast
import atexit
import collections
import ctypes
import functools
import itertools
import os
import platform
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ["TEST_BUILD_DIR"])
SOURCE = Path(os.environ["TEST_SOURCE_DIR"])
SIM = BUILD / "src/sim/libgpuprof_sim.so"
VK_COMPUTE = BUILD / "tests/programs/vk_compute"

# What to preload, in a build with ASan or TSan.
SANITIZER = os.environ.get("TEST_SANITIZER", "")

# The two drivers, by the names of their folders in the reference data.
DEBIAN_RADV = "22.3.6"
SECOND_RADV = "25.0.7"

# ANV and hasvk come in the same two versions, and are chosen by the same `radv` parameters.
DEBIAN_MESA, SECOND_MESA = DEBIAN_RADV, SECOND_RADV
HASVK_CHIPS = ("hsw", "bdw")

GFX9_CHIPS = ("vega10",)

TIMEOUT_S = 120

# Settings of whoever runs the tests must not reach the programs.
FOREIGN_PREFIXES = ("GPUPROF", "VK_", "MESA_", "RADV_", "AMD_", "ACO_", "INTEL_", "ANV_",
                    "HSA_", "ROCR_", "LD_PRELOAD", "DISPLAY", "WAYLAND_DISPLAY")

# `reports` are the virtual GPU's lines; `trace` is a list of TraceLine.
Result = collections.namedtuple("Result", "status stdout stderr reports trace")


class TraceLine(collections.namedtuple("TraceLine", "job words")):
    """A line of a trace, and the job it belongs to (None in reference traces)."""

    @property
    def kind(self):
        """write, read, wait, event, release, work, cond, packet, or # for a comment."""
        return self.words[0]

    @property
    def offset(self):
        return int(self.words[2], 16)

    @property
    def value(self):
        return int(self.words[3], 16)

    @property
    def target(self):
        return self.words[4]

    def __str__(self):
        return " ".join(self.words)


def require_program(name):
    return shutil.which(name) or skip(f"{name} is not installed")


def skip(reason):
    raise unittest.SkipTest(reason)


def require_no_sanitizer():
    if SANITIZER:
        skip("a sanitizer has its own allocator, address space and system calls")


def reference(path):
    """A path in the folder that holds conformance.py and reference/."""
    folder = os.environ.get("TEST_REFERENCE_DIR") or skip("needs -Dreference-dir")
    return Path(folder, path)


def icd_manifest(radv=DEBIAN_RADV, chip=None):
    """The manifest of that version of Mesa's Vulkan driver for a chip; RADV's by default."""
    name = "radeon"
    if chip and chip in intel_chips():
        name = "intel_hasvk" if chip in HASVK_CHIPS else "intel"

    if radv == SECOND_RADV:
        second = os.environ.get("TEST_SECOND_RADV") or skip("needs -Dsecond-radv")
        path = second if name == "radeon" else str(Path(second).with_name(f"{name}_icd.json"))
    else:
        path = f"/usr/share/vulkan/icd.d/{name}_icd.{platform.machine()}.json"
    return path if os.path.exists(path) else skip(f"{path} is not installed")


def call_sim(function, arguments):
    """The texts that a function of the virtual GPU returns for each of the arguments.

    Another process makes the calls, since this one lacks a sanitizer's runtime.
    """
    script = f"""import ctypes
function = ctypes.CDLL({str(SIM)!r}).{function}
function.restype = ctypes.c_char_p
print([*map(function, {list(arguments)})])"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True,
                                      env=environment(radv=None))
    return ast.literal_eval(printed)


@functools.cache
def kernel_drivers():
    """The kernel driver of each chip of the virtual GPU."""
    names = list(itertools.takewhile(bool, call_sim("gpuprof_sim_get_chip_name", range(256))))
    drivers = call_sim("gpuprof_sim_get_driver_name", names)
    return {name.decode(): driver.decode() for name, driver in zip(names, drivers)}


def chips(drivers=("amdgpu",)):
    """The names of the virtual chips that have one of these kernel drivers."""
    return [chip for chip, driver in kernel_drivers().items() if driver in drivers]


def counter_chips():
    """The AMD chips that stream counters."""
    return [chip for chip in chips() if chip not in GFX9_CHIPS]


def intel_chips():
    return chips(("i915", "xe"))


@functools.cache
def display():
    """The DISPLAY of an Xvfb that lasts as long as this process."""
    reader, writer = os.pipe()
    server = subprocess.Popen(
        [require_program("Xvfb"), "-displayfd", str(writer), "-noreset", "-nolisten", "tcp",
         "-screen", "0", "640x640x24", "-extension", "GLX"],
        pass_fds=[writer], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.close(writer)
    atexit.register(server.wait)
    atexit.register(server.terminate)
    with os.fdopen(reader) as pipe:
        number = pipe.readline().strip()
    if not number:
        raise RuntimeError("Xvfb did not start")
    return f":{number}"


def start_server(command, env, log_path, pass_fds=()):
    """Starts a program that ends with this process, however that ends."""
    prctl, set_parent_death_signal = ctypes.CDLL(None).prctl, 1
    with open(log_path, "ab") as log:
        server = subprocess.Popen(
            command, env=env, pass_fds=pass_fds, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            preexec_fn=lambda: prctl(set_parent_death_signal, signal.SIGTERM))
    atexit.register(end_server, server)
    return server


def end_server(server):
    server.terminate()
    try:
        server.wait(5)
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()


def wait_for_server(server, is_ready, log_path):
    deadline = time.monotonic() + TIMEOUT_S
    while not is_ready():
        if server.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"{server.args[0]} did not start:\n{log_path.read_text()}")
        time.sleep(0.02)


def is_listening(path):
    with socket.socket(socket.AF_UNIX) as client:
        return client.connect_ex(str(path)) == 0


@functools.cache
def desktop(chip):
    """The variables that lead to a headless Weston and an Xwayland on a virtual chip.

    They last as long as this process. Call it from the main thread. Under Xvfb, GL is llvmpipe.
    """
    weston, xwayland = require_program("weston"), require_program("Xwayland")
    folder = Path(tempfile.mkdtemp(prefix="desktop-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    log_path, number_path = folder / "log", folder / "display"
    variables = {"XDG_RUNTIME_DIR": str(folder), "WAYLAND_DISPLAY": "wayland"}
    env = {**environment(chip, radv=None), **variables, "LSAN_OPTIONS": "detect_leaks=0"}

    # This shell starts no clients of its own.
    server = start_server([weston, "--backend=headless-backend.so", "--shell=kiosk-shell.so",
                           "--use-gl", "--no-config", "--idle-time=0", "--width=800",
                           "--height=600", "--socket=wayland"], env, log_path)
    wait_for_server(server, lambda: is_listening(folder / "wayland"), log_path)

    with open(number_path, "w") as number:
        server = start_server([xwayland, "-displayfd", str(number.fileno()), "-noreset",
                               "-nolisten", "tcp"], env, log_path, [number.fileno()])
    wait_for_server(server, lambda: number_path.read_text().endswith("\n"), log_path)
    return {**variables, "DISPLAY": f":{number_path.read_text().strip()}"}


def with_sanitizer(env):
    """A program can load a sanitized library only if it started with the sanitizer's runtime."""
    preloads = str(env.get("LD_PRELOAD", ""))
    if not SANITIZER or SANITIZER in preloads:
        return env
    # clang's TSan overlooks the locks that are taken beneath its read(), so the GPU goes above it.
    above = str(SIM) if "tsan" in SANITIZER and preloads.startswith(str(SIM)) else ""
    preloads = f"{above} {SANITIZER} {preloads.removeprefix(above).strip()}".strip()
    # ROCr would reserve the addresses of the sanitizer's shadow memory.
    return {**env, "LD_PRELOAD": preloads, "HSA_RESERVE_SVM": "0"}


def environment(chip=None, radv=DEBIAN_RADV, window=False, driver_for=None):
    """An environment with that Mesa's driver as the only one (None: no driver is needed).

    With no chip nothing is preloaded, as for a command that does this itself; `driver_for` then
    names the chip whose driver is wanted.
    """
    env = {name: value for name, value in os.environ.items()
           if not name.startswith(FOREIGN_PREFIXES)}
    env.update(MESA_SHADER_CACHE_DISABLE="true", MESA_VK_WSI_DEBUG="sw,linear")
    if radv:
        env["VK_ICD_FILENAMES"] = icd_manifest(radv, driver_for or chip)
    if chip:
        env.update(GPUPROF_SIM=chip, LD_PRELOAD=str(SIM))
    if window:
        env["DISPLAY"] = display()
    return with_sanitizer(env)


def vkcube(frames):
    """The command for so many frames. It needs window=True."""
    return [require_program("vkcube"), "--c", str(frames)]


def hsa_run(*steps):
    """The command that takes these steps on stock ROCr: see tests/programs/hsa_run.c."""
    if not os.environ.get("TEST_ROCR_DIR"):
        skip("needs -Drocr-dir")
    return [BUILD / "tests/programs/hsa_run", *steps]


@functools.cache
def compile_kernels(chip, name="hot"):
    """The path of a code object, with line tables, of tests/programs/NAME.cl."""
    clang = require_program("clang-22")
    require_program("ld.lld-22")
    folder = tempfile.mkdtemp(prefix="kernels-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    path = Path(folder, f"{name}.hsaco")
    subprocess.run([clang, "--target=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-nogpulib", "-O2", "-g",
                    "-mcode-object-version=5", SOURCE / f"tests/programs/{name}.cl", "-o", path],
                   check=True, timeout=TIMEOUT_S)
    return path


def hot_line(name="hot"):
    """The number of the line of tests/programs/NAME.cl that gets the most samples."""
    lines = (SOURCE / f"tests/programs/{name}.cl").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if "/* HOT */" in line)


def trace_records(trace, kind):
    """The virtual KFD's `sample` or `dispatch` lines as dicts. All but `method` are numbers."""
    return [{key: value if key == "method" else int(value, 0)
             for key, value in (word.split("=") for word in line.words[1:])}
            for line in trace if line.kind == kind]


def read_trace(path):
    lines, job = [], None
    for words in map(str.split, Path(path).read_text().splitlines()):
        if words[:2] == ["#", "job"]:
            job = int(words[2])
        if words:
            lines.append(TraceLine(job, words))
    return lines


def split_ibs(trace):
    """The lines of each IB in a trace, without the comments."""
    ibs = []
    for line in trace:
        if line.words[:2] == ["#", "ib"]:
            ibs.append([])
        elif ibs and line.kind != "#":
            ibs[-1].append(line)
    return ibs


def count_waves(trace):
    """The waves of all work in a trace."""
    return sum(int(line.words[2].removeprefix("waves="))
               for line in trace if line.words[:2] == ["#", "size"])


def run(command, env, cwd=None, trace=False, timeout_s=TIMEOUT_S):
    """Runs a command, and ends it and its children if it takes too long."""
    with tempfile.TemporaryDirectory() as folder:
        log_path, trace_path = Path(folder, "log"), Path(folder, "trace")
        log_path.touch()
        trace_path.touch()
        env = {**with_sanitizer(env), "GPUPROF_SIM_LOG": log_path}
        if trace:
            env["GPUPROF_SIM_TRACE"] = trace_path

        with subprocess.Popen([str(word) for word in command], cwd=cwd,
                              env={name: str(value) for name, value in env.items()},
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, text=True, errors="replace",
                              start_new_session=True) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout_s)
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        return Result(process.returncode, stdout, stderr, log_path.read_text().splitlines(),
                      read_trace(trace_path))


class TestCase(unittest.TestCase):
    """Gives each test an empty folder, self.folder, in which its programs run."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_on(self, chip, command, radv=DEBIAN_RADV, window=False, trace=False, env=None):
        return run(command, {**environment(chip, radv, window), **(env or {})}, self.folder, trace)

    def assert_clean(self, result):
        """The program succeeded, with no fault or breach."""
        self.assertEqual((result.status, result.reports), (0, []), result.stderr)

    def capture_with_radv(self, chip, command, radv=DEBIAN_RADV, frame=1, env=None):
        """Has RADV capture a frame with SPM by itself. Returns the Result and the .rgp's path."""
        settings = {"RADV_THREAD_TRACE_CACHE_COUNTERS": 1, **(env or {})}
        if radv == DEBIAN_RADV:
            settings["RADV_THREAD_TRACE"] = frame
        else:
            settings.update(MESA_VK_TRACE="rgp", MESA_VK_TRACE_FRAME=frame)

        # RADV names the file after the program and the second, in a folder of its own choice.
        program = self.folder / f"{self.folder.name}-{len(os.listdir(self.folder))}"
        shutil.copy(command[0], program)
        result = self.run_on(chip, [program, *command[1:]], radv, window=True, trace=True,
                             env=settings)
        saved = re.search(r"capture saved to '(.*)'", result.stderr)
        self.assertTrue(saved, result.stderr)
        return result, Path(shutil.move(saved[1], self.folder))

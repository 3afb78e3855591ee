# SPDX-License-Identifier: MIT
"""Fails the backends' allocations, ioctls and writes in turn: see saboteur.h.

TEST_FAULTS chooses how many. Unset, it is a seeded sample. `sites` is the first call of each site,
`ends` adds its last call and failures that last, and `all` is every call.
"""
import collections
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

import harness
import tap
from gl_case import PRELOAD, scenes
from layer_case import LAYER, claims, compute, layer_variables, scene
from tools.backend_case import messages
from tools.command import GPUPROF

SABOTEUR = harness.BUILD / "tests/faults/libsaboteur.so"
GL_BACKEND = PRELOAD.with_name("libgpuprof_gl_backend.so")
HSA_BACKEND = harness.BUILD / "src/backends/hsa/libgpuprof_hsa.so"

CAREFUL = harness.BUILD / "tests/faults/vk_careful"
SCRIPT = harness.BUILD / "tests/control/vk_script"
EXTENT = os.environ.get("TEST_FAULTS")
OWN_STATUS = 7
TRIGGER = "go"
# A sample of the named scenarios takes only one vendor.
CHIPS = ("navi21", "tgl") if EXTENT else ("navi21",)
# VkResult: timeout, out of memory, failed initialisation, no such extension or feature, unknown.
REFUSALS = {2, -1, -2, -3, -7, -8, -13}
DEVICE_LOST = -4

# A thing cannot be given back if the ioctl for that fails: AMDGPU_VM, AMDGPU_CTX, and
# I915_PERF_REMOVE_CONFIG or XE_OBSERVATION.
RELEASES = {"vmid": ["ioctl:53"], "pstate": ["ioctl:42"], "uuid": ["ioctl:78", "ioctl:4b"],
            "stream": []}

Fault = collections.namedtuple("Fault", "site nth lasts")
Call = collections.namedtuple("Call", "site kind function stack")
Outcome = collections.namedtuple("Outcome", "result calls failed leaks held files size_B")

# The faults that an earlier test has tried, with their libraries and scenarios.
tried = set()


def choose_faults(calls, sample_size):
    counts = collections.Counter(call.site for call in calls)
    faults = [Fault(site, 1, 0) for site in counts]
    if EXTENT == "sites":
        return faults

    faults += [Fault(site, 1, 1) for site in counts]
    faults += [Fault(site, nth, 0) for site, count in counts.items()
               for nth in range(2, count + 1) if nth == count or EXTENT == "all"]
    return faults if EXTENT else random.Random(1).sample(faults, sample_size)


def is_announced(result):
    return any(" wrote " in line for line in messages(result))


def cannot_wait(outcome):
    """Whether SYNCOBJ_TIMELINE_WAIT kept failing."""
    return sum(call.function == "ioctl:ca" for call in outcome.failed) > 1


def list_kept(trace):
    """What the virtual GPU has lent and not got back."""
    last = dict(claim.split() for claim in claims(trace))
    kept = [f"{name} {state}" for name, state in last.items() if state not in ("none", "released")]
    events = [line.words[1:] for line in trace if line.kind == "#"]
    configs = collections.Counter(words[3] for words in events if words[0] == "config")
    streams = [words[1] for words in events if words[0] == "stream"]
    return {*kept, *(uuid for uuid, count in configs.items() if count % 2),
            *(["stream"] if streams[-1:] == ["opened"] else [])}


class SweepCase(unittest.TestCase):
    """A subclass says what it expects of a run without faults, and what a fault must not change."""

    def attempt(self, command, env, fault=None):
        with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile("r") as log:
            env = {**env, "SABOTEUR_LOG": log.name, "MALLOC_PERTURB_": 165,
                   "LD_PRELOAD": f"{SABOTEUR} {env['LD_PRELOAD']}"}
            if fault:
                env.update(SABOTEUR_SITE=fault.site, SABOTEUR_NTH=fault.nth,
                           SABOTEUR_LASTS=fault.lasts)
            result = harness.run(command, env, folder, trace=True, timeout_s=60)
            lines = collections.defaultdict(list)
            for word, *rest in map(str.split, log):
                lines[word].append(rest)
            files = {path.name: harness.run([GPUPROF, "report", path], {})
                     for path in Path(folder).iterdir() if path.name != TRIGGER}
            size_B = sum(path.stat().st_size for path in Path(folder).iterdir())
        return Outcome(result, [Call(*words) for words in lines["call"]],
                       [Call(*words) for words in lines["fail"]],
                       [site for site, in lines["leak"]],
                       [int(count) for words in lines["held"] for count in words], files, size_B)

    def describe(self, call):
        """The functions that led to a call."""
        names = subprocess.run(["addr2line", "-fe", self.library, *call.stack.split(",")],
                               capture_output=True, text=True, check=True).stdout.split("\n")
        return " < ".join([call.function, *names[:-1:2]])

    def find_allocation(self, outcome, function):
        """The site of the first allocation that is made for a function."""
        return next(call.site for call in dict.fromkeys(outcome.calls)
                    if call.kind == "allocation" and function in self.describe(call))

    def list_harm(self, outcome, clean):
        result, harm = outcome.result, self.judge(outcome, clean)
        if result.status != clean.result.status:
            harm.append(f"the program ended with {result.status}")
        harm += result.reports
        # A job that cannot be waited for may still use all that it was given.
        if cannot_wait(outcome):
            return harm
        # A sampler that the kernel will not end is left to ROCr's thread, which still uses it.
        if not (is_announced(result)
                and any(call.function == "ioctl:85" for call in outcome.failed)):
            harm += [f"leaked {self.describe(call)}"
                     for call in set(outcome.calls) if call.site in outcome.leaks]
        if any(now > before for now, before in zip(outcome.held, clean.held)):
            harm.append(f"buffers and descriptors: {outcome.held}, not {clean.held}")
        harm += [f"kept {name}" for name in list_kept(result.trace) - self.drivers_own
                 if not any(call.function in RELEASES[name.split()[0].partition("=")[0]]
                            for call in outcome.failed)]
        return harm

    def sweep(self, library, command, env, scenario=None):
        """A site is tried once, and again in each named scenario."""
        if not library.exists() or env["GPUPROF_SIM"] not in harness.kernel_drivers():
            harness.skip(f"needs {library.name} and {env['GPUPROF_SIM']}")
        self.library = library
        env = {"GPUPROF": 1, "GPUPROF_OUTPUT": "out.gpuprof", **env}
        plain = self.attempt(command, {name: value for name, value in env.items()
                                       if name != "GPUPROF"})
        self.drivers_own = list_kept(plain.result.trace)

        clean = self.attempt(command, env)
        self.assertEqual(clean.result.status, plain.result.status)
        self.check_clean(clean)
        with self.subTest("no fault"):
            self.assertEqual(self.list_harm(clean, clean), [])

        sites, num_injected = {call.site: call for call in clean.calls}, 0
        for fault in choose_faults(clean.calls, 2 if scenario else 4):
            if EXTENT != "all" and (library, scenario, fault) in tried:
                continue
            tried.add((library, scenario, fault))
            with self.subTest(fault):
                outcome = self.attempt(command, env, fault)
                num_injected += bool(outcome.failed)
                harm = self.list_harm(outcome, clean)
                if harm:
                    self.fail("\n".join([self.describe(sites[fault.site]), *harm,
                                         outcome.result.stderr]))
        print(f"# {len(clean.calls)} calls at {len(sites)} sites; {num_injected} faults injected")


class Queries(SweepCase):
    """VK_KHR_performance_query may refuse a call, but gives no wrong answer without saying so."""

    def check_clean(self, clean):
        self.assertEqual(clean.result.stdout.splitlines(), [self.answer] * 2)
        self.assertLessEqual({"allocation", "ioctl"}, {call.kind for call in clean.calls})

    def judge(self, outcome, clean):
        lines = outcome.result.stdout.splitlines()
        # As in Mesa, the device counts as lost if its jobs cannot be waited for.
        allowed = {*REFUSALS, DEVICE_LOST} if cannot_wait(outcome) else REFUSALS
        harm = [line for line in lines if line != self.answer
                and not (line.startswith("refused ") and int(line.split()[2]) in allowed)]
        if "refused passes -13" in lines and "could not be counted" not in outcome.result.stderr:
            harm.append("nothing was said of the passes")
        if len(outcome.failed) == 1 and self.answer not in lines:
            harm.append(f"one fault spoilt both attempts: {lines}")
        return harm

    def test_queries(self):
        """RADV, which is left to answer if gpuprof cannot, has no counter of this name."""
        for chip, (counter, value) in zip(CHIPS, (("Threads", 192), ("CsThreads", 12))):
            self.answer = f"answer {value}"
            self.sweep(LAYER, [CAREFUL, counter],
                       {**harness.environment(chip), **layer_variables()}, "queries")

    def test_a_lasting_lack_of_memory_does_not_lose_the_device(self):
        self.library = LAYER
        command = [CAREFUL, "Threads"]
        env = {**harness.environment("navi21"), **layer_variables()}
        site = self.find_allocation(self.attempt(command, env), "submit_to_batch")
        result = self.attempt(command, env, Fault(site, 1, 1)).result
        self.assertIn("cannot measure a performance query", result.stderr)
        self.assertIn(int(result.stdout.split()[2]), REFUSALS)


class Captures(SweepCase):
    def check_clean(self, clean):
        self.assertTrue(is_announced(clean.result), clean.result.stderr)
        self.assertLessEqual({"allocation", "write"}, {call.kind for call in clean.calls})

    def judge(self, outcome, clean):
        harm = [] if messages(outcome.result) else ["nothing was said"]
        return harm + [f"{name} does not open: {report.stderr}"
                       for name, report in outcome.files.items()
                       if report.status < 0 or (is_announced(outcome.result) and not report.stdout)]

    def sweep_vulkan(self, chip, mesa=harness.DEBIAN_MESA, **options):
        self.sweep(LAYER, compute(f"--submits 2 --label frame --exit {OWN_STATUS}"),
                   {**harness.environment(chip, mesa), **layer_variables(**options)})

    def sweep_gl(self, chip, **options):
        env = {**harness.environment(chip, radv=None), **layer_variables(**options)}
        env["LD_PRELOAD"] += f" {PRELOAD}"
        self.sweep(GL_BACKEND, scenes("push:a dispatch:1 draw:3 pop swap draw:6 swap finish"), env)

    def test_full_disk(self):
        """What fitted opens, and the line gives the cause."""
        for chip, output in (("navi21", "a.gpuprof"), ("navi21", "a.rgp"), ("tgl", "a.gpuprof")):
            command = compute(f"--submits 20 --exit {OWN_STATUS}")
            env = {**harness.environment(chip), **layer_variables(output=output)}
            clean = self.attempt(command, env)
            for room_B in (1, 100, clean.size_B // 2):
                with self.subTest(chip=chip, output=output, room_B=room_B):
                    outcome = self.attempt(command, {**env, "SABOTEUR_ROOM": room_B})
                    self.assertEqual(outcome.result.status, OWN_STATUS)
                    self.assertEqual(list_kept(outcome.result.trace), list_kept(clean.result.trace))
                    self.assertIn("No space left on device", messages(outcome.result)[-1])
                    self.assertNotIn(" wrote ", outcome.result.stderr)
                    for report in outcome.files.values():
                        self.assertTrue(report.stdout, report.stderr)

    def test_a_multiview_pass_needs_no_memory_of_ours(self):
        self.library = LAYER
        command = scene("multiview-pass")
        env = {**harness.environment("tgl"), **layer_variables(per="draw")}
        site = self.find_allocation(self.attempt(command, env), "keep_masks")
        outcome = self.attempt(command, env, Fault(site, 1, 0))
        self.assertEqual((len(outcome.failed), outcome.result.status), (1, 0))
        self.assertIn("1 job", outcome.result.stderr)

    def test_amd_stream(self):
        self.sweep_vulkan("navi21", counters="Waves")

    def test_amd_totals(self):
        self.sweep_vulkan("navi21", counters="Waves", per="draw")

    def test_amd_trace(self):
        self.sweep_vulkan("navi21", trace=1, buffer_size="1M")

    def test_amd_trace_exported(self):
        self.sweep_vulkan("navi21", trace=1, buffer_size="1M", output="out.rgp")

    def test_intel_stream(self):
        self.sweep_vulkan("tgl")

    def test_intel_totals(self):
        self.sweep_vulkan("tgl", per="draw")

    def test_intel_xe_stream(self):
        self.sweep_vulkan("tgl-xe", harness.SECOND_MESA)

    def test_window(self):
        for chip in CHIPS:
            self.sweep(LAYER, harness.vkcube(4),
                       {**harness.environment(chip, window=True), **layer_variables(frames="1-2")},
                       "window")

    def test_trigger_file(self):
        for chip in CHIPS:
            self.sweep(LAYER, compute(f"--submits 4 --touch {TRIGGER} --touch-before 1"),
                       {**harness.environment(chip), **layer_variables(trigger=TRIGGER)}, "trigger")

    def test_slow_frame(self):
        """The first frames are dropped, and the rest saved."""
        for chip in CHIPS:
            self.sweep(LAYER, [SCRIPT, *"1 frames=6 sleep=110 frames=2".split()],
                       {**harness.environment(chip), **layer_variables(slow_frame=100)}, "slow")

    def test_gl_radeonsi_stream(self):
        self.sweep_gl("navi21", counters="Waves")

    def test_gl_radeonsi_totals(self):
        self.sweep_gl("navi21", counters="Waves", per="draw")

    def test_gl_iris_stream(self):
        self.sweep_gl("tgl")

    def test_gl_iris_totals(self):
        self.sweep_gl("tgl", per="draw")

    def test_hsa(self):
        command = harness.hsa_run(f"load={harness.compile_kernels('gfx90a')}", "run=hot,6400,64,2")
        self.sweep(HSA_BACKEND, command,
                   {**harness.environment("gfx90a", radv=None), "HSA_TOOLS_LIB": HSA_BACKEND,
                    "GPUPROF_PC_SAMPLING": "host-trap", "GPUPROF_INTERVAL": "10us"})


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""Every fault and breach is seen when provoked, and none when not; injected trouble arrives."""
import subprocess
import sys

import harness
import tap

PROVOKE = harness.BUILD / "tests/sim/provoke"

# Chip, scene and flaw, then the reports that must follow.
CASES = [
    ("navi21 write overrun", "fault: job 1: the destination at 0x.* is not mapped"),
    ("navi21 write unlisted", "fault: .* neither listed nor always valid"),
    ("navi21 write read-only", "fault: .* mapped read-only"),
    ("navi21 write replaced", "fault: .* was freed in flight"),
    ("navi21 call freed", "fault: job 1: the IB at .* was freed in flight"),
    ("navi21 call nested", "fault: .* called inside a called IB"),
    ("navi21 compute call", "fault: .* called on a compute queue"),
    ("navi21 packet type-0", "fault: .* malformed packet: header 0x00000000"),
    ("navi21 packet opcode", "fault: .* malformed packet: header 0xc0000100"),
    ("navi21 packet too-long", "fault: .* malformed packet: .* past the end"),
    ("navi21 packet too-short", "fault: .* malformed packet: header 0xc0014000"),
    ("navi21 packet aperture", "fault: .* malformed packet: register 0x0c000"),
    ("navi21 packet window", "fault: .* malformed packet"),
    ("gfx1151 packet window", "fault: .* firmware has no PERF_COUNTER_WINDOW"),
    ("navi21 packet empty", "fault: .* is empty"),
    ("navi21 packet loop", "fault: .* chain of IBs does not end"),
    ("navi21 packet register-wait", "fault: .* a wait cannot end: register 0x36020"),
    ("navi21 capture vmid", "fault: .* without a reserved VMID"),
    ("navi21 capture short-interval", "fault: .* interval under 32"),
    ("navi21 capture ragged-ring", "fault: .* not whole lines"),

    ("navi10 capture other-stop-state", "breach: job 1: SQ counters are stopped"),
    ("navi21 capture other-stop-state", "breach: job 1: SQ counters are stopped"),
    ("navi31 capture other-stop-state", "breach: .* reset with no stop"),
    ("navi21 capture no-idle-before-stop", "breach: .* stopped with no wait for idle"),
    ("navi21 capture no-idle-before-reset", "breach: .* reset with no wait for idle"),
    ("gfx1201 capture no-idle-before-reset", "breach: .* reset with no wait for idle"),
    ("phoenix capture no-sample-wait", "breach: .* no wait on RLC_SPM_STATUS"),
    ("gfx1151 capture no-sample-wait", "breach: .* no wait on RLC_SPM_STATUS"),
    ("navi31 capture no-sample-wait",),
    ("navi31 capture stop-event", "breach: .* PERFCOUNTER_STOP on gfx11.0"),
    ("gfx1151 capture stop-event",),
    ("navi31 capture no-window", "breach: .* outside the counter window"),
    ("gfx1201 capture no-window",),
    ("navi31 packet window", "breach: .* window is left open"),
    ("navi31 packet window-and-work", "breach: .* work is started inside the counter window"),
    ("gfx1201 packet window-and-event", "breach: .* event is sent inside the counter window"),
    ("navi21 packet index", "breach: .* left without broadcast"),
    ("navi21 packet unaligned", "breach: .* not a multiple of 32 bytes"),
    ("navi21 capture no-stop", "breach: .* left running"),
    ("navi21 capture pstate", "breach: .* no profile pstate"),
    ("navi21 capture preempt", "breach: .* PREEMPT"),
    ("navi21 capture filtered", "breach: .* without RESET_FILTER_CAM"),
    ("navi21 compute-capture filtered",),
    ("navi31 capture wrong-total", "breach: .* have 14 lines, but their total is given as 15"),
    ("navi21 both-queues unordered", "breach: job 2: two jobs use SPM at once: job 1"),
    ("navi21 release-during vmid", "breach: the reserved VMID is released while SPM uses it"),
    ("navi21 release-during pstate", "breach: the profile pstate is released while SPM uses it"),
    ("navi21 release-during ring", "breach: the ring is released while SPM uses it",
     "fault: job 1: the SPM ring at .* was freed in flight"),
    ("navi21 release-before vmid", "breach: .* VMID was released while the job was in flight",
     "fault: .* without a reserved VMID"),
    ("navi21 release-before pstate", "breach: .* pstate was released while the job was in flight"),
    ("navi21 query pstate", "breach: job 1: the counters run with no profile pstate"),
    ("navi21 query vmid",),
    ("navi21 query no-idle-before-sample", "breach: .* sampled with no wait for idle"),
    ("gfx1201 query no-idle-before-sample", "breach: .* sampled with no wait for idle"),
    ("navi21 query no-stop", "breach: .* counters are left running"),
    ("navi21 two-queries unordered", "breach: job 2: two jobs use the counters at once: job 1"),
    ("navi21 call modified", "breach: .* modified in flight"),
    ("navi21 compute context-register", "breach: .* SET_CONTEXT_REG is for graphics only"),
    ("navi21 compute event", "breach: .* PERFCOUNTER_START is for graphics only"),
]


class Rules(harness.TestCase):
    def provoke(self, words, inject="", trace=False):
        chip, *arguments = words.split()
        return self.run_on(chip, [PROVOKE, *arguments], radv=None, trace=trace,
                           env={"GPUPROF_SIM_INJECT": inject})

    def assert_reports(self, result, *patterns):
        self.assertEqual(len(result.reports), len(patterns), result.reports)
        for report, pattern in zip(result.reports, patterns):
            self.assertRegex(report, f"^gpuprof-sim: {pattern}")

    def test_each_flaw_is_reported(self):
        for words, *patterns in CASES:
            with self.subTest(words):
                result = self.provoke(words)
                self.assertEqual(result.status, 0, result.stderr)
                self.assert_reports(result, *patterns)

    def test_no_scene_is_reported_without_its_flaw(self):
        for scene in {words.split()[1] for words, *_ in CASES}:
            with self.subTest(scene):
                self.assert_clean(self.provoke(f"navi21 {scene}"))

    def test_a_capture_in_pals_order_is_clean_on_every_chip(self):
        for chip in harness.counter_chips():
            with self.subTest(chip):
                self.assert_clean(self.provoke(f"{chip} both-queues"))

    def test_a_wait_for_memory_times_out(self):
        self.assert_reports(self.provoke("navi21 packet memory-wait", "timeout=20"),
                            "fault: job 1: a wait cannot end")

    def test_reports_go_to_stderr_without_a_log(self):
        result = subprocess.run([PROVOKE, "capture", "no-stop"], capture_output=True, text=True,
                                env=harness.environment("navi21", radv=None),
                                timeout=harness.TIMEOUT_S)
        self.assertRegex(result.stderr, r"\Agpuprof-sim: breach: .*\n\Z")

    def test_the_trace_shows_the_order(self):
        trace = self.provoke("navi21 both-queues", trace=True).trace
        comments = [" ".join(line.words[1:4]) for line in trace
                    if line.words[:2] in (["#", "job"], ["#", "vmid"], ["#", "pstate"])]
        self.assertEqual(comments, ["vmid reserved", "pstate peak", "job 1 begins", "job 1 ends",
                                    "job 2 begins", "job 2 ends"])

    def test_refused_calls(self):
        for inject, outcomes in [("cs=ENOMEM@2", "OK ENOMEM OK OK OK"),
                                 ("CS=enomem@3+", "OK OK ENOMEM ENOMEM ENOMEM"),
                                 ("cs=EIO@1, wait_cs=EINTR@2,", "EIO OK EINTR OK OK"),
                                 ("lose_device=2", "OK ECANCELED ECANCELED ECANCELED OK")]:
            with self.subTest(inject):
                result = self.provoke("navi21 outcomes", inject)
                self.assert_clean(result)
                self.assertEqual(result.stdout.split(), outcomes.split())

    def test_a_reset_undoes_what_a_cancelled_job_began(self):
        self.assert_clean(self.provoke("navi21 cut-short", "lose_device=2"))

    def test_slow_jobs_and_a_fast_clock(self):
        # Both are lower bounds, which no load on the host can break.
        result = self.provoke("navi21 times", "slow=20,drift=500000")
        host_ns, gpu_ns = map(int, result.stdout.split())
        self.assertGreaterEqual(host_ns, 20e6)
        self.assertGreater(gpu_ns, 1.49 * host_ns)

    def test_a_busy_vmid_or_pstate(self):
        for call in "reserve_vmid", "set_pstate":
            with self.subTest(call):
                self.assertRegex(self.provoke("navi21 capture", f"{call}=EBUSY").stderr,
                                 "begin_profiling.*busy")

    def test_a_forced_pstate_is_found_in_sysfs(self):
        script = ("import os; os.open('/dev/dri/renderD128', os.O_RDWR); print(open('/sys/class/"
                  "drm/card0/device/power_dpm_force_performance_level').read(), end='')")
        for inject, level in ("", "auto\n"), ("forced_pstate=1", "profile_standard\n"):
            result = self.run_on("navi21", [sys.executable, "-c", script], radv=None,
                                 env={"GPUPROF_SIM_INJECT": inject})
            self.assertEqual(result.stdout, level, result.stderr)

    def test_a_wrong_injection_is_named(self):
        for inject, message in [("cz=EIO", "cz: no such"), ("cs", "cs: expected NAME=VALUE"),
                                ("cs=EWHAT", "cs: expected an errno"),
                                ("cs=EIO@0", "cs: expected @N"), ("slow=1ms", "slow: not a")]:
            with self.subTest(inject):
                result = self.provoke("navi21 outcomes", inject)
                self.assertEqual(result.status, 1)
                self.assert_reports(result, f"error: GPUPROF_SIM_INJECT: {message}")


if __name__ == "__main__":
    tap.main()

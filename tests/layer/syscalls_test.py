# SPDX-License-Identifier: MIT
"""While it streams, the layer neither touches a file nor waits on the program's thread."""
import re

import harness
import tap
from layer_case import LayerCase, compute
from tools.backend_case import OUTPUT

HARMLESS = re.compile("|".join([
    r"(brk|clock_gettime|getpid|madvise|mprotect|munmap)\(",
    # A thread is started.
    r"(clone3?|rt_sigprocmask)\(",
    r"mmap\(.*MAP_ANONYMOUS",
    # Locks and wake-ups. Waiting for the virtual GPU, or for any condition, is FUTEX_WAIT_BITSET.
    r"futex\(\w+, FUTEX_(WAKE|WAIT)_PRIVATE",
    # The virtual GPU's nodes and buffers.
    r"memfd_create\(",
    r"(close|fcntl|fstat|ftruncate|lseek|mmap|newfstatat)\(.*</memfd:",
]))
PAUSE = re.compile(r"clock_nanosleep\(.*tv_nsec=7000000\}")
SUBMITS = 4


class Syscalls(LayerCase):
    def find_offences(self, chip, arguments, skipped=0):
        """Among the calls inside the submits, which follow a new file and each precede a pause."""
        harness.require_no_sanitizer()
        strace = [harness.require_program("strace"), "-y", "-o", "calls"]
        program = compute(f"--groups 1 --submits {SUBMITS} --touch mark --touch-before {skipped} "
                          f"--pause 7 {arguments}")
        result = self.capture([*strace, *program], chip, inject="slow=200", trace=False,
                              counters=None)
        if "ptrace" in result.stderr.lower():
            harness.skip("strace is not allowed here")
        self.assert_clean(result)
        self.assertRegex(result.stderr, rf"{OUTPUT}: \d+ jobs of submits 0-{SUBMITS - 1}\n")
        self.assertTrue(self.report("samples"))

        calls = (self.folder / "calls").read_text().splitlines()
        first = next(i for i, call in enumerate(calls) if re.match(r"close\(.*/mark>", call))
        pauses = [i for i, call in enumerate(calls) if i > first and PAUSE.match(call)]
        self.assertEqual(len(pauses), SUBMITS - skipped)
        return [calls[i] for i in range(first + 1, pauses[-1])
                if i not in pauses and not HARMLESS.match(calls[i])]

    def test_radv(self):
        self.assertEqual(self.find_offences("navi21", "--no-wait"), [])

    def test_anv(self):
        if "tgl" not in harness.intel_chips():
            harness.skip("built without Intel")
        # The first submit opens the OA stream, and waits for its first report.
        self.assertEqual(self.find_offences("tgl", "--no-wait", skipped=1), [])

    def test_a_wait_would_be_seen(self):
        self.assertIn("FUTEX_WAIT_BITSET", " ".join(self.find_offences("navi21", "")))


if __name__ == "__main__":
    tap.main()

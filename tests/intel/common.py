# SPDX-License-Identifier: MIT
"""What the tests of Intel GPUs share: metric sets, the work in a trace, and IGT's totals."""
import re
import subprocess

import harness

# These have no fixed counters, and so no built-in set.
XE2_CHIPS = ("lnl", "bmg", "ptl")


def metrics():
    return harness.reference("reference/intel/metrics")


def make_metrics_xml(name):
    """A file with one set of that name."""
    return f"""<metrics>
<set symbol_name="{name}" name="{name}" hw_config_guid="01234567-89ab-cdef-0123-456789abcdef">
<counter symbol_name="Quads" data_type="uint64" units="pixels" equation="B 0 READ 4 UMUL"/>
<register_config type="NOA"><register address="0x9888" value="0x14150001"/></register_config>
</set>
</metrics>
""".encode()


def read_work(trace, kind):
    """The fields of each `dispatch` or `draw`, as the virtual GPU ran it, and its job."""
    return [{"job": line.job,
             **{name: int(value) for name, value in (word.split("=") for word in line.words[2:])}}
            for line in trace if line.words[:2] == ["work", kind]]


def igt_total(path, counter):
    """What i915-perf-reader finds in a recording, over all contexts."""
    text = subprocess.check_output([harness.require_program("i915-perf-reader"), "-c", "all", path],
                                   text=True, timeout=harness.TIMEOUT_S)
    return sum(map(int, re.findall(rf"^\s+{counter}: (\d+)$", text, re.MULTILINE)))

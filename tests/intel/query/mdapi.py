# SPDX-License-Identifier: MIT
"""MDAPI's structs by Intel's own field names, and the output of the programs that print them."""
import struct


def _fields(code, *names):
    return [(name, code) for name in names]


def _array(prefix, count):
    return _fields("Q", *(f"{prefix}{index}" for index in range(count)))


_HEAD = _fields("Q", "TotalTime", "GPUTicks")
_B_AND_C = _array("B", 8) + _array("C", 8)
_DETAILS = (_fields("Q", "BeginTimestamp", "Reserved1", "Reserved2")
            + _fields("I", "MidQueryEvents", "OverrunOccured")
            + _fields("Q", "MarkerUser", "MarkerDriver", "SliceFrequency", "UnsliceFrequency"))
_STATUS = (_fields("I", "SplitOccured", "CoreFrequencyChanged") + _fields("Q", "CoreFrequency")
           + _fields("I", "ReportId", "ReportsCount"))
_TRAILER = _array("UserCntr", 16) + _fields("I", "UserCntrCfgId", "Flags")
_TAIL = _B_AND_C + _DETAILS + _array("PERFCNT", 2) + _STATUS

_HASWELL = _HEAD[:1] + _array("A", 45) + _B_AND_C + _array("PERFCNT", 2) + _STATUS
_BY_SIZE = {
    536: _HEAD + _array("A", 36) + _TAIL,
    672: _HEAD + _array("A", 36) + _TAIL + _TRAILER,
    688: _HEAD + _array("A", 38) + _TAIL + _TRAILER,
    880: _HEAD + _array("PEC", 64) + _array("VISA", 16) + _DETAILS + _STATUS + _TRAILER,
}

MARKER = 0x1122334455667788
INCONSISTENT = 2


def decode(chip, text):
    """Every byte of a struct in hex, as a dict."""
    data = bytes.fromhex(text)
    names, codes = zip(*(_HASWELL if chip == "hsw" else _BY_SIZE[len(data)]))
    return dict(zip(names, struct.unpack("<" + "".join(codes), data)))


def find(lines, *start):
    """The rest of each line, as a list of words, that starts with these words."""
    return [words[len(start):] for words in lines if tuple(words[:len(start)]) == start]


def get_struct(chip, lines, label):
    """None if there is no such line."""
    found = find(lines, "mdapi", label)
    return decode(chip, found[0][0]) if found else None


def get_flags(lines, label):
    return set(find(lines, "flags", label)[0])

# SPDX-License-Identifier: MIT
"""Our results against what stock drivers made of the same reports and registers.

Every field and counter must equal the driver's, unless the driver is known to be wrong there. Then
it must follow from what the case says truly happened.
"""
import collections
import functools
import operator
import subprocess
import unittest
from xml.etree import ElementTree

import harness
import mdapi
import tap

REPLAY = harness.BUILD / "tests/intel/query/query_replay"
CHIPS = {"hsw": 9, "bdw": 11, "skl": 11, "icl": 11, "tgl": 11}
LOSSES = ("report-lost", "buffer-lost")

OPERATORS = {
    "UADD": lambda a, b: int(a + b), "USUB": lambda a, b: int(a - b),
    "UMUL": lambda a, b: int(a * b), "UDIV": lambda a, b: int(a) // int(b) if int(b) else 0,
    "UMIN": min, "FMAX": max, "FADD": operator.add, "FSUB": operator.sub, "FMUL": operator.mul,
    "FDIV": lambda a, b: a / b if b else 0.0,
    "AND": operator.and_, "<<": operator.lshift, ">>": operator.rshift,
}

Case = collections.namedtuple("Case", "chip name variables sets stock ours")


def split_cases(text):
    header, *cases = ("\n" + text).split("\ncase ")
    cases = [[line.split() for line in case.splitlines()] for case in cases]
    return [line.split() for line in header.splitlines()], {case[0][0]: case for case in cases}


@functools.cache
def load(chip):
    metrics = harness.reference("reference/intel/metrics")
    text = harness.reference(f"reference/intel/queries/{chip}.txt").read_text()
    header, stock = split_cases(text)
    variables = {name: int(value) for name, value in mdapi.find(header, "var")}
    variables["DualSubsliceMask"] = variables["SubsliceMask"]
    root = ElementTree.parse(metrics / mdapi.find(header, "metrics")[0][0]).getroot()
    sets = {each.get("symbol_name"): {counter.get("symbol_name"): counter
                                      for counter in each.iter("counter")}
            for each in root.iter("set")}

    names = sorted({words[0] for case in stock.values() for words in mdapi.find(case, "gl")})
    output = subprocess.run([REPLAY, chip, metrics, *names], input=text, text=True, check=True,
                            stdout=subprocess.PIPE, timeout=harness.TIMEOUT_S).stdout
    ours = split_cases(output)[1]
    assert len(ours) == CHIPS[chip]
    return [Case(chip, name, variables, sets, stock[name], ours[name]) for name in stock]


def all_cases():
    return [case for chip in CHIPS for case in load(chip)]


def get_truth(case):
    return {kind: [int(value) for value in values]
            for kind, *values in mdapi.find(case.stock, "true")}


def evaluate(case, truth, counters, name):
    """A counter's equation on the true deltas, with none of the library's code."""
    stack = []
    for word in counters[name].get("equation").split():
        if word in truth:
            stack.append(truth[word])
        elif word in OPERATORS or word == "READ":
            right, left = stack.pop(), stack.pop()
            stack.append(OPERATORS.get(word, operator.getitem)(left, right))
        elif word[1:] in case.variables:
            stack.append(case.variables[word[1:]])
        else:
            stack.append(evaluate(case, truth, counters, word[1:]) if word[0] == "$"
                         else int(word, 0))
    value = stack.pop()
    return float(value) if counters[name].get("data_type") == "float" else int(value) % 2**64


def get_true_fields(case):
    truth = get_truth(case)
    fields = {f"{kind}{index}": value for kind in ("A", "B", "C", "PERFCNT")
              for index, value in enumerate(truth[kind])}
    fields["TotalTime"] = truth["GPU_TIME"][0] * 10**9 // case.variables["GpuTimestampFrequency"]
    if case.chip != "hsw":
        fields["GPUTicks"] = truth["GPU_CLOCK"][0]
    return fields


def get_corrections(case, route):
    """The right value of each field that the driver is known to get wrong in this case."""
    true = get_true_fields(case)
    fixes = {"MarkerUser": mdapi.MARKER, "SliceFrequency": 0, "UnsliceFrequency": 0}

    def take(*prefixes):
        fixes.update({name: true[name] for name in true if name.startswith(prefixes)})

    if case.chip == "hsw":
        rpstat = [int(mdapi.find(case.stock, end, "RPSTAT")[0][0], 0) for end in ("begin", "end")]
        fixes = {"CoreFrequency": (rpstat[1] >> 7 & 0x7f) * 50_000_000,
                 "CoreFrequencyChanged": int(rpstat[0] != rpstat[1])}
    if case.name == "timestamp-wrap":
        take("TotalTime")
    if case.name == "wrap40":
        take("PERFCNT")
    if case.chip == "tgl" and case.name in ("wrap32", "wrap40", "long"):
        take("B", "C")

    if route == "vk":
        if case.name == "long" and case.chip != "bdw":
            fixes["Flags"] = mdapi.INCONSISTENT
        return fixes

    if case.chip != "tgl" and case.name in ("periodic", "long", "context-switch", "report-lost"):
        take("TotalTime")
    if case.chip == "tgl" and case.name == "long":
        take("GPUTicks", "A")
    if case.chip == "tgl" and case.name == "context-switch":
        take("TotalTime", "B", "C")
        fixes["SplitOccured"] = 1
    if case.name == "buffer-lost":
        take("")
        fixes["ReportsCount"] = 1 if case.chip == "tgl" else 2
        if case.chip != "hsw":
            fixes["OverrunOccured"] = 1
    return fixes


class Vectors(unittest.TestCase):
    maxDiff = None

    def compare_structs(self, route, label, ignored=()):
        counts = collections.Counter()
        for case in all_cases():
            stock = mdapi.get_struct(case.chip, case.stock, route)
            if stock:
                expected = {**stock, **get_corrections(case, route)}
                expected.update({name: stock[name] for name in ignored})
                with self.subTest(chip=case.chip, case=case.name):
                    self.assertEqual(mdapi.get_struct(case.chip, case.ours, label), expected)
                counts.update(expected[name] == stock[name] for name in stock)
        print(f"# {label} against {route}: {counts[True]} fields equal, {counts[False]} corrected")
        self.assertGreater(counts[True], 0)

    def test_struct_with_periodic_reports_against_gl(self):
        self.compare_structs("gl", "stream")

    def test_struct_without_periodic_reports_against_vulkan(self):
        self.compare_structs("vk", "alone")

    def test_repair_of_vulkans_struct(self):
        self.compare_structs("vk", "repaired", ignored=["MarkerUser"])

    def test_totals_are_true_with_periodic_reports(self):
        for case in all_cases():
            ours, true = mdapi.get_struct(case.chip, case.ours, "stream"), get_true_fields(case)
            self.assertEqual({name: ours[name] for name in true}, true, case[:2])

    def test_a_stored_struct_is_written_again_as_it_was(self):
        for case in all_cases():
            self.assertEqual(mdapi.find(case.ours, "mdapi", "reread"),
                             mdapi.find(case.ours, "mdapi", "stream"), case[:2])

    def test_flags(self):
        for case in all_cases():
            expected = {"unstable-clock"} if case.name == "frequency-change" else set()
            too_long = {"wrapped"} if case.name == "long" else set()
            with self.subTest(chip=case.chip, case=case.name):
                self.assertEqual(mdapi.get_flags(case.ours, "alone"), expected | too_long)
                if case.chip == "hsw":
                    # Its 32-bit sums over the EUs need far more reports than this case has.
                    expected |= too_long
                else:
                    self.assertEqual(mdapi.get_flags(case.ours, "repaired"), expected | too_long)
                self.assertEqual(mdapi.get_flags(case.ours, "stream"),
                                 expected | ({"lost"} if case.name in LOSSES else set()))

    def test_counters(self):
        counts = collections.Counter()
        for case in all_cases():
            truth = get_truth(case)
            ours = {(name, counter): float(value)
                    for name, counter, value in mdapi.find(case.ours, "value")}
            for name, counter, value, *wrong in (mdapi.find(case.stock, "gl")
                                                 + mdapi.find(case.stock, "khr")):
                expected = evaluate(case, truth, case.sets[name], counter) if wrong else value
                # The drivers return 32-bit floats.
                is_float = case.sets[name][counter].get("data_type") == "float"
                with self.subTest(chip=case.chip, case=case.name, set=name, counter=counter):
                    self.assertAlmostEqual(ours[name, counter], float(expected),
                                           delta=abs(float(expected)) * 2**-22 if is_float else 0)
                counts[bool(wrong)] += 1
        print(f"# counters: {counts[False]} equal, {counts[True]} corrected")
        self.assertEqual((counts[False], counts[True]), (7172, 545))


if __name__ == "__main__":
    tap.main()

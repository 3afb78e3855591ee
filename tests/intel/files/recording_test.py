# SPDX-License-Identifier: MIT
"""Recordings of our own making: wraps in every format, time, missing parts and damage."""
import collections
import json
import os
import random

import oa
import tap
from files.formats import patch
from oa import IDLE, correlation, head, record, sample
from tools import command
from tools.command import column

TICKS = range(1000, 7000, 1000)
SAMPLES = [sample(ticks) for ticks in TICKS]
OPENING, CLOSING = head() + correlation(900), correlation(6100)
WHOLE = OPENING + b"".join(SAMPLES) + CLOSING


def make_stream(device, rng, count):
    """A recording in which everything wraps, and the true deltas and context of each pair."""
    sizes = {name: 1 << 8 * len(offsets) for name, offsets in device.format.counters.items()}
    values = {name: size - rng.randrange(1, 1000) for name, size in sizes.items()}
    ticks = values.pop("GPU_TIME") // device.time_factor
    data, pairs, context = head(device) + correlation(ticks, device), [], IDLE

    for _ in range(count + 1):
        data += record(oa.SAMPLE, oa.report(ticks, values, context, device))
        deltas = {name: rng.choice([0, 1, limit - 1, rng.randrange(limit)])
                  for name in values for limit in [min(sizes[name], 2**43)]}
        values = {name: value + deltas[name] for name, value in values.items()}
        deltas["GPU_TIME"] = rng.randrange(1, 3 * oa.HZ)
        ticks += deltas["GPU_TIME"]
        pairs.append((f"{context:#x}", deltas))
        if device.format.context and rng.random() < 0.3:
            context = rng.choice([0, 0x20, 0x7c0, IDLE])
    return data + correlation(ticks, device), pairs[:count]


class Wraps(command.TestCase):
    def test_every_format(self):
        for name, device in oa.DEVICES.items():
            with self.subTest(name):
                data, pairs = make_stream(device, random.Random(name), 300)
                self.check(self.write(data), pairs)

                self.gpuprof("export", "input", "-o", "out.record", "--force")
                self.assertEqual(list(oa.records((self.folder / "out.record").read_bytes()))[:1],
                                 list(oa.records(data))[:1])
                self.assertEqual(self.rows("samples", "--raw", "out.record"),
                                 self.rows("samples", "--raw", "input"))

    def check(self, path, pairs):
        def raw(row):
            return {name: int(row[name]) for name in pairs[0][1]}

        rows = self.rows("samples", "--raw", path)
        self.assertEqual([(row["context"], raw(row)) for row in rows], pairs)
        self.assertEqual(set(column(rows, "flags")), {""})

        sums, whole = collections.defaultdict(collections.Counter), collections.Counter()
        for (context, deltas), row in zip(pairs, rows):
            sums[context].update(deltas)
            whole.update(deltas)
            self.assertEqual(int(row["time_ns"]), whole["GPU_TIME"] * 10**9 // oa.HZ)

        self.assertEqual(raw(self.totals("--raw", path)), whole)
        self.assertEqual({row["context"]: raw(row) for row in self.rows("contexts", "--raw", path)},
                         sums)
        self.assertEqual(raw(self.totals("--raw", "--context", "idle", path)), sums[f"{IDLE:#x}"])

    def test_totals_of_a_long_recording_are_those_of_its_samples(self):
        """It is long enough to be read by several threads, and has more clocks than are kept."""
        def slow_correlation(ticks):
            return correlation(ticks, ns=oa.cpu_ns(2 * ticks))

        rng, parts, ticks, context = random.Random(1), [OPENING], 1000, 0x20
        for index in range(20_000):
            ticks += rng.choices([1000, -5, 5 * oa.HZ], [1000, 1, 1])[0]
            context = rng.choice([0x20, 0x40, IDLE]) if rng.random() < 0.02 else context
            parts.append(sample(ticks, context))
            if index % 8 == 0:
                parts += [slow_correlation(ticks + step) for step in range(7)]
            if rng.random() < 0.002:
                parts.append(rng.choice([record(oa.REPORT_LOST), record(0x77, bytes(60_000))]))
        path = self.write(b"".join(parts) + slow_correlation(ticks + 1000))

        rows = self.rows("samples", "--raw", path)
        for name in ["GPU_TIME", "GPU_CLOCK", "A4"]:
            sums = collections.Counter()
            for row in rows:
                sums[row["context"]] += int(row[name])
            self.assertEqual({row["context"]: int(row[name])
                              for row in self.rows("contexts", "--raw", path)}, sums)
            self.assertEqual(int(self.totals("--raw", path)[name]), sum(sums.values()))
        self.assertAlmostEqual(int(rows[-1]["cpu_ns"]), oa.cpu_ns(2 * ticks), delta=100_000)

    def test_threads_write_what_one_core_does(self):
        cpus = os.sched_getaffinity(0)
        if len(cpus) < 2:
            self.skipTest("there is only one CPU")

        data, pairs = make_stream(next(iter(oa.DEVICES.values())), random.Random(2), 6000)
        self.write(data, "whole")
        self.write(data[:len(data) // 2 + 1], 'cut, "short"')
        for form, parse in [("csv", command.parse_csv), ("json", json.loads)]:
            for names in [["whole"], ['cut, "short"', "whole"]]:
                with self.subTest(form=form, names=names):
                    args = ["report", "--view", "samples", "--raw", "--format", form, *names]
                    many = self.gpuprof(*args, status=len(names) - 1)
                    one = self.gpuprof(*args, status=many.returncode,
                                       preexec_fn=lambda: os.sched_setaffinity(0, [min(cpus)]))
                    self.assertTrue(many.stdout == one.stdout)
                    self.assertEqual(many.stderr, one.stderr)
                    rows = parse(many.stdout)[-len(pairs):]
                    self.assertTrue([int(row["GPU_TIME"]) for row in rows] ==
                                    [deltas["GPU_TIME"] for _, deltas in pairs])

    def test_a_short_loss_is_counted_and_a_long_one_left_out(self):
        for code in [oa.REPORT_LOST, oa.BUFFER_LOST]:
            late = 500 * oa.HZ
            name = self.write(OPENING + sample(1000) + record(code) + sample(5000) + sample(6000)
                              + correlation(late) + record(code) + sample(late)
                              + sample(late + 10) + correlation(late + 20))
            rows = self.rows("samples", name)
            self.assertEqual([(row["CsThreads"], row["flags"]) for row in rows],
                             [("12000", "lost"), ("3000", ""), ("30", "lost")])
            self.assertEqual(int(rows[2]["time_ns"]), (late + 10 - 1000) * 10**9 // oa.HZ)

    def test_a_pair_too_long_for_the_clock_is_flagged(self):
        name = self.write(OPENING + sample(1000) + sample(4 * oa.HZ) + correlation(5 * oa.HZ))
        self.assertEqual(column(self.rows("samples", name), "flags"), ["lost"])

    def test_an_older_report_is_no_wrap(self):
        for name in ["tgl", "dg2", "lnl"]:
            device = oa.DEVICES[name]
            counter = list(device.format.counters)[2]
            data = head(device) + correlation(900, device) + b"".join(
                record(oa.SAMPLE, oa.report(tick, {counter: tick}, device=device))
                for tick in [1000, 2000, 3000, 2500, 4000]) + correlation(4100, device)
            rows = self.rows("samples", "--raw", self.write(data))
            self.assertEqual([(row["GPU_TIME"], row["flags"]) for row in rows],
                             [("1000", ""), ("1000", ""), ("1500", "lost")])
            self.assertLess(int(rows[-1]["time_ns"]), 10**6)

    def test_appended_recordings_share_no_pair(self):
        later = b"".join(record(oa.SAMPLE, oa.report(7000 + n, {"A4": n})) for n in [1, 6])
        name = self.write(WHOLE + head() + correlation(7000) + later + correlation(7100))
        self.assertEqual(column(self.rows("samples", name), "CsThreads"), ["3000"] * 5 + ["5"])


class Summary(command.TestCase):
    def facts(self, data, *flags):
        return {row["name"]: row["value"] for row in self.rows("summary", *flags, self.write(data))}

    def test_haswell_has_no_clock_but_its_sets(self):
        self.assertEqual(self.facts(WHOLE)["GPU clock"], "960 MHz on average")
        data, _ = make_stream(oa.DEVICES["hsw"], random.Random(1), 20)
        self.assertNotIn("GPU clock", self.facts(data))

    def test_a_context_has_its_own_samples(self):
        data = OPENING + b"".join(sample(tick, tick // 3000) for tick in TICKS) + CLOSING
        self.assertEqual(self.facts(data, "--context", "1")["Samples"], "3 of 5")

    def test_flags_without_effect_are_named(self):
        name = self.write(WHOLE)
        self.assertIn("--chip has no effect", self.gpuprof("report", "--chip=skl", name).stderr)
        self.assertIn("add --view ranges", self.gpuprof("report", "--per=frame", name).stderr)
        self.assertNotIn("no effect",
                         self.gpuprof("report", "--per=frame", "--view=ranges", name).stderr)


class Time(command.TestCase):
    def cpu_times(self, data):
        return [int(row["cpu_ns"]) for row in self.rows("samples", self.write(data))]

    def test_drift_is_followed(self):
        data = (head() + correlation(1000, ns=10**6) + b"".join(SAMPLES)
                + correlation(3000, ns=11 * 10**5) + correlation(6000, ns=14 * 10**5))
        self.assertEqual(self.cpu_times(data), [1050000, 1100000, 1200000, 1300000, 1400000])

    def test_it_goes_on_when_the_36_bits_wrap(self):
        ticks = [2**36 + n * oa.HZ for n in range(-3, 4)]
        data = head() + b"".join(correlation(tick) + sample(tick) for tick in ticks)
        for got, tick in zip(self.cpu_times(data), ticks[1:], strict=True):
            self.assertAlmostEqual(got, oa.cpu_ns(tick), delta=1)

    def test_it_never_runs_backwards(self):
        rng = random.Random(1)
        for _ in range(20):
            data = head() + b"".join(
                sample(tick) + correlation(tick + rng.randrange(-900, 2000),
                                           ns=oa.cpu_ns(tick) + rng.randrange(-10**5, 10**5))
                for tick in TICKS)
            times = self.cpu_times(data)
            self.assertEqual((len(times), times), (5, sorted(times)))

    def test_a_doubled_rate_is_that_of_the_reports(self):
        dg2 = oa.DEVICES["dg2"]
        body = b"".join(record(oa.SAMPLE, oa.report(tick, {"A4": tick}, device=dg2))
                        + correlation(tick) for tick in [oa.HZ, 2 * oa.HZ])
        for hz in [oa.HZ, 2 * oa.HZ]:
            self.assertEqual(self.totals(self.write(head(dg2, hz=hz) + body))["GpuTime"],
                             "1000000000")

    def test_a_doubled_rate_across_a_wrap_or_with_one_correlation(self):
        dg2 = oa.DEVICES["dg2"]
        ticks = [2**36 - oa.HZ // 2, 2**36 + oa.HZ // 2]
        samples = b"".join(record(oa.SAMPLE, oa.report(tick, {"A4": tick}, device=dg2))
                           for tick in ticks)
        for hz, closing in [(oa.HZ, correlation(ticks[1])), (2 * oa.HZ, correlation(ticks[1])),
                            (2 * oa.HZ, b"")]:
            data = head(dg2, hz=hz) + correlation(ticks[0]) + samples + closing
            self.assertEqual(self.totals(self.write(data))["GpuTime"], "1000000000")


class Contexts(command.TestCase):
    def test_many(self):
        data = OPENING + b"".join(sample(1000 + n, n * 7 % 5000) for n in range(5001)) + CLOSING
        done = self.gpuprof("report", "--view", "contexts", "--format", "csv", self.write(data))
        self.assertIn("first 4096 contexts", done.stderr)
        self.assertEqual(column(command.parse_csv(done.stdout), "CsThreads"), ["3"] * 4096)
        self.assertEqual(self.totals("--context", 4999 * 7 % 5000, "input")["CsThreads"], "3")

    def test_one_keeps_the_time_of_the_whole(self):
        name = self.write(OPENING + b"".join(sample(tick, tick // 3000) for tick in TICKS))
        self.assertEqual(self.rows("samples", "--context", "0X1", name),
                         self.rows("samples", name)[2:])

    def test_an_unknown_one_gets_a_list(self):
        done = self.gpuprof("report", "--context", "5", self.write(WHOLE), status=2)
        self.assertIn("no context 0x5; it has 0x20", done.stderr)

    def test_malformed_ids(self):
        for text in ["-1", "0x", "0x100000000", "two", "3 "]:
            self.assert_refused(["report", f"--context={text}", self.write(WHOLE)], 2, "--context")


class Incomplete(command.TestCase):
    def samples(self, data, phrase, status=0):
        done = self.gpuprof("report", "--view", "samples", "--format", "csv", self.write(data),
                            status=status)
        self.assertIn(phrase, done.stderr)
        self.gpuprof("report", "input", status=status)
        return command.parse_csv(done.stdout)

    def test_without_xml_only_fixed_counters(self):
        rows = self.samples(WHOLE, "oa-tglgt2.xml")
        self.assertEqual(column(rows, "AvgGpuCoreFrequency")[0], "960006144")
        self.assertNotIn("EuActive", rows[0])
        self.gpuprof("report", "-c", "EuActive", "input", status=2)

    def test_without_xml_basic_means_the_fixed_counters(self):
        self.assertEqual(self.totals("-c", "Basic", self.write(WHOLE)), self.totals("input"))

    def test_a_set_that_only_has_our_name(self):
        self.assertNotIn("EuActive", self.samples(head(name="Basic") + b"".join(SAMPLES),
                                                  "configuration")[0])

    def test_media_reports_have_no_render_counters(self):
        data, _ = make_stream(oa.DEVICES["mtl-media"], random.Random(1), 2)
        self.assertEqual(list(self.totals(self.write(data))),
                         ["GpuTime", "GpuCoreClocks", "AvgGpuCoreFrequency"])

    def test_no_samples(self):
        for reports in [b"", SAMPLES[0]]:
            self.assertEqual(self.samples(OPENING + reports + CLOSING, "has no samples"), [])
            self.assertEqual(set(self.totals("input").values()), {""})
            self.gpuprof("export", "input", "-o", "out.record", status=1)
            self.assertFalse((self.folder / "out.record").exists())

    def test_no_correlation(self):
        rows = self.samples(head() + b"".join(SAMPLES), "no timestamp correlation")
        self.assertEqual([(row["CsThreads"], row["cpu_ns"]) for row in rows], [("3000", "")] * 5)

    def test_no_closing_correlation(self):
        rows = self.samples(OPENING + b"".join(SAMPLES), "no closing correlation")
        self.assertEqual(column(rows, "flags"), ["truncated"] * 5)
        self.assertAlmostEqual(int(rows[-1]["cpu_ns"]), oa.cpu_ns(6000), delta=1)

    def test_an_unknown_gpu_leaves_raw_values(self):
        rows = self.samples(patch(WHOLE, 32, "I", 0x1234), "0x1234")
        self.assertEqual(column(rows, "A4"), ["3000"] * 5)

    def test_a_bad_topology_leaves_raw_values(self):
        rows = self.samples(patch(WHOLE, 370, "H", 999), "damaged topology record", status=1)
        self.assertEqual(column(rows, "A4"), ["3000"] * 5)

    def test_what_cannot_be_read_at_all(self):
        for data, phrase in [(patch(WHOLE, 8, "I", 2), "version 2"), (WHOLE[:12], "first record"),
                             (WHOLE[:100], "no sound device"), (patch(WHOLE, 24, "Q", 0), "zero"),
                             (patch(WHOLE, 56, "I", 3), "format 3")]:
            self.assert_refused(["report", self.write(data)], 1, phrase)

    def test_records_of_unknown_types_are_skipped(self):
        data = OPENING + record(0x20000, bytes(8)).join(SAMPLES) + CLOSING
        self.assertEqual(self.rows("samples", self.write(data, "more")),
                         self.rows("samples", self.write(WHOLE)))

    def test_a_record_of_a_wrong_size(self):
        offset = len(OPENING) + 2 * len(SAMPLES[0])
        for size in [0, 4, 16, 272, 0xffff]:
            rows = self.samples(patch(WHOLE, offset + 6, "H", size),
                                f"damaged sample record at offset {offset}", status=1)
            self.assertEqual(column(rows, "CsThreads"), ["3000", "6000", "3000", "3000"])
            self.assertEqual(set(column(rows, "flags")), {"lost"})

    def test_damage_that_begins_inside_a_report(self):
        offset = len(OPENING) + 2 * len(SAMPLES[0])
        start = offset + 20
        for data in [WHOLE[:start] + bytes(300) + WHOLE[start + 300:],
                     WHOLE[:start] + WHOLE[start + 300:]]:
            rows = self.samples(data, f"damaged sample record at offset {offset}", status=1)
            self.assertEqual(column(rows, "CsThreads"), ["3000", "9000", "3000"])

    def test_a_stray_header_costs_no_report(self):
        for rest in [b"", b"".join(SAMPLES[3:]) + CLOSING]:
            data = OPENING + b"".join(SAMPLES[:3]) + bytes(8) + rest
            self.assertEqual(len(self.samples(data, "size is zero", status=1)), 5 if rest else 2)

    def test_a_tail_of_zeroes(self):
        self.assertEqual(len(self.samples(WHOLE + bytes(5000), "its size is zero", status=1)), 5)

    def test_a_cut_tail(self):
        for extra in [1, 8, 263]:
            rows = self.samples(WHOLE[:len(OPENING) + 3 * len(SAMPLES[0]) + extra],
                                "the file ends inside it", status=1)
            self.assertEqual([(row["CsThreads"], row["flags"]) for row in rows],
                             [("3000", "truncated")] * 2)

    def test_an_appended_recording_of_another_set(self):
        data = WHOLE + head(name="Other") + b"".join(SAMPLES)
        self.assertEqual(len(self.samples(data, "another GPU or set", status=1)), 5)

    def test_any_bytes(self):
        self.gpuprof("export", oa.STREAM, "-o", "ours.record")
        rng = random.Random(7)
        for source in [WHOLE, (self.folder / "ours.record").read_bytes()] * 40:
            data = bytearray(source)
            for _ in range(rng.randrange(1, 20)):
                data[rng.randrange(rng.choice([450, len(data)]))] = rng.choice([0, 1, 0x80, 0xff])
            view = rng.choice(["summary", "samples", "ranges", "contexts"])
            self.gpuprof("report", "--view", view, self.write(data), status=[0, 1],
                         errors="replace")
            self.gpuprof("export", "input", "-o", "out.record", "--force", status=[0, 1],
                         errors="replace")


if __name__ == "__main__":
    tap.main()

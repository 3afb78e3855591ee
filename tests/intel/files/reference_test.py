# SPDX-License-Identifier: MIT
"""The reference recordings, against their true totals and IGT's reader, and exported again."""
import re

import harness
import oa
import tap
from intel.common import metrics
from tools import command
from tools.command import column

TGL_GUID = "0fc397c0-4833-492c-9ccd-4929d574d5b8"


def recording(name):
    return harness.reference(f"reference/intel/recordings/{name}.record")


def recordings(suffix=".record"):
    found = sorted(harness.reference("reference/intel/recordings").glob("*" + suffix))
    assert found
    return [path.with_suffix(".record") for path in found]


class Reading(command.TestCase):
    def test_conformance(self):
        self.assertEqual(self.conformance("oa"), [])

    def test_contexts_have_their_true_totals(self):
        for path in recordings(".totals"):
            with self.subTest(path.name):
                rows = {row["context"]: row for row in self.rows("contexts", "--raw", path)}
                lines = list(map(str.split, path.with_suffix(".totals").read_text().splitlines()))
                self.assertEqual(set(rows), {line[0] for line in lines})
                for context, kind, *values in lines:
                    names = [kind] if "GPU" in kind else [f"{kind}{n}" for n in range(len(values))]
                    if values != ["0"]:
                        self.assertEqual([rows[context][name] for name in names], values)

    def test_cpu_times_are_those_of_igt(self):
        for path in recordings(".expected"):
            if "wrap" in path.name or "long" in path.name:
                continue
            with self.subTest(path.name):
                rows = self.rows("samples", "--raw", path)
                ours = [int(row["cpu_ns"]) for row, later in zip(rows, [*rows[1:], {}])
                        if row["context"] != later.get("context")]
                text = path.with_suffix(".expected").read_text()
                theirs = [int(end, 16) for end in re.findall(r"Time: CPU=\w+-(\w+)", text)]
                self.assertEqual(len(ours), len(theirs))
                for our, their in zip(ours, theirs):
                    self.assertAlmostEqual(our, their, delta=1)

    def test_cpu_time_goes_on_through_a_timestamp_wrap(self):
        rows = self.rows("samples", recording("tgl-RenderBasic-timestamp-wrap"))
        offsets = [int(row["cpu_ns"]) - int(row["time_ns"]) for row in rows]
        self.assertLess(max(offsets) - min(offsets), 1000)

    def test_the_clock_is_followed_through_many_wraps(self):
        path = recording("skl-ComputeBasic-long")
        self.assertEqual(int(self.totals(path)["AvgGpuCoreFrequency"]) // 10**6, 1088)
        self.assertIn("1.09 GHz on average", self.gpuprof("report", path).stdout)

    def test_the_pair_across_a_lost_report_is_flagged(self):
        flags = column(self.rows("samples", recording("tgl-RenderBasic")), "flags")
        self.assertEqual(flags, [""] * 12 + ["lost"] + [""] * 34)


class Sets(command.TestCase):
    def assert_only_fixed(self, name, *phrases):
        done = self.gpuprof("report", "--view", "counters", "--metrics", metrics(), name)
        self.assertIn("CsThreads", done.stdout)
        self.assertNotIn("EuActive", done.stdout)
        for phrase in ["only the fixed counters", *phrases]:
            self.assertIn(phrase, done.stderr)

    def edit(self, old, new):
        return self.write(recording("tgl-RenderBasic").read_bytes().replace(old, new))

    def test_fixed_counters_equal_those_of_the_set(self):
        for path in recordings():
            with self.subTest(path.name):
                fixed, full = self.totals(path), self.totals("--metrics", metrics(), path)
                shared = fixed.keys() & full.keys()
                self.assertIn("GpuTime", shared)
                self.assertEqual({name: fixed[name] for name in shared},
                                 {name: full[name] for name in shared})

    def test_the_variable_names_the_folder(self):
        done = self.gpuprof("report", recording("tgl-RenderBasic"),
                            env={"GPUPROF_METRICS": str(metrics())})
        self.assertEqual(done.stderr, "")
        self.assertIn("EuActive", done.stdout)

    def test_an_unknown_set(self):
        self.assert_only_fixed(self.edit(b"RenderBasic", b"RenderFancy"), "RenderFancy",
                               "ComputeBasic, ", "TestOa")

    def test_xe2_has_only_time_and_clock_without_its_set(self):
        lnl = oa.DEVICES["lnl"]
        reports = [oa.record(oa.SAMPLE, oa.report(tick, {"PEC0": tick}, device=lnl))
                   for tick in [0, oa.HZ]]
        name = self.write(oa.head(lnl) + b"".join(reports))
        self.assertEqual(self.totals("--metrics", metrics(), name), {
            "GpuTime": "1000000000", "GpuCoreClocks": "0", "AvgGpuCoreFrequency": "0"})

    def test_another_configuration_under_a_known_name(self):
        self.assert_only_fixed(self.edit(b"0fc397c0", b"11111111"), "11111111", TGL_GUID)

    def test_no_other_set_can_be_asked_for(self):
        for name in ["ComputeBasic", "Basic"]:
            self.gpuprof("report", "--metrics", metrics(), "-c", name,
                         recording("tgl-RenderBasic"), status=2)

    def test_only_the_recorded_set_is_translated(self):
        text = (metrics() / "i915/oa-tglgt2.xml").read_text()
        self.write(' equation="NONSENSE '.join(text.rsplit(' equation="', 1)).encode(),
                   "oa-tglgt2.xml")
        path = recording("tgl-RenderBasic")
        self.assertEqual(self.rows("samples", path, "--metrics", "."),
                         self.rows("samples", path, "--metrics", metrics()))
        self.assert_refused(["counters", "--chip", "tglgt2", "--metrics", "."], 1, "NONSENSE")

    def test_broken_xml_is_named(self):
        self.write(b"<metrics>\n<set", "oa-tglgt2.xml")
        self.assert_refused(["report", "--metrics", ".", recording("tgl-RenderBasic")], 1,
                            "oa-tglgt2.xml:2")


class Writing(command.TestCase):
    def export(self, source):
        self.gpuprof("export", "--metrics", metrics(), source, "-o", "out.record", "--force")
        return self.folder / "out.record"

    def test_an_export_keeps_every_record_and_needs_no_xml(self):
        for path in recordings():
            with self.subTest(path.name):
                out = self.export(path)
                kept = iter(oa.records(out.read_bytes()))
                self.assertTrue(all(record in kept for record in oa.records(path.read_bytes())))
                self.assertEqual(self.rows("samples", out),
                                 self.rows("samples", "--metrics", metrics(), path))

    def test_igt_reads_an_export_as_its_source(self):
        for path in recordings(".expected"):
            with self.subTest(path.name):
                expected = oa.igt_samples(path.with_suffix(".expected").read_text())
                self.assertTrue(expected)
                self.assertEqual(oa.igt_samples(oa.run_igt(self.export(path))), expected)

    def test_igt_reads_exports_of_what_it_aborts_on(self):
        start = 2**32 - 2500
        samples = b"".join(oa.sample(start + 1000 * n, context=n) for n in range(6))
        opening, closing = oa.correlation(start - 1), oa.correlation(start + 6000)
        for body in [samples, opening + samples, samples + closing, opening + samples + closing]:
            source = self.write(oa.head(name="RenderBasic", guid=TGL_GUID) + body)
            out = self.export(source)
            self.assertEqual(column(oa.igt_samples(oa.run_igt(out)), "CsThreads"), ["3000"] * 5)
            self.assertEqual(self.rows("samples", out),
                             self.rows("samples", "--metrics", metrics(), source))


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""A program that uses two GPUs at once. A capture is of one, and says what it leaves out."""
import collections

import harness
import tap
from gl_case import PRELOAD, scenes
from layer_case import STREAM_CLAIMS, WAVES_PER_SUBMIT, LayerCase, claims, compute, layer_variables
from tools.backend_case import OUTPUT, messages

# On Intel a group of 64 is four threads.
THREADS_PER_SUBMIT = 4 * WAVES_PER_SUBMIT
SECOND_GPU = "work on a second GPU"


def split_gpus(trace):
    lines, gpu = ([], []), 0
    for line in trace:
        if line.words[:2] == ["#", "gpu"]:
            gpu = int(line.words[2])
        else:
            lines[gpu].append(line)
    return lines


def list_work(trace):
    """The sizes of all draws and dispatches."""
    return [line.words[2:] for line in trace
            if line.words[:2] in (["#", "size"], ["work", "dispatch"], ["work", "draw"])]


def count_events(trace, noun):
    """How often a `stream` or `config` was opened, closed, added or removed."""
    return collections.Counter(line.words[2 if noun == "stream" else 3] for line in trace
                               if line.words[:2] == ["#", noun])


class TwoGpus(LayerCase):
    plain_runs = {}

    def run_on_both(self, chips, command, env):
        manifests = {harness.icd_manifest(self.radv, chip) for chip in chips.split(",")}
        env = {"VK_ICD_FILENAMES": ":".join(sorted(manifests)), **env}
        return self.run_on(chips, command, None, trace=True, env=env)

    def compare(self, chips, command, env=None, **options):
        """Each GPU does the work that it does without us, and gets back what it lent."""
        key = (chips, *command)
        if key not in self.plain_runs:
            self.plain_runs[key] = self.run_on_both(chips, command, {})
        plain = self.plain_runs[key]
        result = self.run_on_both(chips, command, {
            **(env or {}), **layer_variables(output=OUTPUT, force=1, **options)})
        self.assert_clean(plain)
        self.assert_clean(result)
        self.assertEqual(result.stdout, plain.stdout)
        for ours, theirs in zip(split_gpus(result.trace), split_gpus(plain.trace)):
            self.assertEqual(list_work(ours), list_work(theirs))
            self.assertIn(claims(ours), ([], STREAM_CLAIMS, STREAM_CLAIMS[1:3]))
            streams = count_events(ours, "stream")
            self.assertEqual(streams["opened"], streams["closed"])
            # Mesa never removes its own.
            configs = count_events(ours, "config")
            self.assertEqual(configs["added"] - configs["removed"],
                             count_events(theirs, "config")["added"])
        return result

    def assert_total(self, counter, value, flags="simulated|lost"):
        (row,) = [row for row in self.report("counters") if row["counter"] == counter]
        self.assertEqual((float(row["value"]), row["flags"]), (value, flags))

    def assert_left_out(self, result, num_jobs):
        self.assertIn(f"{num_jobs} more went unmeasured ({SECOND_GPU})", messages(result)[-1])
        self.assertIn(SECOND_GPU, self.gpuprof("report", OUTPUT).stdout)

    def test_two_amd(self):
        result = self.compare("navi31,navi21", compute("--gpus navi21,radv --submits 3"),
                              counters="Waves")
        self.assert_left_out(result, 3)
        self.assert_total("Waves", 3 * WAVES_PER_SUBMIT)
        self.assertEqual([claims(lines) for lines in split_gpus(result.trace)], [[], STREAM_CLAIMS])

    def test_twins_from_threads(self):
        """Either may come first. The second of the program's runs twice the groups."""
        result = self.compare("navi21,navi21", compute("--gpus , --submits 5 --threads --no-wait"),
                              counters="Waves", per="draw")
        self.assert_left_out(result, 5)
        (measured,) = [lines for lines in split_gpus(result.trace) if claims(lines)]
        self.assert_total("Waves", harness.count_waves(measured))
        self.assertIn([int(row["Waves"]) for row in self.report("ranges")],
                      ([1, 2, 3] * 5, [2, 4, 6] * 5))

    def test_the_trigger_chooses_the_gpu(self):
        result = self.compare("navi22,navi21", compute("--gpus navi22,navi21 --submits 2"),
                              submits="3", counters="Waves")
        self.assert_says(result, "1 job of submit 3")
        self.assert_total("Waves", 2 * WAVES_PER_SUBMIT, "simulated")

    def test_two_intel(self):
        for per in None, "submit":
            result = self.compare("skl,tgl", compute("--gpus tgl,skl --submits 3"), per=per)
            self.assert_left_out(result, 3)
            self.assert_total("CsThreads", 3 * THREADS_PER_SUBMIT)

    def test_laptop(self):
        result = self.compare("tgl,navi21", compute("--gpus intel,radv --submits 3"))
        self.assert_left_out(result, 3)
        self.assert_total("CsThreads", 3 * THREADS_PER_SUBMIT)

    def test_counters_of_one_vendor_choose_its_gpu(self):
        result = self.compare("tgl,navi21", compute("--gpus intel,radv --submits 3"),
                              counters="Waves")
        self.assertRegex(messages(result)[0], r"not profiling: Intel.*TGL.*: .*'Waves'")
        self.assert_total("Waves", 6 * WAVES_PER_SUBMIT, "simulated")

    def test_an_idle_device_is_not_chosen(self):
        self.compare("tgl,navi21", compute("--gpus intel --idle-gpu radv"))
        self.assert_total("CsThreads", THREADS_PER_SUBMIT, "simulated")

    def test_the_other_gpu_is_lost(self):
        """The program ends when it learns of that, with the first GPU's device still open."""
        result = self.run_on_both("navi21,navi22", compute("--gpus navi21,navi22 --submits 3"), {
            "GPUPROF_SIM_INJECT": "lose_device=4",
            **layer_variables(output=OUTPUT, counters="Waves")})
        self.assertEqual((result.status, result.reports), (1, []))
        measured, _ = split_gpus(result.trace)
        self.assertEqual(claims(measured), STREAM_CLAIMS)
        self.assert_total("Waves", harness.count_waves(measured))

    def compare_gl(self, chips, **options):
        """The first GPU's first context outlives the second GPU's."""
        steps = ("destroy gpu:0 dispatch:3 finish gpu:1 dispatch:5 finish destroy "
                 "gpu:0 dispatch:4 finish")
        return self.compare(chips, scenes(steps), {"LD_PRELOAD": f"{harness.SIM} {PRELOAD}"},
                            **options)

    def test_gl_on_two_amd(self):
        """radeonsi runs a group as two waves."""
        self.assert_left_out(self.compare_gl("navi21,navi22", counters="Waves"), 1)
        self.assert_total("Waves", 7 * 2)

    def test_gl_on_intel_first(self):
        result = self.compare_gl("tgl,navi21")
        self.assertRegex(messages(result)[-2], "not profiling: 'AMD .* an Intel GPU")
        self.assert_total("CsThreads", 7 * 4, "simulated")

    def test_wrong_lists_are_refused(self):
        for chips, cause in (("navi21,tgl,skl", "at most 2"), ("navi21,gfx90a", "gpus=N"),
                             ("navi21,", 'no chip ""')):
            result = self.run_on(chips, ["ls", "/dev/dri"], None)
            self.assertTrue(result.status)
            self.assertIn(cause, result.reports[0])


if __name__ == "__main__":
    tap.main()

# SPDX-License-Identifier: MIT
"""The views of PC samples that were put on known instructions of kernels that clang built."""
import json
import os
import re
import subprocess

import harness
import tap
from tools import command
from tools.command import column

WRITE_SAMPLES = harness.BUILD / "tests/pcs/report/write_samples"
BASE = 0x7f0000000000
FULL, HALF = 2**64 - 1, 2**32 - 1
HOST_TRAP, STOCHASTIC = 0, 1
NO_SLOT = 99

# gfx9's snapshot word: valid 0, issued 1, type 6:3 (0 is VALU), reason 9:7.
ISSUED, WAITCNT, BARRIER, INVALID = 3, 1 | 2 << 7, 1 | 4 << 7, 0

SOURCE = """kernel void _Z4scanPf(void) {
   __asm__ volatile("s_nop FILL");
   __asm__ volatile("s_nop 2\\ns_nop 3");
}
kernel void other(void) {
   __asm__ volatile("s_nop 4");
}
"""


class Code:
    """Its addresses come from LLVM's and binutils' tools."""

    def __init__(self, folder, name, chip, fill, flags):
        self.name = f"{name}.elf"
        (folder / f"{name}.cl").write_text(SOURCE.replace("FILL", str(fill)))
        harness.require_program("ld.lld-22")

        def run(program, *args):
            return subprocess.check_output([harness.require_program(program), *args], cwd=folder,
                                           text=True, timeout=harness.TIMEOUT_S)

        run("clang-22", "-target", "amdgcn-amd-amdhsa", f"-mcpu={chip}", "-nogpulib", "-O2",
            *flags, f"{name}.cl", "-o", self.name)
        self.symbols = {name: int(value, 16) for value, name in re.findall(
            r": (\w+) .* (\S+)\n", run("readelf", "--dyn-syms", "-W", self.name).split("Name")[1])}
        # Clang also keeps a copy of each kernel's body for other kernels to call.
        listing = run("llvm-objdump-22", "--disassemble-symbols=_Z4scanPf,other", self.name)
        self.nops = {int(number): int(vaddr, 16)
                     for number, vaddr in re.findall(r"s_nop ([1-9]) +// (\w+):", listing)}


def samples(count, vaddr, mask=FULL, slot=NO_SLOT, snapshot=0, gpu=0, lost=0, base=BASE):
    return f"samples {gpu} {count} {lost} {base + vaddr} {mask} {slot} {snapshot}"


def pick(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


class Views(command.TestCase):
    def build(self, name="a", chip="gfx942", fill=1, flags=("-g",)):
        return Code(self.folder, name, chip, fill, flags)

    def capture(self, *commands, name="k.gpuprof"):
        subprocess.run([WRITE_SAMPLES, name], input="\n".join(commands) + "\n", text=True,
                       cwd=self.folder, check=True, timeout=harness.TIMEOUT_S)
        return name

    def usual(self):
        """100 samples: 10 on line 2, 70 on line 3, 15 in the other kernel and 5 nowhere."""
        if not os.environ["TEST_HAS_LIBDW"]:
            harness.skip("built without libdw")
        code = self.code = self.build()
        return self.capture(
            f"gpu gfx942 {STOCHASTIC}", f"load 0 1 {BASE} a.elf",
            f"dispatch 0 1 0 {BASE + code.symbols['_Z4scanPf.kd']} 640 20 3",
            samples(10, code.nops[1], slot=0, snapshot=ISSUED),
            samples(45, code.nops[2], slot=0, snapshot=WAITCNT),
            samples(15, code.nops[2], HALF, slot=0, snapshot=BARRIER),
            samples(10, code.nops[3], 0xff, slot=0, snapshot=WAITCNT),
            f"dispatch 0 2 1 {BASE + code.symbols['other']} 64 2 1",
            samples(15, code.nops[4], slot=1, snapshot=ISSUED),
            f"dispatch 0 3 2 {BASE + code.symbols['other.kd']} 128 2 1",
            samples(5, 0x1230, 1, snapshot=ISSUED, base=0))

    def test_a_kernel_by_name(self):
        name = self.usual()
        rows = self.rows("samples", name)
        for pattern, dispatches in ("scan(float*)", "1"), ("oth*", "23"):
            args = name, "--range", pattern
            chosen = [row for row in rows if row["dispatch"] and row["dispatch"] in dispatches]
            self.assertEqual(self.rows("samples", *args), chosen)
            self.assertEqual(column(self.rows("ranges", *args), "index"), list(dispatches))
            self.assertEqual(sum(map(int, column(self.rows("hotspots", *args), "hits"))),
                             len(chosen))
        self.assert_refused(["report", name, "--range", "scan"], 1, "'scan(float*)', 'other'")

    def test_by_instruction(self):
        rows = self.rows("hotspots", self.usual())
        self.assertEqual(list(rows[0])[:8],
                         "vaddr symbol source text hits latency stall flags".split())
        vaddr = {number: hex(address) for number, address in self.code.nops.items()}
        self.assertEqual(
            pick(rows, "vaddr", "symbol", "text", "hits", "percent", "lanes", "lanes_percent",
                 "issued_percent", "stall_waitcnt_percent", "stall_barrier_percent", "gpu_address"),
            [(vaddr[1], "scan(float*)", "s_nop 1", "10", "10", "64", "100", "100", "0", "0", ""),
             (vaddr[2], "scan(float*)", "s_nop 2", "60", "60", "56", "87.5", "0", "75", "25", ""),
             (vaddr[3], "scan(float*)", "s_nop 3", "10", "10", "8", "12.5", "0", "100", "0", ""),
             (vaddr[4], "other", "s_nop 4", "15", "15", "64", "100", "100", "0", "0", ""),
             ("", "(unknown)", "", "5", "5", "1", "1.5625", "100", "0", "0", "0x1230")])
        self.assertEqual([os.path.basename(source) for source in column(rows, "source")],
                         ["a.cl:2", "a.cl:3", "a.cl:3", "a.cl:6", ""])
        self.assertEqual(set(pick(rows, "latency", "stall", "idle", "flags")), {("",) * 4})

    def test_by_kernel_and_by_line(self):
        capture = self.usual()
        self.assertEqual(pick(self.rows("hotspots", capture, "--by", "kernel"), "symbol", "hits"),
                         [("scan(float*)", "80"), ("other", "15"), ("(unknown)", "5")])
        lines = self.rows("hotspots", capture, "--by", "Line")
        self.assertEqual([(os.path.basename(row["source"]), row["hits"]) for row in lines],
                         [("a.cl:3", "70"), ("a.cl:6", "15"), ("a.cl:2", "10"), ("", "5")])
        self.assertEqual(lines[0]["text"], SOURCE.splitlines()[2].strip())
        self.assert_refused(["report", capture, "--by", "file"], 2, "kernel, line or instruction")
        self.assert_refused(["report", capture, "--view", "ranges", "--by", "line"], 2, "hotspots")

    def test_only_source_files_are_quoted(self):
        capture = self.usual()
        source = self.folder / "a.cl"
        for name, text in ("b.HIP", SOURCE.splitlines()[2].strip()), ("id_ed25519", ""):
            source.resolve().rename(self.folder / name)
            source.unlink(missing_ok=True)
            source.symlink_to(name)
            self.assertEqual(self.rows("hotspots", capture, "--by", "line")[0]["text"], text)

    def test_code_of_no_known_gpu(self):
        stored = harness.SOURCE / "tests/files/pc_samples.gpuprof"
        self.assertIn("the code does not say which GPU it is for",
                      self.gpuprof("report", stored, "--view", "samples").stderr)

    def test_text_leads_with_kernels_and_lines(self):
        text = self.gpuprof("report", self.usual(), "--view", "hotspots").stdout
        self.assertRegex(text, r"(?s)^Samples: 100 \(stochastic, every 512 cycles\), 5 of"
                               r".*Hottest kernels.*Hottest source lines.*Costliest instructions")
        self.assertRegex(text, r"kernel\n#{8} +80.0% +80 +51/64 +69% waitcnt +scan\(float\*\)\n")
        self.assertRegex(text, r"source line\n#{8} +70.0% +70 +49/64 +79% waitcnt +a.cl:3  __asm__")
        self.assertIn("68.8% waitcnt, 18.8% barrier, 12.5% issued\n", text)
        self.assertIn("(at GPU address 0x1230)", text)
        self.assertIn("share is of its own kernel.\n\nscan(float*)\n", text)

    def test_an_instruction_without_samples_is_listed_under_its_own_line(self):
        self.usual()
        capture = self.capture(f"gpu gfx942 {HOST_TRAP}", f"load 0 1 {BASE} a.elf",
                               samples(1, self.code.nops[1]), samples(1, self.code.nops[3]))
        self.assertRegex(self.gpuprof("report", capture, "--view", "hotspots").stdout,
                         r"s_nop 1\n +; a.cl:3 .*\n +0x\w+  s_nop 2\n#.*s_nop 3\n")

    def test_summary(self):
        rows = self.rows("summary", self.usual())
        self.assertLessEqual({
            ("Capture", "GPU", "gfx942"), ("Capture", "Method", "stochastic, every 512 cycles"),
            ("Capture", "Samples", "100"), ("Capture", "Unknown", "5 outside all code objects"),
            ("Hottest kernels", "scan(float*)", "80"), ("Hottest source lines", "a.cl:3", "70"),
            ("Stall reasons", "waitcnt", "55"), ("Stall reasons", "none: issued", "30"),
        }, set(pick(rows, "section", "name", "value")))

    def test_the_summary_shortens_a_long_name_only_for_people(self):
        code, name = self.build(flags=["-Dother=" + "k" * 300]), "k" * 300
        capture = self.capture(f"gpu gfx942 {HOST_TRAP}", f"load 0 1 {BASE} a.elf",
                               samples(1, code.symbols[name]))
        self.assertRegex(self.gpuprof("report", capture).stdout, r"\n  k{57}\.\.\.  100 %\n")
        self.assertIn(name, column(self.rows("summary", capture), "name"))

    def test_ranges(self):
        done = self.gpuprof("report", self.usual(), "--view", "ranges", "--format", "csv")
        self.assertEqual(
            pick(command.parse_csv(done.stdout), "index", "kind", "name", "samples", "queued_ns",
                 "grid_x", "grid_y", "grid_z", "group_y"),
            [("1", "dispatch", "scan(float*)", "80", "0", "640", "20", "3", "2"),
             ("2", "dispatch", "other", "15", "810", "64", "2", "1", "2"),
             ("3", "dispatch", "other", "0", "970", "128", "2", "1", "2")])
        self.assertIn("5 samples of no known dispatch", done.stderr)

    def test_samples(self):
        rows = self.rows("samples", self.usual())
        self.assertEqual(len(rows), 100)
        self.assertEqual(
            pick([rows[0], rows[55], rows[99]], "time_ns", "dispatch", "text", "exec_mask", "state",
                 "type", "waves", "group_x", "gpu_address"),
            [("10", "1", "s_nop 1", hex(FULL), "issued", "valu", "5", "3", ""),
             ("560", "1", "s_nop 2", hex(HALF), "barrier", "", "5", "3", ""),
             ("1020", "", "", "0x1", "issued", "valu", "5", "3", "0x1230")])

    def test_export_is_rocprofv3s_and_reads_back(self):
        capture = self.usual()
        self.gpuprof("export", capture, "-o", "k.csv")
        lines = (self.folder / "k.csv").read_text().splitlines()
        source = self.rows("hotspots", capture)[0]["source"]
        kind = '"ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_VALU"'
        reason = '"ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_OTHER_WAIT"'
        self.assertEqual(lines[1], f'10010,{FULL},1,"s_nop 1","{source}",1,1,{kind},{reason},5')
        self.assertEqual(lines[100], '11020,1,0,"","Unrecognized code object id, physical virtual '
                                     f'address of PC:4656",0,1,{kind},{reason},5')

        names = "source", "text", "hits", "lanes_percent", "stall_barrier_percent", "gpu_address"
        self.assertEqual(pick(self.rows("hotspots", "k.csv"), *names),
                         pick(self.rows("hotspots", capture), *names))
        self.gpuprof("export", "k.csv", "-o", "again.csv")
        self.assertEqual((self.folder / "again.csv").read_text().splitlines(), lines)

        self.gpuprof("export", capture, "-o", "view.csv", "--view", "samples")
        self.assertTrue((self.folder / "view.csv").read_text().startswith("time_ns,flags,"))

    def test_code_objects_at_one_address_keep_their_samples(self):
        a, b = self.build(), self.build("b", fill=7)
        self.assertEqual(a.nops[1], b.nops[7])
        capture = self.capture(
            f"gpu gfx942 {HOST_TRAP}", f"load 0 1 {BASE} a.elf", samples(3, a.nops[1]),
            "unload 0 1", samples(1, a.nops[1]), f"load 0 2 {BASE} b.elf", samples(4, a.nops[1]))
        self.assertEqual(
            pick(self.rows("hotspots", capture), "code", "text", "hits", "issued_percent"),
            [("a.elf", "s_nop 1", "3", ""), ("b.elf", "s_nop 7", "4", ""), ("", "", "1", "")])

    def test_gpus_add_up_where_the_code_is_the_same(self):
        code = self.build()
        self.write((self.folder / "a.elf").read_bytes(), "copy.elf")
        capture = self.capture(
            f"gpu gfx942 {HOST_TRAP}", f"gpu gfx942 {HOST_TRAP}", f"load 0 1 {BASE} a.elf",
            f"load 1 2 {2 * BASE} copy.elf", samples(3, code.nops[1]),
            samples(4, code.nops[1], gpu=1, base=2 * BASE))
        self.assertEqual(pick(self.rows("hotspots", capture), "text", "hits"), [("s_nop 1", "7")])
        self.assertRegex(self.gpuprof("report", capture).stdout, r"GPU 1 +gfx942;.* 4 samples")

    def test_lanes_are_a_share_of_the_kernels_wave(self):
        for flags, percent in (([], "50"), (["-mwavefrontsize64"], "25")):
            code = self.build(chip="gfx1201", flags=flags)
            capture = self.capture(f"gpu gfx1201 {HOST_TRAP}", f"load 0 1 {BASE} a.elf",
                                   samples(2, code.nops[4], 0xffff))
            self.assertEqual(pick(self.rows("hotspots", capture), "lanes", "lanes_percent"),
                             [("16", percent)])

    def test_lost_and_invalid_samples_are_told_and_flagged(self):
        for extra, message in ((samples(0, 0, lost=9), "at least 9"),
                               (samples(2, 0, snapshot=INVALID), "2 (samples|more).* marked")):
            capture = self.capture(f"gpu gfx942 {STOCHASTIC}", "dispatch 0 1 0 64 1 1 1",
                                   samples(1, 0, slot=0, snapshot=ISSUED), extra)
            self.assertRegex(self.gpuprof("report", capture).stdout, message)
            for view in ("hotspots", "ranges", "samples"):
                done = self.gpuprof("report", capture, "--view", view, "--format", "csv")
                self.assertEqual(column(command.parse_csv(done.stdout), "flags"), ["lost"])
                self.assertRegex(done.stderr, message)

    def test_without_llvm_or_lines_the_rest_is_given(self):
        code = self.build(flags=[])
        capture = self.capture(f"gpu gfx942 {HOST_TRAP}", f"load 0 1 {BASE} a.elf",
                               samples(3, code.nops[1]))
        done = self.gpuprof("report", capture, "--view", "hotspots",
                            env={"GPUPROF_LLVM": "absent.so"})
        self.assertRegex(done.stdout,
                         r"(?s)two instructions off.*scan\(float\*\).*\.long 0xbf800001")
        self.assertIn("absent.so cannot be loaded", done.stderr)
        self.assertIn("with -g" if os.environ["TEST_HAS_LIBDW"] else "libdw", done.stderr)

    def test_a_capture_without_samples(self):
        capture = self.capture(f"gpu gfx90a {HOST_TRAP}")
        self.assertRegex(self.gpuprof("report", capture).stdout, r"Samples +0; no kernel ran")
        for view in ("hotspots", "ranges", "samples"):
            self.assertEqual(self.rows(view, capture), [])
            self.gpuprof("report", capture, "--view", view)
            json.loads(self.gpuprof("report", capture, "--view", view, "--format", "json").stdout)

    def test_other_views_and_exports_say_what_is_lacking(self):
        capture = self.capture(f"gpu gfx90a {HOST_TRAP}", samples(1, 0))
        for view, lack in (("counters", "counters"), ("contexts", "contexts"),
                           *((view, "thread trace") for view in ("waves", "occupancy", "markers",
                                                                 "trace-counters"))):
            self.assert_refused(["report", capture, "--view", view], 1, f"no {lack}, only PC")
        self.assert_refused(["report", capture, "-c", "Waves"], 1, "no counters")
        self.assert_refused(["report", capture, "--view", "ranges", "--per", "frame"], 1, "--per")
        for output in ("a.rgp", "a.record", "a.mdapi"):
            self.assert_refused(["export", capture, "-o", output], 1, "only PC samples")
        self.gpuprof("export", capture, capture, "-o", "a.csv", status=2)
        self.assertEqual(os.listdir(self.folder), [capture])

    def test_ten_times_the_samples_take_the_same_memory(self):
        harness.require_no_sanitizer()
        peaks = []
        for count in (100, 1000):
            capture = self.capture(f"gpu gfx90a {HOST_TRAP}",
                                   *(samples(count, 4 * i) for i in range(1000)))
            report = [command.GPUPROF, "report", capture, "--view", "hotspots"]
            peaks.append(int(subprocess.check_output(command.with_peak_memory(report),
                                                     cwd=self.folder, timeout=harness.TIMEOUT_S)))
            self.assertEqual(column(self.rows("hotspots", capture), "hits"), [str(count)] * 1000)
        self.assertLess(peaks[1], peaks[0] + (2 << 20))


if __name__ == "__main__":
    tap.main()

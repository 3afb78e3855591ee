# SPDX-License-Identifier: MIT
"""Thread traces and code objects in .gpuprof and .rgp files, as the command sees them."""
import json
import random
import re
import struct

import harness
import tap
from files import formats
from files.formats import TRACED, build_capture, capture_chunks, patch, rgp_chunks
from tools import command
from tools.command import column

SQTT_DESC, SQTT_DATA, TIMINGS, CALIBRATION, CODE, EVENTS, PSOS = 1, 2, 5, 6, 9, 10, 11
API_INFO = 3
TRACE_CHUNK, CODE_CHUNK = 14, 15
VIEWS = ["waves", "markers", "ranges"]


def find(chunks, kind):
    return [chunk for chunk in chunks if chunk.type == kind]


def records(chunks, kind, layout):
    table, = find(chunks, kind)
    found = list(struct.iter_unpack("<" + layout, table.data[32:]))
    assert struct.unpack_from("<4I", table.data, 16) == (
        table.offset, 0, struct.calcsize(layout), len(found))
    return found


def code_objects(chunks):
    table, = find(chunks, CODE)
    found, offset = [], 32
    while offset < len(table.data):
        size, = struct.unpack_from("<I", table.data, offset)
        found.append(table.data[offset + 4:offset + 4 + size])
        offset += 4 + size
    assert struct.unpack_from("<4I", table.data, 16) == (table.offset, 0, offset, len(found))
    return found


def streams(chunks):
    found = []
    for chunk in find(chunks, SQTT_DATA):
        offset, size = struct.unpack_from("<2I", chunk.data, 16)
        assert offset == chunk.offset + 24
        found.append(chunk.data[24:24 + size])
    return found


def shape(chunks):
    """What does not depend on the work: the order, indices, versions, and sizes less records."""
    def fixed_size(chunk):
        first, second, third, fourth = struct.unpack_from("<4I", chunk.data, 16)
        if chunk.type == formats.SPM_DB:
            return second
        return len(chunk.data) - {
            CODE: third - 32, EVENTS: 40 * fourth, PSOS: 88 * fourth, SQTT_DATA: second,
            TIMINGS: 24 * first + 56 * third}.get(chunk.type, 0)

    return [(chunk.type, chunk.data[1], chunk.version, fixed_size(chunk)) for chunk in chunks
            if chunk.type != formats.DERIVED_DB]


def section_names(elf):
    table, count, strings = struct.unpack_from("<Q12xHH", elf, 40)
    headers = [struct.unpack_from("<II16xQ", elf, table + 64 * i) for i in range(count)]
    return [(elf[headers[strings][2] + name:].split(b"\0")[0], kind) for name, kind, _ in headers]


class Case(command.TestCase):
    def export(self, *source, status=0):
        self.gpuprof("export", *source, "-o", "out.rgp", "--force", status=status)
        chunks = rgp_chunks((self.folder / "out.rgp").read_bytes())
        self.assertEqual({chunk.offset % 4 for chunk in chunks}, {0})
        return chunks

    def assert_same_views(self, views, *source):
        for view in views:
            with self.subTest(view=view):
                rows = self.rows(view, *source)
                self.assertTrue(rows)
                self.assertEqual(self.rows(view, "out.rgp"), rows)


class Stored(Case):
    def test_it_has_the_waves_of_its_dispatches(self):
        self.assertEqual(len(self.rows("waves", TRACED)), 2 * (1 + 2 + 3))

    def test_its_export_reads_the_same(self):
        self.export(TRACED)
        self.assert_same_views(VIEWS + ["samples"], TRACED)
        self.export(self.write((self.folder / "out.rgp").read_bytes()))
        self.assert_same_views(VIEWS + ["samples"], TRACED)

    def test_a_piece_of_any_size_leaves_the_chunks_aligned(self):
        chunks = capture_chunks(TRACED.read_bytes())
        first = find(chunks, TRACE_CHUNK)[0]
        cut = chunks[:chunks.index(first)] + [first._replace(data=first.data[:80 + 33])]
        self.assertEqual(streams(self.export(self.write(build_capture(cut)))),
                         [first.data[80:80 + 33]])

    def test_hashes_tie_the_tables_together(self):
        chunks = self.export(TRACED)
        elf, = code_objects(chunks)
        (kind, address, *hashes, load_ns), = records(chunks, EVENTS, "I4xQQQQ")
        (api_hash, *pso_hashes, _), = records(chunks, PSOS, "QQQ64s")
        stored = find(capture_chunks(TRACED.read_bytes()), CODE_CHUNK)[0]

        self.assertEqual((api_hash, address), struct.unpack_from("<QQ", stored.data, 16))
        self.assertEqual((kind, hashes), (0, pso_hashes))
        self.assertIn(b".internal_pipeline_hash" + struct.pack(">BBQBQ", 0x92, 0xcf, hashes[0],
                                                               0xcf, hashes[1]), elf)
        self.assertLess(load_ns, self.events(chunks)[0][3])

    def events(self, chunks):
        return list(struct.iter_unpack("<I4xQ8xQQQQ", find(chunks, TIMINGS)[0].data[32 + 24:]))

    def test_each_job_is_a_queue_event_on_the_calibrated_clock(self):
        chunks = self.export(TRACED)
        cpu_ns, gpu_ticks = struct.unpack_from("<QQ", find(chunks, CALIBRATION)[0].data, 16)
        pieces = find(capture_chunks(TRACED.read_bytes()), TRACE_CHUNK)
        ticks = sorted({struct.unpack_from("<QQ", piece.data, 40) for piece in pieces})

        self.assertEqual(self.events(chunks),
                         [(0, 1, submit, cpu_ns + 10 * (begin - gpu_ticks), begin, end)
                          for submit, (begin, end) in enumerate(ticks)])

    def test_other_tools_see_the_second_job_when_it_ran(self):
        chunks = self.export(TRACED)
        first, second = self.events(chunks)
        shader_hz, = struct.unpack_from("<Q", find(chunks, formats.ASIC_INFO)[0].data, 24)
        start = (second[4] - first[4]) * shader_hz // 100_000_000

        # Without our marks, each stream is read whole, as by any other reader.
        data = (self.folder / "out.rgp").read_bytes()
        plain = self.write(data.replace(b"gpuprof\0", bytes(8)).replace(b"GPPC", bytes(4)))
        waves = [(int(row["se"]), int(row["begin"])) for row in self.rows("waves", TRACED)]
        self.assertCountEqual(
            [(int(row["se"]), int(row["begin"])) for row in self.rows("waves", plain)],
            waves[:6] + [(se, start + begin) for se, begin in waves[6:]])


class Reference(Case):
    def test_the_chunks_are_those_of_radv_25(self):
        ours = self.export(TRACED)
        theirs = rgp_chunks(
            harness.reference("reference/amd/mesa-25.0.7/navi21/radv-capture.rgp").read_bytes())

        # Two jobs add their list to each stream's chunk.
        self.assertEqual(shape(ours), [(kind, index, version, size + 64 * (kind == SQTT_DATA))
                                       for kind, index, version, size in shape(theirs)])
        self.assertEqual([chunk.data for chunk in find(ours, SQTT_DESC)],
                         [chunk.data for chunk in find(theirs, SQTT_DESC)])

        (elf,), (their_elf,) = code_objects(ours), code_objects(theirs)
        self.assertEqual((elf[:40], elf[48:64]), (their_elf[:40], their_elf[48:64]))
        self.assertEqual(section_names(elf), section_names(their_elf))
        keys = re.compile(rb"[\xa1-\xbf]((?:amdpal)?\.[a-z_]{2,})")
        self.assertEqual(keys.findall(elf), keys.findall(their_elf))

    def test_an_export_of_radvs_file_keeps_all_of_it(self):
        for chip in ["navi10", "navi21", "gfx1100"]:
            with self.subTest(chip=chip):
                path = harness.reference(f"reference/amd/mesa-25.0.7/{chip}/radv-capture.rgp")
                ours, theirs = self.export(path), rgp_chunks(path.read_bytes())

                self.assertEqual(shape(ours), shape(theirs))
                for kind in [CODE, PSOS, TIMINGS, CALIBRATION, SQTT_DESC, SQTT_DATA]:
                    self.assertEqual([chunk.data[16:] for chunk in find(ours, kind)],
                                     [chunk.data[16:] for chunk in find(theirs, kind)])
                self.assertEqual(records(ours, EVENTS, "I4xQQQ8x"),
                                 records(theirs, EVENTS, "I4xQQQ8x"))

    def real_trace(self, name):
        folder = harness.reference("reference/captures/" + name)
        return folder, sorted(folder.glob("se*.att"))

    def test_real_traces_are_exported_with_their_code(self):
        for name in ["gfx1100-plus", "gfx1201-plus"]:
            folder, paths = self.real_trace(name)
            address = json.loads((folder / "expected.json").read_text())["code"]["load_address"]
            source = [*paths, "--chip", name.split("-")[0],
                      "--code", f"{folder}/code.elf@{address}"]

            chunks = self.export(*source)
            self.assertEqual(streams(chunks), [path.read_bytes() for path in paths])
            self.assert_same_views(["waves"], *source)
            with self.subTest(name):
                harness.require_program("llvm-objdump-22")
                latencies = column(self.rows("hotspots", *source), "latency")
                self.assertTrue(latencies)
                self.assertEqual(column(self.rows("hotspots", "out.rgp"), "latency"), latencies)

    def test_api_info_names_the_engines_that_have_instructions(self):
        def instruction_trace(*source):
            (api,) = find(self.export(*source), API_INFO)
            return struct.unpack_from("<I4xI", api.data, 544)

        self.assertEqual(instruction_trace(TRACED), (0, 0))
        for name in ["gfx1100-plus", "gfx1201-plus"]:
            source = [*self.real_trace(name)[1], "--chip", name.split("-")[0]]
            engines = {int(row["se"]) for row in self.rows("waves", *source) if row["insts"]}
            self.assertTrue(engines)
            self.assertEqual(instruction_trace(*source), (1, sum(1 << se for se in engines)))

    def test_a_trace_without_a_chip_for_rgp_is_refused(self):
        _, paths = self.real_trace("gfx950-plus")
        self.assert_refused(["export", *paths, "--chip", "gfx950", "-o", "out.rgp"], 1, "CDNA")
        _, paths = self.real_trace("gfx1100-plus")
        self.assert_refused(["export", *paths, "-o", "out.rgp"], 1, "--chip")
        self.assertFalse((self.folder / "out.rgp").exists())


class Damaged(Case):
    def report(self, data, status=1):
        return self.gpuprof("report", "--view", "waves", "--format", "csv", self.write(data),
                            status=status)

    def test_pieces_out_of_order_or_range_are_refused(self):
        chunks = capture_chunks(TRACED.read_bytes())
        last = chunks.index(find(chunks, TRACE_CHUNK)[-1])
        for offset, value, reason in [(64, 0, "out of order"), (68, 256, "engine"),
                                      (32, 9, "queue"), (8, 1, "outside its piece")]:
            with self.subTest(reason=reason):
                edited = chunks[last]._replace(data=patch(chunks[last].data, offset, "I", value))
                done = self.report(build_capture(chunks[:last] + [edited] + chunks[last + 1:]))
                self.assertRegex(done.stderr,
                                 f"trace chunk at offset {edited.offset}: .*{reason}")

    def test_the_waves_outlast_the_chip(self):
        chip = find(capture_chunks(TRACED.read_bytes()), formats.CHIP)[0]
        done = self.report(patch(TRACED.read_bytes(), chip.offset + 50, "I", 12345))
        self.assertEqual(len(command.parse_csv(done.stdout)), 12)

    def test_an_address_that_another_writer_reuses_is_reported(self):
        chunks = self.export(TRACED)
        code, events = find(chunks, CODE)[0], find(chunks, EVENTS)[0]
        (stable,), (elf,) = struct.unpack_from("<Q", events.data, 48), code_objects(chunks)
        other = elf.replace(struct.pack(">Q", stable), struct.pack(">Q", 7))
        loads = events.data[32:] + patch(events.data, 48, "Q", 7)[32:]
        name = self.write(formats.build_rgp(
            formats.asic_info(), code.data, code.data.replace(elf, other),
            formats.rgp_chunk(EVENTS, (1, 0), struct.pack("<4I", 0, 0, 40, 2) + loads)))

        self.assertIn("loads several code objects at address", self.gpuprof("report", name).stderr)

    def test_each_defect_of_an_rgp_is_named_and_costs_no_wave(self):
        chunks = self.export(TRACED)
        data = (self.folder / "out.rgp").read_bytes()
        list_offset = 24 + len(streams(chunks)[0])

        for kind, offset, value, reason in [
                (CODE, 32, 2**30, "record 0 cannot"), (CODE, 28, 2, "too few for its records"),
                (EVENTS, 24, 8, "too small"), (PSOS, 28, 2**32 - 1, "too few for its records"),
                (TIMINGS, 24, 3, "sizes of its tables"), (TIMINGS, 72, 5, "queue"),
                (SQTT_DESC, 16, 999, "engine 999"), (SQTT_DATA, 16, 0, "outside itself"),
                (SQTT_DATA, list_offset + 12, 2**31, "list of jobs")]:
            with self.subTest(kind=kind, reason=reason):
                chunk = find(chunks, kind)[0]
                done = self.report(patch(data, chunk.offset + offset, "I", value))
                self.assertRegex(done.stderr, f"chunk at offset {chunk.offset}: .*{reason}")
                self.assertEqual(len(command.parse_csv(done.stdout)), 12)

    def test_a_cut_stream_keeps_its_start(self):
        first = find(self.export(TRACED), SQTT_DATA)[0]
        data = (self.folder / "out.rgp").read_bytes()
        done = self.report(data[:first.offset + len(first.data) * 3 // 4])

        self.assertIn(f"SQTT data chunk at offset {first.offset}", done.stderr)
        self.assertEqual(set(column(command.parse_csv(done.stdout), "se")), {"0"})

    def test_random_nonsense_never_crashes(self):
        chunks = self.export(TRACED)
        data = (self.folder / "out.rgp").read_bytes()
        targets = [chunk for chunk in chunks if chunk.type in (1, 2, 5, 9, 10, 11)]
        generator = random.Random(4)

        for _ in range(40):
            edited = data
            for chunk in generator.sample(targets, 3):
                offset = chunk.offset + generator.randrange(0, len(chunk.data), 4)
                edited = patch(edited, offset, "I", generator.choice([0, 1, 99, 2**32 - 1]))
            self.gpuprof("export", self.write(edited), "-o", "again.rgp", "--force", status=[0, 1])


if __name__ == "__main__":
    tap.main()
